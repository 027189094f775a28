"""What a model is made of: one `ScorePrior`, and a `Term` for each kind of observation."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any, ClassVar, NamedTuple, Self, dataclass_transform

import jax
import numpy as np
import numpyro
from numpyro.distributions import Distribution
from scipy import sparse

from compare_ppl.arrays import Array
from compare_ppl.files.records import Record
from compare_ppl.sparse import pad, padded_size

type Sites = dict[str, Array]
"""Values by the names of their NumPyro sites."""

type Hyperparameter = Any
"""A number, or a NumPyro distribution from which a site of the same name learns it."""

type Root = dict[str, sparse.csr_array]
"""A matrix R, whose columns are given site by site, that stands for the precision RᵀR."""

STATIC = {"static": True}
"""The `metadata` of a field that is no array, such as a size. Changing it recompiles."""


class Guess(NamedTuple):
    """A site's posterior mean and spread, roughly, on NumPyro's unconstrained scale.

    Attributes:
        settled: whether they are as good as noisy gradients would make them.
        padding: the same two for any rows that `for_jax` adds to the site.
    """

    loc: Array
    scale: Array
    settled: bool = False
    padding: tuple[float, float] = (0.0, 1.0)


def share_guess(counts: np.ndarray) -> Guess:
    """For Dirichlet(`counts`) shares, under NumPyro's stick-breaking transform."""
    rest = np.cumsum(counts[::-1])[::-1][1:]
    sticks = np.log(counts[:-1] / rest * np.arange(len(rest), 0, -1))
    return Guess(sticks, np.sqrt(1 / counts[:-1] + 1 / rest))


class Part(Record):
    """A piece of a model, with its arrays as fields. Decorate each subclass with `part`.

    A subclass needs a `kind`, its name in saved files.

    Attributes:
        dims: names for the axes of its sites, and of a term's observations.
            "entity" and "topic" (a column of `score`) get their coordinates in the DataTree.
    """

    dims: ClassVar[Mapping[str, tuple[str, ...]]] = {}

    def start(self) -> Mapping[str, Guess]:
        """Starting values for any sites. Those left out start at an unconstrained zero."""
        return {}


@dataclass_transform(frozen_default=True, field_specifiers=(field,))
def part[P: Part](cls: type[P]) -> type[P]:
    """Make `cls` a frozen dataclass that can be passed to jitted code, saved and loaded."""
    return jax.tree_util.register_dataclass(dataclass(frozen=True, eq=False)(cls))


def learned(**hyperparameters: Hyperparameter) -> Sites:
    """Sample those of `hyperparameters` that are distributions."""
    return {
        name: numpyro.sample(name, value)
        for name, value in hyperparameters.items()
        if isinstance(value, Distribution)
    }


@dataclass(frozen=True, eq=False, kw_only=True)
class ScorePrior(Part):
    """The prior of `score`, ``[entity, column]``, which is sampled in the plate "entity"."""

    entities: int = field(metadata=STATIC)
    columns: int = field(metadata=STATIC)

    def sample(self) -> Sites:
        """Sample any sites of its own, and `score`, which may be a deterministic site."""
        raise NotImplementedError


@dataclass(frozen=True, eq=False, kw_only=True)
class Term(Part):
    """One kind of observation. `log_likelihood` is all that a subclass must write.

    Attributes:
        name: of its rows' likelihood, in the model and in the DataTree.
        row_fields: the fields, beside `weight`, whose first axis is the row.
        by_entity: whether each row touches one entity only. The curvature is then far cheaper.
        weight: the power of each row's likelihood: usually 1, and 0 for padding.
    """

    name: ClassVar[str]
    row_fields: ClassVar[tuple[str, ...]] = ()
    by_entity: ClassVar[bool] = False

    weight: Array

    @property
    def rows(self) -> int:
        return len(self.weight)

    @property
    def is_traced(self) -> bool:
        """Whether a model has made any of its arrays from unknowns."""
        return any(isinstance(leaf, jax.core.Tracer) for leaf in jax.tree.leaves(self))

    def sample(self, sites: Sites) -> Sites:
        """Sample its own continuous sites. `sites` has the scores' and the earlier terms'."""
        return {}

    def log_likelihood(self, sites: Sites) -> Array:
        """Each row's, unweighted, with any discrete variables summed out. For NumPy or JAX."""
        raise NotImplementedError

    def declare(self, sites: Sites) -> None:
        """State the likelihood in NumPyro, with any discrete sites marked for enumeration."""
        self.declare_summed(sites)

    def declare_summed(self, sites: Sites) -> None:
        """State the likelihood as one factor, called `name`."""
        values = self.weight * self.log_likelihood(sites)
        with numpyro.plate(f"{self.name}_row", self.rows):
            numpyro.factor(self.name, values)

    def summed(self) -> Self:
        """The term whose `declare` has no discrete sites."""
        return self

    def observed(self) -> np.ndarray | None:
        """The observations, for predictive checks, if it has `simulate`."""
        return None

    def simulate(self, sites: Sites, rng: np.random.Generator) -> np.ndarray:
        """Draw `observed` anew from the model."""
        raise NotImplementedError

    def take(self, rows: np.ndarray) -> Self:
        """The term with only these `rows`."""
        return replace(self, **{name: value[rows] for name, value in self._by_row().items()})

    def merged(self) -> Self:
        """For the engines: a term with fewer rows, whose density differs by a constant only."""
        return self

    def for_jax(self, *, padded: bool) -> Self:
        """Ready for `jax.device_put`; if `padded`, merged and brought to a shared size."""
        if not padded:
            return self
        term = self.merged()
        rows = padded_size(term.rows, 128)
        return replace(term, **{name: pad(value, rows) for name, value in term._by_row().items()})

    def _by_row(self) -> dict[str, Any]:
        values = {name: getattr(self, name) for name in ("weight", *self.row_fields)}
        return {name: value for name, value in values.items() if value is not None}
