"""The whole-span scores, to which paths and segments add a deviation."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np
from scipy.special import ndtri

_REACH = float(ndtri(0.975))


class WholeScores(NamedTuple):
    """The posterior of the scores over all reviews. Arrays are ``[column, product]``."""

    entities: tuple[str, ...]
    aspects: tuple[str, ...]  # a name for each column of the signal, "overall" first
    mean: np.ndarray
    variance: np.ndarray

    @classmethod
    def of(cls, entities: Sequence[str], draws: Mapping[str, np.ndarray]) -> "WholeScores":
        """From each aspect's draws ``[draw, product]``."""
        mean = np.array([each.mean(axis=0, dtype=float) for each in draws.values()])
        variance = np.array([each.var(axis=0) for each in draws.values()], float)
        return cls(tuple(entities), tuple(draws), mean, variance)


def with_interval(score: np.ndarray, spread: np.ndarray) -> dict[str, np.ndarray]:
    """A score's three columns, with a 95% interval."""
    score = score.astype(float)
    return {
        "score": score,
        "score_low": score - _REACH * spread,
        "score_high": score + _REACH * spread,
    }
