"""The shared regressions against scikit-learn's and NumPyro's."""

import jax
import numpy as np
import numpyro.distributions as dist
import pytest
from scipy import sparse
from sklearn.linear_model import LogisticRegression, Ridge

from compare_ppl.regression import FAR, log_ordered_logistic, logistic, ordinal, ridge

RNG = np.random.default_rng(0)
FEATURES = (RNG.normal(size=(300, 6)) * (RNG.random((300, 6)) < 0.5)).astype("f4")
NOISY = FEATURES @ RNG.normal(size=6) + RNG.logistic(size=300)
WEIGHT = RNG.uniform(0, 2, (300, 2))
FORMS = pytest.mark.parametrize("form", [np.asarray, sparse.csr_array])


@FORMS
def test_ridge_fits_each_fold_as_scikit_learn_does(form):
    found = ridge(form(FEATURES), NOISY[:, None], WEIGHT, 3.0, tolerance=1e-5)
    for weights, fold in zip(found.T, WEIGHT.T, strict=True):
        peer = Ridge(3.0, fit_intercept=False).fit(FEATURES, NOISY, fold)
        np.testing.assert_allclose(weights, peer.coef_, atol=1e-3)


@FORMS
def test_logistic_is_scikit_learns_on_scaled_blocks(form):
    blocks, scale = [form(FEATURES[:, :2]), form(FEATURES[:, 2:])], np.repeat([0.2, 1], [2, 4])
    found = logistic(blocks, NOISY > 0, [0.2, 1], weight=WEIGHT[:, 0])
    peer = LogisticRegression(fit_intercept=False).fit(FEATURES * scale, NOISY > 0, WEIGHT[:, 0])
    np.testing.assert_allclose(np.concatenate(found), peer.coef_[0] * scale, atol=0.02)


@FORMS
@pytest.mark.parametrize("cuts", [[0], [-2, 0, 0.5, 2]])
def test_ordinal_has_the_mode_and_curvature_of_numpyros_density(form, cuts):
    level = np.searchsorted(cuts, NOISY)
    fit = ordinal(form(FEATURES), level, 0.7, WEIGHT[:, 0])

    def energy(point):
        rows = dist.OrderedLogistic(FEATURES @ point[:6], point[6:]).log_prob(level)
        return -WEIGHT[:, 0] @ rows - dist.Normal(0, 0.7).log_prob(point[:6]).sum()

    point = np.append(fit.weights, fit.thresholds)
    slope, bend = jax.jit(lambda at: (jax.grad(energy)(at), jax.hessian(energy)(at)))(point)
    np.testing.assert_allclose(slope, 0, atol=0.02)
    np.testing.assert_allclose(fit.covariance, np.linalg.inv(bend), atol=1e-4)


def test_the_ordered_logistic_is_exact_far_out_in_a_tail():
    assert log_ordered_logistic(np.float32([60]), -FAR, 0) == pytest.approx(-60)
