"""The two deterministic solvers: SciPy's L-BFGS, and conjugate gradients."""

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np
from scipy import optimize
from threadpoolctl import threadpool_limits

_BLAS_LOCK = threading.Lock()
_BLAS_LIMITS: list[Any] = []


@contextmanager
def one_blas_thread() -> Iterator[None]:
    """For SciPy's L-BFGS, which is several times slower when its BLAS and NumPy's vie for cores.

    The limit is the whole process's, so the last thread to leave restores what the first found.
    """
    with _BLAS_LOCK:
        _BLAS_LIMITS.append(threadpool_limits(1, "blas"))
    try:
        yield
    finally:
        with _BLAS_LOCK:
            _BLAS_LIMITS.pop().restore_original_limits()


@one_blas_thread()
def minimise(
    loss: Callable[[np.ndarray], tuple[Any, Any]],
    size: int,
    *,
    evaluations: int,
    flat: float,
    gain: float = 0.0,
) -> tuple[np.ndarray, bool]:
    """Go downhill from zero. Returns the point, and whether it stopped before running out.

    Args:
        loss: Gives the value and the gradient at a vector of `size` numbers. Measure each in
            units of roughly its standard deviation, and far fewer evaluations are needed.
        evaluations: About the most calls of `loss`.
        flat: Stop when no part of the gradient is larger.
        gain: Stop when a step gains less than this share of the value.
    """
    highest = -np.inf

    def checked(point: np.ndarray) -> tuple[float, np.ndarray]:
        nonlocal highest
        value, gradient = loss(point)
        value, gradient = float(value), np.asarray(gradient, float)
        if np.isfinite(value) and np.isfinite(gradient).all():
            highest = max(highest, value)
            return value, gradient
        return highest + abs(highest) + 1, np.zeros(size)  # so that the line search turns back

    options = {"gtol": flat, "ftol": gain, "maxfun": evaluations, "maxls": 6, "maxcor": 15}
    found = optimize.minimize(checked, np.zeros(size), jac=True, method="L-BFGS-B", options=options)
    return found.x, found.status != 1


def conjugate_gradients(
    multiply: Callable[[np.ndarray], np.ndarray],
    diagonal: np.ndarray,
    targets: np.ndarray,
    tolerance: float,
    steps: int = 2000,
) -> np.ndarray:
    """Solve a positive definite system for all columns of `targets` at once.

    `diagonal` is the matrix's, or that of each column's own matrix.
    SciPy's solver takes one column at a time, which reads the matrix once per column.
    """
    inverse = np.column_stack([1 / diagonal]).astype(targets.dtype)
    solution, residual = np.zeros_like(targets), targets.copy()
    direction = residual * inverse
    size = np.einsum("ij,ij->j", residual, direction)
    goal = tolerance**2 * size
    for _ in range(steps):
        if (size <= goal).all():
            break
        image = multiply(direction)
        bend = np.einsum("ij,ij->j", direction, image)
        step = size / np.where(bend > 0, bend, np.inf)  # an estimated Hessian may bend down
        solution += step * direction
        residual -= step * image
        scaled = residual * inverse
        size, before = np.einsum("ij,ij->j", residual, scaled), size
        direction = scaled + size / np.maximum(before, 1e-30) * direction
    return solution
