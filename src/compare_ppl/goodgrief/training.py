"""Whole fits of the slides' models: the meta-model first, and then the rankers."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import count, islice
from typing import NamedTuple

import jax.numpy as jnp
import numpy as np
from scipy import sparse

from compare_ppl.goodgrief import UNRATED, prank
from compare_ppl.goodgrief.copies import split_units
from compare_ppl.goodgrief.decoding import INDEPENDENT, Decoder, decode_all, relations_of
from compare_ppl.goodgrief.loss import rank_loss
from compare_ppl.loops import on_cpu
from compare_ppl.progress import Advance, silent
from compare_ppl.sparse import pad, padded_size

AGREEMENT_SCALES = (0.03, 0.1, 0.3, 1.0, 3.0)
MAX_EPOCHS = 30
_PATIENCE = 6  # epochs without a gain on the development rows, before the search ends
_UNTUNED_EPOCHS, _UNTUNED_SCALE = 5, 0.3  # for data too small to hold any out
_FOLDS = 5

type _Rankers = tuple[np.ndarray, np.ndarray]


class Perceptrons(NamedTuple):
    """Trained rankers and meta-model."""

    weights: np.ndarray  # w [feature, aspect]
    boundaries: np.ndarray  # b [aspect, level - 1]
    meta_weights: np.ndarray  # a [feature, relation]
    meta_thresholds: np.ndarray  # [relation]; a relation's score is a·x less this
    agreement_scale: float
    epochs: int
    seen: np.ndarray | None = None  # [3, aspect]: the lowest, median and highest rank in training

    def meta_scores(self, features: sparse.csr_array) -> np.ndarray:
        """``[review, relation]``, in the units of the rankers' griefs."""
        return self.agreement_scale * (features @ self.meta_weights - self.meta_thresholds)

    def predict(self, decoder: Decoder, features: sparse.csr_array) -> np.ndarray:
        """Ranks ``[review, aspect]``."""
        scores = features @ self.weights
        return decode_all(decoder, scores, self.boundaries, self.meta_scores(features))


def similarity_mixing(ranks: np.ndarray) -> np.ndarray:
    """SIM's I + sim: sim(i, j) is the cosine of two aspects' ranks, over reviews that rate both."""
    rated = (ranks != UNRATED).astype(float)
    from_one = (ranks + 1) * rated
    lengths = np.sqrt(from_one.T**2 @ rated)
    cosine = from_one.T @ from_one / np.maximum(lengths * lengths.T, 1)
    return (np.eye(len(cosine)) + cosine).astype(np.float32)


@dataclass(frozen=True)
class Trainer:
    """Trains on the rows `train` of `features`, and makes its choices on the rows `development`."""

    features: sparse.csr_array
    train: np.ndarray
    development: np.ndarray
    seed: int
    advance: Advance = silent

    @on_cpu()
    def fit(
        self,
        ranks: np.ndarray,
        levels: np.ndarray,
        decoder: Decoder,
        *,
        rule: prank.Rule,
        average: bool,
        joint: bool = True,
        mixing: np.ndarray | None = None,
        epochs: int | None = None,
        agreement_scale: float | None = None,
    ) -> Perceptrons:
        """Fit one model. `epochs` and `agreement_scale` are chosen where they are None.

        Without `joint`, the rankers train alone and meet the meta-model only in decoding.
        """
        rows = prank.Rows.from_scipy(self.features)
        meta_weights, meta_thresholds, meta_scores = self._meta_model(rows, ranks, decoder)
        scales: Sequence[float] = AGREEMENT_SCALES
        if agreement_scale is not None:
            scales = [agreement_scale]
        elif not (decoder.groups and len(self.development)):
            scales = [_UNTUNED_SCALE]

        def run(scale: float) -> tuple[float, Perceptrons]:
            learner = prank.Learner(decoder if joint else INDEPENDENT, rule)
            seen = scale * (meta_scores if joint else meta_scores[:, :0])
            passes = self._passes(rows, self.train, ranks, levels, learner, average, seen, mixing)
            models = (
                Perceptrons(*rankers, meta_weights, meta_thresholds, scale, done)
                for done, rankers in enumerate(passes, 1)
            )
            return self._choose(models, decoder, ranks, epochs)

        return min(map(run, scales), key=lambda found: found[0])[1]

    def _meta_model(
        self, rows: prank.Rows, ranks: np.ndarray, decoder: Decoder
    ) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Weights, thresholds, and for each training row the scores of a model that never saw it.

        A perceptron is nearly always right, and sure, on its own training rows. Rankers trained
        beside such scores would learn to lean on a meta-model that is far weaker on new reviews.
        Each relation is an averaged PRank ranker with two levels, which is a binary perceptron.
        """
        relations = relations_of(decoder, ranks)
        scores = np.zeros(relations.shape, np.float32)
        no_weights = np.zeros((self.features.shape[1], 0), np.float32)
        no_thresholds = np.zeros(0, np.float32)
        if not decoder.groups:
            return no_weights, no_thresholds, scores
        labels = np.where(relations == 0, UNRATED, relations > 0).astype(np.int32)
        levels, learner = np.full(labels.shape[1], 2), prank.Learner(INDEPENDENT, "margin")

        def passes(train: np.ndarray) -> Iterator[Perceptrons]:
            found = self._passes(rows, train, labels, levels, learner, True, scores[:, :0], None)
            for done, rankers in enumerate(found, 1):
                yield Perceptrons(*rankers, no_weights, no_thresholds, 0, done)

        whole = self._choose(passes(self.train), INDEPENDENT, labels, None)[1]
        fold_of = split_units(self.features[self.train]) % _FOLDS
        for fold in range(_FOLDS):
            held_out = self.train[fold_of == fold]
            others = passes(np.setdiff1d(self.train, held_out))
            model = next(islice(others, whole.epochs - 1, None))
            scores[held_out] = self.features[held_out] @ model.weights - model.boundaries[:, 0]
        return whole.weights, whole.boundaries[:, 0], scores

    def _passes(
        self,
        rows: prank.Rows,
        train: np.ndarray,
        ranks: np.ndarray,
        levels: np.ndarray,
        learner: prank.Learner,
        average: bool,
        meta_scores: np.ndarray,
        mixing: np.ndarray | None,
    ) -> Iterator[_Rankers]:
        """The rankers after each of an endless run of epochs, each in a new random order."""
        size, features = len(rows.starts) - 1, self.features.shape[1]
        data = jnp.asarray(pad(ranks, size)), jnp.asarray(pad(meta_scores, size))
        state = prank.init(padded_size(features, 256), levels, average=average)
        for done in count():
            order = np.random.default_rng([self.seed, done]).permutation(train).astype(np.int32)
            state = prank.epoch(learner, state, rows, pad(order, size), len(order), *data, mixing)
            weights, boundaries = prank.result(state)
            self.advance(1)
            yield weights[:features] if mixing is None else weights[:features] @ mixing, boundaries

    def _choose(
        self, models: Iterator[Perceptrons], decoder: Decoder, ranks: np.ndarray, epochs: int | None
    ) -> tuple[float, Perceptrons]:
        """The model after `epochs`, or else after the best epoch, and its development loss."""
        if epochs is None and not len(self.development):
            epochs = _UNTUNED_EPOCHS
        features, truth = self.features[self.development], ranks[self.development]
        candidates = islice(models, epochs - 1, epochs) if epochs else islice(models, MAX_EPOCHS)
        scored = ((rank_loss(each.predict(decoder, features), truth), each) for each in candidates)
        best_loss, best = next(scored)
        for loss, model in scored:
            if loss < best_loss:
                best_loss, best = loss, model
            elif model.epochs - best.epochs >= _PATIENCE:
                break
        return best_loss, best
