"""Who is compared with whom: from the judgements in a sentence to claims about two sides.

In "the Kestrel is quieter than the Titan", the Kestrel is the subject and the Titan the standard.
"""

from collections.abc import Iterator
from itertools import takewhile
from typing import NamedTuple

from compare_ppl.language.english.lexicon import PAUSES, STOPS
from compare_ppl.language.words import AUXILIARIES, PERSONS, PREPOSITIONS, is_verb, word_set
from compare_ppl.readers.comparisons.attachment import Reach
from compare_ppl.readers.comparisons.judgements import Form
from compare_ppl.readers.comparisons.syntax import Role
from compare_ppl.readers.extraction.outlines import SIDE, Judgement, Outline, Side
from compare_ppl.readers.products.mentions import Kind, Mention

IMPLICIT = Mention(-1, -1, -1, Kind.OWN)
"""The product under review, where no word stands for it."""

_BREAKS = STOPS | PAUSES
_CONTRASTING = word_set("compared compare comparing comparison against unlike versus vs")
_PLACES = word_set("on in at with from")
_PAST = word_set("was were had felt seemed did")
_JUDGING = word_set("found find liked like love loved enjoy enjoyed thought think")
_ASIDES = word_set("because since due which if i")
_TAKES_OBJECT = word_set("equals match matches matched rivals to with as like")
_PRONOUNS = (Kind.IT, Kind.THEM)


class Claim(NamedTuple):
    """A judgement that sets `subject` against `other`. An empty side is unclear."""

    judgement: Judgement
    subject: Side
    other: Side
    has_standard: bool = False


def _own(side: Side) -> Side:
    """The mentions in `side` of the product under review."""
    return [mention for mention in side if mention.kind == Kind.OWN]


class Pairing:
    """The claims of one sentence in a review of `owner`, which may be blank.

    `earlier` are the rivals that the sentence before named and compared with nothing.
    """

    def __init__(self, outline: Outline, owner: str, earlier: Side) -> None:
        self._outline = outline
        self._words, self._word, self._sides = outline.words, outline.word, outline.sides
        self._owner, self._earlier = owner, earlier
        self._subjects: dict[int, Side] = {}  # by the position of their standard

    def claims(self) -> list[Claim]:
        """In order of their judgements."""
        found = {c.judgement: c for at in self._outline.standards for c in self._with_standard(at)}
        for judgement in self._outline.judgements:
            is_free = judgement not in found and not judgement.against
            if is_free and (claim := self._open_ended(judgement)):
                found[judgement] = claim
        return sorted(found.values(), key=lambda claim: claim.judgement) or list(self._opposed())

    def _with_standard(self, at: int) -> Iterator[Claim]:
        pivot, standard = self._outline.standards[at], self._sides[at]
        last = max((other for other in self._sides if other < pivot), default=None)
        is_pronoun = standard[0].kind != Kind.UNKNOWN and not standard[0].products
        if standard[0].kind == Kind.THEM or (is_pronoun and last and _own(self._sides[last])):
            standard = self._rivals_before(at) or self._earlier
        subject = self._subject(pivot, at, standard)
        mine = [
            j
            for j in self._outline.judgements
            if (j.mark == at and j.against)
            or (self._sides.get(j.mark) is subject and not j.against and j.reach <= Reach.CLAUSE)
        ]
        loosest = Reach.CLAUSE if self._word(pivot) in _CONTRASTING else Reach.DIRECT
        if standard and any(j.reach <= loosest for j in mine):
            self._subjects[at] = subject
            strong = [j for j in mine if j.form != Form.PLAIN and self._shares_standard(j)]
            yield from (Claim(j, subject, standard, True) for j in strong or mine)

    def _shares_standard(self, judgement: Judgement) -> bool:
        """Whether a judgement is made against the sentence's standard: "... but pricier"."""
        if judgement.reach == Reach.DIRECT:
            return True
        following = self._words[judgement.position : judgement.position + 4]
        ahead = takewhile(lambda word: word not in _BREAKS | {"and"}, following)
        behind = self._words[max(0, judgement.position - 8) : judgement.position]
        is_aside = {"than", "as"}.intersection(ahead) or _ASIDES.intersection(behind)
        return judgement.form == Form.COMPARATIVE and abs(judgement.praise) >= 0.5 and not is_aside

    def _subject(self, pivot: int, standard_at: int, standard: Side) -> Side:
        """What is better or worse than the standard."""
        later = min((at for at in self._sides if at > standard_at), default=None)
        if later is not None and STOPS.isdisjoint(self._words[standard_at:later]):
            # "Compared to the Titan, the Kestrel is quiet"; "traded the Titan for a Kestrel".
            fronted = self._word(pivot) in _CONTRASTING and self._has_verb(later)
            fronted &= self._word(pivot - 1) in _BREAKS | {"", "in", "when", "and", "as", "so"}
            swapped = self._outline.roles[pivot] & Role.VERDICT and later - standard_at < 7
            swapped = swapped and not {"for", "to"}.isdisjoint(self._words[standard_at:later])
            if fronted or (swapped and not any(at < pivot for at in self._sides)):
                return self._sides[later]
        if standard and (standard[0].kind == Kind.IT or _own(standard)):
            named = [at for at in self._sides if at < pivot and self._rivals_in(at)]
            return self._rivals_in(max(named)) if named else [IMPLICIT]
        rivals = frozenset().union(*(mention.products for mention in standard))
        for at in sorted((at for at in self._sides if at < pivot), reverse=True):
            side = self._sides[at]
            if at in self._subjects:  # "quieter than the Titan and lighter than the Breeze"
                return self._subjects[at]
            if side[0].kind == Kind.IT:
                return self._antecedent(at, rivals)
            if own := _own(side):
                return side if self._governs(at, pivot) else own
            if side[0].kind == Kind.THEM or any(m.products & rivals for m in side):
                continue
            if side[0].kind == Kind.UNKNOWN and self._word(pivot + 1) in _PLACES:
                continue  # a feature: "Bluetooth is steadier than on the Titan"
            if self._governs(at, pivot):
                return side
        return [IMPLICIT]

    def _open_ended(self, judgement: Judgement) -> Claim | None:
        """Read "I tried the Titan, but this is quieter", "The Titan is quieter" or "Get it"."""
        at, form = judgement.mark, judgement.form
        side = self._sides[at]
        if form != Form.CHOICE and not self._is_said_of(judgement):
            return None
        is_pronoun = side[0].kind == Kind.IT
        if is_pronoun:
            side = self._antecedent(at, frozenset())
            side = side or ([] if self._looks_back(at) else self._sides[at])
            if side and side[0].kind != Kind.IT and not self._looks_back(at):
                side = _own(side) or self._sides[at]
        if not side or side[0].kind == Kind.THEM:
            return None
        if form == Form.LEVEL and len(side) > 1:  # "the Titan and the Kestrel are equally loud"
            return Claim(judgement, side[:1], side[1:])
        if side[0].kind == Kind.IT or _own(side):
            others = self._rivals_before(at)
            if not others and not is_pronoun and form != Form.SUPERLATIVE:
                others = self._earlier
        elif not any(mention.is_rival for mention in side):
            return None
        elif self._owner:
            own = [m for other in self._sides.values() for m in _own(other)]
            others = [min(own, key=lambda m: abs(m.start - side[0].start), default=IMPLICIT)]
        else:
            others = [m for m in self._rivals_before(at) if m not in side]
        is_known = others and any(mention.is_rival for mention in side + others)
        return Claim(judgement, side, others) if is_known else None

    def _is_said_of(self, judgement: Judgement) -> bool:
        """Whether a comparative with no standard is said of its side."""
        at, position = judgement.mark, judgement.position
        if judgement.form == Form.PLAIN or judgement.reach > Reach.CLAUSE:
            return False
        if judgement.form == Form.LEVEL and self._word(position) in _TAKES_OBJECT:
            return False  # "which equals reliability"
        if at > position:  # "you get better sound from the Titan"
            is_placed = not _PLACES.isdisjoint(self._words[position:at])
            return judgement.form == Form.COMPARATIVE and is_placed and at - position <= 6
        between = self._words[at + 1 : position]
        between = ["which", *between[2:]] if between[:2] == ["that", "i"] else between
        if len(between) > 9 or not (_BREAKS | PERSONS - {"you"}).isdisjoint(between):
            return False
        following = self._words[position : position + 8]
        if "than" in following and SIDE not in following:  # its standard is no product
            return False
        lead_in = [
            w for w in self._words[max(0, at - 4) : at] if w.isalpha() and w not in ("the", "my")
        ]
        is_judged = bool(lead_in) and lead_in[-1] in _JUDGING  # "I found the Titan quieter"
        return is_judged or self._has_verb(at) or between[:1] in ([], ["which"])

    def _opposed(self) -> Iterator[Claim]:
        """Read "I looked at the Titan, but this is lovely", "The Titan was fine, this is bad"."""
        clear = [
            j for j in self._outline.judgements if j.reach == Reach.PHRASE and abs(j.praise) > 0.6
        ]
        for one in clear:
            own, rivals = _own(self._sides[one.mark]), self._rivals_before(one.mark)
            said = {j.praise > 0 for j in clear if j.mark < one.mark and self._has_verb(j.mark)}
            turns = "but" in self._words[: min(one.mark, one.position)] and one.praise > 0
            if own and rivals and (one.praise > 0) not in said and (said or turns):
                yield Claim(one, own, rivals)
                return

    def _looks_back(self, at: int) -> bool:
        """Whether the "it" at `at` is in the past, as a rival that was tried is."""
        return self._word(at + 1) in _PAST or self._word(at - 1) == "found"

    def _rivals_in(self, at: int) -> Side:
        return [m for m in self._sides[at] if m.kind not in _PRONOUNS and m.kind != Kind.OWN]

    def _rivals_before(self, position: int) -> Side:
        rivals = [m for at in self._sides if at < position for m in self._rivals_in(at)]
        return rivals if any(mention.is_rival for mention in rivals) else []

    def _has_verb(self, at: int) -> bool:
        after = self._word(at + 1)
        if is_verb(after) or after == "'s":
            return True
        is_part = after not in _BREAKS | PERSONS | {"and", "or", "which", "that"}  # "X seats are"
        return is_part and self._word(at + 2) in AUXILIARIES

    def _governs(self, at: int, pivot: int) -> bool:
        """Whether the side at `at` is the subject of the comparison, or the thing chosen."""
        between = self._words[at + 1 : pivot]
        if len(between) <= 3 and _BREAKS.isdisjoint(between) and "and" not in between:
            return True
        return self._has_verb(at) or not {"which", "that"}.isdisjoint(between[:2])

    def _antecedent(self, at: int, rivals: frozenset[str]) -> Side:
        """What the "it" at `at` stands for: itself, if that is the product under review."""
        for earlier in sorted((other for other in self._sides if other < at), reverse=True):
            side = self._sides[earlier]
            if earlier in self._subjects:
                return self._subjects[earlier]
            if side[0].kind in _PRONOUNS or any(m.products & rivals for m in side):
                continue
            if own := _own(side):
                return own
            was_replaced = "replaced" in self._words[max(0, earlier - 4) : earlier]
            is_place = side[0].kind == Kind.UNKNOWN and self._word(earlier - 1) in PREPOSITIONS
            if not (was_replaced or is_place):  # "I got it at Shopmart and it is quieter"
                return side if len(side) == 1 else []
        return [] if self._earlier and self._looks_back(at) else self._sides[at]
