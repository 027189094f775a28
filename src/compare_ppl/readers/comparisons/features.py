"""Features of comparative sentences, starting from the paper's positional bag (§3.1).

A feature is one integer that packs its kind, its place and up to two word numbers, so a batch of
sentences needs no strings and no loop.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy import sparse

from compare_ppl.language.english import lexicon
from compare_ppl.readers.comparisons.cues import Cues
from compare_ppl.readers.comparisons.judgements import Form
from compare_ppl.readers.comparisons.tokens import END, Tokens, lemma

_WORD, _PAIR, _CUE, _CONTEXT, _FRAME, _CONSTANT = range(6)
_NUMBER_BITS = 28


class Entries(NamedTuple):
    """Occurrences of features: the sentence, the feature's code, and its value there."""

    sentence: np.ndarray
    code: np.ndarray
    value: np.ndarray

    def where(self, keep: np.ndarray) -> "Entries":
        return Entries(*(array[keep] for array in self))


def _code(kind: int, number: np.ndarray, place: np.ndarray | int = 0) -> np.ndarray:
    return number.astype(np.int64) << 6 | np.left_shift(place, 3) | kind


def _entries(sentence: np.ndarray, code: np.ndarray, value: np.ndarray | float = 1.0) -> Entries:
    return Entries(sentence, code, np.broadcast_to(np.asarray(value, np.float32), code.shape))


def join(parts: Sequence[Entries]) -> Entries:
    return Entries(*map(np.concatenate, zip(*parts, strict=True)))


def _is_word(word: str) -> bool:
    return word[-1].isalnum()


def positional_words(tokens: Tokens, negated: np.ndarray | None = None) -> Entries:
    """Each lemma with its place: before, between or after the mentions, and whether `negated`."""
    keep = tokens.vocabulary.table(_is_word)[tokens.word]
    place = tokens.region if negated is None else tokens.region + np.int8(4) * negated
    return _entries(tokens.sentence[keep], _code(_WORD, tokens.lemma[keep], place[keep]))


def positional_ngrams(tokens: Tokens, cues: Cues) -> Entries:
    """`positional_words` with negation, and pairs of neighbours. A pair may hold a mention."""
    keep = tokens.word[:-1] != END
    pairs = tokens.lemma[:-1].astype(np.int64) << _NUMBER_BITS | tokens.lemma[1:]
    place = (tokens.region + np.int8(4) * cues.negated)[1:]
    paired = _entries(tokens.sentence[:-1][keep], _code(_PAIR, pairs[keep], place[keep]))
    return join([positional_words(tokens, cues.negated), paired])


def cue_words(tokens: Tokens, cues: Cues) -> Entries:
    """Opinion words wherever they stand, signed towards #1. Swapping the mentions flips the sign.

    A word has one code where the lexicon is sure of it, and another where it is not.
    """
    code = _code(_CUE, tokens.lemma[cues.position], np.abs(cues.polarity) < 1)
    return _entries(cues.sentence, code, cues.direction * cues.weight)


def is_unsure(codes: np.ndarray) -> np.ndarray:
    """Which codes of `cue_words` are for words whose polarity the lexicon only guesses."""
    return (codes >> 3 & 1).astype(bool)


def structure(tokens: Tokens, cues: Cues) -> Entries:
    """How far to trust the lexicon in each kind of place, and each sentence frame's own lean."""
    rows = np.arange(len(tokens))
    votes = cues.direction * cues.weight * cues.polarity
    return join(
        [
            _entries(cues.sentence, _code(_CONTEXT, cues.context), votes),
            _entries(rows, _code(_FRAME, cues.frame), 0.6),
            _entries(rows, _code(_CONSTANT, np.zeros_like(rows)), 0.6),
            _entries(rows, _code(_CONSTANT, np.ones_like(rows)), cues.lean),
        ]
    )


def topic_lemma(word: str) -> str:
    """How `word` counts towards an aspect: "quieter" as "quiet", and "the" as nothing."""
    base = lexicon.BASE_FORMS.get(word) or (word if word == "looks" else lemma(word))
    empty = base in lexicon.STOP_WORDS or word in lexicon.STOP_WORDS or word in lexicon.NEGATORS
    return "" if empty or len(word) < 2 or not word[0].isalpha() else base


def _closes_phrase(word: str) -> bool:
    return not _is_word(word) or word in lexicon.PIVOTS or word in lexicon.CONTRASTS


def topic_words(tokens: Tokens, cues: Cues) -> Entries:
    """Content words, coded by word number, each weighted by its nearness to the comparing word."""
    number = tokens.vocabulary.renumbered(tokens.word, topic_lemma)
    value = np.full(len(number), 0.35, np.float32)
    verdict = np.isin(cues.form, (Form.VERDICT, Form.CHOICE))
    centres = cues.position[(cues.weight >= 0.25) & ~verdict]
    closes = tokens.vocabulary.table(_closes_phrase)[tokens.word]
    value[centres] = 1.0
    for step, reach in ((1, 2), (-1, 3)):  # "better battery life", "the ride is much smoother"
        near = centres
        for _ in range(reach):
            near = near[~closes[near + step]] + step
            value[near] = 1.0
    return Entries(tokens.sentence, number, value).where(number >= 0)


def feature_name(code: int, words: Sequence[str]) -> str:
    """A code of `positional_words` in the paper's notation, such as ``#1 sharper #2``."""
    region, negated = code >> 3 & 3, code >> 5 & 1
    parts = ["#1", "#2"]
    parts.insert(region, "(not) " * negated + words[code >> 6])
    return " ".join(parts)


@dataclass(frozen=True, eq=False)
class FeatureSet:
    """The features that were kept, each with a column."""

    codes: np.ndarray

    @cached_property
    def _index(self) -> pd.Index:
        index = pd.Index(self.codes)
        index.get_indexer(self.codes[:1])  # builds its hash table before threads share it
        return index

    @classmethod
    def frequent(cls, codes: np.ndarray, least: int = 2, most: int | None = None) -> "FeatureSet":
        """The codes that occur `least` times or more; of those, the `most` frequent."""
        column, distinct = pd.factorize(codes)
        counts = np.bincount(column, minlength=len(distinct))
        best = np.lexsort((distinct, -counts))[:most]
        return cls(distinct[best[counts[best] >= least]])

    def __len__(self) -> int:
        return len(self.codes)

    def columns(self, codes: np.ndarray) -> np.ndarray:
        """The column of each code, or -1."""
        return self._index.get_indexer(codes)

    def matrix(self, entries: Entries, rows: int) -> sparse.csr_array:
        """``[sentence, feature]``, with the values of repeated features added up."""
        column = self.columns(entries.code).astype(np.int32)
        kept = column >= 0
        places = (entries.sentence[kept].astype(np.int32), column[kept])
        return sparse.csr_array((entries.value[kept], places), shape=(rows, len(self)))

    def score(self, entries: Entries, weights: np.ndarray, rows: int) -> np.ndarray:
        """``matrix(entries) @ weights``, without building the matrix."""
        weight = np.append(weights, np.float32(0))[self.columns(entries.code)]
        return np.bincount(entries.sentence, weight * entries.value, rows)
