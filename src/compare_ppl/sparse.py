"""A sparse-times-dense product for JAX that is quick in both directions.

Each row is cut into blocks of a few entries: a block is one gather and one sum, and only the blocks
are scattered. The transpose is stored the same way and serves the gradient. On the short rows of
sentences, JAX's own `BCSR` takes two to four times as long on a CPU.
"""

from dataclasses import dataclass, field
from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
from jax.extend.core import Primitive
from jax.interpreters import ad, batching, mlir
from numpy.typing import DTypeLike
from scipy import sparse

_BLOCK = 4


def padded_size(size: int, smallest: int = 8) -> int:
    """Round up to one of four sizes per doubling, so that similar data share compiled code."""
    if size <= smallest:
        return smallest
    step = 1 << max((size - 1).bit_length() - 3, 0)
    return -(-size // step) * step


def pad(array: np.ndarray, size: int, fill: Any = 0, dtype: DTypeLike | None = None) -> np.ndarray:
    """Lengthen the first axis of `array` to `size`, with `fill`."""
    padded = np.empty((size, *array.shape[1:]), dtype or array.dtype)
    padded[: len(array)], padded[len(array) :] = array, fill
    return padded


class _Blocks(NamedTuple):
    row: jax.Array  # [block], ascending
    column: jax.Array  # [_BLOCK, block]
    value: jax.Array  # [_BLOCK, block], zero in the padding


def _to_blocks(matrix: sparse.csr_array) -> _Blocks:
    lengths = np.diff(matrix.indptr)
    per_row = -(-lengths // _BLOCK)
    used = int(per_row.sum())
    size = padded_size(used, 256)
    row = np.full(size, matrix.shape[0] - 1, np.int32)
    row[:used] = np.repeat(np.arange(len(lengths)), per_row)
    shift = (np.cumsum(per_row) - per_row) * _BLOCK - matrix.indptr[:-1]
    slot = np.arange(matrix.nnz) + np.repeat(shift, lengths)
    column = np.zeros((size, _BLOCK), np.int32)
    value = np.zeros((size, _BLOCK), np.float32)
    column.ravel()[slot] = matrix.indices
    value.ravel()[slot] = matrix.data
    return _Blocks(*jax.device_put((row, column.T.copy(), value.T.copy())))


def _multiply(blocks: _Blocks, dense: jax.Array, rows: int) -> jax.Array:
    flat = jnp.asarray(dense).reshape(dense.shape[0], -1)
    sums = sum(
        flat.at[column].get(mode="promise_in_bounds") * value[:, None]
        for column, value in zip(blocks.column, blocks.value, strict=True)
    )
    total = jax.ops.segment_sum(
        sums, blocks.row, rows, indices_are_sorted=True, mode="promise_in_bounds"
    )
    return total.reshape(rows, *dense.shape[1:])


@jax.tree_util.register_dataclass
@dataclass(frozen=True)
class SparseMatrix:
    """A constant sparse matrix that can be passed to jitted code and multiplied with ``@``."""

    by_row: _Blocks
    by_column: _Blocks
    shape: tuple[int, int] = field(metadata={"static": True})

    @classmethod
    def from_scipy(
        cls, matrix: sparse.sparray, shape: tuple[int, int] | None = None
    ) -> "SparseMatrix":
        """Convert `matrix`, adding empty rows and columns up to `shape` if that is given."""
        rows = sparse.csr_array(matrix, copy=True)
        if shape is not None:
            rows.resize(shape)
        return cls(_to_blocks(rows), _to_blocks(rows.T.tocsr()), rows.shape)

    def __matmul__(self, dense: jax.Array) -> jax.Array:
        """Multiply with `dense` ``[column, ...]``, giving ``[row, ...]``."""
        dense = jnp.asarray(dense)
        return _product.bind(dense, *self.by_row, *self.by_column, rows=self.shape[0])


# A primitive, since `custom_vjp` forbids forward mode and `custom_jvp` would scatter the gradient.
# Its arguments are the dense array, then the blocks by row, then the blocks by column.
_product = Primitive("sparse_product")


def _evaluate(dense: jax.Array, *blocks: jax.Array, rows: int) -> jax.Array:
    return _multiply(_Blocks(*blocks[:3]), dense, rows).astype(dense.dtype)


def _derivative(tangent: jax.Array, _: jax.Array, *blocks: jax.Array, rows: int) -> jax.Array:
    return _product.bind(tangent, *blocks, rows=rows)


def _transpose(cotangent: Any, dense: Any, *blocks: jax.Array, rows: int) -> list[Any]:
    turned = *blocks[3:], *blocks[:3]
    back = _product.bind(ad.instantiate_zeros(cotangent), *turned, rows=dense.aval.shape[0])
    return [back, *[None] * len(blocks)]


def _batch(arguments: Any, axes: Any, rows: int) -> tuple[jax.Array, int]:
    if any(axis is not None for axis in axes[1:]):
        raise NotImplementedError("Only the dense side of a sparse product can be batched.")
    dense = jnp.moveaxis(arguments[0], axes[0], -1)
    return _product.bind(dense, *arguments[1:], rows=rows), dense.ndim - 1


_product.def_impl(_evaluate)
_product.def_abstract_eval(lambda dense, *_, rows: dense.update(shape=(rows, *dense.shape[1:])))
mlir.register_lowering(_product, mlir.lower_fun(_evaluate, multiple_results=False))
ad.defjvp(_product, _derivative, *[None] * 6)
ad.primitive_transposes[_product] = _transpose
batching.primitive_batchers[_product] = _batch
