"""From comparisons to the model's corpus, in the same way for a fit and for new sentences."""

from dataclasses import dataclass
from typing import Any, Literal, Self

import numpy as np
from scipy import sparse

from compare_ppl.arrays import log_outcomes, normalise
from compare_ppl.comparegem.words import WordModel
from compare_ppl.files.records import Record
from compare_ppl.modelling.comparisons import Wording, label_mask
from compare_ppl.modelling.corpus import Corpus, plain_corpus
from compare_ppl.modelling.cues import CueModel
from compare_ppl.modelling.priors import Priors
from compare_ppl.modelling.votes import vote_term
from compare_ppl.outcomes import FIRST_WINS, SECOND_WINS, UNKNOWN
from compare_ppl.readers.comparisons.aspects import AspectWords
from compare_ppl.readers.comparisons.direction import WEIGHTS, Direction, Weights
from compare_ppl.readers.comparisons.features import (
    FeatureSet,
    cue_words,
    is_unsure,
    positional_ngrams,
    positional_words,
)
from compare_ppl.readers.comparisons.passages import Extractor, Passages
from compare_ppl.readers.comparisons.table import TIE, Comparisons

type Style = Literal["cues", "conjugate", "paper"]
"""The evidence: the default; the paper's word model with our features and lexicon; the paper's."""

EXTRACTORS: dict[Style, Extractor] = {
    "cues": cue_words,
    "conjugate": positional_ngrams,
    "paper": lambda tokens, _: positional_words(tokens),
}

# How far a corpus may move a word's meaning, in log odds.
_SURE_SCALE, _UNSURE_SCALE = 0.3, 1.5


@dataclass(frozen=True)
class TextReader(Record):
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

    def evidence(
        self,
        passages: Passages,
        logit: np.ndarray,
        topics: np.ndarray,
        table: Comparisons,
        priors: Priors,
        rate: float | None = None,
    ) -> tuple[np.ndarray, Wording]:
        """The fixed log evidence, and the source whose parameters the model infers.

        `logit` is from `per_aspect`, and `topics` is log evidence ``[sentence, aspect]``. The
        wording of a tie says nothing of the outcome. New sentences take the fit's owner `rate`.
        """
        decisive = (table.outcome != TIE).astype(np.float32)
        counts = passages.matrix(EXTRACTORS[self.style], self.features)
        if not decisive.all():
            counts = sparse.diags_array(decisive) @ counts
        logit = logit * decisive[:, None]
        fixed = np.zeros((*topics.shape, 2), np.float32)
        if self.style != "paper":
            fixed += topics[:, :, None]
        owner = owner_weights(table, topics)
        adapts = self.style == "cues" and len(self.features) > 0 and rate is None
        if owner is not None and not adapts:
            fixed -= log_outcomes(np.sign(owner) * (self.owner_rate if rate is None else rate))
        if self.style == "cues":
            scale = np.where(is_unsure(self.features.codes), _UNSURE_SCALE, _SURE_SCALE)
            cues = counts @ sparse.diags_array(scale.astype(np.float32))
            return fixed, CueModel(cues, logit, owner if adapts else None)
        if self.style == "conjugate":
            fixed += log_outcomes(logit)
        return fixed, WordModel.of(counts, priors.word_concentration, priors.background_share)


def owner_weights(table: Comparisons, topics: np.ndarray) -> np.ndarray | None:
    """The `owner` argument of `owner_rate`, or None if no writer's own product is known."""
    owner = table.owner * (table.outcome != TIE)
    return (owner[:, None] * (normalise(topics) + 1e-9)).astype(np.float32) if owner.any() else None


def sentence_corpus(
    table: Comparisons,
    aspect: np.ndarray,
    fixed: np.ndarray,
    words: Wording,
    priors: Priors,
    weight: np.ndarray | None = None,
) -> Corpus:
    """One row per sentence, with the labels as a mask on the evidence."""
    tie = table.outcome == TIE
    if not words.features and (readings := words.fixed_readings()):
        fixed = fixed + log_outcomes(readings[0])
    return plain_corpus(
        table.first,
        table.second,
        fixed + label_mask(aspect, np.where(tie, UNKNOWN, table.outcome), fixed.shape[1]),
        entities=len(table.entities),
        priors=priors,
        words=words,
        tally=np.repeat(tie[:, None] / 2, 2, axis=1),
        owner=table.owner,
        weight=weight,
    )


def vote_corpus(
    table: Comparisons,
    aspect: np.ndarray,
    aspects: int,
    priors: Priors,
    counts: np.ndarray | None = None,
) -> tuple[Corpus, np.ndarray]:
    """Votes merged by pair and aspect, and the merged row of each vote."""
    wins, times = vote_wins(table), np.ones(len(aspect)) if counts is None else counts
    term, row_of = vote_term(table.first, table.second, aspect, wins, times, aspects, priors)
    return Corpus.of(term, len(table.entities), priors), row_of


def vote_wins(table: Comparisons) -> np.ndarray:
    """One vote of each usable row, ``[row, outcome]``. A tie is half a win each way."""
    outcome = table.outcome[:, None]
    return ((outcome == [FIRST_WINS, SECOND_WINS]) + (outcome == TIE) / 2).astype(np.float32)
