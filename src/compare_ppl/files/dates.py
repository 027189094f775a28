"""Dates as people have them. A time of day and its zone are dropped: the date is as written."""

import re
from collections.abc import Callable
from functools import lru_cache

import numpy as np
import pandas as pd

from compare_ppl.errors import InputError, warn
from compare_ppl.files.columns import locate, source_of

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
        rf"(?<!\d)(?P<one>\d\d?)(?P<mark>[-/. ]) ?(?P<two>\d\d?)[-/., ] ?{_YEAR}",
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
_FLAGS = "--day-first or --month-first (in Python, day_first=True or False)"


def read_dates(frame: pd.DataFrame, column: str, *, day_first: bool | None = None) -> np.ndarray:
    """A column of a table from `read_table` as ``datetime64[D]``, with NaT for no date.

    A few cells that are no date cost a warning. Many are an error, and so are dates such as
    03/05/2024 when neither `day_first` nor another row tells the day from the month.
    """
    cells = frame[column].str.replace(_TIME, "", regex=True).str.strip(" ',\t\r\n")
    codes, distinct = pd.factorize(cells)
    days = np.full(len(distinct), np.datetime64("NaT", "D"))
    is_number = np.asarray(distinct.str.fullmatch(_NUMBER), bool)
    days[is_number] = _from_numbers(distinct[is_number].str.replace(",", ".").astype(float))

    def cell(code: int) -> str:
        row = int(np.argmax(codes == code))
        return f"{locate(frame, row, column)}: {frame[column].iloc[row][:60]!r}"

    spelled = np.flatnonzero(~is_number)[:_MOST_SPELLINGS]
    parts = pd.DataFrame(
        [_parts(text) for text in distinct[spelled].tolist()],
        index=spelled,
        columns=["year", "month", "day", "one", "two", "dotted"],
        dtype=float,
    )
    if day_first is None:
        day_first = _order_shown(parts, cell)
    day, month = ("one", "two") if day_first else ("two", "one")
    parts = parts.fillna({"day": parts[day], "month": parts[month]})
    days[spelled] = _from_parts(parts["year"], parts["month"], parts["day"].fillna(1))
    days[(days < _EARLIEST) | (days > _LATEST)] = np.datetime64("NaT", "D")  # stand-ins for none

    dates, filled = days[codes], (frame[column] != "").to_numpy()
    if not filled.any():
        raise InputError(f"{source_of(frame)}, column {column!r} holds no date.")
    if (unread := np.isnat(dates) & filled).any():
        problem = (
            f"{cell(codes[unread.argmax()])} is not a date "
            f"({unread.sum():,} of {filled.sum():,} filled cells are not)."
        )
        if unread.sum() > max(_MOST_UNREADABLE * filled.sum(), 1) or np.isnat(dates).all():
            raise InputError(f"{problem} Write dates as in 2024-05-03.")
        warn(f"{problem} Those rows count as undated.")
    return dates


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
            parts: dict[str, float] = {"dotted": fields.pop("mark", "") == "."}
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


def _order_shown(parts: pd.DataFrame, cell: Callable[[int], str]) -> bool:
    """Whether the column's dates put the day first. `cell` quotes the date with a given code."""
    one, two = parts["one"], parts["two"]
    day_first = parts.index[one.between(13, 31) & two.between(1, 12)]
    month_first = parts.index[two.between(13, 31) & one.between(1, 12)]
    unclear = parts.index[one.between(1, 12) & two.between(1, 12) & (one != two)]
    if len(day_first) and len(month_first):
        raise InputError(
            f"{cell(day_first[0])} has the day first, but {cell(month_first[0])} has the month "
            f"first. Write all dates one way, or choose with {_FLAGS}."
        )
    if len(day_first) or len(month_first) or not len(unclear):
        return len(day_first) > 0
    problem = f"{cell(unclear[0])} could have the day or the month first, and no other row tells."
    if not parts.loc[unclear, "dotted"].all():
        raise InputError(f"{problem} Say which with {_FLAGS}.")
    warn(f"{problem} The day is taken to be first, as is usual with dots. Say which with {_FLAGS}.")
    return True
