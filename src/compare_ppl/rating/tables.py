"""From a table of reviews to a fitted rater, and to that table with predictions added."""

import warnings
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
import pandas as pd

from compare_ppl.errors import DataWarning, InputError
from compare_ppl.files import (
    Source,
    find_column,
    iter_table,
    read_table,
    require_column,
    with_columns,
)
from compare_ppl.files.columns import check_text_length, source_of
from compare_ppl.language.detection import Languages
from compare_ppl.language.languages import language_name
from compare_ppl.progress import progress_bar
from compare_ppl.rating.base import Rater
from compare_ppl.rating.ordinal import OrdinalRater

_TEXT_FLAG = "--text-column"
_DIGITS = 6
_CELLS_AT_A_TIME = 2_000_000  # of probabilities


def fit_table(rater: Rater, source: Source, aspects: Sequence[str], text_column: str) -> int:
    """Fit `rater` to the named columns of `source`, and return the number of rows."""
    table = read_table(source, expect=[text_column, *aspects])
    text = require_column(table, text_column, flag=_TEXT_FLAG)
    columns = [require_column(table, aspect, flag="--aspects") for aspect in aspects]
    for column in columns:
        if column == text or columns.count(column) > 1:
            raise InputError(f"The column {column!r} is named twice. Name each column once.")
    check_text_length(table, text)
    # Under the user's names, so that the output's columns do not depend on the header's case.
    ratings = table[columns].set_axis(list(aspects), axis=1)
    rater.fit(table[text].rename(text_column), ratings)
    return len(table)


def predicted_table(
    rater: Rater, source: Source, *, text_column: str | None, phrases: int | None, progress: bool
) -> Iterator[pd.DataFrame]:
    """`source` with predictions added, in pieces. With `phrases`, explanations are added too.

    The text is in `text_column`; by default in the column that the rater learnt from, or "text".
    """
    names = [text_column] if text_column else [rater._text_column or "text", "text"]
    at_a_time = min(10_000, _CELLS_AT_A_TIME // int(rater._sizes.max() * len(rater.aspects_)))
    rows, unread = 0, []
    with progress_bar("reviews", None, show=progress) as advance:
        for table in iter_table(source, expect=[*names, *rater.aspects_], rows=at_a_time):
            name = next((name for name in names if find_column(table, name)), names[0])
            text = require_column(table, name, flag=_TEXT_FLAG)
            check_text_length(table, text)
            texts = table[text].tolist()
            if not rows:
                _check_language(rater, texts, source_of(table))
            columns, known = _new_columns(rater, texts, phrases)
            unread += table.index[~known].tolist()
            rows += len(table)
            yield with_columns(table, columns)
            advance(len(table))
    if unread:
        warnings.warn(
            f"{source_of(table)}: {len(unread):,} of {rows:,} texts are empty or have no word that "
            f"the model knows, the first in row {unread[0]}. They get the typical rating.",
            DataWarning,
            stacklevel=2,
        )


def _check_language(rater: Rater, texts: list[str], source: str) -> None:
    learned = rater._ngrams and rater._ngrams.language
    found = Languages.of(texts)
    if learned and found.is_evident and learned not in found.main:
        warnings.warn(
            f"{source}: the text is in {language_name(found.main[0])}, but the model learned from "
            f"{language_name(learned)}, so predictions will be poor.",
            DataWarning,
            stacklevel=3,
        )


def _new_columns(
    rater: Rater, texts: list[str], phrases: int | None
) -> tuple[dict[str, Any], np.ndarray]:
    """The columns to add, and for each text whether it has a known word."""
    features = rater._features_of(texts)
    stars = rater._stars(rater._predict(features, with_agreement=True))
    columns: dict[str, Any] = {
        f"predicted_{aspect}": column
        for aspect, column in zip(rater.aspects_, stars.T, strict=True)
    }
    if isinstance(rater, OrdinalRater):
        tables = rater._probabilities(features)
        for aspect, levels, table in zip(rater.aspects_, rater.levels_, tables, strict=True):
            names = [f"p_{aspect}_{level:.12g}" for level in levels]
            columns |= zip(names, table.round(_DIGITS).T, strict=True)
    if phrases is not None:
        explained = rater.explain(texts, phrases=phrases)
        for aspect in rater.aspects_:
            rows = explained[explained["aspect"] == aspect]
            columns[f"{aspect}_raised_by"] = ["; ".join(each) for each in rows["raised_by"]]
            columns[f"{aspect}_lowered_by"] = ["; ".join(each) for each in rows["lowered_by"]]
            columns[f"{aspect}_overruled_from"] = rows["alone"].where(rows["overruled"])
    return columns, np.diff(features.indptr) > 0
