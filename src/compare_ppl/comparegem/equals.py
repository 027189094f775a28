"""Entities that the comparisons cannot tell apart, which an engine's noise must not order."""

import numpy as np
import pandas as pd

from compare_ppl.arrays import IMPOSSIBLE
from compare_ppl.modelling.corpus import Corpus

_MOST_ROUNDS = 50


def equal_records(corpus: Corpus) -> np.ndarray | None:
    """A class for each entity of a plain corpus, or None unless every row is fully labelled.

    Equals have won as often on each aspect, in as many contests with rivals of each class. That is
    all that the Bradley-Terry likelihood knows of them. The classes come from colour refinement.
    """
    term, allowed = corpus.comparisons, corpus.comparisons.evidence > IMPOSSIBLE / 2
    about, decided = allowed.any(axis=2), allowed.any(axis=1).sum(axis=1) == 1
    wins = allowed.any(axis=1) * decided[:, None] + (0 if term.tally is None else term.tally)
    if term.owner is not None or (about.sum(axis=1) > 1).any() or not wins.any(axis=1).all():
        return None
    halves = np.rint(2048 * wins.T * term.weight).astype(np.uint64)  # so that sums are exact
    own, rival = np.append(term.first, term.second), np.append(term.second, term.first)
    aspect, games = np.tile(about.argmax(axis=1), 2), np.tile(halves.sum(axis=0), 2)

    def hashed(numbers: np.ndarray) -> np.ndarray:
        return pd.util.hash_array(numbers + 1)

    def refined(classes: np.ndarray, marks: np.ndarray) -> np.ndarray:
        total = hashed(-2 - classes)
        np.add.at(total, own, marks)
        return pd.factorize(total)[0]

    classes = refined(np.zeros(corpus.entities, int), halves.ravel() * hashed(aspect))
    for _ in range(_MOST_ROUNDS):
        before = classes
        classes = refined(classes, games * hashed(classes[rival] * corpus.aspects + aspect))
        if classes.max() == before.max():
            return classes
    return None


def levelled(corpus: Corpus, score: np.ndarray) -> np.ndarray:
    """Draws ``[chain, draw, entity, aspect]``, shifted so that equals have the same mean."""
    classes = equal_records(corpus)
    if classes is None or classes.max() + 1 == len(classes):
        return score
    mean = pd.DataFrame(score.mean(axis=(0, 1), dtype=float))
    return score + (mean.groupby(classes).transform("mean") - mean).to_numpy(score.dtype)
