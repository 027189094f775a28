"""What accounts for a change: the aspects, phrases and quotes that differ across it."""

from collections.abc import Callable, Iterator, Sequence

import numpy as np
import pandas as pd

from compare_ppl.language.vocabulary import Vocabulary
from compare_ppl.readers.aspects.reader import GENERAL
from compare_ppl.readers.guidance import OVERALL
from compare_ppl.trends.phrases import shifted_phrases, surprise

type ClausesOf = Callable[[np.ndarray, str], pd.DataFrame]
"""From rows of the signal and an aspect to their clauses on it; for "overall", all of them. The
columns are those of ``opinions.csv``, `review` (the row of the signal), `quotable` and `language`.
"""

_TYPES = {"change": int, "kind": "str", "side": "str", "text": "str"} | dict.fromkeys(
    ("review", "review_row", "before", "after", "read_before", "read_after"), int
)
_MOST_READ = (200, 1500)  # reviews on each side of a change: with many changes, and with few
_BUDGET = 20_000
_MOST = 1000  # changes that get an account
_MOST_ASPECTS, _MOST_QUOTES = 3, 3
_SURE = 0.65  # the probability from which a clause counts as praise, or as a complaint
_LEAST_SURPRISE = 2.5
_QUOTE_LENGTHS = (30, 180)

type _Record = tuple[str, str, str, int, int, int, int]


def account_for(
    changes: pd.DataFrame,
    sides: Sequence[tuple[np.ndarray, np.ndarray]],
    clauses_of: ClausesOf | None,
) -> pd.DataFrame:
    """Several rows for each of `changes`, whose reviews before and after are in `sides`.

    In the answer, `change` is a row of `changes`; `kind` is "aspect", "phrase" or "quote"; `side`
    is "praise" or "complaint". `before` and `after` count the reviews that say so, out of
    `read_before` and `read_after`. A quote has its `review` and `review_row`; the others have -1.
    """
    if clauses_of is None:
        return pd.DataFrame(columns=list(_TYPES)).astype(_TYPES)
    vocabulary = Vocabulary()
    records, most_read = [], int(np.clip(_BUDGET // max(len(changes), 1), *_MOST_READ))
    for number, (aspect, change) in enumerate(changes[["aspect", "change"]].to_numpy()[:_MOST]):
        before, after = (_at_most(side, most_read) for side in sides[number])
        clauses = clauses_of(np.concatenate([before, after]), aspect)
        clauses = clauses.assign(after=np.isin(clauses["review"], after))
        if len(clauses):
            read = len(before), len(after)
            account = _account(clauses, read, change > 0, vocabulary)
            records += [(number, *record, *read) for record in account]
    return pd.DataFrame(records, columns=list(_TYPES)).astype(_TYPES)


def without_echoes(
    changes: pd.DataFrame, accounts: pd.DataFrame
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Leave out an aspect's change that only follows an overall one.

    A review's tone speaks to every aspect, so all of them move with it. An aspect stays if it
    moved further than the whole, or if reviews praise or fault it differently.
    """
    own = changes["aspect"] != OVERALL
    pairs = changes[own].reset_index().merge(changes[~own], on="entity", suffixes=("", "_whole"))
    together = (pairs["earliest"] <= pairs["latest_whole"]) & (
        pairs["earliest_whole"] <= pairs["latest"]
    )
    follows = pairs["index"][together & (pairs["change"] / pairs["change_whole"]).between(0, 1)]
    kept = changes.drop(
        index=np.setdiff1d(follows, accounts["change"][accounts["kind"] == "aspect"])
    )
    accounts = accounts.assign(change=kept.index.get_indexer(accounts["change"]))
    return kept.reset_index(drop=True), accounts[accounts["change"] >= 0].reset_index(drop=True)


def _at_most(rows: np.ndarray, most: int) -> np.ndarray:
    return rows[np.linspace(0, len(rows) - 1, min(most, len(rows))).round().astype(int)]


def _account(
    clauses: pd.DataFrame, read: tuple[int, int], rose: bool, vocabulary: Vocabulary
) -> Iterator[_Record]:
    praise = 0.5 + clauses["p_opinion"] * (clauses["p_praise"] - 0.5)
    sureness = {"praise": praise, "complaint": 1 - praise}
    growing, fading = ("praise", "complaint") if rose else ("complaint", "praise")
    aspects = []
    for side, direction in ((growing, 1), (fading, -1)):
        said = clauses[sureness[side] >= _SURE]
        named = said[said["aspect"] != GENERAL].drop_duplicates(["review", "aspect"])
        for aspect, later in named.groupby("aspect", observed=True)["after"]:
            counts = int((~later).sum()), int(later.sum())
            if direction * surprise(*counts, read) >= _LEAST_SURPRISE:
                shift = abs(counts[1] / read[1] - counts[0] / read[0])
                aspects.append((shift, ("aspect", side, str(aspect), -1, -1, *counts)))
    moved = [record for _, record in sorted(aspects, reverse=True)[:_MOST_ASPECTS]]
    yield from moved

    leads = clauses["aspect"] == (moved[0][2] if moved else None)
    said = clauses.assign(sureness=sureness[growing].to_numpy(), leads=leads)
    said = said.sort_values("leads", kind="stable").drop_duplicates(["review", "text"], keep="last")
    rising, falling = shifted_phrases(said, read, vocabulary)
    for side, phrases in ((growing, rising), (fading, falling)):
        yield from (
            ("phrase", side, each.text, -1, -1, each.before, each.after) for each in phrases
        )
    yield from _quotes(said, [each.clauses for each in rising], growing)


def _quotes(said: pd.DataFrame, with_phrase: list[np.ndarray], side: str) -> list[_Record]:
    """Sure clauses from after the change, which between them show its first phrases."""
    merit = np.array(said["quotable"] + said["text"].str.len().between(*_QUOTE_LENGTHS) / 2, float)
    for rows in [*with_phrase, np.flatnonzero(said["leads"])]:
        merit[rows] += 0.1
    free = np.array(said["after"] & (said["sureness"] >= _SURE))
    quotes: list[_Record] = []
    for rows in [*with_phrase, *[np.arange(len(said))] * _MOST_QUOTES]:
        if len(rows := rows[free[rows]]) and len(quotes) < _MOST_QUOTES:
            best = said.iloc[rows[merit[rows].argmax()]]
            free &= ((said["review"] != best["review"]) & (said["text"] != best["text"])).to_numpy()
            quotes.append(("quote", side, best["text"], best["review"], best["review_row"], 0, 0))
    return quotes
