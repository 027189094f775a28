"""Rating scales: declared or inferred, and the step from a table's stars to ranks."""

import math
import re
import warnings
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
import pandas as pd

from compare_ppl.errors import DataWarning, InputError
from compare_ppl.files import locate, parse_numbers, require_column
from compare_ppl.files.columns import source_of
from compare_ppl.goodgrief import UNRATED
from compare_ppl.goodgrief.meta_models import Group
from compare_ppl.limits import MAX_ASPECTS, MAX_LEVELS, check_count

type Declared = str | Mapping[str, str] | None
"""One scale for every aspect, such as "1-5", or scales for some aspects by name."""

_NUMBER = r"\s*(-?\d*\.?\d+)\s*"
_SCALE = re.compile(rf"{_NUMBER}(?:-|–|to){_NUMBER}(?::{_NUMBER})?")
_STEPS = (1, 0.5, 0.25, 0.1)
_USUAL_TOPS = (5, 10, 100)
_SEEN_OFTEN = 10  # this many top ratings show that a scale ends at an unusual number
_STRAY_SHARE = 0.05
_ZEROS = "If 0 means not rated, add --zero-is-unrated (in Python, zero_is_unrated=True)."


@dataclass(frozen=True)
class Scale:
    """The levels from `low` to `high` in steps of `step`."""

    low: float
    high: float
    step: float = 1

    @classmethod
    def parse(cls, text: object) -> "Scale":
        """Read "1-5", or "0.5-5:0.5" for half stars."""
        found = _SCALE.fullmatch(text) if isinstance(text, str) else None
        if found:
            low, high, step = (float(number) for number in found.groups("1"))
            if low < high and 0 < step <= high - low and _whole((high - low) / step):
                scale = cls(low, high, step)
                check_count(f"levels on the scale {text}", scale.size, MAX_LEVELS)
                return scale
        raise InputError(
            f"{text!r} is not a scale. Write LOW-HIGH, as in '1-10', or LOW-HIGH:STEP, as in "
            "'0.5-5:0.5', where the steps lead from LOW to HIGH."
        )

    def __str__(self) -> str:
        return f"{self.low:.12g}-{self.high:.12g}" + (f":{self.step:.12g}" * (self.step != 1))

    @property
    def size(self) -> int:
        """The number of levels."""
        return round((self.high - self.low) / self.step) + 1

    @property
    def levels(self) -> np.ndarray:
        return np.round(self.low + self.step * np.arange(self.size, dtype=float), 9)


def groups_of(scales: list[Scale]) -> tuple[Group, ...]:
    """The sets of two or more aspects that share a scale."""
    members = {
        scale: tuple(aspect for aspect, each in enumerate(scales) if each == scale)
        for scale in scales
    }
    return tuple(Group(each, scale.size) for scale, each in members.items() if len(each) > 1)


def read_stars(table: pd.DataFrame, column: str, *, zero_is_unrated: bool) -> np.ndarray:
    """A column of a table from `read_table` as numbers, with NaN for "not rated"."""
    stars = parse_numbers(table, column)
    return np.where(stars == 0, np.nan, stars) if zero_is_unrated else stars


def read_ranks(
    table: pd.DataFrame, declared: Declared, *, zero_is_unrated: bool
) -> tuple[np.ndarray, list[Scale]]:
    """Ranks ``[review, aspect]`` for a table whose every column is an aspect, and their scales."""
    check_count(f"aspects in {source_of(table)}", table.shape[1], MAX_ASPECTS)
    if not isinstance(declared, Mapping):
        declared = {} if declared is None else dict.fromkeys(table.columns, declared)
    given = {require_column(table, str(name)): Scale.parse(text) for name, text in declared.items()}
    ranks, scales = [], []
    for column in table.columns:
        stars = read_stars(table, column, zero_is_unrated=zero_is_unrated)
        if np.isnan(stars).all():
            raise InputError(
                f"{source_of(table)}, column {column!r} holds no rating to learn from. "
                "Fill some in, or leave that aspect out."
            )
        scales.append(given.get(column) or _infer(table, column, stars))
        ranks.append(_ranks(table, column, stars, scales[-1]))
        if np.nanmin(stars) == np.nanmax(stars):
            _warn(
                f"{source_of(table)}, column {column!r}: every rating is {np.nanmin(stars):g}, "
                "so the text cannot tell the levels apart."
            )
    return np.column_stack(ranks), scales


def _whole(values: np.ndarray | float) -> np.ndarray:
    """Whether each value is an integer, or NaN."""
    return ~(np.abs(values - np.round(values)) > 1e-4)


def _warn(message: str) -> None:
    warnings.warn(message, DataWarning, stacklevel=5)


def _ranks(table: pd.DataFrame, column: str, stars: np.ndarray, scale: Scale) -> np.ndarray:
    position = (stars - scale.low) / scale.step
    off = ~_whole(position) | (stars < scale.low) | (stars > scale.high)
    if off.any():
        first = int(off.argmax())
        way_out = "Correct it, or declare the right scale, such as 1-10, or 1-5:0.5 for half stars."
        raise InputError(
            f"{locate(table, first, column)}: {stars[first]:g} is not on the scale {scale}. "
            f"{_ZEROS if stars[first] == 0 else way_out}"
        )
    return np.nan_to_num(np.round(position), nan=UNRATED).astype(np.int32)


def _infer(table: pd.DataFrame, column: str, stars: np.ndarray) -> Scale:
    """The usual scale that holds `stars`. It starts at 1 or below, whether or not 1 occurs."""
    lowest, highest = float(np.nanmin(stars)), float(np.nanmax(stars))
    declare = f"declare the scale with --scale '{column}=LOW-HIGH' (in Python, scales=)"

    def place(found: np.ndarray) -> str:
        return locate(table, int(found.argmax()), column)

    step = next((step for step in _STEPS if _whole(stars / step).all()), None)
    if step is None:
        odd = ~_whole(stars / 0.25) & ~_whole(stars / 0.1)
        odd = odd if odd.any() else ~_whole(stars / 0.1)
        raise InputError(
            f"{place(odd)}: {stars[odd][0]:g} is not on a scale of whole, half, quarter or tenth "
            f"stars. Round the ratings, or {declare} and add :STEP."
        )
    high = float(max(math.ceil(highest), 1))
    ends_there = lowest < highest and (stars == high).sum() >= _SEEN_OFTEN and high not in (4, 9)
    if not (ends_there or lowest < 0 or (lowest, highest) == (0, 1)):
        high = next((top for top in _USUAL_TOPS if top >= highest), high)
    scale = Scale(min(lowest, 1), high, step)
    if scale.size > MAX_LEVELS:
        extreme = lowest if -lowest > highest else highest
        raise InputError(
            f"{place(stars == extreme)}: {extreme:g} makes a scale of more than {MAX_LEVELS} "
            f"levels, which is the limit. Correct it, round the ratings, or {declare}."
        )

    rated = np.count_nonzero(~np.isnan(stars))
    if lowest == 0 and 1 < high <= 10:
        _warn(
            f"{place(stars == 0)}: 0 is read as the lowest level ({np.sum(stars == 0):,} of "
            f"{rated:,} ratings). {_ZEROS} If it is a level, {declare}."
        )
    top = next((top for top in _USUAL_TOPS if 0 < np.sum(stars > top) < _STRAY_SHARE * rated), None)
    if top is not None:
        _warn(
            f"{place(stars > top)}: only {np.sum(stars > top):,} of {rated:,} ratings are above "
            f"{top}, and they stretch the scale to {scale}. They may be typing errors, or from "
            f"another scale. Correct them, or {declare}."
        )
    return scale
