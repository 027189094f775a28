"""A fit as an ArviZ DataTree."""

from typing import Any

import numpy as np
import xarray as xr

from compare_ppl import __version__, limits
from compare_ppl.inference.posterior import complete_draws
from compare_ppl.modelling.term import Sites
from compare_ppl.ranking import pointwise, replays
from compare_ppl.ranking.fitted import Fit

_LEAD = ("chain", "draw")
_PRIOR_DRAWS = 500


def _dataset(fit: Fit, values: Sites, lead: tuple[int, ...]) -> xr.Dataset:
    """`values`, whose first axes are `lead`, with the axes that the model's parts name."""
    corpus = fit.corpus
    terms = (*corpus.terms, *fit.own_terms)
    named: dict[str, tuple[str, ...]] = {term.name: (f"{term.name}_row",) for term in terms}
    named |= {k: v for part in (corpus.scores, *terms) for k, v in part.dims.items()}
    named |= {"score": ("entity", "aspect"), "comparison": ("row",)}
    coords: dict[str, Any] = dict(zip(_LEAD, map(np.arange, lead), strict=False))
    coords |= {"entity": fit.entities, "aspect": list(fit.scales)}
    coords |= {"topic": fit.evidence.aspects, "row": fit.comparisons.rows[fit.counted]}
    if reviews := fit.reviews:
        coords["named_aspect"] = fit.evidence.named_aspects
        for name, rows in pointwise.review_rows(fit.reviews, fit.corpus).items():
            coords[f"{name}_row"] = reviews.frame.index[rows].to_numpy()
    if (stars := corpus.term("stars")) is not None:
        coords["star_level"] = stars.values
    variables = {}
    for name, value in values.items():
        shape = value.shape[len(lead) :]
        axes = [f"{name}_dim_{axis}" for axis in range(len(shape))]
        for axis, (given, size) in enumerate(zip(named.get(name, ()), shape, strict=False)):
            if given not in coords or len(coords[given]) == size:  # a user's site may differ
                axes[axis] = given
        variables[name] = (*_LEAD[: len(lead)], *axes), np.array(value)
    dataset = xr.Dataset(variables)
    return dataset.assign_coords({k: v for k, v in coords.items() if k in dataset.dims})


def _reported(fit: Fit, draws: Sites) -> xr.Dataset:
    """The small sites, with the scores as the tables have them."""
    lead = draws["score"].shape[:2]
    scales = fit.scales if draws is fit.posterior.draws else fit.scales_of(draws)
    score = np.stack([scale.draws for scale in scales.values()], axis=-1)
    sites = {name: draws[name] for name in fit.small_sites if name in draws}
    return _dataset(fit, sites | {"score": score.reshape(*lead, *score.shape[1:])}, lead)


def _by_draw(fit: Fit, values: Sites, chains: int) -> xr.Dataset:
    shaped = {k: value.reshape(chains, -1, *value.shape[1:]) for k, value in values.items()}
    return _dataset(fit, shaped, next(iter(shaped.values())).shape[:2] if shaped else ())


def _predictive(fit: Fit, draws: list[Sites], chains: int) -> dict[str, xr.Dataset]:
    rng = np.random.default_rng(0)

    def replayed(draws: list[Sites], chains: int) -> xr.Dataset:
        return _by_draw(fit, pointwise.simulate(fit, draws, rng), chains)

    groups = {
        "observed_data": _dataset(fit, pointwise.observed(fit, draws[0]), ()),
        "posterior_predictive": replayed(draws, chains),
    }
    if not fit.model_is_lost:
        prior = {k: v[None] for k, v in replays.prior_draws(fit, _PRIOR_DRAWS, rng).items()}
        groups["prior"] = _reported(fit, prior)
        groups["prior_predictive"] = replayed([draws[0] | d for d in complete_draws(prior, 1)], 1)
    return groups


def to_datatree(fit: Fit, log_likelihood: bool, predictive: bool) -> xr.DataTree:
    """See `Ranking.to_datatree`."""
    posterior, chains = fit.posterior, len(fit.posterior.draws["score"])
    lead = posterior.draws["score"].shape[:2]
    attrs = {"inference_library": "compare-ppl", "inference_library_version": __version__}
    groups = {"posterior": _reported(fit, posterior.draws).assign_attrs(attrs, engine=fit.engine)}
    if posterior.sample_stats:
        groups["sample_stats"] = _dataset(fit, posterior.sample_stats, lead)
    over_time = {} if fit.trends is None else {"trends": fit.trends.to_dataset()}
    if not (log_likelihood or predictive):
        return xr.DataTree.from_dict(groups | over_time)

    groups = {k: v.isel(draw=slice(None, None, posterior.stride)) for k, v in groups.items()}
    draws = list(complete_draws(posterior.draws, posterior.stride))
    rows = fit.counted.sum() + sum(term.rows for term in fit.other_terms)
    # ArviZ makes several copies.
    limits.check_memory(len(draws) * rows * 32, "A value for every row and draw")
    if log_likelihood:
        groups["log_likelihood"] = _by_draw(fit, pointwise.log_likelihoods(fit, draws), chains)
    if predictive:
        groups |= _predictive(fit, draws, chains)
    for name in groups.keys() & {"log_likelihood", "posterior_predictive"}:
        groups[name] = groups[name].assign_coords(draw=groups["posterior"]["draw"])
    return xr.DataTree.from_dict(groups | over_time)
