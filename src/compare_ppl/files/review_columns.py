"""Which columns of a table of reviews hold the text and the product."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import PurePath

import pandas as pd

from compare_ppl.errors import InputError
from compare_ppl.files import column_names as names
from compare_ppl.files.column_names import columns_called
from compare_ppl.files.columns import (
    check_text_length,
    files_of,
    filled,
    find_column,
    require_column,
    source_of,
)
from compare_ppl.files.sources import TABLE_SUFFIXES
from compare_ppl.wording import listed

type TextColumns = str | Sequence[str] | None
"""One column, several as "A,B" or as a list, or None for those that look like a review's text."""

_FEWEST_WORDS = 5  # on average, in a column of sentences
_JUDGED_ROWS = 20_000
_FORMATS = (*TABLE_SUFFIXES, ".txt", ".gz")
_PAGE = re.compile(r"[\W_]*(?:(?<![^\W_])(?:page|part)[\W_]*\d+\w?|\(\d+\))$", re.I)
_NO_NAME = re.compile(
    r"(?:reviews?|export|data|sheet ?\d*)?[\W_]*(?:20[0-3]\d(?:[-_]?\d\d){0,2})?", re.I
)
# A form's question can be its column's name. One that asks for both sides takes neither.
_QUESTIONS = {
    "Pros:": re.compile(r"what\b(?!.*(dislike|least|not|n't|improve)).*\b(like|love)", re.I),
    "Cons:": re.compile(
        r"what\b(?!.*\b(and|or)\b).*(dislike|like least|n[o']t.*like|improve)", re.I
    ),
}


@dataclass(frozen=True)
class ReviewColumns:
    """The choice of columns. It is made on a table's first rows, and holds for every piece.

    Attributes:
        text: the columns that are read as one text, a title before its body. There may be none.
        product: the column that names the product, if there is one.
        headings: "Pros:" or "Cons:", for the columns of `text` that hold one side.
        product_id: the column that tells apart places of one name.
        notes: sentences that say what was taken, and what else could serve.
    """

    text: tuple[str, ...]
    product: str | None = None
    headings: Mapping[str, str] = field(default_factory=dict)
    product_id: str | None = None
    notes: tuple[str, ...] = ()

    def texts(self, frame: pd.DataFrame, *, headed: bool = False) -> list[str]:
        """Each row's text, with a line for each column and, if `headed`, for each heading."""
        parts = []
        for column in self.text:
            check_text_length(frame, column)
            cells = frame[column].tolist()
            if headed and (heading := self.headings.get(column)):
                cells = [cell and f"{heading}\n{cell.strip()}" for cell in cells]
            parts.append(cells)
        texts = parts.pop() if parts else [""] * len(frame)
        for cells in reversed(parts):
            texts = list(map(_joined, cells, texts))
        return texts

    def products(self, frame: pd.DataFrame) -> list[str]:
        """Each row's product. Among several files, one that names none is itself a product.

        A single table without such a column gives blanks.
        """
        cells = frame[self.product] if self.product else pd.Series("", frame.index, dtype="str")
        if self.product_id:
            is_shared = frame[self.product_id].groupby(cells.array).transform("nunique") > 1
            cells = cells.mask(is_shared, cells + " (" + frame[self.product_id] + ")")
        if (files := files_of(frame)) is not None:
            named = product_names(frame.attrs["files"].split("\n"), frame.attrs["folder"])
            cells = cells.where(files.isin(files[(cells != "").array].unique()), files.map(named))
        return cells.tolist()


def note(role: str, taken: Sequence[str], others: Sequence[str] = ()) -> str:
    """Say which columns play `role`, which others could, and how to choose."""
    quoted = listed([repr(name) for name in taken], most=len(taken))
    said = f"{role.capitalize()}: column{'s' * (len(taken) > 1)} {quoted}."
    if others:
        said += f" To use {' or '.join(map(repr, others))}, name it with --{role}-column."
    return said


def split_names(text_column: TextColumns) -> list[str]:
    """The names in `text_column`."""
    if isinstance(text_column, str):
        return [name.strip() for name in text_column.split(",") if name.strip()]
    return list(text_column or ())


def expected_names(text_column: TextColumns = None, *others: str | None) -> list[str]:
    """For `read_table`'s `expect`: the names that the user gave, and the usual ones."""
    whole = [text_column] if isinstance(text_column, str) else []
    usual = [*names.BODY, *names.PROS, *names.CONS, *names.STARS, *names.TITLE, *names.DATE]
    given = [*whole, *split_names(text_column), *filter(None, others)]
    return [*given, *usual, *names.PRODUCT, *names.PRODUCT_ID]


def find_review_columns(
    frame: pd.DataFrame,
    text_column: TextColumns = None,
    product_column: str | None = None,
    pros_column: str | None = None,
    cons_column: str | None = None,
    *,
    needs_text: bool = True,
) -> ReviewColumns:
    """Choose the columns of `frame`, or of its first piece. A column that is named must exist."""
    top, others, product_id = frame.head(_JUDGED_ROWS), {}, None
    product: str | None
    if product_column:
        product = require_column(frame, product_column, flag="--product-column")
    else:
        product, product_id, others["product"] = _guess_product(frame)
    if isinstance(text_column, str) and (whole := find_column(frame, text_column)):
        text = [whole]
    else:
        text = [require_column(frame, n, flag="--text-column") for n in split_names(text_column)]
    headings = {}
    for heading, named, usual in (
        ("Pros:", pros_column, names.PROS),
        ("Cons:", cons_column, names.CONS),
    ):
        if named:
            headings[require_column(frame, named, flag=f"--{heading[:4].lower()}-column")] = heading
        elif named is None:
            among = [c for c in text or frame.columns if c not in (pros_column, cons_column)]
            found = [*columns_called(among, usual), *filter(_QUESTIONS[heading].match, among)]
            headings |= {column: heading for column in found if _has_words(frame[column])}
    if not text:
        text, others["text"] = _guess_text(top, product, list(headings))
    text = [*dict.fromkeys(column for column in text if column not in headings), *headings]
    if needs_text and not text:
        require_column(frame, "text", flag="--text-column")
    if product in text:
        if product_column:
            raise InputError(f"The column {product!r} cannot be both the text and the product.")
        product = product_id = None
    taken = {"text": [column for column in text if column not in headings]}
    for column, heading in headings.items():
        taken.setdefault(heading.rstrip(":"), []).append(column)
    taken["product"] = [product] if product else []
    notes = (note(role, each, others.get(role, ())) for role, each in taken.items() if each)
    return ReviewColumns(tuple(text), product, headings, product_id, tuple(notes))


def product_names(files: Sequence[str], whole: str) -> dict[str, str]:
    """A product's name for each file or sheet: the last part of its path that tells them apart.

    The pages of one export are one product. `whole` is the name of them all together.
    """
    paths = {file: [_PAGE.sub("", _bare(part)) for part in file.split("/")] for file in files}
    first_pages = {(*path[:-1],) for path in paths.values() if path[-1] == "reviews"}
    for file, path in paths.items():
        if path[-1].startswith("reviews-") and (*path[:-1],) in first_pages:
            path.pop()
        paths[file] = [part for part in path if not _NO_NAME.fullmatch(part)] or [
            _bare(whole) or "product"
        ]
    while len({path[-1] for path in paths.values()}) == 1 and min(map(len, paths.values())) > 1:
        paths = {file: path[:-1] for file, path in paths.items()}
    return {file: path[-1] for file, path in paths.items()}


def only_product(frame: pd.DataFrame) -> str:
    """What to call the product of a table that names none."""
    name = PurePath(source_of(frame)).name
    return "product" if _bare(name) == name else _bare(name)


def _bare(name: str) -> str:
    while (suffix := PurePath(name).suffix).lower() in _FORMATS:
        name = name.removesuffix(suffix)
    return name


def _guess_product(frame: pd.DataFrame) -> tuple[str | None, str | None, tuple[str, ...]]:
    """The product's column, the ids behind a name that is not sure to be unique, and the others."""
    found, ids, kinds = (
        filled(frame, columns_called(frame.columns, usual))
        for usual in (names.PRODUCT, names.PRODUCT_ID, names.KIND_OF_PRODUCT)
    )
    maybe = [] if found else columns_called(frame.columns, names.MAYBE_PRODUCT)
    maybe = [column for column in maybe if _names_products(frame, column, ids)]
    found += maybe + ids
    if not found and (files_of(frame) is not None or not kinds):
        return next(iter(columns_called(frame.columns, names.PRODUCT)), None), None, tuple(kinds)
    first, *others = found + kinds
    namesakes = [column for column in frame.columns if column == f"{first} (2)"]
    return first, ids[0] if maybe and ids else None, (*namesakes, *others)


def _names_products(frame: pd.DataFrame, column: str, ids: Sequence[str]) -> bool:
    """Whether a column goes with a product's id or address, or else has one run for each value."""
    if column == "parent_name" or (column == "name" and find_column(frame, "reviews.text")):
        return True  # the review is nested in what it reviews
    cells = frame[column]
    if (cells == "").mean() > 0.01:
        return False
    different, file = cells.nunique(), frame.attrs.get("file_column")
    keys = ids or [c for c in frame.columns if c == file or re.search("url|address", c, re.I)]
    if any(describes_product(cells, frame[k]) and 2 * different > frame[k].nunique() for k in keys):
        return True
    runs = (cells != cells.shift()).sum()
    return not ids and 1 < different == runs <= len(cells) / 3


def _guess_text(
    top: pd.DataFrame, product: str | None, sides: Sequence[str]
) -> tuple[list[str], tuple[str, ...]]:
    """The title and the body, and other bodies. What a store says of its product is neither."""
    products = top.get(product or top.attrs.get("file_column"), pd.Series("", top.index))
    free = [column for column in top.columns if column not in (product, *sides)]

    def is_listed(column: str) -> bool:
        return describes_product(top[column], products)

    bodies = [c for c in columns_called(top.columns, names.BODY) if c not in sides]
    bodies = [c for c in bodies if not (columns_called([c], ["description"]) and is_listed(c))]
    bodies = [c for c in bodies if _has_words(top[c])] or columns_called(bodies, names.BODY[:2])
    titles = columns_called(free, names.TITLE)
    if not bodies and not sides:
        bodies = [c for c in _prose(top, [c for c in free if c not in titles]) if not is_listed(c)]
    if bodies:
        find_column(top, bodies[0])  # which refuses two of that name
    are_copies = bool(bodies) and is_listed(bodies[0])
    titles = [column for column in titles if are_copies or not is_listed(column)]
    return titles[:1] + bodies[:1], tuple(bodies[1:])


def _has_words(cells: pd.Series) -> bool:
    """Whether a column holds text, where `reviews` may be a count and `liked` a tick."""
    cells = cells[cells != ""].head(200)
    return cells.str.fullmatch(r"(?i)[\d\s.,]+|true|false|yes|no").mean() < 0.9


def _prose(frame: pd.DataFrame, columns: Sequence[str]) -> list[str]:
    """Those of `columns` that hold sentences and are no reply, with the most words first."""
    top = frame.head(1000)
    words = {
        column: sum(word.isalpha() for cell in top[column] for word in cell[:2000].split())
        for column in columns
    }
    least = _FEWEST_WORDS * len(top)
    prose = [c for c in columns if words[c] > least and not names.REPLY.search(c)]
    return sorted(prose, key=words.__getitem__, reverse=True)


def describes_product(cells: pd.Series, products: pd.Series) -> bool:
    """Whether a column repeats one value for each product, as a listing's title does."""
    pairs = pd.DataFrame({"product": products.array, "cell": cells.array})
    pairs = pairs[pairs["cell"] != ""].head(_JUDGED_ROWS)
    different = pairs["product"].nunique()
    return 0 < 2 * different <= len(pairs) and len(pairs.drop_duplicates()) == different


def _joined(title: str, body: str) -> str:
    """Shops make a missing title from the body's first words, which must not count twice."""
    title = title.strip()
    if not title or body.lstrip().startswith(title.rstrip(".… ") or title):
        return body
    return f"{title}\n{body}" if body else title
