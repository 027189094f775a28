"""Fixed shapes for jitted code, so that data of another size compiles nothing new."""

from collections.abc import Callable

import jax
import numpy as np

from compare_ppl.sparse import pad

BATCH = 256


def in_batches(function: Callable[..., jax.Array], *arrays: np.ndarray) -> np.ndarray:
    """Apply a row-wise `function` to `arrays`, always `BATCH` rows at a time."""
    rows = len(arrays[0])
    results = [
        np.asarray(function(*(pad(array[start : start + BATCH], BATCH) for array in arrays)))
        for start in range(0, max(rows, 1), BATCH)
    ]
    return np.concatenate(results)[:rows]
