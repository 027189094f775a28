"""What a user can tell the model beside the data: the aspects, their seed words, and own words."""

import os
import tomllib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Literal

from compare_ppl import limits
from compare_ppl.errors import InputError
from compare_ppl.files.opening import read_text
from compare_ppl.language.mentions import fold
from compare_ppl.language.names import name_key
from compare_ppl.readers.points.edits import EDITS, Edits

OVERALL = "overall"
"""The name of the scale that pools all comparisons."""

type AspectSpec = int | str | os.PathLike[str] | Sequence[str] | Mapping[str, Any] | None
type WordSpec = str | os.PathLike[str] | Mapping[str, Any] | None

_POLARITIES = {"good": 1.0, "bad": -1.0, "neutral": 0.0}


@dataclass(frozen=True)
class Guidance:
    """
    Attributes:
        count: how many aspects there are in all; "auto" to find out; None for just the named ones.
        seeds: the named aspects, each with its seed words.
        words: polarities that hold on every aspect.
        aspect_words: polarities that hold on one aspect, by its name.
        points: the changes to the points that are found.
    """

    count: int | Literal["auto"] | None = None
    seeds: dict[str, list[str]] = field(default_factory=dict)
    words: dict[str, float] = field(default_factory=dict)
    aspect_words: dict[str, dict[str, float]] = field(default_factory=dict)
    points: Edits = field(default_factory=Edits)


def is_file(spec: object) -> bool:
    """Whether an option's value names a TOML file."""
    return isinstance(spec, os.PathLike) or (
        isinstance(spec, str) and spec.lower().endswith(".toml")
    )


def _load(path: Any) -> dict[str, Any]:
    try:
        return tomllib.loads(read_text(path))
    except tomllib.TOMLDecodeError as error:
        raise InputError(f'{path} is not TOML: {error}. Write name = ["word", "word"].') from error


def _word_list(value: object, place: str) -> list[str]:
    if not isinstance(value, list | tuple) or not all(isinstance(word, str) for word in value):
        raise InputError(f'{place} must be a list of words, such as ["cheap", "costly"].')
    return [fold(word).strip() for word in value if word.strip()]


def _polarities(
    table: Mapping[str, Any], place: str, others: Sequence[str] = ()
) -> dict[str, float]:
    for key in table.keys() - {*_POLARITIES, *others}:
        allowed = ", ".join([*others, *_POLARITIES])
        raise InputError(f"{place} has the unknown key {key!r}. Use {allowed}.")
    words: dict[str, float] = {}
    for key, polarity in _POLARITIES.items():
        for word in _word_list(table.get(key, []), f"{place}: {key}"):
            if not word.isalnum():
                raise InputError(f"{place}: {word!r} is not a single word. List single words.")
            if words.setdefault(word, polarity) != polarity:
                raise InputError(f"{place} gives {word!r} two meanings. Keep one.")
    return words


def _count(spec: int) -> int:
    if spec < 1:
        raise InputError(f"The number of aspects is {spec}; it must be 1 (pool them) or more.")
    limits.check_count("aspects", spec, limits.MAX_ASPECTS)
    return spec


def _named(aspects: Mapping[str, Any], place: str) -> Guidance:
    guidance = Guidance()
    for name, entry in aspects.items():
        where = f"{place}, aspect {name!r}"
        if isinstance(entry, Mapping):
            guidance.aspect_words[name] = _polarities(entry, where, ["seeds"])
            entry = entry.get("seeds", [])
        guidance.seeds[name] = _word_list(entry, where)
    keys = [name_key(name) for name in aspects]
    if not keys or "" in keys or len(set(keys)) < len(keys):
        raise InputError(f"{place} must name one or more aspects, each once, and none blank.")
    return guidance


def _of_table(table: Mapping[str, Any], place: str) -> Guidance:
    """An aspect may be called "points" too. The table of changes is known by its keys."""
    aspects, edits = dict(table), Edits()
    if isinstance(table.get("points"), Mapping) and EDITS & table["points"].keys():
        edits = Edits.of(aspects.pop("points"), f"{place}, [points]")
        if not aspects:
            return Guidance(points=edits)
    wrapped = aspects.keys() == {"aspects"} and isinstance(aspects["aspects"], Mapping)
    return replace(_named(aspects["aspects"] if wrapped else aspects, place), points=edits)


def _aspect_guidance(spec: AspectSpec) -> Guidance:
    if spec is None:
        return Guidance()
    if is_file(spec):
        return _of_table(_load(spec), str(spec))
    if isinstance(spec, Mapping):
        return _of_table(spec, "aspects")
    if isinstance(spec, str):
        if spec.strip() == "auto":
            return Guidance(count="auto")
        if spec.strip().removeprefix("-").isdecimal():
            return Guidance(count=_count(int(spec)))
        spec = spec.split(",")
    if hasattr(spec, "__index__"):
        return Guidance(count=_count(spec.__index__()))
    return _named({name.strip(): [] for name in spec if name.strip()}, "aspects")  # type: ignore[union-attr]


def read_guidance(aspects: AspectSpec, words: WordSpec) -> Guidance:
    """Check the options `aspects` and `words` of `rank`, reading the files that they name."""
    guidance = _aspect_guidance(aspects)
    if words is not None:
        table, place = (
            (words, "words") if isinstance(words, Mapping) else (_load(words), str(words))
        )
        tables = {name: entry for name, entry in table.items() if isinstance(entry, Mapping)}
        guidance.words.update(_polarities({k: table[k] for k in table.keys() - tables}, place))
        for name, entry in tables.items():
            found = _polarities(entry, f"{place}, aspect {name!r}")
            guidance.aspect_words.setdefault(name, {}).update(found)
    return guidance
