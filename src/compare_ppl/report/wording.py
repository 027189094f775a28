"""Numbers and users' text as the page prints them."""

_LONGEST_NAME = 100


def shorten(text: str, most: int = _LONGEST_NAME) -> str:
    """`text` with its middle cut out, if it is longer than `most`."""
    return text if len(text) <= most else f"{text[: most // 2]} … {text[-(most // 2 - 3) :]}"


def counted(count: int, noun: str) -> str:
    """Such as "1 product" and "1,200 products"."""
    return f"{count:,} {noun}{'s' * int(count != 1)}"


def percent(whole: int) -> str:
    """A probability in whole percent. A finite number of draws cannot show 0% or 100%."""
    return "<1%" if whole < 1 else ">99%" if whole > 99 else f"{whole}%"


def signed(score: float) -> str:
    """A score with its sign, and with no negative zero."""
    return f"{score:+z.2f}".replace("-", "−")
