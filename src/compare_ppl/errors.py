"""The error and the warnings that the package raises on purpose."""

import os
import re
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

PACKAGE = os.path.dirname(__file__) + os.sep

_FOLDER = re.compile(r"""(?<![^\s("'])(?:[A-Za-z]:|~|\.\.?)?[/\\](?=\S)(?:[^/\\:,;]+[/\\])+""")
_record: ContextVar[list[str] | None] = ContextVar("record", default=None)


class InputError(ValueError):
    """A mistake in a file, a table or an option. The message names the cause and the way out."""


class DataWarning(UserWarning):
    """The input was usable, but some of it was left out or looks wrong."""


class FitWarning(UserWarning):
    """A fit finished, but its answer should not be trusted as it stands."""


def warn(message: str, category: type[Warning] = DataWarning) -> None:
    """Warn at the line that called the package, however deep in it the cause is found."""
    if (record := _record.get()) is not None and (kept := _FOLDER.sub("", message)) not in record:
        record.append(kept)
    warnings.warn(message, category, skip_file_prefixes=(PACKAGE,))


@contextmanager
def recorded_warnings() -> Iterator[list[str]]:
    """Collect what `warn` says within the block, whatever the caller's filters do with it.

    The record is saved and shown to others, so it names files without their folders.
    """
    record: list[str] = []
    token = _record.set(record)
    try:
        yield record
    finally:
        _record.reset(token)
