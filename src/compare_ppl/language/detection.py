"""Which language each review is in.

CLD2 tells the language of a sentence, but not of "Muy bueno". So a short review goes to whichever
of the file's main languages uses its words most.
"""

import math
import zlib
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import compress, islice
from typing import NamedTuple

import numpy as np
import pycld2
import regex

from compare_ppl.errors import warn
from compare_ppl.language.cleaning import clean
from compare_ppl.language.languages import ENGLISH, is_known, language_code, language_name
from compare_ppl.language.text import Text

_SAMPLE = 3_000
_CHARACTERS = 200  # of each review
_SURE_WORDS = 7
_FAMILIAR = 0.7  # the share of a text's words, in use in a main language, that overrules CLD2
_SURELY_FAMILIAR = 0.85  # the same for tokens, which are not quite its words
_MAIN_SHARE = 0.01  # of the reviews, where long ones show the language
_MAIN_SHARE_IF_SHORT = 0.2
_STANDARD_CODES = {"iw": "he", "jw": "jv", "zh-Hant": "zh", "sr-ME": "sr", "sco": ENGLISH}
_WORD = regex.compile(r"\p{L}[\p{L}\p{M}]*")
_OTHER_SCRIPT = regex.compile(r"[^\P{L}\p{Latin}]")


class _Guess(NamedTuple):
    code: str  # "" if there is none
    is_sure: bool
    text: str


@dataclass(frozen=True)
class Languages:
    """The main languages of a file, which settle the reviews that are too short to tell.

    Attributes:
        main: Their codes, the commonest first. There is always one.
        is_given: Whether the user named the language, so that nothing is detected.
        word_counts: For each main language, the words of its sampled reviews.
    """

    main: tuple[str, ...]
    is_given: bool = False
    word_counts: tuple[Counter[str], ...] = ()

    @classmethod
    def of(cls, texts: Sequence[str], language: str | None = None) -> "Languages":
        """Learn from a sample of a file's `texts`, or take the user's `language` for them all."""
        if language is not None:
            return cls((language_code(language),), is_given=True)
        guesses: dict[str, list[_Guess]] = {}
        for guess in map(_guess, _sample(texts)):
            guesses.setdefault(guess.code, []).append(guess)
        guesses.pop("", None)
        total = sum(map(len, guesses.values()))
        counts = {
            code: Counter(word for guess in own for word in _words(guess.text))
            for code, own in sorted(guesses.items(), key=lambda item: (-len(item[1]), item[0]))
        }
        main = [code for code in counts if _is_main(code, guesses[code], counts[code], total)]
        return cls(tuple(main or [ENGLISH]), False, tuple(counts[code] for code in main))

    @property
    def is_evident(self) -> bool:
        """Whether the texts showed their language. If they did not, English is assumed."""
        return bool(self.word_counts)

    def detect(self, texts: Iterable[str]) -> np.ndarray:
        """The code of each text's language."""
        if self.is_given:
            return np.array([self.main[0] for _ in texts], "U3")
        return np.array([self._settle(_guess(text)) for text in texts], "U3")

    def detect_cut(self, text: Text) -> np.ndarray:
        """`detect` for reviews that are already cut, which is quicker in a file of one language.

        There a review of familiar words has that language, whatever CLD2 makes of it.
        """
        codes = np.full(len(text.reviews), self.main[0], "U3")
        asked = np.ones(len(codes), bool)
        if len(self.word_counts) == 1 and len(text.word):
            seen = np.flatnonzero(text.start < _CHARACTERS)
            tokens, review = text.at(seen), text.sentences.review[text.sentences.of_token[seen]]
            known = tokens.is_in(frozenset(filter(str.isascii, self.word_counts[0])))
            lettered = text.vocabulary.table(_has_letter)[tokens.word]
            familiar, words = (np.bincount(review, f, len(codes)) for f in (known, lettered))
            asked = familiar < np.maximum(_SURELY_FAMILIAR * words, _SURE_WORDS)
        codes[asked] = self.detect(compress(text.reviews, asked))
        return codes

    def _settle(self, guess: _Guess) -> str:
        if guess.code in self.main:
            return guess.code if guess.is_sure else self._likeliest(guess)
        if guess.is_sure and not self._is_familiar(guess.text):
            return guess.code
        if not _is_other_script(guess.text):
            return self._likeliest(guess)
        # A script that the main languages lack needs few letters to stand out.
        kindred = (
            code
            for code, counts in zip(self.main, self.word_counts, strict=False)
            if _is_other_script("".join(islice(counts, 50)))
        )
        return next(kindred, guess.code or self.main[0])

    def _is_familiar(self, text: str) -> bool:
        words = _words(text)
        known = (sum(word in counts for word in words) for counts in self.word_counts)
        return max(known, default=0) > _FAMILIAR * len(words)

    def _likeliest(self, guess: _Guess) -> str:
        """Naive Bayes over the words that some main language has used."""
        if len(self.main) == 1:
            return self.main[0]
        seen = [w for w in _words(guess.text) if any(w in counts for counts in self.word_counts)]
        if not seen:
            return guess.code if guess.code in self.main else self.main[0]
        scores = [
            sum(math.log(counts[word] / len(counts) + 1e-5) for word in seen)
            for counts in self.word_counts
        ]
        return self.main[int(np.argmax(scores))]


def warn_unless_english(texts: Sequence[str], source: str) -> None:
    """Warn if most of `texts` are in some other language."""
    if (main := Languages.of(texts).main[0]) != ENGLISH:
        warn(
            f"{source}: most of the text does not look like English, but {language_name(main)}. "
            "Comparisons are read by English words and grammar, so results may be poor."
        )


def _sample(texts: Sequence[str]) -> list[str]:
    """Distinct texts, chosen by their content, so that the order of rows does not matter."""
    listed = texts.tolist() if hasattr(texts, "tolist") else texts  # pandas is slow to walk
    hashes = np.fromiter((zlib.crc32(t[:80].encode(errors="replace")) for t in listed), np.uint32)
    limit = np.sort(np.unique(hashes))[:_SAMPLE].max(initial=0)
    return sorted({listed[row] for row in np.flatnonzero(hashes <= limit).tolist()})[: 2 * _SAMPLE]


def _guess(review: str) -> _Guess:
    text = clean(review)[:_CHARACTERS]
    try:
        is_reliable, _, found = pycld2.detect(text, isPlainText=True)
        code = (found if is_reliable else _best_effort(text))[0][1]
    except pycld2.error:  # at a code point that is no character
        return _Guess("", False, text)
    code = _STANDARD_CODES.get(code, code)
    if code == "un" or code.startswith("xx"):
        return _Guess("", False, text)
    is_long = text.count(" ") >= _SURE_WORDS - 1 or (len(text) > 10 and _is_other_script(text))
    return _Guess(code, is_reliable and is_long, text)


def _best_effort(text: str) -> tuple:
    return pycld2.detect(text, isPlainText=True, bestEffort=True)[2]


def _is_main(code: str, guesses: list[_Guess], words: Counter[str], total: int) -> bool:
    if sum(guess.is_sure for guess in guesses) >= _MAIN_SHARE * total:
        return True
    if len(guesses) < _MAIN_SHARE_IF_SHORT * total:
        return False
    # Product names and terse notes look like anything, so a dictionary has to agree.
    if _is_other_script("".join(words)):
        return True
    known = [word for word in words.elements() if is_known(word, code)]
    if code == ENGLISH:
        return len(known) > _FAMILIAR * words.total()
    return sum(not is_known(word, ENGLISH) for word in known) > 0.2 * words.total()


def _has_letter(word: str) -> bool:
    return any(map(str.isalpha, word))


def _words(text: str) -> list[str]:
    return _WORD.findall(text.lower())


def _is_other_script(text: str) -> bool:
    """Whether over a third of the letters of `text` are not Latin."""
    return not text.isascii() and 3 * len(_OTHER_SCRIPT.findall(text)) > sum(map(str.isalpha, text))
