"""The ranking of each group on each aspect, and the answer that it supports."""

from dataclasses import dataclass
from typing import Literal, NamedTuple

import numpy as np

from compare_ppl.ranking.fitted import Fit, Leaderboard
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
_AHEAD = 60  # percent
_GLANCE_ROWS = 12


class Row(NamedTuple):
    """One entity in a ranking.

    Attributes:
        side: "above" or "below" if it is clearly so of its group's average, or else "".
    """

    entity: int
    rank: int
    score: float
    low: float
    high: float
    comparisons: int
    side: str

    @property
    def thin(self) -> bool:
        """Whether it has too few comparisons to back a claim."""
        return self.comparisons < FEWEST_COMPARISONS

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
    """Who leads a group. Only entities with enough comparisons appear in it.

    Attributes:
        contenders: the likeliest leaders.
        named: the fewest of them that probably hold the best; none if there are no such.
        chance: that one of the `named` is the best, in whole percent.
        above: those clearly above the group's average, best first.
        below: those clearly below it, worst first.
    """

    contenders: list[Contender]
    named: list[int]
    chance: int
    above: list[int]
    below: list[int]

    @property
    def strength(self) -> Literal["clear", "likely", "ahead", "close", "good", "unknown"]:
        """The strongest claim that holds."""
        if len(self.named) == 1:
            return "clear" if self.chance >= CLEAR else "likely"
        if self.named:
            return "ahead" if self.contenders[0].chance >= _AHEAD else "close"
        return "good" if self.above else "unknown"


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


def _sides(scale: Leaderboard, members: np.ndarray) -> np.ndarray:
    """`Row.side` for each of the `members`."""
    above = percent_above(scale.draws.T[members], 0.0)
    solid = scale.comparisons[members] >= FEWEST_COMPARISONS
    return np.select([~solid, above >= CLEAR, above <= 100 - CLEAR], ["", "above", "below"], "")


def _answer(scale: Leaderboard, members: np.ndarray, side: np.ndarray) -> Answer:
    solid = scale.comparisons[members] >= FEWEST_COMPARISONS
    if solid.sum() < 2:
        return Answer([], [], 0, [], [])
    chance = chance_of_best(scale.draws.T[members])
    order = np.argsort(-chance, kind="stable")
    order = order[solid[order]][:_CONTENDERS]
    # Naming more than half of a group would say next to nothing.
    totals = np.rint(100 * np.cumsum(chance[order]))[: len(members) // 2]
    count = int(np.argmax(totals >= LIKELY)) + 1 if totals[-1] >= LIKELY else 0
    return Answer(
        contenders=[Contender(int(members[i]), round(100 * chance[i])) for i in order],
        named=members[order[:count]].tolist(),
        chance=int(totals[count - 1]) if count else 0,
        above=members[side == "above"].tolist(),
        below=members[side == "below"][::-1].tolist(),
    )


def _rows(
    scale: Leaderboard, members: np.ndarray, figures: np.ndarray, side: np.ndarray
) -> list[Row]:
    """The first of the `members`, as many as have `figures`."""
    columns = members, np.arange(len(members)) + 1, *figures.T, scale.comparisons[members], side
    lists = (column[: len(figures)].tolist() for column in columns)
    return list(map(Row._make, zip(*lists, strict=True)))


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
            members = entity[part]
            side = _sides(scale, members)
            standing = Standing(
                number=len(standings),
                aspect=aspect,
                group=int(group[part[0]]) if scale.group.any() else None,
                size=len(part),
                comparisons=round(scale.comparisons[members].sum() / 2),
                rows=_rows(scale, members, figures[top], side),
                answer=_answer(scale, members, side) if number < answers else None,
            )
            standings.append(standing)
    return standings


def at_a_glance(standings: list[Standing]) -> tuple[list[str], dict[int, list[Row | None]]]:
    """The aspects, and the row on each, or None, of the overall leaders and the most compared.

    Each aspect shows one group only, since ranks in two groups do not compare.
    """
    overall = standings[0].rows
    by_interest = sorted(overall, key=lambda row: (row.rank > _GLANCE_ROWS // 2, -row.comparisons))
    leaders = [row.entity for row in sorted(by_interest[:_GLANCE_ROWS], key=lambda row: row.rank)]
    columns: dict[str, dict[int, Row]] = {}
    for standing in standings:
        rows = {row.entity: row for row in standing.rows}
        if not rows.keys().isdisjoint(leaders):
            columns.setdefault(standing.aspect, rows)
    return list(columns), {one: [rows.get(one) for rows in columns.values()] for one in leaders}
