"""From tones to probabilities: that a clause judges, which side it takes, and how plainly."""

import numpy as np
from scipy.special import expit

from compare_ppl.language.languages import contrasts
from compare_ppl.readers.opinions.wording import Wording

_QUESTION = frozenset("?")
_HEDGES = _QUESTION | frozenset(
    """will 'll would 'd may might think thought guess told tell says said say heard read wanted
    want looking chose decided reviews other others""".split()
)


def p_praise(wording: Wording, tone: np.ndarray, usual_odds: float) -> np.ndarray:
    """The clause's heading or own tone decides. Where that is faint, its review and the file do."""
    text, settings, own = wording.text, wording.settings, 3 * np.tanh(wording.settled(tone) / 3)
    review = text.clauses.review
    rest = (np.bincount(review, own)[review] - own) / (np.bincount(review)[review] + 1)
    turns = text.at(text.clauses.bounds[:-1]).is_in(contrasts(text.language))
    rest[turns] *= settings.after_contrast
    context = (settings.context_weight * rest + usual_odds) / (
        1 + (own / settings.context_fades) ** 2
    )
    weight = settings.side_weight if wording.has_lexicon else settings.side_weight_unlisted
    return expit(weight * own + np.where(wording.form_side, own, context)).astype(np.float32)


def p_opinion(wording: Wording, tone: np.ndarray, p_aspect: np.ndarray) -> np.ndarray:
    """A clause judges if it has a word that does, or a clear tone, and more so on an aspect."""
    text, settings, tone = wording.text, wording.settings, wording.settled(tone)
    words = text.clauses.total(np.abs(wording.valence.value)) + np.abs(wording.form_side)
    weight = settings.opinion_weight if wording.has_lexicon else settings.opinion_weight_unlisted
    odds = (
        settings.opinion_bias
        + weight * np.minimum(np.abs(tone), 3)
        + settings.opinion_weight * np.minimum(words, 2.5)
        + settings.aspect_weight * p_aspect.max(axis=1, initial=0)
        + settings.question_weight * (text.clauses.total(text.is_in(_QUESTION)) > 0)
    )
    return expit(odds).astype(np.float32) * ~wording.is_aside


def quotable(
    wording: Wording,
    tone: np.ndarray,
    praise: np.ndarray,
    named: np.ndarray,
    word_tone: np.ndarray,
    term_chance: np.ndarray,
) -> np.ndarray:
    """How safely a clause can stand alone as a quote for its side and its likeliest aspect.

    It should be short and unhedged, with a word for its side close to a sure word for one aspect,
    and no word for the other side. `word_tone` and `term_chance` are for each token.
    """
    text, total, clause = wording.text, wording.text.clauses.total, wording.text.clauses.of_token
    side = np.where(praise > 0.5, 1, -1).astype(np.int8)
    along, settings = word_tone * side[clause], wording.settings
    sure = expit(2.5 * (tone * side - 1)) * np.maximum(praise, 1 - praise) ** 2
    sure *= settings.quote_mixed ** total(along < -0.55)
    sure *= np.interp(total(text.is_word), *settings.quote_lengths)
    sure /= 1 + 0.7 * (named.sum(axis=1) - named.max(axis=1, initial=0))
    hedged = wording.valence.unreal | text.is_in(_HEDGES if wording.has_lexicon else _QUESTION)
    sure *= np.where(total(hedged) > 0, settings.quote_hedged, 1)
    sure *= np.where(total(wording.valence.negated), settings.quote_negated, 1)

    verdicts = np.flatnonzero(along > (1.2 if wording.has_lexicon else 0.5))
    terms = np.flatnonzero(term_chance)
    padded = np.concatenate([[-(10**9)], verdicts, [10**9]])
    nearest = padded[np.searchsorted(padded, terms) - np.array([[0], [1]])]
    within = clause.take(nearest, mode="clip") == clause[terms]
    distance = np.where(within, np.abs(nearest - terms), 10**9).min(axis=0)
    closeness = np.interp(distance, *settings.quote_distances)
    linked = np.where(total(along > 1.2) > 0, 1.0, 0.4) * (named.max(axis=1, initial=0) < 0.3)
    plainness = np.interp(term_chance[terms], *settings.quote_chances)
    np.maximum.at(linked, clause[terms], closeness * plainness)
    return (sure * linked).astype(np.float32)
