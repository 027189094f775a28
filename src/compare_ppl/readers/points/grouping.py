"""Grouping the clauses of one side around the things that they say."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse

from compare_ppl.language.vectors import unit
from compare_ppl.readers.points.clauses import COMPLAINT, PRAISE
from compare_ppl.readers.points.groups import Groups, Statements
from compare_ppl.readers.points.meanings import counts

_ROUNDS = 4
_FEW_CLAUSES = 50  # with fewer that plainly take a side, the others are grouped too


class Sample(NamedTuple):
    """The clauses of one language that points are learned from."""

    statements: Statements
    product: np.ndarray  # [review], a number


def totals(group: np.ndarray, rows: np.ndarray | sparse.csr_array, groups: int) -> Any:
    """The sum of the `rows` in each group. Group -1 is none."""
    return counts(group, np.arange(len(group)), (groups, len(group))) @ rows


def merit(presence: sparse.csr_array, product: np.ndarray) -> np.ndarray:
    """How many rows have each column, plus how far they gather under few products (half of G²).

    So a problem that only one small product has ranks with those that are common to all.
    """
    own = sparse.coo_array(totals(product, presence, product.max(initial=0) + 1))
    count = presence.sum(axis=0)
    expected = count[own.col] * np.bincount(product)[own.row] / len(product)
    gathering = (own.data - 1) * np.log(own.data / expected)  # one row alone shows nothing
    return count + np.bincount(own.col, gathering, len(count)).clip(0)


def nearest(vectors: np.ndarray, centres: np.ndarray, least: float) -> np.ndarray:
    """Each vector's most like centre, or -1 if they are less alike than `least`."""
    likeness = vectors @ np.vstack([np.zeros_like(vectors, shape=vectors.shape[1]), centres]).T
    likeness[:, 0] = least
    return likeness.argmax(axis=1) - 1


def merged(vectors: np.ndarray, least: float) -> np.ndarray:
    """A group for each vector in turn: the earlier one that it is most like, or else a new one."""
    sums, directions = np.zeros_like(vectors), np.zeros_like(vectors)
    group, groups = np.zeros(len(vectors), int), 0
    for number, direction in enumerate(unit(vectors)):
        group[number] = own = np.append(directions[:groups] @ direction, least).argmax()
        sums[own] += vectors[number]
        directions[own], groups = unit(sums[own]), max(groups, own + 1)
    return group


def find_groups(samples: Sequence[Sample]) -> Groups:
    """The groups of complaint and of praise, whether or not they will make points."""
    return _groups_of(samples, COMPLAINT) + _groups_of(samples, PRAISE)


def _groups_of(samples: Sequence[Sample], side: int) -> Groups:
    """k-means from the `side`'s commonest words. Far clauses stay out, and near centres merge."""
    settings, clauses, words, merits = samples[0].statements.settings, [], [], []
    for statements, product in samples:
        own, presence = statements.clauses, statements.presence
        rows = np.flatnonzero((own.side == side) & (np.diff(presence.indptr) > 0))
        if len(plain := rows[side * own.tone[rows] >= settings.plain_tone]) >= _FEW_CLAUSES:
            rows = plain[: settings.clauses]  # a sample's reviews are in no telling order
        clauses.append(statements.meanings.of(presence[rows]))
        words.append(statements.meanings.vectors.astype(np.float32))
        merits.append(merit(presence[rows], product[own.text.clauses.review[rows]]))
    vectors, worth = np.concatenate(clauses), np.concatenate(merits)
    order = np.argsort(-worth, kind="stable")[: min(4 * settings.seeds, np.count_nonzero(worth))]
    seeds = np.concatenate(words)[order]
    firsts = np.unique(merged(seeds, settings.seed_likeness), return_index=True)[1]
    centres = unit(seeds[firsts[: settings.seeds]])
    for _ in range(_ROUNDS):
        sums = totals(nearest(vectors, centres, settings.core_likeness), vectors, len(centres))
        size = np.linalg.norm(sums, axis=1)
        sums = sums[np.argsort(-size, kind="stable")[: np.count_nonzero(size)]]
        group = merged(sums, settings.same_likeness)
        centres = unit(totals(group, sums, group.max(initial=-1) + 1))
    return Groups.around(centres, side)
