"""``compare-ppl rate``: learn stars per aspect from rated reviews, and predict them for others."""

import argparse
import csv
from typing import Any

from compare_ppl.cli.fit_options import scale_options
from compare_ppl.errors import InputError

_PERCEPTRON = ("epochs", "average", "rule")
_GOOD_GRIEF = (*_PERCEPTRON, "meta_model", "agreement_scale")
# For each method: its class, its fixed options, and the options that flags may set.
_METHODS: dict[str, tuple[str, dict[str, bool], tuple[str, ...]]] = {
    "ordinal": ("OrdinalRater", {}, ("prior_scale", "encoder")),
    "good-grief": ("GoodGriefRater", {}, _GOOD_GRIEF),
    "good-grief-decode": ("GoodGriefRater", {"joint_training": False}, _GOOD_GRIEF),
    "prank": ("PRankRater", {}, _PERCEPTRON),
    "sim": ("PRankRater", {"similarity": True}, _PERCEPTRON),
    "majority": ("MajorityRater", {}, ()),
}


def register(commands: Any) -> None:
    """Add the command to the parser's `commands`."""
    parser = commands.add_parser(
        "rate",
        help="predict a review's stars for each aspect",
        description="Learn stars per aspect from rated reviews, and predict them for any review.",
    )
    steps = parser.add_subparsers(title="steps", metavar="STEP", required=True)
    _add_fit(steps.add_parser("fit", help="learn from a table of rated reviews"))
    _add_predict(steps.add_parser("predict", help="add predicted stars to a table of reviews"))


def _add_fit(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("files", nargs="+", metavar="FILE", help="tables with a text and its ratings in each row")
    add("--aspects", required=True, metavar="NAME,...", help="the columns that hold ratings")
    add("--out", required=True, metavar="MODEL", help="the file to save the model in")
    add("--text-column", metavar="A,B", help="the review's text (default: the usual names)")
    add("--encoding", metavar="NAME", help="of text files, such as cp1250 (default: detected)")
    add(
        "--scale",
        action="append",
        metavar="[ASPECT=]LOW-HIGH[:STEP]",
        help="the scale of one aspect, or of all others: 1-5, overall=1-10, 0.5-5:0.5, "
        "or words from worst to best, poor,fair,good; may be repeated "
        "(default: inferred from the ratings)",
    )
    add("--zero-is-unrated", action="store_true", help="read 0, or a stray -1, as a blank")
    add("--method", choices=_METHODS, default="ordinal", help="the model (default: ordinal)")
    add(
        "--encoder",
        nargs="?",
        const="",
        metavar="MODEL",
        help="ordinal: also read with a pretrained model, by hub name or folder (needs an extra)",
    )
    add("--seed", type=int, default=0, metavar="N", help="the random seed (default: 0)")

    add = parser.add_argument_group(
        "settings, chosen on held-out reviews if not given"
    ).add_argument
    add("--prior-scale", type=float, metavar="X", help="ordinal: the size of the weights' prior")
    add("--epochs", type=int, metavar="N", help="perceptrons: passes over the reviews")
    add("--agreement-scale", type=float, metavar="X", help="Good Grief: the meta-model's weight")

    add = parser.add_argument_group("perceptrons: good-grief[-decode], prank and sim").add_argument
    add("--average", action="store_true", default=None, help="average the weights over all steps")
    add(
        "--rule",
        choices=("margin", "between", "printed"),
        help="the boundaries that a mistake moves (default: between for good-grief, else margin)",
    )
    add(
        "--meta-model",
        choices=("unanimity", "pairwise", "order"),
        help="Good Grief: the relation between aspects to predict (default: unanimity)",
    )
    parser.set_defaults(run=_fit)


def _add_predict(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("model", metavar="MODEL", help="a file that `rate fit` wrote")
    add("files", nargs="+", metavar="FILE", help="tables with one review per row")
    add("--out", required=True, metavar="FILE", help="the table to write")
    add("--text-column", metavar="A,B", help="the review's text (default: as in `rate fit`)")
    add("--encoding", metavar="NAME", help="of text files, such as cp1250 (default: detected)")
    add("--explain", action="store_true", help="add the phrases that moved each aspect")
    add("--phrases", type=int, metavar="N", help="explain with N phrases each way (default: 3)")
    parser.set_defaults(run=_predict)


def _aspects(listed: str) -> list[str]:
    """Names between commas. As in a CSV file, a name that holds a comma is put in quotes."""
    cells = [cell for row in csv.reader(listed.splitlines(), skipinitialspace=True) for cell in row]
    names = [cell.strip() for cell in cells if cell.strip()]
    if not names:
        raise InputError("--aspects names no column. Write them as in --aspects food,service.")
    return names


def _method_options(args: argparse.Namespace) -> dict[str, Any]:
    _, fixed, allowed = _METHODS[args.method]
    given = {
        name for *_, names in _METHODS.values() for name in names if vars(args)[name] is not None
    }
    for name in sorted(given - set(allowed)):
        methods = " or ".join(method for method, (*_, names) in _METHODS.items() if name in names)
        raise InputError(f"--{name.replace('_', '-')} needs --method {methods}.")
    if args.seed < 0:
        raise InputError(f"--seed must be 0 or more, not {args.seed}.")
    options = {name: vars(args)[name] for name in given} | fixed
    if "encoder" in options:
        from compare_ppl.readers.encoder import DEFAULT_ENCODER, Encoder

        options["encoder"] = Encoder(args.encoder or DEFAULT_ENCODER)
    if args.method != "majority":
        options |= {"random_state": args.seed, "verbose": True}
    return options


def _fit(args: argparse.Namespace) -> None:
    from compare_ppl.files import paths_of, rereadable
    from compare_ppl.files.storage import check_outputs

    aspects, options = _aspects(args.aspects), _method_options(args)
    check_outputs([args.out], paths_of(args.files))

    from compare_ppl import rating
    from compare_ppl.files.review_columns import note
    from compare_ppl.rating.tables import fit_table

    rater = getattr(rating, _METHODS[args.method][0])(
        scales=scale_options(args.scale), zero_is_unrated=args.zero_is_unrated, **options
    )
    rows, text = fit_table(rater, rereadable(args.files, args.encoding), aspects, args.text_column)
    rater.save(args.out)
    if text != ("text",):
        print(note("text", text, ()))
    print(f"Read {rows:,} reviews and fitted the {args.method} rater. Errors are in stars.")
    print(rater.summary_.to_string(float_format="{:.2f}".format, na_rep="-"))
    print(f"Wrote {args.out}")


def _predict(args: argparse.Namespace) -> None:
    from compare_ppl.files import paths_of, rereadable, write_table
    from compare_ppl.files.storage import check_outputs

    check_outputs([args.out], [args.model, *paths_of(args.files)])

    from compare_ppl.rating import load_rater
    from compare_ppl.rating.tables import predicted_table

    phrases = 3 if args.explain and args.phrases is None else args.phrases
    rater, source = load_rater(args.model), rereadable(args.files, args.encoding)
    write_table(predicted_table(rater, source, args.text_column, phrases), args.out)
    print(f"Wrote {args.out}")
