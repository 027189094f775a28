"""What is known of each language without a download: lemmas, stop words and words of contrast."""

from collections.abc import Callable
from functools import cache, lru_cache

import pycld2
import simplemma
from simplemma.strategies.dictionaries.dictionary_factory import SUPPORTED_LANGUAGES

from compare_ppl.errors import InputError

ENGLISH = "en"

UNSPACED = frozenset(["zh", "ja", "th", "lo", "km", "my", "bo", "dz"])
"""The languages that put no spaces between words, so that the tokeniser cannot cut them."""

_NAMES = {
    code: name.replace("_", " ").title()
    for name, code in pycld2.LANGUAGES
    if len(code) <= 3 and code not in ("un", "xxx")
} | {"he": "Hebrew", "jv": "Javanese"}
_CODES = {name.lower(): code for code, name in _NAMES.items()} | {"nb": "no"}
_CONTRASTS = {
    "ca": "però",
    "cs": "ale avšak",
    "da": "men",
    "de": "aber sondern obwohl",
    "el": "αλλά",
    "en": "but although whereas except",
    "es": "pero aunque",
    "fi": "mutta",
    "fr": "mais sauf",
    "hi": "लेकिन",
    "hu": "de viszont",
    "id": "tapi tetapi namun",
    "it": "ma però",
    "nl": "maar hoewel",
    "no": "men",
    "pl": "ale lecz choć",
    "pt": "mas porém embora",
    "ro": "dar însă",
    "ru": "но однако хотя",
    "sk": "ale avšak",
    "sv": "men",
    "tr": "ama fakat ancak",
    "uk": "але проте хоча",
    "vi": "nhưng",
}
_DICTIONARY_CODES = {"no": "nb", "hr": "hbs", "sr": "hbs", "bs": "hbs"}


def language_code(given: str) -> str:
    """The code for what a user typed: "fr", "fr-CA" or "French"."""
    typed = str(given).strip().lower()
    code = _CODES.get(typed) or typed.replace("_", "-").partition("-")[0]
    if code not in _NAMES:
        raise InputError(f"The language {given!r} is not known. Give a code such as en, fr or de.")
    return code


def language_name(code: str) -> str:
    """The language's name in English."""
    return _NAMES.get(code, code)


def is_known(word: str, language: str) -> bool:
    """Whether there is a dictionary of the language, and `word` is in it."""
    code = _DICTIONARY_CODES.get(language, language)
    return code in SUPPORTED_LANGUAGES and simplemma.is_known(word, lang=code)


def contrasts(language: str) -> frozenset[str]:
    """The language's words for "but"."""
    return frozenset(_CONTRASTS.get(language, "").split())


@cache
def stop_words(language: str) -> frozenset[str]:
    """Words that name no topic. The lists are broad: some words, such as "good", judge."""
    import stopwordsiso

    return frozenset(stopwordsiso.stopwords(language))


@cache
def lemmatiser(language: str) -> Callable[[str], str]:
    """What gives a word's dictionary form, in lower case. With no dictionary, words are kept."""
    code = _DICTIONARY_CODES.get(language, language)
    if code not in SUPPORTED_LANGUAGES:
        return str

    @lru_cache(maxsize=1 << 17)
    def lemma(word: str) -> str:
        return simplemma.lemmatize(word, lang=code).lower() if word.isalpha() else word

    return lemma
