"""Whole reviews as sparse rows of words and word pairs."""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from itertools import pairwise

import numpy as np
from scipy import sparse
from sklearn.feature_extraction.text import CountVectorizer

MAX_TERMS = 250_000

_WORD = re.compile(r"\w+(?:'\w+)*")
_TOKEN = re.compile(rf"{_WORD.pattern}|[!?.,$]")
_NEGATIONS = frozenset(
    {"not", "no", "never", "nothing", "none", "nor", "without", "hardly", "cannot"}
    | {"dont", "didnt", "wasnt", "wont"}
)
_ENDS_NEGATION = frozenset({"!", "?", ".", ",", "but"})
_NEGATION_REACH = 3
_STEM_LENGTH = 4
_PAIR_WEIGHT = 0.65  # a pair mostly repeats what its two words have said


def _fold(text: str) -> str:
    return unicodedata.normalize("NFC", text).lower().replace("’", "'")


def _terms(text: str, *, rich: bool) -> Iterator[tuple[str, str]]:
    """Each term of `text`, with the phrase that shows it to a reader."""
    tokens = (_TOKEN if rich else _WORD).findall(_fold(text))
    negation, distance = "", _NEGATION_REACH
    for token in tokens:
        if not rich:
            yield token, token
            continue
        distance = _NEGATION_REACH + 1 if token in _ENDS_NEGATION else distance + 1
        mark, phrase = "", token
        if distance <= _NEGATION_REACH:
            mark, phrase = "~", f"{negation} {token}" if distance == 1 else f"{negation} … {token}"
        yield mark + token, phrase
        if len(token) >= _STEM_LENGTH:
            yield f"{mark}{token[:_STEM_LENGTH]}*", phrase
        if token in _NEGATIONS or token.endswith("n't"):
            negation, distance = token, 0
    for pair in map(" ".join, pairwise(tokens)):
        yield pair, pair


def _analyse(text: str, *, rich: bool) -> list[str]:
    return [term for term, _ in _terms(text, rich=rich)]


@dataclass(frozen=True)
class Ngrams:
    """A fixed vocabulary that turns texts into a matrix ``[text, term]``.

    Plain features are the slides': 1 for each word and word pair that is present. `rich` ones add
    punctuation and word stems, mark the words after a negation, and grow with the log of the count.
    """

    terms: tuple[str, ...]
    rich: bool

    @classmethod
    def learn(cls, texts: Sequence[str], *, rich: bool) -> tuple["Ngrams", sparse.csr_array]:
        """The terms that two texts share (the `MAX_TERMS` commonest), and the texts' matrix."""
        if not any(_WORD.search(text) for text in texts):
            return cls((), rich), sparse.csr_array((len(texts), 0), dtype=np.float32)
        counter = CountVectorizer(analyzer=partial(_analyse, rich=rich), dtype=np.float32)
        counts = sparse.csr_array(counter.fit_transform(texts))
        spread = np.bincount(counts.indices, minlength=counts.shape[1])
        commonest = np.argsort(-spread, kind="stable")[:MAX_TERMS]
        kept = commonest[spread[commonest] >= 2]  # common terms side by side suit the CPU cache
        ngrams = cls(tuple(counter.get_feature_names_out()[kept]), rich)
        return ngrams, ngrams._weigh(counts[:, kept])

    def transform(self, texts: Sequence[str]) -> sparse.csr_array:
        """The matrix of `texts`. Terms outside the vocabulary are ignored."""
        if not self.terms:
            return sparse.csr_array((len(texts), 0), dtype=np.float32)
        counter = CountVectorizer(
            analyzer=partial(_analyse, rich=self.rich), vocabulary=self._columns, dtype=np.float32
        )
        return self._weigh(sparse.csr_array(counter.transform(texts)))

    def phrases(self, text: str) -> dict[int, str]:
        """For each column that `text` fills, its own words for it: "clean" for a stem "clea*".

        Commas and full stops are left out, so they alone have the phrase "".
        """
        found = reversed(list(_terms(text, rich=self.rich)))  # so that the first mention stays
        known = self._columns
        return {known[term]: phrase.strip(" ,.") for term, phrase in found if term in known}

    @cached_property
    def _columns(self) -> dict[str, int]:
        return {term: column for column, term in enumerate(self.terms)}

    @cached_property
    def _term_weights(self) -> np.ndarray:
        return np.array([_PAIR_WEIGHT if " " in term else 1 for term in self.terms], np.float32)

    def _weigh(self, counts: sparse.csr_array) -> sparse.csr_array:
        counts.sort_indices()
        if self.rich:
            counts.data = (1 + np.log(counts.data)) * self._term_weights[counts.indices]
        else:
            counts.data[:] = 1
        return counts
