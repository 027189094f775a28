"""NumPyro's SVI with a guide of the user's."""

from functools import partial
from typing import Any

import jax
import numpy as np
import numpyro
import optax
from numpyro import handlers
from numpyro.infer import SVI, Trace_ELBO
from numpyro.infer.autoguide import AutoGuide

from compare_ppl.arrays import tracing_model
from compare_ppl.errors import InputError
from compare_ppl.inference.mean_field import still_rising
from compare_ppl.inference.plan import Plan
from compare_ppl.inference.posterior import Effort, Posterior, default_draws, thinning
from compare_ppl.inference.target import Target, is_latent, trace_at
from compare_ppl.progress import Advance

_STEPS, _WINDOW = 3000, 100


def _summed(target: Target, _data: Any) -> None:
    """The target's model with only its continuous sites, which any guide can take."""
    if target.plates is None:
        target.model(target.data)
        return
    from numpyro.contrib.funsor import log_density

    hidden = handlers.block(handlers.seed(target.model, 0), hide_fn=_is_summed)
    with handlers.mask(mask=False):  # their priors are counted below
        sites = handlers.trace(hidden).get_trace(target.data)
    values = {name: site["value"] for name, site in sites.items() if is_latent(site)}
    with handlers.block():
        density = log_density(target.enumerated(), (target.data,), {}, values)[0]
    numpyro.factor("density", density)


def _is_summed(site: dict[str, Any]) -> bool:
    return site["type"] == "sample" and not is_latent(site)


@tracing_model()
def fit(
    plan: Plan, data: Any, guide: Any, effort: Effort, seed: int, advance: Advance, optimiser: Any
) -> Posterior:
    """Take `effort.steps` steps. `guide` is a guide ``guide(data)``, or an autoguide's class."""
    target, model = plan.target, partial(_summed, plan.target)
    if isinstance(getattr(guide, "func", guide), type):  # a class, or a `partial` of one
        guide = guide(model)
    if not callable(guide):
        raise InputError("guide must be a NumPyro guide, or a class such as AutoNormal.")
    windows = max(-(-(effort.steps or _STEPS) // _WINDOW), 2)
    pace = optax.cosine_decay_schedule(0.05, windows * _WINDOW, alpha=0.002)
    optimiser = optimiser or optax.adam(pace, b2=0.99)
    svi = SVI(model, guide, optimiser, Trace_ELBO())
    first, last = jax.random.split(jax.random.key(seed))
    names = [latent.name for latent in target.latents]
    if missing := set(names) - set(handlers.trace(handlers.seed(guide, 0)).get_trace(data)):
        raise InputError(f"The guide does not sample the sites {', '.join(sorted(missing))}.")
    state, bounds = svi.init(first, data), []
    window = jax.jit(
        lambda state: jax.lax.scan(lambda s, _: svi.stable_update(s, data), state, length=_WINDOW)
    )
    for _ in range(windows):
        state, losses = window(state)
        bounds.append(-np.asarray(losses, float)[np.isfinite(losses)])
        advance(_WINDOW)

    count = effort.draws or default_draws(int(np.sum(~target.places(plan.wide))))
    stride = thinning(int(target.places(plan.wide).sum()), count)
    values = jax.jit(lambda fitted: _draw(guide, fitted, data, last, count, names))(
        svi.get_params(state)
    )

    def derived(draw: dict[str, Any]) -> dict[str, Any]:
        sites = trace_at(target.model, target.data, {}, draw)
        return {name: sites[name]["value"] for name in target.derived}

    values |= jax.lax.map(derived, values) if target.derived else {}
    draws = {k: np.array(v[:: stride if k in plan.wide else 1])[None] for k, v in values.items()}
    return Posterior(draws, np.concatenate(bounds)[None], not still_rising(bounds), stride)


def _draw(guide: Any, parameters: Any, data: Any, key: Any, count: int, names: list[str]) -> Any:
    if isinstance(guide, AutoGuide):  # the Laplace guide has its spread only by this method
        found = guide.sample_posterior(key, parameters, data, sample_shape=(count,))
    else:
        found = numpyro.infer.Predictive(guide, params=parameters, num_samples=count)(key, data)
    return {name: found[name] for name in names}
