"""Telling copies of one text from many people who wrote the same few words."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

_FEWEST_WORDS = 6


def copy_groups(texts: Sequence[str], within: np.ndarray) -> np.ndarray:
    """A number for each text, which copies share if their value of `within` is the same.

    Case and outer spaces do not matter. A short text, such as "Great app", is nobody's copy.
    """
    code = np.fromiter((hash(text.strip().lower()) for text in texts), np.int64, len(texts))
    keys = pd.DataFrame({"code": code, "within": within, "own": 0})
    repeated = np.flatnonzero(keys.duplicated(keep=False))
    short = [row for row in repeated.tolist() if len(texts[row].split()) < _FEWEST_WORDS]
    keys.loc[short, "own"] = np.arange(1, len(short) + 1)
    return keys.groupby(list(keys), sort=False).ngroup().to_numpy()


def later_copies(texts: Sequence[str], within: np.ndarray, *order: np.ndarray) -> np.ndarray:
    """Whether each text is a copy of one that comes before it in `order`, then by position."""
    group = copy_groups(texts, within)
    ranked = np.lexsort((*order[::-1], group))
    is_later = np.zeros(len(group), bool)
    is_later[ranked[1:]] = np.diff(group[ranked]) == 0
    return is_later
