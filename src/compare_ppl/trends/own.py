"""Each product's own path: a random walk with rare jumps, which are summed out.

The filter keeps one Gaussian for each period in which the latest break may have come, and merges
them only across a new break, where the jump's variance swamps what the merging loses. The smoother
is Barber's (2006) expectation correction. Both are quadratic in the number of periods.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from compare_ppl.trends.cells import Cells

_FLAT = 1e4  # the first level's prior variance, in squared jumps
_CHUNK = 1_000_000  # Gaussians held at once


class Motion(NamedTuple):
    """How a product's own path moves from one period to the next."""

    drift: np.ndarray  # [product], the standard deviation of an ordinary step
    break_rate: float  # the probability of a break
    jump: float  # the standard deviation that a break adds

    def of(self, products: np.ndarray | slice) -> "Motion":
        """That of some products."""
        return self._replace(drift=self.drift[products])


class Own(NamedTuple):
    """The posterior of the levels. Arrays are ``[period, product]``."""

    mean: np.ndarray
    variance: np.ndarray
    p_break: np.ndarray  # that a new level starts in the period


class _Mixture(NamedTuple):
    """A level's distribution. The first axis is the period of the latest break."""

    weight: np.ndarray
    mean: np.ndarray
    variance: np.ndarray

    def merged(self) -> tuple[np.ndarray, np.ndarray]:
        mean = (self.weight * self.mean).sum(axis=0)
        return mean, (self.weight * (self.variance + (self.mean - mean) ** 2)).sum(axis=0)


def log_evidence(cells: Cells, motion: Motion) -> np.ndarray:
    """Each product's log likelihood of `motion`, up to a constant."""
    return np.sum([evidence for _, evidence in _filtered(cells, motion)], axis=0)


def smooth(cells: Cells, motion: Motion) -> Own:
    """The posterior of every product's path, given all its periods."""
    periods, products = cells.mean.shape
    size = max(1, 2 * _CHUNK // periods**2)
    chunks = [slice(at, at + size) for at in range(0, products, size)]
    parts = [_smooth(cells.of(chunk), motion.of(chunk)) for chunk in chunks]
    return Own(*np.concatenate(parts, axis=-1))


def _normalised(log_weight: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    top = log_weight.max(axis=0)
    weight = np.exp(np.maximum(log_weight - top, -200))
    total = weight.sum(axis=0)
    return weight / total, top + np.log(total)


def _filtered(cells: Cells, motion: Motion) -> Iterator[tuple[_Mixture, np.ndarray]]:
    """For each period, the level given the periods so far, and the period's log likelihood."""
    one = np.ones((1, cells.mean.shape[1]))
    weight, mean, variance = one, 0 * one, _FLAT * motion.jump**2 * one
    for observed, precision in zip(cells.mean, cells.precision, strict=True):
        miss, kept = observed - mean, 1 / (1 + variance * precision)
        weight, evidence = _normalised(
            np.log(weight * np.sqrt(kept)) - 0.5 * precision * kept * miss**2
        )
        level = _Mixture(weight, observed - kept * miss, variance * kept)
        yield level, evidence
        centre, spread = level.merged()
        weight = np.vstack([weight * (1 - motion.break_rate), motion.break_rate * one])
        mean = np.vstack([level.mean, centre])
        variance = np.vstack([level.variance, spread + motion.jump**2]) + motion.drift**2


def _smooth(cells: Cells, motion: Motion) -> np.ndarray:
    levels = [level for level, _ in _filtered(cells, motion)]
    result = np.zeros((3, *cells.mean.shape))
    later = levels.pop()
    result[:2, -1] = later.merged()
    for period in reversed(range(len(levels))):
        result[2, period + 1] = later.weight[-1]
        later = _step_back(levels.pop(), later, motion)
        result[:2, period] = later.merged()
    return result


def _step_back(now: _Mixture, later: _Mixture, motion: Motion) -> _Mixture:
    """The level given all periods, from its filtered state `now` and the next period's answer."""

    def given(rows: slice, step: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        gain = now.variance / (now.variance + step)
        mean = now.mean + gain * (later.mean[rows] - now.mean)
        return mean, gain * (step + gain * later.variance[rows])

    leap = motion.drift**2 + motion.jump**2
    reach = now.variance + leap
    source, _ = _normalised(
        np.log(now.weight / np.sqrt(reach)) - 0.5 * (later.mean[-1] - now.mean) ** 2 / reach
    )
    calm_mean, calm_variance = given(slice(-1), motion.drift**2)
    broken_mean, broken_variance = given(slice(-1, None), leap)
    weight = later.weight[:-1] + source * later.weight[-1]
    calm, gap = later.weight[:-1] / np.maximum(weight, 1e-300), calm_mean - broken_mean
    variance = calm * (calm_variance + (1 - calm) * gap**2) + (1 - calm) * broken_variance
    return _Mixture(weight, broken_mean + calm * gap, variance)
