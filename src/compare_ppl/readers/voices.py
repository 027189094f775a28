"""One review is one voice: from its clauses to a number and a side for each aspect."""

import numpy as np

from compare_ppl.outcomes import UNKNOWN
from compare_ppl.readers.opinions.result import Opinions

USUAL_SPREAD = 1.2
"""Roughly the standard deviation of a voice among reviews, in the units of a clause's tone."""

LIKELY = 0.5
"""The probability from which a clause is listed under an aspect, and counted as an opinion."""

_ECHO = 0.45  # the share of its review's tone that an aspect has when nothing is said of it
_EXPECTED = 0.7  # how much of the average clause's tone writers take for granted
_FIRST_CLAUSES, _MOST_CLAUSES = 1.5, 5.0
_CLAUSE_NOISE, _OWN_SPREAD, _SLOPE_DOUBT = 2.0, 0.3, 0.5


def _follows(product: np.ndarray, whole: np.ndarray, said: np.ndarray, total: np.ndarray) -> float:
    """The slope of products' mean tone on an aspect against their whole tone. Its prior mean is 1.

    It is low for an aspect such as price, on which the best-liked products do no better.
    """
    reviews, clauses, tone = (np.bincount(product, each) for each in (None, said, total))
    precision = clauses / (_CLAUSE_NOISE**2 + _OWN_SPREAD**2 * clauses)
    liked = np.bincount(product, whole) / np.maximum(reviews, 1)
    liked -= precision @ liked / (precision.sum() + 1e-9)
    together = (precision * liked) @ (tone / np.maximum(clauses, 1e-9))
    slope = (together + _SLOPE_DOUBT**-2) / (precision @ liked**2 + _SLOPE_DOUBT**-2)
    return float(np.clip(slope, 0, 1.5))


def voices(opinions: Opinions, product: np.ndarray) -> np.ndarray:
    """``[review, 1 + aspect]``: each review's tone, then its voice on each aspect.

    A voice sums the clauses' tones, each by the probability that it is about the aspect, and
    divides by the root of their number: saying more is stronger, but only up to five clauses.
    Silence is a weak echo of the review's tone, as far as the aspect follows that. Reviews that
    yield nothing, or whose `product` is `UNKNOWN`, get NaN.
    """
    review, speaks = opinions.review, (product != UNKNOWN) & ~np.isnan(opinions.review_tone)
    found = np.full((len(product), 1 + opinions.p_aspect.shape[1]), np.nan, np.float32)
    heard = speaks[review] & ~opinions.about_rival
    if not heard.any():
        return found
    found[speaks, 0] = whole = opinions.review_tone[speaks] - opinions.review_tone[speaks].mean()
    lead = opinions.tone - _EXPECTED * opinions.tone[heard].mean()
    judges = np.sqrt(opinions.p_opinion) * heard
    for aspect, p_aspect in enumerate(opinions.p_aspect.T, 1):
        weight = p_aspect * judges
        said, total = (
            np.bincount(review, w, len(product))[speaks] for w in (weight, weight * lead)
        )
        echo = _ECHO * _follows(product[speaks], whole, said, total) * whole
        kept = _MOST_CLAUSES / np.maximum(said, _MOST_CLAUSES)
        own = kept * (total - said * echo) / np.sqrt(kept * said + _FIRST_CLAUSES)
        found[speaks, aspect] = echo + own
    return found


def sides(opinions: Opinions) -> np.ndarray:
    """``[review, 1 + aspect]``: 1 where a review praises on balance, -1 where it faults, else 0.

    The first column weighs all of its opinions.
    """
    vote = (2 * opinions.p_praise - 1) * (opinions.p_opinion >= LIKELY)
    about = [True, *(opinions.p_aspect.T >= LIKELY)]
    totals = [np.bincount(opinions.review, vote * each, len(opinions.unread)) for each in about]
    return np.sign(totals).T.astype(np.int8)
