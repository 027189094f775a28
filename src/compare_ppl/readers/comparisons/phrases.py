"""Finding the patterns of english/phrases.toml in a batch of sentences.

Each word that a pattern names gets one character, so a batch is a string and a pattern is a
regular expression. It is tried only where its first two words occur.
"""

import tomllib
from collections import defaultdict
from collections.abc import Iterator
from functools import cache
from importlib import resources
from typing import NamedTuple

import numpy as np
import regex

from compare_ppl.language.english import lexicon
from compare_ppl.language.vocabulary import MARKS, Vocabulary

_FIRST_CHARACTER = 0x100  # it stands for every word that no pattern names
_SIGNS = {"#": MARKS[:2], "^": MARKS[2:]}


class Phrase(NamedTuple):
    """A pattern found at the tokens from `start` up to `stop`."""

    start: int
    stop: int
    kind: str
    polarity: float


class _Patterns:
    def __init__(self) -> None:
        source = resources.files("compare_ppl.language.english").joinpath("phrases.toml")
        tables = tomllib.loads(source.read_text("utf-8"))
        self.lists = {f"${name}": words.split() for name, words in tables.pop("lists").items()}
        self.lists["$comparative"] = list(lexicon.COMPARATIVES)
        self.symbols: dict[str, int] = {}
        ends = self._characters("|".join(["^", *sorted(lexicon.STOPS)]))
        self._any, self._gap = f"[^{ends}]", f"[^{ends}{self._characters('$not')}]{{0,5}}?"
        self._meanings: list[tuple[str, float]] = []
        self._starting: dict[int, list[str]] = defaultdict(list)
        self._compiled: dict[int, regex.Pattern[str]] = {}
        lines = [
            (line, kind, float(polarity))
            for kind, table in tables.items()
            for polarity, text in table.items()
            for line in text.strip().splitlines()
        ]
        lines.sort(key=lambda line: -sum(not part.endswith("?") for part in line[0].split()))
        openings = [self._add(*line) for line in lines]
        self.opens = np.zeros((len(self.symbols) + 1,) * 2, bool)  # [first word, second word]
        for firsts, seconds in openings:
            self.opens[np.ix_(firsts, seconds) if seconds else firsts] = True

    def _character(self, word: str) -> str:
        return chr(_FIRST_CHARACTER + self.symbols.setdefault(word, len(self.symbols) + 1))

    def _characters(self, part: str) -> str:
        words = (w for name in part.split("|") for w in self.lists.get(name, [name]))
        return "".join(self._character(w) for word in words for w in _SIGNS.get(word, [word]))

    def _expression(self, parts: list[str]) -> str:
        def one(part: str) -> str:
            if part == "...":
                return self._gap
            name = part.removesuffix("?")
            return (self._any if name == "_" else f"[{self._characters(name)}]") + part[len(name) :]

        return "".join(map(one, parts))

    def _add(self, line: str, kind: str, polarity: float) -> tuple[list[int], list[int]]:
        """Keep a pattern. Returns the symbols that it can start with, and that can come second."""
        pieces = regex.split(r"[][]", line if "[" in line else f"[{line}]")
        before, own, after = (piece.split() for piece in pieces)
        behind, itself, ahead = map(self._expression, (before, own, after))
        expression = f"(?P<p{len(self._meanings)}>{itself})(?={ahead})"
        self._meanings.append((kind, polarity))
        seconds: str | None = ""
        for part in [*own[1:], *after, "_"]:
            if part in ("_", "_?", "..."):
                seconds = None
                break
            seconds = f"{seconds}{self._characters(part.removesuffix('?'))}"
            if not part.endswith("?"):
                break
        firsts = [ord(c) - _FIRST_CHARACTER for c in self._characters(own[0])]
        for first in firsts:
            self._starting[first].append(f"(?<={behind}){expression}")
        return firsts, [ord(c) - _FIRST_CHARACTER for c in seconds or ""]

    def symbol(self, word: str) -> int:
        return self.symbols.get(word, 0)

    def match(self, text: str, at: int, symbol: int) -> Phrase | None:
        if symbol not in self._compiled:
            self._compiled[symbol] = regex.compile("|".join(self._starting[symbol]))
        found = self._compiled[symbol].match(text, at + 1)
        if found is None:
            return None
        return Phrase(at, found.end() - 1, *self._meanings[int(str(found.lastgroup)[1:])])


_patterns = cache(_Patterns)


def comparing_verbs() -> set[str]:
    """The verbs of beating, choosing and switching, which name no aspect."""
    return {
        word for name in ("beats", "get", "move", "shed") for word in _patterns().lists[f"${name}"]
    }


def find_phrases(word: np.ndarray, vocabulary: Vocabulary) -> Iterator[Phrase]:
    """The phrases among the word numbers `word`, in order. They do not overlap."""
    patterns = _patterns()
    symbol = vocabulary.table(patterns.symbol).astype(np.uint16)[word]
    # The last sentence's end also stands before the first.
    text = (np.append(symbol[-1:], symbol) + _FIRST_CHARACTER).tobytes().decode("utf-16")
    starts = np.flatnonzero(patterns.opens[symbol[:-1], symbol[1:]])
    free = 0
    for at, first in zip(starts.tolist(), symbol[starts].tolist(), strict=True):
        if at >= free and (phrase := patterns.match(text, at, first)):
            free = phrase.stop
            yield phrase
