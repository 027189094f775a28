"""Features of comparative sentences, starting from the paper's positional bag (§3.1).

A feature is one integer that packs its kind, its place and up to two word numbers, so a batch of
sentences needs no strings and no loop.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy import sparse

from compare_ppl.files.records import Record
from compare_ppl.language import words
from compare_ppl.language.english import lexicon
from compare_ppl.readers.comparisons.judgements import Form
from compare_ppl.readers.comparisons.passages import Passages
from compare_ppl.readers.comparisons.settings import ComparisonSettings
from compare_ppl.readers.comparisons.syntax import END

_WORD, _PAIR, _CUE, _CONTEXT, _FRAME, _CONSTANT = range(6)
_NUMBER_BITS = 28
_FRAME_VALUE = 0.6  # saved weights depend on it
_CENTRAL = 0.25  # the weight from which a cue is what its sentence compares


class Entries(NamedTuple):
    """Occurrences of features: the sentence, the feature's code, and its value there."""

    sentence: np.ndarray
    code: np.ndarray
    value: np.ndarray


type Extractor = Callable[[Passages], Entries]


def _code(kind: int, number: np.ndarray, place: np.ndarray | int = 0) -> np.ndarray:
    return number.astype(np.int64) << 6 | np.left_shift(place, 3) | kind


def _entries(sentence: np.ndarray, code: np.ndarray, value: np.ndarray | float = 1.0) -> Entries:
    return Entries(sentence, code, np.broadcast_to(np.asarray(value, np.float32), code.shape))


def join(parts: Sequence[Entries]) -> Entries:
    return Entries(*map(np.concatenate, zip(*parts, strict=True)))


def _is_word(word: str) -> bool:
    return word[-1].isalnum()


def lemma(word: str) -> str:
    """The dictionary form of `word`. Comparatives keep their ending, as in the paper's tables."""
    if word in lexicon.COMPARATIVES or word.endswith(("er", "est", "orst")) or not word.isalpha():
        return word
    return words.lemma(word).lower()


def _lemmas(text: Passages, at: np.ndarray | slice = slice(None)) -> np.ndarray:
    return text.vocabulary.renumbered(text.word[at], lemma)


def positional_words(text: Passages, negation: bool = False) -> Entries:
    """Each lemma with its place: before, between or after the mentions, and perhaps if negated."""
    keep = text.vocabulary.table(_is_word)[text.word]
    place = text.region + np.int8(4 * negation) * text.negated
    return _entries(text.sentence[keep], _code(_WORD, _lemmas(text, keep), place[keep]))


def positional_ngrams(text: Passages) -> Entries:
    """`positional_words` with negation, and pairs of neighbours. A pair may hold a mention."""
    keep, number = text.word[:-1] != END, _lemmas(text)
    pairs = number[:-1].astype(np.int64) << _NUMBER_BITS | number[1:]
    place = (text.region + np.int8(4) * text.negated)[1:]
    paired = _entries(text.sentence[:-1][keep], _code(_PAIR, pairs[keep], place[keep]))
    return join([positional_words(text, negation=True), paired])


def cue_words(text: Passages) -> Entries:
    """Opinion words wherever they stand, signed towards #1. Swapping the mentions flips the sign.

    A word has one code where the lexicon is sure of it, and another where it is not.
    """
    code = _code(_CUE, _lemmas(text, text.position), np.abs(text.cues["polarity"]) < 1)
    return _entries(text.sentence[text.position], code, text.cues["weight"])


def is_unsure(codes: np.ndarray) -> np.ndarray:
    """Which codes of `cue_words` are for words whose polarity the lexicon only guesses."""
    return (codes >> 3 & 1).astype(bool)


def structure(text: Passages) -> Entries:
    """How far to trust the lexicon in each kind of place, and each sentence frame's own lean."""
    rows, cues = np.arange(len(text)), text.cues
    votes = cues["weight"] * cues["polarity"]
    return join(
        [
            _entries(text.sentence[text.position], _code(_CONTEXT, cues["context"]), votes),
            _entries(rows, _code(_FRAME, text.facts["frame"]), _FRAME_VALUE),
            _entries(rows, _code(_CONSTANT, np.zeros_like(rows)), _FRAME_VALUE),
            _entries(rows, _code(_CONSTANT, np.ones_like(rows)), text.facts["lean"]),
        ]
    )


def topic_lemma(word: str) -> str:
    """How `word` counts towards an aspect: "quieter" as "quiet", and "the" as nothing."""
    base = lexicon.BASE_FORMS.get(word) or (word if word == "looks" else lemma(word))
    empty = base in lexicon.STOP_WORDS or word in lexicon.STOP_WORDS or word in lexicon.NEGATORS
    return "" if empty or len(word) < 2 or not word[0].isalpha() else base


def _closes_phrase(word: str) -> bool:
    return not _is_word(word) or word in lexicon.PIVOTS or word in lexicon.CONTRASTS


def nearness(text: Passages, far: float) -> np.ndarray:
    """For each token, 1 if it is in the phrase of a comparing word, and otherwise `far`."""
    value = np.full(len(text.word), far, np.float32)
    verdict = np.isin(text.cues["form"], (Form.VERDICT, Form.CHOICE))
    centres = text.position[(np.abs(text.cues["weight"]) >= _CENTRAL) & ~verdict]
    closes = text.vocabulary.table(_closes_phrase)[text.word]
    value[centres] = 1.0
    for step, reach in ((1, 2), (-1, 3)):  # "better battery life", "the ride is much smoother"
        near = centres
        for _ in range(reach):
            near = near[~closes.take(near + step, mode="wrap")] + step
            value[near] = 1.0
    return value


def topic_words(text: Passages) -> Entries:
    """Content words, coded by word number, each weighted by its `nearness`."""
    number = text.vocabulary.renumbered(text.word, topic_lemma)
    value = nearness(text, ComparisonSettings.far_word)
    return Entries(*(column[number >= 0] for column in (text.sentence, number, value)))


def feature_name(code: int, vocabulary: Sequence[str]) -> str:
    """A code of `positional_words` in the paper's notation, such as ``#1 sharper #2``."""
    region, negated = code >> 3 & 3, code >> 5 & 1
    parts = ["#1", "#2"]
    parts.insert(region, "(not) " * negated + vocabulary[code >> 6])
    return " ".join(parts)


@dataclass(frozen=True, eq=False)
class FeatureSet(Record):
    """The features that were kept, each with a column."""

    kind = "features"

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

    def of_batch(self, text: Passages, extract: Extractor) -> sparse.coo_array:
        """``[sentence, feature]``, with the values of repeated features added up."""
        sentence, code, value = extract(text)
        kept = (column := self._index.get_indexer(code)) >= 0
        places = sentence[kept].astype(np.int32), column[kept].astype(np.int32)
        return sparse.coo_array((value[kept], places), shape=(len(text), len(self)))

    def matrix(self, text: Passages, extract: Extractor) -> sparse.csr_array:
        """The same for any number of sentences."""
        return sparse.vstack(text.each(lambda part: self.of_batch(part, extract).tocsr()), "csr")
