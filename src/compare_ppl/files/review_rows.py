"""Who wrote each review, which rows are listed twice, and what else sets reviews apart."""

import re
from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd

from compare_ppl.files import column_names as names
from compare_ppl.files.columns import per_value
from compare_ppl.outcomes import UNKNOWN

_NOBODY = re.compile(
    r"[\W0]*|-1|n/?a|nan|null|none|\D*(?:anon[yiíô]m|unknown|deleted|\b(?:customer|client|kund|user"
    r"|nutzer|utilisateur|usuari|utente|guest|buyer|shopper|member|travell?er|reviewer)[eos]?\b)\D*"
)
_FIRST_NAME = re.compile(r"[^\W\d_]+(?: [^\W\d_]\.?)?")  # with at most an initial
_FLOOD = 10  # reviews of one product under one first name, where no other name has a third as many
_MOST_EDITED = 0.25  # the share of rows that may have another's id and other words

_MOST_VALUES = 500
_ROWS_FOR_A_VALUE = 10
_ABOUT_CONTEXT = re.compile(
    "country|national|language|version|model.?year|verified|source|type", re.I
)
_NO_TRAIT = re.compile(
    "mail|phone|address|order|name|user|author|reviewer|customer|guest|url|link|zip|post|id$"
    "|rating|score|star|recommend|vote|sentiment|label|helpful"  # these follow from the opinion
    f"|date|time|day|week|month|quarter|year|period|visit|{names.REPLY.pattern}",
    re.I,
)


def signers(cells: pd.Series) -> np.ndarray:
    """A number for each name or id. Blanks and such stand-ins as "A Google user" are `UNKNOWN`."""
    spelled = cells.str.strip().str.casefold()
    is_nobody = per_value(spelled, lambda name: _NOBODY.fullmatch(name[:80]), bool)
    return np.where(is_nobody, UNKNOWN, pd.factorize(spelled)[0]).astype(np.int32)


def without_first_names(cells: pd.Series, codes: np.ndarray, products: Sequence[str]) -> np.ndarray:
    """`signers` of display names, less those such as "Maria" and "John S.", which many share."""
    is_shared = per_value(cells.str.strip(), _FIRST_NAME.fullmatch, bool)
    counts = pd.DataFrame({"product": products, "code": codes})[codes != UNKNOWN].value_counts()
    if len(counts) and counts.iloc[0] >= max(_FLOOD, 3 * counts.iloc[1:2].sum()):
        is_shared &= codes != counts.index[0][1]
    return np.where(is_shared, UNKNOWN, codes).astype(np.int32)


def listed_twice(
    columns: Mapping[str, object],
    ids: pd.Series | None,
    dates: np.ndarray | None,
    *,
    is_named: bool,
) -> np.ndarray:
    """Whether each row is another listing of a review, or an earlier form of an edited one.

    `columns` has each row's product, text, stars, writer and time. An id that the user has not
    named may be a product's, or count each page from 1, so it must show that it is a review's.
    """
    rows = pd.DataFrame(columns, dtype=object)
    twice = np.array(rows.duplicated() & (rows["writer"] != UNKNOWN) & (rows["time"] != ""))
    if ids is None:
        return twice
    rows = rows.assign(id=ids.array)[~ids.str.lower().isin(["", "-", "n/a", "null", "none"]).array]
    again = rows[rows.duplicated(["product", "id"], keep=False)]
    if dates is not None:  # the latest form stays
        latest = pd.Series(dates[again.index], again.index)
        again = again.loc[latest.sort_values(ascending=False, kind="stable").index]
    same = again.duplicated(["product", "id"])
    alike = again.duplicated(["product", "id", "text", "stars"])
    changed = (same & ~alike).sum() / max(len(rows) - alike.sum(), 1)
    if is_named or (changed < _MOST_EDITED and not ids.str.fullmatch(r"\d{0,5}").all()):
        twice[again.index] = same
    elif changed < 1 - _MOST_EDITED:
        twice[again.index[again.duplicated()]] = True
    return twice


def is_trait(cells: pd.Series, products: np.ndarray) -> bool:
    """Whether a column puts each product's reviews into a few kinds, as a country does.

    It must name no person, and be no rating or date, by which any change could be explained.
    """
    is_context = _ABOUT_CONTEXT.search(str(cells.name))
    if _NO_TRAIT.search(str(cells.name)) and not is_context:
        return False
    values = pd.Series(cells.unique())
    if not 1 < len(values) <= min(_MOST_VALUES, len(cells) / _ROWS_FOR_A_VALUE):
        return False
    unfit = r".*@|.{60}" if is_context else r".*@|.{40}|.*\d{4}|[-+\d.,\s]+$"
    return not values.str.match(unfit).any() and cells.groupby(products).nunique().max() > 1
