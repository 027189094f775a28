"""Prior and posterior predictive checks: do the model's replays look like the data?"""

from collections import defaultdict
from collections.abc import Iterator

import numpy as np
import pandas as pd

from compare_ppl.diagnostics import cycles, replicates
from compare_ppl.diagnostics.replicates import Contests
from compare_ppl.ranking.fitted import Fit
from compare_ppl.ranking.pointwise import replayed_reviews, review_rows

SURPRISING = 0.01
"""The share of replays beyond the observed value, at or below which a check fails."""

SPREAD, AGREEMENT, ONE_SIDED = "spread of win rates", "repeats that agree", "unbeaten or winless"
FIRST_SIDE, OWNERS = "first side wins", "owner's side wins"
OF_CYCLES = CYCLE, TRIPLES = "strongest cycle", "circular triples"
STAR_SPREAD, TONE_SPREAD = "spread of mean stars", "spread of mean tone"
DIVIDED = "unequal disagreement in stars"

_PRIOR_SCALE = "See whether the order holds with a {} --prior score_scale."
_ONE_KIND = "See whether the order holds with one kind of --evidence at a time."
_POSITION = (
    "If voters favour a position, show the sides in random order. If the file merely lists "
    "winners first, no harm is done."
)
_REMEDIES = {  # where the data are above the replays, and where they are below
    SPREAD: (_PRIOR_SCALE.format("larger"), _PRIOR_SCALE.format("smaller")),
    FIRST_SIDE: (_POSITION, _POSITION),
    OWNERS: ("Check the owners' advantage with --engine nuts.",) * 2,
    AGREEMENT: (
        "Check that rows were not copied, since each counts as new evidence. If opinions are "
        "really that firm, try a larger --prior score_scale.",
        "Check that no comparison was entered twice, once each way.",
    ),
    DIVIDED: (
        "Some products divide their reviewers more than others do, which one score cannot show. "
        "Read their complaints as well as their rank.",
        "",
    ),
}

type _Values = dict[str, list[dict[str, float]]]  # by source: the statistics of each replay


def _of_contests(contests: Contests, source: str, votes: bool) -> dict[str, float]:
    """The prior is checked on the two statistics that its `score_scale` decides."""
    term, _, won = contests
    records = pd.Series(np.concatenate([won, ~won])).groupby(np.r_[term.first, term.second])
    rate = records.mean()
    found = {
        SPREAD: np.sqrt(np.average((rate - 0.5) ** 2, weights=records.size())),
        ONE_SIDED: rate.isin([0, 1]).mean(),
    }
    if source == "prior":
        return found
    wins = contests.wins()
    count, links = (wins + wins.T).data, cycles.links_of(wins)
    if repeats := count @ (count - 1) / 2:
        found[AGREEMENT] = wins.data @ (wins.data - 1) / repeats
    if votes:  # a writer chooses whom to name first after choosing the winner, so text has none
        found[FIRST_SIDE] = won.mean()
    if term.owner is not None and term.owner.any():
        found[OWNERS] = np.mean((won == (term.owner > 0))[term.owner != 0])
    return found | {CYCLE: cycles.strongest_cycle(links), TRIPLES: cycles.circular_triples(links)}


def _unevenness(by_entity: pd.Series, sizes: pd.Series) -> float:
    """The standard deviation of a figure of each entity, over their reviews."""
    return float(np.sqrt(np.cov(by_entity.fillna(0), fweights=sizes, ddof=0)))


def _of_reviews(fit: Fit, name: str, entity: np.ndarray, values: np.ndarray) -> dict[str, float]:
    """Of the stars, or of each column of the opinions on which two products have a reading."""
    groups = pd.DataFrame(values).groupby(entity)
    means, sizes = groups.mean(), groups.count()
    if name == "stars":
        figures = {STAR_SPREAD: means, DIVIDED: groups.std(ddof=0)}
        return {check: _unevenness(figure[0], sizes[0]) for check, figure in figures.items()}
    return {
        TONE_SPREAD + f" on {aspect}" * (number > 0): _unevenness(means[number], sizes[number])
        for number, aspect in enumerate(fit.evidence.aspects)
        if np.count_nonzero(sizes[number]) > 1
    }


def _replays(fit: Fit, rows: np.ndarray, rng: np.random.Generator) -> Iterator[_Values]:
    """For each kind of evidence."""
    if len(rows):
        values = defaultdict(list)
        for source, contests in replicates.replicates(fit, rows, rng):
            values[source].append(
                _of_contests(contests, source, not fit.evidence.comparison_reader)
            )
        yield values
    for name in review_rows(fit.reviews, fit.corpus) if fit.corpus.entities > 1 else ():
        draws = replicates.replayed_draws(fit)
        if found := replayed_reviews(fit, name, draws, replicates.MOST_ROWS, rng):
            entity, observed, replays = found
            yield {
                "observed": [_of_reviews(fit, name, entity, observed)] * len(replays),
                "posterior": [_of_reviews(fit, name, entity, each) for each in replays],
            }


def predictive_table(fit: Fit, rows: np.ndarray, rng: np.random.Generator) -> pd.DataFrame:
    """Each statistic of the reviews, and of these `rows` of comparisons, against its replays.

    `low` and `high` bound the middle 95% of those. `p_value` is the share that are at least as far
    out as the observed value, on its side. For cycles only the upper side counts.
    """
    checks = []
    for values in _replays(fit, rows, rng):
        observed = pd.DataFrame(values.pop("observed"))
        for source, replays in values.items():
            for name, replayed in pd.DataFrame(replays).items():
                own, replayed = observed[name].dropna(), replayed.dropna()
                if 2 * len(own) < len(observed):  # most draws give no pair one aspect twice
                    continue
                above, below = np.mean(replayed >= own), np.mean(replayed <= own)
                p_value = above if name in OF_CYCLES else min(above, below)
                checks.append(
                    (source, name, own.mean(), *replayed.quantile([0.025, 0.975]), p_value)
                )
    table = pd.DataFrame(checks, columns=["source", "check", "observed", "low", "high", "p_value"])
    table["passed"] = table["p_value"] > SURPRISING
    return table.sort_values("source", ascending=False, kind="stable", ignore_index=True)


def predictive_advice(failed: pd.DataFrame, *, beside_reviews: bool) -> list[str]:
    """What to do about the `failed` rows of a `predictive_table`, with each remedy given once."""
    advice: dict[str, str] = {}
    for row in failed.itertuples():
        check = SPREAD if row.check == ONE_SIDED else row.check
        is_below, remedy = row.observed < (row.low + row.high) / 2, _ONE_KIND
        if check in _REMEDIES and not (check == SPREAD and beside_reviews):
            remedy = _REMEDIES[check][int(is_below)]
        advice.setdefault(
            remedy,
            f"“{row.check}” is {row.observed:.2f} in the data, where the {row.source} expects "
            f"{row.low:.2f} to {row.high:.2f}.",
        )
    return [f"{finding} {remedy}" for remedy, finding in advice.items() if remedy]
