"""What the point reader is told of a batch of clauses."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np

from compare_ppl.language.languages import ENGLISH
from compare_ppl.language.negators import negators
from compare_ppl.language.text import Text
from compare_ppl.readers.opinions.judgement import p_praise
from compare_ppl.readers.opinions.polarity import Polarity
from compare_ppl.readers.opinions.wording import Wording
from compare_ppl.readers.points.settings import PointSettings

COMPLAINT, PRAISE = SIDES = (-1, 1)

MENTIONED, JUDGED, IMPLIED, SAID = PARTS = range(4)
"""A token's part in taking a side. In "the room was small, like the flight", "small" is said,
"room" is judged and "flight" only mentioned. "Delayed" would imply a complaint by itself."""

JUDGING_TONE = 0.5
"""From which a word takes a side by itself."""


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

    def by_lexicon(self, wording: Wording) -> Self:
        """The same without what stars have taught, where a lexicon allows that."""
        if not wording.has_lexicon:
            return self
        tone = wording.plain * ~self.skipped
        return replace(self, tone=tone, p_praise=p_praise(wording, tone, 0))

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
    def is_judging(self) -> np.ndarray:
        """Whether each token plainly does."""
        return self.lean > JUDGING_TONE

    @cached_property
    def is_negator(self) -> np.ndarray:
        return self.text.is_in(negators(self.text.language))

    @cached_property
    def is_gerund(self) -> np.ndarray:
        text = self.text
        return text.vocabulary.table(_ends_in_ing).take(text.word) & (text.word != text.lemma)

    @cached_property
    def is_said(self) -> np.ndarray:
        """Whether each token is what its clause says, and not just what that is said of."""
        judging, to = self.is_judging, self.text.is_in(frozenset(["to"]))
        said = judging | self.after(judging & self.is_negator, 1, 2)  # "no bass"
        said |= self.after(self.after(judging, 1) & to, 1)  # "hard to cancel"
        return said | self.after(judging, 1) & self.is_gerund  # "stopped working"

    @cached_property
    def room(self) -> tuple[np.ndarray, np.ndarray]:
        """How many tokens of its clause stand before each token, and how many after, up to 99."""
        spans = self.text.clauses
        lengths = np.diff(spans.bounds).astype(np.int32)
        since = np.arange(len(spans.of_token), dtype=np.int32) - np.repeat(
            spans.bounds[:-1], lengths
        )
        until = np.repeat(lengths - 1, lengths) - since
        return np.minimum(since, 99).astype(np.int8), np.minimum(until, 99).astype(np.int8)

    def after(self, marked: np.ndarray, *steps: int) -> np.ndarray:
        """Whether each token comes one of those `steps` after a marked token of its clause."""
        found, (since, until) = np.zeros_like(marked), self.room
        for step in steps:
            found |= np.roll(marked, step) & (since >= step if step > 0 else until >= -step)
        return found

    def parts(self, settings: PointSettings) -> np.ndarray:
        """Each token's part in taking its clause's side."""
        spans, tone = self.text.clauses, self.side * self.tone
        is_bare = spans.total(self.text.is_word) <= settings.bare_words
        is_bare &= np.maximum(self.p_praise, 1 - self.p_praise) > settings.bare_chance
        is_bare &= spans.total(self.lean < -JUDGING_TONE) == 0
        judged = self.after(self.is_judging, *range(-settings.reach, settings.reach + 1))
        parts = np.where(self.is_said, np.int8(SAID), judged | is_bare[spans.of_token])
        return parts * (tone >= settings.plain_tone)[spans.of_token]


def _ends_in_ing(word: str) -> bool:
    return word.endswith("ing")
