"""Finding the two compared things in a sentence."""

import re
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np

type Span = tuple[int, int]

_PIVOT = re.compile(r"\b(?:than|compared|unlike|over|versus|vs)\b")
_LISTED = re.compile(r"\s*(?:[,/&]|,? ?and|,? ?or)\s*(?:the )?(?:\w+ )?")
_ENDING = re.compile(r"(?:e?s)?(?![^\W_]|\+\+|#)")
_SAME_LENGTH = str.maketrans({"İ": "i", "’": "'", "‘": "'", "ς": "σ"})
_EDGES = list(b" ,.;:?!()'\"/-")


class Mentions(NamedTuple):
    """Where the `first` and `second` columns stand in a sentence. An empty span is implicit."""

    first: Span
    second: Span


def fold(text: str) -> str:
    """Lower-case `text` without changing its length, so that offsets carry over."""
    return text.lower() if text.isascii() else text.translate(_SAME_LENGTH).lower()


@lru_cache(maxsize=4096)
def _loose(name: str) -> re.Pattern[str]:
    """The name with any spacing or hyphens between its parts."""
    return re.compile(r"[\s\-]*".join(map(re.escape, re.findall(r"[^\W_]+|[^\s\-]", name))))


def _whole(text: str, start: int, end: int) -> int:
    """Where the mention ends, plural included, or 0 if it is only part of a longer word."""
    if start and text[start - 1].isalnum() and text[start].isalnum() and text[start].isascii():
        return 0
    if text[end : end + 1] == " " or not (text[end - 1].isalnum() and text[end - 1].isascii()):
        return end
    ending = _ENDING.match(text, end)
    return ending.end() if ending else 0


def _occurrences(text: str, name: str) -> list[Span]:
    found = []
    start = text.find(name)
    while start >= 0:
        if end := _whole(text, start, start + len(name)):
            found.append((start, end))
        start = text.find(name, start + 1)
    if found or not name.strip("- "):
        return found
    return [
        (m.start(), end) for m in _loose(name).finditer(text) if (end := _whole(text, *m.span()))
    ]


def _outside(spans: list[Span], others: list[Span]) -> list[Span]:
    return [s for s in spans if all(s[1] <= o[0] or o[1] <= s[0] for o in others)]


def find_mentions(text: str, first: str, second: str, *, earliest: bool = False) -> Mentions | str:
    """Locate two folded names in folded `text`, or return the side that is missing.

    A name inside the other does not count: "java" is not found in "javascript", nor "5d" in
    "5d mark ii". A blank name is an implicit side, placed at the start. Of several occurrences
    the pair that a comparison most likely joins is taken, or the `earliest` of each.
    """
    firsts = _occurrences(text, first) if first else [(0, 0)]
    seconds = _occurrences(text, second) if second else [(0, 0)]
    if len(firsts) == 1 == len(seconds):
        (one,), (other,) = firsts, seconds
        if one[1] <= other[0] or other[1] <= one[0]:
            return Mentions(one, other)
    # A text can repeat a name thousands of times; the first few settle the matter.
    firsts, seconds = firsts[:20], seconds[:20]
    if len(first) >= len(second):
        seconds = _outside(seconds, firsts[:1] if first == second else firsts)
    else:
        firsts = _outside(firsts, seconds)
    if not firsts:
        return "first"
    if not seconds:
        return "second"
    if earliest:
        return Mentions(firsts[0], seconds[0])

    def cost(pair: Mentions) -> tuple[bool, bool, int]:
        start, end = min(pair)[1], max(pair)[0]
        is_list = _LISTED.fullmatch(text, start, end) is not None
        return _PIVOT.search(text, start, end) is None, is_list, end - start

    return min((Mentions(a, b) for a in firsts for b in seconds), key=cost)


def evident_mentions(
    texts: Sequence[str], firsts: Sequence[str], seconds: Sequence[str]
) -> tuple[np.ndarray, np.ndarray]:
    """`find_mentions` for many rows at once, where each name stands once, by itself and apart.

    Returns the spans ``[row, 4]`` of the first and second name, and the rows that they hold for.
    """
    length = np.fromiter(map(len, texts), int)
    offset = np.cumsum(length + 1) - length
    characters = np.frombuffer(" ".join(["", *texts, ""]).encode("utf-32-le"), "<u4")
    spans, evident = [], np.ones(len(texts), bool)
    for names in (firsts, seconds):
        start = np.fromiter(map(str.find, texts, names), int)
        evident &= (start >= 0) & (start == np.fromiter(map(str.rfind, texts, names), int))
        end = start + np.fromiter(map(len, names), int)
        evident &= end > start
        for neighbour in (start - 1, end):
            evident &= np.isin(characters.take(offset + neighbour, mode="clip"), _EDGES)
        spans += [start, end]
    return np.stack(spans, axis=1), evident & ((spans[1] <= spans[2]) | (spans[3] <= spans[0]))
