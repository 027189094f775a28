"""Reading comparative sentences into arrays, in the same way for a fit and for new sentences."""

from dataclasses import dataclass, replace
from typing import Any, Literal, Self

import numpy as np
from scipy import sparse

from compare_ppl import limits
from compare_ppl.errors import InputError, warn
from compare_ppl.files.columns import source_of
from compare_ppl.files.records import Record
from compare_ppl.language.detection import warn_unless_english
from compare_ppl.language.names import name_key
from compare_ppl.outcomes import UNKNOWN, owner_rate
from compare_ppl.progress import progress_bar
from compare_ppl.readers.comparisons.aspects import Aspects, AspectWords, aspects_of_table, numbered
from compare_ppl.readers.comparisons.direction import (
    Direction,
    absorbed_habit,
    learn_direction,
    untrained_logit,
)
from compare_ppl.readers.comparisons.features import (
    Extractor,
    FeatureSet,
    cue_words,
    positional_ngrams,
    positional_words,
)
from compare_ppl.readers.comparisons.passages import Passages
from compare_ppl.readers.comparisons.settings import ComparisonSettings
from compare_ppl.readers.comparisons.table import Comparisons
from compare_ppl.readers.comparisons.telling import FeatureUse
from compare_ppl.readers.copies import copy_groups
from compare_ppl.readers.encoder import Encoder, Reading
from compare_ppl.readers.guidance import Guidance
from compare_ppl.readers.workers import Workers

type Style = Literal["cues", "conjugate", "paper"]
"""The evidence: the default; the paper's word model with our features and lexicon; the paper's."""

EXTRACTORS: dict[Style, Extractor] = {
    "cues": cue_words,
    "conjugate": positional_ngrams,
    "paper": positional_words,
}

_MOST_FEATURES = {"cues": 3000, "conjugate": 50_000, "paper": 50_000}
_FEATURE_SAMPLE = 50_000
_ENCODED_BATCH = 100  # sentences for a cluster's worker: some seconds of work


@dataclass(frozen=True, eq=False)
class SentenceReading:
    """What the usable rows' sentences say, before any score is known.

    Attributes:
        logit: ``[row, aspect]``: the log odds that the earlier mention wins.
        topics: ``[row, aspect]``: log evidence of the aspect.
        features: ``[row, feature]``: counts of those whose meaning the model infers.
        discovered: how many of the last aspects were found in the text.
    """

    logit: np.ndarray
    topics: np.ndarray
    features: sparse.csr_array
    use: FeatureUse | None = None
    discovered: int = 0


@dataclass(frozen=True)
class ComparisonReader(Record):
    """All that a fit keeps in order to read more sentences.

    Attributes:
        words: the vocabulary that the feature codes refer to.
        aspect_words: the user's polarities for each aspect.
        features: those whose parameters the model infers.
        owner_base: the log odds added to the reading of an owner's sentence.
        owner_rate: the `owner_rate` of the fitted corpus, before its words were adapted.
        encoder: the name of the pretrained model, if one was used.
    """

    kind, version = "comparison_reader", 3

    style: Style
    words: list[str]
    own_words: dict[str, float]
    aspect_words: list[dict[str, float]]
    features: FeatureSet
    direction: Direction
    topics: AspectWords
    owner_base: float
    owner_rate: float
    encoder: str | None
    settings: ComparisonSettings

    @classmethod
    def from_state(cls, state: dict[str, Any], version: int) -> Self:
        if version == cls.version:
            return cls(**state)
        lexicon, first_mention, habit = state.pop("weights", (2.8, 0.2, 0.0))  # version 1 had none
        direction, topics = state["direction"], state["topics"]
        # Its last row was for a sentence with none of the `anchors`.
        log_lift = topics["log_lift"].copy()
        if not len(topics["anchors"]):
            log_lift = np.pad(log_lift, ((0, 1), (0, 0)))
        log_lift[topics["anchors"]] -= log_lift[-1]
        parts: dict[str, Any] = {
            "features": FeatureSet(state["features"]),
            "direction": Direction(direction.pop("features"), **direction),
            "topics": AspectWords(
                None, np.arange(log_lift.shape[1]), FeatureSet(topics["features"]), log_lift
            ),
            "settings": ComparisonSettings(lexicon, first_mention, habit),
        }
        return cls(**state | parts)

    def per_aspect(self, passages: Passages, logit: np.ndarray) -> np.ndarray:
        """A reading ``[sentence]`` as ``[sentence, aspect]``, under each aspect's own words."""
        table = np.repeat(logit[:, None].astype(np.float32), len(self.aspect_words), axis=1)
        if any(self.aspect_words):
            plain = passages.lean_with(self.own_words, self.settings)
            for aspect in np.flatnonzero(list(map(bool, self.aspect_words))):
                lean = passages.lean_with(self.own_words | self.aspect_words[aspect], self.settings)
                table[:, aspect] += self.settings.lexicon * (lean - plain)
        return table

    def read(
        self, table: Comparisons, fitted: Comparisons, encoder: Encoder | None
    ) -> SentenceReading:
        """Read a new `table`, which has the fit's aspects, as the `fitted` one was read."""
        assert table.spans is not None
        settings, words = self.settings, self.words
        if table.passages is None:
            passages = Passages.read(table.sentences, table.spans, self.own_words, settings, words)
        else:
            passages = table.passages.numbered_as(words)
        encoder = None if self.encoder is None else encoder or Encoder(self.encoder)
        encoded = _encode(encoder, table, Workers(), progress=False)
        logit = untrained_logit(passages, encoded, table.owner, settings)
        logit += self.owner_base * table.owner - absorbed_habit(fitted, table, settings.habit)
        return SentenceReading(
            self.per_aspect(passages, logit + self.direction.correction(passages, encoded)),
            self.topics.evidence(passages, settings),
            self.features.matrix(passages, EXTRACTORS[self.style]),
        )


def _encode(
    encoder: Encoder | None, table: Comparisons, workers: Workers, progress: bool
) -> Reading | None:
    """The reading of any `encoder`. The workers of a cluster each load it for themselves."""
    if encoder is None or not encoder.reads_comparisons:
        if encoder and table.review is None:
            warn(f"The encoder {encoder.name} is no NLI model, so it does not read comparisons.")
        return None
    limits.check_memory(len(table.rows) * 20_000, "Reading with an encoder")
    columns = table.sentences, *table.mentions()
    with progress_bar("encoding", len(table.rows), show=progress) as advance:
        if workers.client is None:
            return encoder.read(*columns, advance)
        order = np.argsort(list(map(len, columns[0])))  # sentences alike need little padding
        parts, rows = [], np.array_split(order, len(order) // _ENCODED_BATCH + 1)
        batches = (tuple([column[n] for n in own] for column in columns) for own in rows)
        for part in workers.map(encoder.read, batches):
            parts.append(part)
            advance(len(part.lean))
    return Reading(*(np.concatenate(part)[np.argsort(order)] for part in zip(*parts, strict=True)))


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


def _weights(table: Comparisons, topics: np.ndarray) -> np.ndarray | None:
    """Weights for comparisons that were found in reviews, so that no writer counts twice.

    What one review says of one pair on one aspect shares a weight of 1. So does a long sentence
    that is listed again and again.
    """
    if "first_mention" not in table.roles or "review_row" not in table.frame:
        return table.counts
    rows = table.frame.iloc[table.rows]
    sides = np.sort([table.first, table.second], axis=0)
    pair = sides[0].astype(np.int64) * len(table.entities) + sides[1]
    aspect = np.where(table.aspect == UNKNOWN, topics.argmax(axis=1), table.aspect)
    pair = pair * topics.shape[1] + aspect
    # A row that was added by hand has no review, and speaks for itself.
    writer = rows[[name for name in ("review_row", "owner", "file") if name in rows]].assign(
        pair=pair, own=np.where(rows["review_row"] == "", np.arange(len(rows)), -1)
    )
    said = writer.groupby(list(writer), sort=False)["pair"].transform("size").to_numpy()
    group = copy_groups(rows[table.roles["sentence"]].tolist(), pair)
    listed = np.bincount(group)[group]
    if copies := round(np.sum((1 - 1 / listed)[listed > said])):
        warn(
            f"{copies:,} comparison{'s are copies' if copies > 1 else ' is a copy'} of another, "
            "word for word. Each such sentence counts once."
        )
    weight = (1 if table.share is None else table.share) / np.maximum(said, listed)
    return weight if table.counts is None else weight * table.counts


def read_like(
    table: Comparisons, reader: ComparisonReader, aspects: list[str]
) -> tuple[Comparisons, ComparisonReader]:
    """What `learn_comparisons` gives, from an earlier fit's `reader` and its `aspects`."""
    assert table.passages is not None
    aspect = numbered(table.aspect_names, aspects)[table.aspect]
    use = FeatureUse.of(table, table.passages, negation=True)
    table = replace(table, aspect_names=aspects, aspect=aspect)
    reading = replace(reader.read(table, table, None), use=use)
    weight = _weights(table, reading.topics)
    return replace(table, reading=reading, weight=weight, passages=None), reader


def learn_comparisons(
    table: Comparisons,
    guidance: Guidance,
    *,
    style: Style,
    encoder: Encoder | None,
    workers: Workers,
    seed: int,
    progress: bool,
    aspects: Aspects | None = None,
) -> tuple[Comparisons, ComparisonReader | None]:
    """Settle the `aspects` unless they are given, learn from the labels, and read the sentences."""
    _check_memory(table, guidance, style)
    if table.spans is None:
        if (table.outcome == UNKNOWN).all():
            raise InputError(
                f"{source_of(table.frame)} has no sentences and no winners, so there is nothing to "
                "rank from. Fill in winner, or name the sentences with --sentence-column."
            )
        aspects = aspects_of_table(table, None, guidance)
        return replace(table, aspect_names=aspects.names, aspect=aspects.label), None

    settings, passages = ComparisonSettings(), table.passages
    if passages is None:
        passages = Passages.read(table.sentences, table.spans, guidance.words, settings)
        warn_unless_english(table.sentences_at(passages.sample(300)), source_of(table.frame))
    aspects = aspects or aspects_of_table(table, passages, guidance)
    aspect_words = _aspect_words(guidance, aspects)
    likely = aspects.label if aspects.likely is None else aspects.likely
    taught = np.where(aspects.label == UNKNOWN, likely, aspects.label)
    topics = aspects.words.taught(passages, taught, settings)
    about = topics.evidence(passages, settings)
    if aspects.likely is not None:
        about -= np.log(settings.stray) * (likely[:, None] == np.arange(len(aspects.names)))

    encoded = _encode(encoder, table, workers, progress)
    logit = untrained_logit(passages, encoded, table.owner, settings)
    logit -= absorbed_habit(table, table, settings.habit)
    owner_base = float(owner_rate(logit, table.owner))
    logit, direction = logit + owner_base * table.owner, Direction.untrained()
    if style == "cues":
        rng = np.random.default_rng(seed)
        direction, logit = learn_direction(passages, encoded, logit, table.outcome, settings, rng)

    codes = EXTRACTORS[style](passages.take(passages.sample(_FEATURE_SAMPLE))).code
    reader = ComparisonReader(
        style=style,
        words=passages.vocabulary.words,
        own_words=guidance.words,
        aspect_words=aspect_words,
        features=FeatureSet.frequent(codes, most=_MOST_FEATURES[style]),
        direction=direction,
        topics=topics,
        owner_base=owner_base,
        owner_rate=float(owner_rate(logit, table.owner)),
        encoder=encoder.name if encoder and encoded else None,
        settings=settings,
    )
    reading = SentenceReading(
        reader.per_aspect(passages, logit),
        about,
        reader.features.matrix(passages, EXTRACTORS[style]),
        FeatureUse.of(table, passages, negation=style != "paper"),
        aspects.discovered,
    )
    table = replace(
        table, aspect_names=aspects.names, aspect=aspects.label, reading=reading, passages=None
    )
    weight = _weights(table, about) if style == "cues" else table.counts
    return replace(table, weight=weight), reader
