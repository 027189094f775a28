"""Opening a file whatever its compression and its encoding."""

import codecs
import gzip
import io
import re
import warnings
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path
from typing import IO, cast

from compare_ppl.errors import DataWarning, InputError

_BLOCK_BYTES = 1 << 20
_BYTE_ORDER_MARKS = {
    codecs.BOM_UTF32_LE: "utf-32",  # before UTF-16's mark, which it starts with
    codecs.BOM_UTF32_BE: "utf-32",
    codecs.BOM_UTF16_LE: "utf-16",
    codecs.BOM_UTF16_BE: "utf-16",
}
_DECODED_NON_ASCII = re.compile("[^\x00-\x7f\ufffd]")


class TableFile:
    """A file that can be read from the start any number of times."""

    def __init__(self, path: Path) -> None:
        if path.is_dir():
            raise InputError(f"{path} is a folder. Name a file in it.")
        if not path.exists():
            raise InputError(f"{path}: no such file. Check the name and the folder.")
        self.path = path
        self.name = str(path)
        self._piped = None if path.is_file() else path.read_bytes()  # a pipe reads only once

    @contextmanager
    def binary(self) -> Iterator[IO[bytes]]:
        """The content, unpacked if it is gzip."""
        try:
            with self.path.open("rb") if self._piped is None else io.BytesIO(self._piped) as raw:
                is_gzip = raw.read(2) == b"\x1f\x8b"
                raw.seek(0)
                yield cast(IO[bytes], gzip.GzipFile(fileobj=raw)) if is_gzip else raw
        except (EOFError, zlib.error, gzip.BadGzipFile):
            raise InputError(
                f"{self.name} is a gzip file that is cut short or damaged. Copy it again."
            ) from None
        except PermissionError:
            raise InputError(
                f"{self.name} may not be read. Check its permissions, or close it elsewhere."
            ) from None

    @contextmanager
    def text(self) -> Iterator[IO[str]]:
        """The content as text, with its line ends as they are."""
        try:
            with (
                self.binary() as stream,
                io.TextIOWrapper(stream, self.encoding, newline="") as text,
            ):
                yield text
        except UnicodeError:
            raise InputError(
                f"{self.name} is cut short, or is not text in UTF-8, UTF-16 or Windows-1252. "
                "Save it again as CSV in UTF-8."
            ) from None

    @cached_property
    def start(self) -> bytes:
        """The first bytes of the content, which tell its format."""
        with self.binary() as stream:
            return stream.read(4096)

    @cached_property
    def encoding(self) -> str:
        """The encoding, judged on the whole file: its only accent may be in the last row."""
        for mark, encoding in _BYTE_ORDER_MARKS.items():
            if self.start.startswith(mark):
                return encoding
        even_zeros, odd_zeros = self.start[::2].count(0), self.start[1::2].count(0)
        if abs(even_zeros - odd_zeros) > len(self.start) / 4:
            return "utf-16-be" if even_zeros > odd_zeros else "utf-16-le"
        return self._utf8_or_windows()

    def _utf8_or_windows(self) -> str:
        lines_before, first_bad_line, has_utf8 = 0, None, False
        with self.binary() as stream:
            while block := stream.read(_BLOCK_BYTES) + stream.readline():
                # A single zero turns up in scraped text, but is far quicker to rule out.
                if b"\0" in block and b"\0\0" in block:
                    raise InputError(
                        f"{self.name} holds binary data, so it is damaged or is not a table. "
                        "Save it as CSV, TSV, JSON Lines, Parquet or xlsx."
                    )
                if not block.isascii():
                    try:
                        block.decode()
                        has_utf8 = True
                    except UnicodeDecodeError as error:
                        line = lines_before + block.count(b"\n", 0, error.start) + 1
                        first_bad_line = first_bad_line or line
                        has_utf8 = has_utf8 or _is_mostly_utf8(block)
                lines_before += block.count(b"\n")
        if first_bad_line is None:
            return "utf-8-sig"
        if has_utf8:
            raise InputError(
                f"{self.name}, line {first_bad_line}: this line is not UTF-8, though others are. "
                "Correct its accents and symbols, or save the whole file as UTF-8."
            )
        warnings.warn(
            f"{self.name} is not UTF-8 (line {first_bad_line}) and was read as Windows-1252. "
            "If accents look wrong, save it as UTF-8.",
            DataWarning,
            stacklevel=2,
        )
        return "cp1252"


def _is_mostly_utf8(block: bytes) -> bool:
    """Whether too much of the block is valid UTF-8 to be the odd accident of another encoding."""
    text = block.decode(errors="replace")
    return 10 * len(_DECODED_NON_ASCII.findall(text)) > text.count("\ufffd")
