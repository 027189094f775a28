"""Reading new sentences with a finished fit."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np
import pandas as pd

from compare_ppl.errors import InputError
from compare_ppl.files import Source, with_columns
from compare_ppl.inference.posterior import posterior_mean
from compare_ppl.language.names import name_key
from compare_ppl.language.vocabulary import Vocabulary
from compare_ppl.modelling.corpus import Corpus
from compare_ppl.modelling.cues import owner_rate
from compare_ppl.outcomes import FIRST_WINS, UNKNOWN
from compare_ppl.ranking.fitted import Fit, annotated
from compare_ppl.ranking.inputs import read_pairs
from compare_ppl.ranking.opinion_tables import clause_table
from compare_ppl.ranking.problem import encode
from compare_ppl.ranking.reading import sentence_corpus, vote_corpus
from compare_ppl.ranking.responsibility import responsibilities
from compare_ppl.ranking.review_evidence import ReviewEvidence
from compare_ppl.ranking.review_model import comparison_aspects
from compare_ppl.ranking.review_reading import open_reviews
from compare_ppl.readers.comparisons.direction import absorbed_habit, untrained_logit
from compare_ppl.readers.comparisons.passages import Passages
from compare_ppl.readers.comparisons.table import Comparisons, read_comparisons, report_unused
from compare_ppl.readers.encoder import Encoder


def _corpus(fit: Fit, table: Comparisons, encoder: Encoder | None) -> tuple[Corpus, np.ndarray]:
    """`table` under the fit's aspects and features, and the corpus row of each of its rows."""
    problem, reader = fit.problem, fit.problem.reader
    keys = [name_key(name) for name in problem.aspects]
    known = [keys.index(k) if (k := name_key(n)) in keys else UNKNOWN for n in table.aspect_names]
    aspect = np.array([*known, UNKNOWN])[table.aspect]
    shared = comparison_aspects(table, problem.reviews, strict=False) if problem.reviews else None
    aspect = aspect if shared is None else shared.label
    if reader is None or table.spans is None:
        return vote_corpus(table, aspect, len(keys), problem.priors)
    passages = Passages(table.sentences, table.spans, Vocabulary(reader.words), reader.own_words)
    if problem.corpus.owner is None:
        table = replace(table, owner=np.zeros_like(table.owner))
    encoder = None if reader.encoder is None else encoder or Encoder(reader.encoder)
    reading = encode(encoder, passages, progress=False)
    logit = untrained_logit(passages, reading, table.owner, reader.weights)
    logit += reader.owner_base * table.owner
    logit -= absorbed_habit(problem.table, table, reader.weights)
    logit = reader.per_aspect(passages, logit + reader.direction.correction(passages, reading))
    topics = reader.topics.evidence(passages) if shared is None else shared.evidence
    rate, fitted = reader.owner_rate, problem.corpus.words
    if reader.style == "cues" and fitted is not None and fitted.owner is not None:
        meanings = posterior_mean(fit.posterior.draws)["words"]
        rate = float(owner_rate(fitted.adapted_logit(meanings), fitted.owner))
    fixed, words = reader.evidence(passages, logit, topics, table, problem.priors, rate)
    return sentence_corpus(table, aspect, fixed, words, problem.priors), np.arange(len(aspect))


def predict_opinions(reviews: ReviewEvidence, source: Source) -> pd.DataFrame:
    """The table of ``opinions.csv`` for new reviews."""
    if reviews.reader is None or reviews.opinions is None:
        raise InputError("This ranking read no opinions, so it cannot read new reviews.")
    table = open_reviews(source, {"stars_column": "", "date_column": ""}, ())
    opinions = reviews.reader.read(table.texts, table.products)
    about = pd.DataFrame({"review_row": table.frame.index, "product": table.products})
    own = opinions.take(~opinions.about_rival)
    return clause_table(own, table.texts, reviews.aspects, about).reset_index(drop=True)


def predict(
    fit: Fit, source: Source, columns: Mapping[str, str], encoder: Encoder | None
) -> pd.DataFrame:
    """See `Ranking.predict`."""
    if fit.problem.corpus.term("comparison") is None:
        raise InputError("This ranking saw no comparison, so it cannot read new ones.")
    frame, roles, *_ = read_pairs(source, columns)
    roles.pop("winner", None)
    table = read_comparisons(frame, roles, earliest=fit.preset == "paper")
    report_unused(table, need_one=False)
    aspects = fit.row_aspects
    responsibility = np.zeros((0, len(aspects), 2))
    unseen = np.zeros(len(frame), bool)
    if len(table.rows):
        corpus, row_of = _corpus(fit, table, encoder)
        numbers = np.array([fit.entity_numbers.get(name_key(n), UNKNOWN) for n in table.entities])
        # An unseen entity has the prior's mean.
        score = fit.posterior.draws["score"][:, :, numbers] * (numbers != UNKNOWN)[:, None]
        draws = fit.posterior.draws | {"score": score}
        responsibility = responsibilities(corpus.comparisons, draws, fit.posterior.stride)[row_of]
        unseen[table.rows] = (numbers[table.first] == UNKNOWN) | (numbers[table.second] == UNKNOWN)
    first_wins = np.minimum(responsibility[..., FIRST_WINS].sum(axis=1, dtype=float), 1)
    answers = annotated(table, aspects, first_wins, responsibility.sum(axis=2))
    return with_columns(answers, {"unseen_entity": unseen})
