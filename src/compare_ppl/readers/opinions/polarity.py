"""How far a clause praises or blames: the lexicon's view, corrected by the corpus.

A clause's words are regressed on the mood around them: the review's stars, or else the lexicon's
view of the review's other clauses. So "leaked" becomes blame by the company that it keeps.
"""

import zlib
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy import sparse

from compare_ppl.files.records import Record
from compare_ppl.language.phrases import span_codes
from compare_ppl.language.text import Text
from compare_ppl.readers.opinions.wording import Wording
from compare_ppl.regression import ridge

FEWEST_STARRED = 40
"""Reviews with stars that it takes to learn from them."""

_FOLDS = 5
_STRONGEST_REVIEW = 3.0


@dataclass(frozen=True, eq=False)
class Polarity(Record):
    """What one language's corpus has taught.

    Where stars taught it there is a column of weights for each fold, and a review is read by the
    column that never saw its stars.
    """

    kind = "polarity"

    features: pd.Index
    weights: np.ndarray  # [feature, fold]
    offset: float
    mean_tone: float
    usual_odds: float = 0.0  # the log odds of praise to blame in the corpus, by the lexicon
    clauses: pd.Index | None = None  # the `span_codes` of those that an encoder has read
    corrections: np.ndarray | None = None  # what it adds to the tone of each

    def read(
        self, wording: Wording, skipped: np.ndarray | bool = False
    ) -> tuple[np.ndarray, np.ndarray]:
        """The tone of each clause, or 0 if it is `skipped`, and of each review."""
        learned = _unseen(wording.text, wording.matrix(self.features) @ self.weights)
        if self.clauses is not None and self.corrections is not None:
            known = self.clauses.get_indexer(span_codes(wording.text, wording.text.clauses.bounds))
            learned += np.append(self.corrections, np.float32(0))[known]
        tone = wording.settled(wording.graded + learned + np.float32(self.offset))
        tone = np.where(skipped, 0, tone)
        return tone, _review_tone(wording, tone, self.mean_tone)

    def word_tones(self, wording: Wording) -> np.ndarray:
        """What each token says by itself: the lexicon's view, or the corpus's if there is none."""
        if wording.has_lexicon:
            return wording.valence.value
        column = self.features.get_indexer(wording.word_codes)
        return wording.valence.value + np.append(self.weights.mean(axis=1), 0)[column]


def content_hash(texts: list[str]) -> np.ndarray:
    """A number for each text, the same in every process."""
    return np.array([zlib.crc32(text.encode(errors="replace")) for text in texts], np.int64)


def can_teach(stars: np.ndarray) -> bool:
    """Whether there are enough `stars`, and enough difference among them, to learn from."""
    known = stars[~np.isnan(stars)]
    commonest = int(np.unique(known, return_counts=True)[1].max(initial=0))
    return len(known) >= FEWEST_STARRED and len(known) - commonest >= FEWEST_STARRED / 4


def _fold(text: Text, folds: int) -> np.ndarray:
    """Each clause's fold. It follows from its review's words, so copies share it."""
    return content_hash(text.reviews)[text.clauses.review] % folds


def _unseen(text: Text, scores: np.ndarray) -> np.ndarray:
    """From `scores`, ``[clause, fold]``, each by the weights that were fitted without its fold."""
    return scores[np.arange(len(scores)), _fold(text, scores.shape[1])]


def _by_review(text: Text, values: np.ndarray | None = None) -> np.ndarray:
    return np.bincount(text.clauses.review, values, len(text.reviews))


def _mean(values: np.ndarray, weight: np.ndarray, doubt: float = 1e-9) -> float:
    return float(values @ weight / (weight.sum() + doubt))


def _emphasis(wording: Wording, tone: np.ndarray) -> np.ndarray:
    """How much each clause counts in its review: narrative should not water a verdict down."""
    return (wording.settings.narrative_weight + np.minimum(np.abs(tone), 2)) * ~wording.is_aside


def _review_tone(wording: Wording, tone: np.ndarray, usual: float) -> np.ndarray:
    """The mean tone of each review's clauses. It levels off, as stars do."""
    text, emphasis, prior = wording.text, _emphasis(wording, tone), wording.settings.usual_clauses
    total = _by_review(text, emphasis * tone) + prior * usual
    mean = total / (_by_review(text, emphasis) + prior)
    return _STRONGEST_REVIEW * np.tanh(mean / _STRONGEST_REVIEW)


def _mood_of_the_rest(wording: Wording) -> tuple[np.ndarray, np.ndarray]:
    """For each clause, the lexicon's view of the rest of its review, and how much that tells."""
    text, tone = wording.text, np.clip(wording.graded, -3.5, 3.5)
    says = (np.abs(wording.plain) > 0.5) + 0.3
    total = _by_review(text, tone)[text.clauses.review] - tone
    count = _by_review(text, says)[text.clauses.review] - says
    mood = (total - _mean(tone / says, says) * count) / (count + 1)
    spread = np.sqrt(_mean(mood**2, np.ones(len(mood))))
    return mood / max(spread, 0.4), wording.has_lexicon * count / (count + 2)


def _agreement(reading: np.ndarray, rating: np.ndarray) -> float:
    """The correlation of a `reading` of each review with its standardised stars."""
    starred = ~np.isnan(rating)
    return float((rating * reading)[starred].mean() / (reading[starred].std() + 0.01))


def _rating(wording: Wording, stars: np.ndarray) -> np.ndarray | None:
    """The standardised `stars`; None if they cannot teach, or seem to count from best to worst."""
    if not can_teach(stars):
        return None
    rating = (stars - np.nanmean(stars)) / np.nanstd(stars)
    by_lexicon = _agreement(_review_tone(wording, wording.plain, 0), rating)
    return None if wording.has_lexicon and by_lexicon < -wording.settings.trusted_stars else rating


def _fit(
    wording: Wording, matrix: sparse.csr_array, mood: np.ndarray, weight: np.ndarray
) -> np.ndarray:
    """``[feature, fit]``: what words add to the lexicon's tone. `weight` is ``[clause, fit]``."""
    side = wording.form_side  # a heading tells more than the mood around it
    mood = np.where(side, side, mood)
    weight = np.where(side[:, None], 1, weight) * ~wording.is_aside[:, None]
    usual, reviews, settings = weight.max(axis=1), len(wording.text.reviews), wording.settings
    prior = wording.graded - _mean(wording.graded, usual)
    slope = _mean(prior * mood, usual) / (_mean(prior**2, usual) + 0.1)
    weights = ridge(
        matrix,
        (mood - settings.lexicon_explains * slope * prior)[:, None],
        weight,
        settings.penalty,
    )
    return weights * (
        settings.gain * reviews / max(reviews + settings.half_trust * wording.has_lexicon, 1)
    )


def learn_polarity(wording: Wording, stars: np.ndarray) -> Polarity:
    """Learn from a sample of reviews. `stars` is NaN where there are none."""
    text, review, settings = wording.text, wording.text.clauses.review, wording.settings
    features, rating = wording.common_features(), _rating(wording, stars)
    matrix = wording.matrix(features)
    mood, weight = _mood_of_the_rest(wording)
    sides = (wording.plain > 1).sum() + 20, (wording.plain < -1).sum() + 20
    odds = float(np.log(sides[0] / sides[1]) * wording.has_lexicon)

    def with_weights(weights: np.ndarray, offset: float = 0.0) -> tuple[Polarity, np.ndarray]:
        tone = wording.settled(wording.graded + _unseen(text, matrix @ weights) + offset)
        mean_tone = _mean(tone, _emphasis(wording, tone), doubt=20)
        return Polarity(features, weights, offset, mean_tone, odds), tone

    if rating is None:
        return with_weights(_fit(wording, matrix, mood, weight[:, None]))[0]
    starred, own = ~np.isnan(rating)[review], np.nan_to_num(rating)[review]
    usual = _mean(own, starred)
    seen = (_fold(text, _FOLDS)[:, None] != np.arange(_FOLDS)) | ~starred[:, None]

    def from_stars(trust: np.ndarray) -> np.ndarray:
        target, worth = mood + trust * (own - usual - mood), weight + trust * (1 - weight)
        return _fit(wording, matrix, target, worth[:, None] * seen)

    if not wording.has_lexicon:
        middle = (np.nanmin(rating) + np.nanmax(rating)) / 2
        offset = float(settings.neutral_shift * settings.gain * (usual - middle))
        return with_weights(from_stars(1.0 * starred), offset)[0]
    # Stars that cannot be told from the text must not spoil its reading.
    polarity, tone = with_weights(from_stars(1.0 * starred))
    trust = _agreement(_review_tone(wording, tone, 0), rating) / settings.trusted_stars
    return polarity if trust >= 1 else with_weights(from_stars(max(trust, 0) * starred))[0]
