"""One way in for every table: tell its format, and hand back cells of tidy text."""

import re
from collections.abc import Iterator, Sequence
from itertools import islice
from typing import Any, Protocol, runtime_checkable

import pandas as pd

from compare_ppl.errors import InputError, warn
from compare_ppl.files.cells import Row, Table, column_as_text, distinct_names, tidy
from compare_ppl.files.columns import files_of, locate, source_of
from compare_ppl.files.delimited import read_delimited
from compare_ppl.files.joining import join_tables
from compare_ppl.files.json_tables import read_json
from compare_ppl.files.opening import InputFile
from compare_ppl.files.parquet import read_parquet
from compare_ppl.files.sources import ZIP_START, Paths, TableFiles, find_files
from compare_ppl.files.workbooks import read_sheets
from compare_ppl.limits import check_memory

_JSON_START = re.compile(r'\ufeff?\s*(\[\s*)?\{\s*["}]')
_WORKBOOK_STARTS = (ZIP_START, b"\xd0\xcf\x11\xe0")
_OTHER_FORMATS = {
    b"%pdf-": "a PDF document",
    b"\x89png": "a picture",
    b"\xff\xd8\xff": "a picture",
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
    return find_files(source, encoding)


def read_table(source: Source, *, expect: Sequence[str] = ()) -> pd.DataFrame:
    """Read a table whose every cell is a string, with "" for a blank.

    The index holds the row numbers that a user would look for, and ``attrs["source"]`` the name of
    the file. `expect` lists column names that help to find the header; none is required. A header
    with no rows gives a frame with no rows. Several files make one table, as `join_tables` tells.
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
    if not isinstance(source, TableFiles):
        yield from _pieces_of_frame(source, rows)
        return
    tables = [table for file in source.files for table in _tables_in(file, expect)]
    table, attrs = join_tables(tables, source.name) if tables[1:] else (tables[0], {})
    width, is_first, is_sound = len(table.header), True, True
    while True:
        cells: list[str] = []  # flat, since a list for each row keeps the garbage collector busy
        numbers = []
        for number, row in islice(table.rows, rows):
            cells += row
            numbers.append(number)
        if not numbers and not is_first:
            return
        columns, is_first = [cells[column::width] for column in range(width)], False
        frame = _as_frame(table.header, columns, numbers, {"source": source.name} | attrs)
        if is_sound and not (is_sound := "\ufffd" not in "".join(cells)):
            down, across = divmod(next(n for n, c in enumerate(cells) if "\ufffd" in c), width)
            warn(
                f"{locate(frame, down, frame.columns[across])} is the first cell with a character "
                "that cannot be read. If letters are missing, name the encoding with --encoding."
            )
        yield frame


def _tables_in(file: InputFile, expect: Sequence[str]) -> list[Table]:
    """A workbook's sheets, or else the file. Its content tells, since a suffix is often wrong."""
    if file.start.startswith(_WORKBOOK_STARTS):
        return read_sheets(file, expect)
    if file.start.startswith(b"PAR1\x15"):
        return [read_parquet(file)]
    for start, kind in _OTHER_FORMATS.items():
        if file.start.lower().startswith(start):
            raise InputError(f"{file.name} is {kind}. Save the table as CSV or plain xlsx.")
    if file.is_guessed:
        warn(
            f"{file.name} is not all UTF-8 and was read as Windows-{file.encoding[2:]}. "
            "If letters look wrong, name its encoding with --encoding."
        )
    looks_like_json = _JSON_START.match(file.start.decode(file.encoding, errors="ignore"))
    is_named_json = file.name.endswith((".json", ".jsonl")) and b"{" in file.start
    is_json = looks_like_json or is_named_json or file.start.strip() == b"[]"
    return [(read_json if is_json else read_delimited)(file, expect)]


def _pieces_of_frame(frame: Any, rows: int) -> Iterator[pd.DataFrame]:
    """The rows keep their labels if those are distinct integers, and else count from 0."""
    if not isinstance(frame, pd.DataFrame):  # polars' own conversion would need pyarrow
        frame = pd.DataFrame(
            {
                column.name: column.to_numpy()
                if column.dtype.is_float()
                else pd.Series(column.to_list(), dtype=object)
                for column in frame.get_columns()
            }
        )
    is_joined = files_of(frame) is not None  # its labels are distinct within each file
    attrs = frame.attrs if is_joined else {"source": source_of(frame)}
    if frame.index.dtype.kind not in "iu" or not (frame.index.is_unique or is_joined):
        frame = frame.reset_index(drop=True)
    header = column_as_text(frame.columns.to_series())
    for start in range(0, max(len(frame), 1), rows):
        part = frame.iloc[start : start + rows]
        columns = [column_as_text(column) for _, column in part.items()]
        yield _as_frame(header, columns, part.index.tolist(), attrs)


def _as_frame(
    header: Row, columns: Sequence[Row], numbers: Sequence[int], attrs: dict[Any, Any]
) -> pd.DataFrame:
    if not header:
        raise InputError(f"{attrs['source']} is empty. It needs a header and at least one row.")
    names, repeated = distinct_names(header)
    cells = (pd.array(tidy(column), dtype="str") for column in columns)
    index = pd.Index(numbers, dtype="int64")
    frame = pd.DataFrame(dict(zip(names, cells, strict=True)), index, copy=False)
    # A repeated name is harmless until `find_column` is asked for it.
    frame.attrs = ({"repeated": repeated} if repeated else {}) | attrs
    return frame
