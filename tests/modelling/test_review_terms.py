"""The stars and opinion terms against SciPy and NumPyro, and their fit against a known truth."""

import jax
import numpy as np
import numpyro.distributions as dist
import pytest
from scipy import optimize, stats
from scipy.special import logit

from compare_ppl.inference import conditional, svi
from compare_ppl.inference.plan import Plan
from compare_ppl.inference.posterior import Effort
from compare_ppl.modelling.following import _Following
from compare_ppl.modelling.opinions import NOISE, OpinionTerm, in_score_units
from compare_ppl.modelling.reviews import review_corpus
from compare_ppl.modelling.stars import SLOPE, StarTerm, star_surprises
from compare_ppl.progress import silent
from compare_ppl.readers.evidence import Reviews

SHARES = np.array([0.1, 0.25, 0.65])


def some_sites(seed):
    rng = np.random.default_rng(seed)
    return {
        "score": rng.normal(size=(4, 3)),
        "star_shares": SHARES,
        "baseline": rng.normal(size=3),
        "noise": rng.uniform(0.6, 1.5, 3),
        "mood": rng.uniform(size=2),
    }


def star_chances(sites):
    ordered = dist.OrderedLogistic(SLOPE * sites["score"][:, 0], logit(SHARES.cumsum()[:-1]))
    return np.asarray(ordered.probs, float)


def reviews_of(entity, stars, tone, mentions, precision=1.0, weight=1.0):
    channels = np.column_stack([stars - np.nanmean(stars), tone, mentions])
    precision, weight = precision * ~np.isnan(mentions), weight * np.ones(len(entity))
    return Reviews(None, entity, None, stars, channels, precision, weight)


@pytest.fixture
def reviews():
    rng = np.random.default_rng(1)
    values = np.where(rng.random((60, 3)) < 0.3, np.nan, rng.normal(size=(60, 3)))
    values[:, 0] = rng.normal(size=60)
    stars = np.where(np.isnan(values[:, 1]), np.nan, rng.choice([1, 3.5, 5], 60))
    weights = rng.uniform(0.3, 2, (60, 2)), rng.uniform(0.2, 1, 60)
    return reviews_of(np.arange(60) % 4, stars, values[:, 0], values[:, 1:], *weights)


@pytest.fixture
def stars(reviews):
    rated = ~np.isnan(reviews.stars)
    return StarTerm.of(reviews.product[rated], reviews.stars[rated], reviews.weight[rated])


@pytest.fixture
def opinions(reviews, stars):
    return OpinionTerm.of(reviews, 4, stars.counts(4))


def test_stars_are_ordered_logistic(stars):
    sites = some_sites(0)
    expected = np.log(star_chances(sites)[stars.entity, stars.level])
    np.testing.assert_allclose(stars.log_likelihood(sites), expected, atol=1e-4)


def test_surprises_cancel_at_the_score_that_suits_the_stars():
    counts = np.array([3, 20, 9])

    def sites(score):
        return {"score": np.full((1, 1), score), "star_shares": SHARES}

    best = optimize.minimize_scalar(
        lambda score: -counts @ np.log(star_chances(sites(score))[0]), bounds=(-3, 3)
    )
    assert star_surprises(sites(best.x))[0] @ counts == pytest.approx(0, abs=0.1)
    assert star_surprises(sites(best.x - 0.5))[0] @ counts > 5


def test_only_what_a_review_says_is_in_its_likelihood(opinions, reviews):
    sites, expected = some_sites(0), []
    score, baseline, noise, chances = (
        sites["score"],
        sites["baseline"],
        sites["noise"],
        star_chances(sites),
    )
    surprise = (reviews.channels[:, 1] - baseline[0]) / noise[0] - score[reviews.product, 0]
    for row in np.flatnonzero(~np.isnan(reviews.stars)):
        own, level = chances[row % 4], [1, 3.5, 5].index(reviews.stars[row])
        surprise[row] = NOISE * 3**0.5 * (own[:level].sum() - own[level + 1 :].sum())
    for row, (rated, tone, *mentions) in enumerate(reviews.channels):
        luck = np.average(surprise[row % 4 :: 4], weights=reviews.weight[row % 4 :: 4])
        whole, own = reviews.signal[row % 4 :: 4, 0], slice(row % 4, None, 4)
        said = (
            reviews.weight[own, None] * reviews.precision[own] * ~np.isnan(reviews.signal[own, 1:])
        )
        tilt = 0.3 * (whole - whole.mean()) @ said / said.sum(axis=0)
        mean = baseline + noise * (score[row % 4] + np.append(0, sites["mood"] * (luck + tilt)))
        values = np.array([tone if np.isnan(rated) else np.nan, *mentions])
        said = ~np.isnan(values)
        spread = NOISE * noise[said] / np.append(1, reviews.precision[row])[said] ** 0.5
        expected.append(stats.norm(mean[said], spread).logpdf(values[said]).sum())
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


def test_simulated_mentions_follow_the_likelihood(opinions):
    sites, rng = some_sites(0), np.random.default_rng(0)
    drawn = np.array([opinions.simulate(sites, rng) for _ in range(200)])
    assert (np.isnan(drawn) == np.isnan(opinions.observed())).all()
    mean, spread = opinions.moments(sites)
    standard = (drawn - mean) / spread * opinions.precision**0.5
    assert stats.kstest(standard[~np.isnan(standard)], "norm").pvalue > 0.01


def test_aspects_follow_the_overall_score_as_one_gaussian():
    following, spread = np.array([0, 0.9, -0.2]), np.array([0.5, 0.2, 0.4])
    root = (np.eye(3) + np.outer(following, [1, 0, 0])) * spread
    prior = _Following(following, spread)
    drawn = np.asarray(prior.sample(jax.random.key(0), (20_000,)))
    np.testing.assert_allclose(np.cov(drawn.T), root @ root.T, atol=0.01)
    expected = stats.multivariate_normal(cov=root @ root.T).logpdf(drawn[:5])
    np.testing.assert_allclose(prior.log_prob(drawn[:5]), expected, atol=1e-4)


def test_the_unit_of_the_scores_is_the_noise_within_products():
    rng = np.random.default_rng(0)
    entity, noise = np.arange(12_000) // 4, rng.normal(size=12_000)
    scaled = in_score_units(entity, 7 * (noise + rng.normal(size=3000)[entity]) + 3, 1.0)
    assert np.diff(scaled)[::4].std() == pytest.approx(NOISE * 2**0.5, rel=0.03)


FOLLOWING, SPREAD = np.array([0.9, 0.0]), np.array([0.15, 0.4])


@pytest.fixture(scope="module")
def planted():
    """A corpus, its true scores, and the draws of `svi`."""
    rng, entities, following, spread = np.random.default_rng(0), 200, FOLLOWING, SPREAD
    overall = 0.6 * rng.standard_normal((entities, 1))
    score = np.hstack([overall, following * overall + spread * rng.standard_normal((entities, 2))])
    entity = np.arange(entities).repeat(rng.integers(5, 50, entities))
    mood = rng.logistic(size=len(entity))
    stars = np.digitize(SLOPE * score[entity, 0] + mood, [-2.5, -1.5, -0.5, 1]).astype(float)
    mentions = (
        score[entity, 1:] + 0.4 * mood[:, None] + 0.86 * rng.standard_normal((len(entity), 2))
    )
    mentions[rng.random(mentions.shape) < 0.4] = np.nan

    corpus = review_corpus(reviews_of(entity, stars, np.nan * stars, mentions), entities)
    return corpus, score, fitted(corpus)


def fitted(corpus):
    return {k: v[0] for k, v in svi.fit(Plan.of(corpus), Effort(), 0, silent).draws.items()}


def test_a_sample_of_the_products_teaches_what_all_of_them_do(planted, monkeypatch):
    corpus, _, whole = planted
    monkeypatch.setattr(svi, "SAMPLED_ENTITIES", 130)
    monkeypatch.setattr(conditional, "AT_ONCE", 2000)  # and each step is taken in parts
    ours, theirs = (d["score"] - d["score"].mean(1, keepdims=True) for d in (fitted(corpus), whole))
    gap = (ours.mean(axis=0) - theirs.mean(axis=0)) / theirs.std(axis=0)
    assert np.sqrt(np.mean(gap**2)) < 0.15
    np.testing.assert_allclose(ours.std(0).mean(0), theirs.std(0).mean(0), rtol=0.1)


def test_the_fit_learns_how_aspects_follow_and_covers_the_truth(planted):
    (_, score, draws), following, spread = planted, FOLLOWING, SPREAD
    # The standard error is up to 0.055, and the prior pulls by up to 0.06.
    np.testing.assert_allclose(draws["following"].mean(axis=0), following, atol=0.17)
    np.testing.assert_allclose(draws["aspect_spread"].mean(axis=0), spread, atol=0.06)
    assert draws["score_scale"].mean() == pytest.approx(0.6, abs=0.07)
    centred = draws["score"] - draws["score"].mean(axis=1, keepdims=True)
    low, high = np.quantile(centred, [0.05, 0.95], axis=0)
    truth = score - score.mean(axis=0)
    assert 0.86 < np.mean((low < truth) & (truth < high)) < 0.94
