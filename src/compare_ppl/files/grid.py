"""From rows of cells, as a CSV file or a worksheet has them, to a header and the rows below it."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from itertools import islice

from compare_ppl.errors import InputError, warn
from compare_ppl.files.cells import Row, Rows, Table
from compare_ppl.files.column_names import places_of
from compare_ppl.files.columns import name_key

TOP_ROWS = 100
"""How far down the header is looked for."""
_LABELS_OF_TOTALS = ("total", "totals", "grand total", "sum", "mean", "average")


def extent(row: Row) -> int:
    """The number of cells up to the last that holds something."""
    return next((end for end in range(len(row), 0, -1) if row[end - 1].strip()), 0)


def find_header(top: Sequence[Row], expect: Sequence[str]) -> int | None:
    """The position of the header among a table's first rows, or None if they are all empty."""
    filled = [position for position, row in enumerate(top) if extent(row)]
    if not filled:
        return None
    places = places_of(top, expect)
    # A title such as "Reviews" is an expected name too, but is narrower, or less likely.
    best = max(filled, key=lambda n: (len(places[n]), extent(top[n]), -min(places[n], default=0)))
    # One expected name may be a mere value, such as "first" under `winner`.
    widest_above = max(map(extent, top[:best]), default=0)
    if len(places[best]) > 1 or (places[best] and widest_above < max(2, extent(top[best]))):
        return best
    # A title reaches at most half way across the table.
    [(usual_extent, _)] = Counter(extent(top[position]) for position in filled[::-1]).most_common(1)
    return next(position for position in filled if 2 * extent(top[position]) > usual_extent)


def table_in(
    grid: Callable[[], Iterator[Row]], source: str, expect: Sequence[str], separator: str | None
) -> Table:
    """The table in the rows that `grid` gives, without titles and empty rows or columns.

    `separator` is None for a worksheet, where a cell cannot slip into the wrong column.
    """
    top = list(islice(grid(), TOP_ROWS))
    if (position := find_header(top, expect)) is None:
        raise InputError(f"{source} is empty. It needs a header and at least one row.")
    if skipped := sum(extent(row) > 0 for row in top[:position]):
        warn(
            f"{source}: the header is in row {position + 1}; "
            f"{skipped} row(s) of text above it were left out."
        )
    header = top[position]
    start = position + 1 + _more_headers(header, top[position + 1 :])
    kept = [
        column
        for column, name in enumerate(header)
        if name.strip() or any("".join(row[column : column + 1]).strip() for row in top[start:])
    ]

    def rows() -> Rows:
        for number, row in islice(enumerate(grid(), start=1), start, None):
            # In a table of one column, a quoted blank is an empty text and not an empty row.
            if not "".join(row).strip() and not (len(header) == 1 and separator and row == [""]):
                continue
            if not len(row) == len(kept) == len(header):
                row = _fitted(row, header, kept, f"{source}, row {number}", separator)
            yield number, row

    names = [header[column] for column in kept]
    return Table(source, names, _without_total(_without_headers(rows(), names, source), source))


def _fitted(row: Row, header: Row, kept: list[int], place: str, separator: str | None) -> Row:
    """The `kept` cells of a row, which may differ from the header only in its blanks."""
    counts = f"{place} has {len(row)} cell(s), but the header has {len(header)}."
    if extent(row) > len(header):
        raise InputError(f"{counts} Put double quotes around a cell that holds {separator!r}.")
    if len(row) < extent(header):
        raise InputError(
            f"{counts} Add a {separator!r} for each blank cell, put double quotes around a cell "
            "that holds a line break, and check that the file is not cut short."
        )
    cells = [row[column] if column < len(row) else "" for column in kept]
    if "".join(cells).split() != "".join(row).split():
        raise InputError(f"{place}: a value stands in a column with no name. Name that column.")
    return cells


def _more_headers(header: Row, below: Sequence[Row]) -> int:
    """How many rows under a survey's header give its questions and their codes."""

    def is_header(row: Row) -> bool:
        if any(cell.startswith('{"ImportId"') or cell == "Open-Ended Response" for cell in row):
            return True
        pairs = zip(header, row, strict=False)
        restated = sum(name_key(name) == name_key(cell) != "" for name, cell in pairs)
        return 1 < restated < sum(bool(name.strip()) for name in header)

    return max((count for count, row in enumerate(below[:2], start=1) if is_header(row)), default=0)


def _without_headers(rows: Rows, header: Row, source: str) -> Rows:
    """Files that were joined end to end repeat the header, perhaps after a byte order mark."""
    wanted, repeats = list(map(name_key, header)), []
    signs = {name.lower() for name in header} if len(header) > 1 else ()
    for number, row in rows:
        if row[0].lower().strip('\ufeff"') in signs:
            keys = [name_key(cell).strip('"') for cell in row]
            if keys == wanted:
                repeats.append(number)
                continue
            if sorted(keys) == sorted(wanted) and 1 not in map(len, keys):
                raise InputError(
                    f"{source}, row {number} repeats the header in another order, so files with "
                    "different columns were joined. Name the files one by one instead."
                )
        yield number, row
    if repeats:
        warn(
            f"{source}: {len(repeats):,} row(s) that repeat the header were left out, the first "
            f"being row {repeats[0]}."
        )


def _without_total(rows: Rows, source: str) -> Rows:
    if (last := next(rows, None)) is None:
        return
    for row in rows:
        yield last
        last = row
    number, (label, *others) = last
    has_only_figures = any(others) and not any(map(str.isalpha, "".join(others)))
    if has_only_figures and label.strip(": ").casefold() in _LABELS_OF_TOTALS:
        warn(f"{source}, row {number} sums up the other rows, and was left out.")
    else:
        yield last
