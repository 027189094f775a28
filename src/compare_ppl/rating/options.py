"""Checks of the raters' options, which scikit-learn's conventions leave until `fit`."""

from collections.abc import Collection
from numbers import Integral, Real

import numpy as np

from compare_ppl.errors import InputError

type Seed = int | np.random.RandomState | np.random.Generator | None


def check_integer(name: str, value: object, lowest: int) -> None:
    """Refuse an option that is not a whole number of at least `lowest`."""
    if isinstance(value, bool) or not isinstance(value, Integral) or int(value) < lowest:
        raise InputError(f"{name} must be a whole number of {lowest} or more, not {value!r}.")


def check_number(name: str, value: object, highest: float) -> None:
    """Refuse an option that is not a number from 0 to `highest`."""
    if not (isinstance(value, Real) and 0 <= float(value) <= highest):
        raise InputError(f"{name} must be a number from 0 to {highest:,}, not {value!r}.")


def check_choice(name: str, value: object, choices: Collection[str]) -> None:
    """Refuse an option that is not among `choices`."""
    if not isinstance(value, str) or value not in choices:
        raise InputError(f"{name} must be one of {', '.join(choices)}, not {value!r}.")


def check_random_state(value: object) -> None:
    """Refuse what is not a `Seed`."""
    if not isinstance(value, np.random.RandomState | np.random.Generator | None):
        check_integer("random_state", value, 0)


def seed_from(random_state: Seed) -> int:
    """A number stays as it is. Anything else draws one."""
    if isinstance(random_state, Integral):
        return int(random_state)
    return int(np.random.default_rng(random_state).integers(2**31))
