"""Several files, folders, zips and standard input."""

import gzip
import io
import zipfile
from pathlib import PureWindowsPath

import pytest

from compare_ppl.errors import DataWarning, InputError
from compare_ppl.files import iter_table, paths_of, read_table, rereadable
from compare_ppl.files.joining import short_paths
from compare_ppl.files.reviews import read_reviews

pytestmark = pytest.mark.filterwarnings("error")

FILES = {
    "Pika 2.0.csv": b"text,stars\nQuiet,5\nCheap,4\n",
    "Zorax.json.gz": gzip.compress(b'[{"Stars": 2, "Text": "Loud"}]'),
}


def write(folder, files):
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content)
    return [folder / name for name in files]


def zipped(files):
    with zipfile.ZipFile(content := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, member in files.items():
            archive.writestr(f"export/{name}", member)
            archive.writestr(f"__MACOSX/export/._{name}", b"\0")
    return content.getvalue()


def pipe_in(monkeypatch, content):
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(content)))


@pytest.mark.parametrize("kind", ["list", "twice", "folder", "zip", "piped zip"])
def test_each_file_is_a_product(kind, tmp_path, monkeypatch):
    paths = write(tmp_path / "in", FILES)
    [archive] = write(tmp_path, {"export.zip": zipped(FILES)})
    pipe_in(monkeypatch, zipped(FILES))
    sources = {"list": paths, "twice": [tmp_path / "in", *paths], "folder": tmp_path / "in"}
    table = read_table((sources | {"zip": archive, "piped zip": "-"})[kind])
    for frame in (table, read_table(table)):
        reviews = read_reviews(frame)
        assert reviews.products == ["Pika 2.0", "Pika 2.0", "Zorax"]
        assert reviews.texts == ["Quiet", "Cheap", "Loud"]
        assert reviews.stars.stars.tolist() == [5, 4, 2]
        assert frame.index.tolist() == [2, 3, 1]


def test_a_product_column_prevails_where_a_file_has_one(tmp_path):
    write(tmp_path, {"2023.csv": b"product,text\nPika,a\n,b\n", "Tavo.csv": b"text\nc\n"})
    assert read_reviews(read_table(tmp_path)).products == ["Pika", "", "Tavo"]


def test_files_of_one_name_go_by_their_folders(tmp_path):
    write(tmp_path, {"Pika/reviews.csv": b"text\na\n", "Zorax/reviews.csv": b"text\nb\n"})
    assert read_reviews(read_table(tmp_path)).products == ["Pika", "Zorax"]


def test_two_stores_exports_line_up(tmp_path):
    play, apple = b"content,score,at\na,5,2024-01-02\n", b"date,review,rating\n2024-03-04,b,1\n"
    write(tmp_path, {"play.csv": play, "apple.csv": apple})
    with pytest.warns(DataWarning, match="as in play.csv, is read as"):
        reviews = read_reviews(read_table(tmp_path))
    assert (reviews.texts, reviews.stars.stars.tolist()) == (["b", "a"], [1, 5])
    assert reviews.dates.astype(str).tolist() == ["2024-03-04", "2024-01-02"]


def test_a_message_names_the_rows_own_file(tmp_path):
    write(tmp_path, FILES | {"Tavo.csv": b"text,stars\nOK,3\nHm,lots\n"})
    with pytest.raises(InputError, match=r"^Tavo\.csv, row 3, column 'stars'"):
        read_reviews(read_table(tmp_path), stars_column="stars")


def test_earlier_results_in_a_folder_are_not_read_and_are_named(tmp_path):
    paths = write(tmp_path, FILES | {"out/rankings.csv": b"entity\nPika\n", "notes.txt": b"Hi"})
    with pytest.warns(DataWarning, match="2 file.s. were not read.*notes.txt and out.rankings.csv"):
        assert len(read_table(tmp_path)) == 3
    assert paths_of([tmp_path, "-"]) == paths[:2]


def test_files_on_two_windows_drives():
    paths = [PureWindowsPath(path) for path in (r"C:\in\a.csv", r"C:\in\b.csv", r"D:\in\a.csv")]
    assert short_paths(paths[:2]) == ("in", ["a.csv", "b.csv"])
    assert short_paths(paths) == ("", ["C:/in/a.csv", "C:/in/b.csv", "D:/in/a.csv"])


def test_a_zips_list_of_members_is_read_once(tmp_path, monkeypatch):
    [archive] = write(tmp_path, {"a.zip": zipped({f"{n}.csv": b"text\nOK\n" for n in range(30)})})
    opened, original = [], zipfile.ZipFile
    monkeypatch.setattr(zipfile, "ZipFile", lambda file: opened.append(file) or original(file))
    assert (len(read_table(archive)), len(opened)) == (30, 1)


def test_files_of_different_kinds_are_refused(tmp_path):
    with pytest.raises(InputError, match="have no column in common"):
        read_table(write(tmp_path, FILES | {"votes.csv": b"first,second\nA,B\n"}))


def test_standard_input_can_be_made_to_stream_twice(monkeypatch):
    pipe_in(monkeypatch, FILES["Pika 2.0.csv"])
    source = rereadable("-")
    assert [len(list(iter_table(source, rows=1))) for _ in range(2)] == [2, 2]
