"""Meta-models: the relations between aspects that Good Grief predicts, and exact decoding.

A meta-model names some yes-or-no relations between the ranks of a review. One linear classifier
scores each relation from the text, and grieves by the size of its score when the ranks say
otherwise. Ranks are only compared within a *group*, the aspects that share a scale.
"""

from dataclasses import dataclass
from functools import reduce
from itertools import combinations
from typing import ClassVar, Protocol

import jax
import jax.numpy as jnp

MAX_VECTORS = 5**8
"""The most rank vectors of one group that are enumerated: 8 aspects of 5 levels, or 5 of 10."""

_keep = jax.lax.optimization_barrier


@dataclass(frozen=True)
class Group:
    """Two or more aspects on one scale of `levels` levels."""

    aspects: tuple[int, ...]
    levels: int


class MetaModel(Protocol):
    """What decoding needs to know about one group. Arrays cover that group's aspects alone."""

    enumerates: ClassVar[bool]
    """Whether `best` visits every rank vector, and is therefore subject to `MAX_VECTORS`."""

    def relations(self, ranks: jax.Array, rated: jax.Array) -> jax.Array:
        """``[relation]``: 1 where it holds, -1 where not, 0 where too few aspects are rated."""

    def best(
        self, griefs: jax.Array, own: jax.Array, rated: jax.Array, scores: jax.Array
    ) -> jax.Array:
        """Ranks of least total grief, given that the rankers' `own` ranks cause some.

        `griefs` is ``[aspect, level]`` and 0 for aspects not `rated`; `scores` is ``[relation]``.
        It may return anything where `own` is among the best, since `own` wins ties.
        """


def relation_grief(relations: jax.Array, scores: jax.Array) -> jax.Array:
    """g_a: the least shift of each score a·x that gives it the sign of its relation."""
    return jnp.maximum(-relations * scores, 0)


def _first_minimum(values: jax.Array) -> jax.Array:
    """`argmin` of a vector, as two plain reductions, which XLA runs several times as fast."""
    return jnp.where(values == values.min(), jnp.arange(len(values)), len(values) - 1).min()


@dataclass(frozen=True)
class Unanimity:
    """The slides' agreement model: are all ranks equal? Decoding is linear in the aspects."""

    enumerates: ClassVar[bool] = False

    def relations(self, ranks: jax.Array, rated: jax.Array) -> jax.Array:
        highest = jnp.where(rated, ranks, 0).max()
        unanimous = ((ranks == highest) | ~rated).all()
        return jnp.where(rated.sum() > 1, jnp.where(unanimous, 1, -1), 0)[None]

    def best(
        self, griefs: jax.Array, own: jax.Array, rated: jax.Array, scores: jax.Array
    ) -> jax.Array:
        """The best unanimous vector if the model says yes, else the cheapest single change.

        Ties go to the lowest level, or to the first aspect and then to the step down.
        """
        aspects, levels = griefs.shape
        unanimous = _first_minimum(griefs.sum(axis=0))
        one_step = (jnp.abs(jnp.arange(levels) - own[:, None]) == 1) & rated[:, None]
        change = _first_minimum(jnp.where(one_step, griefs, jnp.inf).ravel())
        changed = jnp.where(jnp.arange(aspects) == change // levels, change % levels, own)
        return jnp.where(scores[0] > 0, unanimous, changed)


@dataclass(frozen=True)
class _Pairs:
    """Relations that each concern two aspects. Ties go to the lowest first rank, and so on."""

    enumerates: ClassVar[bool] = True

    def _holds(self, first: jax.Array, second: jax.Array) -> jax.Array:
        """``[..., relation of the pair]``: whether each holds between these two ranks."""
        raise NotImplementedError

    def relations(self, ranks: jax.Array, rated: jax.Array) -> jax.Array:
        first, second = jnp.triu_indices(len(ranks), 1)
        signs = jnp.where(self._holds(ranks[first], ranks[second]), 1, -1)
        return (signs * (rated[first] & rated[second])[:, None]).ravel()

    def best(
        self, griefs: jax.Array, own: jax.Array, rated: jax.Array, scores: jax.Array
    ) -> jax.Array:
        aspects, levels = griefs.shape
        pairs = list(combinations(range(aspects), 2))
        level = jnp.arange(levels)
        signs = jnp.where(self._holds(level[None, :], level[:, None]), 1, -1)
        between = {  # [second's level, first's level]
            (first, second): relation_grief(signs, score).sum(-1) * (rated[first] & rated[second])
            for (first, second), score in zip(pairs, scores.reshape(len(pairs), -1), strict=True)
        }
        # Each aspect adds a leading axis, so the work is a small multiple of the vectors' number.
        # Without `_keep`, XLA would compute every partial sum anew for each vector.
        between, total = _keep(between), griefs[0]
        for second in range(1, aspects):
            added = griefs[second][:, None]
            for first in range(second):
                added = _keep(added.reshape(levels, 1, -1)) + between[first, second][:, :, None]
            total = _keep(added + total.reshape(levels, -1))
        return _least_vector(total, aspects, levels)


def _lesser(first: jax.Array, second: jax.Array) -> jax.Array:
    return jnp.where(first < second, first, second)  # quicker than `minimum`, which minds NaN


def _least_vector(total: jax.Array, aspects: int, levels: int) -> jax.Array:
    """Where a flat table, with the last aspect as its leading axis, is least.

    The aspects are minimised out one by one and then read back, which vectorises as `argmin`
    does not.
    """
    tables = [total.reshape(levels, -1)]
    for _ in range(aspects - 1):
        tables.append(_keep(reduce(_lesser, tables[-1])).reshape(levels, -1))
    ranks, column = [], jnp.int32(0)
    for table in reversed(tables):
        ranks.append(_first_minimum(jax.lax.dynamic_index_in_dim(table, column, 1, keepdims=False)))
        column += ranks[-1] * table.shape[1]
    return jnp.stack(ranks)


@dataclass(frozen=True)
class PairwiseAgreement(_Pairs):
    """For each pair of aspects: are their ranks equal?"""

    def _holds(self, first: jax.Array, second: jax.Array) -> jax.Array:
        return (first == second)[..., None]


@dataclass(frozen=True)
class Order(_Pairs):
    """For each pair of aspects: is the first below the second, and is it above?"""

    def _holds(self, first: jax.Array, second: jax.Array) -> jax.Array:
        return jnp.stack([first < second, first > second], axis=-1)


META_MODELS: dict[str, MetaModel] = {
    "unanimity": Unanimity(),
    "pairwise": PairwiseAgreement(),
    "order": Order(),
}
