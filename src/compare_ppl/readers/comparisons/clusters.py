"""Aspects for sentences in which the aspect reader finds none, as in a field's own jargon."""

import numpy as np

from compare_ppl.outcomes import UNKNOWN
from compare_ppl.readers.comparisons.features import FeatureSet, topic_words
from compare_ppl.readers.comparisons.passages import Passages


def word_clusters(passages: Passages, rows: np.ndarray, count: int) -> np.ndarray | None:
    """Each sentence's cluster, by k-means on the words of the `rows`. None if those are too few."""
    from sklearn.cluster import KMeans  # slow to import
    from sklearn.preprocessing import normalize

    features = FeatureSet.frequent(topic_words(passages.take(rows)).code, most=20_000)
    words = features.matrix(passages, topic_words).minimum(1)
    if len(set(words[rows] @ np.random.default_rng(0).random(len(features)))) <= count:
        return None
    vectors = normalize(words)
    cluster = KMeans(count, n_init=5, random_state=0).fit(vectors[rows]).predict(vectors)
    return np.where(words.sum(axis=1) > 0, cluster, UNKNOWN)
