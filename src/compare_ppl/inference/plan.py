"""A model to fit, with all that is known of it that can make the fit quicker."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from itertools import takewhile
from typing import Any, NamedTuple, Self

import jax
import numpy as np
from numpyro import handlers

from compare_ppl.arrays import tracing_model
from compare_ppl.errors import InputError
from compare_ppl.inference.linear import DENSE_LIMIT
from compare_ppl.inference.target import Compiled, Model, Target, trace_at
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
        works: roughly how many numbers each term's likelihood goes through.
        corpus: as built, unless a user's model leaves nothing of it to rely on.
        is_known: whether the model is built in, and nothing but `comparisons` ties two entities.
        comparisons: those that NumPy can fit, and that the `remainder` therefore leaves out.
    """

    target: Target
    guesses: Mapping[str, Guess] = field(default_factory=dict)
    wide: frozenset[str] = frozenset()
    apart: frozenset[str] = frozenset()
    works: Mapping[str, int] = field(default_factory=dict)
    corpus: Any = None
    is_known: bool = False
    comparisons: ComparisonTerm | None = None

    @classmethod
    def of(cls, corpus: Corpus, model: Model | None = None, *, summed: bool = False) -> Self:
        """The plan for the corpus's own model, or for a user's `model`, which may do anything.

        A table of comparisons gets the paper's declared model, unless it is large or `summed`.
        """
        guesses = {k: v for one in (*corpus.terms, corpus.scores) for k, v in one.start().items()}
        data = corpus.for_jax(padded=model is None)
        merged = data.terms if model is None else [term.merged() for term in corpus.terms]
        works = {term.name: corpus.aspects * term.rows for term in merged}
        if model is None:
            declared = not summed and corpus.is_comparisons and sum(works.values()) < LARGE
            target = Target.of(models.model if declared else models.summed_model, data)
        else:
            target = _own_target(corpus, data, model)
        wide = frozenset(
            one.name for one in target.latents if (one.name, one.support) == ("words", "real")
        )
        apart = wide | {one.name for one in target.latents if one.name in ComparisonTerm.shares}
        term = corpus.term(ComparisonTerm.name)
        plan = cls(target, guesses, wide, apart, works, corpus)
        is_apart = term is not None and _suits_numpy(corpus, target)
        if model is not None:
            is_apart = is_apart and _is_unchanged(term, plan)
            return replace(plan, comparisons=term) if is_apart else replace(plan, corpus=None)
        others = [one.by_entity for one in corpus.terms if one is not term]
        is_known = all(others) and (term is None or is_apart or corpus.is_plain)
        return replace(plan, is_known=is_known, comparisons=term if is_known else None)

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
    def work(self) -> int:
        return sum(self.works.values())

    @property
    def remainder_work(self) -> int:
        return self.work - (0 if self.comparisons is None else self.works[ComparisonTerm.name])

    @property
    def is_plain(self) -> bool:
        """Whether the model is CompareGem and no more."""
        return self.is_known and self.corpus.is_plain

    @property
    def remainder(self) -> Target:
        """The target without the likelihood of any `comparisons`."""
        if self.comparisons is None:
            return self.target
        if self.is_known:
            return replace(self.target, model=_without_comparisons, plates=None)
        hidden = handlers.block(_summed(self.target.model), hide=[ComparisonTerm.name])
        return Target.of(hidden, None)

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
            if one.name not in {*self.apart, "owner_advantage"}
            if one.name != "sensitivity" or self.comparisons is None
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
        guess = size > DENSE_LIMIT or size * max(self.remainder_work, size) > _DENSE_WORK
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
        if words := getattr(self.corpus.term(ComparisonTerm.name), "words", None):
            sizes["words"] = words.features
        first = (slice(None),) * lead
        cut = {name: sites[name][*first, :size] for name, size in sizes.items() if name in sites}
        return sites | {name: np.ascontiguousarray(value) for name, value in cut.items()}

    def sites_at(self, vector: np.ndarray) -> Sites:
        """The values at `vector` that the `comparisons` read."""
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


def _suits_numpy(corpus: Corpus, target: Target) -> bool:
    """Whether the comparisons' sites are what NumPy takes them for, and worth the approximation."""
    supports = {one.name: one.support for one in target.latents}
    is_usual = all(supports.get(name, usual) == usual for name, usual in _USUAL.items())
    is_few = corpus.is_comparisons and corpus.entities * corpus.aspects <= _FEW_UNKNOWNS
    return is_usual and "score" in supports and not is_few


def _summed(model: Model) -> Model:
    """A user's `model`, with the comparisons' likelihood as one site."""
    return models.each_term(lambda term: term.summed())(model)


def _is_unchanged(term: ComparisonTerm, plan: Plan) -> bool:
    """Whether, at a random point, a user's model gives the comparisons their usual likelihood."""
    target = plan.target
    point = np.random.default_rng(0).normal(0, 0.5, target.size).astype(np.float32)

    @Compiled
    @tracing_model()
    def theirs(point: np.ndarray) -> Any:
        site = trace_at(_summed(target.model), None, target.split(point)).get(term.name)
        if site is None or site["scale"] is not None:
            return np.nan
        return site["fn"].log_prob(site["value"]).sum()

    try:
        ours = term.weight @ term.log_likelihood(plan.sites_at(point))
    except (KeyError, ValueError):  # the model lacks a site, or has it in another shape
        return False
    return bool(np.isclose(theirs(point), ours, rtol=1e-4))


def _without_comparisons(corpus: Corpus) -> None:
    """Every prior but that of the words, and the likelihood of the other terms."""
    sites = models.sample_sites(corpus.with_comparisons(words=None))
    for term in corpus.without(ComparisonTerm.name).terms:
        term.declare_summed(sites)
