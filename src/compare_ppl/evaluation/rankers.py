"""The baselines' second step: scores from wins that are taken at face value.

Each takes the two entities of every row, the share of a win that goes to the first, and the
number of entities. The tests hold them to choix and evalica, which the core install lacks.
"""

from collections.abc import Callable

import numpy as np
from scipy import sparse
from sklearn.linear_model import LogisticRegression

type Ranker = Callable[[np.ndarray, np.ndarray, np.ndarray, int], np.ndarray]

_DAMPING, _ROUNDS = 0.85, 150


def bradley_terry(
    first: np.ndarray, second: np.ndarray, won: np.ndarray, entities: int
) -> np.ndarray:
    """Bradley-Terry with a standard normal prior, which keeps an unbeaten entity's score finite."""
    if not len(first):
        return np.zeros(entities)
    identity = sparse.eye_array(entities, format="csr")
    contrast = identity[first] - identity[second]
    model = LogisticRegression(fit_intercept=False, solver="newton-cg", tol=1e-8)
    outcomes = np.repeat([1, 0], len(first))
    model.fit(sparse.vstack([contrast, contrast]), outcomes, np.concatenate([won, 1 - won]))
    return model.coef_[0]


def page_rank(first: np.ndarray, second: np.ndarray, won: np.ndarray, entities: int) -> np.ndarray:
    """PageRank on the graph in which each loser links to its winner."""
    winner, loser = np.concatenate([first, second]), np.concatenate([second, first])
    weight = np.concatenate([won, 1 - won])
    share = weight / np.maximum(np.bincount(loser, weight, entities), 1e-12)[loser]
    links = sparse.csr_array((share, (winner, loser)), shape=(entities, entities))
    score = np.full(entities, 1 / entities)
    for _ in range(_ROUNDS):
        score = _DAMPING * (links @ score)
        score += (1 - score.sum()) / entities
    return score
