"""NumPyro's own distributions in a saved file, as their family and their numbers."""

import inspect
from dataclasses import dataclass
from typing import Any

import jax
import numpy as np
import numpyro.distributions as dist

from compare_ppl.files.records import Record


@dataclass(frozen=True)
class SavedDistribution(Record):
    """It loads as the distribution itself."""

    kind = "distribution"

    family: str
    arguments: dict[str, np.ndarray]

    @classmethod
    def from_state(cls, state: dict[str, Any], version: int) -> Any:
        family = getattr(dist, state["family"])
        if not issubclass(family, dist.Distribution):
            raise TypeError("not a distribution")
        return family(**state["arguments"])


def _saved(prior: dist.Distribution) -> SavedDistribution | None:
    family = type(prior)
    names = list(inspect.signature(family.__init__).parameters)[1:]
    names = [name for name in names if name != "validate_args"]
    if getattr(dist, family.__name__, None) is not family or set(names) != set(
        prior.arg_constraints
    ):
        return None
    return SavedDistribution(family.__name__, {k: np.asarray(getattr(prior, k)) for k in names})


def for_saving(tree: Any) -> tuple[Any, bool]:
    """`tree` with its distributions as records, and whether every one could be.

    Any other, such as a user's subclass, is code, and a file holds none. It becomes None.
    """
    leaves, shape = jax.tree.flatten(tree, lambda leaf: isinstance(leaf, dist.Distribution))
    leaves = [_saved(leaf) if isinstance(leaf, dist.Distribution) else leaf for leaf in leaves]
    return jax.tree.unflatten(shape, leaves), all(leaf is not None for leaf in leaves)
