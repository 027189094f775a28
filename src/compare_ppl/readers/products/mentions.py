"""The names that were found in a text, and the clauses that are about some other product."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import IntEnum, auto
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np

from compare_ppl.language.languages import ENGLISH, contrasts
from compare_ppl.language.stream import JOINED, REVIEW, SPACE
from compare_ppl.language.text import Text
from compare_ppl.language.words import word_set
from compare_ppl.readers.products.nearby import Nearby

FORMER = word_set("old older previous prior former last earlier first other original")
"""Words that set a product apart from the one under review."""

LINKS = word_set(", / & and or nor")

# After these the other product is only the yardstick: "quieter than my old one".
_YARDSTICKS = word_set("""than then unlike like compared comparison versus vs over as to from beats
    beat instead after replaced replace with""")
_THIS = word_set("this these mine")
_OWNING = word_set("have had own owned 've")


class Kind(IntEnum):
    """What a mention stands for."""

    OWN = auto()  # the product under review, by name or as "this one"
    PRODUCT = auto()
    BRAND = auto()  # or a line of products
    AMBIGUOUS = auto()  # a name that several products have
    UNKNOWN = auto()  # looks like a name, but is not in the catalogue
    FEATURE = auto()  # looks like a name, and is none: "GPS"
    IT = auto()  # depends on what was named before
    THEM = auto()  # "both", "the others": the rivals named before


class Mention(NamedTuple):
    """The tokens from `start` up to `stop`, and any edition up to `end`: "Accord EX"."""

    start: int
    stop: int
    end: int
    kind: int
    is_lead: bool = False  # whether a model's name could follow
    products: frozenset[str] = frozenset()

    @property
    def is_rival(self) -> bool:
        """Whether it is a known product or brand, other than the one under review."""
        return self.kind in (Kind.PRODUCT, Kind.BRAND)


def _joined(left: Mention, right: Mention) -> list[Mention]:
    """What two names that touch stand for."""
    stranger = Mention(left.start, right.stop, right.end, Kind.UNKNOWN, False, left.products)
    if not left.products:  # a word before a product is its maker's nickname: "Chevy Malibu"
        is_feature = left.kind == right.kind == Kind.FEATURE
        return [right] if right.products or is_feature else [stranger]
    if left.kind == Kind.UNKNOWN:
        return [stranger]
    if not right.products:  # a brand's other model, or a product's edition
        is_model = left.is_lead and right.kind == Kind.UNKNOWN
        return [stranger if is_model else left._replace(end=right.end)]
    if left.products & right.products:
        return [right._replace(start=left.start) if left.is_lead else left._replace(end=right.end)]
    return [stranger] if left.is_lead and not right.is_lead else [left, right]


@dataclass(frozen=True, eq=False)
class Mentions:
    """The names in `text`, in order. `owners` has the product that each review is of."""

    text: Text
    owners: Sequence[str]
    all: list[Mention]

    @classmethod
    def joined(cls, text: Text, owners: Sequence[str], pieces: list[Mention]) -> Self:
        """Make one mention of the `pieces` that touch."""
        glued = text.gap == JOINED
        hyphen = (text.is_in(word_set("- &")) & glued & np.roll(glued, -1)).data
        touching = text.gap <= SPACE
        touching[text.sentences.bounds[:-1]] = False
        found, reached, touches = list[Mention](), -2, touching.data
        for piece in pieces:
            distance = piece.start - reached
            if touches[piece.start] and (distance <= 0 or (distance == 1 and hyphen[reached])):
                found[-1:] = _joined(found[-1], piece)
            else:
                found.append(piece)
            reached = piece.end
        return cls(text, owners, [mention for mention in found if mention.kind != Kind.FEATURE])

    @cached_property
    def start(self) -> np.ndarray:
        return np.array([mention.start for mention in self.all], int)

    @cached_property
    def kind(self) -> np.ndarray:
        return np.array([mention.kind for mention in self.all], int)

    @cached_property
    def is_name(self) -> np.ndarray:
        """Whether each token is part of a name from the catalogue."""
        is_name = np.zeros(len(self.text.word), bool)
        is_name[[at for m in self.all if m.products for at in range(m.start, m.stop)]] = True
        return is_name

    @cached_property
    def about_rival(self) -> np.ndarray:
        """Whether each clause names another product, or goes on about one.

        It goes on until the writer turns to this product, or says "but". After "I have a Tundra",
        even that is about the Tundra.
        """
        text, clauses, start = self.text, self.text.clauses, self.start
        reviews = clauses.review[clauses.of_token[start]].tolist()
        named = zip(self.all, map(self.owners.__getitem__, reviews), strict=True)
        is_other = np.array([bool(m.products) and own not in m.products for m, own in named], bool)
        is_own, is_owned = self.kind == Kind.OWN, np.zeros(len(start), bool)
        if text.language == ENGLISH:
            is_owned = _is_owned(text, start) & ~is_own & (is_other | (self.kind == Kind.UNKNOWN))

        def holding(at: np.ndarray) -> np.ndarray:
            return np.bincount(clauses.of_token[at], minlength=len(clauses)) > 0

        rivals, own = start[is_other & ~is_own | is_owned], text.is_in(_THIS)
        own[start[is_own]] = True
        last = np.maximum.accumulate(text.is_in(_YARDSTICKS) * np.arange(1, len(own) + 1)) - 1
        is_subject = last < clauses.bounds[clauses.of_token]
        names_rival, names_own = holding(rivals), holding(np.flatnonzero(own))
        turns = text.at(clauses.bounds[:-1]).is_in(contrasts(text.language))
        stops = names_own | (np.diff(text.sentence_of_clause, prepend=-1) > 0)
        goes_on = _since(holding(rivals[is_subject[rivals]]) & ~names_own, stops | turns)
        goes_on |= _since(holding(start[is_owned]) & ~names_own, stops)
        if text.language != ENGLISH:
            return names_rival | goes_on
        unnamed = _follow(text, "my our", "old previous former prior")
        unnamed = np.append(unnamed, _follow(text, "other", "brands competitors companies models"))
        earlier = np.cumsum(own | text.is_in(word_set("it")))
        is_first = (
            earlier[unnamed] == np.append(0, earlier)[clauses.bounds[clauses.of_token[unnamed]]]
        )
        than = _follow(text, "than", "this these")
        unnamed = np.append(unnamed[is_first], than[text.gap[than] != REVIEW] - 1)
        return names_rival | goes_on | holding(unnamed[is_subject[unnamed]])


def _follow(text: Text, first: str, second: str) -> np.ndarray:
    """The places of one of the `first` words where one of the `second` comes next."""
    at = np.flatnonzero(text.is_in(word_set(first)))
    return at[Nearby(text, at, 1)(word_set(second))]


def _is_owned(text: Text, at: np.ndarray) -> np.ndarray:
    """Whether each name stands as in "I have a 2002 Tundra"."""
    at = at - Nearby(text, at, -1)(str.isdigit)
    is_owned = Nearby(text, at, -1)(word_set("a an")) & Nearby(text, at, -2)(_OWNING)
    return is_owned & Nearby(text, at, -3)(word_set("i we also previously"))


def _since(starts: np.ndarray, stops: np.ndarray) -> np.ndarray:
    """Whether the latest of `starts` or `stops`, at or before each place, is one of `starts`."""
    return starts[np.maximum.accumulate((starts | stops) * np.arange(len(starts)))]
