"""Which terms are nouns that could name an aspect, judged by the words around them."""

from collections.abc import Sequence

import numpy as np

from compare_ppl.language.english.valence import word_valence
from compare_ppl.language.languages import ENGLISH
from compare_ppl.language.text import Text
from compare_ppl.language.tokeniser import LOWER
from compare_ppl.language.words import word_set
from compare_ppl.readers.aspects.terms import Terms

# A reviewer speaks of "the battery" but of "this phone": the first is an aspect, the second the
# product. For each language, its words for "the", and for "this" and "my".
_DETERMINERS = {
    "ca": ("el la els les l", "aquest aquesta aquests meu meva"),
    "de": ("der die das den dem des", "dieser diese dieses diesen diesem mein meine meinem meinen"),
    "en": ("the its their", "this these my our"),
    "es": ("el la los las del al", "este esta estos estas mi mis"),
    "fr": ("le la les l du au aux", "ce cet cette ces mon ma mes"),
    "it": ("il lo la i gli le l del della", "questo questa questi queste quest mio mia"),
    "nl": ("de het", "deze dit mijn"),
    "pt": ("o a os as do da", "este esta esse essa desse dessa meu minha"),
}


def capital_counts(text: Text, word: np.ndarray, size: int) -> tuple[np.ndarray, np.ndarray]:
    """How often each `word` number has a capital inside a sentence, and how often it is there."""
    inside = (word >= 0) & np.roll(text.is_word, 1)
    inside[text.clauses.bounds[:-1]] = False
    return (
        np.bincount(word[inside], text.shape[inside] != LOWER, size),
        np.bincount(word[inside], minlength=size),
    )


def common_nouns(terms: Terms, known: Sequence[int]) -> np.ndarray:
    """Whether each term is a noun, and no name, measure or word for the product itself.

    The `known` terms can name an aspect, so they need less proof.
    """
    text, size, counted = terms.text, len(terms.words), terms.of_token >= 0
    uses = np.maximum(np.bincount(terms.of_token[counted], minlength=size), 1)

    def share(marked: np.ndarray) -> np.ndarray:
        return np.bincount(terms.of_token[counted & marked], minlength=size) / uses

    is_known = np.isin(np.arange(size), known)
    capitals, inside = capital_counts(text, terms.of_token, size)
    capital = capitals / (inside + 1)
    # German gives every noun a capital, so there it shows no name.
    noun = capital > 0.4 if text.language == "de" else (capital < 0.5) | is_known
    noun &= share(np.roll(text.vocabulary.table(_is_number).take(text.word), 1)) < 0.15
    if text.language in _DETERMINERS:
        the, this = (np.roll(text.is_in(word_set(w)), 1) for w in _DETERMINERS[text.language])
        ends = ~np.roll(counted, -1)
        noun &= (share(the) >= 0.12) & (share(the & ends) >= 0.05) | is_known
        noun &= (share(this) < 0.5 * share(the) + 0.02) | is_known & (share(this) < 0.15)
    if text.language == ENGLISH:
        noun &= np.array([abs(word_valence(word)) < 1 for word in terms.words], bool) | is_known
    return noun & np.array([len(word) > 2 for word in terms.words], bool)


def _is_number(word: str) -> bool:
    return word[:1].isdigit()
