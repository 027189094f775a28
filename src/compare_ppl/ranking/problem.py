"""Everything that an engine needs, built from a table and the user's options."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from compare_ppl import limits
from compare_ppl.arrays import log_outcomes, normalise
from compare_ppl.errors import InputError
from compare_ppl.files.columns import source_of
from compare_ppl.language.detection import warn_unless_english
from compare_ppl.language.names import name_key
from compare_ppl.language.vocabulary import Vocabulary
from compare_ppl.modelling.corpus import Corpus
from compare_ppl.modelling.cues import owner_rate
from compare_ppl.modelling.priors import Priors
from compare_ppl.outcomes import UNKNOWN, has_winner
from compare_ppl.progress import progress_bar
from compare_ppl.ranking.engines import FirstReading
from compare_ppl.ranking.reading import EXTRACTORS, Style, TextReader, sentence_corpus, vote_corpus
from compare_ppl.ranking.review_evidence import ReviewEvidence
from compare_ppl.readers.comparisons.aspects import Aspects, find_aspects
from compare_ppl.readers.comparisons.direction import (
    Direction,
    absorbed_habit,
    learn_direction,
    untrained_logit,
)
from compare_ppl.readers.comparisons.features import FeatureSet, is_unsure
from compare_ppl.readers.comparisons.passages import Passages
from compare_ppl.readers.comparisons.table import Comparisons
from compare_ppl.readers.encoder import Encoder, Reading
from compare_ppl.readers.guidance import Guidance

_MOST_FEATURES = {"cues": 3000, "conjugate": 50_000, "paper": 50_000}
_FEATURE_SAMPLE = 50_000


@dataclass(frozen=True)
class Problem:
    """A table as the model sees it.

    Attributes:
        aspect: each usable row's known aspect, or `UNKNOWN`.
        row_of: the corpus row of each usable row; votes share rows.
        reader: None for votes.
        counts: how many times each usable row was said, if the table tells.
        index: the index of the user's DataFrame, if its rows are those of `table.frame`.
        reviews: their stars and opinions, if any count. `aspects` then begins with "overall".
    """

    table: Comparisons
    aspects: list[str]
    aspect: np.ndarray
    priors: Priors
    corpus: Corpus
    row_of: np.ndarray
    reader: TextReader | None
    counts: np.ndarray | None = None
    index: pd.Index | None = None
    reviews: ReviewEvidence | None = None


@dataclass(frozen=True)
class Leftovers:
    """What building a `Problem` leaves over that only the fit needs.

    Attributes:
        discovered: how many of the last aspects were found in the text.
    """

    reading: FirstReading | None = None
    passages: Passages | None = None
    discovered: int = 0


def first_reading(corpus: Corpus, reader: TextReader | None, guess: np.ndarray) -> FirstReading:
    """`guess`, with the rows that rest mostly on comparing words of known meaning."""
    trusted = np.ones(corpus.rows, bool)
    if reader is not None and reader.style == "cues" and corpus.words is not None:
        unsure, cues = is_unsure(reader.features.codes), abs(corpus.words.cues)
        trusted = cues @ unsure <= cues @ ~unsure
    return FirstReading(guess, trusted)


def encode(encoder: Encoder | None, passages: Passages, progress: bool) -> Reading | None:
    """The encoder's reading of `passages`, if there is an encoder."""
    if encoder is None:
        return None
    limits.check_memory(len(passages) * 20_000, "Reading with an encoder")
    with progress_bar("encoding", len(passages), show=progress) as advance:
        return encoder.read(passages.sentences, *passages.mentions(), advance)


def _check_memory(table: Comparisons, guidance: Guidance, style: Style) -> None:
    """Refuse a job that is far too large. The factors are a rough guide to the peak."""
    count = guidance.count if isinstance(guidance.count, int) else 8 * (guidance.count == "auto")
    aspects = 1 if count == 1 else max(count, len(guidance.seeds), len(table.aspect_names), 1)
    characters = 0 if table.spans is None else table.frame[table.roles["sentence"]].str.len().sum()
    per_character = 6 if style == "cues" else 30 + 15 * aspects
    needed = len(table.rows) * (300 + 200 * aspects) + characters * per_character
    needed += len(table.entities) * aspects * 8000
    limits.check_memory(needed, f"Ranking {source_of(table.frame)} on {aspects} aspects")


def _aspect_words(guidance: Guidance, aspects: Aspects) -> list[dict[str, float]]:
    words: dict[str, dict[str, float]] = {name_key(name): {} for name in aspects.names}
    for name, polarities in guidance.aspect_words.items():
        if name_key(name) not in words:
            raise InputError(
                f"There are words for the aspect {name!r}, but the aspects are "
                f"{', '.join(aspects.names)}. Name the aspects with --aspects."
            )
        words[name_key(name)].update(polarities)
    return list(words.values())


def written_out(problem: Problem, work: Leftovers) -> tuple[Problem, Leftovers]:
    """The same, with a row that counts n times as n rows, for what samples each row's aspect."""
    corpus, times = problem.corpus, np.ceil(problem.corpus.weight).astype(np.int64)
    if (corpus.weight == 1).all() or work.reading is None:
        return problem, work
    limits.check_memory(2000 * times.sum() * corpus.aspects, "A row for each count")
    rows = np.arange(corpus.rows).repeat(times)
    term = replace(corpus.comparisons.take(rows), weight=np.ones(len(rows), np.float32))
    row_of, reading = (np.cumsum(times) - times)[problem.row_of], work.reading
    problem = replace(problem, corpus=replace(corpus, terms=(term,)), row_of=row_of)
    return problem, replace(work, reading=FirstReading(reading.guess[rows], reading.trusted[rows]))


def _votes(
    table: Comparisons, guidance: Guidance, priors: Priors, counts: np.ndarray | None
) -> tuple[Problem, Leftovers]:
    if (table.outcome == UNKNOWN).all():
        raise InputError(
            f"{source_of(table.frame)} has no sentences and no winners, so there is nothing to "
            "rank from. Fill in winner, or name the sentences with --sentence-column."
        )
    aspects = find_aspects(table, None, guidance)
    corpus, row_of = vote_corpus(table, aspects.label, len(aspects.names), priors, counts)
    problem = Problem(table, aspects.names, aspects.label, priors, corpus, row_of, None, counts)
    return problem, Leftovers(first_reading(corpus, None, normalise(corpus.evidence)))


def build_problem(
    table: Comparisons,
    guidance: Guidance,
    *,
    style: Style,
    priors: Priors,
    encoder: Encoder | None,
    seed: int,
    progress: bool,
    counts: np.ndarray | None = None,
    aspects: Aspects | None = None,
) -> tuple[Problem, Leftovers]:
    """Read the sentences, settle the `aspects` unless given, and learn from the labels."""
    _check_memory(table, guidance, style)
    if table.spans is None:
        return _votes(table, guidance, priors, counts)
    sentences = table.sentences
    warn_unless_english(sentences, source_of(table.frame))
    passages = Passages(sentences, table.spans, Vocabulary(), guidance.words)
    aspects = aspects or find_aspects(table, passages, guidance)
    aspect_words = _aspect_words(guidance, aspects)

    reading = encode(encoder, passages, progress)
    logit = untrained_logit(passages, reading, table.owner) - absorbed_habit(table, table)
    owner_base = float(owner_rate(logit, table.owner))
    logit, direction = logit + owner_base * table.owner, Direction.untrained()
    rng = np.random.default_rng(seed)
    if style == "cues":
        direction, logit = learn_direction(passages, reading, logit, table.outcome, rng)
    codes = passages.take(passages.sample(_FEATURE_SAMPLE)).entries(EXTRACTORS[style]).code
    reader = TextReader(
        style=style,
        words=passages.vocabulary.words,
        own_words=guidance.words,
        aspect_words=aspect_words,
        features=FeatureSet.frequent(codes, most=_MOST_FEATURES[style]),
        direction=direction,
        topics=aspects.words,
        owner_base=owner_base,
        owner_rate=float(owner_rate(logit, table.owner)),
        encoder=None if encoder is None else encoder.name,
    )
    logit = reader.per_aspect(passages, logit)
    fixed, words = reader.evidence(passages, logit, aspects.evidence, table, priors)
    corpus = sentence_corpus(table, aspects.label, fixed, words, priors, counts)
    rows = np.arange(corpus.rows)
    problem = Problem(table, aspects.names, aspects.label, priors, corpus, rows, reader, counts)

    # The paper's model is the same when two aspects swap, or "better" and "worse" do. Where no
    # label breaks those ties, the topics and the lexicon do, as a starting point only.
    hint = rng.normal(0, 0.01, corpus.evidence.shape).astype(np.float32)
    if style == "paper" and np.isin(range(corpus.aspects), aspects.label, invert=True).any():
        hint += aspects.evidence[:, :, None]
    if style == "paper" and not has_winner(table.outcome).any():
        hint += log_outcomes(logit)
    first = first_reading(corpus, reader, normalise(corpus.evidence + hint))
    return problem, Leftovers(first, passages, aspects.discovered)
