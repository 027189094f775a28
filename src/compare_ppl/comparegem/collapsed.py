"""One sweep of the collapsed Gibbs sampler (§4.2), with π and θ integrated out (eq. 20 to 25).

Every draw changes the counts that the next one reads, so the sweep is a set of scalar loops.
"""

from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
from jax import lax
from jax.scipy.special import gammaln, logit, xlogy

from compare_ppl.arrays import Array, has_choice, log_outcomes
from compare_ppl.comparegem.words import BACKGROUND
from compare_ppl.loops import add, get, loop, put
from compare_ppl.modelling.comparisons import OWNER_SCALE, ComparisonTerm
from compare_ppl.modelling.corpus import Corpus


class Layout(NamedTuple):
    """A corpus laid out for the loops. A token is one occurrence of a feature in a row."""

    corpus: Corpus  # without its `words`
    rows: Array  # how many are not padding
    token_start: Array  # [row + 1]
    token_row: Array  # [token]
    token_feature: Array  # [token], ascending within a row
    in_use: Array  # [feature]: 1, or 0 for padding
    word_concentration: Array  # α
    background_share: Array  # γ
    speaks: Array  # [row]: whether anything but the scores bears on its outcome
    side_start: Array  # [entity + 1]
    sides: Array  # grouped by entity: twice a row that names it, plus 1 if it is `second` there
    level_score: Array  # [level]
    level_log_prior: Array  # [level], eq. 26

    @property
    def term(self) -> ComparisonTerm:
        return self.corpus.comparisons


class State(NamedTuple):
    """The variables that are sampled."""

    background: Array  # ν, [token]: 1 where the token is a background word
    aspect: Array  # a_s, [row]
    outcome: Array  # c_s, [row]
    level: Array  # r, [entity, aspect]
    owner_advantage: Array


class Counts(NamedTuple):
    """What is left of π and θ. The last axis of 3 is that of `WordModel`."""

    words: Array  # [feature, aspect, 3]
    totals: Array  # [aspect, 3]
    aspects: Array  # [aspect]


class Noise(NamedTuple):
    """Uniform numbers for one sweep."""

    background: Array  # [token]
    cell: Array  # [row, aspect, outcome]
    level: Array  # [entity, aspect, level]
    owner: Array  # [proposal, 2]


def _source(background: Array, outcome: Array) -> Array:
    return jnp.where(background, BACKGROUND, outcome)


def _gumbel(uniform: Array) -> Array:
    """Added to log weights, this makes their argmax a draw. Times t, it makes that eq. 32."""
    return -jnp.log(-jnp.log(uniform))


def _count(layout: Layout, state: State) -> Counts:
    corpus, row = layout.corpus, layout.token_row
    real = (jnp.arange(len(row)) < layout.token_start[-1]).astype(jnp.int32)
    place = layout.token_feature, state.aspect[row], _source(state.background, state.outcome[row])
    words = jnp.zeros((len(layout.in_use), corpus.aspects, 3), jnp.int32).at[place].add(real)
    present = layout.term.weight.astype(jnp.int32)
    return Counts(words, words.sum(0), jnp.bincount(state.aspect, present, length=corpus.aspects))


def _sample_switches(
    layout: Layout, state: State, counts: Counts, uniform: Array, temperature: Array
) -> tuple[State, Counts]:
    """Eq. 28, token by token."""
    prior, share = layout.word_concentration, layout.background_share
    prior_total = prior * layout.in_use.sum()
    threshold = (1 - share) / share * jnp.exp(temperature * logit(uniform))
    aspects, outcomes = state.aspect[layout.token_row], state.outcome[layout.token_row]
    sources = jnp.arange(3)

    def draw(token: Array, carry: Any) -> Any:
        switches, words, totals = carry
        feature, aspect = get(layout.token_feature, token), get(aspects, token)
        outcome = get(outcomes, token)
        old = sources == _source(get(switches, token), outcome)
        own, total = get(words, feature, aspect) - old, get(totals, aspect) - old
        chance = (own + prior) / (total + prior_total)
        background = chance[BACKGROUND] > get(threshold, token) * get(chance, outcome)
        new = sources == _source(background, outcome)
        return (
            put(switches, background, token),
            put(words, own + new, feature, aspect),
            put(totals, total + new, aspect),
        )

    carry = state.background, counts.words, counts.totals
    switches, words, totals = loop(layout.token_start[-1], draw, carry)
    return state._replace(background=switches), Counts(words, totals, counts.aspects)


def _log_wins(layout: Layout, level: Array, advantage: Array) -> Array:
    """Eq. 27, ``[row, aspect, outcome]``."""
    sites = {"score": layout.level_score[level], "owner_advantage": advantage}
    return log_outcomes(layout.term.win_logit(sites))


def _sample_cells(
    layout: Layout, state: State, counts: Counts, uniform: Array, temperature: Array
) -> tuple[State, Counts, Array]:
    """Eq. 29 and 30 as one draw of aspect and outcome per row. Also gives its probabilities."""
    corpus, prior = layout.corpus, layout.word_concentration
    prior_total = prior * layout.in_use.sum()
    log_win = _log_wins(layout, state.level, state.owner_advantage)
    fixed = layout.term.evidence + log_win + layout.term.tally_evidence(log_win)
    noise = temperature * _gumbel(uniform)
    # The labels may leave a row one cell. Its tokens then stay where they are, unread.
    free = has_choice(layout.term.evidence)
    starts = layout.token_start[:-1]
    ends = jnp.where(free, layout.token_start[1:], starts)
    sources = jnp.arange(3)

    def move(counts: Counts, row: Array, aspect: Array, outcome: Array, change: int) -> Counts:
        def one(token: Array, carry: Any) -> Any:
            source = _source(get(state.background, token), outcome)
            words = add(carry[0], change, get(layout.token_feature, token), aspect, source)
            return words, add(carry[1], change, aspect, source)

        words, totals = lax.fori_loop(get(starts, row), get(ends, row), one, counts[:2])
        return Counts(words, totals, add(counts.aspects, change, aspect))

    def read(counts: Counts, row: Array) -> Array:
        """The log probability of the row's tokens, each given those before it."""

        def one(token: Array, carry: Any) -> Any:
            log_chance, previous, repeats, length = carry
            feature = get(layout.token_feature, token)
            used = (sources == BACKGROUND) == (get(state.background, token) == 1)
            repeats *= feature == previous
            own, total = get(counts.words, feature) + repeats, counts.totals + length
            log_chance += used * jnp.log((own + prior) / (total + prior_total))
            return log_chance, feature, repeats + used, length + used

        none = jnp.zeros(3, jnp.int32)
        carry = jnp.zeros((corpus.aspects, 3), fixed.dtype), jnp.int32(-1), none, none
        log_chance = lax.fori_loop(get(starts, row), get(ends, row), one, carry)[0]
        return log_chance[:, :BACKGROUND] + log_chance[:, BACKGROUND:]

    def draw(row: Array, carry: Any) -> Any:
        cells, table, counts = carry
        counts = move(counts, row, get(cells, row) // 2, get(cells, row) % 2, -1)
        log_share = jnp.log(counts.aspects + layout.term.aspect_concentration)
        weights = get(table, row) + read(counts, row) + log_share[:, None]
        cell = lax.argmax((weights + get(noise, row)).ravel(), 0, jnp.int32)
        counts = move(counts, row, cell // 2, cell % 2, 1)
        return put(cells, cell, row), put(table, weights, row), counts

    carry = 2 * state.aspect + state.outcome, fixed, counts
    cells, table, counts = loop(layout.rows, draw, carry)
    state = state._replace(aspect=cells // 2, outcome=cells % 2)
    return state, counts, jax.nn.softmax(table, axis=(1, 2))


def _wins(layout: Layout, state: State) -> Array:
    """Each row's wins, ``[row, outcome]``. An outcome that nothing bears on is summed out."""
    wins = layout.speaks[:, None] * (state.outcome[:, None] == jnp.arange(2))
    return wins if layout.term.tally is None else wins + layout.term.tally


def _sample_levels(layout: Layout, state: State, uniform: Array, temperature: Array) -> State:
    """Eq. 31, entity by entity. Each aspect's score answers to that aspect's rows only."""
    corpus, levels = layout.corpus, len(layout.level_score)
    # A side is a row as one of its two entities sees it.
    wins = _wins(layout, state)
    wins = jnp.stack([wins, wins[:, ::-1]], axis=1).reshape(-1, 2)[layout.sides]
    rival = jnp.stack([layout.term.second, layout.term.first], axis=1).ravel()[layout.sides]
    aspect = state.aspect[layout.sides // 2]
    owner = jnp.zeros(layout.term.rows) if layout.term.owner is None else layout.term.owner
    owned = jnp.stack([1 + owner, 1 - owner], axis=1).ravel()[layout.sides].astype(jnp.int32)
    step = layout.term.sensitivity * (layout.level_score[1] - layout.level_score[0])
    lead = step * jnp.arange(1 - levels, levels)
    log_win = log_outcomes(state.owner_advantage * jnp.arange(-1, 2)[:, None] + lead)
    start = layout.level_log_prior + temperature * _gumbel(uniform)

    def draw(entity: Array, level: Array) -> Array:
        def one(side: Array, weights: Array) -> Array:
            on = get(aspect, side)
            lowest = levels - 1 - get(level, get(rival, side), on)
            logs = lax.dynamic_slice(log_win, (get(owned, side), lowest, 0), (1, levels, 2))[0]
            won = get(wins, side)
            return add(weights, won[0] * logs[:, 0] + won[1] * logs[:, 1], on)

        bounds = get(layout.side_start, entity), get(layout.side_start, entity + 1)
        return put(level, lax.fori_loop(*bounds, one, get(start, entity)).argmax(axis=1), entity)

    return state._replace(level=loop(corpus.entities, draw, state.level))


def _log_contests(layout: Layout, state: State) -> Array:
    """Each row's log probability of its wins."""
    log_win = _log_wins(layout, state.level, state.owner_advantage)
    return (log_win[jnp.arange(len(log_win)), state.aspect] * _wins(layout, state)).sum(axis=1)


def _sample_owner(layout: Layout, state: State, uniform: Array, temperature: Array) -> State:
    """Metropolis steps for the owner's advantage, which is continuous and not in the paper."""
    assert layout.term.owner is not None
    owned = jnp.abs(layout.term.owner) @ _wins(layout, state).sum(axis=1)
    width = 8 * jnp.sqrt(temperature / (owned / 5 + 1 / OWNER_SCALE**2))

    def step(index: Array, state: State) -> State:
        old = state.owner_advantage
        new = old + width * (uniform[index, 0] - 0.5)
        gain = _log_contests(layout, state._replace(owner_advantage=new))
        gain = (gain - _log_contests(layout, state)).sum() + (old**2 - new**2) / 2 / OWNER_SCALE**2
        accept = gain > temperature * jnp.log(uniform[index, 1])
        return state._replace(owner_advantage=jnp.where(accept, new, old))

    return lax.fori_loop(0, len(uniform), step, state)


def _log_dirichlet_multinomial(counts: Array, prior: Array, size: Array) -> Array:
    """Eq. 21 and 25, for counts of `size` categories along the first axis."""
    normaliser = gammaln(prior * size) - gammaln(prior * size + counts.sum(axis=0))
    return (
        jnp.where(counts > 0, gammaln(counts + prior) - gammaln(prior), 0).sum() + normaliser.sum()
    )


def _log_density(layout: Layout, state: State, counts: Counts) -> Array:
    """Eq. 20, up to a constant."""
    corpus, share = layout.corpus, layout.background_share
    evidence = layout.term.evidence[jnp.arange(layout.term.rows), state.aspect, state.outcome]
    named = (jnp.diff(layout.side_start) > 0)[:, None]
    return (
        _log_dirichlet_multinomial(counts.aspects, layout.term.aspect_concentration, corpus.aspects)
        + _log_dirichlet_multinomial(counts.words, layout.word_concentration, layout.in_use.sum())
        + xlogy(counts.totals[:, BACKGROUND].sum().astype(share.dtype), share)
        + counts.totals[:, :BACKGROUND].sum() * jnp.log1p(-share)
        + jnp.sum(named * layout.level_log_prior[state.level])
        + jnp.sum(evidence + _log_contests(layout, state))
        - (state.owner_advantage / OWNER_SCALE) ** 2 / 2
    )


@jax.jit
def sweep(
    layout: Layout, state: State, noise: Noise, temperature: Array
) -> tuple[State, Counts, Array, Array]:
    """Draw every variable once at `temperature`.

    Returns the state, its counts, each row's probabilities of aspect and outcome given all else,
    and the log density.
    """
    noise = Noise(*(jnp.maximum(uniform, 1e-10) for uniform in noise))
    counts = _count(layout, state)
    state, counts = _sample_switches(layout, state, counts, noise.background, temperature)
    state, counts, probability = _sample_cells(layout, state, counts, noise.cell, temperature)
    state = _sample_levels(layout, state, noise.level, temperature)
    if layout.term.owner is not None:
        state = _sample_owner(layout, state, noise.owner, temperature)
    return state, counts, probability, _log_density(layout, state, counts)
