"""The phrases that moved each aspect of each review."""

from collections.abc import Iterator, Mapping

import numpy as np
from scipy import sparse


def strongest_phrases(
    features: sparse.csr_array,
    weights: np.ndarray,
    names: Iterator[Mapping[int, str]] | None,
    most: int,
) -> tuple[list[list], list[list]]:
    """For each review and then each aspect, the phrases that raised it and that lowered it most.

    A feature moves an aspect by its value times its entry in `weights` ``[feature, aspect]``.
    `names` gives each review's phrase for each of its features; those with one phrase add up,
    and a blank phrase is never shown. Without `names`, a feature goes by its column number.
    """
    raised, lowered = [], []
    for start, stop in zip(features.indptr[:-1], features.indptr[1:], strict=True):
        columns = features.indices[start:stop]
        labels = columns.tolist()
        if names is not None:
            labels = list(map(next(names).__getitem__, labels))
        phrases, phrase_of = np.unique(labels, return_inverse=True)
        moves = np.zeros((len(phrases), weights.shape[1]))
        np.add.at(moves, phrase_of, features.data[start:stop, None] * weights[columns])
        moves[phrases.astype(str) == ""] = 0
        for move in moves.T:
            order = np.argsort(move, kind="stable")
            up, down = order[::-1][:most], order[:most]
            raised.append(phrases[up[move[up] > 0]].tolist())
            lowered.append(phrases[down[move[down] < 0]].tolist())
    return raised, lowered
