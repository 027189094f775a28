"""One way in for every table: tell its format, and hand back cells of tidy text."""

import re
from collections.abc import Iterator, Sequence
from functools import partial
from typing import Any, Protocol, runtime_checkable

import pandas as pd

from compare_ppl.errors import InputError
from compare_ppl.files.cells import Piece, distinct_names, tidy
from compare_ppl.files.columns import files_of, source_of
from compare_ppl.files.delimited import read_delimited
from compare_ppl.files.frames import read_pandas, read_polars
from compare_ppl.files.joining import Parts, join_files
from compare_ppl.files.json_tables import read_json
from compare_ppl.files.opening import InputFile
from compare_ppl.files.parquet import read_parquet
from compare_ppl.files.sources import ZIP_START, Paths, TableFiles, are_paths, find_files
from compare_ppl.files.workbooks import read_sheets
from compare_ppl.limits import check_memory

_JSON_START = re.compile(r'\ufeff?\s*(\[\s*)?\{\s*["}]')
_WORKBOOK_STARTS = (ZIP_START, b"\xd0\xcf\x11\xe0")
_OTHER_FORMATS = {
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


type Source = Paths | TableFiles | pd.DataFrame | PolarsFrame
"""A pandas or polars DataFrame, or one or more paths: of tables, folders, zips, pipes, or "-"."""


def rereadable(
    source: Source, encoding: str | None = None
) -> TableFiles | pd.DataFrame | PolarsFrame:
    """`source` in a form that can be read more than once, which a pipe cannot.

    `encoding` is that of its text files, where the one that is detected is wrong.
    """
    if isinstance(source, TableFiles | pd.DataFrame | PolarsFrame):
        return source
    if not are_paths(source):
        raise InputError(
            "Expected a path, a list of paths, or a pandas or polars DataFrame, but got a "
            f"{type(source).__name__}."
        )
    return find_files(source, encoding)


def read_table(source: Source, *, expect: Sequence[str] = ()) -> pd.DataFrame:
    """Read a table whose every cell is a string, with "" for a blank.

    The index holds the row numbers that a user would look for, and ``attrs["source"]`` the name of
    the file. `expect` lists column names that help to find the header; none is required. A header
    with no rows gives a frame with no rows. Several files make one table, as `join_files` tells.
    """
    source = rereadable(source)
    if isinstance(source, TableFiles):  # a table takes about twice the room of its text
        check_memory(2 * sum(file.size for file in source.files), f"Reading {source.name}")
    frames = list(iter_table(source, expect=expect))
    return frames[0] if len(frames) == 1 else pd.concat(frames)


def iter_table(
    source: Source, *, expect: Sequence[str] = (), rows: int = 20_000
) -> Iterator[pd.DataFrame]:
    """Yield what `read_table` gives in one or more pieces of at most `rows` rows."""
    source = rereadable(source)
    if isinstance(source, TableFiles):
        parts: Parts = {}
        for file in source.files:
            parts |= _parts_of(file, expect, rows)
        pieces, attrs = join_files(parts, rows) if len(parts) > 1 else (parts.popitem()[1](), {})
        for frame in _frames(pieces, source.name):
            frame.attrs |= attrs
            yield frame
    elif isinstance(source, pd.DataFrame):
        for frame in _frames(read_pandas(source, rows), source_of(source)):
            if files_of(source) is not None:
                frame.attrs = source.attrs
            yield frame
    else:
        yield from _frames(read_polars(source, rows), "the table")


def _frames(pieces: Iterator[Piece], name: str) -> Iterator[pd.DataFrame]:
    piece, has_rows = None, False
    for piece in pieces:
        if len(piece.row_numbers):
            has_rows = True
            yield _as_frame(piece, name)
    if piece is None or not piece.names:
        raise InputError(f"{name} is empty. It needs a header and at least one row.")
    if not has_rows:
        yield _as_frame(piece, name)


def _parts_of(file: InputFile, expect: Sequence[str], rows: int) -> Parts:
    """A workbook's sheets, or else the file. Its content tells, since a suffix is often wrong."""
    if file.start.startswith(_WORKBOOK_STARTS):
        return read_sheets(file, expect, rows)
    return {file.name: partial(_read_file, file, expect, rows)}


def _read_file(file: InputFile, expect: Sequence[str], rows: int) -> Iterator[Piece]:
    if file.start.startswith(b"PAR1\x15"):
        return read_parquet(file, rows)
    for start, kind in _OTHER_FORMATS.items():
        if file.start.startswith(start):
            raise InputError(f"{file.name} is {kind}. Save the table as CSV or plain xlsx.")
    file.warn_unless_unicode()
    looks_like_json = _JSON_START.match(file.start.decode(file.encoding, errors="ignore"))
    is_named_json = file.name.endswith((".json", ".jsonl")) and b"{" in file.start
    if looks_like_json or is_named_json or file.start.strip() == b"[]":
        return read_json(file, expect, rows)
    return read_delimited(file, expect, rows)


def _as_frame(piece: Piece, source: str) -> pd.DataFrame:
    names, repeated = distinct_names(piece.names)
    cells = (pd.array(tidy(column), dtype="str") for column in piece.columns)
    columns = dict(zip(names, cells, strict=True))
    frame = pd.DataFrame(columns, index=pd.Index(piece.row_numbers, dtype="int64"), copy=False)
    frame.attrs["source"] = source
    if repeated:
        frame.attrs["repeated"] = repeated  # harmless until `find_column` is asked for one
    return frame
