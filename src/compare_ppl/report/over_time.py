"""Trends, changes and segments, as the page shows them."""

from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from compare_ppl.ranking.fitted import Fit
from compare_ppl.report.excerpts import Origin, origins
from compare_ppl.trends import Segments, Trends
from compare_ppl.trends.periods import in_words
from compare_ppl.trends.scores import with_interval
from compare_ppl.wording import shorten

_MOST_POINTS = 80_000  # periods, times scales, times entities
_MOST_CHANGES, _MOST_SEGMENTS = 40, 10
_LONGEST_QUOTE = 300


class Change(NamedTuple):
    """A row of ``changes.csv``, with the rows of its account."""

    row: Any
    when: str
    shifts: list[Any]
    quotes: list[tuple[str, Origin]]


def paths(trends: Trends, entities: np.ndarray) -> list[dict[str, Any] | None]:
    """For each entity, its first period, its reviews in each, and each scale's path and interval.

    Once the page is full, the later entities have the overall path only, and then none.
    """
    found: list[dict[str, Any] | None] = []
    points = 0
    for entity in entities.tolist():
        periods = np.flatnonzero(trends.covered[:, entity])
        if len(periods) < 2 or points > 1.5 * _MOST_POINTS:
            found.append(None)
            continue
        cells = slice(None if points < _MOST_POINTS else 1), periods, entity
        columns = with_interval(trends.score[cells], trends.spread[cells])
        points += columns["score"].size
        found.append(
            {
                "from": int(periods[0]),
                "reviews": trends.reviews[periods, entity].tolist(),
                "scales": np.stack(list(columns.values()), axis=-1).round(4).round(2).tolist(),
            }
        )
    return found


def changes(fit: Fit, trends: Trends, focus: int | None) -> list[Change]:
    """The first changes, with those of the `focus` before the others."""
    assert fit.reviews
    is_other = trends.found["entity"] != (None if focus is None else trends.entities[focus])
    shown = trends.found.iloc[np.argsort(is_other.to_numpy(), kind="stable")[:_MOST_CHANGES]]
    accounts = trends.accounts[trends.accounts["change"].isin(shown.index)]
    found = {
        row.Index: Change(row, in_words(str(row.date), trends.period), [], [])
        for row in shown.itertuples()
    }
    sources = origins(fit.reviews, accounts["review"].to_numpy())
    for row, origin in zip(accounts.itertuples(), sources, strict=True):
        if row.kind == "quote":
            found[row.change].quotes.append((shorten(str(row.text), _LONGEST_QUOTE), origin))
        else:
            found[row.change].shifts.append(row)
    return list(found.values())


def segment_ranks(fit: Fit, segments: Segments, entities: np.ndarray) -> pd.DataFrame:
    """The overall rows of ``segments.csv`` for the `entities`, each in its largest segments.

    `entity` becomes a number, and `size` is how many each rank is out of.
    """
    table = segments.table[segments.table["aspect"] == next(iter(fit.scales))]
    table = table.assign(
        size=table.groupby("segment")["rank"].transform("size"),
        entity=pd.Index(fit.entities).get_indexer(table["entity"]),
    )
    table = table[table["entity"].isin(entities)]
    largest = table.sort_values("reviews", ascending=False, kind="stable").groupby("entity")
    return largest.head(_MOST_SEGMENTS).sort_index()


def segment_grid(ranks: pd.DataFrame) -> tuple[list[str], dict[tuple[int, str], Any]]:
    """The largest segments among `segment_ranks`, and its rows by entity and segment."""
    rows = {(row.entity, row.segment): row for row in ranks.itertuples()}
    return ranks["segment"].unique()[:_MOST_SEGMENTS].tolist(), rows
