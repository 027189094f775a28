"""The most telling features of each aspect and outcome (§6.5)."""

import numpy as np
import pandas as pd
from scipy import sparse

from compare_ppl.ranking.problem import Problem
from compare_ppl.readers.comparisons.aspects import product_words
from compare_ppl.readers.comparisons.features import (
    Entries,
    FeatureSet,
    feature_name,
    positional_words,
    topic_words,
)
from compare_ppl.readers.comparisons.passages import Passages

_COLUMNS = {
    "aspect": "str",
    "kind": "str",
    "feature": "str",
    "probability": float,
    "sentences": float,
}
NOTHING = pd.DataFrame(columns=list(_COLUMNS)).astype(_COLUMNS)
KEPT = 30
_MOST_ROWS = 30_000
_PRIOR_COUNT = 4.0


def _best(hits: np.ndarray, trials: np.ndarray, base: float) -> list[tuple[int, float, float]]:
    """The features with the highest smoothed P(class | feature), if above the `base` rate."""
    probability = np.minimum((hits + _PRIOR_COUNT * base) / (trials + _PRIOR_COUNT), 1)
    # The lower end of the estimate ranks, so that a rare feature does not lead by luck.
    low = probability - 2 * np.sqrt(probability * (1 - probability) / (trials + _PRIOR_COUNT))
    order = np.argsort(-low, kind="stable")
    order = order[((hits >= 1.5) & (probability > base + 0.02))[order]][:KEPT]
    return [(int(i), float(probability[i]), float(hits[i])) for i in order]


def telling_features(
    problem: Problem, passages: Passages, responsibility: np.ndarray, *, negation: bool
) -> pd.DataFrame:
    """Per aspect, the features with the highest P(outcome | feature) and P(aspect | word)."""
    # A sentence with several rivals counts once.
    rows = np.sort(list({passages.sentences[r]: r for r in passages.sample(_MOST_ROWS)}.values()))
    passages, responsibility = (
        passages.take(rows),
        responsibility[problem.row_of[rows]].astype(float),
    )
    words = passages.vocabulary.words

    def presence(entries: Entries) -> tuple[np.ndarray, sparse.csr_array]:
        features = FeatureSet.frequent(entries.code)
        return features.codes, features.matrix(entries, len(rows)).sign().T

    codes, placed = presence(
        passages.entries(lambda tokens, cues: positional_words(tokens, cues.negated * negation))
    )
    entries, brands = passages.entries(topic_words), product_words(problem.table, passages)
    is_brand = np.array([word in brands for word in words])
    numbers, content = presence(entries.where(~is_brand[entries.code]))
    records = []
    for number, aspect in enumerate(problem.aspects):
        outcome = responsibility[:, number]
        about = outcome.sum(axis=1)
        for side, kind in enumerate(("first", "second")):
            base = (outcome[:, side].sum() + 1) / (about.sum() + 2)
            for column, *figures in _best(placed @ outcome[:, side], placed @ about, base):
                records.append((aspect, kind, feature_name(int(codes[column]), words), *figures))
        for column, *figures in _best(content @ about, content.sum(axis=1), about.mean()):
            records.append((aspect, "aspect", words[numbers[column]], *figures))
    return pd.DataFrame(records, columns=list(_COLUMNS)).astype(_COLUMNS)
