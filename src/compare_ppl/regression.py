"""Ridge, logistic and ordered logistic regression, on sparse or dense features.

Unlike scikit-learn's, they take an offset and a prior for each block of features, fit several
folds in one pass, and add nothing to the time of imports.
"""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse
from scipy.special import expit, log_expit, logit

from compare_ppl.optimiser import conjugate_gradients, minimise

type Matrix = Any
"""``[row, feature]``, sparse or dense."""

FAR = 1e4
"""Stands for an infinite threshold, whose gradient would be NaN."""


def ridge(
    matrix: Matrix, target: np.ndarray, weight: np.ndarray, penalty: float, tolerance: float = 0.01
) -> np.ndarray:
    """``[feature, fit]``, minimising Σ weight (target - matrix @ w)² + penalty |w|² for each fit.

    `weight` and `target` broadcast to ``[row, fit]``. A fold is a column of `weight` with zeros.
    """
    weight, transposed, stiffness = weight.astype(np.float32), matrix.T, np.float32(penalty)
    return conjugate_gradients(
        lambda w: transposed @ (weight * (matrix @ w)) + stiffness * w,
        (matrix**2).T @ weight + stiffness,
        transposed @ (weight * target).astype(np.float32),
        tolerance,
        steps=round(0.3 / tolerance),
    )


def logistic(
    blocks: Sequence[Matrix],
    label: np.ndarray,
    scales: Sequence[float],
    offset: np.ndarray | float = 0.0,
    weight: np.ndarray | float = 1.0,
) -> list[np.ndarray]:
    """Each block's most probable weights, where P(label) = σ(offset + Σ block @ weights).

    A block's weights are Normal(0, its scale). An intercept is a block of ones. A `label` may be
    a share between 0 and 1, and `weight` is the power of each row's likelihood.
    """
    cuts, transposed = np.cumsum([block.shape[1] for block in blocks]), [b.T for b in blocks]

    def weights(point: np.ndarray) -> list[np.ndarray]:
        parts = np.split(point, cuts[:-1])
        return [(s * part).astype(np.float32) for s, part in zip(scales, parts, strict=True)]

    def loss(point: np.ndarray) -> tuple[float, np.ndarray]:
        odds = offset + sum(b @ w for b, w in zip(blocks, weights(point), strict=True))
        error = (weight * (label - expit(odds))).astype(np.float32)
        pull = [scale * (matrix @ error) for scale, matrix in zip(scales, transposed, strict=True)]
        fit = np.sum(weight * (log_expit(-odds) + label * odds), dtype=float)
        return point @ point / 2 - fit, point - np.concatenate(pull)

    return weights(minimise(loss, cuts[-1], evaluations=250, flat=1e-5, gain=1e-4)[0])


def log_ordered_logistic(location: Any, low: Any, high: Any) -> Any:
    """log[σ(high − location) − σ(low − location)], for NumPy or JAX.

    That is the chance of the level between those thresholds. NumPyro's `OrderedLogistic` takes the
    difference as written, which is 0 far out in a tail. This takes it as a product.
    """
    above, below = high - location, location - low
    xp = above.__array_namespace__()
    gap = xp.log(-xp.expm1(xp.minimum(low - high, -1e-6)))
    return gap - xp.logaddexp(0, -above) - xp.logaddexp(0, -below)


class OrdinalFit(NamedTuple):
    """P(level ≤ l) = σ(thresholds[l] − matrix @ weights)."""

    weights: np.ndarray
    thresholds: np.ndarray
    covariance: np.ndarray  # of the weights, then the thresholds: the inverse of the curvature


def ordinal(
    matrix: Matrix, level: np.ndarray, scale: np.ndarray | float, weight: np.ndarray | float = 1.0
) -> OrdinalFit:
    """Ordered logistic regression by Newton's method, for up to a few thousand features.

    `level` runs from 0, and each one occurs. The weights are Normal(0, `scale`).
    """
    weight, features = np.broadcast_to(weight, level.shape), matrix.shape[1]
    shares = np.bincount(level, weight).cumsum() / weight.sum()
    point = np.concatenate([np.zeros(features), logit(shares[:-1])])
    prior = np.zeros(len(point))
    prior[:features] = np.asarray(scale, float) ** -2
    # Each row's upper and lower threshold, less its location, are linear in the point.
    pick, falls = (
        sparse.eye_array(len(shares) + 1, format="csr")[:, 1:-1],
        -sparse.csr_array(matrix),
    )
    upper, lower = (sparse.hstack([falls, pick[level + n]], format="csr") for n in (1, 0))
    top, bottom = FAR * (level == len(shares) - 1), -FAR * (level == 0)

    def density(point: np.ndarray) -> float:
        rows = log_ordered_logistic(0, lower @ point + bottom, upper @ point + top)
        return float(weight @ rows - prior @ point**2 / 2)

    def outer(rows: sparse.csr_array, bend: np.ndarray) -> np.ndarray:
        return (rows.T @ (rows * (weight * bend)[:, None])).toarray()

    for _ in range(50):
        high, low = upper @ point + top, lower @ point + bottom
        apart = np.exp(low - high) / -np.expm1(low - high)
        gradient = upper.T @ (weight * (expit(-high) + apart))
        gradient -= lower.T @ (weight * (expit(low) + apart)) + prior * point
        curvature = outer(upper, expit(high) * expit(-high)) + np.diag(prior)
        curvature += outer(lower, expit(low) * expit(-low))
        curvature += outer(upper - lower, apart * (1 + apart))
        step, before = np.linalg.solve(curvature, gradient), density(point)
        if step @ gradient < 1e-6:
            break
        while (np.diff((point + step)[features:]) <= 0).any() or density(point + step) < before:
            step /= 2
        point = point + step
    return OrdinalFit(point[:features], point[features:], np.linalg.inv(curvature))
