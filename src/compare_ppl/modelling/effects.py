"""When and by whom a review was written, as effects on what it says.

The site `score` is a product's like-with-like score: at the same times as its rivals, and with the
same mix of writers. The site `shown_score`, which the other terms read, is what its own reviews
show. They differ by a shift, which depends only on how one product's reviews differ from each
other. So `compare_ppl.trends.solver` can solve `EffectsTerm` first, and `ShiftTerm` can stand in
for it.
"""

from dataclasses import field
from typing import ClassVar

import jax
import jax.numpy as jnp
import numpy as np
import numpyro
import numpyro.distributions as dist
from numpyro.distributions.transforms import ParameterFreeTransform

from compare_ppl.arrays import Array
from compare_ppl.modelling.term import STATIC, Guess, Part, Sites, Term, learned, part

# The medians of log-normal priors, in the units of the scores. For time, over the whole span.
OWN_SCALE, SHARED_DRIFT, SEASON_SCALE, GROUP_SCALE, WRITER_SCALE = 0.2, 0.1, 0.1, 0.3, 0.2
SCALE_DOUBT = 1.0
"""The standard deviation of those priors' logs."""
BREAKS = 0.3
"""How many sudden breaks a path is expected to have over the whole span."""
JUMP = 0.7
"""The standard deviation of a break."""


class _Arcsinh(ParameterFreeTransform):
    """Draws in the tails, so that one step size suits a sampler for both drift and breaks."""

    def __call__(self, x: Array) -> Array:
        return jnp.arcsinh(x)

    def _inverse(self, y: Array) -> Array:
        return jnp.sinh(y)

    def log_abs_det_jacobian(self, x: Array, y: Array, intermediates: object = None) -> Array:
        return -jnp.log1p(x**2) / 2


def _scale(name: str, median: float, columns: int) -> Array:
    prior = dist.LogNormal(np.log(median), SCALE_DOUBT)
    return numpyro.sample(name, prior.expand([columns]).to_event())


def _normal(name: str, *shape: int) -> Array:
    return numpyro.sample(name, dist.Normal().expand(shape).to_event())


@part
class Factor(Part):
    """Something that puts reviews in groups, such as their period or their writer's country.

    Each group has an effect that all products share, and one of each product's own.

    Attributes:
        mix: ``[group]``, the weights at which products are compared. None leaves each its own.
        common: ``[group]``, whether there is a shared effect. One product alone cannot show one.
        season: ``[group]``, each period's time of year, if seasons can be told.
        is_time: whether the groups are periods. A period's effect is the sum of the steps so far.
    """

    kind = "factor"

    name: str = field(metadata=STATIC)
    mix: Array | None
    common: Array
    season: Array | None = None
    is_time: bool = field(default=False, metadata=STATIC)

    @property
    def size(self) -> int:
        return len(self.common)

    @property
    def usual_scales(self) -> tuple[float, float]:
        """Of an own effect and of a shared one; for time, of one step."""
        if self.is_time:
            return OWN_SCALE / self.size**0.5, SHARED_DRIFT / self.size**0.5
        return OWN_SCALE, GROUP_SCALE

    @property
    def break_rate(self) -> float:
        return BREAKS / self.size if self.is_time else 0.0

    def sample(self, entities: int, columns: int) -> Array:
        """The effects, ``[entity, group, column]``."""
        own_scale, shared_scale = self.usual_scales
        own = self._parts("own", own_scale, (entities, self.size, columns))
        effect = own + self.common[:, None] * self._parts("shared", shared_scale, own.shape[1:])
        if not self.is_time:
            return effect
        # The first step only says how a product's dated reviews differ from its undated ones.
        effect = effect.at[:, 0].set(_normal(f"{self.name}_start", entities, columns)).cumsum(1)
        if self.season is None:
            return effect
        seasons = _scale("season_scale", SEASON_SCALE, columns) * _normal("seasons", 12, columns)
        return effect + seasons[self.season]

    def _parts(self, whose: str, usual: float, shape: tuple[int, ...]) -> Array:
        """Gaussian effects or steps, which are wider at a break. Breaks are summed out."""
        name, rate = f"{self.name}_{whose}", self.break_rate
        scale = _scale(f"{name}_scale", usual, shape[-1])
        if self.is_time:
            widths = jnp.stack([jnp.ones_like(scale), jnp.hypot(1, JUMP / scale)], axis=-1)
            chances = jnp.broadcast_to(jnp.array([1 - rate, rate]), widths.shape)
            step = dist.MixtureSameFamily(dist.Categorical(chances), dist.Normal(0.0, widths))
            squeezed = dist.TransformedDistribution(step.expand(shape), _Arcsinh())
            parts = scale * jnp.sinh(numpyro.sample(name, squeezed.to_event()))
        else:
            parts = scale * _normal(name, *shape)
        if shape[-1] == 1:
            return parts
        # Where the overall score moves, an aspect may move as far, either way.
        following = _normal(f"{name}_by_aspect", *shape[:-1], shape[-1] - 1)
        return parts.at[..., 1:].add(following * parts[..., :1])


@part
class EffectsTerm(Term):
    """A row is a review. Its readings are Gaussian around its groups' and its writer's effects.

    Where the first factor is time, the site `path` has the scores as ``[period, entity, column]``.

    Attributes:
        group: ``[row, factor]``; -1 for an undated review's period.
        writer: ``[row]``, from 1 for the `writers` who review several products, and else 0.
        reading: ``[row, column]``, in the units of the scores.
        says: how much the review says there, where 1 is usual and 0 is silence.
        precision: of `reading`.
        starts: each period's first day, in days from 1970.
    """

    kind = name = "paths"
    row_fields = ("entity", "group", "writer", "reading", "says", "precision")
    dims: ClassVar = {"path": ("time", "entity", "topic"), "shown_score": ("entity", "topic")}

    entity: Array
    group: Array
    writer: Array
    reading: Array
    says: Array
    precision: Array
    factors: tuple[Factor, ...]
    starts: Array
    writers: int = field(metadata=STATIC)

    def _means(self, values: Array, weight: Array, entities: int) -> Array:
        weight = weight * self.weight[:, None]
        total, count = (
            jax.ops.segment_sum(each, self.entity, entities) for each in (weight * values, weight)
        )
        return total / jnp.maximum(count, 1e-9)

    def sample(self, sites: Sites) -> Sites:
        score, own = sites["score"], {}
        offset = jnp.zeros(self.reading.shape)
        if self.writers:
            scale = _scale("writer_scale", WRITER_SCALE, score.shape[1])
            kindness = scale * _normal("writer_kindness", self.writers, score.shape[1])
            offset += jnp.pad(kindness, ((1, 0), (0, 0)))[self.writer]
        level = score + self._means(offset, self.says, len(score))
        for factor, group in zip(self.factors, self.group.T, strict=True):
            effect, known = factor.sample(*score.shape), group[:, None] >= 0
            offset += known * effect[self.entity, group]
            if factor.mix is not None:
                effect -= (factor.mix @ effect)[:, None]
                level += self._means(effect[self.entity, group], self.says * known, len(score))
            if factor.is_time:
                own["path"] = numpyro.deterministic("path", score + effect.swapaxes(0, 1))
        own["shown_score"] = numpyro.deterministic("shown_score", level)
        return own | {"offset": numpyro.deterministic("offset", offset)}

    def log_likelihood(self, sites: Sites) -> Array:
        """Of the contrasts among each product's reviews, up to a constant."""
        error = self.reading - sites["offset"]
        error -= self._means(error, self.precision, len(sites["score"]))[self.entity]
        return -(self.precision * error**2).sum(axis=1) / 2


@part
class ShiftTerm(Term):
    """What `EffectsTerm` makes of `shown_score` less `score`: a Gaussian, ``[entity, column]``.

    It has no rows, and stands before the terms that read `shown_score`.
    """

    kind = name = "shift"
    dims: ClassVar = {"shift_error": ("entity", "topic"), "shown_score": ("entity", "topic")}
    by_entity = True

    mean: Array
    spread: Array

    def sample(self, sites: Sites) -> Sites:
        entities, columns = self.mean.shape
        with numpyro.plate("entity", entities):
            own = learned(shift_error=dist.Normal().expand([columns]).to_event(1))
        level = sites["score"] + self.mean + self.spread * own["shift_error"]
        return own | {"shown_score": numpyro.deterministic("shown_score", level)}

    def log_likelihood(self, sites: Sites) -> Array:
        return 0 * self.weight

    def declare_summed(self, sites: Sites) -> None:
        """It observes nothing."""

    def start(self) -> dict[str, Guess]:
        return {"shift_error": Guess(np.zeros_like(self.mean), np.ones_like(self.mean))}
