"""Making one table of several files, whose columns need not be the same."""

import os
import warnings
from collections.abc import Callable, Iterator, Mapping, Sequence
from pathlib import PurePath

import pandas as pd

from compare_ppl.errors import DataWarning, InputError, warn
from compare_ppl.files import column_names as names
from compare_ppl.files.columns import name_key
from compare_ppl.files.opening import InputFile
from compare_ppl.files.sources import TableFiles

type Layout = dict[str, str]
"""For each column of the whole that a file can fill, the file's own column."""


def join_files(
    source: TableFiles, read: Callable[[InputFile], Iterator[pd.DataFrame]]
) -> Iterator[pd.DataFrame]:
    """Yield the pieces of each file in turn, with the columns of all, and one that names the file.

    ``attrs["file_column"]`` is that column's name, and ``attrs["files"]`` has each file's columns.
    """
    files = dict(zip(_short_names([file.name for file in source.files]), source.files, strict=True))
    with warnings.catch_warnings(action="ignore", category=DataWarning):  # given again below
        heads = {label: next(read(file)).iloc[:0].copy() for label, file in files.items()}
    columns, layouts = _match_columns({label: list(head) for label, head in heads.items()})
    file_column = "file"
    while name_key(file_column) in map(name_key, columns):
        file_column = f"source_{file_column}"
    attrs = {
        "source": source.name,
        "file_column": file_column,
        "files": {label: tuple(layout) for label, layout in layouts.items()},
        "repeated": [name for head in heads.values() for name in head.attrs.get("repeated", ())],
    }

    def widened(frame: pd.DataFrame, label: str) -> pd.DataFrame:
        cells = {column: frame[own].array for column, own in layouts[label].items()}
        cells = dict.fromkeys(columns, "") | cells | {file_column: label}
        whole = pd.DataFrame(cells, index=frame.index, dtype="str")
        whole.attrs = attrs
        return whole

    has_rows = False
    for label, file in files.items():
        for frame in read(file):
            if len(frame):
                has_rows = True
                yield widened(frame, label)
    if not has_rows:
        yield widened(frame, label)


def _short_names(paths: Sequence[str]) -> list[str]:
    """The paths from the folder that they share."""
    whole = [os.path.abspath(path) for path in paths]
    shared = os.path.commonpath(whole)
    return [PurePath(path).relative_to(shared).as_posix() for path in whole]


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
    for usual in (names.BODY, names.TITLE, names.PRODUCT, names.STARS, names.DATE):
        for likeliest in names.columns_called(columns, usual)[:1]:
            stand_ins: dict[str, str] = {}
            for label, layout in layouts.items():
                its_own = names.columns_called(headers[label], usual)
                if its_own and likeliest not in layout:
                    layout[likeliest] = its_own[0]
                    stand_ins.setdefault(its_own[0], label)
            for own_name, label in stand_ins.items():
                warn(
                    f"The files' columns differ: {own_name!r}, as in {label}, is read as "
                    f"{likeliest!r}."
                )
    (first, first_layout), *others = layouts.items()
    for label, layout in others:
        if layout.keys().isdisjoint(first_layout):
            raise InputError(
                f"{first} and {label} have no column in common. Name only files of one kind."
            )
    return columns, layouts
