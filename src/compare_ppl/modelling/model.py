"""The NumPyro model: sample the scores, then apply each term."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar

import numpyro

from compare_ppl.arrays import Array
from compare_ppl.modelling.corpus import Corpus
from compare_ppl.modelling.term import Sites, Term

type Change = Callable[[Term], Term]

_CHANGE = ContextVar[Change]("change", default=lambda term: term)


@contextmanager
def each_term(change: Change) -> Iterator[None]:
    """Pass each term through `change` before it is declared, even inside a user's model."""
    outer = _CHANGE.get()
    token = _CHANGE.set(lambda term: outer(change(term)))
    try:
        yield
    finally:
        _CHANGE.reset(token)


def sample_sites(corpus: Corpus, score: Array | None = None) -> Sites:
    """Every continuous site, from its prior."""
    if score is None:
        sites = corpus.scores.sample()
    else:
        sites = {"score": numpyro.deterministic("score", score)}
    for term in corpus.terms:
        sites = sites | term.sample(sites)
    return sites


def model(corpus: Corpus, score: Array | None = None) -> Sites:
    """The ranking model. NumPyro enumerates its discrete sites, such as `aspect` and `outcome`.

    Use it with ``MCMC(NUTS(model))``, with ``SVI`` and ``TraceEnum_ELBO``, or inside a model of
    your own for ``rank(model=...)``.

    Args:
        corpus: From `compare_ppl.prepare`.
        score: Scores ``[entity, aspect]`` from a prior of your own, in place of the corpus's.

    Returns:
        The values of the continuous sites, by name.
    """
    sites = sample_sites(corpus, score)
    for term in corpus.terms:
        _CHANGE.get()(term).declare(sites)
    return sites


def summed_model(corpus: Corpus, score: Array | None = None) -> Sites:
    """`model` with its discrete sites summed out: quicker, and fit for any guide."""
    sites = sample_sites(corpus, score)
    for term in corpus.terms:
        _CHANGE.get()(term).declare_summed(sites)
    return sites
