"""Reading JSON: one object a line, or a document with the rows somewhere in it."""

import json
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from typing import Any

from compare_ppl.errors import InputError
from compare_ppl.files import column_names as names
from compare_ppl.files.cells import Table, as_text
from compare_ppl.files.column_names import columns_called, places_of
from compare_ppl.files.grid import TOP_ROWS
from compare_ppl.files.opening import InputFile

type Record = dict[str, Any]

_DEEPEST = 8
_TEXT = [name for name in names.BODY if name not in ("description", "message", "reviews")]
_INHERITED = [*names.PRODUCT, *names.PRODUCT_ID, *names.COLLECTED]


def read_json(file: InputFile, expect: Sequence[str]) -> Table:
    """The table in a JSON or JSON Lines file. A key that an object lacks is a blank cell."""
    top = list(islice(filter(str.strip, file.lines()), 2))
    listed = None if top[1:] and _object(top[0]) is not None else _document(file)
    first = [record for _, record in islice(listed or _lines(file), TOP_ROWS)]
    _, route = _route(first, expect, file.name, _DEEPEST)

    def records() -> Iterable[tuple[int, Record]]:
        outer = listed or _lines(file)
        if not route:
            return ((number, _flat(record)) for number, record in outer)
        return enumerate((row for _, record in outer for row in _along(record, route)), start=1)

    # A pass of its own, since a key may first appear in the last object.
    header = list(dict.fromkeys(name for _, record in records() for name in record))
    rows = ((n, [as_text(record.get(name)) for name in header]) for n, record in records())
    return Table(file.name, header, rows)


def _rows_in(value: object) -> list[Record]:
    """The objects in a list, or in an object that has them under their ids."""
    if isinstance(value, list):
        return [each for each in value if isinstance(each, dict)]
    if isinstance(value, dict) and value and all(isinstance(v, dict) for v in value.values()):
        first, *others = islice(value.values(), 3)
        is_alike = all(2 * len(first.keys() & each.keys()) > len(first) > 1 for each in others)
        if is_alike and (others or any(map(str.isdigit, next(iter(value))))):
            return [{"key": key} | each for key, each in value.items()]
    return []


def _flat(record: Record, prefix: str = "", depth: int = _DEEPEST) -> Record:
    """`record` with the fields of the objects in it under such names as "author.name"."""
    flat: Record = {}
    for name, value in record.items():
        if isinstance(value, dict) and depth and not _rows_in(value):
            flat |= _flat(value, f"{prefix}{name}.", depth - 1)
        else:
            flat[prefix + name] = value
    return flat


def _route(
    records: list[Record], expect: Sequence[str], source: str, depth: int
) -> tuple[int, list[str]]:
    """How many expected names the likeliest rows have, and the keys that lead to them."""
    own: set[str] = set()
    inner: dict[str, list[Record]] = {}
    for record in records[:TOP_ROWS]:
        for name, value in _flat(record).items():
            if found := _rows_in(value):
                inner.setdefault(name, []).extend(found[:TOP_ROWS])
            else:
                own.add(name)
    merit = len(*places_of([own], expect))
    if not depth or columns_called(own, _TEXT):  # a review's own lists are its photos and replies
        return merit, []
    routes = {name: _route(found, expect, source, depth - 1) for name, found in inner.items()}
    best = max((found for found, _ in routes.values()), default=0)
    likely = [name for name, (found, _) in routes.items() if found == best]
    is_wrapper = len(records) == 1 and best >= merit
    if not likely or not (is_wrapper or best > merit or (best and "review" in likely[0].lower())):
        return merit, []
    if len(likely) > 1:
        raise InputError(
            f"{source} holds several lists: {', '.join(map(repr, likely[:5]))}. "
            "Save the rows as one list, or each list in a file of its own."
        )
    return best, [likely[0], *routes[likely[0]][1]]


def _along(record: Record, route: Sequence[str]) -> Iterator[Record]:
    """The rows at the end of `route`, with what the objects around them say of their product."""
    flat = _flat(record)
    if not route:
        yield flat
        return
    outer = {name: flat[name] for name in columns_called(flat, _INHERITED) if name != route[0]}
    for name in columns_called(flat, ["display_name_text", "name", "title", "key"])[:1]:
        outer["parent_name"] = flat[name]
    for inner in _rows_in(flat.get(route[0])):
        for row in _along(inner, route[1:]):
            yield outer | row


def _object(line: str) -> Record | None:
    try:
        record = json.loads(line)
    except (ValueError, RecursionError):
        return None
    return record if isinstance(record, dict) else None


def _lines(file: InputFile) -> Iterator[tuple[int, Record]]:
    for number, line in enumerate(file.lines(), start=1):
        if (record := _object(line)) is not None:
            yield number, record
        elif not line.isspace():
            raise InputError(
                f"{file.name}, row {number} is not a whole JSON object. JSON Lines has one "
                'object on each line, such as {"text": "..."}, and no list around them.'
            )


def _document(file: InputFile) -> list[tuple[int, Record]]:
    content = "".join(file.lines())
    try:
        document = json.loads(content)
    except (ValueError, RecursionError) as error:
        raise InputError(
            f"{file.name} is not whole JSON: {error}. Check that it is not cut short."
        ) from None
    records = _rows_in(document) or [document] if isinstance(document, dict) else document
    if not isinstance(records, list) or not records:
        raise InputError(f'{file.name} has no rows. It needs a list such as [{{"text": "..."}}].')
    for number, record in enumerate(records, start=1):
        if not isinstance(record, dict):
            raise InputError(
                f'{file.name}, row {number} of the list is not an object such as {{"text": "..."}}.'
            )
    return list(enumerate(records, start=1))
