"""What a `Ranking` answers, and that it survives saving."""

import dataclasses
import zipfile
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import compare_ppl as cp
from compare_ppl.ranking import engines, saving
from compare_ppl.ranking.result import fit_of
from compare_ppl.report import render_report


def test_the_example_is_ranked_as_it_was_written(coffee):
    ends = coffee.rankings.groupby("aspect")["entity"].agg(["first", "last"])
    assert ends.loc["taste", "last"] == "Brisko"
    assert ends.loc["speed", "last"] == "Aurelo"
    assert ends.loc["cleaning", "first"] == "Elvan"
    assert coffee.aspects == ("overall", "taste", "speed", "cleaning")


def test_every_view_comes_from_the_same_draws(coffee):
    draws = coffee.scores("Speed")
    table = coffee.rankings.query("aspect == 'speed'").set_index("entity")
    np.testing.assert_allclose(table["score"], draws.mean()[table.index], atol=1e-6)
    np.testing.assert_allclose(table["score_high"], draws.quantile(0.975)[table.index], atol=1e-5)
    assert coffee.beats("dalmi", "ELVAN", "speed") == pytest.approx(
        (draws["Dalmi"] > draws["Elvan"]).mean()
    )
    ranks = draws.rank(axis=1, ascending=False)
    expected = np.stack([(ranks == rank).mean()[table.index] for rank in range(1, 6)], axis=1)
    np.testing.assert_allclose(coffee.rank_probabilities("speed"), expected, atol=1e-9)
    tree = coffee.to_datatree().posterior["score"].sel(aspect="speed", entity="Dalmi")
    np.testing.assert_allclose(tree.to_numpy().ravel(), draws["Dalmi"])


def test_evidence_lists_the_sentences_behind_a_pair(coffee):
    found = coffee.evidence("Brisko", "Aurelo")
    assert len(found) == 5
    assert "heats up faster" in found["sentence"].iloc[0]
    assert found["p_favours"].iloc[[0, -1]].tolist() == [1, 0]
    assert set(coffee.evidence("Brisko", "Aurelo", "speed")["predicted_aspect"]) == {"speed"}


def test_telling_words(coffee):
    words = coffee.telling_words(top=3).groupby(["aspect", "kind"])["feature"].agg(list)
    assert "clean" in words["cleaning", "aspect"]
    assert "#1 faster #2" in words["speed", "first"]
    assert "#1 slower #2" in words["speed", "second"]


def test_new_sentences_and_unseen_entities(coffee, table):
    new = table(
        ("Brisko", "is quicker than", "Aurelo", "second"),
        ("Newo", "is quicker than", "Othra"),
        ("Newo", "is messier to clean than", "Elvan"),
    )
    found = coffee.predict(new)
    assert found["p_first"].iloc[0] > found["p_first"].iloc[1] > 0.8
    assert found["p_first"].iloc[2] < 0.3
    assert found["unseen_entity"].tolist() == [False, True, True]
    assert found["predicted_aspect"].tolist() == ["speed", "speed", "cleaning"]
    assert coffee.predict(new.tail(1))["p_first"].iloc[0] == pytest.approx(found["p_first"].iloc[2])


@pytest.mark.parametrize("preset", ["default", "paper"])
def test_predict_reads_a_fitted_sentence_as_the_fit_did(examples, preset):
    frame = pd.read_csv(examples / "comparisons.csv").drop(columns="aspect")
    ranking, hidden = cp.rank(frame, preset=preset), frame["winner"].isna()
    found = ranking.predict(frame[hidden])["p_first"]
    np.testing.assert_allclose(found, ranking.sentences["p_first"][hidden], atol=1e-4)


def test_the_shortcut_for_large_corpora_is_close_to_averaging(monkeypatch):
    fit = fit_of(cp.rank(cp.simulate(sentences=2000).comparisons))
    monkeypatch.setattr(engines, "_AVERAGING_BUDGET", 0)
    quick = engines.responsibilities(fit.corpus.comparisons, fit.posterior.draws, 1)
    assert np.abs(quick - fit.posterior.responsibility).mean() < 0.01


def test_a_result_cannot_be_changed(coffee):
    table = coffee.rankings
    table["score"] = 0.0
    assert coffee.rankings["score"].abs().max() > 0
    with pytest.raises(dataclasses.FrozenInstanceError):
        coffee.engine = "nuts"


def test_the_seed_fixes_the_result(examples, coffee):
    path = examples / "comparisons.csv"
    assert cp.rank(path).rankings.equals(coffee.rankings)
    assert not cp.rank(path, seed=1).rankings.equals(coffee.rankings)


@pytest.mark.parametrize(
    ("name", "options"),
    [("comparisons", {}), ("comparisons", {"preset": "paper"}), ("votes", {}), ("reviews", {})],
)
def test_saving_keeps_everything(examples, tmp_path, table, name, options):
    ranking = cp.rank(examples / f"{name}.csv", **options)
    ranking.save(tmp_path / "fit.zip")
    loaded = cp.load(tmp_path / "fit.zip")
    new = table((ranking.entities[0], "is not quieter than", "Newo"))
    pd.testing.assert_frame_equal(loaded.rankings, ranking.rankings)
    pd.testing.assert_frame_equal(loaded.sentences, ranking.sentences)
    pd.testing.assert_frame_equal(loaded.telling_words(), ranking.telling_words())
    pd.testing.assert_frame_equal(loaded.predict(new), ranking.predict(new))
    with zipfile.ZipFile(tmp_path / "fit.zip") as archive:
        assert {Path(name).suffix for name in archive.namelist()} == {".json", ".npy"}
        assert str(examples).encode() not in archive.read("manifest.json")


@pytest.mark.parametrize(
    ("name", "rows", "best", "score", "p_first"),
    [
        ("reviews-1", 52, "Norvik Breeze 300", 0.8118, 0.1093),
        ("default-1", 50, "Elvan", 0.2728, 0.0746),
        ("paper-1", 50, "Dalmi", 0.7506, 0.1469),
        ("votes-1", 120, "Aurelo", 0.6852, 0.5),
        ("default-2", 50, "Elvan", 0.3004, 0.0836),
        ("reviews-2", 8, "Velora Aria", 1.1440, 0.0832),
    ],
)
def test_files_of_every_version_still_open(name, rows, best, score, p_first):
    """Fits of the made-up examples with 20 draws, and the answers that they gave when saved."""
    ranking = cp.load(Path(__file__).parent / "saved" / f"{name}.zip")
    top = ranking.rankings.iloc[0]
    assert (len(ranking.sentences), top["entity"]) == (rows, best)
    assert top["score"] == pytest.approx(score, abs=1e-3)
    new = {"sentence": ["The Aro is not quieter than the Bex"], "first": "Aro", "second": "Bex"}
    found = ranking.predict(pd.DataFrame(new))
    # A file keeps its weights, but new sentences are parsed by the grammar of today.
    room = 0.015 if name in ("reviews-1", "default-1") else 1e-3
    assert found["p_first"].iloc[0] == pytest.approx(p_first, abs=room)
    assert best in render_report(ranking)
    assert len(cp.diagnose(ranking, side_by_side=False).influential)


def test_damaged_and_newer_files_are_refused(coffee, tmp_path, monkeypatch):
    path = tmp_path / "fit.zip"
    with monkeypatch.context() as patch:
        patch.setattr(saving, "VERSION", saving.VERSION + 1)
        coffee.save(path)
    with pytest.raises(cp.InputError, match="newer version"):
        cp.load(path)
    path.write_bytes(path.read_bytes()[:-200])
    with pytest.raises(cp.InputError, match="cut short"):
        cp.load(path)
