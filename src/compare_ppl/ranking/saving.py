"""A fit as versioned JSON plus arrays.

The file mirrors the fields of the classes in `_CLASSES`, under the tags given there. Renaming or
adding a field therefore changes the format: raise `VERSION`, and migrate older trees in `load`.
"""

import dataclasses
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from compare_ppl.comparegem.corpus import Corpus, Priors
from compare_ppl.comparegem.evidence import CueModel, WordModel
from compare_ppl.comparegem.model import Latents
from compare_ppl.comparegem.posterior import Posterior
from compare_ppl.errors import InputError
from compare_ppl.files.columns import source_of
from compare_ppl.files.storage import FilePath, load_archive, save_archive
from compare_ppl.ranking.fitted import Fit
from compare_ppl.ranking.inputs import ReviewNotes
from compare_ppl.ranking.problem import Problem
from compare_ppl.ranking.reading import TextReader
from compare_ppl.readers.comparisons.aspects import AspectWords
from compare_ppl.readers.comparisons.direction import Direction
from compare_ppl.readers.comparisons.features import FeatureSet
from compare_ppl.readers.comparisons.table import Comparisons

KIND, VERSION = "ranking", 1

_CLASSES: dict[str, Any] = {
    "fit": Fit,
    "problem": Problem,
    "comparisons": Comparisons,
    "priors": Priors,
    "corpus": Corpus,
    "cue_model": CueModel,
    "word_model": WordModel,
    "reader": TextReader,
    "direction": Direction,
    "aspect_words": AspectWords,
    "features": FeatureSet,
    "posterior": Posterior,
    "latents": Latents,
    "reviews": ReviewNotes,
}
_TAGS = {cls: tag for tag, cls in _CLASSES.items()}


def _parts(value: Any) -> tuple[str, dict[str, Any]]:
    """A tag for `value`, and the keyword arguments from which `_BUILDERS` rebuilds it."""
    if isinstance(value, dict):
        return "dict", {"keys": list(value), "values": list(value.values())}
    if isinstance(value, pd.DataFrame):
        columns = {
            name: column.tolist() if column.dtype == "str" else column.to_numpy()
            for name, column in value.items()
        }
        index = value.index.to_numpy(np.int64)
        return "frame", {"columns": columns, "index": index, "source": source_of(value)}
    if isinstance(value, pd.Categorical):
        return "categorical", {"codes": value.codes, "categories": list(value.categories)}
    if sparse.issparse(value):
        rows = sparse.csr_array(value)
        return "sparse", {
            "arrays": [rows.data, rows.indices, rows.indptr],
            "shape": list(rows.shape),
        }
    if isinstance(value, Latents):
        return "latents", value.sites()
    return _TAGS[type(value)], {f.name: getattr(value, f.name) for f in dataclasses.fields(value)}


def _frame(columns: dict[str, Any], index: np.ndarray, source: str) -> pd.DataFrame:
    typed = {k: pd.array(v, "str") if isinstance(v, list) else v for k, v in columns.items()}
    frame = pd.DataFrame(typed, index)
    frame.attrs["source"] = source
    return frame


_BUILDERS: dict[str, Any] = _CLASSES | {
    "dict": lambda keys, values: dict(zip(keys, values, strict=True)),
    "frame": _frame,
    "categorical": lambda codes, categories: pd.Categorical.from_codes(codes, categories),
    "sparse": lambda arrays, shape: sparse.csr_array(tuple(arrays), shape=tuple(shape)),
}


def _encode(value: Any, arrays: dict[str, np.ndarray]) -> Any:
    if value is None or isinstance(value, str | int | float | np.generic):
        return value
    if isinstance(value, list):
        return [_encode(item, arrays) for item in value]
    if isinstance(value, np.ndarray):
        name = f"array_{len(arrays)}"
        arrays[name] = value
        return {"array": name}
    tag, parts = _parts(value)
    return {"type": tag, "fields": {name: _encode(part, arrays) for name, part in parts.items()}}


def _decode(node: Any, arrays: dict[str, np.ndarray]) -> Any:
    if isinstance(node, list):
        return [_decode(item, arrays) for item in node]
    if not isinstance(node, dict):
        return node
    if "array" in node:
        return arrays[node["array"]]
    return _BUILDERS[node["type"]](**{k: _decode(v, arrays) for k, v in node["fields"].items()})


def save(fit: Fit, path: FilePath) -> None:
    arrays: dict[str, np.ndarray] = {}
    save_archive(path, KIND, VERSION, {"fit": _encode(fit, arrays)}, arrays)


def load(path: FilePath) -> Fit:
    _, meta, arrays = load_archive(path, KIND, VERSION)
    try:
        fit = _decode(meta["fit"], arrays)
        if not isinstance(fit, Fit):
            raise TypeError("not a fit")
    except (AttributeError, KeyError, TypeError, ValueError) as error:
        raise InputError(
            f"{path} is damaged: parts of the ranking are missing. Fit it anew."
        ) from error
    return fit
