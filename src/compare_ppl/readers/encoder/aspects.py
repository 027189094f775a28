"""What sentence vectors add to aspects: more terms for each, in any language."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np
from scipy.special import expit

from compare_ppl.language.vectors import unit
from compare_ppl.progress import Advance
from compare_ppl.readers.aspects.reader import AspectTerms
from compare_ppl.readers.encoder.model import Model

_MOST_TERMS = 3_000

_SURE, _GUESSED, _FAINTEST = 0.8, 0.85, 0.1  # chances that a term shows its aspect
# The cosine at which a term belongs as likely as not: with one known word, and with many. The more
# words an aspect has, the likelier a stray term lies near one of them.
_NEAR = (0.35, 0.6)
_MANY_WORDS = 30
_VERDICTS = "good great excellent nice perfect love bad terrible poor disappointing".split()


def widened(
    before: AspectTerms,
    known: Sequence[Mapping[str, float]],
    is_english: bool,
    model: Model,
    advance: Advance,
) -> AspectTerms:
    """`before`, with the corpus's terms that mean much the same as an aspect's `known` words.

    The known words may be in another language. Each comes with its weight. In English the word
    vectors do better, so there only an aspect for which they have found nothing is widened.
    """
    words = before.terms[: min(before.seen, _MOST_TERMS)]
    wanted = [not (is_english and before.leading(aspect, 1)) for aspect in range(len(known))]
    if not (words and any(wanted)):
        return before
    vectors = model.embed(words, advance)
    centre = np.average(vectors, axis=0, weights=np.arange(1, len(words) + 1) ** -0.5)
    vectors = unit(vectors - centre)
    lead = np.column_stack([_lead(vectors, unit(model.embed([*k]) - centre), k) for k in known])
    guess = _GUESSED * expit(15 * lead) * (lead > lead.max(axis=1, keepdims=True) - 0.02)
    # Plain praise and blame belong to no aspect, though "delicious" lies near them.
    verdicts = (vectors @ unit(model.embed(_VERDICTS) - centre).T).max(axis=1, keepdims=True)
    guess *= (guess > _FAINTEST) & (verdicts < _NEAR[1]) & wanted

    chance = before.chance.copy()
    unsure = np.flatnonzero(chance[: len(words)].max(axis=1) <= _SURE)
    chance[unsure] = np.maximum(chance[unsure], guess[unsure])
    return replace(before, chance=chance)


def _lead(vectors: np.ndarray, own: np.ndarray, known: Mapping[str, float]) -> np.ndarray:
    """How much nearer than is needed each term lies to an aspect's words, one by one and all."""
    weight = np.array([*known.values()])
    nearness = ((vectors @ own.T).max(axis=1) + vectors @ unit(weight @ own)) / 2
    return nearness - np.interp(np.log(len(known)), [0, np.log(_MANY_WORDS)], _NEAR)
