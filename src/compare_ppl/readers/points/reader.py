"""The point reader: which concrete thing, if any, each clause says."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd

from compare_ppl.files.records import Record
from compare_ppl.readers.points.clauses import Clauses
from compare_ppl.readers.points.settings import PointSettings
from compare_ppl.readers.points.terms import Terms
from compare_ppl.readers.points.uses import uses_of

ANY_NOUN = -2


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
        concept: of each of the `terms`.
        rules: as `matches` takes them, with each one's `point`: a place in `points`, or -1 for one
            that the user has dropped.
    """

    kind = "point reader"

    settings: PointSettings
    terms: Terms
    concept: np.ndarray
    rules: pd.DataFrame
    points: Points

    def read(self, clauses: Clauses) -> np.ndarray:
        """Each clause's point, or -1. It depends on no other review."""
        found = matches(uses_of(clauses, self.terms, self.concept, self.settings), self.rules)
        point = np.full(len(clauses.tone), -1, np.int16)
        point[found["clause"]] = self.rules["point"].to_numpy()[found["rule"]]
        return point


def matches(uses: pd.DataFrame, rules: pd.DataFrame) -> pd.DataFrame:
    """Of each clause's `uses`, the one that fits the best of the `rules`, with that `rule`'s place.

    A rule asks for a `concept` on a `side`, in a part of at least `needs`, and said `of` a noun's
    concept, of `ANY_NOUN` or of `NO_NOUN`. The best has the highest `priority`.
    """
    asked = rules[["side", "concept", "of", "needs", "priority"]].assign(rule=np.arange(len(rules)))
    found = uses.merge(asked, on=["side", "concept"])
    is_of = (found["of"] == ANY_NOUN) | (found["of"] == found["about"])
    found = found[is_of & (found["part"] >= found["needs"])]
    return found.sort_values("priority", ascending=False, kind="stable").drop_duplicates("clause")
