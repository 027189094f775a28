"""Numbers in a column of text, with a decimal point or a decimal comma."""

import math
import re

import numpy as np
import pandas as pd

from compare_ppl.errors import InputError
from compare_ppl.files.columns import first_cell, per_value

_NUMBER = re.compile(r"[+-]?(\d+[.,]?\d*|[.,]\d+)([eE][+-]?\d+)?")
_PLAIN_SIGNS = str.maketrans("\u2212\uff0d\uff0e\uff0c", "--.,")  # typeset and full-width forms
_COMMA_MAY_MARK_THOUSANDS = re.compile(r"\s*['+-]*[1-9]\d{0,2},\d{3}\s*")


def number_or_nan(text: str) -> float:
    """The number in a cell, where a comma is a decimal comma."""
    text = text.strip().removeprefix("'").translate(_PLAIN_SIGNS)  # ' marks a number kept as text
    return float(text.replace(",", ".")) if _NUMBER.fullmatch(text) else math.nan


def parse_numbers(
    frame: pd.DataFrame,
    column: str,
    written: np.ndarray | None = None,
    way_out: str = "Write a number, or leave the cell blank.",
) -> np.ndarray:
    """A column of a table from `read_table` as floats, with NaN for a blank.

    "1,234" counts as a decimal only where another cell shows that the column has decimal commas.
    `written` stands in for the cells.
    """
    codes, texts = pd.factorize(frame[column] if written is None else written)
    values = per_value(texts, number_or_nan, float)
    if (wrong := ~np.isfinite(values) & (texts != "")).any():
        raise InputError(f"{first_cell(frame, column, wrong[codes])} is not a number. {way_out}")
    commas = [text for text in texts if "," in text]
    if commas and all(map(_COMMA_MAY_MARK_THOUSANDS.fullmatch, commas)):
        raise InputError(
            f"{first_cell(frame, column, (texts == commas[0])[codes])} could mean "
            f"{commas[0].replace(',', '.')} or {commas[0].replace(',', '')}. Write the one that "
            "you mean."
        )
    return values[codes]
