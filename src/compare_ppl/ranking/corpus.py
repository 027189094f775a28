"""From `Evidence` to the `Corpus` that an engine fits."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np
from scipy import sparse

from compare_ppl import limits
from compare_ppl.arrays import log_outcomes, normalise
from compare_ppl.comparegem.words import WordModel
from compare_ppl.modelling.comparisons import ComparisonTerm, Wording, label_mask
from compare_ppl.modelling.corpus import Corpus
from compare_ppl.modelling.cues import CueModel
from compare_ppl.modelling.priors import Priors
from compare_ppl.modelling.reviews import review_corpus
from compare_ppl.modelling.votes import vote_term
from compare_ppl.outcomes import FIRST_WINS, SECOND_WINS, UNKNOWN, has_winner
from compare_ppl.ranking.engines import FirstReading
from compare_ppl.ranking.request import Request
from compare_ppl.readers.comparisons.features import is_unsure
from compare_ppl.readers.comparisons.reader import ComparisonReader
from compare_ppl.readers.comparisons.table import TIE, Comparisons
from compare_ppl.readers.evidence import Evidence

# How far a corpus may move a word's meaning, in log odds.
_SURE_SCALE, _UNSURE_SCALE = 0.3, 1.5


class Prepared(NamedTuple):
    """A corpus, the row in it of each usable comparison, and where the comparisons' fit begins."""

    corpus: Corpus
    row_of: np.ndarray
    start: FirstReading | None


def vote_wins(table: Comparisons) -> np.ndarray:
    """One vote of each usable row, ``[row, outcome]``. A tie is half a win each way."""
    outcome = table.outcome[:, None]
    return ((outcome == [FIRST_WINS, SECOND_WINS]) + (outcome == TIE) / 2).astype(np.float32)


def _wording(
    table: Comparisons, reader: ComparisonReader, priors: Priors, rate: float | None
) -> tuple[np.ndarray, Wording]:
    """The fixed log evidence, and the source whose parameters the model infers.

    The wording of a tie says nothing of the outcome.
    """
    assert table.reading is not None
    decisive = (table.outcome != TIE).astype(np.float32)
    logit, topics = table.reading.logit * decisive[:, None], table.reading.topics
    counts = table.reading.features
    if not decisive.all():
        counts = sparse.diags_array(decisive) @ counts
    fixed = np.zeros((*topics.shape, 2), np.float32)
    if reader.style != "paper":
        fixed += topics[:, :, None]
    owner = None
    if (side := table.owner * decisive).any():
        owner = (side[:, None] * (normalise(topics) + 1e-9)).astype(np.float32)
    adapts = reader.style == "cues" and len(reader.features) > 0 and rate is None
    if owner is not None and not adapts:
        fixed -= log_outcomes(np.sign(owner) * (reader.owner_rate if rate is None else rate))
    if reader.style == "cues":
        scale = np.where(is_unsure(reader.features.codes), _UNSURE_SCALE, _SURE_SCALE)
        cues = counts @ sparse.diags_array(scale.astype(np.float32))
        return fixed, CueModel(cues, logit, owner if adapts else None)
    if reader.style == "conjugate":
        fixed += log_outcomes(logit)
    return fixed, WordModel.of(counts, priors.word_concentration, priors.background_share)


def comparison_term(
    table: Comparisons,
    reader: ComparisonReader | None,
    priors: Priors,
    owner_rate: float | None = None,
) -> tuple[ComparisonTerm, np.ndarray]:
    """The term, and the row of it that holds each usable row. Votes on one pair share a row.

    Labels are a mask on the evidence. New sentences take the fit's `owner_rate`.
    """
    aspects, rows = len(table.aspect_names), len(table.rows)
    if reader is None or table.reading is None:
        times = np.ones(rows) if table.counts is None else table.counts
        wins = vote_wins(table)
        return vote_term(table.first, table.second, table.aspect, wins, times, aspects, priors)
    tie, (fixed, words) = table.outcome == TIE, _wording(table, reader, priors, owner_rate)
    if not words.features and (readings := words.fixed_readings()):
        fixed = fixed + log_outcomes(readings[0])
    term = ComparisonTerm.of(
        table.first,
        table.second,
        fixed + label_mask(table.aspect, np.where(tie, UNKNOWN, table.outcome), aspects),
        priors=priors,
        words=words,
        tally=np.repeat(tie[:, None] / 2, 2, axis=1),
        owner=table.owner,
        weight=table.weight,
    )
    return term, np.arange(rows)


def first_reading(
    term: ComparisonTerm, reader: ComparisonReader | None, guess: np.ndarray
) -> FirstReading:
    """`guess`, with the rows that rest mostly on comparing words of known meaning."""
    trusted = np.ones(term.rows, bool)
    if reader is not None and isinstance(term.words, CueModel):
        unsure, cues = is_unsure(reader.features.codes), abs(term.words.cues)
        trusted = cues @ unsure <= cues @ ~unsure
    return FirstReading(guess, trusted)


def _guess(term: ComparisonTerm, table: Comparisons, is_paper: bool, seed: int) -> np.ndarray:
    """A first responsibility for each row.

    The paper's model is the same when two aspects swap, or "better" and "worse" do. Where no label
    breaks those ties, the topics and the lexicon do, as a starting point only.
    """
    if (reading := table.reading) is None:
        return normalise(term.evidence)
    hint = np.random.default_rng(seed).normal(0, 0.01, term.evidence.shape).astype(np.float32)
    if is_paper and np.isin(range(term.aspects), table.aspect, invert=True).any():
        hint += reading.topics[:, :, None]
    if is_paper and not has_winner(table.outcome).any():
        hint += log_outcomes(reading.logit)
    return normalise(term.evidence + hint)


def corpus_of(evidence: Evidence, request: Request) -> Prepared:
    """All the `evidence` on one set of scores."""
    priors, style = request.priors, request.style
    table, reader, reviews = evidence.comparisons, evidence.comparison_reader, evidence.reviews
    term, row_of, start = None, np.zeros(0, int), None
    if len(table.rows):
        term, row_of = comparison_term(table, reader, priors)
        guess = _guess(term, table, style == "paper", request.seed)
        if style != "cues" and (term.weight != 1).any():  # these sample each row's aspect
            times = np.ceil(term.weight).astype(np.int64)
            limits.check_memory(2000 * times.sum() * term.aspects, "A row for each count")
            rows = np.arange(term.rows).repeat(times)
            term = replace(term.take(rows), weight=np.ones(len(rows), np.float32))
            row_of, guess = (np.cumsum(times) - times)[row_of], guess[rows]
        start = first_reading(term, reader, guess)
        if not reviews:
            return Prepared(Corpus.of(term, len(evidence.entities), priors), row_of, start)
    corpus = review_corpus(reviews, len(evidence.entities), term, priors, request.given_priors)
    return Prepared(corpus, row_of, start)
