"""The baselines' first step: a class for each sentence, from its features alone.

Each takes features ``[row, feature]``, labels that may be `UNKNOWN` and a seed. It gives every
row's probabilities of the classes that the labels have, in ascending order.
"""

import warnings
from collections.abc import Callable

import numpy as np
from scipy import sparse
from scipy.special import softmax
from sklearn.exceptions import ConvergenceWarning
from sklearn.model_selection import StratifiedKFold, cross_val_predict
from sklearn.naive_bayes import MultinomialNB
from sklearn.svm import LinearSVC

from compare_ppl.outcomes import UNKNOWN
from compare_ppl.regression import logistic

type Classifier = Callable[[sparse.csr_array, np.ndarray, int], np.ndarray]

COSTS = (0.01, 0.03, 0.1, 0.3, 1, 10, 100, 1000)
"""The SVM's C. §6.3.1 starts at 0.1, but sparse features often do best below that."""

_FOLDS, _MOST_TUNING_ROWS = 5, 5000
_EM_ROUNDS = 50


def majority(features: sparse.csr_array, label: np.ndarray, seed: int) -> np.ndarray:
    """The classes' rates among the labels."""
    counts = np.unique(label[label != UNKNOWN], return_counts=True)[1]
    return np.tile(counts / counts.sum(), (len(label), 1))


def _margins(decision: np.ndarray) -> np.ndarray:
    return decision if decision.ndim > 1 else np.stack([-decision, decision], axis=1) / 2


def _tuned(features: sparse.csr_array, label: np.ndarray, seed: int) -> tuple[float, float]:
    """The C with the best cross-validated accuracy, and the slope from its margins to log odds."""
    rows = np.random.default_rng(seed).permutation(len(label))[:_MOST_TUNING_ROWS]
    rows = rows[np.bincount(label[rows])[label[rows]] >= 2]  # a class must be in two folds
    classes, truth, sizes = np.unique(label[rows], return_inverse=True, return_counts=True)
    if len(classes) < 2:
        return 1.0, 1.0
    folds = StratifiedKFold(min(_FOLDS, sizes.min()))
    machines = (LinearSVC(C=cost, max_iter=300, random_state=seed) for cost in COSTS)
    margins = [
        _margins(
            cross_val_predict(svm, features[rows], truth, cv=folds, method="decision_function")
        )
        for svm in machines
    ]
    best = int(np.argmax([np.mean(margin.argmax(axis=1) == truth) for margin in margins]))
    # Platt's scaling with no intercept, so that the probabilities keep the SVM's decisions.
    lead = (margins[best][np.arange(len(truth)), truth][:, None] - margins[best]).reshape(-1, 1)
    (slope,) = logistic([lead], np.ones(len(lead)), [np.sqrt(2)])
    return COSTS[best], max(slope.item(), 0.01)


def svm(features: sparse.csr_array, label: np.ndarray, seed: int) -> np.ndarray:
    """A linear SVM, with C chosen by cross-validation on the labels."""
    known = label != UNKNOWN
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", ConvergenceWarning)  # at costs too high to be chosen
        cost, slope = _tuned(features[known], label[known], seed)
        machine = LinearSVC(C=cost, random_state=seed).fit(features[known], label[known])
    return softmax(slope * _margins(machine.decision_function(features)), axis=1)


def naive_bayes(features: sparse.csr_array, label: np.ndarray, seed: int) -> np.ndarray:
    """Multinomial naive Bayes."""
    known = label != UNKNOWN
    return MultinomialNB().fit(features[known], label[known]).predict_proba(features)


def naive_bayes_em(features: sparse.csr_array, label: np.ndarray, seed: int) -> np.ndarray:
    """Naive Bayes that also learns from unlabelled rows. With no label, it finds two clusters."""
    known = label != UNKNOWN
    if known.any():
        belief = naive_bayes(features, label, seed)
    else:
        belief = np.random.default_rng(seed).dirichlet([1, 1], len(label))
    classes = belief.shape[1]
    given = label[known, None] == np.unique(label[known]) if known.any() else 0
    stacked = sparse.vstack([features] * classes, format="csr")
    targets = np.repeat(np.arange(classes), len(label))
    for _ in range(_EM_ROUNDS):
        belief[known] = given
        model = MultinomialNB().fit(stacked, targets, sample_weight=belief.T.ravel() + 1e-12)
        before, belief = belief, model.predict_proba(features)
        if np.abs(belief - before)[~known].max(initial=0) < 1e-3:
            break
    return belief
