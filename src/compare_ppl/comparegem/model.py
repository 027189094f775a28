"""CompareGem as a NumPyro model (§3.2), and the same density with the sums written out."""

from typing import NamedTuple

import jax.numpy as jnp
import numpyro
import numpyro.distributions as dist

from compare_ppl.arrays import Array, log_outcomes, log_total, namespace, stored
from compare_ppl.comparegem.corpus import OWNER_SCALE, Corpus

_ENUMERATE = {"enumerate": "parallel"}


class Latents(NamedTuple):
    """The continuous variables, named as their sites are. Those a corpus lacks are None."""

    score: Array  # r, [entity, aspect]
    aspect_share: Array | None = None  # π, [aspect]
    owner_advantage: Array | None = None
    words: Array | None = None  # the parameters of `Corpus.words`

    def sites(self) -> dict[str, Array]:
        return {name: value for name, value in self._asdict().items() if value is not None}


def sample_latents(corpus: Corpus) -> Latents:
    """Steps 1 to 3 of the generative process."""
    share = advantage = words = None
    if corpus.aspects > 1:
        concentration = jnp.full(corpus.aspects, corpus.aspect_concentration)
        share = numpyro.sample("aspect_share", dist.Dirichlet(concentration))
    if corpus.words is not None:
        words = numpyro.sample("words", corpus.words.prior(corpus.aspects))
    with numpyro.plate("entity", corpus.entities):
        prior = dist.MultivariateNormal(covariance_matrix=corpus.score_covariance)
        score = numpyro.sample("score", prior)
    if corpus.owner is not None:
        advantage = numpyro.sample("owner_advantage", dist.Normal(0.0, OWNER_SCALE))
    return Latents(score, share, advantage, words)


def win_logit(corpus: Corpus, latents: Latents) -> Array:
    """Eq. 2: the log odds that `first` wins, before reading, ``[row, aspect]``."""
    logit = corpus.sensitivity * (latents.score[corpus.first] - latents.score[corpus.second])
    if corpus.owner is not None:
        logit = logit + latents.owner_advantage * corpus.owner[:, None]
    return logit


def text_evidence(corpus: Corpus, latents: Latents) -> Array:
    """What the words and the labels say, as log evidence ``[row, aspect, outcome]``."""
    if corpus.words is None:
        return corpus.evidence
    return corpus.evidence + corpus.words.log_evidence(latents.words)


def tally_evidence(corpus: Corpus, log_win: Array) -> Array:
    """The log probability of a row's votes under each aspect, ``[row, aspect, 1]``."""
    if corpus.tally is None:
        return 0.0
    wins, losses = corpus.tally[:, None, :1], corpus.tally[:, None, 1:]
    return wins * log_win[..., :1] + losses * log_win[..., 1:]


def model(corpus: Corpus) -> None:
    """CompareGem. NumPyro enumerates each sentence's `aspect` and `outcome` out.

    Use it with ``MCMC(NUTS(model))``, or with ``SVI`` and ``TraceEnum_ELBO``. Get `corpus` from
    `compare_ppl.prepare`. An `outcome` is `FIRST_WINS` or `SECOND_WINS`.
    """
    latents = sample_latents(corpus)
    share = jnp.ones(1) if latents.aspect_share is None else latents.aspect_share
    log_win = log_outcomes(win_logit(corpus, latents))
    evidence = text_evidence(corpus, latents) + tally_evidence(corpus, log_win)
    # Enumeration multiplies probabilities, so the rest of a tiny one moves to the evidence.
    floored = jnp.maximum(log_win, -30.0)
    evidence = evidence + (log_win - floored)
    with numpyro.plate("sentence", corpus.rows) as row:
        aspect = numpyro.sample("aspect", dist.Categorical(share), infer=_ENUMERATE)  # step 4a
        contest = dist.Categorical(logits=floored[row, aspect])
        outcome = numpyro.sample("outcome", contest, infer=_ENUMERATE)  # step 4b
        numpyro.factor("text", corpus.present * evidence[row, aspect, outcome])  # steps 4c, 4d


def with_shares(table: Array, latents: Latents) -> Array:
    """`table` ``[row, aspect, outcome]`` plus each aspect's log share."""
    if latents.aspect_share is None:
        return table
    return table + namespace(table).log(latents.aspect_share)[:, None]


def log_joint(corpus: Corpus, latents: Latents) -> Array:
    """Each row's log probability together with each aspect and outcome."""
    log_win = log_outcomes(stored(win_logit(corpus, latents)))
    table = log_win + text_evidence(corpus, latents) + tally_evidence(corpus, log_win)
    return with_shares(table, latents)


def summed_model(corpus: Corpus) -> None:
    """`model` with aspect and outcome summed out by hand. The engines run this quicker twin."""
    latents = sample_latents(corpus)
    with numpyro.plate("sentence", corpus.rows):
        numpyro.factor("text", corpus.present * log_total(log_joint(corpus, latents)))
