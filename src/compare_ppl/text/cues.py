"""Reading a comparison by rule: which words carry an opinion, and of which mention.

"#1 is not as quiet as #2" has one cue, "quiet". It is said of #1, since #2 is the standard of
comparison; it praises; and it is negated. So the sentence leans towards #2.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from enum import IntFlag, auto

import numpy as np

from compare_ppl.text import lexicon
from compare_ppl.text.tokens import AFTER, BEFORE, BETWEEN, EARLIER, END, LATER, Tokens


class _Role(IntFlag):
    COMPARATIVE = auto()
    VERDICT = auto()
    DEFEAT = auto()
    PLAIN = auto()
    BY = auto()
    IDIOM = auto()  # "as far as" compares nothing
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


_POLAR = _Role.COMPARATIVE | _Role.VERDICT | _Role.PLAIN
_MEMBERS = {
    _Role.COMPARATIVE: lexicon.COMPARATIVES,
    _Role.VERDICT: lexicon.VERDICTS,
    _Role.DEFEAT: lexicon.DEFEATS,
    _Role.PLAIN: lexicon.PLAIN_WORDS,
    _Role.BY: {"by"},
    _Role.IDIOM: {"far", "soon"},
    _Role.MEASURE: lexicon.MEASURES,
    _Role.FAILING: lexicon.FAILINGS,
    _Role.HASTE: lexicon.HASTE,
    _Role.AMOUNT: lexicon.AMOUNTS,
    _Role.NEGATOR: lexicon.NEGATORS,
    _Role.PIVOT: lexicon.PIVOTS,
    _Role.WEAK_PIVOT: lexicon.WEAK_PIVOTS,
    _Role.THAN: {"than"},
    _Role.AS: {"as"},
    _Role.IF: {"if"},
    _Role.STOP: lexicon.CONTRASTS | set(";.?!"),
    _Role.PAUSE: {*",:()-–—", "--", "because", "since"},
    _Role.CANCEL: {"only", "just", "doubt", "question", "wonder", "mention", "surprisingly"},
}
_POLARITY = (
    lexicon.MEASURES
    | lexicon.PLAIN_WORDS
    | lexicon.VERDICTS
    | lexicon.COMPARATIVES
    | lexicon.AMOUNTS
)

# What an amount says when nothing tells of what: "more" is mostly good, "smaller" either way.
_BARE_AMOUNT = {"smaller": 0.1, "most": 0.0, "least": 0.0, "extra": 0.2, "longer": 0.25}
_NEGATION_REACH = 5

# Writers favour what they hold up against a standard, else what they name first, unless a new
# clause turns to the other ("#1 is fine, but #2 ..."). Rows: the mentions share a phrase, a comma
# parts them, "but" does. Columns: the standard is neither, #1, #2, both.
_FRAME_LEAN = np.array(
    [[0.2, -0.15, 0.25, 0.25], [0, -0.15, 0.25, 0.25], [-0.15, -0.3, 0.1, 0]]
).ravel()


def _role(word: str) -> int:
    role = sum(int(role) for role, members in _MEMBERS.items() if word in members)
    is_content = len(word) > 2 and word.isalpha() and word not in lexicon.STOP_WORDS
    return role | (int(_Role.CONTENT) if is_content else 0)


def _polarity(word: str) -> float:
    return _POLARITY.get(word, 0.0)


def _bare_amount(word: str) -> float:
    return _BARE_AMOUNT.get(word, 0.5 * lexicon.AMOUNTS.get(word, 0.0))


@dataclass(frozen=True)
class Cues:
    """The opinion words of a batch. All arrays but the last two are ``[cue]``."""

    position: np.ndarray
    sentence: np.ndarray
    polarity: np.ndarray  # what the lexicon makes of the word in its phrase, -1 to 1
    direction: np.ndarray  # +1 where praise would favour #1, -1 where #2, negation included
    weight: np.ndarray  # its share of the sentence's opinion, 0 to 1
    context: np.ndarray  # a small number for its kind and place
    negated: np.ndarray  # [token]
    frame: np.ndarray  # [sentence]: which mentions are standards, and what parts them

    @property
    def lean(self) -> np.ndarray:
        """How far each sentence leans towards #1 by the lexicon alone, about -1 to 1."""
        votes = self.polarity * self.direction * self.weight
        return np.bincount(self.sentence, votes, len(self.frame)) + _FRAME_LEAN[self.frame]


def _previous(flags: np.ndarray, positions: np.ndarray) -> np.ndarray:
    """The last flagged position before each of `positions`, or -1."""
    flagged = np.concatenate([[-1], np.flatnonzero(flags)])
    return flagged[np.searchsorted(flagged, positions) - 1]


def _following(flags: np.ndarray, positions: np.ndarray) -> np.ndarray:
    """The first flagged position after each of `positions`, or the length."""
    flagged = np.append(np.flatnonzero(flags), len(flags))
    return flagged[np.searchsorted(flagged, positions, side="right")]


class _Reader:
    """The steps of `find_cues`, over one batch."""

    def __init__(self, tokens: Tokens, own_words: Mapping[str, float]) -> None:
        self.tokens = tokens
        numbers = [tokens.vocabulary.number(word) for word in own_words]
        roles = tokens.vocabulary.table(_role).astype(np.int32)
        self.polarities = tokens.vocabulary.table(_polarity).copy()
        roles[numbers] = _Role.COMPARATIVE
        self.polarities[numbers] = list(own_words.values())
        self.roles = roles[tokens.word]
        self.is_mark = tokens.word <= END
        self.stop = self.has(_Role.STOP) | (tokens.word == END)
        self.pause = self.stop | self.has(_Role.PAUSE)
        self.phrase_end = self.pause | self.is_mark
        self.passive = self.has(_Role.DEFEAT) & np.roll(self.has(_Role.BY), -1)
        self.passive &= np.roll(self.is_mark, -2) | np.roll(self.is_mark, -3)
        self.pivot = self._pivots() | np.roll(self.passive, 1)

    def has(self, role: _Role) -> np.ndarray:
        return (self.roles & int(role)) != 0

    def _pivots(self) -> np.ndarray:
        pivot = self.has(_Role.PIVOT)
        weak = np.flatnonzero(self.has(_Role.WEAK_PIVOT))
        comparing = _previous(self.has(_Role.COMPARATIVE | _Role.VERDICT), weak)
        paired = _previous(self.has(_Role.AS), weak)
        opener = np.where(self.has(_Role.AS)[weak], paired, comparing)
        mention_next = _following(self.is_mark, weak) - weak <= 4
        pivot[weak] = mention_next & (opener > _previous(self.pause, weak)) & (weak - opener <= 4)
        pivot[weak] &= ~self.has(_Role.IDIOM)[weak - 1]
        verbs = np.flatnonzero(self.has(_Role.DEFEAT) & ~self.passive)
        pivot[verbs] = _following(self.is_mark, verbs) - verbs <= 5
        # "#1 over #2" and "prefer the feel of #1 over #2" need no opener close by.
        over = weak[self.tokens.word[weak] == self.tokens.vocabulary.number("over")]
        pivot[over] |= (self.tokens.region[over] == BETWEEN) & (
            _following(self.is_mark, over) - over <= 4
        )
        return pivot

    def is_standard(self, mark: int) -> np.ndarray:
        """Whether a pivot introduces this mention, as in "than my old #2"."""
        position = self.tokens.marks[:, mark]
        pivot = _previous(self.pivot, position)
        open_since = _previous(self.stop | self.is_mark, position)
        return (pivot > open_since) & (position - pivot <= (12 if mark == LATER else 5))

    def negated(self) -> np.ndarray:
        """Which tokens stand in the scope of a negator."""
        negator = self.has(_Role.NEGATOR)
        cancel = self.has(_Role.CANCEL)
        undone = negator & (np.roll(cancel, -1) | np.roll(self.has(_Role.IF), 1))
        reach = np.flatnonzero(negator & ~undone & ~np.roll(undone, 1))
        negated = np.zeros(len(negator), bool)
        closes = self.pause | self.has(_Role.THAN)
        for _ in range(_NEGATION_REACH):
            reach = reach[~closes[reach + 1]] + 1
            negated[reach] = True
        return negated

    def _amount_heads(self) -> tuple[np.ndarray, np.ndarray]:
        """Pair words of amount with what they measure: "less noise", "the price is higher"."""
        amounts = np.flatnonzero(self.has(_Role.AMOUNT))
        limit = _following(self.phrase_end | self.pivot | self.has(_Role.AMOUNT), amounts)
        ahead = _following(self.has(_POLAR | _Role.MEASURE), amounts)
        behind = _previous(self.has(_Role.MEASURE), amounts)
        noun = _following(self.has(_Role.CONTENT), amounts)
        head = np.select(
            [
                (ahead < limit) & (ahead - amounts <= 2),
                (noun < limit) & (noun - amounts == 1),
                (behind > _previous(self.pause, amounts)) & (amounts - behind <= 5),
            ],
            [ahead, noun, behind],
            -1,
        )
        return amounts[head >= 0], head[head >= 0]

    def _unknown_comparers(self, compares: np.ndarray) -> np.ndarray:
        """Words that must do the comparing because no known word does: "#1 outfoxes #2"."""
        content = self.has(_Role.CONTENT) & ~self.has(_Role.PIVOT | _Role.STOP | _Role.NEGATOR)
        than = np.flatnonzero(self.has(_Role.THAN))
        word = _previous(content, than)
        since = _previous(self.phrase_end, than)
        before_than = word[(word > since) & (_previous(compares, than) <= since)]

        sentence = self.tokens.sentence
        has_cue = np.zeros(len(self.tokens), bool)
        has_cue[sentence[compares]] = has_cue[sentence[before_than]] = True
        between = np.flatnonzero(content & (self.tokens.region == BETWEEN))
        few = np.bincount(sentence[between], minlength=len(self.tokens)) <= 2
        return np.concatenate([before_than, between[(few & ~has_cue)[sentence[between]]]])

    def opinion_words(self) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
        """Each cue's position, polarity, sign ("less" flips it) and whether it compares."""
        word, polar = self.tokens.word, self.has(_POLAR)
        amounts, heads = self._amount_heads()
        compares = self.has(_Role.COMPARATIVE | _Role.VERDICT | _Role.AMOUNT)
        compares |= polar & np.roll(self.has(_Role.AS), 1)
        hasty = np.flatnonzero(self.has(_Role.HASTE))
        failing = _previous(self.has(_Role.FAILING), hasty)
        hasty = hasty[(hasty - failing <= 4) & (failing > _previous(self.pause, hasty))]
        compares[heads] = compares[hasty] = True
        compares[self._unknown_comparers(compares)] = True
        is_cue = polar | compares
        is_cue[amounts] = False
        is_cue[heads] = True

        position = np.flatnonzero(is_cue)
        bare_amount = self.tokens.vocabulary.table(_bare_amount)
        plain = polar[position] & ~self.has(_Role.AMOUNT)[position]
        polarity = np.where(plain, self.polarities[word[position]], bare_amount[word[position]])
        sign = np.where(self.passive[position], -1.0, 1.0)
        measured = np.searchsorted(position, heads)
        sign[measured] = self.polarities[word[amounts]]
        guess = bare_amount[word[amounts]] * sign[measured]
        known = self.polarities[word[heads]]
        polarity[measured] = np.where(self.has(_POLAR | _Role.MEASURE)[heads], known, guess)
        polarity[np.searchsorted(position, hasty)] = -1.0
        return position, polarity, sign, compares[position]

    def subjects(self, position: np.ndarray, standard: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Which mention each cue is said of (+1 for #1), and how closely it is tied to it.

        The tie is 0 for a cue that leads straight to the standard, 1 for one in the same phrase
        as a mention, 2 for one in the same clause, and 3 for one further off.
        """
        sentence, region = self.tokens.sentence[position], self.tokens.region[position]
        earlier, later = self.tokens.marks[sentence, EARLIER], self.tokens.marks[sentence, LATER]
        earlier_standard, later_standard = standard[sentence].T

        def distance(mention: np.ndarray) -> np.ndarray:
            low, high = np.minimum(position, mention), np.maximum(position, mention)
            return 1 + (_following(self.pause, low) < high) + (_following(self.stop, low) < high)

        to_earlier, to_later = distance(earlier), distance(later)
        nearer_later = (region == AFTER) | ((region == BETWEEN) & (to_later < to_earlier))
        side = np.where(nearer_later, -1, 1)
        tie = np.where(nearer_later, to_later, to_earlier)

        # With a standard of comparison, every cue is said of the other mention.
        side = np.where(later_standard, 1, np.where(earlier_standard, -1, side))
        standard_at = np.where(later_standard, later, earlier)
        pivot = _previous(self.pivot, standard_at)
        leads = (position <= pivot) & (_following(self.stop | self.pivot, position) >= pivot)
        leads &= _following(self.pause, position) >= np.minimum(pivot, position + 3)
        tie = np.where(later_standard | earlier_standard, np.minimum(to_earlier, to_later), tie)
        tie = np.where((later_standard | earlier_standard) & leads, 0, tie)
        # Except in the standard's own phrase: "better than the clumsy #2".
        describes = (later_standard | earlier_standard) & (pivot < position)
        describes &= (position < standard_at) & (standard_at - position <= 2)
        side, tie = np.where(describes, -side, side), np.where(describes, 2, tie)
        return side, np.where((region == BEFORE) & (tie > 1), 3, tie)


# By a cue's tie to its mention, without and with a standard of comparison in the sentence.
_TIE_WEIGHT = np.array([[1.0, 0.5, 0.15, 0.05], [1.0, 0.6, 0.3, 0.05]])
_PLAIN_WEIGHT = 0.35


def find_cues(tokens: Tokens, own_words: Mapping[str, float] | None = None) -> Cues:
    """Find the opinion words in `tokens`. `own_words` add to the lexicon or overrule it."""
    reader = _Reader(tokens, own_words or {})
    negated = reader.negated()
    standard = np.stack([reader.is_standard(EARLIER), reader.is_standard(LATER)], axis=1)
    position, polarity, sign, compares = reader.opinion_words()
    side, tie = reader.subjects(position, standard)
    sentence = tokens.sentence[position]

    has_standard = standard.any(axis=1).astype(int)[sentence]
    weight = _TIE_WEIGHT[has_standard, tie] * np.where(compares, 1.0, _PLAIN_WEIGHT)
    # Three words of praise do not make a sentence three times as clear.
    weight /= np.maximum(np.bincount(sentence, weight, len(tokens)), 1.0)[sentence] ** 0.7

    earlier, later = tokens.marks[:, EARLIER], tokens.marks[:, LATER]
    parted = (_following(reader.pause, earlier) < later).astype(int)
    parted += _following(reader.stop, earlier) < later
    frame = standard[:, 0] + 2 * standard[:, 1] + 4 * parted
    context = np.ravel_multi_index(
        (tokens.region[position], tie, has_standard, compares, negated[position]), (3, 4, 2, 2, 2)
    )
    direction = side * sign * np.where(negated[position], -1, 1)
    return Cues(position, sentence, polarity, direction, weight, context, negated, frame)
