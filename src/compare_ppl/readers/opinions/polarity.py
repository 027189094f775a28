"""How far a clause praises or blames: the lexicon's view, corrected by the corpus.

A clause's words are regressed on the mood around them: the review's stars, or else the lexicon's
view of the review's other clauses. So "leaked" becomes blame by the company that it keeps.
"""

import zlib
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.optimize import nnls

from compare_ppl.language.text import Text
from compare_ppl.readers.opinions.ridge import ridge
from compare_ppl.readers.opinions.wording import Wording

FEWEST_STARRED = 40
"""Reviews with stars that it takes to learn from them."""

_FOLDS = 5
_PENALTY = 6.0
_REVIEW_PENALTY = 1.0
_GAIN = 3.0  # tone for each standard deviation of mood
_LEXICON_EXPLAINS = 0.75  # the share of the lexicon's own slope on the mood that is not relearned
_HALF_TRUST = 50  # reviews at which what the corpus teaches counts half
_SILENT_CLAUSES = 2  # of the corpus's mean tone, which steady a short review's
_LABEL_TONE = 2.0


def content_hash(texts: list[str]) -> np.ndarray:
    """A number for each text, the same in every process."""
    return np.fromiter(
        (zlib.crc32(t.encode(errors="replace")) for t in texts), np.int64, len(texts)
    )


def _by_review(text: Text, values: np.ndarray | None = None) -> np.ndarray:
    return np.bincount(text.clauses.review, values, len(text.reviews))


def _review_counts(text: Text, matrix: sparse.csr_array) -> sparse.csr_array:
    """``[review, feature]``, with repeats damped."""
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


def _fold(text: Text, folds: int) -> np.ndarray:
    return content_hash(text.reviews) % folds if folds > 1 else np.zeros(len(text.reviews), int)


def _own_fold(scores: np.ndarray, fold: np.ndarray) -> np.ndarray:
    return scores[np.arange(len(fold)), fold]


@dataclass(frozen=True, eq=False)
class Polarity:
    """What one language's corpus has taught.

    Where stars taught it there is a column of weights for each fold, and a review is read by the
    column that never saw its stars. The fold follows from the review's text.
    """

    features: pd.Index
    weights: np.ndarray  # [feature, fold]
    offset: float
    mean_tone: float
    rarity: np.ndarray  # [feature]; this and the rest are empty without stars
    review_weights: np.ndarray  # [feature, fold]
    blend: np.ndarray  # of 1, the clauses' mean tone, and the review's regression

    def read(self, wording: Wording, skipped: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The tone of each clause, or 0 if it is `skipped`, and of each review."""
        text, matrix = wording.text, wording.matrix(self.features)
        fold = _fold(text, self.weights.shape[1])
        learned = _own_fold(matrix @ self.weights, fold[text.clauses.review])
        tone = np.where(skipped, 0, wording.prior + learned + np.float32(self.offset))
        whole = _mean_tone(text, tone, self.mean_tone)
        if len(self.blend):
            reviews = _normalised(_review_counts(text, matrix), self.rarity)
            regression = _own_fold(reviews @ self.review_weights, fold)
            whole = self.blend[0] + self.blend[1] * whole + self.blend[2] * regression
        return tone, whole

    def word_tones(self, wording: Wording) -> np.ndarray:
        """What each token says by itself: the lexicon's view, or the corpus's if there is none."""
        if wording.has_lexicon:
            return wording.valence.value
        column = self.features.get_indexer(wording.word_codes)
        return wording.valence.value + np.append(self.weights.mean(axis=1), 0)[column]


def _mean_tone(text: Text, tone: np.ndarray, usual: float) -> np.ndarray:
    return (_by_review(text, tone) + _SILENT_CLAUSES * usual) / (_by_review(text) + _SILENT_CLAUSES)


def _standard(values: np.ndarray) -> np.ndarray:
    return (values - values.mean()) / (values.std() + 1e-9) if len(values) else values


def _slope(cause: np.ndarray, effect: np.ndarray, weight: np.ndarray) -> float:
    centred = cause - cause @ weight / (weight.sum() + 1e-9)
    return float((weight * centred) @ effect / ((weight * centred) @ centred + 10))


def _mood_of_the_rest(wording: Wording) -> tuple[np.ndarray, np.ndarray]:
    """For each clause, the lexicon's view of the rest of its review, and how much that tells."""
    text, tone = wording.text, np.clip(wording.prior, -3, 3)
    says = (np.abs(tone) > 0.5) + 0.3
    total = _by_review(text, tone)[text.clauses.review] - tone
    count = _by_review(text, says)[text.clauses.review] - says
    mood = (total - tone.sum() / (says.sum() + 1e-9) * count) / (count + 1)
    return mood / max(np.sqrt(mood @ mood / max(len(mood), 1)), 0.4), count / (count + 2)


def can_teach(stars: np.ndarray) -> bool:
    """Whether there are enough `stars`, and enough difference among them, to learn from."""
    known = stars[~np.isnan(stars)]
    commonest = np.unique(known, return_counts=True)[1].max(initial=0)
    return len(known) >= FEWEST_STARRED and len(known) - commonest >= FEWEST_STARRED / 4


def learn_polarity(wording: Wording, stars: np.ndarray) -> Polarity:
    """Learn from a sample of reviews. `stars` is NaN where there are none."""
    text, review, prior = wording.text, wording.text.clauses.review, wording.prior
    features = wording.common_features()
    matrix = wording.matrix(features)
    mood, weight = _mood_of_the_rest(wording)
    weight *= wording.has_lexicon
    starred = ~np.isnan(stars) & can_teach(stars)
    folds, offset = _FOLDS if starred.any() else 1, 0.0
    fold, rating = _fold(text, folds), np.zeros(len(stars))
    if starred.any():
        rating[starred] = _standard(stars[starred])
        middle = (rating[starred].min() + rating[starred].max()) / 2
        if wording.has_lexicon:  # stars that have little to do with the text must not spoil it
            agreement = rating[starred] @ _standard(_mean_tone(text, prior, 0)[starred])
            trust = np.clip(agreement / starred.sum() / 0.4, 0, 1) * starred[review]
        else:  # a clause that says nothing lies between the usual review and a middling one
            trust, offset = 1.0 * starred[review], -_GAIN * middle / 4
        centred = rating[review] - rating[review][starred[review]].sum() / max(
            starred[review].sum(), 1
        )
        mood, weight = mood + trust * (centred - mood), weight + trust * (1 - weight)

    explained = (
        _LEXICON_EXPLAINS * _slope(prior, mood, weight) * (prior - prior.sum() / max(len(prior), 1))
    )
    seen = (fold[:, None] != np.arange(folds)) | ~starred[:, None]
    weights = ridge(matrix, (mood - explained)[:, None], weight[:, None] * seen[review], _PENALTY)
    weights *= _GAIN * len(stars) / (len(stars) + _HALF_TRUST * wording.has_lexicon)
    tone = prior + _own_fold(matrix @ weights, fold[review]) + offset
    usual, nothing = float(tone.sum() / (len(tone) + 10)), np.zeros(0, np.float32)
    if not starred.any():
        return Polarity(features, weights, offset, usual, nothing, nothing, nothing)

    counts = _review_counts(text, matrix)
    uses = np.bincount(counts.indices, minlength=len(features))
    rarity = (np.log(len(stars) / np.maximum(uses, 1)) / 2).astype(np.float32)
    reviews = _normalised(counts, rarity)
    review_weights = ridge(reviews, rating[:, None], seen * starred[:, None], _REVIEW_PENALTY)
    regression = _own_fold(reviews @ review_weights, fold)
    blend = _blend(_mean_tone(text, tone, usual)[starred], regression[starred], rating[starred])
    return Polarity(features, weights, offset, usual, rarity, review_weights, blend)


def _blend(mean_tone: np.ndarray, regression: np.ndarray, rating: np.ndarray) -> np.ndarray:
    """The mix of two readings that best predicts the stars, put on the scale of the first."""
    both = np.column_stack([mean_tone, regression])
    shares = nnls(both - both.mean(axis=0), rating)[0]
    if (both @ shares).std() < 0.2:  # the stars cannot be told from the text
        return np.array([0.0, 1.0, 0.0])
    shares *= mean_tone.std() / (both @ shares).std()
    return np.array([mean_tone.mean() - (both @ shares).mean(), *shares])


def with_labels(polarity: Polarity, wording: Wording, side: np.ndarray) -> Polarity:
    """`polarity`, moved towards the `side` (1, -1, 0 or NaN) of each of `wording`'s texts."""
    text = wording.text
    tone = polarity.read(wording, np.zeros(len(text.clauses), bool))[0]
    aim = side[text.clauses.review]
    wrong = ~np.isnan(aim) & ((aim == 0) | (aim * tone < _LABEL_TONE))
    codes = wording.entries[1]
    features = polarity.features.append(pd.Index(codes).unique().difference(polarity.features))
    error = np.where(wrong, _LABEL_TONE * aim - tone, 0)
    weight = (~np.isnan(aim) / _by_review(text)[text.clauses.review])[:, None]
    change = ridge(wording.matrix(features), error[:, None], weight, 1.0)

    def padded(table: np.ndarray) -> np.ndarray:
        extra = np.zeros((len(features) - len(table), *table.shape[1:]), table.dtype)
        return np.concatenate([table, extra])

    taught = replace(polarity, features=features, weights=padded(polarity.weights) + change)
    if not len(polarity.blend):
        return taught
    return replace(
        taught, rarity=padded(polarity.rarity), review_weights=padded(polarity.review_weights)
    )
