"""Which clauses to quote: the surest, then the most typical of those, and no near copies."""

import re
from collections import Counter
from collections.abc import Sequence

import numpy as np
import pandas as pd

from compare_ppl.ranking.opinion_tables import own_clauses
from compare_ppl.readers.evidence import Evidence
from compare_ppl.readers.opinions.result import Opinions
from compare_ppl.readers.voices import LIKELY

_SHORTLIST = 3  # clauses weighed for each that is quoted
_MOST_OVERLAP = 0.5  # the share of words that two quotes may have in common
_WORD = re.compile(r"\w+")

type Cell = tuple[int, int, bool]
"""An entity, a column of the scores, and whether the clauses praise."""


def words_of(text: str) -> frozenset[str]:
    """What two texts are compared by."""
    return frozenset(_WORD.findall(text.casefold()) or [text])


def unlike_each_other(
    words: list[frozenset[str]], review: Sequence[object], count: int
) -> list[int]:
    """The first `count` texts that share neither a review nor most `words` with one before."""
    chosen: list[int] = []
    for place, own in enumerate(words):
        if len(chosen) == count:
            break
        if all(
            review[other] != review[place]
            and len(own & words[other]) <= _MOST_OVERLAP * len(own | words[other])
            for other in chosen
        ):
            chosen.append(place)
    return chosen


def _worth(evidence: Evidence, opinions: Opinions) -> tuple[np.ndarray, np.ndarray]:
    """Each clause's likeliest column, and how sure a quote it is there, from 0 to 1.

    Its review must take the same side, and should have stars to match.
    """
    chance = np.column_stack([opinions.p_general, opinions.p_aspect])
    column, side = chance.argmax(axis=1), np.sign(opinions.p_praise - 0.5)
    usable = own_clauses(evidence, opinions) & (evidence.sides[opinions.review, column] == side)
    about = chance.max(axis=1)
    worth = usable * (about >= LIKELY) * (opinions.p_opinion >= LIKELY) * opinions.quotable * about
    if evidence.reviews.has_stars:
        level = evidence.reviews.stars[opinions.review] - np.nanmin(evidence.reviews.stars)
        level /= np.nanmax(evidence.reviews.stars) - np.nanmin(evidence.reviews.stars)
        worth *= np.where(np.abs(level - (side > 0)) > 0.9, 0.75, 1)
    return column, worth


def _most_typical(texts: list[str], worth: np.ndarray, review: list[int], count: int) -> list[int]:
    """A typical text shares its longer words with the others. A very short one tells little."""
    words = list(map(words_of, texts))
    uses = Counter(word for own in words for word in own if len(word) > 3)
    shared = [sum(uses[word] - 1 for word in own if word in uses) / (len(own) + 2) for own in words]
    merit = worth * [min(1, 0.6 + 0.08 * len(own)) for own in words]
    order = np.argsort(-merit * (1 + 0.2 * np.array(shared) / (max(shared) or 1)), kind="stable")
    kept = unlike_each_other([words[n] for n in order], [review[n] for n in order], count)
    return order[kept].tolist()


def best_clauses(
    evidence: Evidence, entities: np.ndarray, count: int, least: float
) -> tuple[Opinions, dict[Cell, list[int]]]:
    """Some clauses, and the places among them of up to `count` quotes for each cell, best first.

    Only clauses that are worth more than `least` are quoted, and the bar rises with the worth of
    a cell's best. Column 0 has the clauses on no aspect.
    """
    every = evidence.opinions
    wanted = np.isin(evidence.reviews.product, entities)
    opinions = every.take(np.flatnonzero(wanted[every.review] & (every.quotable > least)))
    column, worth = _worth(evidence, opinions)
    cells = pd.DataFrame(
        {"entity": evidence.reviews.product[opinions.review], "column": column}
        | {"praise": opinions.p_praise > 0.5}
    )
    order = np.argsort(-worth, kind="stable")[: np.count_nonzero(worth > least)]
    cells = cells.iloc[order].groupby(list(cells)).head(_SHORTLIST * count)
    opinions, worth = opinions.take(cells.index.to_numpy()), worth[cells.index]
    texts, found = opinions.texts(evidence.reviews.texts), {}
    for (entity, number, praise), own in cells.groupby(list(cells)).indices.items():
        rows = own[worth[own] >= least + least * (worth[own].max() - least)]
        review = opinions.review[rows].tolist()
        best = _most_typical([texts[row] for row in rows], worth[rows], review, count)
        found[int(entity), int(number), bool(praise)] = rows[best].tolist()
    return opinions, found


def quote_table(evidence: Evidence, entity: int, column: int, count: int) -> pd.DataFrame:
    """See `Ranking.quotes`."""
    names = ["opinion", "text", "review_row", "stars", "date", "p_praise"]
    if not evidence.has_opinions:
        return pd.DataFrame(columns=names)
    opinions, cells = best_clauses(evidence, np.array([entity]), count, 0.0)
    chosen = [row for praise in (True, False) for row in cells.get((entity, column, praise), [])]
    found = opinions.take(np.array(chosen, int))
    columns = [
        np.where(found.p_praise > 0.5, "praise", "complaint"),
        found.texts(evidence.reviews.texts),
        evidence.reviews.frame.index[found.review],
        evidence.reviews.stars[found.review],
        pd.NaT if evidence.reviews.dates is None else evidence.reviews.dates[found.review],
        found.p_praise.astype(float),
    ]
    table = pd.DataFrame(dict(zip(names, columns, strict=True)))
    if evidence.reviews.files is None:
        return table
    return table.assign(file=[evidence.reviews.files[row] for row in found.review])
