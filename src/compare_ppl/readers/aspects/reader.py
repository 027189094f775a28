"""Reading which aspects a clause is about."""

from dataclasses import dataclass

import numpy as np

from compare_ppl.language.text import Text
from compare_ppl.readers.aspects.terms import presence, term_of_token

GENERAL = "general"
"""What a clause is about when it is about none of the aspects."""

_CARRIED = 0.5  # "The staff were lovely, and always had time": the second clause has no word


@dataclass(frozen=True, eq=False)
class AspectTerms:
    """The terms of each aspect in one language. Each term in a clause is a separate chance."""

    terms: list[str]  # the commonest first
    chance: np.ndarray  # [term, aspect]
    seen: int = 0  # how many of the first terms the corpus had

    def named(self, text: Text) -> np.ndarray:
        """``[clause, aspect]``: the probability of each aspect from the clause's own words."""
        numbers = [text.vocabulary.number(term) for term in self.terms]
        term = term_of_token(text, self.terms)
        position = np.full(len(text.vocabulary), -1, np.int32)
        position[numbers] = np.arange(len(numbers))
        shape = len(text.clauses), len(numbers)
        found = presence(text.clauses.of_token, position[term], shape)
        return -np.expm1(found @ np.log1p(-self.chance)).astype(np.float32)

    def leading(self, aspect: int, most: int) -> list[str]:
        """The aspect's commonest sure terms."""
        sure = np.flatnonzero(self.chance[: self.seen, aspect] > 0.5)
        return [self.terms[term] for term in sure[:most]]


def carry_over(named: np.ndarray, sentence: np.ndarray) -> np.ndarray:
    """`named`, with a clause that names no aspect likely to go on about the one before it."""
    continues = (np.diff(sentence, prepend=-1) == 0)[:, None]
    vacant = 1 - named.max(axis=1, keepdims=True, initial=0)
    return named + np.float32(_CARRIED) * vacant * continues * np.roll(named, 1, axis=0)
