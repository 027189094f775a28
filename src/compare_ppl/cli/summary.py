"""A ranking, as the terminal shows it."""

from compare_ppl.cli.extract import describe
from compare_ppl.ranking.result import Ranking, fit_of

_SHOWN = 10


def summary(ranking: Ranking, focus: str | None = None) -> str:
    """The top of each ranking, for a terminal."""
    fit, lines = fit_of(ranking), []
    if notes := fit.extraction:
        found = len(fit.problem.table.frame)
        lines += [describe(found, notes.reviews, notes.left_out, notes.unknown_rivals), ""]
    for aspect, table in list(fit.rankings.groupby("aspect", sort=False))[:_SHOWN]:
        top = table[table["group"] == table["group"].min()].head(_SHOWN)
        names = ["".join(filter(str.isprintable, name))[:40] for name in top["entity"]]
        width = max(map(len, [*names, str(aspect)]))
        lines.append(f"{aspect:<{width + 4}}  score     95% interval  comparisons")
        lines += [
            f"{row.rank:>2}  {name:<{width}} {row.score:>z6.2f}  {row.score_low:>z6.2f} to "
            f"{row.score_high:>z5.2f}  {row.comparisons:>11,}"
            for name, row in zip(names, top.itertuples(), strict=True)
        ]
        if more := len(table) - len(top):
            groups = table["group"].nunique()
            apart = f", in {groups:,} groups that no comparison links" if groups > 1 else ""
            lines.append(f"    and {more:,} more{apart}")
        lines.append("")
    if (owner := ranking.owner_advantage) is not None:
        lines.append(
            f"Against an equal rival, an owner's own product wins {owner['win_rate']:.0%} of "
            "comparisons. The scores are corrected for that."
        )
    return "\n".join(lines)
