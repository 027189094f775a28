"""Which way a sentence points, before the ranking has its say: lexicon, labels and encoder."""

from dataclasses import dataclass
from itertools import product
from typing import Self

import numpy as np
from scipy.special import log_expit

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
from compare_ppl.regression import Matrix, logistic

_MOST_LABELS = 100_000
_FOLDS, _FEWEST_TO_TUNE, _MOST_TO_TUNE = 4, 60, 3000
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
    if reading is None:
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
        features, weights = FeatureSet(self.codes), self.weights
        logit = np.hstack(passages.each(lambda p: features.of_batch(p, _all_features) @ weights))
        return logit if reading is None else logit + reading.vectors @ self.vector_weights


def _held_out(
    blocks: list[Matrix], scales: np.ndarray, offset: np.ndarray, label: np.ndarray
) -> np.ndarray:
    """Each row's logit from a fit that did not see its label. The rows are in random order."""
    logit, fold = offset.copy(), np.arange(len(label)) % _FOLDS
    for held in (fold == number for number in np.unique(fold)):
        weights = logistic(blocks, label, scales.tolist(), offset, 1.0 - held)
        logit[held] += sum(x[held] @ w for x, w in zip(blocks, weights, strict=True))
    return logit


def _tuned(
    blocks: list[Matrix], scales: np.ndarray, offset: np.ndarray, label: np.ndarray
) -> np.ndarray:
    """Move each prior scale but the first up or down while the held-out log loss clearly falls."""
    blocks = [block[:, (block != 0).sum(axis=0) > 1] for block in blocks]

    def loss(scales: np.ndarray) -> float:
        return -log_expit(np.where(label, 1, -1) * _held_out(blocks, scales, offset, label)).sum()

    best = loss(scales)
    for block, factor in product(range(1, len(blocks)), (2.5, 0.4)):
        for _ in range(3):
            trial = scales * factor ** (np.arange(len(scales)) == block)
            if (found := loss(trial)) > best - 1:  # less than one nat is noise
                break
            scales, best = trial, found
    return scales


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
    rows = rng.permutation(rows)[:_MOST_LABELS]
    labelled, blocks, codes, scales = passages.take(rows), [], [], np.array(settings.scales)
    for extract, least in ((structure, 1), (_wording, 2)):
        features = FeatureSet.frequent(extract(labelled).code, least)
        blocks.append(features.matrix(labelled, extract))
        codes.append(features.codes)
    blocks.append(np.zeros((len(rows), 0), "f4") if reading is None else reading.vectors[rows])
    scales[2] /= np.linalg.norm(blocks[2]) / np.sqrt(len(rows)) or 1.0
    offset, label, some = untrained[rows], outcome[rows] == FIRST_WINS, slice(_MOST_TO_TUNE)
    if len(rows) >= _FEWEST_TO_TUNE:
        used = 2 if reading is None else 3
        scales[:used] = _tuned(
            [x[some] for x in blocks[:used]], scales[:used], offset[some], label[some]
        )
    weights = logistic(blocks, label, scales.tolist(), offset)
    direction = Direction(np.concatenate(codes), np.concatenate(weights[:2]), weights[2])
    logit = untrained + direction.correction(passages, reading)
    if len(rows) < _FOLDS * _MOST_TO_TUNE:  # among more, one label hardly moves the fit
        logit[rows] = _held_out(blocks, scales, offset, label)
    return direction, logit
