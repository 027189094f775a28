"""Where some reviews have stars per aspect, the rater learns from them to rate the others."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from compare_ppl.goodgrief import UNRATED
from compare_ppl.goodgrief.ordinal import COMMON, TONE
from compare_ppl.goodgrief.ordinal_fit import cross_fitted_readers
from compare_ppl.language.ngrams import Ngrams

_FEWEST_FOR_RATER, _MOST_FOR_RATER = 100, 3000
_BATCH = 20_000
_PRIOR_REVIEWS = 10.0


def _readings(texts: Sequence[str], levels: np.ndarray, seed: int) -> np.ndarray:
    """The rater's readings ``[review, reading]``, none of which has seen its review's ratings."""
    readings = np.zeros((len(texts), COMMON + levels.shape[1]), np.float32)
    rated = np.flatnonzero((levels != UNRATED).any(axis=1))
    if len(rated) < _FEWEST_FOR_RATER:
        return readings
    content = pd.util.hash_array(np.array([texts[row] for row in rated.tolist()], "O"))
    taught = rated[np.argsort(content, kind="stable")[:_MOST_FOR_RATER]]
    ngrams, features = Ngrams.learn([texts[row] for row in taught], rich=True)
    if not features.nnz:
        return readings
    fold, readers = cross_fitted_readers(features, levels[taught], seed)
    for start in range(0, len(texts), _BATCH):
        batch = ngrams.transform(texts[start : start + _BATCH])
        readings[start : start + _BATCH] = np.mean([one.read(batch) for one in readers], axis=0)
    for number, reader in enumerate(readers):
        readings[taught[fold == number]] = reader.read(features[fold == number])
    return readings


def _filled(ratings: np.ndarray, voice: np.ndarray, others: np.ndarray) -> np.ndarray:
    """Standardised `ratings`, with a ridge regression's guess where a review has text but none.

    With few ratings the guess is the `voice` itself. The ratings are all that can show where the
    guesses misjudge a product, so the rarer they are, the more their surprises are magnified.
    """

    def standard(values: np.ndarray) -> np.ndarray:
        return (values - np.nanmean(values, axis=0)) / (np.nanstd(values, axis=0) + 1e-6)

    known = ~np.isnan(ratings) & ~np.isnan(voice)
    features = np.nan_to_num(standard(np.column_stack([voice, others])))
    features = np.column_stack([features, np.ones(len(features))])
    ratings, prior = standard(ratings), 0.6 * np.eye(features.shape[1])[0]
    gram = features[known].T @ features[known] + _PRIOR_REVIEWS * np.eye(len(prior))
    weights = np.linalg.solve(gram, features[known].T @ ratings[known] + _PRIOR_REVIEWS * prior)
    guess = features @ weights
    gain = min((np.count_nonzero(~np.isnan(voice)) / max(int(known.sum()), 1)) ** 0.25, 2)
    return np.where(np.isnan(voice), ratings, guess + gain * np.nan_to_num(ratings - guess))


def rated_voices(
    texts: Sequence[str], levels: np.ndarray, voices: np.ndarray, whole: np.ndarray, seed: int
) -> np.ndarray:
    """`voices` ``[review, aspect]`` corrected by ratings, which are `levels` or `UNRATED`.

    `whole` has columns that tell of each review as a whole, such as its tone and its stars.
    """
    readings = _readings(texts, np.where(np.isnan(voices), UNRATED, levels), seed)
    whole = whole[:, ~np.isnan(whole).all(axis=0)]
    columns = [
        _filled(
            np.where(level == UNRATED, np.nan, level),
            voice,
            np.column_stack([whole, readings[:, [TONE, COMMON + number]]]),
        )
        for number, (level, voice) in enumerate(zip(levels.T, voices.T, strict=True))
    ]
    return np.column_stack(columns)
