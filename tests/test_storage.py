import io
import os
import signal
import subprocess
import sys
import time
import zipfile
from pathlib import Path

import numpy as np
import pytest

from compare_ppl import InputError
from compare_ppl.files.storage import (
    atomic_file,
    atomic_files,
    check_outputs,
    load_archive,
    save_archive,
)

posix_only = pytest.mark.skipif(os.name != "posix", reason="needs POSIX files and signals")
META = {"names": ["NA", "Zéphyr"], "seed": 3}
ARRAYS = {"scores": np.arange(6, dtype="float32").reshape(2, 3).T, "scale": np.float64(0.5)}


def contents(folder):
    return {path.name: path.read_text() for path in folder.iterdir()}


def write_both(folder, text, *, then=None):
    with atomic_files(folder, ["a", "b"]) as paths:
        paths["a"].write_text(text)
        if then:
            raise then
        paths["b"].write_text(text)


@pytest.fixture
def archive(tmp_path):
    save_archive(path := tmp_path / "model", "rater", 2, META, ARRAYS)
    return path


def replace_member(path, name, content):
    with zipfile.ZipFile(path) as old:
        members = {member: old.read(member) for member in old.namelist()} | {name: content}
    with zipfile.ZipFile(path, "w") as new:
        for member, data in members.items():
            new.writestr(member, data)


def test_files_change_together_or_not_at_all(tmp_path):
    write_both(tmp_path, "old")
    with pytest.raises(KeyboardInterrupt):
        write_both(tmp_path, "new", then=KeyboardInterrupt)
    assert contents(tmp_path) == {"a": "old", "b": "old"}
    write_both(tmp_path, "new")
    assert contents(tmp_path) == {"a": "new", "b": "new"}


def test_a_failure_leaves_no_new_folder(tmp_path):
    with pytest.raises(KeyboardInterrupt):
        write_both(tmp_path / "x" / "y", "new", then=KeyboardInterrupt)
    assert contents(tmp_path) == {}


def test_ctrl_c_between_two_renames_does_not_mix_results(tmp_path, monkeypatch):
    write_both(tmp_path, "old")
    handler = signal.getsignal(signal.SIGINT)

    def interrupted_replace(source, target):
        os.replace(source, target)
        signal.raise_signal(signal.SIGINT)

    monkeypatch.setattr(Path, "replace", interrupted_replace)
    write_both(tmp_path, "new")
    assert contents(tmp_path) == {"a": "new", "b": "new"}
    assert signal.getsignal(signal.SIGINT) is handler


@posix_only
def test_running_out_of_room_leaves_the_earlier_file_and_names_it(tmp_path):
    (path := tmp_path / "out.csv").write_text("old")
    script = (
        "import resource, sys\n"
        "from compare_ppl.files.storage import atomic_file\n"
        "resource.setrlimit(resource.RLIMIT_FSIZE, (1000, 1000))\n"
        "with atomic_file(sys.argv[1]) as path: path.write_bytes(bytes(5000))"
    )
    done = subprocess.run([sys.executable, "-c", script, path], capture_output=True, text=True)
    assert done.stderr.strip().endswith(f"File too large: '{path}'")
    assert contents(tmp_path) == {"out.csv": "old"}


@posix_only
def test_permissions_are_the_usual_ones_or_those_of_the_earlier_file(tmp_path):
    (plain := tmp_path / "plain").touch()
    (tmp_path / "b").touch(0o600)
    write_both(tmp_path, "new")
    assert (tmp_path / "a").stat().st_mode == plain.stat().st_mode
    assert (tmp_path / "b").stat().st_mode & 0o777 == 0o600


@posix_only
def test_a_link_is_written_through(tmp_path):
    (link := tmp_path / "link").symlink_to(tmp_path / "target")
    with atomic_file(link) as path:
        path.write_text("new")
    assert link.is_symlink()
    assert (tmp_path / "target").read_text() == "new"


@posix_only
def test_an_input_is_never_an_output_under_any_name(tmp_path):
    (source := tmp_path / "in.csv").touch()
    (tmp_path / "soft").symlink_to(source)
    (tmp_path / "hard").hardlink_to(source)
    for name in ("in.csv", "soft", "hard", "missing/../in.csv"):
        with pytest.raises(InputError, match="is an input"):
            check_outputs([tmp_path / name], [None, str(source)])
    check_outputs([tmp_path / "new" / "in.csv"], [source])
    assert not (tmp_path / "new").exists()


def test_places_that_cannot_be_written(tmp_path, monkeypatch):
    (tmp_path / "file").touch()
    with pytest.raises(InputError, match="is a folder"):
        check_outputs([tmp_path], [])
    with pytest.raises(InputError, match="file is a file"):
        check_outputs([tmp_path / "file" / "out.csv"], [])
    monkeypatch.setattr(os, "access", lambda *_: False)  # root may write anywhere
    with pytest.raises(InputError, match="read-only"):
        check_outputs([tmp_path / "out.csv"], [])


def test_an_archive_reads_back(archive):
    version, meta, arrays = load_archive(archive, "rater", 3)
    assert (version, meta, set(arrays)) == (2, META, set(ARRAYS))
    for name, array in ARRAYS.items():
        np.testing.assert_array_equal(arrays[name], array, strict=True)


def test_equal_content_gives_equal_bytes(archive, monkeypatch):
    monkeypatch.setattr(time, "time", lambda: 2e9)
    meta, arrays = dict(reversed(META.items())), dict(reversed(ARRAYS.items()))
    save_archive(again := archive.with_name("again"), "rater", 2, meta, arrays)
    assert again.read_bytes() == archive.read_bytes()


def test_the_wrong_archive_is_refused(archive):
    with pytest.raises(InputError, match="holds a saved rater, but a ranking is needed"):
        load_archive(archive, "ranking", 2)
    with pytest.raises(InputError, match="newer version"):
        load_archive(archive, "rater", 1)
    with pytest.raises(InputError, match="does not exist"):
        load_archive(archive.with_name("missing"), "rater", 2)


def test_an_archive_cut_anywhere_is_refused(archive):
    whole = archive.read_bytes()
    for length in range(0, len(whole), 7):
        archive.write_bytes(whole[:length])
        with pytest.raises(InputError, match="cut short"):
            load_archive(archive, "rater", 2)


def test_a_changed_byte_is_refused_or_changes_nothing(archive):
    whole = archive.read_bytes()
    for position in range(len(whole)):
        archive.write_bytes(whole[:position] + bytes([whole[position] ^ 4]) + whole[position + 1 :])
        try:
            _, meta, arrays = load_archive(archive, "rater", 2)
        except InputError:
            continue
        assert meta == META
        np.testing.assert_array_equal(arrays["scores"], ARRAYS["scores"])


def test_a_pickle_is_refused_and_not_run(archive):
    marker = archive.with_name("ran")

    class MakesAFolder:
        def __reduce__(self):
            return os.mkdir, (str(marker),)

    np.save(pickled := io.BytesIO(), np.array([MakesAFolder()]), allow_pickle=True)
    replace_member(archive, "scores.npy", pickled.getvalue())
    with pytest.raises(InputError, match="damaged"):
        load_archive(archive, "rater", 2)
    assert not marker.exists()


def test_an_array_that_claims_to_be_huge_is_refused(archive):
    header = {"descr": "<f8", "fortran_order": False, "shape": (10**13,)}
    np.lib.format.write_array_header_1_0(claim := io.BytesIO(), header)
    replace_member(archive, "scores.npy", claim.getvalue())
    with pytest.raises(InputError, match="damaged"):
        load_archive(archive, "rater", 2)
