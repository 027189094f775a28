"""The pipelines' two steps, against peers and known answers."""

import choix
import evalica
import numpy as np
import pandas as pd
import pytest
from scipy import sparse

from compare_ppl.evaluation import baselines, classifiers, evaluate
from compare_ppl.outcomes import UNKNOWN


@pytest.fixture(scope="module")
def contests():
    """Entity 0 is unbeaten."""
    rng = np.random.default_rng(0)
    first, second = np.array([rng.choice(7, 2, replace=False) for _ in range(60)]).T
    won = (first == 0) | ((second != 0) & (rng.logistic(size=60) > (first - second) / 2))
    return first, second, won, np.where(won, first, second), np.where(won, second, first)


def test_bradley_terry_matches_choix(contests):
    first, second, won, winner, loser = contests
    expected = choix.opt_pairwise(7, list(zip(winner, loser, strict=True)), alpha=0.5)
    found = baselines.bradley_terry(first, second, won.astype(float), 7)
    np.testing.assert_allclose(found, expected, atol=1e-3)


def test_page_rank_matches_evalica(contests):
    first, second, won, winner, loser = contests
    peer = evalica.pagerank(winner.tolist(), loser.tolist(), [evalica.Winner.X] * 60)
    expected = peer.scores.sort_index()
    found = baselines.page_rank(first, second, won.astype(float), 7)
    np.testing.assert_allclose(found, expected / expected.sum(), atol=1e-4)


def topics(classes, seed=0):
    """Bags of 12 words, in which each class favours its own ten of the 60."""
    rng = np.random.default_rng(seed)
    truth = rng.integers(classes, size=400)
    weights = 1 + 4 * (np.arange(60) // 10 == truth[:, None])
    counts = rng.multinomial(12, weights / weights.sum(axis=1, keepdims=True))
    return sparse.csr_array(counts.astype(float)), truth


@pytest.mark.parametrize("classes", [2, 3])
def test_the_svm_s_probabilities_are_about_as_sure_as_it_is_right(classes):
    features, truth = topics(classes)
    found = classifiers.svm(features, np.where(np.arange(400) < 100, truth, UNKNOWN), 0)[100:]
    accuracy = np.mean(found.argmax(axis=1) == truth[100:])
    assert accuracy > 0.88
    assert found.max(axis=1).mean() == pytest.approx(accuracy, abs=0.06)


def test_the_svm_s_cost_is_tuned():
    """With tiny feature values, only a high cost overcomes the majority class."""
    label = (np.arange(100) % 4 == 0).astype(int)
    features = sparse.csr_array(0.03 * label[:, None])
    assert (classifiers.svm(features, label, 0).argmax(axis=1) == label).all()


def test_unlabelled_rows_help_naive_bayes():
    features, truth = topics(2)
    label = np.where(np.arange(400) < 6, truth, UNKNOWN)
    plain, em = (
        np.mean(classify(features, label, 0).argmax(axis=1) == truth)
        for classify in (classifiers.naive_bayes, classifiers.naive_bayes_em)
    )
    assert em > max(plain + 0.03, 0.93)
    clusters = classifiers.naive_bayes_em(features, np.full(400, UNKNOWN), 0).argmax(axis=1)
    assert abs(np.mean(clusters == truth) - 0.5) > 0.43


def test_only_the_svm_with_bigrams_reads_negation_and_order():
    phrases = {"good not bad": "first", "bad not good": "second"}
    rows = [
        (f"Ash is {phrase} beside Oak, says judge {number}", "Ash", "Oak", winner)
        for number in range(30)
        for phrase, winner in phrases.items()
    ]
    table = pd.DataFrame(rows, columns=["sentence", "first", "second", "winner"])
    found = evaluate(table, models={}, baselines=["svm", "svm-bigrams"], splits=1).summary
    assert found.loc["svm-bigrams", "direction"] == 1
    assert found.loc["svm", "direction"] < 0.65


@pytest.mark.parametrize("shown", [1, 2, 5])
def test_every_baseline_answers_with_a_handful_of_labels(labelled, shown):
    found = evaluate(labelled, models={}, shown=shown, splits=2).summary
    assert len(found) == 6
    assert np.isfinite(found[["direction", "ranking", "log_loss", "aspect_f"]]).all(axis=None)
