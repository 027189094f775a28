"""Telling reviews from comparisons and votes, and reading the latter."""

import warnings
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from compare_ppl.errors import DataWarning, InputError
from compare_ppl.files import Source, iter_table, read_table, require_column
from compare_ppl.files.columns import source_of
from compare_ppl.files.review_columns import expected_names
from compare_ppl.files.reviews import holds_reviews
from compare_ppl.files.votes import EXPECTED_NAMES, Pairs, WinnerValues, read_votes
from compare_ppl.files.where import Where, kept_rows
from compare_ppl.readers.comparisons.table import ROLES, Comparisons, find_roles, read_comparisons

_OF_ANY_TABLE = ("text_column", "product_column", "workers", "scheduler", "encoding", "where")


def read_pairs(
    source: Source,
    columns: Mapping[str, str],
    winner_values: WinnerValues = None,
    where: Where = None,
) -> Pairs:
    """Read one, in our conventions or another tool's. `columns` may also name the "count"."""
    names = {role: name for role, name in columns.items() if role != "count"}
    frame = read_table(source, expect=[*(names.get(r, r) for r in ROLES), *EXPECTED_NAMES])
    positions = kept_rows(frame, where) if where else None
    frame = frame if positions is None else frame.iloc[positions]
    votes = read_votes(frame, names, winner_values=winner_values, count_column=columns.get("count"))
    return votes._replace(roles=find_roles(votes.frame, votes.roles), positions=positions)


def usable_rows(
    frame: pd.DataFrame, roles: dict[str, str], counts: np.ndarray | None, *, earliest: bool
) -> Comparisons:
    """`read_comparisons`, for which a row with a count of 0 is no comparison."""
    if counts is None:
        return read_comparisons(frame, roles, earliest=earliest)
    marked, column = frame, roles.get("winner", "winner")
    if not counts.all():
        marked = frame.assign(**{column: np.where(counts > 0, frame.get(column, ""), "none")})
    winner = {"winner": column} if column in marked else {}
    table = read_comparisons(marked, roles | winner, earliest=earliest)
    return replace(table, frame=frame, roles=roles, counts=counts[table.rows])


def index_of(source: Source, rows: int, positions: np.ndarray | None = None) -> pd.Index | None:
    """The labels of a pandas `source`'s `rows`, or else their `positions`, unless they count up."""
    index = None if positions is None else pd.Index(positions)
    if isinstance(source, pd.DataFrame):
        index = source.index if positions is None else source.index[positions]
    return (
        None if index is None or len(index) != rows or index.equals(pd.RangeIndex(rows)) else index
    )


def labelled[T: (pd.DataFrame, pd.Series)](table: T, index: pd.Index | None) -> T:
    """`table`, which is indexed by position in the input, under the input's own `index`."""
    return table if index is None else table.set_axis(index[table.index])


def has_reviews(source: Source, columns: Mapping[str, str], options: Mapping[str, Any]) -> bool:
    """Whether `source` holds reviews, by its header. `options` is `rank`'s `reviews`."""
    text, product = options.get("text_column"), options.get("product_column")
    expect = [*(columns.get(r, r) for r in ROLES), *EXPECTED_NAMES, *expected_names(text, product)]
    with warnings.catch_warnings(action="ignore", category=DataWarning):  # reading gives them
        head = next(iter_table(source, expect=expect, rows=100))
    is_named = any(options.get(f"{role}_column") for role in ("stars", "pros", "cons"))
    return is_named or holds_reviews(head, columns, text)


def read_compared(
    source: Source,
    columns: Mapping[str, str],
    winner_values: WinnerValues,
    options: Mapping[str, Any],
    kinds: frozenset[str],
) -> Pairs:
    """`read_pairs` for `rank`, which refuses the options that only reviews can take."""
    frame, roles, *_ = pairs = read_pairs(source, columns, winner_values, options.get("where"))
    given = [k for k, v in options.items() if k not in _OF_ANY_TABLE and v is not None]
    if given or "comparisons" not in kinds:
        what = f"A {given[0].replace('_', ' ')}" if given else "That --evidence"
        raise InputError(
            f"{what} is for raw reviews, but {source_of(frame)} already has the columns "
            "first and second. Leave it out."
        )
    if (text := options.get("text_column") or "text") != "text" and "sentence" not in roles:
        roles["sentence"] = require_column(frame, text, flag="--sentence-column")
    if "sentence" not in roles and "winner" not in roles:
        require_column(frame, "sentence", flag="--sentence-column (votes need a winner)")
    return pairs
