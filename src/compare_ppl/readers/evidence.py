"""`Evidence`: all that was read in a table of reviews, comparisons or votes, as arrays."""

from dataclasses import dataclass, field
from enum import IntEnum
from functools import cached_property
from typing import Any, Self

import numpy as np
import pandas as pd
from scipy import sparse

from compare_ppl.files.records import Record
from compare_ppl.files.review_columns import ReviewColumns
from compare_ppl.language.languages import language_name
from compare_ppl.outcomes import UNKNOWN
from compare_ppl.readers.batches import Batch
from compare_ppl.readers.comparisons.reader import ComparisonReader
from compare_ppl.readers.comparisons.table import Comparisons
from compare_ppl.readers.extraction.finder import Finder
from compare_ppl.readers.guidance import OVERALL
from compare_ppl.readers.opinions.by_review import sides
from compare_ppl.readers.opinions.reader import OpinionReader
from compare_ppl.readers.opinions.result import Opinions, Unread
from compare_ppl.readers.points.reader import Points
from compare_ppl.readers.points.terms import counts

COMPARISONS, OPINIONS, STAR_RATINGS = KINDS = ("comparisons", "opinions", "stars")
"""The kinds of evidence."""

STARS, TONE, FIRST_ASPECT = range(3)
"""The channels of a review: its stars, the tone of its whole text, then one for each aspect."""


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
class Reviews(Record):
    """Arrays with an entry for each row of the input, whether or not it counts.

    Attributes:
        frame: the columns that are used, as text, under the row numbers that a user would look for.
        product: the number of an entity; `UNKNOWN` where the row's `status` is not `KEPT`.
        stars: the overall stars on their own scale, NaN where there are none.
        channels: ``[row, channel]``, in the units of the scores; NaN where a row has none.
        precision: ``[row, aspect]``: how much a row says there, where 1 is usual and 0 is silence.
        weight: how much of one independent review each row is worth, from 0 to 1.
        files: each row's file, if there were several.
        positions: where each row stands in the input, of which `--where` may keep a part.
        text_columns: the columns that make up `texts`, some under `headings` such as "Pros:".
        dates: ``datetime64[D]``, with NaT for an undated row.
        segments: each row's cell in the column `by_column`.
        writers: a number for each writer, or `UNKNOWN`.
        traits: the few-valued columns, such as country. Only the `adjusted` ones are saved.
        batches: the sets of reviews that are one piece of evidence.
        rated_aspects: those for which reviews have stars of their own.
        doubts: sentences on what could not be read, or not well.
    """

    kind = "review_rows"

    frame: pd.DataFrame
    product: np.ndarray
    status: np.ndarray
    stars: np.ndarray
    channels: np.ndarray
    precision: np.ndarray
    weight: np.ndarray
    files: list[str] | None = None
    positions: np.ndarray | None = None
    text_columns: tuple[str, ...] = ()
    headings: dict[str, str] | None = None
    dates: np.ndarray | None = None
    by_column: str | None = None
    segments: list[str] | None = None
    writers: np.ndarray | None = None
    traits: dict[str, pd.Categorical] = field(default_factory=dict)
    adjusted: tuple[str, ...] = ()
    batches: tuple[Batch, ...] = ()
    rated_aspects: tuple[str, ...] = ()
    doubts: tuple[str, ...] = ()

    @classmethod
    def none(cls, aspects: int) -> Self:
        """No reviews, beside comparisons on that many named `aspects`."""
        whole, real = np.zeros(0, int), np.zeros(0, np.float32)
        channels = real.reshape(0, FIRST_ASPECT + aspects)
        return cls(pd.DataFrame(), whole, whole, real, channels, channels[:, FIRST_ASPECT:], real)

    def __len__(self) -> int:
        return len(self.product)

    def state(self) -> dict[str, Any]:
        return super().state() | {"traits": {name: self.traits[name] for name in self.adjusted}}

    @cached_property
    def texts(self) -> list[str]:
        """Each row's title and body, as they were read."""
        return ReviewColumns(self.text_columns, headings=self.headings or {}).texts(
            self.frame, headed=True
        )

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
        stars, tone = self.channels[:, STARS], self.channels[:, TONE]
        overall = np.where(np.isnan(stars), tone, stars)
        return np.column_stack([overall, self.channels[:, FIRST_ASPECT:]])


def no_opinions(reviews: int, aspects: int) -> Opinions:
    """What stands for the opinions of reviews whose text is not read."""
    return Opinions.unreadable(np.full(reviews, ""), aspects)


@dataclass(frozen=True, eq=False)
class Evidence(Record):
    """Reviews, their clauses and comparisons, any of which may be empty.

    Nothing that comes after it reads text, except to show it.

    Attributes:
        aspects: the columns of the scores. Where there are reviews, the first is "overall".
        opinions: the clauses of the `reviews`.
        has_opinions: whether the reviews' text was read for opinions.
        comparison_reader: None for votes, or where nothing is compared.
        finder: what found the comparisons in the reviews.
    """

    kind = "evidence"

    aspects: list[str]
    reviews: Reviews
    opinions: Opinions
    comparisons: Comparisons
    has_opinions: bool = False
    opinion_reader: OpinionReader | None = None
    comparison_reader: ComparisonReader | None = None
    finder: Finder | None = None

    @classmethod
    def of_comparisons(cls, table: Comparisons, reader: ComparisonReader | None) -> Self:
        """Comparisons or votes, and nothing else."""
        named = sum(name != OVERALL for name in table.aspect_names)
        reviews, opinions = Reviews.none(named), no_opinions(0, named)
        return cls(table.aspect_names, reviews, opinions, table, comparison_reader=reader)

    @property
    def entities(self) -> list[str]:
        """The names of all that is ranked. Reviews and comparisons share their numbers."""
        return self.comparisons.entities

    @property
    def named_aspects(self) -> list[str]:
        """The `aspects` but for "overall"."""
        return [name for name in self.aspects if name != OVERALL]

    @cached_property
    def sides(self) -> np.ndarray:
        """``[review, 1 + aspect]``: 1 for praise, -1 for a complaint, 0 for neither."""
        return sides(self.opinions) * (self.reviews.product != UNKNOWN)[:, None]

    @cached_property
    def readable(self) -> np.ndarray:
        """``[review, 1 + aspect]``: whether a kept review has text that could be read for it."""
        is_read = np.isin(self.opinions.unread, (Unread.READ, Unread.NO_OPINION))
        is_read &= self.reviews.product != UNKNOWN
        readable = np.tile(is_read[:, None], self.sides.shape[1])
        if self.opinion_reader and self.has_opinions:
            readable[:, 1:] &= self.opinion_reader.can_read(self.opinions.language)
        return readable | (self.sides != 0)

    @property
    def points(self) -> Points:
        """The concrete things that the reviews say, to which `opinions.point` refers."""
        reader = self.opinion_reader
        return reader.points if reader and self.has_opinions else Points.none()

    @cached_property
    def can_make_points(self) -> np.ndarray:
        """Whether each review is kept, and has text in a language that is read for points."""
        readers = self.opinion_reader.readers if self.opinion_reader else {}
        codes = [code for code, reader in readers.items() if reader.points]
        return self.readable[:, 0] & np.isin(self.opinions.language, codes)

    @cached_property
    def made(self) -> sparse.csr_array:
        """``[review, point]``: 1 where a kept review makes the point of its own product."""
        opinions, shape = self.opinions, (len(self.reviews), len(self.points))
        own = self.can_make_points[opinions.review] & ~opinions.about_rival
        return counts(opinions.review[own], opinions.point[own], shape).sign()

    @cached_property
    def mentions(self) -> np.ndarray:
        """``[entity, 1 + aspect]``: how many reviews' stars or words bear on each score."""
        reviews = self.reviews
        said = ~np.isnan(reviews.signal.T)
        counts = [np.bincount(reviews.product[rows], minlength=len(self.entities)) for rows in said]
        return np.array(counts).T

    def left_out(self) -> dict[str, int]:
        """How many reviews give neither stars nor opinions, by reason, the commonest first."""
        reasons = pd.Series(self.reviews.status).map(_REASONS)
        silent = (self.reviews.status == Status.KEPT) & ~self.reviews.counted
        reasons = reasons.astype(object).mask(silent, self.unread().fillna("no stars"))
        return {str(reason): int(count) for reason, count in reasons.value_counts().items()}

    def unread(self) -> pd.Series:
        """Why each review's text yields no opinion; NaN where it does, or where none is sought."""
        if not self.has_opinions:
            return pd.Series(np.nan, range(len(self.reviews)), object)
        unread = pd.Series(self.opinions.unread)
        reasons = unread.map({Unread.BLANK: "no text", Unread.NO_OPINION: "no opinion in the text"})
        foreign = pd.Series(self.opinions.language)[unread == Unread.LANGUAGE]
        names = {code: f"{language_name(code)} could not be read" for code in foreign.unique()}
        return reasons.astype(object).fillna(foreign.map(names).astype(object))

    def state(self) -> dict[str, Any]:
        return super().state() | {"opinions": vars(self.opinions)}

    @classmethod
    def from_state(cls, state: dict[str, Any], version: int) -> Self:
        return cls(**{**state, "opinions": Opinions(**state["opinions"])})
