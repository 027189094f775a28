"""The pipelines that the paper compares with (§6.3, §6.4): classify each sentence, then rank."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy import sparse

from compare_ppl.errors import InputError
from compare_ppl.evaluation import classifiers, rankers
from compare_ppl.evaluation.trial import Answer, Method, Trial
from compare_ppl.language.names import name_key
from compare_ppl.outcomes import FIRST_WINS, SECOND_WINS, UNKNOWN
from compare_ppl.ranking.presets import check_choice
from compare_ppl.readers.comparisons.features import (
    Extractor,
    FeatureSet,
    positional_ngrams,
    topic_words,
)
from compare_ppl.readers.comparisons.passages import Passages
from compare_ppl.readers.comparisons.reader import EXTRACTORS
from compare_ppl.readers.comparisons.table import TIE, Comparisons
from compare_ppl.readers.guidance import OVERALL


class _Pipeline(NamedTuple):
    classifier: classifiers.Classifier
    ranker: rankers.Ranker = rankers.bradley_terry
    direction_features: Extractor = EXTRACTORS["paper"]
    aspect_features: Extractor = EXTRACTORS["paper"]


_PIPELINES = {
    "svm": _Pipeline(classifiers.svm),
    "svm-bigrams": _Pipeline(
        classifiers.svm, rankers.bradley_terry, positional_ngrams, topic_words
    ),
    "svm-pagerank": _Pipeline(classifiers.svm, rankers.page_rank),
    "naive-bayes": _Pipeline(classifiers.naive_bayes),
    "nb-em": _Pipeline(classifiers.naive_bayes_em),
    "majority": _Pipeline(classifiers.majority),
}
_NEED_NO_LABELS = ("nb-em", "majority")


class _Reader:
    """Classifies a table's sentences. Pipelines with the same first step share its result."""

    def __init__(self, table: Comparisons) -> None:
        self._rows = len(table.rows)
        self._passages = None
        if table.spans is not None:
            self._passages = Passages.read(table.sentences, table.spans)
        self._features: dict[Extractor, sparse.csr_array] = {}
        self._results: dict[tuple[object, ...], np.ndarray] = {}
        self._trial: Trial | None = None

    def _matrix(self, extract: Extractor) -> sparse.csr_array:
        if self._passages is None:
            return sparse.csr_array((self._rows, 0))
        if extract not in self._features:
            kept = FeatureSet.frequent(extract(self._passages).code)
            self._features[extract] = kept.matrix(self._passages, extract).astype(float)
        return self._features[extract]

    def classify(
        self, classifier: classifiers.Classifier, extract: Extractor, trial: Trial, target: str
    ) -> np.ndarray:
        """Each row's probability of each value of `target`, "outcome" or "aspect"."""
        if trial is not self._trial:
            self._trial, self._results = trial, {}
        key = classifier, extract, target
        if key not in self._results:
            label = trial.aspect
            if target == "outcome":
                label = np.where(trial.decisive, trial.outcome, UNKNOWN)
            self._results[key] = _probabilities(
                classifier, self._matrix(extract), label, trial.seed
            )
        return self._results[key]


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


def _method(table: Comparisons, reader: _Reader, pipeline: _Pipeline) -> Method:
    def method(trial: Trial) -> Answer:
        classifier, extract = pipeline.classifier, pipeline.direction_features
        first_wins = reader.classify(classifier, extract, trial, "outcome")[:, FIRST_WINS]
        labels = [trial.outcome == FIRST_WINS, trial.outcome == SECOND_WINS, trial.outcome == TIE]
        won = np.select(labels, [1, 0, 0.5], first_wins >= 0.5)
        # A vote whose winner is hidden has nothing to be read from.
        counted = (trial.outcome != UNKNOWN) | (table.spans is not None)
        rows, aspect = {OVERALL: counted}, None
        if (unknown := trial.aspect == UNKNOWN).sum() < len(unknown):
            aspect = trial.aspect
            if unknown.any():
                read = reader.classify(classifier, pipeline.aspect_features, trial, "aspect")
                aspect = np.where(unknown, read.argmax(axis=1), aspect)
            for number, name in enumerate(table.aspect_names):
                rows.setdefault(name_key(name), counted & (aspect == number))
        scores = {
            name: pipeline.ranker(table.first[on], table.second[on], won[on], len(table.entities))
            for name, on in rows.items()
        }
        return Answer(first_wins, aspect, scores)

    return method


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
    if not names:
        return {}
    reader = _Reader(table)
    return {name: _method(table, reader, _PIPELINES[name]) for name in names}
