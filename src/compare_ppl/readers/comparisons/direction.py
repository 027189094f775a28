"""Which way a sentence points, before the ranking has its say: lexicon, labels and encoder."""

from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np

from compare_ppl.language.names import name_key
from compare_ppl.outcomes import FIRST_WINS, SECOND_WINS
from compare_ppl.readers.comparisons.cues import Cues
from compare_ppl.readers.comparisons.features import (
    Entries,
    FeatureSet,
    cue_words,
    join,
    positional_ngrams,
    structure,
)
from compare_ppl.readers.comparisons.passages import Passages
from compare_ppl.readers.comparisons.table import Comparisons
from compare_ppl.readers.comparisons.tokens import Tokens
from compare_ppl.readers.encoder import Reading
from compare_ppl.readers.logistic import Block, learn

_FIRST_MENTION_LEAN = 0.25  # what `Passages.lean` holds of it


class Weights(NamedTuple):
    """The constants of a reading. A fit keeps its own, since what it learns is added to them."""

    lexicon: float = 3.2  # the log odds that one clear comparative is worth
    first_mention: float = _FIRST_MENTION_LEAN  # in comparatives
    habit: float = 0.7  # the log odds that the earlier mention wins, whatever the words


WEIGHTS = Weights()
_SHARES_WITH_ENCODER = (0.25, 0.95)  # of the lexicon and of the encoder, which mostly agree
_STRUCTURE_SCALE, _WORDING_SCALE, _VECTOR_SCALE = 0.5, 0.15, 2.0
_MOST_LABELS = 100_000


def _wording(tokens: Tokens, cues: Cues) -> Entries:
    opinions = cue_words(tokens, cues)
    return join([positional_ngrams(tokens, cues), opinions._replace(value=3 * opinions.value)])


def _all_features(tokens: Tokens, cues: Cues) -> Entries:
    return join([structure(tokens, cues), _wording(tokens, cues)])


def untrained_logit(
    passages: Passages, reading: Reading | None, owner: np.ndarray, weights: Weights = WEIGHTS
) -> np.ndarray:
    """The log odds that the earlier mention wins, with no label seen.

    The habit of naming the winner first is left out where `owner` tells more.
    """
    lean = passages.lean() - _FIRST_MENTION_LEAN + weights.first_mention * (owner == 0)
    logit = weights.lexicon * lean
    if reading is None or not reading.lean.any():
        return logit
    return _SHARES_WITH_ENCODER[0] * logit + _SHARES_WITH_ENCODER[1] * reading.lean


def absorbed_habit(
    fitted: Comparisons, table: Comparisons, weights: Weights = WEIGHTS
) -> np.ndarray:
    """The log odds to take off each reading in `table`, so that no habit is counted twice.

    Writers tend to name the winner first, and a reading allows for that. But where the `fitted`
    rows nearly always name an entity first, its score has already gained by the same habit.
    """
    counted, entities = fitted.owner == 0, len(fitted.entities)
    first, second = (
        np.bincount(s[counted], minlength=entities) for s in (fitted.first, fitted.second)
    )
    lead = dict(
        zip(map(name_key, fitted.entities), (first - second) / (first + second + 6), strict=True)
    )
    leads = np.array([lead.get(name_key(name), 0.0) for name in table.entities])
    return weights.habit * (leads[table.first] - leads[table.second]) * (table.owner == 0)


@dataclass(frozen=True)
class Direction:
    """What labels add to `untrained_logit`: weights of features and of the encoder's vectors."""

    features: FeatureSet
    weights: np.ndarray
    vector_weights: np.ndarray

    @classmethod
    def untrained(cls) -> Self:
        return cls(FeatureSet(np.zeros(0, np.int64)), np.zeros(0, "f4"), np.zeros(0, "f4"))

    def correction(self, passages: Passages, reading: Reading | None) -> np.ndarray:
        if not len(self.features):
            return np.zeros(len(passages))
        logit = passages.score(_all_features, self.features, self.weights)
        return logit if reading is None else logit + reading.vectors @ self.vector_weights


def learn_direction(
    passages: Passages,
    reading: Reading | None,
    untrained: np.ndarray,
    outcome: np.ndarray,
    rng: np.random.Generator,
) -> tuple[Direction, np.ndarray]:
    """Learn from the labelled rows. Also gives every row's logit, blind to its own label."""
    rows = np.flatnonzero((outcome == FIRST_WINS) | (outcome == SECOND_WINS))
    if not len(rows):
        return Direction.untrained(), untrained
    rows = np.sort(rng.permutation(rows)[:_MOST_LABELS])
    labelled = passages.take(rows)
    blocks, codes = [], []
    for extract, scale, tuned in (
        (structure, _STRUCTURE_SCALE, False),
        (_wording, _WORDING_SCALE, True),
    ):
        entries = labelled.entries(extract)
        features = FeatureSet.frequent(entries.code, least=2 if tuned else 1)
        blocks.append(Block(features.matrix(entries, len(rows)), scale, tuned))
        codes.append(features.codes)
    if reading is not None:
        vectors = reading.vectors[rows]
        length = float(np.sqrt(np.mean(vectors**2) * vectors.shape[1])) or 1.0
        blocks.append(Block(vectors, _VECTOR_SCALE / length, tuned=True))
    weights, held_out = learn(blocks, untrained[rows], outcome[rows] == FIRST_WINS, rng)
    direction = Direction(
        FeatureSet(np.concatenate(codes)),
        np.concatenate(weights[:2]),
        np.zeros(0, "f4") if reading is None else weights[2],
    )
    logit = untrained + direction.correction(passages, reading)
    logit[rows] = held_out
    return direction, logit
