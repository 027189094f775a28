"""Finding the patterns of english/phrases.toml in a batch of sentences.

Each pattern starts from all the places of its first word at once, and drops those at which its next
part does not fit.
"""

import re
import tomllib
from functools import cache
from importlib import resources
from typing import NamedTuple

import numpy as np

from compare_ppl.language.english import lexicon
from compare_ppl.language.vocabulary import MARKS, Vocabulary

_LONGEST_GAP = 5


class Phrases(NamedTuple):
    """Patterns found, in order. Each covers the tokens from `start` up to `stop`."""

    start: np.ndarray
    stop: np.ndarray
    kind: np.ndarray  # the name of its table
    polarity: np.ndarray


class _Part(NamedTuple):
    fits: np.ndarray  # [symbol]
    counts: tuple[int, ...]  # of the words that it may take, the preferred first


class _Patterns:
    """Each word that a pattern names has a symbol. All others have 0."""

    def __init__(self) -> None:
        source = resources.files("compare_ppl.language.english").joinpath("phrases.toml")
        tables = tomllib.loads(source.read_text("utf-8"))
        self.lists = {f"${name}": words.split() for name, words in tables.pop("lists").items()}
        self.lists |= {"$comparative": [*lexicon.COMPARATIVES], "$not": [*lexicon.NEGATORS]}
        self.lists |= {"#": [*MARKS[:2]], "^": [MARKS[2]], "$stop": [*lexicon.STOPS, MARKS[2]]}
        self.lists["$start"].append(MARKS[2])
        lines = [
            (line if "[" in line else f"[{line}]", kind, float(polarity))
            for kind, table in tables.items()
            for polarity, text in table.items()
            for line in text.strip().splitlines()
        ]
        lines.sort(key=lambda line: -len(re.findall(r"[^?\]]\]?(?: |$)", line[0])))
        named = re.findall(r"[^][|\s?]+", " ".join(line for line, _, _ in lines))
        words = sorted({*named}.union(*self.lists.values()))
        self.symbols = {word: symbol for symbol, word in enumerate(words, 1)}
        self.parts = [
            [list(map(self._part, piece.split())) for piece in re.split(r"[][]", line)]
            for line, _, _ in lines
        ]
        self.kinds, self.polarities = (np.array([line[n] for line in lines]) for n in (1, 2))

    def symbol(self, word: str) -> int:
        return self.symbols.get(word, 0)

    def _part(self, part: str) -> _Part:
        names = part.removesuffix("?")
        barred = {"_": "$stop", "...": "$stop|$not"}.get(names)
        words = (w for name in (barred or names).split("|") for w in self.lists.get(name, [name]))
        fits = np.full(len(self.symbols) + 1, bool(barred))
        fits[list(map(self.symbol, words))] = not barred
        if part == "...":
            return _Part(fits, tuple(range(_LONGEST_GAP + 1)))
        return _Part(fits, (1,) if part == names else (1, 0))


_patterns = cache(_Patterns)


def comparing_verbs() -> list[str]:
    """The verbs of beating."""
    return _patterns().lists["$beats"]


def _follow(
    symbol: np.ndarray, at: np.ndarray, parts: list[_Part], step: int = 1
) -> tuple[np.ndarray, np.ndarray]:
    """Each way in which `parts` fit from one of `at`: which that is, and where the way ends."""
    which = np.arange(len(at))
    for fits, counts in parts:
        if not len(at):
            break
        if counts == (1,):  # most parts, quickly
            rows = fits[symbol.take(at, mode="wrap")]
            which, at = which[rows], at[rows] + step
            continue
        run = fits[symbol.take(at[:, None] + step * np.arange(max(counts)), mode="wrap")]
        length = np.logical_and.accumulate(run, axis=1).sum(axis=1)
        rows, way = np.nonzero(length[:, None] >= counts)
        which, at = which[rows], at[rows] + step * np.take(counts, way)
    return which, at


def find_phrases(word: np.ndarray, vocabulary: Vocabulary) -> Phrases:
    """The phrases among the word numbers `word`, which end a sentence. They do not overlap."""
    patterns, found = _patterns(), []
    symbol = vocabulary.table(patterns.symbol).astype(np.uint16)[word]
    uses = np.bincount(symbol, minlength=len(patterns.symbols) + 1)
    places = np.split(np.argsort(symbol, kind="stable"), np.cumsum(uses))
    for number, (before, own, after) in enumerate(patterns.parts):
        start = np.concatenate([places[n] for n in np.flatnonzero(own[0].fits).tolist()])
        which, stop = _follow(symbol, start, own)
        start, kept = start[which], _follow(symbol, stop, after)[0]
        kept = kept[_follow(symbol, start[kept] - 1, before[::-1], -1)[0]]
        found.append([start[kept], stop[kept], np.full(len(kept), number)])
    start, stop, numbers = np.concatenate(found, axis=1)
    chosen, free, order = [], 0, np.argsort(start, kind="stable")
    for row, first, end in zip(
        *(a.tolist() for a in (order, start[order], stop[order])), strict=True
    ):
        if first >= free:
            chosen.append(row)
            free = end
    numbers = numbers[chosen]
    return Phrases(
        start[chosen], stop[chosen], patterns.kinds[numbers], patterns.polarities[numbers]
    )
