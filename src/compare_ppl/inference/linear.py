"""Solving with, and drawing from, large precision matrices."""

from collections.abc import Callable

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from scipy import linalg, sparse

from compare_ppl.optimiser import conjugate_gradients

DENSE_LIMIT = 1500
"""Unknowns, up to which a dense matrix is quicker than iterating."""

_LANCZOS_STEPS = 48
_AT_ONCE = 4_000_000  # numbers solved for together; conjugate gradients hold seven times as many


def solve(matrix: sparse.csr_array, targets: np.ndarray, tolerance: float = 1e-3) -> np.ndarray:
    """``matrix⁻¹ targets`` for a positive definite `matrix`, in the precision of `targets`."""
    if matrix.shape[0] <= DENSE_LIMIT:
        return linalg.cho_solve(linalg.cho_factor(matrix.toarray()), targets)
    multiply, diagonal = matrix.astype(targets.dtype).dot, matrix.diagonal()
    solution, width = np.empty_like(targets), max(_AT_ONCE // len(targets), 8)
    for part in (slice(first, first + width) for first in range(0, targets.shape[1], width)):
        columns = np.ascontiguousarray(targets[:, part])
        solution[:, part] = conjugate_gradients(multiply, diagonal, columns, tolerance)
    return solution


def positive(eigenvalues: np.ndarray) -> np.ndarray:
    """Eigenvalues fit for a precision whose diagonal is near 1.

    A direction that bends the wrong way has no Gaussian, and gets a moderate width.
    """
    return np.where(eigenvalues > 1e-7, eigenvalues, np.maximum(-eigenvalues, 0.1))


def root_noise(
    root: sparse.csr_array, precision: sparse.csr_array, draws: int, rng: np.random.Generator
) -> np.ndarray:
    """Gaussian draws ``[unknown, draw]`` whose `precision` is ``rootᵀ root``."""
    rows, size = root.shape
    if size <= DENSE_LIMIT:
        upper = linalg.cholesky(precision.toarray())
        return linalg.solve_triangular(upper, rng.standard_normal((size, draws)))
    # rootᵀ ε has the precision as its covariance, so solving leaves the inverse.
    # Each row's ε are a window on one long series: independent within a draw, and,
    # since the windows are dealt out at random, as good as independent between draws.
    series = sliding_window_view(rng.standard_normal(rows + draws, np.float32), draws)
    window = rng.permutation(rows)
    pushed = np.zeros((size, draws), np.float32)
    for part in (slice(start, start + 50_000) for start in range(0, rows, 50_000)):
        pushed += root[part].astype(np.float32).T @ series[window[part]]
    return solve(precision, pushed)


def inverse_root_times(
    multiply: Callable[[np.ndarray], np.ndarray], vectors: np.ndarray
) -> np.ndarray:
    """``P^(-1/2)`` times each row of `vectors`, by Lanczos's method, from products with P alone."""
    steps, lengths = min(_LANCZOS_STEPS, vectors.shape[1]), np.linalg.norm(vectors, axis=1)
    basis = np.zeros((len(vectors), steps + 1, vectors.shape[1]), np.float32)
    small = np.zeros((len(vectors), steps + 1, steps + 1))
    basis[:, 0] = vectors / lengths[:, None]
    for step in range(steps):
        image, known = multiply(basis[:, step]), basis[:, : step + 1]
        small[:, step, step] = np.sum(image * basis[:, step], axis=1)
        for _ in range(2):  # once is not enough in single precision
            image = image - ((known @ image[..., None]).mT @ known)[:, 0]
        small[:, step + 1, step] = length = np.linalg.norm(image, axis=1)
        basis[:, step + 1] = image / np.maximum(length, 1e-20)[:, None]
    values, axes = np.linalg.eigh(small[:, :steps, :steps])
    weights = axes @ (axes[:, 0] / np.sqrt(positive(values)))[..., None]
    return lengths[:, None] * (weights.mT.astype(np.float32) @ basis[:, :steps])[:, 0]
