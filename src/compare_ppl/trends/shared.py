"""The path that all products share: a random walk, a few breaks, and the seasons."""

import numpy as np

from compare_ppl.trends.cells import Cells
from compare_ppl.trends.effects import (
    PART_COST,
    Likelihood,
    Shared,
    nothing_shared,
    posterior,
    remaining,
    with_part,
)

_MOST_BREAKS = 4
_CHUNK = 4_000_000


def shared_likelihood(cells: Cells, steps: np.ndarray) -> Likelihood:
    """The likelihood of a shared path, with the products' own integrated out.

    `steps` ``[period, product]`` is the variance of each product's own step into the period.
    """
    periods, products = cells.mean.shape
    size = max(1, _CHUNK // periods**2)
    chunks = [slice(at, at + size) for at in range(0, products, size)]
    gram = np.sum([_gram(cells.of(chunk), steps[:, chunk]) for chunk in chunks], axis=0)
    return Likelihood(gram[:-1, :-1], gram[:-1, -1])


def fit_shared(
    likelihood: Likelihood, count: np.ndarray, season: np.ndarray, unit: float, jump: float
) -> Shared:
    """The shared path, made of those parts that earn their place.

    What happens while only one product has reviews is that product's own.
    """
    seen = np.cumsum(count, axis=0)
    moves = ((seen > count) & (seen - count < seen[-1])).sum(axis=1) > 1
    steps, seasons = np.tri(len(count))[:, moves], season[:, None] == np.unique(season)
    nothing = nothing_shared(len(count))
    if not moves.any():
        return nothing

    def with_seasons(shared: Shared) -> Shared:
        recur = 1 < seasons.shape[1] <= moves.sum() / 1.5 and (np.diff(season) < 0).any()
        return with_part(likelihood, shared, seasons.astype(float), unit) if recur else shared

    def with_walk(shared: Shared) -> Shared:
        return with_part(likelihood, shared, steps / np.sqrt(len(count)), unit)

    def with_breaks(shared: Shared) -> Shared:
        for _ in range(_MOST_BREAKS):
            left = remaining(likelihood, shared)
            growth = 1 + jump**2 * (left.information @ steps * steps).sum(axis=0).clip(min=0)
            gain = (jump * left.pull @ steps) ** 2 / growth - np.log(growth)
            cost = PART_COST + np.log(moves.sum())
            if gain.max() / 2 <= cost:
                break
            root = np.column_stack([shared.root, jump * steps[:, gain.argmax()]])
            shared = posterior(likelihood, root, shared.cost + cost)
        return shared

    # A part that comes first can stand in for a later one, so each has its turn at that.
    seasonal = with_seasons(nothing)
    fits = [
        with_walk(with_breaks(seasonal)),
        with_walk(with_seasons(with_breaks(nothing))),
        with_breaks(with_seasons(with_walk(nothing))),
    ]
    return max(fits, key=lambda fit: fit.log_evidence)


def _gram(cells: Cells, steps: np.ndarray) -> np.ndarray:
    """Whiten each period's indicator, and the means, by each product's Kalman filter."""
    periods, products = cells.mean.shape
    level = np.zeros((products, periods + 1))
    variance = np.full(products, 1e6 * steps.max())  # the first level is all but unknown
    gram = np.zeros((periods + 1, periods + 1))
    for period, precision in enumerate(cells.precision):
        variance = variance + steps[period]
        kept, miss = 1 / (1 + variance * precision), -level
        miss[:, period] += 1
        miss[:, -1] += cells.mean[period]
        white = (miss * np.sqrt(precision * kept)[:, None])[precision > 0]
        gram += white.T @ white
        level, variance = level + (1 - kept)[:, None] * miss, variance * kept
    return gram
