"""Reading CSV and TSV, whatever the separator."""

import csv
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import partial
from itertools import chain, islice
from typing import Any

from compare_ppl.errors import InputError, warn
from compare_ppl.files.cells import Row, Rows, Table
from compare_ppl.files.column_names import places_of
from compare_ppl.files.formulas import unguard
from compare_ppl.files.grid import TOP_ROWS, extent, find_header, table_in
from compare_ppl.files.opening import InputFile

type _Dialect = dict[str, Any]
"""The options of `csv.reader`."""

_SEPARATORS = ",;\t|"
_NO_SEPARATOR = "\x1f"  # for a table of one column, whose commas are text
_EVENNESS_OF_ONE_COLUMN = 0.8  # what rows must beat for a lone first cell to be their title
_DECLARED_SEPARATOR = re.compile(r'"?sep=(.)"?[,;\t]*[\r\n]', re.IGNORECASE)
_SAMPLE_LINES = 1_000
_ZEROS = "\0" * 256  # a block that was never written, and more than pads a cell


def read_delimited(file: InputFile, expect: Sequence[str]) -> Table:
    """The table in a CSV or TSV file."""
    sample = list(islice(file.lines(), _SAMPLE_LINES))
    declared = _DECLARED_SEPARATOR.match("".join(sample[:1]))
    dialect = {"delimiter": declared[1]} if declared else _guess_dialect(sample, expect)
    if dialect["delimiter"] == "\t" and _quotes_are_text(file):
        dialect["quoting"] = csv.QUOTE_NONE
    strays: dict[int, int] = {}
    grid = partial(_parse, file, dialect, strays, skipped_lines=bool(declared))
    table = table_in(grid, file.name, expect, dialect["delimiter"])

    def rows() -> Rows:
        yield from table.rows
        for number, swallowed in islice(strays.items(), 1):
            more = f" {len(strays) - 1:,} more cell(s) are like it." * (len(strays) > 1)
            warn(
                f"{file.name}, row {number}: a cell opens with a double quote and takes in the "
                f"next {swallowed:,} line(s), which look like rows of their own. If the quote is "
                f'part of the text, put the whole cell in quotes and write that one as "".{more}'
            )

    return table._replace(rows=rows())


def _guess_dialect(sample: list[str], expect: Sequence[str]) -> _Dialect:
    """Choose the separator that shows the expected names, or else gives the most even rows."""
    best: tuple[tuple, _Dialect] = (), {"delimiter": ","}
    for separator in [*filter("".join(sample).__contains__, _SEPARATORS), _NO_SEPARATOR]:
        top = _take([], csv.reader(sample, delimiter=separator))
        if (position := find_header(top, expect)) is None:
            continue
        header = top[position]
        if separator == _NO_SEPARATOR and set(_SEPARATORS).isdisjoint(header[0]):
            evenness = _EVENNESS_OF_ONE_COLUMN
        elif len(header) > 1:
            filled = [row for row in top[position:] if extent(row)]
            evenness = sum(len(row) == len(header) for row in filled) / len(filled)
        else:
            continue
        merit = len(*places_of([header], expect)), evenness, -position, len(header)
        if merit > best[0]:
            spaces_follow = len(header) > 1 and all(name.startswith(" ") for name in header[1:])
            best = merit, {"delimiter": separator, "skipinitialspace": spaces_follow}
    return best[1]


def _quotes_are_text(file: InputFile) -> bool:
    """Whether this is the kind of TSV that never quotes: one row a line, and quotes unbalanced."""
    strays: dict[int, int] = {}
    with suppress(InputError):
        if sum(1 for _ in _parse(file, {"delimiter": "\t"}, strays)) and not strays:
            return False
    return len({line.count("\t") for line in file.lines() if "\t" in line.strip()}) == 1


def _parse(
    file: InputFile, dialect: _Dialect, strays: dict[int, int], skipped_lines: int = 0
) -> Iterator[Row]:
    """Yield the rows. `strays` gets the `_rows_inside` of each row that has any, by its number."""
    reader = csv.reader(islice(file.lines(), skipped_lines, None), strict=True, **dialect)
    rows_before = lines_before = 0
    while True:
        batch: list[Row] = []
        try:
            if not _take(batch, reader):
                return
        except csv.Error:
            raise InputError(
                f"{file.name}, row {rows_before + len(batch) + 1}: a cell opens with a double "
                "quote that does not close at the cell's end. Close it, write a quote inside "
                'a cell as "", and check that the file is not cut short.'
            ) from None
        if reader.line_num - lines_before > len(batch):
            for number, row in enumerate(batch, start=rows_before + 1):
                if swallowed := _rows_inside(row, reader.dialect):
                    strays[number] = swallowed
        rows_before, lines_before = rows_before + len(batch), reader.line_num
        together = "\n".join(chain([""], *batch))
        if _ZEROS in together:
            raise InputError(f"{file.name} holds binary data, so it is damaged. Copy it again.")
        yield from map(unguard, batch) if "\n'" in together else batch


def _take(batch: list[Row], reader: Iterator[Row]) -> list[Row]:
    """Add the next rows to `batch`. Only meanwhile is the global limit on a cell's length off."""
    before = csv.field_size_limit(2**31 - 1)
    try:
        batch.extend(islice(reader, TOP_ROWS))
    finally:
        csv.field_size_limit(before)
    return batch


def _rows_inside(row: Row, dialect: Any) -> int:
    """How many more rows there would be if a cell's quotes were text, and all came out whole."""
    separator = dialect.delimiter
    for column, cell in enumerate(row):
        if separator in cell and ("\n" in cell or "\r" in cell) and len(row) > 1:
            if separator != "\t" and not dialect.skipinitialspace:
                cell = cell.replace(f"{separator} ", " ")  # as prose has it
            whole = f"{separator * column}{cell}{separator * (len(row) - 1 - column)}"
            lines = [line for line in re.split("[\r\n]", whole) if line.strip(" ")]
            if all(
                line.count(separator) == len(row) - 1 and any(map(str.isalnum, line))
                for line in lines
            ):
                return len(lines) - 1
    return 0
