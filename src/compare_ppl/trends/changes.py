"""The clear changes: each product's own, and those that the products share."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from scipy.special import expit, ndtr

from compare_ppl.trends.cells import centred
from compare_ppl.trends.cuts import Cut, find_cuts, scan
from compare_ppl.trends.dated import Dated
from compare_ppl.trends.fitting import Paths
from compare_ppl.trends.search import (
    SHARED,
    SMALLEST,
    clear_log_odds,
    log_priors,
    shared_threshold,
    standardised,
)

_VISIBLE = 2.0  # standard errors by which the product's reviews themselves must have moved


class Change(NamedTuple):
    """One clear change."""

    product: int  # or SHARED
    column: int
    cut: Cut
    probability: float


def find_changes(dated: Dated, paths: Sequence[Paths]) -> list[Change]:
    """Search every product, column and period."""
    columns, product, period, unit = dated.columns, dated.product, dated.period, dated.unit
    shape, priors = paths[0].mean.shape, log_priors(product, len(columns), dated.products)
    own = [
        column.values - path.shared.mean[period[column.rows]]
        for column, path in zip(columns, paths, strict=True)
    ]
    scaled = [standardised(v, product[c.rows]) for v, c in zip(own, columns, strict=True)]

    def log_odds(period: np.ndarray) -> np.ndarray:
        """``[column, product]``."""
        cell, found = period * shape[1] + product, []
        for column, values in zip(columns, scaled, strict=True):
            sums = (np.bincount(cell[column.rows], w, shape[0] * shape[1]) for w in (None, values))
            factors = scan(*(s.reshape(shape).astype(np.float32) for s in sums))[1]
            found.append(np.log(np.exp(factors.clip(-80, 80)).sum(axis=0)))
        return np.array(found) + priors

    clear = clear_log_odds(lambda period: log_odds(period).max(), period, product)
    changes = []
    for number, found in enumerate(log_odds(period) > clear):
        column, path = columns[number], paths[number]
        whose, when = product[column.rows], period[column.rows]
        for one in np.flatnonzero(found).tolist():
            rows = slice(*np.searchsorted(whose, [one, one + 1]))
            prior = priors[number, one]
            cuts = find_cuts(own[number][rows], when[rows], prior, clear, SMALLEST * unit)
            changes += [
                Change(one, number, cut, float(expit(cut.log_odds)))
                for cut in cuts
                if _visible(cut, column.values[rows], when[rows])
            ]
        if path.shared.exists:
            rest = centred(column.values - path.own[when, whose], whose)
            changes += [
                Change(SHARED, number, cut, probability)
                for cut, probability in _shared_cuts(rest, when, path, len(columns), unit)
            ]
    return changes


def _visible(cut: Cut, values: np.ndarray, period: np.ndarray) -> bool:
    """False for a product that held still while the others moved."""
    before = values[(cut.start <= period) & (period < cut.at)]
    after = values[(cut.at <= period) & (period < cut.stop)]
    error = np.sqrt(before.var() / len(before) + after.var() / len(after))
    return bool(np.sign(cut.change) * (after.mean() - before.mean()) > _VISIBLE * error)


def _shared_cuts(
    values: np.ndarray, period: np.ndarray, path: Paths, columns: int, unit: float
) -> Iterator[tuple[Cut, float]]:
    """Cuts of all products' reviews together, kept if the shared path's posterior agrees."""
    steps, count = np.arange(len(path.mean)), np.bincount(period, minlength=len(path.mean))
    for cut in find_cuts(values, period, -np.log(columns), 0, SMALLEST * unit):
        before = count * ((cut.start <= steps) & (steps < cut.at))
        after = count * ((cut.at <= steps) & (steps < cut.stop))
        contrast = after / after.sum() - before / before.sum()
        change = float(contrast @ path.shared.mean)
        sureness = (
            change
            * np.sign(cut.change)
            / np.sqrt(max(contrast @ path.shared.covariance @ contrast, 1e-12))
        )
        if sureness > shared_threshold(columns):
            yield cut._replace(change=change), float(min(expit(cut.log_odds), ndtr(sureness)))
