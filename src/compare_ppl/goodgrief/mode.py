"""The posterior mode of a NumPyro model, by optax's L-BFGS.

A rater has up to millions of weights. The package's SciPy optimiser would keep their history in
double precision, which takes several times the memory and is slower.
"""

from collections.abc import Callable, Mapping
from functools import partial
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

type _Layout = tuple[tuple[str, tuple[int, ...]], ...]


def _unpack(layout: _Layout, flat: Any) -> dict[str, Any]:
    sites, start = {}, 0
    for name, shape in layout:
        stop = start + int(np.prod(shape))
        sites[name], start = flat[start:stop].reshape(shape), stop
    return sites


@partial(jax.jit, static_argnums=(0, 1))
def _loss_and_gradient(
    model: Callable[..., None], layout: _Layout, flat: jax.Array, units: dict, data: tuple
) -> tuple[jax.Array, jax.Array]:
    def loss(flat: jax.Array) -> jax.Array:
        sites = {name: units[name] * value for name, value in _unpack(layout, flat).items()}
        return -log_density(model, data, {}, sites)[0]

    with tracing_model():
        return jax.value_and_grad(loss)(flat)


@partial(jax.jit, donate_argnums=1)
def _direction(gradient: jax.Array, memory: Any, flat: jax.Array) -> tuple[jax.Array, Any]:
    return _LBFGS.update(gradient, memory, flat)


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
    layout = tuple((name, shape) for name, (shape, _) in sites.items())
    units = {name: np.float32(unit) for name, (_, unit) in sites.items()}
    data = jax.device_put(data)

    def evaluate(flat: np.ndarray) -> tuple[float, np.ndarray]:
        loss, gradient = _loss_and_gradient(model, layout, flat, units, data)
        return float(loss), np.asarray(gradient)

    flat = np.zeros(sum(int(np.prod(shape)) for _, shape in layout), np.float32)
    loss, gradient = evaluate(flat)
    memory, small_gains = _empty_memory(flat), 0
    for _ in range(steps):
        uphill, memory = _direction(gradient, memory, flat)
        step = -np.asarray(uphill)
        for _ in range(_HALVINGS):
            new_loss, new_gradient = evaluate(flat + step)
            if new_loss < loss + min(_SUFFICIENT_DECREASE * float(step @ gradient), 0):
                break
            step = step / 2
        else:
            break  # as low as float32 can tell
        small_gains = small_gains + 1 if loss - new_loss < tolerance else 0
        flat, loss, gradient = flat + step, new_loss, new_gradient
        if small_gains == 2:
            break
    return {name: units[name] * value for name, value in _unpack(layout, flat).items()}
