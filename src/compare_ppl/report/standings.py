"""The ranking of each group on each aspect, and the answer that it supports."""

from dataclasses import dataclass
from typing import Literal, NamedTuple

import numpy as np

from compare_ppl.report.certainty import CLEAR, LIKELY, chance_of_best
from compare_ppl.report.figures import Figures

_ROWS_IN_ALL, _ROWS_IN_A_GROUP, _FEWEST_ROWS = 3000, 500, 10
_MOST_GROUPS = 50  # on one aspect
_ANSWERS = 6  # further groups get an answer at the top while there are fewer than this
_CLOSE = 10  # the chance of being the best, in percent, from which a rival is close behind
_GLANCE_ROWS = 10


class Answer(NamedTuple):
    """Who leads a group. The `leader` is always the entity that is listed first.

    Attributes:
        chance: that the leader is the best, in whole percent.
        close: up to two others that may well be the best, in the order of the ranking.
        last: the entity that is listed last, if it is clearly below average.
    """

    leader: int
    strength: Literal["clear", "likely", "open", "unknown"]
    chance: int
    close: list[int]
    last: int | None

    @property
    def is_settled(self) -> bool:
        return self.strength in ("clear", "likely")


@dataclass(frozen=True)
class Standing:
    """One group on one scale.

    Attributes:
        group: counts from 1, and is None where it is the only one.
        rows: the best of its `size` entities.
        answer: None for a group too small for the top of the page.
    """

    scale: int
    group: int | None
    size: int
    rows: list[int]
    answer: Answer | None


def _answer(figures: Figures, scale: int, members: np.ndarray) -> Answer:
    draws = list(figures.fit.scales.values())[scale].draws
    chance = np.rint(100 * chance_of_best(draws.T[members])).astype(int)
    solid, leader = ~figures.thin[scale, members], int(members[0])
    last = int(members[-1]) if figures.side[scale, members[-1]] < 0 else None
    if not solid[0] or solid.sum() < 2:
        return Answer(leader, "unknown", int(chance[0]), [], last)
    if chance[0] >= LIKELY:
        return Answer(leader, "clear" if chance[0] >= CLEAR else "likely", int(chance[0]), [], last)
    close = members[solid & (chance >= _CLOSE) & (members != leader)]
    return Answer(leader, "open", int(chance[0]), close[:2].tolist(), last)


def find_standings(figures: Figures) -> list[Standing]:
    """The rows of `Fit.rankings` that fit on a page, by scale and then by group."""
    budget = max(_ROWS_IN_ALL // len(figures.aspects), _FEWEST_ROWS)
    answers = max(_ANSWERS // len(figures.aspects), 1)
    standings = []
    for scale, group in enumerate(figures.group):
        numbers = np.unique(group[figures.rank[scale] > 0])
        numbers = numbers[: min(budget // _FEWEST_ROWS, _MOST_GROUPS)].tolist()
        groups, left = [figures.in_order(scale, number) for number in numbers], budget
        for place, (number, members) in enumerate(zip(numbers, groups, strict=True)):
            reserved = sum(min(len(later), _FEWEST_ROWS) for later in groups[place + 1 :])
            rows = members[: min(left - reserved, _ROWS_IN_A_GROUP)].tolist()
            left -= len(rows)
            answer = _answer(figures, scale, members) if place < answers else None
            label = number + 1 if group.any() else None
            standings.append(Standing(scale, label, len(members), rows, answer))
    return standings


def at_a_glance(figures: Figures, focus: int | None) -> list[int]:
    """A few entities of the largest group, in order: its leaders, the most discussed, the focus."""
    members = figures.in_order(0)
    follows = np.arange(len(members)) >= _GLANCE_ROWS // 2
    order = np.lexsort((-figures.mentions[0, members], follows, members != focus))
    return members[np.sort(order[:_GLANCE_ROWS])].tolist()


def by_interest(figures: Figures, standings: list[Standing], wanted: list[int]) -> np.ndarray:
    """All entities: the `wanted`, those in an answer, then the best and the most discussed."""
    place = np.argsort(np.argsort(-figures.mentions[0], kind="stable"))
    for standing in standings:
        np.minimum.at(place, standing.rows, np.arange(len(standing.rows)))
        if answer := standing.answer:
            named = (answer.leader, *answer.close, answer.last)
            place[[one for one in named if one is not None]] = -1
    first = list(dict.fromkeys(wanted))
    place[first] = np.arange(len(first)) - len(first) - 1
    return np.argsort(place, kind="stable")
