"""Any NumPyro model as a density over one vector of unconstrained numbers."""

import math
from collections.abc import Callable, Collection
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any, Literal, NamedTuple, Self

import jax
import jax.numpy as jnp
import numpy as np
from numpyro import handlers
from numpyro.distributions import transforms
from numpyro.distributions.transforms import biject_to
from numpyro.infer.util import potential_energy
from numpyro.primitives import Messenger
from scipy.special import expit

from compare_ppl.arrays import Array, tracing_model
from compare_ppl.errors import InputError
from compare_ppl.inference.linear import AT_ONCE
from compare_ppl.modelling.term import STATIC, Sites

type Model = Callable[[Any], Any]

_BATCH = 100  # draws constrained at once
_SUPPORTS: dict[type, Any] = {
    transforms.IdentityTransform: "real",
    transforms.ExpTransform: "positive",
    transforms.StickBreakingTransform: "simplex",
}


def shares_from_logits(logits: np.ndarray) -> np.ndarray:
    """NumPyro's stick-breaking transform, over the last axis."""
    taken = expit(logits - np.log(np.arange(logits.shape[-1], 0, -1))).astype(np.float32)
    ones = np.ones((*logits.shape[:-1], 1), np.float32)
    left = np.concatenate([ones, np.cumprod(1 - taken, axis=-1)], axis=-1)
    return np.concatenate([taken, ones], axis=-1) * left


class Compiled:
    """A jitted function. Without `optimise` it compiles in half the time, and runs slower."""

    def __init__(self, function: Callable[..., Any], **options: Any) -> None:
        self._optimised = jax.jit(function, **options)
        unoptimised = {"xla_backend_optimization_level": 0}
        self._unoptimised = jax.jit(function, compiler_options=unoptimised, **options)

    def __call__(self, *arguments: Any, optimise: bool = False) -> Any:
        return (self._optimised if optimise else self._unoptimised)(*arguments)


class Latent(NamedTuple):
    """A continuous site, and its place in the vector."""

    name: str
    shape: tuple[int, ...]  # unconstrained
    offset: int
    support: Literal["real", "positive", "simplex", "bounded"]
    by_entity: bool  # whether its first axis is the plate "entity"

    @property
    def size(self) -> int:
        return math.prod(self.shape)

    @property
    def place(self) -> slice:
        return slice(self.offset, self.offset + self.size)


def is_latent(site: dict[str, Any]) -> bool:
    """Whether a site of a trace is continuous and unobserved."""
    sampled = site["type"] == "sample" and not site["is_observed"]
    return sampled and not site["fn"].support.is_discrete


def trace_at(model: Model, data: Any, position: Sites, values: Sites | None = None) -> Any:
    """The trace with the continuous sites at `values`, else at `position`, else at its zero."""

    def choose(site: dict[str, Any]) -> Any:
        if not is_latent(site):
            return None
        name, transform = site["name"], biject_to(site["fn"].support)
        if values and name in values:
            return values[name]
        zero = jnp.zeros(transform.inverse_shape(site["fn"].shape()))
        return transform(position.get(name, zero))

    chosen = handlers.substitute(handlers.seed(model, 0), substitute_fn=choose)
    return handlers.trace(chosen).get_trace(data)


def _latent(site: dict[str, Any], offset: int) -> Latent:
    transform = base = biject_to(site["fn"].support)
    while isinstance(base, transforms.IndependentTransform):
        base = base.base_transform
    shape = tuple(transform.inverse_shape(jnp.shape(site["value"])))
    leading = -len(site["fn"].batch_shape)
    by_entity = any((f.name, f.dim) == ("entity", leading) for f in site["cond_indep_stack"])
    return Latent(site["name"], shape, offset, _SUPPORTS.get(type(base), "bounded"), by_entity)


def batch_shape(site: dict[str, Any]) -> tuple[int, ...]:
    """The shape of a sample site's log probability."""
    shape, event = jnp.shape(site["value"]), len(site["fn"].event_shape)
    return jnp.broadcast_shapes(site["fn"].batch_shape, shape[: len(shape) - event])


def _unplated(site: dict[str, Any]) -> tuple[int, ...]:
    summable = is_latent(site) or site.get("is_observed")
    return batch_shape(site) if summable and not site["cond_indep_stack"] else ()


class _AsEvents(Messenger):
    """Makes each of some sites one event. Enumeration refuses a batch that no plate declares."""

    def __init__(self, model: Model, shapes: dict[str, tuple[int, ...]]) -> None:
        super().__init__(model)
        self.shapes = shapes

    def process_message(self, msg: Any) -> None:
        if msg["type"] == "sample" and (shape := self.shapes.get(msg["name"])):
            msg["fn"] = msg["fn"].expand(shape).to_event(len(shape))


@jax.tree_util.register_dataclass
@dataclass(frozen=True, eq=False)
class Target:
    """``model(data)``, in a form that can be passed to jitted code.

    Attributes:
        derived: the deterministic sites.
        plates: how deeply its plates nest, if it has discrete sites to enumerate; else None.
        unplated: the sites that have a batch of values outside any plate, with its shape.
        held: the unconstrained values of any sites that are not in the vector.
    """

    data: Any
    model: Model = field(metadata=STATIC)
    latents: tuple[Latent, ...] = field(metadata=STATIC)
    derived: tuple[str, ...] = field(metadata=STATIC)
    plates: int | None = field(metadata=STATIC)
    unplated: tuple[tuple[str, tuple[int, ...]], ...] = field(metadata=STATIC)
    score_shape: tuple[int, ...] | None = field(metadata=STATIC)
    held: Sites = field(default_factory=dict)

    @classmethod
    def of(cls, model: Model, data: Any) -> Self:
        """Find the model's sites, without running or compiling anything."""
        found = []

        @tracing_model()
        def look(data: Any) -> None:
            sites, latents, discrete = trace_at(model, data, {}), list[Latent](), False
            for name, site in sites.items():
                if is_latent(site):
                    latents.append(_latent(site, latents[-1].place.stop if latents else 0))
                elif site["type"] == "param":
                    raise InputError(f"{name!r} is a numpyro.param. Give it a prior instead.")
                elif site["type"] == "sample" and not site["is_observed"]:
                    discrete = True
                    if not site["fn"].has_enumerate_support:
                        raise InputError(f"The site {name!r} is discrete and cannot be enumerated.")
            frames = [f for site in sites.values() for f in site.get("cond_indep_stack", ())]
            plates = max((-frame.dim for frame in frames), default=0) if discrete else None
            derived = tuple(k for k, site in sites.items() if site["type"] == "deterministic")
            unplated = tuple((k, batch) for k, site in sites.items() if (batch := _unplated(site)))
            shape = jnp.shape(sites["score"]["value"]) if "score" in sites else None
            found.append(cls(None, model, tuple(latents), derived, plates, unplated, shape))

        jax.eval_shape(look, data)
        return cls(**vars(found[0]) | {"data": data})

    @property
    def size(self) -> int:
        return self.latents[-1].place.stop

    def places(self, names: Collection[str]) -> np.ndarray:
        """Whether each number of the vector belongs to one of the sites `names`."""
        chosen = np.zeros(self.size, bool)
        for latent in self.latents:
            chosen[latent.place] = latent.name in names
        return chosen

    def split(self, vector: Array) -> Sites:
        """The unconstrained sites in the last axis of `vector`."""
        lead = vector.shape[:-1]
        return {one.name: vector[..., one.place].reshape(lead + one.shape) for one in self.latents}

    def holding(self, held: Sites) -> Self:
        """The density of the other sites, with these at the given unconstrained values."""
        latents: list[Latent] = []
        for one in (one for one in self.latents if one.name not in held):
            latents.append(one._replace(offset=latents[-1].place.stop if latents else 0))
        return replace(self, latents=tuple(latents), held=held)

    def enumerated(self) -> Model:
        """The model, with any discrete sites enumerated by NumPyro."""
        if self.plates is None:
            return self.model
        from numpyro.contrib.funsor import config_enumerate, enum

        return enum(config_enumerate(_AsEvents(self.model, dict(self.unplated))), -self.plates - 1)

    @tracing_model()
    def energy(self, vector: Array) -> Array:
        """Minus the log density, with the discrete sites summed out."""
        model, sites = self.enumerated(), self.split(vector.astype(float)) | self.held
        return potential_energy(model, (self.data,), {}, sites, enum=self.plates is not None)

    def simple_values(self, position: Sites) -> Sites:
        """The values of the real, positive and simplex sites in `position`, by NumPy."""
        turn: Any = {"real": np.asarray, "positive": np.exp, "simplex": shares_from_logits}
        simple = (one for one in self.latents if one.support in turn)
        return {one.name: turn[one.support](position[one.name]) for one in simple}

    def constrain(self, draws: Sites, wide: Collection[str] = ()) -> Sites:
        """Unconstrained `draws` ``[chain, draw, ...]`` as values, with the deterministic sites.

        The `wide` sites may have fewer draws. A deterministic site sees their mean.
        """
        names = (*(one.name for one in self.latents if one.support == "bounded"), *self.derived)
        if not names:
            return self.simple_values(draws)
        held = {name: draws[name].mean(axis=(0, 1)) for name in draws if name in wide}
        moving = {name: value for name, value in draws.items() if name not in wide}
        lead = next(iter(moving.values())).shape[:2]
        count, found = math.prod(lead), dict[str, np.ndarray]()
        size = int(np.clip(AT_ONCE // self.size, 1, _BATCH))
        for first in range(0, count, size):
            index = np.unravel_index(np.minimum(np.arange(first, first + size), count - 1), lead)
            batch = {name: value[index] for name, value in moving.items()}
            for name, value in jax.device_get(_values(self, batch, held, names)).items():
                found.setdefault(name, np.empty(lead + value.shape[1:], value.dtype))[index] = value
        return draws | self.simple_values(draws) | found


@partial(Compiled, static_argnames="names")
@tracing_model()
def _values(target: Target, batch: Sites, held: Sites, names: tuple[str, ...]) -> Sites:
    def one(position: Sites) -> Sites:
        sites = trace_at(target.model, target.data, position | held)
        return {name: sites[name]["value"] for name in names}

    return jax.vmap(one)(batch)
