"""Learning to read from labels: logistic regression that picks its own prior scales."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse
from scipy.special import log_expit

from compare_ppl.regression import logistic

_FOLDS = 4
_FEWEST_TO_TUNE = 60
_MOST_TO_TUNE = 5000
_FACTOR = 2.5


class Block(NamedTuple):
    """Features that share a prior: weights are Normal(0, scale)."""

    matrix: Any  # [row, feature], sparse or dense
    scale: float
    tuned: bool = False


def _fit(
    blocks: Sequence[Block], offset: np.ndarray, label: np.ndarray, counted: np.ndarray
) -> tuple[list[np.ndarray], np.ndarray]:
    """The most probable weights given the `counted` rows, and every row's logit."""
    matrices, scales = [block.matrix for block in blocks], [block.scale for block in blocks]
    weights = logistic(matrices, label, scales, offset, counted)
    return weights, offset + sum(m @ w for m, w in zip(matrices, weights, strict=True))


def _held_out(
    blocks: Sequence[Block], offset: np.ndarray, label: np.ndarray, fold: np.ndarray
) -> np.ndarray:
    logit = np.empty(len(label))
    for held in (fold == number for number in np.unique(fold)):
        logit[held] = _fit(blocks, offset, label, (~held).astype(float))[1][held]
    return logit


def _tune(
    blocks: list[Block], offset: np.ndarray, label: np.ndarray, fold: np.ndarray
) -> tuple[list[float], np.ndarray]:
    """Move each tuned scale up or down while the cross-validated log loss clearly falls."""

    def score(blocks: list[Block]) -> tuple[float, np.ndarray]:
        logit = _held_out(blocks, offset, label, fold)
        return -log_expit(np.where(label, logit, -logit)).sum(), logit

    best, logit = score(blocks)
    for index in (i for i, block in enumerate(blocks) if block.tuned):
        for factor in (_FACTOR, 1 / _FACTOR):
            before = best
            for _ in range(3):
                trial = list(blocks)
                trial[index] = blocks[index]._replace(scale=blocks[index].scale * factor)
                loss, trial_logit = score(trial)
                if loss > best - 1:  # less than one nat is noise
                    break
                blocks, best, logit = trial, loss, trial_logit
            if best < before:
                break
    return [block.scale for block in blocks], logit


def _columns_in_use(matrix: Any) -> Any:
    return matrix[:, np.unique(matrix.indices)] if sparse.issparse(matrix) else matrix


def learn(
    blocks: list[Block], offset: np.ndarray, label: np.ndarray, rng: np.random.Generator
) -> tuple[list[np.ndarray], np.ndarray]:
    """Fit ``P(label) = σ(offset + Σ block @ weights)``.

    Returns each block's weights, and each row's logit from a fit that did not see its label. With
    very many labels, where one hardly matters, that is the full fit's logit.

    With few labels the given scales stand. With more, they are chosen by cross-validation, on a
    sample if there are very many.
    """
    order = rng.permutation(len(label))
    fold = np.argsort(order) % _FOLDS
    held_out = None
    if len(label) >= _FEWEST_TO_TUNE:
        some = np.sort(order[:_MOST_TO_TUNE])
        sample = [block._replace(matrix=_columns_in_use(block.matrix[some])) for block in blocks]
        scales, logit = _tune(sample, offset[some], label[some], fold[some])
        blocks = [block._replace(scale=scale) for block, scale in zip(blocks, scales, strict=True)]
        held_out = logit if len(some) == len(label) else None
    weights, logit = _fit(blocks, offset, label, np.ones(len(label)))
    if held_out is None:
        held_out = (
            _held_out(blocks, offset, label, fold) if len(label) < _MOST_TO_TUNE * 4 else logit
        )
    return weights, held_out
