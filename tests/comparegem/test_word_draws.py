"""The word distributions' Markov step against enumeration, and its turns with NUTS against NUTS."""

from itertools import product

import jax
import numpy as np
import pytest
from numpyro.infer import MCMC, NUTS
from scipy import sparse
from scipy.special import gammaln

import compare_ppl as cp
from compare_ppl.arrays import normalise
from compare_ppl.comparegem import word_draws
from compare_ppl.comparegem.word_draws import WordSampler, tied_groups
from compare_ppl.comparegem.words import WordModel
from compare_ppl.modelling.comparisons import label_mask
from compare_ppl.outcomes import UNKNOWN
from compare_ppl.ranking.result import fit_of


def word_model(counts, concentration=0.3, background_share=0.6):
    return WordModel.of(sparse.csr_array(np.array(counts)), concentration, background_share)


def run(words, labels, rest, steps):
    """Each step's θ and probabilities of the cells."""
    rng = np.random.default_rng(0)
    sampler = WordSampler(words, labels, np.zeros((words.features, labels.shape[1], 3), "f4"))
    thetas, cells = [], []
    for _ in range(steps):
        sampler.step(rest, rng)
        thetas.append(words.distributions(sampler.parameters))
        cells.append(normalise(rest + sampler.evidence))
    return np.array(thetas), np.array(cells)


def enumerated(words, rest):
    """The posterior means of θ and of the cells, summed over every cell and switch."""
    counts, alpha, gamma = words.counts.toarray(), words.concentration, words.background_share
    row, feature = np.repeat(np.argwhere(counts), counts[counts > 0].astype(int), axis=0).T
    switches = np.array(list(product([False, True], repeat=len(row))))
    states = np.arange(len(switches))[:, None]
    theta, probability, total = 0.0, np.zeros(rest.shape), 0.0
    for cells in product(*(np.argwhere(table > -1e6) for table in rest)):
        aspect, outcome = np.transpose(cells)
        seen = np.full((len(switches), words.features, rest.shape[1], 3), alpha)
        np.add.at(seen, (states, feature, aspect[row], np.where(switches, 2, outcome[row])), 1)
        log_weight = (gammaln(seen).sum(axis=1) - gammaln(seen.sum(axis=1))).sum(axis=(1, 2))
        log_weight += np.log(np.where(switches, gamma, 1 - gamma)).sum(axis=1)
        weight = np.exp(log_weight + rest[np.arange(len(rest)), aspect, outcome].sum())
        theta += np.tensordot(weight, seen / seen.sum(axis=1, keepdims=True), 1)
        probability[np.arange(len(rest)), aspect, outcome] += weight.sum()
        total += weight.sum()
    return theta / total, probability / total


@pytest.mark.parametrize(
    ("steps", "precision"), [(2000, 0.02), pytest.param(8000, 0.01, marks=pytest.mark.slow)]
)
def test_the_step_keeps_the_exact_posterior(monkeypatch, steps, precision):
    """Two tied rows, a word said twice, a row with no word, and labels of both kinds."""
    monkeypatch.setattr(word_draws, "_TIES", (2.0,))
    words = word_model([[2, 1, 0, 0], [1, 1, 1, 0], [0, 0, 1, 1], [0, 0, 0, 2], [0, 0, 0, 0]])
    aspect, outcome = np.full((2, 5), UNKNOWN)
    aspect[3], outcome[2:4] = 0, (0, 1)
    labels = label_mask(aspect, outcome, 2)
    rest = labels + np.random.default_rng(1).normal(0, 0.7, labels.shape).astype("f4")
    assert list(tied_groups(words, aspect == UNKNOWN, 2.0) >= 0) == [1, 1, 0, 0, 0]

    for draws, exact in zip(run(words, labels, rest, steps), enumerated(words, rest), strict=True):
        batches = draws.reshape(40, -1, *exact.shape).mean(axis=1)
        error = batches.std(axis=0, ddof=1) / np.sqrt(len(batches))
        assert error.max() < precision
        assert (abs(batches.mean(axis=0) - exact) <= 4 * error + 1e-6).all()


@pytest.mark.parametrize(("ties", "fewest", "most"), [(word_draws._TIES, 30, 200), ((), 0, 0)])
def test_a_long_sentence_and_its_copy_change_aspect_only_together(monkeypatch, ties, fewest, most):
    monkeypatch.setattr(word_draws, "_TIES", ties)
    words = word_model(np.pad(np.ones((2, 60)), [(0, 0), (0, 2000)]))
    labels = np.zeros((2, 2, 2), "f4")
    aspect = run(words, labels, labels, 200)[1][:, 0].sum(axis=2).argmax(axis=1)
    assert fewest <= np.count_nonzero(np.diff(aspect[20:])) <= most


def test_a_tiny_concentration_gives_finite_draws():
    words = word_model([[3, 0, 1], [0, 2, 1]], concentration=1e-4)
    labels = np.zeros((2, 1, 2), "f4")
    thetas, cells = run(words, labels, labels, 50)
    np.testing.assert_allclose(thetas.sum(axis=1), 1, rtol=1e-5)
    np.testing.assert_allclose(cells.sum(axis=(2, 3)), 1, rtol=1e-5)


@pytest.mark.slow
def test_taking_turns_agrees_with_nuts_on_every_variable_of_the_enumerated_model():
    table = cp.simulate(sentences=80, entities=4, aspects=2, features=9, seed=0).comparisons
    options = {"preset": "paper", "priors": {"word_concentration": 1.0}}
    corpus = cp.prepare(table, **options)[0]
    mcmc = MCMC(NUTS(cp.model), num_warmup=300, num_samples=1500, progress_bar=False)
    mcmc.run(jax.random.key(0), corpus)
    effort = cp.Effort(steps=100, draws=1000, chains=1)
    ours = fit_of(cp.rank(table, engine="nuts", effort=effort, **options)).posterior.draws

    for name, plain in mcmc.get_samples().items():
        turns = ours[name][0]
        if name == "words":
            plain, turns = (jax.nn.softmax(draws, axis=1) for draws in (plain, turns))
        assert (abs(turns.mean(axis=0) - plain.mean(axis=0)) / plain.std(axis=0)).max() < 0.25
        assert np.median(turns.std(axis=0) / plain.std(axis=0)) == pytest.approx(1, abs=0.08)
