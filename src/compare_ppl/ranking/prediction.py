"""Reading new sentences with a finished fit."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np
import pandas as pd

from compare_ppl.errors import InputError
from compare_ppl.files import Source, with_columns
from compare_ppl.inference.posterior import posterior_mean
from compare_ppl.language.names import name_key
from compare_ppl.modelling.comparisons import ComparisonTerm
from compare_ppl.modelling.cues import CueModel
from compare_ppl.outcomes import FIRST_WINS, UNKNOWN, owner_rate
from compare_ppl.ranking.corpus import comparison_term
from compare_ppl.ranking.engines import responsibilities
from compare_ppl.ranking.fitted import Fit, annotated
from compare_ppl.ranking.inputs import read_pairs
from compare_ppl.ranking.opinion_tables import clause_table
from compare_ppl.ranking.review_reading import open_reviews
from compare_ppl.readers.comparisons.aspects import numbered
from compare_ppl.readers.comparisons.table import Comparisons, read_comparisons, report_unused
from compare_ppl.readers.encoder import Encoder
from compare_ppl.readers.evidence import Evidence


def _term(
    fit: Fit, table: Comparisons, encoder: Encoder | None
) -> tuple[ComparisonTerm, np.ndarray]:
    """`table` under the fit's aspects and features, and the term's row of each of its rows."""
    evidence, reader, fitted = fit.evidence, fit.evidence.comparison_reader, fit.corpus.comparisons
    aspect = numbered(table.aspect_names, evidence.aspects)[table.aspect]
    table = replace(table, aspect_names=evidence.aspects, aspect=aspect)
    if reader is None or table.spans is None:
        return comparison_term(table, None, fit.priors)
    if fitted.owner is None:
        table = replace(table, owner=np.zeros_like(table.owner))
    table = replace(table, reading=reader.read(table, fit.comparisons, encoder))
    rate = reader.owner_rate
    if isinstance(fitted.words, CueModel) and fitted.words.owner is not None:
        meanings = posterior_mean(fit.posterior.draws)["words"]
        rate = float(owner_rate(fitted.words.adapted_logit(meanings), fitted.words.owner))
    return comparison_term(table, reader, fit.priors, rate)


def predict_opinions(evidence: Evidence, source: Source) -> pd.DataFrame:
    """The table of ``opinions.csv`` for new reviews."""
    if evidence.opinion_reader is None or not evidence.has_opinions:
        raise InputError("This ranking read no opinions, so it cannot read new reviews.")
    table = open_reviews(source, {"stars_column": "", "date_column": ""}, ())
    opinions = evidence.opinion_reader.read(table.texts, table.products)
    about = pd.DataFrame({"review_row": table.frame.index, "product": table.products})
    own = opinions.take(~opinions.about_rival)
    found = clause_table(own, table.texts, evidence.named_aspects, evidence.points, about)
    return found.reset_index(drop=True)


def predict(
    fit: Fit, source: Source, columns: Mapping[str, str], encoder: Encoder | None
) -> pd.DataFrame:
    """See `Ranking.predict`."""
    if fit.corpus.term("comparison") is None:
        raise InputError("This ranking saw no comparison, so it cannot read new ones.")
    frame, roles, *_ = read_pairs(source, columns)
    roles.pop("winner", None)
    table = read_comparisons(frame, roles, earliest=fit.preset == "paper")
    report_unused(table, need_one=False)
    aspects = fit.row_aspects
    responsibility = np.zeros((0, len(aspects), 2))
    unseen = np.zeros(len(frame), bool)
    if len(table.rows):
        term, row_of = _term(fit, table, encoder)
        numbers = np.array([fit.entity_numbers.get(name_key(n), UNKNOWN) for n in table.entities])
        # An unseen entity has the prior's mean.
        score = fit.posterior.draws["score"][:, :, numbers] * (numbers != UNKNOWN)[:, None]
        draws = fit.posterior.draws | {"score": score}
        responsibility = responsibilities(term, draws, fit.posterior.stride)[row_of]
        unseen[table.rows] = (numbers[table.first] == UNKNOWN) | (numbers[table.second] == UNKNOWN)
    first_wins = np.minimum(responsibility[..., FIRST_WINS].sum(axis=1, dtype=float), 1)
    answers = annotated(table, aspects, first_wins, responsibility.sum(axis=2))
    return with_columns(answers, {"unseen_entity": unseen})
