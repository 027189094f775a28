"""The model's density against sums written out from the paper's eq. 3."""

import itertools

import jax
import numpy as np
import numpyro
import pytest
from numpyro.contrib.funsor import config_enumerate, enum
from numpyro.contrib.funsor import log_density as enumerated_density
from numpyro.infer.util import log_density
from scipy import sparse, stats
from scipy.special import expit, softmax

from compare_ppl.arrays import log_total
from compare_ppl.comparegem.words import LogGamma, WordModel
from compare_ppl.modelling.comparisons import label_mask
from compare_ppl.modelling.corpus import Corpus, plain_corpus
from compare_ppl.modelling.cues import CueModel
from compare_ppl.modelling.model import model, summed_model
from compare_ppl.modelling.priors import Priors
from compare_ppl.outcomes import UNKNOWN

PRIORS = Priors(
    score_scale=1.3,
    sensitivity=0.8,
    aspect_correlation=0,
    aspect_concentration=1.5,
    word_concentration=0.7,
    background_share=0.6,
)
SENTENCES = [[0, 1, 1], [2], [3, 0], [], [1, 2, 3]]
FIRST, SECOND = np.array([0, 1, 2, 0, 2]), np.array([1, 2, 0, 2, 1])
LABELS = {
    "none": ([UNKNOWN] * 5, [UNKNOWN] * 5),
    "some": ([1, UNKNOWN, 0, UNKNOWN, UNKNOWN], [UNKNOWN, 1, 0, UNKNOWN, 0]),
    "all": ([1, 0, 0, 1, 1], [0, 1, 0, 1, 1]),
}


def paper_corpus(aspect, outcome, repeat=1):
    counts = np.array([np.bincount(words, minlength=4) for words in SENTENCES]) * repeat
    words = WordModel.of(sparse.csr_array(counts), 0.7, 0.6)
    mask = label_mask(np.array(aspect), np.array(outcome), 2)
    return plain_corpus(FIRST, SECOND, mask, entities=3, priors=PRIORS, words=words)


def point(seed=0):
    rng = np.random.default_rng(seed)
    return {
        "score": rng.normal(size=(3, 2)).astype("f4"),
        "aspect_share": np.array([0.3, 0.7], "f4"),
        "words": rng.normal(size=(4, 2, 3)).astype("f4"),
    }


def both_densities(corpus, values):
    enumerated = enum(config_enumerate(model), -2)
    return (
        enumerated_density(enumerated, (corpus,), {}, values)[0],
        log_density(summed_model, (corpus,), {}, values)[0],
    )


def brute_force_likelihood(values, aspect_labels, outcome_labels):
    theta = softmax(values["words"].astype(float), axis=0)
    total = 0.0
    for s, words in enumerate(SENTENCES):
        probability = 0.0
        for aspect, outcome in itertools.product(range(2), range(2)):
            if aspect_labels[s] not in (UNKNOWN, aspect):
                continue
            if outcome_labels[s] not in (UNKNOWN, outcome):
                continue
            lead = values["score"][FIRST[s], aspect] - values["score"][SECOND[s], aspect]
            first_wins = expit(0.8 * lead)
            contest = values["aspect_share"][aspect] * [first_wins, 1 - first_wins][outcome]
            for switches in itertools.product([True, False], repeat=len(words)):
                probability += contest * np.prod(
                    [
                        0.6 * theta[w, aspect, 2] if background else 0.4 * theta[w, aspect, outcome]
                        for w, background in zip(words, switches, strict=True)
                    ]
                )
        total += np.log(probability)
    return total


@pytest.mark.parametrize("labels", LABELS)
def test_density_equals_the_sum_over_aspect_outcome_and_every_switch(labels):
    values = point()
    prior = (
        stats.norm(0, 1.3).logpdf(values["score"]).sum()
        + stats.dirichlet([1.5, 1.5]).logpdf([0.3, 0.7])
        + stats.loggamma(0.7).logpdf(values["words"]).sum()
    )
    expected = prior + brute_force_likelihood(values, *LABELS[labels])

    found = both_densities(paper_corpus(*LABELS[labels]).for_jax(), values)

    np.testing.assert_allclose(found, [expected, expected], rtol=1e-5)


def test_a_weight_is_a_power_of_the_rows_summed_likelihood():
    corpus, values = paper_corpus(*LABELS["some"]), point()
    weighted = corpus.with_comparisons(weight=np.array([2, 0, 1, 3, 1], "f4"))
    repeated = Corpus(corpus.scores, (corpus.comparisons.take(np.array([0, 0, 2, 3, 3, 3, 4])),))
    found, expected = (both_densities(one.for_jax(), values) for one in (weighted, repeated))
    np.testing.assert_allclose(found, expected, rtol=1e-5)


def test_numpy_and_padded_jax_give_the_same_likelihood():
    corpus, values = paper_corpus(*LABELS["some"]), point(1)
    padded = corpus.for_jax(padded=True)
    wide = values | {
        "score": jax.numpy.ones((padded.entities, 2)).at[:3].set(values["score"]),
        "words": jax.numpy.ones((padded.comparisons.words.features, 2, 3))
        .at[:4]
        .set(values["words"]),
    }
    expected = brute_force_likelihood(values, *LABELS["some"])
    assert log_total(corpus.comparisons.log_joint(values)).sum() == pytest.approx(expected, 1e-5)
    found = padded.comparisons.weight @ padded.comparisons.log_likelihood(wide)
    assert found == pytest.approx(expected, 1e-5)


def test_softmax_of_log_gammas_is_the_papers_dirichlet():
    draws = LogGamma(np.full(4, 0.7)).sample(jax.random.key(0), (4000,))
    first_word = softmax(np.asarray(draws, float), axis=1)[:, 0]
    assert stats.kstest(first_word, stats.beta(0.7, 2.1).cdf).pvalue > 0.01


def test_default_evidence_with_a_tie_and_an_owner_by_hand():
    cues = sparse.csr_array(np.array([[0.5], [0.0]], "f4"))
    corpus = plain_corpus(
        np.array([0, 1]),
        np.array([1, 0]),
        np.zeros((2, 1, 2)),
        entities=2,
        priors=Priors(),
        words=CueModel(cues, np.array([[1.0], [0.0]], "f4")),
        tally=np.array([[0, 0], [0.5, 0.5]]),
        owner=np.array([1, 0]),
    )
    values = {
        "score": np.array([[0.4], [-0.3]], "f4"),
        "words": np.array([[2.0]], "f4"),
        "owner_advantage": np.float32(0.2),
    }
    sentence = expit(0.9) * expit(2.0) + expit(-0.9) * expit(-2.0)
    tie = 0.5 * np.sqrt(expit(0.7) * expit(-0.7))
    expected = np.log(sentence * tie) + stats.norm.logpdf([0.4, -0.3, 2.0, 0.2]).sum()
    np.testing.assert_allclose(both_densities(corpus.for_jax(), values), [expected] * 2, rtol=1e-5)


@pytest.mark.parametrize("size", [0.0, 1e4])
def test_gradients_stay_finite_on_long_sentences_and_extreme_scores(size):
    corpus = paper_corpus(*LABELS["some"], repeat=100_000).for_jax()
    values = point()
    values |= {"score": values["score"] * size, "words": values["words"] * 15}
    for which in range(2):
        density, gradient = jax.value_and_grad(lambda v, i=which: both_densities(corpus, v)[i])(
            values
        )
        assert np.isfinite(density)
        assert all(np.isfinite(part).all() for part in gradient.values())


def test_predictive_draws_outcomes_by_the_bradley_terry_rule():
    corpus, values = paper_corpus(*LABELS["none"]).for_jax(), point()
    fixed = numpyro.handlers.condition(model, values)
    draws = numpyro.infer.Predictive(fixed, num_samples=4000)(jax.random.key(0), corpus)
    lead = 0.8 * (values["score"][FIRST] - values["score"][SECOND])
    expected = expit(lead) @ values["aspect_share"]
    np.testing.assert_allclose((draws["outcome"] == 0).mean(axis=0), expected, atol=0.03)
