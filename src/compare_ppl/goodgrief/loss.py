"""Rank loss, the slides' measure of error."""

import numpy as np

from compare_ppl.goodgrief import UNRATED


def aspect_losses(predicted: np.ndarray, ranks: np.ndarray) -> np.ndarray:
    """``[aspect]``: the mean |ŷ − y| over the rated reviews, or NaN where there are none."""
    rated = ranks != UNRATED
    counts = rated.sum(axis=0)
    return (np.abs(predicted - ranks) * rated).sum(axis=0) / np.where(counts, counts, np.nan)


def rank_loss(predicted: np.ndarray, ranks: np.ndarray) -> float:
    """The mean of `aspect_losses` over the aspects that have ratings; 0 if none has."""
    losses = aspect_losses(predicted, ranks)
    return 0.0 if np.isnan(losses).all() else float(np.nanmean(losses))


def median_ranks(ranks: np.ndarray) -> np.ndarray:
    """``[aspect]``: the constant prediction with the least rank loss."""
    return np.array([np.quantile(each[each != UNRATED], 0.5, method="lower") for each in ranks.T])
