import subprocess
import sys
from dataclasses import replace

import arviz as az
import numpy as np
import pandas as pd
import pytest
from scipy.special import expit, log_expit

import compare_ppl as cp
from compare_ppl import limits
from compare_ppl.diagnostics import loo
from compare_ppl.ranking.result import fit_of


def compared(rankings):
    trees = {name: one.to_datatree(log_likelihood=True) for name, one in rankings.items()}
    return az.compare(trees, round_to="none")


def test_each_vote_has_its_own_log_likelihood(votes):
    votes = votes.copy()
    votes.loc[[3, 4, 5], "winner"] = ["tie", "", "none"]
    with pytest.warns(cp.DataWarning):
        ranking = cp.rank(votes, effort=cp.Effort(draws=20))
    found = ranking.to_datatree(log_likelihood=True)["log_likelihood"]["comparison"]
    kept, score = votes.drop([4, 5]), ranking.scores()
    lead = score[kept["first"]].to_numpy() - score[kept["second"]].to_numpy()
    won = kept["winner"].map({"first": 1, "second": 0, "tie": 0.5}).to_numpy()
    assert list(found["row"]) == list(kept.index)
    expected = won * log_expit(lead) + (1 - won) * log_expit(-lead)
    np.testing.assert_allclose(found[0], expected, atol=1e-4)


def test_loo_matches_refitting_without_each_vote(votes):
    few = votes.head(24)
    found = az.loo(cp.rank(few).to_datatree(log_likelihood=True), pointwise=True)
    for row in few.head(6).itertuples():
        score = cp.rank(few.drop(row.Index)).scores()
        chance = expit(score[row.first] - score[row.second]).mean()
        expected = np.log(chance if row.winner == "first" else 1 - chance)
        assert float(found.elpd_i.sel(row=row.Index)) == pytest.approx(expected, abs=0.08)


def test_loo_takes_rows_that_no_draw_moves(votes):
    ranking = cp.rank(votes, priors={"sensitivity": 0.0}, effort=cp.Effort(draws=400))
    found = az.loo(ranking.to_datatree(log_likelihood=True))
    assert found.elpd == pytest.approx(len(votes) * np.log(0.5), abs=1e-3)


@pytest.mark.filterwarnings("ignore:Estimated shape parameter")
def test_loo_takes_scores_that_are_discrete(by_svi):
    fit = fit_of(by_svi)
    draws = fit.posterior.draws | {"score": np.sign(fit.posterior.draws["score"])}
    ranking = cp.Ranking(replace(fit, posterior=replace(fit.posterior, draws=draws)))
    assert -120 < az.loo(ranking.to_datatree(log_likelihood=True)).elpd < -60


def test_the_summary_is_that_of_arviz_and_a_sample_stands_for_all(by_nuts, monkeypatch):
    full = az.loo(by_nuts.to_datatree(log_likelihood=True))
    found = loo.loo_summary(fit_of(by_nuts))
    assert [found["elpd"], found["se"]] == pytest.approx([full.elpd, full.se], abs=0.4)
    monkeypatch.setattr(loo, "_MOST_ROWS", 75)
    sampled = loo.loo_summary(fit_of(by_nuts))
    assert sampled["rows"] == 75
    assert abs(sampled["elpd"] - full.elpd) < 2 * sampled["se"]


@pytest.mark.parametrize(("turn", "best"), [(1, "pooled"), (-1, "apart")])
def test_compare_says_whether_labelled_aspects_differ(votes_of, turn, best):
    score = np.linspace(-1.3, 1.3, 6)
    table = pd.concat(
        votes_of(expit(sign * (score[:, None] - score)), 150, seed).assign(aspect=aspect)
        for seed, (aspect, sign) in enumerate([("price", 1), ("speed", turn)])
    )
    effort = cp.Effort(draws=400)
    found = compared(
        {"pooled": cp.rank(table, aspects=1, effort=effort), "apart": cp.rank(table, effort=effort)}
    )
    assert found.index[0] == best
    if best == "pooled":  # and not by the 300 log 2 that predicting the aspects would cost
        assert np.ptp(found["elpd"]) < 10


@pytest.mark.slow
@pytest.mark.filterwarnings("ignore:Estimated shape parameter", "ignore::compare_ppl.FitWarning")
@pytest.mark.parametrize("true", [1, 2])
def test_compare_chooses_the_number_of_aspects(true):
    """With a sampler: SVI's guide for the word model is rough enough to favour a spare aspect."""
    priors = {"aspect_concentration": 10.0}
    table = cp.simulate(
        sentences=600, entities=6, aspects=true, features=45, aspect_labelled=0, priors=priors
    ).comparisons
    options = {"engine": "gibbs", "effort": cp.Effort(steps=100, draws=300, chains=1)}
    found = compared({n: cp.rank(table, preset="paper", aspects=n, **options) for n in (1, 2, 3)})
    as_good = found.index[found["elpd_diff"].abs() <= 2 * found["dse"]]
    assert min(as_good) == true


def test_a_log_likelihood_too_large_for_memory_is_refused(by_svi, monkeypatch):
    check = limits.check_memory
    monkeypatch.setattr(limits, "check_memory", lambda size, job: check(size * 10**9, job))
    with pytest.raises(cp.InputError, match="every row and draw needs"):
        by_svi.to_datatree(log_likelihood=True)


@pytest.mark.slow
def test_arviz_can_be_imported_first(votes, tmp_path):
    """It leaves lazy stand-ins for JAX and NumPyro, which importing a submodule first breaks."""
    votes.to_csv(tmp_path / "votes.csv", index=False)
    code = "import sys, arviz, compare_ppl; compare_ppl.rank(sys.argv[1])"
    subprocess.run([sys.executable, "-c", code, tmp_path / "votes.csv"], check=True)


@pytest.mark.parametrize("engine", [pytest.param("svi", marks=pytest.mark.slow), "cavi"])
def test_owner_bias_gains_only_where_owners_are_biased(engine):
    def gain(loyalty):
        rng = np.random.default_rng(0)
        first, second = rng.permuted(np.tile(["Aro", "Bex", "Cal"], (200, 1)), axis=1).T[:2]
        says = np.where(rng.random(200) < loyalty, " is better than ", " is worse than ")
        table = pd.DataFrame({"sentence": first + says + second, "first": first, "second": second})
        table = table.assign(owner=first, first_mention=first, second_mention=second)
        fits = [cp.rank(table, engine=engine, aspects=1, owner_bias=on) for on in (True, False)]
        return np.subtract(*(loo.loo_summary(fit_of(one))["elpd"] for one in fits)) / 200

    assert abs(gain(0.5)) < 0.05
    assert gain(0.9) > 0.15
