"""A model to fit, with all that is known of it that can make the fit quicker."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from itertools import takewhile
from typing import Any, NamedTuple, Self

import jax
import numpy as np

from compare_ppl.errors import InputError
from compare_ppl.inference.linear import DENSE_LIMIT
from compare_ppl.inference.target import Model, Target
from compare_ppl.modelling import model as models
from compare_ppl.modelling.comparisons import ComparisonTerm
from compare_ppl.modelling.corpus import Corpus
from compare_ppl.modelling.term import Guess, Sites, Term

LARGE = 100_000
"""The work from which a model is large. A table of comparisons is then no longer enumerated."""

_FIRST_SCALE = 0.1
_FEW_UNKNOWNS = 100  # up to which comparisons alone are fitted as any model is
_DENSE_WORK = 20_000_000  # unknowns times work, up to which a dense covariance is affordable
_MOST_OF_A_HYPERPARAMETER = 40  # numbers in one site
_MOST_ENTITIES_TO_MIX = 200
# The supports that `inference.comparisons` takes for granted.
_USUAL = {"score": "real", "owner_advantage": "real", "sensitivity": "positive"}
_USUAL["aspect_concentration"] = "a number"


class Gaussian(NamedTuple):
    """Independent Gaussians over a target's vector."""

    loc: np.ndarray
    scale: np.ndarray


@dataclass(frozen=True)
class Plan:
    """What an engine takes. ``Plan(Target.of(model, data))`` is enough for any model.

    Attributes:
        guesses: for any sites.
        wide: sites with so many numbers that their draws are thinned.
        apart: those, and other sites whose draws are left independent of the rest.
        work: roughly how many numbers one evaluation of the density goes through.
        corpus: as built, if the model is its own. Its sites may be padded in the target.
        is_known: whether nothing but that corpus's comparisons ties two entities, and
            `inference.comparisons` can differentiate those.
    """

    target: Target
    guesses: Mapping[str, Guess] = field(default_factory=dict)
    wide: frozenset[str] = frozenset()
    apart: frozenset[str] = frozenset()
    work: int = 0
    corpus: Any = None
    is_known: bool = False

    @classmethod
    def of(cls, corpus: Corpus, model: Model | None = None, *, summed: bool = False) -> Self:
        """The plan for the corpus's own model, or for a user's `model`, which may do anything.

        A table of comparisons gets the paper's declared model, unless it is large or `summed`.
        """
        guesses = {k: v for one in (*corpus.terms, corpus.scores) for k, v in one.start().items()}
        data = corpus.for_jax(padded=model is None)
        merged = data.terms if model is None else [term.merged() for term in corpus.terms]
        work = corpus.aspects * sum(term.rows for term in merged)
        if model is None:
            declared = not summed and corpus.is_comparisons and work < LARGE
            target = Target.of(models.model if declared else models.summed_model, data)
        else:
            target = _own_target(corpus, data, model)
        wide = frozenset(
            one.name for one in target.latents if (one.name, one.support) == ("words", "real")
        )
        apart = wide | {one.name for one in target.latents if one.name in ComparisonTerm.shares}
        if model is not None:
            return cls(target, guesses, wide, apart, work)
        return cls(target, guesses, wide, apart, work, corpus, _is_known(corpus, target))

    def start(self) -> Gaussian:
        """The guesses as a vector."""
        size = self.target.size
        blank = Gaussian(np.zeros(size, "f4"), np.full(size, _FIRST_SCALE, "f4"))
        return self.updated(blank, self.guesses)

    def updated(self, guide: Gaussian, guesses: Mapping[str, Guess]) -> Gaussian:
        """`guide` with these `guesses` in it. One may be shorter than its padded site."""
        guide = Gaussian(*map(np.copy, guide))
        loc, scale = map(self.target.split, guide)
        for name, guess in ((name, guesses[name]) for name in guesses.keys() & loc.keys()):
            shape, room = np.shape(guess.loc), loc[name].shape
            if len(shape) == len(room) and shape[1:] == room[1:] and shape <= room:
                place = (*map(slice, shape), ...)
                loc[name][...], scale[name][...] = guess.padding
                loc[name][place], scale[name][place] = guess.loc, guess.scale
        return guide

    def settled(self) -> np.ndarray:
        """Whether each number of the vector starts as good as noisy gradients would make it."""
        return self.target.places([name for name, guess in self.guesses.items() if guess.settled])

    @property
    def cost(self) -> int:
        """`work`, or the number of unknowns if that is more."""
        return max(self.work, self.target.size)

    @property
    def is_plain(self) -> bool:
        """Whether the model is CompareGem and no more."""
        return self.corpus is not None and self.corpus.is_plain

    @property
    def comparisons(self) -> ComparisonTerm | None:
        """Those of a known model, if it has any."""
        return self.corpus.term(ComparisonTerm.name) if self.is_known else None

    @property
    def hyperparameters(self) -> frozenset[str]:
        """The small sites that may set the spread of others, and so make a funnel.

        Those are the bounded sites and, in a built-in model, the rest of the scores' prior. In an
        unknown model any single number may be the logarithm of a spread.
        """
        latents, known = self.target.latents, self.is_known
        prior = list(takewhile(lambda one: not one.by_entity, latents))
        return frozenset(
            one.name
            for one in latents
            if one.support in ("positive", "bounded") or (one in prior if known else one.size == 1)
            if one.size <= _MOST_OF_A_HYPERPARAMETER and not one.by_entity
            if one.name not in {*self.apart, "owner_advantage", "sensitivity" if known else ""}
        )

    @property
    def is_mixture(self) -> bool:
        """Whether the doubt about the hyperparameters may matter to the other unknowns."""
        few = not self.is_known or len(self.local()) <= _MOST_ENTITIES_TO_MIX
        return few and bool(self.hyperparameters)

    def local(self) -> np.ndarray:
        """Each entity's own places in the vector, ``[entity, k]``; none if all are best shared.

        In a large unknown model they are guessed, as the sites with a row for each entity.
        """
        target, entities = self.target, (self.target.score_shape or (0,))[0]
        places, others = target.split(np.arange(target.size)), self.apart | self.hyperparameters
        size = int(np.sum(~target.places(others)))
        guess = size > DENSE_LIMIT or size * self.cost > _DENSE_WORK
        own = [
            places[one.name].reshape(entities, -1)
            for one in target.latents
            if one.name not in others and one.shape[:1] == (entities,)
            if (one.by_entity if self.is_known else guess)
        ]
        return np.hstack(own) if own else np.zeros((0, 0), int)

    def unpadded(self, sites: Sites, lead: int = 2) -> Sites:
        """`sites`, which have so many `lead`ing axes, without what `for_jax` added."""
        if self.corpus is None:
            return sites
        sizes = {"score": self.corpus.entities}
        if "words" in sites and (words := self.corpus.comparisons.words) is not None:
            sizes["words"] = words.features
        first = (slice(None),) * lead
        cut = {name: sites[name][*first, :size] for name, size in sizes.items() if name in sites}
        return sites | {name: np.ascontiguousarray(value) for name, value in cut.items()}

    def sites_at(self, vector: np.ndarray) -> Sites:
        """The values at `vector` that a known model's comparisons read."""
        return self.unpadded(self.target.simple_values(self.target.split(vector)), 0)


def _merged(term: Term) -> Term:
    """`term` with fewer rows, unless a user has changed its class or made its arrays unknowns."""
    if term.is_traced or "merged" not in vars(type(term)):
        return term
    return jax.device_get(term).merged()


def _own_target(corpus: Corpus, data: Corpus, model: Model) -> Target:
    # A new function each time, since JAX would not notice a change in what the old one reads.
    # It holds the corpus itself, so that the user's code can treat that as plain arrays.
    target = Target.of(models.each_term(_merged)(lambda _: model(data)), None)
    if target.score_shape != (shape := (corpus.entities, corpus.aspects)):
        found = "none" if target.score_shape is None else f"the shape {target.score_shape}"
        raise InputError(
            f"The model needs a site called score of shape {shape}, by entity and aspect, and "
            f"has {found}. Call compare_ppl.model(corpus) or model(corpus, score=...) in it."
        )
    return target


def _is_known(corpus: Corpus, target: Target) -> bool:
    others = [term for term in corpus.terms if not isinstance(term, ComparisonTerm)]
    if not all(term.by_entity for term in others):
        return False
    if corpus.is_plain or len(others) == len(corpus.terms):
        return True
    is_usual = all(_USUAL.get(one.name, one.support) == one.support for one in target.latents)
    return is_usual and (bool(others) or corpus.entities * corpus.aspects > _FEW_UNKNOWNS)
