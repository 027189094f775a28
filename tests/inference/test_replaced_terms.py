"""Leave-one-out and the predictive checks follow the likelihood that a user's model states."""

import arviz as az
import numpy as np
import numpyro
import numpyro.distributions as dist
import pandas as pd
import pytest
from scipy import stats
from scipy.special import expit

import compare_ppl as cp
from compare_ppl.arrays import namespace
from compare_ppl.modelling.comparisons import ComparisonTerm
from compare_ppl.modelling.term import part

PRODUCTS, EACH = 6, 120


@pytest.fixture(scope="module")
def divisive():
    """Every other product gets mostly one star or five, which one score cannot explain."""
    rng = np.random.default_rng(0)
    product = np.arange(PRODUCTS).repeat(EACH)
    liking = rng.logistic(product / 5 - 0.5, np.where(product % 2, 3, 0.4))
    stars = 1 + np.digitize(liking, [-1.5, -0.5, 0.5, 1.5])
    text = [f"Order number {number}." for number in range(len(product))]
    return pd.DataFrame({"product": [f"Kettle {n}" for n in product], "text": text, "stars": stars})


def own_stars(corpus):
    stars = corpus.term("stars")
    score = cp.model(corpus.without("stars"))["score"][stars.entity, 0]
    noise = numpyro.sample("star_noise", dist.LogNormal().expand([PRODUCTS]).to_event(1))
    noise = noise[stars.entity]
    cuts = np.array([-1.5, -0.5, 0.5, 1.5]) / noise[:, None]
    numpyro.sample("stars", dist.OrderedLogistic(score / noise, cuts), obs=stars.level)


@pytest.fixture(scope="module")
def fits(divisive):
    options = {"evidence": "stars", "effort": cp.Effort(draws=400)}
    return cp.rank(divisive, **options), cp.rank(divisive, model=own_stars, **options)


@pytest.mark.slow
def test_arviz_picks_the_likelihood_that_made_the_data(fits, divisive):
    plain, own = (fit.to_datatree(log_likelihood=True, predictive=True) for fit in fits)
    table = az.compare({"plain": plain, "own": own})
    assert table.index[0] == "own"
    assert table["elpd"].iloc[0] - table["elpd"].iloc[1] > 100
    replayed = own["posterior_predictive"]["stars"][0].to_numpy().reshape(-1, PRODUCTS, EACH)
    spreads = divisive.groupby("product")["stars"].std()
    np.testing.assert_allclose(replayed.std(axis=2).mean(axis=0), spreads, atol=0.15)


def test_diagnose_checks_that_likelihood_too(fits):
    plain, own = (cp.diagnose(fit, side_by_side=False) for fit in fits)
    assert own.loo["elpd"] - plain.loo["elpd"] > 100
    assert not plain.predictive["passed"].all()
    assert own.predictive["passed"].tolist() == [True] * len(plain.predictive)


def test_a_saved_fit_does_not_fall_back_on_the_built_in_likelihood(fits, tmp_path):
    fits[1].save(tmp_path / "fit")
    loaded = cp.load(tmp_path / "fit")
    assert "stars" not in loaded.to_datatree(log_likelihood=True)["log_likelihood"]
    assert cp.diagnose(loaded).loo is None


@part
class Careless(ComparisonTerm):
    """A fifth of the voters toss a coin."""

    def log_likelihood(self, sites):
        logit = self.win_logit(sites)[:, 0]
        xp = namespace(logit)
        win = 0.1 + 0.8 / (1 + xp.exp(-logit))
        return self.tally[:, 0] * xp.log(win) + self.tally[:, 1] * xp.log1p(-win)


def test_a_subclass_of_a_term_is_fitted_and_scored_vote_by_vote():
    def careless(corpus):
        cp.model(corpus.with_term(Careless(**vars(corpus.comparisons))))

    votes = pd.DataFrame({"first": "A", "second": "B", "winner": ["A"] * 17 + ["B"] * 3})
    ranking = cp.rank(votes, model=careless)
    tree = ranking.to_datatree(log_likelihood=True, predictive=True)

    lead = np.linspace(-8, 8, 2001)
    chance = 0.1 + 0.8 * expit(lead)
    weight = stats.norm(0, 2**0.5).pdf(lead) * chance**17 * (1 - chance) ** 3
    drawn = ranking.scores().eval("A - B").to_numpy()
    assert drawn.mean() == pytest.approx(np.average(lead, weights=weight), abs=0.1)
    found = np.exp(tree["log_likelihood"]["comparison"][0])
    np.testing.assert_allclose(found[:, 0], 0.1 + 0.8 * expit(drawn), atol=1e-3)
    np.testing.assert_allclose(found[:, -1], 0.9 - 0.8 * expit(drawn), atol=1e-3)
    assert "comparison" not in tree["posterior_predictive"]  # its parent's would be wrong


def test_an_unknown_term_is_named():
    corpus = cp.prepare(pd.DataFrame({"first": ["A"], "second": "B", "winner": "A"}))[0]
    with pytest.raises(cp.InputError, match="It has comparison"):
        corpus.without("stars")
