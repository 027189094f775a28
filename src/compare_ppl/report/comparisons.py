"""The direct comparisons of the head-to-head view: their tallies, and their sentences."""

from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from compare_ppl.files import find_column
from compare_ppl.language.cleaning import clean
from compare_ppl.outcomes import UNKNOWN
from compare_ppl.ranking.fitted import Fit
from compare_ppl.report.reviews import row_labels
from compare_ppl.summaries.masking import masked
from compare_ppl.wording import shorten

LEANING = 0.6
"""The probability from which a comparison is counted for one side."""

_MOST_SENTENCES = 12_000
_BUSIEST = 8
_CONTEXT = 200  # characters kept on each side of a mention


class Direct(NamedTuple):
    """The comparisons among the entities that the page offers.

    A pair is ``high > low`` in the page's order, and is seen from `high`. A cell is a pair on a
    scale, numbered ``(high * (high - 1) / 2 + low) * scales + scale``.

    Attributes:
        tallies: a cell, and its counts of three sides: for `high`, for `low`, and neither.
        sentences: a cell, a side, the entity mentioned first, `split_at_mentions`, the product
            under review, the row, and whether it names only a brand.
        busiest: the most compared pairs, as two entities and a count.
    """

    tallies: list[list[int]]
    sentences: list[list[Any]]
    busiest: list[list[int]]


def times_said(fit: Fit) -> np.ndarray:
    """How often each usable row counts."""
    return fit.counted * (1 if fit.comparisons.counts is None else fit.comparisons.counts)


def _scale_of_rows(fit: Fit) -> np.ndarray:
    numbers = pd.Index(list(fit.scales)).get_indexer(fit.evidence.aspects)
    return numbers[fit.aspect_probability.argmax(axis=1)]


def _side(favours: np.ndarray) -> np.ndarray:
    return np.select([favours >= LEANING, favours <= 1 - LEANING], [0, 1], 2)


def records(fit: Fit) -> np.ndarray:
    """``[2, scale, entity]``: the comparisons won and lost against anyone. Scale 0 has them all."""
    table, side = fit.comparisons, _side(fit.first_wins)
    found = np.zeros((3, len(fit.scales), len(fit.entities)), int)
    for entity, result in ((table.first, side), (table.second, np.array([1, 0, 2])[side])):
        np.add.at(found, (result, _scale_of_rows(fit), entity), times_said(fit))
    found[:, 0] = found.sum(axis=1)
    return found[:2]


def split_at_mentions(sentence: str, read: str, span: list[int]) -> list[str]:
    """The text before, of, between, of and after the two mentions. An implicit one is empty.

    `span` places them in what was `read`: the sentence, a part of it, or a rewording.
    """
    if (start := sentence.find(read)) >= 0:
        places = [start + place for place in span]
    else:
        places = []
        for mention in (read[span[0] : span[1]], read[span[2] : span[3]]):
            done = places[-1] if places else 0
            start = sentence.find(mention, done)
            places += [done, done] if start < 0 else [start, start + len(mention)]
    hidden, (one, one_end, other, other_end) = masked(sentence), places
    before, after = hidden[:one], hidden[other_end:]
    return [
        before if len(before) <= _CONTEXT else "…" + before[-_CONTEXT:],
        shorten(sentence[one:one_end]),
        shorten(hidden[one_end:other], 2 * _CONTEXT),
        shorten(sentence[other:other_end]),
        after if len(after) <= _CONTEXT else after[:_CONTEXT] + "…",
    ]


def _surest(fit: Fit, rows: np.ndarray, slot: np.ndarray) -> np.ndarray:
    """Places in `rows`: the surest of each `slot`, then the next of each, while there is room."""
    table = fit.comparisons
    sure = np.maximum(fit.first_wins[rows], 1 - fit.first_wins[rows])
    sure = np.where(table.outcome[rows] == UNKNOWN, sure, 1)
    sure *= fit.aspect_probability[rows].max(axis=1)
    order = np.argsort(-sure * (1 if table.share is None else table.share[rows]), kind="stable")
    turn = pd.Series(order).groupby(slot[order], sort=False).cumcount().to_numpy()
    return order[np.sort(np.lexsort((slot[order], turn))[:_MOST_SENTENCES])]


def _sentences(fit: Fit, rows: np.ndarray) -> list[tuple[list[str], str, str, bool]]:
    table = fit.comparisons
    assert table.spans is not None
    frame, owner = table.frame.iloc[table.rows[rows]], table.roles.get("owner")
    written = map(clean, frame[table.roles["sentence"]].tolist())
    parts = map(split_at_mentions, written, table.sentences_at(rows), table.spans[rows].tolist())
    if fit.reviews and table.review is not None:
        labels = row_labels(fit.reviews, table.review[rows])
    else:
        column = find_column(frame, "review_row")
        labels = [shorten(str(row)) for row in (frame[column] if column else frame.index).tolist()]
    reviewed = map(shorten, frame[owner].tolist()) if owner else [""] * len(rows)
    is_spread = np.zeros(len(table.rows), bool) if table.share is None else table.share < 1
    by_brand = (is_spread if table.by_brand is None else table.by_brand)[rows].tolist()
    return list(zip(parts, reviewed, labels, by_brand, strict=True))


def direct_comparisons(fit: Fit, offered: np.ndarray) -> Direct:
    """Tallies and sentences for the pairs among the `offered` entities."""
    table, scales, place = fit.comparisons, len(fit.scales), np.full(len(fit.entities), UNKNOWN)
    place[offered] = np.arange(len(offered))
    rows = np.flatnonzero(fit.counted & (place[table.first] >= 0) & (place[table.second] >= 0))
    first, second = place[table.first[rows]], place[table.second[rows]]
    high, low = np.maximum(first, second), np.minimum(first, second)
    cell = (high * (high - 1) // 2 + low) * scales + _scale_of_rows(fit)[rows]
    side = _side(np.where(first == high, fit.first_wins[rows], 1 - fit.first_wins[rows]))

    cells, number = np.unique(cell, return_inverse=True)
    slot, sentences = 3 * number + side, []
    tally = np.bincount(slot, times_said(fit)[rows], 3 * len(cells)).astype(int).reshape(-1, 3)
    if table.spans is not None and len(rows):
        kept = _surest(fit, rows, slot)
        heads = np.column_stack([cell, side, first])[kept].tolist()
        sentences = [[*a, *b] for a, b in zip(heads, _sentences(fit, rows[kept]), strict=True)]
    met = pd.Series(times_said(fit)[rows]).groupby([offered[low], offered[high]]).sum()
    busiest = met.nlargest(_BUSIEST).reset_index().to_numpy().tolist()
    return Direct(np.column_stack([cells, tally]).tolist(), sentences, busiest)
