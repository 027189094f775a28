"""The opinion reader: one path from reviews to opinions, for fitting and for predicting."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np

from compare_ppl.files.records import Record
from compare_ppl.language.detection import Languages
from compare_ppl.language.text import Text
from compare_ppl.language.vocabulary import Vocabulary
from compare_ppl.readers.aspects.reader import AspectTerms
from compare_ppl.readers.audit.clauses import ClauseLesson, Labels
from compare_ppl.readers.audit.result import Audit
from compare_ppl.readers.audit.reviews import ReviewLesson
from compare_ppl.readers.opinions import judgement
from compare_ppl.readers.opinions.polarity import Polarity
from compare_ppl.readers.opinions.result import Opinions, Unread
from compare_ppl.readers.opinions.settings import ReaderSettings
from compare_ppl.readers.opinions.wording import Wording, given_polarities
from compare_ppl.readers.points.clauses import Clauses
from compare_ppl.readers.points.reader import PointReader, Points
from compare_ppl.readers.products.mentions import Mentions
from compare_ppl.readers.products.names import Names

BATCH = 4_000  # reviews: enough to outweigh the cost of starting each step
_FAINTEST_OPINION = 0.25

type Cut = tuple[np.ndarray, Mentions]
"""Some reviews of a batch that are in one language: their positions, and their text with names."""


@dataclass(frozen=True, eq=False)
class LanguageReader(Record):
    """What has been learned of one language.

    Attributes:
        vocabulary: The numbers that the features and labels go by.
        known_words: How many of them there were before any reading.
        polarity: None if nothing could teach it.
        words: The user's polarities.
        aspect_words: Those that hold on one aspect, for each aspect.
        lessons: What the user's labels have taught. Each corrects the reading in turn.
    """

    kind = "language reader"

    settings: ReaderSettings
    vocabulary: Vocabulary
    known_words: int
    names: Names
    terms: AspectTerms
    polarity: Polarity | None
    words: dict[str, float]
    aspect_words: list[dict[str, float]]
    lessons: tuple[ClauseLesson | Labels | ReviewLesson, ...] = ()
    points: PointReader | None = None

    def state(self) -> dict[str, Any]:
        return super().state() | {"vocabulary": self.vocabulary.words[: self.known_words]}

    @classmethod
    def from_state(cls, state: dict[str, Any], version: int) -> Self:
        return cls(**{**state, "vocabulary": Vocabulary(state["vocabulary"])})

    @property
    def knows_aspects(self) -> np.ndarray:
        """Whether it has words for each aspect, or has been taught it."""
        return np.any([self.terms.has_words, *(one.taught_aspects for one in self.lessons)], axis=0)

    def wording(self, text: Text, p_aspect: np.ndarray, names: Mentions | None = None) -> Wording:
        """`text` with the meanings that the user has given."""
        given = given_polarities(text, self.words)
        for aspect, words in enumerate(self.aspect_words):
            if words:
                own = given_polarities(text, words)
                holds = (p_aspect[:, aspect] > 0.4)[text.clauses.of_token] & ~np.isnan(own)
                given = np.where(holds, own, given)
        names = names or self.names.find(text, [""] * len(text.reviews))
        return Wording(text, names.is_name, given, self.settings)

    def read(self, names: Mentions) -> Opinions:
        """The opinions in a batch of text, in which `names` were found."""
        text = names.text
        clauses, language = text.clauses, np.full(len(text.reviews), text.language, "U3")
        language[np.bincount(clauses.review, clauses.total(text.is_word), len(language)) == 0] = ""
        if self.polarity is None or not (language != "").any():
            return Opinions.unreadable(language, self.terms.chance.shape[1])
        found = self.terms.find(text)
        named = self.terms.named(text, found)
        p_aspect = self.terms.carried_over(named, text)
        wording, rival = self.wording(text, p_aspect, names), names.about_rival
        tone, review_tone = self.polarity.read(wording, rival)
        lean = (tone + wording.plain - wording.graded) * ~rival
        praise = judgement.p_praise(wording, lean, self.polarity.usual_odds)
        word_tone, term_chance = self.polarity.word_tones(wording), self.terms.strongest(found)
        quotable = judgement.quotable(wording, lean, praise, named, word_tone, term_chance)
        opinions = Opinions(
            *(clauses.review, clauses.start, clauses.end, p_aspect),
            p_opinion=judgement.p_opinion(wording, lean, p_aspect) * ~rival,
            p_praise=praise,
            tone=tone,
            about_rival=rival,
            quotable=quotable * ~rival,
            is_labelled=np.zeros(len(clauses), bool),
            point=np.full(len(clauses), -1, np.int16),
            review_tone=review_tone,
            language=language,
            unread=np.zeros(len(language), np.int8),
        )
        for lesson in self.lessons:
            opinions = lesson.apply(opinions, wording)
        if self.points:
            sides = opinions.tone + wording.plain - wording.graded, opinions.p_praise
            said = Clauses(text, wording.is_name, word_tone, *sides, opinions.p_opinion == 0)
            opinions = replace(opinions, point=self.points.read(said))
        lengths = np.bincount(clauses.review, minlength=len(language))
        corrected = np.bincount(clauses.review, opinions.tone - tone, len(language)) / (lengths + 2)
        unread = np.full(len(language), Unread.NO_OPINION, np.int8)
        unread[clauses.review[opinions.p_opinion >= _FAINTEST_OPINION]] = Unread.READ
        unread[language == ""] = Unread.BLANK
        review_tone = np.where(unread, np.nan, review_tone + corrected).astype(np.float32)
        opinions = replace(opinions, review_tone=review_tone, unread=unread)
        return opinions.take(language[clauses.review] != "")


@dataclass(frozen=True, eq=False)
class OpinionReader(Record):
    """Reads each clause's aspects, and its praise or complaint. Made by `learn_opinions`.

    It can be pickled. It reads fastest when one copy reads many batches, one at a time.

    Attributes:
        aspects: Their names. `general` is not among them, and pooling leaves none.
        discovered: How many of the last aspects were found in the text.
        notes: What the user should know of how it learned.
        audit: How well it reads, if that has been checked.
    """

    kind = "opinion reader"

    aspects: list[str]
    discovered: int
    notes: list[str]
    languages: Languages
    readers: dict[str, LanguageReader]
    audit: Audit | None = None

    def state(self) -> dict[str, Any]:
        return super().state() | {"languages": list(vars(self.languages).values())}

    @classmethod
    def from_state(cls, state: dict[str, Any], version: int) -> Self:
        main, is_given, counts = state["languages"]
        languages = Languages(tuple(main), is_given, tuple(map(Counter, counts)))
        return cls(**{**state, "languages": languages})

    @property
    def points(self) -> Points:
        """The concrete things that it can find a clause to say."""
        return next(
            (own.points.points for own in self.readers.values() if own.points), Points.none()
        )

    def can_read(self, language: np.ndarray) -> np.ndarray:
        """``[review, aspect]``: whether a review in each `language` could be found to mention it.

        It could not if its language is unread, or has no word for the aspect.
        """
        readable = np.zeros((len(language), len(self.aspects)), bool)
        for code, own in self.readers.items():
            readable[language == code] = own.polarity is not None and own.knows_aspects
        return readable

    def words(self, most: int = 12) -> dict[str, list[str]]:
        """Each aspect's commonest words in the corpus, the main language's first."""
        return {
            name: [w for r in self.readers.values() for w in r.terms.leading(number, most)][:most]
            for number, name in enumerate(self.aspects)
        }

    def read(self, texts: Sequence[str], products: Sequence[str] | None = None) -> Opinions:
        """The opinions in `texts`. A review's reading does not depend on the others."""
        texts = list(texts)
        products = [""] * len(texts) if products is None else list(products)
        batches = (slice(n, n + BATCH) for n in range(0, max(len(texts), 1), BATCH))
        return Opinions.join([self.read_cut(*self.cut(texts[b], products[b])) for b in batches])

    def cut(self, texts: Sequence[str], products: Sequence[str]) -> tuple[np.ndarray, list[Cut]]:
        """Each text's language, and the texts in each language that it has a reader for."""
        vocabularies = {code: own.vocabulary for code, own in self.readers.items()}
        codes, parts = self.languages.split(texts, vocabularies)
        return codes, [
            (rows, self.readers[text.language].names.find(text, [products[n] for n in rows]))
            for rows, text in parts
            if len(rows)
        ]

    def read_cut(self, codes: np.ndarray, cut: Sequence[Cut]) -> Opinions:
        """The opinions in what `cut` gives."""
        unread = np.flatnonzero(~np.isin(codes, list(self.readers)))
        parts = [Opinions.unreadable(codes[unread], len(self.aspects))]
        parts += (self.readers[names.text.language].read(names) for _, names in cut)
        return Opinions.join(parts, np.concatenate([unread, *(rows for rows, _ in cut)]))
