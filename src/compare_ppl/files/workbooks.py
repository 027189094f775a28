"""Reading and writing xlsx workbooks."""

import re
import warnings
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from pathlib import Path
from typing import Any

import openpyxl
import pandas as pd
from openpyxl.cell import WriteOnlyCell

from compare_ppl.errors import DataWarning, InputError
from compare_ppl.files.cells import Piece, as_text, column_as_text
from compare_ppl.files.files import TableFile
from compare_ppl.files.grid import TOP_ROWS, Row, count_expected, extent, split_grid

_MOST_ROWS = 1_048_576
_LONGEST_CELL = 32_767
# XML cannot hold control characters, so the format spells them as in _x000D_.
_NEEDS_SPELLING = re.compile(r"[\x00-\x08\x0b-\x1f\ufffe\uffff]|_(?=x[0-9A-Fa-f]{4}_)")
_SPELLED = re.compile(r"_x([0-9A-Fa-f]{4})_")


def read_workbook(file: TableFile, expect: Sequence[str], rows: int) -> Iterator[Piece]:
    """Yield the rows of the first visible sheet among those with the most expected names."""
    with file.binary() as stream:
        try:
            with warnings.catch_warnings(action="ignore"):  # about styles, which are not read
                workbook = openpyxl.load_workbook(stream, read_only=True, data_only=True)
        except Exception as error:  # openpyxl passes on whatever its zip and XML parsers raise
            raise _unreadable(file) from error
        found = {}
        for sheet in workbook.worksheets:
            top = list(islice(_sheet_rows(sheet, file), TOP_ROWS))
            if sheet.sheet_state == "visible" and any(map(extent, top)):
                found[sheet.title] = max(count_expected(row, expect) for row in top)
        if not found:
            return
        title = max(found, key=found.__getitem__)
        if len(found) > 1:
            warnings.warn(
                f"{file.name} has {len(found)} sheets with content; only {title!r} was read.",
                DataWarning,
                stacklevel=2,
            )
        grid = _sheet_rows(workbook[title], file)
        yield from split_grid(grid, file.name, expect, rows, separator=None)


def _sheet_rows(sheet: Any, file: TableFile) -> Iterator[Row]:
    sheet.reset_dimensions()  # some programs record too small a size, which would cut rows off
    try:
        for values in sheet.iter_rows(values_only=True):
            yield [_SPELLED.sub(lambda code: chr(int(code[1], 16)), as_text(v)) for v in values]
    except Exception as error:
        raise _unreadable(file) from error


def _unreadable(file: TableFile) -> InputError:
    return InputError(
        f"{file.name} is a damaged workbook, or a zip file of another kind. "
        "Unpack it, or save it as xlsx or CSV."
    )


def write_workbook(pieces: Iterable[pd.DataFrame], path: Path) -> None:
    """Write one sheet. Text is typed as text, so none of it can be a formula."""
    workbook = openpyxl.Workbook(write_only=True)
    sheet = workbook.create_sheet("results")

    def text_cell(text: str) -> object:
        text = _NEEDS_SPELLING.sub(lambda match: f"_x{ord(match[0]):04X}_", text)
        if len(text) > _LONGEST_CELL:
            raise InputError(
                f"An xlsx cell holds at most {_LONGEST_CELL:,} characters, and a text here has "
                f"{len(text):,}. Write to a .csv file."
            )
        cell = WriteOnlyCell(sheet, text)
        cell.data_type = "s"
        return cell if text else None

    def cells(column: pd.Series) -> list[object]:
        texts = column_as_text(column)
        if column.dtype.kind in "iuf":
            return [float(text) if text else None for text in texts]
        return [text_cell(text) for text in texts]

    written = 0
    try:
        for piece in pieces:
            if written == 0:
                sheet.append([text_cell(str(name)) for name in piece.columns])
                written = 1
            written += len(piece)
            if written > _MOST_ROWS:
                raise InputError(f"An xlsx sheet holds {_MOST_ROWS:,} rows. Write to a .csv file.")
            for row in zip(*(cells(column) for _, column in piece.items()), strict=True):
                sheet.append(row)
    finally:
        workbook.save(path)  # also after an error: only saving removes openpyxl's scratch file
