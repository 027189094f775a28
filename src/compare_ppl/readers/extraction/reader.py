"""Read a batch of reviews."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

import numpy as np

from compare_ppl.language.detection import Languages
from compare_ppl.language.english import lexicon
from compare_ppl.language.languages import ENGLISH
from compare_ppl.language.text import Text, split_text
from compare_ppl.language.vocabulary import Vocabulary
from compare_ppl.language.words import FUNCTION_WORDS, is_ordinary, word_set
from compare_ppl.readers.comparisons.syntax import JUDGING, Role, word_role
from compare_ppl.readers.extraction.linking import FORMER, Kind, Linker, Mention
from compare_ppl.readers.extraction.parsing import Parse, parse
from compare_ppl.readers.extraction.rows import Reason, Row, RowMaker
from compare_ppl.readers.extraction.sentence import Page
from compare_ppl.readers.extraction.sides import Outline, outline

if TYPE_CHECKING:
    from compare_ppl.readers.extraction.detector import Detector

LONGEST_SENTENCE = 1_500
"""Characters. Anything longer is a table, a script or text without stops, and is not read."""

MOST_WORDS = 300_000
"""The size at which a vocabulary, which is only a cache, starts afresh."""

_PIVOTS = word_set("than as compared unlike beats outperforms superior inferior")
_PRONOUNS = word_set("this these mine them those both either others")
_CHOSE = word_set("chose picked decided settled went opted")
_FILLERS = word_set("to with the a an my our") | FORMER
# What the rules are sure of stays left out, whatever a trained detector says.
_OPEN_TO_DETECTOR = (None, Reason.CO_MENTION)


@dataclass
class Batch:
    """What some reviews hold.

    Attributes:
        rows: the comparisons, and a row with its reason for each thing that was left out.
        about_rivals: the review, start and end of each clause that is about a rival.
        unknown_names: names outside the catalogue that stand as a standard of comparison.
        spellings: how each product's name was typed.
    """

    rows: list[Row] = field(default_factory=list)
    about_rivals: list[tuple[int, int, int]] = field(default_factory=list)
    unknown_names: Counter[str] = field(default_factory=Counter)
    spellings: Counter[tuple[str, str]] = field(default_factory=Counter)


@dataclass
class Reader:
    """Turns reviews into rows. Batches can be read in any order."""

    linker: Linker
    popularity: Counter[str]
    languages: Languages
    vocabulary: Vocabulary
    detector: "Detector | None" = None

    def __call__(self, texts: Sequence[str], owners: Sequence[str]) -> Batch:
        """Read `texts`, each a review of its owner."""
        if len(self.vocabulary) > MOST_WORDS:
            self.vocabulary = Vocabulary()
        return self.read(split_text(texts, self.vocabulary), owners)

    def read(self, text: Text, owners: Sequence[str], codes: np.ndarray | None = None) -> Batch:
        """The same for a `text` that is already cut. `codes` has each review's language."""
        page = Page(text, self.linker.index)
        batch, reviews = Batch(), enumerate(zip(page.text.reviews, owners, strict=True))
        batch.rows = [
            Row(n, "", owner, left_out=Reason.EMPTY) for n, (t, owner) in reviews if not t
        ]
        worth = self.worth_reading(page, owners)
        review = page.text.sentences.review[worth]
        named = np.unique(review)
        reviewed = (text.reviews[n] for n in named)
        language = self.languages.detect(reviewed) if codes is None else codes[named]
        foreign = named[language != ENGLISH]
        for n in foreign.tolist():
            quoted = page.text.reviews[n][:LONGEST_SENTENCE]
            batch.rows.append(Row(n, quoted, owners[n], left_out=Reason.LANGUAGE))
        outlines: dict[int, Outline] = {}
        worth = worth[~np.isin(review, foreign)]
        for number, sentence in zip(worth.tolist(), page.sentences(worth), strict=True):
            owner, (start, end) = owners[sentence.review], sentence.span
            if end - start > LONGEST_SENTENCE:
                quoted = sentence.text[start : start + LONGEST_SENTENCE]
                batch.rows.append(Row(sentence.review, quoted, owner, left_out=Reason.TOO_LONG))
            else:
                outlines[number] = outline(sentence, self.linker.mentions(sentence, owner))
        parses = parse([shape.words for shape in outlines.values()], text.vocabulary)
        makers: dict[int, RowMaker] = {}
        for (number, shape), parsed in zip(outlines.items(), parses, strict=True):
            owner = owners[shape.sentence.review]
            before, is_asked = makers.get(number - 1), self.detector is not None
            makers[number] = RowMaker(shape, parsed, owner, self.popularity, before, is_asked)
            batch.about_rivals += _about_rivals(page.text, shape, parsed, owner)
            self._count_names(batch, shape, parsed)
        sentences = [maker.rows for maker in makers.values()]
        if self.detector is not None:
            sentences = _overruled(sentences, self.detector)
        batch.rows += (row for rows in sentences for row in _once_for_each_reason(rows))
        batch.rows.sort(key=lambda row: row.review)
        return batch

    def worth_reading(self, page: Page, owners: Sequence[str]) -> np.ndarray:
        """The sentences that may name a rival, and those after them that may compare."""
        text, index, spellings = page.text, self.linker.index, page.spellings
        if not len(text.word):
            return np.zeros(0, int)
        sentence, review = text.sentences.of_token, text.sentences.review
        is_trigger = text.vocabulary.table(
            lambda word: index.harmless_to(spellings[text.vocabulary.find(word)]) is not None,
            key=(index, "triggers"),
        )
        at = np.flatnonzero(is_trigger[text.word])
        uses = zip(spellings[text.word[at]], review[sentence[at]].tolist(), strict=True)
        at = at[[owners[n] not in (index.harmless_to(word) or ()) for word, n in uses]]
        worth = np.zeros(len(review), bool)
        worth[sentence[at]] = True

        compares = text.vocabulary.table(word_role) & int(JUDGING & ~Role.PLAIN) != 0
        follows = np.append(False, worth[:-1] & (review[:-1] == review[1:]))
        is_subject = is_trigger[text.word] | text.is_in(_PRONOUNS)
        for flags in (compares[text.word] | text.is_in(_CHOSE), is_subject):
            follows &= text.sentences.total(flags) > 0
        worth |= follows

        at = np.flatnonzero(text.is_in(_PIVOTS)) + 1  # a rival that the catalogue lacks
        for _ in range(4):
            after = text.at(at)
            at += after.is_in(_FILLERS) | text.vocabulary.table(str.isdigit)[after.word]
        at = at[at < len(text.word)]
        at = at[~text.at(at).is_in(FUNCTION_WORDS)]
        is_odd = [w[0].isalnum() and not is_ordinary(w) for w in spellings[text.word[at]]]
        worth[sentence[at[(text.shape[at] > 0) | np.array(is_odd, bool)]]] = True
        return np.flatnonzero(worth)

    def _count_names(self, batch: Batch, shape: Outline, parsed: Parse) -> None:
        sentence = shape.sentence
        for at, side in shape.sides.items():
            for mention in side:
                typed = sentence.quote(mention.start, mention.stop)
                if mention.kind is Kind.PRODUCT:
                    batch.spellings[min(mention.products), typed] += 1
                elif mention.kind is Kind.UNKNOWN and at in parsed.standards:
                    after = sentence.word(mention.stop)
                    if not after.isalpha() or after in FUNCTION_WORDS:  # not "than German makes"
                        batch.unknown_names[typed] += 1


def _about_rivals(
    text: Text, shape: Outline, parsed: Parse, owner: str
) -> Iterator[tuple[int, int, int]]:
    """The clauses that name a rival, and those that go on about it until the subject turns."""
    clauses, sentence = text.clauses, shape.sentence
    bounds, clause_of = clauses.bounds.data, clauses.of_token.data
    named: dict[int, list[tuple[int, Mention]]] = {}
    for at, side in shape.sides.items():
        for mention in side:
            named.setdefault(clause_of[mention.start], []).append((at, mention))
    goes_on = False
    for clause in range(clause_of[sentence.first], clause_of[sentence.stop - 1] + 1):
        if clause not in named and not goes_on:
            continue
        here = named.get(clause, [])
        rivals = [at for at, m in here if m.products and owner not in m.products]
        turns = sentence.words[bounds[clause]] in lexicon.CONTRASTS
        own = any(m.kind is Kind.THIS or owner in m.products for _, m in here)
        goes_on &= not (own or turns)
        if rivals or goes_on:
            yield sentence.review, int(clauses.start[clause]), int(clauses.end[clause])
        if rivals:
            goes_on = not own and rivals[-1] not in parsed.standards


def _once_for_each_reason(rows: list[Row]) -> list[Row]:
    """The rows of a sentence. What is left out is counted, and written, once for each reason."""
    kept = [row for row in rows if not row.left_out]
    reasons = {row.left_out: row for row in reversed(rows) if row.left_out}
    if kept:  # the rest of a list of rivals
        return kept + [reasons[r] for r in (Reason.AMBIGUOUS, Reason.UNKNOWN) if r in reasons]
    return rows[:1]


def _overruled(sentences: list[list[Row]], detector: "Detector") -> list[list[Row]]:
    """Let a trained detector decide which pairs are comparisons."""

    def is_open(row: Row) -> bool:
        return row.left_out in _OPEN_TO_DETECTOR and bool(row.first and row.second)

    asked = [row for rows in sentences for row in rows if is_open(row)]
    sides = [(row.first_mention, row.second_mention) for row in asked]
    verdicts = iter(detector.detect([row.sentence for row in asked], sides))

    def decided(row: Row) -> Row:
        if not is_open(row):
            return row
        return row._replace(left_out=None if next(verdicts) else row.left_out or Reason.DETECTOR)

    return [[decided(row) for row in rows] for rows in sentences]
