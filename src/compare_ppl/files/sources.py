"""From what a user names, be it files, a folder, a zip or `-`, to the files that hold tables."""

import io
import os
import re
import sys
import zipfile
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path, PurePath
from typing import IO, Any

from compare_ppl.errors import InputError, warn
from compare_ppl.files.opening import InputFile, check_encoding
from compare_ppl.files.results import LEDGER, read_ledger
from compare_ppl.wording import counted, listed

type Paths = str | os.PathLike[str] | Sequence[str | os.PathLike[str]]
type Contents = dict[PurePath, InputFile]
"""The files of a folder or a zip, by their paths within it."""

TABLE_SUFFIXES = ".csv .tsv .json .jsonl .ndjson .xlsx .xls .ods .parquet".split()
ZIP_START = b"PK\x03\x04"
_IN_WORKBOOKS = {"[Content_Types].xml", "mimetype"}
# What `extract` and `rate predict` write to a file of its own, which no ledger lists.
_OUR_HEADER = re.compile(
    rb".*(second_mention.owner.review_row|[,\t]predicted_\w+[,\t](predicted|p)_)"
)
_LITTER = (".", "~$", "__MACOSX", "Thumbs.db", "desktop.ini")


@dataclass(frozen=True)
class TableFiles:
    """One or more files that make one table, and what to call them in a message."""

    name: str
    files: tuple[InputFile, ...]


def _named(source: object) -> list[str | os.PathLike[str]]:
    """The different paths in `source`. There are none, unless it is a path or a list of them."""
    named: Any = source if isinstance(source, list | tuple) else [source]
    are_paths = all(isinstance(each, str | os.PathLike) for each in named)
    return list(dict.fromkeys(named)) if are_paths else []


def paths_of(source: object) -> list[Path]:
    """The files on disk that reading `source` would open. A frame or `-` has none."""
    found = []
    for given in _named(source):
        if (path := Path(given).expanduser()).is_dir():
            found += [path / name for name in _tables_among(_files_under(path))[0]]
        elif given != "-":
            found.append(path)
    return found


def find_files(source: Paths, encoding: str | None = None) -> TableFiles:
    """Open folders and zips, and take in what pipes hold. A file named twice is read once."""
    if not (named := _named(source)):
        raise InputError(
            "Expected a path, a list of paths, or a pandas or polars DataFrame, but got a "
            f"{type(source).__name__}."
        )
    if encoding:
        check_encoding(encoding)
    files: dict[str, InputFile] = {}
    for given in named:
        if given == "-":
            if sys.stdin is None or sys.stdin.isatty():
                raise InputError("'-' stands for standard input, and nothing is piped in.")
            found = _unzipped(InputFile.of_bytes("standard input", sys.stdin.buffer.read()))
        elif (path := Path(given).expanduser()).is_dir():
            found = _chosen(_files_under(path), str(path))
        else:
            found = _unzipped(InputFile.at(path))
        for file in found:
            file.named_encoding = encoding
            files.setdefault(os.path.realpath(file.name), file)
    first, *others = files.values()
    name = first.name if not others else str(named[0])
    if others and len(named) > 1:
        name = f"{first.name} with {counted(len(others), 'more file')}"
    return TableFiles(name, (first, *others))


def _files_under(folder: Path) -> Contents:
    found: Contents = {}
    for parent, folders, names in folder.walk():
        folders[:] = [name for name in folders if not name.startswith(_LITTER)]
        for path in filter(Path.is_file, (parent / name for name in names)):
            found[path.relative_to(folder)] = InputFile.at(path)
    return found


def _tables_among(files: Contents) -> tuple[list[PurePath], list[PurePath]]:
    """The tables nearest the top, and the other files. Our own results are in neither list."""
    results = set()
    for ledger in (name for name in files if name.name == LEDGER):
        with files[ledger].binary() as stream:
            results |= {ledger.with_name(name) for name in read_ledger(stream.read())}
    names = sorted(
        name
        for name in files.keys() - results
        if not any(part.startswith(_LITTER) for part in name.parts)
    )
    suffixes = {name: PurePath(name.name.lower().removesuffix(".gz")).suffix for name in names}
    tables = [name for name in names if suffixes[name] in TABLE_SUFFIXES]
    tables = tables or [name for name in names if suffixes[name] == ".txt"]
    tables = [name for name in tables if not _OUR_HEADER.match(files[name].start)] or tables
    top = min((len(name.parts) for name in tables), default=0)
    tables = [name for name in tables if len(name.parts) == top]
    return tables, sorted(set(names) - set(tables))


def _chosen(files: Contents, container: str) -> list[InputFile]:
    tables, others = _tables_among(files)
    if not tables:
        raise InputError(
            f"{container} is a folder or zip with no table in it. "
            f"A table's name ends in one of {', '.join(TABLE_SUFFIXES)}."
        )
    if others:
        warn(
            f"{container}: {len(others):,} file(s) were not read, being no tables, results, or "
            f"deeper down than the others: {listed(list(map(str, others)))}. To read one, name it."
        )
    return [files[name] for name in tables]


def _unzipped(file: InputFile) -> list[InputFile]:
    """The tables in `file` if it is a zip, and else `file` itself. A workbook is one table."""
    if not file.start.startswith(ZIP_START):
        return [file]
    with file.binary() as stream:
        archive = zipfile.ZipFile(io.BytesIO(stream.read()))
    if _IN_WORKBOOKS & set(archive.namelist()):
        return [file]

    def opened(member: zipfile.ZipInfo) -> IO[bytes]:
        try:
            return archive.open(member)
        except (RuntimeError, NotImplementedError):
            raise InputError(
                f"{file.name} has a password, or an unusual compression. Unpack it first."
            ) from None

    members = {
        PurePath(m.filename): InputFile(
            f"{file.name}/{m.filename}", partial(opened, m), m.file_size
        )
        for m in archive.infolist()
        if not m.is_dir()
    }
    return _chosen(members, file.name)
