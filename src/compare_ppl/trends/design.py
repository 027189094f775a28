"""From reviews to an `EffectsTerm`: their groups, the mix for comparing, and their noise."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from compare_ppl.errors import warn
from compare_ppl.modelling.effects import EffectsTerm, Factor
from compare_ppl.readers.evidence import Reviews
from compare_ppl.trends.periods import Calendar
from compare_ppl.trends.search import centred, pooled_variance, steadied

BLANK, OTHERS = "(blank)", "(other values)"

_MOST_GROUPS = 500
_MOST_WORK = 5e9  # products times groups cubed
_LEAST_LEFT = 0.25  # of a reading's variance, once its writer is known
_UNSHARED = 5  # reviews' worth of the mix that is spread over all groups, shared or not


class Design(NamedTuple):
    """The term, with the reviews that are its rows: by product, and then by date."""

    term: EffectsTerm
    rows: np.ndarray
    family: np.ndarray  # [entity]: the listing whose reviews it repeats, or itself

    @property
    def teaches(self) -> np.ndarray:
        """``[entity]``: whether its reviews are its own, and so bear on what products share."""
        return self.family == np.arange(len(self.family))

    @property
    def searched(self) -> np.ndarray:
        """The term's rows that stand for independent reviews: of ten that weigh a tenth, one."""
        return np.diff(np.floor(self.term.weight.cumsum(dtype=float) + 0.5), prepend=0) > 0


class Grouping(NamedTuple):
    """A column's values as numbers, from 0 for the commonest."""

    column: str
    group: np.ndarray  # [review]
    names: list[str]


def grouping(values: pd.Categorical | list[str], column: str, entities: int) -> Grouping:
    """Number the `values`. If there are too many, the rarest make up one group."""
    cells = pd.Series(values).astype("str").fillna("").replace("", BLANK)
    sizes = cells.value_counts().sort_index().sort_values(ascending=False, kind="stable")
    names, most = sizes.index.tolist(), min(_MOST_GROUPS, int(np.cbrt(_MOST_WORK / entities)))
    if len(names) > most:
        warn(
            f"The column {column!r} has {len(names):,} values. The {most} commonest are told "
            f"apart, and the other {sizes.iloc[most:].sum():,} reviews make up {OTHERS!r}. "
            "A column of broader groups would tell more."
        )
        names = [*names[:most], OTHERS]
    return Grouping(column, np.minimum(sizes.index.get_indexer(cells), most), names)


def common_mix(count: np.ndarray) -> np.ndarray:
    """The weights of the groups, from the reviews in each ``[entity, group]``.

    Each pair of products gives a group the geometric mean of their numbers of reviews there.
    """
    shared = np.sqrt(count).sum(axis=0) ** 2 - count.sum(axis=0)
    mix = shared.clip(0) + _UNSHARED * count.sum(axis=0) / count.sum()
    return mix / mix.sum()


def design_of(
    reviews: Reviews,
    entities: int,
    calendar: Calendar | None,
    adjusted: list[Grouping],
    by: Grouping | None = None,
) -> Design:
    """The first factor is the segments `by` if there are any, and else time."""
    rows, signal = np.flatnonzero(reviews.counted), reviews.signal
    day = np.zeros(len(reviews)) if reviews.dates is None else reviews.dates
    keys = np.nansum(signal, axis=1), signal[:, 0], reviews.weight, day, reviews.product
    rows = rows[np.lexsort([key[rows] for key in keys])]  # so that the file's order plays no part
    entity, weight, reading = reviews.product[rows].astype(int), reviews.weight[rows], signal[rows]
    family = _families(reviews, entities)

    def counts(group: np.ndarray, size: int) -> np.ndarray:
        cell, kept = (
            entity * size + group.clip(0),
            weight * (group >= 0) * (family[entity] == entity),
        )
        return np.bincount(cell, kept, entities * size).reshape(entities, size)

    factors, groups, period = [], [], np.zeros(len(rows), int)
    if calendar is not None:
        period = np.where(np.isnat(day[rows]), -1, calendar.place(day[rows]))
        factors, groups = [_time(counts(period, len(calendar.starts)), calendar)], [period]
    for each in (each for each in adjusted if by is None or each.column != by.column):
        count = counts(each.group[rows], len(each.names))
        factors.append(Factor(f"by_{each.column}", common_mix(count), (count > 0).sum(axis=0) > 1))
        groups.append(each.group[rows])
    if by is not None:
        count = counts(by.group[rows], len(by.names))
        mix = common_mix(count) if any(each.column == by.column for each in adjusted) else None
        factors.insert(0, Factor("segment", mix, (count > 0).sum(axis=0) > 1))
        groups.insert(0, by.group[rows])
    if not factors:  # there are only writers to allow for
        factors, groups = [Factor("all", None, np.zeros(1, bool))], [period]

    writer = _frequent_writers(reviews, rows, family)
    says = np.column_stack([np.isfinite(reading[:, 0]), reviews.precision[rows]]).astype("f4")
    precision = [_precision(values, entity, period.clip(0), writer) for values in reading.T]
    term = EffectsTerm(
        entity.astype("i4"),
        np.column_stack(groups).astype("i4"),
        writer,
        np.nan_to_num(reading).astype("f4"),
        says,
        says * np.column_stack(precision),
        tuple(factors),
        np.zeros(0, "i4") if calendar is None else calendar.starts.astype("i4"),
        writers=int(writer.max()),
        weight=weight.astype("f4"),
    )
    return Design(term, rows, family)


def _families(reviews: Reviews, entities: int) -> np.ndarray:
    """For each listing, the one with the most reviews among those that share its reviews."""
    family, size = (
        np.arange(entities),
        np.bincount(reviews.product[reviews.counted], None, entities),
    )
    for batch in reviews.batches:
        listings = np.unique(reviews.product[batch.rows[reviews.counted[batch.rows]]])
        if batch.why == "shared" and len(listings):
            family[listings] = listings[size[listings].argmax()]
    return family


def _time(count: np.ndarray, calendar: Calendar) -> Factor:
    """What happens while only one product has reviews is that product's own."""
    seen, season = np.cumsum(count > 0, axis=1), calendar.season
    common = ((seen > (count > 0)) & (seen - (count > 0) < seen[:, -1:])).sum(axis=0) > 1
    recurs = 1 < len(np.unique(season)) <= common.sum() / 1.5 and (np.diff(season) < 0).any()
    return Factor("time", common_mix(count), common, season if recurs else None, is_time=True)


def _frequent_writers(reviews: Reviews, rows: np.ndarray, family: np.ndarray) -> np.ndarray:
    """For each row, a number from 1 if its writer reviews several products, and else 0."""
    if reviews.writers is None:
        return np.zeros(len(rows), "i4")
    writer = reviews.writers[rows]
    products = pd.Series(family[reviews.product[rows]]).groupby(writer).transform("nunique")
    return pd.factorize(pd.Series(writer).where((products > 1) & (writer >= 0)))[0].astype("i4") + 1


def _precision(
    values: np.ndarray, entity: np.ndarray, period: np.ndarray, writer: np.ndarray
) -> np.ndarray:
    """Of each reading, or 0 for a NaN.

    Reviewers of a loved product agree, and those of a failing one do not, so the noise is measured
    for each product and each stretch of periods. A known writer's kindness is no part of it.
    """
    shape, known = (entity.max() + 1, period.max() + 1), np.isfinite(values)
    values, cell = values[known].astype(float), (entity * shape[1] + period)[known]
    count, squares = (
        np.bincount(cell, each, shape[0] * shape[1]).reshape(shape)
        for each in (None, centred(values, cell) ** 2)
    )
    freedom, steps = (count - 1).clip(0), np.arange(shape[1])
    variance = steadied(squares.sum(), freedom.sum(), pooled_variance(values, entity[known]))
    variance = steadied(squares.sum(axis=1), freedom.sum(axis=1), variance)
    near = np.exp(-np.abs(steps[:, None] - steps) * 10 / shape[1])
    variance = steadied(squares @ near, freedom @ near, variance[:, None])
    precision = np.zeros(len(known), "f4")
    precision[known] = 1 / variance.ravel()[cell]
    residual, writer = centred(values, entity[known]), writer[known]
    if (frequent := writer > 0).any():
        left = pooled_variance(residual[frequent], writer[frequent]) / max(
            residual[frequent].var(), 1e-9
        )
        precision[np.flatnonzero(known)[frequent]] /= np.clip(left, _LEAST_LEFT, 1)
    return precision
