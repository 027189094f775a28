"""Formats whose cells have types: JSON Lines, xlsx, Parquet and frames."""

import datetime
import json
import sys

import numpy as np
import openpyxl
import pandas as pd
import polars as pl
import pytest

from compare_ppl import DataWarning, InputError
from compare_ppl.files import read_table

VALUES = {"name": ["NA", "007", None], "stars": [4.0, None, 3.5], "id": [2**40, 7, None]}
TEXT = {"name": ["NA", "007", ""], "stars": ["4", "", "3.5"], "id": [str(2**40), "7", ""]}


def workbook(path, **sheets):
    book = openpyxl.Workbook()
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
    book.save(path)
    return path


@pytest.mark.parametrize(
    "frame",
    [
        pd.DataFrame(VALUES),
        pd.DataFrame(VALUES, dtype=object),
        pd.DataFrame(VALUES).convert_dtypes(),
        pd.DataFrame(VALUES).convert_dtypes(dtype_backend="pyarrow"),
        pd.DataFrame(VALUES).astype("category"),
        pl.DataFrame(VALUES),
    ],
    ids=["pandas", "objects", "nullable", "arrow", "categories", "polars"],
)
def test_frames(frame):
    assert read_table(frame).to_dict("list") == TEXT


def test_single_precision_gains_no_digits():
    values = {"x": np.array([0.1, np.nan], dtype="float32")}
    for frame in (pd.DataFrame(values), pl.DataFrame(values)):
        assert read_table(frame)["x"].tolist() == ["0.1", ""]


def test_a_frame_keeps_its_blank_rows_and_its_row_labels_and_is_not_changed():
    frame = pd.DataFrame({0: ["e\u0301", None, "'=1"]}, index=[5, 3, 9])
    before = frame.copy()
    assert read_table(frame)["0"].to_dict() == {5: "é", 3: "", 9: "'=1"}
    pd.testing.assert_frame_equal(frame, before)
    assert frame.attrs == {}


def test_json_lines_with_keys_that_come_and_go(saved):
    table = read_table(saved('{"a": "007", "b": 4.0}\n\n{"c": true, "a": null}\r\n', "t.txt"))
    assert table.to_dict("index") == {
        1: {"a": "007", "b": "4", "c": ""},
        3: {"a": "", "b": "", "c": "True"},
    }


def test_half_an_emoji_in_json_is_replaced(saved):
    assert read_table(saved('{"a": "nice \\ud83d"}\n'))["a"].tolist() == ["nice \ufffd"]


@pytest.mark.parametrize("indent", [None, 2])
@pytest.mark.parametrize("wrap", [list, lambda rows: {"page": 1, "reviews": rows}])
def test_a_json_list(saved, wrap, indent):
    rows = [dict(zip(VALUES, row, strict=True)) for row in zip(*VALUES.values(), strict=True)]
    table = read_table(saved(json.dumps(wrap(rows), indent=indent)))
    assert (table.to_dict("list"), table.index.tolist()) == (TEXT, [1, 2, 3])


def test_one_review_with_a_list_in_it_is_one_row(saved):
    path = saved('{"text": "Loud", "images": [{"url": "a"}, {"url": "b"}]}\n')
    assert read_table(path, expect=["text"])["text"].tolist() == ["Loud"]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ('{"a": 1}\n{"a": ', "row 2 is not a whole JSON object"),
        ('[{"a": 1},\n{"a": ', "not whole JSON.*line 2"),
        ('[{"a": 1}, 2]', "row 2 of the list is not an object"),
        ('{"Pika": [{"a": 1}], "Zorax": [{"a": 2}]}', "several lists: 'Pika', 'Zorax'"),
        ("[]", "has no rows"),
    ],
)
def test_broken_json(saved, content, cause):
    with pytest.raises(InputError, match=cause):
        read_table(saved(content))


def test_a_merged_cell_fills_the_rows_that_it_spans(tmp_path):
    book = openpyxl.Workbook()
    rows = [["Kettles"], ["product", "text"], ["Pika", "a"], [None, "b"], [], [None, "c"]]
    for row in rows:
        book.active.append([None, *row])
    book.active.merge_cells("B1:C1")
    book.active.merge_cells("B3:B5")
    book.save(path := tmp_path / "t.xlsx")
    with pytest.warns(DataWarning, match="header is in row 2"):
        assert read_table(path, expect=["text"])["product"].to_dict() == {
            3: "Pika",
            4: "Pika",
            6: "",
        }


def test_workbook(tmp_path):
    rows = [[], list(VALUES), *zip(*VALUES.values(), strict=True)]
    table = read_table(workbook(tmp_path / "misnamed.csv", data=rows))
    assert table.to_dict("list") == TEXT
    assert table.index.tolist() == [3, 4, 5]


def test_workbook_with_notes_a_title_and_a_date(tmp_path):
    path = workbook(
        tmp_path / "t.xlsx",
        notes=[["Read me"]],
        data=[["Kettles"], [], ["Text", "Day"], ["Loud", datetime.date(2026, 3, 1), "check"]],
    )
    with pytest.warns(DataWarning, match="only 'data' was read|header is in row 3") as caught:
        table = read_table(path, expect=["text"])
    assert len(caught) == 2
    assert table.to_dict("records") == [{"Text": "Loud", "Day": "2026-03-01", "column 3": "check"}]


def test_parquet(tmp_path):
    pd.DataFrame(VALUES, index=[9, 3, 4]).to_parquet(path := tmp_path / "t.parquet")
    assert read_table(path).to_dict("list") == TEXT


def test_parquet_without_the_extra_says_what_to_install(tmp_path, monkeypatch):
    pd.DataFrame(VALUES).to_parquet(path := tmp_path / "t.parquet")
    monkeypatch.setitem(sys.modules, "pyarrow", None)
    with pytest.raises(InputError, match="pip install pyarrow"):
        read_table(path)


@pytest.mark.parametrize("write", [pd.DataFrame.to_parquet, pd.DataFrame.to_excel])
def test_a_binary_file_that_is_cut_short(tmp_path, write):
    write(pd.DataFrame(VALUES), path := tmp_path / "t.xlsx")
    path.write_bytes(path.read_bytes()[:-100])
    with pytest.raises(InputError, match="damaged"):
        read_table(path)
