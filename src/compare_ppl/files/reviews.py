"""A table of reviews as it was exported: each row's text, product, stars and date."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from compare_ppl.errors import InputError, warn
from compare_ppl.files import column_names as names
from compare_ppl.files.column_names import columns_called
from compare_ppl.files.columns import files_of, find_column, require_column, source_of
from compare_ppl.files.dates import read_dates
from compare_ppl.files.review_columns import (
    ReviewColumns,
    TextColumns,
    describes_product,
    find_review_columns,
    note,
    only_product,
)
from compare_ppl.files.scales import Declared, Ratings, declared_scales, read_ratings
from compare_ppl.files.stars import HIGHEST_STARS
from compare_ppl.files.votes import find_sides

_HIGHEST_ASPECT_STARS = 10


@dataclass(frozen=True, eq=False)
class ReviewTable:
    """Reviews, row for row as in `frame`. No row is left out.

    Attributes:
        frame: the whole table, from `read_table`.
        columns: the columns of the text and the product.
        texts: a title, a line end, then the body. A text may be blank.
        products: as written, so a cell may be blank.
        stars: the overall stars, if there are any.
        aspect_stars: the stars of each named aspect that has a column of them.
        dates: ``datetime64[D]``, with NaT for an undated row; None without a date column.
        segments: each row's cell in `by_column`.
        notes: sentences that say which columns were taken, and which others could serve.
    """

    frame: pd.DataFrame
    columns: ReviewColumns
    texts: list[str]
    products: list[str]
    stars: Ratings | None
    aspect_stars: Mapping[str, Ratings]
    date_column: str | None
    dates: np.ndarray | None
    by_column: str | None
    segments: list[str] | None
    notes: tuple[str, ...]

    @property
    def undated(self) -> int:
        """How many rows have no date, in a table that has dates."""
        return 0 if self.dates is None else int(np.isnat(self.dates).sum())


def holds_reviews(
    head: pd.DataFrame, columns: Mapping[str, str], text_column: TextColumns = None
) -> bool:
    """Whether a table's header is one of reviews, and not of comparisons or votes.

    `columns` has the columns of comparisons that the user named.
    """
    if columns or any(find_column(head, side) for side in ("first", "second")):
        return False
    if text_column not in (None, "text") or find_column(head, "text"):
        return not (find_sides(head) and not columns_called(head.columns, names.PRODUCT))
    if find_sides(head) or find_column(head, "sentence") or find_column(head, "winner"):
        return False
    if columns_called(head.columns, [*names.BODY, *names.HALVES, *names.STARS]):
        return True
    raise InputError(
        f"{source_of(head)} has neither the column 'text', for reviews, nor 'first' and "
        f"'second', for comparisons. It has {', '.join(map(repr, head.columns[:25]))}. "
        "Name yours with --text-column, or with --first-column and --second-column."
    )


def read_reviews(
    frame: pd.DataFrame,
    *,
    text_column: TextColumns = None,
    product_column: str | None = None,
    stars_column: str | None = None,
    date_column: str | None = None,
    by_column: str | None = None,
    aspects: Sequence[str] = (),
    scales: Declared = None,
    zero_is_unrated: bool = False,
    day_first: bool | None = None,
) -> ReviewTable:
    """Read a table from `read_table`, taking the usual columns for those that are not named.

    Stars or dates that cannot be read are an error in a named column, and a warning in another.
    An empty name for `stars_column` or `date_column` does without them.
    """
    columns = find_review_columns(frame, text_column, product_column, needs_text=False)
    notes, products = list(columns.notes), columns.products(frame)
    if not columns.product and files_of(frame) is None:
        products = [only_product(frame)] * len(frame)
    if not columns.product:
        whole = "all reviews are of one product" if files_of(frame) is None else "each file is one"
        notes.append(f"Product: no column, so {whole}. Name a column with --product-column.")
    by = require_column(frame, by_column, flag="--by") if by_column else None
    free = [column for column in frame.columns if column not in (*columns.text, columns.product)]
    declared = declared_scales(frame, scales, frame.columns)

    def ratings(column: str, highest: float | None) -> Ratings:
        """`highest` is the highest that a column may go if the user did not point to it."""
        scale = declared.get(column)
        lenient = highest is not None and scale is None
        found = read_ratings(frame, column, scale, zero_is_unrated=zero_is_unrated, lenient=lenient)
        if highest is not None and lenient:
            _check_plausible(frame, found, columns.product, highest)
        return found

    def take[T](
        role: str, named: str | None, usual: Sequence[str], read: Callable[[str], T]
    ) -> tuple[str | None, T | None]:
        if named:
            column = require_column(frame, named, flag=f"--{role}-column")
            notes.append(note(role, [column], ()))
            return column, read(column)
        candidates = [] if named == "" else columns_called(free, usual)
        taken, value, others = _first_readable(frame, candidates, read, role)
        if taken:
            notes.append(note(role, [taken], others))
        return taken, value

    highest = None if stars_column else HIGHEST_STARS
    starred, stars = take("stars", stars_column, names.STARS, lambda c: ratings(c, highest))
    dated, dates = take(
        "date", date_column, names.DATE, lambda c: read_dates(frame, c, day_first=day_first)
    )
    top = max(_HIGHEST_ASPECT_STARS, stars.scale.high if stars else 0)
    aspect_stars = {}
    for aspect in aspects:
        candidates = columns_called(free, names.aspect_star_names(aspect))
        candidates = [column for column in candidates if column not in (starred, dated, by)]
        _, found, _ = _first_readable(
            frame, candidates, lambda c: ratings(c, top), f"stars for {aspect}"
        )
        if found:
            aspect_stars[aspect] = found
    if aspect_stars:
        notes.append(note("stars by aspect", [each.column for each in aspect_stars.values()], ()))
    if not columns.text and not stars and not aspect_stars:
        require_column(frame, "text", flag="--text-column")
    if not columns.text:
        notes.insert(0, "Text: no column, so only stars count. Name one with --text-column.")
    return ReviewTable(
        frame=frame,
        columns=columns,
        texts=columns.texts(frame),
        products=products,
        stars=stars,
        aspect_stars=aspect_stars,
        date_column=dated,
        dates=dates,
        by_column=by,
        segments=frame[by].str.strip().tolist() if by else None,
        notes=tuple(notes),
    )


def _first_readable[T](
    frame: pd.DataFrame, candidates: Sequence[str], read: Callable[[str], T], role: str
) -> tuple[str | None, T | None, list[str]]:
    """The first of `candidates` that can be read, what it holds, and those after it."""
    filled = [column for column in candidates if (frame[column] != "").any()]
    for position, column in enumerate(filled):
        try:
            return column, read(column), filled[position + 1 :]
        except InputError as error:
            cells = frame[column][frame[column] != ""].head(1000)
            if names.PLAINLY_NAMED.search(column) or cells.str.contains(r"\d").mean() > 0.5:
                message = f"The column {column!r} is not used as the {role}. {error}"
                warn(message)
    return None, None, []


def _check_plausible(
    frame: pd.DataFrame, ratings: Ratings, product: str | None, highest: float
) -> None:
    """Refuse numbers that only share a name with stars: prices, votes, a listing's average."""
    scale, problem = ratings.scale, None
    if scale.high > highest or scale.low < -_HIGHEST_ASPECT_STARS:
        problem = f"Its numbers need the scale {scale}"
    elif scale.step < 0.5 and product and describes_product(frame[ratings.column], frame[product]):
        problem = "It has one value for each product, as an average has"
    if problem:
        raise InputError(
            f"{problem}. If they are reviewers' stars, declare their scale with "
            f"--scale '{ratings.column}=LOW-HIGH' (in Python, scales=)."
        )
