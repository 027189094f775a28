"""Who is compared with whom: from a sentence's outline and cues to pairs of products."""

from dataclasses import dataclass, field
from enum import StrEnum

from compare_ppl.reviews.cues import (
    CLAUSE_BREAKS,
    PAUSES,
    Construction,
    Cue,
    find_cues,
    is_degree,
    is_negator,
    is_question,
    is_wish,
)
from compare_ppl.reviews.linking import FORMER, Kind, Mention
from compare_ppl.reviews.sides import SIDE, Outline, is_verb
from compare_ppl.reviews.words import AUXILIARIES, PERSONS, word_set
from compare_ppl.text import lexicon


class Reason(StrEnum):
    """Why something was left out, in the words that the user sees."""

    EMPTY = "empty reviews"
    QUESTION = "questions"
    WISH = "wishes and expectations"
    EQUALITY = "statements of equality"
    AMBIGUOUS = "comparisons with an ambiguous name"
    UNKNOWN = "comparisons with a product outside the catalogue"
    ITSELF = "comparisons of a product with itself"
    UNCLEAR = "comparisons whose other side is unclear"
    CO_MENTION = "mentions of a rival that compare nothing"
    DETECTOR = "sentences that the trained detector rejected"
    TOO_LONG = "sentences too long to read"


type Pair = tuple[Mention, Mention]


@dataclass(slots=True)
class Reading:
    """What the rules make of one sentence."""

    pairs: list[Pair] = field(default_factory=list)
    reasons: list[Reason] = field(default_factory=list)
    unknown: list[Mention] = field(default_factory=list)


IMPLICIT = Mention(0, 0, Kind.THIS)
"""The product under review, where no word stands for it."""

_NOT_A_STANDARD = word_set("""
    expected expect anticipated advertised ever before usual thought imagined needed enough happy
    pleased satisfied adequate but and
""")
_ALL_OF_THEM = word_set("both either them those these others rest competition competitors all any")
_OPINIONS = frozenset((*lexicon.PLAIN_WORDS, *lexicon.VERDICTS)) - {"old", "well", "long"}
_STANDARD_REACH = 7


def read_outline(outline: Outline, owner: str, *, after_rival: bool) -> Reading:
    """Find the comparisons in a sentence of a review of `owner`, which may be blank.

    `after_rival` says that the sentence before was about a rival, so that "it" may mean the rival.
    """
    return _Pairing(outline, owner, after_rival).read()


def product_of(mention: Mention, owner: str) -> str:
    """The catalogue's name for `mention`, or "" if it has none."""
    return owner if mention.kind in (Kind.THIS, Kind.IT) else mention.product


def co_mentions(outline: Outline, owner: str) -> list[Pair]:
    """The likeliest pairs of a sentence in which the rules see no comparison."""
    named = {m.product: m for side in outline.sides.values() for m in side if m.product}
    this = (m for side in outline.sides.values() for m in side if m.kind is Kind.THIS)
    anchor = named.pop(owner, None) or (next(this, IMPLICIT) if owner else None)
    if anchor is None and named:
        anchor = named.pop(next(iter(named)))
    return [_in_order(anchor, rival) for rival in named.values()] if anchor else []


def _in_order(one: Mention, other: Mention) -> Pair:
    return (one, other) if (one.start, one.stop) < (other.start, other.stop) else (other, one)


class _Pairing:
    def __init__(self, outline: Outline, owner: str, after_rival: bool) -> None:
        self.words, self.word, self.sides = outline.words, outline.word, outline.sides
        self.owner, self.after_rival = owner, after_rival
        self.reading = Reading()
        self.subjects: dict[int, list[Mention]] = {}  # of each standard that has been read

    def read(self) -> Reading:
        cues = find_cues(self.words)
        open_ended = (Construction.BARE, Construction.SUPERLATIVE)
        for cue in cues:
            if cue.kind not in open_ended:
                self._read_with_standard(cue)
        if not self.reading.pairs:
            for cue in cues:
                if cue.kind in open_ended:
                    self._read_open_ended(cue)
        return self.reading

    def _read_with_standard(self, cue: Cue) -> None:
        at = self._standard(cue)
        if at is None:
            if self._points_back(cue) and (subject := self._subject_position(cue)) is not None:
                self._record(cue, self.sides[subject], self._named_before(subject))
            return
        standard = self.sides[at]
        self.reading.unknown += [m for m in standard if m.kind is Kind.UNKNOWN]
        if cue.kind is Construction.CONTRAST and not self._has_opinion(cue):
            return
        subject_side = self._subject(cue, at)
        if subject_side is None:
            self.reading.reasons.append(Reason.UNCLEAR)
            return
        self.subjects[at] = subject_side
        self._record(cue, subject_side, standard)

    def _read_open_ended(self, cue: Cue) -> None:
        """Read "I tried the Camry, but this is quieter", or just "The Camry is quieter"."""
        at = self._subject_position(cue)
        if (
            at is None
            or cue.start - at > 6
            or any(w in PERSONS for w in self.words[at : cue.start])
        ):
            return
        subject = self.sides[at]
        if subject[0].kind is Kind.IT:
            return
        others = self._named_before(at)
        if not self._is_owner(subject):
            if cue.kind is Construction.SUPERLATIVE:
                return
            own = [m for m in others if product_of(m, self.owner) == self.owner]
            others = own[-1:] or (
                [IMPLICIT] if self.owner and not others else others[-1:] if not self.owner else []
            )
        if others and any(m.product for m in subject + others):
            self._record(cue, subject, others)

    def _record(self, cue: Cue, subject: list[Mention], standard: list[Mention]) -> None:
        if is_question(self.words):
            self.reading.reasons.append(Reason.QUESTION)
        elif is_wish(self.words, cue):
            self.reading.reasons.append(Reason.WISH)
        elif cue.kind is Construction.EQUAL:
            self.reading.reasons.append(Reason.EQUALITY)
        else:
            for one in subject:
                for other in standard:
                    self._record_pair(one, other)

    def _record_pair(self, one: Mention, other: Mention) -> None:
        products = {product_of(one, self.owner), product_of(other, self.owner)}
        kinds = (one.kind, other.kind)
        if Kind.AMBIGUOUS in kinds:
            self.reading.reasons.append(Reason.AMBIGUOUS)
        elif Kind.UNKNOWN in kinds:
            self.reading.reasons.append(Reason.UNKNOWN)
        elif "" in products:
            self.reading.reasons.append(Reason.UNCLEAR)
        elif len(products) == 1:
            self.reading.reasons.append(Reason.ITSELF)
        elif one.product in other.candidates or other.product in one.candidates:
            self.reading.reasons.append(Reason.AMBIGUOUS)  # "the Honda" beside another Honda
        elif all(
            {product_of(mention, self.owner) for mention in pair} != products
            for pair in self.reading.pairs
        ):
            self.reading.pairs.append(_in_order(one, other))

    def _standard(self, cue: Cue) -> int | None:
        """The position of the side that the cue compares with: "than my wife's old @"."""
        for at in range(cue.stop, min(len(self.words), cue.stop + _STANDARD_REACH + 1)):
            word = self.words[at]
            if word == SIDE:
                kind = self.sides[at][0].kind
                if kind is Kind.IT:
                    return None
                return at
            if (
                word in CLAUSE_BREAKS
                or word in _NOT_A_STANDARD
                or is_degree(word)
                and word not in FORMER
                and word != "newer"
            ):
                return None
            if (
                word == ","
                and self.word(at + 1) not in ("like", "including", "such", "especially", "say")
                and self.word(at - 1) != "say"
            ):
                return None
        return None

    def _points_back(self, cue: Cue) -> bool:
        """Whether the standard is "both", "all of them" or the like."""
        words = self.words[cue.stop : cue.stop + 3]
        return not _ALL_OF_THEM.isdisjoint(words) and "other" not in words

    def _has_opinion(self, cue: Cue) -> bool:
        """Whether "compared to" comes with a judgement, unlike "I compared it to the Camry"."""
        if self.word(cue.start - 1) in PERSONS:
            return False
        return any(word in _OPINIONS or is_degree(word) for word in self.words)

    def _is_owner(self, side: list[Mention]) -> bool:
        return any(m.kind is Kind.THIS or (m.product and m.product == self.owner) for m in side)

    def _named_before(self, position: int) -> list[Mention]:
        return [
            mention
            for at, side in self.sides.items()
            if at < position
            for mention in side
            if mention.kind is not Kind.IT
        ]

    def _subject_position(self, cue: Cue) -> int | None:
        """The position of the side whose verb leads to the cue, within one clause."""
        at = max((at for at in self.sides if at < cue.start), default=None)
        if at is None or not PAUSES.isdisjoint(self.words[at : cue.start]):
            return None
        return at if self._has_verb(at) else None

    def _has_verb(self, at: int) -> bool:
        after = self.word(at + 1)
        return (
            is_verb(after)
            or after == "'s"
            or (
                after not in PAUSES | {"and", "or"}
                and self.word(at + 2) in AUXILIARIES
                and after not in PERSONS | {"which", "that"}
            )
        )

    def _subject(self, cue: Cue, standard: int) -> list[Mention] | None:
        """What the cue is said of, or None if that is unclear."""
        if cue.kind is Construction.CONTRAST and self.word(cue.start - 1) in CLAUSE_BREAKS | {
            "",
            "in",
            "when",
            "and",
        }:
            later = [at for at in self.sides if at > standard]
            if later and self._has_verb(later[0]):
                return self.sides[later[0]]
        rivals = {m.product for m in self.sides[standard] if m.product}
        for at in sorted((at for at in self.sides if at < cue.stop), reverse=True):
            side = self.sides[at]
            if at in self.subjects:  # "quieter than the Camry and faster than the Accord"
                return self.subjects[at]
            if side[0].kind is Kind.IT:
                if at > cue.start:
                    continue
                return self._antecedent(at, rivals)
            if self._is_owner(side):
                if self._is_owner(self.sides[standard]) and not self._governs(at, cue):
                    continue
                return (
                    [m for m in side if self._is_owner([m])] if not self._governs(at, cue) else side
                )
            if at > cue.start or {m.product for m in side} & rivals:
                continue
            if self._governs(at, cue):
                return side
            if side[0].kind is Kind.PRODUCT:
                return None
        return [IMPLICIT]

    def _governs(self, at: int, cue: Cue) -> bool:
        """Whether the side at `at` is the subject of the cue, or the thing chosen."""
        between = self.words[at + 1 : cue.start]
        if len(between) <= 1 and PAUSES.isdisjoint(between):
            return True
        new_subject = any(
            word in PAUSES | {"and"} and after in PERSONS | {"the", "my", "there"}
            for word, after in zip(between, between[1:], strict=False)
        )
        if between[:1] == ["which"] or between[:2] == [",", "which"]:
            return not new_subject
        return self._has_verb(at) and not new_subject

    def _antecedent(self, at: int, rivals: set[str]) -> list[Mention] | None:
        """What the "it" at `at` stands for."""
        for earlier in sorted((position for position in self.sides if position < at), reverse=True):
            side = self.sides[earlier]
            if earlier in self.subjects:
                return self.subjects[earlier]
            if side[0].kind is Kind.IT or {m.product for m in side} & rivals:
                continue
            if self._is_owner(side):
                return (
                    self.sides[at]
                    if len(side) == 1 and side[0].kind is Kind.THIS
                    else [m for m in side if self._is_owner([m])]
                )
            return side if len(side) == 1 else None
        if self.after_rival and self.word(at + 1) in (
            "was",
            "had",
            "felt",
            "seemed",
            "wasn't",
            "didn't",
        ):
            return None
        return self.sides[at]
