"""The ``compare-ppl`` command.

Each subcommand is a module with ``register(commands)``. Those modules import the library inside
their ``run`` function, so that ``--help`` and a wrong flag answer without loading JAX.
"""

import argparse
import gc
import importlib
import io
import sys
import warnings
from collections.abc import Sequence
from functools import partial
from pathlib import Path

from compare_ppl import __version__
from compare_ppl.cli.compiled_code import heal, keep_compiled_code
from compare_ppl.errors import DataWarning, FitWarning, InputError

_COMMANDS: tuple[str, ...] = ("demo", "rank", "diagnose", "evaluate", "extract", "label", "rate")


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="compare-ppl",
        description="Read reviews; say which product is better at what, and how sure that is.",
    )
    parser.add_argument("--version", action="version", version=f"compare-ppl {__version__}")
    commands = parser.add_subparsers(title="commands", metavar="COMMAND", required=True)
    for name in _COMMANDS:
        importlib.import_module(f"compare_ppl.cli.{name}").register(commands)
    return parser


def _show_warning(cache: Path | None, message: Warning | str, *_: object, **__: object) -> None:
    if not (cache and heal(cache, str(message))):
        print(f"warning: {message}", file=sys.stderr)


def main(argv: Sequence[str] | None = None) -> int:
    """Run the command line and return its exit status: 2 for a user's mistake."""
    args = _parser().parse_args(argv)
    cache = keep_compiled_code()
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")  # a name must not crash an ASCII terminal
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("always", DataWarning)
            warnings.simplefilter("always", FitWarning)
            warnings.showwarning = partial(_show_warning, cache)
            args.run(args)
    except InputError as error:
        print(f"error: {error}", file=sys.stderr)
        return 2
    except OSError as error:
        place = f"{error.filename}: " if error.filename else ""
        print(f"error: {place}{error.strerror or error}", file=sys.stderr)
        return 2
    except MemoryError:
        print("error: out of memory. Use fewer rows or aspects.", file=sys.stderr)
        return 2
    except KeyboardInterrupt:
        print("interrupted; earlier results are unchanged", file=sys.stderr)
        return 130
    return 0


def script() -> int:
    """`main` as a whole process, which can do without most garbage collection."""
    # Collections would scan JAX's many long-lived objects again and again, and once more at exit.
    gc.set_threshold(200_000, 50, 100)
    status = main()
    if "torch" not in sys.modules:  # which would report the frozen objects as leaks
        gc.freeze()
    return status
