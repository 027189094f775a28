"""Parting a sentence that compares on several aspects: "quieter than the X | but pricier"."""

from itertools import pairwise
from typing import NamedTuple

from compare_ppl.readers.comparisons.features import topic_lemma
from compare_ppl.readers.comparisons.judgements import Form
from compare_ppl.readers.comparisons.syntax import BREAK, JUDGING, Role
from compare_ppl.readers.extraction.linking import Mention
from compare_ppl.readers.extraction.pairing import Claim
from compare_ppl.readers.extraction.parsing import Parse
from compare_ppl.readers.extraction.sides import Outline

# As plain numbers, since arithmetic on flags is slow.
_CUTS = int(Role.STOP), int(Role.JOINT), int(Role.PAUSE)
_TOPIC = int((Role.CONTENT | Role.MEASURE | JUDGING) & ~Role.VERDICT)
_NEGATOR, _BREAK = int(Role.NEGATOR), int(BREAK)


class Clause(NamedTuple):
    """The words of an outline from `start` up to `stop`, and the claims that they make."""

    start: int
    stop: int
    claims: list[Claim]


def split_claims(outline: Outline, parse: Parse, claims: list[Claim]) -> list[Clause]:
    """`claims` in groups, one for each aspect. A choice settles the matter, so it stays whole."""
    clauses = [Clause(0, len(outline.words), claims)]
    if any(claim.judgement.form in (Form.CHOICE, Form.PLAIN) for claim in claims):
        return clauses
    for one, other in pairwise(claim.judgement for claim in claims):
        cut = _cut(parse, one.position, other.position)
        # "Not as quiet or as quick": the second half would lose its negation.
        denied = any(role & _NEGATOR for role in parse.roles[cut : other.position])
        if cut and (denied or not other.negated):
            start, stop, last = clauses[-1]
            left, right = _topics(outline, parse, start, cut), _topics(outline, parse, cut, stop)
            if left and right and left != right:
                clauses[-1:] = [
                    Clause(start, cut, [c for c in last if c.judgement.position < cut]),
                    Clause(cut + 1, stop, [c for c in last if c.judgement.position > cut]),
                ]
    return clauses


def _cut(parse: Parse, one: int, other: int) -> int:
    """The position of the strongest break between two judgements, or 0."""
    for role in _CUTS:
        for at in range(other - 1, one, -1):
            if parse.roles[at] & role:
                return at
    return 0


def _topics(outline: Outline, parse: Parse, start: int, stop: int) -> set[str]:
    words = zip(outline.words[start:stop], parse.roles[start:stop], strict=True)
    return {topic_lemma(word) for word, role in words if role & _TOPIC} - {""}


def own_clause(outline: Outline, parse: Parse, claim: Claim) -> Clause | None:
    """The part of a sentence to read, if the whole names the claim's subject more than once."""
    if claim.has_standard or not claim.other[0].stop:
        return None
    at, position = claim.judgement.mark, claim.judgement.position
    products = outline.sides[at][0].products
    mentions = [m for side in outline.sides.values() for m in side if m.products == products]
    earlier = outline.sentence.text[: outline.sentence.span[0]]
    typed = outline.sentence.quote(outline.sides[at][0].start, outline.sides[at][0].stop)
    is_repeated = len(mentions) > 1 or (
        claim.other[0].start < outline.sentence.first and typed in earlier
    )
    if not products or not is_repeated:
        return None
    breaks = [n for n, role in enumerate(parse.roles) if role & _BREAK]
    start = max((n + 1 for n in breaks if n < min(at, position)), default=0)
    stop = min(n for n in breaks if n > max(at, position))
    return Clause(start, stop, [claim])


def quote_clause(outline: Outline, clause: Clause, subject: Mention, other: Mention) -> str:
    """The text of `clause`, with what it borrows from the rest of the sentence in brackets."""
    sentence = outline.sentence
    start, stop = outline.tokens[clause.start], outline.tokens[clause.stop]
    text = sentence.quote(start, stop).strip(",; ")
    if subject.stop and not start <= subject.start < stop:
        text = f"[{sentence.quote(subject.start, subject.stop)}] {text}"
    if other.stop and not start <= other.start < stop:
        pivot = "over" if clause.claims[0].judgement.form == Form.CHOICE else "than"
        text = f"{text.rstrip('.!')} [{pivot} {sentence.quote(other.start, other.stop)}]"
    return text
