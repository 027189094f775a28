"""Prior and posterior predictive checks: do the model's replays look like the comparisons?"""

from collections.abc import Callable
from itertools import product
from typing import Any

import numpy as np
import pandas as pd

from compare_ppl.diagnostics import cycles
from compare_ppl.diagnostics.replicates import Contests, Replicates
from compare_ppl.modelling.comparisons import ComparisonTerm

type Statistic = Callable[[ComparisonTerm, Contests], float]

SURPRISING = 0.01
"""The share of replays beyond the observed value, at or below which a check fails."""

COLUMNS = ["source", "check", "observed", "low", "high", "p_value"]

SPREAD, AGREEMENT, ONE_SIDED = "spread of win rates", "repeats that agree", "unbeaten or winless"
FIRST_SIDE, OWNERS = "first side wins", "owner's side wins"
OF_CYCLES: dict[str, Statistic] = {
    "strongest cycle": cycles.strongest_cycle,
    "circular triples": cycles.circular_triples,
}


def _records(term: ComparisonTerm, contests: Contests) -> tuple[np.ndarray, np.ndarray]:
    """The win rate and the number of comparisons of each entity that has any."""
    sides = np.concatenate([term.first, term.second])
    wins = np.bincount(sides, np.concatenate([contests.first_wins, ~contests.first_wins]))
    count = np.bincount(sides)
    return wins[count > 0] / count[count > 0], count[count > 0]


def _spread(term: ComparisonTerm, contests: Contests) -> float:
    rate, count = _records(term, contests)
    return float(np.sqrt(np.average((rate - 0.5) ** 2, weights=count)))


def _one_sided(term: ComparisonTerm, contests: Contests) -> float:
    return float(np.isin(_records(term, contests)[0], (0, 1)).mean())


def _agreement(term: ComparisonTerm, contests: Contests) -> float:
    """How often two comparisons of one pair on one aspect have the same winner."""
    wins = cycles.wins_of(term, contests)
    count = (wins + wins.T).data
    repeats = count @ (count - 1) / 2
    return float(wins.data @ (wins.data - 1) / repeats) if repeats else np.nan


def _statistics(term: ComparisonTerm, votes: bool) -> dict[str, Statistic]:
    found: dict[str, Statistic] = {SPREAD: _spread, ONE_SIDED: _one_sided, AGREEMENT: _agreement}
    if votes:  # a writer chooses whom to name first after choosing the winner, so text has none
        found[FIRST_SIDE] = lambda _, contests: float(contests.first_wins.mean())
    if (owner := term.owner) is not None and owner.any():
        found[OWNERS] = lambda _, contests: np.mean(
            (contests.first_wins == (owner > 0))[owner != 0]
        )
    return found


def comparison_checks(replicates: Replicates, *, votes: bool) -> list[tuple[Any, ...]]:
    """Each statistic of the comparisons, against the middle 95% of its replays.

    `p_value` is the share of replays at least as far out as the observed value, on its side.
    For the two statistics of cycles only the upper side counts. The prior is checked on the two
    statistics that its `score_scale` decides.
    """
    term, rows = replicates.term, []
    for name, statistic in (_statistics(term, votes) | OF_CYCLES).items():
        observed = np.array([statistic(term, one) for one in replicates.observed])
        defined = np.isfinite(observed)  # a replay keeps the aspects, so the same pairs repeat
        if defined.mean() < 0.5:
            continue
        observed = observed[defined]
        with_prior = name in (SPREAD, ONE_SIDED) and replicates.prior
        for source in ["prior", "posterior"] if with_prior else ["posterior"]:
            replayed = np.array([statistic(term, one) for one in getattr(replicates, source)])
            rows.append(judged(source, name, observed, replayed[defined]))
    return rows


def judged(source: str, name: str, observed: Any, replayed: np.ndarray) -> tuple[Any, ...]:
    """One row of the table of checks."""
    above, below = np.mean(replayed >= observed), np.mean(replayed <= observed)
    p_value = above if name in OF_CYCLES else min(above, below)
    return source, name, np.mean(observed), *np.quantile(replayed, [0.025, 0.975]), p_value


def predictive_table(rows: list[tuple[Any, ...]]) -> pd.DataFrame:
    """The `judged` rows, the prior's first."""
    table = pd.DataFrame(rows, columns=COLUMNS)
    table["passed"] = table["p_value"] > SURPRISING
    return table.sort_values("source", ascending=False, kind="stable", ignore_index=True)


def predictive_advice(table: pd.DataFrame, *, beside_reviews: bool = False) -> list[str]:
    """What the failed checks mean, other than those of cycles."""
    failed = {(row.source, row.check): row for row in table[~table["passed"]].itertuples()}
    advice = []
    if row := failed.get(("posterior", FIRST_SIDE)):
        advice.append(
            f"The first side wins {row.observed:.0%} of the votes, where the scores explain "
            f"{row.low:.0%} to {row.high:.0%}. If voters favour a position, show the sides in "
            "random order. If the file merely lists winners first, no harm is done."
        )
    if row := failed.get(("posterior", AGREEMENT)):
        remedy = "Check that no comparison was entered twice, once each way."
        if row.observed > (row.low + row.high) / 2:
            remedy = (
                "Check that rows were not copied, since each counts as new evidence. If opinions "
                "are really that firm, try a larger --prior score_scale."
            )
        advice.append(
            f"Two comparisons of one pair agree {row.observed:.0%} of the time, where the model "
            f"expects {row.low:.0%} to {row.high:.0%}. {remedy}"
        )
    for key in product(["posterior", "prior"], [SPREAD, ONE_SIDED]):
        if row := failed.get(key):
            more = row.observed > (row.low + row.high) / 2
            advice.append(
                f"The comparisons are {'more' if more else 'less'} one-sided than the scores "
                f"explain ({key[1]}). See whether the order holds with --evidence comparisons."
                if beside_reviews
                else f"The entities differ {'more' if more else 'less'} than the {key[0]} expects "
                f"({key[1]}). See whether the order holds with a "
                f"{'larger' if more else 'smaller'} --prior score_scale."
            )
            break
    if row := failed.get(("posterior", OWNERS)):
        advice.append(
            f"Owners' products win {row.observed:.0%} of their comparisons, where the fit expects "
            f"{row.low:.0%} to {row.high:.0%}. Check it with --engine nuts."
        )
    return advice
