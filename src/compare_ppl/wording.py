"""Numbers, lists and users' text as sentences print them."""

import math
import textwrap
from collections.abc import Sequence
from typing import SupportsFloat

_LONGEST_NAME = 100


def shorten(text: str, most: int = _LONGEST_NAME) -> str:
    """`text` with its middle cut out, if it is longer than `most`."""
    return text if len(text) <= most else f"{text[: most // 2]} … {text[-(most // 2 - 3) :]}"


def printable(text: str) -> str:
    """A user's text on one line, with nothing that a terminal would act on."""
    return "".join(filter(str.isprintable, " ".join(text.split())))


def wrapped(text: str, bullet: str = "") -> str:
    """`printable`, in lines that fit a terminal and hang from the `bullet`."""
    wrapper = textwrap.TextWrapper(100, bullet, " " * len(bullet), break_on_hyphens=False)
    return wrapper.fill(printable(text))


def counted(count: int, noun: str) -> str:
    """Such as "1 product" and "1,200 products"."""
    return f"{count:,} {noun}{'s' * int(count != 1)}"


def listed(items: Sequence[str], most: int = 3) -> str:
    """Such as "a, b and c", and past `most` items "a, b, c and 2 more"."""
    shown = [*items[:most], f"{len(items) - most:,} more"] if len(items) > most else [*items]
    return " and ".join(filter(None, [", ".join(shown[:-1]), *shown[-1:]]))


def percent(whole: int) -> str:
    """A probability in whole percent. A finite number of draws cannot show 0% or 100%."""
    return "<1%" if whole < 1 else ">99%" if whole > 99 else f"{whole}%"


def share(part: int, total: int) -> str:
    """`part` of `total`, `as_percent`."""
    return as_percent(part / total if total else 0)


def as_percent(fraction: SupportsFloat) -> str:
    """A share in whole percent, with a half rounded up. Only none is "0%", and NaN is a dash."""
    if math.isnan(percents := 100 * float(fraction)):
        return "–"
    return "<1%" if 0 < percents < 0.5 else f"{math.floor(percents + 0.5 + 1e-9)}%"


def signed(score: float) -> str:
    """A score with its sign, rounded from the four decimals that the CSV files have."""
    return f"{round(float(score), 4):+z.2f}".replace("-", "−")
