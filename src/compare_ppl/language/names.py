"""When two names, or two texts, are the same."""

import unicodedata
from functools import lru_cache

import regex

from compare_ppl.language.mentions import fold

_ACCENTS = regex.compile("[\u0300-\u036f]")
_SEPARATOR = r"[\s\p{P}\p{Cf}`´--[#*%]]"
_BETWEEN_DIGITS = regex.compile(rf"(?<=\d){_SEPARATOR}+(?=\d)", regex.VERSION1)
_IGNORED = regex.compile(
    rf"(?<=\d)\.(?=\d)(*SKIP)(*FAIL)|(?!(?<=\w)-$){_SEPARATOR}", regex.VERSION1
)
_TRADE_MARKS = dict.fromkeys(map(ord, "™®©"))


def text_key(text: str) -> str:
    """`text` apart from its case and spacing."""
    return " ".join(fold(unicodedata.normalize("NFKC", text)).casefold().split())


@lru_cache(maxsize=1 << 16)
def name_key(name: str) -> str:
    """What the spellings of one name share. Case, accents, spaces and punctuation do not count.

    So "CR-V", "crv" and "CR V" are one name. Signs that tell names apart do count: "C", "C++" and
    "C#" differ, as do "A" and "A-", and "3.5" and "35".
    """
    if name.isascii() and name.isalnum():
        return name.lower()
    plain = _ACCENTS.sub("", unicodedata.normalize("NFKD", text_key(name.translate(_TRADE_MARKS))))
    return _IGNORED.sub("", _BETWEEN_DIGITS.sub(".", plain)) or text_key(name)


def joined_key(key: str, more: str) -> str:
    """The key of a name that goes on, from the keys of its two parts."""
    return f"{key}.{more}" if key[-1:].isdigit() and more[:1].isdigit() else key + more
