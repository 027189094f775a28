"""Reading workbooks (xlsx, xls and ods), and writing xlsx."""

import re
from collections.abc import Sequence
from functools import partial
from pathlib import Path

import pandas as pd
from python_calamine import CalamineError, CalamineSheet, CalamineWorkbook, SheetVisibleEnum

from compare_ppl.errors import InputError, warn
from compare_ppl.files.cells import Row, Table, as_text, column_as_text
from compare_ppl.files.column_names import places_of
from compare_ppl.files.grid import TOP_ROWS, find_header, table_in
from compare_ppl.files.opening import InputFile
from compare_ppl.wording import listed

_MOST_ROWS = 1_048_576
_LONGEST_CELL = 32_767
# XML cannot hold control characters, so the format spells them as in _x000D_.
_NEEDS_SPELLING = re.compile(r"[\x00-\x08\x0b-\x1f\ufffe\uffff]|_(?=x[0-9A-Fa-f]{4}_)")


def read_sheets(file: InputFile, expect: Sequence[str]) -> list[Table]:
    """The visible sheet whose header fits best, and those with the same kind of table."""
    try:
        with file.binary() as stream, CalamineWorkbook.from_filelike(stream) as workbook:
            sheets = {
                sheet.name: _sheet_rows(workbook.get_sheet_by_name(sheet.name))
                for sheet in workbook.sheets_metadata
                if sheet.visible == SheetVisibleEnum.Visible
            }
    except CalamineError as error:
        raise InputError(
            f"{file.name} is a damaged or password-protected workbook, or a document of another "
            "kind. Save the table as CSV or plain xlsx."
        ) from error
    found = {
        name: places_of([rows[position]], expect)[0]
        for name, rows in sheets.items()
        if (position := find_header(rows[:TOP_ROWS], expect)) is not None
    }
    if not found:
        raise InputError(f"{file.name} is empty. It needs a header and at least one row.")
    best, most = max(found.items(), key=lambda each: len(each[1]))
    taken = [
        name
        for name, places in found.items()
        if name == best or (min(most, default=None) in places and 2 * len(places) >= len(most))
    ]
    if len(taken) < len(found):
        read = f"{listed(list(map(repr, taken)))} {'were' if taken[1:] else 'was'}"
        warn(f"{file.name} has {len(found)} sheets with content; only {read} read.")
    sources = {name: f"{file.name}/{name}" if taken[1:] else file.name for name in taken}
    return [table_in(partial(iter, sheets[name]), sources[name], expect, None) for name in taken]


def _sheet_rows(sheet: CalamineSheet) -> list[Row]:
    """The rows from the first. A merged cell's value stands in each row that it spans."""
    rows = [list(map(as_text, row)) for row in sheet.to_python(skip_empty_area=False)]
    for (top, column), (bottom, _) in sheet.merged_cell_ranges or ():
        for row in rows[top + 1 : bottom + 1]:
            if any(row) and column < len(row):
                row[column] = rows[top][column]
    return list(rows)


def write_workbook(table: pd.DataFrame, path: Path) -> None:
    """Write one sheet. Text is typed as text, so none of it can be a formula."""
    import openpyxl  # slow to import
    from openpyxl.cell import WriteOnlyCell

    columns = [[str(name), *column_as_text(column)] for name, column in table.items()]
    if len(table) >= _MOST_ROWS or any(max(map(len, texts)) > _LONGEST_CELL for texts in columns):
        raise InputError(
            f"An xlsx sheet holds at most {_LONGEST_CELL:,} characters in a cell, and "
            f"{_MOST_ROWS:,} rows. Write to a .csv file."
        )
    workbook = openpyxl.Workbook(write_only=True)
    sheet = workbook.create_sheet("results")

    def cell(text: str, is_number: bool = False) -> object:
        if is_number or not text:
            return float(text) if text else None
        typed = WriteOnlyCell(sheet, _NEEDS_SPELLING.sub(lambda m: f"_x{ord(m[0]):04X}_", text))
        typed.data_type = "s"
        return typed

    are_numbers = [dtype.kind in "iuf" for dtype in table.dtypes]
    for number, row in enumerate(zip(*columns, strict=True)):
        sheet.append(list(map(cell, row, are_numbers) if number else map(cell, row)))
    workbook.save(path)
