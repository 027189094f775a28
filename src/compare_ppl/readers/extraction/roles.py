"""Which side of a sentence is a cue's subject, and which its standard of comparison.

In "the Kestrel is quieter than the Titan", the Kestrel is the subject and the Titan the standard.
"""

from itertools import pairwise

from compare_ppl.language.words import (
    AUXILIARIES,
    DETERMINERS,
    PERSONS,
    PREPOSITIONS,
    SIDE,
    is_verb,
    word_set,
)
from compare_ppl.readers.extraction.cues import CLAUSE_BREAKS, PAUSES, Construction, Cue, is_degree
from compare_ppl.readers.extraction.linking import Kind, Mention
from compare_ppl.readers.extraction.sides import Outline

type Side = list[Mention]

IMPLICIT = Mention(0, 0, Kind.THIS)
"""The product under review, where no word stands for it."""

_NOT_A_STANDARD = word_set("""
    expected expect anticipated advertised ever before usual thought imagined needed enough happy
    pleased satisfied impressed adequate and so when after
""")
_EXAMPLES = word_set("like including such especially say e i.e e.g")
_FRONTED = CLAUSE_BREAKS | word_set("in when and ,") | {""}
_NEW_SUBJECTS = PERSONS | word_set("the my there")
_PLACES = word_set("on in at with")
_PAST = word_set("was had felt seemed wasn't didn't")
_JUDGING = word_set("found find liked like thought think")


class Roles:
    """The grammar of one sentence in a review of `owner`, which may be blank.

    `after_rival` says that the sentence before was about a rival, so that "it" may mean the rival.
    """

    def __init__(self, outline: Outline, owner: str, *, after_rival: bool) -> None:
        self._words, self._word, self._sides = outline.words, outline.word, outline.sides
        self._owner, self._after_rival = owner, after_rival
        self._subjects: dict[int, Side] = {}  # by the position of their standard

    def standard(self, cue: Cue) -> int | None:
        """The position of the side that the cue compares with: "than my wife's old @"."""
        reach = 4 if cue.kind is Construction.VERDICT else 7
        gives_examples = False
        for at in range(cue.stop, len(self._words)):
            word = self._words[at]
            if word == SIDE and self._sides[at][0].kind is not Kind.IT:
                return at
            if word == SIDE and self._word(at - 1) != "in":  # "than it looks"
                break
            if word in _EXAMPLES or word == "(":  # "than others in its class, like the @"
                gives_examples, reach = True, min(at - cue.stop + 4, 14)
            elif word == "," and at == cue.stop and self._word(at - 1) == "than":
                continue  # "as good as, if not better than, the @"
            elif word in (",", ".") and (gives_examples or self._word(at + 1) in _EXAMPLES):
                continue
            elif word in CLAUSE_BREAKS or word in _NOT_A_STANDARD or word == ",":
                break
            if at - cue.stop >= reach or (
                is_degree(word) and self._word(at - 1) not in DETERMINERS
            ):
                break
        return None

    def subject(self, cue: Cue, standard: int) -> Side | None:
        """What the cue says is better or worse than the side at `standard`; None if unclear."""
        subject = self._fronted_subject(cue, standard) or self._earlier_subject(cue, standard)
        if subject:
            self._subjects[standard] = subject
        return subject

    def clause_subject(self, cue: Cue) -> tuple[int, Side] | None:
        """The side whose verb leads straight to the cue, and its position."""
        at = max((at for at in self._sides if at < cue.start), default=None)
        if at is None or cue.start - at > 7:
            return None
        side, between = self._sides[at], self._words[at + 1 : cue.start]
        if between[:2] == [",", "which"]:
            between = between[1:]
        if not (PAUSES | PERSONS).isdisjoint(between):
            return None
        lead_in = [word for word in self._words[max(0, at - 3) : at] if word not in ("the", "my")]
        is_judged = bool(lead_in) and lead_in[-1] in _JUDGING  # "I found the @ quieter"
        if side[0].kind is Kind.IT:
            named = self._antecedent(at, set())
            is_rival = named is not None and not self.is_owner(named) and named is not side
            if not named or named is side or (is_rival and self._word(at + 1) not in _PAST):
                return None
            return at, named
        is_subject = self._has_verb(at) or between[:1] == ["which"]
        return (at, side) if is_judged or is_subject else None

    def named_before(self, position: int) -> Side:
        """All that is named before `position`."""
        sides = (side for at, side in self._sides.items() if at < position)
        return [mention for side in sides for mention in side if mention.kind is not Kind.IT]

    def is_owner(self, side: Side) -> bool:
        """Whether the product under review is among `side`."""
        return bool(self.own(side))

    def own(self, side: Side) -> Side:
        """The mentions in `side` of the product under review."""
        return [m for m in side if m.kind is Kind.THIS or (m.product and m.product == self._owner)]

    def _fronted_subject(self, cue: Cue, standard: int) -> Side | None:
        """The subject in "Compared to the Titan, the Kestrel is quiet"."""
        if cue.kind is Construction.CONTRAST and self._word(cue.start - 1) in _FRONTED:
            at = min((at for at in self._sides if at > standard), default=None)
            in_clause = at is not None and CLAUSE_BREAKS.isdisjoint(self._words[standard:at])
            if at is not None and in_clause and self._has_verb(at):
                return self._sides[at]
        return None

    def _earlier_subject(self, cue: Cue, standard: int) -> Side | None:
        rivals = {mention.product for mention in self._sides[standard] if mention.product}
        for at in sorted((at for at in self._sides if at < cue.stop), reverse=True):
            side = self._sides[at]
            if at in self._subjects:  # "quieter than the Titan and lighter than the Breeze"
                return self._subjects[at]
            if side[0].kind is Kind.IT:
                if at < cue.start:
                    return self._antecedent(at, rivals)
            elif self.is_owner(side):
                if self._governs(at, cue):
                    return side
                if not self.is_owner(self._sides[standard]):
                    return self.own(side)
            elif side[0].kind is Kind.UNKNOWN and self._word(cue.stop) in _PLACES:
                continue  # a feature: "Bluetooth is steadier than on the @"
            elif rivals.isdisjoint(mention.product for mention in side):
                if self._governs(at, cue):
                    return side
                if side[0].kind is Kind.PRODUCT and not self._is_closed_off(at, cue):
                    return None
        return [IMPLICIT]

    def _has_verb(self, at: int) -> bool:
        after = self._word(at + 1)
        if is_verb(after) or after == "'s":
            return True
        is_part = after not in PAUSES | PERSONS | {"and", "or", "which", "that"}  # "@ seats are"
        return is_part and self._word(at + 2) in AUXILIARIES

    def _governs(self, at: int, cue: Cue) -> bool:
        """Whether the side at `at` is the subject of the cue, or the thing chosen."""
        between = self._words[at + 1 : cue.start]
        if len(between) <= 2 and PAUSES.isdisjoint(between) and "and" not in between:
            return True
        if any(a in PAUSES | {"and"} and b in _NEW_SUBJECTS for a, b in pairwise(between)):
            return False
        return self._has_verb(at) or "which" in between[:2]

    def _is_closed_off(self, at: int, cue: Cue) -> bool:
        """Whether the side is an aside, such as "is plush like a @, and quieter than"."""
        return "like" in self._words[max(0, at - 2) : at] or ")" in self._words[at : cue.start]

    def _antecedent(self, at: int, rivals: set[str]) -> Side | None:
        """What the "it" at `at` stands for: itself, if that is the product under review."""
        for earlier in sorted((other for other in self._sides if other < at), reverse=True):
            side = self._sides[earlier]
            if earlier in self._subjects:
                return self._subjects[earlier]
            if side[0].kind is Kind.IT or not rivals.isdisjoint(m.product for m in side):
                continue
            if self.is_owner(side):
                return self.own(side)
            was_replaced = "replaced" in self._words[max(0, earlier - 4) : earlier]
            is_place = side[0].kind is Kind.UNKNOWN and self._word(earlier - 1) in PREPOSITIONS
            if not (was_replaced or is_place):  # "I got it at Shopmart and it is quieter"
                return side if len(side) == 1 else None
        return None if self._after_rival and self._word(at + 1) in _PAST else self._sides[at]
