"""Dates as people have them. A time of day and its zone are dropped: the date is as written."""

import re
from datetime import date, datetime, timedelta
from functools import lru_cache
from typing import Any

import numpy as np
import pandas as pd

from compare_ppl.errors import InputError, warn
from compare_ppl.files.column_names import COLLECTED, columns_called
from compare_ppl.files.columns import Ambiguous, files_of, filled, first_cell, source_of

_TIME = (
    r"(?:T|\b)\d{1,2}:\d\d(?::\d\d(?:[.,]\d+)?)?(?: ?[AaPp]\.?[Mm]\b\.?)?"
    r"(?: ?(?:Z|UTC|GMT|[A-Z]{1,3}[SDE]T)\b)?(?: ?[+-]\d\d(?::?\d\d)?\b)?"
)
_COUNT = r"(?:\d{5}|\d{9,})(?:[.,]\d+)?|\d[.,]\d{4,}[eE]\+?\d+"  # of days or seconds
_MONTH = r"(?P<month>[^\W\d_]{3,})\.?"
_DAY = r"(?<!\d)(?P<day>\d{1,2})(?:st|nd|rd|th|er|º|\.)?"
_YEAR = r"(?P<year>\d{4}|\d\d)(?!\d)"
_FORMS = [
    re.compile(form, re.IGNORECASE)
    for form in (
        r"(?<!\d)(?P<year>\d{4})[-/.年년 ] ?(?P<month>\d\d?)[-/.月월 ] ?(?P<day>\d\d?)(?!\d)",
        rf"(?<!\d)(?P<one>\d\d?)[-/. ] ?(?P<two>\d\d?)[-/., ] ?{_YEAR}",
        rf"(?<!\d)(?P<year>\d{{4}})[-/ ]{_MONTH}[-/ ]{_DAY}(?!\d)",
        rf"{_DAY}[-/ ]?(?:of |de )?{_MONTH}[-/, ]*(?:de )?{_YEAR}",
        rf"{_MONTH}[-/ ]{_DAY}[-/, ]+{_YEAR}",
        rf"^\D*?{_MONTH}[-/, ]+(?:de )?(?P<year>\d{{4}})$",
        r"^(?P<year>\d{4})[-/](?P<month>\d\d?)$",
        r"^(?P<month>\d\d?)[-/](?P<year>\d{4})$",
        r"^(?P<year>\d{4})(?:(?P<month>\d\d)(?P<day>\d\d))?(?:[.,]0+)?$",
    )
]
_LANGUAGES = "en de fr es it pt nl sv da nb fi pl cs ro tr ru uk el id".split()
# The numbers that each way of counting gives to the years 1973 to 2099, and how many make a day.
_COUNTED_FROM_1970 = [(1e8 * scale, 4.1e9 * scale, 86_400 * scale) for scale in (1, 1e3, 1e6, 1e9)]
_SERIAL_OF_1970 = 25_569
_EARLIEST, _LATEST = np.datetime64("1970-01-02"), np.datetime64("2099-12-31")
_MOST_UNREADABLE = 0.2
_MOST_SPELLINGS = 200_000  # far more than there are days
_MOST_AGES = 500
_FLAGS = "--day-first or --month-first (in Python, day_first=True or False)"


def read_dates(frame: pd.DataFrame, column: str, *, day_first: bool | None = None) -> np.ndarray:
    """A column of a table from `read_table` as ``datetime64[D]``, with NaT for no date.

    A few cells that are no date cost a warning. Many are an error, and so are dates such as
    03/05/2024 when neither `day_first` nor another row of their file tells the day from the month.
    """
    dates, is_filled = _dates(frame, column, day_first), (frame[column] != "").to_numpy()
    if not is_filled.any():
        raise InputError(f"{source_of(frame)}, column {column!r} holds no date.")
    unread = np.isnat(dates) & is_filled
    if unread.any() and (collected := filled(frame, columns_called(frame.columns, COLLECTED))):
        codes, phrases = pd.factorize(frame[column][unread])
        ages = np.array([*map(_age, phrases[:_MOST_AGES].tolist()), None], "m8[D]")
        then = _dates(frame, collected[0], day_first)[unread]
        dates[unread] = then - ages.take(codes, mode="clip")
        unread &= np.isnat(dates)
    if unread.any():
        problem = (
            f"{first_cell(frame, column, unread)} is not a date "
            f"({unread.sum():,} of {is_filled.sum():,} filled cells are not)."
        )
        if unread.sum() > max(_MOST_UNREADABLE * is_filled.sum(), 1) or np.isnat(dates).all():
            raise InputError(
                f"{problem} Write dates as in 2024-05-03. For such as '3 days ago', add a column "
                "'collected_at'."
            )
        warn(f"{problem} Those rows count as undated.")
    return dates


def with_edits(
    frame: pd.DataFrame, dates: np.ndarray, column: str, day_first: bool | None
) -> tuple[np.ndarray, int]:
    """`dates`, moved on to those in `column`, and how many moved.

    A shop that imports its reviews stamps them all with a few days, and those are no edits.
    """
    try:
        edited = _dates(frame, column, day_first)
    except Ambiguous:  # a few edits seldom show the order, but an edit is never earlier
        one, other = (_dates(frame, column, order) for order in (True, False))
        edited = np.where(one < dates, other, np.where(other < dates, one, np.datetime64("NaT")))
    moved = edited > dates
    if 4 * len(np.unique(edited[moved])) < len(np.unique(dates[moved])) and moved.mean() > 0.5:
        return dates, 0
    return np.where(moved, edited, dates), int(moved.sum())


def _dates(frame: pd.DataFrame, column: str, day_first: bool | None) -> np.ndarray:
    cells = frame[column].str.replace(_TIME, "", regex=True).str.strip(" ',\t\r\n")
    codes, distinct = pd.factorize(cells)
    days = np.full((len(distinct), 2), "NaT", "datetime64[D]")  # day first, and month first
    is_count = np.asarray(distinct.str.fullmatch(_COUNT), bool)
    counts = distinct[is_count].str.replace(",", ".").to_numpy(float)
    days[is_count] = _from_counts(counts)[:, None]
    spelled = np.flatnonzero(~is_count)[:_MOST_SPELLINGS]
    for position, text in zip(spelled, distinct[spelled].tolist(), strict=True):
        days[position] = _readings(text)
    days[(days < _EARLIEST) | (days > _LATEST)] = "NaT"  # stand-ins for none
    if_day, if_month = days[codes].T
    return np.where(_has_day_first(frame, column, if_day, if_month, day_first), if_day, if_month)


def _has_day_first(
    frame: pd.DataFrame, column: str, if_day: np.ndarray, if_month: np.ndarray, given: bool | None
) -> np.ndarray:
    """The order in each row's file. Among several files, `given` is for those that show none."""
    files = files_of(frame)
    if files is None and given is not None:
        return np.full(len(frame), given)
    file = np.zeros(len(frame), int) if files is None else pd.factorize(files)[0]
    only_day = np.isnat(if_month) > np.isnat(if_day)
    only_month = np.isnat(if_day) > np.isnat(if_month)
    day, month = (np.isin(file, file[rows]) for rows in (only_day, only_month))
    if given is not None:
        return np.where(day == month, given, day)
    if (mixed := day & month).any():
        one, other = (first_cell(frame, column, rows & mixed) for rows in (only_day, only_month))
        raise Ambiguous(
            f"{one} has the day first, but {other} has the month first. Write all dates one way, "
            f"or choose with {_FLAGS}."
        )
    if (unclear := ~day & ~month & ~np.isnat(if_day) & (if_day != if_month)).any():
        raise Ambiguous(
            f"{first_cell(frame, column, unclear)} could have the day or the month first, and no "
            f"other row of that file tells. Say which with {_FLAGS}."
        )
    return day


def _from_counts(counts: np.ndarray) -> np.ndarray:
    """Spreadsheet serial numbers and Unix times, which their sizes tell apart."""
    since_1970 = np.where(counts < 1e5, counts - _SERIAL_OF_1970, np.nan)
    for low, high, in_a_day in _COUNTED_FROM_1970:
        since_1970 = np.where((low <= counts) & (counts < high), counts / in_a_day, since_1970)
    return np.floor(since_1970).astype("datetime64[D]")


def _readings(text: str) -> tuple[date | None, date | None]:
    """The date in a cell if the day comes before the month, and if it comes after."""
    text = " ".join(text[:120].split())
    for found in filter(None, (form.search(text) for form in _FORMS)):
        parts = found.groupdict("1")
        year, month, day = int(parts["year"]), parts.get("month", "1"), int(parts.get("day", 1))
        if year < 100:
            year += 1900 if year >= 70 else 2000
        if "one" in parts:
            one, two = int(parts["one"]), int(parts["two"])
            return _date(year, two, one), _date(year, one, two)
        if number := int(month) if month.isdecimal() else _month_number(month.casefold()):
            return _date(year, number, day), _date(year, number, day)
    return None, None


def _date(year: int, month: int, day: int) -> date | None:
    try:
        return date(year, month, day)
    except ValueError:
        return None


def _parsed(text: str, **settings: Any) -> datetime | None:
    import dateparser  # slow to import

    return dateparser.parse(text, languages=_LANGUAGES, settings=settings)


@lru_cache(maxsize=4096)
def _month_number(word: str) -> int:
    """The month that `word` names in one of the usual languages, or 0."""
    found = _parsed(f"15 {word} 2001", STRICT_PARSING=True, PARSERS=["absolute-time"])
    return found.month if found and (found.day, found.year) == (15, 2001) else 0


def _age(phrase: str) -> timedelta | None:
    """How long before its collection a review of "2 weeks ago" was written."""
    base, phrase = datetime(2001, 7, 1, 23), re.sub(r"(?i)^(edited|updated)\W+", "", phrase[:60])
    found = _parsed(phrase, RELATIVE_BASE=base, PARSERS=["relative-time"])
    return base.date() - found.date() if found else None
