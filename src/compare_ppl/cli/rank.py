"""``compare-ppl rank``: from reviews, comparisons or votes to rankings and a report."""

import argparse
from pathlib import Path
from typing import TYPE_CHECKING, Any

from compare_ppl.cli import earlier
from compare_ppl.cli.extract import add_review_options, describe, review_inputs, review_options
from compare_ppl.errors import InputError

if TYPE_CHECKING:
    import pandas as pd

    from compare_ppl.ranking.result import Ranking

_ROLES = ("sentence", "first", "second", "winner", "aspect", "count")
_SHOWN = 10


def register(commands: Any) -> None:
    """Add the command to the parser's `commands`."""
    parser = commands.add_parser(
        "rank",
        help="rank products from reviews, comparisons or votes",
        description="Rank what FILE compares, and write rankings.csv, sentences.csv and "
        "report.html. FILE holds reviews (text, product), comparisons (sentence, first, second, "
        "and any of winner and aspect) or votes (first, second, winner).",
    )
    parser.add_argument("file", metavar="FILE", help="a table: CSV, TSV, JSON Lines, Parquet, xlsx")
    parser.add_argument("--out", required=True, metavar="DIR", help="the folder to write to")
    parser.add_argument(
        "--to-label",
        type=int,
        metavar="N",
        help="also write to_label.csv: the N sentences whose labels would help most",
    )
    parser.add_argument("--save", metavar="MODEL", help="also save the fit, for diagnose or Python")
    add_fit_options(parser)
    parser.set_defaults(run=run)


def _prior(text: str) -> tuple[str, float]:
    name, _, value = text.partition("=")
    name = name.strip().replace("-", "_")
    try:
        return name, int(value) if name == "levels" else float(value)
    except ValueError:
        raise argparse.ArgumentTypeError(f"{text!r} is not NAME=NUMBER") from None


def add_fit_options(parser: argparse.ArgumentParser) -> None:
    """Add the flags of every command that fits a ranking."""
    add = parser.add_argument_group("the model").add_argument
    add(
        "--aspects",
        metavar="SPEC",
        help="a number (1 pools them), auto, name,name,... or seeds.toml (default: those in the "
        "aspect column; for reviews, auto)",
    )
    add("--words", metavar="FILE", help="your own good and bad words, in TOML")
    add("--labels", action="append", metavar="FILE", help="a filled-in to_label.csv; repeatable")
    add("--preset", choices=("default", "paper"), default="default", help="paper: as published")
    add(
        "--encoder",
        nargs="?",
        const="",
        metavar="MODEL",
        help="also read with a pretrained model, by hub name or folder (needs the encoder extra)",
    )
    add("--encoder-cache", metavar="DIR", help="keep the encoder's readings here between runs")
    add("--no-owner-bias", action="store_true", help="do not correct for owners' loyalty")
    add(
        "--prior",
        action="append",
        type=_prior,
        metavar="NAME=VALUE",
        help="change a hyperparameter, such as score_scale=2; repeatable",
    )

    add = parser.add_argument_group("inference").add_argument
    add("--engine", choices=("svi", "nuts", "cavi", "gibbs"), default="svi", help="default: svi")
    add("--seed", type=int, default=0, metavar="N", help="default: 0")
    add("--steps", type=int, metavar="N", help="most steps of svi or cavi; a sampler's warm-up")
    add("--draws", type=int, metavar="N", help="posterior draws per chain")
    add("--chains", type=int, default=4, metavar="N", help="of nuts and gibbs (default: 4)")
    add("--cooling", choices=("linear", "exponential", "none"), default="linear", help="of gibbs")

    add = parser.add_argument_group("columns of comparisons and votes").add_argument
    for role in _ROLES:
        add(f"--{role}-column", metavar="NAME", help=f"default: {role}")
    add("--winner-values", metavar="CODES", help="your codes, as first=H,second=A,tie=D")
    add_review_options(parser)


def fit_inputs(args: argparse.Namespace) -> list[str | None]:
    """The files that those flags name, for `check_outputs`."""
    return [args.aspects, args.words, *(args.labels or []), *review_inputs(args)]


def fit_options(args: argparse.Namespace) -> dict[str, Any]:
    """Those flags as keyword arguments of `compare_ppl.rank`."""
    from compare_ppl.inference.posterior import Effort
    from compare_ppl.readers.encoder import DEFAULT_ENCODER, Encoder

    encoder = None
    if args.encoder is not None:
        encoder = Encoder(args.encoder or DEFAULT_ENCODER, cache=args.encoder_cache)
    elif args.encoder_cache:
        raise InputError("--encoder-cache needs --encoder.")
    return {
        "engine": args.engine,
        "preset": args.preset,
        "aspects": args.aspects,
        "words": args.words,
        "labels": args.labels,
        "encoder": encoder,
        "owner_bias": not args.no_owner_bias,
        "priors": dict(args.prior or []),
        "effort": Effort(
            steps=args.steps, draws=args.draws, chains=args.chains, cooling=args.cooling
        ),
        "columns": {role: name for role in _ROLES if (name := getattr(args, f"{role}_column"))},
        "winner_values": args.winner_values,
        "reviews": review_options(args),
        "seed": args.seed,
    }


def summary(ranking: "Ranking") -> str:
    """The top of each ranking, for a terminal."""
    from compare_ppl.ranking.result import fit_of

    fit, lines = fit_of(ranking), []
    if notes := fit.reviews:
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


def rounded(table: "pd.DataFrame", decimals: int) -> "pd.DataFrame":
    """`table` rounded, with no minus sign before a zero."""
    return table.assign(**table.select_dtypes("floating").round(decimals) + 0.0)


def run(args: argparse.Namespace) -> None:
    """Fit, then write every output or none."""
    from compare_ppl.files.storage import atomic_files, check_outputs

    names = ["rankings.csv", "sentences.csv", "report.html"]
    if args.to_label is not None:
        if args.to_label < 1:
            raise InputError(f"--to-label is {args.to_label}; it must be 1 or more.")
        names.append(earlier.SHEET)
    outputs = [Path(args.out, name) for name in names] + ([Path(args.save)] if args.save else [])
    inputs, sheet = [args.file, *fit_inputs(args)], Path(args.out, earlier.SHEET)
    check_outputs([path for path in outputs if path != sheet], inputs)
    check_outputs([sheet] if args.to_label else [], [args.file])  # its labels are carried over
    if len({path.resolve() for path in outputs} - {Path(args.out).resolve()}) < len(outputs):
        raise InputError(f"--save {args.save} is also the name of another output. Choose another.")

    from compare_ppl.files import write_table
    from compare_ppl.ranking.api import rank
    from compare_ppl.report import render_report

    if args.to_label:
        earlier.typed_labels(args.out)  # so that a sheet which cannot be read fails before the fit
    leftovers = earlier.find_leftovers(args.out, outputs)
    ranking = rank(args.file, progress=True, **fit_options(args))
    with atomic_files(args.out, names) as files:
        if args.to_label:
            asked, typed = ranking.to_label(args.to_label).round(4), earlier.typed_labels(args.out)
            write_table(earlier.with_typed_labels(asked, typed), files[earlier.SHEET])
        write_table(rounded(ranking.rankings, 4), files["rankings.csv"])
        write_table(ranking.sentences.round(6), files["sentences.csv"])
        files["report.html"].write_text(render_report(ranking), encoding="utf-8")
        if args.save:
            ranking.save(args.save)
    earlier.clear_leftovers(leftovers, inputs)
    print(summary(ranking))
    print(f"Wrote {', '.join(map(str, outputs))}")
