"""Reading JSON Lines: one object a line."""

import json
from collections.abc import Iterator
from itertools import batched

from compare_ppl.errors import InputError
from compare_ppl.files.cells import Piece, as_text
from compare_ppl.files.files import TableFile


def read_json_lines(file: TableFile, rows: int) -> Iterator[Piece]:
    """Yield the rows of a JSON Lines file. A key that a line lacks is a blank cell."""
    # A pass of its own, since a key may first appear in the last line.
    names = list(dict.fromkeys(name for _, record in _records(file) for name in record))
    for batch in batched(_records(file), rows):
        columns = [[as_text(record.get(name)) for _, record in batch] for name in names]
        yield Piece(names, columns, [number for number, _ in batch])


def _records(file: TableFile) -> Iterator[tuple[int, dict[str, object]]]:
    with file.text() as text:
        for number, line in enumerate(text, start=1):
            if line.isspace():
                continue
            try:
                record = json.loads(line)
            except (ValueError, RecursionError):
                record = None
            if not isinstance(record, dict):
                raise InputError(
                    f"{file.name}, row {number} is not a whole JSON object. JSON Lines has one "
                    'object on each line, such as {"text": "..."}, and no list around them.'
                )
            yield number, record
