"""Fixed shapes for jitted code, so that data of another size compiles nothing new."""

from collections.abc import Callable

import jax
import numpy as np

BATCH = 256


def pad_rows(array: np.ndarray, rows: int, fill: float = 0) -> np.ndarray:
    """`array` with rows of `fill` added, up to `rows`."""
    padding = np.full((rows - len(array), *array.shape[1:]), fill, array.dtype)
    return np.concatenate([array, padding])


def in_batches(function: Callable[..., jax.Array], *arrays: np.ndarray) -> np.ndarray:
    """Apply a row-wise `function` to `arrays`, always `BATCH` rows at a time."""
    rows = len(arrays[0])
    results = [
        np.asarray(function(*(pad_rows(array[start : start + BATCH], BATCH) for array in arrays)))
        for start in range(0, max(rows, 1), BATCH)
    ]
    return np.concatenate(results)[:rows]
