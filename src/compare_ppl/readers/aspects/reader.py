"""Reading which aspects a clause is about."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy import sparse

from compare_ppl.files.records import Record
from compare_ppl.language.english.themes import VAGUE_NOUNS
from compare_ppl.language.languages import ENGLISH
from compare_ppl.language.text import Text
from compare_ppl.readers.aspects.settings import AspectSettings
from compare_ppl.readers.aspects.terms import presence, term_of_token

GENERAL = "general"
"""What a clause is about when it is about none of the aspects."""


@dataclass(frozen=True, eq=False)
class AspectTerms(Record):
    """What each term says of each aspect, in one language.

    A clause's odds of being about an aspect are the sum of its terms' odds, raised or lowered by
    their mean pull.

    Attributes:
        terms: Words and phrases, the commonest first.
        chance: ``[term, aspect]``, that a clause with the term is about the aspect.
        pull: ``[term, aspect]``, in log odds: whether the term keeps the aspect's company.
        size: ``[term]``, how much its pull counts; about 1.
        seen: How many of the first terms the corpus had.
    """

    kind = "aspect terms"

    terms: list[str]
    chance: np.ndarray
    pull: np.ndarray
    size: np.ndarray
    seen: int
    settings: AspectSettings

    @classmethod
    def without_company(cls, terms: list[str], chance: np.ndarray, seen: int) -> Self:
        """Terms that speak only by their own `chance`."""
        size = np.ones(len(terms), np.float32)
        return cls(terms, chance, np.zeros_like(chance), size, seen, AspectSettings())

    @property
    def has_words(self) -> np.ndarray:
        """Whether each aspect has a term that is likely to show it."""
        return (self.chance > 0.5).any(axis=0)

    def find(self, text: Text) -> np.ndarray:
        """Each token's position in `terms`, or -1."""
        numbers = [text.vocabulary.number(term) for term in self.terms]
        term = term_of_token(text, self.terms)
        position = np.full(len(text.vocabulary), -1, np.int32)
        position[numbers] = np.arange(len(numbers))
        found = position[term]
        if text.language == ENGLISH:  # "sound quality" is about sound, even if quality is an aspect
            vague = np.flatnonzero(text.is_in(VAGUE_NOUNS) & (found >= 0))
            vague = vague[~np.isin(vague, text.clauses.bounds) & (found[vague - 1] >= 0)]
            aspect = self.chance.argmax(axis=1) if self.chance.size else found
            is_sure = self.strongest(found[vague - 1]) > 0.8
            found[vague[is_sure & (aspect[found[vague]] != aspect[found[vague - 1]])]] = -1
        return found

    def strongest(self, found: np.ndarray) -> np.ndarray:
        """The chance that each of the `found` terms gives its likeliest aspect; 0 for no term."""
        return np.append(self.chance.max(axis=1, initial=0), np.float32(0))[found]

    def named(self, text: Text, found: np.ndarray | None = None) -> np.ndarray:
        """``[clause, aspect]``: the probability of each aspect from the clause's own words."""
        found = self.find(text) if found is None else found
        has_term = presence(text.clauses.of_token, found, (len(text.clauses), len(self.terms)))
        return self._about(has_term)

    def _about(self, has_term: sparse.csr_array) -> np.ndarray:
        length = np.sqrt(has_term @ self.size**2 + np.float32(0.5))
        pull = has_term @ (self.size[:, None] * self.pull) / length[:, None]
        odds = has_term @ (self.chance / (1 - self.chance)) * np.exp(pull)
        return odds / (1 + odds)

    def carried_over(self, named: np.ndarray, text: Text) -> np.ndarray:
        """`named`, where a clause with no aspect takes its heading's, or maybe the last one's."""
        continues = (np.diff(text.sentence_of_clause, prepend=-1) == 0)[:, None]
        heading = text.form.heading
        around = np.maximum(
            self.settings.carried * continues * np.roll(named, 1, axis=0),
            named[heading] * (heading >= 0)[:, None],
            dtype=np.float32,
        )
        return named + (1 - named.max(axis=1, keepdims=True, initial=0)) * around

    def leading(self, aspect: int, most: int) -> list[str]:
        """The aspect's commonest terms that are enough by themselves."""
        alone = sparse.eye_array(self.seen, len(self.terms), format="csr")
        sure = np.flatnonzero(self._about(alone)[:, aspect] > 0.5)
        return [self.terms[term] for term in sure[:most]]
