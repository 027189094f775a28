"""A Markov step for the paper's word distributions θ, with the scores and shares held.

θ has seen every sentence, so given θ a long sentence almost never leaves its aspect and outcome
(its cell), and gradients cannot take it over that ridge either. This step draws cells and switches
given θ, integrates θ out, offers each sentence every other cell, and draws θ anew.

An offer comes with switches of its own, drawn token by token, and weighs the product of the
tokens' predictive probabilities. The present cell keeps its switches and is weighed alike. Choosing
by weight is then exact: it is conditional importance sampling. Sentences that share rare words hold
each other in place, so they are also offered cells together.
"""

from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
from jax import lax
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from compare_ppl.arrays import Array, has_choice
from compare_ppl.comparegem.words import BACKGROUND, WordModel
from compare_ppl.loops import add, get, loop, on_cpu, put
from compare_ppl.sparse import pad, padded_size

_RARE = 20  # the most sentences that a feature may be in and still tie them together
_TIES = (2.0, 3.0, 8.0)  # strengths, in log odds, from which two sentences move together


class _Units(NamedTuple):
    """Disjoint sets of rows, each of which moves as one."""

    members: sparse.csr_array  # [unit, row]
    tokens: np.ndarray  # unit by unit, and by feature within one
    feature: np.ndarray  # of those tokens, padded
    start: np.ndarray  # [unit + 1], into `tokens`


class _Pass(NamedTuple):
    """What the loop over units reads. Arrays are padded."""

    units: Array  # how many are not padding
    start: Array  # [unit]
    end: Array  # [unit]
    feature: Array  # [token]
    log_weight: Array  # [unit, aspect, outcome]: all but the words, plus Gumbel noise
    concentration: Array  # α
    total_concentration: Array  # α times the number of features
    background_share: Array  # γ


@jax.jit
def _offer_cells(
    given: _Pass, cells: Array, switches: Array, counts: Array, uniform: Array
) -> tuple[Array, Array, Array]:
    """Move each unit in turn. Gives the new `cells`, `switches` and `counts`.

    `counts` is ``[feature, aspect, 3]``, and `uniform` ``[token, aspect, outcome]``.
    """
    shape = given.log_weight.shape[1:]
    numbers = jnp.arange(shape[0] * shape[1]).reshape(shape)

    def move(unit: Array, carry: Any) -> Any:
        cells, switches, counts, totals, offered = carry
        bounds, old = (get(given.start, unit), get(given.end, unit)), get(cells, unit)

        def count(token: Array, cell: Array, switch: Array, change: int, counted: Any) -> Any:
            place = cell // 2, jnp.where(switch > 0, BACKGROUND, cell % 2)
            feature = get(given.feature, token)
            return add(counted[0], change, feature, *place), add(counted[1], change, *place)

        def remove(token: Array, counted: Any) -> Any:
            return count(token, old, get(switches, token), -1, counted)

        def read(token: Array, carry: Any) -> Any:
            log_weight, offered, previous, repeats, repeats_shared, length, length_shared = carry
            feature = get(given.feature, token)
            repeats, repeats_shared = (r * (feature == previous) for r in (repeats, repeats_shared))
            seen = get(counts, feature) + given.concentration
            shared = given.background_share * (seen[:, BACKGROUND:] + repeats_shared)
            shared /= totals[:, BACKGROUND:] + length_shared + given.total_concentration
            own = (1 - given.background_share) * (seen[:, :BACKGROUND] + (repeats - repeats_shared))
            own /= totals[:, :BACKGROUND] + length - length_shared + given.total_concentration
            drawn = get(offered, token) * (shared + own) < shared
            offered = put(offered, jnp.where(numbers == old, get(switches, token), drawn), token)
            switch = get(offered, token)
            return (
                log_weight + jnp.log(shared + own),
                *(offered, feature, repeats + 1, repeats_shared + switch),
                *(length + 1, length_shared + switch),
            )

        def insert(token: Array, carry: Any) -> Any:
            switch = get(offered, token, new // 2, new % 2)
            return put(carry[0], switch, token), count(token, new, switch, 1, carry[1])

        counts, totals = lax.fori_loop(*bounds, remove, (counts, totals))
        none = jnp.float32(0), jnp.zeros(shape, jnp.float32)
        unread = get(given.log_weight, unit), offered, jnp.int32(-1), *none, *none
        log_weight, offered, *_ = lax.fori_loop(*bounds, read, unread)
        new = lax.argmax(log_weight.ravel(), 0, jnp.int32)
        switches, (counts, totals) = lax.fori_loop(*bounds, insert, (switches, (counts, totals)))
        return put(cells, new, unit), switches, counts, totals, offered

    return loop(given.units, move, (cells, switches, counts, counts.sum(axis=0), uniform))[:3]


def tied_groups(words: WordModel, free: np.ndarray, strength: float) -> np.ndarray:
    """A group number for each `free` row that rare features tie to another, and -1 for the rest.

    A feature ties two rows by the log of how much likelier one's use of it makes the other's.
    """
    has = sparse.csr_array(words.counts > 0, dtype=np.float32)
    rows = has.sum(axis=0)
    tie = np.log1p(1 / (words.concentration + np.maximum(rows - 2, 0) / 4))
    rare = sparse.diags_array(free.astype(np.float32)) @ has[:, rows <= _RARE]
    ties = (rare * tie[rows <= _RARE]) @ rare.T
    group = connected_components(ties >= strength, directed=False)[1]
    return np.where(np.bincount(group)[group] > 1, group, -1)


def _gumbel(shape: tuple[int, ...], rng: np.random.Generator) -> np.ndarray:
    """Added to log weights, this makes their argmax a draw."""
    return -np.log(rng.standard_exponential(shape, np.float32) + np.float32(1e-30))


class WordSampler:
    """One chain of the parameters of `words`. `labels` is the fixed evidence, with its mask.

    Attributes:
        parameters: where the chain is.
        evidence: the log evidence there.
        hidden: whether the labels leave any row a choice of cells.
    """

    def __init__(self, words: WordModel, labels: np.ndarray, parameters: np.ndarray) -> None:
        self.parameters, self.evidence = parameters, words.log_evidence(parameters)
        free = has_choice(labels)
        self.hidden = bool(free.any())
        self._words, found = words, words.counts.tocoo()
        self._row, self._feature = (np.repeat(i, found.data.astype(int)) for i in found.coords)
        self._rows, self._tokens = padded_size(len(free), 128), padded_size(len(self._row), 1024)
        self._uniform = np.zeros((self._tokens, *labels.shape[1:]), np.float32)
        self._singles = self._units(np.where(free, np.arange(len(free)), -1))
        groups = (tied_groups(words, free, strength) for strength in _TIES)
        self._groups = [self._units(group) for group in groups if group.max() >= 0]

    def _units(self, group: np.ndarray) -> _Units:
        rows = np.flatnonzero(group >= 0)
        unit = np.full(len(group), -1)
        unit[rows] = np.unique(group[rows], return_inverse=True)[1]
        shape = unit.max() + 1, len(group)
        members = sparse.csr_array((np.ones(len(rows), np.float32), (unit[rows], rows)), shape)
        tokens = np.flatnonzero(unit[self._row] >= 0)
        tokens = tokens[np.lexsort((self._feature[tokens], unit[self._row[tokens]]))]
        start = np.searchsorted(unit[self._row[tokens]], np.arange(shape[0] + 1))
        feature = pad(self._feature[tokens], self._tokens)
        return _Units(members, tokens, feature.astype("i4"), start.astype("i4"))

    def step(self, rest: np.ndarray, rng: np.random.Generator) -> None:
        """Move the chain. `rest` is each row's log joint without its words."""
        words, theta = self._words, self._words.distributions(self.parameters)
        log_weight = rest + self.evidence + _gumbel(rest.shape, rng)
        cells = log_weight.reshape(len(rest), -1).argmax(axis=1).astype("i4")

        place = self._feature * theta[0].size + (cells // 2 * 3).take(self._row)
        outcome = (cells % 2).take(self._row)
        shared = words.background_share * theta.take(place + BACKGROUND)
        own = (1 - words.background_share) * theta.take(place + outcome)
        switches = rng.random(len(place), np.float32) * (shared + own) < shared
        place += outcome + switches * (BACKGROUND - outcome)
        counts = np.bincount(place, minlength=padded_size(words.features) * theta[0].size)
        counts = counts.reshape(-1, *theta.shape[1:]).astype(np.float32)

        if self._groups:
            groups = self._groups[rng.integers(len(self._groups))]
            counts = self._offer(groups, rest, cells, switches, counts, rng)
        if self.hidden:
            counts = self._offer(self._singles, rest, cells, switches, counts, rng)
        shape = counts[: words.features] + np.float32(words.concentration)
        # Gamma(a) is Gamma(a + 1) U^(1/a), whose logarithm does not underflow for a small a.
        boosted = np.log(rng.standard_gamma(shape + 1, dtype=np.float32) + np.float32(1e-30))
        drawn = boosted - rng.standard_exponential(shape.shape, np.float32) / shape
        # θ ignores a shift, which keeps a distribution with no tokens within float32's range.
        self.parameters = drawn - np.minimum(drawn.max(axis=0) + 20, 0)
        self.evidence = words.log_evidence(self.parameters)

    def _offer(
        self,
        units: _Units,
        rest: np.ndarray,
        cells: np.ndarray,
        switches: np.ndarray,
        counts: np.ndarray,
        rng: np.random.Generator,
    ) -> np.ndarray:
        """Move the `units` whose rows share a cell, in `cells` and `switches`. Gives new counts."""
        members, words = units.members, self._words
        cell, highest = (
            extreme.reduceat(cells[members.indices], members.indptr[:-1])
            for extreme in (np.minimum, np.maximum)
        )
        moving = cell == highest
        log_weight = (members @ rest.reshape(len(rest), -1))[moving].reshape(-1, *rest.shape[1:])
        given = _Pass(
            np.int32(len(log_weight)),
            pad(units.start[:-1][moving], self._rows),
            pad(units.start[1:][moving], self._rows),
            units.feature,
            pad(log_weight + _gumbel(log_weight.shape, rng), self._rows),
            np.float32(words.concentration),
            np.float32(words.concentration * words.features),
            np.float32(words.background_share),
        )
        rng.random(dtype=np.float32, out=self._uniform[: len(units.tokens)])
        before = pad(cell[moving], self._rows), pad(switches[units.tokens], self._tokens)
        with on_cpu(), jax.enable_x64(False):
            found = _offer_cells(given, *before, counts, self._uniform)
        new_cells, new_switches, counts = map(np.asarray, found)
        sizes = np.diff(members.indptr)
        rows = members.indices[moving.repeat(sizes)]
        cells[rows] = new_cells[: len(log_weight)].repeat(sizes[moving])
        switches[units.tokens] = new_switches[: len(units.tokens)]
        return counts
