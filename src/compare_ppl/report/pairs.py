"""The data of the head-to-head view, cut to a size that a browser opens at once."""

import math
from typing import Any, NamedTuple

import numpy as np

from compare_ppl.ranking.fitted import Fit, Leaderboard
from compare_ppl.report.certainty import LEANING, percent_above
from compare_ppl.report.quotes import comparison_quotes

_MOST_PROBABILITIES = 500_000  # pairs times scales; each takes a byte
_MOST_WORK = 300_000_000  # the same times draws
_MOST_TALLIES = 40_000  # pairs compared directly, times aspects


class Direct(NamedTuple):
    """The comparisons among the first `offered` entities of the page.

    A pair is ``high > low`` in the page's order, and is seen from `high`. A cell is a pair on a
    scale, numbered ``(high * (high - 1) / 2 + low) * scales + scale``.

    Attributes:
        tallies: a cell, and its counts of three sides: for `high`, for `low`, and neither.
        quotes: a cell, a side, the entity mentioned first, and then the fields of a `Quote`.
    """

    offered: int
    tallies: list[list[int]]
    quotes: list[list[Any]]


def times_said(fit: Fit) -> np.ndarray:
    """How often each usable row counts."""
    return fit.counted * (1 if fit.comparisons.counts is None else fit.comparisons.counts)


def _scale_of_rows(fit: Fit) -> np.ndarray:
    scales = list(fit.scales)
    numbers = np.array([scales.index(name) for name in fit.evidence.aspects])
    return numbers[fit.aspect_probability.argmax(axis=1)]


def _side(favours: np.ndarray) -> np.ndarray:
    return np.select([favours >= LEANING, favours <= 1 - LEANING], [0, 1], 2)


def records(fit: Fit) -> np.ndarray:
    """``[2, scale, entity]``: the comparisons won and lost against anyone. Scale 0 has them all."""
    table, side, scales = fit.comparisons, _side(fit.first_wins), len(fit.scales)
    entities, scale, times = len(table.entities), _scale_of_rows(fit), times_said(fit)
    counts = np.zeros(3 * scales * entities)
    for entity, result in ((table.first, side), (table.second, np.array([1, 0, 2])[side])):
        counts += np.bincount((result * scales + scale) * entities + entity, times, len(counts))
    found = counts.reshape(3, scales, -1)[:2].astype(int)
    found[:, 0] = found.sum(axis=1)
    return found


def most_offered(fit: Fit) -> int:
    """How many entities' pairs the page has room and time for."""
    draws = len(next(iter(fit.scales.values())).draws)
    pairs = min(_MOST_PROBABILITIES, _MOST_WORK // draws) // len(fit.scales)
    return min(len(fit.entities), max(math.isqrt(2 * pairs), 2))


def pair_percents(scale: Leaderboard, entities: np.ndarray) -> np.ndarray:
    """`percent_above` for each of the `entities` against each; 50 for a pair in two groups."""
    scores, group = scale.draws.T[entities], scale.group[entities]
    table = np.full((len(entities), len(entities)), 50, np.uint8)
    for number in np.unique(group):
        members = np.flatnonzero(group == number)
        own = scores[members]
        for place in range(1, len(members)):
            above = percent_above(own[place], own[:place])
            table[members[place], members[:place]] = above
            table[members[:place], members[place]] = 100 - above
    return table


def direct_comparisons(fit: Fit, order: np.ndarray, count: int) -> Direct:
    """Tallies and sentences for the first `count` entities in `order`, or for as many as fit."""
    table, scales, place = fit.comparisons, len(fit.scales), np.argsort(order)
    among = (place[table.first] < count) & (place[table.second] < count)
    rows = np.flatnonzero(fit.counted & among)
    first, second = place[table.first[rows]], place[table.second[rows]]
    high, low = np.maximum(first, second), np.minimum(first, second)
    cell = (high * (high - 1) // 2 + low) * scales + _scale_of_rows(fit)[rows]
    side = _side(np.where(first == high, fit.first_wins[rows], 1 - fit.first_wins[rows]))

    slot = cell * 3 + side
    said = np.bincount(slot, times_said(fit)[rows], 3 * math.comb(count, 2) * scales)
    tally = said.astype(int).reshape(-1, 3)
    cells = np.flatnonzero(tally.any(axis=1))
    if len(cells) > _MOST_TALLIES:  # cells are in order of `high`, so the last entities go
        count = int(high[cell >= cells[_MOST_TALLIES]].min())
        cells = cells[cells < math.comb(count, 2) * scales]
    kept = np.flatnonzero(high < count)
    heads = np.column_stack([cell, side, first])[kept]
    quotes = comparison_quotes(fit, rows[kept], slot[kept])
    return Direct(
        count,
        np.column_stack([cells, tally[cells]]).tolist(),
        [[*heads[number].tolist(), *quote] for number, quote in quotes.items()],
    )
