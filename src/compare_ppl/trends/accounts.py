"""What accounts for a change: the aspects, phrases and quotes that differ across it."""

from collections.abc import Iterator, Sequence

import numpy as np
import pandas as pd

from compare_ppl.readers.guidance import OVERALL
from compare_ppl.trends.phrases import shifted_phrases, surprise

GENERAL = "general"
_TYPES = {
    "change": int,
    "kind": "str",
    "side": "str",
    "text": "str",
    "review_row": int,
} | dict.fromkeys(("before", "after", "read_before", "read_after"), int)
_MOST_READ = 1500  # reviews on each side of a change
_MOST_ASPECTS, _MOST_QUOTES = 3, 3
_SURE = 0.65  # the probability from which a clause counts as praise, or as a complaint
_LEAST_SURPRISE = 2.5
_QUOTE_LENGTHS = (30, 180)

type _Record = tuple[str, str, str, int, int, int]


def account_for(
    changes: pd.DataFrame,
    sides: Sequence[tuple[np.ndarray, np.ndarray]],
    opinions: pd.DataFrame | None,
    language: str,
) -> pd.DataFrame:
    """Several rows for each of `changes`, whose reviews before and after are in `sides`.

    `opinions` has the columns of ``opinions.csv``, and `review`, the row of the signal.

    In the answer, `change` is a row of `changes`; `kind` is "aspect", "phrase" or "quote"; `side`
    is "praise" or "complaint". `before` and `after` count the reviews that say so, out of
    `read_before` and `read_after`. A quote has its `review_row`; the others have 0.
    """
    records = []
    if opinions is not None and len(changes):
        order = np.argsort(opinions["review"].to_numpy(), kind="stable")
        review = opinions["review"].to_numpy()[order]
        for number, (aspect, change) in enumerate(changes[["aspect", "change"]].to_numpy()):
            before, after = (side[:: -(-len(side) // _MOST_READ)] for side in sides[number])
            both = np.concatenate([before, after])
            starts, stops = np.searchsorted(review, both), np.searchsorted(review, both + 1)
            within = np.arange((stops - starts).sum()) + np.repeat(
                stops - np.cumsum(stops - starts), stops - starts
            )
            clauses = opinions.iloc[order[within]]
            clauses = clauses.assign(after=np.isin(clauses["review"], after))
            if aspect != OVERALL:
                clauses = clauses[clauses["aspect"] == aspect]
            read = len(before), len(after)
            account = _account(clauses, read, change > 0, language)
            records += [(number, *record, *read) for record in account]
    return pd.DataFrame(records, columns=list(_TYPES)).astype(_TYPES)


def _account(
    clauses: pd.DataFrame, read: tuple[int, int], rose: bool, language: str
) -> Iterator[_Record]:
    sureness = {"praise": clauses["p_praise"], "complaint": 1 - clauses["p_praise"]}
    growing, fading = ("praise", "complaint") if rose else ("complaint", "praise")
    aspects = []
    for side, direction in ((growing, 1), (fading, -1)):
        said = clauses[sureness[side] >= _SURE]
        named = said[said["aspect"] != GENERAL].drop_duplicates(["review", "aspect"])
        for aspect, later in named.groupby("aspect", observed=True)["after"]:
            counts = int((~later).sum()), int(later.sum())
            if direction * surprise(*counts, read) >= _LEAST_SURPRISE:
                shift = abs(counts[1] / read[1] - counts[0] / read[0])
                aspects.append((shift, ("aspect", side, str(aspect), 0, *counts)))
    yield from (record for _, record in sorted(aspects, reverse=True)[:_MOST_ASPECTS])

    said = clauses.assign(sureness=sureness[growing]).drop_duplicates(["review", "text"])
    rising, falling = shifted_phrases(said, read, language)
    for side, phrases in ((growing, rising), (fading, falling)):
        yield from (("phrase", side, each.text, 0, each.before, each.after) for each in phrases)
    yield from _quotes(said, [each.clauses for each in rising], growing)


def _quotes(said: pd.DataFrame, with_phrase: list[np.ndarray], side: str) -> list[_Record]:
    """Sure clauses from after the change, which between them show its first phrases."""
    merit = said["sureness"].to_numpy() + said["text"].str.len().between(*_QUOTE_LENGTHS).to_numpy()
    for rows in with_phrase:
        merit[rows] += 0.1
    free = np.array(said["after"] & (said["sureness"] >= _SURE))
    quotes: list[_Record] = []
    for rows in [*with_phrase, *[np.arange(len(said))] * _MOST_QUOTES]:
        if len(rows := rows[free[rows]]) and len(quotes) < _MOST_QUOTES:
            best = said.iloc[rows[merit[rows].argmax()]]
            free &= ((said["review"] != best["review"]) & (said["text"] != best["text"])).to_numpy()
            quotes.append(("quote", side, best["text"], best["review_row"], 0, 0))
    return quotes
