"""Finding fixed runs of words in a batch of text."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from compare_ppl.language.languages import ENGLISH
from compare_ppl.language.text import Text
from compare_ppl.language.vocabulary import Vocabulary

_BASE = np.uint64(0x9E3779B97F4A7C15)


def spell(phrase: str, language: str) -> tuple[str, ...]:
    """The words of `phrase`, as the tokeniser spells them."""
    vocabulary = Vocabulary()
    cut = vocabulary.cut(phrase, english=language == ENGLISH)
    return tuple(vocabulary.words[number] for number in cut.word)


def _run_codes(word: np.ndarray, starts: np.ndarray, length: int) -> np.ndarray:
    """A hash of the `length` word numbers from each of `starts` on."""
    code = np.zeros(len(starts), np.uint64)
    for step in range(length):
        code = (code + word[starts + step].astype(np.uint64) + np.uint64(1)) * _BASE
    return code


def find_phrases(text: Text, phrases: Sequence[tuple[str, ...]]) -> np.ndarray:
    """For each token, which of `phrases` it is part of, or -1.

    A phrase lies within a clause and may be hyphenated. Of two that overlap, the longer is taken.
    """
    found = np.full(len(text.word), -1, np.int32)
    numbered = {
        run: index
        for index, phrase in enumerate(phrases)
        if -1 not in (run := tuple(map(text.vocabulary.find, phrase)))
    }
    if not numbered:
        return found
    kept = np.flatnonzero(text.word != text.vocabulary.find("-"))
    word, clause = text.word[kept], text.clauses.of_token[kept]
    for length in sorted({len(run) for run in numbered}, reverse=True):
        runs = np.array([run for run in numbered if len(run) == length])
        opens = np.zeros((2, len(text.vocabulary)), bool)
        opens[0, runs[:, 0]] = opens[1, runs[:, -1]] = True
        starts = np.flatnonzero(opens[0].take(word[: max(len(word) - length + 1, 0)]))
        starts = starts[opens[1].take(word[starts + length - 1])]
        starts = starts[clause[starts] == clause[starts + length - 1]]
        codes = pd.Index(_run_codes(runs.ravel(), np.arange(len(runs)) * length, length))
        which = codes.get_indexer(_run_codes(word, starts, length))
        places = kept[starts[which >= 0, None] + np.arange(length)]
        indices = np.array([numbered[tuple(run)] for run in runs.tolist()])[which[which >= 0]]
        free = (found[places] < 0).all(axis=1)
        free[1:] &= places[1:, 0] > places[:-1, -1]
        found[places[free]] = indices[free, None]
    return found


def span_codes(text: Text, bounds: np.ndarray) -> np.ndarray:
    """A hash of the words between each two token `bounds`, with punctuation left out."""
    kept = np.flatnonzero(text.is_word)
    edges = np.searchsorted(kept, bounds)
    place = np.arange(len(kept)) - np.repeat(edges[:-1], np.diff(edges))
    mixed = (text.word[kept].astype(np.uint64) << np.uint64(24) | place.astype(np.uint64)) * _BASE
    mixed = (mixed ^ mixed >> np.uint64(29)) * _BASE
    return np.diff(np.concatenate([np.zeros(1, np.uint64), np.cumsum(mixed)])[edges])
