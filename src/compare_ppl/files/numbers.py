"""Numbers in a column of text, with a decimal point or a decimal comma."""

import math
import re

import numpy as np
import pandas as pd

from compare_ppl.errors import InputError
from compare_ppl.files.columns import locate

_NUMBER = re.compile(r"[+-]?(\d+[.,]?\d*|[.,]\d+)([eE][+-]?\d+)?")
_PLAIN_SIGNS = str.maketrans("\u2212\uff0d\uff0e\uff0c", "--.,")  # typeset and full-width forms
_COMMA_MAY_MARK_THOUSANDS = re.compile(r"[+-]?[1-9]\d{0,2},\d{3}")


def _plain(text: str) -> str:
    """Spreadsheets mark a number kept as text with an apostrophe."""
    return text.strip().removeprefix("'").translate(_PLAIN_SIGNS)


def number_or_nan(text: str) -> float:
    """The number in a cell, where a comma is a decimal comma."""
    text = _plain(text)
    return float(text.replace(",", ".")) if _NUMBER.fullmatch(text) else math.nan


def parse_numbers(
    frame: pd.DataFrame,
    column: str,
    *,
    written: tuple[np.ndarray, list[str]] | None = None,
    way_out: str = "Write a number, or leave the cell blank.",
) -> np.ndarray:
    """A column of a table from `read_table` as floats, with NaN for a blank.

    "1,234" counts as a decimal only where another cell shows that the column has decimal commas.
    `written` stands in for the cells: a code for each row, and the text that each code has.
    """
    codes, distinct = written or pd.factorize(frame[column])
    texts = list(map(_plain, list(distinct)))
    has_decimal_commas = any(
        "," in text and not _COMMA_MAY_MARK_THOUSANDS.fullmatch(text) for text in texts
    )

    def refuse(code: int, problem: str) -> InputError:
        place = locate(frame, int(np.argmax(codes == code)), column)
        return InputError(f"{place}: {distinct[code][:40]!r} {problem}")

    values = np.full(len(texts), np.nan)
    for code, text in enumerate(texts):
        if not text:
            continue
        value = number_or_nan(text)
        if not math.isfinite(value):
            raise refuse(code, f"is not a number. {way_out}")
        if not has_decimal_commas and _COMMA_MAY_MARK_THOUSANDS.fullmatch(text):
            readings = f"{text.replace(',', '.')} or {text.replace(',', '')}"
            raise refuse(code, f"could mean {readings}. Write the one that you mean.")
        values[code] = value
    return values[codes]
