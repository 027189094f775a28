"""`diagnose` as a whole, from Python and from the command line."""

from dataclasses import FrozenInstanceError, replace

import numpy as np
import pandas as pd
import pytest

import compare_ppl as cp
from compare_ppl.cli import main
from compare_ppl.diagnostics import diagnose, replicates, second_fit
from compare_ppl.ranking.result import fit_of

SHORT = cp.Effort(draws=300)
AWKWARD = {
    "one vote": {"first": ["a"], "second": ["b"], "winner": ["first"]},
    "one tie": {"first": ["a"], "second": ["b"], "winner": ["tie"]},
    "apart, and a blank": {"first": list("ace"), "second": list("bdf"), "winner": ["a", "d", ""]},
    "one sentence": {"sentence": ["Ax beats Bo"], "first": ["Ax"], "second": ["Bo"]},
    "no words": {"sentence": ["Ax Bo"], "first": ["Ax"], "second": ["Bo"]},
    "an aspect each": {
        "sentence": ["Ax is cheaper than Bo", "Cy is slower than Bo"],
        "first": ["Ax", "Bo"],
        "second": ["Bo", "Cy"],
        "aspect": ["price", "overall"],
    },
}


@pytest.fixture(autouse=True)
def _fewer_replays(monkeypatch):
    monkeypatch.setattr(replicates, "_DRAWS", 100)


def with_scores(ranking, change):
    fit = fit_of(ranking)
    draws = fit.posterior.draws | {"score": change(fit.posterior.draws["score"])}
    return cp.Ranking(replace(fit, posterior=replace(fit.posterior, draws=draws)))


def assert_complete(found):
    for table in (found.chains, found.predictive, found.cycles, found.influential, found.engines):
        assert np.isfinite(table.select_dtypes("number").to_numpy(float)).all()
    assert len(found.influential)
    assert "nan" not in str(found).lower().split()


def test_svi_agrees_with_nuts_whichever_came_first(by_svi, by_nuts):
    for found in (diagnose(by_svi, effort=SHORT), diagnose(by_nuts)):
        assert found.verdict.ok
        assert found.engines["gap"].abs().max() < 0.25
        assert found.engines["width_ratio"].between(0.85, 1.15).all()
        assert len(found.chains) == 6
        expected = by_svi.scores().mean()[found.engines["entity"]]
        np.testing.assert_allclose(found.engines["score_svi"], expected, atol=1e-4)


@pytest.mark.parametrize(
    ("change", "words"),
    [
        (lambda score: (score + score.mean(axis=1, keepdims=True)) / 2, "as wide as those of nuts"),
        (lambda score: score[:, :, ::-1], "standard deviations from those of nuts"),
    ],
)
def test_a_fit_that_departs_from_nuts_is_not_ok(by_svi, change, words):
    found = diagnose(with_scores(by_svi, change), effort=SHORT)
    assert not found.verdict.ok
    assert words in str(found.verdict)


@pytest.mark.slow
def test_a_poor_second_fit_is_not_held_against_the_first(by_svi):
    found = diagnose(by_svi, effort=cp.Effort(draws=10, chains=1))
    assert found.verdict.ok
    assert "too poor to judge by" in found.verdict.advice[0]


def test_a_slow_second_fit_waits_to_be_asked_for(by_svi, monkeypatch):
    monkeypatch.setattr(second_fit, "_MOST_QUICK_WORK", 1)
    found = diagnose(by_svi)
    assert found.engines.empty
    assert "--side-by-side" in found.notes[0]
    with pytest.raises(FrozenInstanceError):
        found.notes = ()


@pytest.mark.parametrize("name", AWKWARD)
def test_awkward_tables(name):
    assert_complete(diagnose(cp.rank(pd.DataFrame(AWKWARD[name])), side_by_side=False))


@pytest.mark.slow
@pytest.mark.filterwarnings("ignore::compare_ppl.FitWarning")
@pytest.mark.parametrize("engine", ["svi", "nuts", "cavi", "gibbs"])
@pytest.mark.parametrize("name", ["apart, and a blank", "an aspect each"])
def test_every_engine_side_by_side_from_a_saved_fit(name, engine, tmp_path):
    effort = cp.Effort(draws=100, chains=2)
    cp.rank(pd.DataFrame(AWKWARD[name]), engine=engine, effort=effort).save(tmp_path / "fit")
    found = diagnose(cp.load(tmp_path / "fit"), effort=effort)
    assert_complete(found)
    assert len(found.engines)
    assert len(found.chains)


def test_a_terminal_gets_no_control_characters(votes):
    found = diagnose(cp.rank(votes.replace("p0", "p\x1b[2J0")), side_by_side=False, top=50)
    assert "p[2J0" in str(found)
    assert "\x1b" not in str(found)


@pytest.mark.slow
def test_a_model_a_table_and_a_folder_give_the_same_diagnosis(by_svi, votes, tmp_path, capsys):
    for folder in ("saved", "plain"):
        (tmp_path / folder).mkdir()
        by_svi.sentences.to_csv(tmp_path / folder / "sentences.csv", index=False)
    by_svi.save(tmp_path / "saved" / "fit.zip")
    votes.to_excel(tmp_path / "votes.xlsx", index=False)
    expected = diagnose(by_svi, side_by_side=False)
    for source in ("saved/fit.zip", "votes.xlsx", "saved", "plain"):
        assert main(["diagnose", str(tmp_path / source), "--no-side-by-side"]) == 0
        printed = capsys.readouterr()
        assert printed.out == f"{expected}\n"
        assert ("fitted anew" in printed.err) == (source == "plain")


def test_the_tables_are_written(by_nuts, tmp_path):
    by_nuts.save(tmp_path / "fit")
    assert main(["diagnose", str(tmp_path / "fit"), "--out", str(tmp_path), "--top", "3"]) == 0
    assert "chains agree" in (tmp_path / "diagnosis.txt").read_text(encoding="utf-8")
    sizes = {path.stem: len(pd.read_csv(path)) for path in tmp_path.glob("*.csv")}
    assert sizes == {
        "chains": 6,
        "engines": 6,
        "influential": 3,
        "influential_reviews": 0,
        "predictive": 8,
        "cycles": 0,
    }


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["missing.csv"], "missing.csv"),
        (["empty"], "no saved model and no sentences.csv"),
        (["."], "several saved models"),
        (["cut"], "cut short"),
        (["fit", "--preset", "paper"], "--preset cannot change it"),
        (["fit", "--top", "0"], "--top is 0"),
        (["fit", "--seed", "-1"], "seed is -1"),
        (["chains.csv", "--out", "."], "chains.csv"),
    ],
)
def test_mistakes_get_a_message(by_svi, votes, tmp_path, monkeypatch, capsys, arguments, words):
    monkeypatch.chdir(tmp_path)
    by_svi.save("fit")
    votes.to_csv("chains.csv", index=False)
    (tmp_path / "cut").write_bytes((tmp_path / "fit").read_bytes()[:500])
    (tmp_path / "empty").mkdir()
    assert main(["diagnose", *arguments]) == 2
    assert words in capsys.readouterr().err
