"""A user's table of comparisons or votes, checked and turned into arrays."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, replace
from itertools import compress
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from compare_ppl import limits
from compare_ppl.errors import InputError, warn
from compare_ppl.files import find_column, locate, require_column
from compare_ppl.files.columns import check_text_length, source_of
from compare_ppl.files.records import Record
from compare_ppl.language.cleaning import clean
from compare_ppl.language.mentions import evident_mentions, find_mentions, fold
from compare_ppl.language.names import name_key
from compare_ppl.outcomes import FIRST_WINS, SECOND_WINS, UNKNOWN
from compare_ppl.readers.comparisons.passages import BATCH, Passages
from compare_ppl.readers.products.forms import brand_of

if TYPE_CHECKING:
    from compare_ppl.readers.comparisons.reader import SentenceReading

TIE, NO_COMPARISON = 2, 3
_WINNERS = {"": UNKNOWN, "first": FIRST_WINS, "second": SECOND_WINS, "tie": TIE}
_WINNERS["none"] = NO_COMPARISON

ROLES = ("sentence", "first", "second", "winner", "aspect")
"""The columns that a user can map. Those that `extract` adds keep their names."""
LIKELY_ASPECT = "likely_aspect"
_EXTRACTED = ("first_mention", "second_mention", "owner", "clause", "brand_share", LIKELY_ASPECT)

USED = "used"
_STATUSES = (
    USED,
    "marked as no comparison",
    "a name is blank",
    "compared with itself",
    "the sentence is empty",
    "the first name is not in the sentence",
    "the second name is not in the sentence",
)
_, _MARKED, _BLANK_NAME, _ITSELF, _EMPTY, _FIRST_MISSING, _SECOND_MISSING = range(len(_STATUSES))


def number_names(cells: pd.Series) -> tuple[np.ndarray, list[str]]:
    """Number names in order of first use, a blank as `UNKNOWN`. The usual spelling is kept."""
    code, values = pd.factorize(cells)
    spellings = values.tolist()
    keys = list(map(name_key, spellings))
    number, distinct = pd.factorize(np.array([key or None for key in keys], object))
    names = [""] * len(distinct)
    for index in np.argsort(-np.bincount(code, minlength=len(keys)), kind="stable")[::-1]:
        if number[index] != UNKNOWN:
            names[number[index]] = " ".join(spellings[index].split())
    return number[code], names


def find_roles(frame: pd.DataFrame, columns: Mapping[str, str]) -> dict[str, str]:
    """The column that plays each role. `columns` maps roles to other names."""
    for role in columns.keys() - set(ROLES):
        raise InputError(f"Unknown column role {role!r}; the roles are {', '.join(ROLES)}.")
    found = {}
    for role in ROLES + _EXTRACTED:
        if role in columns or role in ("first", "second"):
            found[role] = require_column(frame, columns.get(role, role), flag=f"--{role}-column")
        elif (column := find_column(frame, role)) and column not in found.values():
            found[role] = column
    if not {"first_mention", "second_mention"} <= found.keys():
        return {role: column for role, column in found.items() if role in ROLES}
    return found


@dataclass(frozen=True)
class SearchNotes(Record):
    """What the search for comparisons made of raw reviews, as `Extraction` tells it."""

    kind = "search_notes"

    reviews: int
    left_out: dict[str, int]
    examples: dict[str, list[str]]
    unknown_rivals: dict[str, int]

    def hints(self) -> list[str]:
        """Sentences for a user in whose reviews nothing was found."""
        account = "; ".join(f"{why} ({count:,})" for why, count in self.left_out.items())
        rivals = ", ".join(list(self.unknown_rivals)[:5])
        hints = f"Left out: {account}.", f"These look like rivals, for --catalog: {rivals}."
        return list(compress(hints, (account, rivals)))


@dataclass(frozen=True)
class Comparisons(Record):
    """The usable rows of a table. Sides are in order of mention, whatever the columns say.

    Attributes:
        frame: the whole table, as text.
        roles: the column of `frame` that plays each role.
        status: for each row of `frame`, "used" or why not.
        rows: the position in `frame` of each usable row; the arrays below follow it.
        swapped: whether the `second` column is mentioned first.
        outcome: `FIRST_WINS`, `SECOND_WINS`, `TIE` or `UNKNOWN`.
        spans: where the two mentions are, as for `Passages.read`; None for votes.
        share: how much of a mention each row stands for, if some are spread over a brand.
        is_clean: for each row of `frame`, whether its text is known to need no cleaning.
        counts: how many times each usable row was said, if the table tells.
        weight: how much each usable row counts, if not once.
        index: the index of the user's DataFrame, if its rows are those of `frame`.
        search: an account of the reviews in which they were found, if they were.
        by_brand: whether a side of each usable row is named only by its brand.
        review: the position of each usable row's review, if they were found in reviews.
        passages: their sentences, if the search has parsed them already. It is not saved.
        reading: what their sentences say. It is not saved, since the model's term holds it.
    """

    kind = "comparison_rows"

    frame: pd.DataFrame
    roles: dict[str, str]
    status: pd.Categorical
    rows: np.ndarray
    entities: list[str]
    first: np.ndarray
    second: np.ndarray
    swapped: np.ndarray
    outcome: np.ndarray
    aspect_names: list[str]
    aspect: np.ndarray
    owner: np.ndarray
    spans: np.ndarray | None
    share: np.ndarray | None = None
    is_clean: np.ndarray | None = None
    counts: np.ndarray | None = None
    weight: np.ndarray | None = None
    index: pd.Index | None = None
    search: SearchNotes | None = None
    by_brand: np.ndarray | None = None
    review: np.ndarray | None = None
    passages: Passages | None = None
    reading: "SentenceReading | None" = None

    def state(self) -> dict[str, Any]:
        return super().state() | {"is_clean": None, "passages": None, "reading": None}

    @property
    def sentences(self) -> list[str]:
        """The text that is read of each usable row, which `spans` refer to."""
        return self.sentences_at(slice(None))

    def sentences_at(self, rows: np.ndarray | slice) -> list[str]:
        """`sentences` of some usable rows."""
        texts = _texts(self.frame, self.roles, self.rows[rows])
        if self.is_clean is None:
            return list(map(clean, texts))
        for at in np.flatnonzero(~self.is_clean[self.rows[rows]]).tolist():
            texts[at] = clean(texts[at])
        return texts

    def mentions(self, rows: np.ndarray | slice = slice(None)) -> tuple[list[str], list[str]]:
        """The text of the earlier and of the later mention in some usable rows."""
        assert self.spans is not None
        pairs = list(zip(self.sentences_at(rows), self.spans[rows].tolist(), strict=True))
        return [s[a:b] for s, (a, b, _, _) in pairs], [s[c:d] for s, (_, _, c, d) in pairs]


def _texts(frame: pd.DataFrame, roles: Mapping[str, str], rows: np.ndarray | slice) -> list[str]:
    """The sentence of each row, or its clause if it has one."""
    texts = frame[roles["sentence"]].iloc[rows]
    if "clause" in roles:
        clauses = frame[roles["clause"]].iloc[rows]
        texts = texts.where((clauses == "").to_numpy(), clauses.to_numpy())
    return texts.tolist()


def _shares(frame: pd.DataFrame, column: str) -> np.ndarray:
    shares = pd.to_numeric(frame[column].str.replace(",", ".").replace("", "1"), errors="coerce")
    if (wrong := ~shares.between(0, 1, inclusive="right").to_numpy()).any():
        row = int(wrong.argmax())
        raise InputError(
            f"{locate(frame, row, column)}: {frame[column].iloc[row][:60]!r} is not a share. "
            "Write a number above 0 and up to 1, or leave it blank."
        )
    return shares.to_numpy(float)


def _outcomes(
    frame: pd.DataFrame, column: str, entities: list[str], first: np.ndarray, second: np.ndarray
) -> np.ndarray:
    code, values = pd.factorize(frame[column])
    keys = [name_key(value) for value in values]
    numbers = {name_key(name): number for number, name in enumerate(entities)}
    invalid = -2
    word = np.array([_WINNERS.get(key, invalid) for key in keys])[code]
    entity = np.array([numbers.get(key, invalid) for key in keys])[code]
    named = np.select([entity == first, entity == second], [FIRST_WINS, SECOND_WINS], invalid)
    outcome = np.where(word != invalid, word, named)
    unclear = (word != invalid) & (named != invalid) & (word != named) & (first != second)
    for wrong, advice in (
        (outcome == invalid, "Use first, second, one of the row's two names, tie, none or a blank"),
        (unclear, "It is both a keyword and one of the row's names; rename that product"),
    ):
        if wrong.any():
            row = int(wrong.argmax())
            more = f" ({wrong.sum():,} rows have this problem)" if wrong.sum() > 1 else ""
            value = values[code[row]][:60]
            raise InputError(
                f"{locate(frame, row, column)}: unknown winner {value!r}{more}. {advice}."
            )
    return outcome


def _place_mentions(
    frame: pd.DataFrame, roles: Mapping[str, str], status: np.ndarray, earliest: bool
) -> tuple[np.ndarray, np.ndarray]:
    """The spans ``[row, 4]`` of `first` and `second`, and whether each text was clean.

    Marks the rows that lack a name in `status`.
    """
    suffix = "_mention" if "first_mention" in roles else ""
    names = []
    for side in ("first", "second"):
        code, spellings = pd.factorize(frame[roles[side + suffix]])
        names.append(
            np.array([fold(clean(name)) for name in spellings.tolist()], object)[code].tolist()
        )
    if suffix:  # a row added by hand to an extracted table has names but no mentions
        plain = zip(frame[roles["first"]].tolist(), frame[roles["second"]].tolist(), strict=True)
        for row, pair in enumerate(plain):
            if not names[0][row] and not names[1][row]:
                names[0][row], names[1][row] = (fold(clean(name)) for name in pair)
    spans, is_clean = np.zeros((len(frame), 4), np.int32), np.zeros(len(frame), bool)
    for start in range(0, len(frame), BATCH):
        part = slice(start, start + BATCH)
        given = _texts(frame, roles, part)
        texts = list(map(clean, given))
        is_clean[part] = np.fromiter(map(str.__eq__, given, texts), bool)
        texts = list(map(fold, texts))
        firsts, seconds = names[0][part], names[1][part]
        spans[part], evident = evident_mentions(texts, firsts, seconds)
        for row in np.flatnonzero(~evident & (status[part] == 0)).tolist():
            found = find_mentions(texts[row], firsts[row], seconds[row], earliest=earliest)
            if isinstance(found, str):
                missing = _FIRST_MISSING if found == "first" else _SECOND_MISSING
                status[start + row] = missing if texts[row].strip() else _EMPTY
            else:
                spans[start + row] = found.first + found.second
    return spans, is_clean


def _with_brands(table: Comparisons) -> Comparisons:
    """An extracted `table`, with each row's share, and whether a side is only a brand."""
    frame, roles, names = table.frame, table.roles, table.entities
    share = _shares(frame, roles["brand_share"])[table.rows]
    brands = {name_key(brand_of(name)) for name in names} - {"", *map(name_key, names)}
    sides = (frame[roles[f"{side}_mention"]].iloc[table.rows] for side in ("first", "second"))
    named = np.array([[name_key(cell) in brands for cell in side.tolist()] for side in sides], bool)
    is_own = np.array([1, -1])[:, None] == np.where(table.swapped, -table.owner, table.owner)
    return replace(table, share=share, by_brand=(share < 1) | (named & ~is_own).any(axis=0))


def read_comparisons(
    frame: pd.DataFrame,
    roles: dict[str, str],
    *,
    earliest: bool = False,
    spans: np.ndarray | None = None,
) -> Comparisons:
    """The rows of a table from `read_table` that can be used, with their labels.

    The `spans` of their two sides are sought unless given. `earliest` is as for `find_mentions`.
    """
    numbers, names = number_names(pd.concat([frame[roles["first"]], frame[roles["second"]]]))
    first, second = numbers.reshape(2, -1)
    outcome = np.full(len(frame), UNKNOWN)
    if "winner" in roles and len(frame):
        outcome = _outcomes(frame, roles["winner"], names, first, second)
    status = np.select(
        [outcome == NO_COMPARISON, (first == UNKNOWN) | (second == UNKNOWN), first == second],
        [_MARKED, _BLANK_NAME, _ITSELF],
    )
    is_clean, swapped = np.ones(len(frame), bool), np.zeros(len(frame), bool)
    if "sentence" in roles and spans is None:
        check_text_length(frame, roles["sentence"])
        spans, is_clean = _place_mentions(frame, roles, status, earliest)
    if spans is not None:
        swapped = spans[:, 3] <= spans[:, 0]
        spans = np.where(swapped[:, None], np.roll(spans, 2, axis=1), spans)

    rows = np.flatnonzero(status == 0)
    sides = np.where(swapped[:, None], np.stack([second, first], 1), np.stack([first, second], 1))
    sides, kept = pd.factorize(sides[rows].ravel())
    first, second = sides.reshape(-1, 2).T
    entities = [names[number] for number in kept]
    limits.check_count(f"entities in {source_of(frame)}", len(entities), limits.MAX_ENTITIES)
    outcome = np.where(swapped & np.isin(outcome, (FIRST_WINS, SECOND_WINS)), 1 - outcome, outcome)
    (aspect, aspect_names), (owned, owners) = (
        number_names(frame[roles[role]].iloc[rows])
        if role in roles
        else (np.full(len(rows), UNKNOWN), [])
        for role in ("aspect", "owner")
    )
    index = {name_key(name): number for number, name in enumerate(entities)}
    owner = np.array([*(index.get(name_key(name), UNKNOWN) for name in owners), UNKNOWN])[owned]
    table = Comparisons(
        frame=frame,
        roles=roles,
        status=pd.Categorical.from_codes(status, _STATUSES),
        rows=rows,
        entities=entities,
        first=first,
        second=second,
        swapped=swapped[rows],
        outcome=outcome[rows],
        aspect_names=aspect_names,
        aspect=aspect,
        owner=(owner == first).astype(np.int8) - (owner == second),
        spans=None if spans is None else spans[rows],
        is_clean=is_clean,
    )
    return _with_brands(table) if "brand_share" in roles else table


def unused(table: Comparisons) -> dict[str, int]:
    """How many rows were left out, by reason."""
    counts = Counter(dict(zip(_STATUSES, table.status.value_counts().tolist(), strict=True)))
    return {reason: count for reason, count in counts.most_common() if count and reason != USED}


def report_unused(table: Comparisons, *, need_one: bool) -> None:
    """Warn of rows that were left out; with `need_one`, refuse a table that has no other."""
    source, reasons = source_of(table.frame), unused(table)
    account = "; ".join(f"{reason}: {count:,}" for reason, count in reasons.items())
    if need_one and not len(table.rows):
        problem = f"no usable comparison ({account})" if reasons else "no rows"
        raise InputError(f"{source} has {problem}, so there is nothing to rank.")
    if reasons:
        warn(
            f"{sum(reasons.values()):,} of {len(table.frame):,} rows of {source} were not used "
            f"({account}). The status column names them."
        )
