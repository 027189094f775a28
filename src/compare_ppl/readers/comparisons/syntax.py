"""A shallow syntax of comparisons: each word's role, clause breaks, pivots and negation."""

from collections.abc import Mapping
from enum import IntFlag, auto

import numpy as np

from compare_ppl.language.english import lexicon
from compare_ppl.language.tokens import BETWEEN, END, LATER, Tokens


class Role(IntFlag):
    """What a word can do in a comparison."""

    COMPARATIVE = auto()
    VERDICT = auto()
    DEFEAT = auto()
    PLAIN = auto()
    BY = auto()
    ONLY_NEGATED = auto()
    FAR = auto()  # "as far as" compares nothing
    MEASURE = auto()
    FAILING = auto()
    HASTE = auto()
    AMOUNT = auto()
    NEGATOR = auto()
    PIVOT = auto()
    WEAK_PIVOT = auto()
    THAN = auto()
    AS = auto()
    STOP = auto()  # ends a clause for good: "but", ";"
    PAUSE = auto()  # a comma or bracket
    CANCEL = auto()  # undoes a negator before it: "not only", "no doubt"
    IF = auto()  # undoes a negator after it: "as good, if not better"
    CONTENT = auto()


POLAR = Role.COMPARATIVE | Role.VERDICT | Role.PLAIN
_MEMBERS = {
    Role.COMPARATIVE: lexicon.COMPARATIVES,
    Role.VERDICT: lexicon.VERDICTS,
    Role.DEFEAT: lexicon.DEFEATS,
    Role.PLAIN: lexicon.PLAIN_WORDS,
    Role.ONLY_NEGATED: lexicon.ONLY_NEGATED,
    Role.BY: {"by"},
    Role.FAR: {"far", "soon"},
    Role.MEASURE: lexicon.MEASURES,
    Role.FAILING: lexicon.FAILINGS,
    Role.HASTE: lexicon.HASTE,
    Role.AMOUNT: lexicon.AMOUNTS,
    Role.NEGATOR: lexicon.NEGATORS,
    Role.PIVOT: lexicon.PIVOTS,
    Role.WEAK_PIVOT: lexicon.WEAK_PIVOTS,
    Role.THAN: {"than"},
    Role.AS: {"as"},
    Role.IF: {"if"},
    Role.STOP: lexicon.CONTRASTS | set(";.?!"),
    Role.PAUSE: {*",:()-–—", "--", "because", "since"},
    Role.CANCEL: {"only", "just", "doubt", "question", "wonder", "mention", "surprisingly"},
}
_POLARITY = (
    dict.fromkeys(lexicon.ONLY_NEGATED, 1.0)
    | lexicon.MEASURES
    | lexicon.PLAIN_WORDS
    | lexicon.VERDICTS
    | lexicon.COMPARATIVES
    | lexicon.AMOUNTS
)

_NEGATION_REACH = 5


def _role(word: str) -> int:
    role = sum(int(role) for role, members in _MEMBERS.items() if word in members)
    is_content = len(word) > 2 and word.isalpha() and word not in lexicon.STOP_WORDS
    return role | (int(Role.CONTENT) if is_content else 0)


def _polarity(word: str) -> float:
    return _POLARITY.get(word, 0.0)


def previous(flags: np.ndarray, positions: np.ndarray) -> np.ndarray:
    """The last flagged position before each of `positions`, or -1."""
    flagged = np.concatenate([[-1], np.flatnonzero(flags)])
    return flagged[np.searchsorted(flagged, positions) - 1]


def following(flags: np.ndarray, positions: np.ndarray) -> np.ndarray:
    """The first flagged position after each of `positions`, or the length."""
    flagged = np.append(np.flatnonzero(flags), len(flags))
    return flagged[np.searchsorted(flagged, positions, side="right")]


class Syntax:
    """Flags for every token of a batch. `own_words` add to the lexicon or overrule it."""

    def __init__(self, tokens: Tokens, own_words: Mapping[str, float]) -> None:
        self.tokens, number = tokens, tokens.vocabulary.number
        own = [number(word) for word in own_words]
        idioms = [(*map(number, pair.split()), value) for pair, value in lexicon.IDIOMS.items()]
        roles = tokens.vocabulary.table(_role).astype(np.int32)
        polarities = tokens.vocabulary.table(_polarity).astype(np.float32)
        roles[own], polarities[own] = Role.COMPARATIVE, list(own_words.values())
        self.roles, self.polarity = roles[tokens.word], polarities[tokens.word]
        for opener, closer, polarity in idioms:
            found = np.flatnonzero(tokens.word == closer)
            found = found[tokens.word[found - 1] == opener]
            self.roles[found], self.polarity[found] = Role.VERDICT, polarity
        self.is_mark = tokens.word <= END
        self.stop = self.has(Role.STOP) | (tokens.word == END)
        self.pause = self.stop | self.has(Role.PAUSE)
        self.phrase_end = self.pause | self.is_mark
        self.negated = self._negated()
        self.roles[self.negated & self.has(Role.ONLY_NEGATED)] |= Role.VERDICT
        self.passive = self.has(Role.DEFEAT) & np.roll(self.has(Role.BY), -1)
        self.passive &= np.roll(self.is_mark, -2) | np.roll(self.is_mark, -3)
        self.pivot = self._pivots() | np.roll(self.passive, 1)

    def has(self, role: Role) -> np.ndarray:
        return (self.roles & int(role)) != 0

    def _pivots(self) -> np.ndarray:
        pivot = self.has(Role.PIVOT)
        weak = np.flatnonzero(self.has(Role.WEAK_PIVOT))
        comparing = previous(self.has(Role.COMPARATIVE | Role.VERDICT), weak)
        paired = previous(self.has(Role.AS), weak)
        opener = np.where(self.has(Role.AS)[weak], paired, comparing)
        mention_next = following(self.is_mark, weak) - weak <= 4
        pivot[weak] = mention_next & (opener > previous(self.pause, weak)) & (weak - opener <= 4)
        pivot[weak] &= ~self.has(Role.FAR)[weak - 1]
        verbs = np.flatnonzero(self.has(Role.DEFEAT) & ~self.passive)
        pivot[verbs] = following(self.is_mark, verbs) - verbs <= 5
        # "#1 over #2" and "prefer the feel of #1 over #2" need no opener close by.
        over = weak[self.tokens.word[weak] == self.tokens.vocabulary.number("over")]
        pivot[over] |= (self.tokens.region[over] == BETWEEN) & (
            following(self.is_mark, over) - over <= 4
        )
        return pivot

    def is_standard(self, mark: int) -> np.ndarray:
        """Whether a pivot introduces this mention, as in "than my old #2"."""
        position = self.tokens.marks[:, mark]
        pivot = previous(self.pivot, position)
        open_since = previous(self.stop | self.is_mark, position)
        return (pivot > open_since) & (position - pivot <= (12 if mark == LATER else 5))

    def _negated(self) -> np.ndarray:
        """Which tokens stand in the scope of a negator."""
        negator = self.has(Role.NEGATOR)
        cancel = self.has(Role.CANCEL)
        undone = negator & (np.roll(cancel, -1) | np.roll(self.has(Role.IF), 1))
        reach = np.flatnonzero(negator & ~undone & ~np.roll(undone, 1))
        negated = np.zeros(len(negator), bool)
        closes = self.pause | self.has(Role.THAN)
        for _ in range(_NEGATION_REACH):
            reach = reach[~closes[reach + 1]] + 1
            negated[reach] = True
        return negated
