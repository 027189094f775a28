"""Where stars, opinions and comparisons tell different stories."""

from typing import NamedTuple

import numpy as np
from scipy.special import expit, ndtri

from compare_ppl.diagnostics.halves import same_order, some_pairs
from compare_ppl.modelling.opinions import NOISE
from compare_ppl.ranking.fitted import INTERVAL, Fit
from compare_ppl.readers.evidence import STARS, TONE, Evidence

_CLEAR = ndtri((1 + INTERVAL) / 2)
_FEWEST_REVIEWS, _FEWEST_COMPARISONS = 5, 8
_EXTREME = 0.2  # the share of a scale's length, at each end, that is plainly good or bad


class Conflict(NamedTuple):
    """One kind of evidence clearly puts `ahead` above `behind`, and the other clearly below."""

    ahead: int
    behind: int
    column: int


class Agreement(NamedTuple):
    """How far two kinds of evidence agree.

    Attributes:
        share: of the pairs of products that both speak of, those that they put in one order.
        conflicts: the starkest first.
    """

    share: float
    conflicts: list[Conflict]


def _means(evidence: Evidence, values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each product's mean of `values` and its variance; NaN for a product with few."""
    known = ~np.isnan(values)
    count, total = (
        np.bincount(evidence.reviews.product[known], each, len(evidence.entities))
        for each in (None, values[known])
    )
    count = np.where(count >= _FEWEST_REVIEWS, count, np.nan)
    return total / count, NOISE**2 / count


def _lead(means: tuple[np.ndarray, np.ndarray], one: np.ndarray, other: np.ndarray) -> np.ndarray:
    """How far each of `one` is above its `other`, in standard errors."""
    mean, variance = means
    return (mean[one] - mean[other]) / np.sqrt(variance[one] + variance[other])


def _conflicts(
    lead: np.ndarray, rival_lead: np.ndarray, one: np.ndarray, other: np.ndarray, column: np.ndarray
) -> list[Conflict]:
    starkness = np.minimum(np.abs(lead), np.abs(rival_lead)) * (lead * rival_lead < 0)
    found = np.flatnonzero(starkness > _CLEAR)
    found = found[np.argsort(-starkness[found], kind="stable")]
    ahead, behind = np.where(lead > 0, [one, other], [other, one])
    return list(map(Conflict._make, np.column_stack([ahead, behind, column])[found].tolist()))


def stars_and_text(evidence: Evidence) -> Agreement | None:
    """The products' mean stars against their mean tone. In a conflict, the stars say `ahead`."""
    stars, tone = (
        _means(evidence, evidence.reviews.channels[:, channel]) for channel in (STARS, TONE)
    )
    pairs = some_pairs(np.flatnonzero(~np.isnan(stars[0] + tone[0])), np.random.default_rng(0))
    if not len(pairs[0]):
        return None
    conflicts = _conflicts(_lead(stars, *pairs), _lead(tone, *pairs), *pairs, 0 * pairs[0])
    return Agreement(float(same_order(stars[0], tone[0], pairs).mean()), conflicts)


def comparisons_and_reviews(fit: Fit, evidence: Evidence) -> Agreement | None:
    """Pairs that are often compared on one scale, against what their own reviews say on it.

    Owners' favour is taken off first. In a conflict, the comparisons say `ahead`.
    """
    table, rows = fit.comparisons, fit.counted
    if not rows.any():
        return None
    favour = np.mean(fit.posterior.draws.get("owner_advantage", 0.0))
    surprise = (fit.first_wins - expit(favour * table.owner)) * np.sign(table.second - table.first)
    shape = len(table.entities), len(table.entities), len(fit.scales)
    sides = np.sort([table.first, table.second], axis=0)
    key = np.ravel_multi_index((*sides, fit.aspect_probability.argmax(axis=1)), shape)
    keys, cell = np.unique(key[rows], return_inverse=True)
    weight = (np.ones(len(rows)) if table.share is None else table.share)[rows]
    count = np.bincount(cell, weight)
    lead = 2 * np.bincount(cell, weight * surprise[rows]) / np.sqrt(count)
    one, other, column = np.unravel_index(keys, shape)
    theirs = np.full(len(keys), np.nan)
    for number, values in enumerate(evidence.reviews.signal.T):
        here = (column == number) & (count >= _FEWEST_COMPARISONS)
        theirs[here] = _lead(_means(evidence, values), one[here], other[here])
    if not (both := ~np.isnan(theirs)).any():
        return None
    share = float(np.mean(1 + np.sign(lead * theirs)[both]) / 2)
    return Agreement(share, _conflicts(lead, theirs, one, other, column))


def at_odds_with_their_stars(evidence: Evidence) -> np.ndarray:
    """The reviews with top stars and only complaints, or with bottom stars and only praise."""
    opinions = evidence.opinions
    if not evidence.reviews.has_stars:
        return np.zeros(0, int)
    low, high = np.nanmin(evidence.reviews.stars), np.nanmax(evidence.reviews.stars)
    level = (evidence.reviews.stars - low) / (high - low)
    judges, sure = opinions.p_opinion >= 0.5, opinions.quotable >= 0.5

    def says(clauses: np.ndarray) -> np.ndarray:
        return np.bincount(opinions.review[clauses], minlength=len(level)) > 0

    praise = opinions.p_praise > 0.5
    faults_only = says(sure & ~praise) & ~says(judges & praise)
    praises_only = says(sure & praise) & ~says(judges & ~praise)
    return np.flatnonzero(
        faults_only & (level >= 1 - _EXTREME) | praises_only & (level <= _EXTREME)
    )
