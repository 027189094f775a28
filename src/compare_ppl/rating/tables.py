"""From a table of reviews to a fitted rater, and to that table with predictions added."""

import re
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
import pandas as pd

from compare_ppl.errors import InputError, warn
from compare_ppl.files import Source, find_column, iter_table, read_table, require_column
from compare_ppl.files.columns import files_of, locate, source_of, with_columns
from compare_ppl.files.review_columns import expected_names, find_review_columns, split_names
from compare_ppl.language.detection import Languages
from compare_ppl.language.languages import language_name
from compare_ppl.progress import progress_bar
from compare_ppl.rating.base import Rater
from compare_ppl.rating.ordinal import OrdinalRater

_ONLY_FIGURES = re.compile(r"[\d\s.,+-]*")
_DIGITS = 6
_CELLS_AT_A_TIME = 2_000_000  # of probabilities


def fit_table(
    rater: Rater, source: Source, aspects: Sequence[str], text_column: str | None
) -> tuple[int, tuple[str, ...]]:
    """Fit `rater` to the named columns of `source`. Return the row count and the text's columns."""
    table = read_table(source, expect=expected_names(text_column, *aspects))
    columns = [require_column(table, aspect, flag="--aspects") for aspect in aspects]
    chosen = find_review_columns(table if text_column else table.drop(columns=columns), text_column)
    for column in columns:
        if column in chosen.text or columns.count(column) > 1:
            raise InputError(f"The column {column!r} is named twice. Name each column once.")
    texts = pd.Series(chosen.texts(table), name=text_column or ",".join(chosen.text), dtype=object)
    if any(texts) and all(map(_ONLY_FIGURES.fullmatch, texts)):
        raise InputError(
            f"{source_of(table)}, column {texts.name!r} holds numbers and no text. "
            "Name the reviews' column with --text-column."
        )
    # Under the user's names, so that the output's columns do not depend on the header's case.
    ratings = table[columns].set_axis(list(aspects), axis=1)
    if (files := files_of(table)) is not None:
        ratings[files.name] = files.array
    rater.fit(texts, ratings)
    return len(table), chosen.text


def predicted_table(
    rater: Rater, source: Source, text_column: str | None, phrases: int | None
) -> Iterator[pd.DataFrame]:
    """`source` with predictions added, in pieces. With `phrases`, explanations are added too.

    The text is in `text_column`; by default in the columns that the rater learnt from, or else
    in those that look like a review's text.
    """
    learnt_from = rater._text_column
    expect = expected_names(text_column or learnt_from, *rater.aspects_)
    at_a_time = min(10_000, _CELLS_AT_A_TIME // int(rater._sizes.max() * len(rater.aspects_)))
    rows, unread, first_unread = 0, 0, ""
    with progress_bar("reviews", None, show=True) as advance:
        for table in iter_table(source, expect=expect, rows=at_a_time):
            if not rows:
                known_here = all(find_column(table, name) for name in split_names(learnt_from))
                named = text_column or (learnt_from if known_here else None)
                chosen = find_review_columns(table, named)
            texts = chosen.texts(table)
            if not rows:
                _check_language(rater, texts, source_of(table))
            columns, known = _new_columns(rater, texts, phrases)
            if not (unread or known.all()):
                first_unread = locate(table, int(known.argmin()), chosen.text[-1])
            unread += int((~known).sum())
            rows += len(table)
            yield with_columns(table, columns)
            advance(len(table))
    if unread:
        warn(
            f"{unread:,} of {rows:,} texts are empty or have no word that the model knows, the "
            f"first in {first_unread}. They get the typical rating."
        )


def _check_language(rater: Rater, texts: list[str], source: str) -> None:
    learned = rater._ngrams and rater._ngrams.language
    found = Languages.of(texts)
    if learned and found.is_evident and learned not in found.main:
        warn(
            f"{source}: the text is in {language_name(found.main[0])}, but the model learned from "
            f"{language_name(learned)}, so predictions will be poor."
        )


def _new_columns(
    rater: Rater, texts: list[str], phrases: int | None
) -> tuple[dict[str, Any], np.ndarray]:
    """The columns to add, and for each text whether it has a known word."""
    features = rater._features_of(texts)
    stars = rater._stars(rater._predict(features, with_agreement=True))
    columns: dict[str, Any] = {
        f"predicted_{aspect}": np.take(scale.words, column.astype(int) - 1)
        if scale.words
        else column
        for aspect, scale, column in zip(rater.aspects_, rater._scales, stars.T, strict=True)
    }
    if isinstance(rater, OrdinalRater):
        tables = rater._probabilities(features)
        for aspect, scale, table in zip(rater.aspects_, rater._scales, tables, strict=True):
            levels = scale.words or [f"{level:.12g}" for level in scale.levels]
            names = [f"p_{aspect}_{level}" for level in levels]
            columns |= zip(names, table.round(_DIGITS).T, strict=True)
    if phrases is not None:
        explained = rater.explain(texts, phrases=phrases)
        for aspect in rater.aspects_:
            rows = explained[explained["aspect"] == aspect]
            columns[f"{aspect}_raised_by"] = ["; ".join(each) for each in rows["raised_by"]]
            columns[f"{aspect}_lowered_by"] = ["; ".join(each) for each in rows["lowered_by"]]
            columns[f"{aspect}_overruled_from"] = rows["alone"].where(rows["overruled"])
    return columns, np.diff(features.indptr) > 0
