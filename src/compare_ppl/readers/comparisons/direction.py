"""Which way a sentence points, before the ranking has its say: lexicon, labels and encoder."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from compare_ppl.files.records import Record
from compare_ppl.language.names import name_key
from compare_ppl.outcomes import FIRST_WINS, has_winner
from compare_ppl.readers.comparisons.features import (
    Entries,
    FeatureSet,
    cue_words,
    join,
    positional_ngrams,
    structure,
)
from compare_ppl.readers.comparisons.passages import Passages
from compare_ppl.readers.comparisons.settings import ComparisonSettings
from compare_ppl.readers.comparisons.table import Comparisons
from compare_ppl.readers.encoder import Reading
from compare_ppl.readers.logistic import Block, learn

_MOST_LABELS = 100_000
_CUE_VALUE = 3  # against 1 for any other word; saved weights depend on it


def _wording(text: Passages) -> Entries:
    opinions = cue_words(text)
    return join([positional_ngrams(text), opinions._replace(value=_CUE_VALUE * opinions.value)])


def _all_features(text: Passages) -> Entries:
    return join([structure(text), _wording(text)])


def untrained_logit(
    passages: Passages, reading: Reading | None, owner: np.ndarray, settings: ComparisonSettings
) -> np.ndarray:
    """The log odds that the earlier mention wins, with no label seen.

    The habit of naming the winner first is left out where `owner` tells more.
    """
    logit = settings.lexicon * (passages.facts["lean"] - settings.first_mention * (owner != 0))
    if reading is None or not reading.lean.any():
        return logit
    return np.array(settings.with_encoder) @ [logit, reading.lean]


def absorbed_habit(fitted: Comparisons, table: Comparisons, habit: float) -> np.ndarray:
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
    return habit * (leads[table.first] - leads[table.second]) * (table.owner == 0)


@dataclass(frozen=True)
class Direction(Record):
    """What labels add to `untrained_logit`: weights of features and of the encoder's vectors."""

    kind = "direction"

    codes: np.ndarray
    weights: np.ndarray
    vector_weights: np.ndarray

    @classmethod
    def untrained(cls) -> Self:
        return cls(np.zeros(0, np.int64), np.zeros(0, "f4"), np.zeros(0, "f4"))

    def correction(self, passages: Passages, reading: Reading | None) -> np.ndarray:
        if not len(self.codes):
            return np.zeros(len(passages))
        logit = FeatureSet(self.codes).score(passages, _all_features, self.weights)
        return logit if reading is None else logit + reading.vectors @ self.vector_weights


def learn_direction(
    passages: Passages,
    reading: Reading | None,
    untrained: np.ndarray,
    outcome: np.ndarray,
    settings: ComparisonSettings,
    rng: np.random.Generator,
) -> tuple[Direction, np.ndarray]:
    """Learn from the labelled rows. Also gives every row's logit, blind to its own label."""
    rows = np.flatnonzero(has_winner(outcome))
    if not len(rows):
        return Direction.untrained(), untrained
    rows = np.sort(rng.permutation(rows)[:_MOST_LABELS])
    labelled, blocks, codes = passages.take(rows), [], []
    for extract, scale, tuned in zip(
        (structure, _wording), settings.scales, (False, True), strict=False
    ):
        features = FeatureSet.frequent(extract(labelled).code, least=1 + tuned)
        blocks.append(Block(features.matrix(labelled, extract), scale, tuned))
        codes.append(features.codes)
    if reading is not None:
        vectors = reading.vectors[rows]
        length = float(np.sqrt(np.mean(vectors**2) * vectors.shape[1])) or 1.0
        blocks.append(Block(vectors, settings.scales[2] / length, tuned=True))
    weights, held_out = learn(blocks, untrained[rows], outcome[rows] == FIRST_WINS, rng)
    vector_weights = np.zeros(0, "f4") if reading is None else weights[2]
    direction = Direction(np.concatenate(codes), np.concatenate(weights[:2]), vector_weights)
    logit = untrained + direction.correction(passages, reading)
    logit[rows] = held_out
    return direction, logit
