"""`trends_of` and its result: the scores through time, and their clear changes."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from compare_ppl.files.records import Record
from compare_ppl.readers.evidence import Reviews
from compare_ppl.trends import wording
from compare_ppl.trends.causes import explanations
from compare_ppl.trends.changes import Change, find_changes
from compare_ppl.trends.design import Design
from compare_ppl.trends.periods import Calendar, last_day
from compare_ppl.trends.scores import Levels, with_interval
from compare_ppl.trends.search import ALL_PRODUCTS, SHARED, centred
from compare_ppl.trends.solver import Effects

if TYPE_CHECKING:
    from xarray import Dataset

_SLIGHT = 0.1  # of the usual period's weight
_FIRST: dict[str, Any] = {"entity": "str", "aspect": "str", "date": "str", "change": float}
_FIRST |= {"probability": float, "scope": "str", "pace": "str", "earliest": "str", "latest": "str"}
_FIRST |= {"reviews_before": int, "reviews_after": int}
_LAST: dict[str, Any] = {"since": "str", "until": "str", "stars_before": float}
_LAST |= {"stars_after": float, "explained_by": "str", "cause": "str", "event": int}


@dataclass(frozen=True, eq=False)
class Trends(Record):
    """Each product's path through time, and the clear changes. Only the fields are saved.

    Attributes:
        period: "week", "month", "quarter" or "year".
        starts: each period's first day, as ISO text.
        score: ``[aspect, period, entity]``, and `spread` its posterior standard deviation.
        reviews: ``[period, entity]``.
        shared: ``[aspect, period]``, the part of `score` that all products share.
        found: `changes` without their accounts.
        accounts: as `summaries.changes.account_for` describes.
        span_warning: a sentence, if the products were reviewed at very different times.
        mix: the periods' weights in the ranking. None if a release saved it, which had none.
        points: as `summaries.changes.point_trends` describes.
        counts: further columns of `table`, shaped as `score` is.
    """

    kind = "trends"

    entities: tuple[str, ...]
    aspects: tuple[str, ...]
    period: str
    starts: np.ndarray
    score: np.ndarray
    spread: np.ndarray
    reviews: np.ndarray
    shared: np.ndarray
    found: pd.DataFrame
    accounts: pd.DataFrame = field(default_factory=lambda: wording.accounts_table([]))
    span_warning: str | None = None
    mix: np.ndarray | None = None
    points: pd.DataFrame | None = None
    counts: dict[str, np.ndarray] = field(default_factory=dict)

    @cached_property
    def covered(self) -> np.ndarray:
        """``[period, entity]``: from each product's first review to its last."""
        seen = np.cumsum(self.reviews, axis=0)
        return (seen > 0) & (seen - self.reviews < seen[-1])

    @property
    def span(self) -> tuple[str, str]:
        """The first and last day that the ranking speaks for."""
        first, last = (0, -1) if self.mix is None else _span(self.mix)
        return str(self.starts[first]), last_day(self.starts[last], self.period)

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
                **{name: count[cell].astype(int) for name, count in self.counts.items()},
            }
        )

    @cached_property
    def changes(self) -> pd.DataFrame:
        """The table of ``changes.csv``: overall changes first, and the largest first."""
        accounts = wording.account_columns(self.accounts, len(self.found))
        last = self.found.filter(list(_LAST))
        return self.found[list(_FIRST)].assign(**accounts).join(last)

    @cached_property
    def events(self) -> pd.DataFrame:
        """The leading row of `found` for each event, in order of date."""
        same = ["event"] if "event" in self.found else ["entity", "date"]
        leading = self.found.drop_duplicates(same).sort_values("date", kind="stable")
        return leading.assign(**{name: None for name in _LAST if name not in leading})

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


def trends_of(
    reviews: Reviews,
    calendar: Calendar,
    design: Design,
    effects: list[Effects],
    levels: Levels,
    counts: dict[str, np.ndarray],
) -> Trends:
    """Follow the scores through time. Each of `counts`, ``[review, column]``, is summed too."""
    term, shape = design.term, (len(calendar.starts), len(levels.entities))
    dated = term.group[:, 0] >= 0
    cell, mix = (term.group[:, 0] * shape[1] + term.entity)[dated], term.factors[0].mix

    def total(values: np.ndarray) -> np.ndarray:
        sums = np.bincount(cell, values[design.rows[dated]], shape[0] * shape[1])
        return sums.reshape(shape).astype(np.int32)

    deviation, variance = (
        np.array([getattr(each, name).T for each in effects], "f4")
        for name in ("deviation", "variance")
    )
    assert mix is not None
    starts, count = np.datetime_as_string(calendar.starts), total(np.ones(len(reviews)))
    return Trends(
        entities=levels.entities,
        aspects=levels.aspects,
        period=calendar.period,
        starts=starts,
        score=levels.mean.T[:, None].astype("f4") + deviation,
        spread=np.sqrt(levels.variance.T[:, None].astype("f4") + variance),
        reviews=count,
        shared=np.array([each.shared - mix @ each.shared for each in effects]),
        found=_found(reviews, calendar, design, effects, levels),
        span_warning=wording.span_warning(count, _span(mix), calendar, levels.entities),
        mix=mix,
        counts={name: np.array(list(map(total, each.T))) for name, each in counts.items()},
    )


def _span(mix: np.ndarray) -> tuple[int, int]:
    """The first and last period, leaving out ends that weigh next to nothing."""
    return tuple(np.flatnonzero(mix >= _SLIGHT * (mix @ mix))[[0, -1]].tolist())


def _found(
    reviews: Reviews, calendar: Calendar, design: Design, effects: list[Effects], levels: Levels
) -> pd.DataFrame:
    term, days, records = design.term, np.datetime_as_string(calendar.starts), []
    changes, searched = find_changes(design, effects), design.searched
    traits = {name: each for name, each in reviews.traits.items() if name not in reviews.adjusted}
    assert reviews.dates is not None
    events = _events(changes, design)
    for (product, column, cut, probability), event in zip(changes, events, strict=True):
        ends = [0, len(levels.entities)] if product == SHARED else [product, product + 1]
        own = np.arange(*np.searchsorted(term.entity, ends))
        sides = [own[side] for side in cut.sides(term.group[own, 0])]
        both = np.concatenate(sides)
        both = both[searched[both] & np.isfinite(effects[column].adjusted[both])]
        values = centred(effects[column].adjusted[both], term.entity[both])
        is_after = term.group[both, 0] >= cut.at
        records.append(
            (
                ALL_PRODUCTS if product == SHARED else levels.entities[product],
                levels.aspects[column],
                days[cut.at],
                cut.change,
                probability,
                "shared" if product == SHARED else "own",
                "gradual" if cut.gradual else "sudden",
                days[cut.earliest],
                days[cut.latest],
                *map(len, sides),
                days[cut.start],
                last_day(days[cut.stop - 1], calendar.period),
                *(pd.Series(reviews.stars[design.rows[side]]).mean() for side in sides),
                *explanations(traits, reviews.dates, design.rows[both], values, is_after),
                event,
            )
        )
    found = pd.DataFrame(records, columns=[*_FIRST, *_LAST]).astype(_FIRST | _LAST)
    # What accounts for an event's leading change accounts for the aspects that moved with it.
    leading = found.loc[found["event"]].set_axis(found.index)
    explained = leading["explained_by"].where(leading["explained_by"] != "", found["explained_by"])
    cause = leading["cause"].where(leading["pace"] == "sudden", "")
    in_order = leading.groupby(["date", "event"]).ngroup().astype(int) + 1
    return found.assign(explained_by=explained, cause=cause, event=in_order)


def _events(changes: list[Change], design: Design) -> list[int]:
    """For each change, an earlier one of its product that goes the same way at about that time."""
    leading: dict[tuple[int, bool], list[int]] = {}
    events = []
    for number, (product, column, cut, _) in enumerate(changes):
        whose = SHARED if product == SHARED else design.family[product]
        earlier = leading.setdefault((whose, cut.change > 0), [])
        together = (
            other
            for other in earlier
            if changes[other][:2] != (product, column)
            and changes[other].cut.earliest <= cut.latest + 1
            and cut.earliest <= changes[other].cut.latest + 1
        )
        events.append(min(together, key=lambda n: abs(changes[n].cut.at - cut.at), default=number))
        earlier += [number] * (events[-1] == number)
    return events
