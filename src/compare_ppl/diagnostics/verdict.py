"""The short verdict on a fit: on its evidence, and on whether the engine did its job."""

from dataclasses import dataclass

import numpy as np

from compare_ppl.diagnostics.trust import judge_evidence
from compare_ppl.outcomes import has_winner
from compare_ppl.ranking import convergence
from compare_ppl.ranking.fitted import FEWEST_MENTIONS, Fit
from compare_ppl.ranking.result import Ranking, fit_of
from compare_ppl.readers.guidance import OVERALL
from compare_ppl.summaries.figures import Figures


@dataclass(frozen=True)
class Verdict:
    """Whether a fit can be trusted, in plain words.

    Attributes:
        ok: False if the numbers should not be used as they stand. Weak evidence is no such
            fault, since the intervals then say so.
        headline: a sentence or two.
        advice: what to do next, the most pressing first. A sound fit can have advice too.
    """

    ok: bool
    headline: str
    advice: tuple[str, ...]

    def __str__(self) -> str:
        return "\n".join([self.headline, *(f"- {line}" for line in self.advice)])


def _of_optimiser(fit: Fit) -> Verdict:
    steps = fit.posterior.objective.size
    if fit.posterior.converged:
        return Verdict(True, "", ())
    return Verdict(
        False,
        f"The {fit.engine} fit had not converged after {steps:,} steps, so the scores may be off.",
        ("Run again with more --steps, or with --engine nuts.",),
    )


def _of_sampler(fit: Fit) -> Verdict:
    if faults := convergence.sampler_faults(fit):
        return Verdict(False, f"Do not rely on this {fit.engine} fit yet.", tuple(faults))
    table, diverged = convergence.chain_table(fit), convergence.divergences(fit)
    figures = (
        f"R-hat at most {table['r_hat'].max():.2f}, at least "
        f"{convergence.least_ess(table):,.0f} effective draws"
    )
    if "diverging" in fit.posterior.sample_stats:
        figures += f", divergences: {diverged or 'none'}"
    if len(fit.posterior.draws["score"]) == 1:
        advice = "One chain cannot show whether another start ends elsewhere. Use --chains 4."
        return Verdict(True, f"The {fit.engine} chain is steady ({figures}).", (advice,))
    return Verdict(True, f"The {fit.engine} chains agree ({figures}).", ())


def data_advice(fit: Fit) -> list[str]:
    """The limits of the data, which no engine can mend."""
    overall, advice = fit.scales[OVERALL], []
    if (groups := overall.group.max() + 1) > 1:
        advice.append(
            f"The products fall into {groups:,} groups that no comparison links, and ranks hold "
            "only within a group. Add comparisons across groups to join them."
        )
    if thin := np.count_nonzero(overall.mentions < FEWEST_MENTIONS):
        advice.append(
            f"{thin:,} of {len(overall.group):,} products {'has' if thin == 1 else 'have'} fewer "
            f"than {FEWEST_MENTIONS} {Figures(fit).unit}s. "
            "Go by the intervals there, not the ranks."
        )
    is_read = not fit.reviews and fit.evidence.comparison_reader is not None
    if is_read and not has_winner(fit.comparisons.outcome).any():
        advice.append(
            "No winner is labelled, so every outcome was read from its wording. Labels would "
            "check that: --to-label 50 picks the most useful sentences, and --labels reads them."
        )
    return advice


def of_engine(fit: Fit) -> Verdict:
    """Whether the engine did its job. An optimiser that did has nothing to say."""
    return _of_sampler(fit) if fit.engine in convergence.SAMPLERS else _of_optimiser(fit)


def verdict(ranking: Ranking) -> Verdict:
    """Say how far the evidence bears the ranking, and what would make it firmer.

    A fault of the engine comes first. This does not test the model against the data; `diagnose`
    does.
    """
    fit = fit_of(ranking)
    engine, trust = of_engine(fit), judge_evidence(fit)
    parts = (trust.headline, engine.headline) if engine.ok else (engine.headline, trust.headline)
    cautions = [remark.text for remark in trust.remarks if remark.caution]
    return Verdict(
        engine.ok, " ".join(parts).strip(), (*engine.advice, *data_advice(fit), *cautions)
    )
