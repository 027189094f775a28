"""The measures, against scikit-learn, SciPy and arithmetic."""

import numpy as np
import pytest
from scipy import stats
from sklearn import metrics as peer
from sklearn.calibration import calibration_curve

from compare_ppl import InputError
from compare_ppl.evaluation import metrics, randomization_test


def test_a_dead_heat_counts_half():
    assert metrics.agreement(np.array([0.2, -3, 0, 1e-14])).tolist() == [1, 0, 0.5, 0.5]


def test_log_loss_and_calibration_match_scikit_learn():
    rng = np.random.default_rng(0)
    probability = rng.random(500)
    happened = rng.random(500) < probability**2
    losses = metrics.log_losses(np.where(happened, probability, 1 - probability))
    assert losses.mean() == pytest.approx(peer.log_loss(happened, probability))
    observed, predicted = calibration_curve(happened, probability, n_bins=10, strategy="uniform")
    table = metrics.calibration(probability, happened)
    np.testing.assert_allclose(table[["observed", "predicted"]].T, [observed, predicted])


def test_certainty_has_a_bin_and_a_finite_loss():
    probability, happened = np.array([1, 1, 0.95, 0]), np.array([True, False, True, False])
    assert metrics.calibration(probability, happened)["count"].tolist() == [1, 3]
    assert metrics.calibration_error(probability, happened) == pytest.approx(0.95 / 4)
    assert np.isfinite(metrics.log_losses(probability)).all()


def test_purity_ignores_the_clusters_names():
    truth, cluster = np.array([0, 0, 0, 1, 1, 1]), np.array([1, 1, 0, 0, 0, 0])
    assert metrics.purity(truth, cluster) == metrics.purity(truth, 1 - cluster) == 5 / 6


def test_randomization_test_is_exact_for_few_pairs():
    one, other = np.random.default_rng(2).normal([[0.5], [0]], size=(2, 10))
    exact = stats.permutation_test(
        (one - other,), np.mean, permutation_type="samples", n_resamples=np.inf
    )
    assert randomization_test(one, other) == pytest.approx(exact.pvalue)
    assert randomization_test(one, one) == 1


def test_randomization_test_on_right_and_wrong_is_the_sign_test():
    one, other = np.repeat([[1, 0, 1], [0, 1, 1]], [40, 26, 300], axis=1)
    assert randomization_test(one, other) == pytest.approx(
        stats.binomtest(40, 66).pvalue, abs=0.015
    )


@pytest.mark.parametrize("other", [[1, 2], [1, 2, np.nan]])
def test_randomization_test_refuses_unpaired_results(other):
    with pytest.raises(InputError, match="equally long"):
        randomization_test([1, 2, 3], other)
