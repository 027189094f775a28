"""Checks of a fit from stars and opinions."""

import numpy as np
import pandas as pd
import pytest

import compare_ppl as cp
from compare_ppl.diagnostics import predictive


def starred(**shares):
    """Reviews with as many of each number of stars as `shares` lists for each product."""
    rows = [(name, n + 1) for name, row in shares.items() for n in np.repeat(range(5), row)]
    return pd.DataFrame(rows, columns=["product", "stars"]).assign(text="")


EVEN = {"Aro": [5, 10, 30, 35, 20], "Bex": [10, 18, 36, 25, 11], "Cal": [3, 6, 22, 38, 31]}


@pytest.mark.parametrize("divided", [False, True])
def test_a_product_that_divides_its_reviewers_is_noticed(divided):
    table = starred(**EVEN, Dov=[45, 3, 2, 3, 47] if divided else [6, 11, 31, 34, 18])
    found = cp.diagnose(cp.rank(table), side_by_side=False)
    passed = found.predictive.set_index("check")["passed"]
    assert passed[predictive.DIVIDED] != divided
    assert passed[predictive.STAR_SPREAD]
    assert ("divide their reviewers" in str(found)) == divided


def test_the_most_influential_review_moves_its_score_as_refitting_does():
    table = starred(**EVEN, Dov=[1, 0, 0, 3, 3])
    top = cp.diagnose(cp.rank(table), side_by_side=False).influential_reviews.iloc[0]
    assert (top["product"], top["stars"]) == ("Dov", 1)
    without = cp.rank(table.drop(300)).scores()["Dov"].mean()
    assert top["score_without"] - top["score"] == pytest.approx(without - top["score"], rel=0.4)


@pytest.fixture(scope="module")
def earbuds():
    from importlib.resources import files

    table = pd.read_csv(files("compare_ppl") / "examples" / "earbuds.csv").iloc[::2]
    options = {"aspects": "sound,battery"}
    return table, options, cp.rank(table, **options)


@pytest.mark.slow
def test_a_saved_fit_of_every_kind_of_evidence_agrees_with_nuts(earbuds, tmp_path):
    earbuds[2].save(tmp_path / "fit")
    effort = cp.Effort(steps=200, draws=800, chains=1)
    found = cp.diagnose(cp.load(tmp_path / "fit"), side_by_side=True, effort=effort)
    assert found.engines["gap"].abs().max() < 0.5
    assert found.engines["width_ratio"].between(0.75, 1.3).all()
    assert {"sensitivity", "score_scale", "following[0]"} <= set(found.chains["parameter"])
    parts = found.loo[["elpd_comparisons", "elpd_stars", "elpd_opinions"]]
    assert parts.sum() == pytest.approx(found.loo["elpd"])


@pytest.mark.slow
def test_the_tree_and_prepare_lead_back_to_the_reviews(earbuds):
    table, options, ranking = earbuds
    tree = ranking.to_datatree(log_likelihood=True, predictive=True)
    assert list(tree["posterior"]["following"]["named_aspect"]) == ["sound", "battery"]
    assert list(tree["posterior"]["star_shares"]["star_level"]) == [1, 2, 3, 4, 5]
    prepared = cp.prepare(table, **options)
    rated = prepared.reviews.query("stars_row >= 0")
    stars = tree["observed_data"]["stars"].to_numpy()[rated["stars_row"]]
    np.testing.assert_array_equal(stars, table.loc[rated.index, "stars"])
    entity = np.asarray(prepared.corpus.term("stars").entity)[rated["stars_row"]]
    assert [prepared.entities[n] for n in entity] == rated["product"].tolist()


@pytest.mark.slow
def test_a_model_of_the_users_that_adds_nothing_changes_nothing(earbuds):
    table, options, ranking = earbuds
    own = cp.rank(table, model=cp.model, **options)
    for aspect in ranking.aspects:
        ours, theirs = own.scores(aspect), ranking.scores(aspect)
        assert ((ours.mean() - theirs.mean()).abs() / theirs.std()).max() < 0.3
        assert (ours.std() / theirs.std()).between(0.8, 1.25).all()
