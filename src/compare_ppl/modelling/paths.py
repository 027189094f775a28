"""Scores through time: slow drift, sudden breaks, and a part that all products share.

A path is the whole-span score plus a deviation whose mean over the product's reviews is zero. The
other terms see only each product's mean, and this one only how its periods differ from that mean.
So the likelihood factorises, and `compare_ppl.trends` can fit the deviations on their own.
"""

from typing import ClassVar

import jax.numpy as jnp
import numpyro
import numpyro.distributions as dist
from numpyro.distributions.transforms import ParameterFreeTransform

from compare_ppl.arrays import Array, namespace
from compare_ppl.modelling.term import Sites, Term, learned, part

# Sizes are in units of one review's noise. Pairs are a log-normal prior's median and spread.
DRIFT = (0.15, 1.0)
"""How far a typical product drifts over the whole span."""
DRIFT_SPREAD = 0.8
"""Of the log of a product's drift, around the typical one."""
BREAKS = (0.15, 1.3)
"""How many breaks a product has over the whole span."""
JUMP = 0.6
"""The standard deviation of a break."""
SHARED_SCALE = (0.1, 1.0)
"""How far all products drift together over the whole span, and the size of their seasons."""


class _Arcsinh(ParameterFreeTransform):
    """Draws in the tails, so that one step size suits a sampler for both drift and breaks."""

    def __call__(self, x: Array) -> Array:
        return jnp.arcsinh(x)

    def _inverse(self, y: Array) -> Array:
        return jnp.sinh(y)

    def log_abs_det_jacobian(self, x: Array, y: Array, intermediates: object = None) -> Array:
        return -jnp.log1p(x**2) / 2


def _steps(name: str, drift: Array, rate: Array, jump: Array, periods: int) -> Array:
    """A walk's steps ``[period, ...]``, with the choice between drift and break summed out."""
    scales = jnp.stack([jnp.ones_like(drift), jnp.hypot(1, jump / drift)], axis=-1)
    chances = jnp.broadcast_to(jnp.stack([1 - rate, rate], axis=-1), scales.shape)
    step = dist.MixtureSameFamily(dist.Categorical(chances), dist.Normal(0.0, scales))
    squeezed = dist.TransformedDistribution(step.expand((periods, *drift.shape)), _Arcsinh())
    return drift * jnp.sinh(numpyro.sample(name, squeezed.to_event()))


@part
class PathTerm(Term):
    """A row is a product. The deterministic site `path` is ``[period, entity, column]``.

    Attributes:
        mean: ``[row, period, column]``: the reviews' mean signal, less that of all periods.
        precision: of `mean`; 0 where there is no review.
        share: ``[period, entity, column]``: each period's share of the product's reviews.
        starts: each period's first day, in days from 1970.
        season: each period's month of the year, from 0.
        unit: the noise of one review's overall signal.
    """

    kind = name = "paths"
    row_fields = ("entity", "mean", "precision")
    dims: ClassVar = {"path": ("time", "entity", "topic")}

    entity: Array
    mean: Array
    precision: Array
    share: Array
    starts: Array
    season: Array
    unit: Array

    def sample(self, sites: Sites) -> Sites:
        periods, entities, columns = self.share.shape
        jump, per_step = self.unit * JUMP, self.unit / jnp.sqrt(periods)

        def by_column(median: Array, spread: float) -> dist.Distribution:
            return dist.LogNormal(jnp.full(columns, jnp.log(median)), spread).to_event(1)

        own = learned(
            typical_drift=by_column(per_step * DRIFT[0], DRIFT[1]),
            relative_drift=dist.LogNormal(jnp.zeros((entities, columns)), DRIFT_SPREAD).to_event(2),
            breaks=by_column(BREAKS[0], BREAKS[1]),
            shared_drift=by_column(per_step * SHARED_SCALE[0], SHARED_SCALE[1]),
            season_scale=by_column(self.unit * SHARED_SCALE[0], SHARED_SCALE[1]),
            seasons=dist.Normal(jnp.zeros((12, columns)), 1.0).to_event(2),
        )
        rate = jnp.minimum(own["breaks"] / periods, 0.5)
        drift = own["typical_drift"] * own["relative_drift"]
        steps = _steps("own_steps", drift, rate, jump, periods)
        steps += _steps("shared_steps", own["shared_drift"], rate, jump, periods)[:, None]
        level = steps.cumsum(axis=0) + (own["season_scale"] * own["seasons"])[self.season, None]
        deviation = level - (self.share * level).sum(axis=0)
        return own | {"path": numpyro.deterministic("path", sites["score"] + deviation)}

    def log_likelihood(self, sites: Sites) -> Array:
        """Of the contrasts between periods, up to a constant."""
        xp = namespace(sites["path"])
        error = self.mean - xp.swapaxes(sites["path"], 0, 1)[self.entity]
        total = xp.maximum(self.precision.sum(axis=1, keepdims=True), 1e-9)
        error = error - (self.precision * error).sum(axis=1, keepdims=True) / total
        return -(self.precision * error**2).sum(axis=(1, 2)) / 2
