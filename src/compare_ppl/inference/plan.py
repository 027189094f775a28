"""A model to fit, with all that is known of it that can make the fit quicker."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import takewhile
from typing import Any, NamedTuple, Self

import jax
import numpy as np
from scipy import sparse

from compare_ppl.errors import InputError
from compare_ppl.inference.linear import DENSE_LIMIT
from compare_ppl.inference.target import Model, Target
from compare_ppl.modelling import model as models
from compare_ppl.modelling.comparisons import OWNER_SCALE, ComparisonTerm
from compare_ppl.modelling.corpus import Corpus
from compare_ppl.modelling.cues import CueModel
from compare_ppl.modelling.term import Guess, Root, Sites, Term
from compare_ppl.sparse import pad

LARGE = 100_000
"""The work from which a model is large. A table of comparisons is then no longer enumerated."""

_FIRST_SCALE = 0.1
_FEW_UNKNOWNS = 100  # up to which comparisons alone are fitted as any model is
_DENSE_WORK = 20_000_000  # unknowns times work, up to which a dense covariance is affordable
_MOST_OF_A_HYPERPARAMETER = 40  # numbers in one site
_MOST_ENTITIES_TO_MIX = 200


class Gaussian(NamedTuple):
    """Independent Gaussians over a target's vector."""

    loc: np.ndarray
    scale: np.ndarray


@dataclass(frozen=True)
class Structure:
    """An energy as a sum of `remainder`, in which nothing ties two entities, and comparisons.

    Attributes:
        remainder: None if it is a fixed Gaussian prior.
        corpus: as built, without padding.
        work: as for a `Plan`, of the remainder.
    """

    remainder: Target | None
    corpus: Corpus
    work: int = 0


@dataclass(frozen=True)
class Plan:
    """What an engine takes. ``Plan(Target.of(model, data))`` is enough for any model.

    Attributes:
        guesses: starting values or `Guess`es, for any sites.
        close: whether the guesses are so near the answer that no search is needed.
        wide: sites with so many numbers that their draws are thinned.
        apart: those, and other sites whose draws are left independent of the rest.
        work: roughly how many numbers one evaluation of the density goes through.
        finish: the last change to the draws.
    """

    target: Target
    guesses: Mapping[str, Any] = field(default_factory=dict)
    close: bool = False
    wide: frozenset[str] = frozenset()
    apart: frozenset[str] = frozenset()
    structure: Structure | None = None
    work: int = 0
    finish: Callable[[Sites], Sites] = dict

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
            structure, finish = _structure(corpus, target), partial(_unpadded, corpus)
        else:
            target, structure, finish = _own_target(corpus, data, model), None, dict
        wide = frozenset(
            one.name for one in target.latents if (one.name, one.support) == ("words", "real")
        )
        apart = wide | {one.name for one in target.latents if one.name in ComparisonTerm.shares}
        return cls(target, guesses, False, wide, apart, structure, work, finish)

    def start(self) -> Gaussian:
        """The guesses as a vector. A guess may be shorter than its padded site."""
        target = self.target
        start = Gaussian(np.zeros(target.size, "f4"), np.full(target.size, _FIRST_SCALE, "f4"))
        loc, scale = map(target.split, start)
        given = {name: guess for name, guess in self.guesses.items() if name in loc}
        values = {k: np.asarray(v, "f4") for k, v in given.items() if not isinstance(v, Guess)}
        given |= {k: Guess(v, _FIRST_SCALE) for k, v in target.unconstrain(values).items()}
        for name, guess in given.items():
            shape, room = np.shape(guess.loc), loc[name].shape
            if len(shape) == len(room) and shape[1:] == room[1:] and shape <= room:
                place = (*map(slice, shape), ...)
                loc[name][place], scale[name][place] = guess.loc, guess.scale
        return start

    def settled(self) -> np.ndarray:
        """Whether each number of the vector starts as good as noisy gradients would make it."""
        guesses = self.guesses.items()
        return self.target.places([k for k, v in guesses if isinstance(v, Guess) and v.settled])

    @property
    def cost(self) -> int:
        """`work`, or the number of unknowns if that is more."""
        return max(self.work, self.target.size)

    @property
    def remainder(self) -> Target | None:
        """What is left of the target beside the structure's roots."""
        return self.structure.remainder if self.structure else self.target

    @property
    def hyperparameters(self) -> frozenset[str]:
        """The small sites that may set the spread of others, and so make a funnel.

        Those are the bounded sites and, in a built-in model, the rest of the scores' prior. In an
        unknown model any single number may be the logarithm of a spread.
        """
        latents, known = self.target.latents, self.structure is not None
        prior = list(takewhile(lambda one: not one.by_entity, latents))
        return frozenset(
            one.name
            for one in latents
            if one.support == "bounded" or (one in prior if known else one.size == 1)
            if one.size <= _MOST_OF_A_HYPERPARAMETER and not one.by_entity
            if one.name not in {*self.apart, "owner_advantage", "sensitivity" if known else ""}
        )

    @property
    def is_mixture(self) -> bool:
        """Whether the doubt about the hyperparameters may matter to the other unknowns."""
        few = self.structure is None or len(self.local()) <= _MOST_ENTITIES_TO_MIX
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
            if (one.by_entity if self.structure else guess)
        ]
        return np.hstack(own) if own else np.zeros((0, 0), int)

    def _sites_at(self, loc: np.ndarray) -> Sites:
        draws = self.target.constrain(self.target.split(loc[None, None]), self.wide)
        return {name: value[0, 0] for name, value in self.finish(draws).items()}

    def word_precision(self, loc: np.ndarray) -> np.ndarray | None:
        """That of each cue word's meanings at `loc`, if the model is known to have them."""
        term = self.structure and self.structure.corpus.term(ComparisonTerm.name)
        if not (term and isinstance(term.words, CueModel)):
            return None
        found = term.words.precision(term, self._sites_at(loc))
        prior = np.linalg.inv(term.words.correlation(term.aspects))
        return pad(found, len(self.target.split(loc)["words"]), prior)

    def root_at(self, loc: np.ndarray) -> sparse.csr_array | None:
        """A matrix R, where RᵀR is the curvature at `loc` of all but the `remainder`."""
        if not (self.structure and (term := self.structure.corpus.term(ComparisonTerm.name))):
            return None
        target, roots, parts = self.target, [term.fisher_root(self._sites_at(loc))], []
        if self.remainder is None:
            roots += prior_roots(self.structure.corpus, target.data.entities)
        for root in roots:
            placed = []
            for latent in (one for one in target.latents if one.name in root):
                part = root[latent.name]
                arrays = part.data, part.indices + latent.offset, part.indptr
                placed.append(sparse.csr_array(arrays, (part.shape[0], target.size)))
            parts.append(sum(placed[1:], placed[0]))
        return sparse.vstack(parts, format="csr")


def _merged(term: Term, _: Sites) -> Term:
    """`term` with fewer rows, unless a user has changed its class or made its arrays unknowns."""
    is_traced = any(isinstance(leaf, jax.core.Tracer) for leaf in jax.tree.leaves(term))
    return term if is_traced or "merged" not in vars(type(term)) else jax.device_get(term).merged()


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


def _unpadded(corpus: Corpus, draws: Sites) -> Sites:
    """`draws` ``[chain, draw, ...]`` without what `for_jax` added."""
    sizes = {"score": corpus.entities}
    if "words" in draws and corpus.comparisons.words is not None:
        sizes["words"] = corpus.comparisons.words.features
    return draws | {k: np.ascontiguousarray(draws[k][:, :, :size]) for k, size in sizes.items()}


def _without_comparisons(corpus: Corpus) -> None:
    """Every prior but that of the words, and the likelihood of the other terms."""
    if corpus.term(ComparisonTerm.name) is not None:
        corpus = corpus.with_comparisons(words=None)
    sites = models.sample_sites(corpus)
    for term in corpus.terms:
        if not isinstance(term, ComparisonTerm):
            term.declare_summed(sites)


def _structure(corpus: Corpus, target: Target) -> Structure | None:
    if corpus.is_plain:  # its priors are Gaussian, so nothing need be differentiated or compiled
        return Structure(None, corpus)
    others = [term for term in target.data.terms if not isinstance(term, ComparisonTerm)]
    if not (corpus.scores.by_entity and all(term.by_entity for term in others)):
        return None
    remainder = replace(target, model=_without_comparisons, plates=None)
    work = corpus.aspects * sum(term.rows for term in others)
    size = sum(one.size for one in target.latents if (one.name, one.support) == ("score", "real"))
    if len(others) < len(corpus.terms) and size <= (0 if others else _FEW_UNKNOWNS):
        return None
    return Structure(remainder, corpus, work)


def prior_roots(corpus: Corpus, entities: int) -> list[Root]:
    """The curvature of a plain corpus's prior, with its scores padded to `entities`."""
    whiten = np.linalg.inv(np.linalg.cholesky(corpus.score_covariance.astype(float)))
    roots = [{"score": sparse.kron(sparse.eye_array(entities), whiten, format="csr")}]
    if corpus.comparisons.owner is not None:
        roots.append({"owner_advantage": sparse.csr_array([[1 / OWNER_SCALE]])})
    return roots
