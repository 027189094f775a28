"""What stars teach about a whole review, with no review read by a model that saw its own."""

import zlib
from dataclasses import dataclass, replace

import numpy as np
from scipy import sparse
from scipy.optimize import nnls

from compare_ppl.files.records import Record
from compare_ppl.language.text import Text
from compare_ppl.regression import ridge

FEWEST_STARRED = 40
"""Reviews with stars that it takes to learn from them."""

FOLDS = 5
_LEAST_CORRELATION = 0.2


def content_hash(texts: list[str]) -> np.ndarray:
    """A number for each text, the same in every process."""
    return np.array([zlib.crc32(text.encode(errors="replace")) for text in texts], np.int64)


def fold_of(text: Text, folds: int) -> np.ndarray:
    """Each review's fold. It follows from the words, so copies share it and none is stored."""
    return content_hash(text.reviews) % folds if folds > 1 else np.zeros(len(text.reviews), int)


def own_fold(scores: np.ndarray, fold: np.ndarray) -> np.ndarray:
    """From `scores`, ``[row, fold]``, each row's by the model that was fitted without its fold."""
    return scores[np.arange(len(fold)), fold]


def can_teach(stars: np.ndarray) -> bool:
    """Whether there are enough `stars`, and enough difference among them, to learn from."""
    known = stars[~np.isnan(stars)]
    commonest = int(np.unique(known, return_counts=True)[1].max(initial=0))
    return len(known) >= FEWEST_STARRED and len(known) - commonest >= FEWEST_STARRED / 4


def _review_counts(text: Text, matrix: sparse.csr_array) -> sparse.csr_array:
    """``[review, feature]`` from ``[clause, feature]``, with repeats damped."""
    first_clause = np.searchsorted(text.clauses.review, np.arange(len(text.reviews) + 1))
    parts = matrix.data.copy(), matrix.indices.copy(), matrix.indptr[first_clause]
    counts = sparse.csr_array(parts, shape=(len(text.reviews), matrix.shape[1]))
    counts.sum_duplicates()
    counts.data **= 0.5
    return counts


def _normalised(counts: sparse.csr_array, rarity: np.ndarray) -> sparse.csr_array:
    counts.data *= rarity[counts.indices]
    length = np.sqrt(counts.power(2).sum(axis=1) + 4, dtype=np.float32)
    counts.data /= np.repeat(length, np.diff(counts.indptr))
    return counts


@dataclass(frozen=True, eq=False)
class StarReader(Record):
    """Ridge regression of the stars on a review's tf-idf, blended with its clauses' mean tone."""

    kind = "star reader"

    rarity: np.ndarray  # [feature]
    review_weights: np.ndarray  # [feature, fold]
    blend: np.ndarray  # of 1, the mean tone, and the regression

    @classmethod
    def learn(
        cls, text: Text, matrix: sparse.csr_array, rating: np.ndarray, penalty: float
    ) -> tuple["StarReader", np.ndarray]:
        """A reader yet to be `blended`, and its regression's prediction for each review.

        `rating` is the standardised stars, or NaN.
        """
        fold, counts = fold_of(text, FOLDS), _review_counts(text, matrix)
        uses = np.bincount(counts.indices, minlength=matrix.shape[1])
        rarity = (np.log(len(rating) / np.maximum(uses, 1)) / 2).astype(np.float32)
        reviews = _normalised(counts, rarity)
        seen = (fold[:, None] != np.arange(FOLDS)) & ~np.isnan(rating)[:, None]
        weights = ridge(reviews, np.nan_to_num(rating)[:, None], seen, penalty)
        return cls(rarity, weights, np.array([0.0, 1.0, 0.0])), own_fold(reviews @ weights, fold)

    def blended(
        self, mean_tone: np.ndarray, predicted: np.ndarray, rating: np.ndarray
    ) -> "StarReader":
        """With the mix of the two readings that best predicts `rating`, on `mean_tone`'s scale."""
        starred = ~np.isnan(rating)
        both = np.column_stack([mean_tone, predicted])[starred]
        shares = nnls(both - both.mean(axis=0), rating[starred])[0]
        if (correlation := (both @ shares).std()) < _LEAST_CORRELATION:
            return self
        shares *= both[:, 0].std() / correlation
        return replace(self, blend=np.array([(both[:, 0] - both @ shares).mean(), *shares]))

    def read(self, text: Text, matrix: sparse.csr_array, mean_tone: np.ndarray) -> np.ndarray:
        """Each review's tone. Features that labels have added since are passed over."""
        counts = _review_counts(text, matrix)
        counts.resize(counts.shape[0], len(self.rarity))
        scores = _normalised(counts, self.rarity) @ self.review_weights
        regression = own_fold(scores, fold_of(text, FOLDS))
        return self.blend[0] + self.blend[1] * mean_tone + self.blend[2] * regression
