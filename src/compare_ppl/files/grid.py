"""From rows of cells, as a CSV file or a worksheet has them, to a header and columns."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from itertools import chain, islice

from compare_ppl.errors import InputError, warn
from compare_ppl.files.cells import Piece
from compare_ppl.files.column_names import loose_key, places_by_key
from compare_ppl.files.columns import name_key

type Row = Sequence[str]

TOP_ROWS = 100
"""How far down the header is looked for."""
_LABELS_OF_TOTALS = ("total", "totals", "grand total", "sum", "mean", "average")


def extent(row: Row) -> int:
    """The number of cells up to the last that holds something."""
    return next((end for end in range(len(row), 0, -1) if row[end - 1].strip()), 0)


def count_expected(row: Row, expect: Sequence[str]) -> int:
    """How many of the expected column names the row holds."""
    return len(places_of(row, expect))


def places_of(row: Row, expect: Sequence[str]) -> set[int]:
    """Where in `expect` the row's cells are."""
    return _places(row, places_by_key(tuple(expect)))


def _places(row: Row, places: Mapping[str, int]) -> set[int]:
    return {places[key] for cell in row if (key := loose_key(cell[:200])) in places}


def find_header(top: Sequence[Row], expect: Sequence[str]) -> int | None:
    """The position of the header among a table's first rows, or None if they are all empty."""
    filled = [position for position, row in enumerate(top) if extent(row)]
    if not filled:
        return None
    by_key = places_by_key(tuple(expect))

    def merit(position: int) -> tuple[int, int, int]:
        """A title such as "Reviews" is an expected name too, but is narrower, or less likely."""
        places = _places(top[position], by_key)
        return len(places), extent(top[position]), -min(places, default=0)

    best = max(filled, key=merit)
    found = merit(best)[0]
    # One expected name may be a mere value, such as "first" under `winner`.
    widest_above = max(map(extent, top[:best]), default=0)
    if found > 1 or (found == 1 and widest_above < max(2, extent(top[best]))):
        return best
    # A title reaches at most half way across the table.
    [(usual_extent, _)] = Counter(extent(top[position]) for position in filled[::-1]).most_common(1)
    return next(position for position in filled if 2 * extent(top[position]) > usual_extent)


def split_grid(
    grid: Iterator[Row], source: str, expect: Sequence[str], rows: int, *, separator: str | None
) -> Iterator[Piece]:
    """Yield the rows below the header, `rows` at a time, without the empty ones.

    `separator` is None for a worksheet, where a cell cannot slip into the wrong column.
    """
    top = list(islice(grid, TOP_ROWS))
    position = find_header(top, expect)
    if position is None:
        raise InputError(f"{source} is empty. It needs a header and at least one row.")
    header, below = top[position], top[position + 1 :]
    more = _more_headers(header, below)
    below = below[more:]
    if skipped := sum(extent(row) > 0 for row in top[:position]):
        warn(
            f"{source}: the header is in row {position + 1}; "
            f"{skipped} row(s) of text above it were left out."
        )
    if separator is None:
        header = [*header, *[""] * (max(map(len, top)) - len(header))]
    kept = [
        column
        for column, name in enumerate(header)
        if name.strip() or any(column < len(row) and row[column].strip() for row in below)
    ]
    width, names = len(header), [header[column] for column in kept]
    unnamed = sorted(set(range(width)) - set(kept))

    def fitted(row: Row, number: int) -> Row:
        is_short = separator is not None and len(row) < extent(header)
        if is_short or extent(row) > width:
            raise _ragged(source, number, len(row), width, separator)
        return [*row[:width], *[""] * (width - len(row))]

    # Files that were joined end to end repeat the header, perhaps after a byte order mark.
    named = next(column for column, name in enumerate(header) if name.strip())
    signs_of_header = {
        form.format(spelling)
        for name in filter(str.strip, header)
        for spelling in (name, name.lower(), name.title(), name.upper())
        for form in ("{}", "\ufeff{}", '\ufeff"{}"')
    }
    repeats: list[int] = []
    numbered = enumerate(chain(below, grid), start=position + more + 2)
    while True:
        cells: list[str] = []  # flat, since a list for each row keeps the garbage collector busy
        numbers = []
        for number, row in numbered:
            is_empty = not (row and (row[0].strip() or "".join(row).strip()))
            # In a table of one column, a quoted blank is an empty text and not an empty row.
            if is_empty and not (width == 1 and separator and row == [""]):
                continue
            if len(row) != width:
                row = fitted(row, number)
            if row[named] in signs_of_header and _is_header(row, header, f"{source}, row {number}"):
                repeats.append(number)
                continue
            cells += row
            numbers.append(number)
            if len(numbers) == rows:
                break
        is_last = len(numbers) < rows
        if is_last and numbers and _is_total(cells[-width:]):
            warn(f"{source}, row {numbers.pop()} sums up the other rows, and was left out.")
            del cells[-width:]
        columns = [cells[column::width] for column in range(width)]
        for column in unnamed:
            for number, cell in zip(numbers, columns[column], strict=True):
                if cell.strip():
                    raise _ragged(source, number, column + 1, width, None)
        if repeats and is_last:
            warn(
                f"{source}: {len(repeats):,} row(s) that repeat the header were left out, the "
                f"first being row {repeats[0]}."
            )
        yield Piece(names, [columns[column] for column in kept], numbers)
        if is_last:
            return


def _more_headers(header: Row, below: Sequence[Row]) -> int:
    """How many rows under a survey's header give its questions and their codes."""

    def is_header(row: Row) -> bool:
        if any(cell.startswith('{"ImportId"') or cell == "Open-Ended Response" for cell in row):
            return True
        pairs = zip(header, row, strict=False)
        restated = sum(name_key(name) == name_key(cell) != "" for name, cell in pairs)
        return 1 < restated < sum(bool(name.strip()) for name in header)

    return max((count for count, row in enumerate(below[:2], start=1) if is_header(row)), default=0)


def _is_header(row: Row, header: Row, place: str) -> bool:
    keys, wanted = ([name_key(cell).strip('"') for cell in each] for each in (row, header))
    if (
        keys != wanted
        and sorted(keys) == sorted(wanted)
        and min(map(len, filter(None, wanted))) > 1
    ):
        raise InputError(
            f"{place} repeats the header in another order, so files with different columns were "
            "joined. Name the files one by one instead."
        )
    return keys == wanted and len(header) > 1


def _is_total(last_row: Row) -> bool:
    label, *others = (cell.strip() for cell in last_row)
    has_only_figures = any(others) and not any(map(str.isalpha, "".join(others)))
    return has_only_figures and label.rstrip(":").casefold() in _LABELS_OF_TOTALS


def _ragged(source: str, number: int, cells: int, width: int, separator: str | None) -> InputError:
    place = f"{source}, row {number}"
    if separator is None:
        return InputError(f"{place}: a value stands in a column with no name. Name that column.")
    if cells > width:
        way_out = f"Put double quotes around a cell that holds {separator!r}."
    else:
        way_out = (
            f"Add a {separator!r} for each blank cell, put double quotes around a cell that holds "
            "a line break, and check that the file is not cut short."
        )
    return InputError(f"{place} has {cells} cell(s), but the header has {width}. {way_out}")
