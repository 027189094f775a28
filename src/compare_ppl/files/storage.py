"""Files that appear whole or not at all, and the container that saved models share."""

import errno
import io
import json
import os
import secrets
import shutil
import signal
import threading
import zipfile
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from compare_ppl.errors import InputError
from compare_ppl.limits import check_memory

type FilePath = str | os.PathLike[str]

_FORMAT = "compare-ppl"
_MANIFEST = "manifest.json"


def check_outputs(outputs: Iterable[FilePath], inputs: Iterable[object]) -> None:
    """Refuse, before any work, output files that are inputs or that could not be written.

    Inputs that are not paths, such as frames and None, are passed over. Nothing is created.
    """
    sources = [Path(given).expanduser() for given in inputs if isinstance(given, str | os.PathLike)]
    for output in outputs:
        path = _destination(output)
        if path.exists():
            if any(source.exists() and path.samefile(source) for source in sources):
                raise InputError(
                    f"{output} is an input, and would be overwritten. Write elsewhere."
                )
            if not path.is_file():
                kind = "a folder" if path.is_dir() else "not an ordinary file"
                raise InputError(f"{output} is {kind}. Name a file to write.")
        folder = next(parent for parent in path.parents if parent.exists())
        if not folder.is_dir():
            raise InputError(f"{output} cannot be written: {folder} is a file. Write elsewhere.")
        if not os.access(folder, os.W_OK | os.X_OK):
            raise InputError(f"{output} cannot be written: {folder} is read-only. Write elsewhere.")


@contextmanager
def atomic_file(path: FilePath) -> Iterator[Path]:
    """Yield a temporary path with the same suffix. It becomes `path` if the block succeeds."""
    path = Path(path)
    with atomic_files(path.parent, [path.name]) as temporary:
        yield temporary[path.name]


@contextmanager
def atomic_files(folder: FilePath, names: Iterable[str]) -> Iterator[dict[str, Path]]:
    """Yield a temporary path for each name. If the block succeeds, all move into `folder`.

    Otherwise nothing changes, and folders made for the purpose are removed again.
    """
    given = {name: Path(folder, name) for name in names}
    check_outputs(given.values(), ())
    final = {name: _destination(path) for name, path in given.items()}
    # Beside the destination, since a move is only atomic within one file system.
    temporary = {
        name: path.with_name(f".partial-{secrets.token_hex(4)}-{name[-50:]}")
        for name, path in final.items()
    }
    new_folders = {parent for p in final.values() for parent in p.parents if not parent.exists()}
    try:
        for path in final.values():
            path.parent.mkdir(parents=True, exist_ok=True)
        yield temporary
        for name, path in temporary.items():
            with path.open("rb+") as written:
                os.fsync(written.fileno())  # a full disk may only show now
            if final[name].exists():
                shutil.copymode(final[name], path)
        with _interrupts_ignored():
            for name, path in temporary.items():
                path.replace(final[name])
    except BaseException as error:
        for path in temporary.values():
            with suppress(OSError):
                path.unlink()
        for path in sorted(new_folders, reverse=True):
            with suppress(OSError):
                path.rmdir()
        if isinstance(error, OSError) and error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG):
            error.filename = str(next(iter(given.values())) if len(given) == 1 else folder)
        raise


def _destination(path: FilePath) -> Path:
    """Where the content goes: a symbolic link is written through, not replaced."""
    return Path(os.path.realpath(os.path.expanduser(path)))


@contextmanager
def _interrupts_ignored() -> Iterator[None]:
    """Let a few renames finish, so that Ctrl-C cannot leave old results beside new ones."""
    handler = signal.getsignal(signal.SIGINT)
    if handler is None or threading.current_thread() is not threading.main_thread():
        yield
        return
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, handler)


def save_archive(
    path: FilePath,
    kind: str,
    version: int,
    meta: Mapping[str, Any],
    arrays: Mapping[str, ArrayLike],
) -> None:
    """Write a zip of JSON and .npy files. Equal content gives equal bytes."""
    manifest = {
        "format": _FORMAT,
        "kind": kind,
        "version": version,
        "arrays": sorted(arrays),
        "meta": meta,
    }
    with atomic_file(path) as temporary, zipfile.ZipFile(temporary, "w") as archive:

        def add(name: str, content: bytes) -> None:
            entry = zipfile.ZipInfo(name)  # dated 1980, whenever it is written
            entry.external_attr = 0o644 << 16
            archive.writestr(entry, content, zipfile.ZIP_DEFLATED, compresslevel=1)

        add(_MANIFEST, json.dumps(manifest, sort_keys=True, default=_plain).encode())
        for name in sorted(arrays):
            buffer = io.BytesIO()
            np.save(buffer, np.asarray(arrays[name], order="C"), allow_pickle=False)
            add(f"{name}.npy", buffer.getvalue())


def _plain(value: object) -> object:
    if isinstance(value, np.generic | np.ndarray):
        return value.tolist()
    raise TypeError(f"A {type(value).__name__} cannot be saved as JSON.")


def is_archive(path: Path) -> bool:
    """Whether `save_archive` wrote this file, even if it is cut short. Its manifest comes first."""
    if not path.is_file():
        return False
    with path.open("rb") as stream:
        header, name = stream.read(30), stream.read(len(_MANIFEST))
    return header.startswith(b"PK\x03\x04") and name == _MANIFEST.encode()


def load_archive(
    path: FilePath, kind: str, newest_version: int
) -> tuple[int, dict[str, Any], dict[str, np.ndarray]]:
    """Read what `save_archive` wrote, as (version, meta, arrays). No code in the file is run."""
    file = Path(path).expanduser()
    if not file.is_file():
        problem = "is a folder" if file.is_dir() else "does not exist"
        raise InputError(f"{path} {problem}. Name the file of a saved {kind}.")
    with file.open("rb") as stream:
        try:
            with zipfile.ZipFile(stream) as archive:
                check_memory(sum(entry.file_size for entry in archive.filelist), f"Loading {path}")
                manifest = json.loads(archive.read(_MANIFEST))
                _check_manifest(manifest, path, kind, newest_version)
                arrays = {  # reading a member whole checks its checksum
                    name: np.load(io.BytesIO(archive.read(f"{name}.npy")), allow_pickle=False)
                    for name in manifest["arrays"]
                }
                return manifest["version"], dict(manifest["meta"]), arrays
        except InputError:
            raise
        except Exception as error:  # zipfile, zlib, json and NumPy each have several of their own
            raise InputError(
                f"{path} is cut short, damaged, or not a {kind} saved by compare-ppl. "
                "Check the name, copy the file again, or fit it anew."
            ) from error


def _check_manifest(manifest: Any, path: FilePath, kind: str, newest_version: int) -> None:
    if manifest["format"] != _FORMAT or manifest["version"] < 1:
        raise ValueError("not a manifest of ours")
    if manifest["kind"] != kind:
        raise InputError(f"{path} holds a saved {manifest['kind']}, but a {kind} is needed here.")
    if manifest["version"] > newest_version:
        raise InputError(
            f"{path} was saved by a newer version of compare-ppl (format {manifest['version']}; "
            f"this one reads up to {newest_version}). Upgrade compare-ppl, or fit it anew."
        )
