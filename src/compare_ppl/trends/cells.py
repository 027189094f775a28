"""One column of the reviews' signal, reduced to a mean for each product and period."""

from typing import NamedTuple

import numpy as np

_BORROWED = 40  # reviews' worth of the wider group's variance that goes into each estimate


class Column(NamedTuple):
    """The reviews that have a reading in one column of the signal."""

    rows: np.ndarray | slice
    values: np.ndarray


def columns_of(signal: np.ndarray, rows: np.ndarray) -> list[Column]:
    """The columns of ``signal[rows]``, without their NaNs."""
    columns = []
    for whole in signal.T:
        values = whole[rows].astype(float)
        known = np.isfinite(values)
        columns.append(Column(slice(None) if known.all() else np.flatnonzero(known), values[known]))
    return columns


class Cells(NamedTuple):
    """Arrays are ``[period, product]``."""

    reviews: np.ndarray
    mean: np.ndarray  # less the product's mean over all periods; 0 where there is no review
    precision: np.ndarray  # of `mean`; 0 where there is no review

    def of(self, products: np.ndarray | slice) -> "Cells":
        """Those of some products."""
        return Cells(*(values[:, products] for values in self))

    def less(self, shared: np.ndarray) -> "Cells":
        """With a path ``[period]`` taken off every product."""
        return self._replace(mean=self.mean - shared[:, None])

    @property
    def share(self) -> np.ndarray:
        """Each period's share of the product's reviews."""
        return self.reviews / np.maximum(self.reviews.sum(axis=0), 1)


def centred(values: np.ndarray, group: np.ndarray) -> np.ndarray:
    """`values` less the mean of their group."""
    return values - (np.bincount(group, values) / np.maximum(np.bincount(group), 1))[group]


def pooled_variance(values: np.ndarray, group: np.ndarray) -> float:
    """The variance within groups. It is never 0, so that it can serve as a unit."""
    freedom = len(values) - int(np.count_nonzero(np.bincount(group)))
    variance = float(np.square(centred(values, group)).sum()) / max(freedom, 1)
    return variance if variance > 1e-12 else 1.0


def steadied(squares: np.ndarray, freedom: np.ndarray, wider: np.ndarray | float) -> np.ndarray:
    """A variance from a sum of squares, drawn towards the `wider` group's where it is thin."""
    return (squares + _BORROWED * wider) / (freedom + _BORROWED)


def cells_of(
    values: np.ndarray, product: np.ndarray, period: np.ndarray, shape: tuple[int, int]
) -> Cells:
    """Average `values` by period and product.

    Reviewers of a loved product agree, and those of a failing one do not, so the noise is
    measured for each product and each stretch of periods.
    """
    cell = period * shape[1] + product

    def total(weights: np.ndarray | None) -> np.ndarray:
        return np.bincount(cell, weights, shape[0] * shape[1]).reshape(shape)

    count = total(None)
    squares, freedom = total(centred(values, cell) ** 2), np.maximum(count - 1, 0)
    pooled = steadied(squares.sum(), freedom.sum(), pooled_variance(values, product))
    by_product = steadied(squares.sum(axis=0), freedom.sum(axis=0), pooled)
    steps = np.arange(shape[0])
    near = np.exp(-np.abs(steps[:, None] - steps) * 10 / shape[0])
    variance = steadied(near @ squares, near @ freedom, by_product)
    return Cells(count, total(centred(values, product)) / np.maximum(count, 1), count / variance)
