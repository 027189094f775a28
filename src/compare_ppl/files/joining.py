"""Making one table of several files or sheets, whose columns need not be the same."""

import os
from collections.abc import Mapping, Sequence
from operator import itemgetter
from pathlib import PurePath
from typing import Any

from compare_ppl.errors import InputError, warn
from compare_ppl.files import column_names as names
from compare_ppl.files.cells import Rows, Table, distinct_names
from compare_ppl.files.columns import name_key

type Layout = dict[str, int]
"""For each column of the whole that a file can fill, the position of the file's own."""

_ROLES = [names.BODY, names.TITLE, names.PROS, names.CONS, names.PRODUCT + names.PRODUCT_ID]
_ROLES += [names.STARS, names.DATE + names.EDITED]


def short_paths(paths: Sequence[PurePath]) -> tuple[str, list[str]]:
    """The name of the folder that holds all `paths`, and each path within it.

    Paths on two Windows drives have no such folder, and stay whole.
    """
    for folder in paths[0].parents:
        if all(path.parts[: len(folder.parts)] == folder.parts for path in paths):
            return folder.name, ["/".join(path.parts[len(folder.parts) :]) for path in paths]
    return "", [path.as_posix() for path in paths]


def join_tables(tables: Sequence[Table], name: str) -> tuple[Table, dict[str, Any]]:
    """The rows of each table in turn, with the columns of all and one that names the table.

    Also gives the frame's ``attrs``: that column's name as "file_column", the tables' names on the
    lines of "files", and the "folder" that they share. pandas copies these at every step.
    """
    paths = [PurePath(os.path.abspath(table.name).replace("\n", " ")) for table in tables]
    folder, labels = short_paths(paths)
    headers, twice = zip(*(distinct_names(table.header) for table in tables), strict=True)
    columns, layouts = _match_columns(dict(zip(labels, headers, strict=True)))
    file_column = "file"
    while name_key(file_column) in map(name_key, columns):
        file_column = f"source_{file_column}"

    def rows() -> Rows:
        for label, table in zip(labels, tables, strict=True):
            arranged = itemgetter(*(layouts[label].get(column, -2) for column in columns), -1)
            for number, row in table.rows:
                yield number, arranged((*row, "", label))

    attrs = {"file_column": file_column, "files": "\n".join(labels), "folder": folder}
    repeated = sorted({name for each in twice for name in each})
    return Table(name, [*columns, file_column], rows()), attrs | {"repeated": repeated}


def _match_columns(headers: Mapping[str, list[str]]) -> tuple[list[str], dict[str, Layout]]:
    """Columns are one if their names are, or if two exports have their own words for one thing."""
    spellings: dict[str, str] = {}
    layouts: dict[str, Layout] = {label: {} for label in headers}
    for label, layout in layouts.items():
        for position, own in enumerate(headers[label]):
            column = spellings.setdefault(name_key(own), own)
            layout[own if column in layout else column] = position
    columns = list(dict.fromkeys(column for layout in layouts.values() for column in layout))
    stand_ins: dict[tuple[str, str], str] = {}
    for usual in _ROLES:
        for likeliest in names.columns_called(columns, usual)[:1]:
            for label in (label for label in layouts if likeliest not in layouts[label]):
                for own in names.columns_called(headers[label], usual)[:1]:
                    layouts[label][likeliest] = headers[label].index(own)
                    stand_ins.setdefault((own, likeliest), label)
    for (own, likeliest), label in stand_ins.items():
        warn(f"The files' columns differ: {own!r}, as in {label}, is read as {likeliest!r}.")
    first, *others = layouts
    for label in others:
        if layouts[label].keys().isdisjoint(layouts[first]):
            raise InputError(
                f"{first} and {label} have no column in common. Name only files of one kind."
            )
    return columns, layouts
