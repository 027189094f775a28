"""Telling reviews from comparisons and votes, and merging in a file of labels."""

import warnings
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from compare_ppl.errors import DataWarning, InputError
from compare_ppl.files import (
    Source,
    iter_table,
    read_table,
    require_column,
    rereadable,
)
from compare_ppl.files.columns import source_of
from compare_ppl.files.reviews import holds_reviews
from compare_ppl.files.votes import EXPECTED_NAMES, WinnerValues, read_votes
from compare_ppl.ranking.presets import check_choice
from compare_ppl.readers.comparisons.table import (
    ROLES,
    Comparisons,
    find_roles,
    name_key,
    read_comparisons,
    text_key,
)

_REVIEW_OPTIONS = ("catalog", "text_column", "product_column", "detector", "workers")


@dataclass(frozen=True)
class ReviewNotes:
    """What was made of raw reviews, as `Extraction` tells it."""

    reviews: int
    left_out: dict[str, int]
    examples: dict[str, list[str]]
    unknown_rivals: dict[str, int]


class Pairs(NamedTuple):
    """A table of comparisons or votes, the column that plays each role, and any counts."""

    frame: pd.DataFrame
    roles: dict[str, str]
    counts: np.ndarray | None = None
    notes: tuple[str, ...] = ()


def read_pairs(
    source: Source, columns: Mapping[str, str], winner_values: WinnerValues = None
) -> Pairs:
    """Read one, in our conventions or another tool's. `columns` may also name the "count"."""
    names = {role: name for role, name in columns.items() if role != "count"}
    frame = read_table(source, expect=[*(names.get(r, r) for r in ROLES), *EXPECTED_NAMES])
    votes = read_votes(frame, names, winner_values=winner_values, count_column=columns.get("count"))
    return Pairs(votes.frame, find_roles(votes.frame, votes.columns), votes.counts, votes.notes)


def usable_rows(pairs: Pairs, *, earliest: bool) -> Comparisons:
    """`read_comparisons`, for which a row with a count of 0 is no comparison."""
    frame, roles, counts, _ = pairs
    if counts is None or counts.all():
        return read_comparisons(frame, roles, earliest=earliest)
    column = roles.get("winner", "winner")
    marked = frame.assign(**{column: np.where(counts > 0, frame.get(column, ""), "none")})
    table = read_comparisons(marked, roles | {"winner": column}, earliest=earliest)
    return replace(table, frame=frame, roles=roles)


def index_of(source: Source, rows: int) -> pd.Index | None:
    """The index of a pandas `source` with that many `rows`, unless it just counts them."""
    if not isinstance(source, pd.DataFrame) or len(source) != rows:
        return None
    return None if source.index.equals(pd.RangeIndex(rows)) else source.index


def labelled[T: (pd.DataFrame, pd.Series)](table: T, index: pd.Index | None) -> T:
    """`table`, which is indexed by position in the input, under the input's own `index`."""
    return table if index is None else table.set_axis(index[table.index])


def _holds_reviews(source: Source, columns: Mapping[str, str], text: str, product: str) -> bool:
    expect = [*(columns.get(role, role) for role in ROLES), *EXPECTED_NAMES, text, product]
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", DataWarning)  # the full reading gives them
        head = next(iter_table(source, expect=expect, rows=100), None)
    return head is not None and holds_reviews(head, columns, None if text == "text" else text)


def read_input(
    source: Source,
    columns: Mapping[str, str],
    winner_values: WinnerValues,
    review_options: Mapping[str, Any],
    progress: bool,
) -> tuple[Pairs, ReviewNotes | None]:
    """The comparisons in `source`, extracted first if it holds reviews."""
    for name in review_options:
        check_choice("option for reviews", name, _REVIEW_OPTIONS)
    source, text = rereadable(source), review_options.get("text_column") or "text"
    if not _holds_reviews(source, columns, text, review_options.get("product_column") or "product"):
        frame, roles, *_ = pairs = read_pairs(source, columns, winner_values)
        if given := [
            name for name in ("catalog", "detector") if review_options.get(name) is not None
        ]:
            raise InputError(
                f"A {given[0]} is for raw reviews, but {source_of(frame)} already has the columns "
                "first and second. Leave it out."
            )
        if text != "text" and "sentence" not in roles:
            roles["sentence"] = require_column(frame, text, flag="--sentence-column")
        if "sentence" not in roles and "winner" not in roles:
            require_column(frame, "sentence", flag="--sentence-column (votes need a winner)")
        return pairs, None

    from compare_ppl.reviews import extract

    found = extract(source, progress=progress, **review_options)
    examples = {reason: list(sentences) for reason, sentences in found.examples.items()}
    notes = ReviewNotes(found.reviews, dict(found.left_out), examples, dict(found.unknown_rivals))
    return Pairs(found.comparisons, find_roles(found.comparisons, {})), notes


def label_keys(
    frame: pd.DataFrame, roles: Mapping[str, str], clause: bool
) -> list[tuple[str, ...]]:
    """What a label is matched by: the sentence, the two names and, if asked, the `clause`."""
    texts = [frame[roles["sentence"]], *([frame["clause"]] if clause else [])]
    names = [map(name_key, frame[roles[side]].tolist()) for side in ("first", "second")]
    return list(zip(*(map(text_key, text.tolist()) for text in texts), *names, strict=True))


def with_labels(
    frame: pd.DataFrame, roles: dict[str, str], sources: Sequence[Source]
) -> tuple[pd.DataFrame, dict[str, str]]:
    """`frame` with the winners and aspects that `sources` fill in; a later source prevails.

    Rows are matched by their sentence and two names.
    """
    if not sources:
        return frame, roles
    if "sentence" not in roles:
        raise InputError(f"Labels are matched by sentence, and {source_of(frame)} has none.")
    frame, roles = frame.copy(), dict(roles)
    for source in sources:
        labels, theirs, *_ = read_pairs(source, {})
        for role in ("sentence", "winner"):
            require_column(labels, role)
        read_comparisons(labels, theirs)  # so that a wrong value is reported in its own file
        clause = "clause" in frame and "clause" in labels
        keys, their_keys = label_keys(frame, roles, clause), label_keys(labels, theirs, clause)
        known = set(keys)
        strays = [
            row for row, key in zip(labels.index, their_keys, strict=True) if key not in known
        ]
        if strays:
            message = (
                f"{len(strays):,} of {len(labels):,} rows of {source_of(labels)}, from row "
                f"{strays[0]}, match no comparison. Change only their winner and aspect."
            )
            if len(strays) == len(labels):
                raise InputError(message)
            warnings.warn(message, DataWarning, stacklevel=4)
        for role in (role for role in ("winner", "aspect") if role in theirs):
            given = zip(their_keys, labels[theirs[role]], strict=True)
            filled = {key: value for key, value in given if value.strip()}
            column = roles.setdefault(role, role)
            old = frame[column].tolist() if column in frame else np.full(len(frame), "")
            frame[column] = [filled.get(key, value) for key, value in zip(keys, old, strict=True)]
    return frame, roles
