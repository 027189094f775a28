"""``compare-ppl evaluate``: how well the model and the baselines recover a file's own labels."""

import argparse
from typing import TYPE_CHECKING, Any

from compare_ppl.cli.fit_options import add_fit_options, fit_inputs, fit_options
from compare_ppl.errors import InputError

if TYPE_CHECKING:
    import pandas as pd

    from compare_ppl.evaluation import Evaluation

_TABLES = ("summary", "splits", "by_aspect", "significance", "predictions")
_PLOT = "calibration.png"
_LEVEL = 0.05
_OF_READING = ("labels", "columns", "winner_values", "reviews", "seed")


def register(commands: Any) -> None:
    """Add the command to the parser's `commands`."""
    parser = commands.add_parser(
        "evaluate",
        help="measure accuracy on your own labels, against baselines",
        description="Hide some of the labels in FILE, and measure how well the model and each "
        "baseline recover them and the ranking that they imply.",
    )
    add = parser.add_argument
    add("file", metavar="FILE", help="as for rank, with winners filled in here or in --labels")
    add("--out", metavar="DIR", help="also write the full tables and a calibration plot here")
    add(
        "--shown",
        type=float,
        default=0.5,
        metavar="N",
        help="the share of labels to show, or from 1 up their number (default: 0.5)",
    )
    add("--splits", type=int, default=10, metavar="N", help="shuffles (default: 10)")
    add("--known-aspects", action="store_true", help="hide winners only, and show every aspect")
    add(
        "--baselines",
        metavar="LIST",
        help="none, or some of svm,svm-bigrams,svm-pagerank,naive-bayes,nb-em,majority "
        "(default: all that can run)",
    )
    add = parser.add_argument_group("outside facts to check the ranking against").add_argument
    add("--facts", metavar="FILE", help="names, then a column of numbers per aspect or overall")
    add("--lower-is-better", action="append", default=[], metavar="COLUMN", help="repeatable")
    add(
        "--margin",
        action="append",
        default=[],
        type=_margin,
        metavar="COLUMN=N",
        help="the difference that is too small to count; repeatable",
    )
    add_fit_options(parser)
    parser.set_defaults(run=run)


def _margin(text: str) -> tuple[str, float]:
    column, _, value = text.rpartition("=")
    try:
        return column, float(value)
    except ValueError:
        raise argparse.ArgumentTypeError(f"{text!r} is not COLUMN=NUMBER") from None


def _baselines(text: str | None) -> list[str] | None:
    if text is None:
        return None
    return [] if text == "none" else [name.strip() for name in text.split(",")]


def summary(evaluation: "Evaluation", significance: "pd.DataFrame") -> str:
    """The mean of each measure, for a terminal."""
    means = evaluation.summary.rename_axis(None)
    stars = significance.reindex_like(means).map(lambda p: "*" if p < _LEVEL else " ")
    cells = means.map("{:.3f}".format).where(means.notna(), "") + stars
    splits = evaluation.splits.index.get_level_values("split").nunique()
    lines = [cells.to_string(), "", f"Means over {splits} split{'s' * (splits > 1)}."]
    if "log_loss" in means:
        lines[-1] += " For log_loss and calibration_error, lower is better."
    if len(means) > 1:
        lines.append(f"* differs from {means.index[0]} by more than chance (p < {_LEVEL}).")
    return "\n".join(lines)


def run(args: argparse.Namespace) -> None:
    """Evaluate, then write every output or none."""
    from compare_ppl.files.results import ResultFolder

    if not args.facts and (args.lower_is_better or args.margin):
        raise InputError("--lower-is-better and --margin need --facts.")
    names = [f"{table}.csv" for table in _TABLES]
    if args.out:
        folder = ResultFolder(args.out, "evaluate", [args.file, args.facts, *fit_inputs(args)])
        folder.check([*names, _PLOT])

    from compare_ppl.evaluation import evaluate, fact_pairs
    from compare_ppl.files import write_table

    pairs = None
    if args.facts:
        pairs = fact_pairs(
            args.facts, lower_is_better=args.lower_is_better, margins=dict(args.margin)
        )
    model = fit_options(args)
    for name in ("evidence", "language", "audit"):
        if model.pop(name) not in (None, "comparisons"):
            raise InputError(f"evaluate measures comparisons in English, so leave out --{name}.")
    shared = {name: model.pop(name) for name in _OF_READING}
    evaluation = evaluate(
        args.file,
        models={"compare-ppl": model},
        baselines=_baselines(args.baselines),
        shown=args.shown,
        splits=args.splits,
        known_aspects=args.known_aspects,
        pairs=pairs,
        progress=True,
        **shared,
    )
    significance = evaluation.significance()
    print(summary(evaluation, significance))
    if not args.out:
        return
    measures = evaluation.summary, evaluation.splits, evaluation.by_aspect, significance
    tables = [*(table.reset_index() for table in measures), evaluation.predictions]
    # One forecast per sentence, since its repeats over splits would narrow the plot's intervals.
    own = evaluation.predictions.query("method == 'compare-ppl'").drop_duplicates("row")
    with folder.writing(names + [_PLOT] * (not own.empty)) as files:
        for name, table in zip(names, tables, strict=True):
            write_table(table.round(6), files[name])
        if not own.empty:
            from compare_ppl.plots import plot_calibration

            plot_calibration(own["p_first"], own["winner"] == "first").savefig(
                files[_PLOT], dpi=150
            )
    print(f"Wrote {', '.join(files)} to {args.out}")
