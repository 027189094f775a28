"""The posterior of the hyperparameters, with every other unknown integrated out.

A spread and the effects that it governs make a funnel, which no one Gaussian fits. Given the
spread, though, the effects are close to Gaussian, and the bound of that fit is the spread's own
density. So the posterior is a mixture of Gaussians, one for each draw of the hyperparameters.
This is the idea of INLA (Rue, Martino and Chopin 2009).
"""

from typing import NamedTuple

import numpy as np
from scipy.special import ndtri

from compare_ppl.errors import InputError
from compare_ppl.inference.conditional import Conditional, Conditionals
from compare_ppl.inference.linear import AT_ONCE, inverse_root
from compare_ppl.modelling.term import Sites
from compare_ppl.optimiser import minimise
from compare_ppl.progress import Advance

_MOST_UNIT = 0.7  # for a bounded site, whose unconstrained form is like a logarithm
_FEW = 8  # hyperparameters, up to which each one's density is followed closely
_MOST_KNOTS = 12
_FEWEST_COMPONENTS, _MOST_COMPONENTS, _COMPONENTS_WORK = 32, 128, 1_000_000


class Mode(NamedTuple):
    """The Gaussian at the most likely hyperparameters.

    Attributes:
        unit: each one's standard deviation if all else were known, which is too small.
        bounds: the bound at each value that was tried.
    """

    fitted: Conditional
    unit: np.ndarray
    bounds: list[float]
    converged: bool


def _units(conditionals: Conditionals, fitted: Conditional, unit: np.ndarray) -> np.ndarray:
    target, point = conditionals.plan.target, conditionals.some_draw(fitted)
    is_real = target.places([one.name for one in target.latents if one.support == "real"])
    for _ in range(2):
        hyper = fitted.hyper[:, None] + np.hstack([np.diag(unit), -np.diag(unit)])
        plus, minus = np.split(conditionals.gradients(point, hyper)[1][len(point) :], 2, axis=1)
        bend = np.nan_to_num(np.abs(np.diag(plus - minus)) * unit / 2, nan=100)
        unit = unit / np.sqrt(np.clip(bend, 0.01, 1e4))
        unit = np.where(is_real[conditionals.hyper], unit, np.minimum(unit, _MOST_UNIT))
    return unit


def most_likely(
    conditionals: Conditionals, start: Conditional, unit: np.ndarray, steps: int, advance: Advance
) -> Mode:
    """Climb by L-BFGS, in at most about so many `steps`. With none, they stay as they start."""
    best = first = conditionals.fit(start, start.hyper, for_slope=bool(steps))
    if np.isinf(first.energy):
        raise InputError("The model's density or its gradient is not finite where it starts.")
    if not (steps and len(unit)):
        return Mode(first, unit, [-first.energy], True)
    unit, bounds = _units(conditionals, first, unit), []

    def loss(shift: np.ndarray) -> tuple[float, np.ndarray]:
        nonlocal best
        hyper = first.hyper + unit * shift
        found = conditionals.fit(best, hyper) if shift.any() else first
        best = min(best, found, key=lambda one: one.energy)
        bounds.append(-best.energy)
        advance(1)
        return found.energy - first.energy, unit * found.slope

    flat = 0.1 if conditionals.plan.is_known else 0.02
    converged = minimise(loss, len(unit), evaluations=steps, flat=flat)[1]
    return Mode(best, unit, bounds, converged)


def _quantiles(places: np.ndarray, slopes: np.ndarray, shares: np.ndarray) -> np.ndarray:
    """Of the density whose energy has these `slopes`, which change evenly between `places`."""
    order, grid = np.argsort(places), np.linspace(places.min(), places.max(), 2000)
    energy = np.cumsum(np.interp(grid, places[order], slopes[order])) * (grid[1] - grid[0])
    below = np.cumsum(np.exp(energy.min() - energy))
    return np.interp(shares * below[-1], below, grid)


def _walk(
    conditionals: Conditionals, mode: Conditional, axes: np.ndarray, unit: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Follow some hyperparameters out from the `mode`, each in the direction of its `unit`.

    Returns each one's distance and every one's slope, step by step. The others are held.
    """
    # In standard deviations: the first step, by `unit`; later steps; and how far out to go.
    first, reach, depth = (0.8, 0.8, 3.0) if len(mode.hyper) <= _FEW else (2.5, 1.5, 1.4)
    side, step = np.sign(unit), np.minimum(first * np.abs(unit), np.maximum(np.abs(unit), 0.8))
    path, rise, bend = [mode], np.zeros(len(axes)), np.zeros(len(axes))
    while len(path) <= _MOST_KNOTS and (going := rise < depth**2 / 2).any():
        hyper = path[-1].hyper.copy()
        hyper[axes] += going * side * step
        if np.isinf((found := conditionals.fit(path[-1], hyper)).energy):
            break
        before, now = side * path[-1].slope[axes], side * found.slope[axes]
        rise += going * step * (before + now) / 2
        bend = np.where(going, np.maximum(now - before, 0) / step, bend)
        step = reach / np.sqrt(np.maximum(bend, (reach / step / 2) ** 2))
        path.append(found)
    if len(path) == 1:
        raise InputError("The model's density is not finite near its most likely values.")
    places = np.array([one.hyper[axes] - mode.hyper[axes] for one in path])
    slopes = np.array([one.slope for one in (*path, path[-1])])
    # Beyond the last step, the density is taken to go on as it ends.
    length = np.abs(places[-1])
    slopes[-1, axes] = side * (
        np.maximum(side * slopes[-1, axes], rise / length) + 2 * length * bend
    )
    return np.vstack([places, 3 * places[-1]]), slopes


def _groups(conditionals: Conditionals) -> list[np.ndarray]:
    """The hyperparameters that are followed together.

    Where there are many, the numbers of one site, such as each aspect's spread, are taken to be
    independent. One walk then serves them all.
    """
    count, plan = len(conditionals.hyper), conditionals.plan
    sizes = [one.size for one in plan.target.latents if one.name in plan.hyperparameters]
    return np.split(np.arange(count), count if count <= _FEW else np.cumsum(sizes)[:-1])


def _dealt(size: int, count: int, rng: np.random.Generator) -> np.ndarray:
    """`size` orders of `count` things, as nearly uncorrelated as orders can be."""
    noise = rng.standard_normal((count, size))
    if size < count:
        noise = np.linalg.qr(noise - noise.mean(axis=0))[0]
    return noise.argsort(axis=0).argsort(axis=0).T


def _components(
    conditionals: Conditionals, mode: Mode, rng: np.random.Generator, advance: Advance
) -> list[Conditional]:
    """The Gaussians at evenly spread draws of the hyperparameters."""
    centre, size = mode.fitted, len(mode.unit)
    count = int(
        np.clip(_COMPONENTS_WORK // conditionals.cost, _FEWEST_COMPONENTS, _MOST_COMPONENTS)
    )
    shares, unit = (np.arange(count) + 0.5) / count, _units(conditionals, centre, mode.unit)
    quantiles, hessian = np.zeros((size, count)), np.zeros((size, size))
    for axes in _groups(conditionals):
        # Turning every other one round cancels most of what they do to each other.
        out = unit[axes] * (-1) ** np.arange(len(axes))
        walks = _walk(conditionals, centre, axes, out), _walk(conditionals, centre, axes, -out)
        places, slopes = map(np.vstack, zip(*walks, strict=True))
        for axis, own in zip(axes, places.T, strict=True):
            quantiles[axis] = _quantiles(own, slopes[:, axis], shares)
        if size <= _FEW:
            width, change = (there[1] - back[1] for there, back in zip(*walks, strict=True))
            hessian[axes] = change / width
    if size <= _FEW:  # they are correlated as the Hessian says
        alone = np.abs(np.diag(hessian)) ** -0.5
        mixing = inverse_root(alone * hessian * alone[:, None], 1e-3) * alone[:, None] / alone
    else:
        mixing = np.eye(size)
    found = []
    for shift in (mixing @ np.take_along_axis(quantiles, _dealt(size, count, rng), axis=1)).T:
        found.append(conditionals.fit(centre, centre.hyper + shift, for_slope=False))
        advance(1)
    # Two spreads can each be small, and yet not both. Such draws have next to no density.
    limit = centre.energy + (np.sqrt(size) - ndtri(0.001)) ** 2 / 2
    return [one for one in found if one.energy < limit] or [centre]


def mixture_draws(
    conditionals: Conditionals, mode: Mode, draws: int, rng: np.random.Generator, advance: Advance
) -> Sites:
    """One chain of the Gaussians' unknowns and the hyperparameters, unconstrained.

    Where a built-in model has many entities, they pin the hyperparameters down, and one Gaussian
    serves. The hyperparameters then get the narrow spread of their `unit`.
    """
    noise, is_mixture = conditionals.noise(mode.fitted, draws, rng), conditionals.plan.is_mixture
    components = [mode.fitted] * -(-noise.size // AT_ONCE)  # in parts, to spare memory
    if is_mixture:
        components = _components(conditionals, mode, rng, advance)
    hyper = np.zeros((len(mode.unit), draws), np.float32)
    chosen = rng.permutation(draws) * len(components) // draws
    for number, one in enumerate(components):
        own = chosen == number
        noise[:, own] = one.mean[:, None] + one.root.times(noise[:, own])
        hyper[:, own] = one.hyper[:, None]
    if not is_mixture:
        hyper += mode.unit[:, None] * rng.standard_normal(hyper.shape)
    return conditionals.sites(noise, hyper)
