"""New terms and score priors, fitted by engines that know nothing of them."""

import dataclasses

import jax
import numpy as np
import numpyro.distributions as dist
import pandas as pd
import pytest

import compare_ppl as cp
from compare_ppl.errors import InputError
from compare_ppl.files.records import Record
from compare_ppl.inference import linear, svi
from compare_ppl.inference import plan as plans
from compare_ppl.inference.plan import Plan
from compare_ppl.modelling.comparisons import ComparisonTerm, label_mask
from compare_ppl.modelling.corpus import Corpus
from compare_ppl.modelling.priors import Priors
from compare_ppl.modelling.scores import score_prior
from compare_ppl.progress import silent
from compare_ppl.ranking.engines import Method, plan_of, run_engine
from compare_ppl.ranking.result import Ranking, fit_of

ENTITIES, COLUMNS = 7, 2


@pytest.fixture(scope="module")
def mixed(own):
    """Measurements beside labelled comparisons, whose Fisher information is their Hessian."""
    rng = np.random.default_rng(0)
    first = rng.integers(ENTITIES, size=50)
    second = (first + rng.integers(1, ENTITIES, 50)) % ENTITIES
    mask = label_mask(*rng.integers(2, size=(2, 50)), COLUMNS)
    owner, weight = rng.integers(-1, 2, 50), rng.uniform(2, 20, 50)
    compared = ComparisonTerm.of(first, second, mask, priors=Priors(), owner=owner, weight=weight)
    measured = own.measured(rng.normal(size=(ENTITIES, COLUMNS)), 12, 1.0, rng)
    return Corpus(score_prior(ENTITIES, COLUMNS, Priors()), (measured, compared))


@pytest.fixture(scope="module")
def laplace(mixed):
    """The mode and the inverse Hessian there, by Newton's method with `jax.hessian`."""
    target = Plan.of(mixed).target
    both = jax.jit(lambda at: (jax.grad(target.energy)(at), jax.hessian(target.energy)(at)))
    mode = np.zeros(target.size, "f4")
    for _ in range(8):
        gradient, hessian = both(mode)
        mode = mode - np.linalg.solve(hessian, gradient)
    places = np.flatnonzero(target.places(["score", "offset", "owner_advantage"]))
    return mode[places], np.linalg.inv(hessian)[np.ix_(places, places)]


@pytest.mark.parametrize(
    "route",
    [
        "known",
        "known, iterated",
        "dense",
        pytest.param("guessed, iterated", marks=pytest.mark.slow),
        pytest.param("guessed, iterated, tied", marks=pytest.mark.slow),
    ],
)
def test_every_route_finds_a_nearly_gaussian_posterior(mixed, laplace, route, monkeypatch):
    if "iterated" in route:
        monkeypatch.setattr(linear, "DENSE_LIMIT", 0)
        monkeypatch.setattr(plans, "DENSE_LIMIT", 0)
    plan, (mode, covariance) = plan_of(mixed, None), laplace
    if "known" not in route:
        plan = plan_of(mixed, None, cp.summed_model)
        assert plan.comparisons is not None
        plan = plan if "tied" in route else dataclasses.replace(plan, comparisons=None)
    draws = svi.fit(plan, cp.Effort(draws=4000), 0, silent).draws
    found = np.hstack([draws[k].reshape(4000, -1) for k in ("score", "offset", "owner_advantage")])
    spread = np.sqrt(covariance.diagonal())
    assert np.abs((found.mean(axis=0) - mode) / spread).max() < 0.15
    assert np.abs((np.cov(found.T) - covariance) / np.outer(spread, spread)).max() < 0.1


def test_a_gaussian_term_gives_the_closed_form_and_a_whole_ranking(own, tmp_path):
    rng = np.random.default_rng(0)
    term = own.measured(rng.normal(size=(ENTITIES, 1)), 40, 0.5, rng)
    design = np.c_[np.eye(ENTITIES)[term.entity], np.ones(40)] / 0.5
    covariance = np.linalg.inv(design.T @ design + np.diag([*[1] * ENTITIES, 1 / 9]))
    mean = covariance @ design.T @ term.value[:, 0] / 0.5

    corpus = Corpus(score_prior(ENTITIES, 1, Priors()), (term,))
    posterior = run_engine(corpus, None, Method(), seed=0)
    found = np.c_[posterior.draws["score"][0, :, :, 0], posterior.draws["offset"][0]]
    np.testing.assert_allclose(found.mean(axis=0), mean, atol=0.02)
    np.testing.assert_allclose(np.cov(found.T), covariance, atol=0.1 * covariance.max())

    # The rest of the package takes it with no comparison at all.
    votes = fit_of(cp.rank(pd.DataFrame({"first": ["A"], "second": "B", "winner": "A"})))
    table, none = votes.comparisons, np.zeros(0, int)
    empty = dict.fromkeys(("rows", "first", "second", "outcome", "aspect", "owner"), none)
    table = dataclasses.replace(table, entities=list("ABCDEFG"), swapped=none > 0, **empty)
    evidence = dataclasses.replace(votes.evidence, comparisons=table)
    fit = dataclasses.replace(
        votes, evidence=evidence, corpus=corpus, row_of=none, posterior=posterior
    )
    Ranking(fit).save(tmp_path / "fit")
    ranking = cp.load(tmp_path / "fit")
    np.testing.assert_allclose(ranking.scores().mean(), mean[:-1] - mean[:-1].mean(), atol=0.02)
    tree = ranking.to_datatree(log_likelihood=True, predictive=True)
    assert tree["posterior_predictive"]["measurement"].shape == (1, 2000, 40, 1)
    assert tree["prior"]["offset"].std() == pytest.approx(3, rel=0.15)
    assert cp.diagnose(ranking, side_by_side=False).loo["rows"] == 40


@pytest.mark.slow
@pytest.mark.parametrize("compared", [False, True])
def test_svi_learns_a_hierarchical_prior_as_nuts_does(own, compared):
    rng = np.random.default_rng(0)
    truth = rng.normal(size=(40, 1)) * [1, 1, 0.5] + rng.normal(size=(40, 3)) * [0, 0.2, 0.7]
    terms = [own.measured(truth, 240, 1.2, rng)]
    if compared:
        first, aspect = rng.integers(40, size=300), rng.integers(3, size=300)
        second = (first + rng.integers(1, 40, 300)) % 40
        lost = rng.logistic(size=300) > 2 * (truth[first, aspect] - truth[second, aspect])
        mask, priors = label_mask(aspect, lost * 1, 3), Priors(sensitivity=dist.LogNormal(0, 1))
        terms.append(ComparisonTerm.of(first, second, mask, priors=priors))
    corpus = Corpus(own.Following(entities=40, columns=3), tuple(terms))
    # A chain of 1,500 draws can itself misjudge the worst of these 120 spreads by 30%.
    quick, exact = (
        run_engine(corpus, None, Method(engine, cp.Effort(draws=8000, chains=1)), 0).draws
        for engine in ("svi", "nuts")
    )
    np.testing.assert_allclose(quick["follow"][0].mean(0), exact["follow"][0].mean(0), atol=0.08)
    ours, theirs = (d["score"][0] - d["score"][0].mean(1, keepdims=True) for d in (quick, exact))
    assert (np.abs(ours.mean(0) - theirs.mean(0)) / theirs.std(0)).max() < 0.5
    assert np.abs(np.log(ours.std(0) / theirs.std(0))).max() < np.log(1.3)


def test_a_part_cannot_take_the_saved_name_of_one_of_ours():
    with pytest.raises(InputError, match="'comparison' is ComparisonTerm's"):
        type("Mine", (Record,), {"kind": "comparison"})
