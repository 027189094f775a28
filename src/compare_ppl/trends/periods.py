"""Dates to periods."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from compare_ppl.errors import InputError

PERIODS = {"week": "W", "month": "M", "quarter": "Q", "year": "Y"}
AUTO = "auto"
MAX_PERIODS = 600

_MOST_CHOSEN, _FEWEST_CHOSEN = 40, 8
_MOST_WORK = 3e11  # products times periods cubed
_ENOUGH_REVIEWS = 20  # of one product in one period
_LONGEST_GAP = 12  # so that one stray date in 1970 does not add thousands of empty periods


class Calendar(NamedTuple):
    """The periods that the paths run through."""

    period: str  # a key of PERIODS
    starts: np.ndarray  # the first day of each

    @property
    def season(self) -> np.ndarray:
        """Each period's time of year, as the month of its first day."""
        return self.starts.astype("datetime64[M]").astype(int) % 12

    def place(self, dates: np.ndarray) -> np.ndarray:
        """The number of each date's period."""
        return np.searchsorted(self.starts, dates, side="right") - 1


def calendar_for(dates: np.ndarray, product: np.ndarray, period: str = AUTO) -> Calendar:
    """The periods from the first of `dates` to the last. `AUTO` chooses a length to suit them."""
    if period == AUTO:
        period = _suitable(dates, product)
    elif period not in PERIODS:
        raise InputError(f"The period is {period!r}; it must be {', '.join(PERIODS)} or {AUTO}.")
    kept = _spanned(dates, period)
    if len(kept) > (most := min(MAX_PERIODS, int(np.cbrt(_MOST_WORK / (product.max() + 1))))):
        raise InputError(
            f"The reviews span {len(kept):,} {period}s, and here the limit is {most}. "
            "Choose a longer --period, or narrow the dates with --since and --until."
        )
    starts = pd.PeriodIndex.from_ordinals(kept, freq=PERIODS[period]).start_time
    return Calendar(period, starts.to_numpy().astype("datetime64[D]"))


def in_words(start: np.datetime64 | str, period: str) -> str:
    """The period that begins on `start`, as it stands after "in" or "from"."""
    day = pd.Timestamp(start)
    return {
        "week": f"the week of {day.day} {day.month_name()} {day.year}",
        "month": f"{day.month_name()} {day.year}",
        "quarter": f"Q{day.quarter} {day.year}",
        "year": str(day.year),
    }[period]


def last_day(start: np.datetime64 | str, period: str) -> str:
    """Of the period that begins on `start`, as ISO text."""
    return str(pd.Period(str(start), PERIODS[period]).end_time.date())


def _ordinals(dates: np.ndarray, period: str) -> np.ndarray:
    return pd.DatetimeIndex(dates).to_period(PERIODS[period]).asi8


def _spanned(dates: np.ndarray, period: str) -> np.ndarray:
    filled = np.unique(_ordinals(np.unique(dates), period))
    return np.unique(np.minimum(filled[:, None] + np.arange(_LONGEST_GAP + 1), filled[-1]))


def _suitable(dates: np.ndarray, product: np.ndarray) -> str:
    """The shortest period that gives neither too many, nor too few reviews in each."""
    ends = np.quantile(dates.astype(int), [0.005, 0.995], method="nearest").astype(dates.dtype)
    counts = [np.ptp(_ordinals(ends, period)) + 1 for period in PERIODS]
    typical = np.median(np.bincount(product)[product])
    for period, count, longer in zip(PERIODS, counts, counts[1:], strict=False):
        full = typical >= _ENOUGH_REVIEWS * count
        few = count <= _MOST_CHOSEN and len(_spanned(dates, period)) <= 2 * _MOST_CHOSEN
        if few and (full or longer < _FEWEST_CHOSEN):
            return period
    return "year"
