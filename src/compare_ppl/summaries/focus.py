"""The product that a report opens on."""

import difflib

from compare_ppl.errors import InputError
from compare_ppl.language.names import name_key
from compare_ppl.ranking.fitted import Fit
from compare_ppl.wording import shorten

_SUGGESTED = 5


def find_focus(fit: Fit, name: str | None) -> int | None:
    """The entity called `name`, or the only one whose name contains it.

    With no name there is none, unless the file is about one product.
    """
    if name is None:
        return 0 if len(fit.entities) == 1 else None
    numbers = fit.entity_numbers
    if (key := name_key(str(name))) in numbers:
        return numbers[key]
    near = [known for known in numbers if key and key in known]
    if len(near) == 1:
        return numbers[near[0]]
    fault = "fits several products" if near else "is not among the products"
    near = near or difflib.get_close_matches(key, numbers, _SUGGESTED) or list(numbers)
    some = ", ".join(shorten(fit.entities[numbers[k]]) for k in near[:_SUGGESTED])
    raise InputError(f"The focus {name!r} {fault}, such as {some}.")
