"""The quick forms against brute force, and against NUTS on the declared term."""

from itertools import product

import jax
import numpy as np
import numpyro
import pytest
from numpyro.infer import MCMC, NUTS
from scipy.special import logsumexp, softmax
from scipy.stats import multivariate_normal

from compare_ppl.trends import dated_reviews
from compare_ppl.trends.cells import Cells
from compare_ppl.trends.effects import posterior
from compare_ppl.trends.fitting import fit_paths
from compare_ppl.trends.own import Motion, log_evidence, smooth
from compare_ppl.trends.pooling import pool_at
from compare_ppl.trends.shared import shared_likelihood

FLAT = 1e4


def conditioned(prior, mean, precision):
    """A Gaussian's posterior mean and covariance, and the log density of what was seen."""
    seen = precision > 0
    total = prior[np.ix_(seen, seen)] + np.diag(1 / precision[seen])
    gain = np.linalg.solve(total, prior[seen]).T
    density = multivariate_normal(cov=total).logpdf(mean[seen])
    return gain @ mean[seen], prior - gain @ prior[seen], density


def walk(steps):
    places = np.arange(len(steps))
    return FLAT + np.cumsum(steps)[np.minimum.outer(places, places)]


def over_all_breaks(mean, precision, drift, rate, jump):
    breaks = np.array([(0, *each) for each in product((0, 1), repeat=len(mean) - 1)])
    fits = [conditioned(walk(drift**2 + jump**2 * each), mean, precision) for each in breaks]
    joint = [fit[2] for fit in fits] + np.log(np.where(breaks, rate, 1 - rate))[:, 1:].sum(axis=1)
    weight, means = softmax(joint), np.array([fit[0] for fit in fits])
    centre = weight @ means
    variance = weight @ ([np.diag(fit[1]) for fit in fits] + (means - centre) ** 2)
    return centre, variance, weight @ breaks, logsumexp(joint)


def random_cells(rng, periods, products, step=0.0):
    count = rng.choice([0, 3, 12, 60], (periods, products), p=[0.15, 0.25, 0.4, 0.2])
    count[0] += 2
    mean = step * (np.arange(periods) >= periods // 2)[:, None]
    return Cells(count, mean + rng.normal(size=count.shape) / np.sqrt(count.clip(1)), count * 1.0)


@pytest.mark.parametrize("step", [0, 0.6, 2])
def test_breaks_are_summed_out_as_by_enumeration(step):
    cells = random_cells(np.random.default_rng(1), 8, 4, step)
    motion, livelier = Motion(np.full(4, 0.06), 0.05, 0.7), Motion(np.full(4, 0.2), 0.2, 0.7)
    own = smooth(cells, motion)
    gain = log_evidence(cells, livelier) - log_evidence(cells, motion)
    for one in range(4):
        data = cells.mean[:, one], cells.precision[:, one]
        mean, variance, p_break, evidence = over_all_breaks(*data, 0.06, 0.05, 0.7)
        assert np.abs((own.mean[:, one] - mean) / np.sqrt(variance)).max() < 0.1
        np.testing.assert_allclose(own.variance[:, one], variance, rtol=0.12)
        np.testing.assert_allclose(own.p_break[:, one], p_break, atol=0.03)
        exact_gain = over_all_breaks(*data, 0.2, 0.2, 0.7)[3] - evidence
        assert gain[one] == pytest.approx(exact_gain, abs=0.05)


def test_the_shared_path_is_that_of_one_large_gaussian():
    rng = np.random.default_rng(2)
    cells, steps = random_cells(rng, 6, 3, 0.5), rng.uniform(0.01, 0.3, (6, 3))
    root = 0.3 * np.tri(6)
    found = posterior(shared_likelihood(cells, steps), root)

    own = np.zeros((24, 24))  # the shared path, then each product's level
    for one in range(3):
        own[6 * one + 6 : 6 * one + 12, 6 * one + 6 : 6 * one + 12] = walk(steps[:, one])
    data = [np.r_[np.zeros(6), values.T.ravel()] for values in (cells.mean, cells.precision)]
    mean, covariance, density = conditioned(own + np.tile(root @ root.T, (4, 4)), *data)
    np.testing.assert_allclose(found.mean, mean[:6], atol=1e-4)
    np.testing.assert_allclose(found.covariance, covariance[:6, :6], atol=1e-4)
    assert found.log_evidence == pytest.approx(density - conditioned(own, *data)[2], abs=1e-3)


def test_segments_are_pooled_as_in_one_large_gaussian():
    rng = np.random.default_rng(3)
    entity, segment = np.nonzero(rng.random((6, 4)) < 0.85)
    precision = rng.choice([1.0, 8, 50], len(entity))
    mean = np.array([1, 0, -1, 0.3])[segment] + rng.normal(size=len(entity)) / np.sqrt(precision)
    same = entity[:, None] == entity
    centring = np.eye(len(entity)) - same * precision / (same @ precision)[:, None]
    mean, gaps = centring @ mean, []
    for scale in (0.1, 0.4):
        found, evidence = pool_at(scale, mean, precision, entity, segment, 1.0)
        shared = (found.shared.root @ found.shared.root.T)[np.ix_(segment, segment)]
        prior = FLAT * same + shared + scale**2 * np.eye(len(entity))
        level, covariance, density = conditioned(prior, mean, precision)
        assert found.shared.exists
        np.testing.assert_allclose(found.mean, centring @ level, atol=1e-4)
        variance = np.diag(centring @ covariance @ centring.T)
        np.testing.assert_allclose(found.variance, variance, atol=1e-4)
        gaps.append(evidence - density)
    assert gaps[0] == pytest.approx(gaps[1], abs=1e-3)


@pytest.mark.slow
def test_the_quick_fit_agrees_with_nuts_on_the_declared_term():
    rng = np.random.default_rng(4)
    entity, month = rng.integers(0, 6, 1500), rng.integers(0, 8, 1500)
    truth = 0.6 * np.sin(month / 2) - 0.9 * (entity == 0) * (month >= 5)
    signal = (truth + rng.normal(size=1500))[:, None]
    dates = (600 + month).astype("datetime64[M]").astype("datetime64[D]")
    dated = dated_reviews(signal, entity, dates, 6, "month")
    quick = fit_paths(dated.cells(dated.columns[0]), dated.calendar.season, dated.unit)

    def model(term):
        sites = {"score": numpyro.deterministic("score", jax.numpy.zeros((6, 1)))}
        term.declare(sites | term.sample(sites))

    kernel = NUTS(model, target_accept_prob=0.9)
    sampler = MCMC(kernel, num_warmup=400, num_samples=800, progress_bar=False)
    sampler.run(jax.random.key(0), jax.device_put(dated.term()))
    draws = np.asarray(sampler.get_samples()["path"][..., 0])
    error = (quick.mean - draws.mean(axis=0)) / draws.std(axis=0)
    ratio = np.sqrt(quick.variance) / draws.std(axis=0)
    assert np.sqrt(np.mean(error**2)) < 0.25
    assert 0.8 < np.median(ratio) < 1.2
    assert np.all((ratio > 0.7) & (ratio < 1.3))
