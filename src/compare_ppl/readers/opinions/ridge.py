"""Ridge regression on sparse rows, for several folds at once."""

import numpy as np
from scipy import sparse

_MOST_STEPS = 30
_TOLERANCE = 0.01


def ridge(
    matrix: sparse.csr_array, target: np.ndarray, weight: np.ndarray, penalty: float
) -> np.ndarray:
    """``[feature, fit]``, minimising Σ weight (target - matrix @ w)² + penalty |w|² for each fit.

    `weight` is ``[row, fit]``, and `target` broadcasts to it. Preconditioned conjugate gradients
    serve all fits with one pass over the matrix a step.
    """
    weight, transposed = weight.astype(np.float32), matrix.T
    diagonal = matrix.power(2).T @ weight + np.float32(penalty)
    residual = transposed @ (weight * target).astype(np.float32)
    solution, direction = np.zeros_like(residual), residual / diagonal
    size = start = _dots(residual, direction)
    for _ in range(_MOST_STEPS):
        if (size <= _TOLERANCE**2 * start).all():
            break
        image = transposed @ (weight * (matrix @ direction)) + np.float32(penalty) * direction
        step = size / np.maximum(_dots(direction, image), 1e-30)
        solution += step * direction
        residual -= step * image
        scaled = residual / diagonal
        size, before = _dots(residual, scaled), size
        direction = scaled + size / np.maximum(before, 1e-30) * direction
    return solution


def _dots(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    return np.einsum("ij,ij->j", first, second)
