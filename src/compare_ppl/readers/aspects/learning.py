"""Settling a corpus's aspects, and each language's terms for them."""

from collections.abc import Mapping, Sequence

import numpy as np

from compare_ppl.language.languages import ENGLISH
from compare_ppl.language.text import Text
from compare_ppl.readers.aspects.discovery import discover, theme_words
from compare_ppl.readers.aspects.names import Description
from compare_ppl.readers.aspects.terms import Terms

type Seeds = Mapping[str, Sequence[str]]


def _judging(terms: Terms, word_tone: np.ndarray, plainly: bool) -> np.ndarray:
    """Whether each term is praise or blame. A lexicon can also tell which `plainly` are no more."""
    least = (2.4 if plainly else 0.9) if terms.text.language == ENGLISH else 1.5
    return terms.mean(np.abs(word_tone)) > least


def discover_aspects(
    text: Text,
    is_name: np.ndarray,
    word_tone: np.ndarray,
    opinion: np.ndarray,
    named: Seeds,
    wanted: int | None,
) -> dict[str, list[str]]:
    """More aspects beside the `named` ones, with their seed words. See `discover`."""
    given = {w for n, own in named.items() for w in Description.of(n, own, text.language).listed}
    terms = Terms.of(text, sorted(theme_words(text.language) | given), is_name, unseen=False)
    if not terms.words:
        return {}
    return discover(terms, opinion, _judging(terms, word_tone, plainly=False), given, wanted)
