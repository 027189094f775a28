"""Nested values as JSON plus arrays, for `save_archive`."""

from dataclasses import fields
from pathlib import PurePath
from typing import Any, ClassVar, Self

import numpy as np
import pandas as pd
from scipy import sparse

from compare_ppl.errors import InputError

_KINDS: dict[str, type["Record"]] = {}


class Record:
    """A dataclass that can be saved. Its module must be imported before a file is loaded.

    Attributes:
        kind: its name in files, which must never change.
        version: raise it when `state` changes, and convert older states in `from_state`.
    """

    __dataclass_fields__: ClassVar[dict[str, Any]]
    kind: ClassVar[str]
    version: ClassVar[int] = 1

    def __init_subclass__(cls) -> None:
        if "kind" in vars(cls):
            taken = _KINDS.get(cls.kind, cls)
            if taken.__module__ != cls.__module__ and taken.__module__.startswith("compare_ppl."):
                raise InputError(f"The kind {cls.kind!r} is {taken.__name__}'s. Choose another.")
            _KINDS[cls.kind] = cls

    def state(self) -> dict[str, Any]:
        """What is saved, by name: anything that `encode` takes."""
        return {one.name: getattr(self, one.name) for one in fields(self)}

    @classmethod
    def from_state(cls, state: dict[str, Any], version: int) -> Self:
        """Rebuild one from the `state` that this or an earlier `version` saved."""
        return cls(**state)


def _column(values: pd.Series | pd.Index) -> Any:
    plain = isinstance(values.dtype, np.dtype) and values.dtype != object
    return values.to_numpy() if plain else values.astype(str).fillna("").tolist()


def _parts(value: Any) -> tuple[str, dict[str, Any]]:
    """A tag for `value`, and the keyword arguments from which `BUILDERS` rebuilds it."""
    if isinstance(value, Record):
        return "record", {"kind": value.kind, "version": value.version, "state": value.state()}
    if isinstance(value, dict):
        return "dict", {"keys": list(value), "values": list(value.values())}
    if isinstance(value, tuple):
        return "tuple", {"items": list(value)}
    if isinstance(value, pd.DataFrame):
        columns = {name: _column(column) for name, column in value.items()}
        source = value.attrs.get("source")  # without its folder, which is the user's own affair
        source = PurePath(source).name if isinstance(source, str) else None
        return "frame", {"columns": columns, "index": _column(value.index), "source": source}
    if isinstance(value, pd.Index):
        levels = [_column(value.get_level_values(level)) for level in range(value.nlevels)]
        return "index", {"levels": levels, "names": [n and str(n) for n in value.names]}
    if isinstance(value, pd.Categorical):
        return "categorical", {"codes": value.codes, "categories": list(value.categories)}
    if sparse.issparse(value):
        rows = sparse.csr_array(value)
        arrays = [rows.data, rows.indices, rows.indptr]
        return "sparse", {"arrays": arrays, "shape": list(rows.shape)}
    raise TypeError(f"A {type(value).__name__} cannot be saved.")


def _record(kind: str, version: int, state: dict[str, Any]) -> Record:
    if kind not in _KINDS or version > _KINDS[kind].version:
        raise InputError(
            f"The file holds a {kind!r} that this version of compare-ppl does not know. Upgrade "
            "compare-ppl or, if that part is your own, import its class first."
        )
    return _KINDS[kind].from_state(state, version)


def _frame(columns: dict[str, Any], index: Any, source: str | None) -> pd.DataFrame:
    typed = {k: pd.array(v, "str") if isinstance(v, list) else v for k, v in columns.items()}
    frame = pd.DataFrame(typed, index)
    if source is not None:
        frame.attrs["source"] = source
    return frame


def _index(levels: list[Any], names: list[str | None]) -> pd.Index:
    if len(levels) == 1:
        return pd.Index(levels[0], name=names[0])
    return pd.MultiIndex.from_arrays(levels, names=names)


BUILDERS: dict[str, Any] = {
    "record": _record,
    "dict": lambda keys, values: dict(zip(keys, values, strict=True)),
    "tuple": lambda items: tuple(items),
    "frame": _frame,
    "index": _index,
    "categorical": lambda codes, categories: pd.Categorical.from_codes(codes, categories),
    "sparse": lambda arrays, shape: sparse.csr_array(tuple(arrays), shape=tuple(shape)),
}


def encode(value: Any, arrays: dict[str, np.ndarray]) -> Any:
    """`value` as JSON, with its arrays moved to `arrays`.

    It may nest numbers, text, lists, tuples, dicts, arrays, sparse matrices, frames and `Record`s.
    """
    if value is None or isinstance(value, str | int | float | np.generic):
        return value
    if isinstance(value, list):
        return [encode(item, arrays) for item in value]
    if isinstance(value, np.ndarray):
        name = f"array_{len(arrays)}"
        arrays[name] = value
        return {"array": name}
    tag, parts = _parts(value)
    return {"type": tag, "fields": {name: encode(part, arrays) for name, part in parts.items()}}


def decode(node: Any, arrays: dict[str, np.ndarray], builders: dict[str, Any] = BUILDERS) -> Any:
    """What `encode` was given."""
    if isinstance(node, list):
        return [decode(item, arrays, builders) for item in node]
    if not isinstance(node, dict):
        return node
    if "array" in node:
        return arrays[node["array"]]
    parts = {name: decode(part, arrays, builders) for name, part in node["fields"].items()}
    return builders[node["type"]](**parts)
