"""A root of a covariance in which entities are independent, given the unknowns that they share."""

from typing import NamedTuple, Self

import numpy as np

from compare_ppl.arrays import Array, namespace
from compare_ppl.inference.linear import inverse_root

_LEAST_CURVATURE = 0.1  # so that one update at most triples a standard deviation


class Arrow(NamedTuple):
    """The matrix ``[[diag(blocks), edge], [0, corner]]``.

    The vectors that it multiplies are columns: each entity's k unknowns in turn, then the shared
    ones. With no entities it is a dense matrix.
    """

    blocks: Array  # [entity, k, k]
    edge: Array  # [entity × k, shared]
    corner: Array  # [shared, shared]

    @classmethod
    def diagonal(cls, local: np.ndarray, shared: np.ndarray) -> Self:
        """`local` is ``[entity, k]``."""
        blocks = local[..., None] * np.eye(local.shape[1], dtype=local.dtype)
        return cls(blocks, np.zeros((local.size, len(shared)), local.dtype), np.diag(shared))

    @classmethod
    def whitening(cls, blocks: np.ndarray, edge: np.ndarray, corner: np.ndarray) -> Self:
        """The root of the inverse of the symmetric matrix with these parts."""
        own = cls(inverse_root(blocks, _LEAST_CURVATURE), edge, corner)
        half = own._by_entity(own.blocks, edge)
        shared = inverse_root(corner - half.T @ half, _LEAST_CURVATURE)
        return cls(own.blocks, -own._by_entity(own.blocks, half) @ shared, shared)

    @property
    def size(self) -> int:
        return sum(self.edge.shape)

    def _by_entity(self, blocks: Array, local: Array) -> Array:
        return (blocks @ local.reshape(*blocks.shape[:2], local.shape[1])).reshape(local.shape)

    def times(self, columns: Array) -> Array:
        local, shared = columns[: len(self.edge)], columns[len(self.edge) :]
        own = self._by_entity(self.blocks, local) + self.edge @ shared
        return namespace(own).concatenate([own, self.corner @ shared])

    def transposed_times(self, columns: np.ndarray) -> np.ndarray:
        local, shared = columns[: len(self.edge)], columns[len(self.edge) :]
        own = self._by_entity(self.blocks.mT, local)
        return np.concatenate([own, self.edge.T @ local + self.corner.T @ shared])

    def after(self, other: Self) -> Self:
        """The product of this matrix and `other`."""
        last = self.times(np.concatenate([other.edge, other.corner]))
        return type(self)(self.blocks @ other.blocks, *np.split(last, [len(self.edge)]))

    def conditional_scales(self) -> np.ndarray:
        """Each unknown's standard deviation given all the others."""
        blocks, corner = np.linalg.inv(self.blocks), np.linalg.inv(self.corner)
        last = np.concatenate([self._by_entity(blocks, self.edge) @ corner, corner])
        return np.append(np.linalg.norm(blocks, axis=1), np.linalg.norm(last, axis=0)) ** -1

    def log_determinant(self) -> float:
        return sum(np.linalg.slogdet(one)[1].sum(dtype=float) for one in (self.blocks, self.corner))

    def distance_from_identity(self) -> float:
        """The sum of squares of the differences."""
        parts = (part - np.eye(part.shape[-1], dtype="f4") for part in (self.blocks, self.corner))
        return float(sum(np.vdot(part, part) for part in (*parts, self.edge)))
