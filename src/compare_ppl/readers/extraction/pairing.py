"""Who is compared with whom: from a sentence's outline and cues to pairs of products."""

from dataclasses import dataclass, field
from enum import StrEnum

from compare_ppl.language.english import lexicon
from compare_ppl.language.words import PERSONS, word_set
from compare_ppl.readers.extraction.cues import Construction, Cue, find_cues, is_degree
from compare_ppl.readers.extraction.linking import Kind, Mention
from compare_ppl.readers.extraction.mood import is_question, is_wish
from compare_ppl.readers.extraction.roles import IMPLICIT, Roles, Side
from compare_ppl.readers.extraction.sides import Outline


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


_ALL_OF_THEM = word_set("both either them those these others rest competition competitors all")
_OPINIONS = frozenset((*lexicon.PLAIN_WORDS, *lexicon.VERDICTS)) - word_set("old well long chose")
_OPINIONS |= word_set("very too hardly feels felt light tiny huge small big")
_OPEN_ENDED = (Construction.BARE, Construction.SUPERLATIVE)


def read_outline(outline: Outline, owner: str, *, after_rival: bool) -> Reading:
    """Find the comparisons in a sentence of a review of `owner`, which may be blank."""
    return _Pairing(outline, owner, Roles(outline, owner, after_rival=after_rival)).read()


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
    def __init__(self, outline: Outline, owner: str, roles: Roles) -> None:
        self.outline, self.words, self.owner, self.roles = outline, outline.words, owner, roles
        self.reading = Reading()
        self.paired: set[frozenset[str]] = set()

    def read(self) -> Reading:
        cues = find_cues(self.words)
        for cue in cues:
            if cue.kind not in _OPEN_ENDED:
                self._read_with_standard(cue)
        if not self.reading.pairs:
            for cue in cues:
                if cue.kind in _OPEN_ENDED:
                    self._read_open_ended(cue)
        return self.reading

    def _read_with_standard(self, cue: Cue) -> None:
        at = self.roles.standard(cue)
        if at is None:
            if self._points_back(cue):
                self._read_open_ended(cue)
            return
        standard = self.outline.sides[at]
        self.reading.unknown += [m for m in standard if m.kind is Kind.UNKNOWN]
        if cue.kind is Construction.CONTRAST and not self._has_opinion(cue):
            return
        if subject := self.roles.subject(cue, at):
            self._record(cue, subject, standard)
        else:
            self.reading.reasons.append(Reason.UNCLEAR)

    def _read_open_ended(self, cue: Cue) -> None:
        """Read "I tried the Titan, but this is quieter", or just "The Titan is quieter"."""
        found = self.roles.clause_subject(cue)
        if found is None:
            return
        at, subject = found
        others = [m for m in self.roles.named_before(at) if m not in subject]
        if self.roles.is_owner(subject):
            others = [m for m in others if not self.roles.is_owner([m])]
        elif cue.kind is not Construction.BARE:
            return
        elif self.owner:
            others = self.roles.own(others)[-1:] or ([] if others else [IMPLICIT])
        if others and any(m.product not in ("", self.owner) for m in subject + others):
            self._record(cue, subject, others)

    def _record(self, cue: Cue, subject: Side, standard: Side) -> None:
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
        products = frozenset((product_of(one, self.owner), product_of(other, self.owner)))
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
        elif products not in self.paired:
            self.paired.add(products)
            self.reading.pairs.append(_in_order(one, other))

    def _points_back(self, cue: Cue) -> bool:
        """Whether the standard is "both", "all of them" or the like."""
        words = self.words[cue.stop : cue.stop + 3]
        return not _ALL_OF_THEM.isdisjoint(words) and "other" not in words

    def _has_opinion(self, cue: Cue) -> bool:
        """Whether "compared to" comes with a judgement, unlike "I compared it to the Titan"."""
        if self.outline.word(cue.start - 1) in PERSONS:
            return False
        near = self.words[max(0, cue.start - 12) : cue.stop + 12]
        return any(word in _OPINIONS or is_degree(word) for word in near)
