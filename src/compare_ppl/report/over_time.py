"""What the page's charts and tables of segments are drawn from."""

from itertools import islice
from typing import Any

import numpy as np
import pandas as pd

from compare_ppl.ranking.fitted import Fit
from compare_ppl.readers.points.terms import totals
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
    reviews, evidence, found = fit.reviews, fit.evidence, {}
    assert reviews.dates is not None
    starts = trends.starts.astype("datetime64[D]")
    dated = np.flatnonzero(reviews.dates >= starts[0])
    own = pd.Series(dated).groupby(reviews.product[dated]).indices
    room = 1 + _MOST_CELLS // (len(starts) * len(fit.scales))
    for entity in islice(filter(own.__contains__, points), room):
        rows, point = dated[own[entity]], points[entity]
        period = np.searchsorted(starts, reviews.dates[rows], "right") - 1
        first, sides = int(period.min()), evidence.sides[rows]
        stars = pd.Series(reviews.stars[rows]).groupby(period).mean().round(2)
        marks = {"reviews": np.ones(len(rows)), "praise": sides > 0, "complaint": sides < 0}
        if point is not None:
            marks["point"] = evidence.made[rows][:, [point]].sum(axis=1)
        found[entity] = {
            "from": first,
            "stars": list(map(stars.dropna().to_dict().get, range(first, period.max() + 1))),
        } | {
            name: totals(period, 1.0 * each, period.max() + 1)[first:].astype(int).T.tolist()
            for name, each in marks.items()
        }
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
