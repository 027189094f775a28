"""From tones to probabilities: that a clause judges, which side it takes, and how plainly."""

import numpy as np
from scipy.special import expit

from compare_ppl.language.languages import contrasts
from compare_ppl.readers.opinions.wording import Wording

_QUESTION = frozenset("?")


def p_praise(wording: Wording, tone: np.ndarray, usual: float) -> np.ndarray:
    """The clause's own tone decides. Where that is faint, its review's and the `usual` tone do."""
    text, review, own = wording.text, wording.text.clauses.review, 3 * np.tanh(tone / 3)
    rest = (np.bincount(review, own)[review] - own) / (np.bincount(review)[review] + 1)
    rest[text.at(text.clauses.bounds[:-1]).is_in(contrasts(text.language))] *= 0.4
    context = 1.5 * rest + 0.5 * usual if wording.has_lexicon else 2.5 * rest
    return expit(1.4 * own + context).astype(np.float32)


def p_opinion(wording: Wording, tone: np.ndarray, p_aspect: np.ndarray) -> np.ndarray:
    """A clause judges if it has a word that does, or a clear tone, and more so on an aspect."""
    text = wording.text
    words = np.minimum(text.clauses.total(np.abs(wording.valence.value)), 2.5)
    asks = text.clauses.total(text.is_in(_QUESTION)) > 0
    strength = np.minimum(np.abs(tone), 3) * (1 if wording.has_lexicon else 2.2) + words
    return expit(1.1 * strength + p_aspect.max(axis=1, initial=0) - asks - 1.8).astype(np.float32)


def quotable(
    wording: Wording, tone: np.ndarray, praise: np.ndarray, named: np.ndarray
) -> np.ndarray:
    """How safely a clause can stand alone as a quote for its side and its likeliest aspect.

    It should be of a fair length, name one aspect itself, and have no word for the other side.
    """
    text, total, value = wording.text, wording.text.clauses.total, wording.valence.value
    side = np.where(praise > 0.5, 1, -1)
    along = value * side[text.clauses.of_token]
    sure = expit(2 * (tone * side - 1)) * np.maximum(praise, 1 - praise)
    if wording.has_lexicon:
        sure *= np.where(total(along > 1.2) > 0, 1, 0.5) * 0.5 ** total(along < -0.5)
    hedged = wording.valence.unreal | text.is_in(_QUESTION)
    sure *= np.where(total(hedged) > 0, 0.5, 1) * np.where(total(wording.valence.negated), 0.85, 1)
    length = np.interp(total(text.is_word), [1, 4, 12, 30], [0.4, 1, 1, 0.3])
    rivalry = named.sum(axis=1) - named.max(axis=1, initial=0)
    return (sure * length / (1 + rivalry / 2)).astype(np.float32)
