"""``compare-ppl demo``: the whole job on built-in reviews of made-up products."""

import argparse
from importlib import resources
from typing import Any

from compare_ppl.cli import rank


def register(commands: Any) -> None:
    """Add the command to the parser's `commands`."""
    parser = commands.add_parser(
        "demo",
        help="rank built-in reviews of made-up products",
        description="Run `compare-ppl rank` on built-in reviews of made-up earbuds.",
    )
    parser.add_argument(
        "--out", default="compare-ppl-demo", metavar="DIR", help="default: compare-ppl-demo"
    )
    parser.set_defaults(run=run)


def run(args: argparse.Namespace) -> None:
    """Rank the example reviews with every default."""
    parser = argparse.ArgumentParser()
    rank.register(parser.add_subparsers())
    with resources.as_file(resources.files("compare_ppl") / "examples" / "earbuds.csv") as reviews:
        print("These reviews and products are made up.")
        rank.run(parser.parse_args(["rank", str(reviews), f"--out={args.out}"]))
