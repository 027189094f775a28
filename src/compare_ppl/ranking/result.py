"""`Ranking`, the result of every engine."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd
from scipy.special import expit

from compare_ppl.errors import InputError
from compare_ppl.files import Source, rereadable, with_columns
from compare_ppl.files.storage import FilePath
from compare_ppl.ranking import labelling, opinion_tables, prediction, saving
from compare_ppl.ranking.fitted import INTERVAL, Fit
from compare_ppl.ranking.inputs import has_reviews, index_of, labelled
from compare_ppl.readers.encoder import Encoder
from compare_ppl.readers.guidance import OVERALL
from compare_ppl.summaries.changes import with_point_trends
from compare_ppl.summaries.figures import Figures
from compare_ppl.summaries.findings import findings
from compare_ppl.summaries.focus import find_focus
from compare_ppl.summaries.quotes import aspect_quotes, quote_table
from compare_ppl.summaries.sentences import plain
from compare_ppl.summaries.verdicts import Verdicts

if TYPE_CHECKING:
    from xarray import DataTree


@dataclass(frozen=True, eq=False, repr=False)
class Ranking:
    """Who is better at what, and how sure that is. Made by `rank` or `load`.

    Scores are log odds, centred on zero within each group of linked entities: a lead of 1 wins
    73% of comparisons. Names of entities and aspects are matched without regard to case.
    """

    _fit: Fit

    def __repr__(self) -> str:
        rows, reviews = len(self._fit.comparisons.rows), self._fit.reviews
        read = "" if not reviews else f"{reviews.counted.sum():,} reviews and "
        return (
            f"<Ranking of {len(self.entities):,} entities from {read}{rows:,} comparisons by "
            f"{self.engine}; aspects: {', '.join(self.aspects)}>"
        )

    @property
    def engine(self) -> str:
        """The engine that made this result."""
        return self._fit.engine

    @property
    def entities(self) -> tuple[str, ...]:
        """The things ranked, in order of first mention."""
        return tuple(self._fit.entities)

    @property
    def aspects(self) -> tuple[str, ...]:
        """The scales ranked on: "overall", then any aspects."""
        return tuple(dict.fromkeys([OVERALL, *self._fit.evidence.aspects]))

    @property
    def rankings(self) -> pd.DataFrame:
        """The table of ``rankings.csv``: rank, score and 95% interval by aspect and entity."""
        return self._fit.rankings.copy()

    @cached_property
    def _verdicts(self) -> Verdicts:
        return Verdicts(Figures(self._fit))

    @property
    def verdicts(self) -> pd.DataFrame:
        """What the report and the terminal claim, for each row of `rankings`. Blank is no claim.

        `best` is "clearly" or "probably". `among_rivals` is "above average" or "below average".
        `own` marks an entity's own "best" and "worst" aspect. `praise` and `complaints` are "more"
        or "fewer" than its rivals have. `fix_first` is a point, in its "overall" row.
        """
        return self._verdicts.table()

    def findings(self, entity: str | None = None) -> list[str]:
        """The sentences that the report and the terminal lead with: on one entity, or on all."""
        return list(map(plain, findings(self._verdicts, find_focus(self._fit, entity))))

    @property
    def sentences(self) -> pd.DataFrame:
        """The table of ``sentences.csv``: each input row with `p_first`, aspect and status.

        It has the index of the DataFrame that was ranked, if it was one.
        """
        return labelled(self._fit.sentences.copy(), self._fit.comparisons.index)

    @property
    def opinions(self) -> pd.DataFrame:
        """The table of ``opinions.csv``: a row for each clause of a review and its aspect."""
        table = pd.concat(opinion_tables.opinion_pieces(self._fit.evidence), ignore_index=True)
        return table.drop(columns=["point", "stars", "date"]) if self._fit.from_release else table

    @property
    def points(self) -> pd.DataFrame:
        """The table of ``points.csv``: how many of each entity's reviews say each concrete thing.

        `star_cost` is how much higher its mean stars would be at its rivals' share: an association.
        """
        fit = self._fit
        return with_point_trends(fit.points.table.copy(), fit.evidence, fit.trends)

    @property
    def review_scores(self) -> pd.DataFrame:
        """Each review's own estimate of its product's `score`, overall and on what it mentions.

        A review has no row for an aspect on which it is silent. `weight` is how much it counts.
        """
        return opinion_tables.review_scores(self._fit.evidence)

    @property
    def trends(self) -> pd.DataFrame | None:
        """The table of ``trends.csv``: each score by period. None without dates."""
        return None if (trends := self._fit.trends) is None else trends.table

    @property
    def changes(self) -> pd.DataFrame | None:
        """The table of ``changes.csv``: the clear changes, and why. None without dates."""
        return None if (trends := self._fit.trends) is None else trends.changes.copy()

    @property
    def segments(self) -> pd.DataFrame | None:
        """The table of ``segments.csv``: a ranking for each value of `by_column`, or None."""
        if (segments := self._fit.segments) is None:
            return None
        return segments.table.astype({"rank": "Int64"}).replace({"rank": {0: pd.NA}})

    @property
    def segment_differences(self) -> pd.DataFrame | None:
        """The table of ``segment_differences.csv``: where segments clearly differ, or None."""
        return None if (segments := self._fit.segments) is None else segments.differences.copy()

    @property
    def news(self) -> pd.DataFrame | None:
        """The table of ``news.csv``: what is new since the ranking `like`. None without one."""
        return None if (news := self._fit.extras.get("news")) is None else news.copy()

    @property
    def aspect_probabilities(self) -> pd.DataFrame:
        """The probability of each aspect for the used rows, indexed as `sentences` is."""
        fit = self._fit
        table = pd.DataFrame(fit.aspect_probability, fit.comparisons.rows, fit.row_aspects, float)
        return labelled(table, fit.comparisons.index)

    @property
    def owner_advantage(self) -> pd.Series | None:
        """How owners favour their own product, or None if that was not modelled.

        `log_odds`, `low` and `high` are on the scores' scale. `win_rate` is how often an owner's
        product wins against its equal.
        """
        draws = self._fit.posterior.draws.get("owner_advantage")
        if draws is None:
            return None
        low, high = np.quantile(draws, [(1 - INTERVAL) / 2, (1 + INTERVAL) / 2])
        figures = {"log_odds": draws.mean(), "low": low, "high": high}
        return pd.Series(figures | {"win_rate": expit(draws).mean()}, dtype=float)

    def scores(self, aspect: str = OVERALL) -> pd.DataFrame:
        """Posterior draws of the scores: a row per draw, a column per entity."""
        scale = self._fit.scales[self._fit.aspect(aspect)]
        return pd.DataFrame(scale.draws, columns=list(self.entities), dtype=float)

    def beats(self, entity: str, rival: str, aspect: str = OVERALL) -> float:
        """The probability that `entity` has a higher score than `rival`.

        Raises `InputError` if no chain of comparisons links the two.
        """
        scale = self._fit.scales[self._fit.aspect(aspect)]
        one, other = self._fit.entity(entity), self._fit.entity(rival)
        if scale.group[one] != scale.group[other]:
            raise InputError(
                f"No chain of comparisons links {entity!r} and {rival!r} on {aspect!r}, so "
                "neither can be said to be better."
            )
        return float(np.mean(np.sign(scale.draws[:, one] - scale.draws[:, other])) + 1) / 2

    def rank_probabilities(self, aspect: str = OVERALL, *, top: int = 100) -> pd.DataFrame:
        """Each entity's probability of each of the `top` ranks within its group, best first.

        One whose score is borrowed takes no place, and has NaN.
        """
        if top < 1:
            raise InputError(f"top is {top}; it must be 1 or more.")
        aspect = self._fit.aspect(aspect)
        scale = self._fit.scales[aspect]
        group = np.where(scale.ranked, scale.group, scale.group.max() + 1)
        draws = scale.draws
        sizes = np.bincount(group)
        place = np.arange(len(group)) - np.repeat(np.cumsum(sizes) - sizes, sizes)
        table = np.zeros((len(group), min(top, int(sizes.max()))))
        shown = place < top
        chance = np.random.default_rng(0)  # discrete scores can tie
        for draw in draws:
            order = np.lexsort((chance.random(len(draw)), -draw, group))
            table[order[shown], place[shown]] += 1 / len(draws)
        table = table[:, : np.bincount(group, scale.ranked).max().astype(int)]
        table[~scale.ranked] = np.nan
        ranks = pd.RangeIndex(1, table.shape[1] + 1, name="rank")
        frame = pd.DataFrame(table, pd.Index(self.entities, name="entity"), ranks)
        return frame.loc[self._fit.rankings.query("aspect == @aspect")["entity"]]

    def evidence(self, entity: str, rival: str, aspect: str = OVERALL) -> pd.DataFrame:
        """The rows of `sentences` that compare the two on `aspect`.

        The added column `p_favours` is the probability that the row favours `entity`; the rows
        are sorted by it.
        """
        fit, aspect = self._fit, self._fit.aspect(aspect)
        table, one, other = fit.comparisons, fit.entity(entity), fit.entity(rival)
        ahead = (table.first == one) & (table.second == other)
        rows = ahead | (table.first == other) & (table.second == one)
        if aspect != OVERALL:
            rows &= fit.aspect_probability.argmax(axis=1) == fit.evidence.aspects.index(aspect)
        favours = np.where(ahead, fit.first_wins, 1 - fit.first_wins)[rows]
        found = with_columns(fit.sentences.iloc[table.rows[rows]], {"p_favours": favours})
        found = found.sort_values("p_favours", ascending=False, kind="stable")
        return labelled(found, fit.comparisons.index)

    def quotes(self, entity: str, aspect: str = OVERALL, *, top: int = 5) -> pd.DataFrame:
        """The `top` best praises of `entity` on `aspect`, then the `top` best complaints.

        Its commonest points come first. No two are from one review, or nearly the same.
        """
        if top < 1:
            raise InputError(f"top is {top}; it must be 1 or more.")
        fit = self._fit
        own, column = fit.entity(entity), self.aspects.index(fit.aspect(aspect))
        found = aspect_quotes(fit.evidence, np.array([own]), top, 0) if fit.reviews else {}
        sides = (found.get((own, column, praises), []) for praises in (True, False))
        return quote_table(fit.evidence, [clause for side in sides for clause in side])

    def telling_words(self, *, top: int = 10) -> pd.DataFrame:
        """The `top` features (30 at most) of each aspect, of three kinds.

        "first" and "second" most clearly favour the mention that comes first or second, and
        "aspect" most clearly mark the aspect. `probability` is that class's, given the feature.
        """
        return self._fit.telling.groupby(["aspect", "kind"]).head(top).reset_index(drop=True)

    def predict(
        self,
        source: Source,
        *,
        columns: Mapping[str, str] | None = None,
        encoder: Encoder | None = None,
    ) -> pd.DataFrame:
        """Read new comparisons without refitting. The answer has the columns of `sentences`.

        A `winner` column is ignored, and a known `aspect` is used. An entity that the fit has
        not seen gets the prior's score, and its rows get `unseen_entity`. `encoder` stands in
        for the fit's own, to use a cache or a model that has moved.

        A ranking that read opinions also takes new reviews, and answers with their `opinions`.
        """
        source = rereadable(source)
        if self._fit.reviews and has_reviews(source, columns or {}, {}):
            return prediction.predict_opinions(self._fit.evidence, source)
        answers = prediction.predict(self._fit, source, columns or {}, encoder)
        return labelled(answers, index_of(source, len(answers)))

    def to_label(self, count: int, *, opinions: bool = False) -> pd.DataFrame:
        """The `count` sentences whose labels would help most, indexed as `sentences` is.

        Fill in `winner`, and `aspect` if you like, and pass the table to ``rank(labels=...)``.

        With `opinions`, or where nothing is compared, it has clauses of reviews too, and a plain
        index. Their `second` is blank. Fill in `opinion` with praise, complaint or none.
        """
        if count < 1:
            raise InputError(f"The number of sentences to label is {count}; it must be 1 or more.")
        fit = self._fit
        if len(fit.evidence.opinions) and (opinions or fit.evidence.comparison_reader is None):
            return labelling.with_opinions(fit, count)
        return labelled(labelling.to_label(fit, count), fit.comparisons.index)

    def to_audit(self, count: int, *, seed: int = 0) -> pd.DataFrame:
        """A random sample of `count` whole reviews, to fill in and pass to ``rank(audit=...)``.

        Give each review a row for each `aspect` that it judges, with praise or complaint as the
        `opinion`; or one row with none. A larger sample begins with the smaller one.
        """
        return labelling.to_audit(self._fit.evidence, count, seed)

    @property
    def accuracy(self) -> pd.DataFrame | None:
        """The table of ``accuracy.csv``: precision and recall by aspect and side, or None.

        It is measured on the reviews of an audit, each read as the others have taught.
        """
        reader = self._fit.evidence.opinion_reader
        return reader.audit.table if reader and reader.audit else None

    def to_datatree(self, *, log_likelihood: bool = False, predictive: bool = False) -> "DataTree":
        """The posterior for ArviZ, with `entity` and `aspect` as coordinates.

        `log_likelihood` adds each row's, with aspect and outcome summed out, for ``az.loo`` and
        ``az.compare``. `predictive` adds `observed_data`, `posterior_predictive`, `prior` and
        `prior_predictive`. A large word model keeps only some draws, and the tree then has those.
        """
        from compare_ppl.ranking.datatree import to_datatree

        return to_datatree(self._fit, log_likelihood, predictive)

    def save(self, path: FilePath) -> None:
        """Write the whole result, input rows included, to one file for `load`."""
        saving.save(self._fit, path)


def load(path: FilePath) -> Ranking:
    """Read a file written by `Ranking.save`. No code in it is run."""
    return Ranking(saving.load(path))


def fit_of(ranking: Ranking) -> Fit:
    """The state behind `ranking`, for the package's own reports, plots and diagnostics."""
    return ranking._fit


def verdicts_of(ranking: Ranking) -> Verdicts:
    """The verdicts on `ranking`, which those views show."""
    return ranking._verdicts
