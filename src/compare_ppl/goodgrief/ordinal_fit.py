"""Fitting the probabilistic rater, with its prior's strength chosen on held-out reviews."""

import math
from collections.abc import Callable
from functools import cache
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.special import expit, logit

from compare_ppl.goodgrief import UNRATED, ordinal
from compare_ppl.goodgrief.copies import split_units
from compare_ppl.goodgrief.loss import aspect_losses
from compare_ppl.goodgrief.mode import find_mode
from compare_ppl.goodgrief.ordinal import COMMON, TONE
from compare_ppl.goodgrief.relevance import prior_scales, row_scales, summarise
from compare_ppl.progress import Advance, silent
from compare_ppl.regression import logistic
from compare_ppl.sparse import SparseMatrix, pad, padded_size

PRIOR_SCALES = (0.2, 0.3, 0.45, 0.7, 1.0, 1.5, 2.5, 4.0, 7.0)
_FIRST_TRIED = 0.7
_FOLDS = 5
_ROWS_TO_CHOOSE = 1_000  # held-out reviews that are enough to choose the prior's scale
_ROWS_TO_CALIBRATE = 20_000  # and to fit the rating and agreement models
_TOLERANCE = 1e-4  # log density per rating

type _Reader = tuple[np.ndarray, np.ndarray, np.ndarray]


class Ordinal(NamedTuple):
    """The fitted rater."""

    weights: np.ndarray  # [feature, reading]
    length_weights: np.ndarray  # [feature], for `row_scales`
    centre: np.ndarray  # [reading]
    mix: np.ndarray  # [reading, aspect]
    edges: np.ndarray  # [aspect, level + 1]
    agreement: np.ndarray  # the weights of `agreement_evidence`
    base_rates: np.ndarray  # P(y < r) [aspect, level + 1], for a review with no known feature
    prior_scale: float

    def read(self, features: sparse.csr_array) -> np.ndarray:
        return _read(features, self.weights, self.length_weights) - self.centre

    def cumulative(self, features: sparse.csr_array, *, with_agreement: bool = True) -> np.ndarray:
        """P(y < r) ``[review, aspect, level + 1]``, which runs from 0 to 1."""
        readings = self.read(features)
        if not with_agreement:
            readings[:, ordinal.DISAGREEMENT] = 0
        below = _cumulative(readings @ self.mix, self.edges)
        return np.where(np.diff(features.indptr)[:, None, None], below, self.base_rates)

    def unanimity(self, features: sparse.csr_array, aspects: tuple[int, ...]) -> np.ndarray:
        """``[review]``: the probability that these `aspects` all get the same rank."""
        below = self.cumulative(features)[:, aspects]
        return expit(ordinal.agreement_evidence(self.read(features), below) @ self.agreement)


def _read(features: sparse.csr_array, weights: np.ndarray, lengths: np.ndarray) -> np.ndarray:
    return row_scales(features, lengths)[:, None] * (features @ weights)


def _cumulative(locations: np.ndarray, edges: np.ndarray) -> np.ndarray:
    return expit(edges.astype(float) - locations[:, :, None])


def medians(below: np.ndarray) -> np.ndarray:
    """The ranks with the least expected rank loss, given P(y < r) ``[..., level + 1]``."""
    return (below[..., 1:] < 0.5).sum(axis=-1)


def _base_rates(ranks: np.ndarray, levels: np.ndarray) -> np.ndarray:
    """The share of ratings below each level, with one more rating spread over every scale."""
    level = np.arange(levels.max())
    counts = np.stack(
        [np.bincount(each[each != UNRATED], minlength=len(level)) for each in ranks.T]
    )
    totals = np.cumsum(counts + (level < levels[:, None]) / levels[:, None], axis=1)
    return np.pad(totals / totals[:, -1:], ((0, 0), (1, 0)))


def _usual_thresholds(base_rates: np.ndarray) -> np.ndarray:
    """Thresholds that give the base rates, widened as the text will explain some of the spread."""
    thresholds = 1.5 * logit(np.clip(base_rates[:, 1:-1], 1e-9, 1 - 1e-9))
    log_gaps = np.log(np.maximum(np.diff(thresholds), 1e-6))
    return np.column_stack([thresholds[:, 0], log_gaps]).astype(np.float32)


class _Training:
    """One data set, padded once, so that every fold runs the same compiled code."""

    def __init__(self, features: sparse.csr_array, ranks: np.ndarray, levels: np.ndarray) -> None:
        self.features, self.ranks, self.levels = features, ranks, levels.astype(np.int32)
        self.rows, self.columns = (padded_size(size, 256) for size in features.shape)
        self.matrix = SparseMatrix.from_scipy(features, (self.rows, self.columns))
        self.base_rates = _base_rates(ranks, levels)
        self.usual = _usual_thresholds(self.base_rates)
        self.tolerance = _TOLERANCE * np.count_nonzero(ranks != UNRATED)

    def fit_reader(self, train: np.ndarray, prior_scale: float) -> _Reader:
        """`Ordinal`'s first three fields, from the ratings of the rows where `train` is true."""
        ranks = np.where(train[:, None], self.ranks, UNRATED)
        targets = summarise(ranks, self.levels)
        scales, length_weights = prior_scales(self.features[train], targets[train])
        scales *= prior_scale
        data = (
            self.matrix,
            pad(row_scales(self.features, length_weights), self.rows),
            pad(scales, self.columns),
            pad(ranks, self.rows, UNRATED),
            pad(targets[:, 1:COMMON], self.rows, np.nan),
            self.levels,
            self.usual,
        )
        sites = {
            "weights": ((self.columns, scales.shape[1]), 1.0),
            "threshold_shift": (self.usual.shape, min(3 / math.sqrt(len(ranks)), 1)),
        }
        mode = find_mode(ordinal.text_model, data, sites, tolerance=self.tolerance)
        weights = scales * mode["weights"][: len(scales)]
        return weights, length_weights, _read(self.features[train], weights, length_weights).mean(0)

    def fit_ratings(self, readings: np.ndarray, ranks: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The mix and the edges at the mode of `rating_model`."""
        aspects, size = len(self.levels), padded_size(len(ranks), 256)
        data = pad(readings, size), pad(ranks, size, UNRATED), self.levels, self.usual
        unit = min(3 / math.sqrt(len(ranks)), 0.3)
        sites = {
            "gain": ((2 + aspects,), unit),
            "common": ((COMMON, aspects), unit),
            "borrowed": ((aspects, aspects), min(2 * unit, 0.3)),
            "threshold_shift": (self.usual.shape, unit / 2),
        }
        mode = find_mode(ordinal.rating_model, data, sites, tolerance=0.02)
        edges = ordinal.level_edges(self.usual + mode.pop("threshold_shift"), self.levels)
        return np.asarray(ordinal.mixing(**mode)), np.asarray(edges)


def _fit_agreement(readings: np.ndarray, below: np.ndarray, ranks: np.ndarray) -> np.ndarray:
    """A logistic regression of whether the aspects in `below` and `ranks` are unanimous."""
    rated = ranks != UNRATED
    unanimous = ((ranks == ranks.max(axis=1, keepdims=True)) | ~rated).all(axis=1)
    evidence = ordinal.agreement_evidence(readings, below, rated[..., None])
    return logistic([evidence], unanimous, [2.0], weight=rated.sum(axis=1) > 1)[0]


def _explained(readings: np.ndarray, ranks: np.ndarray) -> float:
    """The aspects' mean correlation of location with rank, which `rating_model` cannot mend."""
    both = [readings[:, [TONE]] + readings[:, COMMON:], np.where(ranks == UNRATED, np.nan, ranks)]
    correlations = np.diag(pd.DataFrame(np.hstack(both)).corr(), ranks.shape[1])
    return float(np.nan_to_num(correlations).mean())


def fit(
    features: sparse.csr_array,
    ranks: np.ndarray,
    levels: np.ndarray,
    agreeing: tuple[int, ...],
    *,
    prior_scale: float | None = None,
    seed: int = 0,
    advance: Advance = silent,
) -> tuple[Ordinal, np.ndarray]:
    """The rater for two or more reviews, and each aspect's rank loss on held-out readings.

    The agreement model is about the aspects `agreeing`. `advance` counts the fits of `text_model`.
    """
    training = _Training(features, ranks, levels)
    unit = split_units(features)
    folds = min(_FOLDS, int(unit.max()) + 1)
    fold_of = np.random.default_rng(seed).permutation(unit.max() + 1)[unit] % folds

    @cache
    def read_fold(fold: int, scale: float) -> np.ndarray:
        weights, lengths, centre = training.fit_reader(fold_of != fold, scale)
        advance(1)
        return _read(features[fold_of == fold], weights, lengths) - centre

    def held_out(scale: float, rows: int) -> tuple[np.ndarray, np.ndarray]:
        """Readings and ranks of enough folds to give `rows` rows."""
        used = range(min(folds, math.ceil(rows * folds / len(ranks))))
        readings = np.concatenate([read_fold(fold, scale) for fold in used])
        return readings, np.concatenate([ranks[fold_of == fold] for fold in used])

    if prior_scale is None:
        prior_scale = _climb(lambda scale: _explained(*held_out(scale, _ROWS_TO_CHOOSE)))
    readings, truth = held_out(prior_scale, _ROWS_TO_CALIBRATE)
    mix, edges = training.fit_ratings(readings, truth)
    below = _cumulative(readings @ mix, edges)
    agreement = _fit_agreement(readings, below[:, agreeing], truth[:, agreeing])
    reader = training.fit_reader(np.ones(len(ranks), bool), prior_scale)
    advance(1)
    model = Ordinal(*reader, mix, edges, agreement, training.base_rates, prior_scale)
    if unit.max() < _ROWS_TO_CHOOSE:  # on so few, the mix and the edges flatter their own rows
        fold_of_reading = np.sort(fold_of)[: len(truth)]
        for own in (fold_of_reading == fold for fold in np.unique(fold_of_reading)):
            mix, edges = training.fit_ratings(readings, np.where(own[:, None], UNRATED, truth))
            below[own] = _cumulative(readings[own] @ mix, edges)
    return model, aspect_losses(medians(below), truth)


def _climb(quality: Callable[[float], float]) -> float:
    """Walk along `PRIOR_SCALES` for as long as `quality` rises."""
    place = PRIOR_SCALES.index(_FIRST_TRIED)
    for step in (-1, 1):
        while 0 <= place + step < len(PRIOR_SCALES):
            if quality(PRIOR_SCALES[place + step]) <= quality(PRIOR_SCALES[place]):
                break
            place += step
    return PRIOR_SCALES[place]
