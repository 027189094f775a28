"""Spelling out a large table while the model is fitted, which leaves the interpreter idle."""

import shutil
import tempfile
import threading
from collections.abc import Iterable
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import ExitStack
from itertools import takewhile
from pathlib import Path
from typing import IO

import pandas as pd

from compare_ppl.files.writing import csv_blocks


class Spool(ExitStack):
    """CSV text that a thread writes to a nameless file, on the disk that is to hold `folder`.

    Leaving its block stops the thread. Nothing is left behind, even by a kill.
    """

    def __init__(self, folder: str) -> None:
        super().__init__()
        self._folder = Path(folder).expanduser().absolute()
        self._written: Future[IO[bytes]] | None = None

    @property
    def is_started(self) -> bool:
        return self._written is not None

    def start(self, pieces: Iterable[pd.DataFrame]) -> None:
        """Begin to write the table of these `pieces`."""
        place = next(path for path in (self._folder, *self._folder.parents) if path.is_dir())
        file = self.enter_context(tempfile.TemporaryFile(dir=place))  # noqa: SIM115
        thread, stopped = self.enter_context(ThreadPoolExecutor(1)), threading.Event()
        self.callback(stopped.set)

        def write() -> IO[bytes]:
            file.writelines(takewhile(lambda _: not stopped.is_set(), csv_blocks(pieces)))
            return file

        self._written = thread.submit(write)

    def copy_to(self, path: Path) -> None:
        """Wait for the whole table, and put it at `path`."""
        assert self._written is not None
        (file := self._written.result()).seek(0)
        with path.open("wb") as copy:
            shutil.copyfileobj(file, copy)
