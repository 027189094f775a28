"""How many stars go with each point, from an ordinal regression within products."""

from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.special import expit

from compare_ppl.readers.evidence import Evidence
from compare_ppl.readers.points.terms import counts
from compare_ppl.regression import ordinal

_MOST_PRODUCTS, _MOST_REVIEWS, _MOST_LEVELS = 1000, 60_000, 11
_POINT_SCALE, _PRODUCT_SCALE = 1.5, 2.0  # of the priors, in log odds
_POOLED_REVIEWS = 5  # each product's mean also counts so many at the mean of all products


class StarLoss(NamedTuple):
    """How many more stars a review that makes a point would be expected to give without it."""

    mean: np.ndarray  # [entity, point]
    variance: np.ndarray  # [point]


def _fitted_rows(evidence: Evidence) -> np.ndarray:
    """The starred reviews that could make points; of many, some of the largest products'."""
    reviews = evidence.reviews
    rows = np.flatnonzero(evidence.can_make_points & ~np.isnan(reviews.stars))
    size = np.bincount(reviews.product[rows], minlength=len(evidence.entities))
    largest = np.lexsort((np.array(evidence.entities), -size))[:_MOST_PRODUCTS]
    rows = rows[np.isin(reviews.product[rows], largest)]
    if len(rows) > _MOST_REVIEWS:
        lot = pd.util.hash_array(np.array([reviews.texts[row] for row in rows], object))
        rows = rows[lot <= np.sort(lot)[_MOST_REVIEWS]]
    return rows


def star_loss(evidence: Evidence) -> StarLoss | None:
    """Regress stars on the points that a review makes and on its product. None without stars."""
    reviews, rows, points = evidence.reviews, _fitted_rows(evidence), len(evidence.points)
    stars, weight, product = reviews.stars[rows], reviews.weight[rows], reviews.product[rows]
    values, level = np.unique(stars, return_inverse=True)
    if len(values) < 2 or not points:
        return None
    if len(values) > _MOST_LEVELS:
        level = np.unique(pd.cut(stars, _MOST_LEVELS, labels=False), return_inverse=True)[1]
    steps = np.diff(np.bincount(level, stars) / np.bincount(level))
    distinct, own = np.unique(product, return_inverse=True)
    made = evidence.made[rows].astype(float)
    design = sparse.hstack(
        [made, counts(np.arange(len(own)), own, (len(own), len(distinct)))], "csr"
    )
    fit = ordinal(
        design, level, np.repeat([_POINT_SCALE, _PRODUCT_SCALE], [points, len(distinct)]), weight
    )

    # For each review and each point that it makes, the chance of passing each threshold.
    review, point = made.nonzero()
    location = (design @ fit.weights)[review, None] - fit.thresholds
    with_it, without = expit(location), expit(location - fit.weights[point, None])
    loss, share = (without - with_it) @ steps, weight[review]
    size = np.bincount(point, share, points) + 1e-9

    # The delta method in the point's own weight. The reviews' stars pin down `with_it`.
    slope = np.bincount(point, share * ((without * (1 - without)) @ steps), points) / size
    variance = slope**2 * fit.covariance.diagonal()[:points]

    total, count = np.zeros((2, len(evidence.entities), points))
    np.add.at(total, (product[review], point), share * loss)
    np.add.at(count, (product[review], point), share)
    mean = (total + _POOLED_REVIEWS * total.sum(axis=0) / size) / (count + _POOLED_REVIEWS)
    return StarLoss(mean, variance)
