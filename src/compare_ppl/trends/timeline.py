"""`fit_trends` and its result."""

from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from compare_ppl.files.records import Record
from compare_ppl.trends import wording
from compare_ppl.trends.accounts import ClausesOf, account_for, without_echoes
from compare_ppl.trends.changes import Change, find_changes
from compare_ppl.trends.dated import Dated
from compare_ppl.trends.fitting import fit_paths
from compare_ppl.trends.periods import Calendar
from compare_ppl.trends.scores import WholeScores, with_interval
from compare_ppl.trends.search import ALL_PRODUCTS, SHARED
from compare_ppl.trends.spans import span_warning

if TYPE_CHECKING:
    from xarray import Dataset


@dataclass(frozen=True, eq=False)
class Trends(Record):
    """Each product's path through time, and the clear changes. Only the fields are saved."""

    kind = "trends"

    entities: tuple[str, ...]
    aspects: tuple[str, ...]
    period: str  # "week", "month", "quarter" or "year"
    starts: np.ndarray  # each period's first day, as ISO text
    score: np.ndarray  # [aspect, period, entity]
    spread: np.ndarray  # the posterior standard deviation of `score`
    reviews: np.ndarray  # [period, entity]
    shared: np.ndarray  # [aspect, period], the part of `score` that all products share
    found: pd.DataFrame  # `changes` without their accounts
    accounts: pd.DataFrame  # as `account_for` describes
    span_warning: str | None

    @cached_property
    def covered(self) -> np.ndarray:
        """``[period, entity]``: from each product's first review to its last."""
        seen = np.cumsum(self.reviews, axis=0)
        return (seen > 0) & (seen - self.reviews < seen[-1])

    @property
    def table(self) -> pd.DataFrame:
        """The table of ``trends.csv``."""
        entity, period = np.nonzero(self.covered.T)
        aspect = np.repeat(np.arange(len(self.aspects)), len(entity))
        entity, period = np.tile(entity, len(self.aspects)), np.tile(period, len(self.aspects))
        cell = aspect, period, entity
        return pd.DataFrame(
            {
                "aspect": pd.array(self.aspects, dtype="str").take(aspect),
                "entity": pd.array(self.entities, dtype="str").take(entity),
                "period": pd.array(self.starts, dtype="str").take(period),
                **with_interval(self.score[cell], self.spread[cell]),
                "reviews": self.reviews[period, entity].astype(int),
            }
        )

    @cached_property
    def changes(self) -> pd.DataFrame:
        """The table of ``changes.csv``: overall changes first, and the largest first."""
        return self.found.assign(**wording.account_columns(self.accounts, len(self.found)))

    def findings(self, most: int = 3, entity: str | None = None) -> list[str]:
        """The `most` important changes in plain words, or a sentence that there are none."""
        return wording.change_sentences(self.found, self.accounts, self.period, most, entity)

    def to_dataset(self) -> "Dataset":
        """The paths along the axis `time`. A score is NaN outside its product's span."""
        import xarray

        axes = ("aspect", "time", "entity")
        scores = with_interval(np.where(self.covered, self.score, np.nan), self.spread)
        return xarray.Dataset(
            {name: (axes, values) for name, values in scores.items()}
            | {"shared": (axes[:2], self.shared), "reviews": (axes[1:], self.reviews)},
            {
                "aspect": list(self.aspects),
                "time": self.starts.astype("datetime64[ns]"),
                "entity": list(self.entities),
            },
            {"period": self.period},
        ).transpose("time", "entity", "aspect")


def fit_trends(dated: Dated, scores: WholeScores, clauses_of: ClausesOf | None = None) -> Trends:
    """Follow the scores through time. `clauses_of` gives the text that explains a change."""
    calendar, period = dated.calendar, dated.period
    paths = [fit_paths(dated.cells(each), calendar.season, dated.unit) for each in dated.columns]
    changes = find_changes(dated, paths) if len(calendar.starts) > 1 else []
    changes.sort(key=lambda change: (change.column > 0, -abs(change.cut.change)))
    sides = [_sides(change, dated) for change in changes]
    found = _table(changes, sides, scores, calendar)
    accounts = account_for(found, sides, clauses_of)
    if clauses_of is not None:
        found, accounts = without_echoes(found, accounts)
    reviews = np.zeros(paths[0].mean.shape, np.int32)
    np.add.at(reviews, (period, dated.product), 1)
    return Trends(
        entities=scores.entities,
        aspects=scores.aspects,
        period=calendar.period,
        starts=np.datetime_as_string(calendar.starts),
        score=(scores.mean[:, None] + [path.mean for path in paths]).astype(np.float32),
        spread=np.sqrt(scores.variance[:, None] + [path.variance for path in paths], dtype="f4"),
        reviews=reviews,
        shared=np.array([path.shared.mean - path.shared.mean[period].mean() for path in paths]),
        found=found,
        accounts=accounts,
        span_warning=span_warning(dated.day, dated.product, scores.entities),
    )


def _sides(change: Change, dated: Dated) -> tuple[np.ndarray, np.ndarray]:
    """The reviews at the old level and at the new one."""
    rows, period = dated.rows, dated.period
    if change.product != SHARED:
        own = slice(*np.searchsorted(dated.product, [change.product, change.product + 1]))
        rows, period = rows[own], period[own]
    start, at, stop = change.cut[:3]
    return rows[(start <= period) & (period < at)], rows[(at <= period) & (period < stop)]


def _table(
    changes: list[Change],
    sides: list[tuple[np.ndarray, np.ndarray]],
    scores: WholeScores,
    calendar: Calendar,
) -> pd.DataFrame:
    days = np.datetime_as_string(calendar.starts)
    types = {"entity": "str", "aspect": "str", "date": "str", "change": float}
    types |= {"probability": float, "scope": "str", "pace": "str", "earliest": "str"}
    types |= {"latest": "str", "reviews_before": int, "reviews_after": int}
    records = [
        (
            ALL_PRODUCTS if product == SHARED else scores.entities[product],
            scores.aspects[column],
            days[cut.at],
            cut.change,
            probability,
            "shared" if product == SHARED else "own",
            "gradual" if cut.gradual else "sudden",
            days[cut.earliest],
            days[cut.latest],
            *map(len, side),
        )
        for (product, column, cut, probability), side in zip(changes, sides, strict=True)
    ]
    return pd.DataFrame(records, columns=list(types)).astype(types)
