"""The default engine: stochastic variational inference with NumPyro and optax.

The guide is a Gaussian, measured in units of the starting point's scales so that one step size
suits every variable. Once its means have settled, the scores get the full covariance that is
optimal for a Gaussian there (see `curvature`).
"""

from contextlib import nullcontext
from functools import partial
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
import numpyro
import numpyro.distributions as dist
import optax
from numpyro.distributions.transforms import AffineTransform, StickBreakingTransform, Transform
from numpyro.infer import ELBO, SVI
from numpyro.infer.svi import SVIState
from numpyro.infer.util import log_density
from scipy import optimize

from compare_ppl.arrays import one_blas_thread, random_key
from compare_ppl.comparegem.corpus import Corpus
from compare_ppl.comparegem.curvature import default_draws, gaussian_draws
from compare_ppl.comparegem.evidence import WordModel
from compare_ppl.comparegem.model import Latents, summed_model
from compare_ppl.comparegem.posterior import Effort, Posterior, responsibilities, word_stride
from compare_ppl.comparegem.start import Start, constrain, shares_from_logits
from compare_ppl.progress import Advance

MOST_STEPS = 4000
_WINDOW, _SHORT_WINDOW = 40, 4
_LARGE = 100_000  # rows times aspects, from which a step is too costly to climb with
_MOST_EVALUATIONS = 60
_DRIFT = 0.04  # of the scores between two windows, in posterior standard deviations


def _optimiser(corpus: Corpus) -> Any:
    """Adam. Its large ε lets steps shrink with the gradient, so that stillness means arrival.

    The scales and the paper's many word parameters start near their best values, and their
    gradients are mostly noise, so they move more slowly.
    """
    slow: tuple[str, ...]
    slow, pace = ("stretch",), 0.3
    if isinstance(corpus.words, WordModel):
        slow, pace = ("stretch", "words_shift"), 0.03

    def slowed(steps: dict[str, Any], _: Any) -> dict[str, Any]:
        return {name: pace * step if name.endswith(slow) else step for name, step in steps.items()}

    adam = optax.adam(lambda step: 0.15 / (1 + step / 40) ** 0.75, b1=0.8, b2=0.99, eps=0.3)
    return numpyro.optim.optax_to_numpyro(optax.chain(adam, optax.stateless(slowed)))


def _model(corpus: Corpus, _start: Start, _sign: Any) -> None:
    summed_model(corpus)


def _guide(corpus: Corpus, start: Start, sign: Any) -> None:
    for name, origin in start.loc.items():
        shift = numpyro.param(f"{name}_shift", jnp.zeros_like(origin))
        stretch = numpyro.param(f"{name}_stretch", jnp.zeros_like(origin))
        unit = start.scale[name]
        transforms: list[Transform] = [
            AffineTransform(origin + unit * shift, sign * unit * jnp.exp(stretch / 2))
        ]
        if name == "aspect_share":
            transforms.append(StickBreakingTransform())
        by_entity = name == "score"
        noise = dist.Normal().expand(origin.shape).to_event(origin.ndim - by_entity)
        with numpyro.plate("entity", corpus.entities) if by_entity else nullcontext():
            numpyro.sample(name, dist.TransformedDistribution(noise, transforms))


def _bound_at_draw(key: Any, parameters: Any, corpus: Corpus, start: Start, sign: Any) -> Any:
    """What NumPyro's `Trace_ELBO` estimates.

    That adds up the sites in the order of a set, which differs from process to process, so a
    second run would not find its compiled code in the cache.
    """
    guide = numpyro.handlers.seed(_guide, jax.random.split(key)[1])
    log_guide, draw = log_density(guide, (corpus, start, sign), {}, parameters)
    model = numpyro.handlers.replay(summed_model, draw)
    return log_density(model, (corpus,), {}, {})[0] - log_guide


class _MirroredELBO(ELBO):
    """The bound at a draw and at its mirror image, which cancels most noise in the means."""

    def loss_with_mutable_state(
        self, rng_key: Any, param_map: Any, model: Any, guide: Any, *args: Any, **kwargs: Any
    ) -> Any:
        def one(sign: jax.Array) -> Any:
            return -_bound_at_draw(rng_key, param_map, args[0], args[1], sign)

        return {"loss": jax.lax.map(one, jnp.array([1.0, -1.0])).mean(), "mutable_state": None}


@partial(jax.jit, static_argnames="steps")
@numpyro.validation_enabled(False)  # the checks would be compiled into every step
def _run_window(corpus: Corpus, start: Start, optimiser: Any, key: jax.Array, steps: int) -> Any:
    """Take a window of steps. Returns the new state, the mean parameters and the bounds."""
    svi = SVI(_model, _guide, _optimiser(corpus), _MirroredELBO())
    svi.init(key, corpus, start, 1.0)

    def step(carry: tuple[SVIState, Any], _: None) -> tuple[Any, Any]:
        state, loss = svi.stable_update(carry[0], corpus, start, 1.0)
        mean = jax.tree.map(lambda m, p: m + p / steps, carry[1], svi.get_params(state))
        return (state, mean), -loss

    state = SVIState(optimiser, None, key)
    zeros = jax.tree.map(jnp.zeros_like, svi.get_params(state))
    (state, mean), bounds = jax.lax.scan(step, (state, zeros), length=steps)
    return state.optim_state, mean, bounds


@jax.jit
def bound(corpus: Corpus, guide: Start, keys: jax.Array) -> jax.Array:
    """An estimate of the evidence lower bound for each key, with `guide` as it stands."""
    return jax.lax.map(lambda key: _bound_at_draw(key, {}, corpus, guide, 1), keys)


@jax.jit
@jax.value_and_grad
@numpyro.validation_enabled(False)
def _loss(shifts: dict[str, Any], corpus: Corpus, start: Start, key: jax.Array) -> Any:
    parameters = {f"{name}_shift": shift for name, shift in shifts.items()}
    return _MirroredELBO().loss(key, parameters, _model, _guide, corpus, start, 1.0)


@one_blas_thread()
def _climb(corpus: Corpus, start: Start, key: jax.Array) -> Start:
    """Raise the bound at one fixed pair of draws by L-BFGS, which needs far fewer passes than Adam.

    Climbing to the mode instead would exaggerate the words' meanings where entities have few rows.
    """
    cuts = np.cumsum([origin.size for origin in start.loc.values()])

    def shifts(flat: np.ndarray) -> dict[str, np.ndarray]:
        parts = zip(start.loc.items(), np.split(flat.astype(np.float32), cuts[:-1]), strict=True)
        return {name: part.reshape(origin.shape) for (name, origin), part in parts}

    def loss(flat: np.ndarray) -> tuple[float, np.ndarray]:
        value, gradient = jax.device_get(_loss(shifts(flat), corpus, start, key))
        return float(value), np.concatenate([gradient[k].ravel() for k in start.loc], dtype=float)

    options = {"gtol": 0.1, "ftol": 1e-6, "maxfun": _MOST_EVALUATIONS, "maxls": 4}
    found = optimize.minimize(
        loss, np.zeros(cuts[-1]), jac=True, method="L-BFGS-B", options=options
    )
    moves = shifts(found.x)
    return start._replace(loc={k: v + start.scale[k] * moves[k] for k, v in start.loc.items()})


def still_rising(bounds: list[np.ndarray]) -> bool:
    """Whether the last window's bounds are clearly above those of the one before."""
    before, now = bounds[-2:]
    error = np.sqrt(before.var() / len(before) + now.var() / len(now))
    return bool(now.mean() - before.mean() > max(2 * error, 1e-5 * abs(now.mean())))


def optimise(
    corpus: Corpus, start: Start, most_steps: int, rng: np.random.Generator, advance: Advance
) -> tuple[Start, np.ndarray, bool]:
    """Run until the scores stop drifting and the bound stops rising.

    Returns the padded guide averaged over the last window, the bounds, and whether it converged.
    """
    padded = corpus.for_jax(padded=True)
    start, steps = start.padded_like(padded), _WINDOW
    if corpus.rows * corpus.aspects >= _LARGE and not isinstance(corpus.words, WordModel):
        start, steps = _climb(padded, start, random_key(rng)), _SHORT_WINDOW
    mean = {
        f"{k}_{p}": np.zeros_like(v) for k, v in start.loc.items() for p in ("shift", "stretch")
    }
    shapes = jax.eval_shape(_optimiser(corpus).init, mean)
    optimiser = jax.tree.map(lambda like: np.zeros(like.shape, like.dtype), shapes)
    bounds: list[np.ndarray] = []
    converged = False
    while not converged and len(bounds) * steps < most_steps:
        optimiser, *results = _run_window(padded, start, optimiser, random_key(rng), steps)
        before, (mean, window) = mean, jax.device_get(results)
        bounds.append(window[np.isfinite(window)].astype(float))
        moved = (mean["score_shift"] - before["score_shift"])[: corpus.entities]
        settled = np.sqrt(np.mean(moved**2)) < _DRIFT
        converged = bool(len(bounds) > 1 and settled and not still_rising(bounds))
        advance(steps)
    guide = Start(
        {k: v + start.scale[k] * mean[f"{k}_shift"] for k, v in start.loc.items()},
        {k: v * np.exp(mean[f"{k}_stretch"] / 2) for k, v in start.scale.items()},
    )
    return guide, np.concatenate(bounds), converged


def fit(corpus: Corpus, start: Start, effort: Effort, seed: int, advance: Advance) -> Posterior:
    """Fit the guide and draw from it."""
    rng = np.random.default_rng(seed)
    guide, bounds, converged = optimise(corpus, start, effort.steps or MOST_STEPS, rng, advance)
    mean = constrain(corpus, guide.loc)
    count = effort.draws or default_draws(corpus)
    sites = gaussian_draws(corpus, mean, count, rng)

    def draw(loc: np.ndarray, scale: np.ndarray, times: int) -> np.ndarray:
        noise = rng.standard_normal((1, times, *loc.shape), np.float32)
        return loc + scale[: len(loc)] * (noise - noise.mean(axis=1, keepdims=True))

    if corpus.aspects > 1:
        logits = draw(guide.loc["aspect_share"], guide.scale["aspect_share"], count)
        sites["aspect_share"] = shares_from_logits(logits)
    stride = 1
    if mean.words is not None:
        stride = word_stride(mean.words.size, count)
        sites["words"] = draw(mean.words, guide.scale["words"], -(-count // stride))
    draws = Latents(**sites)
    return Posterior(
        draws, responsibilities(corpus, draws, stride), bounds[None], converged, stride
    )
