"""The ranking of each group on each aspect, and the answer that it supports."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal, NamedTuple

import numpy as np

from compare_ppl.ranking.fitted import Fit, Scale
from compare_ppl.report.certainty import (
    CLEAR,
    FEWEST_COMPARISONS,
    LIKELY,
    chance_of_best,
    percent_above,
)
from compare_ppl.report.wording import shorten, signed

_ROWS_IN_ALL, _ROWS_IN_A_GROUP, _FEWEST_ROWS = 3000, 500, 10
_MOST_GROUPS = 50  # on one aspect
_ANSWERS = 6  # further groups get an answer at the top while there are fewer than this
_CONTENDERS = 3
_GLANCE_ROWS = 10


class Row(NamedTuple):
    """One entity in a ranking.

    Attributes:
        thin: whether it has too few comparisons to back a claim.
        side: "above" or "below" if it is clearly so of its group's average, or else "".
    """

    entity: int
    rank: int
    score: float
    low: float
    high: float
    comparisons: int
    thin: bool
    side: str

    @property
    def interval(self) -> str:
        return f"{signed(self.low)} to {signed(self.high)}"

    def position(self, reach: float) -> str:
        """The interval as CSS properties, on an axis from -`reach` to `reach`."""
        low, at, high = (50 + 48 * value / reach for value in (self.low, self.score, self.high))
        return f"--low:{low:.1f}%;--at:{at:.1f}%;--high:{high:.1f}%"


class Contender(NamedTuple):
    """An entity, and its probability in whole percent of being the best of its group."""

    entity: int
    chance: int


@dataclass(frozen=True)
class Answer:
    """Who leads a group.

    Attributes:
        strength: "close" if only the `named` together are likely to hold the best.
        chance: that one of the `named` is the best, in whole percent.
        contenders: the likeliest leaders among those with enough comparisons.
        beaten: how many others the likeliest leader is clearly better than.
    """

    strength: Literal["clear", "likely", "close", "unknown"]
    named: list[int]
    chance: int
    contenders: list[Contender]
    beaten: int


@dataclass(frozen=True)
class Standing:
    """One group on one aspect.

    Attributes:
        number: its place among all standings.
        group: None where it is the only one.
        rows: the best of its `size` entities.
        answer: None for a group too small for the top of the page.
    """

    number: int
    aspect: str
    group: int | None
    size: int
    comparisons: int
    rows: list[Row]
    answer: Answer | None

    @property
    def title(self) -> str:
        return shorten(self.aspect) + (f", group {self.group}" if self.group else "")


def _answer(scale: Scale, members: np.ndarray) -> Answer:
    scores = scale.draws.T[members]
    solid = scale.comparisons[members] >= FEWEST_COMPARISONS
    chance = chance_of_best(scores)
    order = np.argsort(-chance, kind="stable")
    order = order[solid[order]][:_CONTENDERS]
    if solid.sum() < 2:
        return Answer("unknown", [], 0, [], 0)
    contenders = [Contender(int(members[i]), round(100 * chance[i])) for i in order]
    beaten = int(np.sum(percent_above(scores[order[0]], scores[solid]) >= CLEAR))
    # Naming more than half of a group would say next to nothing.
    for count in range(1, min(len(order), len(members) // 2) + 1):
        if (total := round(100 * chance[order[:count]].sum())) >= LIKELY:
            named = members[order[:count]].tolist()
            if count > 1:
                return Answer("close", named, total, contenders, beaten)
            return Answer("clear" if total >= CLEAR else "likely", named, total, contenders, beaten)
    return Answer("unknown", [], 0, contenders, beaten)


def _rows(scale: Scale, members: np.ndarray, figures: np.ndarray) -> Iterator[Row]:
    above = percent_above(scale.draws.T[members], 0.0).tolist()
    for place, (entity, (score, low, high)) in enumerate(
        zip(members.tolist(), figures.tolist(), strict=True)
    ):
        comparisons = int(scale.comparisons[entity])
        thin = comparisons < FEWEST_COMPARISONS
        is_clear = not thin and max(above[place], 100 - above[place]) >= CLEAR
        side = "" if not is_clear else "above" if above[place] > 50 else "below"
        yield Row(entity, place + 1, score, low, high, comparisons, thin, side)


def find_standings(fit: Fit) -> list[Standing]:
    """The rows of `Fit.rankings` that fit on a page, by aspect and then by group."""
    table = fit.rankings
    numbers = {name: number for number, name in enumerate(fit.problem.table.entities)}
    entity = np.array([numbers[name] for name in table["entity"].tolist()])
    figures = table[["score", "score_low", "score_high"]].to_numpy()
    group, places = table["group"].to_numpy(), table.groupby("aspect").indices
    budget = max(_ROWS_IN_ALL // len(fit.scales), _FEWEST_ROWS)
    answers = max(_ANSWERS // len(fit.scales), 1)
    standings: list[Standing] = []
    for aspect, scale in fit.scales.items():
        if aspect not in places:
            continue
        parts = np.split(places[aspect], np.flatnonzero(np.diff(group[places[aspect]])) + 1)
        shown = parts[: min(budget // _FEWEST_ROWS, _MOST_GROUPS)]
        left = budget
        for number, part in enumerate(shown):
            reserved = sum(min(len(later), _FEWEST_ROWS) for later in shown[number + 1 :])
            top = part[: min(left - reserved, _ROWS_IN_A_GROUP)]
            left -= len(top)
            standing = Standing(
                number=len(standings),
                aspect=aspect,
                group=int(group[part[0]]) if scale.group.any() else None,
                size=len(part),
                comparisons=round(scale.comparisons[entity[part]].sum() / 2),
                rows=list(_rows(scale, entity[top], figures[top])),
                answer=_answer(scale, entity[part]) if number < answers else None,
            )
            standings.append(standing)
    return standings


def at_a_glance(standings: list[Standing]) -> tuple[list[str], dict[int, list[Row | None]]]:
    """The aspects, and the overall leaders' row on each. None where there is none to show.

    Each aspect shows one group only, since ranks in two groups do not compare.
    """
    leaders = [row.entity for row in standings[0].rows[:_GLANCE_ROWS]]
    columns: dict[str, dict[int, Row]] = {}
    for standing in standings:
        rows = {row.entity: row for row in standing.rows}
        if not rows.keys().isdisjoint(leaders):
            columns.setdefault(standing.aspect, rows)
    return list(columns), {one: [rows.get(one) for rows in columns.values()] for one in leaders}
