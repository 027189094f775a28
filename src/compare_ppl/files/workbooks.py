"""Reading workbooks (xlsx, xls and ods), and writing xlsx."""

import re
from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from itertools import islice
from pathlib import Path

import pandas as pd
from python_calamine import CalamineError, CalamineSheet, CalamineWorkbook, SheetVisibleEnum

from compare_ppl.errors import InputError, warn
from compare_ppl.files.cells import Piece, as_text, column_as_text
from compare_ppl.files.grid import TOP_ROWS, Row, extent, find_header, places_of, split_grid
from compare_ppl.files.joining import Parts
from compare_ppl.files.opening import InputFile
from compare_ppl.wording import listed

_MOST_ROWS = 1_048_576
_LONGEST_CELL = 32_767
# XML cannot hold control characters, so the format spells them as in _x000D_.
_NEEDS_SPELLING = re.compile(r"[\x00-\x08\x0b-\x1f\ufffe\uffff]|_(?=x[0-9A-Fa-f]{4}_)")


def read_sheets(file: InputFile, expect: Sequence[str], rows: int) -> Parts:
    """The visible sheet whose header fits best, and those with the same kind of table."""
    try:
        with file.binary() as stream, CalamineWorkbook.from_filelike(stream) as workbook:
            sheets = [
                workbook.get_sheet_by_name(sheet.name)
                for sheet in workbook.sheets_metadata
                if sheet.visible == SheetVisibleEnum.Visible
            ]
    except CalamineError as error:
        raise InputError(
            f"{file.name} is a damaged or password-protected workbook, or a document of another "
            "kind. Save the table as CSV or plain xlsx."
        ) from error
    found = {}
    for sheet in sheets:
        top = list(islice(_sheet_rows(sheet), TOP_ROWS))
        if (position := find_header(top, expect)) is not None:
            found[sheet.name] = sheet, places_of(top[position], expect)
    if not found:
        raise InputError(f"{file.name} is empty. It needs a header and at least one row.")
    best, most = max(found.values(), key=lambda each: len(each[1]))
    taken = [
        sheet
        for sheet, places in found.values()
        if sheet is best or (min(most, default=None) in places and 2 * len(places) >= len(most))
    ]
    if len(taken) < len(found):
        read = f"{listed([repr(sheet.name) for sheet in taken])} {'were' if taken[1:] else 'was'}"
        warn(f"{file.name} has {len(found)} sheets with content; only {read} read.")

    def pieces(sheet: CalamineSheet, name: str) -> Iterator[Piece]:
        return split_grid(_sheet_rows(sheet), name, expect, rows, separator=None)

    paths = [f"{file.name}/{sheet.name}" for sheet in taken] if taken[1:] else [file.name]
    return {path: partial(pieces, sheet, path) for path, sheet in zip(paths, taken, strict=True)}


def _sheet_rows(sheet: CalamineSheet) -> Iterator[Row]:
    """The rows from the first. A merged cell's value stands in each row that it spans."""
    if sheet.start is None:
        return
    margin = [""] * sheet.start[1]
    merged: dict[int, list[tuple[int, int]]] = {}
    for (top, column), (bottom, _) in sheet.merged_cell_ranges or ():
        merged.setdefault(top, []).append((column, bottom))
    spanning: dict[int, tuple[str, int]] = {}
    for number, values in enumerate(sheet.iter_rows()):
        row = [*margin, *map(as_text, values)]
        if spanning and extent(row):
            for column, (value, bottom) in spanning.items():
                if number <= bottom:
                    row[column] = value
        for column, bottom in merged.get(number, ()):
            if column < len(row):
                spanning[column] = row[column], bottom
        yield row


def write_workbook(pieces: Iterable[pd.DataFrame], path: Path) -> None:
    """Write one sheet. Text is typed as text, so none of it can be a formula."""
    import openpyxl  # slow to import
    from openpyxl.cell import WriteOnlyCell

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
