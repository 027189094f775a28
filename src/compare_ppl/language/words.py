"""The closed classes of English words, and what the dictionary says of the others."""

from functools import lru_cache

import simplemma


def word_set(words: str) -> frozenset[str]:
    """The words of a space-separated list."""
    return frozenset(words.split())


DETERMINERS = word_set("the a an my our his her their your this that these those any another")
AUXILIARIES = word_set("""
    is was are were be been being am has had have does did do will would can could should may might
    must 's 're 've 'd 'll 'm ca wo cannot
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
    | word_set("it its me us them not n't no all both either just also still too very really only")
    | word_set("neither nothing something anything everything")
)
_VERB_STARTS = AUXILIARIES - word_set("be been being am 's") | word_set(
    "just really still also only"
)
_PLAIN_VERBS = word_set("beat cost put felt won blew feel look seem get offer come")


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
