"""What is known of each language without a download: lemmas, stop words and words of contrast."""

from collections.abc import Callable
from functools import cache, lru_cache

import simplemma

from compare_ppl.errors import InputError

ENGLISH = "en"

UNSPACED = frozenset(["zh", "ja", "th", "lo", "km", "my", "bo", "dz"])
"""The languages that put no spaces between words, so that the tokeniser cannot cut them."""

NAMES = dict(
    entry.split(":")
    for entry in """
    af:Afrikaans am:Amharic ar:Arabic az:Azerbaijani be:Belarusian bg:Bulgarian bn:Bengali
    bo:Tibetan ca:Catalan cs:Czech cy:Welsh da:Danish de:German dz:Dzongkha el:Greek en:English
    es:Spanish et:Estonian eu:Basque fa:Persian fi:Finnish fr:French ga:Irish gl:Galician
    gu:Gujarati he:Hebrew hi:Hindi hr:Croatian hu:Hungarian hy:Armenian id:Indonesian is:Icelandic
    it:Italian ja:Japanese ka:Georgian kk:Kazakh km:Khmer kn:Kannada ko:Korean lo:Lao lt:Lithuanian
    lv:Latvian mk:Macedonian ml:Malayalam mn:Mongolian mr:Marathi ms:Malay my:Burmese ne:Nepali
    nl:Dutch no:Norwegian pa:Punjabi pl:Polish pt:Portuguese ro:Romanian ru:Russian si:Sinhala
    sk:Slovak sl:Slovenian sq:Albanian sr:Serbian sv:Swedish sw:Swahili ta:Tamil te:Telugu th:Thai
    tl:Tagalog tr:Turkish uk:Ukrainian ur:Urdu uz:Uzbek vi:Vietnamese zh:Chinese
    """.split()
)
"""The languages that are told apart. `--language` takes the code of any other too."""
_CODES = {name.lower(): code for code, name in NAMES.items()} | {"nb": "no"}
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
    if not (len(code) == 2 and code.isascii() and code.isalpha()):
        raise InputError(f"The language {given!r} is not known. Give a code such as en, fr or de.")
    return code


def language_name(code: str) -> str:
    """The language's name in English."""
    return NAMES.get(code, code)


@cache
def _dictionary(language: str) -> str | None:
    """simplemma's code for the language, if it has a dictionary of it."""
    code = _DICTIONARY_CODES.get(language, language)
    try:
        simplemma.is_known("a", lang=code)
    except ValueError:
        return None
    return code


@lru_cache(maxsize=1 << 16)
def is_known(word: str, language: str) -> bool:
    """Whether there is a dictionary of the language, and `word` is in it."""
    return (code := _dictionary(language)) is not None and simplemma.is_known(word, lang=code)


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
    if not (code := _dictionary(language)):
        return str

    @lru_cache(maxsize=1 << 17)
    def lemma(word: str) -> str:
        if not word.isalpha():
            return word
        # German nouns are listed with a capital: "betten" is a verb, and "Betten" are beds.
        forms = (word, word.capitalize()) if code == "de" else (word,)
        return min((simplemma.lemmatize(form, lang=code).lower() for form in forms), key=len)

    return lemma
