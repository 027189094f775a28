"""Parting a sentence that compares on several aspects: "quieter than the X | but pricier"."""

from itertools import pairwise
from typing import NamedTuple

from compare_ppl.readers.comparisons.features import topic_lemma
from compare_ppl.readers.comparisons.judgements import Form
from compare_ppl.readers.comparisons.syntax import JUDGING, Role
from compare_ppl.readers.extraction.linking import Mention
from compare_ppl.readers.extraction.pairing import Claim
from compare_ppl.readers.extraction.parsing import Parse
from compare_ppl.readers.extraction.sides import Outline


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
        denied = any(role & Role.NEGATOR for role in parse.roles[cut : other.position])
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
    for role in (Role.STOP, Role.JOINT, Role.PAUSE):
        for at in range(other - 1, one, -1):
            if parse.roles[at] & role:
                return at
    return 0


def _topics(outline: Outline, parse: Parse, start: int, stop: int) -> set[str]:
    words = zip(outline.words[start:stop], parse.roles[start:stop], strict=True)
    wanted = (Role.CONTENT | Role.MEASURE | JUDGING) & ~Role.VERDICT
    return {topic_lemma(word) for word, role in words if role & wanted} - {""}


def quote_clause(
    outline: Outline, clause: Clause, subject: Mention, other: Mention, *, has_standard: bool
) -> str:
    """The text of `clause`, with what it borrows from the rest of the sentence in brackets."""
    sentence, start, stop = (
        outline.sentence,
        outline.tokens[clause.start],
        outline.tokens[clause.stop],
    )
    text = sentence.quote(start, stop).strip(",; ")
    for mention, is_standard in ((subject, False), (other, has_standard)):
        if mention.stop and not start <= mention.start < stop:
            name = sentence.quote(mention.start, mention.stop)
            text = f"{text.rstrip('.!')} [than {name}]" if is_standard else f"[{name}] {text}"
    return text
