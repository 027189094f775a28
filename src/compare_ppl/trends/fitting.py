"""The quick fit of `modelling.paths` to one column: shared and own paths in turn."""

from typing import NamedTuple

import numpy as np
from scipy.special import log_softmax, logsumexp, softmax

from compare_ppl.modelling.paths import BREAKS, DRIFT, DRIFT_SPREAD, JUMP
from compare_ppl.trends.cells import Cells
from compare_ppl.trends.effects import Shared, nothing_shared
from compare_ppl.trends.own import Motion, log_evidence, smooth
from compare_ppl.trends.shared import fit_shared, shared_likelihood

_GRID = np.linspace(-2.5, 2.5, 7)  # in prior standard deviations
_LOG_PRIOR = log_softmax(-(_GRID**2) / 2)
_SAMPLE = 400_000  # products times squared periods, from which the motion is learned
_ROUNDS = 3


class Paths(NamedTuple):
    """How far each product is from its whole-span score. Arrays are ``[period, product]``."""

    mean: np.ndarray
    variance: np.ndarray
    own: np.ndarray  # the mean of the product's own level
    shared: Shared
    motion: Motion


def fit_paths(cells: Cells, season: np.ndarray, unit: float) -> Paths:
    """The posterior of the deviations. `unit` is the noise of one review's overall signal."""
    periods, products = cells.mean.shape
    drift = np.full(products, unit * DRIFT[0] / np.sqrt(periods))
    start = Motion(drift, BREAKS[0] / periods, unit * JUMP)
    shared, motion = _shared_and_motion(cells, season, unit, start)
    own = smooth(cells.less(shared.mean), motion)

    share, level = cells.share, own.mean + shared.mean[:, None]
    # The mean level is the whole-span score's business, and so is its variance.
    of_mean = 1 / np.maximum(cells.precision.sum(axis=0), 1e-9)
    across = shared.covariance @ share
    of_shared = np.diag(shared.covariance)[:, None] - 2 * across + (share * across).sum(axis=0)
    # A product's own reviews make up for an error in the shared path, as far as they reach.
    unseen = np.clip(1 - cells.precision * own.variance, 0, 1)
    variance = np.maximum(own.variance - of_mean, 0) + unseen**2 * np.maximum(of_shared, 0)
    # Where a product has no reading at all, it may be anywhere that the prior allows.
    prior = periods * (motion.drift**2 + motion.break_rate * motion.jump**2) / 3
    variance = np.where(share.any(axis=0), variance, prior)
    return Paths(level - (share * level).sum(axis=0), variance, own.mean, shared, motion)


def _shared_and_motion(
    cells: Cells, season: np.ndarray, unit: float, median: Motion
) -> tuple[Shared, Motion]:
    """Fit a shared path and the own ones in turn, and keep it if it explains more than they can.

    It starts from own paths that hardly move, since lively ones would leave it nothing.
    """
    alone, alone_evidence = _learned(cells, median, median)
    shared, motion = nothing_shared(len(season)), median
    p_break = np.full(cells.mean.shape, motion.break_rate)
    for number in range(_ROUNDS):
        if number:
            p_break = smooth(cells.less(shared.mean), motion).p_break
        likelihood = shared_likelihood(cells, motion.drift**2 + p_break * motion.jump**2)
        shared = fit_shared(likelihood, cells.reviews, season, unit, motion.jump)
        if not shared.exists:
            return shared, alone
        motion, evidence = _learned(cells.less(shared.mean), motion, median)
    # Laplace's approximation, with the breaks summed out at the shared path's mean.
    gain = evidence - alone_evidence + shared.log_evidence - likelihood.at(shared.mean)
    return (shared, motion) if gain > 0 else (nothing_shared(len(season)), alone)


def _learned(cells: Cells, motion: Motion, median: Motion) -> tuple[Motion, float]:
    """Set each product's drift, then the break rate, to its posterior mean.

    Also gives the log marginal likelihood, with the drifts integrated out.
    """
    periods = len(cells.mean)
    order = np.argsort(-cells.reviews.sum(axis=0), kind="stable")
    sample, rest = np.split(order, [max(10, _SAMPLE // periods**2)])
    others, cells, motion = cells.of(rest), cells.of(sample), motion.of(sample)

    sizes = np.exp(DRIFT[1] * _GRID)
    drifts = sizes[:, None] * median.drift[sample]
    evidence = np.array([log_evidence(cells, motion._replace(drift=drift)) for drift in drifts])
    # [typical drift, a product's drift, product]
    unlike = log_softmax(-((np.log(sizes[:, None] / sizes) / DRIFT_SPREAD) ** 2) / 2, axis=1)
    joint = unlike[..., None] + evidence
    of_typical = logsumexp(joint, axis=1).sum(axis=1) + _LOG_PRIOR
    typical = softmax(of_typical)
    drift = median.drift * (typical @ np.exp(unlike) @ sizes)
    drift[sample] = np.einsum("g,gkp,kp->p", typical, softmax(joint, axis=1), drifts)

    motion = motion._replace(drift=drift[sample])
    rates = np.minimum(median.break_rate * np.exp(BREAKS[1] * _GRID), 0.5)
    of_rate = _LOG_PRIOR + [log_evidence(cells, motion._replace(break_rate=r)).sum() for r in rates]
    marginal = logsumexp(of_typical) + logsumexp(of_rate) - log_evidence(cells, motion).sum()
    motion = Motion(drift, float(softmax(of_rate) @ rates), motion.jump)
    return motion, float(marginal + log_evidence(others, motion.of(rest)).sum())
