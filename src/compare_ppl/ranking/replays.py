"""Running a fit's model forwards: draws from its prior, and the likelihood that a user states."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

import jax
import numpy as np
from numpyro import handlers

from compare_ppl.arrays import tracing_model
from compare_ppl.inference.posterior import complete_draws
from compare_ppl.inference.target import batch_shape, trace_at
from compare_ppl.modelling.comparisons import OWNER_SCALE, ComparisonTerm
from compare_ppl.modelling.model import each_term, sample_sites
from compare_ppl.modelling.term import Sites, Term
from compare_ppl.ranking.fitted import Fit


def prior_draws(fit: Fit, count: int, rng: np.random.Generator) -> Sites:
    """`count` draws of all but the wide sites. The fit's model must not be lost."""
    corpus = fit.corpus
    if fit.model is None and corpus.is_plain:  # compiling would double `diagnose`'s time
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


def _observations(fit: Fit, data: Any, draw: Sites, declared: list[Term]) -> dict[str, Any]:
    """The observed sites and factors of the user's model. Its terms are added to `declared`."""

    def summed(term: Term) -> Term:
        declared.append(term)
        return term.summed()

    assert fit.model is not None
    with tracing_model(), each_term(summed):
        trace = trace_at(fit.model, data, {}, draw)
    return {name: site for name, site in trace.items() if site.get("is_observed")}


def _log_probability(site: dict[str, Any], _key: Any = None) -> jax.Array:
    return site["fn"].log_prob(site["value"])


def with_own_terms(fit: Fit) -> Fit:
    """`fit`, with what a user's model does to the corpus's terms.

    A term is the model's if, at one draw, it gives the likelihood of the site that has its name.
    """
    if fit.model is None:
        return fit
    data, declared = fit.corpus.for_jax(), list[Term]()
    draw = next(complete_draws(fit.posterior.draws, fit.posterior.stride))

    def likelihoods() -> Sites:
        sites = _observations(fit, data, draw, declared)
        return {name: _log_probability(site) for name, site in sites.items()}

    found = jax.jit(likelihoods)()

    def is_stated(term: Term) -> bool:
        try:
            ours, theirs = term.weight * term.log_likelihood(draw), found[term.name]
        except KeyError:  # of its site, or of one that it reads
            return not term.rows
        return ours.shape == theirs.shape and np.allclose(ours, theirs, rtol=1e-3, atol=1e-3)

    def on_host(term: Term) -> Term:
        if isinstance(term, ComparisonTerm) and (built := fit.corpus.term(term.name)):
            return replace(jax.device_get(term), words=built.words)
        return jax.device_get(term)

    names = {term.name: is_stated(term) for term in fit.corpus.terms}
    others = (on_host(term) for term in declared if not (names.get(term.name) or term.is_traced))
    replaced = tuple(name for name, kept in names.items() if not kept)
    return replace(fit, replaced=replaced, own_terms=tuple(filter(is_stated, others)))


def _at_each(fit: Fit, draws: list[Sites], read: Callable[[Any, jax.Array], Any]) -> Sites:
    """`read` each of the user's observed sites that is no term's, under each of `draws`."""
    if fit.model is None:
        return {}
    data = fit.corpus.for_jax()

    def one(given: tuple[Sites, jax.Array]) -> Sites:
        found = {
            name: read(site, jax.random.fold_in(given[1], number))
            for number, (name, site) in enumerate(_observations(fit, data, given[0], []).items())
            if fit.stated.term(name) is None
        }
        return {name: value for name, value in found.items() if value.size}

    stacked = {name: np.stack([draw[name] for draw in draws]) for name in draws[0]}
    keys = jax.random.split(jax.random.key(0), len(draws))
    return jax.device_get(jax.lax.map(one, (stacked, keys)))


def _redrawn(site: dict[str, Any], key: jax.Array) -> jax.Array:
    return site["fn"].expand(batch_shape(site)).sample(key)


own_log_likelihood = partial(_at_each, read=_log_probability)
own_predictions = partial(_at_each, read=_redrawn)
own_observed = partial(_at_each, read=lambda site, _: jax.numpy.asarray(site["value"]))
