"""`diagnose`: every check of a ranking, with a verdict on them all."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from compare_ppl.diagnostics import predictive, second_fit
from compare_ppl.diagnostics.cycles import cycle_table
from compare_ppl.diagnostics.influence import influence_table, influential_reviews
from compare_ppl.diagnostics.loo import loo_summary
from compare_ppl.diagnostics.replicates import checked_rows
from compare_ppl.diagnostics.verdict import Verdict, verdict
from compare_ppl.errors import InputError
from compare_ppl.inference.posterior import Effort
from compare_ppl.ranking import convergence
from compare_ppl.ranking.presets import choose_seed
from compare_ppl.ranking.result import Ranking, fit_of
from compare_ppl.wording import printable, shorten, wrapped

_SHOWN = 5
_CYCLES = (
    "The comparisons run in cycles that chance does not explain{}. One scale hides that: split "
    "them by aspect, or judge those pairs by their own comparisons. First check that rows were "
    "not copied, which makes a chance cycle look firm."
)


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
        advice = [wrapped(line, "- ") for line in self.verdict.advice]
        worst = self.chains.head(_SHOWN).round({"ess_bulk": 0, "ess_tail": 0})
        worst = worst.astype({"ess_bulk": int, "ess_tail": int})
        tables = {f"Chains, the worst R-hat first (divergences: {self.divergences:,})": worst}
        if len(self.engines):
            ratio = self.engines["width_ratio"].median()
            title = f"Two engines, the widest gaps first (median width ratio: {ratio:.2f})"
            tables[title] = self.engines.sort_values("gap", key=abs, ascending=False).head(_SHOWN)
        tables |= {
            "Predictive checks: the data, and the middle 95% of the replays": self.predictive,
            "The strongest cycles": self.cycles,
            "The rows that the ranking depends on most": self.influential,
            "The reviews that it depends on most": self.influential_reviews,
        }
        parts = ["\n".join([wrapped(self.verdict.headline), *advice])]
        parts += [_section(title, table) for title, table in tables.items() if len(table)]
        if (loo := self.loo) is not None:
            parts.append(
                f"Leave-one-out elpd: {loo['elpd']:,.1f} ± {loo['se']:,.1f}; Pareto k is too high "
                f"for {loo['unreliable']:,.0f} of {loo['rows']:,.0f} rows."
            )
        return "\n\n".join([*parts, *map(wrapped, self.notes)])


def _section(title: str, table: pd.DataFrame) -> str:
    cells = table.map(lambda cell: shorten(printable(cell), 70) if isinstance(cell, str) else cell)
    return f"{title}\n{cells.to_string(index=False, float_format='{:.2f}'.format)}"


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
        rough, exact = (other, fit) if fit.engine == "nuts" else (fit, other)
        engines = second_fit.engine_table(rough, exact)
        if exact is other and (poor := convergence.sampler_faults(exact)):
            doubts.append(f"The second fit, by nuts, is too poor to judge by. {poor[0]}")
        elif exact is other:
            faults = second_fit.disagreements(engines, fit.engine)
        if fit.engine not in convergence.SAMPLERS:
            sampled = other
            notes.append(f"The chains are those of a second fit by nuts: {fit.engine} has none.")
    elif side_by_side is None:
        notes.append("A second fit by nuts would be slow here. Ask for it with --side-by-side.")

    rng = np.random.default_rng(seed)
    rows = checked_rows(fit, rng)
    if fit.replaced:
        rows = rows[:0] if "comparison" in fit.replaced else rows
        notes.append(
            f"Your model replaces the term {' and '.join(fit.replaced)}, so the checks that rest "
            "on the built-in likelihood are left out."
        )
    if 0 < len(rows) < fit.counted.sum():
        notes.append(
            f"The predictive checks and cycles use {len(rows):,} of {fit.counted.sum():,} rows, "
            "among the entities that are compared most."
        )
    checks = predictive.predictive_table(fit, rows, rng)
    cycles = cycle_table(fit, rows) if len(rows) else pd.DataFrame(columns=["aspect", "cycle"])
    failed, finding = checks[~checks["passed"]], f"The {fit.engine} fit does not agree with nuts."
    if failed["check"].isin(predictive.OF_CYCLES).any():
        # Cycles break the other checks too, whose advice would then mislead.
        faults.insert(0, _CYCLES.format("".join(", such as " + cycles["cycle"].head(1))))
        finding = "One scale does not explain these comparisons."
    else:
        doubts += predictive.predictive_advice(failed, beside_reviews=bool(fit.other_terms))
    if (loo := loo_summary(fit)) is None:
        notes.append("The fit kept too few draws, or no likelihood, for leave-one-out validation.")

    if not faults:
        finding = "Some checks need a look." if doubts else "The checks found nothing more."
    whole = Verdict(not faults, f"{own.headline} {finding}", (*faults, *doubts, *own.advice))
    return Diagnosis(
        verdict=whole if own.ok else Verdict(False, own.headline, (*own.advice, *faults, *doubts)),
        chains=convergence.chain_table(sampled),
        divergences=convergence.divergences(sampled),
        loo=loo,
        predictive=checks,
        cycles=cycles,
        influential=influence_table(fit, top) if len(rows) else pd.DataFrame(columns=["row"]),
        engines=engines,
        notes=tuple(notes),
        influential_reviews=influential_reviews(fit, top),
    )
