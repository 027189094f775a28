"""Which language each review is in.

langid tells the language of a sentence, but not of "Muy bueno", and takes half a second to load.
So a short review, or one of familiar words, goes to whichever of the file's main languages uses its
words most, and a file that is all in English seldom needs langid.
"""

import math
import re
import zlib
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import compress, islice
from typing import Any

import numpy as np
import regex

from compare_ppl.errors import warn
from compare_ppl.language.cleaning import clean
from compare_ppl.language.languages import ENGLISH, NAMES, is_known, language_code, language_name
from compare_ppl.language.text import Text, split_text
from compare_ppl.language.vocabulary import Vocabulary
from compare_ppl.language.words import FUNCTION_WORDS

_SAMPLE = 3_000
_CHARACTERS = 200  # of each review
_SURE_WORDS = 7
_SURE, _LIKELY = 0.9, 0.5  # langid's probability, to show a main language and to be taken at all
_FAMILIAR = 0.7  # the share of a text's words, in use in a main language, that overrules langid
_SURELY_FAMILIAR = 0.85  # the same for tokens, which are not quite its words
_MAIN_SHARE = 0.01  # of the reviews, where long ones show the language
_MAIN_SHARE_IF_SHORT = 0.2
_WORD = regex.compile(r"\p{L}[\p{L}\p{M}]*")
_ASCII_WORD = re.compile("[a-z]+")  # the same, three times as fast
_OTHER_SCRIPT = regex.compile(r"[^\P{L}\p{Latin}]")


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
        sample = [text for text in map(_opening, _sample(texts)) if _has_letter(text)]
        plain = [text for text in sample if _is_plainly_english(_words(text))]
        # Among few English texts, some are Dutch or German, and would vouch for the rest.
        english = _counts(plain if 2 * len(plain) > sum(map(_is_long, sample)) else [])
        found: defaultdict[str, list[str]] = defaultdict(list)
        for text in sample:
            if _is_familiar(_words(text), [english]):
                found[ENGLISH].append(text)
            else:
                found[_guess(text, _SURE) if _is_long(text) else ""].append(text)
        rest = found.pop("", [])
        main = {
            code: own
            for code, own in found.items()
            if own and len(own) >= _MAIN_SHARE * len(sample)
        }
        known = list(map(_counts, main.values()))
        rest = [text for text in rest if not _is_familiar(_words(text), known)]
        # Reviews that are too short one by one may show a language together.
        together = " ".join(word for word, _ in _counts(rest).most_common(300))
        if rest and len(rest) >= _MAIN_SHARE_IF_SHORT * len(sample) and (code := _guess(together)):
            main[code] = main.get(code, []) + rest
        codes = sorted(main, key=lambda code: (-len(main[code]), code))
        return cls(tuple(codes or [ENGLISH]), False, tuple(_counts(main[code]) for code in codes))

    @property
    def is_evident(self) -> bool:
        """Whether the texts showed their language. If they did not, English is assumed."""
        return bool(self.word_counts)

    def detect(self, texts: Iterable[str]) -> np.ndarray:
        """The code of each text's language."""
        if self.is_given:
            return np.array([self.main[0] for _ in texts], "U3")
        return np.array([self._language(_opening(text)) for text in texts], "U3")

    def split(
        self, texts: Sequence[str], vocabularies: Mapping[str, Vocabulary]
    ) -> tuple[np.ndarray, list[tuple[np.ndarray, Text]]]:
        """Each text's code, "" if it is blank; and for each vocabulary, its texts' rows, cut."""
        codes, whole, parts = np.full(len(texts), "", "U3"), None, []
        rows = np.flatnonzero([bool(text.strip()) for text in texts])
        written = [texts[n] for n in rows.tolist()]
        if self.main == (ENGLISH,):
            whole = split_text(written, vocabularies[ENGLISH])
        codes[rows] = self._detect_cut(whole) if whole else self.detect(written)
        for code, vocabulary in vocabularies.items():
            own = np.flatnonzero(codes == code)
            if whole and code == ENGLISH:
                parts.append((own, whole.take(np.searchsorted(rows, own))))
            else:
                parts.append((own, split_text(compress(texts, codes == code), vocabulary, code)))
        return codes, parts

    def _detect_cut(self, text: Text) -> np.ndarray:
        """A quicker `detect`. A review of familiar words is English, whatever langid says."""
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

    def _language(self, text: str) -> str:
        words, is_other_script = _words(text), _is_other_script(text)
        if not _is_familiar(words, self.word_counts):
            if _is_plainly_english(words):
                return ENGLISH
            if _is_long(text) and (code := _guess(text)):
                return code
            if is_other_script:  # a script that the main languages lack needs few letters
                kindred = (
                    code
                    for code, counts in zip(self.main, self.word_counts, strict=False)
                    if _is_other_script("".join(islice(counts, 50)))
                )
                return _guess(text) or next(kindred, None) or _guess(text, least=0)
        if len(self.main) == 1:
            return self.main[0]
        seen = [word for word in words if any(word in counts for counts in self.word_counts)]
        if not seen:
            return max(self.main, key=lambda code: sum(is_known(word, code) for word in words))
        scores = [  # naive Bayes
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


@cache
def _langid() -> Any:
    from py3langid.langid import MODEL_FILE, LanguageIdentifier

    identifier = LanguageIdentifier.from_model_file(MODEL_FILE, norm_probs=True)
    identifier.set_languages(sorted(NAMES.keys() & set(identifier.labels)))
    return identifier


def _guess(text: str, least: float = _LIKELY) -> str:
    """The language of `text` by langid, or "" if its probability is under `least`."""
    code, probability = _langid().classify(text)
    return code if probability >= least else ""


def _opening(review: str) -> str:
    return clean(review[: 4 * _CHARACTERS])[:_CHARACTERS]


def _counts(texts: Iterable[str]) -> Counter[str]:
    return Counter(_words(" ".join(texts)))


def _is_long(text: str) -> bool:
    return text.count(" ") >= _SURE_WORDS - 1 or (len(text) > 10 and _is_other_script(text))


def _is_plainly_english(words: list[str]) -> bool:
    """Whether a quarter of the `words` are such as "the", or nearly all are in the dictionary."""
    small = [word for word in words if len(word) > 2 and word in FUNCTION_WORDS]
    if len(set(small)) >= 2 and 4 * len(small) >= len(words):
        return True
    is_long = len(words) >= _SURE_WORDS and bool(small)
    return is_long and sum(is_known(w, ENGLISH) for w in words) > _SURELY_FAMILIAR * len(words)


def _is_familiar(words: list[str], languages: Iterable[Counter[str]]) -> bool:
    return any(sum(map(known.__contains__, words)) > _FAMILIAR * len(words) for known in languages)


def _has_letter(word: str) -> bool:
    return any(map(str.isalpha, word))


def _words(text: str) -> list[str]:
    return (_ASCII_WORD if text.isascii() else _WORD).findall(text.lower())


def _is_other_script(text: str) -> bool:
    """Whether over a third of the letters of `text` are not Latin."""
    return not text.isascii() and 3 * len(_OTHER_SCRIPT.findall(text)) > sum(map(str.isalpha, text))
