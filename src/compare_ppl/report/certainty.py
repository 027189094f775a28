"""What the page may claim. The page's script is handed the same thresholds."""

import numpy as np

CLEAR = 98
"""The probability, in whole percent, from which anything is "clearly" so. It is 97.5% rounded:
the point at which a 95% interval leaves out "no difference"."""

LIKELY = 80
"""The same for "probably". Below it there is not enough evidence."""

FEWEST_COMPARISONS = 3
"""With fewer on an aspect, a score is mostly the prior's or borrowed, and backs no claim."""

LEANING = 0.6
"""The probability from which a comparison is said to favour one side."""


def percent_above(scores: np.ndarray, rivals: np.ndarray | float) -> np.ndarray:
    """`Ranking.beats` in whole percent, for draws along the last axis. A tie counts half."""
    ahead, behind = (
        np.bitwise_count(np.packbits(wins, axis=-1)).sum(axis=-1, dtype=int)
        for wins in (scores > rivals, scores < rivals)
    )
    return np.rint(50 + 50 * (ahead - behind) / scores.shape[-1]).astype(int)


def chance_of_best(scores: np.ndarray) -> np.ndarray:
    """The share of draws ``[entity, draw]`` in which each entity leads. Ties share a draw."""
    leads = scores == scores.max(axis=0)
    entity, draw = leads.nonzero()
    return np.bincount(entity, 1 / np.bincount(draw)[draw], len(scores)) / scores.shape[1]
