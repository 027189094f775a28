import itertools

import arviz as az
import numpy as np
import pandas as pd
import pytest
from scipy import sparse, stats

import compare_ppl as cp
from compare_ppl.arrays import log_total
from compare_ppl.comparegem.alignment import DrawAligner, align_chains, relabelled, symmetries
from compare_ppl.comparegem.words import WordModel
from compare_ppl.diagnostics import verdict
from compare_ppl.modelling.comparisons import label_mask
from compare_ppl.modelling.corpus import plain_corpus
from compare_ppl.modelling.cues import CueModel
from compare_ppl.modelling.priors import Priors
from compare_ppl.outcomes import UNKNOWN
from compare_ppl.ranking import engines

ROWS, ENTITIES, ASPECTS, FEATURES = 60, 5, 3, 8
CHANGES = [
    (np.array(order), np.array(reverse))
    for order in itertools.permutations(range(ASPECTS))
    for reverse in itertools.product([False, True], repeat=ASPECTS)
]


def corpus_with(*, label=(UNKNOWN, UNKNOWN), correlation=0.0, owner=False, tally=None, cues=None):
    """A random corpus whose first row has the (aspect, outcome) `label` and the `tally`."""
    rng = np.random.default_rng(0)
    labels, tallies = np.full((2, ROWS), UNKNOWN), np.zeros((ROWS, 2))
    labels[:, 0], tallies[0] = label, tally or 0
    counts = sparse.csr_array(rng.poisson(1, (ROWS, FEATURES)).astype(np.float32))
    first = rng.integers(ENTITIES, size=ROWS)
    words = WordModel.of(counts, 1.0, 0.3)
    if cues is not None:
        words = CueModel(counts, np.tile(np.float32(cues), (ROWS, 1)))
    return plain_corpus(
        first,
        (first + rng.integers(1, ENTITIES, ROWS)) % ENTITIES,
        label_mask(*labels, ASPECTS),
        entities=ENTITIES,
        priors=Priors(aspect_correlation=correlation),
        words=words,
        tally=tallies,
        owner=rng.integers(-1, 2, ROWS) * owner,
    )


def point_in(corpus):
    rng, cues = np.random.default_rng(1), isinstance(corpus.comparisons.words, CueModel)
    owned = {} if corpus.comparisons.owner is None else {"owner_advantage": np.float64(0.7)}
    return owned | {
        "score": rng.normal(size=(ENTITIES, ASPECTS)),
        "aspect_share": np.array([0.25, 0.35, 0.4]),
        "words": rng.normal(size=(FEATURES, ASPECTS) if cues else (FEATURES, ASPECTS, 3)),
    }


def log_density(corpus, point):
    """Without the priors that are the same for every aspect and sign."""
    total = log_total(corpus.comparisons.log_joint(point)).sum()
    total += stats.multivariate_normal(cov=corpus.score_covariance).logpdf(point["score"]).sum()
    if isinstance(corpus.comparisons.words, CueModel):
        total += stats.multivariate_normal(cov=CueModel.correlation(3)).logpdf(point["words"]).sum()
    return total


def true_symmetries(corpus):
    point = point_in(corpus)
    return [
        change
        for change in CHANGES
        if abs(log_density(corpus, relabelled(corpus, point, *change)) - log_density(corpus, point))
        < 1e-5
    ]


def chains_around(corpus, changes, stride=1):
    """Noisy draws around one point, and the same with each chain changed in its own way."""
    rng, shape = np.random.default_rng(2), (len(changes), 40)
    sites = {
        name: value + rng.normal(0, 0.02, shape + value.shape)
        for name, value in point_in(corpus).items()
    }
    sites["words"] = sites["words"][:, ::stride]
    chains = [
        relabelled(corpus, dict(**{k: v[chain] for k, v in sites.items()}), *change)
        for chain, change in enumerate(changes)
    ]
    return dict(**sites), dict(**{k: np.stack([one[k] for one in chains]) for k in sites})


CORPORA = {
    "no label": ({}, 48),
    "one aspect label": ({"label": (0, UNKNOWN)}, 16),
    "one winner": ({"label": (UNKNOWN, 0)}, 6),
    "one row with both labels": ({"label": (1, 0)}, 8),
    "correlated scores": ({"correlation": 0.5}, 12),
    "correlated scores and a label": ({"correlation": 0.5, "label": (1, 0)}, 2),
    "owners": ({"owner": True}, 12),
    "a tie": ({"tally": (0.5, 0.5)}, 48),
    "a vote on one aspect": ({"tally": (1, 0), "label": (2, UNKNOWN)}, 8),
    "cues with no reading": ({"cues": [0, 0, 0]}, 12),
    "cues with a reading": ({"cues": [1, 1, -1]}, 2),
}


@pytest.mark.parametrize(("options", "count"), CORPORA.values(), ids=CORPORA)
def test_symmetries_are_exactly_the_changes_that_keep_the_density(options, count):
    corpus = corpus_with(**options)
    swappable, reversible, together = symmetries(corpus)
    claimed = [
        (order, reverse)
        for order, reverse in CHANGES
        if swappable[range(ASPECTS), order].all()
        and (reversible | ~reverse).all()
        and (not together or len(set(reverse)) == 1)
    ]
    np.testing.assert_array_equal(claimed, true_symmetries(corpus))
    assert len(claimed) == count


@pytest.mark.parametrize("stride", [1, 3])
@pytest.mark.parametrize("options", [options for options, _ in CORPORA.values()], ids=CORPORA)
def test_every_true_symmetry_is_undone(options, stride):
    corpus = corpus_with(**options)
    original, scrambled = chains_around(corpus, true_symmetries(corpus)[::-1], stride)
    aligned = align_chains(corpus, scrambled, stride, point_in(corpus))
    for name, value in original.items():
        np.testing.assert_array_equal(aligned[name], value)


def test_a_real_disagreement_is_left_for_r_hat_to_find():
    corpus = corpus_with(label=(UNKNOWN, 0))
    mirrored = (np.arange(ASPECTS), np.ones(ASPECTS, bool))
    _, scrambled = chains_around(corpus, [CHANGES[0], mirrored])
    aligned = align_chains(corpus, scrambled, 1, point_in(corpus))
    assert az.rhat(aligned["score"][..., 0, 0]) > 1.5


def test_chains_agree_even_if_the_reference_says_nothing():
    corpus = corpus_with()
    _, scrambled = chains_around(corpus, CHANGES[::13])
    blank = {
        "score": np.zeros((ENTITIES, 3)),
        "aspect_share": np.full(3, 1 / 3),
        "words": np.zeros((FEATURES, 3, 3)),
    }
    aligned = align_chains(corpus, scrambled, 1, blank)
    assert np.ptp(aligned["score"].mean(axis=1), axis=0).max() < 0.05


def test_swaps_within_a_chain_are_undone():
    corpus = corpus_with()
    point, align = point_in(corpus), DrawAligner(corpus)
    for change in CHANGES:  # the first changes nothing
        np.testing.assert_array_equal(
            align(relabelled(corpus, point, *change))["score"], point["score"]
        )


@pytest.mark.filterwarnings("ignore::compare_ppl.FitWarning")
@pytest.mark.slow
def test_a_few_unlabelled_sentences_are_not_averaged_with_their_mirror_image():
    names = ["Alpha", "Bravo", "Cobra", "Delta"]
    rows = [
        row
        for good, bad in itertools.combinations(names, 2)
        for row in (
            (f"The {good} is better than the {bad}.", good, bad),
            (f"The {bad} is worse than the {good}.", bad, good),
        )
    ]
    table = pd.DataFrame(rows, columns=["sentence", "first", "second"])
    effort = cp.Effort(steps=40, draws=250, chains=1)
    ranking = cp.rank(table, preset="paper", engine="nuts", effort=effort)
    assert ranking.beats("Alpha", "Delta") > 0.9


@pytest.mark.slow
def test_an_even_contest_stays_even():
    votes = pd.DataFrame({"first": "A", "second": "B", "winner": ["first", "second"] * 10})
    assert cp.rank(votes, engine="nuts").beats("A", "B") == pytest.approx(0.5, abs=0.05)


@pytest.mark.slow
def test_nuts_aligns_its_chains_before_it_averages(monkeypatch):
    priors = {"background_share": 0.2, "word_concentration": 1.0, "aspect_concentration": 10.0}
    table = cp.simulate(
        sentences=120, entities=5, aspects=2, features=24, aspect_labelled=0, priors=priors
    ).comparisons

    def after_a_swap(corpus, draws, stride, reference):
        swapped = relabelled(corpus, draws, np.array([1, 0]), np.zeros(2, bool))
        mixed = {k: np.stack([v[0], swapped[k][1]]) for k, v in draws.items()}
        return align_chains(corpus, dict(**mixed), stride, reference)

    monkeypatch.setattr(engines, "align_chains", after_a_swap)
    effort = cp.Effort(chains=2, draws=400)
    ranking = cp.rank(table, preset="paper", aspects=2, priors=priors, engine="nuts", effort=effort)
    assert verdict(ranking).ok
    assert ranking.aspect_probabilities.max(axis=1).mean() > 0.9
