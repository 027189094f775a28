"""Which terms are nouns that could name an aspect, judged by the words around them."""

from collections.abc import Sequence

import numpy as np

from compare_ppl.language.languages import ENGLISH
from compare_ppl.language.text import Text
from compare_ppl.language.tokeniser import LOWER
from compare_ppl.language.words import word_set
from compare_ppl.readers.aspects.terms import Terms

# A reviewer speaks of "the battery", but of "this phone" and "my ears": only the first is an
# aspect. For each language, its words for "the", "a", "this" and "my".
_DETERMINERS = {
    "ca": "el la els les l | un una | aquest aquesta aquests | meu meva",
    "de": "der die das den dem des | ein eine einen einem | dieser diese dieses diesen diesem"
    " | mein meine meinem meinen meiner",
    "en": "the its their | a an | this these | my",
    "es": "el la los las del al | un una | este esta estos estas | mi mis",
    "fr": "le la les l du au aux | un une des | ce cet cette ces | mon ma mes",
    "it": "il lo la i gli le l del della | un una uno | questo questa questi quest | mio mia",
    "nl": "de het | een | deze dit | mijn",
    "pt": "o a os as do da | um uma | este esta esse essa desse dessa | meu minha",
}
# Languages without articles mostly show verbs and adjectives by how the lemma ends.
_OTHER_ENDINGS = {
    "cs": "at it ít et ět ý",
    "pl": "ć ny wy ki ły ry ty",
    "ru": "ать ять ить еть ться ый ий ой",
    "tr": "mek mak",
    "uk": "ти тися ий",
}
_BEFORE_ADJECTIVES = word_set("is are was were 's very so too really quite more less as feels")


def capital_counts(text: Text, word: np.ndarray, size: int) -> tuple[np.ndarray, np.ndarray]:
    """How often each `word` number has a capital inside a sentence, and how often it is there."""
    inside = (word >= 0) & np.roll(text.is_word, 1)
    inside[text.clauses.bounds[:-1]] = False
    return (
        np.bincount(word[inside], text.shape[inside] != LOWER, size),
        np.bincount(word[inside], minlength=size),
    )


def nouns(terms: Terms, known: Sequence[int], judging: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Whether each term may be a noun, and whether it is one that could name an aspect.

    Such a noun is no name, measure or word for the product itself. The `known` terms can name an
    aspect, so they need less proof. The `judging` ones are mostly adjectives.
    """
    text, size, share = terms.text, len(terms.words), terms.mean
    is_known, uses = np.isin(np.arange(size), known), np.maximum(terms.counts, 1)
    capitals, inside = capital_counts(text, terms.of_token, size)
    capital = capitals / (inside + 1)
    # German gives every noun a capital, so there it shows no name.
    noun = capital > 0.4 if text.language == "de" else (capital < 0.5) | is_known
    noun &= share(np.roll(text.vocabulary.table(_is_number).take(text.word), 1)) < 0.15
    endings = tuple(_OTHER_ENDINGS.get(text.language, "").split())
    noun &= np.array([len(word) > 2 and not word.endswith(endings) for word in terms.words], bool)
    if text.language not in _DETERMINERS:
        return noun & ~judging, noun & ~judging
    kinds = _DETERMINERS[text.language].split("|")
    the, a, this, my = (np.roll(text.is_in(word_set(words)), 1) for words in kinds)
    closes = share((the | a) & (np.roll(terms.of_token, -1) < 0))
    proven = (share(the) >= 0.07) & (share(the | a) >= 0.2) & (closes >= 0.1)
    proven &= share(my) < np.maximum(0.15, 0.6 * share(the))
    proven |= is_known & ((share(the) >= 0.02) | (uses < 20))
    if text.language == ENGLISH:  # "at this price" is no sign that the product is a price
        this &= ~np.roll(text.is_in(word_set("at for in")), 2)
        noun &= is_known | ~judging
    is_product = share(this) > np.where(is_known, 0.1, 0.045) + 0.5 / uses
    return noun & (closes >= 0.05) & ~is_product, noun & proven & ~is_product


def adjective_share(terms: Terms) -> np.ndarray:
    """The share of each English term's uses that are like "is light", "very light" or "lighter"."""
    text = terms.text
    is_compared = text.vocabulary.table(_may_compare).take(text.word) & (text.word != text.lemma)
    is_said = np.roll(text.is_in(_BEFORE_ADJECTIVES), 1)
    return terms.mean(is_compared | is_said)


def _may_compare(word: str) -> bool:
    return word.endswith(("er", "est"))


def _is_number(word: str) -> bool:
    return word[:1].isdigit()
