"""The data of the head-to-head view, cut to a size that a browser opens at once."""

import base64
import math
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from compare_ppl.ranking.fitted import Fit, Leaderboard
from compare_ppl.readers.guidance import OVERALL
from compare_ppl.report.certainty import CLEAR, FEWEST_COMPARISONS, LIKELY, percent_above
from compare_ppl.report.quotes import MOST_QUOTES, quote_rows
from compare_ppl.report.standings import Standing
from compare_ppl.report.wording import shorten

_MOST_PROBABILITIES = 500_000  # pairs times scales; each takes a byte
_MOST_WORK = 300_000_000  # the same times draws
_MOST_TALLIES = 40_000  # pairs compared directly, times aspects
_LEANING = 0.6  # the probability from which a sentence is said to favour one side


class HeadToHead(NamedTuple):
    """What the page's script reads, and how much of the fit that is.

    Attributes:
        entities: those on offer; `data` numbers them by their place here.
        comparisons: how many compare two of those.
        quotes: how many of those are quoted.
    """

    data: dict[str, Any]
    entities: list[int]
    comparisons: int
    quotes: int


def _by_interest(fit: Fit, standings: list[Standing]) -> np.ndarray:
    """All entities: the named leaders, then the best ranked and the most compared in turn."""
    overall = fit.scales[OVERALL]
    place = np.argsort(np.argsort(-overall.comparisons, kind="stable"))
    for standing in standings:
        np.minimum.at(place, [row.entity for row in standing.rows], np.arange(len(standing.rows)))
        if standing.answer:
            place[[one.entity for one in standing.answer.contenders]] = -1
    return np.argsort(place, kind="stable")


def _pair_percents(scale: Leaderboard, entities: np.ndarray) -> np.ndarray:
    """`percent_above` for each entity against each earlier one; 0 for a pair in two groups."""
    scores, group = scale.draws.T[entities], scale.group[entities]
    table = np.zeros((len(entities), len(entities)), np.uint8)
    for number in np.unique(group):
        members = np.flatnonzero(group == number)
        own = scores[members]
        for place in range(1, len(members)):
            table[members[place], members[:place]] = percent_above(own[place], own[:place])
    return table[np.tril_indices(len(entities), -1)]


def _cells_among(entities: int, scales: int) -> int:
    return math.comb(entities, 2) * scales


def _scale_data(name: str, scale: Leaderboard, entities: np.ndarray) -> dict[str, Any]:
    return {
        "name": shorten(name),
        "group": scale.group[entities].tolist(),
        "comparisons": scale.comparisons[entities].tolist(),
        "percents": base64.b64encode(_pair_percents(scale, entities)).decode(),
    }


def head_to_head(fit: Fit, standings: list[Standing]) -> HeadToHead:
    """Probabilities, tallies and sentences for every pair of as many entities as fit.

    A pair is ``high > low`` in the order of `HeadToHead.entities`, and is seen from `high`. A cell
    is a pair on an aspect, numbered ``(high * (high - 1) / 2 + low) * scales + scale``.
    Its tally counts three sides: for `high`, for `low`, and neither. A quote is its cell, its side,
    the percent for `high`, the entity mentioned first, and then the fields of a `Quote`.
    """
    table, scales = fit.problem.table, list(fit.scales)
    order = _by_interest(fit, standings)
    place = np.argsort(order)
    draws = len(fit.scales[OVERALL].draws)
    pairs = min(_MOST_PROBABILITIES, _MOST_WORK // draws) // len(scales)
    count = min(len(order), max(math.isqrt(2 * pairs), 2))

    rows = np.flatnonzero(
        fit.counted & (place[table.first] < count) & (place[table.second] < count)
    )
    first, second = place[table.first[rows]], place[table.second[rows]]
    high, low = np.maximum(first, second), np.minimum(first, second)
    scale_of = np.array([scales.index(name) for name in fit.problem.aspects])
    scale = scale_of[fit.aspect_probability[rows].argmax(axis=1)]
    cell = (high * (high - 1) // 2 + low) * len(scales) + scale
    favours = np.where(first == high, fit.first_wins[rows], 1 - fit.first_wins[rows])
    side = np.select([favours >= _LEANING, favours <= 1 - _LEANING], [0, 1], 2)

    slot = cell * 3 + side
    tally = np.bincount(slot, minlength=3 * _cells_among(count, len(scales))).reshape(-1, 3)
    cells = np.flatnonzero(tally.any(axis=1))
    if len(cells) > _MOST_TALLIES:  # cells are in order of `high`, so the last entities go
        count = int(high[cell >= cells[_MOST_TALLIES]].min())
        cells = cells[cells < _cells_among(count, len(scales))]
    kept = np.flatnonzero(high < count)

    quotes: list[list[Any]] = []
    if table.spans is not None:
        # One sentence for each side of each cell, then a second for each, and so on.
        turn = pd.Series(kept).groupby(slot[kept], sort=False).cumcount().to_numpy()
        chosen = kept[np.argsort(turn * count + high[kept], kind="stable")[:MOST_QUOTES]]
        percents = np.rint(100 * favours[chosen]).astype(int)
        heads = np.column_stack([cell[chosen], side[chosen], percents, first[chosen]]).tolist()
        texts = quote_rows(fit, rows[chosen])
        quotes = [[*head, *text] for head, text in zip(heads, texts, strict=False)]

    entities = order[:count]
    data = {
        "rule": {"clear": CLEAR, "likely": LIKELY, "fewest": FEWEST_COMPARISONS},
        "hasText": table.spans is not None,
        "names": [shorten(table.entities[entity]) for entity in entities],
        "scales": [_scale_data(name, scale, entities) for name, scale in fit.scales.items()],
        "tallies": np.column_stack([cells, tally[cells]]).tolist(),
        "quotes": quotes,
    }
    return HeadToHead(data, entities.tolist(), len(kept), len(quotes))
