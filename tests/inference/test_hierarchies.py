"""Textbook hierarchical priors, against the exact posterior and against NumPyro's own NUTS."""

import jax
import numpy as np
import numpyro
import numpyro.distributions as dist
import pandas as pd
import pytest
from numpyro.infer import MCMC, NUTS
from scipy import stats

import compare_ppl as cp
from compare_ppl.inference import linear, plan

BRANDS, EACH, BRAND_SPREAD = 8, 4, 0.5
BRAND = np.arange(BRANDS).repeat(EACH)
NAMES = np.array([f"Model {number:02}" for number in range(len(BRAND))])
FORMS = pytest.mark.parametrize("centred", [True, False], ids=["centred", "non-centred"])


def normal(name, mean, spread, size, centred):
    if centred:
        return numpyro.sample(name, dist.Normal(mean, spread).expand([size]).to_event(1))
    return mean + spread * numpyro.sample(name, dist.Normal().expand([size]).to_event(1))


def brand_model(centred):
    def model(corpus):
        between = numpyro.sample("brand_spread", dist.HalfNormal(1))
        within = numpyro.sample("model_spread", dist.HalfNormal(1))
        brand = normal("brand", 0, between, BRANDS, centred)
        quality = normal("quality", brand[BRAND], within, len(BRAND), centred)
        cp.summed_model(corpus, score=quality[:, None])

    return model


def votes_on_brands(count):
    rng = np.random.default_rng(1)
    truth = rng.normal(BRAND_SPREAD * stats.zscore(rng.normal(size=BRANDS), ddof=1)[BRAND], 0.3)
    first = np.arange(count) % len(BRAND)
    second = (first + rng.integers(1, len(BRAND), count)) % len(BRAND)
    second[: len(BRAND)] = np.roll(first[: len(BRAND)], -1)  # so that they are met in order
    wins = rng.logistic(size=count) < truth[first] - truth[second]
    winner = np.where(wins, "first", "second")
    return pd.DataFrame({"first": NAMES[first], "second": NAMES[second], "winner": winner})


@pytest.fixture(scope="module")
def brands():
    """Votes, and the draws of NumPyro's NUTS."""
    votes = votes_on_brands(1500)
    corpus, entities, _ = cp.prepare(votes)
    assert list(entities) == list(NAMES)
    mcmc = MCMC(NUTS(brand_model(False)), num_warmup=400, num_samples=2500, progress_bar=False)
    mcmc.run(jax.random.key(0), corpus)
    return votes, jax.device_get(mcmc.get_samples())


def assert_agrees(ranking, exact, gap, width):
    ours, theirs = ranking.scores()[NAMES], exact["score"][..., 0]
    theirs = theirs - theirs.mean(axis=1, keepdims=True)
    assert ((ours.mean() - theirs.mean(axis=0)).abs() / theirs.std(axis=0)).max() < gap
    assert np.abs(np.log(ours.std() / theirs.std(axis=0))).max() < np.log(width)
    posterior = ranking.to_datatree()["posterior"]
    for name in ("brand_spread", "model_spread"):
        found, expected = (np.quantile(d[name], [0.05, 0.5, 0.95]) for d in (posterior, exact))
        np.testing.assert_allclose(found, expected, atol=0.5 * exact[name].std())
    low, high = np.quantile(posterior["brand_spread"], [0.025, 0.975])
    assert low < BRAND_SPREAD < high


@pytest.mark.slow
@FORMS
@pytest.mark.parametrize("engine", ["svi", "nuts"])
def test_a_brand_hierarchy_is_fitted_as_numpyro_fits_it(brands, engine, centred):
    votes, exact = brands
    effort = cp.Effort(chains=2) if engine == "nuts" else None
    ranking = cp.rank(votes, model=brand_model(centred), engine=engine, effort=effort)
    assert_agrees(ranking, exact, 0.2, 1.15)


@pytest.mark.slow
def test_so_is_one_too_large_for_a_dense_covariance(brands, monkeypatch):
    monkeypatch.setattr(plan, "DENSE_LIMIT", 0)
    monkeypatch.setattr(linear, "DENSE_LIMIT", 0)
    votes, exact = brands
    assert_agrees(cp.rank(votes, model=brand_model(False)), exact, 0.3, 1.2)


@FORMS
def test_svi_finds_a_spread_that_may_well_be_zero(centred):
    """The eight schools (Rubin 1981), whose posterior is known on a grid."""
    effect, error = np.array([[28, 8, -3, 7, -1, 1, 18, 12], [15, 10, 16, 11, 9, 11, 10, 18]], "f4")

    def schools(corpus):
        mean = numpyro.sample("mean", dist.Normal(0, 5))
        score = normal("school", mean, numpyro.sample("spread", dist.HalfCauchy(5)), 8, centred)
        numpyro.sample("effect", dist.Normal(score, error).to_event(1), obs=effect)
        numpyro.deterministic("score", score[:, None])

    grid = np.linspace(0.01, 60, 600)
    density = stats.halfcauchy(0, 5).pdf(grid) * [
        stats.multivariate_normal(cov=25 + np.diag(error**2 + spread**2)).pdf(effect)
        for spread in grid
    ]
    expected = np.interp([0.1, 0.5, 0.9], density.cumsum() / density.sum(), grid)
    votes = pd.DataFrame({"first": NAMES[:7], "second": NAMES[1:8], "winner": "first"})
    found = cp.rank(votes, model=schools).to_datatree()["posterior"]["spread"]
    np.testing.assert_allclose(np.quantile(found, [0.1, 0.5, 0.9]), expected, rtol=0.1, atol=0.15)
