import csv
import time

import numpy as np
import openpyxl
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from compare_ppl import InputError
from compare_ppl.files import read_table, write_table
from compare_ppl.files.cells import as_text, column_as_text

FORMULAS = ["=1+1", "+A1", "-A1", "@SUM(A1)", "\t=1", "\r=1", " =1", "-", "-1+1", "- loud"]
OTHERS = ["'=1", "''-2", "'tis", "'", "-1.5", "+4", '"a", b', "a\r\nb", "a\x07_x0041_", "NA", "é"]
SUFFIXES = [".csv", ".tsv", ".csv.gz", ".jsonl", ".jsonl.gz", ".xlsx", ".parquet", ""]
AWKWARD = pd.DataFrame({"=name": FORMULAS + OTHERS, "n": "", "a;b": "x"})


def as_a_spreadsheet_splits(path):
    with path.open(newline="", encoding="utf-8") as file:
        return list(csv.reader(file))


def test_formulas_are_written_as_text_and_numbers_as_numbers(tmp_path):
    frame = pd.DataFrame({"=name": [*FORMULAS, "-1.5", "'tis"], "score": -2e-07})
    write_table(frame, path := tmp_path / "t.csv")
    header, *rows = as_a_spreadsheet_splits(path)
    assert header == ["'=name", "score"]
    assert [row[0] for row in rows] == [*(f"'{cell}" for cell in FORMULAS), "-1.5", "'tis"]
    assert {row[1] for row in rows} == {"-2e-07"}


def test_a_workbook_holds_no_formula(tmp_path):
    write_table(pd.DataFrame({"=a": ["=1+1"], "b": [-0.5]}), path := tmp_path / "t.xlsx")
    cells = [cell for row in openpyxl.load_workbook(path).active for cell in row]
    assert [(cell.value, cell.data_type) for cell in cells] == [
        ("=a", "s"),
        ("b", "s"),
        ("=1+1", "s"),
        (-0.5, "n"),
    ]


@pytest.mark.parametrize("suffix", SUFFIXES)
def test_pieces_read_back_unchanged(tmp_path, suffix):
    write_table(iter([AWKWARD[:5], AWKWARD[5:]]), path := tmp_path / "new" / f"t{suffix}")
    assert read_table(path).to_dict("list") == AWKWARD.to_dict("list")


@pytest.mark.parametrize("suffix", SUFFIXES)
def test_numbers_and_missing_values(tmp_path, suffix):
    frame = pd.DataFrame({"p": np.float32([0.1, np.nan]), "n": [1, -2], "s": [None, "a"]})
    write_table(frame, path := tmp_path / f"t{suffix}")
    assert read_table(path).to_dict("list") == {"p": ["0.1", ""], "n": ["1", "-2"], "s": ["", "a"]}


def test_the_suffix_chooses_the_format(tmp_path):
    starts = {".tsv": b"a\tb\n", ".JSONL": b'{"a":1', ".csv.gz": b"\x1f\x8b", ".out": b"a,b\n"}
    for suffix, start in starts.items():
        write_table(pd.DataFrame({"a": [1], "b": [2]}), path := tmp_path / f"t{suffix}")
        assert path.read_bytes().startswith(start)


cells = st.text("'=-+@\t\r\n ,;|\"1.aé", max_size=6).filter(lambda cell: not cell.isspace())


@settings(max_examples=60, derandomize=True, deadline=None, database=None)
@given(st.lists(st.tuples(cells, cells).filter(any), max_size=4), st.sampled_from([".csv", ".tsv"]))
def test_any_text_reads_back_unchanged(tmp_path_factory, rows, suffix):
    path = tmp_path_factory.getbasetemp() / f"any{suffix}"
    write_table(pd.DataFrame(rows, columns=["x", "y"]), path)
    assert list(read_table(path).itertuples(index=False, name=None)) == rows


def test_a_blank_in_a_single_column_keeps_its_row(tmp_path):
    write_table(pd.DataFrame({"text": ["a", "", "b"]}), path := tmp_path / "t.csv")
    assert read_table(path)["text"].tolist() == ["a", "", "b"]


@pytest.mark.parametrize("suffix", [".csv.gz", ".parquet"])
def test_equal_tables_give_equal_bytes(tmp_path, monkeypatch, suffix):
    write_table(AWKWARD, first := tmp_path / f"a{suffix}")
    monkeypatch.setattr(time, "time", lambda: 2e9)
    write_table(AWKWARD, second := tmp_path / f"b{suffix}")
    assert first.read_bytes() == second.read_bytes()


@pytest.mark.parametrize("suffix", [".csv", ".xlsx", ".parquet"])
def test_an_interrupt_leaves_the_earlier_file(saved, suffix):
    def pieces():
        yield AWKWARD
        raise KeyboardInterrupt

    path = saved("earlier", f"t{suffix}")
    with pytest.raises(KeyboardInterrupt):
        write_table(pieces(), path)
    assert path.read_text() == "earlier"
    assert list(path.parent.iterdir()) == [path]


def test_a_text_too_long_for_a_workbook_is_refused_and_not_cut(tmp_path):
    with pytest.raises(InputError, match="at most 32,767 characters"):
        write_table(pd.DataFrame({"text": ["a" * 40_000]}), tmp_path / "t.xlsx")
    assert list(tmp_path.iterdir()) == []


@settings(derandomize=True, deadline=None)
@given(st.lists(st.floats()))
def test_a_column_of_numbers_is_written_as_each_number_would_be(values):
    assert column_as_text(pd.Series(values * 2, dtype=float)) == list(map(as_text, values * 2))


def test_recurring_values_are_written_as_single_ones_are(tmp_path):
    table = pd.DataFrame(
        {
            "whole": [3, -1, 0, 3],
            "real": [0.1, float("nan"), 2.0, -1e-30],
            "single": pd.array([0.1, None, 2.5, 7], "float32"),
            "text": pd.array(['a "b", c', None, "=1+1", "x;\ty\n"], "str"),
            "mixed": [1, True, 1.5, None],
            "flag": pd.array([True, False, None, True], "boolean"),
            "day": pd.to_datetime(["2024-01-02", None, "2024-01-02", "2025-03-04"]),
        }
    )
    table = pd.concat([table] * 5)
    write_table(table, tmp_path / "together.csv")
    write_table((table.iloc[[row]] for row in range(len(table))), tmp_path / "singly.csv")
    assert (tmp_path / "together.csv").read_bytes() == (tmp_path / "singly.csv").read_bytes()
