"""A table of reviews as it was exported: each row's text, product, stars and date."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np
import pandas as pd

from compare_ppl.errors import InputError, warn
from compare_ppl.files import column_names as names
from compare_ppl.files import review_rows
from compare_ppl.files.column_names import columns_called
from compare_ppl.files.columns import (
    Ambiguous,
    files_of,
    filled,
    find_column,
    require_column,
    source_of,
)
from compare_ppl.files.dates import read_dates, with_edits
from compare_ppl.files.review_columns import (
    ReviewColumns,
    TextColumns,
    find_review_columns,
    note,
    only_product,
    split_names,
)
from compare_ppl.files.review_stars import StarReader
from compare_ppl.files.scales import Declared, Ratings, declared_scales
from compare_ppl.files.votes import find_sides
from compare_ppl.files.where import Where, kept_rows
from compare_ppl.outcomes import UNKNOWN

type Tone = Callable[[list[str]], np.ndarray]
"""How pleased each of some texts sounds, with NaN where that cannot be told."""

_HIGHEST_ASPECT_STARS = 10


@dataclass(frozen=True, eq=False)
class ReviewTable:
    """Reviews, row for row as in `frame`.

    Attributes:
        frame: the columns that are used, but for the writer's, in the rows that `where` keeps.
        positions: where each of those rows stands in the input, counted from 0.
        columns: the columns of the text and the product.
        texts: a title, the body, and any pros and cons under their headings. One may be blank.
        products: as written, so a cell may be blank.
        stars: the overall stars, if there are any.
        aspect_stars: the stars of each named aspect that has a column of them.
        dates: ``datetime64[D]``, with NaT for an undated row; None without a date column.
        segments: each row's cell in `by_column`.
        writers: a number for each writer, or `UNKNOWN`.
        repeated: whether the row's id, or its writer and time, show it to be listed twice.
        traits: the columns of a few values, such as a country, with NaN for a blank.
        adjusted: those of `traits` that the user named.
        notes: sentences that say which columns were taken, and which others could serve.
    """

    frame: pd.DataFrame
    positions: np.ndarray
    columns: ReviewColumns
    texts: list[str]
    products: list[str]
    stars: Ratings | None
    aspect_stars: Mapping[str, Ratings]
    dates: np.ndarray | None
    by_column: str | None
    segments: list[str] | None
    writers: np.ndarray
    repeated: np.ndarray
    traits: Mapping[str, pd.Categorical]
    adjusted: tuple[str, ...]
    notes: tuple[str, ...]


def holds_reviews(
    head: pd.DataFrame, columns: Mapping[str, str], text_column: TextColumns = None
) -> bool:
    """Whether a table's header is one of reviews, and not of comparisons or votes.

    `columns` has the columns of comparisons that the user named.
    """
    if columns or any(find_column(head, side) for side in ("first", "second")):
        return False
    if text_column not in (None, "text") or find_column(head, "text"):
        return not (
            find_sides(head)
            and not columns_called(head.columns, [*names.PRODUCT, *names.PRODUCT_ID])
        )
    if find_sides(head) or find_column(head, "sentence") or find_column(head, "winner"):
        return False
    if columns_called(head.columns, [*names.BODY, *names.PROS, *names.CONS, *names.STARS]):
        return True
    if find_review_columns(head, needs_text=False).headings:
        return True
    raise InputError(
        f"{source_of(head)} has neither the column 'text', for reviews, nor 'first' and "
        f"'second', for comparisons. It has {', '.join(map(repr, head.columns[:25]))}. "
        "Name yours with --text-column, or with --first-column and --second-column."
    )


class _Choice:
    """Gives each role its column: the one that is named, or else the first that can be read."""

    def __init__(self, frame: pd.DataFrame, columns: ReviewColumns) -> None:
        self.frame, self.notes = frame, list(columns.notes)
        self.used = {*columns.text, columns.product, frame.attrs.get("file_column")}

    @property
    def free(self) -> list[str]:
        return [column for column in self.frame.columns if column not in self.used]

    def called(self, usual: Sequence[str]) -> list[str]:
        return filled(self.frame, columns_called(self.free, usual))

    def take[T](
        self, role: str, named: str | None, candidates: Sequence[str], read: Callable[[str], T]
    ) -> tuple[str | None, T | None]:
        """The column and what it holds. An empty name does without."""
        if named is not None:
            candidates = named and [require_column(self.frame, named, flag=f"--{role}-column")]
        ambiguous = None
        for position, column in enumerate(candidates):
            try:
                found = read(column)
            except Ambiguous as error:
                ambiguous = ambiguous or error
            except InputError as error:
                if named:
                    raise
                cells = self.frame[column][self.frame[column] != ""].head(1000)
                if names.PLAINLY_NAMED.search(column) or cells.str.contains(r"\d").mean() > 0.5:
                    warn(f"The column {column!r} is not used as the {role}. {error}")
            else:
                self.used.add(column)
                others = () if " " in role else candidates[position + 1 :]  # which no flag names
                self.notes.append(note(role, [column], others))
                return column, found
        if ambiguous:
            raise ambiguous
        return None, None


def read_reviews(
    frame: pd.DataFrame,
    *,
    text_column: TextColumns = None,
    product_column: str | None = None,
    pros_column: str | None = None,
    cons_column: str | None = None,
    stars_column: str | None = None,
    date_column: str | None = None,
    reviewer_column: str | None = None,
    id_column: str | None = None,
    by_column: str | None = None,
    adjust: TextColumns = None,
    where: Where = None,
    aspects: Sequence[str] = (),
    scales: Declared = None,
    zero_is_unrated: bool = False,
    day_first: bool | None = None,
    tone: Tone = lambda texts: np.full(len(texts), np.nan),
) -> ReviewTable:
    """Read a table from `read_table`, taking the usual columns for those that are not named.

    Stars or dates that cannot be read are an error in a named column, and a warning in another.
    Columns are judged on every row, before `where` chooses some.
    """
    columns = find_review_columns(
        frame, text_column, product_column, pros_column, cons_column, needs_text=False
    )
    choice, texts = _Choice(frame, columns), columns.texts(frame, headed=True)
    products = columns.products(frame)
    if not columns.product:
        if is_one := files_of(frame) is None:
            products = [only_product(frame)] * len(frame)
        whole = "all reviews are of one product" if is_one else "each file or sheet is one"
        choice.notes.append(f"Product: no column, so {whole}. Name a column with --product-column.")
    by = require_column(frame, by_column, flag="--by") if by_column else None
    adjusted = [require_column(frame, name, flag="--adjust") for name in split_names(adjust)]

    declared = declared_scales(frame, scales, frame.columns)
    reader = StarReader(
        frame, products, lambda rows: tone([texts[row] for row in rows]), declared, zero_is_unrated
    )
    stars, aspect_stars = _take_stars(choice, reader, stars_column, aspects, [by, *adjusted])
    if not columns.text:
        if not stars and not aspect_stars:
            require_column(frame, "text", flag="--text-column")
        choice.notes.insert(0, "Text: no column, so only stars count. Name one with --text-column.")

    edits = choice.called(names.EDITED)
    times = [*choice.called(names.DATE), *edits]
    read = partial(read_dates, frame, day_first=day_first)
    dated, dates = choice.take("date", date_column, times, read)
    if dates is not None and not date_column and edits and dated != edits[0]:
        dates, edited = with_edits(frame, dates, edits[0], day_first)
        choice.notes += [f"{edited:,} edited reviews have the date in {edits[0]!r}."] * bool(edited)

    writer_ids = choice.called(names.WRITER_ID)
    usual = writer_ids + choice.called(names.WRITER)
    signed, signatures = choice.take("reviewer", reviewer_column, usual[:1], frame.get)
    writers = review_rows.signers(signatures) if signed else np.full(len(frame), UNKNOWN, np.int32)
    numbered, ids = choice.take("id", id_column, choice.called(names.REVIEW_ID)[:1], frame.get)
    time, levels = frame[dated or times[0]].array if dated or times else "", stars and stars.levels
    rows = {"product": products, "text": texts, "stars": levels, "writer": writers, "time": time}
    repeated = review_rows.listed_twice(rows, ids, dates, is_named=bool(id_column))
    if signed and not reviewer_column and not writer_ids:
        writers = review_rows.without_first_names(frame[signed], writers, products)

    owners = pd.factorize(np.array(products, object))[0]
    traits = [*adjusted, *(c for c in choice.free if review_rows.is_trait(frame[c], owners))]
    is_address = numbered and not id_column and not numbered.lower().endswith("id")
    shown = choice.used - {signed, is_address and numbered} | {*columns.text, columns.product, by}
    keep = kept_rows(frame, where, products)
    if len(keep) < len(frame):
        choice.notes.append(f"Rows: --where keeps {len(keep):,} of {len(frame):,}.")
        frame = frame.iloc[keep]
        texts, products = [texts[row] for row in keep], [products[row] for row in keep]
    return ReviewTable(
        frame=frame[[column for column in frame.columns if column in shown]],
        positions=keep,
        columns=columns,
        texts=texts,
        products=products,
        stars=stars and replace(stars, levels=stars.levels[keep]),
        aspect_stars={name: replace(r, levels=r.levels[keep]) for name, r in aspect_stars.items()},
        dates=None if dates is None else dates[keep],
        by_column=by,
        segments=frame[by].str.strip().tolist() if by else None,
        writers=writers[keep],
        repeated=repeated[keep],
        traits={c: pd.Categorical(frame[c].str.strip().replace("", np.nan)) for c in traits},
        adjusted=tuple(adjusted),
        notes=tuple(choice.notes),
    )


def _take_stars(
    choice: _Choice,
    reader: StarReader,
    named: str | None,
    aspects: Sequence[str],
    reserved: Sequence[str | None],
) -> tuple[Ratings | None, dict[str, Ratings]]:
    """The overall stars, and those of each aspect, which must agree with the overall ones."""
    of_aspects = {name: choice.called(names.aspect_star_names(name)) for name in aspects}
    usual = choice.called(names.STARS)
    _, stars = choice.take("stars", named, usual, lambda c: reader.read(c, named=bool(named)))
    if not stars and named is None:
        taken = {*usual, *reserved, *(c for columns in of_aspects.values() for c in columns)}
        likely = reader.likely([column for column in choice.free if column not in taken])
        if len(likely) == 1:
            _, stars = choice.take("stars", None, likely, reader.read)
        elif likely:
            either = " or ".join(map(repr, likely))
            choice.notes.append(f"Stars: none. To use {either}, name it with --stars-column.")
    if stars:
        reader = replace(reader, mood=stars.stars.take)
    highest, found = max(_HIGHEST_ASPECT_STARS, stars.scale.high if stars else 0), {}
    for aspect, columns in of_aspects.items():
        free = [column for column in columns if column in choice.free and column not in reserved]
        _, ratings = choice.take(
            f"stars for {aspect}", None, free, lambda c: reader.read(c, highest=highest)
        )
        if ratings:
            found[aspect] = ratings
    return stars, found
