"""A finished fit, and the quantities that every view of it is made from."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
import pandas as pd

from compare_ppl.comparegem.pooling import centred, linked_groups, overall_scores
from compare_ppl.comparegem.posterior import Posterior
from compare_ppl.errors import InputError
from compare_ppl.files import with_columns
from compare_ppl.outcomes import FIRST_WINS, SECOND_WINS, UNKNOWN
from compare_ppl.ranking.inputs import ReviewNotes
from compare_ppl.ranking.problem import Problem
from compare_ppl.readers.comparisons.table import TIE, Comparisons, name_key
from compare_ppl.readers.guidance import OVERALL

INTERVAL = 0.95


class Scale(NamedTuple):
    """One ranking: an aspect's, or the overall one. Arrays are by entity."""

    draws: np.ndarray  # [draw, entity], chain after chain, centred within groups
    group: np.ndarray  # from 0 for the largest
    comparisons: np.ndarray
    listed: np.ndarray  # whether anything in the entity's group was compared on this scale


@dataclass(frozen=True, eq=False)
class Fit:
    """The state behind a `Ranking`. It is not public, and only its fields are saved."""

    problem: Problem
    posterior: Posterior
    engine: str
    preset: str
    telling: pd.DataFrame
    reviews: ReviewNotes | None

    @cached_property
    def aspect_probability(self) -> np.ndarray:
        """``[usable row, aspect]``."""
        responsibility = self.posterior.responsibility
        return (responsibility[..., 0] + responsibility[..., 1])[self.problem.row_of]

    @cached_property
    def first_wins(self) -> np.ndarray:
        """For each usable row, the probability that the earlier mention wins."""
        inferred = self.posterior.responsibility[..., FIRST_WINS].sum(axis=1)[self.problem.row_of]
        outcome = self.problem.table.outcome
        labels = [outcome == FIRST_WINS, outcome == SECOND_WINS, outcome == TIE]
        return np.select(labels, [1, 0, 0.5], np.clip(inferred, 0, 1).astype(float))

    @cached_property
    def counted(self) -> np.ndarray:
        """The usable rows that bear on the scores: all but votes with no winner."""
        return (self.problem.table.outcome != UNKNOWN) | (self.problem.reader is not None)

    @cached_property
    def scales(self) -> dict[str, Scale]:
        """The overall scale, then each aspect's."""
        table, corpus = self.problem.table, self.problem.corpus
        entities, counted = corpus.entities, self.counted
        score = self.posterior.draws.score.reshape(-1, entities, corpus.aspects)
        weight = self.aspect_probability * counted[:, None]

        def scale(draws: np.ndarray, weight: np.ndarray, group: np.ndarray) -> Scale:
            total = sum(np.bincount(side, weight, entities) for side in (table.first, table.second))
            listed = (np.bincount(group, total) > 1e-3)[group]
            return Scale(centred(draws, group), group, np.rint(total).astype(int), listed)

        def groups(rows: np.ndarray) -> np.ndarray:
            return linked_groups(table.first[rows], table.second[rows], entities)

        by_row = np.stack([np.bincount(self.problem.row_of, column) for column in weight.T], 1)
        linked = groups(counted)
        overall = scale(overall_scores(corpus, score, by_row), counted, linked)
        scales = {OVERALL: overall._replace(listed=np.ones(entities, bool))}
        # Aspects that share no strength have nothing but their own comparisons to link entities.
        shared = self.problem.priors.aspect_correlation > 0
        for number, name in enumerate(self.problem.aspects):
            if name != OVERALL:
                own = counted & (self.aspect_probability.argmax(axis=1) == number)
                group = linked if shared else groups(own)
                scales[name] = scale(score[..., number], weight[:, number], group)
        return scales

    @cached_property
    def rankings(self) -> pd.DataFrame:
        names, tables = np.array(self.problem.table.entities, object), []
        for aspect, scale in self.scales.items():
            low, high = np.quantile(scale.draws, [(1 - INTERVAL) / 2, (1 + INTERVAL) / 2], axis=0)
            table = pd.DataFrame(
                {
                    "aspect": aspect,
                    "entity": names,
                    "rank": 0,
                    "score": scale.draws.mean(axis=0, dtype=float),
                    "score_low": low.astype(float),
                    "score_high": high.astype(float),
                    "comparisons": scale.comparisons,
                    "group": scale.group + 1,
                }
            )[scale.listed].sort_values(["group", "score"], ascending=[True, False])
            tables.append(table.assign(rank=table.groupby("group").cumcount() + 1))
        return pd.concat(tables, ignore_index=True)

    @cached_property
    def sentences(self) -> pd.DataFrame:
        problem = self.problem
        return annotated(problem.table, problem.aspects, self.first_wins, self.aspect_probability)

    @cached_property
    def entity_numbers(self) -> dict[str, int]:
        """Each entity's number, by `name_key`."""
        return {name_key(name): number for number, name in enumerate(self.problem.table.entities)}

    def entity(self, name: str) -> int:
        """The number of the entity that a user calls `name`."""
        if (number := self.entity_numbers.get(name_key(str(name)))) is None:
            some = ", ".join(self.problem.table.entities[:5])
            raise InputError(f"{name!r} is not among the entities, such as {some}.")
        return number

    def aspect(self, name: str) -> str:
        """The key in `scales` of the aspect that a user calls `name`."""
        for known in self.scales:
            if name_key(known) == name_key(str(name)):
                return known
        raise InputError(f"{name!r} is not an aspect. They are {', '.join(self.scales)}.")


def annotated(
    table: Comparisons, aspects: list[str], first_wins: np.ndarray, aspect: np.ndarray
) -> pd.DataFrame:
    """Every row of `table` with its answers, which are blank where the row was not used."""

    def spread(values: np.ndarray, blank: float) -> np.ndarray:
        full = np.full(len(table.frame), blank)
        full[table.rows] = values
        return full

    names = pd.array([*aspects, ""], dtype="str")
    answers = {
        "p_first": spread(np.where(table.swapped, 1 - first_wins, first_wins), np.nan),
        "predicted_aspect": names.take(spread(aspect.argmax(axis=1), len(aspects))),
        "p_aspect": spread(np.minimum(aspect.max(axis=1), 1), np.nan),
        "status": pd.array(table.status.categories, dtype="str").take(table.status.codes),
    }
    return with_columns(table.frame, answers).reset_index(drop=True)
