"""Keeping some of a table's rows: ``--where COLUMN=VALUE,...``."""

import re
from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd

from compare_ppl.errors import InputError
from compare_ppl.files.cells import as_text
from compare_ppl.files.columns import find_column, name_key, require_column, source_of
from compare_ppl.wording import listed, shorten

type Where = str | Sequence[str] | Mapping[str, object] | None
"""Such as "country=UK,France", a list of those, or a mapping of columns to a value or a list."""


def _key(value: object) -> str:
    return re.sub(r"\s*,\s*", ",", as_text(value).strip().casefold()).removesuffix(".0")


class RowFilter:
    """A row is kept if, in each column that is named, it has one of the values.

    Case and outer spaces do not matter. It takes a table whole or piece by piece.
    """

    def __init__(self, where: Where) -> None:
        self._wanted: dict[str, list[str]] = {}
        self._seen: dict[str, dict[str, None]] = {}
        self._any_kept, self._source = False, ""
        if isinstance(where, Mapping):
            for column, values in where.items():
                self._want(column, values if pd.api.types.is_list_like(values) else [values])  # type: ignore[arg-type]
            return
        for condition in [where] if isinstance(where, str) else where or ():
            if "=" not in condition:
                raise InputError(f"--where is {condition!r}. Write COLUMN=VALUE, or COLUMN=A,B.")
            # A further "=" starts another column, unless it is part of an address.
            for part in re.split(r",(?=[\w .-]+=)", condition):
                column, _, values = part.partition("=")
                self._want(column, values.split(","))

    def _want(self, column: str, values: Sequence[object]) -> None:
        same = (known for known in self._wanted if name_key(known) == name_key(column))
        self._wanted.setdefault(next(same, column.strip()), []).extend(map(_key, values))

    def __bool__(self) -> bool:
        return bool(self._wanted)

    def keeps(self, frame: pd.DataFrame, products: Sequence[str] | None = None) -> np.ndarray:
        """Whether each row is kept. "product" stands for the `products`, wherever they are from."""
        kept, self._source = np.ones(len(frame), bool), source_of(frame)
        for name, wanted in self._wanted.items():
            if (
                products is not None
                and name_key(name) == "product"
                and not find_column(frame, name)
            ):
                cells = pd.Series(products, dtype="str")
            else:
                cells = frame[require_column(frame, name, flag="--where")]
            codes, values = pd.factorize(cells)
            self._seen.setdefault(name, {}).update(dict.fromkeys(values.tolist()))
            given = f",{','.join(wanted)},"  # in which a value that has a comma is found too
            kept &= np.array([f",{_key(value)}," in given for value in values.tolist()], bool)[
                codes
            ]
        self._any_kept |= bool(kept.any())
        return kept

    def check(self) -> None:
        """After the last piece, refuse a value that no row has, and a table with no row left."""
        for name, wanted in self._wanted.items():
            seen, given = list(self._seen[name]), f",{','.join(wanted)},"
            found = {
                part for v in map(_key, seen) if f",{v}," in given for part in (v, *v.split(","))
            }
            if missing := [value for value in wanted if value not in found]:
                raise InputError(
                    f"--where: no row of {self._source} has {missing[0]!r} as its {name}. It has "
                    f"{listed([repr(shorten(value, 40)) for value in seen], 10)}."
                )
        if self and not self._any_kept:
            raise InputError(f"No row of {self._source} meets every --where at once.")


def kept_rows(
    frame: pd.DataFrame, where: Where | RowFilter, products: Sequence[str] | None = None
) -> np.ndarray:
    """The positions of the rows that `where` keeps. The owner of a `RowFilter` checks it."""
    if isinstance(where, RowFilter):
        return np.flatnonzero(where.keeps(frame, products))
    kept = kept_rows(frame, whole := RowFilter(where), products)
    whole.check()
    return kept
