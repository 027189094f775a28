"""Which columns of a table of reviews hold the text and the product."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import PurePath

import pandas as pd

from compare_ppl.errors import InputError
from compare_ppl.files import column_names as names
from compare_ppl.files.column_names import columns_called
from compare_ppl.files.columns import (
    check_text_length,
    files_of,
    find_column,
    require_column,
    source_of,
)
from compare_ppl.files.sources import TABLE_SUFFIXES
from compare_ppl.wording import listed

type TextColumns = str | Sequence[str] | None
"""One column, several as "A,B" or as a list, or None for those that look like a review's text."""

_FEWEST_WORDS = 5  # on average, in a column of sentences
_FORMATS = (*TABLE_SUFFIXES, ".txt", ".gz")


@dataclass(frozen=True)
class ReviewColumns:
    """The choice of columns. It is made on a table's first rows, and holds for every piece.

    Attributes:
        text: the columns that are read as one text, a title before its body. There may be none.
        product: the column that names the product, if there is one.
        others: for "text" and "product", the columns that could have served too.
    """

    text: tuple[str, ...]
    product: str | None
    others: Mapping[str, tuple[str, ...]]

    def texts(self, frame: pd.DataFrame) -> list[str]:
        """Each row's text: its title, a line end, then its body."""
        for column in self.text:
            check_text_length(frame, column)
        if not self.text:
            return [""] * len(frame)
        texts = frame[self.text[-1]].tolist()
        for column in self.text[-2::-1]:
            texts = list(map(_joined, frame[column].tolist(), texts))
        return texts

    def products(self, frame: pd.DataFrame) -> list[str]:
        """Each row's product. Among several files, one that names none is itself a product.

        A single table without such a column gives blanks.
        """
        cells = frame[self.product] if self.product else pd.Series("", frame.index, dtype="str")
        if (files := files_of(frame)) is not None:
            columns = frame.attrs["files"]
            lacking = [file for file in columns if self.product not in columns[file]]
            cells = cells.mask(files.isin(lacking), files.map(product_names(list(columns))))
        return cells.tolist()

    @property
    def notes(self) -> tuple[str, ...]:
        """Sentences that say what was taken."""
        taken = {"text": self.text, "product": (self.product,) if self.product else ()}
        return tuple(
            note(role, columns, self.others.get(role, ()))
            for role, columns in taken.items()
            if columns
        )


def note(role: str, taken: Sequence[str], others: Sequence[str]) -> str:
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
    usual = [*names.BODY, *names.TITLE, *names.PRODUCT, *names.STARS, *names.DATE]
    return [*whole, *split_names(text_column), *filter(None, others), *usual]


def find_review_columns(
    frame: pd.DataFrame,
    text_column: TextColumns = None,
    product_column: str | None = None,
    *,
    needs_text: bool = True,
) -> ReviewColumns:
    """Choose the columns of `frame`, or of its first piece. A column that is named must exist."""
    others = {}
    product: str | None
    if product_column:
        product = require_column(frame, product_column, flag="--product-column")
    else:
        product, others["product"] = _guess_product(frame)
    if isinstance(text_column, str) and (whole := find_column(frame, text_column)):
        text: tuple[str, ...] = (whole,)
    elif given := split_names(text_column):
        text = tuple(dict.fromkeys(require_column(frame, n, flag="--text-column") for n in given))
    else:
        text, others["text"] = _guess_text(frame, product)
    if needs_text and not text:
        require_column(frame, "text", flag="--text-column")
    if product in text:
        if product_column:
            raise InputError(f"The column {product!r} cannot be both the text and the product.")
        product = None
    return ReviewColumns(text, product, others)


def product_names(files: Sequence[str]) -> dict[str, str]:
    """A product's name for each file: its own name, or its folder's if that is what differs."""

    def bare(file: str) -> PurePath:
        path = PurePath(file)
        while path.suffix.lower() in _FORMATS:
            path = path.with_suffix("")
        return path

    for name in (lambda path: path.name, lambda path: path.parent.name):
        found = {file: name(bare(file)) for file in files}
        if len(set(found.values()) - {""}) == len(files):
            return found
    return {file: bare(file).as_posix() for file in files}


def only_product(frame: pd.DataFrame) -> str:
    """What to call the product of a table that names none."""
    source = source_of(frame)
    is_file = PurePath(source).suffix.lower() in _FORMATS
    return product_names([source])[source] if is_file else "product"


def filled_first(frame: pd.DataFrame, columns: Sequence[str]) -> list[str]:
    """`columns`, with those that are wholly blank put last."""
    return sorted(columns, key=lambda column: not (frame[column] != "").any())


def _guess_product(frame: pd.DataFrame) -> tuple[str | None, tuple[str, ...]]:
    usual = names.PRODUCT
    if columns_called(frame.columns, ["reviews.text"]):  # then the other columns are the product's
        usual = ["product", "name", *usual]
    found = columns_called(frame.columns, usual)
    kinds = columns_called(frame.columns, names.KIND_OF_PRODUCT)
    if not found and files_of(frame) is not None:
        return None, tuple(kinds)
    found = filled_first(frame, found + kinds)
    if not found:
        return None, ()
    namesakes = [column for column in frame.columns if column == f"{found[0]} (2)"]
    return found[0], (*namesakes, *found[1:])


def _guess_text(
    frame: pd.DataFrame, product: str | None
) -> tuple[tuple[str, ...], tuple[str, ...]]:
    def is_listed(column: str) -> bool:
        return product is not None and describes_product(frame[column], frame[product])

    bodies = filled_first(frame, columns_called(frame.columns, names.BODY))
    bodies = [c for c in bodies if not (columns_called([c], ["description"]) and is_listed(c))]
    titles = [c for c in columns_called(frame.columns, names.TITLE) if not is_listed(c)]
    halves = columns_called(frame.columns, names.HALVES)
    if not bodies and not halves:
        unknown = [c for c in frame.columns if c not in (product, *titles)]
        bodies = [c for c in _prose(frame, unknown) if not is_listed(c)]
    if bodies:
        find_column(frame, bodies[0])  # which refuses two of that name
        return (*titles[:1], bodies[0]), (*bodies[1:], *halves)
    return (*titles[:1], *halves), ()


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
    pairs = pairs[pairs["cell"] != ""].head(20_000)
    different = pairs["product"].nunique()
    return 0 < 2 * different <= len(pairs) and len(pairs.drop_duplicates()) == different


def _joined(title: str, body: str) -> str:
    """Shops make a missing title from the body's first words, which must not count twice."""
    title = title.strip()
    if not title or body.lstrip().startswith(title.rstrip(".… ") or title):
        return body
    return f"{title}\n{body}" if body else title
