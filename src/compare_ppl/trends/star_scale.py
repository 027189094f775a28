"""From a shift in mean stars to one in scores, which are ordered logistic."""

import numpy as np
from scipy.special import expit, logit

from compare_ppl.modelling.stars import SLOPE
from compare_ppl.readers.evidence import STARS, Reviews
from compare_ppl.trends.solver import Effects

_GRID, _ROUNDS = np.linspace(-3, 3, 121), 10
_PRIOR_REVIEWS = 5
_MISMATCH = 0.05  # of the shift: a product's stars are never quite ordered logistic


def overall_shift(reviews: Reviews, effects: Effects) -> tuple[np.ndarray, np.ndarray]:
    """The mean and spread of each product's shift, as the term for stars needs them.

    Near either end of the scale, the same step in mean stars is a longer one in score.
    """
    shift, spread = effects.shift, np.sqrt(effects.shift_variance)
    rated = ~np.isnan(reviews.channels[:, STARS])
    if 2 * rated.sum() <= reviews.counted.sum():
        return shift, spread
    stars, whose, weight = (
        a[rated] for a in (reviews.channels[:, STARS], reviews.product, reviews.weight)
    )
    values, level = np.unique(stars, return_inverse=True)
    count, total = (np.bincount(whose, each, len(shift)) for each in (weight, weight * stars))
    mean = (total + _PRIOR_REVIEWS * total.sum() / count.sum()) / (count + _PRIOR_REVIEWS)
    above = logit(1 - np.bincount(level, weight).cumsum()[:-1] / count.sum())
    cuts = -above
    for _ in range(_ROUNDS):  # match each product's mean, and then the shares of all stars
        expected = values[0] + expit(SLOPE * _GRID[:, None] - cuts) @ np.diff(values)
        score = np.interp(mean, expected, _GRID)
        cuts = cuts + logit(count @ expit(SLOPE * score[:, None] - cuts) / count.sum()) - above
    low, high = (np.interp(mean - shift + each, expected, _GRID) for each in (-spread, spread))
    shift = score - (low + high) / 2
    return shift, np.hypot(np.maximum((high - low) / 2, spread / 2), _MISMATCH * shift)
