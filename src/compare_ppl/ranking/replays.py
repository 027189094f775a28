"""Running a fit's model forwards: draws from its prior, and the likelihood of a user's sites."""

from collections.abc import Callable
from functools import partial
from typing import Any

import jax
import numpy as np
from numpyro import handlers

from compare_ppl.arrays import tracing_model
from compare_ppl.inference.target import batch_shape, trace_at
from compare_ppl.modelling.comparisons import OWNER_SCALE
from compare_ppl.modelling.model import sample_sites
from compare_ppl.modelling.term import Sites
from compare_ppl.ranking.fitted import Fit


def _stacked(draws: list[Sites]) -> Sites:
    return {name: np.stack([draw[name] for draw in draws]) for name in draws[0]}


def _observations(fit: Fit, trace: dict[str, Any]) -> dict[str, Any]:
    """The observed sites and factors that the user's model adds to the corpus's terms."""
    ours = {term.name for term in fit.corpus.terms} | {"aspect", "outcome", "text", "row_weight"}
    return {k: site for k, site in trace.items() if site.get("is_observed") and k not in ours}


def prior_draws(fit: Fit, count: int, rng: np.random.Generator) -> Sites:
    """`count` draws of all but the wide sites. The fit's model must not be lost."""
    corpus = fit.corpus
    if fit.model is None and corpus.is_plain:  # NumPy has nothing to compile
        noise = rng.standard_normal((count, corpus.entities, corpus.aspects), np.float32)
        concentration = np.full(corpus.aspects, corpus.comparisons.aspect_concentration)
        sites = {
            "score": noise @ np.linalg.cholesky(corpus.score_covariance).T,
            "aspect_share": np.maximum(rng.dirichlet(concentration, count), 1e-30),
            "owner_advantage": OWNER_SCALE * rng.standard_normal(count),
        }
        return {name: value for name, value in sites.items() if name in fit.posterior.draws}
    model, data = fit.model or sample_sites, corpus.for_jax()

    @tracing_model()
    def one(key: jax.Array) -> Sites:
        trace = handlers.trace(handlers.seed(model, key)).get_trace(data)
        return {name: trace[name]["value"] for name in fit.small_sites if name in trace}

    keys = jax.random.split(jax.random.key(rng.integers(2**31)), count)
    return jax.device_get(jax.lax.map(one, keys))


def _at_each(fit: Fit, draws: list[Sites], read: Callable[[Any, jax.Array], Any]) -> Sites:
    """`read` each of the user's observed sites under each of `draws`."""
    if fit.model is None:
        return {}
    model, data = fit.model, fit.corpus.for_jax()

    @tracing_model()
    def one(given: tuple[Sites, jax.Array]) -> Sites:
        sites = _observations(fit, trace_at(model, data, {}, given[0]))
        found = {
            k: read(site, jax.random.fold_in(given[1], n))
            for n, (k, site) in enumerate(sites.items())
        }
        return {name: value for name, value in found.items() if value.size}

    keys = jax.random.split(jax.random.key(0), len(draws))
    return jax.device_get(jax.lax.map(one, (_stacked(draws), keys)))


def _redrawn(site: dict[str, Any], key: jax.Array) -> jax.Array:
    return site["fn"].expand(batch_shape(site)).sample(key)


own_log_likelihood = partial(_at_each, read=lambda site, _: site["fn"].log_prob(site["value"]))
own_predictions = partial(_at_each, read=_redrawn)
own_observed = partial(_at_each, read=lambda site, _: jax.numpy.asarray(site["value"]))
