"""Finding the patterns of english/phrases.toml in a batch of sentences.

Each word that a pattern names gets one character, so a batch is a string and a pattern is a
regular expression. It is tried only where the words beside its first one fit, in a sentence that
also holds its two outermost words.
"""

import tomllib
from collections import defaultdict
from functools import cache
from importlib import resources
from itertools import takewhile
from typing import NamedTuple

import numpy as np
import regex

from compare_ppl.language.english import lexicon
from compare_ppl.language.vocabulary import MARKS, Vocabulary

_FIRST_CHARACTER = 0x100  # it stands for every word that no pattern names
_SIGNS = {"#": MARKS[:2], "^": MARKS[2:]}


class Phrases(NamedTuple):
    """Patterns found, in order. Each covers the tokens from `start` up to `stop`."""

    start: np.ndarray
    stop: np.ndarray
    kind: np.ndarray  # the name of its table
    polarity: np.ndarray


class _Patterns:
    def __init__(self) -> None:
        source = resources.files("compare_ppl.language.english").joinpath("phrases.toml")
        tables = tomllib.loads(source.read_text("utf-8"))
        self.lists = {f"${name}": words.split() for name, words in tables.pop("lists").items()}
        self.lists["$comparative"] = list(lexicon.COMPARATIVES)
        self.symbols: dict[str, int] = {}
        ends = self._characters("|".join(["^", *sorted(lexicon.STOPS)]))
        self._any, self._gap = f"[^{ends}]", f"[^{ends}{self._characters('$not')}]{{0,5}}?"
        self._starting: dict[int, list[str]] = defaultdict(list)
        self._compiled: dict[int, regex.Pattern[str]] = {}
        lines = [
            (line, kind, float(polarity))
            for kind, table in tables.items()
            for polarity, text in table.items()
            for line in text.strip().splitlines()
        ]
        lines.sort(key=lambda line: -sum(not part.endswith("?") for part in line[0].split()))
        signs = [self._add(line, number) for number, (line, _, _) in enumerate(lines)]
        fits = np.zeros((5, len(self.symbols) + 1, -(-len(lines) // 64) * 64), bool)
        for number, parts in enumerate(signs):
            for table, characters in zip(fits, parts, strict=True):
                symbols = [ord(c) - _FIRST_CHARACTER for c in characters]
                table[symbols or slice(None), number] = True
        self.kinds, self.polarities = (np.array([line[n] for line in lines]) for n in (1, 2))
        # For each symbol, a bit for each pattern of which it can be that word.
        self.first, *self.signs = np.packbits(fits, axis=2).view(np.uint64)
        self.opens = (self.first[:, None] & self.signs[0]).any(axis=2)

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

    def _add(self, line: str, number: int) -> list[str]:
        """Keep a pattern. Returns its first word, those after and before that, and the outermost.

        Each is given as the characters that it can be, or as "" for any.
        """
        pieces = regex.split(r"[][]", line if "[" in line else f"[{line}]")
        before, own, after = (piece.split() for piece in pieces)
        behind, itself, ahead = map(self._expression, (before, own, after))
        expression = f"(?P<p{number}>{itself})(?={ahead})"
        first = self._characters(own[0])
        for character in first:
            self._starting[ord(character) - _FIRST_CHARACTER].append(f"(?<={behind}){expression}")
        needed = [p for p in before + own + after if p not in ("_", "...", "#") and p[-1] != "?"]
        beside = self._nearest(own[1:] + after), self._nearest(before[::-1])
        return [first, *beside, self._characters(needed[0]), self._characters(needed[-1])]

    def _nearest(self, parts: list[str]) -> str:
        """What the first word of `parts` can be, when some of them may be left out."""
        characters = ""
        for part in takewhile(lambda part: part not in ("_", "_?", "..."), parts):
            characters += self._characters(part.removesuffix("?"))
            if not part.endswith("?"):
                return characters
        return ""

    def symbol(self, word: str) -> int:
        return self.symbols.get(word, 0)

    def starting_with(self, symbol: int) -> regex.Pattern[str]:
        if symbol not in self._compiled:
            self._compiled[symbol] = regex.compile("|".join(self._starting[symbol]))
        return self._compiled[symbol]


_patterns = cache(_Patterns)


def comparing_verbs() -> list[str]:
    """The verbs of beating."""
    return _patterns().lists["$beats"]


def find_phrases(word: np.ndarray, vocabulary: Vocabulary) -> Phrases:
    """The phrases among the word numbers `word`. They do not overlap."""
    patterns = _patterns()
    symbol = vocabulary.table(patterns.symbol).astype(np.uint16)[word]
    # The last sentence's end also stands before the first.
    text = (np.append(symbol[-1:], symbol) + _FIRST_CHARACTER).tobytes().decode("utf-16")
    starts = np.flatnonzero(patterns.opens[symbol[:-1], symbol[1:]])
    ends = np.flatnonzero(word == vocabulary.find(MARKS[2]))
    after, before, *outermost = patterns.signs
    possible = (
        patterns.first[symbol[starts]] & after[symbol[starts + 1]] & before[symbol[starts - 1]]
    )
    for table in outermost:
        held = np.bitwise_or.reduceat(table.take(symbol, axis=0), np.append(0, ends[:-1] + 1))
        possible &= held[np.searchsorted(ends, starts)]
    starts = starts[possible.any(axis=1)]
    matchers = {
        first: patterns.starting_with(first).match for first in set(symbol[starts].tolist())
    }
    found, free = [], 0
    for at, first in zip(starts.tolist(), symbol[starts].tolist(), strict=True):
        if at >= free and (match := matchers[first](text, at + 1)):
            free = match.end() - 1
            found += [at, free, int(str(match.lastgroup)[1:])]
    start, stop, number = np.array(found, int).reshape(-1, 3).T
    return Phrases(start, stop, patterns.kinds[number], patterns.polarities[number])
