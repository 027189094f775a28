"""What sentence vectors add to praise and blame."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from compare_ppl.readers.encoder.model import Model
from compare_ppl.readers.opinions.polarity import Polarity
from compare_ppl.readers.opinions.wording import Wording
from compare_ppl.regression import ridge

# The mean difference within these pairs is the direction of praise. A multilingual model finds
# the same direction in any language, so it reads files that have no stars.
_OPPOSITES = {
    "It is excellent.": "It is terrible.",
    "I love it.": "I hate it.",
    "Very good.": "Very bad.",
    "I recommend it.": "I do not recommend it.",
    "It works well.": "It does not work.",
    "We were very satisfied.": "We were disappointed.",
    "No problems at all.": "There were many problems.",
    "Well worth the money.": "Too expensive, a waste of money.",
    "They were kind and helpful.": "They were rude and unhelpful.",
    "Quick and easy.": "Slow and difficult.",
    "Pleasant and comfortable.": "Unpleasant and uncomfortable.",
    "High quality.": "Poor quality.",
    "Better than I expected.": "Worse than I expected.",
    "I will come back.": "Never again.",
    "It is just right.": "It could be better.",
    "Everything is there.": "Something is missing.",
}
_PLAIN_TONE = 2.0  # of the praise above
_USUAL_SHARE = 0.4  # neutral lies this far from the opposites' middle to the corpus's usual clause
_OPPOSITES_SHARE = 0.25  # of what is learned from, where the fast reader has a view too
_ENCODER_SHARE = 0.45  # of a clause's tone, when both have read it
_PENALTY = 6.0  # in clauses' worth of variance
_STUDENT_PENALTY = 2.0
_FEW_CLAUSES = 100  # at which the regression counts for as much as the opposites


class ToneScale(NamedTuple):
    """A clause's tone as a linear function of its vector."""

    weights: np.ndarray  # [width]
    intercept: float

    @classmethod
    def learn(cls, model: Model, vectors: np.ndarray, tone: np.ndarray | None) -> "ToneScale":
        """From clauses' `vectors`, and the fast reader's `tone` of them if it has one.

        The regression keeps what the fast reader gets right on the whole, as its slips have no
        direction among the vectors.
        """
        praise, blame = (model.embed([*side]).mean(0) for side in (_OPPOSITES, _OPPOSITES.values()))
        weights = 2 * _PLAIN_TONE * (praise - blame) / max(np.sum((praise - blame) ** 2), 1e-12)
        neutral = (1 - _USUAL_SHARE) * (praise + blame) / 2 + _USUAL_SHARE * vectors.mean(axis=0)
        plain = cls(weights, -float(weights @ neutral))
        if tone is None:
            return plain
        target = _OPPOSITES_SHARE * plain.read(vectors) + (1 - _OPPOSITES_SHARE) * _bounded(tone)
        centre = vectors.mean(axis=0)
        centred = (vectors - centre).astype(float)
        gram = centred.T @ centred
        penalty = (_PENALTY * np.trace(gram) / len(vectors) + 1e-9) * np.eye(len(gram))
        learned = np.linalg.solve(gram + penalty, centred.T @ target)
        learned *= min(target.std() / max((centred @ learned).std(), 1e-9), 2)
        trust = len(vectors) / (len(vectors) + _FEW_CLAUSES)
        return cls(
            trust * learned + (1 - trust) * plain.weights,
            trust * (target.mean() - learned @ centre) + (1 - trust) * plain.intercept,
        )

    def read(self, vectors: np.ndarray) -> np.ndarray:
        """The tone of each clause by its vector alone."""
        return (vectors @ self.weights + self.intercept).astype(np.float32)


def _bounded(tone: np.ndarray) -> np.ndarray:
    return 4 * np.tanh(tone / 4)


def joint_tone(fast: np.ndarray, encoded: np.ndarray) -> np.ndarray:
    """The tone of clauses that both have read."""
    return fast + np.float32(_ENCODER_SHARE) * (encoded - fast)


def taught(polarity: Polarity, wording: Wording, error: np.ndarray) -> Polarity:
    """`polarity`, with its weights moved to make up the `error` in the tone of each clause."""
    matrix, offset = wording.matrix(polarity.features), float(error.mean())
    change = ridge(matrix, error[:, None] - offset, np.ones((len(error), 1)), _STUDENT_PENALTY)
    return replace(
        polarity,
        weights=polarity.weights + change,
        offset=polarity.offset + offset,
        mean_tone=polarity.mean_tone + offset,
    )
