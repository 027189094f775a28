"""Which products a page has room for."""

import math
from typing import NamedTuple

import numpy as np

from compare_ppl.summaries.figures import Figures
from compare_ppl.summaries.verdicts import Lead, Verdicts

_ROWS_IN_ALL, _ROWS_IN_A_GROUP, _FEWEST_ROWS = 2000, 500, 10
_MOST_GROUPS = 50  # on one aspect
_MAIN = 6  # further groups stand at the top while there are fewer rankings than this
_GLANCE = 10
_MOST_PROBABILITIES = 500_000  # pairs times scales; each takes a byte
_MOST_WORK = 300_000_000  # the same times draws
_MOST_QUOTED, _FEWEST_QUOTED = 1200, 20  # entities times scales, and the least entities


class Board(NamedTuple):
    """The ranking of one group on one scale.

    Attributes:
        group: counts from 1, and is None where it is the only one.
        rows: the best of its `size` entities.
        is_main: False for a group too small for the top of the page; it has no `lead`.
    """

    scale: int
    group: int | None
    size: int
    rows: list[int]
    is_main: bool
    lead: Lead | None


def boards(verdicts: Verdicts) -> list[Board]:
    """The rows of ``rankings.csv`` that fit on a page, by scale and then by group."""
    figures, found = verdicts.figures, []
    budget = max(_ROWS_IN_ALL // len(figures.aspects), _FEWEST_ROWS)
    main = max(_MAIN // len(figures.aspects), 1)
    entities, scales = figures.cells
    for scale, group in enumerate(figures.group.T):
        numbers = np.unique(group[entities[scales == scale]])
        numbers = numbers[: min(budget // _FEWEST_ROWS, _MOST_GROUPS)].tolist()
        for place, number in enumerate(numbers):
            members, is_main = figures.in_order(scale, number), place < main
            room = min(budget // len(numbers[:main]), _ROWS_IN_A_GROUP) if is_main else _FEWEST_ROWS
            lead = verdicts.lead(scale, number) if is_main else None
            label = number + 1 if group.any() else None
            found.append(Board(scale, label, len(members), members[:room].tolist(), is_main, lead))
    return found


def at_a_glance(figures: Figures, focus: int | None) -> list[int]:
    """A few entities of the largest group, in order: its leaders, the most discussed, the focus."""
    members = figures.in_order(0)
    follows = np.arange(len(members)) >= _GLANCE // 2
    order = np.lexsort((-figures.mentions[members, 0], follows, members != focus))
    return members[np.sort(order[:_GLANCE])].tolist()


def by_interest(figures: Figures, shown: list[Board], wanted: list[int]) -> np.ndarray:
    """All entities: the `wanted`, those in a verdict, then the best and the most discussed."""
    place = np.argsort(np.argsort(-figures.mentions[:, 0], kind="stable"))
    for board in shown:
        np.minimum.at(place, board.rows, np.arange(len(board.rows)))
        if lead := board.lead:
            place[[one for one in (lead.leader, *lead.close, lead.last) if one is not None]] = -1
    first = list(dict.fromkeys(wanted))
    place[first] = np.arange(len(first)) - len(first) - 1
    return np.argsort(place, kind="stable")


def most_offered(figures: Figures) -> int:
    """How many entities the page has room and time to give in full."""
    scales, draws = len(figures.aspects), figures.draws(0).shape[1]
    most = max(math.isqrt(2 * min(_MOST_PROBABILITIES, _MOST_WORK // draws) // scales), 2)
    if figures.fit.reviews:
        most = min(most, max(_MOST_QUOTED // scales, _FEWEST_QUOTED))
    return min(most, len(figures.names))
