"""What was read in a table of reviews, apart from its comparisons."""

from dataclasses import dataclass
from enum import IntEnum
from functools import cached_property
from typing import Any, Self

import numpy as np
import pandas as pd

from compare_ppl.files.records import Record
from compare_ppl.files.review_columns import ReviewColumns
from compare_ppl.language.languages import language_name
from compare_ppl.modelling.opinions import STARS, TONE, overall_and_aspects
from compare_ppl.outcomes import UNKNOWN
from compare_ppl.readers.opinions.reader import OpinionReader
from compare_ppl.readers.opinions.result import Opinions, Unread
from compare_ppl.readers.opinions.saving import reader_state, restore_reader
from compare_ppl.readers.voices import sides

COMPARISONS, OPINIONS, STAR_RATINGS = KINDS = ("comparisons", "opinions", "stars")
"""The kinds of evidence."""


class Status(IntEnum):
    """Whether a row is a review of its product, and if not, why."""

    KEPT = 0
    COPY = 1
    NO_PRODUCT = 2
    OUTSIDE_DATES = 3


_REASONS = {
    Status.COPY: "a copy of another review of the same product",
    Status.NO_PRODUCT: "the product is blank",
    Status.OUTSIDE_DATES: "outside the range of dates",
}


@dataclass(frozen=True, eq=False)
class ReviewEvidence(Record):
    """Arrays have an entry for each row of the input, whether or not it counts.

    Attributes:
        frame: the input, as text. Its index has the row numbers that a user would look for.
        files: each row's file, if there were several.
        text_columns: the columns that make up `texts`.
        products: the names that `product` refers to.
        product: `UNKNOWN` where the row's `status` is not `KEPT`.
        stars: the overall stars on their own scale, NaN where there are none.
        star_scale: such as "1-5", if stars are used.
        dates: ``datetime64[D]``, with NaT for an undated row.
        segments: each row's cell in the column `by_column`.
        aspects: the named or discovered aspects. "overall" is not among them.
        rated_aspects: those for which reviews have stars of their own.
        opinions: the clauses, if opinions are used.
        channels: ``[row, channel]``, as `OpinionTerm` takes them; NaN where a row has none.
        notes: sentences on which columns were taken.
        doubts: sentences on what could not be read, or not well.
    """

    kind = "reviews"

    frame: pd.DataFrame
    files: list[str] | None
    text_columns: tuple[str, ...]
    products: list[str]
    product: np.ndarray
    status: np.ndarray
    stars: np.ndarray
    star_scale: str | None
    dates: np.ndarray | None
    by_column: str | None
    segments: list[str] | None
    aspects: list[str]
    rated_aspects: list[str]
    reader: OpinionReader | None
    opinions: Opinions | None
    channels: np.ndarray
    notes: list[str]
    doubts: list[str]

    @cached_property
    def texts(self) -> list[str]:
        """Each row's title and body, as they were read."""
        return ReviewColumns(self.text_columns, None, {}).texts(self.frame)

    @cached_property
    def counted(self) -> np.ndarray:
        """Whether each row's stars or opinions bear on the scores."""
        return ~np.isnan(self.channels).all(axis=1)

    @property
    def has_stars(self) -> bool:
        return not np.isnan(self.channels[:, STARS]).all()

    @property
    def has_tone(self) -> bool:
        return not np.isnan(self.channels[:, TONE]).all()

    @property
    def signal(self) -> np.ndarray:
        """``[row, 1 + aspect]``: each review's own noisy reading of its product's scores."""
        return overall_and_aspects(self.channels)

    @cached_property
    def sides(self) -> np.ndarray:
        """``[row, 1 + aspect]``: 1 for praise, -1 for a complaint, 0 for neither."""
        if self.opinions is None:
            return np.zeros((len(self.product), 1 + len(self.aspects)), np.int8)
        return sides(self.opinions) * (self.product != UNKNOWN)[:, None]

    def left_out(self) -> dict[str, int]:
        """How many rows give neither stars nor opinions, by reason, the commonest first."""
        reasons = pd.Series(self.status).map(_REASONS)
        silent = (self.status == Status.KEPT) & ~self.counted
        reasons = reasons.astype(object).mask(silent, self.unread().fillna("no stars"))
        return {str(reason): int(count) for reason, count in reasons.value_counts().items()}

    def unread(self) -> pd.Series:
        """Why each row's text yields no opinion; NaN where it does, or where none is sought."""
        if self.opinions is None:
            return pd.Series(np.nan, range(len(self.status)), object)
        unread = pd.Series(self.opinions.unread)
        reasons = unread.map({Unread.BLANK: "no text", Unread.NO_OPINION: "no opinion in the text"})
        foreign = pd.Series(self.opinions.language)[unread == Unread.LANGUAGE]
        names = {code: f"{language_name(code)} could not be read" for code in foreign.unique()}
        return reasons.astype(object).fillna(foreign.map(names).astype(object))

    def state(self) -> dict[str, Any]:
        return super().state() | {
            "reader": self.reader and reader_state(self.reader),
            "opinions": None if self.opinions is None else vars(self.opinions),
        }

    @classmethod
    def from_state(cls, state: dict[str, Any], version: int) -> Self:
        reader, opinions = state["reader"], state["opinions"]
        parts: dict[str, Any] = {
            "reader": reader and restore_reader(*reader),
            "opinions": opinions and Opinions(**opinions),
        }
        return cls(**state | parts)
