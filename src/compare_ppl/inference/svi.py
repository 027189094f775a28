"""The default engine: variational inference with NumPyro and optax.

NumPyro's SVI fits independent Gaussians, measured in units of their starting scales so that one
step size suits every variable. The draws then get the correlations that this guide lacks: from the
Fisher information for CompareGem itself, and from `conditional` and `hyperparameters` for any other
model.
"""

from functools import partial
from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
import numpyro
import numpyro.distributions as dist
import optax
from numpyro.infer import ELBO, SVI
from numpyro.infer.svi import SVIState

from compare_ppl.arrays import tracing_model
from compare_ppl.errors import InputError
from compare_ppl.inference.conditional import Conditionals
from compare_ppl.inference.hyperparameters import Mode, mixture_draws, most_likely
from compare_ppl.inference.linear import root_noise
from compare_ppl.inference.plan import LARGE, Gaussian, Plan
from compare_ppl.inference.posterior import Effort, Posterior, default_draws, thinning
from compare_ppl.inference.target import Compiled, Target
from compare_ppl.modelling.term import Sites
from compare_ppl.optimiser import minimise, one_blas_thread
from compare_ppl.progress import Advance, silent

MOST_STEPS = 4000
_WINDOW, _SHORT_WINDOW = 40, 4
_MOST_STRETCH = 16  # a scale 3,000 times the first, or as much smaller
_DRIFT = 0.04  # of the scores between two windows, in posterior standard deviations
_PAIRS_BUDGET = 30_000  # pairs times the cost of one
_MOST_PAIRS = 8  # of draws in one step, where they are cheap and the start is far
_MOST_TO_COMPILE_QUICKLY = 5000  # cost, where there are hundreds of steps to take

# Its large ε lets steps shrink with the gradient, so that stillness means arrival.
_ADAM = optax.adam(lambda step: 0.15 / (1 + step / 40) ** 0.75, b1=0.8, b2=0.99, eps=0.3)


class _Moves(NamedTuple):
    """The guide's parameters: how far it is from its start."""

    shift: Any
    stretch: Any

    def applied(self, start: Gaussian) -> Gaussian:
        growth = (jnp if isinstance(self.stretch, jax.Array) else np).exp(self.stretch / 2)
        return Gaussian(start.loc + start.scale * self.shift, start.scale * growth)


def _guide(start: Gaussian) -> dist.Normal:
    zeros = jnp.zeros_like(start.loc)
    return dist.Normal(*_Moves(*(numpyro.param(k, zeros) for k in _Moves._fields)).applied(start))


class _MirroredELBO(ELBO):
    """The bound at draws and at their mirror images, which cancels most noise in the means."""

    def __init__(self, target: Target, noise: jax.Array) -> None:
        super().__init__()
        self.target, self.noise = target, noise

    def loss_with_mutable_state(
        self, rng_key: Any, param_map: Any, model: Any, guide: Any, *args: Any, **kwargs: Any
    ) -> Any:
        normal = numpyro.handlers.substitute(guide, param_map)(*args)
        points = normal.loc + normal.scale * jnp.concatenate([self.noise, -self.noise])
        # Differentiating through the loop instead would double the code to compile.
        held = jax.lax.stop_gradient(points)
        energy, slope = jax.lax.map(jax.value_and_grad(self.target.energy), held)
        loss = jnp.mean(energy + jnp.sum(slope * (points - held), axis=1)) - normal.entropy().sum()
        return {"loss": loss, "mutable_state": None}


def _chained(optimiser: Any, pace: Any) -> Any:
    """`optimiser`, slowed to `pace`. The first link of its state holds the last gradient."""
    slowed = optax.stateless(lambda steps, _: jax.tree.map(jnp.multiply, steps, pace))
    return numpyro.optim.optax_to_numpyro(optax.chain(optax.trace(0), optimiser, slowed))


@partial(Compiled, static_argnames="optimiser")
@tracing_model()
def _step(
    target: Target, start: Gaussian, pace: Any, state: Any, noise: jax.Array, optimiser: Any
) -> tuple[Any, jax.Array]:
    svi = SVI(target.model, _guide, _chained(optimiser, pace), _MirroredELBO(target, noise))
    svi.constrain_fn = dict  # all that `init` would add, at the price of tracing the model again
    new, loss = svi.stable_update(SVIState(state, None, jax.random.key(0)), start)
    return new.optim_state, loss


def _first_state(zeros: np.ndarray, optimiser: Any) -> Any:
    begin, moves = _chained(optimiser, None).init, _Moves(zeros, zeros)._asdict()
    if optimiser is not _ADAM:
        return begin(moves)
    # Adam starts from zeros, which need nothing compiled.
    return jax.tree.map(lambda s: np.zeros(s.shape, s.dtype), jax.eval_shape(begin, moves))


class MeanField:
    """Raises the bound of independent Gaussians, with the hyperparameters held.

    One compiled step serves throughout. All methods but `run` only read its loss and gradient.
    """

    def __init__(self, plan: Plan, optimiser: Any, rng: np.random.Generator) -> None:
        self.plan, self.optimiser, self.rng = plan, optimiser or _ADAM, rng
        self.zeros = np.zeros(plan.target.size, np.float32)
        self.moves = ~plan.target.places(plan.hyperparameters)
        self.free = self.moves & ~plan.settled()
        # The scales' gradients are mostly noise, and so are those of what starts settled.
        pace = _Moves(np.where(self.free, 1, 0.03), np.where(self.free, 0.3, 0.03))._asdict()
        self.pace = jax.device_put({k: (v * self.moves).astype("f4") for k, v in pace.items()})
        self.first = jax.device_put(_first_state(self.zeros, self.optimiser))
        self.pairs = 1 if plan.close else int(np.clip(_PAIRS_BUDGET // plan.cost, 1, _MOST_PAIRS))
        # Where a step is costly, L-BFGS does most of the work, and the windows are short.
        costly = plan.work >= LARGE if plan.close else self.pairs == 1
        self.is_brief = costly and not plan.settled().any()
        brief_and_small = self.is_brief and plan.work < LARGE
        self.optimise = plan.cost > _MOST_TO_COMPILE_QUICKLY and not brief_and_small

    def _step(self, start: Gaussian, state: Any, noise: np.ndarray) -> tuple[Any, float]:
        arguments = self.plan.target, start, self.pace, state, noise * self.moves, self.optimiser
        state, loss = _step(*arguments, optimise=self.optimise)
        return state, float(loss)

    def _signs(self) -> np.ndarray:
        """Noise of ±1, which is far steadier than Gaussian draws."""
        return self.rng.choice(np.float32([-1, 1]), (self.pairs, len(self.zeros)))

    def loss(self, guide: Gaussian, noise: np.ndarray) -> tuple[float, _Moves]:
        """Minus the bound at fixed draws, and its gradient."""
        (_, (_, links)), loss = self._step(guide, self.first, noise)
        return loss, _Moves(**jax.device_get(links[0].trace))

    def slope(self, guide: Gaussian) -> tuple[np.ndarray, np.ndarray]:
        """A `conditional.Slope`."""
        noise = [self._signs() for _ in range(-(-2 // self.pairs))]
        gradient = np.mean([self.loss(guide, one)[1].shift for one in noise], axis=0)
        return guide.scale * np.concatenate(noise), gradient / guide.scale

    def _rescaled(self, guide: Gaussian) -> Gaussian:
        """Set each scale by the Hessian's diagonal, which the scales' gradient estimates."""
        for _ in range(2):
            losses = [self.loss(guide, self._signs()) for _ in range(2)]
            bends = [2 * found.stretch + 1.0 for loss, found in losses if np.isfinite(loss)] or [16]
            bend = np.maximum(
                np.mean(bends, 0), np.sqrt(np.mean(np.square(bends, dtype=float), 0)) / 2
            )
            factor = np.where(self.free, np.clip(bend, 0.01, 1e4) ** -0.5, 1)
            guide = guide._replace(scale=guide.scale * factor.astype(np.float32))
        return guide

    def approach(self, guide: Gaussian) -> Gaussian:
        """Move the means by L-BFGS at fixed draws, in far fewer passes than Adam takes."""
        guide, noise = guide if self.plan.close else self._rescaled(guide), self._signs()

        def shifted(shift: np.ndarray) -> Gaussian:
            return guide._replace(loc=guide.loc + guide.scale * shift.astype(np.float32))

        def loss(shift: np.ndarray) -> tuple[float, np.ndarray]:
            value, gradient = self.loss(shifted(shift), noise)
            return value, gradient.shift * self.free

        return shifted(minimise(loss, len(self.zeros), evaluations=60, flat=0.1, gain=1e-6)[0])

    def run(
        self, start: Gaussian, most_steps: int, advance: Advance
    ) -> tuple[Gaussian, np.ndarray, bool]:
        """Take steps until the scores stop drifting and the bound stops rising.

        Returns the guide averaged over the last window, the bounds, and whether it converged.
        """
        start = self.approach(start) if self.is_brief or not self.plan.close else start
        window = _SHORT_WINDOW if self.is_brief else max(_WINDOW // self.pairs, _WINDOW // 4)
        watched = self.plan.target.places(["score"])
        watched = watched if watched.any() else self.moves
        state, mean, on_device = self.first, _Moves(self.zeros, self.zeros), jax.device_put(start)
        bounds: list[np.ndarray] = []
        converged = False
        while not converged and len(bounds) * window < most_steps:
            total, losses = np.zeros((2, len(self.zeros)), np.float32), np.zeros(window)
            for number in range(window):
                noise = self.rng.standard_normal((self.pairs, len(self.zeros)), np.float32)
                state, losses[number] = self._step(on_device, state, noise)
                total += [np.asarray(state[1][0][name]) for name in _Moves._fields]
            before, mean = mean, _Moves(*(total / window))
            bounds.append(-losses[np.isfinite(losses)])
            settled = np.sqrt(np.mean((mean.shift - before.shift)[watched] ** 2)) < _DRIFT
            converged = bool(len(bounds) > 1 and settled and not still_rising(bounds))
            advance(window)
        if not np.abs(mean.stretch).max() < _MOST_STRETCH:
            raise InputError("The fit diverged. Take smaller steps, or use the engine nuts.")
        return mean.applied(start), np.concatenate(bounds), converged


def still_rising(bounds: list[np.ndarray]) -> bool:
    """Whether the last window's bounds are clearly above those of the one before."""
    before, now = bounds[-2:]
    if not (len(before) and len(now)):
        return True
    error = np.sqrt(before.var() / len(before) + now.var() / len(now))
    return bool(now.mean() - before.mean() > max(2 * error, 1e-5 * abs(now.mean())))


def search(
    conditionals: Conditionals,
    mean_field: MeanField,
    guide: Gaussian,
    last: Mode | None = None,
    steps: int = MOST_STEPS,
    advance: Advance = silent,
) -> tuple[Gaussian, Mode]:
    """`guide`, moved to the most likely hyperparameters and the mean that goes with them."""
    conditionals.centre_on(guide, mean_field.slope)
    start = last.fitted if last else conditionals.start(guide)
    mode = most_likely(conditionals, start, guide.scale[conditionals.hyper], steps, advance)
    loc, scale = guide.loc.copy(), guide.scale.copy()
    loc[conditionals.places], loc[conditionals.hyper] = mode.fitted.mean, mode.fitted.hyper
    scale[conditionals.hyper] = mode.unit
    return Gaussian(loc, scale), mode


def _sites(
    plan: Plan, guide: Gaussian, places: np.ndarray, joint: np.ndarray, rng: np.random.Generator
) -> tuple[Sites, int]:
    """One chain of every site, and the wide sites' stride.

    The `places` have the draws `joint` ``[place, draw]``, and the rest are drawn from the `guide`.
    """
    target, draws = plan.target, joint.shape[1]
    stride, row = thinning(int(target.places(plan.wide).sum()), draws), np.full(target.size, -1)
    row[places] = np.arange(len(places))
    sites = {}
    for latent in target.latents:
        if latent.name in plan.apart:
            times = -(-draws // stride) if latent.name in plan.wide else draws
            noise = rng.standard_normal((times, latent.size), np.float32)
            values = guide.loc[latent.place] + guide.scale[latent.place] * (noise - noise.mean(0))
        else:
            values = joint[row[latent.place]].T
        sites[latent.name] = values.reshape(1, len(values), *latent.shape)
    return plan.finish(target.constrain(sites, plan.wide)), stride


@one_blas_thread()
def fit(
    plan: Plan, effort: Effort, seed: int, advance: Advance, optimiser: Any = None
) -> Posterior:
    """Fit the guide, with an optax `optimiser` in place of Adam if given, and draw from it."""
    rng, target, steps = np.random.default_rng(seed), plan.target, effort.steps or MOST_STEPS
    mean_field, guide = MeanField(plan, optimiser, rng), plan.start()
    count = effort.draws or default_draws(int(np.sum(~target.places(plan.wide))))
    if plan.remainder is None:
        guide, bounds, converged = mean_field.run(guide, steps, advance)
        places, root = np.flatnonzero(~target.places(plan.apart)), plan.root_at(guide.loc)
        assert root is not None
        joint = root_noise(root[:, places], count, rng).astype(np.float32, copy=False)
        joint += guide.loc[places, None] - joint.mean(axis=1, keepdims=True)
    else:
        conditionals = Conditionals(plan, rng)
        guide, mode = search(conditionals, mean_field, guide, None, steps, advance)
        bounds, converged = np.array(mode.bounds), True
        if plan.apart or optimiser:  # else it would only find the same means again
            guide, bounds, converged = mean_field.run(guide, steps, advance)
        guide, mode = search(conditionals, mean_field, guide, mode, steps, advance)
        places = np.concatenate([conditionals.places, conditionals.hyper])
        joint = mixture_draws(conditionals, mode, count, rng, advance)
        converged &= mode.converged
    draws, stride = _sites(plan, guide, places, joint, rng)
    return Posterior(draws, bounds[None], converged, stride)
