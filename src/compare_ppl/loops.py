"""Scalar loops that XLA compiles into one function each, for work that goes token by token.

That takes indexing with slices only, and a processor: on a GPU each turn is a launch of its own.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from typing import Any

import jax
import jax.numpy as jnp
from jax import lax
from jax.experimental.xla_metadata import xla_metadata_call
from jax.typing import ArrayLike


@contextmanager
def on_cpu() -> Iterator[None]:
    """Keep this thread's new arrays and calls on the processor, even where there is a GPU."""
    try:
        device = jax.devices("cpu")[0]
    except RuntimeError:  # JAX_PLATFORMS leaves it out
        device = None
    with jax.default_device(device):
        yield


def loop(count: ArrayLike, body: Any, start: Any) -> Any:
    """`lax.fori_loop`, with a hint to compile it whole. The hint changes no result.

    XLA's CPU runtime otherwise dispatches the operations one by one, unless the loop is tiny.
    """
    whole = xla_metadata_call(xla_cpu_small_call=True, inlineable=False)
    return whole(partial(lax.fori_loop, 0, count, body))(start)


def get(array: jax.Array, *index: ArrayLike) -> jax.Array:
    """``array[index]`` for scalar indices."""
    rest = array.shape[len(index) :]
    start, sizes = (*index, *[0] * len(rest)), (*[1] * len(index), *rest)
    return lax.dynamic_slice(array, start, sizes, allow_negative_indices=False).reshape(rest)


def put(array: jax.Array, value: ArrayLike, *index: ArrayLike) -> jax.Array:
    """`array` with `value` at `index`."""
    start = (*index, *[0] * (array.ndim - len(index)))
    block = jnp.expand_dims(value, range(len(index))).astype(array.dtype)
    return lax.dynamic_update_slice(array, block, start, allow_negative_indices=False)


def add(array: jax.Array, change: ArrayLike, *index: ArrayLike) -> jax.Array:
    """`array` with `change` added at `index`."""
    return put(array, get(array, *index) + change, *index)
