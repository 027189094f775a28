"""``compare-ppl diagnose``: whether a ranking can be trusted, and why."""

import argparse
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Any

from compare_ppl.cli.fit_options import add_fit_options, fit_inputs, fit_options
from compare_ppl.errors import InputError

if TYPE_CHECKING:
    from compare_ppl.inference.posterior import Effort
    from compare_ppl.ranking.result import Ranking

_TABLES = ("chains", "predictive", "cycles", "influential", "influential_reviews", "engines")
_OF_SECOND_FIT = ("seed", "steps", "draws", "chains")


def register(commands: Any) -> None:
    """Add the command to the parser's `commands`."""
    parser = commands.add_parser(
        "diagnose",
        help="check whether a ranking can be trusted",
        description="Check convergence, the model against the data, and cycles; list the rows "
        "that the ranking depends on most; and set two engines side by side. A table is first "
        "fitted as rank would fit it. For a saved model, --seed, --steps, --draws and --chains "
        "apply to the second fit.",
    )
    parser.add_argument(
        "file",
        metavar="FILE_OR_MODEL",
        help="a model from rank --save, a table that rank takes, or a folder that rank wrote",
    )
    parser.add_argument("--out", metavar="DIR", help="also write diagnosis.txt and every table")
    parser.add_argument(
        "--side-by-side",
        action=argparse.BooleanOptionalAction,
        help="fit again with nuts, or with svi after nuts (default: where that is quick)",
    )
    parser.add_argument(
        "--top", type=int, default=10, metavar="N", help="influential rows to list (default: 10)"
    )
    add_fit_options(parser)
    parser.set_defaults(run=run)


def _wrote(model: Path, table: Path) -> bool:
    """Whether the saved `model` has the names and scores in the rankings `table`."""
    import numpy as np
    import pandas as pd

    from compare_ppl.files import read_table
    from compare_ppl.ranking.result import load

    keys, scores = ["aspect", "entity"], ["score", "score_low", "score_high"]
    both = [read_table(source) for source in (load(model).rankings, table)]
    if not {*keys, *scores} <= set(both[1]):
        return False
    cells = (one.set_index(keys)[scores].sort_index().replace(",", ".", regex=True) for one in both)
    ours, theirs = (each.apply(pd.to_numeric, errors="coerce") for each in cells)
    return ours.index.equals(theirs.index) and np.allclose(ours, theirs, rtol=0, atol=1e-4)


def _source(name: str) -> Path:
    """The file to read: for a folder, the model saved there, or else the rows that it lists."""
    from compare_ppl.files.storage import is_archive

    path = Path(name).expanduser()
    if not path.is_dir():
        return path
    models = sorted(filter(is_archive, path.iterdir()))
    if (table := path / "rankings.csv").is_file():
        for model in [model for model in models if not _wrote(model, table)]:
            print(f"{model} is not the fit behind {table}, and is passed over.", file=sys.stderr)
            models.remove(model)
    if len(models) > 1:
        listed = ", ".join(model.name for model in models[:5])
        raise InputError(f"{name} holds several saved models ({listed}). Name one of them.")
    if models:
        return models[0]
    if (path / "opinions.csv").is_file():
        raise InputError(
            f"{name} holds no saved model of its last run, and its tables do not hold all the "
            "evidence. Name the file of reviews, or run rank again with --save."
        )
    if not (rows := path / "sentences.csv").is_file():
        raise InputError(
            f"{name} holds no saved model and no sentences.csv. Name a model from rank --save, "
            "or a table of reviews, comparisons or votes."
        )
    print(
        f"{name} holds no saved model of its last run, so {rows} is fitted anew. Give the flags "
        "that rank had, or use rank --save to check the very same fit.",
        file=sys.stderr,
    )
    return rows


def _refuse_fit_flags(args: argparse.Namespace, model: Path) -> None:
    parser = argparse.ArgumentParser()
    add_fit_options(parser)
    for name, default in vars(parser.parse_args([])).items():
        if name not in _OF_SECOND_FIT and getattr(args, name) != default:
            raise InputError(
                f"{model} is already fitted, so --{name.replace('_', '-')} cannot change it. "
                "Leave that out, or name the table instead."
            )


def _ranking(args: argparse.Namespace, source: Path) -> tuple["Ranking", "Effort | None"]:
    """The ranking to check, and the effort that the flags ask of the second fit, if any."""
    from compare_ppl.files.storage import is_archive
    from compare_ppl.inference.posterior import Effort
    from compare_ppl.ranking.api import rank
    from compare_ppl.ranking.result import load

    if not is_archive(source):
        return rank(source, progress=True, **fit_options(args)), None
    _refuse_fit_flags(args, source)
    effort = Effort(steps=args.steps, draws=args.draws, chains=args.chains)
    return load(source), None if effort == Effort() else effort


def run(args: argparse.Namespace) -> None:
    """Print the diagnosis, and write every output or none."""
    from compare_ppl.files.results import ResultFolder

    if args.top < 1:
        raise InputError(f"--top is {args.top}; it must be 1 or more.")
    source = _source(args.file)
    names = ["diagnosis.txt", *(f"{name}.csv" for name in _TABLES)]
    if args.out is not None:
        folder = ResultFolder(args.out, "diagnose", [source, *fit_inputs(args)])
        folder.check(names)

    from compare_ppl.diagnostics import diagnose
    from compare_ppl.files import write_table

    ranking, effort = _ranking(args, source)
    found = diagnose(
        ranking,
        side_by_side=args.side_by_side,
        effort=effort,
        top=args.top,
        seed=args.seed,
        progress=True,
    )
    if args.out is not None:
        with folder.writing(names) as files:
            files["diagnosis.txt"].write_text(f"{found}\n", encoding="utf-8")
            for name in _TABLES:
                write_table(getattr(found, name).round(4), files[f"{name}.csv"])
    print(found)
    if args.out is not None:
        print(f"\nWrote {', '.join(names)} in {args.out}")
