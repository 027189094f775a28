"""The measures of §6, with log loss and calibration. They see arrays only."""

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from compare_ppl.errors import InputError

_LEAST_PROBABILITY = 1e-6
_BINS = 10
_SHUFFLES = 2**13


def agreement(lead: np.ndarray) -> np.ndarray:
    """1 where the right answer leads, 0 where it trails, and a half for a dead heat."""
    return (np.sign(np.round(lead, 9)) + 1) / 2


def log_losses(probability: np.ndarray) -> np.ndarray:
    """The loss, in nats, of giving the right answer `probability`. Certainty costs at most 13.8."""
    return -np.log(np.maximum(probability, _LEAST_PROBABILITY))


def calibration(probability: np.ndarray, happened: np.ndarray) -> pd.DataFrame:
    """For each tenth of the probability scale in use: the mean forecast, the rate, the count."""
    table = pd.DataFrame({"predicted": probability, "observed": happened.astype(float)})
    bins = table.groupby(np.minimum(probability * _BINS, _BINS - 1).astype(int))
    return bins.mean().assign(count=bins.size()).reset_index(drop=True)


def calibration_error(probability: np.ndarray, happened: np.ndarray) -> float:
    """The mean distance between forecast and rate in `calibration`, weighted by count."""
    bins = calibration(probability, happened)
    return float(np.average(abs(bins["predicted"] - bins["observed"]), weights=bins["count"]))


def purity(truth: np.ndarray, cluster: np.ndarray) -> float:
    """Accuracy once each cluster is named for its commonest class (§6.4)."""
    return float(pd.crosstab(cluster, truth).max(axis=1).sum() / len(truth))


def randomization_test(one: ArrayLike, other: ArrayLike, *, seed: int | None = 0) -> float:
    """The two-sided p-value that two methods' paired results differ only by chance.

    It is the share of ways to swap results within pairs that leave a mean difference as large
    as the real one. All ways are tried for up to 13 unequal pairs, and 8,192 random ones beyond.
    """
    first, second = np.asarray(one, float), np.asarray(other, float)
    if first.ndim != 1 or first.shape != second.shape or not np.isfinite(first - second).all():
        raise InputError("A randomization test needs two equally long lists of finite numbers.")
    difference = (first - second)[first != second]
    size, reach = len(difference), abs(difference.sum()) - 1e-9 * abs(difference).sum()
    if 2**size <= _SHUFFLES:
        swapped = np.arange(2**size)[:, None] >> np.arange(size) & 1
        return float(np.mean(abs((1 - 2 * swapped) @ difference) >= reach))
    rng = np.random.default_rng(seed)
    batches = (rng.integers(2, size=(32, size), dtype=np.int8) for _ in range(_SHUFFLES // 32))
    reached = sum(np.sum(abs((1 - 2 * swapped) @ difference) >= reach) for swapped in batches)
    return float(reached + 1) / (_SHUFFLES + 1)
