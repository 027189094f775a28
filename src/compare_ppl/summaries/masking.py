"""Keeping e-mail addresses and phone numbers out of the page."""

import re

_ADDRESS = re.compile(r"(?<![\w.+%-])[\w.+%-]+ ?(?:@|[(\[]at[)\]]) ?(?:[\w-]+\.)+[^\W\d]{2,}")
_DIGITS = re.compile(r"[\d+(](?:[ \t\xa0()./‐-―-]{0,3}\d){6,}")
_HARMLESS = re.compile(
    r"""\(? (?: (?:19|20)\d\d (?:\D+(?:19|20)\d\d)+     # years
              | \d{4}[-./]\d\d?[-./]\d\d?              # a date
              | \d\d?[-./]\d\d?[-./]\d{4}
              | \d+00 \D+ \d+00                        # a range of round sums
              | \d{1,3} (?:[ .]000)+ )""",
    re.VERBOSE,
)


def _hidden(match: re.Match[str]) -> str:
    return match[0] if _HARMLESS.fullmatch(match[0]) else "•" * len(match[0])


def masked(text: str) -> str:
    """`text` with a dot for each character of an e-mail address, or of seven digits or more.

    Its length stays, so positions in it still hold.
    """
    if "@" in text or "at)" in text or "at]" in text:
        text = _ADDRESS.sub(_hidden, text)
    return _DIGITS.sub(_hidden, text)
