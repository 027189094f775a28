"""One way in for every table: tell its format, and hand back cells of tidy text."""

import os
import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, Protocol, runtime_checkable

import pandas as pd

from compare_ppl.errors import InputError
from compare_ppl.files.cells import Piece, tidy
from compare_ppl.files.columns import source_of
from compare_ppl.files.delimited import read_delimited
from compare_ppl.files.files import TableFile
from compare_ppl.files.frames import read_pandas, read_polars
from compare_ppl.files.json_lines import read_json_lines
from compare_ppl.files.parquet import read_parquet
from compare_ppl.limits import check_memory

_JSON_START = re.compile(r'\s*(\[\s*)?\{\s*["}]')
_OTHER_FORMATS = {
    b"\xd0\xcf\x11\xe0": "an old or password-protected Excel file",
    b"%PDF-": "a PDF document",
    b"<!DOCTYPE": "a web page",
    b"<!doctype": "a web page",
    b"<html": "a web page",
    b"<?xml": "an XML document",
}


@runtime_checkable
class PolarsFrame(Protocol):
    """A polars DataFrame, known by its methods so that polars need not be installed."""

    def get_columns(self) -> list[Any]: ...


type Source = str | os.PathLike[str] | pd.DataFrame | PolarsFrame
"""The path of a table, or a pandas or polars DataFrame."""


def read_table(source: Source, *, expect: Sequence[str] = ()) -> pd.DataFrame:
    """Read a table whose every cell is a string, with "" for a blank.

    The index holds the row numbers that a user would look for, and ``attrs["source"]`` the name of
    the file. `expect` lists column names that help to find the header; none is required. A header
    with no rows gives a frame with no rows.
    """
    if isinstance(source, str | os.PathLike) and os.path.isfile(source):
        # A table takes about twice the room of its text.
        check_memory(2 * os.path.getsize(source), f"Reading {source}")
    frames = list(iter_table(source, expect=expect))
    return frames[0] if len(frames) == 1 else pd.concat(frames)


def iter_table(
    source: Source, *, expect: Sequence[str] = (), rows: int = 20_000
) -> Iterator[pd.DataFrame]:
    """Yield what `read_table` gives in one or more pieces of at most `rows` rows."""
    if isinstance(source, pd.DataFrame):
        name, pieces = source_of(source), read_pandas(source, rows)
    elif isinstance(source, PolarsFrame):
        name, pieces = "the table", read_polars(source, rows)
    elif isinstance(source, str | os.PathLike):
        file = TableFile(Path(os.path.expanduser(source)))
        name, pieces = file.name, _read_file(file, expect, rows)
    else:
        raise InputError(
            f"Expected a path, or a pandas or polars DataFrame, but got a {type(source).__name__}."
        )
    piece, has_rows = None, False
    for piece in pieces:
        if len(piece.row_numbers):
            has_rows = True
            yield _as_frame(piece, name)
    if piece is None or not piece.names:
        raise InputError(f"{name} is empty. It needs a header and at least one row.")
    if not has_rows:
        yield _as_frame(piece, name)


def _read_file(file: TableFile, expect: Sequence[str], rows: int) -> Iterator[Piece]:
    """Choose the reader by the content, since a file's suffix is often wrong."""
    if file.start.startswith(b"PAR1\x15"):
        return read_parquet(file, rows)
    if file.start.startswith(b"PK\x03\x04"):
        from compare_ppl.files.workbooks import read_workbook  # openpyxl is slow to import

        return read_workbook(file, expect, rows)
    for start, kind in _OTHER_FORMATS.items():
        if file.start.startswith(start):
            raise InputError(f"{file.name} is {kind}. Save the table as CSV or plain xlsx.")
    looks_like_json = _JSON_START.match(file.start.decode(file.encoding, errors="ignore"))
    if looks_like_json or file.name.endswith(".jsonl"):
        return read_json_lines(file, rows)
    return read_delimited(file, expect, rows)


def _as_frame(piece: Piece, source: str) -> pd.DataFrame:
    columns: dict[str, object] = {}
    repeated = []
    for position, (given, cells) in enumerate(zip(tidy(piece.names), piece.columns, strict=True)):
        name = first_choice = given.strip() or f"column {position + 1}"
        copies = 1
        while name in columns:
            repeated.append(first_choice)
            copies += 1
            name = f"{first_choice} ({copies})"
        columns[name] = pd.array(tidy(cells), dtype="str")
    frame = pd.DataFrame(columns, index=pd.Index(piece.row_numbers, dtype="int64"), copy=False)
    frame.attrs["source"] = source
    if repeated:
        frame.attrs["repeated"] = repeated  # harmless until `find_column` is asked for one
    return frame
