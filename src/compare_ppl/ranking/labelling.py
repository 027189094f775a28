"""Choosing the sentences whose labels would most reduce the ranking's uncertainty."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from compare_ppl.errors import InputError
from compare_ppl.outcomes import UNKNOWN
from compare_ppl.ranking.fitted import Fit
from compare_ppl.ranking.label_sheets import label_keys
from compare_ppl.ranking.opinion_tables import own_clauses
from compare_ppl.readers.aspects.reader import GENERAL
from compare_ppl.readers.audit.sheets import random_sheet
from compare_ppl.readers.comparisons.table import ROLES
from compare_ppl.readers.evidence import Evidence
from compare_ppl.readers.opinions.result import Opinions

_LEAST_SHARE = 0.2  # of a sheet, for comparisons
_SHORTLIST = 20  # candidates weighed for each sentence asked for


def most_informative(fit: Fit, count: int) -> np.ndarray:
    """Positions among the usable rows, best first.

    A label moves the two scores by (outcome - p) times the variance v of their difference, so
    it takes p (1 - p) v of uncertainty away in expectation. After each choice the two entities'
    variances shrink, which spreads the choices over the comparison graph.
    """
    table = fit.comparisons
    score = fit.posterior.draws["score"]
    spread = (score - score.mean(axis=2, keepdims=True)).var(axis=(0, 1))
    aspect = fit.aspect_probability.argmax(axis=1)
    doubt = fit.first_wins * (1 - fit.first_wins)

    def gain(rows: np.ndarray) -> np.ndarray:
        variance = (
            spread[table.first[rows], aspect[rows]] + spread[table.second[rows], aspect[rows]]
        )
        return doubt[rows] * variance / (1 + variance / 4)

    rows = np.flatnonzero(table.outcome == UNKNOWN)
    rows = rows[np.argsort(-gain(rows), kind="stable")[: _SHORTLIST * count]]
    # One label answers for every copy of a sentence.
    keys = label_keys(table.frame.iloc[table.rows[rows]], table.roles, "clause" in table.frame)
    rows = rows[~pd.Series(keys, dtype=object).duplicated().to_numpy()]
    chosen = []
    for _ in range(min(count, len(rows))):
        best = int(gain(rows).argmax())
        row, rows = rows[best], np.delete(rows, best)
        sides = ([table.first[row], table.second[row]], aspect[row])
        spread[sides] = 1 / (1 / spread[sides] + doubt[row])
        chosen.append(row)
    return np.array(chosen, int)


def worth_labelling(
    opinions: Opinions, reviews: Sequence[str], aspects: Sequence[str], count: int
) -> pd.DataFrame:
    """The `count` clauses whose labels would teach most, as a sheet to fill in.

    They judge, but their side or their aspect is in doubt. The aspects take turns, and a text
    comes once. The index is each clause's position in `opinions`.
    """
    chances = np.column_stack([opinions.p_aspect, opinions.p_general])
    likeliest = chances.argmax(axis=1)
    side_doubt = 4 * opinions.p_praise * (1 - opinions.p_praise)
    aspect_doubt = (4 * chances * (1 - chances)).max(axis=1)
    worth = np.sqrt(opinions.p_opinion) * (side_doubt + aspect_doubt + 0.01)
    rows = np.flatnonzero(~opinions.is_labelled & ~opinions.about_rival)
    rows = rows[np.argsort(-worth[rows], kind="stable")[: _SHORTLIST * count]]
    sheet = pd.DataFrame({"text": opinions.texts(reviews, rows), "aspect": "", "opinion": ""}, rows)
    sheet["predicted_aspect"] = np.array([*aspects, GENERAL])[likeliest[rows]]
    sheet["p_praise"] = opinions.p_praise[rows]
    sheet = sheet[~sheet["text"].str.lower().duplicated()]
    turn = sheet.groupby("predicted_aspect").cumcount().to_numpy()
    return sheet.iloc[np.argsort(turn, kind="stable")[:count]]


def with_opinions(fit: Fit, count: int) -> pd.DataFrame:
    """One sheet of comparisons and clauses, in about their proportions but with some of each."""
    evidence = fit.evidence
    opinions = evidence.opinions.take(own_clauses(evidence, evidence.opinions))
    clauses = worth_labelling(opinions, evidence.reviews.texts, evidence.named_aspects, count)
    owners = evidence.reviews.product[opinions.review[clauses.index]]
    clauses = clauses.rename(columns={"text": "sentence"}).assign(
        first=[evidence.entities[number] for number in owners], second="", winner=""
    )
    compared = pd.DataFrame(columns=list(ROLES))
    if rows := len(fit.comparisons.rows):
        share = max(rows / (rows + opinions.p_opinion.sum()), _LEAST_SHARE)
        compared = to_label(fit, max(round(share * count), count - len(clauses), 1))
    sheet = pd.concat([compared, clauses[: count - len(compared)]], ignore_index=True)
    chances = [name for name in sheet if name.startswith("p_")]
    sheet = sheet.fillna({name: "" for name in sheet if name not in chances})
    leading = [*ROLES, "opinion"]
    return sheet[[*leading, *(name for name in sheet if name not in leading)]]


def to_audit(evidence: Evidence, count: int, seed: int) -> pd.DataFrame:
    """See `Ranking.to_audit`."""
    if not evidence.has_opinions:
        raise InputError("An audit checks the opinions in reviews, and none are read here.")
    reviews, rows = evidence.reviews, np.flatnonzero(evidence.readable[:, 0])
    texts = [reviews.texts[row] for row in rows]
    products = [evidence.entities[number] for number in reviews.product[rows]]
    return random_sheet(texts, products, evidence.named_aspects, count, seed)


def to_label(fit: Fit, count: int) -> pd.DataFrame:
    """See `Ranking.to_label`."""
    if fit.evidence.comparison_reader is None:
        what = "Stars" if fit.reviews else "Votes"
        raise InputError(f"{what} have no sentences to label.")
    table = fit.comparisons
    rows = fit.sentences.iloc[table.rows[most_informative(fit, count)]]
    given = table.frame.iloc[rows.index]
    sheet = pd.DataFrame(dict.fromkeys(ROLES, ""), rows.index)
    for role, column in table.roles.items():
        sheet[role] = given[column].to_numpy()
    return sheet.join(rows[["p_first", "predicted_aspect"]])
