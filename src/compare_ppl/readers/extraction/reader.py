"""Read a batch of reviews. This is all the work that a worker process does."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, NamedTuple

from compare_ppl.language.names import loose_words
from compare_ppl.language.sentences import split_sentences
from compare_ppl.language.words import FUNCTION_WORDS, Tokens, tokenize
from compare_ppl.readers.extraction.cues import PIVOT_WORDS
from compare_ppl.readers.extraction.linking import Kind, Linker, Mention
from compare_ppl.readers.extraction.mood import is_question
from compare_ppl.readers.extraction.pairing import (
    Pair,
    Reason,
    co_mentions,
    product_of,
    read_outline,
)
from compare_ppl.readers.extraction.sides import outline

if TYPE_CHECKING:
    from compare_ppl.readers.extraction.detector import Detector

LONGEST_SENTENCE = 1_500
"""Characters. Anything longer is a table, a script or text without stops, and is not read."""

EXAMPLES_KEPT = 5
# What the rules are sure of stays left out, whatever a trained detector says.
_OPEN_TO_DETECTOR = (None, Reason.CO_MENTION)


class Row(NamedTuple):
    """Two products in one sentence."""

    review: int  # its position in the batch
    sentence: str
    first: str
    second: str
    first_mention: str
    second_mention: str
    left_out: Reason | None


@dataclass
class Tally:
    """What was left out of some reviews."""

    left_out: Counter[Reason] = field(default_factory=Counter)
    examples: dict[Reason, list[str]] = field(default_factory=dict)
    unknown_names: Counter[str] = field(default_factory=Counter)

    def count(self, reason: Reason, sentence: str = "") -> None:
        """Count one more for `reason`."""
        self.left_out[reason] += 1
        self._keep(reason, [sentence[:LONGEST_SENTENCE]] if sentence else [])

    def add(self, later: "Tally") -> None:
        """Take in the tally of later reviews."""
        self.left_out += later.left_out
        self.unknown_names += later.unknown_names
        for reason, sentences in later.examples.items():
            self._keep(reason, sentences)

    def _keep(self, reason: Reason, sentences: list[str]) -> None:
        kept = self.examples.setdefault(reason, [])
        kept += [s for s in sentences if s not in kept][: EXAMPLES_KEPT - len(kept)]


@dataclass(frozen=True)
class Reader:
    """Turns reviews into rows. It keeps no state, so batches can be read in any order."""

    linker: Linker
    detector: "Detector | None" = None

    def __call__(self, texts: Sequence[str], owners: Sequence[str]) -> tuple[list[Row], Tally]:
        """Read `texts`, each a review of its owner. Rows with a `left_out` are no comparisons."""
        tally = Tally()
        sentences: list[list[Row]] = []
        for review, (text, owner) in enumerate(zip(texts, owners, strict=True)):
            if not text.strip():
                tally.count(Reason.EMPTY)
            elif self.is_worth_reading(text, owner):
                sentences += self._read_review(review, text, owner, tally)
        if self.detector is not None:
            sentences = _overruled(sentences, self.detector)
        for rows in sentences:
            if all(row.left_out for row in rows) and rows[0].left_out:
                tally.count(rows[0].left_out, rows[0].sentence)
        return [row for rows in sentences for row in rows], tally

    def is_worth_reading(self, text: str, owner: str) -> bool:
        """A quick test that spares most text the rules."""
        words = loose_words(text)
        return not PIVOT_WORDS.isdisjoint(words) or self.linker.index.may_name_rival(words, owner)

    def _read_review(self, review: int, text: str, owner: str, tally: Tally) -> list[list[Row]]:
        found = []
        after_rival = False
        for sentence in split_sentences(text):
            names: list[Mention] = []
            if self.is_worth_reading(sentence, owner):
                if len(sentence) > LONGEST_SENTENCE:
                    tally.count(Reason.TOO_LONG, sentence)
                    continue
                tokens = tokenize(sentence)
                names = self.linker.mentions(tokens, owner)
            if names and (_names_rival(names, owner) or not PIVOT_WORDS.isdisjoint(tokens.words)):
                pairs, reason = _read_sentence(tokens, names, owner, after_rival, tally)
                if pairs:
                    found.append([_row(review, tokens, pair, owner, reason) for pair in pairs])
                elif reason:
                    tally.count(reason, sentence)
            after_rival = bool(names) and names[-1].product not in (owner, "")
        return found


def _names_rival(names: list[Mention], owner: str) -> bool:
    return any(name.kind is Kind.PRODUCT and name.product != owner for name in names)


def _read_sentence(
    tokens: Tokens, names: list[Mention], owner: str, after_rival: bool, tally: Tally
) -> tuple[list[Pair], Reason | None]:
    """The pairs of products in a sentence, and why they are not comparisons, if they are not."""
    shape = outline(tokens, names)
    reading = read_outline(shape, owner, after_rival=after_rival)
    for name in reading.unknown:
        after = tokens.word(name.stop)
        if not after.isalpha() or after in FUNCTION_WORDS:  # not "than Japanese brands"
            tally.unknown_names[tokens.quote(name.start, name.stop)] += 1
    if reading.pairs:
        for reason in (Reason.AMBIGUOUS, Reason.UNKNOWN):  # the rest of a list of rivals
            if reason in reading.reasons:
                tally.count(reason, tokens.text)
        return reading.pairs, None
    pairs = co_mentions(shape, owner)
    if reading.reasons:
        return pairs, reading.reasons[0]
    if not _names_rival(names, owner):
        return [], None
    if is_question(shape.words):
        return pairs, Reason.QUESTION
    return pairs, Reason.EQUALITY if "equally" in shape.words else Reason.CO_MENTION


def _row(review: int, tokens: Tokens, pair: Pair, owner: str, reason: Reason | None) -> Row:
    first, second = (product_of(mention, owner) for mention in pair)
    quoted = [tokens.quote(m.start, m.stop) if m.stop else "" for m in pair]
    return Row(review, tokens.text, first, second, quoted[0], quoted[1], reason)


def _overruled(sentences: list[list[Row]], detector: "Detector") -> list[list[Row]]:
    """Let a trained detector decide which pairs are comparisons."""
    open_rows = [row for rows in sentences for row in rows if row.left_out in _OPEN_TO_DETECTOR]
    verdicts = iter(
        detector.detect(
            [row.sentence for row in open_rows],
            [(row.first_mention, row.second_mention) for row in open_rows],
        )
    )

    def decided(row: Row) -> Row:
        if row.left_out not in _OPEN_TO_DETECTOR:
            return row
        return row._replace(left_out=None if next(verdicts) else row.left_out or Reason.DETECTOR)

    return [[decided(row) for row in rows] for rows in sentences]
