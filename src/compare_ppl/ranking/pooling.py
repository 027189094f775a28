"""From scores per aspect to what is reported: groups, centred scores and the overall scale."""

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from compare_ppl.inference.linear import solve
from compare_ppl.modelling.corpus import Corpus
from compare_ppl.modelling.fisher import contrasts


def linked_groups(first: np.ndarray, second: np.ndarray, entities: int) -> np.ndarray:
    """Number the sets of entities that chains of comparisons link, from 0 for the largest."""
    graph = sparse.coo_array((np.ones(len(first)), (first, second)), shape=(entities, entities))
    _, group = connected_components(graph, directed=False)
    return np.argsort(np.argsort(-np.bincount(group), kind="stable"))[group]


def centred(draws: np.ndarray, group: np.ndarray, ranked: np.ndarray) -> np.ndarray:
    """Subtract each group's mean from every draw ``[draw, entity]``.

    Comparisons say nothing of a group's level, and its prior would only widen every interval.
    The mean is that of the `ranked` entities, if the group has any.
    """
    counts = (ranked | (np.bincount(group, ranked) == 0)[group]).astype(np.float32)
    member = sparse.csr_array((counts, (group, np.arange(len(group)))))
    means = (member @ draws.T) / np.bincount(group, counts)[:, None].astype(np.float32)
    return draws - means[group].T


def overall_scores(corpus: Corpus, score: np.ndarray, counts: np.ndarray) -> np.ndarray:
    """The one scale that best fits every comparison, for each draw ``[draw, entity, aspect]``.

    This is least squares: each comparison asks that the two overall scores differ as its own
    aspect's do. `counts` is ``[row, aspect]``. An entity is thus judged on the aspects on which
    it was compared, and an aspect weighs as much as it is discussed.
    """
    if corpus.aspects == 1:
        return score[..., 0]
    entities, aspects = corpus.entities, corpus.aspects
    pairs = contrasts(
        corpus.comparisons.first, corpus.comparisons.second, np.sqrt(counts), entities
    )
    laplacians = [
        (part.T @ part).tocsr().astype(np.float32)
        for part in (pairs[:, aspect::aspects] for aspect in range(aspects))
    ]
    # The pull towards the mean over aspects only fixes each group's level.
    anchor = np.float32(0.05)
    target = anchor * score.mean(axis=2).T
    for aspect, laplacian in enumerate(laplacians):
        target += laplacian @ np.ascontiguousarray(score[..., aspect].T)
    total = sum(laplacians, anchor * sparse.eye_array(entities, format="csr"))
    return solve(total, target.astype(np.float32)).T.astype(np.float32)
