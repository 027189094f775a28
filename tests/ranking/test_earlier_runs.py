"""A folder that an earlier run wrote: its labels are kept, and its results do not pass for new."""

import shutil

import pytest

from compare_ppl.cli import main
from compare_ppl.files import read_table


@pytest.fixture(autouse=True)
def here(examples, tmp_path, monkeypatch):
    shutil.copy(examples / "comparisons.csv", tmp_path)
    monkeypatch.chdir(tmp_path)
    return tmp_path


def rank(*flags):
    return main(["rank", "comparisons.csv", "--out", "a", *flags])


@pytest.mark.parametrize("flags", [[], ["--labels", "a/to_label.csv"]])
def test_asking_again_keeps_what_was_typed(flags):
    assert rank("--to-label", "4") == 0
    sheet = read_table("a/to_label.csv").assign(winner=["tie", "", "first", ""], note="")
    sheet.iloc[1, -1] = "ask the shop"
    sheet.to_csv("a/to_label.csv", sep=";", index=False)
    assert rank("--to-label", "6", *flags) == 0
    again = read_table("a/to_label.csv")
    assert again.head(3).to_numpy().tolist() == sheet.head(3).to_numpy().tolist()
    assert (again["winner"] == "").sum() >= 4
    assert not again.duplicated(["sentence", "first", "second"]).any()


def test_an_older_model_does_not_pass_for_the_last_runs_even_if_only_names_differ(here, capsys):
    (here / "comparisons.csv").write_text("first,second,winner\nAurelo,Brisko,first\n")
    assert rank("--save", "a/old.zip") == 0
    assert main(["diagnose", "a", "--no-side-by-side"]) == 0
    assert "passed over" not in capsys.readouterr().err
    table = here / "comparisons.csv"
    table.write_text(table.read_text().replace("Aurelo", "Aurela"))
    assert rank() == 0
    assert main(["diagnose", "a", "--no-side-by-side"]) == 0
    said = capsys.readouterr().err
    assert "old.zip is not the fit behind" in said
    assert "fitted anew" in said


def test_a_users_own_files_are_neither_replaced_nor_removed(here, capsys):
    (here / "a").mkdir()
    (own := here / "a" / "segments.csv").write_text("mine")
    assert rank() == 0
    assert rank("--save", "a/../comparisons.csv") == rank("--save", "a/segments.csv") == 2
    (here / "a" / "rankings.csv").write_text("with my notes")
    assert rank() == 2
    assert "rankings.csv, which this run would replace" in capsys.readouterr().err
    assert (own.read_text(), (here / "a" / "rankings.csv").read_text()) == ("mine", "with my notes")
