"""The most telling features of each aspect and outcome (§6.5)."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd
from scipy import sparse

from compare_ppl.readers.comparisons.aspects import product_words
from compare_ppl.readers.comparisons.features import (
    Entries,
    FeatureSet,
    feature_name,
    positional_words,
    topic_words,
)
from compare_ppl.readers.comparisons.passages import Passages
from compare_ppl.readers.comparisons.table import Comparisons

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


@dataclass(frozen=True, eq=False)
class FeatureUse:
    """Which of a sample of the sentences, the usable `rows`, have each feature and content word."""

    rows: np.ndarray
    words: list[str]
    codes: np.ndarray
    placed: sparse.csr_array  # [code, row]
    content_words: np.ndarray
    content: sparse.csr_array  # [content word, row]

    @classmethod
    def of(cls, table: Comparisons, passages: Passages, *, negation: bool) -> Self:
        """A sentence with several rivals counts once."""
        distinct = {passages.sentences[row]: row for row in passages.sample(_MOST_ROWS)}
        rows = np.sort(list(distinct.values()))
        passages = passages.take(rows)
        words = passages.vocabulary.words

        def presence(entries: Entries) -> tuple[np.ndarray, sparse.csr_array]:
            features = FeatureSet.frequent(entries.code)
            return features.codes, features.matrix(entries, len(rows)).sign().T

        placed = passages.entries(
            lambda text, cues: positional_words(text, cues.negated * negation)
        )
        entries, brands = passages.entries(topic_words), product_words(table, passages)
        is_brand = np.array([word in brands for word in words])
        return cls(
            rows, words, *presence(placed), *presence(entries.where(~is_brand[entries.code]))
        )

    def telling(self, aspects: list[str], responsibility: np.ndarray) -> pd.DataFrame:
        """Per aspect, the features with the highest P(outcome | feature) and P(aspect | word).

        `responsibility` is ``[row of the sample, aspect, outcome]``.
        """
        records, placed, content = [], self.placed, self.content
        for number, aspect in enumerate(aspects):
            outcome = responsibility[:, number].astype(float)
            about = outcome.sum(axis=1)
            for side, kind in enumerate(("first", "second")):
                base = (outcome[:, side].sum() + 1) / (about.sum() + 2)
                for column, *figures in _best(placed @ outcome[:, side], placed @ about, base):
                    name = feature_name(int(self.codes[column]), self.words)
                    records.append((aspect, kind, name, *figures))
            for column, *figures in _best(content @ about, content.sum(axis=1), about.mean()):
                records.append((aspect, "aspect", self.words[self.content_words[column]], *figures))
        return pd.DataFrame(records, columns=list(_COLUMNS)).astype(_COLUMNS)
