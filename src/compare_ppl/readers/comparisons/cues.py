"""Reading a comparison by rule: which words carry an opinion, and of which mention.

"#1 is not as quiet as #2" has one cue, "quiet". It is said of #1, since #2 is the standard of
comparison; it praises; and it is negated. So the sentence leans towards #2.
"""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from compare_ppl.language.english import lexicon
from compare_ppl.language.tokens import AFTER, BEFORE, BETWEEN, EARLIER, LATER, Tokens
from compare_ppl.readers.comparisons.syntax import POLAR, Role, Syntax, following, previous

# What an amount says when nothing tells of what: "more" is mostly good, "smaller" either way.
_BARE_AMOUNT = {"smaller": 0.1, "most": 0.0, "least": 0.0, "extra": 0.2, "longer": 0.25}

# Writers favour what they hold up against a standard, else what they name first, unless a new
# clause turns to the other ("#1 is fine, but #2 ..."). Rows: the mentions share a phrase, a comma
# parts them, "but" does. Columns: the standard is neither, #1, #2, both.
_FRAME_LEAN = np.array(
    [[0.2, -0.15, 0.25, 0.25], [0, -0.15, 0.25, 0.25], [-0.15, -0.3, 0.1, 0]]
).ravel()


# By a cue's tie to its mention, without and with a standard of comparison in the sentence.
_TIE_WEIGHT = np.array([[1.0, 0.5, 0.15, 0.05], [1.0, 0.6, 0.3, 0.05]])
_PLAIN_WEIGHT = 0.35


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


def _amount_heads(syntax: Syntax) -> tuple[np.ndarray, np.ndarray]:
    """Pair words of amount with what they measure: "less noise", "the price is higher"."""
    amounts = np.flatnonzero(syntax.has(Role.AMOUNT))
    limit = following(syntax.phrase_end | syntax.pivot | syntax.has(Role.AMOUNT), amounts)
    ahead = following(syntax.has(POLAR | Role.MEASURE), amounts)
    behind = previous(syntax.has(Role.MEASURE), amounts)
    noun = following(syntax.has(Role.CONTENT), amounts)
    head = np.select(
        [
            (ahead < limit) & (ahead - amounts <= 2),
            (noun < limit) & (noun - amounts == 1),
            (behind > previous(syntax.pause, amounts)) & (amounts - behind <= 5),
        ],
        [ahead, noun, behind],
        -1,
    )
    return amounts[head >= 0], head[head >= 0]


def _unknown_comparers(syntax: Syntax, compares: np.ndarray) -> np.ndarray:
    """Words that must do the comparing because no known word does: "#1 outfoxes #2"."""
    content = syntax.has(Role.CONTENT) & ~syntax.has(Role.PIVOT | Role.STOP | Role.NEGATOR)
    than = np.flatnonzero(syntax.has(Role.THAN))
    word = previous(content, than)
    since = previous(syntax.phrase_end, than)
    before_than = word[(word > since) & (previous(compares, than) <= since)]

    sentence = syntax.tokens.sentence
    has_cue = np.zeros(len(syntax.tokens), bool)
    has_cue[sentence[compares]] = has_cue[sentence[before_than]] = True
    between = np.flatnonzero(content & (syntax.tokens.region == BETWEEN))
    few = np.bincount(sentence[between], minlength=len(syntax.tokens)) <= 2
    return np.concatenate([before_than, between[(few & ~has_cue)[sentence[between]]]])


def _opinion_words(syntax: Syntax) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
    """Each cue's position, polarity, sign ("less" flips it) and whether it compares."""
    word, polar = syntax.tokens.word, syntax.has(POLAR)
    amounts, heads = _amount_heads(syntax)
    compares = syntax.has(Role.COMPARATIVE | Role.VERDICT | Role.AMOUNT)
    compares |= polar & np.roll(syntax.has(Role.AS), 1)
    hasty = np.flatnonzero(syntax.has(Role.HASTE))
    failing = previous(syntax.has(Role.FAILING), hasty)
    hasty = hasty[(hasty - failing <= 4) & (failing > previous(syntax.pause, hasty))]
    compares[heads] = compares[hasty] = True
    compares[_unknown_comparers(syntax, compares)] = True
    is_cue = polar | compares
    is_cue[amounts] = False
    is_cue[heads] = True

    position = np.flatnonzero(is_cue)
    bare_amount = syntax.tokens.vocabulary.table(_bare_amount)
    plain = polar[position] & ~syntax.has(Role.AMOUNT)[position]
    polarity = np.where(plain, syntax.polarity[position], bare_amount[word[position]])
    sign = np.where(syntax.passive[position], -1.0, 1.0)
    measured = np.searchsorted(position, heads)
    sign[measured] = syntax.polarity[amounts]
    guess = bare_amount[word[amounts]] * sign[measured]
    known = syntax.polarity[heads]
    polarity[measured] = np.where(syntax.has(POLAR | Role.MEASURE)[heads], known, guess)
    polarity[np.searchsorted(position, hasty)] = -1.0
    return position, polarity, sign, compares[position]


def _subjects(
    syntax: Syntax, position: np.ndarray, standard: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Which mention each cue is said of (+1 for #1), and how closely it is tied to it.

    The tie is 0 for a cue that leads straight to the standard, 1 for one in the same phrase
    as a mention, 2 for one in the same clause, and 3 for one further off.
    """
    sentence, region = syntax.tokens.sentence[position], syntax.tokens.region[position]
    earlier, later = syntax.tokens.marks[sentence, EARLIER], syntax.tokens.marks[sentence, LATER]
    earlier_standard, later_standard = standard[sentence].T

    def distance(mention: np.ndarray) -> np.ndarray:
        low, high = np.minimum(position, mention), np.maximum(position, mention)
        return 1 + (following(syntax.pause, low) < high) + (following(syntax.stop, low) < high)

    to_earlier, to_later = distance(earlier), distance(later)
    nearer_later = (region == AFTER) | ((region == BETWEEN) & (to_later < to_earlier))
    side = np.where(nearer_later, -1, 1)
    tie = np.where(nearer_later, to_later, to_earlier)

    # With a standard of comparison, every cue is said of the other mention.
    side = np.where(later_standard, 1, np.where(earlier_standard, -1, side))
    standard_at = np.where(later_standard, later, earlier)
    pivot = previous(syntax.pivot, standard_at)
    leads = (position <= pivot) & (following(syntax.stop | syntax.pivot, position) >= pivot)
    leads &= following(syntax.pause, position) >= np.minimum(pivot, position + 3)
    tie = np.where(later_standard | earlier_standard, np.minimum(to_earlier, to_later), tie)
    tie = np.where((later_standard | earlier_standard) & leads, 0, tie)
    # Except in the standard's own phrase: "better than the clumsy #2".
    describes = (later_standard | earlier_standard) & (pivot < position)
    describes &= (position < standard_at) & (standard_at - position <= 2)
    side, tie = np.where(describes, -side, side), np.where(describes, 2, tie)
    return side, np.where((region == BEFORE) & (tie > 1), 3, tie)


def find_cues(tokens: Tokens, own_words: Mapping[str, float] | None = None) -> Cues:
    """Find the opinion words in `tokens`. `own_words` add to the lexicon or overrule it."""
    syntax = Syntax(tokens, own_words or {})
    negated = syntax.negated
    standard = np.stack([syntax.is_standard(EARLIER), syntax.is_standard(LATER)], axis=1)
    position, polarity, sign, compares = _opinion_words(syntax)
    side, tie = _subjects(syntax, position, standard)
    sentence = tokens.sentence[position]

    has_standard = standard.any(axis=1).astype(int)[sentence]
    weight = _TIE_WEIGHT[has_standard, tie] * np.where(compares, 1.0, _PLAIN_WEIGHT)
    # Three words of praise do not make a sentence three times as clear.
    weight /= np.maximum(np.bincount(sentence, weight, len(tokens)), 1.0)[sentence] ** 0.7

    earlier, later = tokens.marks[:, EARLIER], tokens.marks[:, LATER]
    parted = (following(syntax.pause, earlier) < later).astype(int)
    parted += following(syntax.stop, earlier) < later
    frame = standard[:, 0] + 2 * standard[:, 1] + 4 * parted
    context = np.ravel_multi_index(
        (tokens.region[position], tie, has_standard, compares, negated[position]), (3, 4, 2, 2, 2)
    )
    direction = side * sign * np.where(negated[position], -1, 1)
    return Cues(position, sentence, polarity, direction, weight, context, negated, frame)
