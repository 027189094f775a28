"""What labels teach: a logistic correction to the reader's log odds, clause by clause.

A label is on a whole text, and does not tell which clause earned it. So the odds that a text says
a thing are taken to be the sum of its clauses' odds. For one clause that is logistic regression.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.special import expit, log_expit, logit

from compare_ppl.files.records import Record
from compare_ppl.language.vectors import clause_vectors
from compare_ppl.optimiser import minimise
from compare_ppl.readers.aspects.terms import presence
from compare_ppl.readers.opinions.wording import Wording

type Blocks = Sequence[Any]
"""Matrices, dense or sparse, with a row for each clause."""


@dataclass(frozen=True)
class TeachingSettings(Record):
    """The tuned numbers of teaching. A scale is the prior standard deviation of some weights."""

    kind = "teaching settings"

    most_reviews: int = 8000  # of the corpus, which show what is usual in it
    # Labels on clauses
    label_scales: tuple[float, ...] = (3.0, 4.0)  # for a clause's vector, and its words
    tone_per_log_odds: float = 0.5
    # An audit
    audit_scales: tuple[float, ...] = (1.7, 1.7, 1.0, 0.2)  # for the blocks of a `Reading`
    reader_weight: float = 0.6  # the prior's slope on the untaught log odds
    shared_by_sides: float = 0.6  # the prior correlation of an aspect's weights for its two sides
    caution: float = 0.9  # shrinks log odds, which the most probable weights make too sure
    least_chance: float = 0.12  # below it, no review is counted to make up the expected number
    reader_worth: float = 4.0  # how many labels of one kind the untaught count is worth
    plain_tone: float = 1.0  # the least for a clause that only the audit finds to judge
    folds: int = 5


def log_odds(chance: np.ndarray) -> np.ndarray:
    """Of one of the reader's chances. It is never so sure that labels could not change its mind."""
    return logit(np.clip(chance, 0.02, 0.98))


def _word_codes(wording: Wording) -> np.ndarray:
    """Each token's lemma and whether it is negated; -1 for a product's name."""
    return np.where(wording.is_name, -1, 2 * wording.text.lemma + wording.valence.negated)


def _has_word(wording: Wording, codes: np.ndarray) -> sparse.csr_array:
    column, clauses = pd.Index(codes).get_indexer(_word_codes(wording)), wording.text.clauses
    return presence(clauses.of_token, column, (len(clauses), len(codes)))


def _vectors(wording: Wording) -> np.ndarray:
    text = wording.text
    return clause_vectors(replace(text, word=np.where(wording.is_name, 0, text.word)))


@dataclass(frozen=True, eq=False)
class Features(Record):
    """How a clause differs from the corpus's usual one. Products' names are left out.

    Attributes:
        codes: the words of the labelled texts.
        rarity: their inverse document frequencies in the corpus.
        centre: the corpus's mean clause vector.
    """

    kind = "teaching features"

    codes: np.ndarray
    rarity: np.ndarray
    centre: np.ndarray

    @classmethod
    def learn(cls, labelled: Wording, corpus: Wording) -> Self:
        codes = np.setdiff1d(_word_codes(labelled), -1)
        uses = sum(_has_word(wording, codes).sum(axis=0) for wording in (labelled, corpus))
        rarity = np.log((len(labelled.text.clauses) + len(corpus.text.clauses)) / uses) + 1
        centre = _vectors(corpus).sum(axis=0) / (len(corpus.text.clauses) + 1)
        return cls(codes, rarity.astype(np.float32), centre)

    def of(self, wording: Wording) -> list[Any]:
        """Two `Blocks`: the clauses' vectors, and their words."""
        words = _has_word(wording, self.codes) @ sparse.diags_array(self.rarity)
        length = np.sqrt(words.power(2).sum(axis=1) + 20)  # a rare word alone is not a whole text
        return [_vectors(wording) - self.centre, sparse.diags_array(1 / length) @ words]


def correction(blocks: Blocks, weights: Sequence[np.ndarray]) -> np.ndarray:
    """``[clause, column]``: what is added to the log odds.

    In single precision, a product's rounding would depend on the clause's place in its batch.
    """
    parts = [block @ own.astype(float) for block, own in zip(blocks, weights, strict=True)]
    return np.sum(parts, axis=0).astype(np.float32)


def pooled(odds: np.ndarray, review: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The log odds of each text that has clauses, and each clause's position among those texts."""
    is_first = np.diff(review, prepend=-1) > 0
    total = np.add.reduceat(np.exp(odds, dtype=float), np.flatnonzero(is_first))
    return np.log(total), np.cumsum(is_first) - 1


def learn_weights(
    blocks: Blocks,
    scales: Sequence[float],
    offset: np.ndarray,
    review: np.ndarray,
    says: np.ndarray,
    correlation: np.ndarray | None = None,
) -> list[np.ndarray]:
    """Each block's most probable weights, ``[feature, column]``.

    Args:
        offset: ``[clause, column]``, the log odds before any correction.
        review: ``[clause]``, ascending: the row of `says` that each clause belongs to.
        says: ``[text, column]``: 1 or 0, or NaN where it is not known.
        correlation: ``[column, column]``, of a feature's weights in the prior.
    """
    cuts, columns = np.cumsum([block.shape[1] for block in blocks]), says.shape[1]
    root = np.eye(columns) if correlation is None else np.linalg.cholesky(correlation)
    says = says[np.unique(review)]
    is_known, says = ~np.isnan(says), np.nan_to_num(says)

    def weights(point: np.ndarray) -> list[np.ndarray]:
        parts = np.split((point.reshape(-1, columns) @ root.T).astype(np.float32), cuts[:-1])
        return [scale * part for scale, part in zip(scales, parts, strict=True)]

    def loss(point: np.ndarray) -> tuple[float, np.ndarray]:
        odds = offset + sum(b @ own for b, own in zip(blocks, weights(point), strict=True))
        whole, text = pooled(odds, review)
        error = (is_known * (says - expit(whole)))[text] * np.exp(odds - whole[text])
        pull = [s * (b.T @ error.astype("f4")) for s, b in zip(scales, blocks, strict=True)]
        fit = np.sum(is_known * (log_expit(-whole) + says * whole))
        return point @ point / 2 - fit, point - (np.vstack(pull) @ root).ravel()

    return weights(minimise(loss, cuts[-1] * columns, evaluations=200, flat=1e-4, gain=1e-4)[0])
