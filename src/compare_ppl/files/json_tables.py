"""Reading JSON: one object a line, or a list of objects."""

import json
from collections.abc import Iterable, Iterator, Sequence
from itertools import batched, islice
from typing import Any

from compare_ppl.errors import InputError
from compare_ppl.files.cells import Piece, as_text
from compare_ppl.files.grid import count_expected
from compare_ppl.files.opening import InputFile

type Records = Iterable[tuple[int, dict[str, object]]]
"""Objects, each with its row number."""


def read_json(file: InputFile, expect: Sequence[str], rows: int) -> Iterator[Piece]:
    """Yield the rows of a JSON or JSON Lines file. A key that an object lacks is a blank cell."""
    listed = None if _has_an_object_a_line(file) else _document(file, expect)
    # A pass of its own, since a key may first appear in the last object.
    names = list(dict.fromkeys(name for _, record in listed or _lines(file) for name in record))
    for batch in batched(listed or _lines(file), rows):
        columns = [[as_text(record.get(name)) for _, record in batch] for name in names]
        yield Piece(names, columns, [number for number, _ in batch])


def _object(line: str) -> dict[str, object] | None:
    try:
        record = json.loads(line)
    except (ValueError, RecursionError):
        return None
    return record if isinstance(record, dict) else None


def _has_an_object_a_line(file: InputFile) -> bool:
    with file.text() as text:
        top = list(islice((line for line in text if not line.isspace()), 2))
    return not top or (len(top) == 2 and _object(top[0]) is not None)


def _lines(file: InputFile) -> Records:
    with file.text() as text:
        for number, line in enumerate(text, start=1):
            if line.isspace():
                continue
            if (record := _object(line)) is None:
                raise InputError(
                    f"{file.name}, row {number} is not a whole JSON object. JSON Lines has one "
                    'object on each line, such as {"text": "..."}, and no list around them.'
                )
            yield number, record


def _document(file: InputFile, expect: Sequence[str]) -> Records:
    with file.text() as text:
        content = text.read()
    try:
        document = json.loads(content)
    except (ValueError, RecursionError) as error:
        raise InputError(
            f"{file.name} is not whole JSON: {error}. Check that it is not cut short."
        ) from None
    records = _rows_in(document, file, expect) if isinstance(document, dict) else document
    if not isinstance(records, list) or not records:
        raise InputError(f'{file.name} has no rows. It needs a list such as [{{"text": "..."}}].')
    for number, record in enumerate(records, start=1):
        if not isinstance(record, dict):
            raise InputError(
                f'{file.name}, row {number} of the list is not an object such as {{"text": "..."}}.'
            )
    return list(enumerate(records, start=1))


def _rows_in(document: dict[str, Any], file: InputFile, expect: Sequence[str]) -> list[Any]:
    """An object is one row, unless it wraps a list of likelier rows: ``{"reviews": [...]}``."""
    lists = {
        name: value
        for name, value in document.items()
        if isinstance(value, list) and value and isinstance(value[0], dict)
    }
    own = count_expected([name for name in document if name not in lists], expect)
    merits = {name: count_expected(list(value[0]), expect) for name, value in lists.items()}
    least = max([own, *merits.values()])
    likely = [name for name, merit in merits.items() if merit == least]
    if len(likely) > 1:
        raise InputError(
            f"{file.name} holds several lists: {', '.join(map(repr, likely[:5]))}. "
            "Save the rows as one list, or each list in a file of its own."
        )
    return lists[likely[0]] if likely else [document]
