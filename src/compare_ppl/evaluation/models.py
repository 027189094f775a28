"""compare-ppl's own models as methods to evaluate."""

import os
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from compare_ppl.errors import InputError
from compare_ppl.evaluation.trial import Answer, Method, Trial
from compare_ppl.language.names import name_key
from compare_ppl.outcomes import UNKNOWN
from compare_ppl.progress import Advance, silent
from compare_ppl.ranking.api import rank
from compare_ppl.ranking.presets import check_choice
from compare_ppl.ranking.result import Ranking, fit_of
from compare_ppl.readers.comparisons.table import Comparisons
from compare_ppl.readers.encoder import Encoder, Reading

_OPTIONS = ("engine", "preset", "aspects", "words", "encoder", "owner_bias", "priors", "effort")


class _ReadOnce:
    """An encoder that keeps its reading, since every split shows it the same sentences."""

    def __init__(self, encoder: Encoder) -> None:
        self._encoder, self.name = encoder, encoder.name
        self.reads_comparisons = encoder.reads_comparisons
        self._readings: dict[tuple[str, ...], Reading] = {}

    def read(
        self, sentences: list[str], first: list[str], second: list[str], advance: Advance = silent
    ) -> Reading:
        key = (*sentences, *first, *second)
        if key not in self._readings:
            self._readings[key] = self._encoder.read(sentences, first, second, advance)
        return self._readings[key]


def visible_table(table: Comparisons, trial: Trial) -> pd.DataFrame:
    """The usable rows as `rank` takes them, with the hidden labels blank and no other column."""
    usable = table.frame.iloc[table.rows]
    frame = pd.DataFrame({role: usable[column] for role, column in table.roles.items()})
    for role, label in (("winner", trial.outcome), ("aspect", trial.aspect)):
        if role in frame:
            frame[role] = frame[role].where(label != UNKNOWN, "")
    return frame


def scale_scores(ranking: Ranking, entities: Sequence[str]) -> dict[str, np.ndarray]:
    """The mean scores of `entities` on each scale of `ranking`, by `name_key`."""
    fit = fit_of(ranking)
    order = [fit.entity(name) for name in entities]
    return {name_key(name): scale.draws.mean(axis=0)[order] for name, scale in fit.scales.items()}


def answer_of(ranking: Ranking, table: Comparisons) -> Answer:
    """What `ranking`, fitted to a `visible_table` of `table`, says."""
    fit = fit_of(ranking)
    own = fit.comparisons
    if len(own.rows) != len(table.rows):
        raise InputError("The model cannot use every row that is being evaluated.")
    first_wins = np.where(own.swapped == table.swapped, fit.first_wins, 1 - fit.first_wins)
    numbers = {name_key(name): number for number, name in enumerate(table.aspect_names)}
    labelled = np.array([numbers.get(name_key(name), UNKNOWN) for name in fit.evidence.aspects])
    aspect = labelled[fit.aspect_probability.argmax(axis=1)] if labelled.max() >= 0 else None
    return Answer(first_wins, aspect, scale_scores(ranking, table.entities))


def model_method(table: Comparisons, options: Mapping[str, Any]) -> Method:
    """`rank` with `options`, fitted anew to each trial."""
    for name in options:
        check_choice("model option", name, _OPTIONS)
    options = dict(options)
    if (encoder := options.get("encoder")) is not None:
        named = isinstance(encoder, str | os.PathLike)
        options["encoder"] = _ReadOnce(Encoder(encoder) if named else encoder)

    def method(trial: Trial) -> Answer:
        return answer_of(rank(visible_table(table, trial), seed=trial.seed, **options), table)

    return method
