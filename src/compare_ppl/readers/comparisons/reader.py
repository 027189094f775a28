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
from compare_ppl.language.vocabulary import Vocabulary
from compare_ppl.outcomes import UNKNOWN, owner_rate
from compare_ppl.progress import progress_bar
from compare_ppl.readers.aspects.reader import GENERAL
from compare_ppl.readers.comparisons.aspects import (
    Aspects,
    AspectWords,
    find_aspects,
    without_words,
)
from compare_ppl.readers.comparisons.direction import (
    WEIGHTS,
    Direction,
    Weights,
    absorbed_habit,
    learn_direction,
    untrained_logit,
)
from compare_ppl.readers.comparisons.features import (
    FeatureSet,
    cue_words,
    positional_ngrams,
    positional_words,
)
from compare_ppl.readers.comparisons.passages import Extractor, Passages
from compare_ppl.readers.comparisons.table import Comparisons
from compare_ppl.readers.comparisons.telling import FeatureUse
from compare_ppl.readers.copies import copy_groups
from compare_ppl.readers.encoder import Encoder, Reading
from compare_ppl.readers.guidance import OVERALL, Guidance
from compare_ppl.readers.opinions.reader import OpinionReader

type Style = Literal["cues", "conjugate", "paper"]
"""The evidence: the default; the paper's word model with our features and lexicon; the paper's."""

EXTRACTORS: dict[Style, Extractor] = {
    "cues": cue_words,
    "conjugate": positional_ngrams,
    "paper": lambda tokens, _: positional_words(tokens),
}

_MOST_FEATURES = {"cues": 3000, "conjugate": 50_000, "paper": 50_000}
_FEATURE_SAMPLE = 50_000
_STRAY = 0.002  # the chance that a comparison is about an aspect of which it has no word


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

    kind, version = "comparison_reader", 2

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
    weights: Weights = WEIGHTS

    def state(self) -> dict[str, Any]:
        direction, topics = self.direction, self.topics
        return super().state() | {
            "features": self.features.codes,
            "direction": {
                "features": direction.features.codes,
                "weights": direction.weights,
                "vector_weights": direction.vector_weights,
            },
            "topics": {
                "features": topics.features.codes,
                "anchors": topics.anchors,
                "log_lift": topics.log_lift,
            },
        }

    @classmethod
    def from_state(cls, state: dict[str, Any], version: int) -> Self:
        def with_features(part: dict[str, Any]) -> dict[str, Any]:
            return part | {"features": FeatureSet(part["features"])}

        if version == 1:
            state = state | {"weights": (2.8, 0.2, 0.0)}  # the constants of that time
        direction = Direction(**with_features(state["direction"]))
        topics = AspectWords(**with_features(state["topics"]))
        parts = {"direction": direction, "topics": topics, "weights": Weights(*state["weights"])}
        return cls(**with_features(state | parts))

    def per_aspect(self, passages: Passages, logit: np.ndarray) -> np.ndarray:
        """A reading ``[sentence]`` as ``[sentence, aspect]``, under each aspect's own words."""
        table = np.repeat(logit[:, None].astype(np.float32), len(self.aspect_words), axis=1)
        for aspect, words in enumerate(self.aspect_words):
            if words:
                table[:, aspect] += self.weights.lexicon * (passages.lean(words) - passages.lean())
        return table

    def read(
        self,
        table: Comparisons,
        fitted: Comparisons,
        topics: np.ndarray | None,
        encoder: Encoder | None,
    ) -> SentenceReading:
        """Read a new `table` as the `fitted` one was read. Its `topics` may be known already."""
        assert table.spans is not None
        passages = Passages(table.sentences, table.spans, Vocabulary(self.words), self.own_words)
        encoder = None if self.encoder is None else encoder or Encoder(self.encoder)
        encoded = _encode(encoder, passages, progress=False)
        logit = untrained_logit(passages, encoded, table.owner, self.weights)
        logit += self.owner_base * table.owner - absorbed_habit(fitted, table, self.weights)
        return SentenceReading(
            self.per_aspect(passages, logit + self.direction.correction(passages, encoded)),
            self.topics.evidence(passages) if topics is None else topics,
            passages.matrix(EXTRACTORS[self.style], self.features),
        )


def _encode(encoder: Encoder | None, passages: Passages, progress: bool) -> Reading | None:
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


def shared_aspects(
    table: Comparisons, named: list[str], reader: OpinionReader | None, *, strict: bool
) -> Aspects:
    """The comparisons' aspects, read as the opinions' are. One about none bears on the overall.

    A label that names some other aspect is an error if `strict`, and otherwise no label.
    """
    names = [OVERALL, *named]
    numbers = {GENERAL: 0} | {name_key(name): number for number, name in enumerate(names)}
    for name in table.aspect_names:
        if strict and named and name_key(name) not in numbers:
            raise InputError(
                f"A comparison is labelled with the aspect {name!r}, which is not among "
                f"{', '.join([*named, GENERAL])}. Add it with --aspects."
            )
    known = np.array([*(numbers.get(name_key(n), UNKNOWN) for n in table.aspect_names), UNKNOWN])
    aspects = without_words(names, known[table.aspect])
    if reader is None or table.spans is None:
        return aspects
    nameless = [
        f"{text[:a]} {text[b:c]} {text[d:]}"
        for text, (a, b, c, d) in zip(table.sentences, table.spans.tolist(), strict=True)
    ]
    chance = reader.aspects_of(nameless)
    chance = np.column_stack([np.prod(1 - chance, axis=1) ** 2, chance])
    return replace(aspects, evidence=np.log(chance + _STRAY).astype(np.float32))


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


def learn_comparisons(
    table: Comparisons,
    guidance: Guidance,
    *,
    style: Style,
    encoder: Encoder | None,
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
        aspects = find_aspects(table, None, guidance)
        return replace(table, aspect_names=aspects.names, aspect=aspects.label), None

    sentences = table.sentences
    warn_unless_english(sentences, source_of(table.frame))
    passages = Passages(sentences, table.spans, Vocabulary(), guidance.words)
    aspects = aspects or find_aspects(table, passages, guidance)
    aspect_words = _aspect_words(guidance, aspects)
    encoded = _encode(encoder, passages, progress)

    logit = untrained_logit(passages, encoded, table.owner) - absorbed_habit(table, table)
    owner_base = float(owner_rate(logit, table.owner))
    logit, direction = logit + owner_base * table.owner, Direction.untrained()
    if style == "cues":
        rng = np.random.default_rng(seed)
        direction, logit = learn_direction(passages, encoded, logit, table.outcome, rng)

    codes = passages.take(passages.sample(_FEATURE_SAMPLE)).entries(EXTRACTORS[style]).code
    reader = ComparisonReader(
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
    reading = SentenceReading(
        reader.per_aspect(passages, logit),
        aspects.evidence,
        passages.matrix(EXTRACTORS[style], reader.features),
        FeatureUse.of(table, passages, negation=style != "paper"),
        aspects.discovered,
    )
    table = replace(table, aspect_names=aspects.names, aspect=aspects.label, reading=reading)
    weight = _weights(table, aspects.evidence) if style == "cues" else table.counts
    return replace(table, weight=weight), reader
