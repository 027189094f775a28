"""`diagnose`: every check of a ranking, with a verdict on them all."""

import textwrap
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from compare_ppl.diagnostics import predictive, reviews, second_fit
from compare_ppl.diagnostics.cycles import cycle_table
from compare_ppl.diagnostics.influence import influence_table
from compare_ppl.diagnostics.loo import loo_summary
from compare_ppl.diagnostics.replicates import replicate
from compare_ppl.diagnostics.verdict import Verdict, verdict
from compare_ppl.errors import InputError
from compare_ppl.inference.posterior import Effort
from compare_ppl.ranking import convergence
from compare_ppl.ranking.fitted import Fit
from compare_ppl.ranking.presets import choose_seed
from compare_ppl.ranking.result import Ranking, fit_of
from compare_ppl.wording import printable

_SHOWN, _CELL_WIDTH = 5, 70


@dataclass(frozen=True, eq=False, repr=False)
class Diagnosis:
    """What `diagnose` found. Print it for a summary; the tables hold the rest.

    Attributes:
        verdict: whether to trust the ranking, and what to do.
        chains: R-hat and effective sample sizes, the worst first. They are the ranking's own if
            a sampler made it, else those of the second fit, else there are none.
        divergences: how many draws of those chains diverged.
        loo: `elpd` and `se` by PSIS-LOO, the `rows` used and how many of them are `unreliable`;
            None if there are too few draws.
        predictive: prior and posterior predictive checks, those of cycles among them.
        cycles: the strongest cycles. `predictive` says whether chance explains them.
        influential: the comparisons that the ranking depends on most.
        influential_reviews: the reviews whose stars and opinions it depends on most.
        engines: the scores of two engines side by side; empty without a second fit.
        notes: what was sampled or left out.
    """

    verdict: Verdict
    chains: pd.DataFrame
    divergences: int
    loo: pd.Series | None
    predictive: pd.DataFrame
    cycles: pd.DataFrame
    influential: pd.DataFrame
    engines: pd.DataFrame
    notes: tuple[str, ...]
    influential_reviews: pd.DataFrame

    def __repr__(self) -> str:
        parts = [_wrapped(self.verdict.headline, *(f"- {line}" for line in self.verdict.advice))]
        if len(self.chains):
            title = f"Chains, the worst R-hat first (divergences: {self.divergences:,})"
            worst = self.chains.head(_SHOWN).round({"ess_bulk": 0, "ess_tail": 0})
            parts.append(_section(title, worst.astype({"ess_bulk": int, "ess_tail": int})))
        if len(self.engines):
            widest = self.engines.sort_values("gap", key=abs, ascending=False).head(_SHOWN)
            ratio = self.engines["width_ratio"].median()
            title = f"Two engines, the widest gaps first (median width ratio: {ratio:.2f})"
            parts.append(_section(title, widest))
        title = "Predictive checks: the data, and the middle 95% of the model's replays"
        if len(self.predictive):
            parts.append(_section(title, self.predictive))
        if len(self.cycles):
            parts.append(_section("The strongest cycles", self.cycles))
        if len(self.influential):
            parts.append(_section("The rows that the ranking depends on most", self.influential))
        if len(self.influential_reviews):
            parts.append(_section("The reviews that it depends on most", self.influential_reviews))
        if (loo := self.loo) is not None:
            parts.append(
                f"Leave-one-out elpd: {loo['elpd']:,.1f} ± {loo['se']:,.1f}; Pareto k is too high "
                f"for {loo['unreliable']:,.0f} of {loo['rows']:,.0f} rows."
            )
        return "\n\n".join([*parts, *map(_wrapped, self.notes)])


def _wrapped(*lines: str) -> str:
    return "\n".join(
        textwrap.fill(
            printable(line),
            100,
            subsequent_indent="  " * line.startswith("- "),
            break_on_hyphens=False,
        )
        for line in lines
    )


def _section(title: str, table: pd.DataFrame) -> str:
    def short(cell: object) -> object:
        if not isinstance(cell, str):
            return cell
        text = printable(cell)
        return text if len(text) <= _CELL_WIDTH else text[: _CELL_WIDTH - 3] + "..."

    return f"{title}\n{table.map(short).to_string(index=False, float_format='{:.2f}'.format)}"


def _cycle_advice(checks: pd.DataFrame, cycles: pd.DataFrame) -> list[str]:
    if checks.loc[checks["check"].isin(predictive.OF_CYCLES), "passed"].all():
        return []
    example = f", such as {cycles['cycle'].iloc[0]}" if len(cycles) else ""
    return [
        f"The comparisons run in cycles that chance does not explain{example}. One scale hides "
        "that: split them by aspect, or judge those pairs by their own comparisons. First check "
        "that rows were not copied, which makes a chance cycle look firm."
    ]


def _side_by_side(fit: Fit, other: Fit) -> tuple[pd.DataFrame, list[str], list[str]]:
    """The table, what it holds against `fit`, and what else it shows."""
    rough, exact = (other, fit) if fit.engine == "nuts" else (fit, other)
    table = second_fit.engine_table(rough, exact)
    if exact is fit:
        return table, [], []
    if faults := convergence.sampler_faults(exact):
        return table, [], [f"The second fit, by nuts, is too poor to judge by. {faults[0]}"]
    return table, second_fit.disagreements(table, fit.engine), []


def _of_comparisons(
    fit: Fit, top: int, seed: int, notes: list[str]
) -> tuple[list[tuple[Any, ...]], pd.DataFrame, pd.DataFrame]:
    """The predictive checks, the cycles and the influential rows of the comparisons."""
    if not fit.counted.any():
        return [], pd.DataFrame(columns=["aspect", "cycle"]), pd.DataFrame(columns=["row"])
    replicates = replicate(fit, np.random.default_rng(seed))
    if len(replicates.rows) < fit.counted.sum():
        notes.append(
            f"The predictive checks and cycles use {len(replicates.rows):,} of "
            f"{fit.counted.sum():,} rows, among the entities that are compared most."
        )
    return (
        predictive.comparison_checks(replicates, votes=fit.evidence.comparison_reader is None),
        cycle_table(fit, replicates.term, replicates.rows),
        influence_table(fit, top),
    )


def diagnose(
    ranking: Ranking,
    *,
    side_by_side: bool | None = None,
    effort: Effort | None = None,
    top: int = 10,
    seed: int | None = 0,
    progress: bool = False,
) -> Diagnosis:
    """Check the engine's work, and check the model against the data.

    Args:
        ranking: From `rank` or `load`.
        side_by_side: Fit the same model again with NUTS, or with SVI if NUTS made `ranking`.
            By default that is done where it is quick.
        effort: Steps, draws and chains of that second fit.
        top: How many influential rows to list.
        seed: The same ranking and seed give the same result.
        progress: Show the second fit's progress on standard error.
    """
    if not isinstance(ranking, Ranking):
        raise InputError("diagnose takes a Ranking. Get one from rank or load.")
    if top < 1:
        raise InputError(f"top is {top}; it must be 1 or more.")
    seed = choose_seed(seed)
    fit = sampled = fit_of(ranking)
    own, engines, notes = verdict(ranking), pd.DataFrame(columns=["aspect", "entity"]), []
    faults: list[str] = []
    doubts: list[str] = []
    if fit.model_is_lost:
        notes.append(
            "A saved ranking does not hold your own model, so there is no second "
            "fit and no check of the prior. Diagnose it before saving for those."
        )
    elif second_fit.is_quick(fit) if side_by_side is None else side_by_side:
        other = second_fit.second_fit(fit, effort, seed, progress)
        engines, faults, doubts = _side_by_side(fit, other)
        if fit.engine not in convergence.SAMPLERS:
            sampled = other
            notes.append(
                f"The chains are those of a second fit by nuts, since {fit.engine} has none."
            )
    elif side_by_side is None:
        notes.append("A second fit by nuts would be slow here. Ask for it with --side-by-side.")

    rows, cycles, influential = _of_comparisons(fit, top, seed, notes)
    for name, figures in reviews.replayed_reviews(fit, np.random.default_rng(seed)).items():
        rows.append(predictive.judged("posterior", name, *figures))
    checks = predictive.predictive_table(rows)
    circular = _cycle_advice(checks, cycles)
    if not circular:  # cycles break the other checks too, whose advice would then mislead
        doubts += predictive.predictive_advice(checks, beside_reviews=bool(fit.other_terms))
    doubts += reviews.review_advice(checks)
    if (loo := loo_summary(fit)) is None:
        notes.append("The fit kept too few draws for leave-one-out validation.")

    if not own.ok:
        finding = ""
    elif circular:
        finding = "One scale does not explain these comparisons."
    elif faults:
        finding = f"The {fit.engine} fit does not agree with nuts."
    else:
        finding = "Some checks need a look." if doubts else "The checks found nothing more."
    headline = f"{own.headline} {finding}".strip()
    ok, advice = own.ok and not circular and not faults, (*circular, *faults, *doubts)
    return Diagnosis(
        verdict=Verdict(ok, headline, (*advice, *own.advice) if own.ok else (*own.advice, *advice)),
        chains=convergence.chain_table(sampled),
        divergences=convergence.divergences(sampled),
        loo=loo,
        predictive=checks,
        cycles=cycles,
        influential=influential,
        engines=engines,
        notes=tuple(notes),
        influential_reviews=reviews.influential_reviews(fit, top),
    )
