"""Solving with, and drawing from, large precision matrices."""

from collections.abc import Callable

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from scipy import linalg, sparse

from compare_ppl.optimiser import conjugate_gradients

DENSE_LIMIT = 1500
"""Unknowns, up to which a dense matrix is quicker than iterating."""

AT_ONCE = 4_000_000
"""Numbers to work on together. An iteration holds about ten times as many."""

_LANCZOS_STEPS, _LANCZOS_TOLERANCE = 48, 0.02

type Multiply = Callable[[np.ndarray], np.ndarray]
"""Multiplies columns by a symmetric matrix."""


def solve(matrix: sparse.csr_array, targets: np.ndarray, tolerance: float = 1e-3) -> np.ndarray:
    """``matrix⁻¹ targets`` for a positive definite `matrix`, in the precision of `targets`."""
    if matrix.shape[0] <= DENSE_LIMIT:
        return linalg.cho_solve(linalg.cho_factor(matrix.toarray()), targets)
    multiply, diagonal = matrix.astype(targets.dtype).dot, matrix.diagonal()
    solution, width = np.empty_like(targets), max(AT_ONCE // len(targets), 8)
    for part in (slice(first, first + width) for first in range(0, targets.shape[1], width)):
        columns = np.ascontiguousarray(targets[:, part])
        solution[:, part] = conjugate_gradients(multiply, diagonal, columns, tolerance)
    return solution


def root_noise(root: sparse.csr_array, draws: int, rng: np.random.Generator) -> np.ndarray:
    """Gaussian draws ``[unknown, draw]`` whose precision is ``rootᵀ root``."""
    (rows, size), precision = root.shape, (root.T @ root).tocsr()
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


def inverse_root(matrices: np.ndarray, least: float) -> np.ndarray:
    """``P^(-1/2)`` for the symmetric part P of each matrix, with no eigenvalue below `least`.

    A direction that bends the wrong way has no Gaussian, and is taken to bend the right way.
    """
    values, axes = np.linalg.eigh((matrices + matrices.mT) / 2)
    return axes / np.sqrt(np.maximum(np.abs(values), least))[..., None, :] @ axes.mT


def _lanczos(multiply: Multiply, columns: np.ndarray, least: float) -> np.ndarray:
    lengths, count = np.linalg.norm(columns, axis=0), columns.shape[1]
    basis, small = [columns / lengths], np.zeros((count, _LANCZOS_STEPS + 1, _LANCZOS_STEPS + 1))
    length, pivot, residual = np.zeros(count), np.ones(count), np.ones(count)
    for step in range(_LANCZOS_STEPS):
        image = multiply(basis[step]) - length * basis[max(step - 1, 0)]
        small[:, step, step] = along = np.einsum("ij,ij->j", image, basis[step])
        image -= along * basis[step]
        pivot, length = along - length**2 / pivot, np.linalg.norm(image, axis=0)
        small[:, step + 1, step] = small[:, step, step + 1] = length
        residual *= length / pivot  # what conjugate gradients would have left by now
        if np.abs(residual).max() < _LANCZOS_TOLERANCE:
            break
        basis.append((image / np.maximum(length, 1e-20)).astype(np.float32))
    weights = lengths * inverse_root(small[:, : step + 1, : step + 1], least)[:, 0].T
    parts = (weight * vector for weight, vector in zip(weights, basis, strict=False))
    return sum(parts, np.zeros(1))


def multiply_by_inverse_root(multiply: Multiply, columns: np.ndarray, least: float) -> None:
    """Apply `inverse_root` in place. A large matrix is never formed: Lanczos's method serves."""
    if len(columns) <= DENSE_LIMIT:
        columns[:] = inverse_root(multiply(np.eye(len(columns))), least).astype("f4") @ columns
        return
    for part in np.array_split(columns, min(-(-columns.size // AT_ONCE), columns.shape[1]), axis=1):
        part[:] = _lanczos(multiply, part, least)
