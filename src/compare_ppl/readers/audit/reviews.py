"""What an audit of whole reviews teaches, and how that is put back into their clauses."""

from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.special import expit

from compare_ppl.files.records import Record
from compare_ppl.language.vectors import unit
from compare_ppl.readers.audit.clauses import text_codes
from compare_ppl.readers.audit.lesson import (
    Features,
    TeachingSettings,
    correction,
    learn_weights,
    log_odds,
    pooled,
)
from compare_ppl.readers.opinions.by_review import LIKELY
from compare_ppl.readers.opinions.result import Opinions
from compare_ppl.readers.opinions.wording import Wording

SIDES = np.array([1, -1])
"""Praise and complaint, in the order of every axis that is called `side`."""

_SURE = 4.0  # log odds
_SLOPE_OF_ONES = 10.0  # so that a constant feature's weight is all but free


def clause_odds(opinions: Opinions) -> np.ndarray:
    """``[clause, 1 + aspect, side]``: log odds that are above 0 where the clause is counted."""
    about = np.column_stack([opinions.p_opinion, opinions.p_aspect])
    side = np.column_stack([opinions.p_praise, 1 - opinions.p_praise])
    return log_odds(np.minimum(np.minimum(about, about[:, :1])[..., None], side[:, None]))


@dataclass(frozen=True, eq=False)
class Reading:
    """Some reviews as an untaught reader has read them, with the `Blocks` that correct it."""

    opinions: Opinions
    blocks: list[Any]

    @classmethod
    def of(cls, opinions: Opinions, wording: Wording, features: Features) -> Self:
        vectors, words = features.of(wording)
        review, tone = opinions.review, np.clip(opinions.tone, -3, 3)
        holds = sparse.csr_array((np.ones_like(tone), (review, np.arange(len(review)))))
        length = np.bincount(review)[review]
        read = [
            np.full(len(review), _SLOPE_OF_ONES),
            np.log(length),
            tone,
            2 * (holds @ tone)[review] / (length + 1),
            log_odds(np.column_stack([opinions.p_opinion, opinions.p_praise, opinions.p_aspect])),
        ]
        whole = unit(holds @ vectors)[review]
        return cls(opinions, [vectors, words, whole, np.column_stack(read).astype(np.float32)])

    def take(self, clauses: np.ndarray) -> Self:
        """These `clauses` only."""
        return type(self)(self.opinions.take(clauses), [block[clauses] for block in self.blocks])

    def odds(self, checked: np.ndarray, settings: TeachingSettings) -> np.ndarray:
        """``[clause, checked column]``, before any correction."""
        odds = settings.reader_weight * clause_odds(self.opinions)[:, checked]
        is_ruled_out = self.opinions.p_opinion == 0  # about a rival, or a form's own words
        return odds - 2 * _SURE * is_ruled_out[:, None]

    def says(self, checked: np.ndarray) -> np.ndarray:
        """``[review with clauses, checked column]``: whether any clause is counted there."""
        first = np.flatnonzero(np.diff(self.opinions.review, prepend=-1))
        return np.logical_or.reduceat(clause_odds(self.opinions)[:, checked] > 0, first)


@dataclass(frozen=True, eq=False)
class ReviewLesson(Record):
    """Decides what each review says in the columns that an audit has checked.

    Attributes:
        checked: ``[1 + aspect, side]``: those columns. The others are left to the reader.
        cut: ``[checked column]``: the log odds from which a review is counted.
        codes: the `text_codes` of the audited reviews, whose labels stand.
        says: ``[audited review, checked column]``: those labels.
    """

    kind = "review lesson"

    settings: TeachingSettings
    features: Features
    checked: np.ndarray
    codes: np.ndarray
    says: np.ndarray
    weights: tuple[np.ndarray, ...] = ()
    cut: np.ndarray | float = 0.0

    @property
    def taught_aspects(self) -> np.ndarray:
        return self.checked[1:].any(axis=1)

    def learned(self, audited: Reading, corpus: Reading) -> Self:
        """With the weights that the `audited` reviews give, and cuts that suit the `corpus`.

        Even odds would miss most of a rare complaint. The cut counts as many reviews as the
        chances add up to, or, for want of labels, nearer to as many as the untaught reader does.
        """
        settings, review = self.settings, audited.opinions.review
        aspect = np.nonzero(self.checked)[0]
        alike = settings.shared_by_sides * (aspect[:, None] == aspect)
        np.fill_diagonal(alike, 1)
        offset, says = audited.odds(self.checked, settings), self.says.astype(float)
        weights = learn_weights(audited.blocks, settings.audit_scales, offset, review, says, alike)
        odds = corpus.odds(self.checked, settings) + correction(corpus.blocks, weights)
        whole, untaught = pooled(odds, corpus.opinions.review)[0], corpus.says(self.checked).mean(0)
        says = says[np.unique(review)]
        labels = np.maximum(says.sum(axis=0), len(says) * untaught)
        trust = labels / (labels + settings.reader_worth)
        chance = expit(settings.caution * whole)
        expected = np.minimum(chance.mean(axis=0), (chance > settings.least_chance).mean(axis=0))
        share = trust * expected + (1 - trust) * untaught
        cut = [np.quantile(column, 1 - part) for column, part in zip(whole.T, share, strict=True)]
        return replace(self, weights=tuple(weights), cut=np.array(cut))

    def apply(self, opinions: Opinions, wording: Wording) -> Opinions:
        """`opinions`, changed only as far as it takes for each review to say what it should."""
        known = pd.Index(self.codes).get_indexer(text_codes(wording.text))
        return self.revise(Reading.of(opinions, wording, self.features), known[opinions.review])

    def revise(self, reading: Reading, known: np.ndarray) -> Opinions:
        """`apply`, given the audited review that each clause is in, or -1."""
        opinions, checked = reading.opinions, self.checked
        odds = reading.odds(checked, self.settings) + correction(reading.blocks, self.weights)
        odds = odds - self.cut
        whole, text = pooled(odds, opinions.review)
        whole = np.where(known[:, None] >= 0, _SURE * (2 * self.says[known] - 1), whole[text])
        verdict = np.full((len(odds), *checked.shape), np.nan)
        verdict[:, checked] = whole
        claim = _claims(odds, whole, text, checked)
        claim[opinions.is_labelled] = -np.inf

        praises, strongest = opinions.p_praise > 0.5, claim.max(axis=(1, 2))
        carries = strongest > 0
        takes = np.where(carries, claim.max(axis=1).argmax(axis=1) == 0, praises)
        is_new = carries & ((takes != praises) | (opinions.p_opinion < LIKELY))
        clause, place = np.arange(len(odds)), 1 - takes
        own, other = verdict[clause, :, place], verdict[clause, :, 1 - place]
        own = np.where(np.isnan(own), -other, own)  # an unchecked side yields to the checked one
        judges = (carries | (opinions.p_opinion >= LIKELY)) & ~opinions.is_labelled

        about = np.column_stack([opinions.p_opinion, opinions.p_aspect])
        about = np.where(judges[:, None] & (own < 0), np.minimum(about, expit(own)), about)
        gained = np.column_stack([strongest, claim[clause, 1:, place]])
        about = np.where(gained > 0, np.maximum(about, expit(gained)), about).astype(np.float32)
        side = SIDES[place]
        tone = side * np.maximum(side * opinions.tone, self.settings.plain_tone)
        return replace(
            opinions,
            p_opinion=about[:, 0],
            p_aspect=about[:, 1:],
            p_praise=np.where(is_new, expit(side * strongest), opinions.p_praise).astype("f4"),
            tone=np.where(is_new, tone, opinions.tone).astype(np.float32),
            about_rival=opinions.about_rival & ~carries,
            is_labelled=opinions.is_labelled | (carries & (known >= 0)),
        )


def _claims(
    odds: np.ndarray, whole: np.ndarray, text: np.ndarray, checked: np.ndarray
) -> np.ndarray:
    """``[clause, 1 + aspect, side]``: above 0 where a clause is to carry what its review says.

    The likeliest clause carries it, and so does any that is likely enough by itself. A clause has
    one side, so where two sides want it, the weaker looks once more for another.
    """
    first, side = np.flatnonzero(np.diff(text, prepend=-1)), np.nonzero(checked)[1]
    claim = np.full((len(odds), *checked.shape), -np.inf)
    for _ in range(2):
        best = claim.max(axis=1)
        is_taken = (best.max(axis=1) > 0)[:, None] & (best.argmax(axis=1)[:, None] != side)
        free = odds - 10 * _SURE * is_taken
        is_top = free == np.maximum.reduceat(free, first)[text]
        claim[:, checked] = np.where(
            is_top, whole + 1e-3 * expit(odds), np.minimum(free, whole / 2)
        )
    return claim
