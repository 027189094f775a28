"""What reviews say of each product, in their own words: quotes, and the commonest complaints."""

import re
from collections import defaultdict
from functools import cache
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from compare_ppl.language.cleaning import clean
from compare_ppl.ranking.quotes import best_clauses
from compare_ppl.readers.evidence import Evidence, Reviews
from compare_ppl.readers.opinions.phrases import common_phrases
from compare_ppl.readers.voices import LIKELY
from compare_ppl.wording import shorten

_QUOTES = 3
_LEAST_WORTH = 0.5
_CONTEXT, _LONGEST_CLAUSE = 110, 300  # characters
_SENTENCE_END = re.compile(r"[.!?…](?:\s|(?=[A-Z(-]))|(?<=\.)\.(?=\w)|\n")
_PHRASES, _LONGEST_PHRASE = 8, 60
_MOST_CLAUSES, _MOST_OF_FOCUS = 40_000, 100_000  # that are searched for phrases


class Origin(NamedTuple):
    """Where a quote is from. What the file lacks is ""."""

    stars: str
    date: str
    row: str


class Complaints(NamedTuple):
    """Phrases, each with how many reviews use it; those of `sampled` reviews, if not of all."""

    phrases: list[tuple[str, int]]
    sampled: int | None


def origins(reviews: Reviews, rows: np.ndarray) -> list[Origin]:
    """The `Origin` of the reviews at these positions."""
    stars = ["" if np.isnan(value) else f"{value:g}" for value in reviews.stars[rows].tolist()]
    dates = [""] * len(rows) if reviews.dates is None else reviews.dates[rows].astype(str).tolist()
    places = [shorten(str(label)) for label in reviews.frame.index[rows].tolist()]
    if reviews.files is not None:
        places = [f"{n} of {shorten(reviews.files[r])}" for n, r in zip(places, rows, strict=True)]
    dates = [date.replace("NaT", "") for date in dates]
    return list(map(Origin._make, zip(stars, dates, places, strict=True)))


def in_context(text: str, start: int, end: int) -> list[str]:
    """The text before, of and after a clause, as far as its sentence goes and there is room."""
    *earlier, before = _SENTENCE_END.split(text[max(start - _CONTEXT, 0) : start + 1])
    before = before[:-1]  # the clause's first letter shows whether a stop ends a sentence
    if not earlier and start > _CONTEXT:
        before = "… " + before.partition(" ")[2]
    rest = text[end - 1 : end + _CONTEXT]  # the clause itself may end its sentence
    if stop := _SENTENCE_END.search(rest):
        after = rest[1 : stop.start() + 1].rstrip()
    else:
        after = rest[1:].rpartition(" ")[0] + " …" if end + _CONTEXT < len(text) else rest[1:]
    return [before, shorten(" ".join(text[start:end].split()), _LONGEST_CLAUSE), after]


def quotes_of(evidence: Evidence, entities: np.ndarray) -> dict[int, list[list[Any]]]:
    """Each entity's quotes: the scale, 1 for praise or 0, `in_context`, and then the `Origin`."""
    opinions, cells = best_clauses(evidence, entities, _QUOTES, _LEAST_WORTH)
    text_of = cache(lambda review: clean(evidence.reviews.texts[review]))
    chosen = [(cell, row) for cell, rows in cells.items() for row in rows]
    opinions, found = opinions.take(np.array([row for _, row in chosen], int)), defaultdict(list)
    spans = np.column_stack([opinions.review, opinions.start, opinions.end]).tolist()
    for ((entity, scale, praise), _), (review, start, end), origin in zip(
        chosen, spans, origins(evidence.reviews, opinions.review), strict=True
    ):
        found[entity].append(
            [scale, int(praise), *in_context(text_of(review), start, end), *origin]
        )
    return found


def complaints_of(
    evidence: Evidence, entities: np.ndarray, focus: int | None
) -> dict[int, Complaints]:
    """Each entity's commonest complaints. In a large file they come from a sample of reviews."""
    opinions = evidence.opinions
    assert opinions is not None
    assert evidence.opinion_reader is not None
    rows = np.flatnonzero(np.isin(evidence.reviews.product, entities))
    rows = np.random.default_rng(0).permutation(rows)
    faults = (opinions.p_opinion >= LIKELY) & (opinions.p_praise < 0.2)
    each = np.bincount(opinions.review[faults], minlength=len(evidence.reviews.product))[rows]
    product = evidence.reviews.product[rows]
    so_far = pd.Series(each).groupby(product).cumsum().to_numpy()
    room = np.sort(np.repeat(so_far, each))[:_MOST_CLAUSES].max(initial=0)  # for each product
    read = so_far <= np.where(product == focus, _MOST_OF_FOCUS, room)
    is_read = np.zeros(len(evidence.reviews.product), bool)
    is_read[rows[read]] = True
    clauses = opinions.take(np.flatnonzero(faults & is_read[opinions.review]))
    table = {
        "text": clauses.texts(evidence.reviews.texts),
        "language": opinions.language[clauses.review],
        "review": clauses.review,
        "group": evidence.reviews.product[clauses.review],
    }
    phrases = common_phrases(evidence.opinion_reader, pd.DataFrame(table), _PHRASES)
    total, sampled = np.bincount(product), np.bincount(product, read).astype(int)
    return {
        entity: Complaints(
            [(shorten(phrase, _LONGEST_PHRASE), count) for phrase, count in found],
            int(sampled[entity]) if sampled[entity] < total[entity] else None,
        )
        for entity, found in phrases.items()
    }
