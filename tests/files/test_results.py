"""A folder of results: only what we wrote, and nobody changed, is replaced or removed."""

import pytest

from compare_ppl import InputError
from compare_ppl.files import read_table
from compare_ppl.files.results import LEDGER, ResultFolder


def write(folder, *names, command="rank", inputs=()):
    with ResultFolder(folder, command, inputs, sheets=["sheet.csv"]).writing(names) as files:
        for path in files.values():
            path.write_text("entity\nPika\n")


def listing(folder):
    return {path.name for path in folder.iterdir()} - {LEDGER}


def test_only_the_commands_own_unchanged_results_are_removed(tmp_path, capsys):
    write(tmp_path, "a.csv", "stale.csv", "edited.csv", "read.csv", "sheet.csv")
    write(tmp_path, "other.csv", command="diagnose")
    for name in ("edited.csv", "own.csv"):
        (tmp_path / name).write_text("mine")
    write(tmp_path, "a.csv", inputs=[tmp_path / "read.csv"])
    kept = {"a.csv", "edited.csv", "read.csv", "sheet.csv", "other.csv", "own.csv"}
    assert listing(tmp_path) == kept
    said = capsys.readouterr().err
    assert "removed: stale.csv." in said
    assert "left alone: edited.csv and sheet.csv." in said


@pytest.mark.parametrize("ledger", [None, "", "[1]", '{"b.csv": 3}', '{"b.csv": {}}'])
def test_nothing_is_written_if_one_result_would_replace_what_is_not_ours(tmp_path, ledger):
    (tmp_path / "b.csv").write_text("mine")
    if ledger is not None:
        (tmp_path / LEDGER).write_text(ledger)
    with pytest.raises(InputError, match=r"holds b\.csv, which this run would replace"):
        write(tmp_path, "a.csv", "b.csv")
    assert (listing(tmp_path), (tmp_path / "b.csv").read_text()) == ({"b.csv"}, "mine")


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("out", [".", "results"])
def test_results_among_the_inputs_are_not_read(tmp_path, out):
    (place := tmp_path / ("Pika" if out != "." else ".")).mkdir(exist_ok=True)
    (place / "reviews.csv").write_text("text\nLoud\n")
    write(tmp_path / out, "rankings.csv", "sheet.csv")
    assert read_table(tmp_path).to_dict("list") == {"text": ["Loud"]}
