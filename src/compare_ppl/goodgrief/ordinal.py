"""The probabilistic rater, as two NumPyro models that are fitted in turn.

1. `text_model` turns a review into *readings*: its general tone, which every aspect shares, how
   far its aspects disagree, how strong its feeling is, and what it says of each aspect alone.
2. `rating_model` turns readings into a probability for each level of each aspect.

The second sees held-out readings only, so it is no surer than new reviews warrant.
"""

import jax
import jax.numpy as jnp
import numpy as np
import numpyro
import numpyro.distributions as dist
from numpyro.distributions.transforms import OrderedTransform

from compare_ppl.goodgrief import UNRATED
from compare_ppl.regression import FAR, log_ordered_logistic
from compare_ppl.sparse import SparseMatrix

TONE, DISAGREEMENT, INTENSITY = range(3)
COMMON = 3
"""The number of readings that belong to no aspect. One reading per aspect follows them."""


@jax.jit
def level_edges(unordered: jax.Array, levels: jax.Array) -> jax.Array:
    """``[aspect, level + 1]``: level r lies between edges r and r + 1.

    `unordered` ``[aspect, level - 1]`` holds the first threshold and the logs of the gaps. Past
    the end of a shorter scale, every level has probability 0.
    """
    inside = jnp.arange(unordered.shape[1]) < levels[:, None] - 1
    thresholds = jnp.where(inside, OrderedTransform()(jnp.where(inside, unordered, 0)), FAR)
    return jnp.pad(thresholds, ((0, 0), (1, 1)), constant_values=((0, 0), (-FAR, FAR)))


def log_likelihood(locations: jax.Array, edges: jax.Array, ranks: jax.Array) -> jax.Array:
    """The ordered logistic log P(y = r) = log[σ(b_r − s) − σ(b_{r−1} − s)]; 0 where not rated."""
    aspect, rank = jnp.arange(len(edges)), jnp.maximum(ranks, 0)
    terms = log_ordered_logistic(locations, edges[aspect, rank], edges[aspect, rank + 1])
    return jnp.where(ranks != UNRATED, terms, 0)


def _normal(name: str, shape: tuple[int, ...], scale: float) -> jax.Array:
    return jnp.asarray(numpyro.sample(name, dist.Normal(0, scale).expand(shape).to_event()))


def _observe_ranks(
    locations: jax.Array, ranks: jax.Array, levels: jax.Array, usual_thresholds: jax.Array
) -> None:
    shift = _normal("threshold_shift", usual_thresholds.shape, 2)
    edges = level_edges(usual_thresholds + shift, levels)
    numpyro.factor("ranks", log_likelihood(locations, edges, ranks).sum())


def text_model(
    features: SparseMatrix,
    row_scale: jax.Array,
    prior_scale: jax.Array,
    ranks: jax.Array,
    summaries: jax.Array,
    levels: jax.Array,
    usual_thresholds: jax.Array,
) -> None:
    """Readings are linear in the features, and aspect i is located at tone + reading i.

    Args:
        features: ``[review, feature]``.
        row_scale: ``[review]``, which brings long and short reviews to one size.
        prior_scale: ``[feature, reading]``, each weight's prior standard deviation.
        ranks: ``[review, aspect]``.
        summaries: ``[review, 2]``, the ratings' disagreement and intensity; NaN where unknown.
        levels: ``[aspect]``, the size of each scale.
        usual_thresholds: The centre of the thresholds' prior, in the form of `level_edges`.
    """
    weights = _normal("weights", prior_scale.shape, 1)
    readings = row_scale[:, None] * (features @ (prior_scale * weights))
    training = (ranks != UNRATED).any(axis=1, keepdims=True)
    readings -= (readings * training).sum(axis=0) / jnp.maximum(training.sum(), 1)
    _observe_ranks(readings[:, :1] + readings[:, COMMON:], ranks, levels, usual_thresholds)
    with numpyro.handlers.mask(mask=~jnp.isnan(summaries)):
        numpyro.sample(
            "summaries", dist.Normal(readings[:, 1:COMMON], 1), obs=jnp.nan_to_num(summaries)
        )


@jax.jit
def mixing(gain: jax.Array, common: jax.Array, borrowed: jax.Array) -> jax.Array:
    """``[reading, aspect]``. With all three at 0 it is `text_model`'s tone + own reading.

    `gain` holds a gain for the tone, one for all own readings, and one for each. `common` is
    ``[COMMON, aspect]``, and `borrowed` is ``[aspect, aspect]``.
    """
    first_is_tone = jnp.eye(COMMON, 1)
    own = jnp.diag(1 + gain[1] + gain[2:]) + borrowed
    return jnp.concatenate([common + first_is_tone * (1 + gain[0]), own])


def rating_model(
    readings: jax.Array, ranks: jax.Array, levels: jax.Array, usual_thresholds: jax.Array
) -> None:
    """Each aspect is ordered logistic about its own mixture of all the readings."""
    aspects = len(levels)
    mix = mixing(
        _normal("gain", (2 + aspects,), 0.5),
        _normal("common", (COMMON, aspects), 0.5),
        _normal("borrowed", (aspects, aspects), 0.3),
    )
    _observe_ranks(readings @ mix, ranks, levels, usual_thresholds)


def agreement_evidence(
    readings: np.ndarray, below: np.ndarray, rated: np.ndarray | bool = True
) -> np.ndarray:
    """What unanimity is regressed on: a constant, the common readings, and two log probabilities.

    Those are of unanimity among the `rated` ``[review, aspect, 1]`` aspects, if one draw of noise
    served them all, and if each had its own. `below` is P(y < r) ``[review, aspect, level + 1]``.
    """
    low, high = np.where(rated, below[..., :-1], 0), np.where(rated, below[..., 1:], 1)
    as_one = np.maximum(high.min(axis=1) - low.max(axis=1), 0).sum(axis=1)
    apart = (high - low).prod(axis=1).sum(axis=1)
    logs = np.log(np.maximum([as_one, apart], 1e-9)).T
    return np.column_stack([np.ones(len(below)), readings[:, :COMMON], logs]).astype(np.float32)
