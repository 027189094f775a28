"""The closed-form updates against the bound that they are meant to climb."""

import itertools

import numpy as np
import pytest
from scipy import optimize, sparse
from scipy.special import gammaln, log_expit, logsumexp

import compare_ppl as cp
from compare_ppl.arrays import normalise
from compare_ppl.comparegem import cavi
from compare_ppl.comparegem.words import WordModel
from compare_ppl.modelling.comparisons import label_mask
from compare_ppl.modelling.corpus import plain_corpus
from compare_ppl.modelling.priors import Priors
from compare_ppl.progress import silent
from compare_ppl.ranking.result import fit_of

SENTENCES = [[0, 1], [2, 2], [1], [0]]
FIRST, SECOND = np.array([0, 1, 0, 2]), np.array([1, 2, 2, 1])


def tiny_fit(aspect, outcome, share):
    counts = sparse.csr_array([np.bincount(words, minlength=3) for words in SENTENCES])
    mask = label_mask(np.array(aspect), np.array(outcome), 2)
    priors = Priors(aspect_correlation=0)
    corpus = plain_corpus(
        FIRST, SECOND, mask, entities=3, priors=priors, words=WordModel.of(counts, 0.8, share)
    )
    posterior = cavi.fit(corpus, normalise(mask), cp.Effort(), 0, silent)
    return posterior.objective[0, -1], posterior.draws["score"].mean(axis=(0, 1))


def polya(counts, prior):
    size = len(counts)
    gain = gammaln(counts + prior).sum() - size * gammaln(prior)
    return gain + gammaln(size * prior) - gammaln(counts.sum() + size * prior)


def exact_log_joint(score, aspect, outcome, share):
    """Eq. 20 summed over every assignment that the labels allow, less the prior's constant."""
    tokens = [(s, w) for s, words in enumerate(SENTENCES) for w in words]
    choices = [[label] if label >= 0 else [0, 1] for label in (*aspect, *outcome)]
    switches = [[False, True] if share else [False]] * len(tokens)
    terms = []
    for state in itertools.product(*choices, *switches):
        a, c, background = np.array(state[:4]), np.array(state[4:8]), state[8:]
        counts = np.zeros((2, 3, 3))
        for (s, w), is_background in zip(tokens, background, strict=True):
            counts[a[s], 2 if is_background else c[s], w] += 1
        term = polya(np.bincount(a, minlength=2), 1.0)
        term += sum(polya(row, 0.8) for row in counts.reshape(-1, 3))
        term += sum(np.log(share if b else 1 - share) for b in background)
        terms.append(term + log_expit((1 - 2 * c) * (score[FIRST, a] - score[SECOND, a])).sum())
    return logsumexp(terms) - (score**2).sum() / 2


def test_bound_is_exact_when_nothing_discrete_is_hidden():
    labels = ([0, 1, 1, 0], [0, 0, 1, 0])
    bound, score = tiny_fit(*labels, share=0.0)
    best = optimize.minimize(lambda s: -exact_log_joint(s.reshape(3, 2), *labels, 0.0), np.zeros(6))
    assert bound == pytest.approx(-best.fun, abs=1e-3)
    np.testing.assert_allclose(score.ravel(), best.x, atol=5e-3)


def test_bound_lies_below_the_exact_sum_and_near_it():
    labels = ([0, 1, -1, 0], [0, -1, 1, 0])
    bound, score = tiny_fit(*labels, share=0.6)
    assert 0 < exact_log_joint(score, *labels, 0.6) - bound < 2.5


@pytest.mark.parametrize(("preset", "labelled"), [("paper", 0), ("paper", 0.3), ("default", 0.3)])
def test_bound_never_falls(preset, labelled):
    table = cp.simulate(sentences=300, aspects=2, labelled=labelled, seed=1).comparisons
    table.loc[::17, "winner"] = "tie"
    ranking = cp.rank(table, engine="cavi", preset=preset, aspects=2)
    bounds = fit_of(ranking).posterior.objective[0]
    assert bounds[-1] > bounds[0] + 1
    assert np.diff(bounds).min() > -1e-6 * abs(bounds[-1])  # single precision
