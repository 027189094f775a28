"""The point reader: which concrete thing, if any, each clause says."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd

from compare_ppl.files.records import Record
from compare_ppl.readers.points.clauses import Clauses
from compare_ppl.readers.points.groups import Groups, Statements
from compare_ppl.readers.points.meanings import Meanings
from compare_ppl.readers.points.settings import PointSettings


@dataclass(frozen=True, eq=False)
class Points(Record):
    """The concrete things that a file's reviews say.

    Attributes:
        names: each is used once.
        side: -1 for a complaint, 1 for praise.
        aspect: a place among the reader's aspects; -1 for none of them.
    """

    kind = "points"

    names: list[str]
    side: np.ndarray
    aspect: np.ndarray

    @classmethod
    def none(cls) -> Self:
        return cls([], np.zeros(0, np.int8), np.zeros(0, int))

    def __len__(self) -> int:
        return len(self.names)

    def named(self, point: np.ndarray) -> pd.api.extensions.ExtensionArray:
        """The name of each `point`, blank for -1."""
        return pd.array([*self.names, ""], "str").take(point)


@dataclass(frozen=True, eq=False)
class PointReader(Record):
    """Reads the points of one language. Made by a `PointLearner`.

    Attributes:
        point: each group's place in `points`; -1 for one that the user has dropped.
    """

    kind = "point reader"

    settings: PointSettings
    meanings: Meanings
    groups: Groups
    point: np.ndarray
    points: Points

    def read(self, clauses: Clauses) -> np.ndarray:
        """Each clause's point, or -1. It depends on no other review."""
        group = Statements(clauses, self.meanings, self.settings).join(self.groups)
        return np.append(self.point, -1).astype(np.int16)[group]
