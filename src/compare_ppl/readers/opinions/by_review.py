"""From a review's clauses to what it says on each aspect: a side, and a degree."""

import numpy as np

from compare_ppl.readers.opinions.result import Opinions

USUAL_SPREAD = 1.8
"""Roughly the standard deviation of a mention's tone among reviews."""

LIKELY = 0.5
"""The probability from which a clause is listed under an aspect, and counted as an opinion."""

_SHARED = 3.0  # one writer's clauses, however many, are worth at most this many more than one


def mentions(opinions: Opinions) -> tuple[np.ndarray, np.ndarray]:
    """Each review's mean tone on each aspect, and that mean's precision, ``[review, aspect]``.

    A review that is silent on an aspect has NaN and 0. Saying more makes a review surer evidence,
    but no better or worse.
    """
    shape = len(opinions.unread), opinions.p_aspect.shape[1]
    tone, precision = np.full(shape, np.nan, np.float32), np.zeros(shape, np.float32)
    judges = (opinions.p_opinion >= LIKELY) & ~opinions.about_rival
    for aspect, chance in enumerate(opinions.p_aspect.T):
        clauses = np.flatnonzero(judges & (chance >= LIKELY))
        review, weight = opinions.review[clauses], chance[clauses] * opinions.p_opinion[clauses]
        said = np.bincount(review, weight, shape[0])
        total = np.bincount(review, weight * opinions.tone[clauses], shape[0])
        tone[review, aspect] = total[review] / said[review]
        precision[:, aspect] = said * (1 + _SHARED) / (said + _SHARED)
    return tone, precision


def sides(opinions: Opinions) -> np.ndarray:
    """``[review, 1 + aspect]``: 1 where a review praises on balance, -1 where it faults, else 0.

    The first column weighs all of its opinions.
    """
    vote = (2 * opinions.p_praise - 1) * (opinions.p_opinion >= LIKELY)
    about = [True, *(opinions.p_aspect.T >= LIKELY)]
    totals = [np.bincount(opinions.review, vote * each, len(opinions.unread)) for each in about]
    return np.sign(totals).T.astype(np.int8)
