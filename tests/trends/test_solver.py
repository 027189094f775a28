"""The quick solver against one large Gaussian, and against NUTS on the declared term."""

import jax
import numpy as np
import pandas as pd
import pytest
from numpyro.infer import MCMC, NUTS

from compare_ppl.trends import solver


def example(simulated, count=1500):
    """A shared wave, a break, a shifting mix of countries, harsh writers and undated reviews."""
    rng = np.random.default_rng(4)
    entity, month = rng.integers(0, 6, count), rng.integers(0, 8, count)
    month = np.where(entity == 1, month // 2, month)
    country = (rng.random(count) < 0.2 + 0.1 * entity * (month > 3)) + (rng.random(count) < 0.3) * 1
    writer = np.where(rng.random(count) < 0.3, rng.integers(0, 40, count), -1)
    truth = 0.6 * np.sin(month / 2) - 0.9 * (entity == 0) * (month >= 5) - 0.5 * (country == 1)
    truth += np.append(0.5 * rng.normal(size=40), 0)[writer]
    signal = np.column_stack([truth, truth / 2]) + rng.normal(size=(count, 2))
    signal[rng.random(count) < 0.6, 1] = np.nan
    month[::15] = -1
    traits = {"country": pd.Categorical(country)}
    return simulated(signal, entity, month, traits=traits, adjusted=("country",), writers=writer)


def test_at_given_scales_it_is_one_large_gaussian(simulated, monkeypatch):
    monkeypatch.setattr(solver, "_ROUNDS", 1)
    rng = np.random.default_rng(0)
    entity, month, kind = (rng.integers(0, n, 300) for n in (3, 5, 2))
    traits = {"kind": pd.Categorical(kind)}
    run = simulated(rng.normal(size=300) + kind, entity, month, traits=traits, adjusted=("kind",))
    term, found = run.design.term, run.effects[0]

    def features(whose, time, kinds):
        """Each product's mean, steps and kinds, then the shared steps and kinds."""
        parts = np.r_[np.cumsum(time[::-1])[::-1][1:], kinds]
        return np.r_[np.eye(3)[whose], np.kron(np.eye(3)[whose], parts), parts]

    (time, by), groups = term.factors, term.group
    own, shared = (
        np.repeat(pair, [4, 2]) for pair in zip(time.usual_scales, by.usual_scales, strict=True)
    )
    x = np.array(
        [
            features(e, np.eye(5)[t], np.eye(2)[k])
            for e, (t, k) in zip(term.entity, groups, strict=True)
        ]
    )
    prior = np.r_[np.full(3, 1e3), np.tile(own, 3), shared] ** -2.0
    covariance = np.linalg.inv(x.T @ (term.precision * x) + np.diag(prior))
    mean = covariance @ x.T @ (term.precision * term.reading)[:, 0]
    for one in range(3):
        usual = x[term.entity == one].mean(axis=0)
        paths = np.array([features(one, at, by.mix) - usual for at in np.eye(5)])
        np.testing.assert_allclose(found.deviation[one], paths @ mean, atol=1e-4)
        np.testing.assert_allclose(
            found.variance[one], np.diag(paths @ covariance @ paths.T), rtol=1e-3
        )
        assert found.shift[one] == pytest.approx(-time.mix @ paths @ mean, abs=1e-4)


def test_products_beyond_the_first_batch_are_followed_as_well(simulated, monkeypatch):
    rng = np.random.default_rng(1)
    entity, month = rng.integers(0, 30, 6000), rng.integers(0, 8, 6000)
    months = np.arange(8)[:, None]
    truth = months / 10 - 1.5 * (np.arange(30) % 5 == 0) * (months >= 4)
    monkeypatch.setattr(solver, "_BATCH", 1000)
    trends = simulated(truth[month, entity] + rng.normal(size=6000), entity, month).trends()
    assert np.sqrt(np.mean((trends.score[0] - truth) ** 2)) < 0.12  # a month's own mean: 0.2
    assert np.mean(np.abs(trends.score[0] - truth) < 1.96 * trends.spread[0]) > 0.9


@pytest.mark.slow
def test_it_agrees_with_nuts_on_the_declared_term(simulated):
    run = example(simulated)

    def model(term):
        sites = {"score": jax.numpy.zeros((6, 2))}
        term.declare(sites | term.sample(sites))

    sampler = MCMC(
        NUTS(model, max_tree_depth=7), num_warmup=300, num_samples=400, progress_bar=False
    )
    sampler.run(jax.random.key(0), jax.device_put(run.design.term))
    level, path = (np.asarray(sampler.get_samples()[name]) for name in ("shown_score", "path"))
    for column, quick in enumerate(run.effects):
        draws = path[..., column] - level[:, None, :, column]
        error = (quick.deviation.T - draws.mean(axis=0)) / draws.std(axis=0)
        ratio = np.sqrt(quick.variance.T) / draws.std(axis=0)
        shift = level[..., column]
        assert np.sqrt(np.mean(error**2)) < 0.35
        assert 0.75 < np.median(ratio) < 1.2
        assert np.all(np.abs(quick.shift - shift.mean(axis=0)) < 0.02 + shift.std(axis=0) / 2)
