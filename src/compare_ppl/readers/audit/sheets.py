"""Sheets of `text`, `aspect` and `opinion`: drawing one to label, and reading it back."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from compare_ppl.errors import InputError
from compare_ppl.files import Source, find_column, locate, read_table, require_column
from compare_ppl.files.columns import source_of
from compare_ppl.language.names import name_key
from compare_ppl.readers.aspects.reader import GENERAL

COLUMNS = ["text", "aspect", "opinion"]
CHOICES, LABELLED_BY = "choices", "labelled_by"
MODEL_LABELLED = "model-labelled"
"""How a cell of `LABELLED_BY` begins if a language model has filled its row."""

# An opinion is also a contest between the product, which is first, and what the writer expected.
_SIDES = {"praise": 1, "complaint": -1, "none": 0, "first": 1, "second": -1, "tie": 0, "": np.nan}
_NO_ASPECT = {"", GENERAL, "overall", "none", name_key("no particular aspect")}


def random_sheet(
    texts: Sequence[str], products: Sequence[str], aspects: Sequence[str], count: int, seed: int
) -> pd.DataFrame:
    """`count` of the reviews, in random order, with blanks to fill in. A text comes once.

    The order of `texts` changes nothing, and a larger sheet begins with the smaller one.
    """
    if count < 1:
        raise InputError(f"The number of reviews to audit is {count}; it must be 1 or more.")
    sheet = pd.DataFrame({"text": texts, "aspect": "", "opinion": "", "product": products})
    ticket = sheet[["text", "product"]]
    ticket = ticket.assign(seed=seed, copy=ticket.groupby(["text", "product"]).cumcount())
    sheet = sheet.iloc[np.argsort(pd.util.hash_pandas_object(ticket, index=False).to_numpy())]
    sheet = sheet.drop_duplicates("text", ignore_index=True).head(count)
    return sheet.assign(**{CHOICES: "; ".join(aspects or [GENERAL])})


def _cells(sheet: pd.DataFrame, *names: str) -> pd.Series:
    """The first of the columns `names`, with its blanks filled from the others."""
    cells = pd.Series("", sheet.index, dtype="str")
    for column in filter(None, (find_column(sheet, name) for name in names)):
        cells = cells.where(cells != "", sheet[column].str.strip())
    return cells


def _refuse(sheet: pd.DataFrame, wrong: pd.Series, column: str, why: str) -> None:
    if wrong.any():
        raise InputError(f"{locate(sheet, int(wrong.to_numpy().argmax()), column)}: {why}")


def labels_in(sheet: pd.DataFrame, *, whole: bool = False) -> pd.DataFrame:
    """The rows that are filled in: their `text`, `aspect`, `side` and `by_model`.

    `side` is 1 for praise, -1 for a complaint, 0 for none and NaN for a blank. Labels on `whole`
    reviews must have one.
    """
    if not any(find_column(sheet, name) for name in ("aspect", "opinion", "winner")):
        raise InputError(f"{source_of(sheet)} needs the column aspect or opinion, or both.")
    text, aspect = _cells(sheet, "text", "sentence"), _cells(sheet, "aspect")
    given = _cells(sheet, "opinion", "winner")
    opinion = given.str.lower().mask(whole & (given == "") & (aspect.str.lower() == "none"), "none")
    filled, unknown = (aspect != "") | (opinion != ""), ~opinion.isin(_SIDES)
    advice = "Write praise, complaint or none."
    shown = "".join(given[unknown].head(1))[:60]
    _refuse(sheet, unknown, "opinion", f"unknown opinion {shown!r}. {advice}")
    _refuse(sheet, whole & filled & (opinion == ""), "opinion", f"it is blank. {advice}")
    _refuse(sheet, filled & (text == ""), "text", "a label has no text. Copy it into each row.")
    by_model = _cells(sheet, LABELLED_BY).str.startswith(MODEL_LABELLED)
    side = opinion.map(_SIDES).astype(float)
    return pd.DataFrame({"text": text, "aspect": aspect, "side": side, "by_model": by_model})[
        filled
    ]


def latest(labels: Sequence[pd.DataFrame] = ()) -> pd.DataFrame:
    """Tables from `labels_in` as one, in an order of its own. A later table prevails on a text."""
    table = labels_in(pd.DataFrame(columns=COLUMNS, dtype="str"))
    for new in labels:
        table = pd.concat([table[~table["text"].isin(new["text"])], new])
    return table.sort_values(list(table), ignore_index=True)


def open_sheet(source: Source) -> pd.DataFrame:
    """An audit sheet, with its three columns under their own names. Two may be missing."""
    sheet = read_table(source, expect=COLUMNS)
    require_column(sheet, "text")
    found = {find_column(sheet, name): name for name in (*COLUMNS, CHOICES, LABELLED_BY)}
    return sheet.rename(columns=found)


def each(sources: Source | Sequence[Source] | None) -> Sequence[Source]:
    """The tables of an option that takes any number of them."""
    return sources if isinstance(sources, list | tuple) else [] if sources is None else [sources]


def read_audit(audit: Source | Sequence[Source] | None) -> pd.DataFrame:
    """`labels_in` one or more audit sheets."""
    sheets = [open_sheet(one) for one in each(audit)]
    labels = latest([labels_in(sheet, whole=True) for sheet in sheets])
    if sheets and not labels["side"].any():
        raise InputError(
            f"{source_of(sheets[0])} has no praise and no complaint. Fill in its columns aspect "
            "and opinion, or have a language model do so with `compare-ppl label`."
        )
    return labels


def with_products(audit: pd.DataFrame, texts: list[str], products: list[str]) -> pd.DataFrame:
    """`audit` with the `product` of each review that is among `texts`, to tell it from rivals."""
    wanted, pairs = {*audit["text"]}, zip(map(str.strip, texts), products, strict=True)
    known = dict(sorted(pair for pair in pairs if pair[0] in wanted)) if wanted else {}
    return audit.assign(product=[known.get(text, "") for text in audit["text"]])


def named_aspects(labels: pd.DataFrame) -> list[str]:
    """The aspects that `labels` name, each once."""
    names = {name_key(name): name for name in sorted({*labels["aspect"]})}
    return [name for key, name in names.items() if key not in _NO_ASPECT]


def on_aspects(labels: pd.DataFrame, aspects: Sequence[str]) -> np.ndarray:
    """``[label, aspect]``: whether each label names each of `aspects`."""
    keys = np.array([name_key(name) for name in labels["aspect"]], object)
    return keys[:, None] == np.array([name_key(name) for name in aspects], object)
