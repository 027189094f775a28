"""A folder of results, in which we replace or remove only what we wrote and nobody has changed.

A hidden file in the folder lists each result, with the command that wrote it and its checksum.
"""

import hashlib
import json
import sys
from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from compare_ppl.errors import InputError
from compare_ppl.files.storage import FilePath, atomic_files, check_outputs
from compare_ppl.wording import listed

LEDGER = ".compare-ppl.json"


def read_ledger(content: bytes) -> dict[str, dict[str, str]]:
    """The results that a ledger lists, by name. A damaged one vouches for nothing."""
    try:
        entries = json.loads(content).items()
        return {name: dict(entry) for name, entry in entries if Path(name).name == name}
    except (ValueError, TypeError, AttributeError):
        return {}


def _checksum(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


class ResultFolder:
    """Where `command` writes.

    Attributes:
        inputs: files that the run reads, which are neither replaced nor removed.
        sheets: the names of files that people type in. They are never removed. The caller must
            carry what was typed into the new one, which may then replace a changed file.
    """

    def __init__(
        self, folder: FilePath, command: str, inputs: Iterable[object], sheets: Collection[str] = ()
    ) -> None:
        self.path, self.command = Path(folder).expanduser(), command
        self.inputs, self.sheets = list(inputs), sheets

    def _ledger(self) -> dict[str, dict[str, str]]:
        return read_ledger(path.read_bytes()) if (path := self.path / LEDGER).is_file() else {}

    def _is_ours(self, name: str) -> bool:
        path, recorded = self.path / name, self._ledger().get(name, {}).get("sha256")
        return bool(recorded) and path.is_file() and recorded == _checksum(path)

    def check(self, names: Iterable[str]) -> None:
        """Refuse results that could not be written, or only over something that is not ours."""
        names = [name for name in names if name not in self.sheets]
        check_outputs([self.path / name for name in names], self.inputs)
        if theirs := [n for n in names if (self.path / n).exists() and not self._is_ours(n)]:
            raise InputError(
                f"{self.path} holds {listed(theirs, 9)}, which this run would replace. They are "
                "your own, were changed since compare-ppl wrote them, or are from a version that "
                "kept no record of its results. Move or delete them, or choose another --out."
            )

    @contextmanager
    def writing(self, names: Collection[str]) -> Iterator[dict[str, Path]]:
        """Like `atomic_files`. The command's other results from earlier runs are then removed."""
        self.check(names)
        read = {
            Path(one).expanduser().resolve() for one in self.inputs if isinstance(one, str | Path)
        }
        ledger = {
            name: entry for name, entry in self._ledger().items() if (self.path / name).exists()
        }
        own = [name for name, entry in ledger.items() if entry.get("command") == self.command]
        older = [n for n in own if n not in names and (self.path / n).resolve() not in read]
        stale = list(filter(self._is_ours, older))
        with atomic_files(self.path, [*names, LEDGER]) as files:
            yield {name: files[name] for name in names}
            for name in names:
                checksum = "" if name in self.sheets else _checksum(files[name])
                ledger[name] = {"command": self.command, "sha256": checksum}
            kept = {name: entry for name, entry in ledger.items() if name not in stale}
            files[LEDGER].write_text(json.dumps(kept, indent=1, sort_keys=True), encoding="utf-8")
        for name in stale:
            (self.path / name).unlink()
        left = [name for name in older if name not in stale]
        for fate, which in (("removed", stale), ("left alone", left)):
            if which:
                print(
                    f"From an earlier run in {self.path}, and {fate}: {listed(which, 9)}.",
                    file=sys.stderr,
                )
