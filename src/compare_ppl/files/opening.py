"""Opening a file whatever its compression and its encoding."""

import codecs
import gzip
import io
import os
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from functools import cached_property
from pathlib import Path
from typing import IO, Any, cast

import chardet

from compare_ppl.errors import InputError, warn

_BLOCK_BYTES = 1 << 20
# Given more single-byte encodings to choose from, a detector misjudges files with few accents.
_ENCODINGS = "ascii utf-8 utf-16 utf-16-le utf-16-be utf-32 cp1252".split()
_NOT_WESTERN, _FEWEST_LETTERS = ["cp1250", "cp1251", "cp932"], 12


def _as_windows(error: Any) -> tuple[str, int]:
    """What was pasted into UTF-8 from another program is nearly always in Windows-1252."""
    return error.object[error.start : error.end].decode("cp1252", "replace"), error.end


codecs.register_error("stray bytes", _as_windows)


class InputFile:
    """A file, a member of a zip or a pipe's content, which can be read any number of times."""

    def __init__(
        self, name: str, opener: Callable[[], AbstractContextManager[IO[bytes]]], size: int
    ) -> None:
        self.name, self._open, self.size = name, opener, size
        self.named_encoding: str | None = None

    @classmethod
    def of_bytes(cls, name: str, content: bytes) -> "InputFile":
        return cls(name, lambda: io.BytesIO(content), len(content))

    @classmethod
    def at(cls, given: str | os.PathLike[str]) -> "InputFile":
        path = Path(os.path.expanduser(given))
        if not path.exists():
            raise InputError(f"{path} cannot be read: no such file. Check its name and folder.")
        if path.is_dir():
            raise InputError(f"{path} is a folder. Name a file in it.")
        if not path.is_file():  # a pipe reads only once
            return cls.of_bytes(str(path), path.read_bytes())
        return cls(str(path), lambda: path.open("rb"), path.stat().st_size)

    @contextmanager
    def binary(self) -> Iterator[IO[bytes]]:
        """The content, unpacked if it is gzip."""
        try:
            with self._open() as raw:
                is_gzip = raw.read(2) == b"\x1f\x8b"
                raw.seek(0)
                yield cast(IO[bytes], gzip.GzipFile(fileobj=raw)) if is_gzip else raw
        except (EOFError, zlib.error, gzip.BadGzipFile, zipfile.BadZipFile):
            raise InputError(
                f"{self.name} is a zip or gzip file that is cut short or damaged. Copy it again."
            ) from None
        except PermissionError:
            raise InputError(
                f"{self.name} may not be read. Check its permissions, or close it elsewhere."
            ) from None

    @contextmanager
    def text(self) -> Iterator[IO[str]]:
        """The content as text, with its line ends as they are."""
        errors = (
            "stray bytes" if self.encoding == "utf-8-sig" and not self.named_encoding else "strict"
        )
        try:
            with (
                self.binary() as stream,
                io.TextIOWrapper(stream, self.encoding, errors, newline="") as text,
            ):
                yield text
        except UnicodeError:
            raise InputError(
                f"{self.name} is cut short, holds binary data, or is not all in "
                f"{self.encoding.removesuffix('-sig')}. Name its encoding with --encoding, or save "
                "it again as text in UTF-8."
            ) from None

    @cached_property
    def start(self) -> bytes:
        """The first bytes of the content, which tell its format."""
        with self.binary() as stream:
            return stream.read(4096)

    @cached_property
    def encoding(self) -> str:
        """Judged on the first block that is not plain ASCII: the only accent may be at the end."""
        if self.named_encoding:
            return self.named_encoding
        with self.binary() as stream:
            blocks = iter(lambda: stream.read(_BLOCK_BYTES), b"")
            sample = next((block for block in blocks if not block.isascii()), self.start)
            sample += stream.read(4)  # the rest of a character that the block's end cuts
        # A detector rules out UTF-8 for one bad byte, and then garbles every good character.
        text = sample.decode(errors="replace")
        beyond_ascii = len(text) - len(text.encode("ascii", "ignore"))
        if 2 * text.count("\ufffd") <= beyond_ascii > 0:
            return "utf-8-sig"
        among = _ENCODINGS + _NOT_WESTERN * (beyond_ascii >= _FEWEST_LETTERS)
        found = chardet.detect(sample, max_bytes=_BLOCK_BYTES + 3, include_encodings=among)
        return codecs.lookup(found["encoding"] or "utf-8").name

    def warn_unless_unicode(self) -> None:
        if self.encoding.startswith("cp") and not self.named_encoding:
            warn(
                f"{self.name} is not UTF-8 and was read as Windows-{self.encoding[2:]}. "
                "If letters look wrong, name its encoding with --encoding."
            )


def checked_encoding(name: str) -> str:
    """Python's name for the encoding that a user gave."""
    try:
        "a".encode(name)
    except (LookupError, ValueError):
        raise InputError(
            f"The encoding {name!r} is not known. Give one such as utf-8, cp1250 or shift_jis."
        ) from None
    found = codecs.lookup(name).name
    return "utf-8-sig" if found == "utf-8" else found


def read_text(path: str | os.PathLike[str]) -> str:
    """A small text file, such as one of settings, in any encoding that a table may have."""
    with InputFile.at(path).text() as text:
        return text.read()
