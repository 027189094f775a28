"""The pipelines that the paper compares with (§6.3, §6.4): classify each sentence, then rank."""

from collections.abc import Callable, Sequence
from functools import cache, lru_cache, partial
from typing import NamedTuple

import numpy as np
from scipy import sparse
from sklearn.linear_model import LogisticRegression

from compare_ppl.errors import InputError
from compare_ppl.evaluation import classifiers
from compare_ppl.evaluation.trial import Answer, Method, Trial
from compare_ppl.language.names import name_key
from compare_ppl.outcomes import FIRST_WINS, SECOND_WINS, UNKNOWN
from compare_ppl.ranking.presets import check_choice
from compare_ppl.readers.comparisons.features import (
    Extractor,
    FeatureSet,
    positional_ngrams,
    positional_words,
    topic_words,
)
from compare_ppl.readers.comparisons.passages import Passages
from compare_ppl.readers.comparisons.table import TIE, Comparisons
from compare_ppl.readers.guidance import OVERALL

_DAMPING, _ROUNDS = 0.85, 150


def bradley_terry(first: np.ndarray, second: np.ndarray, won: np.ndarray, size: int) -> np.ndarray:
    """The scores of `size` entities, where `won` is each row's share of a win for its `first`.

    A standard normal prior keeps an unbeaten entity's score finite. It is solved closely, since
    a loose solution would order near ties by chance.
    """
    if not len(first):
        return np.zeros(size)
    identity = sparse.eye_array(size, format="csr")
    contrast = identity[np.r_[first, first]] - identity[np.r_[second, second]]
    model = LogisticRegression(fit_intercept=False, solver="newton-cg", tol=1e-8)
    return model.fit(contrast, np.repeat([1, 0], len(first)), np.r_[won, 1 - won]).coef_[0]


def page_rank(first: np.ndarray, second: np.ndarray, won: np.ndarray, size: int) -> np.ndarray:
    """The same by PageRank, on the graph in which each loser links to its winner."""
    winner, loser, weight = np.r_[first, second], np.r_[second, first], np.r_[won, 1 - won]
    share = weight / np.maximum(np.bincount(loser, weight, size), 1e-12)[loser]
    links, score = sparse.csr_array((share, (winner, loser)), (size, size)), np.full(size, 1 / size)
    for _ in range(_ROUNDS):
        score = _DAMPING * (links @ score)
        score += (1 - score.sum()) / size
    return score


class _Pipeline(NamedTuple):
    classifier: classifiers.Classifier
    ranker: Callable[..., np.ndarray] = bradley_terry
    direction_features: Extractor = positional_words
    aspect_features: Extractor = positional_words


_PIPELINES = {
    "svm": _Pipeline(classifiers.svm),
    "svm-bigrams": _Pipeline(classifiers.svm, bradley_terry, positional_ngrams, topic_words),
    "svm-pagerank": _Pipeline(classifiers.svm, page_rank),
    "naive-bayes": _Pipeline(classifiers.naive_bayes),
    "nb-em": _Pipeline(classifiers.naive_bayes_em),
    "majority": _Pipeline(classifiers.majority),
}
_NEED_NO_LABELS = ("nb-em", "majority")


def _probabilities(
    classifier: classifiers.Classifier, features: sparse.csr_array, label: np.ndarray, seed: int
) -> np.ndarray:
    """``[row, class]`` for two or more classes, including any that no label has."""
    classes = np.unique(label[label != UNKNOWN])
    table = np.zeros((len(label), max(label.max() + 1, 2)))
    if not len(classes):
        if classifier is classifiers.naive_bayes_em and features.shape[1]:
            return classifier(features, label, seed)
        table[:, FIRST_WINS] = 1
    else:
        if len(classes) == 1 or not features.shape[1]:
            classifier = classifiers.majority
        table[:, classes] = classifier(features, label, seed)
    return table


def _methods(table: Comparisons, names: Sequence[str]) -> dict[str, Method]:
    @cache
    def features(extract: Extractor) -> sparse.csr_array:
        if table.spans is None:
            return sparse.csr_array((len(table.rows), 0))
        passages = Passages.read(table.sentences, table.spans)
        return FeatureSet.frequent(extract(passages).code).matrix(passages, extract).astype(float)

    @lru_cache(2 * len(_PIPELINES))  # those with the same first step share its result
    def classify(
        classifier: classifiers.Classifier, extract: Extractor, trial: Trial, of_aspect: bool
    ) -> np.ndarray:
        label = trial.aspect if of_aspect else np.where(trial.decisive, trial.outcome, UNKNOWN)
        return _probabilities(classifier, features(extract), label, trial.seed)

    def answer(pipeline: _Pipeline, trial: Trial) -> Answer:
        classifier, ranker, for_direction, for_aspect = pipeline
        first_wins = classify(classifier, for_direction, trial, False)[:, FIRST_WINS]
        labels = [trial.outcome == FIRST_WINS, trial.outcome == SECOND_WINS, trial.outcome == TIE]
        won = np.select(labels, [1, 0, 0.5], first_wins >= 0.5)
        # A vote whose winner is hidden has nothing to be read from.
        counted = (trial.outcome != UNKNOWN) | (table.spans is not None)
        rows, aspect = {OVERALL: counted}, None
        if not (unknown := trial.aspect == UNKNOWN).all():
            aspect = trial.aspect
            if unknown.any():
                read = classify(classifier, for_aspect, trial, True)
                aspect = np.where(unknown, read.argmax(axis=1), aspect)
            for number, name in enumerate(table.aspect_names):
                rows.setdefault(name_key(name), counted & (aspect == number))
        scores = {
            name: ranker(table.first[on], table.second[on], won[on], len(table.entities))
            for name, on in rows.items()
        }
        return Answer(first_wins, aspect, scores)

    return {name: partial(answer, _PIPELINES[name]) for name in names}


def baseline_methods(
    table: Comparisons, names: Sequence[str] | None, *, labelled: bool
) -> dict[str, Method]:
    """The named pipelines; for None, all that can run. `labelled` is whether labels are shown."""
    possible = list(_PIPELINES if labelled else _NEED_NO_LABELS)
    if table.spans is None:
        possible = ["majority"]
    names = possible if names is None else [names] if isinstance(names, str) else names
    for name in names:
        check_choice("baseline", name, list(_PIPELINES))
        if name not in possible:
            need = "sentences" if table.spans is None else "some labels shown"
            raise InputError(f"The baseline {name} needs {need}. Use {' or '.join(possible)}.")
    return _methods(table, names)
