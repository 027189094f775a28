"""Priors on the scores, under which no entity or column is special."""

from typing import Any

import jax.numpy as jnp
import numpyro
import numpyro.distributions as dist

from compare_ppl.arrays import exchangeable
from compare_ppl.modelling.priors import Priors
from compare_ppl.modelling.term import Hyperparameter, ScorePrior, Sites, learned, part


@part
class ExchangeableScores(ScorePrior):
    """Step 3 of §3.2: Gaussian scores, of which one entity's are all equally correlated."""

    kind = "exchangeable_scores"

    scale: Hyperparameter  # σ
    correlation: Hyperparameter  # ρ

    @property
    def covariance(self) -> Any:
        """Of one entity's scores, ``[column, column]``, where both fields are numbers."""
        return self.scale**2 * exchangeable(self.columns, self.correlation)

    def sample(self) -> Sites:
        sites = learned(score_scale=self.scale, aspect_correlation=self.correlation)
        correlation = exchangeable(self.columns, sites.get("aspect_correlation", self.correlation))
        root = sites.get("score_scale", self.scale) * jnp.linalg.cholesky(correlation)
        with numpyro.plate("entity", self.entities):
            score = numpyro.sample("score", dist.MultivariateNormal(scale_tril=root))
        return sites | {"score": score}


@part
class IndependentScores(ScorePrior):
    """Every score from one distribution of the user's."""

    kind = "independent_scores"

    each: Hyperparameter

    def sample(self) -> Sites:
        with numpyro.plate("entity", self.entities):
            return {"score": numpyro.sample("score", self.each.expand([self.columns]).to_event(1))}


def score_prior(entities: int, columns: int, priors: Priors) -> ScorePrior:
    """The prior that `priors` describe."""
    if priors.score is not None:
        return IndependentScores(priors.score, entities=entities, columns=columns)
    return ExchangeableScores(
        priors.score_scale, priors.aspect_correlation, entities=entities, columns=columns
    )
