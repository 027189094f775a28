"""Keeping some of a table's rows: ``--where COLUMN=VALUE,...``."""

import re
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from compare_ppl.errors import InputError
from compare_ppl.files.cells import as_text
from compare_ppl.files.columns import find_column, require_column, source_of
from compare_ppl.wording import listed, shorten

type Where = str | Sequence[str] | Mapping[str, Any] | None
"""Such as "country=UK,France", a list of those, or a mapping of columns to a value or a list."""


def kept_rows(frame: pd.DataFrame, where: Where, products: list[str] | None = None) -> np.ndarray:
    """The positions of the rows that have one of the values in each column that `where` names.

    Case and outer spaces do not matter. "product" stands for the `products`, wherever they are
    from. A value that no row has is an error.
    """
    wanted: dict[str, list[str]] = {}
    if where and products is not None and not find_column(frame, "product"):
        frame = frame.assign(product=products)
    for name, values in _conditions(where):
        column = require_column(frame, name.strip(), flag="--where")
        wanted.setdefault(column, []).extend(map(_key, values))
    kept = np.ones(len(frame), bool)
    for column, keys in wanted.items():
        given, present = f",{','.join(keys)},", frame[column].unique().tolist()
        chosen = [value for value in present if f",{_key(value)}," in given]  # it may hold commas
        found = {part for key in map(_key, chosen) for part in (key, *key.split(","))}
        if missing := [key for key in keys if key not in found]:
            raise InputError(
                f"--where: no row of {source_of(frame)} has {missing[0]!r} as its {column}. It has "
                f"{listed([repr(shorten(value, 40)) for value in present], 10)}."
            )
        kept &= frame[column].isin(chosen).to_numpy()
    if wanted and not kept.any():
        raise InputError(f"No row of {source_of(frame)} meets every --where at once.")
    return np.flatnonzero(kept)


def _conditions(where: Where) -> Iterator[tuple[str, Sequence[object]]]:
    if isinstance(where, Mapping):
        for column, values in where.items():
            yield column, values if pd.api.types.is_list_like(values) else [values]
        return
    for condition in [where] if isinstance(where, str) else where or ():
        if "=" not in condition:
            raise InputError(f"--where is {condition!r}. Write COLUMN=VALUE, or COLUMN=A,B.")
        # A further "=" starts another column, unless it is part of an address.
        for part in re.split(r",(?=[\w .-]+=)", condition):
            column, _, values = part.partition("=")
            yield column, values.split(",")


def _key(value: object) -> str:
    return re.sub(r"\s*,\s*", ",", as_text(value).strip().casefold()).removesuffix(".0")
