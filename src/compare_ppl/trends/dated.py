"""The dated reviews, placed in periods."""

from typing import NamedTuple

import numpy as np

from compare_ppl.limits import check_memory
from compare_ppl.modelling.paths import PathTerm
from compare_ppl.trends.cells import Cells, Column, cells_of, columns_of, pooled_variance
from compare_ppl.trends.periods import Calendar, calendar_for

_BYTES_PER_CELL = 150


class Dated(NamedTuple):
    """The reviews that have a date and a reading, by product and then by date."""

    rows: np.ndarray  # of the signal
    product: np.ndarray
    day: np.ndarray
    period: np.ndarray
    calendar: Calendar
    products: int
    columns: list[Column]
    unit: float  # the noise of one review's overall signal

    def cells(self, column: Column) -> Cells:
        """One of the `columns`, averaged by period and product."""
        shape = len(self.calendar.starts), self.products
        return cells_of(column.values, self.product[column.rows], self.period[column.rows], shape)

    def term(self) -> PathTerm:
        """The paths as a term of the NumPyro model."""
        cells = list(map(self.cells, self.columns))
        mean, precision, share = (
            np.stack([getattr(each, name) for each in cells], axis=-1, dtype=np.float32)
            for name in ("mean", "precision", "share")
        )
        return PathTerm(
            np.arange(self.products, dtype=np.int32),
            mean.swapaxes(0, 1),
            precision.swapaxes(0, 1),
            share,
            self.calendar.starts.astype(np.int32),
            self.calendar.season.astype(np.int32),
            np.array(self.unit, np.float32),
            weight=np.ones(self.products, np.float32),
        )


def dated_reviews(
    signal: np.ndarray, product: np.ndarray, dates: np.ndarray, products: int, period: str = "auto"
) -> Dated | None:
    """Place reviews in periods. None if no review with a reading has a date.

    Args:
        signal: ``[review, column]``, unbiased readings of the scores; NaN where there is none.
        product: each review's product, from 0 up to `products`.
        dates: ``datetime64[D]``, with NaT for an undated review.
        period: a key of `PERIODS`, or "auto" for one that suits the dates.
    """
    rows = np.flatnonzero(np.isfinite(signal).any(axis=1) & ~np.isnat(dates))
    if not len(rows):
        return None
    # In a fixed order, so that the order of a file's rows cannot change what the shuffles find.
    rows = rows[np.lexsort((*signal[rows, :2].T[::-1], dates[rows], product[rows]))]
    product, day = product[rows].astype(int), dates[rows].astype("datetime64[D]")
    calendar = calendar_for(day, product, period)
    periods = len(calendar.starts)
    check_memory(
        _BYTES_PER_CELL * signal.shape[1] * periods * products,
        f"Following {products:,} products through {periods:,} {calendar.period}s",
    )
    columns = columns_of(signal, rows)
    unit = np.sqrt(pooled_variance(columns[0].values, product[columns[0].rows]))
    return Dated(rows, product, day, calendar.place(day), calendar, products, columns, unit)
