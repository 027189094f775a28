"""The noise that a guide's scales multiply."""

from dataclasses import dataclass

import numpy as np
from scipy import linalg


@dataclass(frozen=True)
class Noise:
    """Independent between entities, but not always within one.

    A guide that took an entity's scores to be independent would misjudge how far they follow one
    another, and so mislearn the hyperparameters of a hierarchical prior.

    Attributes:
        size: that of the target's vector.
        local: each entity's own places in that vector, ``[entity, k]``.
        mixing: a root of their covariance, ``[entity, k, k]``; None leaves them independent.
    """

    size: int
    local: np.ndarray
    mixing: np.ndarray | None = None

    def signs(self, count: int, rng: np.random.Generator) -> np.ndarray:
        """Rows of ±1, yet to be `mixed`. They are a cubature rule, and far steadier than draws.

        An entity's places get columns of a Hadamard matrix. So, given as many rows as it has
        places, the rows' second moments within it are exact. `count` is a power of 2.
        """
        unit = np.array([-1, 1], np.float32)
        rows = rng.choice(unit, (count, self.size))
        columns = rng.permuted(
            np.broadcast_to(np.arange(self.local.shape[1]), self.local.shape), axis=1
        )
        pattern = linalg.hadamard(count, np.float32)[:, columns % count]
        rows[:, self.local] = (
            pattern
            * rng.choice(unit, self.local.shape)
            * rng.choice(unit, (count, len(self.local), 1))
        )
        return rows

    def mixed(self, rows: np.ndarray) -> np.ndarray:
        """Rows of independent numbers, with the covariance within each entity."""
        if self.mixing is None:
            return rows
        mixed = rows.copy()
        mixed[:, self.local] = (self.mixing @ rows.T[self.local]).transpose(2, 0, 1)
        return mixed
