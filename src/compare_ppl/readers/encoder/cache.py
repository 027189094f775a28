"""Rows that a model has worked out, kept so that each is worked out once."""

import hashlib
import sqlite3
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, contextmanager
from pathlib import Path

import numpy as np

from compare_ppl.errors import InputError
from compare_ppl.progress import Advance

FILE = "readings-1.sqlite"  # a change in how states are pooled needs a new number
_BATCH_CHARACTERS = 2_000


def cached_rows[Q: tuple](
    questions: Sequence[Q],
    answer: Callable[[list[Q]], np.ndarray],
    identity: str,
    folder: Path | None,
    advance: Advance,
) -> np.ndarray:
    """``answer(questions)``, asked in batches and only for what the cache in `folder` lacks.

    A question is a tuple that starts with its text. `identity` stands for the model.
    """

    def key(question: Q) -> bytes:
        return hashlib.sha256(ascii((identity, *question)).encode()).digest()

    counts, known = Counter(questions), {}
    with _open(folder) as cache:
        for question in counts if folder else ():
            query = cache.execute("SELECT row FROM readings WHERE key = ?", [key(question)])
            if found := query.fetchone():
                known[question] = np.frombuffer(found[0], "<f2")
        advance(sum(counts[question] for question in known))
        for batch in _batches([question for question in counts if question not in known]):
            known.update(zip(batch, answer(batch).astype("<f2"), strict=True))
            if folder:
                with cache:  # one transaction a batch, so an interrupted run keeps its work
                    entries = [(key(question), known[question].tobytes()) for question in batch]
                    cache.executemany("REPLACE INTO readings VALUES (?, ?)", entries)
            advance(sum(counts[question] for question in batch))
    return np.array([known[question] for question in questions], np.float32)


def _batches[Q: tuple](questions: list[Q]) -> Iterator[list[Q]]:
    """Groups of about equal length, which need little padding, whatever the order given."""
    ordered, start = sorted(questions, key=lambda question: (-len(question[0]), question)), 0
    while start < len(ordered):
        size = max(1, _BATCH_CHARACTERS // (len(ordered[start][0]) + 10))
        yield ordered[start : start + size]
        start += size


@contextmanager
def _open(folder: Path | None) -> Iterator[sqlite3.Connection]:
    """The table of saved rows; an empty one in memory if there is no `folder`."""
    try:
        if folder:
            folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise InputError(f"The encoder's cache needs a writable folder: {error}.") from error
    file = folder / FILE if folder else ":memory:"
    try:
        with closing(sqlite3.connect(file, timeout=60)) as cache:
            cache.execute("CREATE TABLE IF NOT EXISTS readings (key BLOB PRIMARY KEY, row BLOB)")
            yield cache
    except sqlite3.Error as error:
        raise InputError(
            f"The encoder's cache {file} cannot be used: {error}. Delete it, or choose another "
            "folder."
        ) from error
