"""``compare-ppl extract``: write the comparisons in a file of reviews, to check and correct."""

import argparse
import sys
from collections import deque
from collections.abc import Generator, Mapping
from contextlib import closing
from typing import TYPE_CHECKING, Any

from compare_ppl.errors import InputError

if TYPE_CHECKING:
    import pandas as pd

_RIVALS_SHOWN = 15


def register(commands: Any) -> None:
    """Add the command to the parser's `commands`."""
    parser = commands.add_parser(
        "extract",
        help="find the comparisons in raw reviews",
        description="Find the sentences that compare two products, and write them as a table "
        "that you can correct and give to `compare-ppl rank`.",
    )
    parser.add_argument(
        "reviews", nargs="+", metavar="REVIEWS", help="tables with one review per row, or a folder"
    )
    parser.add_argument("--out", metavar="FILE", help="the table to write")
    parser.add_argument(
        "--keep-left-out",
        action="store_true",
        help="also write all that was counted as left out, with winner 'none'",
    )
    parser.add_argument(
        "--draft-catalog",
        metavar="FILE",
        help="write a table of the products, their brands and spellings, and likely rivals, "
        "to edit and give to --catalog",
    )
    add_review_options(parser)
    parser.set_defaults(run=run)


def add_review_options(parser: argparse.ArgumentParser) -> None:
    """Add the flags of every command that reads raw reviews."""
    group = parser.add_argument_group("reading raw reviews")
    group.add_argument(
        "--catalog",
        metavar="FILE",
        help="products and their aliases: a table with the columns name, aliases, brand; or TOML",
    )
    group.add_argument(
        "--text-column",
        metavar="A,B",
        help="the review's text, or its title and body (default: recognised by name)",
    )
    group.add_argument(
        "--product-column",
        metavar="NAME",
        help="the product under review (default: recognised by name)",
    )
    group.add_argument(
        "--detector-labels",
        metavar="FILE",
        help="learn what counts as a comparison from these labelled sentences",
    )
    group.add_argument(
        "--detector",
        choices=("logistic", "naive-bayes"),
        help="how to learn from --detector-labels (default: logistic)",
    )
    group.add_argument(
        "--workers",
        type=int,
        metavar="N",
        help="processes that read reviews (default: every core, for a large file)",
    )
    group.add_argument(
        "--scheduler",
        metavar="ADDRESS",
        help="read reviews on a Dask cluster, such as tcp://HOST:8786 (needs the dask extra)",
    )


def review_inputs(args: argparse.Namespace) -> list[str]:
    """The files that those flags name, for `check_outputs`."""
    return [path for path in (args.catalog, args.detector_labels) if path]


def review_options(args: argparse.Namespace) -> dict[str, Any]:
    """Those flags as keyword arguments of `compare_ppl.reviews.extract`. Trains the detector."""
    detector = None
    if args.detector_labels:
        from compare_ppl.reviews import train_detector

        detector = train_detector(args.detector_labels, method=args.detector or "logistic")
    elif args.detector:
        raise InputError("--detector needs sentences to learn from. Add --detector-labels FILE.")
    columns = {"text_column": args.text_column, "product_column": args.product_column}
    named = {option: name for option, name in columns.items() if name}
    given = {name: getattr(args, name) for name in ("catalog", "workers", "scheduler")}
    return {"detector": detector, **given, **named}


def describe(
    comparisons: int, reviews: int, left_out: Mapping[str, int], unknown_rivals: Mapping[str, int]
) -> str:
    """An account of an extraction, in a few lines."""
    lines = [
        f"Found {comparisons:,} comparison{'s' * (comparisons != 1)} "
        f"in {reviews:,} review{'s' * (reviews != 1)}."
    ]
    if left_out:
        lines += ["Left out:", *(f"{count:>9,}  {reason}" for reason, count in left_out.items())]
    if unknown_rivals:
        rivals = [f"{name} ({count:,})" for name, count in unknown_rivals.items()]
        lines.append(
            "These look like rivals. To count them, list them for --catalog; "
            "extract --draft-catalog starts the list:"
        )
        lines.append("  " + ", ".join(rivals[:_RIVALS_SHOWN]))
    return "\n".join(lines)


def run(args: argparse.Namespace) -> None:
    """Stream the reviews to the table of comparisons."""
    from compare_ppl.files import paths_of, write_table
    from compare_ppl.files.storage import check_outputs
    from compare_ppl.readers.extraction.extraction import ExtractionJob
    from compare_ppl.readers.workers import open_workers

    outputs = [path for path in (args.out, args.draft_catalog) if path]
    if not outputs:
        raise InputError("Name the table to write with --out FILE.")
    check_outputs(outputs, [*paths_of(args.reviews), *review_inputs(args)])
    options = review_options(args)

    def tables() -> Generator["pd.DataFrame"]:
        """The draft is written even if nothing compares, which is when it is needed most."""
        with closing(job.tables(workers, progress=True)) as pieces:
            yield from pieces
        if args.draft_catalog:
            write_table(job.search.draft_catalog(), args.draft_catalog)
        if args.out:
            job.check_found()

    with open_workers(options.pop("workers"), options.pop("scheduler")) as workers:
        job = ExtractionJob(args.reviews, keep_left_out=args.keep_left_out, **options)
        with closing(tables()) as written:
            if args.out:
                write_table(written, args.out)
            else:
                deque(written, maxlen=0)
    notes = job.search.notes()
    lines = [
        *job.notes,
        describe(job.search.found, notes.reviews, notes.left_out, notes.unknown_rivals),
        f"Wrote {' and '.join(outputs)}",
    ]
    encoding = sys.stdout.encoding or "utf-8"  # which may lack a letter of some rival's name
    print("\n".join(lines).encode(encoding, "replace").decode(encoding))
