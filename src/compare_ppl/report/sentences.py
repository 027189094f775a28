"""Sentences that name entities, so that a page can link the names and a terminal print them."""

from collections.abc import Sequence

type Sentence = list[str | int]
"""Text, and entities by number."""


def joined(parts: Sequence[Sentence], joint: str = ", ", last: str = " and ") -> Sentence:
    """The `parts` as a list in prose."""
    sentence: Sentence = []
    for place, part in enumerate(parts):
        sentence += [last if place == len(parts) - 1 else joint] * (place > 0) + part
    return sentence


def plain(sentence: Sentence, names: Sequence[str]) -> str:
    """`sentence` as text."""
    return "".join(part if isinstance(part, str) else names[part] for part in sentence)


def ordinal(rank: int) -> str:
    """Such as "1st" and "112th"."""
    endings = {} if rank % 100 in (11, 12, 13) else {1: "st", 2: "nd", 3: "rd"}
    return f"{rank:,}{endings.get(int(rank) % 10, 'th')}"
