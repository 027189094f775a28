"""The default engine: stochastic variational inference with NumPyro and optax.

The guide is a Gaussian over the unconstrained sites, measured in units of its starting scales so
that one step size suits every variable. Once it has settled, the draws get the full covariance
that is optimal for a Gaussian there (see `curvature`).

One compiled step serves throughout. The search for a start only reads its loss and gradient.
"""

from dataclasses import replace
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
from compare_ppl.inference.curvature import fit_entities, gaussian_draws
from compare_ppl.inference.noise import Noise
from compare_ppl.inference.plan import Gaussian, Plan
from compare_ppl.inference.posterior import Effort, Posterior, default_draws, thinning
from compare_ppl.inference.target import Compiled, Target
from compare_ppl.optimiser import minimise
from compare_ppl.progress import Advance

MOST_STEPS = 4000
_WINDOW, _SHORT_WINDOW = 40, 4
_LARGE = 100_000  # work, from which a step is too costly to climb with
_MOST_STRETCH = 16  # a scale 3,000 times the first, or as much smaller
_MOST_TURNS = 40
_ARRIVED = 0.1  # the longest move of a turn that ends the search, in standard deviations
_DRIFT = 0.04  # of the scores between two windows, in posterior standard deviations
_PAIRS_BUDGET = 30_000  # pairs times the cost of one
_MOST_PAIRS = 8  # of draws in one step, where they are cheap and the start is far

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


class _Climber:
    """Raises the bound of one plan's guide."""

    def __init__(self, plan: Plan, optimiser: Any, rng: np.random.Generator) -> None:
        self.plan, self.optimiser, self.rng = plan, optimiser or _ADAM, rng
        self.free, self.zeros = ~plan.settled(), np.zeros(plan.target.size, np.float32)
        # The scales' gradients are mostly noise, and so are those of what starts settled.
        pace = _Moves(np.where(self.free, 1, 0.03), np.where(self.free, 0.3, 0.03))
        self.pace = jax.device_put({k: v.astype("f4") for k, v in pace._asdict().items()})
        self.first = jax.device_put(_first_state(self.zeros, self.optimiser))
        self.noise = Noise(plan.target.size, plan.local())
        cheap = int(np.clip(_PAIRS_BUDGET // plan.cost, 1, _MOST_PAIRS))
        self.pairs = 1 if plan.close else 1 << cheap.bit_length() - 1

    def step(self, start: Gaussian, state: Any, noise: np.ndarray) -> tuple[Any, float]:
        state, loss = _step(
            self.plan.target,
            start,
            self.pace,
            state,
            noise,
            self.optimiser,
            hasty=self.plan.is_tiny,
        )
        return state, float(loss)

    def signs(self) -> np.ndarray:
        return self.noise.signs(self.pairs, self.rng)

    def slope(self, guide: Gaussian, noise: np.ndarray) -> tuple[float, _Moves]:
        """Minus the bound at a fixed draw, and its gradient."""
        (_, (_, links)), loss = self.step(guide, self.first, noise)
        return loss, _Moves(**jax.device_get(links[0].trace))

    def shifted(self, guide: Gaussian, shift: np.ndarray) -> Gaussian:
        return guide._replace(loc=guide.loc + guide.scale * shift.astype(np.float32))

    def climb(self, guide: Gaussian, signs: np.ndarray, **limits: Any) -> Gaussian:
        """Move the means by L-BFGS at fixed draws, in far fewer passes than Adam takes.

        Climbing to the mode instead would send a hierarchical prior into its funnel.
        """
        noise = jax.device_put(self.noise.mixed(signs))

        def loss(shift: np.ndarray) -> tuple[float, np.ndarray]:
            value, gradient = self.slope(self.shifted(guide, shift), noise)
            return value, gradient.shift * self.free

        return self.shifted(guide, minimise(loss, len(self.zeros), **limits)[0])

    def rescale(self, guide: Gaussian, probes: int) -> Gaussian:
        """Set each scale by the Hessian's diagonal, which the scales' gradient estimates."""
        noise = self.noise if self.plan.structure else replace(self.noise, mixing=None)
        slopes = [self.slope(guide, noise.mixed(self.signs())) for _ in range(probes)]
        bends = np.array([2 * found.stretch + 1 for loss, found in slopes if np.isfinite(loss)])
        if not len(bends):
            return guide._replace(scale=guide.scale / 4)
        bend = np.maximum(bends.mean(axis=0), np.sqrt(np.mean(bends**2, axis=0, dtype=float)) / 2)
        factor = np.where(self.free, np.clip(bend, 0.01, 1e4) ** -0.5, 1)
        if noise.mixing is not None:  # `fit_entities` sets those exactly
            factor[self.noise.local] = 1
        return guide._replace(scale=guide.scale * factor.astype(np.float32))

    def search(self, guide: Gaussian) -> Gaussian:
        """Come near the answer from anywhere, by turns of the spreads and the means.

        Such turns creep when they learn a hierarchical prior, so they have Nesterov's momentum.
        """
        evaluations, probes = (
            (20, 3) if self.plan.cost >= _LARGE else (100, max(8 // self.pairs, 2))
        )
        guide, signs = self.rescale(self.rescale(guide, 2), 2), self.signs()
        if not np.isfinite(self.slope(guide, 0 * signs)[0]):
            raise InputError("The model's density or its gradient is not finite where it starts.")
        speed, run = self.zeros, 0
        for turn in range(_MOST_TURNS):
            ahead = guide._replace(loc=guide.loc + run / (run + 3) * speed)
            if turn < 2 or turn % 4 == 0 or self.plan.structure is None:
                ahead = self.rescale(ahead, probes)
            steps = self.noise.mixed(signs[:2])
            ahead, self.noise = fit_entities(self.plan, ahead, self.noise, steps)
            flat = 0.02 if self.plan.structure else 0.002  # an unknown model may have long ridges
            found = self.climb(ahead, signs, evaluations=evaluations, flat=flat, gain=1e-8)
            pull, speed = (found.loc - ahead.loc) / found.scale, found.loc - guide.loc
            run = run + 1 if turn > 1 and pull @ (speed / found.scale) > 0 else 0
            guide = found
            if (np.abs(speed) < np.maximum(_ARRIVED * found.scale, 0.002)).all():
                break
        return guide

    def settle(
        self, start: Gaussian, window: int, most_steps: int, advance: Advance
    ) -> tuple[Gaussian, np.ndarray, bool]:
        """Take steps until the scores stop drifting and the bound stops rising."""
        watched = self.plan.target.places(["score"])
        watched = watched if watched.any() else self.free
        state, mean, on_device = self.first, _Moves(self.zeros, self.zeros), jax.device_put(start)
        bounds: list[np.ndarray] = []
        converged = False
        while not converged and len(bounds) * window < most_steps:
            total, losses = np.zeros((2, len(self.zeros)), np.float32), np.zeros(window)
            for number in range(window):
                noise = self.rng.standard_normal((self.pairs, len(self.zeros)), np.float32)
                state, losses[number] = self.step(on_device, state, self.noise.mixed(noise))
                total += [np.asarray(state[1][0][name]) for name in _Moves._fields]
            before, mean = mean, _Moves(*(total / window))
            bounds.append(-losses[np.isfinite(losses)])
            settled = np.sqrt(np.mean((mean.shift - before.shift)[watched] ** 2)) < _DRIFT
            converged = bool(len(bounds) > 1 and settled and not still_rising(bounds))
            advance(window)
        if not np.abs(mean.stretch).max() < _MOST_STRETCH:
            raise InputError("The fit diverged. Take smaller steps, or use the engine nuts.")
        return mean.applied(start), np.concatenate(bounds), converged

    def near_answer(self) -> Gaussian:
        start = self.plan.start()
        return start if self.plan.close else self.search(start)

    def run(self, most_steps: int, advance: Advance) -> tuple[Gaussian, np.ndarray, bool]:
        """The guide averaged over the last window, the bounds, and whether it converged."""
        start, window = self.near_answer(), max(_WINDOW // self.pairs, _WINDOW // 4)
        if self.plan.work >= _LARGE and self.free.all():
            if self.plan.close:
                start = self.climb(start, self.signs(), evaluations=60, flat=0.1, gain=1e-6)
            window = _SHORT_WINDOW
        return self.settle(start, window, most_steps, advance)


def still_rising(bounds: list[np.ndarray]) -> bool:
    """Whether the last window's bounds are clearly above those of the one before."""
    before, now = bounds[-2:]
    if not (len(before) and len(now)):
        return True
    error = np.sqrt(before.var() / len(before) + now.var() / len(now))
    return bool(now.mean() - before.mean() > max(2 * error, 1e-5 * abs(now.mean())))


def near_answer(plan: Plan, rng: np.random.Generator) -> Gaussian:
    """A rough mean and scale of every unconstrained number, for a sampler to start from."""
    return plan.start() if plan.close else _Climber(plan, None, rng).near_answer()


def fit(
    plan: Plan, effort: Effort, seed: int, advance: Advance, optimiser: Any = None
) -> Posterior:
    """Fit the guide, with an optax `optimiser` in place of Adam if given, and draw from it."""
    rng = np.random.default_rng(seed)
    climber = _Climber(plan, optimiser, rng)
    guide, bounds, converged = climber.run(effort.steps or MOST_STEPS, advance)
    noise = climber.noise.mixed(climber.signs())

    def rise(shift: np.ndarray) -> float:
        moved = climber.shifted(guide, shift)
        return climber.slope(moved, noise)[0] - climber.slope(guide, noise)[0]

    count = effort.draws or default_draws(int(np.sum(~plan.target.places(plan.wide))))
    stride = thinning(int(plan.target.places(plan.wide).sum()), count)
    draws = gaussian_draws(plan, guide, climber.noise, count, stride, rng, rise)
    return Posterior(draws, bounds[None], converged, stride)
