"""Evidence about a sentence's aspect from its content words, with labels, seed words or neither.

Each aspect has a distribution over words whose Dirichlet prior is centred on the corpus's own, so
a word counts only as far as it is seen to lean. A sentence's evidence leaves its own words out of
the counts. It is therefore a true prediction, which cannot confirm itself.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy import sparse

from compare_ppl.arrays import IMPOSSIBLE, normalise
from compare_ppl.outcomes import UNKNOWN

_PRIOR_COUNT = 2.0  # sentences' worth of belief that a word has no aspect
_SEED_COUNT = 40.0
_UNLABELLED_WEIGHT = 0.2
_MOST_DISCOVERED = 10
_CONTENDERS = 30


class Topics(NamedTuple):
    log_lift: np.ndarray  # [word, aspect]: log P(word | aspect) / P(word)
    evidence: np.ndarray  # [row, aspect], each row's own words left out


def fit_topics(
    counts: sparse.csr_array, label: np.ndarray, seeds: np.ndarray, *, explore: bool = False
) -> Topics:
    """Learn the aspects' words from `counts` ``[row, word]`` and `seeds` ``[word, aspect]``.

    Left to run, the rounds gather sentences by style. So they are few, unless the aspects are
    free to `explore` and the labels and seeds reach too few rows to define them.
    """
    aspects = seeds.shape[1]
    known = label != UNKNOWN
    mask = np.where(known[:, None] & (label[:, None] != np.arange(aspects)), IMPOSSIBLE, 0.0)
    weight = np.where(known | ~known.any(), 1.0, _UNLABELLED_WEIGHT)
    entries = counts.tocoo()
    own = entries.data * weight[entries.row]
    by_row = sparse.csr_array(
        (entries.data, np.arange(entries.nnz), counts.indptr), (len(label), entries.nnz)
    )
    totals = counts.T @ weight
    # A seed keeps its meaning however often the word occurs.
    seeded = seeds * (_SEED_COUNT + totals[:, None]) / np.maximum(seeds.sum(axis=1), 1)[:, None]
    mass = totals + seeded.sum(axis=1) + _PRIOR_COUNT
    length = counts.sum(axis=1) * weight

    share = np.bincount(label[known], minlength=aspects) + 1.0
    share /= share.sum()
    evidence = counts @ np.log((seeded / share + _PRIOR_COUNT) / mass[:, None])
    reached = np.mean(known | (counts @ seeds.sum(axis=1) >= 1))
    for _ in range(30 if explore and reached < 0.2 else 3):
        belief = normalise(evidence + np.log(share) + mask)
        share = (weight @ belief + 1) / (weight.sum() + aspects)
        word_share = (length @ belief + 1) / (length.sum() + aspects)
        seen = counts.T @ (weight[:, None] * belief) + seeded + _PRIOR_COUNT * word_share
        others = seen[entries.col] - own[:, None] * belief[entries.row]
        evidence = by_row @ np.log(others / (mass[entries.col] - own)[:, None] / word_share)
    log_lift = np.log(seen / mass[:, None] / word_share)
    return Topics(log_lift.astype(np.float32), evidence.astype(np.float32))


def discover_seeds(
    counts: sparse.csr_array,
    candidates: Sequence[Sequence[int]],
    taken: np.ndarray,
    wanted: int | None,
) -> list[list[int]]:
    """Choose groups of words to found new aspects: `wanted` of them, or as many as stand out.

    Of the `candidates`, the one most often and most purely the subject of a comparison, in rows not
    yet `taken`, founds an aspect. The candidates that keep its company join it.
    """
    if not candidates:
        return []
    sizes = [len(words) for words in candidates]
    places = (np.concatenate(candidates), np.repeat(np.arange(len(sizes)), sizes))
    member = sparse.csr_array((np.ones(sum(sizes)), places), (counts.shape[1], len(sizes)))
    salience = (counts @ member).minimum(1).power(2).tocsc()
    occurs = salience.sign()
    frequency = occurs.sum(axis=0)
    focus = np.sqrt(salience.sum(axis=0) / np.maximum(frequency, 1))
    least = max(4.0, 0.012 * len(taken)) if wanted is None else 1e-9
    taken, free = taken.copy(), np.ones(len(sizes), bool)

    def company(founder: int) -> np.ndarray:
        joined = np.arange(len(sizes)) == founder
        for _ in range(2):
            rows = occurs @ joined > 0
            together, expected = occurs.T @ rows, frequency * rows.mean()
            close = (together >= 0.35 * frequency) & (together - expected > 5 * np.sqrt(expected))
            joined |= free & close & (together >= 4)
        return joined

    groups: list[list[int]] = []
    while len(groups) < (wanted or _MOST_DISCOVERED) and free.any():
        fresh = (occurs.T @ ~taken) / np.maximum(frequency, 1)
        strength = free * (salience.T @ ~taken) * fresh * focus
        contenders = np.argsort(-strength, kind="stable")[: min(_CONTENDERS, free.sum())]
        founder = max(contenders, key=lambda one: strength[company(one)].sum())
        joined = company(founder)
        if strength[joined].sum() < least:
            break
        members = np.flatnonzero(joined)
        order = members[np.argsort(-strength[members], kind="stable")]
        groups.append([word for member in order for word in candidates[member]])
        free &= ~joined
        taken |= salience @ joined >= 1
    return groups
