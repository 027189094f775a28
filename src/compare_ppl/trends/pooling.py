"""Partial pooling over segments: an effect that all products share, and each product's own.

A cell is one product in one segment. All is Gaussian, and exact given the two scales. The scale
of the own effects is averaged over.
"""

from typing import NamedTuple

import numpy as np
from scipy import sparse
from scipy.special import softmax

from compare_ppl.trends.cells import centred, pooled_variance, steadied
from compare_ppl.trends.effects import Likelihood, Shared, nothing_shared, with_part

OWN_SCALE = (0.15, 1.0)
"""The median and spread of its log-normal prior, in units of one review's noise."""

_GRID = np.linspace(-2.5, 2.5, 11)  # in prior standard deviations


class Pooled(NamedTuple):
    """How far each cell is from its product's score over all segments."""

    mean: np.ndarray
    variance: np.ndarray
    shared: Shared


def pool(
    values: np.ndarray, cell: np.ndarray, entity: np.ndarray, segment: np.ndarray, unit: float
) -> Pooled:
    """Pool the reviews' `values`. `cell` is by review, and `entity` and `segment` by cell."""
    count = np.bincount(cell, minlength=len(entity))
    mean = np.bincount(cell, centred(values, entity[cell]), len(entity)) / count.clip(min=1)
    squares = np.bincount(cell, centred(values, cell) ** 2, len(entity))
    freedom = (count - 1).clip(min=0)
    wider = steadied(squares.sum(), freedom.sum(), pooled_variance(values, entity[cell]))
    noise = steadied(np.bincount(entity, squares), np.bincount(entity, freedom), wider)
    precision = count / noise[entity]

    scales = unit * OWN_SCALE[0] * np.exp(OWN_SCALE[1] * _GRID)
    fits = [pool_at(scale, mean, precision, entity, segment, unit) for scale in scales]
    weight = softmax([evidence for _, evidence in fits] - _GRID**2 / 2)

    def average(means: list[np.ndarray]) -> tuple[np.ndarray, np.ndarray]:
        centre = weight @ np.array(means)
        return centre, (means - centre) * np.sqrt(weight)[:, None]

    centre, apart = average([fit.mean for fit, _ in fits])
    variance = weight @ np.array([fit.variance for fit, _ in fits]) + (apart**2).sum(axis=0)
    shared, apart = average([fit.shared.mean for fit, _ in fits])
    within = sum(w * fit.shared.covariance for w, (fit, _) in zip(weight, fits, strict=True))
    likeliest = fits[weight.argmax()][0].shared
    return Pooled(
        centre, variance, likeliest._replace(mean=shared, covariance=within + apart.T @ apart)
    )


def pool_at(
    scale: float,
    mean: np.ndarray,
    precision: np.ndarray,
    entity: np.ndarray,
    segment: np.ndarray,
    unit: float,
) -> tuple[Pooled, float]:
    """The posterior for one `scale` of the own effects, and its log likelihood."""
    shape = entity.max() + 1, segment.max() + 1

    def by_product(values: np.ndarray) -> np.ndarray:
        return np.bincount(entity, values)[entity]

    def matrix(values: np.ndarray) -> sparse.csr_array:
        return sparse.csr_array((values, (entity, segment)), shape=shape)

    borrowed = 1 / (1 + scale**2 * precision)
    weight = precision * borrowed
    total = by_product(weight).clip(min=1e-9)
    share, root = weight / total, matrix(weight / np.sqrt(total))
    miss = mean - by_product(share * mean)
    information = np.diag(np.bincount(segment, weight)) - (root.T @ root).toarray()
    likelihood = Likelihood(information, np.bincount(segment, weight * miss))
    # A segment that only one product has, such as its version, is that product's own affair.
    common = np.bincount(segment, precision > 0) > 1
    shared = with_part(likelihood, nothing_shared(shape[1]), np.eye(shape[1])[:, common], unit)
    levels = np.log(np.bincount(entity, weight).clip(min=1e-9)).sum()
    evidence = shared.log_evidence + (np.log(borrowed).sum() - levels - weight @ miss**2) / 2

    effect = shared.mean[segment]
    level = mean - borrowed * (miss - effect + by_product(share * effect))
    across = (matrix(share) @ shared.covariance)[entity, segment]
    of_shared = np.diag(shared.covariance)[segment] - 2 * across + by_product(share * across)
    variance = borrowed * scale**2 + borrowed**2 * (1 / total + of_shared)
    # The mean level is the whole-span score's business, and so is its variance.
    all_reviews = by_product(precision)
    variance = np.where(all_reviews > 0, variance - 1 / all_reviews.clip(min=1e-9), scale**2)
    return Pooled(level, variance.clip(min=0), shared), float(evidence)
