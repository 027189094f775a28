"""Telling reviews from comparisons and votes, and merging in a file of labels."""

import warnings
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from compare_ppl.errors import DataWarning, InputError
from compare_ppl.files import Source, find_column, iter_table, read_table, require_column
from compare_ppl.files.columns import source_of
from compare_ppl.ranking.presets import check_choice
from compare_ppl.readers.comparisons.table import (
    ROLES,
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


def read_pairs(source: Source, columns: Mapping[str, str]) -> tuple[pd.DataFrame, dict[str, str]]:
    """A table of comparisons or votes, and the column that plays each role."""
    frame = read_table(source, expect=[columns.get(role, role) for role in ROLES])
    return frame, find_roles(frame, columns)


def _holds_reviews(source: Source, columns: Mapping[str, str], text: str, product: str) -> bool:
    expect = [*(columns.get(role, role) for role in ROLES), text, product]
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", DataWarning)  # the full reading gives them
        head = next(iter_table(source, expect=expect, rows=100), None)
    if head is None or columns or any(find_column(head, role) for role in ("first", "second")):
        return False
    if text == "text" and not find_column(head, text):
        if find_column(head, "sentence") or find_column(head, "winner"):
            return False
        raise InputError(
            f"{source_of(head)} has neither the column 'text', for reviews, nor 'first' and "
            f"'second', for comparisons. It has {', '.join(map(repr, head.columns[:25]))}. "
            "Name yours with --text-column, or with --first-column and --second-column."
        )
    return True


def read_input(
    source: Source, columns: Mapping[str, str], review_options: Mapping[str, Any], progress: bool
) -> tuple[pd.DataFrame, dict[str, str], ReviewNotes | None]:
    """The comparisons in `source`, extracted first if it holds reviews."""
    for name in review_options:
        check_choice("option for reviews", name, _REVIEW_OPTIONS)
    text = review_options.get("text_column", "text")
    if not _holds_reviews(source, columns, text, review_options.get("product_column") or "product"):
        frame, roles = read_pairs(source, columns)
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
        return frame, roles, None

    from compare_ppl.reviews import extract

    found = extract(source, progress=progress, **review_options)
    examples = {reason: list(sentences) for reason, sentences in found.examples.items()}
    notes = ReviewNotes(found.reviews, dict(found.left_out), examples, dict(found.unknown_rivals))
    return found.comparisons, find_roles(found.comparisons, {}), notes


def _keys(frame: pd.DataFrame, roles: Mapping[str, str]) -> list[tuple[str, ...]]:
    columns = (frame[roles[role]].tolist() for role in ("sentence", "first", "second"))
    return [(text_key(s), name_key(a), name_key(b)) for s, a, b in zip(*columns, strict=True)]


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
    frame, roles, keys = frame.copy(), dict(roles), _keys(frame, roles)
    known = set(keys)
    for source in sources:
        labels, theirs = read_pairs(source, {})
        for role in ("sentence", "winner"):
            require_column(labels, role)
        read_comparisons(labels, theirs)  # so that a wrong value is reported in its own file
        their_keys = _keys(labels, theirs)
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
