"""Settling a corpus's aspects, and each language's terms for them."""

from collections.abc import Mapping, Sequence

import numpy as np

from compare_ppl.language.languages import ENGLISH
from compare_ppl.language.text import Text
from compare_ppl.readers.aspects.discovery import discover, theme_words
from compare_ppl.readers.aspects.reader import AspectTerms
from compare_ppl.readers.aspects.terms import Terms
from compare_ppl.readers.aspects.widening import starting_words, widen

type Seeds = Mapping[str, Sequence[str]]


def _judging(terms: Terms, word_tone: np.ndarray, plainly: bool) -> np.ndarray:
    """Whether each term is praise or blame. A lexicon can also tell which `plainly` are no more."""
    least = (2.4 if plainly else 0.9) if terms.text.language == ENGLISH else 1.5
    return terms.mean(np.abs(word_tone)) > least


def learn_terms(
    text: Text, is_name: np.ndarray, word_tone: np.ndarray, seeds: Seeds
) -> AspectTerms:
    """The terms of the aspects in `seeds`, from a sample of `text`.

    `is_name` and `word_tone` tell of each token whether it is a name, and how much it judges.
    """
    if not seeds:
        return AspectTerms([], np.zeros((0, 0), np.float32))
    starts = [starting_words(name, words, text.language) for name, words in seeds.items()]
    listed = sorted({word for start in starts for word in start})
    terms = Terms.of(text, listed, is_name)
    chance = widen(terms, starts, _judging(terms, word_tone, plainly=True))
    kept = np.flatnonzero(chance.any(axis=1))
    unseen = [word for word in listed if word not in terms.position]  # later text may have them
    spare = np.array([[start.get(word, 0) for start in starts] for word in unseen])
    table = np.concatenate([chance[kept], spare.reshape(len(unseen), len(starts))])
    return AspectTerms([terms.words[n] for n in kept] + unseen, table.astype("f4"), len(kept))


def discover_aspects(
    text: Text,
    is_name: np.ndarray,
    word_tone: np.ndarray,
    opinion: np.ndarray,
    named: Seeds,
    wanted: int | None,
) -> dict[str, list[str]]:
    """More aspects beside the `named` ones, with their seed words. See `discover`."""
    given = {w for name, own in named.items() for w in starting_words(name, own, text.language)}
    terms = Terms.of(text, sorted(theme_words(text.language) | given), is_name)
    if not terms.words:
        return {}
    return discover(terms, opinion, _judging(terms, word_tone, plainly=False), given, wanted)
