"""Making one table of several files or sheets, whose columns need not be the same."""

import os
import warnings
from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import takewhile
from pathlib import PurePath
from typing import Any

from compare_ppl.errors import DataWarning, InputError, warn
from compare_ppl.files import column_names as names
from compare_ppl.files.cells import Piece, distinct_names
from compare_ppl.files.columns import name_key

type Parts = dict[str, Callable[[], Iterator[Piece]]]
"""For the path of each file or sheet, what reads it."""

type Layout = dict[str, str]
"""For each column of the whole that a file can fill, the file's own column."""

_ROLES = (
    names.BODY,
    names.TITLE,
    names.PROS,
    names.CONS,
    names.PRODUCT + names.PRODUCT_ID,
    names.STARS,
    names.DATE + names.EDITED,
)


def join_files(parts: Parts, rows: int) -> tuple[Iterator[Piece], dict[str, Any]]:
    """The rows of each part in turn, with the columns of all and one that names the part.

    Also gives the table's ``attrs``: that column's name as "file_column", the parts' names on the
    lines of "files", and the "folder" that they share. pandas copies these at every step.
    """
    paths = [PurePath(os.path.abspath(path)).parts for path in parts]
    shared = [
        level[0]
        for level in takewhile(
            lambda level: len(set(level)) == 1, zip(*(p[:-1] for p in paths), strict=False)
        )
    ]
    labels = ["/".join(path[len(shared) :]).replace("\n", " ") for path in paths]
    headers, repeated = {}, set()
    with warnings.catch_warnings(action="ignore", category=DataWarning):  # given again below
        for label, (path, read) in zip(labels, parts.items(), strict=True):
            if (head := next(read(), None)) is None:
                raise InputError(f"{path} is empty. It needs a header and at least one row.")
            headers[label], twice = distinct_names(head.names)
            repeated.update(twice)
    columns, layouts = _match_columns(headers)
    file_column = "file"
    while name_key(file_column) in map(name_key, columns):
        file_column = f"source_{file_column}"

    def pieces() -> Iterator[Piece]:
        cells: list[list[str]] = [[] for _ in range(len(columns) + 1)]
        numbers: list[int] = []
        for label, read in zip(labels, parts.values(), strict=True):
            for piece in read():
                count = len(piece.row_numbers)
                if len(numbers) + count > rows:
                    yield Piece([*columns, file_column], cells, numbers)
                    cells, numbers = [[] for _ in cells], []
                own = dict(zip(headers[label], piece.columns, strict=True))
                for column, so_far in zip(columns, cells, strict=False):
                    so_far += own[name] if (name := layouts[label].get(column)) else [""] * count
                cells[-1] += [label] * count
                numbers += piece.row_numbers
        yield Piece([*columns, file_column], cells, numbers)

    attrs = {"file_column": file_column, "files": "\n".join(labels), "repeated": sorted(repeated)}
    return pieces(), attrs | {"folder": shared[-1] if shared else ""}


def _match_columns(headers: Mapping[str, Sequence[str]]) -> tuple[list[str], dict[str, Layout]]:
    """Columns are one if their names are, or if two exports have their own words for one thing."""
    spellings: dict[str, str] = {}
    layouts: dict[str, Layout] = {}
    for label, header in headers.items():
        layout = layouts[label] = {}
        for own in header:
            column = spellings.setdefault(name_key(own), own)
            layout[own if column in layout else column] = own
    columns = list(dict.fromkeys(column for layout in layouts.values() for column in layout))
    for usual in _ROLES:
        for likeliest in names.columns_called(columns, usual)[:1]:
            stand_ins: dict[str, str] = {}
            for label, layout in layouts.items():
                if likeliest not in layout:
                    for own in names.columns_called(headers[label], usual)[:1]:
                        layout[likeliest] = own
                        stand_ins.setdefault(own, label)
            for own, label in stand_ins.items():
                warn(
                    f"The files' columns differ: {own!r}, as in {label}, is read as {likeliest!r}."
                )
    (first, first_layout), *others = layouts.items()
    for label, layout in others:
        if layout.keys().isdisjoint(first_layout):
            raise InputError(
                f"{first} and {label} have no column in common. Name only files of one kind."
            )
    return columns, layouts
