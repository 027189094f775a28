"""The opinions of a fit as tables: every clause, and the counts of each side."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from compare_ppl.outcomes import UNKNOWN
from compare_ppl.readers.aspects.reader import GENERAL
from compare_ppl.readers.evidence import Evidence
from compare_ppl.readers.opinions.by_review import LIKELY
from compare_ppl.readers.opinions.result import Opinions
from compare_ppl.readers.points.reader import Points

_CLAUSES_AT_A_TIME = 100_000


def clause_table(
    opinions: Opinions,
    texts: list[str],
    aspects: list[str],
    points: Points,
    about: pd.DataFrame,
) -> pd.DataFrame:
    """A row for each clause and aspect, indexed by the clause's position in `opinions`.

    `about` has a row for each review, with the columns that lead.
    """
    chance = np.column_stack([opinions.p_aspect, opinions.p_general])
    listed = chance >= LIKELY
    listed[:, -1] = ~listed[:, :-1].any(axis=1)
    clause, aspect = np.nonzero(listed)
    table = about.iloc[opinions.review[clause]].set_axis(clause)
    later = [name for name in table if name not in ("review_row", "product")]
    table = table.assign(
        text=pd.array(opinions.texts(texts), "str").take(clause),
        aspect=pd.array([*aspects, GENERAL], "str").take(aspect),
        p_aspect=chance[clause, aspect].astype(float),
        p_praise=opinions.p_praise[clause].astype(float),
        p_opinion=opinions.p_opinion[clause].astype(float),
        point=points.named(opinions.point[clause]),
    )
    return table[[name for name in table if name not in later] + later]


def _about(evidence: Evidence) -> pd.DataFrame:
    reviews = evidence.reviews
    columns = {
        "review_row": reviews.frame.index,
        "product": pd.array([*evidence.entities, ""], "str").take(reviews.product),
        "stars": reviews.stars.astype(float),
        "date": pd.NaT if reviews.dates is None else reviews.dates,
    }
    return pd.DataFrame(columns | ({} if reviews.files is None else {"file": reviews.files}))


def own_clauses(evidence: Evidence, opinions: Opinions) -> np.ndarray:
    """Whether each clause is in a review that is kept, and is about that review's product."""
    return (evidence.reviews.product != UNKNOWN)[opinions.review] & ~opinions.about_rival


def opinion_pieces(evidence: Evidence) -> Iterator[pd.DataFrame]:
    """The table of ``opinions.csv``, in one or more pieces."""
    opinions = evidence.opinions
    own, about = np.flatnonzero(own_clauses(evidence, opinions)), _about(evidence)
    for start in range(0, max(len(own), 1), _CLAUSES_AT_A_TIME):
        piece = opinions.take(own[start : start + _CLAUSES_AT_A_TIME])
        yield clause_table(
            piece, evidence.reviews.texts, evidence.named_aspects, evidence.points, about
        )


def review_counts(evidence: Evidence, column: int) -> dict[str, np.ndarray]:
    """Each entity's reviews, and how many praise and fault it on one column of the scores."""
    kept, entities = evidence.reviews.product != UNKNOWN, len(evidence.entities)
    side = evidence.sides[:, column]
    counted = {"reviews": kept, "praise": side > 0, "complaints": side < 0}
    return {
        k: np.bincount(evidence.reviews.product[v], minlength=entities) for k, v in counted.items()
    }


def review_scores(evidence: Evidence) -> pd.DataFrame:
    """See `Ranking.review_scores`."""
    reviews = evidence.reviews
    signal = reviews.signal
    review, column = np.nonzero(~np.isnan(signal))
    precision = np.column_stack([np.ones(len(reviews)), reviews.precision])[review, column]
    table = _about(evidence).iloc[review].reset_index(drop=True)
    return table.assign(
        aspect=pd.array(evidence.aspects, "str").take(column),
        score=signal[review, column].astype(float),
        weight=precision * reviews.weight[review],
    )
