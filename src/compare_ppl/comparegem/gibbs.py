"""The paper's discrete model (§4.2): binomial scores, collapsed Gibbs sampling and annealing.

Annealing ends on one mode, which has no interval. So each chain then returns to temperature 1,
settles, and draws from the posterior around the mode that it found.
"""

import threading

import jax
import numpy as np
from scipy import sparse
from scipy.special import gammaln

from compare_ppl.arrays import IMPOSSIBLE
from compare_ppl.comparegem.alignment import best_match, symmetries
from compare_ppl.comparegem.collapsed import Layout, Noise, State, sweep
from compare_ppl.comparegem.words import WordModel
from compare_ppl.inference.nuts import in_threads
from compare_ppl.inference.posterior import Effort, Posterior, thinning
from compare_ppl.loops import on_cpu
from compare_ppl.modelling.corpus import Corpus
from compare_ppl.progress import Advance
from compare_ppl.sparse import pad, padded_size

STEPS, DRAWS = 500, 500
_COLDEST = 0.05  # of the starting temperature
_OWNER_PROPOSALS = 3


def level_scores(levels: int, scale: float) -> np.ndarray:
    """The score of each level: centred, with the standard deviation `scale` under eq. 26."""
    return (2 * np.arange(levels) - (levels - 1)) * scale / np.sqrt(levels - 1)


def warm_up(effort: Effort) -> np.ndarray:
    """The temperature of each sweep before the draws: the cooling, then a fifth as many at 1."""
    steps = effort.steps or STEPS
    if effort.cooling == "none":
        return np.ones(steps)
    fall = np.linspace if effort.cooling == "linear" else np.geomspace
    cooling = effort.temperature * fall(1, _COLDEST, steps)
    return np.concatenate([cooling, np.ones(-(-steps // 5))])


def total_sweeps(effort: Effort) -> int:
    """How many sweeps `fit` makes, over all chains."""
    return effort.chains * (len(warm_up(effort)) + (effort.draws or DRAWS))


@on_cpu()
def _lay_out(corpus: Corpus, levels: int) -> Layout:
    term = corpus.comparisons
    words = term.words or WordModel.of(sparse.csr_array((term.rows, 1)), 1.0, 0.5)
    padded = corpus.with_comparisons(words=None).for_jax(padded=True)
    rows, found = padded.comparisons.rows, words.counts.tocsr().sorted_indices().tocoo()
    row, feature = (np.repeat(index, found.data.astype(int)) for index in (found.row, found.col))
    tokens, length = padded_size(len(row), 1024), np.bincount(row, minlength=rows)
    entity = np.stack([term.first, term.second], axis=1).ravel()
    level = np.arange(levels)
    ways = gammaln(levels) - gammaln(level + 1) - gammaln(levels - level)
    integers = {
        "rows": term.rows,
        "token_start": np.append(0, np.cumsum(length)),
        "token_row": pad(row, tokens),
        "token_feature": pad(feature, tokens),
        "side_start": np.append(0, np.cumsum(np.bincount(entity, minlength=padded.entities))),
        "sides": pad(np.argsort(entity, kind="stable"), 2 * rows),
    }
    reals = {
        "in_use": pad(words.in_use, padded_size(words.features)),
        "word_concentration": words.concentration,
        "background_share": words.background_share,
        "speaks": pad(term.speaks(), rows),
        "level_score": level_scores(levels, np.sqrt(corpus.score_covariance[0, 0])),
        "level_log_prior": ways - (levels - 1) * np.log(2),
    }
    return Layout(
        padded,
        **{name: jax.device_put(np.asarray(value, "i4")) for name, value in integers.items()},
        **{name: jax.device_put(np.asarray(value, "f4")) for name, value in reals.items()},
    )


def _first_state(
    corpus: Corpus, layout: Layout, guess: np.ndarray, rng: np.random.Generator
) -> State:
    """Aspects and outcomes drawn from `guess`, and the rest from the prior."""
    weights = np.log(guess + 1e-30) + rng.gumbel(size=guess.shape)
    weights[corpus.comparisons.evidence < IMPOSSIBLE / 2] = -np.inf
    cell = pad(weights.reshape(len(guess), -1).argmax(axis=1), layout.term.rows)
    background = rng.random(len(layout.token_row)) < float(layout.background_share)
    shape = layout.corpus.entities, corpus.aspects
    level = rng.binomial(len(layout.level_score) - 1, 0.5, shape)
    discrete = (np.asarray(v, np.int32) for v in (background, cell // 2, cell % 2, level))
    return State(*discrete, np.zeros((), np.float32))  # type: ignore[call-arg]


def _aligned(corpus: Corpus, state: State, guess: np.ndarray, levels: int) -> State:
    """Of the states that the model cannot tell from `state`, the one most like `guess`."""
    aspect, outcome, level = (np.array(v) for v in (state.aspect, state.outcome, state.level))
    cells = np.eye(2 * corpus.aspects)[(2 * aspect + outcome)[: len(guess)]]
    found = (cells - cells.mean(axis=0)).reshape(guess.shape)
    order, reverse = best_match(symmetries(corpus), found, guess)
    aspect = np.argsort(order)[aspect].astype(np.int32)
    outcome, level = outcome ^ reverse[aspect], level[:, order]
    level = np.where(reverse, levels - 1 - level, level)
    advantage = np.where(reverse[0], -state.owner_advantage, state.owner_advantage)
    return jax.device_put(State(state.background, aspect, outcome, level, advantage))


def _noise(layout: Layout, rng: np.random.Generator) -> Noise:
    shapes = Noise(
        background=len(layout.token_row),
        cell=layout.term.evidence.shape,
        level=(layout.corpus.entities, layout.corpus.aspects, len(layout.level_score)),
        owner=(_OWNER_PROPOSALS, 2),
    )
    return Noise(*(rng.random(shape, np.float32) for shape in shapes))


@jax.enable_x64(False)
def fit(
    corpus: Corpus, guess: np.ndarray, effort: Effort, seed: int, advance: Advance, *, levels: int
) -> Posterior:
    """Run chains from the responsibilities `guess`, side by side, with `levels` discrete scores.

    π and θ are drawn from their Dirichlets given each state, so the draws have every site.
    """
    term = corpus.comparisons
    layout, schedule, count = _lay_out(corpus, levels), warm_up(effort), effort.draws or DRAWS
    words = term.words
    size = words.features * corpus.aspects * 3 if words else 0
    stride = thinning(size * effort.chains, count)
    level_score = np.asarray(layout.level_score)

    @on_cpu()
    def chain(rng: np.random.Generator, cancelled: threading.Event) -> dict[str, list[np.ndarray]]:
        state = jax.device_put(_first_state(corpus, layout, guess, rng))
        responsibility, kept = np.zeros(term.evidence.shape), dict[str, list[np.ndarray]]()
        for draw, temperature in enumerate([*schedule, *[1] * count], -len(schedule)):
            if cancelled.is_set():
                break
            if draw == 0:
                state = _aligned(corpus, state, guess, levels)
            noise = _noise(layout, rng)
            state, counts, probability, density = sweep(
                layout, state, noise, np.float32(temperature)
            )
            found = {"lp": np.array(density)}
            if draw >= 0:
                responsibility += np.asarray(probability)[: term.rows]
                found["score"] = level_score[np.asarray(state.level)[: corpus.entities]]
                if term.owner is not None:
                    found["owner_advantage"] = np.array(state.owner_advantage)
                if corpus.aspects > 1:
                    shares = np.asarray(counts.aspects) + term.aspect_concentration
                    found["aspect_share"] = rng.dirichlet(shares)
                if words and not draw % stride:
                    shapes = np.asarray(counts.words)[: words.features] + words.concentration
                    found["words"] = np.log(rng.standard_gamma(shapes) + 1e-26)
            for name, value in found.items():
                kept.setdefault(name, []).append(value.astype(np.float32))
            advance(1)
        return kept | {"responsibility": [responsibility / count]}

    sites = in_threads(chain, effort.chains, seed)
    density = sites.pop("lp")
    responsibility = sites.pop("responsibility").mean(axis=(0, 1)).astype(np.float32)
    stats = {"lp": density[:, -count:]}
    return Posterior(sites, density, True, stride, stats, responsibility)
