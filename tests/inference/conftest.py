"""A term and a score prior of the tests' own, written as docs/architecture.md describes."""

from types import SimpleNamespace

import jax.numpy as jnp
import numpy as np
import numpyro
import numpyro.distributions as dist
import pytest

from compare_ppl.arrays import Array
from compare_ppl.modelling.term import ScorePrior, Term, part


@part
class Measurements(Term):
    """Each row measures one entity's score on every column, with noise and an unknown offset."""

    kind = name = "measurement"
    row_fields = ("entity", "value")
    by_entity = True

    entity: Array
    value: Array
    noise: float

    def sample(self, sites):
        return {"offset": numpyro.sample("offset", dist.Normal(0, 3))}

    def log_likelihood(self, sites):
        miss = (self.value - sites["score"][self.entity] - sites["offset"]) / self.noise
        return -(miss**2).sum(axis=1) / 2

    def observed(self):
        return self.value

    def simulate(self, sites, rng):
        return rng.normal(sites["score"][self.entity] + sites["offset"], self.noise)


@part
class Following(ScorePrior):
    """Every later column follows the first, by a learned amount and with a learned spread."""

    kind = "scores_that_follow_in_a_test"

    def sample(self):
        later = (self.columns - 1,)
        scale = numpyro.sample("scale", dist.LogNormal(0, 1))
        follow = numpyro.sample("follow", dist.Normal(0.5, 1).expand(later).to_event(1))
        spread = numpyro.sample("spread", dist.LogNormal(-1, 1).expand(later).to_event(1))
        root = jnp.diag(jnp.append(scale, spread)).at[1:, 0].set(scale * follow)
        with numpyro.plate("entity", self.entities):
            score = numpyro.sample("score", dist.MultivariateNormal(scale_tril=root))
        return {"score": score}


def measured(truth, rows, noise, rng):
    entity = rng.integers(len(truth), size=rows)
    value = rng.normal(truth[entity] + 2, noise).astype("f4")
    return Measurements(entity, value, noise, weight=np.ones(rows, "f4"))


@pytest.fixture(scope="session")
def own():
    return SimpleNamespace(measured=measured, Following=Following)
