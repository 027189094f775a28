"""Concepts: the terms that a corpus uses for one thing, as "mpg" and "mileage" are."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy import sparse

from compare_ppl.language.vectors import unit
from compare_ppl.readers.points.settings import PointSettings

_LEADERS = 700  # the commonest terms, which others may join
_USUAL_CONTEXT = 0.6  # the likeness of two terms' contexts, for each unit of that of their senses
_CONTEXT_WEIGHT = 0.8  # beside the sense, in a concept's vector
_SAME_WORD = 0.78  # the likeness in sense of "comfort" and "comfortable", or of two translations
_FEW_USES = 20  # which tell half of what many would


class Concepts(NamedTuple):
    """Of the terms of all languages, one language after another."""

    leader: np.ndarray  # [term]: the commonest term of its concept, whose number the concept has
    vectors: np.ndarray  # [term, width], of length 1, or 0 for a term that is not used


def find_concepts(
    presences: Sequence[sparse.csr_array], vectors: Sequence[np.ndarray], settings: PointSettings
) -> Concepts:
    """From each language's ``[clause, term]`` and pretrained `vectors`.

    Two terms are one concept if they are alike both in sense and in the company that they keep.
    """
    senses = np.vstack(list(map(_centred, presences, vectors)))
    presence = sparse.block_diag(presences, "csr")
    uses = presence.sum(axis=0)
    contexts = _context(presence, senses)

    order = np.argsort(-uses, kind="stable")[: min(_LEADERS, np.count_nonzero(uses))]
    sense, context = (own[order] @ own.T for own in (senses, contexts))
    known = (uses / (uses + _FEW_USES)).astype(np.float32)
    # Where either term is rare its context tells little, and its sense stands in.
    context += (1 - known[order, None] * known) * (_USUAL_CONTEXT * sense - context)
    is_alike = ((sense + context) / 2 > settings.same_likeness) | (sense > _SAME_WORD)
    leader = leaders(order, is_alike)
    return Concepts(leader, unit(np.hstack([senses, _CONTEXT_WEIGHT * known[:, None] * contexts])))


def leaders(order: np.ndarray, is_alike: np.ndarray) -> np.ndarray:
    """Each item's leader. In turn, each in `order` that is still free leads the free ones like it.

    `is_alike` is ``[order, item]``. An item that none leads is its own leader.
    """
    leader = np.full(is_alike.shape[1], -1)
    for item, alike in zip(order, is_alike, strict=True):
        if leader[item] < 0:
            leader[(leader < 0) & alike] = leader[item] = item
    return np.where(leader < 0, np.arange(len(leader)), leader)


def _centred(presence: sparse.csr_array, vectors: np.ndarray) -> np.ndarray:
    """Unit vectors, less what the corpus's terms have in common."""
    uses = presence.sum(axis=0)
    usual = uses @ unit(vectors) / (uses.sum() + _FEW_USES**2)
    return unit(unit(vectors) - usual) * vectors.any(axis=1)[:, None]


def _context(presence: sparse.csr_array, vectors: np.ndarray) -> np.ndarray:
    """For each term, the direction of the terms that share a clause with it unusually often."""
    presence = presence * (presence.sum(axis=1)[:, None] + 1) ** -0.5
    pairs = (presence.T @ presence).tocoo()
    kept = pairs.row != pairs.col
    row, column, count = pairs.row[kept], pairs.col[kept], pairs.data[kept]
    total = np.bincount(row, count, len(vectors))
    information = np.log(count * total.sum() / total[row] / total[column]).clip(0)
    strength = sparse.csr_array((information * np.sqrt(count), (row, column)), shape=pairs.shape)
    context = unit(strength @ vectors)
    usual = np.sqrt(total) @ context / (np.sqrt(total).sum() + 1)
    return unit(context - usual) * context.any(axis=1)[:, None]
