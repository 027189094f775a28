"""A review's overall stars, ordered logistic on its product's overall score."""

from dataclasses import replace
from typing import ClassVar, Self

import jax.numpy as jnp
import numpy as np
import numpyro.distributions as dist

from compare_ppl.arrays import Array, namespace
from compare_ppl.modelling.following import level_of
from compare_ppl.modelling.term import Guess, Sites, Term, learned, part, share_guess
from compare_ppl.regression import FAR, log_ordered_logistic

SLOPE = 1.5
"""Log odds of more stars per unit of score. A small lead is then also the log odds that a review
of the leader has more stars than a review of the other, as a lead is in a comparison."""


@part
class StarTerm(Term):
    """A row is a review. The site `star_shares` is how an average product's stars are spread.

    With F the cumulative shares, P(level ≤ l) = σ(logit F_l - `SLOPE` × score[entity, 0]).
    """

    kind = name = "stars"
    row_fields = ("entity", "level")
    dims: ClassVar = {"star_shares": ("star_level",)}
    by_entity = True

    entity: Array  # [row]
    level: Array  # [row], an index into `values`
    values: Array  # [level]: the numbers of stars that occur, ascending

    @classmethod
    def of(cls, entity: np.ndarray, stars: np.ndarray, weight: np.ndarray | float = 1.0) -> Self:
        values, level = np.unique(stars, return_inverse=True)
        weight = np.full(len(level), weight, np.float32)
        return cls(entity.astype("i4"), level.astype("i4"), values.astype("f4"), weight=weight)

    def counts(self, entities: int) -> np.ndarray:
        """The reviews' weight, ``[entity, level]``."""
        cells = self.entity.astype(np.int64) * len(self.values) + self.level
        counts = np.bincount(cells, self.weight, entities * len(self.values))
        return counts.reshape(entities, -1).astype("f4")

    def sample(self, sites: Sites) -> Sites:
        return learned(star_shares=dist.Dirichlet(jnp.ones(len(self.values))))

    def log_likelihood(self, sites: Sites) -> Array:
        return log_chances(sites)[self.entity, self.level]

    def start(self) -> dict[str, Guess]:
        return {"star_shares": share_guess(np.bincount(self.level, self.weight) + 1)}

    def observed(self) -> np.ndarray:
        return self.values[self.level]

    def simulate(self, sites: Sites, rng: np.random.Generator) -> np.ndarray:
        below = np.exp(log_chances(sites)).cumsum(axis=1)[self.entity, :-1]
        return self.values[(rng.random((self.rows, 1)) > below).sum(axis=1)]

    def merged(self) -> Self:
        """Reviews of one product with the same stars are one weighted row."""
        key = self.entity.astype(np.int64) * len(self.values) + self.level
        _, one, merged = np.unique(key, return_index=True, return_inverse=True)
        return replace(self.take(one), weight=np.bincount(merged, self.weight).astype("f4"))


def _thresholds(sites: Sites) -> tuple[Array, Array]:
    """Each entity's location ``[entity, 1]``, and the thresholds around the levels."""
    shares = sites["star_shares"]
    xp, lower = namespace(shares), np.tri(len(shares) - 1, len(shares), dtype=np.float32)
    inner, far = xp.log((lower @ shares) / ((1 - lower) @ shares)), np.full(1, FAR, np.float32)
    return SLOPE * level_of(sites)[:, :1], xp.concatenate([-far, inner, far])


def log_chances(sites: Sites) -> Array:
    """log P(level), ``[entity, level]``."""
    location, thresholds = _thresholds(sites)
    return log_ordered_logistic(location, thresholds[:-1], thresholds[1:])


def star_surprises(sites: Sites) -> Array:
    """``[entity, level]``: how far a level is above what the score leads one to expect.

    It is the chance of fewer stars less that of more, scaled to a standard deviation of about 1.
    Over a product's reviews it sums to 0 at the score that suits their stars best.
    """
    location, thresholds = _thresholds(sites)
    below = namespace(location, thresholds).tanh((thresholds - location) / 2)
    return (below[:, :-1] + below[:, 1:]) * 3**0.5 / 2
