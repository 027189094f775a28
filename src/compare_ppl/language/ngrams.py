"""Whole reviews as sparse rows of words and word pairs."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy import sparse

from compare_ppl.language.detection import Languages
from compare_ppl.language.languages import ENGLISH, contrasts
from compare_ppl.language.stream import JOINED
from compare_ppl.language.text import Text, split_text
from compare_ppl.language.vocabulary import Vocabulary

MAX_TERMS = 250_000

_NEGATION_REACH = 3
_STEM_LENGTH = 4
_PAIR_WEIGHT = 0.65  # a pair mostly repeats what its two words have said
_NEGATIONS = frozenset("not n't no never nothing none nor without hardly cannot".split())
_TAILS = frozenset("n't 's 'd 'm 've 're 'll".split())
_PUNCTUATION = frozenset([*"!?.,", "..."])
_BATCH = 2_000

# A term's key is `first * _SECOND + second`, of two word numbers. No text holds the first words of
# a vocabulary, so as `first` they can stand for a lone word, and for one under a negation.
_SECOND = 1 << 32
_PLAIN, _NEGATED = 0, 1


class _Found(NamedTuple):
    """Each occurrence of a term in a batch."""

    key: np.ndarray
    first: np.ndarray  # the token that opens it, which may be a negation
    last: np.ndarray


@dataclass(frozen=True)
class Ngrams:
    """A fixed vocabulary that turns texts into a matrix ``[text, term]``.

    Plain features are the slides': 1 for each word and word pair that is present. `rich` ones add
    punctuation and word stems ("clea*"), mark the words after an English negation ("~clean"), and
    grow with the log of the count.
    """

    terms: tuple[str, ...]
    rich: bool
    language: str

    @classmethod
    def learn(cls, texts: Sequence[str], *, rich: bool) -> tuple["Ngrams", sparse.csr_array]:
        """The terms that two texts share (the `MAX_TERMS` commonest), and the texts' matrix."""
        language, vocabulary = Languages.of(texts).main[0], Vocabulary()
        tallies = [_tally(text, rich) for text in _batches(texts, vocabulary, language)]
        keys, spread = _shared(tallies)
        spelled = np.array([_spell(key, vocabulary) for key in keys.tolist()], object)
        # Common terms side by side suit the CPU cache. Ties go by spelling, not by row order.
        order = np.argsort(spelled)
        order = order[np.argsort(-spread[order], kind="stable")[:MAX_TERMS]]
        ngrams = cls(tuple(spelled[order]), rich, language)
        return ngrams, ngrams._matrix(tallies, pd.Index(keys[order]))

    def transform(self, texts: Sequence[str]) -> sparse.csr_array:
        """The matrix of `texts`. Terms outside the vocabulary are ignored."""
        vocabulary, columns = self._index
        tallies = [_tally(text, self.rich) for text in _batches(texts, vocabulary, self.language)]
        return self._matrix(tallies, columns)

    def phrases(self, texts: Sequence[str]) -> Iterator[dict[int, str]]:
        """For each column that a text fills, its own words for it: "clean" for a stem "clea*".

        Commas and full stops are left out, so they alone have the phrase "".
        """
        vocabulary, columns = self._index
        for text in _batches(texts, vocabulary, self.language):
            found = _find(text, self.rich)
            column, review = columns.get_indexer(found.key), _review_of_token(text)[found.last]
            order = np.flatnonzero(column >= 0)
            order = order[np.argsort(-found.last[order], kind="stable")]  # the first mention stays
            shown = _show(text, _Found(*(part[order] for part in found)), review[order])
            phrases: list[dict[int, str]] = [{} for _ in text.reviews]
            for row, place, phrase in zip(review[order], column[order], shown, strict=True):
                phrases[row][int(place)] = phrase
            yield from phrases

    @cached_property
    def _index(self) -> tuple[Vocabulary, pd.Index]:
        vocabulary = Vocabulary()
        return vocabulary, pd.Index([_key(term, vocabulary) for term in self.terms], np.int64)

    def _matrix(self, tallies: list["_Tally"], columns: pd.Index) -> sparse.csr_array:
        blocks = [sparse.csr_array((0, len(columns)), dtype=np.float32)]
        for keys, counts in tallies:
            column = columns.get_indexer(keys).astype(np.int32)
            known = np.flatnonzero(column >= 0).astype(np.int32)
            places = np.ones(len(known), np.float32), (known, column[known])
            blocks.append(counts @ sparse.csr_array(places, (len(keys), len(columns))))
        return weigh(sparse.vstack(blocks, format="csr"), self.terms, rich=self.rich)


def weigh(counts: sparse.csr_array, terms: Sequence[str], *, rich: bool) -> sparse.csr_array:
    """Turn `counts` of `terms` into features, in place."""
    counts.sort_indices()
    if rich:
        weights = np.array([_PAIR_WEIGHT if " " in term else 1 for term in terms], np.float32)
        counts.data = (1 + np.log(counts.data)) * weights[counts.indices]
    else:
        counts.data[:] = 1
    return counts


class _Tally(NamedTuple):
    keys: np.ndarray  # [term]
    counts: sparse.csr_array  # [review, term]


def _batches(texts: Sequence[str], vocabulary: Vocabulary, language: str) -> Iterator[Text]:
    for start in range(0, len(texts), _BATCH):
        yield split_text(texts[start : start + _BATCH], vocabulary, language)


def _review_of_token(text: Text) -> np.ndarray:
    return text.sentences.review[text.sentences.of_token]


def _tally(text: Text, rich: bool) -> _Tally:
    found = _find(text, rich)
    column, keys = pd.factorize(found.key)
    places = _review_of_token(text)[found.last], column.astype(np.int32)
    shape = len(text.reviews), len(keys)
    return _Tally(keys, sparse.csr_array((np.ones(len(column), np.float32), places), shape))


def _shared(tallies: list[_Tally]) -> tuple[np.ndarray, np.ndarray]:
    """The keys that two reviews or more have, and how many do."""
    if not tallies:
        return np.zeros(0, np.int64), np.zeros(0)
    term, keys = pd.factorize(np.concatenate([tally.keys for tally in tallies]))
    parts = [np.bincount(counts.indices, minlength=len(own)) for own, counts in tallies]
    spread = np.bincount(term, np.concatenate(parts))
    return keys[spread >= 2], spread[spread >= 2]


def _find(text: Text, rich: bool) -> _Found:
    others = _TAILS | _PUNCTUATION | {"$"} if rich else _TAILS
    token = np.flatnonzero(text.is_word | text.is_in(others))
    word, review = text.word[token].astype(np.int64), _review_of_token(text)[token]
    pair = np.flatnonzero(review[1:] == review[:-1])
    parts = [(word[pair] * _SECOND + word[pair + 1], token[pair], token[pair + 1])]
    if rich:
        first = token[_negations(text, token, review)]
        mark = np.where(first < token, _NEGATED, _PLAIN) * _SECOND
        stem = text.vocabulary.renumbered(word, _stem)
        long = stem >= 0
        parts += [(mark + word, first, token), ((mark + stem)[long], first[long], token[long])]
    else:
        parts.append((word, token, token))
    return _Found(*map(np.concatenate, zip(*parts, strict=True)))


def _negations(text: Text, token: np.ndarray, review: np.ndarray) -> np.ndarray:
    """For each `token`, the place among them of the negation that reaches it, or else its own."""
    place = np.arange(len(token))
    if text.language != ENGLISH:
        return place
    tokens = text.at(token)
    ends = tokens.is_in(_PUNCTUATION | contrasts(ENGLISH)) | (np.diff(review, prepend=-1) > 0)
    negation = np.maximum.accumulate(np.where(tokens.is_in(_NEGATIONS), place, -1))
    negation = np.append(-1, negation)[:-1]
    reaches = negation >= np.maximum.accumulate(np.where(ends, place, 0))
    return np.where(reaches & (place - negation <= _NEGATION_REACH), negation, place)


def _stem(word: str) -> str:
    return f"{word[:_STEM_LENGTH]}*" if len(word) >= _STEM_LENGTH else ""


def _spell(key: int, vocabulary: Vocabulary) -> str:
    first, second = divmod(key, _SECOND)
    prefix = {_PLAIN: "", _NEGATED: "~"}.get(first)
    return (f"{vocabulary.words[first]} " if prefix is None else prefix) + vocabulary.words[second]


def _key(term: str, vocabulary: Vocabulary) -> int:
    first, _, second = term.rpartition(" ")
    if first:
        return vocabulary.number(first) * _SECOND + vocabulary.number(second)
    mark = _NEGATED if term.startswith("~") else _PLAIN
    return mark * _SECOND + vocabulary.number(term.removeprefix("~"))


def _show(text: Text, found: _Found, review: np.ndarray) -> Iterator[str]:
    """Each occurrence in the review's own words, with contractions whole."""
    is_tail = text.is_in(_TAILS) & (text.gap == JOINED)
    place = np.arange(len(is_tail))
    start, end = text.start[place - is_tail], text.end[place + np.roll(is_tail, -1)]
    is_apart = (found.key // _SECOND == _NEGATED) & (found.last > found.first + 1)
    edges = start[found.first], end[found.first], start[found.last], end[found.last]
    for row, apart, a, b, c, d in zip(
        *(x.tolist() for x in (review, is_apart, *edges)), strict=True
    ):
        typed = text.reviews[row]
        phrase = typed[a:d] if b >= c else f"{typed[a:b]}{' … ' if apart else ' '}{typed[c:d]}"
        yield phrase.lower().strip(" ,.")
