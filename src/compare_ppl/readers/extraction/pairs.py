"""From the claims of a sentence to pairs of mentions, or to a reason for leaving it out."""

from dataclasses import dataclass
from enum import StrEnum
from itertools import pairwise, product

from compare_ppl.language.words import AUXILIARIES, word_set
from compare_ppl.readers.comparisons.attachment import Reach
from compare_ppl.readers.comparisons.features import topic_lemma
from compare_ppl.readers.comparisons.judgements import Form
from compare_ppl.readers.comparisons.syntax import JUDGING, Role
from compare_ppl.readers.extraction.claims import IMPLICIT, Claim
from compare_ppl.readers.extraction.outlines import SIDE, Outline
from compare_ppl.readers.products.mentions import Kind, Mention

_INVERTED = AUXILIARIES - word_set("have had has am 's")

# As plain numbers, since arithmetic on flags is slow.
_CUTS = int(Role.STOP), int(Role.JOINT), int(Role.PAUSE)
_TOPIC = int((Role.CONTENT | Role.MEASURE | JUDGING) & ~Role.VERDICT)
_NEGATOR = int(Role.NEGATOR)


class Reason(StrEnum):
    """Why something was left out, in the words that the user sees."""

    EMPTY = "empty reviews"
    QUESTION = "questions"
    WISH = "wishes and expectations"
    AMBIGUOUS = "comparisons with an ambiguous name"
    UNKNOWN = "comparisons with a product outside the catalogue"
    ITSELF = "comparisons of a product with itself"
    UNCLEAR = "comparisons whose other side is unclear"
    CO_MENTION = "mentions of a rival that compare nothing"
    DETECTOR = "sentences that the trained detector rejected"
    LANGUAGE = "reviews that are not in English"
    TOO_LONG = "sentences too long to read"


@dataclass(slots=True)
class Pair:
    """Two mentions in one sentence, and the `claims` that set them against each other."""

    outline: Outline
    subject: Mention
    other: Mention
    left_out: Reason | None = None
    clause: range | None = None  # the words of the outline that are read, if not all
    claims: tuple[Claim, ...] = ()  # the surest first

    def borrows(self, mention: Mention) -> bool:
        """Whether `mention` is written, but outside the `clause`."""
        if self.clause is None or mention is IMPLICIT:
            return False
        tokens = self.outline.tokens
        return not tokens[self.clause.start] <= mention.start < tokens[self.clause.stop]


def is_own(mention: Mention) -> bool:
    """Whether it stands for the product under review. So does an "it" with nothing before it."""
    return mention.kind in (Kind.OWN, Kind.IT)


def identity(mention: Mention) -> object:
    """What two mentions of one thing have in common."""
    return None if is_own(mention) else mention.products or mention.start


def is_question(words: list[str]) -> bool:
    """Whether a sentence asks, with or without its question mark."""
    if "?" in words[-2:]:
        return True
    subject = words[2:3] if words[1:2] == ["the"] else words[1:2]
    return subject in ([SIDE], ["anyone"], ["you"]) and words[0] in _INVERTED and words[-1] != "!"


def compared(outline: Outline, claims: list[Claim], owner: str) -> list[Pair]:
    """One pair for each two products and each aspect of the `claims`."""
    pairs: dict[tuple[object, ...], Pair] = {}
    clauses = _clauses(outline, claims)
    for whole in clauses:
        for claim in sorted((c for c in claims if c.judgement.position in whole), key=_doubt):
            for sides in product(claim.subject or [IMPLICIT], claim.other):
                pair = Pair(outline, *sides, clause=whole if len(clauses) > 1 else None)
                # The product under review is understood where its mention is in another clause.
                if is_own(pair.subject) and pair.borrows(pair.subject):
                    pair.subject = IMPLICIT
                elif is_own(pair.other) and pair.borrows(pair.other) and not claim.has_standard:
                    pair.other = IMPLICIT
                pair.left_out = _reason(pair, claim, owner)
                key = whole, frozenset(map(identity, sides)), pair.left_out
                pairs.setdefault(key, pair).claims += (claim,)
    return list(pairs.values())


def only_named(outline: Outline, owner: str) -> list[Pair]:
    """A pair for each rival in a sentence that compares nothing."""
    mentions = [mention for side in outline.sides.values() for mention in side]
    if not (rivals := [mention for mention in mentions if mention.is_rival]):
        return []
    anchor = next((m for m in mentions if m.kind == Kind.OWN), IMPLICIT) if owner else rivals[0]
    others = [m for m in rivals if m.products != anchor.products] or [IMPLICIT]
    reason = Reason.QUESTION if is_question(outline.words) else Reason.CO_MENTION
    return [Pair(outline, anchor, other, reason) for other in others]


def _doubt(claim: Claim) -> tuple[bool, bool, bool]:
    """A choice is the surest claim, and a tie stands only where there is no other."""
    form, reach = claim.judgement.form, claim.judgement.reach
    return form == Form.LEVEL, form != Form.CHOICE, reach > Reach.DIRECT


def _reason(pair: Pair, claim: Claim, owner: str) -> Reason | None:
    subject, other = pair.subject, pair.other
    if is_question(pair.outline.words):
        return Reason.QUESTION
    if claim.judgement.supposed:
        return Reason.WISH
    if Kind.AMBIGUOUS in (kinds := (subject.kind, other.kind)):
        return Reason.AMBIGUOUS
    if Kind.UNKNOWN in kinds:
        return Reason.UNKNOWN
    one, another = ({owner} if is_own(side) else side.products for side in (subject, other))
    if not claim.subject or {""} in (one, another) or Kind.THEM in kinds:
        return Reason.UNCLEAR
    return None if one.isdisjoint(another) else Reason.ITSELF


def _clauses(outline: Outline, claims: list[Claim]) -> list[range]:
    """A sentence's parts, one for each aspect: "quieter than the X | but pricier".

    A choice settles the matter, so its sentence stays whole.
    """
    clauses, roles = [range(len(outline.words))], outline.roles

    def topics(part: range) -> set[str]:
        return {topic_lemma(outline.words[at]) for at in part if roles[at] & _TOPIC} - {""}

    if any(claim.judgement.form in (Form.CHOICE, Form.PLAIN) for claim in claims):
        return clauses
    for one, other in pairwise(claim.judgement for claim in claims):
        between = range(other.position - 1, one.position, -1)
        cut = next((at for role in _CUTS for at in between if roles[at] & role), 0)
        # "Not as quiet or as quick": the second half would lose its negation.
        denied = any(role & _NEGATOR for role in roles[cut : other.position])
        left, right = range(clauses[-1].start, cut), range(cut + 1, clauses[-1].stop)
        if (
            cut
            and (denied or not other.negated)
            and set() != topics(left) != topics(right) != set()
        ):
            clauses[-1:] = left, right
    return clauses
