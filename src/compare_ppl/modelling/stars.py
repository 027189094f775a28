"""A review's overall stars, ordered logistic on its product's overall score."""

from dataclasses import replace
from typing import ClassVar, Self

import jax.numpy as jnp
import numpy as np
import numpyro.distributions as dist

from compare_ppl.arrays import Array, namespace
from compare_ppl.modelling.term import Guess, Sites, Term, learned, part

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
    def of(cls, entity: np.ndarray, stars: np.ndarray) -> Self:
        values, level = np.unique(stars, return_inverse=True)
        weight = np.ones(len(level), np.float32)
        return cls(entity.astype("i4"), level.astype("i4"), values.astype("f4"), weight=weight)

    def sample(self, sites: Sites) -> Sites:
        return learned(star_shares=dist.Dirichlet(jnp.ones(len(self.values))))

    def log_likelihood(self, sites: Sites) -> Array:
        return log_chances(sites)[self.entity, self.level]

    def start(self) -> dict[str, Guess]:
        counts = np.bincount(self.level, self.weight) + 1
        rest = np.cumsum(counts[::-1])[::-1][1:]
        sticks = np.log(counts[:-1] / rest * np.arange(len(rest), 0, -1))
        return {"star_shares": Guess(sticks, np.sqrt(1 / counts[:-1] + 1 / rest))}

    def observed(self) -> np.ndarray:
        return self.values[self.level]

    def simulate(self, sites: Sites, rng: np.random.Generator) -> np.ndarray:
        below = np.exp(log_chances(sites)).cumsum(axis=1)[self.entity, :-1]
        return self.values[(rng.random((self.rows, 1)) > below).sum(axis=1)]

    def for_jax(self, *, padded: bool) -> Self:
        """For the engines, reviews of one product with the same stars are one weighted row."""
        term = self
        if padded:
            key = self.entity.astype(np.int64) * len(self.values) + self.level
            _, one, merged = np.unique(key, return_index=True, return_inverse=True)
            term = replace(self.take(one), weight=np.bincount(merged, self.weight).astype("f4"))
        return Term.for_jax(term, padded=padded)


def log_chances(sites: Sites) -> Array:
    """log P(level), ``[entity, level]``, with the difference of sigmoids taken as a product."""
    shares, lead = sites["star_shares"], SLOPE * sites["score"][:, :1]
    xp = namespace(shares, lead)
    lower = np.tri(len(shares) + 1, len(shares), -1, np.float32)
    half = xp.exp(xp.clip(lead / 2, -30, 30))
    edge = xp.log((lower @ shares) / half + ((1 - lower) @ shares) * half)
    return xp.log(shares) - edge[:, 1:] - edge[:, :-1]
