"""The scores' prior for reviews: each aspect follows the overall score, as far as is learned."""

from typing import Any, ClassVar, Self

import jax.numpy as jnp
import numpy as np
import numpyro
import numpyro.distributions as dist

from compare_ppl.arrays import Array
from compare_ppl.modelling.term import Guess, Hyperparameter, ScorePrior, Sites, learned, part

USUAL_SCALE, USUAL_SPREAD = 0.5, 0.3
"""The priors' medians. They decide only where the products are too few to tell."""
# Wide enough that an aspect may well run against the overall order.
_USUAL_FOLLOWING, _FOLLOWING_DOUBT, _SCALE_DOUBT = 0.4, 0.5, 0.7


def level_of(sites: Sites) -> Array:
    """What each product's own reviews show: its `score`, unless an earlier term shifted it."""
    return sites.get("shown_score", sites["score"])


@part
class FollowingScores(ScorePrior):
    """Column 0 is the overall score, and each other column an aspect.

        score[e, 0] ~ Normal(0, score_scale)
        score[e, a] ~ Normal(following[a] × score[e, 0], aspect_spread[a])

    Attributes:
        scale: `score_scale`, or None to learn it.
        guess: a first guess of the scores.
        guess_error: how far off each may be.
    """

    kind, version = "following_scores", 2
    dims: ClassVar = {"following": ("named_aspect",), "aspect_spread": ("named_aspect",)}

    scale: Hyperparameter | None
    guess: Array  # [entity, column]
    guess_error: Array  # [entity, column]

    @classmethod
    def from_state(cls, state: dict[str, Any], version: int) -> Self:
        return cls(**{name: value for name, value in state.items() if name != "usual_following"})

    def sample(self) -> Sites:
        learn = dist.LogNormal(np.log(USUAL_SCALE), _SCALE_DOUBT)
        sites = learned(score_scale=learn if self.scale is None else self.scale)
        scale: Array = sites.get("score_scale", self.scale)
        spread, following = jnp.atleast_1d(scale), jnp.zeros(1)
        if aspects := self.columns - 1:
            follows = dist.Normal(jnp.full(aspects, _USUAL_FOLLOWING), _FOLLOWING_DOUBT)
            departs = dist.LogNormal(np.log(USUAL_SPREAD), _SCALE_DOUBT)
            sites |= learned(
                following=follows.to_event(1),
                aspect_spread=departs.expand([aspects]).to_event(1),
            )
            spread = jnp.concatenate([spread, sites["aspect_spread"]])
            following = jnp.concatenate([following, sites["following"]])
        with numpyro.plate("entity", self.entities):
            return sites | {"score": numpyro.sample("score", _Following(following, spread))}

    def start(self) -> dict[str, Guess]:
        entities, overall, aspects = self.entities, self.guess[:, :1], self.guess[:, 1:]
        error = (2 * entities + _SCALE_DOUBT**-2) ** -0.5
        total = np.sum(overall**2) / USUAL_SPREAD**2 + _FOLLOWING_DOUBT**-2
        together = (overall * aspects).sum(axis=0) / USUAL_SPREAD**2
        following = (together + _USUAL_FOLLOWING * _FOLLOWING_DOUBT**-2) / total

        def log_spread(part: np.ndarray, doubt: np.ndarray, usual: float) -> np.ndarray:
            return np.log(((part**2 + doubt**2).sum(axis=0) + 2 * usual**2) / (entities + 2)) / 2

        own = aspects - following * overall
        return {
            "score": Guess(self.guess, self.guess_error),
            "score_scale": Guess(
                log_spread(overall[:, 0], self.guess_error[:, 0], USUAL_SCALE), error
            ),
            "following": Guess(following, total**-0.5),
            "aspect_spread": Guess(log_spread(own, self.guess_error[:, 1:], USUAL_SPREAD), error),
        }


class _Following(dist.Distribution):
    """One entity's scores: a Gaussian that needs no matrix. `following` is 0 for column 0."""

    support = dist.constraints.real_vector
    pytree_data_fields = ("following", "spread")

    def __init__(self, following: Array, spread: Array) -> None:
        self.following, self.spread = following, spread
        super().__init__(event_shape=spread.shape)

    def sample(self, key: Array, sample_shape: tuple[int, ...] = ()) -> Array:
        own = dist.Normal(0.0, self.spread).sample(key, sample_shape)
        return own + self.following * own[..., :1]

    def log_prob(self, value: Array, intermediates: Array = None) -> Array:
        return dist.Normal(self.following * value[..., :1], self.spread).log_prob(value).sum(-1)
