"""The stars and opinion terms against SciPy and NumPyro, and their fit against a known truth."""

import jax
import numpy as np
import numpyro.distributions as dist
import pytest
from scipy import stats
from scipy.special import logit

from compare_ppl.inference import svi
from compare_ppl.inference.plan import Plan
from compare_ppl.inference.posterior import Effort
from compare_ppl.modelling.following import _Following
from compare_ppl.modelling.opinions import NOISE, OpinionTerm, in_score_units, noise_covariance
from compare_ppl.modelling.reviews import review_corpus
from compare_ppl.modelling.stars import SLOPE, StarTerm
from compare_ppl.progress import silent
from compare_ppl.readers.evidence import Reviews

SHARES = np.array([0.1, 0.25, 0.65])
STAR_VALUES = np.array([-2.0, -0.5, 0.8])
COVARIANCE = 0.6 * np.eye(4) + np.outer([0.9, 0.8, 0.6, 0.3], [0.9, 0.8, 0.6, 0.3])


def some_sites(seed):
    rng = np.random.default_rng(seed)
    return {
        "score": rng.normal(size=(4, 3)),
        "star_shares": SHARES,
        "baseline": rng.normal(size=3),
        "tone_gain": 0.8,
        "tone_bias_spread": 0.3,
        "tone_bias": rng.normal(size=4),
    }


def star_chances(sites):
    ordered = dist.OrderedLogistic(SLOPE * sites["score"][:, 0], logit(SHARES.cumsum()[:-1]))
    return np.asarray(ordered.probs, float)


@pytest.fixture
def stars():
    rng = np.random.default_rng(0)
    return StarTerm.of(rng.integers(4, size=60), rng.choice([1, 3.5, 5], 60))


@pytest.fixture
def channels():
    rng = np.random.default_rng(1)
    values = rng.normal(size=(60, 4))
    values[:, :3][rng.random((60, 3)) < 0.3] = np.nan
    return values


@pytest.fixture
def opinions(channels):
    return OpinionTerm.of(np.arange(60) % 4, channels, COVARIANCE, STAR_VALUES)


def test_stars_are_ordered_logistic(stars):
    sites = some_sites(0)
    expected = np.log(star_chances(sites)[stars.entity, stars.level])
    np.testing.assert_allclose(stars.log_likelihood(sites), expected, atol=1e-4)


def test_voices_are_gaussian_given_the_stars(opinions, channels):
    sites = some_sites(0)
    mean = np.column_stack([star_chances(sites) @ STAR_VALUES, sites["score"] + sites["baseline"]])
    mean[:, 1] += -0.2 * sites["score"][:, 0] + 0.3 * sites["tone_bias"]
    expected = []
    for row, values in enumerate(channels):
        has, centre = ~np.isnan(values), mean[row % 4]
        joint = stats.multivariate_normal(centre[has], COVARIANCE[has][:, has]).logpdf(values[has])
        given = stats.norm(centre[0], COVARIANCE[0, 0] ** 0.5).logpdf(values[0]) if has[0] else 0
        expected.append(joint - given)
    np.testing.assert_allclose(opinions.log_likelihood(sites), expected, atol=1e-3)


@pytest.mark.parametrize("name", ["stars", "opinions"])
def test_merged_rows_give_the_same_density_up_to_a_constant(name, request):
    term = request.getfixturevalue(name)
    merged = term.for_jax(padded=True)
    assert np.count_nonzero(merged.weight) < term.rows

    def change(one):
        return one.weight @ (one.log_likelihood(some_sites(1)) - one.log_likelihood(some_sites(2)))

    assert change(merged) == pytest.approx(change(term), abs=1e-2)


def test_simulated_stars_follow_the_likelihood():
    term, sites = StarTerm.of(np.zeros(9000, int), np.arange(9000) % 3), some_sites(0)
    drawn = term.simulate(sites, np.random.default_rng(0)).astype(int)
    np.testing.assert_allclose(np.bincount(drawn) / 9000, star_chances(sites)[0], atol=0.02)


def test_simulated_voices_follow_the_conditional_gaussian():
    sites, channels = some_sites(0), np.tile([0.8, np.nan, 0, 0], (20_000, 1))
    term = OpinionTerm.of(np.zeros(20_000, int), channels, COVARIANCE, STAR_VALUES)
    drawn = term.simulate(sites, np.random.default_rng(0))
    slope = COVARIANCE[2:, 0] / COVARIANCE[0, 0]
    surprise = 0.8 - star_chances(sites)[0] @ STAR_VALUES
    mean = sites["score"][0, 1:] + sites["baseline"][1:] + slope * surprise
    assert drawn.mean() == pytest.approx(mean.mean(), abs=0.02)
    left = COVARIANCE[2:, 2:] - np.outer(slope, COVARIANCE[0, 2:])
    assert drawn.var() == pytest.approx(left.mean(), rel=0.04)


def test_aspects_follow_the_overall_score_as_one_gaussian():
    following, spread = np.array([0, 0.9, -0.2]), np.array([0.5, 0.2, 0.4])
    root = (np.eye(3) + np.outer(following, [1, 0, 0])) * spread
    prior = _Following(following, spread)
    drawn = np.asarray(prior.sample(jax.random.key(0), (20_000,)))
    np.testing.assert_allclose(np.cov(drawn.T), root @ root.T, atol=0.01)
    expected = stats.multivariate_normal(cov=root @ root.T).logpdf(drawn[:5])
    np.testing.assert_allclose(prior.log_prob(drawn[:5]), expected, atol=1e-4)


def test_the_noise_is_measured_within_products():
    rng = np.random.default_rng(0)
    entity = np.arange(12_000) // 4
    values = rng.multivariate_normal(np.zeros(4), COVARIANCE, 12_000)
    values += rng.normal(size=(3000, 4))[entity]
    np.testing.assert_allclose(noise_covariance(entity, values), COVARIANCE, atol=0.06)
    scaled = in_score_units(entity, 7 * values + 3, np.ones(4))
    np.testing.assert_allclose(np.diag(noise_covariance(entity, scaled)), NOISE**2, rtol=0.01)


def test_the_fit_learns_how_aspects_follow_and_covers_the_truth():
    rng, entities = np.random.default_rng(0), 200
    following, spread = np.array([0.9, 0.0]), np.array([0.15, 0.4])
    overall = 0.6 * rng.standard_normal((entities, 1))
    score = np.hstack([overall, following * overall + spread * rng.standard_normal((entities, 2))])
    entity = np.arange(entities).repeat(rng.integers(5, 50, entities))
    mood = rng.logistic(size=len(entity))
    stars = np.digitize(SLOPE * score[entity, 0] + mood, [-2.5, -1.5, -0.5, 1]).astype(float)
    voices = score[entity, 1:] + 0.4 * mood[:, None] + 0.86 * rng.standard_normal((len(entity), 2))
    channels = np.column_stack([stars - stars.mean(), np.full(len(stars), np.nan), voices])

    corpus = review_corpus(
        Reviews(None, entity, None, stars, channels, np.ones(len(stars))), entities
    )
    draws = {k: v[0] for k, v in svi.fit(Plan.of(corpus), Effort(), 0, silent).draws.items()}

    # The standard error is up to 0.055, and the prior pulls by up to 0.06.
    np.testing.assert_allclose(draws["following"].mean(axis=0), following, atol=0.17)
    np.testing.assert_allclose(draws["aspect_spread"].mean(axis=0), spread, atol=0.06)
    assert draws["score_scale"].mean() == pytest.approx(0.6, abs=0.07)
    centred = draws["score"] - draws["score"].mean(axis=1, keepdims=True)
    low, high = np.quantile(centred, [0.05, 0.95], axis=0)
    truth = score - score.mean(axis=0)
    assert 0.86 < np.mean((low < truth) & (truth < high)) < 0.94
