"""``compare-ppl rank``: from reviews, comparisons or votes to rankings and a report."""

import argparse
from pathlib import Path
from typing import TYPE_CHECKING, Any

from compare_ppl.cli import earlier
from compare_ppl.cli.fit_options import add_fit_options, fit_inputs, fit_options
from compare_ppl.errors import InputError, warn

if TYPE_CHECKING:
    import pandas as pd

    from compare_ppl.files.results import ResultFolder
    from compare_ppl.ranking.result import Ranking

_ALWAYS = ("rankings.csv", "sentences.csv", "report.html")
_TO_LABEL, _TO_AUDIT = "to_label.csv", "to_audit.csv"


def register(commands: Any) -> None:
    """Add the command to the parser's `commands`."""
    parser = commands.add_parser(
        "rank",
        help="rank products from reviews, comparisons or votes",
        description="Rank the products in FILE, and write rankings.csv, points.csv, "
        "opinions.csv, sentences.csv and report.html; with dates, also trends.csv and changes.csv. "
        "FILE holds reviews (text, product, and any stars and "
        "date), comparisons (sentence, first, second, and any of winner and aspect) or votes "
        "(first, second, winner).",
    )
    parser.add_argument(
        "file",
        nargs="+",
        metavar="FILE",
        help="tables (CSV, TSV, JSON, Parquet, xlsx), a folder or a zip of them, or -",
    )
    parser.add_argument("--out", required=True, metavar="DIR", help="the folder to write to")
    parser.add_argument(
        "--to-label",
        type=int,
        metavar="N",
        help="also write to_label.csv: the N sentences whose labels would help most",
    )
    parser.add_argument(
        "--to-audit",
        type=int,
        metavar="N",
        help="also write to_audit.csv: N random reviews, whose labels would check the counts",
    )
    parser.add_argument("--save", metavar="MODEL", help="also save the fit, for diagnose or Python")
    parser.add_argument(
        "--like",
        metavar="SAVED",
        help="read as this saved ranking did, and say in news.csv what is new since then",
    )
    parser.add_argument("--focus", metavar="PRODUCT", help="open the report on this product")
    parser.add_argument("--title", metavar="TEXT", help="the report's heading")
    parser.add_argument(
        "--no-full-texts",
        dest="full_texts",
        action="store_false",
        help="leave whole reviews out of the report, for a page that will travel; quotes stay",
    )
    add_fit_options(parser)
    parser.set_defaults(run=run)


def rounded(table: "pd.DataFrame", decimals: int) -> "pd.DataFrame":
    """`table` rounded, with no minus sign before a zero."""
    return table.assign(**table.select_dtypes("floating").round(decimals) + 0.0)


def _tables(ranking: "Ranking", args: argparse.Namespace) -> dict[str, Any]:
    """The tables that this ranking has, by the names of their files."""
    from compare_ppl.ranking.opinion_tables import opinion_pieces
    from compare_ppl.ranking.result import fit_of

    tables: dict[str, Any] = {"rankings.csv": rounded(ranking.rankings, 4)}
    tables["sentences.csv"] = ranking.sentences.round(6)
    if (evidence := fit_of(ranking).evidence).has_opinions:
        tables["opinions.csv"] = (rounded(piece, 3) for piece in opinion_pieces(evidence))
    if len(points := ranking.points):
        tables["points.csv"] = rounded(points, 4)
    for name in ("trends", "changes", "segments", "segment_differences", "accuracy", "news"):
        if (table := getattr(ranking, name)) is not None:
            tables[f"{name}.csv"] = rounded(table, 4)
    if args.to_label:
        asked = ranking.to_label(args.to_label, opinions=True).round(4)
        tables[_TO_LABEL] = earlier.with_typed_labels(asked, Path(args.out, _TO_LABEL))
    if args.to_audit:
        asked = ranking.to_audit(args.to_audit, seed=args.seed)
        tables[_TO_AUDIT] = earlier.with_typed_labels(asked, Path(args.out, _TO_AUDIT))
    return tables


def _check(args: argparse.Namespace) -> "ResultFolder":
    """Refuse, before any work, outputs that could not be written."""
    from compare_ppl.files import paths_of
    from compare_ppl.files.results import ResultFolder
    from compare_ppl.files.storage import check_outputs, is_archive

    files = paths_of(args.file)
    sheets = {_TO_LABEL: ("--to-label", args.to_label), _TO_AUDIT: ("--to-audit", args.to_audit)}
    folder = ResultFolder(args.out, "rank", [*files, *fit_inputs(args)], sheets=sheets)
    folder.check(_ALWAYS)
    for name, (flag, count) in sheets.items():
        if count is not None:
            if count < 1:
                raise InputError(f"{flag} is {count}; it must be 1 or more.")
            check_outputs([folder.path / name], files)  # it may be one of --labels or --audit
            earlier.typed_labels(folder.path / name)
    if args.save:
        check_outputs([args.save], folder.inputs)
        model, out = Path(args.save).expanduser().resolve(), folder.path.resolve()
        if model == out or (model.parent == out and model.suffix in (".csv", ".html")):
            raise InputError(
                f"--save {args.save} is also the name of another output. Choose another."
            )
        if model.exists() and model.stat().st_size and not is_archive(model):
            raise InputError(f"--save {args.save} would replace a file that is no saved model.")
    return folder


def _focus(ranking: "Ranking", name: str | None) -> str | None:
    """`name`, if it picks out a product. A slip in it must not cost the fit's results."""
    from compare_ppl.ranking.result import fit_of
    from compare_ppl.summaries.focus import find_focus

    try:
        find_focus(fit_of(ranking), name)
    except InputError as error:
        warn(f"{error} The report opens on its summary.")
        return None
    return name


def run(args: argparse.Namespace) -> None:
    """Fit, then write every output or none."""
    folder = _check(args)

    from compare_ppl.cli.summary import summary
    from compare_ppl.files import write_table
    from compare_ppl.ranking.api import rank
    from compare_ppl.report import render_report

    source = args.file[0] if len(args.file) == 1 else args.file
    ranking = rank(source, like=args.like, progress=True, **fit_options(args))
    tables, focus = _tables(ranking, args), _focus(ranking, args.focus)
    with folder.writing([*tables, "report.html"]) as files:
        for name, table in tables.items():
            write_table(table, files[name])
        page = render_report(ranking, focus=focus, title=args.title, full_texts=args.full_texts)
        files["report.html"].write_text(page, encoding="utf-8")
        if args.save:
            ranking.save(args.save)
    outputs = [*(Path(args.out, name) for name in files), *filter(None, [args.save])]
    print(summary(ranking, focus))
    print(f"Wrote {', '.join(map(str, outputs))}")
