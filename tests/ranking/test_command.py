"""``compare-ppl rank`` and ``demo`` as a user runs them."""

import os
import shutil
import subprocess
import sys

import pandas as pd
import pytest

import compare_ppl as cp
from compare_ppl import report
from compare_ppl.cli import main
from compare_ppl.files import read_table, write_table

OUTPUTS = ["rankings.csv", "report.html", "sentences.csv"]
CHANCES = ["p_aspect", "p_praise", "p_opinion"]


@pytest.fixture
def here(examples, tmp_path, monkeypatch):
    shutil.copy(examples / "comparisons.csv", tmp_path)
    monkeypatch.chdir(tmp_path)
    return tmp_path


def contents(folder):
    return {path.name: path.read_bytes() for path in sorted(folder.iterdir())}


def test_the_opinions_that_are_written_are_the_rankings(examples, here):
    flags = ["--out", "new/a", "--evidence", "opinions", "--save", "fit.zip"]
    assert main(["rank", str(examples / "reviews.csv"), *flags]) == 0
    write_table(cp.load("fit.zip").opinions.round(dict.fromkeys(CHANCES, 3)), "plain.csv")
    assert contents(here / "new" / "a")["opinions.csv"] == (here / "plain.csv").read_bytes()


def test_demo(here, capsys):
    assert main(["demo"]) == 0
    assert list(contents(here / "compare-ppl-demo")) == sorted(
        [*OUTPUTS, ".compare-ppl.json", "changes.csv", "opinions.csv", "points.csv", "trends.csv"]
    )
    assert "made up" in capsys.readouterr().out


def test_outputs_have_the_fixed_columns_and_repeat_exactly(here):
    for folder in ("a", "b"):
        assert main(["rank", "comparisons.csv", "--out", folder, "--save", f"{folder}.zip"]) == 0
    assert contents(here / "a") == contents(here / "b")
    rankings, given = pd.read_csv("a/rankings.csv"), read_table("comparisons.csv")
    columns = "aspect entity rank score score_low score_high comparisons group basis"
    assert " ".join(rankings) == columns
    sentences = read_table("a/sentences.csv")
    assert list(sentences) == [*given, "p_first", "predicted_aspect", "p_aspect", "status"]
    pd.testing.assert_frame_equal(sentences[list(given)], given)
    assert cp.load("a.zip").rankings["entity"].tolist() == rankings["entity"].tolist()


def test_labelling_through_files(here):
    assert main(["rank", "comparisons.csv", "--out", "a", "--to-label", "4"]) == 0
    sheet = pd.read_csv("a/to_label.csv").assign(winner="tie")
    sheet.to_csv("done.csv", sep=";", index=False)
    assert main(["rank", "comparisons.csv", "--out", "a", "--labels", "done.csv"]) == 0
    found = pd.read_csv("a/sentences.csv").set_index("sentence")
    assert found.loc[sheet["sentence"], "p_first"].tolist() == [0.5] * 4


def test_formulas_stay_text_and_read_back(here):
    (here / "votes.csv").write_text("first,second,winner\n=A1+1,@cmd,first\n")
    assert main(["rank", "votes.csv", "--out", "a"]) == 0
    assert not pd.read_csv("a/rankings.csv")["entity"].str.match("[=@]").any()
    assert read_table("a/rankings.csv")["entity"].tolist() == ["=A1+1", "@cmd"]


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (["missing.csv", "--out", "a"], "missing.csv"),
        (["comparisons.csv", "--out", "a", "--first-column", "x"], "no column 'x'"),
        (["comparisons.csv", "--out", "comparisons.csv"], "is a file"),
        (["comparisons.csv", "--out", "a", "--save", "comparisons.csv"], "is an input"),
        (["comparisons.csv", "--out", "a", "--save", "a/rankings.csv"], "another output"),
        (["comparisons.csv", "--out", "a", "--to-label", "0"], "1 or more"),
        (["comparisons.csv", "--out", "a", "--seed", "-1"], "0 or more"),
    ],
)
def test_a_mistake_exits_with_2_and_writes_nothing(here, capsys, flags, message):
    before = contents(here)
    assert main(["rank", *flags]) == 2
    assert message in capsys.readouterr().err
    assert contents(here) == before


@pytest.mark.parametrize(
    ("trouble", "status"), [(KeyboardInterrupt(), 130), (OSError(28, "No space left"), 2)]
)
def test_an_interruption_leaves_earlier_results_whole(here, monkeypatch, trouble, status):
    main(["rank", "comparisons.csv", "--out", "a"])
    before = contents(here / "a")

    def fail(*_, **__):
        raise trouble

    monkeypatch.setattr(report, "render_report", fail)
    assert main(["rank", "comparisons.csv", "--out", "a", "--seed", "1"]) == status
    assert contents(here / "a") == before


@pytest.mark.parametrize("flags", [["--help"], ["rank", "--help"], ["rank", "x", "--wrong"]])
def test_help_and_wrong_flags_import_no_jax(flags):
    command = [sys.executable, "-X", "importtime", "-m", "compare_ppl", *flags]
    run = subprocess.run(command, capture_output=True, text=True, check=False)
    imported = {line.split("|")[-1].strip() for line in run.stderr.splitlines()}
    assert "argparse" in imported
    assert not imported & {"jax", "pandas"}
    assert run.returncode == (2 if "--wrong" in flags else 0)


@pytest.mark.slow
def test_a_second_process_finds_all_its_compiled_code_in_the_cache(examples, tmp_path):
    """Python orders a set of strings anew in each process, and that must not reach the code."""
    environment = {k: v for k, v in os.environ.items() if not k.startswith("JAX_COMP")}
    command = [sys.executable, "-m", "compare_ppl", "rank", examples / "comparisons.csv"]

    def cached_after(hash_seed):
        own = {"XDG_CACHE_HOME": str(tmp_path), "PYTHONHASHSEED": hash_seed}
        subprocess.run([*command, "--out", tmp_path / "out"], env=environment | own, check=True)
        return {path.name for path in (tmp_path / "compare-ppl" / "jax").iterdir()}

    first = cached_after("1")
    assert first
    assert cached_after("2") == first
