"""Reviews that are not independent: one writer's, a burst, a template's, or several listings'."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Literal

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.ndimage import median_filter
from scipy.sparse.csgraph import connected_components

from compare_ppl.files.records import Record
from compare_ppl.outcomes import UNKNOWN
from compare_ppl.readers.copies import copy_groups
from compare_ppl.wording import listed, printable, shorten

_FEWEST = 10  # reviews in a batch that is named
_BUSY, _FEWEST_IN_A_DAY, _FEWEST_IN_A_BURST = 8, 4, 15  # the first is times the usual rate
_WEEK = 7
_NEARBY = 61  # of the file's dates, from which a product's usual rate is taken
_UNLIKE, _NEAREST = 3.0, 200  # standard errors, from that many reviews of the same time
_KEY, _FEWEST_WORDS, _SAME_WORDING = 24, 12, 0.65
_MARKS = ("", ". ", ", ", " t", " and ")
_SHARING = 0.25  # of a listing's reviews
_WORD = re.compile(r"[^\W\d]+")


@dataclass(frozen=True, eq=False)
class Batch(Record):
    """Some reviews that are one piece of evidence. Nothing is implied about their honesty.

    Attributes:
        why: "writer", "burst" and "template" are of one product, and count there as one review.
            "shared" reviews count for each of their listings, and once for what products share.
        rows: the reviews' positions.
    """

    kind = "batch"

    why: Literal["writer", "burst", "template", "shared"]
    rows: np.ndarray

    def in_words(self, names: Sequence[str], texts: Sequence[str], dates: np.ndarray | None) -> str:
        """A sentence, with examples. `names` has the product of each of its reviews."""
        products, size = sorted(set(names)), len(self.rows)
        if self.why == "shared":
            return (
                f"{len(products)} listings share their reviews ({listed(products, 5)}), in "
                f"{size:,} rows. They are one piece of evidence, not {len(products)}."
            )
        how = {"writer": "are by one writer", "template": "have nearly the same wording"}
        if dates is not None:
            days = dict.fromkeys(map(str, np.sort(dates[self.rows])[[0, -1]]))
            how["burst"] = (
                f"came in a burst, {'from' if len(days) > 1 else 'on'} {' to '.join(days)}"
            )
        said = sorted(filter(None, (printable(texts[row]) for row in self.rows)))
        examples = [f"“{shorten(text)}”" for text in dict.fromkeys(said[:1] + said[-1:])]
        return (
            f"{size:,} reviews of {products[0]} {how[self.why]}, so together they count as one"
            f"{f'. For example: {listed(examples)}' if examples else ''}."
        )


def weigh(
    texts: Sequence[str],
    product: np.ndarray,
    reading: np.ndarray,
    dates: np.ndarray | None,
    writers: np.ndarray,
) -> tuple[np.ndarray, tuple[Batch, ...]]:
    """Each review's weight, and the batches, the largest first. `reading` is its verdict."""
    weight = np.ones(len(product), np.float32)
    if (product == UNKNOWN).all():
        return weight, ()
    rows = np.flatnonzero((writers != UNKNOWN) & (product != UNKNOWN))
    pair = pd.factorize(writers[rows].astype(int) * (product.max() + 1) + product[rows])[0]
    weight[rows] = 1 / np.bincount(pair)[pair]
    batches = [Batch("writer", rows[own]) for own in _large(pair, _FEWEST)]
    found = [Batch("template", rows) for rows in _templates(texts, product)]
    if dates is not None:
        found += [Batch("burst", rows) for rows in _bursts(product, reading, dates)]
    for batch in found:
        # A burst that one writer or one template makes up has been allowed for already.
        if (total := weight[batch.rows].sum()) > len(batch.rows) / 5:
            weight[batch.rows] /= total
            batches.append(batch)
    batches += [Batch("shared", rows) for rows in _shared(texts, product, dates)]
    return weight, tuple(sorted(batches, key=lambda batch: -len(batch.rows)))


def _large(group: np.ndarray, fewest: int) -> list[np.ndarray]:
    """The positions of each group that has `fewest` or more."""
    rows = np.flatnonzero(np.bincount(group)[group] >= fewest)
    return [rows[own] for own in pd.Series(rows).groupby(group[rows]).indices.values()]


def _bursts(product: np.ndarray, reading: np.ndarray, dates: np.ndarray) -> Iterator[np.ndarray]:
    """Runs of days with far more reviews than usual, which are unanimous or unlike the others.

    A product's launch is no burst. Time is counted in the file's own dates, so that those rounded
    to a month make none, nor does a lone date on which all products are busy ("a year ago").
    """
    rows = np.flatnonzero((product != UNKNOWN) & ~np.isnat(dates) & ~np.isnan(reading))
    days, day = np.unique(dates[rows].astype(int), return_inverse=True)
    is_lone = np.diff(days, append=np.inf) > _WEEK
    everyone, cell = np.bincount(day), pd.factorize(product[rows] * len(day) + day)[0]
    crowded = np.bincount(product[rows], np.bincount(cell)[cell] >= _FEWEST_IN_A_DAY)
    for own in _large(product[rows], _FEWEST_IN_A_BURST):
        if crowded[product[rows[own[0]]]] < _FEWEST_IN_A_BURST:
            continue
        count = np.bincount(day[own], minlength=len(everyone))
        first, stop = day[own].min(), day[own].max() + 1
        usual = is_lone * (everyone - count) * len(own) / max(len(rows) - len(own), 1) / 2
        nearby = median_filter(count[first:stop], _NEARBY, mode="mirror")
        usual[first:stop] = np.maximum(usual[first:stop], nearby)
        busy = np.flatnonzero(count >= np.maximum(_BUSY * usual, _FEWEST_IN_A_DAY))
        for run in np.split(busy, np.flatnonzero(np.diff(busy) > 2) + 1):
            if count[run].sum() < _FEWEST_IN_A_BURST or run[0] == first:
                continue
            inside = np.isin(day[own], run)
            others = own[~inside][np.abs(day[own[~inside]] - run.mean()).argsort(kind="stable")]
            burst, rest = reading[rows[own[inside]]], reading[rows[others[:_NEAREST]]]
            error = reading[rows].std() * np.sqrt(1 / len(burst) + 1 / len(rest))
            if abs(burst.mean() - rest.mean()) > _UNLIKE * error or burst.std() < rest.std() / 4:
                yield rows[own[inside]]


def _templates(texts: Sequence[str], product: np.ndarray) -> list[np.ndarray]:
    """Long reviews of one product in nearly the same words, which its rivals' reviews do not use.

    Only those are compared that start or end alike, or go on alike from the first of some mark.
    """
    long = np.fromiter(map(len, texts), int, len(texts)) > 4 * _FEWEST_WORDS
    rows, found, taken = np.flatnonzero(long & (product != UNKNOWN)), [], np.zeros(len(texts), bool)
    whose, chosen = product[rows], [texts[n] for n in rows.tolist()]
    reviews, tried = np.bincount(whose), set[bytes]()
    for mark in (None, *_MARKS):
        if mark is None:
            pieces = (text[-_KEY:] for text in chosen)
        else:
            pieces = (text[(at := max(text.find(mark), 0)) : at + _KEY] for text in chosen)
        key = pd.factorize(np.fromiter(map(hash, pieces), int, len(rows)))[0]
        uses = np.bincount(key)
        for own in _large(pd.factorize(key * len(reviews) + whose)[0], _FEWEST):
            ours, rivals = reviews[whose[own[0]]], uses[key[own[0]]] - len(own)
            if len(own) * (len(rows) - ours) >= 5 * rivals * ours and own.tobytes() not in tried:
                tried.add(own.tobytes())
                alike = _alike(texts, rows[own][~taken[rows[own]]])
                taken[alike] = True
                found += [alike] * bool(len(alike))
    # Where most of a file is formulaic, that is how its form or its source writes.
    return [] if len(found) > 2 and taken.sum() > len(rows) / 2 else found


def _alike(texts: Sequence[str], rows: np.ndarray) -> np.ndarray:
    """Those of `rows` that are made of the pairs of words that most of them have, if most are."""
    pairs = [set(pairwise(_WORD.findall(texts[row].lower()))) for row in rows]
    uses = Counter(pair for own in pairs for pair in own)
    core = {pair for pair, count in uses.items() if count > len(rows) / 2}
    fits = [len(own & core) >= max(_FEWEST_WORDS - 1, _SAME_WORDING * len(own)) for own in pairs]
    return rows[fits] if sum(fits) >= max(_FEWEST, len(rows) / 2) else rows[:0]


def _shared(
    texts: Sequence[str], product: np.ndarray, dates: np.ndarray | None
) -> Iterator[np.ndarray]:
    """For each set of listings that have many reviews in common, those reviews."""
    group = copy_groups(texts, np.zeros(len(texts)) if dates is None else dates.astype(int))
    rows = np.flatnonzero(product != UNKNOWN)
    rows = rows[np.bincount(group[rows])[group[rows]] > 1]
    reviews = np.bincount(product[product != UNKNOWN])
    has = sparse.csr_array(
        (np.ones(len(rows)), (product[rows], group[rows])), (len(reviews), len(texts))
    )
    both = sparse.triu(has @ has.T, 1).tocoo()
    larger = np.maximum(reviews[both.row], reviews[both.col])
    both.data *= both.data >= np.maximum(_FEWEST / 2, _SHARING * larger)
    for listings in _large(connected_components(both > 0, directed=False)[1], 2):
        own = rows[np.isin(product[rows], listings)]
        yield own[np.bincount(group[own])[group[own]] > 1]
