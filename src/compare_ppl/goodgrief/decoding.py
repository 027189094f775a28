"""From scores to ranks: each ranker alone, or all together with the least total grief."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import jax
import jax.numpy as jnp
import numpy as np

from compare_ppl.goodgrief import UNRATED
from compare_ppl.goodgrief.meta_models import Group, MetaModel, Unanimity, relation_grief
from compare_ppl.sparse import pad

BATCH = 256
"""Reviews in one compiled call, so that data of another size compiles nothing new."""


def own_ranks(scores: jax.Array, boundaries: jax.Array) -> jax.Array:
    """Each ranker's own choice: the rank r with b[r-1] ≤ score < b[r].

    `scores` is ``[..., aspect]``. `boundaries` is ``[aspect, level - 1]``, ascending, and infinite
    past the end of a shorter scale.
    """
    return (scores[..., None] >= boundaries).sum(axis=-1)


def ranker_griefs(scores: jax.Array, boundaries: jax.Array) -> jax.Array:
    """g_i ``[aspect, level]``: how far each score lies from each level's segment."""
    past = scores[:, None] - boundaries
    too_low = jnp.pad(-past, ((0, 0), (1, 0)))
    too_high = jnp.pad(past, ((0, 0), (0, 1)))
    return jnp.maximum(jnp.maximum(too_low, too_high), 0)


def _take(array: jax.Array, group: Group) -> jax.Array:
    """The group's rows of `array`, by slices, which compile to less than a gather does."""
    return jnp.stack([array[aspect] for aspect in group.aspects])


@dataclass(frozen=True)
class Decoder:
    """H(x): a meta-model applied to each group of aspects."""

    meta_model: MetaModel
    groups: tuple[Group, ...]

    def relations(self, ranks: jax.Array) -> jax.Array:
        """``[relation]`` for one review's `ranks`, group after group."""
        by_group = [_take(ranks, group) for group in self.groups]
        found = [self.meta_model.relations(each, each != UNRATED) for each in by_group]
        return jnp.concatenate([jnp.zeros(0, int), *found])

    def decode(
        self, scores: jax.Array, boundaries: jax.Array, meta_scores: jax.Array, rated: jax.Array
    ) -> jax.Array:
        """One review's ranks of least total grief. The rankers' own ranks win any tie.

        Aspects that are not `rated` take no part, and keep their ranker's rank.
        """
        own = own_ranks(scores, boundaries)
        if not self.groups:
            return own
        griefs = jnp.where(rated[:, None], ranker_griefs(scores, boundaries), 0)
        ranks, start = list(own), 0
        for group in self.groups:
            mine, in_play = _take(own, group), _take(rated, group)
            table = _take(griefs, group)[:, : group.levels]
            relations = self.meta_model.relations(mine, in_play)
            said = meta_scores[start : start + len(relations)]
            start += len(relations)

            rival = self.meta_model.best(table, mine, in_play, said)
            rival_grief = jnp.where(jnp.arange(group.levels) == rival[:, None], table, 0).sum()
            rival_grief += relation_grief(self.meta_model.relations(rival, in_play), said).sum()
            overruled = in_play & (rival_grief < relation_grief(relations, said).sum())
            for aspect, rank in zip(group.aspects, jnp.where(overruled, rival, mine), strict=True):
                ranks[aspect] = rank
        return jnp.stack(ranks)


INDEPENDENT = Decoder(Unanimity(), ())
"""With no groups to relate, every ranker decides alone."""


@partial(jax.jit, static_argnums=0)
def _decode_batch(
    decoder: Decoder, scores: jax.Array, meta_scores: jax.Array, boundaries: jax.Array
) -> jax.Array:
    def decode(review: tuple[jax.Array, jax.Array]) -> jax.Array:
        return decoder.decode(review[0], boundaries, review[1], jnp.ones(len(boundaries), bool))

    # Enumerating for many reviews at once would take gigabytes.
    at_once = None if decoder.meta_model.enumerates else BATCH
    return jax.lax.map(decode, (scores, meta_scores), batch_size=at_once)


@partial(jax.jit, static_argnums=0)
def _relations_batch(decoder: Decoder, ranks: jax.Array) -> jax.Array:
    return jax.vmap(decoder.relations)(ranks)


def _in_batches(function: Callable[..., jax.Array], *arrays: np.ndarray) -> np.ndarray:
    rows = len(arrays[0])
    results = [
        np.asarray(function(*(pad(array[start : start + BATCH], BATCH) for array in arrays)))
        for start in range(0, max(rows, 1), BATCH)
    ]
    return np.concatenate(results)[:rows]


def decode_all(
    decoder: Decoder, scores: np.ndarray, boundaries: np.ndarray, meta_scores: np.ndarray
) -> np.ndarray:
    """Ranks ``[review, aspect]`` for scores ``[review, aspect]`` and ``[review, relation]``."""
    return _in_batches(partial(_decode_batch, decoder, boundaries=boundaries), scores, meta_scores)


def relations_of(decoder: Decoder, ranks: np.ndarray) -> np.ndarray:
    """`Decoder.relations` for every row of `ranks`."""
    return _in_batches(partial(_relations_batch, decoder), ranks)
