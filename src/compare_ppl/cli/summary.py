"""A ranking, as the terminal shows it."""

from collections.abc import Iterator

import numpy as np

from compare_ppl.cli.extract import describe
from compare_ppl.diagnostics.trust import WARNINGS, judge_evidence, owners_in_words
from compare_ppl.ranking.fitted import Fit
from compare_ppl.ranking.result import Ranking, fit_of, verdicts_of
from compare_ppl.summaries.figures import COMPLAINT, PRAISE, SIDES, Figures
from compare_ppl.summaries.focus import find_focus
from compare_ppl.summaries.verdicts import Verdicts
from compare_ppl.wording import as_percent, counted, listed, printable, wrapped

_SHOWN, _SHOWN_OF_AN_ASPECT = 10, 3
_LONGEST_NAME = 44


def _aligned(rows: list[list[str]]) -> list[str]:
    """A table whose first column is on the left, and whose others are on the right."""
    rows = [[name[:_LONGEST_NAME], *cells] for name, *cells in rows]
    first, *widths = (max(map(len, column)) for column in zip(*rows, strict=True))
    return ["  ".join([name.ljust(first), *map(str.rjust, cells, widths)]) for name, *cells in rows]


def _ranking(verdicts: Verdicts, scale: int, focus: int | None) -> list[str]:
    """The first rows of one ranking, and the row of the `focus`."""
    figures = verdicts.figures
    everyone = figures.cells[0][figures.cells[1] == scale]
    most = _SHOWN_OF_AN_ASPECT if figures.has_opinions and scale else _SHOWN
    best = figures.in_order(scale, figures.group[everyone[0], scale])
    best = best[: most + (len(everyone) == most + 1)]
    top = everyone[np.isin(everyone, best) | (everyone == focus)]
    counts = {"comparisons": figures.comparisons[:, scale]}
    if figures.fit.reviews:
        counts = {"reviews": figures.reviews}
    if figures.has_opinions:
        counts["praise"] = figures.counts[PRAISE][:, scale]
        counts["complaints"] = figures.counts[COMPLAINT][:, scale]
    rows = [[printable(figures.aspects[scale]), "score", "95% interval", *counts]]
    for entity in top:
        score, low, high = (f"{value:z.2f}" for value in figures.interval[entity, scale])
        name = f"{figures.rank[entity, scale] or '-':>2}  {printable(figures.names[entity])}"
        rows.append(
            [name, score, f"{low} to {high:>5}", *(f"{n[entity]:,}" for n in counts.values())]
        )
    notes = ["", *np.where(verdicts.judged[top, scale], "", "  too little evidence")]
    lines = [line + note for line, note in zip(_aligned(rows), notes, strict=True)]
    if more := len(everyone) - len(top):
        lines.append(f"    and {more:,} more")
    return lines


def _shares(figures: Figures) -> list[str]:
    """The one product's praise and complaints."""
    rows = [["", "praise", "complaints"]]
    for scale, name in enumerate(figures.aspects):
        cells = ((figures.counts[s][0, scale], figures.shares[s][0, scale].share) for s in SIDES)
        rows.append([printable(name), *(f"{n:,} {as_percent(p):>4}" for n, p in cells)])
    return _aligned(rows)


def _tables(verdicts: Verdicts, focus: int | None) -> list[list[str]]:
    figures = verdicts.figures
    if len(figures.names) == 1:
        return [_shares(figures)] * figures.has_opinions
    scales = np.unique(figures.cells[1])
    rest = listed([figures.aspects[scale] for scale in scales[_SHOWN:]], _SHOWN)
    tables = [_ranking(verdicts, scale, focus) for scale in scales[:_SHOWN]]
    return [*tables, [wrapped(f"rankings.csv also has {rest}.")] * bool(rest)]


def _account(fit: Fit) -> Iterator[str]:
    """What was read, and what was left out."""
    if reviews := fit.reviews:
        used, left_out = int(reviews.counted.sum()), fit.evidence.left_out()
        reasons = listed([f"{count:,} ({reason})" for reason, count in left_out.items()], 5)
        kinds = ["stars"] * reviews.has_stars + ["opinions"] * fit.evidence.has_opinions
        text = f"Used the {listed(kinds)} in {used:,} of {counted(len(reviews.status), 'review')}."
        text += f" The rest: {reasons}." * bool(left_out)
        text += f" Used {counted(int(fit.counted.sum()), 'comparison')}." * bool(fit.counted.any())
        yield wrapped(text)
    elif notes := fit.comparisons.search:
        found = len(fit.comparisons.frame)
        yield describe(found, notes.reviews, notes.left_out, notes.unknown_rivals)


def summary(ranking: Ranking, focus: str | None = None) -> str:
    """The report's findings, how far to trust them, and the top of each ranking."""
    fit = fit_of(ranking)
    verdicts, trust = verdicts_of(ranking), judge_evidence(ranking)
    cautions = [one.text for one in trust.remarks if one.caution and one.topic != WARNINGS]
    parts = [
        [wrapped(finding, "- ") for finding in ranking.findings(focus)],
        list(map(wrapped, [" ".join([trust.headline, *trust.caveats]), *cautions])),
        *_tables(verdicts, find_focus(fit, focus)),
        [*_account(fit), *filter(None, [wrapped(owners_in_words(ranking))])],
    ]
    return "\n\n".join("\n".join(lines) for lines in parts if lines)
