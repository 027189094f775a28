"""``compare-ppl label``: fill in an audit sheet with a language model."""

import argparse
from typing import Any


def register(commands: Any) -> None:
    """Add the command to the parser's `commands`."""
    parser = commands.add_parser(
        "label",
        help="fill in an audit sheet with a language model",
        description="Send the reviews of SHEET that have no label to a language model, and write "
        "the sheet with its answers, for `rank --audit`. Any key is taken from OPENAI_API_KEY. "
        "Run it again to go on after an interruption.",
    )
    add = parser.add_argument
    add("sheet", metavar="SHEET", help="to_audit.csv, or a table with the column text")
    add("--endpoint", required=True, metavar="URL", help="such as http://localhost:8080/v1")
    add("--model", required=True, metavar="NAME", help="the model's name at that endpoint")
    add("--out", required=True, metavar="FILE", help="the table to write, or to go on with")
    add("--aspects", metavar="A,B", help="what to ask about (default: the sheet's column choices)")
    add("--timeout", type=float, default=120, metavar="SECONDS", help="for each try (default: 120)")
    parser.set_defaults(run=run)


def run(args: argparse.Namespace) -> None:
    """Label the sheet, and say how to use it."""
    from compare_ppl.readers.audit.language_model import label

    options = ("endpoint", "model", "out", "aspects", "timeout")
    try:
        label(args.sheet, **{name: getattr(args, name) for name in options}, progress=True)
    except KeyboardInterrupt:
        print("The answers so far are kept. The same command goes on from there.")
        raise
    print(f"Wrote {args.out}. Read some of its labels, then give it to rank with --audit.")
