"""What the products' own reviews show, to which paths and segments add a deviation."""

from typing import NamedTuple

import numpy as np
from scipy.special import ndtri

_REACH = float(ndtri(0.975))


class Levels(NamedTuple):
    """The posterior of the site `shown_score`. Arrays are ``[entity, column]``."""

    entities: tuple[str, ...]
    aspects: tuple[str, ...]  # a name for each column, "overall" first
    mean: np.ndarray
    variance: np.ndarray


def with_interval(score: np.ndarray, spread: np.ndarray) -> dict[str, np.ndarray]:
    """A score's three columns, with a 95% interval."""
    score = score.astype(float)
    return {
        "score": score,
        "score_low": score - _REACH * spread,
        "score_high": score + _REACH * spread,
    }
