"""The clear changes: each product's own, and those that the products share."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from scipy.special import expit, ndtr

from compare_ppl.trends import search
from compare_ppl.trends.cuts import Cut, find_cuts, scan
from compare_ppl.trends.design import Design
from compare_ppl.trends.search import SHARED, Column
from compare_ppl.trends.solver import Effects

_VISIBLE = 2.0  # standard errors by which the product's reviews themselves must have moved


class Change(NamedTuple):
    """One clear change."""

    product: int  # or SHARED
    column: int
    cut: Cut
    probability: float


def find_changes(design: Design, effects: Sequence[Effects]) -> list[Change]:
    """Search every product, column and period. Overall changes come first, the largest first."""
    searched = np.flatnonzero(design.searched & (design.term.group[:, 0] >= 0))
    product, period = design.term.entity[searched].astype(int), design.term.group[searched, 0]
    products, periods = effects[0].deviation.shape
    if periods < 2 or not len(searched):
        return []
    columns = [Column.of(each, searched, period) for each in effects]
    priors = search.log_priors(product, len(columns), products)
    scaled = [search.standardised(column.own, product[column.rows]) for column in columns]

    def log_odds(period: np.ndarray) -> np.ndarray:
        """``[column, product]``."""
        cell, found = period * products + product, []
        for column, values in zip(columns, scaled, strict=True):
            sums = (np.bincount(cell[column.rows], w, periods * products) for w in (None, values))
            factors = scan(*(s.reshape(periods, -1).astype(np.float32) for s in sums))[1]
            found.append(np.log(np.exp(factors.clip(-80, 80)).sum(axis=0)))
        return np.array(found) + priors

    clear = search.clear_log_odds(lambda period: log_odds(period).max(), period, product)
    changes = []
    for number, found in enumerate(log_odds(period) > clear):
        column, fit = columns[number], effects[number]
        whose, when = product[column.rows], period[column.rows]
        for one in np.flatnonzero(found).tolist():
            rows = slice(*np.searchsorted(whose, [one, one + 1]))
            changes += [
                Change(one, number, cut, float(expit(cut.log_odds)))
                for cut in find_cuts(column.own[rows], when[rows], priors[number, one], clear)
                if _visible(cut, column.values[rows], when[rows])
            ]
        if (column.own != column.values).any():
            own_path = fit.deviation[whose, when] - fit.shared[when]
            rest, kept = search.centred(column.values - own_path, whose), design.teaches[whose]
            cuts = _shared_cuts(rest[kept], when[kept], fit, len(columns))
            changes += [Change(SHARED, number, *each) for each in cuts]
    return sorted(changes, key=lambda change: (change.column > 0, -abs(change.cut.change)))


def _visible(cut: Cut, values: np.ndarray, period: np.ndarray) -> bool:
    """False for a product that held still while the others moved."""
    before, after = (values[side] for side in cut.sides(period))
    error = np.sqrt(before.var() / len(before) + after.var() / len(after))
    return bool(np.sign(cut.change) * (after.mean() - before.mean()) > _VISIBLE * error)


def _shared_cuts(
    values: np.ndarray, period: np.ndarray, fit: Effects, columns: int
) -> Iterator[tuple[Cut, float]]:
    """Cuts of all products' reviews together, kept if the shared path's posterior agrees."""
    count = np.bincount(period, minlength=len(fit.shared))
    for cut in find_cuts(values, period, -np.log(columns), 0):
        before, after = (count * side for side in cut.sides(np.arange(len(count))))
        change, sureness = search.shared_contrast(fit, after / after.sum() - before / before.sum())
        if sureness * np.sign(cut.change) > search.shared_threshold(columns):
            chance = min(expit(cut.log_odds), ndtr(abs(sureness)))
            yield cut._replace(change=float(change)), float(chance)
