"""The Gibbs sampler against a posterior found by enumeration, and its annealing."""

import itertools

import jax
import numpy as np
import pandas as pd
import pytest
from scipy import sparse, stats
from scipy.special import expit, gammaln

import compare_ppl
from compare_ppl.comparegem import collapsed, gibbs
from compare_ppl.comparegem.words import WordModel
from compare_ppl.inference.posterior import Effort
from compare_ppl.modelling.comparisons import label_mask
from compare_ppl.modelling.corpus import plain_corpus
from compare_ppl.modelling.priors import Priors
from compare_ppl.outcomes import UNKNOWN
from compare_ppl.progress import silent

PRIORS = Priors(
    score_scale=1.3,
    sensitivity=0.8,
    aspect_correlation=0,
    aspect_concentration=0.7,
    word_concentration=0.4,
    background_share=0.35,
    levels=3,
)
COUNTS = np.array([[2, 1, 0], [2, 0, 0], [0, 1, 1], [0, 0, 0], [1, 0, 0]])
ROWS, ASPECTS, ENTITIES = 5, 2, 3
ADVANTAGES = np.linspace(-4, 4, 25)


def tiny(*, words=True, extras=True):
    """Repeated words, whole and half labels, fixed evidence, votes with a tie, and owners."""
    evidence = label_mask(
        np.array([0, UNKNOWN, 1, UNKNOWN, UNKNOWN]), np.array([0, *[UNKNOWN] * 3, 1]), ASPECTS
    )
    evidence[1] += [[0.3, -0.4], [0.0, 0.8]]
    tally = np.zeros((ROWS, 2))
    tally[3] = 2.5, 0.5
    model = WordModel.of(
        sparse.csr_array(COUNTS), PRIORS.word_concentration, PRIORS.background_share
    )
    return plain_corpus(
        np.array([0, 1, 2, 2, 0]),
        np.array([1, 2, 0, 1, 2]),
        evidence,
        entities=ENTITIES,
        priors=PRIORS,
        words=model if words else None,
        tally=tally if extras else None,
        owner=np.array([1, 0, -1, 1, -1]) if extras else None,
    )


def marginal(counts, prior):
    """The Dirichlet-multinomial probability of sequences with `counts` on the last axis."""
    total = prior * counts.shape[-1]
    each = (gammaln(counts + prior) - gammaln(prior)).sum(axis=-1)
    return np.exp(each + gammaln(total) - gammaln(total + counts.sum(axis=-1))).prod()


def words_probability(aspect, outcome):
    tokens = [(row, word) for (row, word), n in np.ndenumerate(COUNTS) for _ in range(n)]
    total, share = 0.0, PRIORS.background_share
    for background in itertools.product((False, True), repeat=len(tokens)):
        counts = np.zeros((ASPECTS, 3, COUNTS.shape[1]))
        for (row, word), switch in zip(tokens, background, strict=True):
            counts[aspect[row], 2 if switch else outcome[row], word] += 1
        switches = np.prod(np.where(background, share, 1 - share))
        total += switches * marginal(counts, PRIORS.word_concentration)
    return total


def enumerate_posterior(corpus):
    """Each row's cell probabilities, each score's level probabilities, and the mean advantage."""
    term = corpus.comparisons
    level = np.array(list(itertools.product(range(3), repeat=ENTITIES * ASPECTS)))
    level = level.reshape(-1, ENTITIES, ASPECTS)
    score = (level - 1) * PRIORS.score_scale / stats.binom.std(2, 0.5)
    prior = np.outer(stats.norm.pdf(ADVANTAGES), stats.binom.pmf(level, 2, 0.5).prod(axis=(1, 2)))
    owner = np.zeros(ROWS) if term.owner is None else term.owner
    tally = np.zeros((ROWS, 2)) if term.tally is None else term.tally
    rows = np.arange(ROWS)
    cells, joint = np.zeros((ROWS, ASPECTS, 2)), np.zeros_like(prior)
    for choice in itertools.product(*(np.argwhere(row > -100) for row in term.evidence)):
        aspect, outcome = np.array(choice).T
        lead = score[:, term.first, aspect] - score[:, term.second, aspect]
        win = expit(PRIORS.sensitivity * lead + ADVANTAGES[:, None, None] * owner)
        wins = tally + np.eye(2)[outcome]
        weight = prior * (win ** wins[:, 0] * (1 - win) ** wins[:, 1]).prod(axis=2)
        weight *= np.exp(term.evidence[rows, aspect, outcome].sum())
        weight *= marginal(np.bincount(aspect, minlength=ASPECTS), PRIORS.aspect_concentration)
        weight *= 1 if term.words is None else words_probability(aspect, outcome)
        cells[rows, aspect, outcome] += weight.sum()
        joint += weight
    levels = np.tensordot(joint.sum(axis=0), np.eye(3)[level], 1)
    return cells / joint.sum(), levels / joint.sum(), ADVANTAGES @ joint.sum(axis=1) / joint.sum()


def run(corpus, seed=0, levels=3, guess=None, **effort):
    guess = np.ones(corpus.comparisons.evidence.shape) if guess is None else guess
    return gibbs.fit(corpus, guess, Effort(**effort), seed, silent, levels=levels)


@pytest.mark.parametrize(
    ("words", "cooling"),
    [(True, "none"), (False, "none"), pytest.param(True, "exponential", marks=pytest.mark.slow)],
)
def test_draws_match_the_exact_posterior(words, cooling):
    corpus = tiny(words=words)
    cells, levels, advantage = enumerate_posterior(corpus)
    posterior = run(corpus, steps=50, draws=6000, chains=1, cooling=cooling)
    np.testing.assert_allclose(posterior.responsibility, cells, atol=0.025)
    found = np.sign(posterior.draws["score"][0]).astype(int) + 1
    np.testing.assert_allclose(np.eye(3)[found].mean(axis=0), levels, atol=0.03)
    assert posterior.draws["owner_advantage"].mean() == pytest.approx(advantage, abs=0.06)
    share = (cells.sum(axis=(0, 2)) + 0.7) / (ROWS + 1.4)
    np.testing.assert_allclose(posterior.draws["aspect_share"].mean(axis=(0, 1)), share, atol=0.02)


@pytest.mark.parametrize("levels", [2, 5, 21])
def test_scores_have_the_prior_mean_and_scale(levels):
    chance = stats.binom.pmf(np.arange(levels), levels - 1, 0.5)
    score = gibbs.level_scores(levels, 1.7)
    assert chance @ score == pytest.approx(0, abs=1e-9)
    assert chance @ score**2 == pytest.approx(1.7**2)


def test_cooling_schedules():
    linear, exponential, none = (
        gibbs.warm_up(Effort(steps=10, temperature=4, cooling=cooling))
        for cooling in ("linear", "exponential", "none")
    )
    assert linear[[0, 9, 10, 11]] == pytest.approx([4, 0.2, 1, 1])
    assert exponential[[0, 9, 10, 11]] == pytest.approx([4, 0.2, 1, 1])
    assert np.diff(linear[:10]) == pytest.approx(-3.8 / 9)
    assert exponential[1:10] / exponential[:9] == pytest.approx(0.05 ** (1 / 9))
    assert none.tolist() == [1] * 10


def test_a_temperature_is_a_power_of_the_posterior():
    """With no words and no owner, the exact tempered posterior is in the reported density."""
    corpus = tiny(words=False, extras=False)
    layout, rng = gibbs._lay_out(corpus, 3), np.random.default_rng(0)
    state = gibbs._first_state(corpus, layout, np.ones(corpus.comparisons.evidence.shape), rng)
    visits = []
    for _ in range(5000):
        state, *_, density = collapsed.sweep(layout, state, gibbs._noise(layout, rng), 0.3)
        sampled = np.asarray(state.level)[:ENTITIES], np.asarray(state.aspect)[:ROWS]
        heard = (np.asarray(state.outcome) * np.asarray(layout.speaks))[:ROWS]
        visits.append((b"".join(part.tobytes() for part in (*sampled, heard)), float(density)))
    seen = pd.DataFrame(visits).groupby(0)[1].agg(["size", "mean"]).query("size >= 30")
    slope = np.polyfit(seen["mean"], np.log(seen["size"]), 1)[0]
    assert slope == pytest.approx(1 / 0.3, rel=0.15)


def test_annealing_ends_above_the_posterior_s_typical_density():
    posterior = run(tiny(), steps=200, draws=200, chains=2)
    assert posterior.objective.shape == (2, 200 + 40 + 200)
    assert (posterior.objective[:, 199] > np.quantile(posterior.sample_stats["lp"], 0.8)).all()


def test_unlabelled_chains_agree_with_the_guess_on_aspects_and_direction():
    rng = np.random.default_rng(0)
    aspect, outcome = rng.integers(2, size=(2, 120))
    counts = 4 * np.eye(8)[2 * aspect + outcome] + 3 * np.eye(8)[4 + aspect]
    corpus = plain_corpus(
        2 * aspect + outcome,
        2 * aspect + 1 - outcome,
        np.zeros((120, 2, 2)),
        entities=4,
        priors=PRIORS,
        words=WordModel.of(sparse.csr_array(counts), 0.4, 0.35),
    )
    truth = np.eye(4)[2 * aspect + outcome].reshape(-1, 2, 2)
    posterior = run(corpus, guess=0.2 + 0.2 * truth, steps=300, draws=20, chains=6, temperature=8)
    assert (posterior.responsibility * truth).sum() / 120 > 0.95
    score = posterior.draws["score"].mean(axis=1)
    assert (score[:, 0, 0] > score[:, 1, 0]).all()
    assert (score[:, 2, 1] > score[:, 3, 1]).all()


def test_the_seed_decides_the_draws():
    one, same, other = (run(tiny(), seed, steps=5, draws=30, chains=3) for seed in (0, 0, 1))
    jax.tree.map(np.testing.assert_array_equal, one.draws, same.draws)
    assert not np.array_equal(one.draws["score"], other.draws["score"])


def test_new_data_and_settings_of_the_same_size_compile_nothing():
    run(tiny(), steps=3, draws=10, chains=1)
    compiled = collapsed.sweep._cache_size()
    corpus = tiny()
    words = WordModel.of(sparse.csr_array(COUNTS[::-1] + 1), 2.0, 0.7)
    other = plain_corpus(
        corpus.comparisons.second,
        corpus.comparisons.first,
        np.zeros_like(corpus.comparisons.evidence),
        entities=4,
        priors=Priors(aspect_correlation=0),
        words=words,
        tally=corpus.comparisons.tally,
        owner=corpus.comparisons.owner,
    )
    run(other, steps=7, draws=12, chains=2, cooling="exponential")
    assert collapsed.sweep._cache_size() == compiled


@pytest.mark.filterwarnings("ignore::compare_ppl.FitWarning")
def test_rank_with_gibbs_agrees_with_cavi_on_votes():
    votes = pd.DataFrame(
        [("Ash", "Birch", "first")] * 9
        + [("Birch", "Ash", "first")] * 3
        + [("Cedar", "Birch", "second")] * 8
        + [("Cedar", "Birch", "tie")] * 4,
        columns=["first", "second", "winner"],
    )
    sampled, closed = (
        compare_ppl.rank(votes, engine=engine).rankings for engine in ("gibbs", "cavi")
    )
    assert sampled["entity"].tolist() == ["Ash", "Birch", "Cedar"]
    for column in ("score", "score_low", "score_high"):
        np.testing.assert_allclose(sampled[column], closed[column], atol=0.2)


def test_levels_too_coarse_for_the_data_are_warned_of():
    rows = [("Ash", "Birch", "first")] * 1300 + [("Ash", "Birch", "second")] * 700
    votes = pd.DataFrame(rows, columns=["first", "second", "winner"])
    with pytest.warns(compare_ppl.FitWarning) as caught:
        compare_ppl.rank(votes, engine="gibbs", effort=Effort(steps=20, draws=50, chains=1))
    assert any("levels=210" in str(warning.message) for warning in caught)
