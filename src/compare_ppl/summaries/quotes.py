"""Which clauses to quote: plain ones that make the commonest points, and no near copies."""

import re
from collections.abc import Sequence

import numpy as np
import pandas as pd

from compare_ppl.outcomes import UNKNOWN
from compare_ppl.readers.evidence import Evidence
from compare_ppl.readers.opinions.by_review import LIKELY

_PLAIN = 0.4  # the worth from which a clause speaks for its aspect
_SHORTLIST = 5  # clauses weighed for each that is quoted
_MOST_OVERLAP = 0.5  # the share of words that two quotes may have in common
_WORD = re.compile(r"\w+")

type Cell = tuple[int, int, bool]
"""An entity, a column of the scores, and whether the clauses praise."""


def _words(text: str) -> frozenset[str]:
    return frozenset(_WORD.findall(text.casefold()) or [text])


def unlike_each_other(texts: Sequence[str], reviews: Sequence[object], count: int) -> list[int]:
    """The first `count` `texts` that share neither a review nor most words with one before."""
    chosen: dict[int, frozenset[str]] = {}
    for place, own in enumerate(map(_words, texts)):
        if len(chosen) < count and all(
            reviews[other] != reviews[place]
            and len(own & words) <= _MOST_OVERLAP * len(own | words)
            for other, words in chosen.items()
        ):
            chosen[place] = own
    return list(chosen)


def _worth(evidence: Evidence, clauses: np.ndarray) -> np.ndarray:
    """From 0 to 1, how well each clause stands alone. Its review should have stars to match."""
    opinions, stars = evidence.opinions, evidence.reviews.stars
    length = opinions.end[clauses] - opinions.start[clauses]
    worth = opinions.quotable[clauses] * np.interp(length, [10, 30], [0.7, 1])
    if not evidence.reviews.has_stars:
        return worth
    opposite = np.where(opinions.p_praise[clauses] > 0.5, np.nanmin(stars), np.nanmax(stars))
    return worth * np.where(stars[opinions.review[clauses]] == opposite, 0.75, 1)


def best_quotes(
    evidence: Evidence,
    clauses: np.ndarray,
    group: np.ndarray,
    count: int,
    aptness: np.ndarray | float = 1.0,
) -> dict[int, list[int]]:
    """Up to `count` of the `clauses` in each one's `group`, by their numbers, the best first.

    A group's points take turns, the commonest first. Clauses that make none fill what is left, as
    do those whose `aptness` to their group, from 0 to 1, is not above a half.
    """
    opinions, names = evidence.opinions, [*map(_words, evidence.points.names), frozenset()]
    point = np.where(aptness > 0.5, opinions.point[clauses], -1)
    table = pd.DataFrame({"clause": clauses, "group": group, "point": point})
    table["worth"] = _worth(evidence, clauses) * aptness
    table["size"] = table.groupby(["group", "point"])["clause"].transform("size")

    def in_turns(table: pd.DataFrame, turn_length: int) -> pd.DataFrame:
        table = table.sort_values("worth", ascending=False, kind="stable")
        turn = table.groupby(["group", "point"]).cumcount() // turn_length
        keys = table["point"], -table["size"], turn, table["point"] < 0
        return table.iloc[np.lexsort(keys)]

    table = in_turns(table, _SHORTLIST).groupby("group").head(_SHORTLIST * count)
    table["text"] = opinions.texts(evidence.reviews.texts, table["clause"].to_numpy())
    named = zip(table["text"], table["point"], strict=True)
    table["worth"] *= [1 + len(_words(text) & names[n]) / (len(names[n]) + 2) for text, n in named]
    table = in_turns(table, 1)
    texts, numbers = table["text"].to_numpy(), table["clause"].to_numpy()
    found = {}
    for key, own in table.groupby("group").indices.items():
        kept = unlike_each_other(list(texts[own]), list(opinions.review[numbers[own]]), count)
        found[int(key)] = numbers[own[kept]].tolist()
    return found


def _of_entities(evidence: Evidence, entities: np.ndarray, usable: np.ndarray) -> np.ndarray:
    product = evidence.reviews.product
    is_wanted = np.isin(product, entities) & (product != UNKNOWN)
    return np.flatnonzero(is_wanted[evidence.opinions.review] & usable)


def point_quotes(
    evidence: Evidence, entities: np.ndarray, count: int, only: np.ndarray | None = None
) -> dict[tuple[int, int], list[int]]:
    """The numbers of up to `count` clauses for each of the `entities` and each point.

    `only` is a mask ``[entity, point]`` of those that are wanted.
    """
    opinions, points = evidence.opinions, len(evidence.points)
    clauses = _of_entities(evidence, entities, (opinions.point >= 0) & ~opinions.about_rival)
    entity = evidence.reviews.product[opinions.review[clauses]].astype(int)
    cell = entity * points + opinions.point[clauses]
    kept = slice(None) if only is None else only.ravel()[cell]
    found = best_quotes(evidence, clauses[kept], cell[kept], count)
    return {divmod(key, points): own for key, own in found.items()}


def aspect_quotes(
    evidence: Evidence, entities: np.ndarray, count: int, least: float = _PLAIN
) -> dict[Cell, list[int]]:
    """The same for each `Cell`, from clauses worth more than `least`.

    A clause's review must take the same side on that aspect. Column 0 is the product as a whole,
    for which any clause that makes a point may speak.
    """
    clauses = _of_entities(evidence, entities, evidence.opinions.quotable > least)
    own = evidence.opinions.take(clauses)
    chance = np.column_stack([own.p_general, own.p_aspect])
    chance[chance < chance.max(axis=1, keepdims=True)] = 0
    chance[own.point >= 0, 0] = 1
    row, column = np.nonzero((chance >= LIKELY) & (own.p_opinion >= LIKELY)[:, None])
    clauses, review, praises = clauses[row], own.review[row], own.p_praise[row] > 0.5
    kept = evidence.sides[review, column] == np.where(praises, 1, -1)
    shape = len(evidence.entities), chance.shape[1], 2
    cell = np.ravel_multi_index((evidence.reviews.product[review], column, praises), shape)
    point, aspect = own.point[row], np.append(evidence.points.aspect, -1)
    is_astray = (column > 0) & (point >= 0) & (aspect[point] != column - 1)  # "a small scratch"
    aptness = chance[row, column] / (1 + is_astray)
    found = best_quotes(evidence, clauses[kept], cell[kept], count, aptness[kept])
    cells = (np.unravel_index(key, shape) for key in found)
    return {
        (int(entity), int(number), bool(side)): quotes
        for (entity, number, side), quotes in zip(cells, found.values(), strict=True)
    }


def quote_table(evidence: Evidence, clauses: list[int]) -> pd.DataFrame:
    """The `clauses` as `Ranking.quotes` shows them."""
    reviews, found = evidence.reviews, evidence.opinions.take(np.array(clauses, int))
    columns = {
        "opinion": np.where(found.p_praise > 0.5, "praise", "complaint"),
        "text": found.texts(reviews.texts),
        "review_row": reviews.frame.index[found.review],
        "stars": reviews.stars[found.review],
        "date": pd.NaT if reviews.dates is None else reviews.dates[found.review],
        "p_praise": found.p_praise.astype(float),
        "point": evidence.points.named(found.point),
    }
    if reviews.files is not None:
        columns["file"] = [reviews.files[row] for row in found.review]
    return pd.DataFrame(columns)
