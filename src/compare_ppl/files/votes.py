"""Votes and comparisons as other tools write them: their columns, their codes, their counts."""

import re
from collections.abc import Mapping
from typing import NamedTuple

import numpy as np
import pandas as pd

from compare_ppl.errors import InputError
from compare_ppl.files import column_names as names
from compare_ppl.files.cells import as_text
from compare_ppl.files.column_names import columns_called, loose_key
from compare_ppl.files.columns import (
    find_column,
    first_cell,
    per_value,
    require_column,
    with_columns,
)
from compare_ppl.files.numbers import number_or_nan, parse_numbers

type WinnerValues = str | Mapping[str, object] | None
"""The user's codes, as "first=H,second=A,tie=D", or a mapping to a code or a list of codes."""

EXPECTED_NAMES = (*(name for pair in names.PAIRS if len(pair[0]) > 1 for name in pair), "loser")
"""For `read_table`'s `expect`, beside the names of our own columns."""
_SIDE_COLUMN = "winner_side"
_OUTCOMES = ("first", "second", "tie", "none")
_TIE = re.compile(r"(tie|tied|draw|equal|same)?(both(bad|good)?|neither)?")
_THOUSANDS = r"^(\d{1,3})[,.' ](\d{3})(?:[,.' ](\d{3}))?(?<!\.000)$"
_MOST_IN_A_ROW = 10**9


class Pairs(NamedTuple):
    """Votes or comparisons, row for row as in the user's table.

    Attributes:
        frame: the user's columns, unchanged. Where the winners needed translating, one more holds
            first, second, tie, none, one of the row's names, or a blank.
        roles: the column of `frame` for each role that was named or recognised.
        counts: how many votes each row stands for, which may be 0; None if the table has no counts.
        notes: sentences that say what was taken, where that is not plain.
        positions: where each row stands in the input, if only some are kept.
    """

    frame: pd.DataFrame
    roles: dict[str, str]
    counts: np.ndarray | None = None
    notes: tuple[str, ...] = ()
    positions: np.ndarray | None = None


def find_sides(frame: pd.DataFrame, winner: str | None = None) -> tuple[str, str] | None:
    """The two columns that another tool's table of votes sets against each other."""
    for pair in [*names.PAIRS, ("winner", "loser"), ("winner_name", "loser_name")]:
        first, second = (columns_called(frame.columns, [name]) for name in pair)
        if first and second:
            sides = first[0], second[0]
            told = winner or _is_loser(sides[1]) or _marks(frame, sides)
            if told or columns_called(frame.columns, names.WINNER):
                return sides
    return None


def read_votes(
    frame: pd.DataFrame,
    columns: Mapping[str, str],
    *,
    winner_values: WinnerValues = None,
    count_column: str | None = None,
) -> Pairs:
    """Bring a table from `read_table` to our conventions. `columns` has the user's names by role.

    A table that already follows them comes back as it is.
    """
    codes, columns, notes = _parse_codes(winner_values), dict(columns), []
    first, second = (find_column(frame, columns.get(side, side)) for side in ("first", "second"))
    winner = find_column(frame, columns.get("winner", "winner"))
    if "winner" in columns or (codes and first):
        winner = require_column(frame, columns.get("winner", "winner"), flag="--winner-column")
    is_unnamed = not (first or second or {"first", "second"} & columns.keys())
    if is_unnamed and (found := find_sides(frame, columns.get("winner"))):
        columns["first"], columns["second"] = first, second = found
        winner = winner or next(iter(columns_called(frame.columns, names.WINNER)), None)
        notes.append(f"Sides: columns {first!r} and {second!r}.")
    if first and second:
        sides = None
        if _is_loser(second) and winner in (None, first):
            sides = np.full(len(frame), "first", object)
        elif winner:
            columns["winner"] = winner
            sides = _translated(frame, winner, (first, second), codes)
        elif marks := _marks(frame, (first, second)):
            sides = _marked(frame, marks)
        if sides is not None:
            frame = with_columns(frame, {_SIDE_COLUMN: pd.array(sides, dtype="str")})
            columns["winner"] = _SIDE_COLUMN
    counts, counted = None, "count" if count_column is None else count_column
    if count_column or (counted and find_column(frame, counted)):
        counts = _counts(frame, counted := require_column(frame, counted, flag="--count-column"))
        notes.append(f"Counts: column {counted!r}, {counts.sum():,} in all.")
    return Pairs(frame, columns, counts, tuple(notes))


def _is_loser(column: str) -> bool:
    return loose_key(column).startswith("loser")


def _code_key(code: str) -> str:
    """What two spellings of a code share, such as "+1" and "1,0"."""
    return as_text(number_or_nan(code)) or code.strip().casefold()


def _parse_codes(given: WinnerValues) -> dict[str, str]:
    """The outcome for each code's key."""
    if isinstance(given, str):
        items = [item.partition("=") for item in given.split(",")]
        pairs = [(outcome if sign else "", code) for outcome, sign, code in items]
    else:
        pairs = [
            (outcome, as_text(code))
            for outcome, value in (given or {}).items()
            for code in (value if isinstance(value, list | tuple | set) else [value])
        ]
    codes: dict[str, str] = {}
    for outcome, code in pairs:
        outcome = str(outcome).strip().casefold()
        if outcome not in _OUTCOMES or codes.setdefault(_code_key(code), outcome) != outcome:
            raise InputError(
                f"The winner values {given!r} cannot be read. Give first, second, tie and none "
                "their own codes, as in first=H,second=A,tie=D."
            )
    return codes


def _translated(
    frame: pd.DataFrame, winner: str, sides: tuple[str, str], codes: Mapping[str, str]
) -> np.ndarray | None:
    """The winners in our words, or None if no cell needs translating."""
    entities = {loose_key(name) for side in sides for name in frame[side].unique().tolist()}
    by_column = {}
    for outcome, column in zip(_OUTCOMES, sides, strict=False):
        by_column[loose_key(column)] = outcome
        if letter := re.search(r"(?:^|[\W_])([abAB])$|[a-z]([AB])$", column):
            by_column[(letter[1] or letter[2]).lower()] = outcome

    def meaning(cell: str) -> str | None:
        key = loose_key(cell)
        if _code_key(cell) in codes:
            return codes[_code_key(cell)]
        if not cell or key in entities or key in _OUTCOMES:
            return cell
        return by_column.get(key) or ("tie" if key and _TIE.fullmatch(key) else None)

    meanings = per_value(frame[winner], meaning)
    if (wrong := pd.isna(meanings)).any():
        raise InputError(
            f"{first_cell(frame, winner, wrong)} is an unknown winner ({wrong.sum():,} of "
            f"{len(wrong):,} rows). Use first, second, one of the row's two names, tie, none or a "
            "blank, or say what your codes mean, as in --winner-values first=H,second=A,tie=D."
        )
    return None if (frame[winner] == meanings).all() else meanings


def _marks(frame: pd.DataFrame, sides: tuple[str, str]) -> dict[str, str]:
    """The columns for each outcome, where a 1 under `winner_model_a` and so on marks the winner."""
    marks = {
        outcome: column
        for outcome, name in zip(_OUTCOMES, (*sides, "tie"), strict=False)
        for column in columns_called(frame.columns, [f"winner_{name}"])
    }
    return marks if {"first", "second"} <= marks.keys() else {}


def _marked(frame: pd.DataFrame, marks: Mapping[str, str]) -> np.ndarray:
    chosen = np.array(
        [frame[c].str.strip().str.lower().isin(["1", "1.0", "true"]) for c in marks.values()]
    )
    if (wrong := chosen.sum(axis=0) != 1).any():
        raise InputError(
            f"{first_cell(frame, marks['first'], wrong)}: exactly one of "
            f"{', '.join(map(repr, marks.values()))} must be 1."
        )
    return np.array(list(marks), object)[chosen.argmax(axis=0)]


def _counts(frame: pd.DataFrame, column: str) -> np.ndarray:
    # A count is whole, so "1,250" can only be over a thousand; but "3.000" may be 3.
    digits = per_value(frame[column], lambda cell: re.sub(_THOUSANDS, r"\1\2\3", cell.strip()))
    way_out = "Write how many votes the row stands for, or rename the column."
    counts = parse_numbers(frame, column, digits, way_out)
    if (wrong := ~((counts >= 0) & (counts <= _MOST_IN_A_ROW) & (counts % 1 == 0))).any():
        raise InputError(
            f"{first_cell(frame, column, wrong)} is not a whole number from 0 to "
            f"{_MOST_IN_A_ROW:,}. {way_out}"
        )
    return counts.astype(np.int64)
