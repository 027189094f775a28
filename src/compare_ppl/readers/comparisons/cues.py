"""Weighing the judgements of a sentence about two products: which way does it lean?"""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from compare_ppl.readers.comparisons.attachment import Reach
from compare_ppl.readers.comparisons.judgements import Form, find_judgements
from compare_ppl.readers.comparisons.syntax import BREAK, Role, Syntax
from compare_ppl.readers.comparisons.tokens import BEFORE, EARLIER, LATER, Tokens

# Writers favour what they hold up against a standard, else what they name first, unless a new
# clause turns to the other ("#1 is fine, but #2 ..."). Rows: the mentions share a phrase, a comma
# parts them, "but" does. Columns: the standard is neither, #1, #2, both.
_FRAME_LEAN = np.array(
    [[0.25, -0.05, 0.25, 0.3], [0.05, -0.1, 0.15, 0.3], [-0.15, -0.25, 0, 0]]
).ravel()

# By `Reach`, without and with a standard of comparison, and where only #2 is spoken of.
_REACH_WEIGHT = np.array([[1.0, 0.6, 0.2, 0.03], [1.0, 0.6, 0.35, 0.03], [1.0, 0.8, 0.6, 0.4]])
_FORM_WEIGHT = np.array([0.35, 1.0, 0.8, 0.85, 0.85, 0.05])  # by `Form`
_CONCEDED = 0.6


@dataclass(frozen=True)
class Cues:
    """The judgements of a batch. All arrays but the last three are ``[cue]``."""

    position: np.ndarray
    sentence: np.ndarray
    form: np.ndarray
    polarity: np.ndarray  # what the lexicon makes of the word in its phrase, -1 to 1
    direction: np.ndarray  # +1 where praise would favour #1, -1 where #2, negation included
    weight: np.ndarray  # its share of the sentence's opinion, 0 to 1
    context: np.ndarray  # a small number for its kind and place
    negated: np.ndarray  # [token]
    frame: np.ndarray  # [sentence]: which mentions are standards, and what parts them
    level: np.ndarray  # [sentence]: whether it states a tie

    @property
    def lean(self) -> np.ndarray:
        """How far each sentence leans towards #1 by the lexicon alone, about -1 to 1."""
        votes = self.polarity * self.direction * self.weight
        habit = _FRAME_LEAN[self.frame] * ~self.level
        return np.bincount(self.sentence, votes, len(self.frame)) + habit


def find_cues(tokens: Tokens, own_words: Mapping[str, float] | None = None) -> Cues:
    """Weigh the judgements in `tokens`. `own_words` add to the lexicon or overrule it."""
    syntax = Syntax(tokens.word, tokens.vocabulary, own_words or {})
    found = find_judgements(syntax)
    position, form = found.position, found.form
    sentence, region = tokens.sentence[position], tokens.region[position]
    earlier, later = tokens.marks[:, EARLIER], tokens.marks[:, LATER]
    standard = syntax.pivot_of[tokens.marks[:, :2]] >= 0
    standard[:, 0] &= earlier - syntax.pivot_of[earlier] <= 6

    reach = np.where((region == BEFORE) & (found.reach > Reach.PHRASE), Reach.FAR, found.reach)
    has_standard = standard.any(axis=1).astype(int)[sentence]
    # With no standard and no word for #1, whatever compares in the clause of #2 is said of #2.
    alone = tokens.implicit[sentence] & (has_standard == 0) & (form != Form.PLAIN)
    low, high = np.sort([position, later[sentence]], axis=0)
    alone &= (syntax.places(Role.STOP).after(low) > high) | (position > later[sentence])
    weight = _REACH_WEIGHT[np.where(alone, 2, has_standard), reach]
    # Plain praise does the comparing where nothing else does: "noisy compared to #2".
    graded = np.bincount(sentence, (form != Form.PLAIN) & (reach == Reach.DIRECT), len(tokens))
    stands_in = (form == Form.PLAIN) & (reach == Reach.DIRECT) & (graded[sentence] == 0)
    weight *= np.where(stands_in, 0.8, _FORM_WEIGHT[form])
    weight[(form == Form.LEVEL) & (found.sign < 0)] = 0.4  # "no better than" is a reproach
    weight[standard.all(axis=1)[sentence] & (found.mark == earlier[sentence])] *= 0.3
    # What comes before "but" is conceded, if a comparison follows.
    last = np.full(len(tokens), -1)
    decides = (form != Form.PLAIN) & (reach <= Reach.PHRASE)
    last[sentence[decides]] = position[decides]
    turn = syntax.places(Role.STOP).after(position)
    weight *= np.where(
        (turn < last[sentence]) & syntax.is_in("but however yet", turn), _CONCEDED, 1
    )
    # Three words of praise do not make a sentence three times as clear.
    weight /= np.maximum(np.bincount(sentence, weight, len(tokens)), 1.0)[sentence] ** 0.7

    parted = (syntax.places(BREAK).after(earlier) < later).astype(int)
    parted += syntax.places(Role.STOP).after(earlier) < later
    frame = standard[:, 0] + 2 * standard[:, 1] + 4 * parted
    level = np.zeros(len(tokens), bool)
    level[sentence[(form == Form.LEVEL) & (reach == Reach.DIRECT)]] = True
    facts = region, reach, has_standard, form != Form.PLAIN, syntax.negated[position]
    context = np.ravel_multi_index(facts, (3, 4, 2, 2, 2))
    side = np.where((tokens.word[found.mark] == EARLIER) != found.against, 1, -1)
    side[alone & (syntax.places(BREAK).after(position) > later[sentence])] = -1
    direction = side * found.sign
    return Cues(
        position, sentence, form, found.polarity, direction, weight, context, syntax.negated,
        frame, level,
    )  # fmt: skip
