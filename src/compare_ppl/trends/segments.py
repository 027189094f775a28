"""`segments_of` and its result: a ranking within each value of a column."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.special import expit, ndtr

from compare_ppl.files.records import Record
from compare_ppl.trends import search
from compare_ppl.trends.design import Design, Grouping
from compare_ppl.trends.scores import Levels, with_interval
from compare_ppl.trends.solver import Effects

_TYPES = {"segment": "str", "entity": "str", "aspect": "str", "difference": float}
_TYPES |= {"probability": float, "scope": "str", "reviews": int}

type _Difference = tuple[int, int, int, float, float, int]
"""Segment, product, column, size, probability and the number of reviews."""


@dataclass(frozen=True, eq=False)
class Segments(Record):
    """The products' scores within each segment, and where segments clearly differ."""

    kind = "segments"

    column: str
    table: pd.DataFrame  # of segments.csv, with 0 for no rank
    differences: pd.DataFrame  # of segment_differences.csv: overall first, and the weightiest first


def segments_of(
    by: Grouping,
    design: Design,
    effects: list[Effects],
    levels: Levels,
    counts: dict[str, np.ndarray],
    fewest: int,
) -> Segments:
    """Rank within each segment. Each of `counts`, ``[review, column]``, is summed too.

    A product has a rank on an aspect where it has the `fewest` mentions, or more.
    """
    term, names = design.term, by.names
    pairs, cell = np.unique(term.entity.astype(int) * len(names) + term.group[:, 0], False, True)
    entity, segment = np.divmod(pairs, len(names))
    tables = []
    for number, fit in enumerate(effects):
        score = levels.mean[entity, number] + fit.deviation[entity, segment]
        spread = np.sqrt(levels.variance[entity, number] + fit.variance[entity, segment])
        mentions = np.bincount(cell, term.says[:, number] > 0)
        ranked = pd.Series(score).where(mentions >= fewest * (number > 0))
        table = {
            "segment": segment,
            "aspect": levels.aspects[number],
            "entity": pd.array(levels.entities, dtype="str").take(entity),
            "rank": ranked.groupby(segment).rank("min", ascending=False).fillna(0).astype(int),
            **with_interval(score, spread),
            "reviews": np.bincount(cell),
        }
        for name, count in counts.items():
            table[name] = np.bincount(cell, count[design.rows, number]).astype(int)
        tables.append(pd.DataFrame(table).iloc[np.lexsort((-score, ranked.isna(), segment))])
    whole = pd.concat(tables).sort_values("segment", kind="stable", ignore_index=True)
    whole["segment"] = pd.array(names, dtype="str").take(whole["segment"].to_numpy())

    found = [
        *_own_differences(effects, design.searched, cell, entity, segment),
        *_shared_differences(effects, np.bincount(segment[cell], minlength=len(names))),
    ]
    found.sort(key=lambda row: (row[2] > 0, -abs(row[3]) * np.sqrt(row[5])))
    entities = [*levels.entities, search.ALL_PRODUCTS]
    records = [
        (names[s], entities[e], levels.aspects[a], size, p, "shared" if e < 0 else "own", reviews)
        for s, e, a, size, p, reviews in found
    ]
    return Segments(by.column, whole, pd.DataFrame(records, columns=list(_TYPES)).astype(_TYPES))


def _own_differences(
    effects: list[Effects],
    searched: np.ndarray,
    cell: np.ndarray,
    entity: np.ndarray,
    segment: np.ndarray,
) -> Iterator[_Difference]:
    """Where a product's reviews in one segment differ from its others, beyond what is shared."""
    reviews, cell = np.bincount(cell), cell[searched]
    whose, columns = entity[cell], [search.Column.of(e, searched, segment[cell]) for e in effects]
    priors = search.log_priors(whose, len(columns), entity.max() + 1)[:, entity]
    scaled = [search.standardised(column.own, whose[column.rows]) for column in columns]
    tried = np.bincount(entity, reviews >= search.FEWEST_REVIEWS).clip(min=1)[entity]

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
    for number, (column, odds) in enumerate(zip(columns, log_odds(cell), strict=True)):
        size, seen = (contrast(cell[column.rows], v) for v in (column.own, column.values))
        # A product that is the same everywhere is not listed for being unlike the others.
        shows = (np.abs(size) >= search.SMALLEST) & (seen * size >= size**2 / 2)
        for at in np.flatnonzero((odds > clear) & shows).tolist():
            yield segment[at], entity[at], number, size[at], expit(odds[at]), reviews[at]


def _shared_differences(effects: list[Effects], reviews: np.ndarray) -> Iterator[_Difference]:
    """The segments whose reviewers score all products higher or lower than the others do."""
    others = reviews * (1 - np.eye(len(reviews)))
    contrast = np.eye(len(reviews)) - others / others.sum(axis=1, keepdims=True).clip(min=1)
    threshold = search.shared_threshold(len(effects) * len(reviews))
    for number, fit in enumerate(effects):
        size, sureness = search.shared_contrast(fit, contrast)
        is_clear = (np.abs(sureness) > threshold) & (np.abs(size) >= search.SMALLEST)
        for at in np.flatnonzero(is_clear & (reviews > 0)).tolist():
            yield at, search.SHARED, number, size[at], ndtr(abs(sureness[at])), reviews[at]
