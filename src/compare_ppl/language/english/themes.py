"""A small thesaurus of the qualities that reviewers speak of."""

import tomllib
from functools import cache
from importlib import resources
from typing import NamedTuple

from compare_ppl.language.words import word_set

VAGUE_NOUNS = word_set("""quality life overall rating score level experience satisfaction general
    customer user use product item thing lot bit part way side time
    day night week month year people place reason fact one""")
"""Nouns that say little beside another: "sound quality" is about sound."""


class Theme(NamedTuple):
    """One quality: the words that name it, and those that only speak of it."""

    names: tuple[str, ...]
    words: tuple[str, ...]


@cache
def themes() -> list[Theme]:
    """All the themes. An entry of several words has spaces in it."""
    source = resources.files(__package__).joinpath("themes.toml").read_text("utf-8")
    return [
        Theme(*(tuple(w.replace("_", " ") for w in part.split()) for part in entry.split("|")))
        for entry in tomllib.loads(source).values()
    ]
