"""A ranking, as the terminal shows it."""

import textwrap
from collections.abc import Iterator

import pandas as pd

from compare_ppl.cli.extract import describe
from compare_ppl.diagnostics.trust import judge_evidence
from compare_ppl.ranking.fitted import Fit
from compare_ppl.ranking.result import Ranking, fit_of
from compare_ppl.report.figures import Figures
from compare_ppl.report.findings import findings
from compare_ppl.report.focus import find_focus
from compare_ppl.report.sentences import plain
from compare_ppl.report.standings import find_standings
from compare_ppl.wording import counted, listed, printable, share

_SHOWN, _SHOWN_OF_AN_ASPECT = 10, 3
_WIDTH, _LONGEST_NAME = 100, 40


def _wrapped(text: str, bullet: str = "") -> str:
    lines = textwrap.wrap(printable(text), _WIDTH - len(bullet), break_on_hyphens=False)
    return bullet + f"\n{' ' * len(bullet)}".join(lines)


def _ranking(aspect: str, table: pd.DataFrame, counts: list[str], focus: str | None) -> list[str]:
    """The first rows of one ranking, and the row of the `focus`."""
    most = _SHOWN_OF_AN_ASPECT if "praise" in counts and aspect != "overall" else _SHOWN
    top = table[table["group"] == table["group"].min()].head(most + (len(table) == most + 1))
    top = table[table.index.isin(top.index) | (table["entity"] == focus)]
    names = [printable(name)[:_LONGEST_NAME] for name in top["entity"]]
    title, places = printable(aspect)[:_LONGEST_NAME], max(len(str(top["rank"].max())), 2)
    width = max(map(len, [*names, title]))
    lines = [f"{title:<{width + places + 2}}  score     95% interval  {'  '.join(counts)}"]
    lines += [
        f"{row.rank:>{places}}  {name:<{width}} {row.score:>z6.2f}  {row.score_low:>z6.2f} to "
        f"{row.score_high:>z5.2f}  "
        + "  ".join(f"{getattr(row, count):>{len(count)},}" for count in counts)
        for name, row in zip(names, top.itertuples(), strict=True)
    ]
    if more := len(table) - len(top):
        groups = table["group"].nunique()
        apart = f", in {groups:,} groups that no comparison links" if groups > 1 else ""
        lines.append(f"    and {more:,} more{apart}")
    return lines


def _shares(figures: Figures) -> list[str]:
    """The one product's praise and complaints."""
    names = [printable(name)[:_LONGEST_NAME] for name in figures.aspects]
    width, total = max(map(len, names)), figures.reviews[0]
    rows = zip(names, figures.praise[:, 0], figures.complaints[:, 0], strict=True)
    return [f"{'':<{width}}{'praise':>16}{'complaints':>16}"] + [
        f"{name:<{width}}" + "".join(f"{count:>11,}{share(count, total):>5}" for count in counts)
        for name, *counts in rows
    ]


def _tables(figures: Figures, focus: int | None) -> Iterator[list[str]]:
    fit = figures.fit
    if len(figures.names) == 1:
        yield from [_shares(figures)] * figures.has_opinions
        return
    counts = ["comparisons" if not fit.reviews else "reviews"]
    counts += ["praise", "complaints"] * figures.has_opinions
    name = None if focus is None else fit.entities[focus]
    for aspect, table in list(fit.rankings.groupby("aspect", sort=False))[:_SHOWN]:
        yield _ranking(str(aspect), table, counts, name)


def _account(fit: Fit) -> Iterator[str]:
    """What was read, and what was left out."""
    if reviews := fit.reviews:
        used, left_out = int(reviews.counted.sum()), fit.evidence.left_out()
        reasons = listed([f"{count:,} ({reason})" for reason, count in left_out.items()], 5)
        kinds = ["stars"] * reviews.has_stars + ["opinions"] * fit.evidence.has_opinions
        text = f"Used the {listed(kinds)} in {used:,} of {counted(len(reviews.status), 'review')}."
        text += f" The rest: {reasons}." * bool(left_out)
        text += f" Used {counted(int(fit.counted.sum()), 'comparison')}." * bool(fit.counted.any())
        yield _wrapped(text)
    elif notes := fit.comparisons.search:
        found = len(fit.comparisons.frame)
        yield describe(found, notes.reviews, notes.left_out, notes.unknown_rivals)


def summary(ranking: Ranking, focus: str | None = None) -> str:
    """The report's findings, how far to trust them, and the top of each ranking."""
    fit = fit_of(ranking)
    figures, entity, trust = Figures(fit), find_focus(fit, focus), judge_evidence(fit)
    found = findings(figures, find_standings(figures), entity)
    # The reader's own doubts have been given as warnings.
    cautions = [r.text for r in trust.remarks if r.caution and r.topic not in ("Reading", "Copies")]
    if fit.trends and fit.trends.span_warning:
        cautions.append("The reviews cover very different spans, so different times are compared.")
    closing = list(_account(fit))
    if (owner := ranking.owner_advantage) is not None:
        closing.append(
            _wrapped(
                f"Against an equal rival, an owner's own product wins {owner['win_rate']:.0%} of "
                "comparisons. The scores are corrected for that."
            )
        )
    parts = [
        [_wrapped(plain(finding, figures.names), "- ") for finding in found],
        list(map(_wrapped, [trust.headline, *cautions])),
        *_tables(figures, entity),
        closing,
    ]
    return "\n\n".join("\n".join(lines) for lines in parts if lines)
