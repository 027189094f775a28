"""What the model is given: a prior on the scores, and the terms that hold the observations."""

from dataclasses import dataclass, replace
from typing import Any, Self

import jax
import numpy as np
from numpyro.distributions import Distribution

from compare_ppl.errors import InputError
from compare_ppl.modelling.comparisons import ComparisonTerm
from compare_ppl.modelling.priors import Priors
from compare_ppl.modelling.scores import ExchangeableScores, score_prior
from compare_ppl.modelling.term import ScorePrior, Term
from compare_ppl.sparse import padded_size


@jax.tree_util.register_dataclass
@dataclass(frozen=True, eq=False)
class Corpus:
    """The model's input. As built it holds NumPy arrays; `for_jax` readies it for NumPyro."""

    scores: ScorePrior
    terms: tuple[Term, ...]

    @classmethod
    def of(cls, term: ComparisonTerm, entities: int, priors: Priors) -> Self:
        """Comparisons alone."""
        return cls(score_prior(entities, term.aspects, priors), (term,))

    @property
    def entities(self) -> int:
        return self.scores.entities

    @property
    def aspects(self) -> int:
        """The number of columns of `score`."""
        return self.scores.columns

    def term(self, name: str) -> Any:
        """The term of that name, or None."""
        return next((term for term in self.terms if term.name == name), None)

    @property
    def comparisons(self) -> ComparisonTerm:
        """The comparisons, which must be there; `term` tells."""
        if (term := self.term(ComparisonTerm.name)) is None:
            raise AttributeError("This corpus has no comparisons.")
        return term

    @property
    def score_covariance(self) -> Any:
        """Of one entity's scores, in a plain corpus."""
        assert isinstance(self.scores, ExchangeableScores)
        return self.scores.covariance

    def with_term(self, term: Term) -> Self:
        """This corpus with `term` in place of the one of the same name, or else as one more."""
        return replace(self, terms=tuple({one.name: one for one in (*self.terms, term)}.values()))

    def without(self, name: str) -> Self:
        """This corpus less the term `name`, for a model that states that likelihood itself."""
        if self.term(name) is None:
            names = ", ".join(term.name for term in self.terms)
            raise InputError(f"The corpus has no term {name!r}. It has {names}.")
        return replace(self, terms=tuple(term for term in self.terms if term.name != name))

    def with_comparisons(self, **changes: Any) -> Self:
        """This corpus with `changes` to the fields of its comparisons."""
        return self.with_term(replace(self.comparisons, **changes))

    @property
    def is_comparisons(self) -> bool:
        """Whether comparisons are its only evidence."""
        return [type(term) for term in self.terms] == [ComparisonTerm]

    @property
    def is_plain(self) -> bool:
        """Whether this is CompareGem and no more: comparisons, with fixed hyperparameters."""
        leaves = jax.tree.leaves(self, is_leaf=lambda leaf: isinstance(leaf, Distribution))
        fixed = not any(isinstance(leaf, Distribution) for leaf in leaves)
        return fixed and self.is_comparisons and type(self.scores) is ExchangeableScores

    def sample_of_entities(self, count: int, rng: np.random.Generator) -> Self:
        """So many entities, drawn by their numbers of rows, with the terms that keep them apart.

        Such a term gives each row's `entity`. Any other array as long as the entities is theirs.
        """
        terms: list[Any] = [term for term in self.terms if term.by_entity]
        rows = np.concatenate([np.arange(self.entities), *(t.entity for t in terms if t.rows)])
        chance = np.bincount(rows) / len(rows)
        chosen = np.sort(rng.choice(self.entities, count, replace=False, p=chance))

        def cut(part: Any) -> Any:
            if getattr(part, "rows", 0):
                part = part.take(np.flatnonzero(np.isin(part.entity, chosen)))
                part = replace(part, entity=np.searchsorted(chosen, part.entity).astype("i4"))
            by_row, length = ("weight", *getattr(part, "row_fields", ())), (self.entities,)
            own = {k: v for k, v in vars(part).items() if k not in by_row}
            return replace(
                part, **{k: v[chosen] for k, v in own.items() if np.shape(v)[:1] == length}
            )

        return type(self)(replace(cut(self.scores), entities=count), tuple(map(cut, terms)))

    def for_jax(self, *, padded: bool = False) -> Self:
        """The corpus as JAX arrays, if `padded` at sizes that similar corpora share.

        Padding adds rows that count for nothing and, to a plain corpus, entities that no row
        names. Elsewhere those would sway a guide's hyperparameters.
        """
        scores = self.scores
        if padded and self.is_plain:
            scores = replace(scores, entities=padded_size(self.entities, 16))
        terms = tuple(term.for_jax(padded=padded) for term in self.terms)
        return jax.device_put(replace(self, scores=scores, terms=terms))


def plain_corpus(
    first: np.ndarray,
    second: np.ndarray,
    evidence: np.ndarray,
    *,
    entities: int,
    priors: Priors,
    **more: Any,
) -> Corpus:
    """Comparisons alone. The arguments are those of `ComparisonTerm.of`."""
    return Corpus.of(
        ComparisonTerm.of(first, second, evidence, priors=priors, **more), entities, priors
    )
