import jax
import numpy as np
import numpyro
import numpyro.distributions as dist
import pytest
from scipy import sparse
from scipy.special import expit

from compare_ppl.goodgrief import UNRATED, ordinal
from compare_ppl.goodgrief.mode import find_mode
from compare_ppl.goodgrief.ordinal_fit import medians
from compare_ppl.rating import OrdinalRater

UNORDERED = np.float32([[-1, 0, 0.5, -1], [0.3, 0.2, 9, 9]])
LEVELS = np.array([5, 3])


def test_the_likelihood_is_numpyros_ordered_logistic():
    edges = ordinal.level_edges(UNORDERED, LEVELS)
    locations = np.float32([[0.4, -1], [2, 0], [-3, 1.5]])
    ranks = np.array([[0, 2], [4, 1], [2, UNRATED]])
    found = ordinal.log_likelihood(locations, edges, ranks)
    thresholds = [np.cumsum([-1, 1, np.exp(0.5), np.exp(-1)]), np.cumsum([0.3, np.exp(0.2)])]
    for (review, aspect), rank in np.ndenumerate(ranks):
        peer = dist.OrderedLogistic(locations[review, aspect], thresholds[aspect])
        expected = 0 if rank == UNRATED else float(peer.log_prob(rank))
        assert float(found[review, aspect]) == pytest.approx(expected, abs=1e-5)


def test_gradients_stay_finite_in_the_tails_and_at_blanks():
    def total(locations, unordered):
        edges = ordinal.level_edges(unordered, LEVELS)
        return ordinal.log_likelihood(locations, edges, np.array([[2, 0], [4, UNRATED]])).sum()

    slopes = jax.jit(jax.grad(total, (0, 1)))(np.float32([[500, 500], [-500, 0]]), UNORDERED)
    assert slopes[0].tolist() == [[-1, -1], [1, 0]]
    assert np.isfinite(slopes[1]).all()


def test_the_two_probabilities_of_unanimity_by_hand():
    # One draw u gives equal ranks in [0, 0.2), [0.5, 0.6) and [0.7, 1). Two draws give them with
    # probability 0.2·0.5 + 0.5·0.1 + 0.3·0.4. The third aspect is not rated.
    below = np.array([[[0, 0.2, 0.7, 1], [0, 0.5, 0.6, 1], [0, 0.9, 0.95, 1]]])
    rated = np.array([[[True], [True], [False]]])
    evidence = ordinal.agreement_evidence(np.zeros((1, 6)), below, rated)
    np.testing.assert_allclose(np.exp(evidence[0, -2:]), [0.6, 0.27], rtol=1e-6)


def test_the_median_has_the_least_expected_rank_loss():
    probabilities = np.random.default_rng(0).dirichlet(np.full(6, 0.5), 200)
    expected_loss = probabilities @ np.abs(np.subtract.outer(np.arange(6), np.arange(6)))
    below = np.pad(probabilities.cumsum(axis=1), ((0, 0), (1, 0)))
    np.testing.assert_array_equal(medians(below), expected_loss.argmin(axis=1))


def test_the_mode_of_a_linear_model_is_ridge_regression():
    def model(x, y):
        weights = numpyro.sample("weights", dist.Normal(0, 0.5).expand([5]).to_event())
        numpyro.sample("y", dist.Normal(x @ weights), obs=y)

    x, y = np.random.default_rng(0).normal(size=(30, 5)), np.arange(30) / 10
    found = find_mode(model, (x, y), {"weights": ((5,), 0.3)}, tolerance=1e-6)
    ridge = np.linalg.solve(x.T @ x + 4 * np.eye(5), x.T @ y)
    np.testing.assert_allclose(found["weights"], ridge, atol=2e-3)


@pytest.fixture(scope="module")
def simulated():
    """A rater, and new reviews with their true probabilities. Feature 0 says "all alike"."""
    random = np.random.default_rng(0)
    x = (random.random((5000, 400)) < 0.05).astype(float)
    x[:, 0] = alike = random.random(5000) < 0.5
    shared = random.normal(size=(400, 1)) * (np.arange(400) % 5 == 1)[:, None]
    own = np.zeros((400, 3))
    own[2, 1] = -3
    locations, thresholds = x @ (shared + own), np.array([-2.5, -1, 0.5, 2])
    noise = random.logistic(size=(5000, 3))
    noise[alike] = noise[alike, :1]
    stars = 1 + np.searchsorted(thresholds, locations + noise)
    truth = np.diff(expit(thresholds - locations[..., None]), prepend=0, append=1)
    rater = OrdinalRater().fit(sparse.csr_array(x[:2000]), stars[:2000])
    return rater, x[2000:], stars[2000:], truth[2000:]


def test_probabilities_are_near_the_truth_and_calibrated(simulated):
    rater, x, stars, truth = simulated
    found = np.stack(rater.predict_proba(x), axis=1)
    assert np.abs(found - truth).mean() < 0.4 * np.abs(truth.mean(axis=0) - truth).mean()
    confidence, hit = found.max(axis=2).ravel(), (found.argmax(axis=2) + 1 == stars).ravel()
    assert (
        np.abs(np.bincount((confidence * 10).astype(int), hit - confidence)).sum() < 0.05 * hit.size
    )


def test_agreement_depends_on_the_text(simulated):
    rater, x, stars, _ = simulated
    found, unanimous = rater.predict_agreement(x), np.ptp(stars, axis=1) == 0
    alike = x[:, 0] == 1
    assert found[alike].mean() > found[~alike].mean() + 0.4
    assert found.mean() == pytest.approx(unanimous.mean(), abs=0.04)


def test_a_feature_of_one_aspect_explains_that_aspect_alone(simulated):
    rater, x, *_ = simulated
    explained = rater.explain(x[x[:, 2] == 1], phrases=1)
    first = explained["lowered_by"].str[0].eq(2).groupby(explained["aspect"]).mean()
    assert first["aspect_1"] > 0.8
    assert first["aspect_0"] < 0.3


def test_text_that_says_nothing_gives_the_base_rates_not_overconfidence():
    random = np.random.default_rng(0)
    x = sparse.csr_array((random.random((2300, 400)) < 0.05).astype(float))
    rater = OrdinalRater().fit(x[:2000], random.integers(1, 6, (2000, 3)))
    assert np.abs(np.array(rater.predict_proba(x[2000:])) - 0.2).mean() < 0.02
    assert rater.predict_agreement(x[2000:]).mean() == pytest.approx(1 / 25, abs=0.015)
