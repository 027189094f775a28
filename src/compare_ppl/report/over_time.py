"""What the page's charts and tables of segments are drawn from."""

from typing import Any

import numpy as np
import pandas as pd

from compare_ppl.ranking.fitted import Fit
from compare_ppl.summaries.happenings import segment_names
from compare_ppl.trends import Segments, Trends
from compare_ppl.trends.periods import in_words, last_day

_MOST_CELLS = 120_000  # periods, times scales, times entities
_MOST_SEGMENTS = 10


def periods(trends: Trends) -> list[list[str]]:
    """Each period's name, its first day and its last."""
    starts, period = trends.starts.tolist(), trends.period
    return [[in_words(start, period), start, last_day(start, period)] for start in starts]


def series(fit: Fit, trends: Trends, points: dict[int, int | None]) -> dict[int, dict[str, Any]]:
    """For each entity among `points`, its counts in each period `from` its first to its last.

    They are its `reviews`, its mean `stars`, its `praise` and `complaint` on each scale, and the
    reviews that make its `point`. Once the page is full, the later entities are left out.
    """
    reviews, evidence, found, cells = fit.reviews, fit.evidence, {}, 0
    assert reviews.dates is not None
    dated = np.flatnonzero(np.isin(reviews.product, list(points)) & ~np.isnat(reviews.dates))
    starts, own = (
        trends.starts.astype("datetime64[D]"),
        pd.Series(dated).groupby(reviews.product[dated]).indices,
    )
    dated_period = np.searchsorted(starts, reviews.dates[dated], "right") - 1
    for entity in filter(own.__contains__, points):
        places = own[entity][dated_period[own[entity]] >= 0]
        if cells > _MOST_CELLS or not len(places):
            continue
        rows, first = dated[places], dated_period[places].min()
        period, stars, sides = (
            dated_period[places] - first,
            reviews.stars[rows],
            evidence.sides[rows],
        )

        def count(chosen: np.ndarray | None, period: np.ndarray = period) -> list[int]:
            return np.bincount(period, chosen).astype(int).tolist()

        rated, point = count(~np.isnan(stars)), points[entity]
        total = np.bincount(period, np.nan_to_num(stars)).tolist()
        found[entity] = {
            "from": int(first),
            "reviews": count(None),
            "stars": [round(t / n, 2) if n else None for t, n in zip(total, rated, strict=True)],
            "praise": [count(column > 0) for column in sides.T],
            "complaint": [count(column < 0) for column in sides.T],
            "point": None
            if point is None
            else count(evidence.made[rows][:, [point]].toarray()[:, 0] > 0),
        }
        cells += len(rated) * sides.shape[1]
    return found


def segment_ranks(fit: Fit, segments: Segments, entities: np.ndarray) -> pd.DataFrame:
    """The overall rows of ``segments.csv`` for the `entities`, each in its largest segments.

    `entity` becomes a number, `size` is how many each rank is out of, `stars` is the mean, and
    `reviews` counts those that yield nothing too, as the view of the reviews does.
    """
    table = segments.table[segments.table["aspect"] == next(iter(fit.scales))]
    table = table.assign(
        size=table.groupby("segment")["rank"].transform("size"),
        entity=pd.Index(fit.entities).get_indexer(table["entity"]),
    )
    stars = pd.Series(fit.reviews.stars).groupby([fit.reviews.product, segment_names(fit)])
    table = table[table["entity"].isin(entities)].drop(columns="reviews")
    table = table.join(stars.agg(stars="mean", reviews="size"), ["entity", "segment"], "inner")
    largest = table.sort_values("reviews", ascending=False, kind="stable").groupby("entity")
    return largest.head(_MOST_SEGMENTS).sort_index()


def segment_grid(ranks: pd.DataFrame) -> tuple[list[str], dict[tuple[int, str], Any]]:
    """The largest segments among `segment_ranks`, and its rows by entity and segment."""
    rows = {(row.entity, row.segment): row for row in ranks.itertuples()}
    return ranks["segment"].unique()[:_MOST_SEGMENTS].tolist(), rows
