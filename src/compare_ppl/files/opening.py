"""Opening a file whatever its compression and its encoding."""

import codecs
import gzip
import io
import os
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import IO, cast

import chardet

from compare_ppl.errors import InputError

_BLOCK_BYTES = 1 << 16
# Given more single-byte encodings to choose from, a detector misjudges files with few accents.
_ENCODINGS = "ascii utf-8 utf-16 utf-16-le utf-16-be utf-32 cp1252 cp1250 cp1251 cp932".split()


@dataclass
class InputFile:
    """A file, a member of a zip or a pipe's content, which can be read any number of times."""

    name: str
    opener: Callable[[], AbstractContextManager[IO[bytes]]]
    size: int
    named_encoding: str | None = None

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
            with self.opener() as raw:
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

    @cached_property
    def start(self) -> bytes:
        """The first bytes of the content, which tell its format."""
        with self.binary() as stream:
            return stream.read(4096)

    @cached_property
    def encoding(self) -> str:
        """Judged on the first block that is not plain ASCII: the only accent may be at the end."""
        with self.binary() as stream:
            blocks = iter(lambda: stream.read(_BLOCK_BYTES), b"")
            sample = next((block for block in blocks if not block.isascii()), self.start)
            sample += stream.read(4)  # the rest of a character that the block's end cuts
        name = self.named_encoding or chardet.detect(
            sample, include_encodings=_ENCODINGS, no_match_encoding="utf-8"
        ).get("encoding")
        return codecs.lookup(name or "utf-8").name

    @property
    def is_guessed(self) -> bool:
        """Whether the encoding is a Windows code page, which nothing in a file states."""
        return self.encoding.startswith("cp") and not self.named_encoding

    def lines(self) -> Iterator[str]:
        """The lines, with their ends as they are. A byte that is no character becomes U+FFFD."""
        encoding = "utf-8-sig" if self.encoding == "utf-8" else self.encoding
        with self.binary() as stream, io.TextIOWrapper(stream, encoding, "replace", "") as text:
            if self.is_guessed:
                import ftfy  # slow to load

                # One stray byte makes UTF-8 pass for a code page, and ftfy undoes that.
                yield from map(ftfy.fix_encoding, text)
            yield from text


def check_encoding(name: str) -> None:
    """Refuse an encoding that Python does not have."""
    try:
        "a".encode(name, "replace")
    except (LookupError, ValueError):
        raise InputError(
            f"The encoding {name!r} is not known. Give one such as utf-8, cp1250 or shift_jis."
        ) from None


def read_text(path: str | os.PathLike[str]) -> str:
    """A small text file, such as one of settings, in any encoding that a table may have."""
    return "".join(InputFile.at(path).lines())
