"""Stars as people write them: 4, "4/5", "4.0 out of 5 stars", "★★★★☆", or a word of a scale."""

import re
from collections.abc import Sequence

import numpy as np
import pandas as pd

from compare_ppl.errors import InputError, warn
from compare_ppl.files.columns import first_cell, per_value
from compare_ppl.files.numbers import number_or_nan, parse_numbers

_HIGHEST = 100
_MOST_ODD = 0.05
_WORDS = r"(?:[^\W\d_]+\.?\s*)"
_IN_WORDS = re.compile(
    rf"(?:(?:rated|rating|note|score):?\s*)?(?P<stars>\d+(?:[.,]\d+)?)\s*"
    rf"(?:(?:stars?\s*)?(?:/|out of|of|von|sur|de|su|van|av|z)\s*(?P<top>\d+)(?:[.,]0)?\s*{_WORDS}?"
    r"|[- ]?(?:stars?(?: rating)?|sterne?n?|étoiles?|estrell?as?|stell[ae]|[★⭐*%])"
    r"|[-–=:] [^\W\d_]\D*|\([^\W\d_]\D*\))"
)
_TOP_FIRST = re.compile(r"(?P<top>\d+) ?つ星のうち ?(?P<stars>\d+(?:\.\d+)?)")
_THUMBS = {"true": "1", "false": "0", "yes": "1", "no": "0"}
_THUMBS |= {"recommended": "1", "not recommended": "0"}
_DRAWN = re.compile(r"(?P<full>[★⭐🌟*]*)(?P<half>[½⯪⯨]?)(?P<empty>[☆✩]*)")
_SPELLED = {"one": "1", "two": "2", "three": "3", "four": "4", "five": "5"}
_NOT_RATED = frozenset(
    {"na", "n/a", "#n/a", "nan", "null", "none", "\\n", "-", "--", "–", "—", "not rated", "unrated"}
)


def word_key(word: str) -> str:
    """What two spellings of a rating share."""
    return " ".join(word.replace("\ufe0f", "").casefold().split())


def read_stars(
    table: pd.DataFrame,
    column: str,
    words: Sequence[str] = (),
    zero_is_unrated: bool = False,
    *,
    lenient: bool = False,
) -> tuple[np.ndarray, np.ndarray]:
    """A column as numbers, with NaN for "not rated", and what each says it is out of, or NaN.

    `words` stand for 1, 2, 3 and so on. If `lenient`, a few cells that cannot be stars are not
    rated, with a warning.
    """
    cells = table[column]
    meanings = {word_key(word): (str(number), np.nan) for number, word in enumerate(words, start=1)}
    found = per_value(cells, lambda cell: meanings.get(key := word_key(cell)) or _number_in(key))
    numbers, tops = found.reshape(-1, 2).T
    is_filled = (cells != "").to_numpy()
    if words and (off := ~per_value(numbers, str.isdigit, bool) & (numbers != "")).any():
        raise InputError(
            f"{first_cell(table, column, off)} is not on the scale {'<'.join(words)}. Add it there."
        )
    if lenient:
        odd = (numbers != "") & ~(abs(per_value(numbers, number_or_nan, float)) <= _HIGHEST)
        if odd.sum() <= max(_MOST_ODD * is_filled.sum(), is_filled.sum() >= 5):
            numbers[odd] = ""
    way_out = (
        "Write a number, leave the cell blank, or list the words of the scale from worst to best, "
        "as in --scale 'poor<fair<good' (in Python, scales=)."
    )
    stars = parse_numbers(table, column, numbers, way_out)
    if (not_rated := is_filled & (numbers == "")).any():
        warn(
            f"{first_cell(table, column, not_rated)} is read as not rated "
            f"({not_rated.sum():,} of {len(cells):,} rows)."
        )
    if zero_is_unrated:
        minus_one_is_stray = (stars > 1).any() and not (stars < -1).any()
        stars = np.where((stars == 0) | ((stars == -1) & minus_one_is_stray), np.nan, stars)
    return stars, tops.astype(float)


def _number_in(key: str) -> tuple[str, float]:
    """The number that a cell gives, and what it is out of. Any other cell comes back as it is."""
    if key in _NOT_RATED:
        return "", np.nan
    if found := _IN_WORDS.fullmatch(key) or _TOP_FIRST.fullmatch(key):
        return found["stars"], float(found["top"] or 0) or np.nan
    if key in _THUMBS:
        return _THUMBS[key], 1
    if key and (found := _DRAWN.fullmatch(drawn := key.replace(" ", ""))):
        stars = len(found["full"]) + len(found["half"]) / 2
        return f"{stars:g}", len(drawn) if found["empty"] else np.nan
    return _SPELLED.get(re.sub(r" stars?$", "", key), key), np.nan
