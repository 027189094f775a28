"""The terms that can show an aspect, and which of them a corpus uses alike."""

from collections.abc import Collection
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import sparse

from compare_ppl.language.languages import stop_words
from compare_ppl.language.phrases import find_phrases
from compare_ppl.language.text import Text
from compare_ppl.language.vectors import unit

_MOST_TERMS = 5000
_MOST_CONTEXTS = 1500
_DIMENSIONS = 64
_COMMONEST = 300
_REACH = 3  # tokens between terms that are side by side


def term_of_token(text: Text, listed: Collection[str]) -> np.ndarray:
    """Each token's term, as a word number: the `listed` phrase or word that it is, or its lemma."""
    term = np.where(text.is_in(frozenset(listed)), text.word, text.lemma)
    phrases = [entry for entry in listed if " " in entry]
    found = find_phrases(text, [tuple(phrase.split()) for phrase in phrases])
    term[found >= 0] = np.array(list(map(text.vocabulary.number, phrases)), int)[found[found >= 0]]
    return term


def presence(row: np.ndarray, column: np.ndarray, shape: tuple[int, int]) -> sparse.csr_array:
    """A matrix with 1 at each pair of `row` and `column`. Columns below 0 are passed over."""
    kept = column >= 0
    places = row[kept].astype(np.int32), column[kept].astype(np.int32)
    matrix = sparse.csr_array((np.ones(kept.sum(), np.float32), places), shape=shape)
    matrix.data[:] = 1
    return matrix


@dataclass(frozen=True, eq=False)
class Terms:
    """A corpus's content terms, the commonest first."""

    text: Text
    words: list[str]
    of_token: np.ndarray  # [token], a position in `words`, or -1
    seen: int  # how many of the first the corpus has

    @classmethod
    def of(cls, text: Text, listed: Collection[str], is_name: np.ndarray) -> "Terms":
        """The commonest terms of `text` that are not names, and all that are `listed`."""
        term, words = term_of_token(text, listed), text.vocabulary.words
        wanted = text.vocabulary.among(frozenset(listed))
        stop = text.vocabulary.among(stop_words(text.language))
        counted = wanted[term] | ~(is_name | stop[term] | text.is_stop)
        counts = np.bincount(term[counted], minlength=len(wanted))
        order = np.argsort(-counts, kind="stable")[: np.count_nonzero(counts)].tolist()
        order = [n for n in order if wanted[n] or (len(words[n]) > 1 and words[n][0].isalpha())]
        kept = order[:_MOST_TERMS] + [n for n in order[_MOST_TERMS:] if wanted[n]]
        position = np.full(len(wanted), -1, np.int32)
        position[kept] = np.arange(len(kept))
        found = [words[n] for n in kept]
        missing = sorted(set(listed).difference(found))
        return cls(text, found + missing, np.where(counted, position[term], -1), len(found))

    @cached_property
    def position(self) -> dict[str, int]:
        """Each term's place in `words`."""
        return {word: place for place, word in enumerate(self.words)}

    @cached_property
    def in_sentence(self) -> sparse.csr_array:
        """Whether each sentence has each term."""
        sentences = self.text.sentences
        return presence(sentences.of_token, self.of_token, (len(sentences), len(self.words)))

    @cached_property
    def vectors(self) -> np.ndarray:
        """A unit vector for each term, shortened for rare ones, of which little is known.

        They factorise the positive pointwise mutual information of terms that are side by side
        or, counting less, share a clause or a sentence.
        """
        size, in_sentence = len(self.words), self.in_sentence
        if self.seen < 2 * _DIMENSIONS:
            return np.zeros((size, 1), np.float32)
        text, at = self.text, np.flatnonzero(self.of_token >= 0)
        in_clause = presence(text.clauses.of_token, self.of_token, (len(text.clauses), size))
        pairs = 0.3 * (in_clause.T @ in_clause) + 0.15 * (in_sentence.T @ in_sentence)
        near = (np.diff(text.sentences.of_token[at]) == 0) & (np.diff(at) <= _REACH)
        places = self.of_token[at[:-1][near]], self.of_token[at[1:][near]]
        beside = sparse.csr_array((np.ones(near.sum(), np.float32), places), shape=pairs.shape)
        pairs = (pairs + beside + beside.T).tocoo()
        distinct = pairs.row != pairs.col
        row, column, count = pairs.row[distinct], pairs.col[distinct], pairs.data[distinct]
        total = np.bincount(row, count, size)
        smoothed = total**0.75
        information = np.log(count * smoothed.sum() / total[row] / smoothed[column])
        kept = (information > 0) & (column < _MOST_CONTEXTS)
        strength = (information * count / (count + 2))[kept].astype(np.float32)
        matrix = sparse.csr_array(
            (strength, (row[kept], column[kept])), shape=(size, min(size, _MOST_CONTEXTS))
        )
        vectors = unit(_leading_factors(matrix))
        counts = in_clause.sum(axis=0)
        weight = np.sqrt(counts)
        vectors = unit(vectors - weight @ vectors / weight.sum())
        vectors[matrix.sum(axis=1) == 0] = 0
        return vectors * np.sqrt(counts / (counts + 10))[:, None]

    def likeness(self, others: np.ndarray, usual: float) -> np.ndarray:
        """``[term, other]``: how well each term could stand in for those at `others`, up to 1.

        By `vectors` alone, "satisfait" is like "prix", which it often stands beside. So the two
        must also follow the same words. A large corpus makes all cosines larger, and they are
        scaled back until the commonest terms' median is the `usual`.
        """
        at = np.flatnonzero(self.of_token >= 0)
        shape = len(self.words), len(self.text.vocabulary)
        places = self.of_token[at], self.text.word[at - 1]
        before = sparse.csr_array((np.ones(len(at), np.float32), places), shape=shape)
        before = sparse.csr_array(before / np.maximum(before.sum(axis=1), 1)[:, None]).sqrt()
        near = self.vectors @ self.vectors[others].T
        scale = usual / max(np.median(np.abs(near[:_COMMONEST, :_COMMONEST])), usual)
        near *= scale * (before @ before[others].T).toarray()
        near[others, np.arange(len(others))] = 1
        return near


def _leading_factors(matrix: sparse.csr_array) -> np.ndarray:
    """U √Σ of a truncated singular value decomposition."""
    from sklearn.utils.extmath import randomized_svd  # slow to import, and English never needs it

    left, values, _ = randomized_svd(matrix, _DIMENSIONS, n_iter=4, random_state=0)
    return left * np.sqrt(values)
