"""Whether an engine has settled: an optimiser's bound, or a sampler's chains."""

import numpy as np
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from compare_ppl.plots.style import BLUE, ORANGE, label, new_figure, tidy
from compare_ppl.ranking.fitted import Fit
from compare_ppl.ranking.result import Ranking, fit_of
from compare_ppl.readers.guidance import OVERALL

_TRACED = 3  # scores
_WINDOW = 20  # steps


def _bound(fit: Fit) -> Figure:
    bound = fit.posterior.objective[0]
    steps = np.arange(1, len(bound) + 1)
    figure = new_figure(7, 3.6)
    axes = figure.add_subplot()
    if fit.engine == "svi" and len(bound) > _WINDOW:
        axes.plot(steps, bound, color=BLUE, alpha=0.3, linewidth=1, label="each step's estimate")
        smooth = np.convolve(bound, np.full(_WINDOW, 1 / _WINDOW), "valid")
        axes.plot(steps[_WINDOW - 1 :], smooth, color=BLUE, label=f"mean of the last {_WINDOW}")
        axes.legend(frameon=False)
    else:
        axes.plot(steps, bound, ".-", color=BLUE)
    axes.set(xlabel="step", ylabel="evidence lower bound")
    axes.xaxis.set_major_locator(MaxNLocator(integer=True))
    axes.ticklabel_format(axis="y", useOffset=False)
    state = "converged" if fit.posterior.converged else "had not converged"
    tidy(axes, f"{fit.engine} {state} after {len(bound):,} steps")
    return figure


def _chains(fit: Fit) -> Figure:
    posterior, names = fit.posterior, fit.entities
    score = fit.scales[OVERALL].draws.reshape(*posterior.draws["score"].shape[:3])
    disagreement = score.mean(axis=1).std(axis=0) / (score.std(axis=(0, 1)) + 1e-9)
    traces = {f"{fit.engine}: log density of each chain": posterior.objective}
    for entity in np.argsort(-disagreement, kind="stable")[:_TRACED]:
        traces[f"overall score of {label(names[entity])}"] = score[..., entity]

    figure = new_figure(9, 0.5 + 1.7 * len(traces))
    grid = figure.subplots(len(traces), 2, sharey="row", width_ratios=[5, 1])
    for (trace, spread), (title, chains) in zip(grid, traces.items(), strict=True):
        edges = np.histogram_bin_edges(chains.astype(float), 25)
        for chain in chains:
            (line,) = trace.plot(chain, linewidth=0.6, alpha=0.7)
            counts, _ = np.histogram(chain, edges)
            spread.stairs(counts, edges, orientation="horizontal", color=line.get_color())
        trace.margins(x=0)
        tidy(trace, title)
        spread.set_axis_off()
    diverging = np.nonzero(posterior.sample_stats.get("diverging", np.zeros((1, 1))))
    if count := len(diverging[0]):
        heights = posterior.objective[diverging]
        grid[0, 0].plot(diverging[1], heights, "x", color=ORANGE, label=f"{count:,} divergent")
        grid[0, 0].legend(frameon=False)
    grid[-1, 0].set_xlabel("draw")
    return figure


def plot_convergence(ranking: Ranking) -> Figure:
    """The bound of ``svi`` or ``cavi`` by step, or the chains of ``nuts`` or ``gibbs``.

    A bound should end flat. Chains should overlap; beside the log density, the three overall
    scores on which they differ most are shown.
    """
    fit = fit_of(ranking)
    return _bound(fit) if fit.engine in ("svi", "cavi") else _chains(fit)
