"""The prior of the probabilistic rater's weights: wide for features that look telling.

Most of a review's words say nothing about its ratings. One prior for all weights must either
let those add noise or hold back the few that matter, so each gets a scale of its own, from how
rare its feature is and how far the training reviews that have it lie from the rest.
"""

import numpy as np
import pandas as pd
from scipy import sparse

from compare_ppl.goodgrief import UNRATED
from compare_ppl.goodgrief.ordinal import TONE

_DOUBT = 15  # average reviews added to those that have a feature
_LEAST_RELEVANCE = 0.05
_RELEVANCE_POWER = 0.7
_RARITY_POWER = 0.75
_LEAST_LENGTH = 0.01  # of the mean squared length, so that a word or two are not blown up


def _standardise(table: pd.DataFrame) -> pd.DataFrame:
    return (table - table.mean()) / table.std(ddof=0).clip(1e-6)


def summarise(ranks: np.ndarray, levels: np.ndarray) -> np.ndarray:
    """``[review, reading]``: what the ratings say of each reading, standardised; NaN if nothing."""
    shares = pd.DataFrame(np.where(ranks == UNRATED, np.nan, ranks / (levels - 1)))
    standard = _standardise(shares)
    tone, intensity = standard.mean(axis=1), abs(shares.mean(axis=1) - 0.5)
    # The root of the standard deviation, so that the step from none to some counts most.
    disagreement = shares.std(axis=1, ddof=0).where(shares.count(axis=1) > 1) ** 0.5
    summaries = np.column_stack([tone, disagreement, intensity, standard.sub(tone, axis=0)])
    return _standardise(pd.DataFrame(summaries)).to_numpy(np.float32)


def row_scales(features: sparse.csr_array, length_weights: np.ndarray) -> np.ndarray:
    """One over each review's length, in which a telling feature counts for more."""
    return 1 / np.sqrt(features**2 @ length_weights + np.float32(_LEAST_LENGTH))


def prior_scales(
    features: sparse.csr_array, summaries: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Each weight's prior standard deviation ``[feature, reading]``, and `row_scales`' weights.

    They are sized so that each reading has a prior variance of 1 on the average review.
    """
    reviews = np.bincount(features.indices, minlength=features.shape[1])[:, None]
    relevance = np.abs(features.astype(bool).T @ np.nan_to_num(summaries)) / (reviews + _DOUBT)
    rarity = 1 + np.log((1 + features.shape[0]) / (1 + reviews))
    scales = rarity**_RARITY_POWER * (relevance + _LEAST_RELEVANCE) ** _RELEVANCE_POWER

    lengths = features**2 @ scales**2
    if not lengths.any():
        return np.zeros(scales.shape, np.float32), np.zeros(len(scales), np.float32)
    length_weights = (scales[:, TONE] ** 2 / lengths[:, TONE].mean()).astype(np.float32)
    variances = (lengths * row_scales(features, length_weights)[:, None] ** 2).mean(axis=0)
    return (scales / np.sqrt(variances)).astype(np.float32), length_weights
