"""A fit, one comparison at a time: the model merges votes, and checks need them apart."""

from dataclasses import replace

import numpy as np

from compare_ppl.arrays import log_total
from compare_ppl.comparegem.corpus import Corpus
from compare_ppl.comparegem.evidence import CueModel, WordModel
from compare_ppl.comparegem.model import Latents, log_joint
from compare_ppl.outcomes import FIRST_WINS, SECOND_WINS, UNKNOWN
from compare_ppl.ranking.problem import Problem
from compare_ppl.readers.comparisons.table import TIE


def corpus_of(problem: Problem, rows: np.ndarray) -> Corpus:
    """A corpus with one row for each of the usable `rows`.

    The owners' rate is then taken over those rows, so they should be many and not hand-picked.
    """
    corpus, own = problem.corpus, problem.row_of[rows]
    words, tally = corpus.words, None if corpus.tally is None else corpus.tally[own]
    if isinstance(words, WordModel):
        words = replace(words, counts=words.counts[own])
    elif isinstance(words, CueModel):
        owner = None if words.owner is None else words.owner[own]
        words = replace(words, cues=words.cues[own], logit=words.logit[own], owner=owner)
    if problem.reader is None:
        outcome = problem.table.outcome[rows, None]
        tally = ((outcome == [FIRST_WINS, SECOND_WINS]) + (outcome == TIE) / 2).astype(np.float32)
    return replace(
        corpus,
        first=corpus.first[own],
        second=corpus.second[own],
        evidence=corpus.evidence[own],
        tally=tally,
        owner=None if corpus.owner is None else corpus.owner[own],
        words=words,
        present=corpus.present[own],
    )


def log_likelihood(problem: Problem, rows: np.ndarray, draws: list[Latents]) -> np.ndarray:
    """``[draw, row]``, with the unknown aspects and outcomes summed out.

    A known aspect is given, not predicted. Otherwise a fit that pools the aspects would have less
    to predict than one that keeps them, and would win for that alone.
    """
    corpus, aspect = corpus_of(problem, rows), problem.aspect[rows]
    # ArviZ refuses a row whose values tie, as they do for discrete scores and for a sentence that
    # says nothing. So ties are broken, by about the rounding error of the values.
    table = np.random.default_rng(0).uniform(-1e-6, 1e-6, (len(draws), len(rows)))
    for number, draw in enumerate(draws):
        table[number] += log_total(log_joint(corpus, draw))
        if draw.aspect_share is not None:
            table[number] -= np.where(aspect == UNKNOWN, 0, np.log(draw.aspect_share)[aspect])
    return table
