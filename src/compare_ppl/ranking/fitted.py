"""A finished fit, and the quantities that every view of it is made from."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from compare_ppl.errors import InputError
from compare_ppl.files import with_columns
from compare_ppl.inference.posterior import Posterior
from compare_ppl.language.names import name_key
from compare_ppl.modelling.corpus import Corpus
from compare_ppl.modelling.priors import Priors
from compare_ppl.modelling.shares import Shares, aspect_shares
from compare_ppl.modelling.term import Sites, Term
from compare_ppl.outcomes import FIRST_WINS, SECOND_WINS, UNKNOWN
from compare_ppl.ranking.opinion_tables import review_counts
from compare_ppl.ranking.pooling import centred, linked_groups, overall_scores
from compare_ppl.readers.aspects.reader import GENERAL
from compare_ppl.readers.comparisons.table import TIE, Comparisons
from compare_ppl.readers.evidence import Evidence, Reviews
from compare_ppl.readers.guidance import OVERALL
from compare_ppl.summaries.points import PointFigures
from compare_ppl.trends import Segments, Trends

INTERVAL = 0.95
FEWEST_MENTIONS = 5
"""With fewer on an aspect, a reviewed product's score is mostly borrowed, and gets no rank."""
_EQUAL = 5e-5  # scores that the tables' four decimals do not tell apart


class Leaderboard(NamedTuple):
    """One ranking: an aspect's, or the overall one. Arrays are by entity."""

    draws: np.ndarray  # [draw, entity], chain after chain, centred within groups
    group: np.ndarray  # from 0 for the largest
    comparisons: np.ndarray
    listed: np.ndarray  # whether anything in the entity's group was compared on this scale
    mentions: np.ndarray  # the reviews that speak of it on this scale, and its comparisons
    ranked: np.ndarray  # whether those are enough


@dataclass(frozen=True, eq=False)
class Fit:
    """The state behind a `Ranking`. It is not public.

    Attributes:
        row_of: the corpus's row of each usable comparison; votes share rows.
        extras: anything more to save, such as tables and `Record`s, by name.
        model: the user's NumPyro model, if `own_model` and the fit was made in this process.
        replaced: the names of the corpus's terms whose likelihood that model does not keep.
        own_terms: the terms that it declares in their place, or beside them.
        model_is_lost: whether saving dropped the user's model or distributions.
        in_log_odds: whether the reported scores of comparisons include their `sensitivity`.
        from_release: whether it was saved in format 1 or 2, whose tables had fewer columns.
        warnings: those that were given while it was made.
    """

    evidence: Evidence
    corpus: Corpus
    row_of: np.ndarray
    priors: Priors
    posterior: Posterior
    engine: str
    preset: str
    telling: pd.DataFrame
    extras: dict[str, Any] = field(default_factory=dict)
    model: Callable[[Corpus], Any] | None = None
    own_model: bool = False
    replaced: tuple[str, ...] = ()
    own_terms: tuple[Term, ...] = ()
    model_is_lost: bool = False
    in_log_odds: bool = True
    from_release: bool = False
    warnings: tuple[str, ...] = ()

    @property
    def entities(self) -> list[str]:
        return self.evidence.entities

    @property
    def reviews(self) -> Reviews:
        return self.evidence.reviews

    @property
    def comparisons(self) -> Comparisons:
        return self.evidence.comparisons

    @property
    def trends(self) -> Trends | None:
        """The scores through time, if the reviews have dates."""
        return self.extras.get("trends")

    @property
    def segments(self) -> Segments | None:
        """The scores by segment, if a column was named for it."""
        return self.extras.get("segments")

    @cached_property
    def points(self) -> PointFigures:
        """The counts, shares and costs of the points."""
        return PointFigures(self.evidence)

    @property
    def row_aspects(self) -> list[str]:
        """What a comparison's aspects are called. Beside others, "overall" is "general"."""
        names = self.evidence.aspects
        return [GENERAL, *names[1:]] if names[0] == OVERALL and len(names) > 1 else names

    @property
    def other_terms(self) -> list[Term]:
        """All but the comparisons."""
        return [term for term in self.corpus.terms if term.name != "comparison" and term.rows]

    @property
    def stated(self) -> Corpus:
        """The corpus with the terms of the model that ran, which checks must follow."""
        kept = (term for term in self.corpus.terms if term.name not in self.replaced)
        return Corpus(self.corpus.scores, (*kept, *self.own_terms))

    @property
    def small_sites(self) -> list[str]:
        """The names of all sites but the words."""
        return [name for name in self.posterior.draws if name != "words"]

    def reported_score(self, sites: Sites) -> np.ndarray:
        """The site `score` in the tables' units: log odds, where comparisons are all there is."""
        if self.other_terms or not self.in_log_odds:
            return sites["score"]
        unit = np.asarray(sites.get("sensitivity", self.priors.sensitivity or 1), "f4")
        return sites["score"] if np.all(unit == 1) else sites["score"] * unit[..., None, None]

    @cached_property
    def aspect_probability(self) -> np.ndarray:
        """``[usable row, aspect]``."""
        responsibility = self.posterior.responsibility
        if not len(responsibility):
            return np.zeros((0, len(self.evidence.aspects)), np.float32)
        return (responsibility[..., 0] + responsibility[..., 1])[self.row_of]

    @cached_property
    def first_wins(self) -> np.ndarray:
        """For each usable row, the probability that the earlier mention wins."""
        inferred = self.posterior.responsibility[..., FIRST_WINS].sum(axis=1)[self.row_of]
        outcome = self.comparisons.outcome
        labels = [outcome == FIRST_WINS, outcome == SECOND_WINS, outcome == TIE]
        return np.select(labels, [1, 0, 0.5], np.clip(inferred, 0, 1).astype(float))

    @cached_property
    def counted(self) -> np.ndarray:
        """The usable rows that bear on the scores: all but votes with no winner."""
        return (self.comparisons.outcome != UNKNOWN) | (self.evidence.comparison_reader is not None)

    def sample_of_votes(self, most: int, rng: np.random.Generator) -> tuple[np.ndarray, int]:
        """The rows that count, each as often as it was said; of more than `most`, a sample.

        Also gives how many there are in all.
        """
        rows, counts = np.flatnonzero(self.counted), self.comparisons.counts
        ends = np.cumsum(np.ones(len(rows), int) if counts is None else counts[rows])
        total = int(ends[-1]) if len(rows) else 0
        chosen = np.arange(total) if total <= most else np.sort(rng.choice(total, most, False))
        return rows[np.searchsorted(ends, chosen, "right")], total

    @cached_property
    def scales(self) -> dict[str, Leaderboard]:
        """The overall scale, then each aspect's."""
        return self.scales_of(self.posterior.draws)

    def scales_of(self, draws: Sites) -> dict[str, Leaderboard]:
        """`scales` under other `draws`, such as the prior's."""
        aspects, table, corpus = self.evidence.aspects, self.comparisons, self.corpus
        entities, counted = corpus.entities, self.counted
        score = self.reported_score(draws).reshape(-1, entities, corpus.aspects)
        times = counted if table.counts is None else counted * table.counts
        weight = self.aspect_probability * times[:, None]
        # Other evidence, or a user's model, may put all entities on one scale.
        all_linked = bool(self.other_terms) or self.own_model

        spoken = dict(zip(aspects, self.evidence.mentions.T, strict=False))
        fewest = 0 if self.from_release else FEWEST_MENTIONS if self.reviews else 1 - all_linked

        def scale(
            name: str, draws: np.ndarray, weight: np.ndarray, group: np.ndarray
        ) -> Leaderboard:
            total = sum(np.bincount(side, weight, entities) for side in (table.first, table.second))
            listed = (np.bincount(group, total) > 1e-3)[group] | all_linked | (name == OVERALL)
            compared = np.rint(total).astype(int)
            mentions = compared + spoken.get(name, 0)
            ranked = (mentions >= fewest) | (name == OVERALL)
            draws = centred(draws, group, ranked)
            return Leaderboard(draws, group, compared, listed, mentions, ranked)

        def groups(rows: np.ndarray) -> np.ndarray:
            if all_linked:
                return np.zeros(entities, int)
            return linked_groups(table.first[rows], table.second[rows], entities)

        if not self.other_terms:
            by_row = [
                np.bincount(self.row_of, column, corpus.comparisons.rows) for column in weight.T
            ]
            whole = overall_scores(corpus, score, np.stack(by_row, axis=1))
        elif OVERALL in aspects:
            whole = score[..., aspects.index(OVERALL)]
        else:
            whole = score.mean(axis=2)
        linked = groups(counted)
        scales = {OVERALL: scale(OVERALL, whole, times, linked)}
        # Aspects that share no strength have nothing but their own comparisons to link entities.
        shared = self.priors.aspect_correlation != 0
        for number, name in enumerate(aspects):
            if name != OVERALL:
                own = counted & (self.aspect_probability.argmax(axis=1) == number)
                group = linked if shared else groups(own)
                scales[name] = scale(name, score[..., number], weight[:, number], group)
        return scales

    @cached_property
    def shares(self) -> dict[int, Shares]:
        """See `aspect_shares`."""
        return aspect_shares(self.evidence)

    @cached_property
    def rankings(self) -> pd.DataFrame:
        names, tables = np.array(self.entities, object), []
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
            )
            if self.reviews:
                column = self.evidence.aspects.index(aspect)
                table = table.assign(**review_counts(self.evidence, column))
            if not self.from_release:
                table["basis"] = np.where(scale.ranked, "mentions", "borrowed")
                for side, shares in self.shares.items() if self.reviews else ():
                    name = "praise_share" if side > 0 else "complaint_share"
                    table = table.assign(**shares[:, column].columns(name))
            order = np.lexsort((-table["score"], ~scale.ranked, scale.group))
            table = table.iloc[order[scale.listed[order]]]
            rank = pd.Series(shared_ranks(table["group"], table["score"]), table.index)
            if not self.from_release:
                rank = rank.astype("Int64").where(table["basis"] == "mentions")
            tables.append(table.assign(rank=rank))
        return pd.concat(tables, ignore_index=True)

    @cached_property
    def sentences(self) -> pd.DataFrame:
        table = self.comparisons
        return annotated(table, self.row_aspects, self.first_wins, self.aspect_probability)

    @cached_property
    def entity_numbers(self) -> dict[str, int]:
        """Each entity's number, by `name_key`."""
        return {name_key(name): number for number, name in enumerate(self.entities)}

    def entity(self, name: str) -> int:
        """The number of the entity that a user calls `name`."""
        if (number := self.entity_numbers.get(name_key(str(name)))) is None:
            some = ", ".join(self.entities[:5])
            raise InputError(f"{name!r} is not among the entities, such as {some}.")
        return number

    def aspect(self, name: str) -> str:
        """The key in `scales` of the aspect that a user calls `name`."""
        for known in self.scales:
            if name_key(known) == name_key(str(name)):
                return known
        if OVERALL in self.evidence.aspects and name_key(str(name)) == GENERAL:
            return OVERALL
        raise InputError(f"{name!r} is not an aspect. They are {', '.join(self.scales)}.")


def shared_ranks(group: pd.Series, score: pd.Series) -> np.ndarray:
    """Ranks within each group, for rows sorted best first. Equal scores share the better rank."""
    place = group.groupby(group).cumcount().to_numpy() + 1
    is_new = (place == 1) | (np.abs(np.diff(score, prepend=np.inf)) > _EQUAL)
    return place[np.maximum.accumulate(np.arange(len(place)) * is_new)]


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
