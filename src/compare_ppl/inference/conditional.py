"""The Gaussian that best fits the posterior, with the hyperparameters held at given values.

Its mean is where the expected gradient of the energy (minus the log density) is zero, and its
precision is the expected Hessian. Both come from gradients at one fixed set of draws, whose second
moments are exact. So one step finds a Gaussian posterior exactly, however the model is
parametrised, and a few steps find one that is nearly so.

The unknowns are *local* to one entity, or *shared*. Where no observation ties two entities, one
draw probes every entity at once, and the number of draws does not grow with the entities.
Comparisons do tie them, and are costly, so they enter as a quadratic: see `Ties`.
"""

import math
from typing import NamedTuple, Self

import jax
import numpy as np
from scipy import sparse

from compare_ppl.inference import comparisons
from compare_ppl.inference.arrow import Arrow
from compare_ppl.inference.linear import AT_ONCE, Multiply, multiply_by_inverse_root
from compare_ppl.inference.plan import Gaussian, Plan
from compare_ppl.inference.target import Compiled, Target
from compare_ppl.modelling.term import Sites
from compare_ppl.optimiser import conjugate_gradients

_MOST_STEPS = 30
_BATCH_WORK = 200_000  # the cost of the gradients that one call takes
_MOST_TO_COMPILE_QUICKLY = 100_000  # the cost of a step
_LEAST_PAIRS, _LEAST_PAIRS_IF_GUESSED = 8, 64
_PAIRS_FOR_TIES = 2
_SIGNS = np.array([-1, 1], np.int8)


@Compiled
def _gradients(target: Target, points: jax.Array) -> tuple[jax.Array, jax.Array]:
    return jax.vmap(jax.value_and_grad(target.energy))(points)


class Conditional(NamedTuple):
    """A Gaussian, and what it shows of the hyperparameters at which it was fitted.

    Attributes:
        root: of the covariance.
        energy: minus the evidence lower bound, which is minus the log posterior density of `hyper`.
        slope: its gradient.
    """

    hyper: np.ndarray
    mean: np.ndarray
    root: Arrow
    energy: float = np.inf
    slope: np.ndarray = np.zeros(0)

    def halfway_to(self, other: Self) -> Self:
        root = Arrow(*((mine + its) / 2 for mine, its in zip(self.root, other.root, strict=True)))
        return self._replace(mean=(self.mean + other.mean) / 2, root=root)


class Ties(NamedTuple):
    """The comparisons' energy near `centre`: their true gradient, and their Fisher information.

    That is the sum of `within`, which ties no entity to anything else, and `between`.
    """

    centre: np.ndarray
    gradient: np.ndarray
    within: sparse.csr_array
    between: sparse.csr_array

    def at(self, mean: np.ndarray) -> tuple[float, np.ndarray]:
        shift = mean - self.centre
        pull = self.within @ shift + self.between @ shift
        return float(shift @ (self.gradient + pull / 2)), self.gradient + pull


def _orthogonal(rows: int, count: int, rng: np.random.Generator) -> np.ndarray:
    """`rows` rows of `count` numbers, with second moments exactly those of standard normals."""
    return np.linalg.qr(rng.standard_normal((count, rows)))[0].T.astype("f4") * count**0.5


class Conditionals:
    """Fits the Gaussians of one plan. The sites that the plan keeps apart stay at their means.

    Attributes:
        places: those of the Gaussian's unknowns in the target's vector, in an `Arrow`'s order.
        hyper: those of the hyperparameters.
    """

    def __init__(self, plan: Plan, rng: np.random.Generator) -> None:
        target, self.plan, self.local = plan.target, plan, plan.local()
        self.hyper = np.flatnonzero(target.places(plan.hyperparameters))
        fitted = np.flatnonzero(~target.places(plan.apart | plan.hyperparameters))
        self.places = np.concatenate([self.local.ravel(), np.setdiff1d(fitted, self.local)])
        self._order = np.argsort(np.concatenate([self.places, self.hyper]))
        self._ties: Ties | None = None
        self._remainder, work = plan.remainder, plan.remainder_work
        self._signs = rng.choice(_SIGNS, (_PAIRS_FOR_TIES, target.size))

        (entities, k), shared = self.local.shape, len(fitted) - self.local.size
        # Ties that a guessed structure misses cancel, since entities get different draws.
        self._is_guess = not plan.is_known and entities > 0
        half = -(-max(shared, 2 * k, _LEAST_PAIRS_IF_GUESSED * self._is_guess, _LEAST_PAIRS) // 2)
        dealt = rng.permuted(np.tile(np.arange(half), (entities, 1)), axis=1)[:, :k]
        own = _orthogonal(half, half, rng)[dealt.ravel()] * rng.choice(_SIGNS, (dealt.size, 1))
        self._own, self._shared = np.hstack([own, -own]), _orthogonal(shared, 2 * half, rng)
        self.cost = 4 * half * (work + len(fitted))
        """Roughly how many numbers one step goes through."""
        most = np.clip(_BATCH_WORK * 4 * half // self.cost, 1, 4 if self._is_guess else 64)
        self._batch = math.ceil(4 * half / math.ceil(4 * half / most))  # so that none is half empty

    def start(self, guide: Gaussian) -> Conditional:
        shared = self.places[self.local.size :]
        root = Arrow.diagonal(guide.scale[self.local], guide.scale[shared])
        return Conditional(guide.loc[self.hyper], guide.loc[self.places], root)

    def centre_on(self, guide: Gaussian) -> None:
        """Take the sites that are kept apart, and the ties, from `guide`."""
        plan, sites = self.plan, self.plan.target.split(guide.loc)
        held = jax.device_put({name: sites[name] for name in plan.apart})
        self._target = self._remainder.holding(held)
        if (term := plan.comparisons) is None:
            return
        gradient = np.zeros_like(guide.loc)
        for step in guide.scale * np.concatenate([self._signs, -self._signs]):
            found = comparisons.gradient(term, plan.sites_at(guide.loc + step), ["score"])[1]
            for name, slope in found.items():
                plan.target.split(gradient)[name] -= slope / (2 * _PAIRS_FOR_TIES)
        roots = term.fisher_root(plan.sites_at(guide.loc))
        blank = {one.name: sparse.csr_array((term.rows, one.size)) for one in plan.target.latents}
        root = sparse.hstack(list((blank | roots).values()), format="csr")[:, self.places]
        information = root.T @ root
        # The sensitivity multiplies the doubt in the scores too, which holds it where they are 0.
        score, scaling = (plan.target.places([k])[self.places] for k in ("score", "sensitivity"))
        doubt = (score * information.diagonal()) @ guide.scale[self.places] ** 2
        information = (information + sparse.diags_array(2 * doubt * scaling)).tocsr().astype("f4")
        owner = np.full(len(self.places), -1)
        owner[: self.local.size] = np.arange(len(self.local)).repeat(self.local.shape[1])
        within = information.copy()
        within.data *= owner[within.indices] == owner.repeat(np.diff(within.indptr))
        within.eliminate_zeros()
        centre = guide.loc[self.places]
        self._ties = Ties(centre, gradient[self.places], within, information - within)

    def gradients(self, points: np.ndarray, hyper: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The energy without the ties at each column, and its gradient: that of `hyper` last."""
        count = max(points.shape[1], hyper.shape[1])
        rows = np.empty((count + -count % self._batch, len(self._order)), np.float32)
        rows[:count, : len(points)], rows[:count, len(points) :] = points.T, hyper.T
        rows[count:] = rows[0]
        found = [
            _gradients(self._target, batch, optimise=self.cost > _MOST_TO_COMPILE_QUICKLY)
            for batch in np.split(rows[:, self._order], len(rows) // self._batch)
        ]
        energy, rows[:, self._order] = map(np.concatenate, zip(*jax.device_get(found), strict=True))
        return energy[:count].astype(float), rows[:count].T

    def sites(self, unknowns: np.ndarray, hyper: np.ndarray) -> Sites:
        """One chain of each site, from draws that are the columns of these two."""
        found = {}
        for one in self._target.latents:
            rows, is_hyper = self._order[one.place], one.name in self.plan.hyperparameters
            columns = hyper[rows - len(unknowns)] if is_hyper else unknowns[rows]
            found[one.name] = columns.T.reshape(1, -1, *one.shape)
        return found

    def some_draw(self, fitted: Conditional) -> np.ndarray:
        noise = np.concatenate([self._own[:, :1], self._shared[:, :1]])
        return fitted.mean[:, None] + fitted.root.times(noise)

    def _precision(self, at: Conditional) -> Multiply | None:
        """The whole precision in the units of the root, unless that root misses no ties."""
        root, ties = at.root, self._ties

        def by_differences(columns: np.ndarray) -> np.ndarray:
            reach = 0.2 / np.maximum(np.abs(columns).max(axis=0), 1e-9)
            steps = root.times(np.hstack([reach * columns, -reach * columns]))
            gradients = self.gradients(at.mean[:, None] + steps, at.hyper[:, None])[1]
            plus, minus = np.split(gradients[: root.size], 2, axis=1)
            bent = (plus - minus) / (2 * reach)
            if ties is not None:
                bent += (ties.within + ties.between) @ root.times(columns)
            return root.transposed_times(bent)

        if self._is_guess:
            return by_differences
        if ties is None or not ties.between.nnz:
            return None
        return lambda some: some + root.transposed_times(ties.between @ root.times(some))

    @np.errstate(invalid="ignore", over="ignore")  # `_step` turns back from what is not finite
    def _probe(self, now: Conditional) -> tuple[float, np.ndarray, np.ndarray, np.ndarray]:
        """The mean energy and gradient at the draws; the gradient's regression on their noise.

        The last two are each entity's on its own noise, and every unknown's on the shared noise.
        A pair of draws has the same own noise, and opposite shared noise.
        """
        size, local, pairs = len(self.places), self.local.size, self._own.shape[1]
        energy, mean = 0.0, np.zeros(len(self._order))
        blocks, edge = np.zeros_like(now.root.blocks), np.zeros((size, len(self._shared)), "f4")
        for part in np.array_split(np.arange(pairs), min(-(-size * pairs // AT_ONCE), pairs)):
            own, shared = self._own[:, part], self._shared[:, part]
            steps = now.root.times(np.block([[own, own], [shared, -shared]]))
            energies, gradients = self.gradients(now.mean[:, None] + steps, now.hyper[:, None])
            energy += energies.sum()
            if self._ties is not None:
                gradients[:size] += (bends := self._ties.within @ steps)
                energy += float(np.vdot(bends, steps)) / 2
            (plus, minus), by_entity = (
                np.split(gradients, 2, axis=1),
                (*self.local.shape, len(part)),
            )
            mean += (even := plus + minus).sum(axis=1, dtype=float)
            blocks += even[:local].reshape(by_entity) @ own.reshape(by_entity).mT
            edge += (plus - minus)[:size] @ shared.T
        return energy / (2 * pairs), mean / (2 * pairs), blocks / (2 * pairs), edge / (2 * pairs)

    def _step(self, now: Conditional) -> tuple[Conditional, Conditional, float]:
        """`now` with its energy; the Gaussian that a Newton step leads to; and the gain in that."""
        root, size, (energy, gradient, blocks, edge) = now.root, len(self.places), self._probe(now)
        energy, (gradient, slope) = energy - root.log_determinant(), np.split(gradient, [size])
        if self._ties is not None:
            height, pull = self._ties.at(now.mean)
            energy, gradient = energy + height, gradient + pull
        if not np.isfinite(energy + gradient.sum() + slope.sum()):
            return now._replace(energy=np.inf, slope=np.zeros(len(slope))), now, np.inf

        # The regression is the Hessian, which this puts in the units of `root`.
        edge, corner = np.split(root.transposed_times(edge), [self.local.size])
        change = Arrow.whitening(root.blocks.mT @ blocks, edge, corner)
        root = root.after(change)
        pull = root.transposed_times(gradient[:, None].astype(np.float32))
        move = pull
        if (precision := self._precision(now._replace(root=root))) is not None:
            move = conjugate_gradients(precision, np.ones(size), pull, 0.02, 50)
        gain = float(np.vdot(pull, move)) / 2 + change.distance_from_identity()
        mean = now.mean - root.times(move)[:, 0]
        after = Conditional(now.hyper, mean, root, energy - gain, slope)
        return now._replace(energy=energy, slope=slope), after, gain

    def fit(self, start: Conditional, hyper: np.ndarray, for_slope: bool = True) -> Conditional:
        """Step from `start` until the bound is near its best; very near, `for_slope`.

        The energy is infinite if the density is not finite there.
        """
        tolerance = (0.002 if for_slope else 0.2) * (1 + len(self.places) / 100)
        best, trial, gain = self._step(start._replace(hyper=hyper))
        if np.isinf(gain) or (gain < 10 * tolerance and not for_slope):
            return trial if gain < np.inf else best
        for _ in range(_MOST_STEPS):
            measured, after, gain = self._step(trial)
            if measured.energy > best.energy + 1 + tolerance + 1e-6 * abs(best.energy):
                trial = best.halfway_to(trial)
            elif gain < tolerance:
                return after
            else:
                best, trial = measured, after
        return best

    def noise(self, fitted: Conditional, draws: int, rng: np.random.Generator) -> np.ndarray:
        """``[unknown, draw]`` for the root to multiply, with the correlations that it lacks."""
        noise = rng.standard_normal((len(self.places), draws), np.float32)
        if (precision := self._precision(fitted)) is not None:
            multiply_by_inverse_root(precision, noise, 1e-3 if self._is_guess else 1e-7)
        noise -= noise.mean(axis=1, keepdims=True)
        return noise
