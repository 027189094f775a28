"""How well two random halves of one file agree.

A refit for each half would be slow, so each is scored by a quick stand-in for the model: reviews by
the mean of their own readings, and comparisons by least squares. Half the data says less than all
of it, so the figures err on the side of caution.
"""

from collections.abc import Iterator

import numpy as np
from scipy import sparse

from compare_ppl.inference.linear import solve
from compare_ppl.ranking.fitted import Fit
from compare_ppl.readers.evidence import Evidence
from compare_ppl.readers.guidance import OVERALL
from compare_ppl.summaries.figures import Figures

_MOST_SPLITS, _ROWS_IN_ALL_SPLITS = 20, 1_000_000
_MOST_PAIRS = 20_000
_PRIOR_ROWS = 3.0  # average rows added to every entity's own

type Pairs = tuple[np.ndarray, np.ndarray]


def some_pairs(members: np.ndarray, rng: np.random.Generator) -> Pairs:
    """Every pair of the `members`, or a sample where those are too many."""
    if len(members) ** 2 <= 2 * _MOST_PAIRS:
        one, other = np.triu_indices(len(members), 1)
    else:
        one, other = rng.integers(len(members), size=(2, _MOST_PAIRS))
    return members[one[one != other]], members[other[one != other]]


def same_order(scores: np.ndarray, others: np.ndarray, pairs: Pairs) -> np.ndarray:
    """1 for each pair that both put in one order, 0 if not, 0.5 for a tie, NaN if unscored."""
    one, other = pairs
    signs = (np.sign(np.round(each[one] - each[other], 6)) for each in (scores, others))
    return (1 + next(signs) * next(signs)) / 2


def _splits(rows: int) -> range:
    return range(int(np.clip(_ROWS_IN_ALL_SPLITS // max(rows, 1), 1, _MOST_SPLITS)))


def _halves_of_reviews(fit: Fit, rng: np.random.Generator) -> Iterator[list[np.ndarray]]:
    """For each split, every scale's scores ``[half, entity]``, of the time that is ranked."""
    evidence, weight = Figures(fit).evidence, fit.reviews.weight
    rows, entities = np.flatnonzero(evidence.reviews.counted), len(evidence.entities)
    columns = [
        (weight[rows] * np.nan_to_num(each), weight[rows] * ~np.isnan(each))
        for each in evidence.reviews.signal[rows].T
    ]
    for _ in _splits(len(rows)):
        cell, scores = (
            evidence.reviews.product[rows] + entities * rng.integers(2, size=len(rows)),
            [],
        )
        for values, known in columns:
            total, count = (np.bincount(cell, each, 2 * entities) for each in (values, known))
            scores.append(np.where(count, total / (count + _PRIOR_ROWS), np.nan).reshape(2, -1))
        yield scores


def _least_squares(pairs: Pairs, lead: np.ndarray, times: np.ndarray, entities: int) -> np.ndarray:
    """The scores whose differences best match each comparison's `lead`, from -1 to 1."""
    first, second = pairs
    met = sparse.csr_array((times.astype(float), pairs), shape=(entities, entities))
    count = np.bincount(first, times, entities) + np.bincount(second, times, entities)
    wins = np.bincount(first, times * lead, entities) - np.bincount(second, times * lead, entities)
    matrix = (sparse.diags_array(count + _PRIOR_ROWS) - met - met.T).tocsr()
    return np.where(count, solve(matrix, wins[:, None], 1e-8)[:, 0] if wins.any() else 0, np.nan)


def _halves_of_comparisons(fit: Fit, rng: np.random.Generator) -> Iterator[list[np.ndarray]]:
    table, counts = fit.comparisons, fit.comparisons.counts
    times = fit.counted * (1 if counts is None else counts)
    lead, aspect = 2 * fit.first_wins - 1, fit.aspect_probability.argmax(axis=1)
    rows_of = [
        slice(None) if name == OVERALL else aspect == fit.evidence.aspects.index(name)
        for name in fit.scales
    ]
    for _ in _splits(len(times) + 5000 * len(rows_of)):
        half = rng.binomial(times.astype(int), 0.5)
        yield [
            np.stack(
                [
                    _least_squares(
                        (table.first[rows], table.second[rows]),
                        lead[rows],
                        part[rows],
                        len(table.entities),
                    )
                    for part in (half, times - half)
                ]
            )
            for rows in rows_of
        ]


def halves_agree(fit: Fit) -> dict[str, float | None]:
    """For each scale, the share of linked pairs that two halves put in one order.

    It is the mean over several splits, and None where no pair is in both halves.
    """
    rng = np.random.default_rng(0)
    pairs = []
    for scale in fit.scales.values():
        one, other = some_pairs(np.arange(len(scale.group)), rng)
        linked = scale.group[one] == scale.group[other]
        pairs.append((one[linked], other[linked]))
    reviews = fit.reviews
    splits = _halves_of_reviews(fit, rng) if reviews else _halves_of_comparisons(fit, rng)
    totals = np.zeros((len(pairs), 2))
    for scores in splits:
        for total, halves, among in zip(totals, scores, pairs, strict=True):
            agree = same_order(halves[0], halves[1], among)
            total += np.nansum(agree), np.count_nonzero(~np.isnan(agree))
    shares = (float(agree / count) if count else None for agree, count in totals)
    return dict(zip(fit.scales, shares, strict=True))


def halves_differ(evidence: Evidence) -> float | None:
    """How far apart two halves put the shares of praise and of complaint, at most, on average."""
    rng, sides = np.random.default_rng(0), evidence.sides[evidence.reviews.counted]
    said, half = np.column_stack([sides > 0, sides < 0]), len(sides) // 2
    if not half or not said.any():
        return None
    orders = (rng.permutation(len(said)) for _ in _splits(len(said)))
    gaps = [said[order[:half]].mean(axis=0) - said[order[half:]].mean(axis=0) for order in orders]
    return float(np.abs(gaps).max(axis=1).mean())
