"""The warning that products were reviewed at different times, and the text of ``changes.csv``."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from compare_ppl.trends.periods import Calendar, in_words

_NOUNS = {"praise": "praise for", "complaint": "complaints about"}
_ACCOUNT: dict[str, Any] = {"change": int, "kind": "str", "side": "str", "text": "str"}
_ACCOUNT |= dict.fromkeys(("number", "review", "review_row", "before", "after"), int)
_ACCOUNT |= {"read_before": int, "read_after": int}
_FEWEST_REVIEWS = 10  # of a product whose dates are worth a warning


def accounts_table(records: list[tuple[Any, ...]]) -> pd.DataFrame:
    """See `summaries.changes.account_for`."""
    return pd.DataFrame(records, columns=list(_ACCOUNT)).astype(_ACCOUNT)


def span_warning(
    reviews: np.ndarray, span: tuple[int, int], calendar: Calendar, entities: Sequence[str]
) -> str | None:
    """Say so if most of some product's `reviews` ``[period, entity]`` are from another time."""
    total, covered = reviews.sum(axis=0), reviews[:, reviews.sum(axis=0) >= _FEWEST_REVIEWS] > 0
    outside = (total - reviews[span[0] : span[1] + 1].sum(axis=0)) * (total >= _FEWEST_REVIEWS)
    first, last = (in_words(calendar.starts[at], calendar.period) for at in span)
    if covered.shape[1] > 1 and covered.sum(axis=1).max() == 1:
        return (
            f"No two products were reviewed in the same {calendar.period}, so the ranking compares "
            "different times. Its intervals allow for how far a product may have moved."
        )
    if not (mostly := outside > total / 2).any():
        return None
    most = int((outside * mostly).argmax())
    return (
        f"The products were reviewed at different times, so they are ranked over the time that "
        f"they share: {first}{'' if first == last else f' to {last}'}. {outside[most]:,} of "
        f"{entities[most]}'s {total[most]:,} reviews are from other times. The CSV files "
        "count all reviews."
    )


def account_columns(accounts: pd.DataFrame, changes: int) -> dict[str, pd.Series]:
    """The accounts as four columns of text, with a row for each change."""
    cells: dict[str, list[list[str]]] = {
        name: [[] for _ in range(changes)] for name in ("aspects", "rising", "falling", "quotes")
    }
    for row in accounts.itertuples():
        counts = (
            f"({row.before} of {row.read_before} reviews, then {row.after} of {row.read_after})"
        )
        if row.kind == "quote":
            name, text = "quotes", f"“{row.text}” (row {row.review_row})"
        elif row.kind == "aspect":
            name, text = "aspects", f"{_shift(row)} {row.text} {counts}"
        else:
            name, text = "rising" if _rose(row) else "falling", f"{row.text} {counts}"
        cells[name][row.change].append(text)
    return {name: pd.Series(map("; ".join, rows), dtype="str") for name, rows in cells.items()}


def _rose(row: Any) -> bool:
    return row.after / row.read_after > row.before / row.read_before


def _shift(row: Any) -> str:
    less = "less" if row.side == "praise" else "fewer"
    return f"{'more' if _rose(row) else less} {_NOUNS[row.side]}"
