"""Reading CSV and TSV, whatever the separator."""

import csv
import io
import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from itertools import islice
from typing import NamedTuple

from compare_ppl.errors import InputError, warn
from compare_ppl.files.cells import Piece
from compare_ppl.files.formulas import unguard
from compare_ppl.files.grid import TOP_ROWS, Row, count_expected, extent, find_header, split_grid
from compare_ppl.files.opening import InputFile

_SEPARATORS = ",;\t|"
_NO_SEPARATOR = "\x1f"  # for a table of one column, whose commas are text
_EVENNESS_OF_ONE_COLUMN = 0.8  # what rows must beat for a lone first cell to be their title
_DECLARED_SEPARATOR = re.compile(r'"?sep=(.)"?[,;\t]*[\r\n]', re.IGNORECASE)
_SAMPLE_CHARACTERS = 1 << 18
_ROWS_AT_A_TIME = 200
_ZEROS = "\0" * 256  # a block that was never written, and more than pads a cell


class _Dialect(NamedTuple):
    separator: str
    spaces_follow: bool = False
    has_quoting: bool = True


def read_delimited(file: InputFile, expect: Sequence[str], rows: int) -> Iterator[Piece]:
    """Yield the rows of a CSV or TSV file."""
    with file.text() as text:
        sample = text.read(_SAMPLE_CHARACTERS)
    declared = _DECLARED_SEPARATOR.match(sample)
    dialect = _Dialect(declared[1]) if declared else _guess_dialect(sample, expect)
    if dialect.separator == "\t" and _quotes_are_text(file, dialect):
        dialect = dialect._replace(has_quoting=False)
    strays: list[str] = []
    grid = _parse(file, dialect, strays, skip_first_line=bool(declared))
    for piece in split_grid(grid, file.name, expect, rows, separator=dialect.separator):
        if any(_ZEROS in "".join(cells) for cells in piece.columns):
            raise InputError(f"{file.name} holds binary data, so it is damaged. Copy it again.")
        yield Piece(unguard(piece.names), list(map(unguard, piece.columns)), piece.row_numbers)
    if strays:
        more = f" {len(strays) - 1:,} more cell(s) are like it." * (len(strays) > 1)
        warn(
            f"{file.name}, {strays[0]} If the quote is part of the text, put the whole cell in "
            f'quotes and write that one as "".{more}'
        )


def _guess_dialect(sample: str, expect: Sequence[str]) -> _Dialect:
    """Choose the separator that shows the expected names, or else gives the most even rows."""
    merits = {}
    for separator in [*filter(sample.__contains__, _SEPARATORS), _NO_SEPARATOR]:
        with _long_cells():
            reader = csv.reader(io.StringIO(sample, newline=""), delimiter=separator)
            top = list(islice(reader, TOP_ROWS))
        position = find_header(top, expect)
        if position is None:
            continue
        header = top[position]
        if separator == _NO_SEPARATOR and set(_SEPARATORS).isdisjoint(header[0]):
            evenness = _EVENNESS_OF_ONE_COLUMN
        elif len(header) > 1:
            filled = [row for row in top[position:] if extent(row)]
            evenness = sum(len(row) == len(header) for row in filled) / len(filled)
        else:
            continue
        spaces_follow = len(header) > 1 and all(name.startswith(" ") for name in header[1:])
        merit = count_expected(header, expect), evenness, -position, len(header)
        merits[_Dialect(separator, spaces_follow)] = merit
    return max(merits, key=merits.__getitem__, default=_Dialect(","))


def _quotes_are_text(file: InputFile, dialect: _Dialect) -> bool:
    """Whether this is the kind of TSV that never quotes: one row a line, and quotes unbalanced."""
    strays: list[str] = []
    try:
        for _ in _parse(file, dialect, strays):
            pass
    except InputError:
        pass
    else:
        if not strays:
            return False
    with file.text() as text:
        return len({line.count("\t") for line in text if "\t" in line.strip()}) == 1


def _parse(
    file: InputFile, dialect: _Dialect, strays: list[str], *, skip_first_line: bool = False
) -> Iterator[Row]:
    """Yield the rows, and tell in `strays` of each quoted cell that seems to hold other rows."""
    with file.text() as text:
        if skip_first_line:
            text.readline()
        reader = csv.reader(
            text,
            delimiter=dialect.separator,
            skipinitialspace=dialect.spaces_follow,
            quoting=csv.QUOTE_MINIMAL if dialect.has_quoting else csv.QUOTE_NONE,
            strict=True,
        )
        rows_before = 0
        while True:
            batch: list[Row] = []
            lines_before = reader.line_num
            try:
                with _long_cells():
                    batch.extend(islice(reader, _ROWS_AT_A_TIME))
            except csv.Error:
                raise InputError(
                    f"{file.name}, row {rows_before + len(batch) + 1}: a cell opens with a double "
                    "quote that does not close at the cell's end. Close it, write a quote inside "
                    'a cell as "", and check that the file is not cut short.'
                ) from None
            if not batch:
                return
            if reader.line_num - lines_before > len(batch):
                strays += [
                    f"row {number}: a cell opens with a double quote and takes in the next "
                    f"{swallowed:,} line(s), which look like rows of their own."
                    for number, row in enumerate(batch, start=rows_before + 1)
                    if (swallowed := _rows_inside(row, dialect))
                ]
            rows_before += len(batch)
            yield from batch


def _rows_inside(row: Row, dialect: _Dialect) -> int:
    """How many more rows there would be if a cell's quotes were text, and all came out whole."""
    separator = dialect.separator
    for column, cell in enumerate(row):
        if separator in cell and ("\n" in cell or "\r" in cell) and len(row) > 1:
            if separator != "\t" and not dialect.spaces_follow:
                cell = cell.replace(f"{separator} ", " ")  # as prose has it
            whole = f"{separator * column}{cell}{separator * (len(row) - 1 - column)}"
            lines = [line for line in re.split("[\r\n]", whole) if line.strip(" ")]
            if all(
                line.count(separator) == len(row) - 1 and any(map(str.isalnum, line))
                for line in lines
            ):
                return len(lines) - 1
    return 0


@contextmanager
def _long_cells() -> Iterator[None]:
    """Lift the csv module's limit on a cell's length, which is global, for as short as can be."""
    before = csv.field_size_limit(2**31 - 1)
    try:
        yield
    finally:
        csv.field_size_limit(before)
