import jax
import numpy as np
import pytest
from numpyro.infer.util import log_density
from scipy import integrate, stats

from compare_ppl.modelling.shares import Shares

SHARES = Shares.of([[0, 3], [40, 388], [1, 1], [0, 0]], [12, 1922, 1, 0])


def test_a_share_is_the_count_over_the_reviews():
    np.testing.assert_allclose(SHARES.share[:3], [[0, 0.25], [40 / 1922, 388 / 1922], [1, 1]])
    table = SHARES.columns()
    assert table["share_low"][0] == 0
    assert table["share_high"][4] == 1
    assert all(np.isnan(column[6:]).all() for column in table.values())


@pytest.mark.parametrize("cell", [(0, 1), (1, 0), (1, 1)])
def test_the_interval_is_that_of_the_declared_model(cell):
    one, grid = SHARES[cell], np.linspace(0, 1, 20_001)[1:-1]
    density = np.exp(jax.vmap(lambda p: log_density(one.model, (), {}, {"share": p})[0])(grid))
    ends = np.interp([0.025, 0.975], density.cumsum() / density.sum(), grid)
    np.testing.assert_allclose(one.interval(), ends, atol=2e-4)


def test_rivals_are_all_the_other_reviews():
    np.testing.assert_allclose(SHARES.rivals().share[0], [41 / 1923, 389 / 1923])
    assert np.isnan(SHARES[:1].rivals().share).all()


def test_exceeds_agrees_with_integration():
    counts = [(0, 0), (0, 5), (0, 900), (1, 1), (3, 12), (2.5, 40), (388, 1922), (2e5, 1e6)]
    shares = Shares.of(*np.transpose(counts))
    betas = [stats.beta(k + 0.5, n - k + 0.5) for k, n in counts]
    quantiles = np.linspace(0, 1, 4001)
    expected = [
        [integrate.trapezoid(b.cdf(a.ppf(quantiles)), quantiles) for b in betas] for a in betas
    ]
    np.testing.assert_allclose(shares[:, None].exceeds(shares[None]), expected, atol=1e-3)
