"""The perceptron step of PRank and Good Grief (steps 2 to 4.c), and an epoch of such steps."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Literal, NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
from scipy import sparse

from compare_ppl.goodgrief import UNRATED
from compare_ppl.goodgrief.decoding import Decoder
from compare_ppl.loops import loop
from compare_ppl.sparse import pad, padded_size

type Rule = Literal["margin", "between", "printed"]
RULES = ("margin", "between", "printed")

_UNROLLED = 4  # entries of a row in one turn of the inner loop
_at = partial(jax.lax.dynamic_index_in_dim, keepdims=False, allow_negative_indices=False)


class Rankers(NamedTuple):
    """One linear ranker per aspect."""

    weights: jax.Array  # w [feature, aspect]
    boundaries: jax.Array  # b [aspect, level - 1], ascending; infinite past a scale's end


class State(NamedTuple):
    """Rankers in training."""

    rankers: Rankers
    lag: Rankers | None  # Σ t·(change at step t), from which the average follows; None for none
    steps: jax.Array


class Rows(NamedTuple):
    """A matrix in compressed sparse rows: row i has the entries ``starts[i]:starts[i + 1]``.

    The indices are unsigned, which halves the bounds checks in the inner loop.
    """

    starts: jax.Array
    columns: jax.Array
    values: jax.Array

    @classmethod
    def from_scipy(cls, matrix: sparse.csr_array) -> "Rows":
        rows, entries = padded_size(matrix.shape[0], 256), padded_size(matrix.nnz, 1024)
        starts = pad(matrix.indptr, rows + 1, matrix.nnz, np.uint32)
        columns = pad(matrix.indices, entries, dtype=np.uint32)
        values = pad(matrix.data, entries, dtype=np.float32)
        return cls(*jax.device_put((starts, columns, values)))


@dataclass(frozen=True)
class Learner:
    """How a step predicts, and which boundaries a mistake moves."""

    decoder: Decoder
    rule: Rule


def init(features: int, levels: np.ndarray, *, average: bool) -> State:
    """All zeros, for aspects with `levels` levels each."""
    inside = np.arange(max(levels.max() - 1, 1)) < levels[:, None] - 1
    weights = np.zeros((features, len(levels)), np.float32)
    rankers = Rankers(jnp.array(weights), jnp.array(np.where(inside, 0, np.inf), jnp.float32))
    lag = Rankers(jnp.array(weights), jnp.zeros(inside.shape, jnp.float32)) if average else None
    return State(rankers, lag, jnp.zeros((), jnp.int32))


def result(state: State) -> tuple[np.ndarray, np.ndarray]:
    """Weights and boundaries to predict with: the last, or the mean over all steps so far."""
    weights, boundaries = (np.array(each) for each in state.rankers)
    if state.lag is not None:
        steps = max(int(state.steps), 1)
        weights -= np.asarray(state.lag.weights) / steps
        boundaries = np.sort(boundaries - np.asarray(state.lag.boundaries) / steps)  # rounding
    return weights, boundaries


def corrections(
    rule: Rule, scores: jax.Array, boundaries: jax.Array, predicted: jax.Array, ranks: jax.Array
) -> jax.Array:
    """τ ``[aspect, level - 1]`` (steps 4.a and 4.b); 0 where an aspect is right or not rated.

    τ_r is y_r, the side of boundary r that the true rank is on, where the `rule`'s test holds:

    - ``margin``, Crammer and Singer's: (w·x − b_r)·y_r ≤ 0.
    - ``between``: (ŷ − r − ½)·y_r < 0, the boundaries between the predicted and the true rank.
    - ``printed``, as the slides have it: (ŷ − r)·y_r ≤ 0.
    """
    boundary = jnp.arange(boundaries.shape[1])
    side = jnp.where(ranks[:, None] <= boundary, -1, 1)
    ahead = predicted[:, None] - boundary
    match rule:
        case "margin":
            fires = (scores[:, None] - boundaries) * side <= 0
        case "between":
            fires = (ahead - 0.5) * side < 0
        case "printed":
            fires = ahead * side <= 0
    wrong = (predicted != ranks) & (ranks != UNRATED)
    return jnp.where(fires & wrong[:, None] & jnp.isfinite(boundaries), side, 0).astype(jnp.float32)


def _in_order(boundaries: jax.Array) -> jax.Array:
    """Sort each row by counting, as XLA cannot fuse a loop that calls its own sort."""
    at_most = (boundaries[:, None, :] <= boundaries[:, :, None]).sum(axis=-1)
    enough = at_most[:, None, :] > jnp.arange(boundaries.shape[1])[:, None]
    return jnp.where(enough, boundaries[:, None, :], jnp.inf).min(axis=-1)


def _fold(
    visit: Callable[[jax.Array, jax.Array, jax.Array], jax.Array],
    carry: jax.Array,
    rows: Rows,
    start: jax.Array,
    stop: jax.Array,
) -> jax.Array:
    """``carry = visit(carry, column, value)`` for each of the entries ``start:stop``."""

    def turn(size: int, first: jax.Array, done: jax.Array, carry: jax.Array) -> jax.Array:
        columns, values = (
            jax.lax.dynamic_slice_in_dim(each, first + size * done, size)
            for each in (rows.columns, rows.values)
        )
        for entry in range(size):
            carry = visit(carry, columns[entry], values[entry])
        return carry

    for size in (_UNROLLED, 1):
        turns = (stop - start) // size
        carry = jax.lax.fori_loop(jnp.uint32(0), turns, partial(turn, size, start), carry)
        start += turns * size
    return carry


def step(
    learner: Learner,
    state: State,
    rows: Rows,
    row: jax.Array,
    ranks: jax.Array,
    meta_scores: jax.Array,
    mixing: jax.Array | None = None,
) -> State:
    """Predict review `row` jointly and correct each ranker that missed its entry of `ranks`.

    `mixing` ``[aspect, aspect]`` turns the rankers' scores into SIM's. Boundaries that cross are
    sorted, which keeps their values and changes only which level each belongs to.
    """
    weights, boundaries = state.rankers
    start, stop = _at(rows.starts, row), _at(rows.starts, row + 1)
    zeros = jnp.zeros_like(weights[0])
    scores = _fold(
        lambda total, column, x: total + x * _at(weights, column), zeros, rows, start, stop
    )
    if mixing is not None:
        scores = (mixing * scores).sum(axis=1)
    predicted = learner.decoder.decode(scores, boundaries, meta_scores, ranks != UNRATED)
    tau = corrections(learner.rule, scores, boundaries, predicted, ranks)

    amount = tau.sum(axis=1)
    stop = jnp.where((amount != 0).any(), stop, start)

    def moved(weights: jax.Array, by: jax.Array) -> jax.Array:
        def add(w: jax.Array, column: jax.Array, x: jax.Array) -> jax.Array:
            return jax.lax.dynamic_update_index_in_dim(w, _at(w, column) + x * by, column, 0)

        return _fold(add, weights, rows, start, stop)

    rankers, lag = Rankers(moved(weights, amount), _in_order(boundaries - tau)), state.lag
    if lag is not None:
        shift = state.steps * jnp.where(
            jnp.isfinite(boundaries), rankers.boundaries - boundaries, 0
        )
        lag = Rankers(moved(lag.weights, state.steps * amount), lag.boundaries + shift)
    return State(rankers, lag, state.steps + 1)


@partial(jax.jit, static_argnums=0, donate_argnums=1)
def epoch(
    learner: Learner,
    state: State,
    rows: Rows,
    order: jax.Array,
    count: int,
    ranks: jax.Array,
    meta_scores: jax.Array,
    mixing: jax.Array | None = None,
) -> State:
    """Take a `step` on each of the reviews ``order[:count]``. `state` is updated in place."""

    def visit(position: jax.Array, state: State) -> State:
        row = _at(order, position)
        return step(learner, state, rows, row, _at(ranks, row), _at(meta_scores, row), mixing)

    return loop(count, visit, state)
