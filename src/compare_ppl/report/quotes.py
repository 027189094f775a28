"""Sentences as the head-to-head view quotes them."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from jinja2.utils import htmlsafe_json_dumps

from compare_ppl.files import find_column
from compare_ppl.outcomes import UNKNOWN
from compare_ppl.ranking.fitted import Fit
from compare_ppl.report.wording import shorten

MOST_QUOTES = 6000
_MOST_BYTES = 1_200_000
_CONTEXT = 200  # characters kept on each side of a mention


class Quote(NamedTuple):
    """A sentence, and where it is from.

    Attributes:
        parts: the text before, of, between, of and after the two mentions. They are cut here
            because JavaScript counts characters differently. An implicit mention is empty.
        reviewed: the product under review, or "" if that is not known.
        row: the row of the user's file.
        labelled: whether the file names the winner.
    """

    parts: list[str]
    reviewed: str
    row: str
    labelled: bool


def split_at_mentions(sentence: str, span: list[int]) -> list[str]:
    """`Quote.parts`, with text far from both mentions left out."""
    one, one_end, other, other_end = span
    before, after = sentence[:one], sentence[other_end:]
    return [
        before if len(before) <= _CONTEXT else "…" + before[-_CONTEXT:],
        shorten(sentence[one:one_end]),
        shorten(sentence[one_end:other], 2 * _CONTEXT),
        shorten(sentence[other:other_end]),
        after if len(after) <= _CONTEXT else after[:_CONTEXT] + "…",
    ]


def _quotes(fit: Fit, rows: np.ndarray) -> Iterator[Quote]:
    table = fit.problem.table
    assert table.spans is not None
    frame = table.frame.iloc[table.rows[rows]]
    owner, origin = table.roles.get("owner"), find_column(frame, "review_row")
    for sentence, span, reviewed, row, outcome in zip(
        table.sentences_at(rows),
        table.spans[rows].tolist(),
        frame[owner].tolist() if owner else [""] * len(rows),
        (frame[origin] if origin else frame.index).tolist(),
        table.outcome[rows].tolist(),
        strict=True,
    ):
        parts = split_at_mentions(sentence, span)
        yield Quote(parts, shorten(reviewed), shorten(str(row)), outcome != UNKNOWN)


def quote_rows(fit: Fit, rows: np.ndarray) -> list[Quote]:
    """Quote the usable `rows` in order, as far as the page has room."""
    quotes = list(_quotes(fit, rows))
    while (size := len(htmlsafe_json_dumps(quotes))) > _MOST_BYTES:
        quotes = quotes[: int(0.98 * len(quotes) * _MOST_BYTES / size)]
    return quotes
