"""Keeping text from being run as a formula when a spreadsheet opens a CSV file.

Such a cell gets an apostrophe in front. So does a cell that would be one but for apostrophes of its
own, which is what lets the reader take exactly one off again.
"""

import re
from collections.abc import Sequence
from operator import itemgetter

_FORMULA = re.compile(r"'*(?:[\t\r]|[ \n]*[=+\-@])")
_FIRST_CHARACTERS = frozenset("'\t\r\n =+-@")
_NUMBER = re.compile(r"[+-]?([0-9]+[.,]?[0-9]*|\.[0-9]+)([eE][+-]?[0-9]+)?")
_first_character = itemgetter(slice(1))


def guard(cells: Sequence[str]) -> Sequence[str]:
    """The cells, with an apostrophe before each that a spreadsheet would run."""
    if _FIRST_CHARACTERS.isdisjoint(map(_first_character, cells)):
        return cells
    return [
        f"'{cell}"
        if cell[:1] in _FIRST_CHARACTERS and _FORMULA.match(cell) and not _NUMBER.fullmatch(cell)
        else cell
        for cell in cells
    ]


def unguard(cells: Sequence[str]) -> Sequence[str]:
    """The inverse of `guard`."""
    return [cell[1:] if cell[:1] == "'" and _FORMULA.match(cell) else cell for cell in cells]
