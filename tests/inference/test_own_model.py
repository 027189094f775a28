"""A modeller's own model, guide, optimiser and priors, through `rank` and through NumPyro."""

from concurrent.futures import ThreadPoolExecutor

import arviz as az
import jax
import numpy as np
import numpyro
import numpyro.distributions as dist
import optax
import pandas as pd
import pytest
from numpyro.infer import MCMC, NUTS, SVI, Predictive, TraceEnum_ELBO
from numpyro.infer.autoguide import AutoDelta, AutoLaplaceApproximation, AutoMultivariateNormal
from scipy import stats
from scipy.special import expit
from threadpoolctl import threadpool_info

import compare_ppl as cp
from compare_ppl.inference import plan
from compare_ppl.modelling.model import sample_sites
from compare_ppl.report import render_report

VOTES = pd.DataFrame({"first": "A", "second": "B", "winner": ["A"] * 7 + ["B"] * 3})
LEAD = np.linspace(-8, 8, 16001)
LIKELIHOOD = expit(LEAD) ** 7 * expit(-LEAD) ** 3
SHORT = cp.Effort(steps=200, draws=1000, chains=2)
TINY = cp.Effort(steps=30, draws=20, chains=1)


def moments(weight):
    mean = np.average(LEAD, weights=weight)
    return mean, np.sqrt(np.average((LEAD - mean) ** 2, weights=weight))


def assert_lead(ranking, weight, tolerance=0.15):
    lead, (mean, spread) = ranking.scores().eval("A - B"), moments(weight)
    assert lead.mean() == pytest.approx(mean, abs=tolerance * spread)
    assert lead.std() == pytest.approx(spread, rel=0.12)


def measured(corpus):
    """An instrument with a bias of its own reads the lead as 2."""
    score = cp.model(corpus)["score"]
    bias = numpyro.sample("bias", dist.Normal(0, 0.12))
    numpyro.sample("reading", dist.Normal(score[0, 0] - score[1, 0] + bias, 0.02), obs=2.0)


WITH_READING = (
    LIKELIHOOD * stats.norm(0, 2**0.5).pdf(LEAD) * stats.norm(2, np.hypot(0.12, 0.02)).pdf(LEAD)
)


@pytest.fixture(scope="module")
def extended():
    return cp.rank(VOTES, model=measured)


def test_svi_counts_a_tight_term_with_a_latent_of_its_own(extended):
    assert_lead(extended, WITH_READING)
    bias = extended.to_datatree()["posterior"]["bias"].to_numpy().ravel()
    assert np.corrcoef(bias, extended.scores().eval("A - B"))[0, 1] == pytest.approx(
        -0.986, abs=0.01
    )


@pytest.mark.slow
@pytest.mark.parametrize(
    "options",
    [
        {"engine": "nuts", "effort": SHORT, "nuts": {"dense_mass": True}},
        {"guide": AutoMultivariateNormal, "effort": cp.Effort(steps=12_000)},
        {"guide": AutoLaplaceApproximation},
    ],
)
def test_so_do_nuts_and_a_users_guide(options):
    assert_lead(cp.rank(VOTES, model=measured, **options), WITH_READING, 0.3)


def test_an_extended_model_has_its_sites_in_the_tree_and_survives_saving(extended, tmp_path):
    tree = extended.to_datatree(log_likelihood=True, predictive=True)
    lead, bias = extended.scores().eval("A - B"), tree["posterior"]["bias"][0]
    expected = stats.norm(lead + bias, 0.02).logpdf(2)
    np.testing.assert_allclose(tree["log_likelihood"]["reading"][0], expected, atol=0.01)
    assert tree["observed_data"]["comparison"].sum() == 7
    assert tree["posterior_predictive"]["comparison"].mean() == pytest.approx(
        expit(lead).mean(), abs=0.01
    )
    assert tree["prior"]["bias"].std() == pytest.approx(0.12, rel=0.15)
    extended.save(tmp_path / "fit")
    loaded = cp.load(tmp_path / "fit")
    np.testing.assert_array_equal(loaded.to_datatree()["posterior"]["bias"][0], bias)
    assert "does not hold your own model" in " ".join(cp.diagnose(loaded).notes)
    assert "A" in render_report(loaded)


@pytest.mark.slow
def test_arviz_draws_the_predictive_and_prior_plots():
    tree = cp.rank(VOTES).to_datatree(predictive=True)
    assert az.plot_ppc_pava(tree, backend="none").viz
    assert az.plot_prior_posterior(tree, var_names=["score"], backend="none").viz


def test_a_distribution_is_a_prior(tmp_path):
    scale = np.exp(np.linspace(-3, 2, 400))[:, None]
    prior = (
        stats.norm(-0.5, 0.3).pdf(np.log(scale)) * stats.norm(0, scale * 2**0.5).pdf(LEAD)
    ).sum(0)
    ranking = cp.rank(VOTES, priors={"score_scale": dist.LogNormal(-0.5, 0.3)})
    assert_lead(ranking, LIKELIHOOD * prior)
    ranking.save(tmp_path / "fit")
    assert "score_scale" in cp.load(tmp_path / "fit").to_datatree()["posterior"]


def test_scores_are_log_odds_whatever_the_sensitivity():
    ranking = cp.rank(VOTES, priors={"sensitivity": 4.0, "score_scale": 0.25}, seed=np.int64(1))
    assert_lead(ranking, LIKELIHOOD * stats.norm(0, 2**0.5).pdf(LEAD))


def test_the_users_optimiser_is_the_one_that_runs():
    with pytest.raises(cp.InputError, match="diverged"):
        cp.rank(VOTES, optimiser=optax.sgd(50.0), effort=cp.Effort(steps=80))


def test_no_seed_gives_a_new_result_each_time():
    assert not cp.rank(VOTES, seed=None).scores().equals(cp.rank(VOTES, seed=None).scores())


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"model": lambda corpus: numpyro.sample("x", dist.Normal())}, "a site called score"),
        ({"model": lambda corpus: numpyro.sample("n", dist.Poisson(1))}, "cannot be enumerated"),
        ({"model": measured, "engine": "cavi"}, "needs the engine svi or nuts"),
        ({"guide": lambda corpus: None}, "does not sample the sites score"),
        ({"nuts": {"depth": 3}, "engine": "nuts"}, "max_tree_depth"),
        ({"optimiser": optax.adam}, "such as optax.adam"),
        ({"priors": {"score_scale": dist.Normal()}}, "numbers above 0"),
        ({"priors": {"levels": dist.Poisson(3)}}, "must be a number"),
        ({"priors": {"score": dist.Normal()}, "engine": "gibbs"}, "must be numbers"),
        ({"seed": 1.5}, "whole number"),
    ],
)
def test_mistakes_are_named(options, message):
    with pytest.raises(cp.InputError, match=message):
        cp.rank(VOTES, **options)


def test_prepare_maps_its_rows_back_to_the_input():
    rows = [("Bex beats Aro", "Aro", "Bex"), ("", "Aro", "Bex"), ("Cal beats Aro", "Cal", "Aro")]
    frame = pd.DataFrame(rows, [7, 8, 9], ["sentence", "first", "second"])
    with pytest.warns(cp.DataWarning):
        corpus, entities, _ = prepared = cp.prepare(frame, owner_bias=False)
    used = prepared.comparisons
    assert used["swapped"].to_dict() == {7: True, 9: False}
    assert [entities[n] for n in corpus.comparisons.first[used["corpus_row"].to_numpy()]] == [
        "Bex",
        "Cal",
    ]


@pytest.mark.slow
def test_one_aspect_runs_in_numpyros_own_tools_again_and_again():
    apart = VOTES.replace({"A": "C", "B": "D"})
    corpus, key = cp.prepare(pd.concat([VOTES, apart]))[0], jax.random.key(0)
    for _ in range(2):
        mcmc = MCMC(NUTS(cp.model), num_warmup=10, num_samples=10, progress_bar=False)
        mcmc.run(key, corpus)
    found = Predictive(cp.model, mcmc.get_samples(), infer_discrete=True)(key, corpus)
    assert found["outcome"].shape == (10, 2)
    svi = SVI(cp.model, AutoDelta(sample_sites), optax.adam(0.05), TraceEnum_ELBO())
    score = svi.run(key, 300, corpus, progress_bar=False).params["score_auto_loc"]
    mode = LEAD[np.argmax(LIKELIHOOD * stats.norm(0, 2**0.5).pdf(LEAD))]
    assert score[0, 0] - score[1, 0] == pytest.approx(mode, abs=0.01)


@pytest.mark.slow
@pytest.mark.filterwarnings("ignore::compare_ppl.FitWarning")
@pytest.mark.parametrize(
    ("engine", "preset"),
    [
        ("svi", "default"),
        ("nuts", "default"),
        ("nuts", "paper"),
        ("cavi", "default"),
        ("gibbs", "paper"),
    ],
)
def test_every_engine_runs_in_double_precision(engine, preset):
    table, scores = (
        (truth := cp.simulate(sentences=100, entities=3, aspects=2, features=9)).comparisons,
        truth.scores,
    )
    with jax.enable_x64():
        ranking = cp.rank(
            table, engine=engine, preset=preset, effort=None if engine == "svi" else TINY
        )
    found = [ranking.scores(name).mean()[scores.index] for name in scores]
    assert np.corrcoef(np.ravel(found), (scores - scores.mean()).T.to_numpy().ravel())[0, 1] > 0.6


@pytest.mark.slow
def test_fits_in_threads_equal_fits_in_turn_and_change_no_setting():
    def settings():
        return dist.distribution._VALIDATION_ENABLED, [p["num_threads"] for p in threadpool_info()]

    def fit(size):
        table = cp.simulate(sentences=130 * size, features=9).comparisons
        return cp.rank(table).rankings

    cp.rank(VOTES)  # so that every library is loaded
    with numpyro.validation_enabled(True), ThreadPoolExecutor(4) as pool:
        before, together = settings(), list(pool.map(fit, range(1, 5)))
        assert settings()[0]
        assert settings()[1][: len(before[1])] == before[1]
    assert all(found.equals(fit(size)) for size, found in enumerate(together, 1))


@pytest.mark.parametrize("power", [1, 4])
def test_comparisons_are_fitted_in_numpy_only_if_the_model_leaves_them_alone(power, monkeypatch):
    def tempered(corpus):
        if power == 1:
            return cp.model(corpus)
        with numpyro.handlers.scale(scale=power):  # an enumerated site would be scaled in its sum
            return cp.summed_model(corpus)

    monkeypatch.setattr(plan, "_FEW_UNKNOWNS", 0)
    votes = pd.concat([VOTES] * 3)
    corpus = jax.device_get(cp.prepare(votes)[0])
    assert (plan.Plan.of(corpus, tempered).comparisons is None) == (power > 1)
    posterior = LIKELIHOOD**3 * stats.norm(0, 2**0.5).pdf(LEAD)
    assert_lead(cp.rank(votes, model=tempered), posterior**power)
