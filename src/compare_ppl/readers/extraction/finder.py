"""Finding the comparisons in a batch of reviews, and reading them in the same parse."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from itertools import chain, compress, product
from math import isqrt
from typing import TYPE_CHECKING, Any, NamedTuple, Self

import numpy as np
import pandas as pd

from compare_ppl.files.records import Record
from compare_ppl.language.english import lexicon
from compare_ppl.language.text import Text
from compare_ppl.language.words import FUNCTION_WORDS, word_set
from compare_ppl.readers.comparisons.judgements import Form
from compare_ppl.readers.comparisons.passages import Passages
from compare_ppl.readers.comparisons.phrases import comparing_verbs
from compare_ppl.readers.comparisons.settings import ComparisonSettings
from compare_ppl.readers.extraction.claims import Pairing
from compare_ppl.readers.extraction.excerpts import excerpt, passages_of, typed
from compare_ppl.readers.extraction.outlines import Outline, outlines_of, parse
from compare_ppl.readers.extraction.pairs import Pair, Reason, compared, is_own, only_named
from compare_ppl.readers.products.mentions import Kind, Mention, Mentions
from compare_ppl.readers.products.nearby import Nearby

if TYPE_CHECKING:
    from compare_ppl.readers.extraction.detector import Detector

LONGEST_SENTENCE = 1_500
"""Characters. Anything longer is a table, a script or text without stops, and is not read."""

MOST_OF_A_BRAND = 10
"""A mention of a brand is spread over this many of its products at most: the most reviewed."""

_PIVOTS = word_set("than then as compared unlike beats outperforms superior inferior")
_STANDARD_REACH = 5  # tokens from such a word to a name that may be its standard
_COMPARES = word_set("chose picked decided settled went opted more less").union(
    lexicon.COMPARATIVES, lexicon.SUPERLATIVES, lexicon.VERDICTS
)
_GOES_ON = word_set("this these mine them those both either others")


class Row(NamedTuple):
    """Two products that are compared, or a sentence or review that is `left_out`, and why."""

    review: int
    left_out: str
    first: str
    second: str
    sentence: str  # this and the next seven are an `excerpt`
    clause: str = ""
    first_mention: str = ""
    second_mention: str = ""
    first_start: int = 0
    first_end: int = 0
    second_start: int = 0
    second_end: int = 0
    tie: bool = False
    share: float = 1.0  # of a mention of a brand
    passage: int = -1


@dataclass
class Found:
    """A table of `Row`, its passages, and the unknown names that stand as a standard."""

    rows: pd.DataFrame
    passages: Passages
    unknown_names: Counter[str]

    @classmethod
    def of(cls, rows: Sequence[Row] = ()) -> Self:
        """`rows` with no passages."""
        kinds = enumerate(Row.__annotations__.items())
        columns = {
            name: pd.Series([row[n] for row in rows], dtype=kind) for n, (name, kind) in kinds
        }
        return cls(pd.DataFrame(columns), Passages.join([]), Counter())

    @classmethod
    def join(cls, parts: Sequence[Self], reviews: Sequence[np.ndarray]) -> Self:
        """All `parts` in the order of their `reviews`, which give each one's new numbers."""
        starts = np.cumsum([0, *(len(part.passages) for part in parts)])
        tables = (
            part.rows.assign(review=own[part.rows["review"]], passage=part.rows["passage"] + start)
            for part, own, start in zip(parts, reviews, starts, strict=False)
        )
        return cls(
            pd.concat(tables).sort_values("review", kind="stable", ignore_index=True),
            Passages.join([part.passages for part in parts]),
            Counter(chain.from_iterable(part.unknown_names.elements() for part in parts)),
        )


def worth_reading(names: Mentions) -> np.ndarray:
    """Whether each sentence names a rival, compares with any name, or may go on about a rival."""
    text, sentences = names.text, names.text.sentences
    pivots = np.append(-1, np.flatnonzero(text.is_in(_PIVOTS)))
    pivot = pivots[np.searchsorted(pivots, names.start) - 1]
    opening = sentences.bounds[sentences.of_token[names.start]]
    is_standard = pivot >= np.maximum(names.start - _STANDARD_REACH, opening)

    def holding(which: np.ndarray) -> np.ndarray:
        return np.bincount(sentences.of_token[names.start[which]], minlength=len(sentences)) > 0

    rival = holding(np.isin(names.kind, (Kind.PRODUCT, Kind.BRAND, Kind.AMBIGUOUS)))
    follows = np.roll(rival, 1) & (np.diff(sentences.review, prepend=-1) == 0)
    follows &= holding(names.kind == Kind.OWN) | (sentences.total(text.is_in(_GOES_ON)) > 0)
    follows &= sentences.total(text.is_in(_COMPARES.union(comparing_verbs()))) > 0
    return rival | follows | holding(is_standard)


@dataclass
class Finder(Record):
    """Finds comparisons. Batches can be read in any order.

    Attributes:
        popularity: each product's number of reviews.
        own_words: polarities that add to the lexicon.
    """

    kind = "comparison finder"

    popularity: dict[str, int]
    own_words: dict[str, float] = field(default_factory=dict)
    detector: "Detector | None" = None
    settings: ComparisonSettings = field(default_factory=ComparisonSettings)

    def state(self) -> dict[str, Any]:
        return super().state() | {"detector": None}

    def __call__(self, names: Mentions) -> Found:
        """The comparisons in the English text in which `names` were found."""
        text, sentences = names.text, names.text.sentences
        wanted = worth_reading(names)
        too_long = wanted & (sentences.end - sentences.start > LONGEST_SENTENCE)
        rows = [
            Row(n, Reason.TOO_LONG, names.owners[n], "", sentence[:LONGEST_SENTENCE])
            for n, sentence in zip(
                sentences.review[too_long], sentences.texts(too_long), strict=True
            )
        ]
        if not len(numbers := np.flatnonzero(wanted & ~too_long)):
            return Found.of(rows)
        outlines = list(outlines_of(names, numbers))
        syntax, judgements = parse(outlines, self.own_words, self.settings)

        found, used = _pairs(names.owners, outlines), list[Pair]()
        if self.detector is not None:
            _detect(self.detector, names, chain(*found))
        # A sentence in which no pair compares keeps one, to say why.
        for pair in chain(*([p for p in pairs if not p.left_out] or pairs[:1] for pairs in found)):
            owner = names.owners[number := pair.outline.review]
            sides = sorted((pair.subject, pair.other))
            products = [self._products(text, side, owner) for side in sides]
            most = isqrt(MOST_OF_A_BRAND) if min(map(len, products)) > 1 else MOST_OF_A_BRAND
            spread = list(product(*(side[:most] for side in products)))
            tie = bool(pair.claims) and pair.claims[0].judgement.form == Form.LEVEL
            rest = *excerpt(text, pair), tie, 1 / len(spread), len(used)
            if pair.left_out:
                rows.append(Row._make((number, pair.left_out, *spread[0], *rest)))
            else:
                rows += (Row._make((number, "", *both, *rest)) for both in spread)
                used.append(pair)
        passages = passages_of(used, syntax, judgements)
        return Found(Found.of(rows).rows, passages, _unknown_standards(text, outlines))

    def _products(self, text: Text, mention: Mention, owner: str) -> list[str]:
        if is_own(mention):
            return [owner]
        if not mention.is_rival:
            return [typed(text, mention)]
        return sorted(mention.products, key=lambda name: (-self.popularity.get(name, 0), name))


def _detect(detector: "Detector", names: Mentions, pairs: Iterable[Pair]) -> None:
    """Let the `detector` decide which `pairs` compare, but for what the rules are sure of."""
    asked = [
        pair
        for pair in pairs
        if pair.left_out in (None, Reason.CO_MENTION)
        if names.owners[pair.outline.review] or (pair.subject.is_rival and pair.other.is_rival)
    ]
    quoted = [excerpt(names.text, pair) for pair in asked]
    detected = detector.detect([q[0] for q in quoted], [q[2:4] for q in quoted])
    for pair, compares in zip(asked, detected, strict=True):
        pair.left_out = None if compares else pair.left_out or Reason.DETECTOR


def _pairs(owners: Sequence[str], outlines: list[Outline]) -> list[list[Pair]]:
    """The pairs of each sentence. One that only names rivals may be part of the next one's."""
    found: list[list[Pair]] = [[]]
    for one in outlines:
        earlier = [
            side
            for pair in found[-1]
            if pair.left_out == Reason.CO_MENTION
            if (pair.outline.review, pair.outline.sentence + 1) == (one.review, one.sentence)
            for side in (pair.subject, pair.other)
            if side.is_rival
        ]
        owner = owners[one.review]
        claims = Pairing(one, owner, earlier).claims() if one.judgements else []
        if any(mention in earlier for claim in claims for mention in claim.other):
            found[-1] = []
        found.append(compared(one, claims, owner) if claims else only_named(one, owner))
    return found


def _unknown_standards(text: Text, outlines: list[Outline]) -> Counter[str]:
    """The names outside the catalogue that things are compared with."""
    unknown = [m for one in outlines for at in one.standards for m in one.sides[at]]
    unknown = [mention for mention in unknown if mention.kind == Kind.UNKNOWN]
    after = Nearby(text, np.array([mention.stop - 1 for mention in unknown], int), 1)
    ends = after(FUNCTION_WORDS) | ~after(str.isalpha)  # not "than German makes"
    return Counter(typed(text, mention) for mention in compress(unknown, ends))
