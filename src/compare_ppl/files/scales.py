"""Rating scales: declared or inferred, and the step from a table's stars to levels."""

import math
import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np
import pandas as pd

from compare_ppl.errors import InputError, warn
from compare_ppl.files.column_names import SOURCE, columns_called
from compare_ppl.files.columns import Ambiguous, files_of, first_cell, require_column, source_of
from compare_ppl.files.stars import word_key
from compare_ppl.limits import MAX_LEVELS, check_count
from compare_ppl.outcomes import UNKNOWN
from compare_ppl.wording import listed

type Declared = str | Sequence[str] | Mapping[str, str | Sequence[str]] | None
"""One scale for every column, such as "1-5" or "poor<fair<good", or scales by column name."""

_NUMBER = r"\s*(-?\d*\.?\d+)\s*"
_SCALE = re.compile(rf"{_NUMBER}(?:-|–|to){_NUMBER}(?::{_NUMBER})?")
_STEPS = (1, 0.5, 0.25, 0.1)
_USUAL_TOPS = (5, 10, 100)
_SEEN_OFTEN = 10  # this many top ratings show that a scale ends at an unusual number
_STRAY_SHARE = 0.05
_IF_UNRATED = "If it means not rated, add --zero-is-unrated (in Python, zero_is_unrated=True)."


@dataclass(frozen=True)
class RatingScale:
    """The levels from `low` to `high` in steps of `step`. `words` name 1, 2, 3 and so on."""

    low: float
    high: float
    step: float = 1
    words: tuple[str, ...] = ()

    @classmethod
    def parse(cls, text: object) -> "RatingScale":
        """Read "1-5", "0.5-5:0.5" for half stars, or words from worst to best, "poor<good"."""
        found = _SCALE.fullmatch(text) if isinstance(text, str) else None
        if found:
            low, high, step = (float(number) for number in found.groups("1"))
            if low < high and 0 < step <= high - low and _whole((high - low) / step):
                scale = cls(low, high, step)
                check_count(f"levels on the scale {text}", scale.size, MAX_LEVELS)
                return scale
        elif words := _words(text):
            check_count("words on the scale", len(words), MAX_LEVELS)
            return cls(1, len(words), words=words)
        raise InputError(
            f"{text!r} is not a scale. Write LOW-HIGH, as in '1-10', or LOW-HIGH:STEP, as in "
            "'0.5-5:0.5', where the steps lead from LOW to HIGH, or different words from worst to "
            "best, as in 'poor<fair<good'."
        )

    def __str__(self) -> str:
        if self.words:
            return "<".join(self.words)
        return f"{self.low:.12g}-{self.high:.12g}" + (f":{self.step:.12g}" * (self.step != 1))

    @property
    def size(self) -> int:
        """The number of levels."""
        return round((self.high - self.low) / self.step) + 1

    @property
    def levels(self) -> np.ndarray:
        return np.round(self.low + self.step * np.arange(self.size, dtype=float), 9)


@dataclass(frozen=True, eq=False)
class Ratings:
    """A column of stars: each row's level, counted from 0, or `UNKNOWN` where it has none."""

    column: str
    levels: np.ndarray
    scale: RatingScale

    @property
    def stars(self) -> np.ndarray:
        """The ratings as numbers on their scale, with NaN where there is none."""
        return np.where(self.levels == UNKNOWN, np.nan, self.scale.levels[self.levels])


def declared_scales(
    table: pd.DataFrame, declared: Declared, columns: Iterable[str]
) -> dict[str, RatingScale]:
    """The scale that the user gave for each column. One with no name holds for all `columns`."""
    if declared is None:
        return {}
    given = declared if isinstance(declared, Mapping) else {"": declared}
    scales = dict.fromkeys(columns, RatingScale.parse(given[""])) if "" in given else {}
    named = (name for name in given if name != "")
    return scales | {require_column(table, str(n)): RatingScale.parse(given[n]) for n in named}


def ratings_of(
    table: pd.DataFrame, column: str, stars: np.ndarray, tops: np.ndarray, scale: RatingScale | None
) -> Ratings:
    """What `read_stars` gave, as levels. Without a `scale`, each file or site has its own."""
    if np.isnan(stars).all():
        raise InputError(
            f"{source_of(table)}, column {column!r} holds no rating to learn from. "
            "Fill some in, or leave it out."
        )
    stated = np.nanmax(tops, initial=0) or None
    sites = map(table.get, columns_called(table.columns, SOURCE))
    sources = next((each for each in (files_of(table), *sites) if each is not None), None)
    if scale is None and (stated or sources is not None):
        groups = np.zeros(len(stars)) if sources is None else sources.to_numpy()
        tops = _tops_of_sources(column, stars, tops, groups)
    if len(different := np.unique(tops[~np.isnan(tops + stars)])) > 1:
        each = listed([f"{top:g} ({first_cell(table, column, tops == top)})" for top in different])
        warn(f"Ratings are out of {each}. All are put on the scale 1-5.")
        fifths = np.where(tops == 1, 1 + 4 * stars, np.ceil(5 * stars / tops).clip(1))
        stars, scale = np.where(stars <= tops, fifths, np.nan), RatingScale(1, 5)
    scale = scale or _infer(table, column, stars, stated)
    position = (stars - scale.low) / scale.step
    if (off := ~_whole(position) | (stars < scale.low) | (stars > scale.high)).any():
        way_out = "Correct it, or declare the right scale, such as 1-10, or 1-5:0.5 for half stars."
        raise InputError(
            f"{first_cell(table, column, off)} is not on the scale {scale}. "
            f"{_IF_UNRATED if stars[off][0] in (0, -1) else way_out}"
        )
    return Ratings(column, np.nan_to_num(np.round(position), nan=UNKNOWN).astype(np.int32), scale)


def _tops_of_sources(
    column: str, stars: np.ndarray, stated: np.ndarray, sources: np.ndarray
) -> np.ndarray:
    """What each rating is out of. Low numbers alone may be a poor product's on a longer scale."""
    rows = pd.DataFrame({"stars": stars, "stated": stated}).groupby(sources)
    high = rows["stars"].quantile(1 - _STRAY_SHARE, interpolation="higher").dropna()
    shown = high.map(lambda value: next((top for top in _USUAL_TOPS if top >= value), value))
    shown = shown.mask((high == 1) & (rows["stars"].min()[high.index] == 0), 1)
    said, count = rows["stated"].max()[high.index], rows["stars"].count()[high.index]
    tops = said.fillna(shown)
    at_top = pd.Series(stars == tops.reindex(sources).to_numpy()).groupby(sources).sum()[high.index]
    is_clear = said.notna() | (count >= 3 * _SEEN_OFTEN) | (at_top >= np.maximum(3, count / 3))
    if len(unclear := tops.index[(tops < tops.max()) & ~is_clear]):
        raise Ambiguous(
            f"Column {column!r} is out of {tops.max():g} in {tops.idxmax()}, and may be out of "
            f"that or of {tops[unclear[0]]:g} in {unclear[0]}. If all share a scale, declare it "
            f"with --scale 1-{tops.max():g} (in Python, scales=). If not, write them as in 4/5."
        )
    return np.where(np.isnan(stated), tops.reindex(sources), stated)


def _words(given: object) -> tuple[str, ...]:
    """The words in a list, or between "<" or commas. None, unless they can be a scale."""
    is_ordered = isinstance(given, str) and "<" in given  # as in "3<2<1", where 1 is the best
    if isinstance(given, str):
        given = given.split("<" if is_ordered else ",")
    if not isinstance(given, list | tuple) or not all(isinstance(word, str) for word in given):
        return ()
    words = tuple(word.strip() for word in given)
    are_different = len(set(map(word_key, words)) - {""}) == len(words) > 1
    are_numbers = not is_ordered and all(re.fullmatch(r"[-\d.: ]+", word) for word in words)
    return words if are_different and not are_numbers and "<" not in "".join(words) else ()


def _whole(values: np.ndarray | float) -> np.ndarray:
    """Whether each value is an integer, or NaN."""
    return ~(np.abs(values - np.round(values)) > 1e-4)


def _infer(
    table: pd.DataFrame, column: str, stars: np.ndarray, stated_top: float | None
) -> RatingScale:
    """The usual scale that holds `stars`. It starts at 1 or below, whether or not 1 occurs."""
    lowest, highest = float(np.nanmin(stars)), float(np.nanmax(stars))
    declare = f"declare the scale with --scale '{column}=LOW-HIGH' (in Python, scales=)"
    place = partial(first_cell, table, column)
    step = next((step for step in _STEPS if _whole(stars / step).all()), None)
    if step is None:
        raise InputError(
            f"{place(~_whole(stars / 0.1))} is not on a scale of whole, half, quarter or tenth "
            f"stars. Round the ratings, or {declare} and add :STEP."
        )
    high = float(max(math.ceil(highest), 1))
    ends_there = lowest < highest and (stars == high).sum() >= _SEEN_OFTEN and high not in (4, 9)
    if not (ends_there or lowest < 0 or (lowest, highest) == (0, 1)):
        high = next((top for top in _USUAL_TOPS if top >= highest), high)
    scale = RatingScale(min(lowest, 1), stated_top or high, step)
    if scale.size > MAX_LEVELS:
        raise InputError(
            f"{place(abs(stars) == max(highest, -lowest))} makes a scale of over {MAX_LEVELS} "
            f"levels, which is the limit. Correct it, round the ratings, or {declare}."
        )

    rated = np.count_nonzero(~np.isnan(stars))
    if (lowest == 0 and 1 < scale.high <= 10) or (lowest == -1 and highest > 1):
        warn(
            f"{place(stars == lowest)} is read as the lowest level "
            f"({np.sum(stars == lowest):,} of {rated:,} ratings). {_IF_UNRATED} "
            f"If it is a level, {declare}."
        )
    top = next((top for top in _USUAL_TOPS if 0 < np.sum(stars > top) < _STRAY_SHARE * rated), None)
    if top is not None and stated_top is None:
        warn(
            f"{place(stars > top)}: only {np.sum(stars > top):,} of {rated:,} ratings are above "
            f"{top}, and they stretch the scale to {scale}. They may be typing errors, or from "
            f"another scale. Correct them, or {declare}."
        )
    return scale
