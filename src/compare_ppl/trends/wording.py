"""Changes and differences between segments, in plain words."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from compare_ppl.readers.guidance import OVERALL
from compare_ppl.trends.periods import Calendar, in_words
from compare_ppl.trends.search import ALL_PRODUCTS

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


def change_sentences(
    changes: pd.DataFrame, accounts: pd.DataFrame, period: str, most: int, entity: str | None
) -> list[str]:
    """The first event of each product, or each event of `entity` and of all products."""
    if entity is not None:
        changes = changes[changes["entity"].isin([entity, ALL_PRODUCTS])]
    if changes.empty:
        return [f"No clear change over time{'' if entity is None else f' for {entity}'}."]
    leading = changes.drop_duplicates(["entity"] if entity is None else ["entity", "date"])
    return [
        _change(row, period) + _why(accounts[accounts["change"] == row.Index])
        for row in leading.head(most).itertuples()
    ]


def difference_sentences(differences: pd.DataFrame, column: str, most: int) -> list[str]:
    """The first difference of each product."""
    if differences.empty:
        return [f"No clear difference by {column}."]
    return [
        f"{_subject(row)} {'score' if row.entity == ALL_PRODUCTS else 'scores'} "
        f"{abs(row.difference):.2f} {'higher' if row.difference > 0 else 'lower'} {_scale(row)} "
        f"where {column} is {row.segment} than elsewhere."
        for row in differences.drop_duplicates("entity").head(most).itertuples()
    ]


def _subject(row: Any) -> str:
    return "The products as a whole" if row.entity == ALL_PRODUCTS else row.entity


def _scale(row: Any) -> str:
    return OVERALL if row.aspect == OVERALL else f"on {row.aspect}"


def _change(row: Any, period: str) -> str:
    verb, when = "rose" if row.change > 0 else "fell", in_words(row.date, period)
    if row.pace == "gradual":
        when = f", gradually, around {when}"
    else:
        when = f" {'in' if row.earliest == row.latest else 'around'} {when}"
    if row.explained_by:
        return (
            f"The reviews of {row.entity} {verb}{when}, but only with the mix of {row.explained_by}"
        )
    return f"{_subject(row)} {verb} by {abs(row.change):.2f} {_scale(row)}{when}"


def _rose(row: Any) -> bool:
    return row.after / row.read_after > row.before / row.read_before


def _shift(row: Any) -> str:
    less = "less" if row.side == "praise" else "fewer"
    return f"{'more' if _rose(row) else less} {_NOUNS[row.side]}"


def _why(account: pd.DataFrame) -> str:
    """The end of a change's sentence."""
    aspect = next(account[account["kind"] == "aspect"].itertuples(), None)
    phrases = list(account[account["kind"] == "point"].itertuples())
    ending = "."
    if aspect is not None:
        shares = aspect.before / aspect.read_before, aspect.after / aspect.read_after
        ending = (
            f", with {_shift(aspect)} {aspect.text} "
            f"(from {shares[0]:.0%} of reviews to {shares[1]:.0%})."
        )
    if phrases:
        said = [f"“{row.text}”" for row in phrases if row.side == phrases[0].side][:3]
        ending += f" Said {'more' if _rose(phrases[0]) else 'less'} often: {', '.join(said)}."
    return ending
