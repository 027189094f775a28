"""The opinions of a fit as tables: every clause, the counts of each side, and quotes."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from compare_ppl.language.names import text_key
from compare_ppl.outcomes import UNKNOWN
from compare_ppl.ranking.review_evidence import ReviewEvidence
from compare_ppl.readers.aspects.reader import GENERAL
from compare_ppl.readers.opinions.result import Opinions
from compare_ppl.readers.voices import LIKELY

_CLAUSES_AT_A_TIME = 100_000
_SHORTLIST = 8
_MOST_OVERLAP = 0.6  # the share of words that two quotes may have in common


def clause_table(
    opinions: Opinions,
    texts: list[str],
    aspects: list[str],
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
    )
    return table[[name for name in table if name not in later] + later]


def _about(reviews: ReviewEvidence) -> pd.DataFrame:
    products = pd.array([*reviews.products, ""], "str").take(reviews.product)
    about = pd.DataFrame({"review_row": reviews.frame.index, "product": products})
    return about if reviews.files is None else about.assign(file=reviews.files)


def own_clauses(reviews: ReviewEvidence, opinions: Opinions) -> np.ndarray:
    """Whether each clause is in a review that is kept, and is about that review's product."""
    return (reviews.product != UNKNOWN)[opinions.review] & ~opinions.about_rival


def opinion_pieces(reviews: ReviewEvidence | None) -> Iterator[pd.DataFrame]:
    """The table of ``opinions.csv``, in one or more pieces."""
    if reviews is None or (opinions := reviews.opinions) is None:
        about = pd.DataFrame({"review_row": np.zeros(0, int), "product": pd.array([], "str")})
        yield clause_table(Opinions.unreadable(np.zeros(0, str), 0), [], [], about)
        return
    own, about = np.flatnonzero(own_clauses(reviews, opinions)), _about(reviews)
    for start in range(0, max(len(own), 1), _CLAUSES_AT_A_TIME):
        piece = opinions.take(own[start : start + _CLAUSES_AT_A_TIME])
        yield clause_table(piece, reviews.texts, reviews.aspects, about)


def review_counts(reviews: ReviewEvidence, column: int) -> dict[str, np.ndarray]:
    """Each entity's reviews, and how many praise and fault it on one column of the scores."""
    kept, entities = reviews.product != UNKNOWN, len(reviews.products)
    side = reviews.sides[:, column]
    counted = {"reviews": kept, "praise": side > 0, "complaints": side < 0}
    return {k: np.bincount(reviews.product[v], minlength=entities) for k, v in counted.items()}


def quote_worth(reviews: ReviewEvidence, opinions: Opinions, column: int) -> np.ndarray:
    """How well each clause would serve as a quote on a column: 0 if not at all, up to 1.

    It must be sure of its aspect and its side, and its review must take that side too.
    """
    about = opinions.p_aspect[:, column - 1] if column else 0.6 + 0.4 * opinions.p_general
    agrees = reviews.sides[opinions.review, column] == np.sign(opinions.p_praise - 0.5)
    usable = agrees & (about >= LIKELY) & (opinions.p_opinion >= LIKELY)
    return usable * own_clauses(reviews, opinions) * opinions.quotable * about


def unlike_each_other(texts: list[str], review: np.ndarray, count: int) -> list[int]:
    """The first `count` of `texts` that share neither a review nor most words with one before."""
    chosen: dict[int, set[str]] = {}
    for place, text in enumerate(texts):
        words = {word.strip(".,!?;:") for word in text_key(text).split()}
        is_new = all(
            review[other] != review[place]
            and len(words & theirs) <= _MOST_OVERLAP * len(words | theirs)
            for other, theirs in chosen.items()
        )
        if is_new and len(chosen) < count:
            chosen[place] = words
    return list(chosen)


def quotes(reviews: ReviewEvidence | None, entity: int, column: int, count: int) -> pd.DataFrame:
    """See `Ranking.quotes`."""
    names = ["opinion", "text", "review_row", "stars", "date", "p_praise"]
    if reviews is None or (opinions := reviews.opinions) is None:
        return pd.DataFrame(columns=names)
    opinions = opinions.take(reviews.product[opinions.review] == entity)
    worth, chosen = quote_worth(reviews, opinions, column), []
    for side in (opinions.p_praise > 0.5, opinions.p_praise < 0.5):
        best = np.flatnonzero(side & (worth > 0))
        best = best[np.argsort(-worth[best], kind="stable")[: _SHORTLIST * count]]
        texts = opinions.texts(reviews.texts, best)
        chosen.append(best[unlike_each_other(texts, opinions.review[best], count)])
    found = opinions.take(np.concatenate(chosen))
    columns = [
        np.where(found.p_praise > 0.5, "praise", "complaint"),
        found.texts(reviews.texts),
        reviews.frame.index[found.review],
        reviews.stars[found.review],
        pd.NaT if reviews.dates is None else reviews.dates[found.review],
        found.p_praise.astype(float),
    ]
    table = pd.DataFrame(dict(zip(names, columns, strict=True)))
    if reviews.files is None:
        return table
    return table.assign(file=[reviews.files[row] for row in found.review])
