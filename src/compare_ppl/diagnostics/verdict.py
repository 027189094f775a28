"""The short verdict on a fit: on its evidence, and on whether the engine did its job."""

from dataclasses import dataclass

from compare_ppl.diagnostics.trust import judge_evidence
from compare_ppl.ranking import convergence
from compare_ppl.ranking.fitted import Fit
from compare_ppl.ranking.result import Ranking, fit_of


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
    advice: tuple[str, ...] = ()

    def __str__(self) -> str:
        return "\n".join([self.headline, *(f"- {line}" for line in self.advice)])


def of_engine(fit: Fit) -> Verdict:
    """Whether the engine did its job. An optimiser that did has nothing to say."""
    if fit.engine not in convergence.SAMPLERS:
        if fit.posterior.converged:
            return Verdict(True, "")
        stopped = f"The {fit.engine} fit had not converged after {fit.posterior.objective.size:,}"
        advice = "Run again with more --steps, or with --engine nuts."
        return Verdict(False, f"{stopped} steps, so the scores may be off.", (advice,))
    if faults := convergence.sampler_faults(fit):
        return Verdict(False, f"Do not rely on this {fit.engine} fit yet.", tuple(faults))
    table = convergence.chain_table(fit)
    figures = (
        f"R-hat at most {table['r_hat'].max():.2f}, at least "
        f"{convergence.least_ess(table):,.0f} effective draws"
    )
    if "diverging" in fit.posterior.sample_stats:
        figures += f", divergences: {convergence.divergences(fit) or 'none'}"
    if len(fit.posterior.draws["score"]) == 1:
        advice = "One chain cannot show whether another start ends elsewhere. Use --chains 4."
        return Verdict(True, f"The {fit.engine} chain is steady ({figures}).", (advice,))
    return Verdict(True, f"The {fit.engine} chains agree ({figures}).")


def verdict(ranking: Ranking) -> Verdict:
    """Say how far the evidence bears the ranking, and what would make it firmer.

    A fault of the engine comes first. This does not test the model against the data; `diagnose`
    does.
    """
    engine, trust = of_engine(fit_of(ranking)), judge_evidence(ranking)
    parts = (trust.headline, engine.headline) if engine.ok else (engine.headline, trust.headline)
    cautions = [remark.text for remark in trust.remarks if remark.caution]
    return Verdict(engine.ok, " ".join(parts).strip(), (*engine.advice, *cautions))
