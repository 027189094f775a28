"""Finding a table's columns, pointing at its cells, and adding columns to it."""

import difflib
import re
import unicodedata
from collections.abc import Callable, Iterable, Mapping
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, DTypeLike

from compare_ppl import limits
from compare_ppl.errors import InputError
from compare_ppl.wording import listed

_IGNORED_IN_NAMES = re.compile(r"[\s_\ufeff\u200b]+")
_MOST_COLUMNS_LISTED = 25


class Ambiguous(InputError):
    """A column can be read in two ways that give different results, and nothing tells which."""


def name_key(name: str) -> str:
    """What is left of a column's name once case, spaces and underscores are ignored."""
    return _IGNORED_IN_NAMES.sub("", unicodedata.normalize("NFKC", name)).casefold()


def source_of(frame: pd.DataFrame) -> str:
    """What to call the table in a message."""
    return frame.attrs.get("source", "the table")


def files_of(frame: pd.DataFrame) -> pd.Series | None:
    """The file that each row is from, if the table was read from several."""
    return frame.get(frame.attrs.get("file_column"))


def filled(frame: pd.DataFrame, columns: Iterable[str]) -> list[str]:
    """Those of `columns` that are not wholly blank."""
    return [column for column in columns if (frame[column] != "").any()]


def find_column(frame: pd.DataFrame, name: str) -> str | None:
    """The column called `name`, ignoring case and spaces, or None. An exact match wins."""
    key = name_key(name)
    matches = [column for column in frame.columns if name_key(str(column)) == key]
    if name in matches:
        matches = [name]
    if not matches:
        return None
    if len(matches) > 1 or matches[0] in frame.attrs.get("repeated", ()):
        raise InputError(
            f"{source_of(frame)} has more than one column called {name!r}. "
            "Rename or delete all but one."
        )
    return matches[0]


def require_column(frame: pd.DataFrame, name: str, *, flag: str | None = None) -> str:
    """Like `find_column`, but a missing column is an error. `flag` is the option that names it."""
    found = find_column(frame, name)
    if found is not None:
        return found
    columns = [str(column) for column in frame.columns]
    present = listed([repr(column[:40]) for column in columns], _MOST_COLUMNS_LISTED)
    close = difflib.get_close_matches(name, columns, n=1, cutoff=0.75)
    guess = f" Did you mean {close[0]!r}?" if close else ""
    way_out = f"Rename a column, or name it with {flag}." if flag else "Add it, or rename a column."
    raise InputError(
        f"{source_of(frame)} has no column {name!r}. Its columns are {present}.{guess} {way_out}"
    )


def locate(frame: pd.DataFrame, position: int, column: str) -> str:
    """Where a user finds the cell at `position`, as in "file.csv, row 7, column 'x'"."""
    files = files_of(frame)
    source = source_of(frame) if files is None else files.iloc[position]
    return f"{source}, row {frame.index[position]}, column {column!r}"


def first_cell(frame: pd.DataFrame, column: str, wanted: np.ndarray) -> str:
    """The first `wanted` row's cell, as in "file.csv, row 7, column 'x': 'value'"."""
    position = int(wanted.argmax())
    return f"{locate(frame, position, column)}: {frame[column].iloc[position][:60]!r}"


def per_value(cells: Any, function: Callable[[Any], Any], dtype: DTypeLike = object) -> np.ndarray:
    """`function` of each cell, with one call for each different value."""
    codes, values = pd.factorize(cells)
    return np.array(list(map(function, values.tolist())), dtype)[codes]


def check_text_length(frame: pd.DataFrame, column: str) -> None:
    """Refuse a table from `read_table` that has a text longer than `limits.MAX_TEXT_LENGTH`."""
    lengths = frame[column].str.len().to_numpy()
    if lengths.max(initial=0) > limits.MAX_TEXT_LENGTH:
        raise InputError(
            f"{locate(frame, lengths.argmax(), column)}: the text has {lengths.max():,} "
            f"characters, and the limit is {limits.MAX_TEXT_LENGTH:,}. Shorten it, or split it."
        )


def make_way(frame: pd.DataFrame, new: Iterable[str]) -> pd.DataFrame:
    """`frame`, in which a column with one of the `new` names becomes ``input_<name>``."""
    ours = {name_key(name) for name in new}
    taken = ours | {name_key(str(column)) for column in frame.columns}
    renamed = {}
    for column in frame.columns:
        name = str(column)
        if name_key(name) in ours:
            while name_key(name) in taken:
                name = f"input_{name}"
            taken.add(name_key(name))
            renamed[column] = name
    return frame.rename(columns=renamed)


def with_columns(frame: pd.DataFrame, new: Mapping[str, ArrayLike]) -> pd.DataFrame:
    """The columns of `frame`, then `new`, matched by position. A new one always gets its name."""
    result = make_way(frame, new)
    for name, values in new.items():
        result[name] = np.asarray(values) if isinstance(values, pd.Series) else values
    return result
