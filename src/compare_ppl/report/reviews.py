"""Reviews as the page holds them: whole, for the view of the reviews, and as quotes."""

from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from compare_ppl.language.cleaning import clean
from compare_ppl.outcomes import UNKNOWN
from compare_ppl.readers.evidence import Evidence, Reviews
from compare_ppl.readers.opinions.by_review import LIKELY
from compare_ppl.summaries.figures import Figures
from compare_ppl.summaries.happenings import segment_names
from compare_ppl.summaries.masking import masked
from compare_ppl.wording import shorten

MOST_REVIEWS = 50_000
_LONGEST_QUOTE = 300


class Quote(NamedTuple):
    """A clause, and the review that it is from. What the file lacks is ""."""

    text: str
    stars: str
    date: str
    row: str


def row_labels(reviews: Reviews, rows: np.ndarray) -> list[str]:
    """Where a user would look for the reviews at these positions, such as "12 of june.csv"."""
    labels = list(map(str, reviews.frame.index[rows].tolist()))
    if (files := reviews.files) is None:
        return labels
    return [f"{label} of {shorten(files[row])}" for label, row in zip(labels, rows, strict=True)]


def origins(reviews: Reviews, rows: np.ndarray) -> list[list[str]]:
    """The stars, the dates and the `row_labels` of the reviews at these positions."""
    stars = ["" if value != value else f"{value:g}" for value in reviews.stars[rows].tolist()]
    days = [""] * len(rows) if reviews.dates is None else reviews.dates[rows].astype(str).tolist()
    return [stars, [day.replace("NaT", "") for day in days], row_labels(reviews, rows)]


class Quoter:
    """Turns clauses into `Quote`s, and keeps the positions of the `reviews` that it has quoted."""

    def __init__(self, evidence: Evidence) -> None:
        self.evidence, self.reviews = evidence, dict[int, str]()

    def __call__(self, clauses: list[int]) -> list[Quote]:
        opinions, reviews, texts = self.evidence.opinions, self.evidence.reviews, []
        for clause in clauses:
            row, start, end = (
                int(a[clause]) for a in (opinions.review, opinions.start, opinions.end)
            )
            if row not in self.reviews:  # masked whole, since a clause may end within a number
                self.reviews[row] = masked(clean(reviews.texts[row]))
            texts.append(shorten(" ".join(self.reviews[row][start:end].split()), _LONGEST_QUOTE))
        return list(map(Quote, texts, *origins(reviews, opinions.review[clauses])))


def held_reviews(reviews: Reviews, quoted: list[int], tiers: list[np.ndarray]) -> np.ndarray:
    """The positions of all the reviews, or else of `MOST_REVIEWS`.

    A sample has the `quoted` reviews, and is filled from each tier of products in turn. Within a
    tier every product gives equally many, drawn at random. The first tier fills half at most.
    """
    rows = np.flatnonzero(reviews.product != UNKNOWN)
    if len(rows) <= MOST_REVIEWS:
        return rows
    rows = np.random.default_rng(0).permutation(rows)
    product = reviews.product[rows]
    turn = pd.Series(product).groupby(product).cumcount().to_numpy()
    within = [np.isin(product, entities) for entities in tiers]
    within[0] &= turn < MOST_REVIEWS // 2
    tier = np.select([np.isin(rows, quoted), *within], range(1 + len(tiers)), 1 + len(tiers))
    return np.sort(rows[np.lexsort((turn, tier))[:MOST_REVIEWS]])


def _marks(evidence: Evidence, rows: np.ndarray) -> dict[str, Any]:
    """The clauses of the reviews at `rows` that judge the product, or make a point."""
    opinions = evidence.opinions
    judges = (opinions.p_opinion >= LIKELY) | (opinions.point != UNKNOWN)
    opinions = opinions.take(np.flatnonzero(judges & np.isin(opinions.review, rows)))
    follows = np.diff(opinions.review, prepend=UNKNOWN) == 0
    return {
        "clauses": np.bincount(np.searchsorted(rows, opinions.review), None, len(rows)).tolist(),
        "gap": (opinions.start - follows * np.roll(opinions.end, 1)).tolist(),
        "length": (opinions.end - opinions.start).tolist(),
        "praises": _digits(opinions.p_praise > 0.5),
        "about": [_digits(column >= LIKELY) for column in opinions.p_aspect.T],
        "point": np.where(opinions.about_rival, UNKNOWN, opinions.point).tolist(),
    }


def _digits(values: np.ndarray) -> str:
    return (values.astype(np.uint8) + ord("0")).tobytes().decode()


def review_columns(figures: Figures, rows: np.ndarray) -> dict[str, Any]:
    """The reviews at `rows`, column by column, which compresses best.

    `sides` has a digit per review for each scale: 0 for a complaint, 1 for neither, 2 for praise.
    `marks` has each review's number of `clauses`, and then columns with an entry for each clause;
    its `gap` is from the end of the one before.
    """
    evidence, reviews = figures.fit.evidence, figures.fit.reviews
    product, entities = pd.factorize(reviews.product[rows])
    columns = {
        "names": [figures.names[entity] for entity in entities.tolist()],
        "product": product.tolist(),
        **dict(zip(("stars", "date", "row"), origins(reviews, rows), strict=True)),
        "text": [masked(clean(reviews.texts[row])) for row in rows.tolist()],
        "sides": [_digits(column + 1) for column in evidence.sides[rows].T],
        "marks": _marks(evidence, rows),
    }
    if figures.fit.segments is not None:
        columns["segment"] = segment_names(figures.fit)[rows].tolist()
    return columns
