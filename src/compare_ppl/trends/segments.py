"""`fit_segments` and its result: a ranking within each value of a column."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.special import expit, ndtr

from compare_ppl.errors import warn
from compare_ppl.files.records import Record
from compare_ppl.trends import search, wording
from compare_ppl.trends.cells import Column, columns_of, pooled_variance
from compare_ppl.trends.pooling import Pooled, pool
from compare_ppl.trends.scores import WholeScores, with_interval

MAX_SEGMENTS = 500
BLANK, OTHERS = "(blank)", "(other values)"

_TYPES = {"segment": "str", "entity": "str", "aspect": "str", "difference": float}
_TYPES |= {"probability": float, "scope": "str", "reviews": int}

type _Difference = tuple[int, int, int, float, float, int]
"""Segment, product, column, size, probability and the number of reviews."""


@dataclass(frozen=True, eq=False)
class Segments(Record):
    """The products' scores within each segment, and where segments clearly differ."""

    kind = "segments"

    column: str
    table: pd.DataFrame  # of segments.csv
    differences: pd.DataFrame  # of segment_differences.csv: overall first, and the weightiest first

    def findings(self, most: int = 3) -> list[str]:
        """The `most` important differences in plain words, or a sentence that there are none."""
        return wording.difference_sentences(self.differences, self.column, most)


def fit_segments(
    signal: np.ndarray,
    product: np.ndarray,
    values: Sequence[str],
    scores: WholeScores,
    *,
    column: str,
    counts: dict[str, np.ndarray] | None = None,
) -> Segments:
    """Rank within each of the `values` that the reviews have in `column`.

    `signal` and `product` are as for `dated_reviews`. Each of `counts`, ``[review, column]``, is
    summed into a further column of the table.
    """
    segment, names = _segments(values, column)
    rows = np.flatnonzero(np.isfinite(signal).any(axis=1))
    rows = rows[np.lexsort((signal[rows, 0], segment[rows], product[rows]))]
    whose = product[rows].astype(int)
    pairs, cell = np.unique(whose * len(names) + segment[rows], return_inverse=True)
    entity, segment = np.divmod(pairs, len(names))
    columns = columns_of(signal, rows)
    unit = np.sqrt(pooled_variance(columns[0].values, whose[columns[0].rows]))
    pooled = [pool(each.values, cell[each.rows], entity, segment, unit) for each in columns]

    tables = []
    for number, fit in enumerate(pooled):
        score = scores.mean[number, entity] + fit.mean
        order = np.lexsort((-score, segment))
        table = {
            "segment": segment,
            "aspect": scores.aspects[number],
            "entity": pd.array(scores.entities, dtype="str").take(entity),
            "rank": pd.Series(score).groupby(segment).rank("min", ascending=False).astype(int),
            **with_interval(score, np.sqrt(scores.variance[number, entity] + fit.variance)),
            "reviews": np.bincount(cell),
        }
        for name, count in (counts or {}).items():
            table[name] = np.bincount(cell, count[rows, number]).round().astype(int)
        tables.append(pd.DataFrame(table).iloc[order])
    ranked = pd.concat(tables).sort_values("segment", kind="stable", ignore_index=True)
    ranked["segment"] = pd.array(names, dtype="str").take(ranked["segment"].to_numpy())

    found = [
        *_own_differences(columns, pooled, cell, entity, segment, unit),
        *_shared_differences(pooled, np.bincount(segment[cell]), unit),
    ]
    found.sort(key=lambda row: (row[2] > 0, -abs(row[3]) * np.sqrt(row[5])))
    entities = [*scores.entities, search.ALL_PRODUCTS]
    records = [
        (names[s], entities[e], scores.aspects[a], size, p, "shared" if e < 0 else "own", reviews)
        for s, e, a, size, p, reviews in found
    ]
    return Segments(column, ranked, pd.DataFrame(records, columns=list(_TYPES)).astype(_TYPES))


def _segments(values: Sequence[str], column: str) -> tuple[np.ndarray, list[str]]:
    """Each review's segment, numbered from the largest, and the segments' names."""
    cells = pd.Series(values, dtype="str").replace("", BLANK)
    sizes = cells.value_counts().sort_index().sort_values(ascending=False, kind="stable")
    names = sizes.index.tolist()
    if len(names) > MAX_SEGMENTS:
        warn(
            f"The column {column!r} has {len(names):,} values. The {MAX_SEGMENTS} commonest are "
            f"segments, and the other {sizes.iloc[MAX_SEGMENTS:].sum():,} reviews make up "
            f"{OTHERS!r}. A column of broader groups would tell more."
        )
        names = [*names[:MAX_SEGMENTS], OTHERS]
    return np.minimum(sizes.index.get_indexer(cells), MAX_SEGMENTS), names


def _own_differences(
    columns: list[Column],
    pooled: list[Pooled],
    cell: np.ndarray,
    entity: np.ndarray,
    segment: np.ndarray,
    unit: float,
) -> Iterator[_Difference]:
    """Where a product's reviews in one segment differ from its others, beyond what is shared."""
    whose = entity[cell]
    priors = search.log_priors(whose, len(columns), entity.max() + 1)[:, entity]
    own = [
        column.values - fit.shared.mean[segment[cell[column.rows]]]
        for column, fit in zip(columns, pooled, strict=True)
    ]
    scaled = [search.standardised(v, whose[c.rows]) for v, c in zip(own, columns, strict=True)]
    tried = np.bincount(entity, np.bincount(cell) >= search.FEWEST_REVIEWS).clip(min=1)[entity]

    def in_and_out(cells: np.ndarray, values: np.ndarray) -> list[np.ndarray]:
        count, total = (np.bincount(cells, weights, len(entity)) for weights in (None, values))
        return [count, total, *(np.bincount(entity, s)[entity] - s for s in (count, total))]

    def log_odds(cell: np.ndarray) -> np.ndarray:
        """``[column, cell]``."""
        sums = (in_and_out(cell[c.rows], v) for c, v in zip(columns, scaled, strict=True))
        return np.array([search.log_factor(*s) for s in sums]) + priors - np.log(tried)

    def contrast(cells: np.ndarray, values: np.ndarray) -> np.ndarray:
        count, total, other_count, other_total = in_and_out(cells, values)
        return total / count.clip(min=1) - other_total / other_count.clip(min=1)

    clear = search.clear_log_odds(lambda cell: log_odds(cell).max(), cell, whose)
    reviews = np.bincount(cell)
    for number, (column, odds) in enumerate(zip(columns, log_odds(cell), strict=True)):
        size, seen = (contrast(cell[column.rows], v) for v in (own[number], column.values))
        # A product that is the same everywhere is not listed for being unlike the others.
        shows = (np.abs(size) >= search.SMALLEST * unit) & (seen * size >= size**2 / 2)
        for at in np.flatnonzero((odds > clear) & shows).tolist():
            yield segment[at], entity[at], number, size[at], expit(odds[at]), reviews[at]


def _shared_differences(
    pooled: list[Pooled], reviews: np.ndarray, unit: float
) -> Iterator[_Difference]:
    """The segments whose reviewers score all products higher or lower than the others do."""
    others = reviews * (1 - np.eye(len(reviews)))
    contrast = np.eye(len(reviews)) - others / others.sum(axis=1, keepdims=True).clip(min=1)
    threshold = search.shared_threshold(len(pooled) * len(reviews))
    for number, fit in enumerate(pooled):
        size = contrast @ fit.shared.mean
        spread = np.sqrt((contrast @ fit.shared.covariance * contrast).sum(axis=1).clip(min=1e-12))
        sureness = np.abs(size) / spread
        for at in np.flatnonzero((sureness > threshold) & (np.abs(size) >= search.SMALLEST * unit)):
            yield int(at), search.SHARED, number, size[at], ndtr(sureness[at]), reviews[at]
