"""The most telling features of each aspect and outcome (§6.5)."""

import re
from dataclasses import dataclass
from functools import partial
from itertools import chain
from typing import Self

import numpy as np
import pandas as pd
from scipy import sparse

from compare_ppl.language.mentions import fold
from compare_ppl.readers.comparisons.features import (
    Extractor,
    FeatureSet,
    feature_name,
    positional_words,
    topic_lemma,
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
        rows = passages.sample(_MOST_ROWS)
        rows = np.sort([*dict(zip(table.sentences_at(rows), rows, strict=True)).values()])
        passages = passages.take(rows)

        def presence(extract: Extractor, codes: np.ndarray) -> tuple[np.ndarray, sparse.csr_array]:
            features = FeatureSet.frequent(codes)
            return features.codes, features.matrix(passages, extract).sign().T

        extract = partial(positional_words, negation=negation)
        placed = presence(extract, extract(passages).code)
        names = " ".join({*table.entities, *chain(*table.mentions(rows))})
        brands = set(map(topic_lemma, re.findall(r"[^\W_]+", fold(names))))
        codes, words = topic_words(passages).code, passages.vocabulary.words
        is_brand = np.array([word in brands for word in words])
        return cls(rows, words, *placed, *presence(topic_words, codes[~is_brand[codes]]))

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
