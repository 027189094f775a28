"""A model to fit, with all that is known of it that can make the fit quicker."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any, NamedTuple, Self

import jax
import numpy as np
from scipy import sparse

from compare_ppl.errors import InputError
from compare_ppl.inference.target import Model, Target
from compare_ppl.modelling.comparisons import OWNER_SCALE
from compare_ppl.modelling.corpus import Corpus
from compare_ppl.modelling.model import sample_sites, summed_model
from compare_ppl.modelling.term import Guess, Root, Sites

_FIRST_SCALE = 0.1
_TINY = 5000


class Gaussian(NamedTuple):
    """Independent Gaussians over a target's vector."""

    loc: np.ndarray
    scale: np.ndarray


@dataclass(frozen=True)
class Structure:
    """A density's curvature as a sum: that of `remainder`, and RᵀR for each R in `roots`.

    Attributes:
        remainder: a part of the model in which nothing ties two entities together directly.
        roots: gives the other parts' sparse roots, at given values of the sites.
        rootless: sites whose curvature the sum misses. They keep the guide's independent draws.
    """

    remainder: Target | None
    roots: Callable[[Sites], list[Root]] | None = None
    rootless: frozenset[str] = frozenset()


@dataclass(frozen=True)
class Plan:
    """What an engine takes. ``Plan(Target.of(model, data))`` is enough for any model.

    Attributes:
        offers: starting values or `Guess`es, for any sites.
        close: whether the offers are so near the answer that no search is needed.
        wide: sites whose draws are left uncorrelated, and thinned.
        work: roughly how many numbers one evaluation of the density goes through.
        finish: the last change to the draws.
    """

    target: Target
    offers: Mapping[str, Any] = field(default_factory=dict)
    close: bool = False
    wide: frozenset[str] = frozenset()
    structure: Structure | None = None
    work: int = 0
    finish: Callable[[Sites], Sites] = dict

    @classmethod
    def of(cls, corpus: Corpus, model: Model | None = None) -> Self:
        """The plan for the corpus's own model, or for a user's `model`, which may do anything."""
        offers = {k: v for one in (*corpus.terms, corpus.scores) for k, v in one.start().items()}
        wide = frozenset(name for term in corpus.terms for name in term.wide_sites)
        data = corpus.for_jax(padded=model is None)
        work = sum(term.rows for term in data.terms) * corpus.aspects
        if model is None:
            target = Target.of(summed_model, data)
            structure = _structure(corpus, target)
            return cls(target, offers, False, wide, structure, work, corpus.unpadded)
        # A new function each time, since JAX would not notice a change in what the old one reads.
        # It holds the corpus itself, so that the user's code can treat that as plain arrays.
        target = Target.of(lambda _: model(data), None)
        if target.score_shape != (shape := (corpus.entities, corpus.aspects)):
            found = "none" if target.score_shape is None else f"the shape {target.score_shape}"
            raise InputError(
                f"The model needs a site called score of shape {shape}, by entity and aspect, and "
                f"has {found}. Call compare_ppl.model(corpus) or model(corpus, score=...) in it."
            )
        real = {latent.name for latent in target.latents if latent.is_real}
        return cls(target, offers, False, wide & real, None, work)

    def start(self) -> Gaussian:
        """The offers as a vector. An offer may be shorter than its padded site."""
        target = self.target
        start = Gaussian(np.zeros(target.size, "f4"), np.full(target.size, _FIRST_SCALE, "f4"))
        loc, scale = map(target.split, start)
        offers = {name: offer for name, offer in self.offers.items() if name in loc}
        values = {k: np.asarray(v, "f4") for k, v in offers.items() if not isinstance(v, Guess)}
        guesses = {k: Guess(v, _FIRST_SCALE) for k, v in target.unconstrain(values).items()}
        for name, guess in (offers | guesses).items():
            shape, room = np.shape(guess.loc), loc[name].shape
            if len(shape) == len(room) and shape[1:] == room[1:] and shape <= room:
                place = (*map(slice, shape), ...)
                loc[name][place], scale[name][place] = guess.loc, guess.scale
        return start

    @property
    def cost(self) -> int:
        """`work`, or the number of unknowns if that is more."""
        return max(self.work, self.target.size)

    @property
    def is_tiny(self) -> bool:
        """Whether compiling would take far longer than running."""
        return self.cost <= _TINY

    @property
    def apart(self) -> frozenset[str]:
        """The sites that keep the guide's independent draws."""
        return self.wide | (self.structure.rootless if self.structure else frozenset())

    def local(self) -> np.ndarray:
        """Each entity's own places in the vector, ``[entity, k]``."""
        places = self.target.split(np.arange(self.target.size))
        own = [
            places[one.name]
            for one in self.target.latents
            if one.by_entity and one.name not in self.apart
        ]
        if len({len(one) for one in own}) != 1:
            return np.zeros((0, 0), int)
        return np.hstack([one.reshape(len(one), -1) for one in own])

    def settled(self) -> np.ndarray:
        """Whether each number of the vector starts as good as noisy gradients would make it."""
        offers = self.offers.items()
        return self.target.places([k for k, v in offers if isinstance(v, Guess) and v.settled])


def _without_roots(corpus: Corpus) -> None:
    """Every prior, and the likelihood of the terms that offer no root."""
    sites = sample_sites(corpus)
    for term in corpus.terms:
        if not term.has_root:
            term.declare_summed(sites)


def _term_roots(corpus: Corpus, sites: Sites) -> list[Root]:
    draws = jax.tree.map(lambda value: value[None, None], sites)
    sites = {name: value[0, 0] for name, value in corpus.unpadded(draws).items()}
    return [term.fisher_root(sites) for term in corpus.terms if term.has_root]


def _structure(corpus: Corpus, target: Target) -> Structure | None:
    rooted = [term for term in corpus.terms if term.has_root]
    rootless = frozenset(name for term in rooted for name in term.rootless_sites)
    if corpus.is_plain:  # its priors are Gaussian, so nothing need be differentiated or compiled
        return Structure(None, partial(plain_roots, corpus, target.data.entities), rootless)
    local = corpus.scores.by_entity and all(t.has_root or t.by_entity for t in corpus.terms)
    score = next((one for one in target.latents if one.name == "score"), None)
    if not local or (rooted and not (score and score.is_real and score.by_entity)):
        return None
    roots = partial(_term_roots, corpus) if rooted else None
    return Structure(replace(target, model=_without_roots), roots, rootless)


def plain_roots(corpus: Corpus, entities: int, sites: Sites) -> list[Root]:
    """The whole curvature of a plain corpus, with its scores padded to `entities`."""
    whiten = corpus.scores.whitening()  # type: ignore[attr-defined]
    roots = _term_roots(corpus, sites)
    roots.append({"score": sparse.kron(sparse.eye_array(entities), whiten, format="csr")})
    if corpus.owner is not None:
        roots.append({"owner_advantage": sparse.csr_array([[1 / OWNER_SCALE]])})
    return roots
