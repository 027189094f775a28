"""``compare-ppl extract``: write the comparisons in a file of reviews, to check and correct."""

import argparse
import sys
from collections.abc import Mapping
from typing import Any

from compare_ppl.cli.fit_options import add_review_options, review_inputs, review_options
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
    """Read the reviews, and write the table of comparisons."""
    from compare_ppl.files import paths_of, write_table
    from compare_ppl.files.storage import check_outputs

    outputs = [path for path in (args.out, args.draft_catalog) if path]
    if not outputs:
        raise InputError("Name the table to write with --out FILE.")
    check_outputs(outputs, [*paths_of(args.reviews), *review_inputs(args)])

    from compare_ppl.ranking.review_reading import known_products
    from compare_ppl.readers.extraction.tables import draft_catalog
    from compare_ppl.reviews import extraction_of, search

    evidence = search(args.reviews, review_options(args), progress=True)
    table, notes = evidence.comparisons, evidence.comparisons.search
    assert notes and evidence.finder  # noqa: PT018
    if args.draft_catalog:  # even if nothing compares, which is when it is needed most
        draft = draft_catalog(known_products(evidence), evidence.finder.popularity, table)
        write_table(draft, args.draft_catalog)
    if args.out:
        write_table(extraction_of(evidence, args.keep_left_out).comparisons, args.out)
    lines = [
        describe(len(table.rows), notes.reviews, notes.left_out, notes.unknown_rivals),
        f"Wrote {' and '.join(outputs)}",
    ]
    encoding = sys.stdout.encoding or "utf-8"  # which may lack a letter of some rival's name
    print("\n".join(lines).encode(encoding, "replace").decode(encoding))
