"""What the point reader is told of a batch of clauses."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from compare_ppl.language.languages import ENGLISH
from compare_ppl.language.negators import negators
from compare_ppl.language.text import Text
from compare_ppl.language.words import FUNCTION_WORDS, word_set
from compare_ppl.readers.opinions.judgement import p_praise
from compare_ppl.readers.opinions.polarity import Polarity
from compare_ppl.readers.opinions.wording import Wording

COMPLAINT, PRAISE = SIDES = (-1, 1)

JUDGING_TONE = 0.5
"""From which a word takes a side by itself."""
STRONG_TONE = 1.0
"""From which it does so whatever it is said of: "noisy" does, and "small" does not."""


@dataclass(frozen=True, eq=False)
class Clauses:
    """Reviews in one language, with the opinion reader's view of each token and clause."""

    text: Text
    is_name: np.ndarray  # [token]
    word_tone: np.ndarray  # [token]
    tone: np.ndarray  # [clause]
    p_praise: np.ndarray  # [clause]
    skipped: np.ndarray  # [clause]: it is about a rival, or is known to be no opinion

    @classmethod
    def of(cls, wording: Wording, polarity: Polarity, skipped: np.ndarray) -> Self:
        """As a corpus's `polarity` reads its `wording`."""
        skipped = skipped | wording.is_aside
        tone = (polarity.read(wording, skipped)[0] + wording.plain - wording.graded) * ~skipped
        praise = p_praise(wording, tone, polarity.usual_odds)
        return cls(
            wording.text, wording.is_name, polarity.word_tones(wording), tone, praise, skipped
        )

    @cached_property
    def side(self) -> np.ndarray:
        """Each clause's likelier side, or 0 if it is skipped."""
        return np.where(self.p_praise > 0.5, PRAISE, COMPLAINT).astype(np.int8) * ~self.skipped

    @cached_property
    def lean(self) -> np.ndarray:
        """How far each token takes its clause's side."""
        lean = self.side[self.text.clauses.of_token] * self.word_tone
        is_small = self.text.is_stop & ~self.is_negator  # their tones, if learned, are mere company
        return lean if self.text.language == ENGLISH else lean * ~is_small

    @cached_property
    def is_negator(self) -> np.ndarray:
        return self.text.is_in(negators(self.text.language))

    @cached_property
    def is_negated(self) -> np.ndarray:
        return np.any([self.after(self.is_negator, step) for step in (1, 2, 3)], axis=0)

    @cached_property
    def is_small(self) -> np.ndarray:
        """Whether each token is a function word, a negator, a name or no word at all."""
        text = self.text
        small = text.is_in(FUNCTION_WORDS) if text.language == ENGLISH else text.is_stop
        small |= self.after(self.is_negator) & self.among("longer")
        return small | self.is_negator | self.is_name | ~text.is_word

    @cached_property
    def is_gerund(self) -> np.ndarray:
        text = self.text
        return text.vocabulary.table(_ends_in_ing).take(text.word) & (text.word != text.lemma)

    @cached_property
    def judges(self) -> np.ndarray:
        """Whether each token plainly takes its clause's side, as "keeps" in "keeps closing"."""
        persists = self.among("stop stops stopped keeps") & self.after(self.is_gerund, -1)
        is_complaint = (self.side == COMPLAINT)[self.text.clauses.of_token]
        judges = (self.lean > JUDGING_TONE) | persists & is_complaint
        # The lexicon gives the tone of a phrase, such as "does not work", to its first word.
        return judges | self.after(judges & self.is_small) & self.is_negator

    def among(self, words: str) -> np.ndarray:
        """Whether each token is one of these English `words`."""
        return self.text.is_in(word_set(words if self.text.language == ENGLISH else ""))

    def after(self, marked: np.ndarray, step: int = 1) -> np.ndarray:
        """Whether each token is `step` after a marked one of its clause; before it, if below 0."""
        clause, found = self.text.clauses.of_token, np.zeros_like(marked)
        here, there = (slice(abs(step), None), slice(-abs(step)))[:: np.sign(step)]
        found[here] = marked[there] & (clause[here] == clause[there])
        return found


def _ends_in_ing(word: str) -> bool:
    return word.endswith("ing")
