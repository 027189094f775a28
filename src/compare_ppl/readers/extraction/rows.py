"""From the claims of a sentence to rows about two products, or to a reason for leaving it out."""

from collections import Counter
from collections.abc import Iterator
from enum import StrEnum
from itertools import product
from math import isqrt
from typing import NamedTuple

from compare_ppl.language.words import AUXILIARIES, word_set
from compare_ppl.readers.comparisons.attachment import Reach
from compare_ppl.readers.comparisons.judgements import Form
from compare_ppl.readers.extraction.clauses import Clause, own_clause, quote_clause, split_claims
from compare_ppl.readers.extraction.linking import Kind, Mention
from compare_ppl.readers.extraction.pairing import IMPLICIT, Claim, Pairing
from compare_ppl.readers.extraction.parsing import Parse
from compare_ppl.readers.extraction.sides import SIDE, Outline, Side

MOST_OF_A_BRAND = 10
"""A mention of a brand is spread over this many of its products at most: the most reviewed."""

_INVERTED = AUXILIARIES - word_set("have had has am 's")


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


class Row(NamedTuple):
    """Two products in one sentence. One that is left out may lack either."""

    review: int  # its position in the batch
    sentence: str
    first: str
    second: str = ""
    first_mention: str = ""
    second_mention: str = ""
    clause: str = ""
    share: float = 1.0
    tie: bool = False
    left_out: Reason | None = None


def is_question(words: list[str]) -> bool:
    """Whether a sentence asks, with or without its question mark."""
    if "?" in words[-2:]:
        return True
    if words[:2] in (["which", "is"], ["which", "one"], ["anyone", "know"]):
        return words[-1] not in (".", "!")
    subject = words[2:3] if words[1:2] == ["the"] else words[1:2]
    return subject in ([SIDE], ["anyone"], ["you"]) and words[0] in _INVERTED and words[-1] != "!"


class RowMaker:
    """Makes the `rows` of one sentence. `previous` did so for the one before, if any.

    Rivals that are only named give one row, to be counted, or with `all_pairs` one for each pair.
    """

    def __init__(
        self,
        outline: Outline,
        parse: Parse,
        owner: str,
        popularity: Counter[str],
        previous: "RowMaker | None",
        all_pairs: bool,
    ) -> None:
        self._outline, self._sentence, self._parse = outline, outline.sentence, parse
        self._owner, self._popularity = owner, popularity
        mentions = [mention for side in outline.sides.values() for mention in side]
        self._rivals = [m for m in mentions if m.is_known and owner not in m.products]
        earlier: Side = []
        self._start = self._sentence.span[0]
        goes_on = previous is not None and previous._sentence.review == self._sentence.review
        if previous and goes_on and all(r.left_out is Reason.CO_MENTION for r in previous.rows):
            earlier, self._start = previous._rivals, previous._sentence.span[0]
        claims = Pairing(outline, parse, owner, earlier).claims()
        clauses = split_claims(outline, parse, claims)
        self.rows: list[Row] = [
            row for c in clauses for row in self._rows_of(c, apart=len(clauses) > 1)
        ]
        if previous and earlier and any(m in earlier for c in claims for m in c.other):
            previous.rows = []  # it is part of this comparison
        if not self.rows and self._rivals:
            reason = Reason.QUESTION if is_question(outline.words) else Reason.CO_MENTION
            own = (m for m in mentions if m.kind is Kind.THIS or m.products == {owner})
            anchor = next(own, IMPLICIT) if owner else self._rivals[0]
            others = [m for m in self._rivals if m.products != anchor.products] or [IMPLICIT]
            rows = (row for other in others for row in self._pair(anchor, other, reason))
            self.rows = list(rows) if all_pairs else [next(rows)]

    def _rows_of(self, clause: Clause, *, apart: bool) -> Iterator[Row]:
        """One row for each pair of products, made from the claim that is surest of them."""
        seen: dict[tuple[frozenset[str], Reason | None], Row] = {}
        for claim in sorted(clause.claims, key=_doubt):
            part = clause if apart else own_clause(self._outline, self._parse, claim)
            for subject, other in product(claim.subject or [IMPLICIT], claim.other):
                text = ""
                if part:
                    subject = self._within(part, subject)
                    other = (
                        other
                        if claim.has_standard or not subject.stop
                        else self._within(part, other)
                    )
                    text = quote_clause(self._outline, part, subject, other)
                tie = claim.judgement.form == Form.LEVEL
                reason = self._reason(claim, subject, other)
                for row in self._pair(subject, other, reason, text, tie):
                    seen.setdefault((frozenset((row.first, row.second)), reason), row)
        yield from seen.values()

    def _within(self, clause: Clause, mention: Mention) -> Mention:
        """`mention`, unless it is of the product under review and stands outside `clause`."""
        start, stop = (self._outline.tokens[at] for at in (clause.start, clause.stop))
        is_own = self._products(mention) == [self._owner]
        return IMPLICIT if is_own and not start <= mention.start < stop else mention

    def _reason(self, claim: Claim, subject: Mention, other: Mention) -> Reason | None:
        if is_question(self._outline.words):
            return Reason.QUESTION
        if claim.judgement.wished:
            return Reason.WISH
        if Kind.AMBIGUOUS in (kinds := (subject.kind, other.kind)):
            return Reason.AMBIGUOUS
        if Kind.UNKNOWN in kinds:
            return Reason.UNKNOWN
        products = self._products(subject), self._products(other)
        if not claim.subject or [""] in products or Kind.THEM in kinds:
            return Reason.UNCLEAR
        return None if set(products[0]).isdisjoint(products[1]) else Reason.ITSELF

    def _products(self, mention: Mention) -> list[str]:
        if mention.kind in (Kind.THIS, Kind.IT):
            return [self._owner]
        if not mention.is_known:
            return [self._typed(mention)]
        if len(mention.products) == 1:
            return list(mention.products)
        ranked = sorted(mention.products, key=lambda name: (-self._popularity[name], name))
        return ranked[:MOST_OF_A_BRAND]

    def _typed(self, mention: Mention) -> str:
        return self._sentence.quote(mention.start, mention.stop) if mention.stop else ""

    def _pair(
        self,
        one: Mention,
        other: Mention,
        reason: Reason | None,
        clause: str = "",
        tie: bool = False,
    ) -> Iterator[Row]:
        first, second = sorted((one, other), key=lambda mention: (mention.start, mention.stop))
        start, end = self._sentence.span
        if any(m.stop and m.start < self._sentence.first for m in (first, second)):
            start = self._start
        text = " ".join(self._sentence.text[start:end].split())
        sides = [self._products(first), self._products(second)]
        most = isqrt(MOST_OF_A_BRAND) if min(map(len, sides)) > 1 else MOST_OF_A_BRAND
        pairs = list(product(*(side[:most] for side in sides)))
        rest = self._typed(first), self._typed(second), clause, 1 / len(pairs), tie, reason
        return (Row(self._sentence.review, text, one, other, *rest) for one, other in pairs)


def _doubt(claim: Claim) -> tuple[bool, bool, bool]:
    """A choice is the surest claim, and a tie stands only where there is no other."""
    judgement = claim.judgement
    return (
        judgement.form == Form.LEVEL,
        judgement.form != Form.CHOICE,
        judgement.reach > Reach.DIRECT,
    )
