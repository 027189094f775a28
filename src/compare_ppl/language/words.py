"""Words with their places in a sentence, and the closed classes of English that the rules use."""

import re
import unicodedata
from dataclasses import dataclass
from functools import lru_cache

import simplemma


def word_set(words: str) -> frozenset[str]:
    """The words of a space-separated list."""
    return frozenset(words.split())


SIDE = "@"
"""What stands for a name, or a list of names, in the outline of a sentence."""

DETERMINERS = word_set("the a an my our his her their your this that these those any another")
AUXILIARIES = word_set("""
    is was are were be been being am has had have does did do will would can could should may might
    must 's 're 've 'd 'll 'm isn't wasn't aren't weren't hasn't hadn't haven't doesn't didn't don't
    won't wouldn't can't cannot couldn't shouldn't
""")
PREPOSITIONS = word_set("""
    of in on at to for from with without by about over under into after before between like than as
    against versus vs through around
""")
CONJUNCTIONS = word_set("""
    and or nor but so yet because since although though while whereas however if when until unless
    which who where
""")
PERSONS = word_set("i we you he she they")
FUNCTION_WORDS = (
    DETERMINERS
    | AUXILIARIES
    | PREPOSITIONS
    | CONJUNCTIONS
    | PERSONS
    | word_set("it its me us them not no all both either just also still too very really only")
    | word_set("neither nothing something anything everything")
)
_VERB_STARTS = AUXILIARIES - word_set("be been being am 's") | word_set(
    "just really still also only"
)
_PLAIN_VERBS = word_set("beat cost put felt won blew feel look seem get offer come")

_TOKEN = re.compile(
    r"""
      \d+(?:[.,]\d+)+[^\W_]*                # 2.5, 1,000, 3.5SE
    | [^\W_]*n['’?]t\b                      # isn't
    | [^\W_]+(?:[+#]{1,2}(?![\w+#]))?       # words, C++
    | (?<=\w)['’?](?:s|d|m|ve|re|ll)\b      # 's
    | [^\w\s'’‘"“”`™®©]
    """,
    re.VERBOSE | re.IGNORECASE,
)
_MARKUP = re.compile(r"</?(?:b|i|u|a|em|strong|span|div)\b[^<>]*>|\x1b\[[\d;]*m", re.IGNORECASE)
_LOST_APOSTROPHES = {word.replace("'", ""): word for word in AUXILIARIES if word.endswith("n't")}


@dataclass(frozen=True, slots=True)
class Tokens:
    """A sentence as words and punctuation: `typed` as written, `words` folded, `starts` offsets."""

    text: str
    typed: list[str]
    words: list[str]
    starts: list[int]

    def word(self, position: int) -> str:
        """The folded word at `position`, or "" beyond either end."""
        return self.words[position] if 0 <= position < len(self.words) else ""

    def joins(self, position: int) -> bool:
        """Whether the token at `position` is a hyphen or & with no space on either side."""
        inside = 0 < position < len(self.words) - 1 and self.words[position] in "-&"
        return inside and " " not in self.quote(position - 1, position + 2)

    def quote(self, start: int, stop: int) -> str:
        """The exact text of the tokens from `start` up to `stop`."""
        return self.text[self.starts[start] : self.starts[stop - 1] + len(self.typed[stop - 1])]


def tokenize(sentence: str) -> Tokens:
    """Split `sentence` into words and punctuation. Quotation marks and markup are passed over."""
    blanked = _MARKUP.sub(lambda match: " " * len(match[0]), sentence)
    matches = list(_TOKEN.finditer(blanked))
    typed = [match[0] for match in matches]
    return Tokens(sentence, typed, list(map(fold, typed)), [match.start() for match in matches])


@lru_cache(maxsize=1 << 16)
def fold(word: str) -> str:
    """`word` in lower case, without accents, and with one spelling of each contraction."""
    word = strip_accents(word.casefold())
    if len(word) > 1:
        word = word.replace("’", "'").replace("?", "'")
    return _LOST_APOSTROPHES.get(word, word)


def strip_accents(text: str) -> str:
    """`text` without the marks on its letters."""
    if text.isascii():
        return text
    return "".join(c for c in unicodedata.normalize("NFKD", text) if not unicodedata.combining(c))


def is_word(token: str) -> bool:
    """Whether `token` is a word or number, not punctuation or the tail of a contraction."""
    return token[:1].isalnum()


def is_verb(word: str) -> bool:
    """Whether `word`, standing just after a name, is probably its verb or leads to it."""
    if word in FUNCTION_WORDS:
        return word in _VERB_STARTS
    is_inflected = word.isalpha() and lemma(word).lower() != word
    return (
        word in _PLAIN_VERBS or word.endswith("ly") or (is_inflected and not word.endswith("ing"))
    )


def is_code(word: str) -> bool:
    """Whether `word` mixes letters and digits, as model numbers do."""
    return any(map(str.isdigit, word)) and any(map(str.isalpha, word))


@lru_cache(maxsize=1 << 16)
def lemma(word: str) -> str:
    """The dictionary form of a folded word; a proper noun's has a capital."""
    return simplemma.lemmatize(word, lang="en") if word else word


@lru_cache(maxsize=1 << 16)
def is_ordinary(word: str) -> bool:
    """Whether a folded word is in the English dictionary as something other than a name."""
    if word in FUNCTION_WORDS:
        return True
    return word.isalpha() and simplemma.is_known(word, lang="en") and lemma(word).islower()
