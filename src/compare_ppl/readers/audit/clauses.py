"""Labels on clauses: they settle the clauses that have their words, and teach about the others."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import pandas as pd
from scipy.special import expit

from compare_ppl.files.records import Record
from compare_ppl.language.phrases import span_codes
from compare_ppl.language.text import Text
from compare_ppl.readers.audit.lesson import (
    Features,
    TeachingSettings,
    correction,
    learn_weights,
    log_odds,
)
from compare_ppl.readers.audit.sheets import on_aspects
from compare_ppl.readers.opinions.result import Opinions
from compare_ppl.readers.opinions.wording import Wording


def text_codes(text: Text) -> np.ndarray:
    """A hash of each whole text's words, whatever their capitals and punctuation."""
    first_clause = np.searchsorted(text.clauses.review, np.arange(len(text.reviews) + 1))
    return span_codes(text, text.clauses.bounds[first_clause])


@dataclass(frozen=True, eq=False)
class Labels(Record):
    """What is known of some texts.

    Attributes:
        code: ``[text]``, from `text_codes`.
        side: ``[text]``: 1 for praise, -1 for complaint, 0 for neither, NaN if not known.
        aspect: ``[text, aspect]``: 1 or 0, or a row of NaN if not known.
    """

    kind = "clause labels"

    code: np.ndarray
    side: np.ndarray
    aspect: np.ndarray

    @classmethod
    def of(cls, labels: pd.DataFrame, text: Text, aspects: Sequence[str]) -> Self:
        """A row for each of `labels`, whose `text` is given cut.

        Rows with the same words pool their aspects. If their sides differ, none is taken.
        """
        code, marks = text_codes(text), 1.0 * on_aspects(labels, aspects)
        marks[(labels["aspect"] == "").to_numpy()] = np.nan
        aspect = pd.DataFrame(marks).groupby(code).transform("max").to_numpy(np.float32)
        sides = labels["side"].groupby(code)
        side = sides.transform("max").where(sides.transform("nunique") == 1)
        return cls(code, side.to_numpy(np.float32), aspect.reshape(marks.shape))

    @property
    def taught_aspects(self) -> np.ndarray:
        return np.zeros(self.aspect.shape[1], bool)

    def apply(self, opinions: Opinions, wording: Wording) -> Opinions:
        """`opinions`, with the labels' word on each clause or sentence that has one."""
        codes, first = np.unique(self.code, return_index=True)
        of_clause, of_sentence = (
            pd.Index(codes).get_indexer(span_codes(wording.text, spans.bounds))
            for spans in (wording.text.clauses, wording.text.sentences)
        )
        found = np.where(of_clause >= 0, of_clause, of_sentence[wording.text.sentence_of_clause])
        side = np.where(found >= 0, self.side[first[found]], np.nan)
        aspect = np.where(found[:, None] >= 0, self.aspect[first[found]], np.nan)
        known, judges = ~np.isnan(side), np.abs(side) == 1
        tone = side * np.maximum(side * opinions.tone, 2)
        return replace(
            opinions,
            p_aspect=np.where(np.isnan(aspect), opinions.p_aspect, aspect),
            p_opinion=np.where(known, judges, opinions.p_opinion),
            p_praise=np.where(judges, side > 0, opinions.p_praise),
            tone=np.where(known, tone, opinions.tone),
            about_rival=opinions.about_rival & ~judges,
            is_labelled=found >= 0,
        )


def _chances(opinions: Opinions) -> np.ndarray:
    return np.column_stack([opinions.p_opinion, opinions.p_praise, opinions.p_aspect])


@dataclass(frozen=True, eq=False)
class ClauseLesson(Record):
    """Corrects three chances: that a clause judges, that it praises, and each aspect's."""

    kind = "clause lesson"

    settings: TeachingSettings
    features: Features
    weights: list[np.ndarray]
    taught_aspects: np.ndarray

    @classmethod
    def learn(
        cls,
        labels: Labels,
        opinions: Opinions,
        wording: Wording,
        corpus: Wording,
        settings: TeachingSettings,
    ) -> Self:
        """From `labels`, and the untaught reading of their texts."""
        judges, features = np.abs(labels.side), Features.learn(wording, corpus)
        says = np.column_stack(
            [judges, np.where(judges == 1, labels.side > 0, np.nan), labels.aspect]
        )
        says[pd.Index(labels.code).duplicated()] = np.nan
        odds = log_odds(_chances(opinions))
        # Of a text's clauses, any may judge or name an aspect, but it is their mean that praises.
        odds[:, 1] -= np.log(np.bincount(opinions.review))[opinions.review]
        blocks, scales = features.of(wording), settings.label_scales
        weights = learn_weights(blocks, scales, odds, opinions.review, says)
        return cls(settings, features, weights, (labels.aspect == 1).any(axis=0))

    def apply(self, opinions: Opinions, wording: Wording) -> Opinions:
        """`opinions`, corrected."""
        before, added = _chances(opinions), correction(self.features.of(wording), self.weights)
        added[opinions.p_opinion == 0] = 0  # about a rival, or a form's own words
        after = np.clip(before + expit(log_odds(before) + added) - expit(log_odds(before)), 0, 1)
        tone = opinions.tone + self.settings.tone_per_log_odds * added[:, 1]
        return replace(
            opinions, p_opinion=after[:, 0], p_praise=after[:, 1], p_aspect=after[:, 2:], tone=tone
        )
