"""Turning values of any type into the plain text that a cell holds."""

import datetime
import json
import re
import unicodedata
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd

_HALF_A_CHARACTER = re.compile("[\ud800-\udfff]")
_LARGEST_EXACT_INTEGER = 2**53


type Row = Sequence[str]
type Rows = Iterator[tuple[int, Row]]
"""Each row under the number that a user would look for."""


class Table(NamedTuple):
    """What every format's reader gives. The file is not read until the `rows` are."""

    name: str
    header: Row
    rows: Rows


def as_text(value: object) -> str:
    """A value as a user would type it: nothing for a missing one, and "4" for 4.0."""
    if isinstance(value, str):
        return value
    if isinstance(value, float | np.floating):
        if value != value:
            return ""
        is_whole = value.is_integer() and abs(float(value)) < _LARGEST_EXACT_INTEGER
        return str(int(value)) if is_whole else str(value)
    if value is None or value is pd.NA or value is pd.NaT:
        return ""
    if isinstance(value, bytes):
        return value.decode(errors="replace")
    if isinstance(value, datetime.datetime):
        return str(value).removesuffix(" 00:00:00")
    if isinstance(value, list | dict):
        return json.dumps(value, ensure_ascii=False, default=str)
    return str(value)


def column_as_text(column: pd.Series) -> list[str]:
    """`as_text` for each value of a pandas column."""
    if isinstance(column.dtype, pd.StringDtype):
        return column.to_numpy(dtype=object, na_value="").tolist()
    if column.dtype in ("float16", "float32", "Float32"):
        # As a Python float, 0.1 in single precision would come out as 0.10000000149011612.
        return [as_text(value) for value in column.to_numpy(na_value=np.nan)]
    if column.dtype == "float64":
        code, values = pd.factorize(column.to_numpy(), use_na_sentinel=False)
        texts = np.array(list(map(repr, values.tolist())), object)
        special = np.isnan(values) | (values == np.trunc(values))
        texts[special] = list(map(as_text, values[special]))
        return texts[code].tolist()
    return [as_text(value) for value in column.tolist()]


def tidy(cells: Sequence[str]) -> Sequence[str]:
    """The cells with composed accents and ordinary spaces. A cell of only spaces becomes blank."""
    together = "".join(cells)
    if "\0" in together:  # left by fixed-width exports
        cells = [cell.replace("\0", "") for cell in cells]
    if not together.isascii():
        cells = [cell if cell.isascii() else _tidy_unicode(cell) for cell in cells]
    if any(map(str.isspace, cells)):
        cells = ["" if cell.isspace() else cell for cell in cells]
    return cells


def distinct_names(header: Sequence[str]) -> tuple[list[str], list[str]]:
    """A different name for each column, and the names that the header has more than once."""
    names: dict[str, None] = {}
    repeated = []
    for position, given in enumerate(tidy(header)):
        name = first_choice = given.strip() or f"column {position + 1}"
        copies = 1
        while name in names:
            repeated.append(first_choice)
            copies += 1
            name = f"{first_choice} ({copies})"
        names[name] = None
    return list(names), repeated


def _tidy_unicode(cell: str) -> str:
    cell = cell.replace("\u00a0", " ").replace("\u202f", " ")
    cell = cell.replace("\ufeff", "").replace("\u200b", "")
    try:
        cell.encode()
    except UnicodeEncodeError:  # an emoji cut in two, as scraped JSON often has
        cell = _HALF_A_CHARACTER.sub("\ufffd", cell)
    return unicodedata.normalize("NFC", cell)
