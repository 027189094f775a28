"""The flags of every command that fits a ranking."""

import argparse
from typing import Any

from compare_ppl.errors import InputError

_ROLES = ("sentence", "first", "second", "winner", "aspect", "count")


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
    add("--evidence", metavar="KINDS", help="any of comparisons,opinions,stars (default: all)")
    add("--language", metavar="CODE", help="of all the reviews, such as fr (default: detected)")
    add(
        "--aspects",
        metavar="SPEC",
        help="a number (1 pools them), auto, name,name,... or seeds.toml (default: those in the "
        "aspect column; for reviews, auto)",
    )
    add("--words", metavar="FILE", help="your own good and bad words, in TOML")
    add("--labels", action="append", metavar="FILE", help="a filled-in to_label.csv; repeatable")
    add("--audit", action="append", metavar="FILE", help="a filled-in to_audit.csv; repeatable")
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

    add = parser.add_argument_group("trends and segments").add_argument
    add(
        "--period",
        choices=("week", "month", "quarter", "year", "auto"),
        help="of the trends (default: one that suits the dates)",
    )
    add("--by", dest="by_column", metavar="COLUMN", help="also rank within each of its values")
    add("--adjust", metavar="COLUMN,...", help="compare products at the same mix of these columns")


def add_review_options(parser: argparse.ArgumentParser) -> None:
    """Add the flags of every command that reads raw reviews."""
    add = parser.add_argument_group("reading raw reviews").add_argument
    add("--catalog", metavar="FILE", help="products: a table of name, aliases, brand; or TOML")
    add("--detector-labels", metavar="FILE", help="learn what compares from these sentences")
    add("--detector", choices=("logistic", "naive-bayes"), help="and how (default: logistic)")
    add(
        "--workers", type=int, metavar="N", help="processes (default: every core, for a large file)"
    )
    add("--scheduler", metavar="ADDRESS", help="read on a Dask cluster, such as tcp://HOST:8786")

    add = parser.add_argument_group("columns and rows of reviews").add_argument
    add("--text-column", metavar="A,B", help="or title and body (default: recognised by name)")
    add("--product-column", metavar="NAME", help="what is reviewed (default: recognised by name)")
    add("--pros-column", metavar="NAME", help="what the writer liked (default: recognised by name)")
    add("--cons-column", metavar="NAME", help="and disliked")
    add("--reviewer-column", metavar="NAME", help="the writer's id or name, which is never kept")
    add("--id-column", metavar="NAME", help="the review's id: rows that share one count once")
    add("--where", action="append", metavar="COLUMN=VALUE,...", help="keep these rows; repeatable")
    add("--encoding", metavar="NAME", help="of text files, such as cp1250 (default: detected)")
    add("--stars-column", metavar="NAME", help="the overall stars (default: recognised by name)")
    add(
        "--scale",
        action="append",
        metavar="[COLUMN=]SCALE",
        help="of the stars, such as 1-10, 0.5-5:0.5 or poor,fair,good (default: inferred)",
    )
    add("--zero-is-unrated", action="store_true", default=None, help="read 0 stars as a blank")
    add("--date-column", metavar="NAME", help="default: recognised by name")
    for first, value in (("day", True), ("month", False)):
        help = f"read 01/02/2024 with the {first} first"
        add(f"--{first}-first", dest="day_first", action="store_const", const=value, help=help)
    add("--since", metavar="DATE", help="use only reviews from this day, month or year on")
    add("--until", metavar="DATE", help="and only up to this one, as in 2024-06")


def review_inputs(args: argparse.Namespace) -> list[str]:
    """The files that the flags of reviews name, for `check_outputs`."""
    return [path for path in (args.catalog, args.detector_labels) if path]


def fit_inputs(args: argparse.Namespace) -> list[str | None]:
    """The files that those flags name, for `check_outputs`."""
    sheets = [*(args.labels or []), *(args.audit or [])]
    return [args.aspects, args.words, *sheets, *review_inputs(args)]


def scale_options(flags: list[str] | None) -> dict[str, str] | None:
    """The flags ``--scale [COLUMN=]SCALE`` by column. "" stands for all that are not named."""
    return {name: scale for name, _, scale in (f.rpartition("=") for f in flags or ())} or None


def review_options(args: argparse.Namespace) -> dict[str, Any]:
    """The flags of reviews as `rank`'s argument `reviews`. Trains any detector."""
    from compare_ppl.ranking.request import REVIEW_OPTIONS

    options = {name: getattr(args, name, None) for name in REVIEW_OPTIONS}
    if args.detector_labels:
        from compare_ppl.reviews import train_detector

        options["detector"] = train_detector(
            args.detector_labels, method=args.detector or "logistic"
        )
    elif args.detector:
        raise InputError("--detector needs sentences to learn from. Add --detector-labels FILE.")
    options["scales"] = scale_options(args.scale)
    return {name: value for name, value in options.items() if value is not None}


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
        "evidence": args.evidence,
        "language": args.language,
        "aspects": args.aspects,
        "words": args.words,
        "labels": args.labels,
        "audit": args.audit,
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
