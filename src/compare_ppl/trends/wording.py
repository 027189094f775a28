"""Changes and differences between segments, in plain words."""

from typing import Any

import pandas as pd

from compare_ppl.readers.guidance import OVERALL
from compare_ppl.trends.periods import in_words
from compare_ppl.trends.search import ALL_PRODUCTS

_NOUNS = {"praise": "praise for", "complaint": "complaints about"}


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
    """The first change of each product, or each change of `entity` and of all products."""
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
    return f"{_subject(row)} {verb} by {abs(row.change):.2f} {_scale(row)}{when}"


def _rose(row: Any) -> bool:
    return row.after / row.read_after > row.before / row.read_before


def _shift(row: Any) -> str:
    less = "less" if row.side == "praise" else "fewer"
    return f"{'more' if _rose(row) else less} {_NOUNS[row.side]}"


def _why(account: pd.DataFrame) -> str:
    """The end of a change's sentence."""
    aspect = next(account[account["kind"] == "aspect"].itertuples(), None)
    phrases = list(account[account["kind"] == "phrase"].itertuples())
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
