"""Fisher information, Gaussian draws and pooling against dense algebra."""

from dataclasses import replace

import jax
import numpy as np
import pytest
from scipy import sparse
from scipy.special import expit

from compare_ppl.arrays import log_outcomes, normalise
from compare_ppl.inference import comparisons, linear
from compare_ppl.inference.target import shares_from_logits
from compare_ppl.modelling.corpus import plain_corpus
from compare_ppl.modelling.cues import CueModel
from compare_ppl.modelling.priors import Priors
from compare_ppl.ranking import pooling


@pytest.fixture
def case():
    rng = np.random.default_rng(0)
    first = rng.integers(6, size=40)
    second = (first + rng.integers(1, 6, size=40)) % 6
    evidence = log_outcomes(rng.normal(0, 2, (40, 2))) + rng.normal(size=(40, 2, 1))
    corpus = plain_corpus(first, second, evidence, entities=6, priors=Priors(sensitivity=1.5))
    return corpus, {
        "score": rng.normal(size=(6, 2)).astype("f4"),
        "aspect_share": np.array([0.4, 0.6], "f4"),
    }


def root_at(corpus, sites):
    roots = corpus.comparisons.fisher_root(sites)["score"], comparisons.prior_root(corpus)
    return sparse.vstack(roots, format="csr")


def test_precision_is_the_prior_plus_the_fisher_information_of_the_order(case):
    (corpus, sites), term = case, case[0].comparisons
    reading = normalise(term.evidence + np.log(sites["aspect_share"])[:, None])

    def agrees(score):
        win = jax.nn.sigmoid(1.5 * (score[term.first] - score[term.second]))
        return (reading[..., 0] * win + reading[..., 1] * (1 - win)).sum(axis=1)

    score = jax.numpy.asarray(sites["score"])
    p, slope = agrees(score), jax.jacobian(agrees)(score).reshape(40, -1)
    expected = slope.T @ (slope / (p * (1 - p))[:, None])
    expected += np.kron(np.eye(6), np.linalg.inv(corpus.score_covariance))

    root = root_at(corpus, sites)
    np.testing.assert_allclose((root.T @ root).toarray(), expected, atol=1e-4)


def test_information_about_a_meaning_is_that_of_the_order(case):
    term, sites = case[0].comparisons, case[1]
    rng = np.random.default_rng(1)
    cues, logit, meanings = (rng.normal(size=shape) for shape in ((40, 3), (40, 2), (3, 2)))
    win = expit(1.5 * (sites["score"][term.first] - sites["score"][term.second]))
    belief = np.exp(term.evidence) * np.stack([win, 1 - win], 2) * sites["aspect_share"][:, None]
    belief /= belief.sum(axis=(1, 2), keepdims=True)

    def agrees(meanings):
        reading = jax.nn.sigmoid(logit + cues @ meanings)
        return (belief[..., 0] * reading + belief[..., 1] * (1 - reading)).sum(axis=1)

    p, slope = agrees(meanings), jax.jacobian(agrees)(meanings)
    expected = (slope**2 / (p * (1 - p))[:, None, None]).sum(axis=0)
    words = CueModel(sparse.csr_array(cues), logit)
    found = words.information(term, sites | {"words": meanings})
    np.testing.assert_allclose(found, expected, rtol=1e-3)


def test_every_gradient_in_numpy_equals_autodiff(case):
    rng, sites = np.random.default_rng(2), case[1]
    owner = rng.integers(-1, 2, 40).astype("f4")
    cues = sparse.random_array((40, 3), density=0.6, rng=rng, dtype="f4")
    about = owner[:, None] * rng.dirichlet([1, 1], 40)
    term = replace(
        case[0].comparisons,
        words=CueModel(cues.tocsr(), rng.normal(size=(40, 2)), about),
        owner=owner,
        tally=rng.integers(3, size=(40, 2)) / 2,
        weight=rng.uniform(0.2, 2, 40),
    )
    sites |= {"words": rng.normal(size=(3, 2)), "owner_advantage": 0.7, "sensitivity": 1.3}
    declared = jax.device_put(term.for_jax(padded=False))
    total = jax.value_and_grad(lambda at: declared.weight @ declared.log_likelihood(at))
    value, expected = jax.jit(total)(sites)
    expected["sensitivity"] *= 1.3  # by its logarithm

    found, slopes = comparisons.gradient(term, sites, ["score", "words"])

    assert found == pytest.approx(float(value), rel=1e-5)
    assert set(slopes) == set(sites) - {"aspect_share"}
    for name, slope in slopes.items():
        np.testing.assert_allclose(slope, expected[name], atol=2e-4)


@pytest.mark.parametrize("dense_limit", [0, 1500])
def test_iterative_and_dense_draws_have_the_inverse_precision(case, dense_limit, monkeypatch):
    monkeypatch.setattr(linear, "DENSE_LIMIT", dense_limit)
    root = root_at(*case)
    precision = (root.T @ root).tocsr()
    expected = np.linalg.inv(precision.toarray())
    noise = linear.root_noise(root, 20_000, np.random.default_rng(1)).T
    error = np.sqrt(2 / 20_000) * expected.diagonal().max()
    np.testing.assert_allclose(np.cov(noise.T), expected, atol=4 * error)


@pytest.mark.parametrize("dense_limit", [0, 1500])
def test_overall_scale_is_the_least_squares_fit_to_every_comparison(case, dense_limit, monkeypatch):
    monkeypatch.setattr(linear, "DENSE_LIMIT", dense_limit)
    (corpus, sites), term = case, case[0].comparisons
    aspect = np.arange(40) % 2
    design = np.eye(6)[term.first] - np.eye(6)[term.second]
    leads = sites["score"][term.first, aspect] - sites["score"][term.second, aspect]
    expected = np.linalg.lstsq(design, leads)[0]
    found = pooling.overall_scores(corpus, sites["score"][None], np.eye(2)[aspect])
    np.testing.assert_allclose(found[0] - found.mean(), expected, atol=0.01)


def test_groups_are_numbered_by_size():
    groups = pooling.linked_groups(np.array([0, 2, 3]), np.array([1, 3, 4]), 6)
    assert groups.tolist() == [1, 1, 0, 0, 0, 2]


def test_shares_follow_numpyros_stick_breaking():
    from numpyro.distributions.transforms import StickBreakingTransform

    logits = np.random.default_rng(0).normal(size=(5, 3)).astype("f4")
    np.testing.assert_allclose(shares_from_logits(logits), StickBreakingTransform()(logits), 1e-4)


def test_log_outcomes_is_the_log_sigmoid_with_a_right_gradient_at_zero():
    logit = np.array([-30.0, -1.0, 0.0, 2.0])
    np.testing.assert_allclose(np.exp(log_outcomes(logit)), np.c_[expit(logit), expit(-logit)])
    assert jax.grad(lambda x: log_outcomes(x)[0])(0.0) == pytest.approx(0.5)
