"""Dates as people have them. A time of day and its zone are dropped: the date is as written."""

import re
from datetime import datetime, timedelta
from functools import lru_cache
from typing import Any

import numpy as np
import pandas as pd

from compare_ppl.errors import InputError, warn
from compare_ppl.files.column_names import COLLECTED, columns_called
from compare_ppl.files.columns import Ambiguous, files_of, filled, locate, source_of

_TIME = (
    r"(?:T|\b)\d{1,2}:\d\d(?::\d\d(?:[.,]\d+)?)?(?: ?[AaPp]\.?[Mm]\b\.?)?"
    r"(?: ?(?:Z|UTC|GMT|[A-Z]{1,3}[SDE]T)\b)?(?: ?[+-]\d\d(?::?\d\d)?\b)?"
)
_NUMBER = r"\d+(?:[.,]\d+)?|\d[.,]\d{4,}[eE]\+?\d+"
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
        ages = np.array(
            [_age(phrase[:60]) for phrase in phrases[:_MOST_AGES].tolist()] + [None], "m8[D]"
        )
        dates[unread] = _dates(frame, collected[0], day_first)[unread] - ages.take(
            codes, mode="clip"
        )
        unread &= np.isnat(dates)
    if unread.any():
        problem = (
            f"{_cell(frame, column, unread)} is not a date "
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
    except (
        Ambiguous
    ):  # a column of a few edits seldom shows the order, but an edit is never earlier
        one, other = (_dates(frame, column, order) for order in (True, False))
        edited = np.where(one < dates, other, np.where(other < dates, one, np.datetime64("NaT")))
    moved = edited > dates
    if 4 * len(np.unique(edited[moved])) < len(np.unique(dates[moved])) and moved.mean() > 0.5:
        return dates, 0
    return np.where(moved, edited, dates), int(moved.sum())


def _cell(frame: pd.DataFrame, column: str, wanted: np.ndarray) -> str:
    row = int(wanted.argmax())
    return f"{locate(frame, row, column)}: {frame[column].iloc[row][:60]!r}"


def _dates(frame: pd.DataFrame, column: str, day_first: bool | None) -> np.ndarray:
    cells = frame[column].str.replace(_TIME, "", regex=True).str.strip(" ',\t\r\n")
    codes, distinct = pd.factorize(cells)
    is_number = np.asarray(distinct.str.fullmatch(_NUMBER), bool)
    spelled = np.flatnonzero(~is_number)[:_MOST_SPELLINGS]
    parts = pd.DataFrame(
        [_parts(text) for text in distinct[spelled].tolist()],
        index=spelled,
        columns=["year", "month", "day", "one", "two"],
        dtype=float,
    ).reindex(range(len(distinct)))
    readings = []
    for day, month in (("one", "two"), ("two", "one")):
        whole = parts.fillna({"day": parts[day], "month": parts[month]})
        days = _from_parts(whole["year"], whole["month"], whole["day"].fillna(1)).copy()
        days[is_number] = _from_numbers(distinct[is_number].str.replace(",", ".").astype(float))
        days[(days < _EARLIEST) | (days > _LATEST)] = np.datetime64(
            "NaT", "D"
        )  # stand-ins for none
        readings.append(days[codes])
    return np.where(_has_day_first(frame, column, *readings, day_first), *readings)


def _has_day_first(
    frame: pd.DataFrame, column: str, if_day: np.ndarray, if_month: np.ndarray, given: bool | None
) -> np.ndarray:
    """The order in each row's file. Among several files, `given` is for those that show none."""
    files = files_of(frame)
    if files is None and given is not None:
        return np.full(len(frame), given)
    file = np.zeros(len(frame), int) if files is None else pd.factorize(files)[0]
    only_day, only_month = (
        np.isnat(if_month) > np.isnat(if_day),
        np.isnat(if_day) > np.isnat(if_month),
    )
    day, month = (np.isin(file, file[rows]) for rows in (only_day, only_month))
    if given is not None:
        return np.where(day == month, given, day)
    if (mixed := day & month).any():
        raise Ambiguous(
            f"{_cell(frame, column, only_day & mixed)} has the day first, but "
            f"{_cell(frame, column, only_month & mixed)} has the month first. Write all dates one "
            f"way, or choose with {_FLAGS}."
        )
    if (unclear := ~day & ~month & ~np.isnat(if_day) & (if_day != if_month)).any():
        raise Ambiguous(
            f"{_cell(frame, column, unclear)} could have the day or the month first, and no other "
            f"row of that file tells. Say which with {_FLAGS}."
        )
    return day


def _age(phrase: str) -> timedelta | None:
    """How long before its collection a review of "2 weeks ago" was written."""
    import dateparser  # slow to import

    base = datetime(2001, 7, 1, 23)
    settings: Any = {"RELATIVE_BASE": base, "PARSERS": ["relative-time"]}
    date = dateparser.parse(
        re.sub(r"(?i)^(edited|updated)\W+", "", phrase), languages=_LANGUAGES, settings=settings
    )
    return base.date() - date.date() if date else None


def _from_parts(year: pd.Series, month: pd.Series, day: pd.Series) -> np.ndarray:
    digits = (year * 10_000 + month * 100 + day).fillna(0).astype("int64").astype(str)
    return pd.to_datetime(digits, format="%Y%m%d", errors="coerce").to_numpy("datetime64[D]")


def _from_numbers(given: pd.Index) -> np.ndarray:
    """Unix times, spreadsheet serial numbers, 20240503 and 2024, which their sizes tell apart."""
    numbers = given.to_numpy()
    since_1970 = np.where(numbers < 1e5, numbers - _SERIAL_OF_1970, np.nan)
    for low, high, in_a_day in _COUNTED_FROM_1970:
        since_1970 = np.where((low <= numbers) & (numbers < high), numbers / in_a_day, since_1970)
    days = np.floor(since_1970).astype("datetime64[D]")
    numbers = np.where(numbers < 1e4, numbers * 10_000 + 101, numbers)
    packed = (numbers > 1e7) & (numbers < 1e8)
    digits = pd.Series(numbers[packed])
    days[packed] = _from_parts(digits // 10_000, digits // 100 % 100, digits % 100)
    return days


def _parts(text: str) -> dict[str, float]:
    """The year, month and day in a cell, or `one` and `two` where either may be the day."""
    text = " ".join(text[:120].split())
    for form in _FORMS:
        if found := form.search(text):
            fields = found.groupdict()
            parts: dict[str, float] = {}
            for name, field in fields.items():
                parts[name] = int(field) if field.isdigit() else _month_number(field.casefold())
            if parts["year"] < 100:
                parts["year"] += 1900 if parts["year"] >= 70 else 2000
            if parts.get("month") != 0:
                return parts
    return {}


@lru_cache(maxsize=4096)
def _month_number(word: str) -> int:
    """The month that `word` names in one of the usual languages, or 0."""
    import dateparser  # slow to import

    date = dateparser.parse(
        f"15 {word} 2001",
        languages=_LANGUAGES,
        settings={"STRICT_PARSING": True, "PARSERS": ["absolute-time"]},
    )
    return date.month if date and (date.day, date.year) == (15, 2001) else 0
