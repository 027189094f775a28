"""How a rater saved in format 1 reads text. Its weights depend on this, so it never changes."""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

import numpy as np
from scipy import sparse
from sklearn.feature_extraction.text import CountVectorizer

from compare_ppl.language.ngrams import weigh

_WORD = re.compile(r"\w+(?:'\w+)*")
_TOKEN = re.compile(rf"{_WORD.pattern}|[!?.,$]")
_NEGATIONS = frozenset(
    "not no never nothing none nor without hardly cannot dont didnt wasnt wont".split()
)
_ENDS_NEGATION = frozenset({"!", "?", ".", ",", "but"})
_NEGATION_REACH = 3
_STEM_LENGTH = 4


@dataclass(frozen=True)
class ReleasedNgrams:
    """Stands in for `Ngrams`, on text that is not cleaned and has no emoji."""

    terms: tuple[str, ...]
    rich: bool
    language = None

    def transform(self, texts: Sequence[str]) -> sparse.csr_array:
        """The matrix of `texts`."""
        counter = CountVectorizer(
            analyzer=lambda text: [term for term, _ in self._find(text)],
            vocabulary=self._columns,
            dtype=np.float32,
        )
        return weigh(sparse.csr_array(counter.transform(texts)), self.terms, rich=self.rich)

    def phrases(self, texts: Sequence[str]) -> Iterator[dict[int, str]]:
        """For each column that a text fills, its own words for it."""
        known = self._columns
        for text in texts:
            found = reversed(list(self._find(text)))  # so that the first mention stays
            yield {known[term]: phrase.strip(" ,.") for term, phrase in found if term in known}

    @cached_property
    def _columns(self) -> dict[str, int]:
        return {term: column for column, term in enumerate(self.terms)}

    def _find(self, text: str) -> Iterator[tuple[str, str]]:
        """Each term of `text`, with the phrase that shows it to a reader."""
        folded = unicodedata.normalize("NFC", text).lower().replace("’", "'")
        tokens = (_TOKEN if self.rich else _WORD).findall(folded)
        negation, distance = "", _NEGATION_REACH
        for token in tokens:
            if not self.rich:
                yield token, token
                continue
            distance = _NEGATION_REACH + 1 if token in _ENDS_NEGATION else distance + 1
            mark, phrase = "", token
            if distance <= _NEGATION_REACH:
                mark, phrase = "~", f"{negation}{' ' if distance == 1 else ' … '}{token}"
            yield mark + token, phrase
            if len(token) >= _STEM_LENGTH:
                yield f"{mark}{token[:_STEM_LENGTH]}*", phrase
            if token in _NEGATIONS or token.endswith("n't"):
                negation, distance = token, 0
        for pair in map(" ".join, pairwise(tokens)):
            yield pair, pair
