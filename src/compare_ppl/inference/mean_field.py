"""NumPyro's SVI with a guide of independent Gaussians, from a start near the answer.

The guide is measured in units of its starting scales, so that one step size suits every variable.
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
from compare_ppl.inference.plan import LARGE, Gaussian, Plan
from compare_ppl.inference.target import Compiled, Target
from compare_ppl.progress import Advance

_WINDOW, _SHORT_WINDOW = 40, 4
_MOST_STRETCH = 16  # a scale 3,000 times the first, or as much smaller
_DRIFT = 0.04  # of the scores between two windows, in posterior standard deviations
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
    """The bound at a draw and at its mirror image, which cancels most noise in the means."""

    def __init__(self, target: Target, noise: jax.Array) -> None:
        super().__init__()
        self.target, self.noise = target, noise

    def loss_with_mutable_state(
        self, rng_key: Any, param_map: Any, model: Any, guide: Any, *args: Any, **kwargs: Any
    ) -> Any:
        normal = numpyro.handlers.substitute(guide, param_map)(*args)
        points = normal.loc + normal.scale * jnp.stack([self.noise, -self.noise])
        # Differentiating through the loop instead would double the code to compile.
        held = jax.lax.stop_gradient(points)
        energy, slope = jax.lax.map(jax.value_and_grad(self.target.energy), held)
        loss = jnp.mean(energy + jnp.sum(slope * (points - held), axis=1)) - normal.entropy().sum()
        return {"loss": loss, "mutable_state": None}


def _chained(optimiser: Any, pace: Any) -> Any:
    """`optimiser`, slowed to `pace`."""
    slowed = optax.stateless(lambda steps, _: jax.tree.map(jnp.multiply, steps, pace))
    return numpyro.optim.optax_to_numpyro(optax.chain(optimiser, slowed))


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


def fit(
    plan: Plan,
    start: Gaussian,
    optimiser: Any,
    most_steps: int,
    rng: np.random.Generator,
    advance: Advance,
) -> tuple[Gaussian, np.ndarray, bool]:
    """Take steps until the scores stop drifting and the bound stops rising.

    The hyperparameters are held. Returns the guide averaged over the last window, the bounds, and
    whether it converged.
    """
    target, optimiser, zeros = plan.target, optimiser or _ADAM, np.zeros_like(start.loc)
    moves = ~target.places(plan.hyperparameters)
    free = moves & ~plan.settled()
    # The scales' gradients are mostly noise, and so are those of what starts settled.
    paces = _Moves(np.where(free, 1, 0.03), np.where(free, 0.3, 0.03))._asdict()
    pace = {name: (each * moves).astype("f4") for name, each in paces.items()}
    given = jax.device_put((target, start, pace))
    # Much data leaves little between the mode, where this starts, and the mean.
    is_large = plan.work >= (LARGE if plan.is_plain else LARGE / 5) and not plan.settled().any()
    window = _SHORT_WINDOW if is_large else _WINDOW
    optimise = max(plan.work, target.size) > (LARGE if is_large else _MOST_TO_COMPILE_QUICKLY)
    watched = target.places(["score"]) if target.places(["score"]).any() else moves

    state, mean = jax.device_put(_first_state(zeros, optimiser)), _Moves(zeros, zeros)
    bounds: list[np.ndarray] = []
    converged = False
    while not converged and len(bounds) * window < most_steps:
        total, losses = np.zeros((2, target.size), np.float32), np.zeros(window)
        for number in range(window):
            noise = rng.standard_normal(target.size, np.float32) * moves
            state, losses[number] = _step(*given, state, noise, optimiser, optimise=optimise)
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
