"""Whether things given a probability of 80% happen 80% of the time."""

import numpy as np
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator
from numpy.typing import ArrayLike
from scipy.special import betaincinv

from compare_ppl.errors import InputError
from compare_ppl.plots.style import BLUE, GREY, PALE, new_figure, tidy


def _shares(values: ArrayLike, name: str) -> np.ndarray:
    try:
        shares = np.asarray(values, float)
    except (TypeError, ValueError):
        raise InputError(f"{name} must hold numbers from 0 to 1, or booleans.") from None
    if wrong := np.count_nonzero(~((shares >= 0) & (shares <= 1))):
        raise InputError(f"{name} has {wrong:,} values that are missing or not from 0 to 1.")
    return shares


def plot_calibration(probability: ArrayLike, outcome: ArrayLike, *, bins: int = 10) -> Figure:
    """How often an event happened against the `probability` given to it, in equal-width bins.

    `outcome` is 1 or True where it happened, 0 where not, and 0.5 for a tie. The bars are 95%
    Jeffreys intervals. The title gives the expected calibration error: the mean distance of a
    prediction's bin from the diagonal.
    """
    given, happened = _shares(probability, "probability"), _shares(outcome, "outcome")
    if given.shape != happened.shape or not given.size:
        raise InputError(
            f"probability has the shape {given.shape} and outcome {happened.shape}; they must be "
            "the same, and not empty."
        )
    if bins < 1:
        raise InputError(f"bins is {bins}; it must be 1 or more.")
    filled, place, count = np.unique(
        np.minimum(given.ravel() * bins, bins - 1).astype(int),
        return_inverse=True,
        return_counts=True,
    )
    hits = np.bincount(place, happened.ravel())
    expected, observed = np.bincount(place, given.ravel()) / count, hits / count
    low, high = (betaincinv(hits + 0.5, count - hits + 0.5, tail) for tail in (0.025, 0.975))
    error = np.average(np.abs(observed - expected), weights=count)

    figure = new_figure(5, 5.6)
    curve, counts = figure.subplots(2, sharex=True, height_ratios=[4, 1])
    curve.plot(expected, observed, "o-", color=BLUE, label="observed, with 95% interval")
    curve.vlines(expected, np.minimum(low, observed), np.maximum(high, observed), BLUE, alpha=0.4)
    curve.plot([0, 1], [0, 1], "--", color=GREY, linewidth=1, zorder=1, label="perfect")
    curve.set(xlim=(-0.02, 1.02), ylim=(-0.02, 1.02), ylabel="how often it happened")
    curve.legend(frameon=False, loc="upper left")
    curve.grid(color=PALE)
    tidy(curve, f"Calibration error {error:.3f} on {given.size:,} predictions")
    counts.bar((filled + 0.5) / bins, count, 0.9 / bins, color=BLUE, alpha=0.4)
    counts.set(xlabel="predicted probability", ylabel="count")
    counts.yaxis.set_major_locator(MaxNLocator(3, integer=True))
    tidy(counts, "")
    return figure
