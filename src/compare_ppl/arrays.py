"""Array functions that serve NumPy and JAX alike.

The model's equations are written once with these. JAX runs them where gradients are needed, and
NumPy, which has nothing to compile, runs them for starting points and summaries.
"""

import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from types import ModuleType
from typing import Any

import numpy as np

type Array = Any
"""A NumPy or JAX array."""

IMPOSSIBLE = -1e9
"""The log probability of what a label rules out. Minus infinity would make gradients NaN."""

_MODEL_LOCK = threading.RLock()


def namespace(*arrays: Array) -> ModuleType:
    """``jax.numpy`` if any of `arrays` belongs to JAX, else ``numpy``. Readers never load JAX."""
    jax = sys.modules.get("jax")
    return jax.numpy if jax and any(isinstance(array, jax.Array) for array in arrays) else np


def computed_once(array: Array) -> Array:
    """`array`, worked out once. XLA would otherwise repeat that work inside each of its uses."""
    return array if namespace(array) is np else sys.modules["jax"].lax.optimization_barrier(array)


def log_outcomes(logit: Array) -> Array:
    """``log σ(logit)`` and ``log σ(-logit)`` along a new last axis."""
    xp = namespace(logit)
    size = xp.abs(logit)
    shared = xp.log1p(xp.exp(-size))
    return xp.stack([(logit - size) / 2 - shared, (-logit - size) / 2 - shared], axis=-1)


def _row_max(flat: np.ndarray) -> np.ndarray:
    # Reducing over a short last axis is many times slower than over a first one.
    return np.ascontiguousarray(flat.T).max(axis=0)


def log_total(table: Array) -> Array:
    """Log-sum-exp of each row of `table`, over all other axes."""
    flat = table.reshape(len(table), -1)
    if namespace(table) is not np:  # transposed for the reason in `_row_max`
        return computed_once(sys.modules["jax"].nn.logsumexp(computed_once(flat.T), axis=0))
    top = _row_max(flat)
    return top + np.log(np.exp(flat - top[:, None]) @ np.ones(flat.shape[1], flat.dtype))


def normalise(table: Array) -> Array:
    """Turn each row of log weights into probabilities, over all other axes."""
    xp = namespace(table)
    return xp.exp(table - log_total(table).reshape(-1, *[1] * (table.ndim - 1)))


def has_choice(evidence: Array) -> Array:
    """Whether the labels leave each row of `evidence` more than one aspect and outcome."""
    return (evidence > IMPOSSIBLE / 2).sum(axis=(1, 2)) > 1


def random_key(rng: np.random.Generator) -> Array:
    """A key for JAX's random numbers, made without compiling anything."""
    return rng.integers(2**32, size=2, dtype=np.uint32)


@contextmanager
def tracing_model() -> Iterator[None]:
    """Run a NumPyro model in one thread at a time, without its checks.

    All threads share NumPyro's handlers and its switch for checks, which would be compiled into
    every gradient. Use this inside a jitted function: the compiled code then runs unhindered.
    """
    import numpyro

    with _MODEL_LOCK, numpyro.validation_enabled(False):
        yield


def exchangeable(size: int, correlation: Array) -> Array:
    """The correlation matrix of `size` variables of which any two are equally correlated."""
    return correlation + (1 - correlation) * np.eye(size, dtype=np.float32)
