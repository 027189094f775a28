"""Logistic regression against scikit-learn and a known truth."""

import numpy as np
from scipy.special import expit
from sklearn.linear_model import LogisticRegression

from compare_ppl.readers.logistic import Block, learn


def draw(scale, rows=800, features=40):
    rng = np.random.default_rng(0)
    matrix = rng.normal(size=(rows, features)).astype("f4")
    return matrix, rng.random(rows) < expit(matrix @ rng.normal(0, scale, features)), rng


def test_weights_equal_scikit_learns():
    matrix, label, rng = draw(0.3)
    (weights,), _ = learn([Block(matrix, 1.0)], np.zeros(800), label, rng)
    peer = LogisticRegression(fit_intercept=False, tol=1e-8).fit(matrix, label)
    np.testing.assert_allclose(weights, peer.coef_[0], atol=0.01)


def test_cross_validation_widens_a_prior_that_is_too_tight():
    matrix, label, rng = draw(0.5)
    (fixed,), _ = learn([Block(matrix, 0.03)], np.zeros(800), label, rng)
    (tuned,), _ = learn([Block(matrix, 0.03, tuned=True)], np.zeros(800), label, rng)
    assert fixed.std() < 0.1
    assert 0.3 < tuned.std() < 0.7


def test_held_out_logits_do_not_see_their_own_labels():
    matrix, label, rng = draw(0.0, rows=200, features=400)
    (weights,), held_out = learn([Block(matrix, 1.0)], np.zeros(200), label, rng)
    assert ((matrix @ weights > 0) == label).mean() > 0.95
    assert ((held_out > 0) == label).mean() < 0.62
