"""Groups of clauses that say one thing, and the rule by which a clause joins one."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
from scipy import sparse

from compare_ppl.files.records import Record
from compare_ppl.readers.points.clauses import (
    COMPLAINT,
    IMPLIED,
    JUDGED,
    MENTIONED,
    PARTS,
    SIDES,
    Clauses,
)
from compare_ppl.readers.points.meanings import Meanings, in_clauses, places
from compare_ppl.readers.points.settings import PointSettings


@dataclass(frozen=True, eq=False)
class Groups(Record):
    """A clause joins the nearest group of its side whose matter it judges.

    Attributes:
        matters: the sense of "rooms" in "rooms are small". Zero for any word near the centre.
        verdicts: the sense of "small" there, which a member must then say too. Else zero.
        is_example: whether the user gave the group. It takes only the clauses that are very near,
            but needs no word that judges, and comes before the others.
    """

    kind = "point groups"

    side: np.ndarray  # [group]
    centres: np.ndarray  # [group, width]
    matters: np.ndarray  # [group, width]
    verdicts: np.ndarray  # [group, width]
    needs: np.ndarray  # [group]

    @classmethod
    def around(cls, centres: np.ndarray, side: int, needs: int = JUDGED) -> Self:
        """Groups on one `side` that ask for no particular word."""
        count, blank = len(centres), np.zeros_like(centres)
        return cls(np.full(count, side), centres, blank, blank, np.full(count, needs))

    def __len__(self) -> int:
        return len(self.side)

    def __add__(self, other: "Groups") -> Self:
        pairs = zip(vars(self).values(), vars(other).values(), strict=True)
        return type(self)(*map(np.concatenate, pairs))

    def take(self, groups: np.ndarray) -> Self:
        """These `groups` only, by position or mask."""
        return type(self)(*(array[groups] for array in vars(self).values()))


@dataclass(frozen=True, eq=False)
class Statements:
    """Clauses by their concrete words."""

    clauses: Clauses
    meanings: Meanings
    settings: PointSettings

    @cached_property
    def word(self) -> np.ndarray:
        """Each token's place in the `meanings`, or -1."""
        return places(self.clauses, self.meanings.words)

    @cached_property
    def presence(self) -> sparse.csr_array:
        """``[clause, word]``."""
        return in_clauses(self.clauses.text, self.word, len(self.meanings.words))

    @cached_property
    def complains(self) -> np.ndarray:
        """Whether each token, as "rattles" does, is a complaint wherever it is not plain praise."""
        side = self.clauses.side[self.clauses.text.clauses.of_token]
        return np.append(self.meanings.complains, False)[self.word] & (side == COMPLAINT)

    @cached_property
    def _in_parts(self) -> sparse.csr_array:
        """``[clause, part × word]``."""
        words = np.int32(len(self.meanings.words))
        parts = np.maximum(self.clauses.parts(self.settings), self.complains * np.int8(IMPLIED))
        column = np.where(self.word >= 0, parts * words + self.word, -1)
        return in_clauses(self.clauses.text, column, len(PARTS) * words)

    def near(self, centres: np.ndarray) -> np.ndarray:
        """``[centre, word]``: whether the word stands for the matter there."""
        return centres @ self.meanings.directions.T > self.settings.key_likeness

    def alike(self, senses: np.ndarray, least: float) -> np.ndarray:
        """``[sense, word]``: whether the word has that sense."""
        return senses @ self.meanings.senses.T.astype(np.float32) > least

    def join(self, groups: Groups) -> np.ndarray:
        """Each clause's group, or -1."""
        joined, settings = np.full(len(self.clauses.tone), -1), self.settings
        for side in SIDES:
            numbers = np.flatnonzero(groups.side == side)
            own, rows = groups.take(numbers), np.flatnonzero(self.clauses.side == side)
            matter, is_example = self.near(own.centres), own.needs == MENTIONED
            is_named = own.matters.any(axis=1)
            matter[is_named] &= self.alike(own.matters[is_named], settings.matter_likeness)
            said = self.alike(own.verdicts, settings.sense_likeness)
            verdict = np.where(own.needs[:, None] > JUDGED, said, matter)
            keys = np.hstack([verdict & (own.needs[:, None] <= part) for part in PARTS])
            fits = self._in_parts[rows] @ sparse.csr_array(keys.T)
            rows, fits = rows[kept := np.diff(fits.indptr) > 0], fits[kept].astype(bool).toarray()
            if len(rows):
                words = self.presence[rows]
                fits &= (words @ sparse.csr_array(matter.T)).astype(bool).toarray()
                likeness = self.meanings.of(words) @ own.centres.T
                least = np.where(is_example, settings.example_likeness, settings.member_likeness)
                fits &= likeness > least
                best = ((likeness + is_example + 1e-3 * own.needs) * fits).argmax(axis=1)
                joined[rows] = np.where(fits.any(axis=1), numbers[best], -1)
        return joined
