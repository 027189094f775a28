"""What counts as a clear difference between two sets of a product's reviews, after a search.

Each product and aspect gets a Bayes factor for "it differs somewhere". The prior expects only a
few differences in the whole file, so the odds fall as the search widens. Stars and aspects are far
from Gaussian, so the odds must also beat those that shuffled copies of the same reviews reach.
"""

from collections.abc import Callable
from typing import NamedTuple, Self

import numpy as np
from scipy.special import ndtri

from compare_ppl.arrays import Array
from compare_ppl.trends.solver import Effects

FALSE_ALARMS = 0.025
"""The share of files with no real difference in which one may be reported."""
FEWEST_REVIEWS = 5
"""On each side of a difference."""
SMALLEST = 0.17
"""The least difference worth a mention, in the units of the scores."""
SHARED = -1
"""In place of a product's number: all of them."""
ALL_PRODUCTS = "(all products)"

_SIZE = 0.5  # the prior standard deviation of a difference, in units of the reviews' noise
_OUTLIER = 3.0
_OVERALL_SHARE = 0.8  # of the prior; the aspects have the rest
_EXPECTED = 3
_LEAST_LOG_ODDS = np.log(2)
_SHUFFLED = 10_000_000  # values shuffled in all, unless that gives too few shuffles
_SHUFFLES = (39, 199)
_BORROWED = 40  # reviews' worth of the wider group's variance that goes into each estimate
_EVIDENT = 3.0  # posterior standard deviations


def centred(values: np.ndarray, group: np.ndarray) -> np.ndarray:
    """`values` less the mean of their group."""
    return values - (np.bincount(group, values) / np.maximum(np.bincount(group), 1))[group]


def pooled_variance(values: np.ndarray, group: np.ndarray) -> float:
    """The variance within groups. It is never 0, so that it can serve as a unit."""
    freedom = len(values) - int(np.count_nonzero(np.bincount(group)))
    variance = float(np.square(centred(values, group)).sum()) / max(freedom, 1)
    return variance if variance > 1e-12 else 1.0


def steadied(squares: Array, freedom: Array, wider: Array) -> np.ndarray:
    """A variance from a sum of squares, drawn towards the `wider` group's where it is thin."""
    return (squares + _BORROWED * wider) / (freedom + _BORROWED)


class Column(NamedTuple):
    """The reviews that are searched in one column of the scores."""

    rows: np.ndarray  # among all that are searched
    values: np.ndarray
    own: np.ndarray  # the values less what all products share, if they evidently share anything

    @classmethod
    def of(cls, effects: Effects, searched: np.ndarray, group: np.ndarray) -> Self:
        """`searched` picks the rows of the term, and `group` is each one's period or segment."""
        values = effects.adjusted[searched]
        rows = np.flatnonzero(np.isfinite(values))
        share = np.bincount(group, minlength=len(effects.shared)) / max(len(group), 1)
        sureness = shared_contrast(effects, np.eye(len(share)) - share)[1]
        shared = effects.shared * (np.abs(sureness).max() > _EVIDENT)
        return cls(rows, values[rows], values[rows] - shared[group[rows]])


def shared_contrast(effects: Effects, weights: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """A weighted sum of the shared effects, and how many standard deviations it is from 0."""
    size, variance = weights @ effects.shared, weights @ effects.shared_covariance * weights
    return size, size / np.sqrt(variance.sum(axis=-1).clip(1e-12))


def standardised(values: np.ndarray, product: np.ndarray) -> np.ndarray:
    """`values` with mean 0 and variance near 1 for each product, and outliers drawn in."""

    def scaled(values: np.ndarray) -> np.ndarray:
        values, freedom = centred(values, product), np.maximum(np.bincount(product) - 1, 0)
        wider = pooled_variance(values, product)
        return values / np.sqrt(steadied(np.bincount(product, values**2), freedom, wider))[product]

    return scaled(np.clip(scaled(values), -_OUTLIER, _OUTLIER))


def log_factor(
    count: np.ndarray, total: np.ndarray, other_count: np.ndarray, other_total: np.ndarray
) -> np.ndarray:
    """The log Bayes factor for a difference between two sets of standardised values."""
    both = np.maximum(count + other_count, 1)
    information = count * other_count / both + 1 / _SIZE**2
    score = (total * other_count - other_total * count) / both
    factor = (score**2 / information - np.log(information * _SIZE**2)) / 2
    return np.where(np.minimum(count, other_count) >= FEWEST_REVIEWS, factor, -np.inf)


def log_priors(product: np.ndarray, columns: int, products: int) -> np.ndarray:
    """The log prior odds of a difference, ``[column, product]``.

    Half of the prior is spread evenly over the products, and half by their numbers of reviews.
    """
    reviews = np.bincount(product, minlength=products)
    searched = max(1, int((reviews >= 2 * FEWEST_REVIEWS).sum()))
    odds = min(_EXPECTED, searched) * (1 / searched + reviews / len(product)) / 2
    aspects = [(1 - _OVERALL_SHARE) / max(columns - 1, 1)] * (columns - 1)
    return np.log(np.outer([1 - sum(aspects), *aspects], odds))


def shared_threshold(searched: int) -> float:
    """The posterior standard deviations that make one of `searched` shared differences clear."""
    return float(-ndtri(FALSE_ALARMS / 10 / searched))


def clear_log_odds(
    highest: Callable[[np.ndarray], float], place: np.ndarray, product: np.ndarray
) -> float:
    """The log odds that a difference must exceed.

    `place` is each review's period or segment, and `highest` gives the best log odds that the
    search finds with the reviews so placed. Reviews must be sorted by `product`.
    """
    if highest(place) <= _LEAST_LOG_ODDS:
        return _LEAST_LOG_ODDS
    random = np.random.default_rng(0)
    shuffles = int(np.clip(_SHUFFLED // (5 * len(place)), *_SHUFFLES))
    by_chance = [
        highest(place[np.argsort(product + random.random(len(place)))]) for _ in range(shuffles)
    ]
    return max(_LEAST_LOG_ODDS, sorted(by_chance)[-int(FALSE_ALARMS * (shuffles + 1))])
