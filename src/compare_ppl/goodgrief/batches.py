"""Fixed shapes for jitted code, so that data of another size compiles nothing new."""

from collections.abc import Callable

import jax
import numpy as np
from numpy.typing import DTypeLike

BATCH = 256


def pad_rows(
    array: np.ndarray, rows: int, fill: float = 0, dtype: DTypeLike | None = None
) -> np.ndarray:
    """`array` with rows of `fill` added, up to `rows`."""
    padded = np.empty((rows, *array.shape[1:]), dtype or array.dtype)
    padded[: len(array)], padded[len(array) :] = array, fill
    return padded


def in_batches(function: Callable[..., jax.Array], *arrays: np.ndarray) -> np.ndarray:
    """Apply a row-wise `function` to `arrays`, always `BATCH` rows at a time."""
    rows = len(arrays[0])
    results = [
        np.asarray(function(*(pad_rows(array[start : start + BATCH], BATCH) for array in arrays)))
        for start in range(0, max(rows, 1), BATCH)
    ]
    return np.concatenate(results)[:rows]
