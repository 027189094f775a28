"""``compare-ppl extract``: write the comparisons in a file of reviews, to check and correct."""

import argparse
import sys
from collections.abc import Mapping
from contextlib import closing
from typing import Any

from compare_ppl.errors import InputError

_RIVALS_SHOWN = 15


def register(commands: Any) -> None:
    """Add the command to the parser's `commands`."""
    parser = commands.add_parser(
        "extract",
        help="find the comparisons in raw reviews",
        description="Find the sentences that compare two products, and write them as a table "
        "that you can correct and give to `compare-ppl rank`.",
    )
    parser.add_argument("reviews", metavar="REVIEWS", help="a table with one review per row")
    parser.add_argument("--out", required=True, metavar="FILE", help="the table to write")
    parser.add_argument(
        "--keep-left-out",
        action="store_true",
        help="also write the pairs that were not taken as comparisons, with winner 'none'",
    )
    add_review_options(parser)
    parser.set_defaults(run=run)


def add_review_options(parser: argparse.ArgumentParser) -> None:
    """Add the flags of every command that reads raw reviews."""
    group = parser.add_argument_group("reading raw reviews")
    group.add_argument(
        "--catalog",
        metavar="FILE",
        help="products and their aliases: a table with the columns name and aliases, or TOML",
    )
    group.add_argument(
        "--text-column", default="text", metavar="NAME", help="the review's text (default: text)"
    )
    group.add_argument(
        "--product-column",
        default="product",
        metavar="NAME",
        help="the product under review (default: product)",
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
    return {
        "catalog": args.catalog,
        "text_column": args.text_column,
        "product_column": args.product_column,
        "detector": detector,
        "workers": args.workers,
    }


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
        lines.append("These look like rivals; list them in a file for --catalog to count them:")
        lines.append("  " + ", ".join(rivals[:_RIVALS_SHOWN]))
    return "\n".join(lines)


def run(args: argparse.Namespace) -> None:
    """Stream the reviews to the table of comparisons."""
    from compare_ppl.files import write_table
    from compare_ppl.files.storage import check_outputs
    from compare_ppl.readers.extraction.extraction import ExtractionJob

    check_outputs([args.out], [args.reviews, *review_inputs(args)])
    job = ExtractionJob(args.reviews, keep_left_out=args.keep_left_out, **review_options(args))
    with closing(job.pieces(progress=True)) as pieces:
        write_table(pieces, args.out)
    account = describe(job.found, job.survey.reviews, job.left_out(), job.unknown_rivals())
    encoding = sys.stdout.encoding or "utf-8"  # which may lack a letter of some rival's name
    print(f"{account}\nWrote {args.out}".encode(encoding, "replace").decode(encoding))
