"""NumPyro's No-U-Turn sampler over any model, in several chains."""

import inspect
import os
import threading
from collections.abc import Callable, Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from itertools import islice
from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
from numpyro.infer.hmc import HMCState, hmc

from compare_ppl.arrays import Array, namespace, random_key
from compare_ppl.errors import InputError
from compare_ppl.inference.arrow import Arrow
from compare_ppl.inference.comparisons import precisions
from compare_ppl.inference.conditional import Conditionals
from compare_ppl.inference.linear import inverse_root
from compare_ppl.inference.plan import Plan
from compare_ppl.inference.posterior import Effort, Posterior, thinning
from compare_ppl.inference.svi import search
from compare_ppl.inference.target import Compiled, Target
from compare_ppl.modelling.cues import CueModel
from compare_ppl.modelling.term import Sites
from compare_ppl.progress import Advance
from compare_ppl.sparse import pad

WARMUP, DRAWS = 300, 1000
SCATTER = 1.5
"""Of the chains' first points, in units of the start's scales."""

_DEFAULTS = {"step_size": 0.1, "target_accept_prob": 0.85}
_NOT_OPTIONS = {"init_params", "num_warmup", "model_args", "model_kwargs", "rng_key"}
_NOT_OPTIONS |= {"num_steps", "trajectory_length", "inverse_mass_matrix"}

type Draws = Iterator[tuple[Sites, dict[str, np.ndarray]]]
"""An endless chain: each draw's unconstrained sites, and the sampler's statistics."""

type _Options = tuple[tuple[str, Any], ...]


class Frame(NamedTuple):
    """The coordinates in which a chain moves: from `loc`, in units of `scale`.

    Any `roots` first mix as many coordinates each, in turn. All are then put in `order`.
    """

    loc: Array
    scale: Array
    roots: tuple[Arrow, ...] = ()
    order: Array = None

    def point(self, units: Array) -> Array:
        if self.roots:
            xp, ends = namespace(units), np.cumsum([root.size for root in self.roots])
            *parts, rest = xp.split(units[:, None], ends)
            units = xp.concatenate([*map(Arrow.times, self.roots, parts), rest])[self.order, 0]
        return self.loc + self.scale * units


def _frame(plan: Plan, rng: np.random.Generator) -> Frame:
    """A built-in model's rough posterior, which shortens the trajectories.

    A user's model has only the guesses, and relies on the warm-up as in NumPyro itself.
    """
    guide, roots, places = plan.start(), [], np.zeros(0, int)
    if plan.is_known and not plan.is_plain:
        guide, mode = search(conditionals := Conditionals(plan, rng), guide)
        roots, places = [mode.fitted.root], conditionals.places
    if plan.comparisons is not None and isinstance(plan.comparisons.words, CueModel):
        precision = precisions(plan.corpus, plan.sites_at(guide.loc), ["words"])["words"]
        words = np.flatnonzero(plan.target.places(plan.wide))
        precision = pad(precision[:-1], len(words) // plan.corpus.aspects, precision[-1])
        roots.append(Arrow(inverse_root(precision, 0), np.zeros((len(words), 0)), np.eye(0)))
        places = np.append(places, words)
    guide.scale[places] = 1
    order = np.argsort(np.append(places, np.setdiff1d(np.arange(len(guide.loc)), places)))
    return Frame(*guide, jax.tree.map(np.float32, tuple(roots)), order)


def _kernel(
    target: Target, start: Frame, options: _Options, position: Any, key: Any
) -> tuple[HMCState, Any]:
    """NumPyro's sampler, moving in the frame `start`: its first state and its step."""
    begin, step = hmc(lambda units: target.energy(start.point(units)), algo="NUTS")
    return begin(position.astype(float), rng_key=key, **dict(options)), step


@partial(Compiled, static_argnames="options")
def _begin(target: Target, start: Frame, position: Any, key: Any, options: _Options) -> HMCState:
    return _kernel(target, start, options, position, key)[0]


@partial(jax.jit, static_argnames=("options", "changed"))
def _step(
    target: Target, start: Frame, state: HMCState, options: _Options, changed: bool
) -> HMCState:
    fresh, step = _kernel(target, start, options, state.z, state.rng_key)
    if changed:
        state = state._replace(potential_energy=fresh.potential_energy, z_grad=fresh.z_grad)
    return jax.tree.map(lambda value, like: jnp.asarray(value, like.dtype), step(state), state)


def check_options(options: Mapping[str, Any]) -> None:
    """Refuse what is not an option of NumPyro's NUTS that can be passed on."""
    known = sorted(inspect.signature(hmc(jnp.sum)[0]).parameters.keys() - _NOT_OPTIONS)
    for name, value in options.items():
        if name not in known:
            raise InputError(f"Unknown option of nuts {name!r}. Use any of {', '.join(known)}.")
        if not isinstance(value, bool | int | float | tuple | np.generic):
            raise InputError(f"The option {name} of nuts must be a number, True or False.")


class Chain:
    """One chain of NUTS, from a point scattered around `start`."""

    def __init__(
        self,
        target: Target,
        start: Frame,
        warmup: int,
        options: Mapping[str, Any],
        rng: np.random.Generator,
    ) -> None:
        self._target, self._start, self._on_device = target, start, jax.device_put(start)
        self._options = tuple(sorted({**_DEFAULTS, **options, "num_warmup": warmup}.items()))
        position = rng.uniform(-SCATTER, SCATTER, target.size).astype(np.float32)
        self._state = _begin(target, self._on_device, position, random_key(rng), self._options)

    def step(self, changed: Target | None = None) -> None:
        """Follow one trajectory, on the `changed` target if that is given."""
        target, anew = changed or self._target, changed is not None
        self._state = _step(target, self._on_device, self._state, self._options, anew)

    def read(self) -> tuple[np.ndarray, dict[str, np.ndarray]]:
        """Where it is in the target's vector, and the sampler's statistics."""
        state = self._state
        return self._start.point(np.asarray(state.z)), {
            "diverging": np.asarray(state.diverging),
            "energy": np.asarray(state.energy),
            "n_steps": np.asarray(state.num_steps),
            "lp": -np.asarray(state.potential_energy),
        }

    def draws(self) -> Draws:
        while True:
            self.step()
            vector, stats = self.read()
            yield self._target.split(vector), stats


def in_threads(
    chain: Callable[[np.random.Generator, threading.Event], dict[Any, list[np.ndarray]]],
    chains: int,
    seed: int,
) -> dict[Any, np.ndarray]:
    """Run `chain` side by side, and stack what each keeps. It must stop once the event is set."""
    cancelled = threading.Event()
    precision = bool(jax.enable_x64.value)  # a thread does not inherit a local setting

    def run(rng: np.random.Generator) -> dict[Any, np.ndarray]:
        with jax.enable_x64(precision):
            return {name: np.stack(values) for name, values in chain(rng, cancelled).items()}

    with ThreadPoolExecutor(min(chains, os.cpu_count() or 1)) as pool:
        try:
            found = list(pool.map(run, np.random.default_rng(seed).spawn(chains)))
        finally:
            cancelled.set()  # so that Ctrl-C does not wait for the chains
    return {name: np.stack([one[name] for one in found]) for name in found[0]}


def sample(
    plan: Plan,
    run: Callable[[np.random.Generator], Draws],
    effort: Effort,
    seed: int,
    advance: Advance,
    constrained: bool = False,
) -> Posterior:
    """Keep the draws after the warm-up of several `run`s, which may be `constrained` already."""
    warmup, count = effort.steps or WARMUP, effort.draws or DRAWS
    stride = thinning(int(plan.target.places(plan.wide).sum()) * effort.chains, count)

    def chain(rng: np.random.Generator, cancelled: threading.Event) -> dict[Any, list[np.ndarray]]:
        kept: dict[Any, list[np.ndarray]] = {}
        for draw, (sites, stats) in enumerate(islice(run(rng), warmup + count), -warmup):
            if cancelled.is_set():
                break
            advance(1)
            for is_site, values in enumerate((stats, sites) if draw >= 0 else ()):
                for name, value in values.items():
                    if not (is_site and name in plan.wide and draw % stride):
                        kept.setdefault((is_site, name), []).append(np.array(value))
        return kept

    found = in_threads(chain, effort.chains, seed)
    stats, draws = ({k: v for (kind, k), v in found.items() if kind == n} for n in range(2))
    draws = plan.unpadded(draws if constrained else plan.target.constrain(draws, plan.wide))
    return Posterior(draws, stats["lp"], True, stride, stats)


def fit(
    plan: Plan,
    effort: Effort,
    seed: int,
    advance: Advance,
    options: Mapping[str, Any] | None = None,
) -> Posterior:
    """Sample every variable by NUTS. `options` are NumPyro's, such as `target_accept_prob`."""
    start, warmup = _frame(plan, np.random.default_rng(seed)), effort.steps or WARMUP

    def run(rng: np.random.Generator) -> Draws:
        return Chain(plan.target, start, warmup, options or {}, rng).draws()

    return sample(plan, run, effort, seed, advance)
