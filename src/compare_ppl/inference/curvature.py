"""Correlated draws around a guide, from the curvature of the log density.

The best Gaussian has the expected Hessian of minus the log density as its precision. That comes
from automatic differentiation, averaged over draws of the guide: at a single point the Hessian of
a hierarchical model is often indefinite. Everything here is in units of the guide's scales.

The unknowns are *local* to one entity, or *shared*. Where no observation ties two entities, the
Hessian is an arrow: small blocks on the diagonal, and a row and column for each shared unknown.
One Hessian-vector product then finds the same column of every block. With no structure known, all
are shared, and too many for a dense matrix are drawn by Lanczos's method.
"""

from collections.abc import Callable
from dataclasses import replace
from typing import NamedTuple

import jax
import numpy as np
from scipy import sparse

from compare_ppl.inference import linear
from compare_ppl.inference.noise import Noise
from compare_ppl.inference.plan import Gaussian, Plan
from compare_ppl.inference.target import Compiled, Target

_BATCH = 8  # vectors multiplied in one call
_AVERAGING_BUDGET = 10_000_000  # work times products, up to which more draws are averaged over
_MOST_PAIRS = 4

type _Multiply = Callable[[np.ndarray], np.ndarray]


class _Arrow(NamedTuple):
    blocks: np.ndarray  # [entity, local, local]
    edge: np.ndarray  # [entity × local, shared]
    corner: np.ndarray  # [shared, shared]


@Compiled
def _hessian_times(target: Target, point: jax.Array, vectors: jax.Array) -> jax.Array:
    return jax.lax.map(lambda v: jax.jvp(jax.grad(target.energy), (point,), (v,))[1], vectors)


def _some_steps(plan: Plan, noise: Noise, products: int, rng: np.random.Generator) -> np.ndarray:
    """As many steps from the mean, to average a Hessian over, as so many `products` can afford."""
    work = plan.cost + 2000
    pairs = int(np.clip(_AVERAGING_BUDGET // (work * products), 1, _MOST_PAIRS))
    return noise.mixed(noise.signs(1 << pairs.bit_length() - 1, rng))


def _expected_hessian(target: Target, plan: Plan, guide: Gaussian, steps: np.ndarray) -> _Multiply:
    """What multiplies up to `_BATCH` rows by the Hessian, averaged over `steps` either way."""
    steps = steps * ~target.places(plan.wide)
    points = guide.loc + guide.scale * np.concatenate([steps, -steps])

    def multiply(vectors: np.ndarray) -> np.ndarray:
        batch = np.zeros((_BATCH, target.size), np.float32)
        batch[: len(vectors)] = vectors * guide.scale
        images = [
            np.asarray(_hessian_times(target, point, batch, hasty=plan.is_tiny)) for point in points
        ]
        finite = [image for image in images if np.isfinite(image).all()] or images
        return guide.scale * np.mean(finite, axis=0)[: len(vectors)]

    return multiply


def _arrow(multiply: _Multiply, size: int, local: np.ndarray, shared: np.ndarray) -> _Arrow:
    """The Hessian over the places `local` ``[entity, k]`` and `shared` of a vector of `size`."""
    probes, k = [*local.T, *shared], local.shape[1]
    places = np.concatenate([local.ravel(), shared])
    columns = np.zeros((len(probes), len(places)), np.float32)
    for first in range(0, len(probes), _BATCH):
        vectors = np.zeros((len(probes[first : first + _BATCH]), size), np.float32)
        for vector, probe in zip(vectors, probes[first:], strict=False):
            vector[probe] = 1
        columns[first : first + _BATCH] = multiply(vectors)[:, places]
    blocks = columns[:k, : local.size].reshape(k, *local.shape).transpose(1, 0, 2).astype(float)
    return _Arrow(blocks, columns[k:, : local.size].T, columns[k:, local.size :].astype(float))


def _stacked_roots(plan: Plan, guide: Gaussian) -> sparse.csr_array | None:
    """The structure's roots as one matrix, with a column for each number of the vector."""
    if not (plan.structure and plan.structure.roots):
        return None
    target, scale = plan.target, guide.scale
    mean = target.constrain(target.split(guide.loc[None, None]), plan.wide)
    roots = plan.structure.roots({name: value[0, 0] for name, value in mean.items()})
    parts = []
    for root in roots:
        placed = []
        for latent in (one for one in target.latents if one.name in root):
            part = root[latent.name]
            columns = part.indices + latent.offset
            arrays = part.data * scale[columns], columns, part.indptr
            placed.append(sparse.csr_array(arrays, (part.shape[0], target.size)))
        parts.append(sum(placed[1:], placed[0]))
    return sparse.vstack(parts, format="csr")


def fit_entities(
    plan: Plan, guide: Gaussian, noise: Noise, steps: np.ndarray
) -> tuple[Gaussian, Noise]:
    """Give each entity's own unknowns the covariance that is best with all others held."""
    remainder = plan.structure.remainder if plan.structure else plan.target
    if remainder is None or noise.local.shape[1] < (1 if plan.structure else 2):
        return guide, noise
    local, scale = noise.local, guide.scale.copy()
    multiply = _expected_hessian(remainder, plan, guide, steps)
    blocks, diagonal = (
        _arrow(multiply, noise.size, local, local[:0, 0]).blocks,
        np.arange(local.shape[1]),
    )
    if (root := _stacked_roots(plan, guide)) is not None:
        blocks[:, diagonal, diagonal] += np.bincount(root.indices, root.data**2, noise.size)[local]
    if plan.structure is None:
        # Moving all entities together misses what ties them, but the guide's scales show it.
        blocks[:, diagonal, diagonal] = np.maximum(blocks[:, diagonal, diagonal], 0.75)
    if not np.isfinite(blocks).all():
        return guide, noise
    factor = np.clip(np.abs(blocks[:, diagonal, diagonal]), 0.01, None) ** -0.5
    values, axes = np.linalg.eigh(blocks * factor[:, None] * factor[..., None])
    spread = axes / np.sqrt(np.maximum(linear.positive(values), 1e-3))[:, None]
    scale[local] *= factor
    mixing = np.linalg.cholesky(spread @ spread.mT).astype(np.float32)
    return guide._replace(scale=scale), replace(noise, mixing=mixing)


def _given_shared(
    arrow: _Arrow, root: sparse.csr_array | None, draws: int, rng: np.random.Generator
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Eliminate the local unknowns. `root` has their columns, then the shared ones'.

    Returns their noise ``[local, draw]`` with the shared ones held, how they follow the shared
    ones ``[local, shared]``, and the precision that the shared ones are left with.
    """
    (blocks, edge, corner), (size, shared) = arrow, arrow.edge.shape
    values, axes = np.linalg.eigh((blocks + blocks.mT) / 2)
    strength = np.sqrt(linear.positive(values))[:, None, :]
    if root is None:
        spread = axes / strength
        noise = rng.standard_normal((*values.shape, draws), np.float32)
        follow = -spread @ (spread.mT @ edge.reshape(*values.shape, shared))
        follow, noise = follow.reshape(size, shared), spread.astype(np.float32) @ noise
        return noise.reshape(size, draws), follow, corner + edge.T @ follow
    root, beside = root[:, :size], root[:, size:]
    edge, corner = edge + (root.T @ beside).toarray(), corner + (beside.T @ beside).toarray()
    if blocks.any():
        order = np.arange(len(blocks) + 1)
        own = sparse.bsr_array(((axes * strength).mT.copy(), order[:-1], order), (size, size))
        root = sparse.vstack([root, own.tocsr()], format="csr")
    precision = (root.T @ root).tocsr()
    follow = -linear.solve(precision, edge, 1e-4) if shared else np.zeros(edge.shape)
    return linear.root_noise(root, precision, draws, rng), follow, corner + edge.T @ follow


def _share_of_step(rise: Callable[[np.ndarray], float], step: np.ndarray) -> float:
    """How much of `step`, one standard deviation by the curvature, the density itself allows."""
    for share in 0.5 ** np.arange(12):
        if rise(share * step) + rise(-share * step) < 8:  # a Gaussian has 1
            break
    return float(share)


def _unstructured(
    plan: Plan,
    guide: Gaussian,
    steps: np.ndarray,
    places: np.ndarray,
    draws: int,
    rng: np.random.Generator,
) -> np.ndarray:
    multiply = _expected_hessian(plan.target, plan, guide, steps)

    def within(vectors: np.ndarray) -> np.ndarray:
        whole = np.zeros((len(vectors), plan.target.size), np.float32)
        whole[:, places] = vectors
        return multiply(whole)[:, places]

    noise = rng.standard_normal((draws, len(places)), np.float32)
    for part in (slice(first, first + _BATCH) for first in range(0, draws, _BATCH)):
        noise[part] = linear.inverse_root_times(within, noise[part])
    return noise


def correlated_noise(
    plan: Plan,
    guide: Gaussian,
    own: Noise,
    draws: int,
    rng: np.random.Generator,
    rise: Callable[[np.ndarray], float] | None = None,
) -> tuple[np.ndarray, np.ndarray]:
    """Some places of the target's vector, and Gaussian noise ``[draw, place]`` for them.

    `rise` tells how far the expected energy rises when the guide's mean moves by a vector. It
    keeps a direction that is nearly flat at the mean from being drawn far too wide.
    """
    target, structure = plan.target, plan.structure
    local = own.local if structure else np.zeros((0, 0), int)
    shared = np.setdiff1d(np.flatnonzero(~target.places(plan.apart)), local)
    if structure is None and len(shared) > linear.DENSE_LIMIT:
        steps = _some_steps(plan, own, 50 * draws, rng)
        return shared, _unstructured(plan, guide, steps, shared, draws, rng)

    chosen, k = np.concatenate([local.ravel(), shared]), local.shape[1]
    if (remainder := structure.remainder if structure else target) is not None:
        steps = _some_steps(plan, own, k + len(shared), rng)
        multiply = _expected_hessian(remainder, plan, guide, steps)
        arrow = _arrow(multiply, target.size, local, shared)
    else:
        shapes = (0, k, k), (local.size, len(shared)), (len(shared),) * 2
        arrow = _Arrow(*map(np.zeros, shapes))
    if (root := _stacked_roots(plan, guide)) is not None:
        root = root[:, chosen]
    noise, follow, precision = _given_shared(arrow, root, draws, rng)

    values, axes = np.linalg.eigh((precision + precision.T) / 2)
    axes = axes / np.sqrt(linear.positive(values))
    for number in np.flatnonzero(values < 0.05)[:16]:
        step = np.zeros(target.size, np.float32)
        step[chosen] = np.concatenate([follow @ axes[:, number], axes[:, number]])
        if rise and np.abs(step * guide.scale).max() > 1:
            axes[:, number] *= _share_of_step(rise, step)
    common = (axes @ rng.standard_normal((len(shared), draws))).astype(np.float32)
    if len(shared):
        noise += follow.astype(np.float32) @ common
    return chosen, np.concatenate([noise, common], dtype=np.float32).T


def gaussian_draws(
    plan: Plan,
    guide: Gaussian,
    own: Noise,
    draws: int,
    stride: int,
    rng: np.random.Generator,
    rise: Callable[[np.ndarray], float] | None = None,
) -> dict[str, np.ndarray]:
    """One chain of every site, whose unconstrained mean is exactly the guide's.

    Wide sites get every `stride`-th draw only.
    """
    places, joint = correlated_noise(plan, guide, own, draws, rng, rise)
    column = np.full(plan.target.size, -1)
    column[places] = np.arange(len(places))
    sites = {}
    for latent in plan.target.latents:
        if (found := column[latent.place]).min(initial=0) >= 0:
            noise = joint[:, found]
        else:
            times = -(-draws // stride) if latent.name in plan.wide else draws
            noise = rng.standard_normal((times, len(found)), np.float32)
        noise -= noise.mean(axis=0)
        noise *= guide.scale[latent.place]
        noise += guide.loc[latent.place]
        sites[latent.name] = noise.reshape(1, len(noise), *latent.shape)
    return plan.finish(plan.target.constrain(sites, plan.wide))
