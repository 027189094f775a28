"""`evaluate`, `grid_search` and the command, on made-up comparisons with a known truth."""

import numpy as np
import pandas as pd
import pytest

from compare_ppl import DataWarning, InputError
from compare_ppl.cli import main
from compare_ppl.evaluation import evaluate, fact_pairs, grid_search
from compare_ppl.evaluation.api import read_labelled
from compare_ppl.evaluation.models import model_method, visible_table
from compare_ppl.evaluation.trial import make_trials
from compare_ppl.outcomes import UNKNOWN
from compare_ppl.readers.encoder import Reading

CAVI = {"model": {"engine": "cavi"}}


def trials_of(frame, **options):
    table = read_labelled(frame)
    options = {"shown": 0.5, "splits": 2, "known_aspects": False, "seed": 0} | options
    return table, make_trials(table, **options)


@pytest.fixture(scope="module")
def evaluation(labelled, facts):
    pairs = fact_pairs(facts, lower_is_better=["noise"])
    return evaluate(labelled, models=CAVI, splits=2, pairs=pairs)


def test_a_plain_corpus_is_read_rightly_by_all_but_the_majority(evaluation):
    summary = evaluation.summary
    perfect = ["direction", "aspect_ranking", "aspect_specification", "aspect_f"]
    assert (summary.loc[["model", "svm", "svm-bigrams"], perfect] > 0.94).all(axis=None)
    assert summary.loc["majority", "direction"] < 0.6
    assert summary.loc["majority", "log_loss"] == pytest.approx(np.log(2), abs=0.1)
    assert evaluation.significance().loc["majority", "direction"] < 0.001
    assert evaluation.significance("svm").loc["svm-pagerank", "direction"] == 1


def test_the_tables_follow_from_the_predictions(evaluation, labelled):
    found = evaluation.predictions
    assert (found["winner"].to_numpy() == labelled["winner"].to_numpy()[found["row"]]).all()
    chance = found["p_first"].where(found["winner"] == "first", 1 - found["p_first"])
    own = found["method"] == "naive-bayes"
    means = evaluation.summary.loc["naive-bayes"]
    assert means["direction"] == pytest.approx((chance[own] > 0.5).mean())
    assert means["log_loss"] == pytest.approx(-np.log(chance[own]).mean())
    assert evaluation.calibration("svm")["count"].sum() == own.sum() == 120
    by_aspect = evaluation.by_aspect.loc["majority", "direction"]
    assert by_aspect["harmonic mean"] == pytest.approx(
        2 / (1 / by_aspect[["noise", "speed"]]).sum()
    )


def test_no_method_can_see_a_hidden_label(labelled):
    """With random labels, anything much above chance is a leak."""
    rng = np.random.default_rng(0)
    noise = labelled.assign(
        winner=rng.choice(["first", "second"], 120), aspect=rng.choice(["x", "y"], 120)
    )
    summary = evaluate(noise, models=CAVI, splits=2).summary
    assert (summary[["direction", "aspect_f"]] < 0.68).all(axis=None)


def test_splits_hide_whole_sentences_and_differ(labelled):
    twice = pd.concat([labelled, labelled], ignore_index=True).assign(note="second")
    table, (one, other) = trials_of(twice)
    hidden = one.outcome == UNKNOWN
    assert hidden.sum() == 120
    assert (hidden[:120] == hidden[120:]).all()
    assert (hidden != (other.outcome == UNKNOWN)).any()
    seen = visible_table(table, one)
    assert "note" not in seen
    assert (seen.loc[hidden, ["winner", "aspect"]] == "").all(axis=None)


def test_shown_is_a_share_or_a_count(labelled):
    few, many, none = (trials_of(labelled, shown=shown)[1][0] for shown in (20, 0.4, 0))
    assert [trial.decisive.sum() for trial in (few, many, none)] == [20, 48, 0]
    assert many.decisive[few.decisive].all()
    assert (trials_of(labelled, known_aspects=True)[1][0].aspect != UNKNOWN).all()


def test_with_no_label_shown_only_clustering_baselines_run(labelled):
    found = evaluate(labelled, models={}, shown=0, splits=1).summary
    assert found.index.tolist() == ["nb-em", "majority"]
    always_first = found.loc["majority", "direction"]
    assert found.loc["majority", "purity"] == pytest.approx(max(always_first, 1 - always_first))


@pytest.mark.parametrize("ties", [0, 3])
def test_facts_stand_in_for_labels(labelled, facts, ties):
    speed = labelled.query("aspect == 'speed'")[["sentence", "first", "second"]]
    speed = speed.assign(winner=np.where(np.arange(len(speed)) < ties, "tie", ""))
    pairs = fact_pairs(facts, aspects={"overall": ["speed"]})
    found = evaluate(speed, models=CAVI, baselines=[], pairs=pairs, splits=1)
    assert found.summary.to_dict() == {"specification": {"model": 1}}
    assert found.predictions.empty
    assert found.by_aspect.empty


def test_hidden_votes_are_foretold_from_the_scores(labelled):
    votes = labelled.query("aspect == 'speed'")[["first", "second", "winner"]]
    found = evaluate(votes, models=CAVI, splits=1).summary
    assert found.index.tolist() == ["model", "majority"]
    assert found.loc["model", "direction"] > 0.85


def test_ties_and_unused_rows_are_not_marked(labelled):
    table = labelled.assign(winner=["none", "tie", "", *labelled["winner"][3:]])
    with pytest.warns(DataWarning, match="1 of 120 rows"):
        found = evaluate(table, models={}, baselines=["majority"], shown=0, splits=1)
    assert found.predictions["row"].tolist() == list(range(3, 120))


@pytest.mark.slow
def test_an_encoder_reads_once_for_all_splits(labelled):
    class Counting:
        name, calls, reads_comparisons = "counting", 0, True

        def read(self, sentences, first, second, advance):
            self.calls += 1
            return Reading(np.ones((len(sentences), 4), "f4"), np.zeros(len(sentences), "f4"))

    encoder = Counting()
    table, trials = trials_of(labelled)
    method = model_method(table, {"encoder": encoder})
    assert [len(method(trial).first_wins) for trial in trials] == [120, 120]
    assert encoder.calls == 1


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"shown": 120}, "leaves none to test on"),
        ({"shown": 1.5}, "a share below 1"),
        ({"shown": float("nan")}, "a share below 1"),
        ({"splits": 0}, "splits is 0"),
        ({"baselines": ["forest"]}, "Unknown baseline 'forest'"),
        ({"baselines": ["svm"], "shown": 0}, "needs some labels"),
        ({"models": {"mine": {"labels": "all.csv"}}}, "Unknown model option 'labels'"),
        ({"models": {"svm": {}}}, "name of a baseline"),
        ({"models": {}, "baselines": []}, "nothing to evaluate"),
    ],
)
def test_mistakes_are_named(labelled, options, message):
    with pytest.raises(InputError, match=message):
        evaluate(labelled, **options)


def test_a_table_without_labels_is_refused(labelled):
    with pytest.raises(InputError, match="no labelled winner"):
        evaluate(labelled.assign(winner=""))


def test_the_grid_search_finds_the_setting_that_can_read(labelled):
    """A huge α drowns the counts, so that every sentence goes to the commoner aspect."""
    grid = {
        "word_concentration": [1e4, 0.3],
        "aspect_concentration": [1],
        "background_share": [0.6],
        "score_scale": [0.5, 2],
    }
    priors, table = grid_search(labelled, grid=grid, splits=1)
    assert priors["word_concentration"] == 0.3
    assert table["step"].tolist() == [1, 1, 2, 2]
    assert table["aspect_f"][0] < 0.7 < table["aspect_f"][1]
    last = table.iloc[2:]
    assert (last["word_concentration"] == 0.3).all()
    measures = last[["direction", "aspect_f", "ranking"]]
    np.testing.assert_allclose(last["harmonic_mean"], 3 / (1 / measures).sum(axis=1))
    assert priors["score_scale"] == last.loc[last["harmonic_mean"].idxmax(), "score_scale"]
    with pytest.raises(InputError, match="Unknown prior 'alpha'"):
        grid_search(labelled, grid={"alpha": [1]})


def test_the_command_prints_and_writes_what_the_library_finds(
    labelled, facts, evaluation, tmp_path, capsys
):
    data, specs, out = (tmp_path / name for name in ("data.csv", "facts.csv", "out"))
    labelled.rename(columns={"winner": "best"}).to_csv(data, index=False)
    facts.to_csv(specs, index=False)
    flags = "--engine cavi --splits 2 --baselines svm,majority --winner-column best"
    flags += " --lower-is-better noise --margin speed=1"
    command = ["evaluate", str(data), "--facts", str(specs), "--out", str(out), *flags.split()]
    assert main(command) == 0
    assert "* differs from compare-ppl" in capsys.readouterr().out
    written = pd.read_csv(out / "summary.csv", index_col="method")
    expected = evaluation.summary.loc[["model", "svm", "majority"]]
    np.testing.assert_allclose(written, expected, atol=1e-5)
    assert (out / "calibration.png").read_bytes().startswith(b"\x89PNG")
    assert len(list(out.glob("*.csv"))) == 5


def test_the_command_refuses_before_it_writes(labelled, tmp_path, capsys):
    data = tmp_path / "summary.csv"
    labelled.to_csv(data, index=False)
    assert main(["evaluate", str(data), "--out", str(tmp_path)]) == 2
    assert "would be overwritten" in capsys.readouterr().err
    assert main(["evaluate", str(data), "--out", str(tmp_path / "new"), "--shown", "500"]) == 2
    assert not (tmp_path / "new").exists()
