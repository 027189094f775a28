"""The posterior mode of a NumPyro model, by optax's L-BFGS.

A rater has up to millions of weights. The package's SciPy optimiser would keep their history in
double precision, which takes several times the memory and is slower.
"""

from collections.abc import Callable, Mapping
from functools import partial
from operator import mul
from typing import Any

import jax
import numpy as np
import optax
from numpyro.infer.util import log_density

from compare_ppl.arrays import tracing_model

_LBFGS = optax.scale_by_lbfgs(memory_size=6)
_empty_memory = jax.jit(_LBFGS.init)
_HALVINGS = 12
_SUFFICIENT_DECREASE = 1e-4  # Armijo's constant

type Sites = dict[str, Any]


@partial(jax.jit, static_argnums=0)
def _loss_and_gradient(
    model: Callable[..., None], point: Sites, units: Sites, data: tuple
) -> tuple[jax.Array, Sites]:
    def loss(point: Sites) -> jax.Array:
        return -log_density(model, data, {}, jax.tree.map(mul, units, point))[0]

    with tracing_model():
        return jax.value_and_grad(loss)(point)


@partial(jax.jit, donate_argnums=1)
def _direction(gradient: Sites, memory: Any, point: Sites) -> tuple[Sites, jax.Array, Any]:
    uphill, memory = _LBFGS.update(gradient, memory, point)
    return uphill, optax.tree.vdot(uphill, gradient), memory


def find_mode(
    model: Callable[..., None],
    data: tuple,
    sites: Mapping[str, tuple[tuple[int, ...], float]],
    *,
    tolerance: float,
    steps: int = 200,
) -> dict[str, np.ndarray]:
    """The most probable values of the unconstrained `sites` of ``model(*data)``, sought from 0.

    `sites` gives each one's shape and its unit, a rough posterior standard deviation: L-BFGS is
    quick when all coordinates are about equally stiff. The search ends when two steps in a row
    gain less than `tolerance` in log density. The line search runs in Python, so that the model
    is compiled once and Ctrl-C is heard.
    """
    point: Sites = {name: np.zeros(shape, np.float32) for name, (shape, _) in sites.items()}
    units = {name: np.float32(unit) for name, (_, unit) in sites.items()}
    data = jax.device_put(data)
    loss, gradient = _loss_and_gradient(model, point, units, data)
    memory, small_gains = _empty_memory(point), 0
    for _ in range(steps):
        uphill, slope, memory = _direction(gradient, memory, point)
        for size in (0.5**halvings for halvings in range(_HALVINGS)):
            trial = {name: point[name] - size * np.asarray(uphill[name]) for name in point}
            new_loss, gradient = _loss_and_gradient(model, trial, units, data)
            gain = float(loss) - float(new_loss)
            if gain > max(_SUFFICIENT_DECREASE * size * float(slope), 0):
                break
        else:
            break  # as low as float32 can tell
        point, loss, small_gains = trial, new_loss, (small_gains + 1) * (gain < tolerance)
        if small_gains == 2:
            break
    return jax.tree.map(mul, units, point)
