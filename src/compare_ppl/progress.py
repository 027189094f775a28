"""Progress reporting. Numerical code gets a callback and never prints."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from tqdm import tqdm

type Advance = Callable[[int], object]
"""Called with the number of units of work just finished."""


def silent(_: int) -> None:
    """An `Advance` that shows nothing."""


@contextmanager
def progress_bar(label: str, total: int | None, *, show: bool) -> Iterator[Advance]:
    """Yield a callback that moves a bar on standard error, if `show` and someone is watching."""
    if not show or not (sys.stderr.isatty() or "ipykernel" in sys.modules):
        yield silent
        return
    with tqdm(desc=label, total=total, file=sys.stderr) as bar:
        yield bar.update
        bar.total = bar.n  # work that converges early is complete, not cut short
