"""What sentence vectors add to aspects: more terms for each, and a view of whole clauses."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np
from scipy.special import expit

from compare_ppl.progress import Advance
from compare_ppl.readers.aspects.reader import AspectTerms
from compare_ppl.readers.aspects.terms import Terms
from compare_ppl.readers.aspects.widening import SEED
from compare_ppl.readers.encoder.model import Model
from compare_ppl.readers.encoder.network import unit

_MOST_TERMS = 3_000

_SURE, _GUESSED, _FAINTEST = 0.8, 0.85, 0.1  # chances that a term shows its aspect
# The cosine at which a term belongs as likely as not: with one known word, and with many. The more
# words an aspect has, the likelier a stray term lies near one of them.
_NEAR = (0.35, 0.6)
_MANY_WORDS = 30
_VERDICTS = "good great excellent nice perfect love bad terrible poor disappointing".split()


def widened(
    before: AspectTerms,
    corpus: Terms,
    known: Sequence[Mapping[str, float]],
    model: Model,
    advance: Advance,
) -> AspectTerms:
    """`before`, with the `corpus`'s terms that mean much the same as an aspect's `known` words.

    The known words may be in another language.
    """
    words, counts = corpus.words[:_MOST_TERMS], corpus.counts[:_MOST_TERMS]
    if not (words and known):
        return before
    vectors = model.embed(words, advance)
    centre = np.average(vectors, axis=0, weights=np.sqrt(counts + 1e-9))
    vectors = unit(vectors - centre)
    lead = np.column_stack([_lead(vectors, unit(model.embed([*k]) - centre), k) for k in known])
    guess = _GUESSED * expit(15 * lead) * (lead > lead.max(axis=1, keepdims=True) - 0.02)
    # Plain praise and blame belong to no aspect, though "delicious" lies near them.
    verdicts = (vectors @ unit(model.embed(_VERDICTS) - centre).T).max(axis=1, keepdims=True)
    guess *= (guess > _FAINTEST) & (verdicts < _NEAR[1])

    table = dict(zip(before.terms, before.chance, strict=True))
    for word, row in zip(words, guess, strict=True):
        if word not in table:
            table[word] = row
        elif table[word].max() <= _SURE:
            table[word] = np.maximum(table[word], row)
    seen = [word for word in corpus.words if word in table and table[word].any()]
    terms = seen + [word for word in before.terms if word not in corpus.position]
    chance = np.array([table[word] for word in terms], np.float32).reshape(len(terms), len(known))
    return AspectTerms(terms, chance, len(seen))


def _lead(vectors: np.ndarray, own: np.ndarray, known: Mapping[str, float]) -> np.ndarray:
    """How much nearer than is needed each term lies to an aspect's words, one by one and all."""
    weight = np.array([3 if chance >= SEED else 1 for chance in known.values()])
    nearness = ((vectors @ own.T).max(axis=1) + vectors @ unit(weight @ own)) / 2
    return nearness - np.interp(np.log(len(known)), [0, np.log(_MANY_WORDS)], _NEAR)


class Prototypes(NamedTuple):
    """The typical clause of each aspect."""

    centre: np.ndarray  # [width], of all clauses
    directions: np.ndarray  # [aspect, width]

    @classmethod
    def learn(cls, vectors: np.ndarray, named: np.ndarray) -> "Prototypes":
        """From clauses' `vectors`, and the aspects that their terms show."""
        centre = vectors.mean(axis=0)
        return cls(centre, unit(named.T @ unit(vectors - centre)))

    def revise(self, vectors: np.ndarray, named: np.ndarray) -> np.ndarray:
        """`named`, weighed with how like each aspect's typical clause these clauses are."""
        likeness = unit(vectors - self.centre) @ self.directions.T
        outdone = likeness < likeness.max(axis=1, keepdims=True, initial=-1) - 0.1
        return (0.3 * named + 0.7 * expit(4 * named + 8 * likeness - 4.4 - outdone)).astype("f4")
