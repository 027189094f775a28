"""A shallow syntax of comparisons: each word's role, negation, and which products are standards.

It reads a batch of sentences as one array of word numbers, in which a mark stands for each mention
of a product. In "#1 is quieter than #2", "than" is a pivot, and makes #2 the standard.
"""

from collections.abc import Mapping
from enum import IntFlag, auto
from functools import cache, lru_cache
from math import copysign

import numpy as np

from compare_ppl.language import words
from compare_ppl.language.english import lexicon
from compare_ppl.language.english.valence import word_amount, word_measure, word_valence
from compare_ppl.language.tokeniser import is_emoji
from compare_ppl.language.vocabulary import MARKS, Vocabulary
from compare_ppl.readers.comparisons.phrases import find_phrases
from compare_ppl.readers.comparisons.settings import ComparisonSettings

EARLIER, LATER, END = 0, 1, 2
"""The word numbers of the earlier mention (#1), the later one (#2) and a sentence's end."""


class Role(IntFlag):
    """What a word can do in a comparison. A phrase has its role on its last word."""

    PLAIN = auto()  # quiet
    COMPARATIVE = auto()  # quieter, more
    SUPERLATIVE = auto()  # quietest, most
    VERDICT = auto()  # wins, beats
    CHOICE = auto()  # go for, back to
    LEVEL = auto()  # on a par with
    AMOUNT = auto()  # more, lower, high
    MEASURE = auto()  # what one wants more or less of: room, noise
    PIVOT = auto()
    WEAK_PIVOT = auto()
    AS = auto()
    NEGATOR = auto()
    WISH = auto()
    CONDITION = auto()
    RETRACTION = auto()  # "but I was wrong"
    CONTENT = auto()
    MARK = auto()
    END = auto()
    STOP = auto()  # ends a clause for good: "but", ";"
    PAUSE = auto()  # a comma or bracket
    JOINT = auto()  # "and", "or"
    SUBJECT = auto()
    VERB = auto()
    PREPOSITION = auto()
    NO_STANDARD = auto()  # "than expected"
    REPORTING = auto()  # "I don't think it is": the negation goes on


JUDGING = Role.PLAIN | Role.COMPARATIVE | Role.SUPERLATIVE | Role.VERDICT | Role.CHOICE | Role.LEVEL
BREAK = Role.STOP | Role.PAUSE
UNKNOWN_POLARITY = 0.25
"""Of a comparing word that the lexicon lacks: most are praise."""

_MEMBERS = {
    Role.COMPARATIVE: lexicon.COMPARATIVES | lexicon.COMPARING_AMOUNTS,
    Role.SUPERLATIVE: lexicon.SUPERLATIVES,
    Role.VERDICT: lexicon.VERDICTS,
    Role.AMOUNT: lexicon.AMOUNTS,
    Role.PIVOT: lexicon.PIVOTS,
    Role.WEAK_PIVOT: lexicon.WEAK_PIVOTS,
    Role.AS: ("as",),
    Role.NEGATOR: lexicon.NEGATORS,
    Role.WISH: lexicon.WISHES,
    Role.CONDITION: lexicon.CONDITIONS,
    Role.MARK: MARKS[:2],
    Role.END: MARKS[2:],
    Role.STOP: lexicon.STOPS | {MARKS[2]},
    Role.PAUSE: lexicon.PAUSES,
    Role.JOINT: ("and", "or", "nor"),
    Role.SUBJECT: words.PERSONS | {"it", "its", "this", "these", "there"},
    Role.VERB: words.AUXILIARIES,
    Role.PREPOSITION: words.PREPOSITIONS - {"of", "like", "as"},
    Role.NO_STANDARD: lexicon.NO_STANDARDS,
    Role.REPORTING: lexicon.REPORTING,
}
_PHRASE_ROLES = {  # the other kinds of phrase are named for their role
    "result": Role.VERDICT | Role.PIVOT,
    "level": Role.LEVEL | Role.PIVOT,
    "nothing": Role(0),
}
_KEPT_IN_PHRASES = Role.MARK | Role.PAUSE
_GRADED = frozenset(lexicon.BASE_FORMS.values()) - {"old"}
_CLEAR_VALENCE = 1.2


@cache
def _role_of() -> dict[str, int]:
    roles: dict[str, int] = {}
    for role, members in _MEMBERS.items():
        roles |= {word: roles.get(word, 0) | int(role) for word in members}
    return roles


@lru_cache(maxsize=1 << 16)
def word_polarity(word: str) -> float:
    """What `word` says of a thing, from -1 to 1. For a measure, whether more of it is wanted."""
    if word in lexicon.AMOUNTS:
        return word_amount(word) or word_amount(word.removesuffix("er")) or 1.0
    valence = word_valence(word)
    if word in lexicon.VERDICTS:
        return copysign(1, valence)
    if word in lexicon.BASE_FORMS or word in lexicon.COMPARATIVES:
        valence = valence or word_valence(lexicon.BASE_FORMS.get(word, word))
        return min(max(valence / _CLEAR_VALENCE, -1.0), 1.0) or UNKNOWN_POLARITY
    if word in _GRADED and valence < 0:  # mild blame counts: "heavy compared to"
        return max(valence / _CLEAR_VALENCE, -1.0)
    if word in lexicon.SPENDING:
        return -1.0
    return word_measure(word) or (copysign(1, valence) if abs(valence) >= _CLEAR_VALENCE else 0.0)


@lru_cache(maxsize=1 << 16)
def word_role(word: str) -> int:
    """The roles of `word` wherever it stands."""
    role = _role_of().get(word, 0)
    if not role & int(JUDGING | Role.AMOUNT) and word_polarity(word):
        role |= int(Role.MEASURE if word in lexicon.SPENDING or word_measure(word) else Role.PLAIN)
    if len(word) > 2 and word.isalpha() and word not in lexicon.STOP_WORDS:
        role |= int(Role.CONTENT)
    return int(Role.STOP) if is_emoji(word) else role


def _own_role(word: str) -> int:
    """The role of a word that the lexicon was given: "snappier" and "smokes" compare."""
    return word_role(word) & JUDGING or (
        Role.COMPARATIVE if word.endswith(("er", "s")) else Role.PLAIN
    )


class Places:
    """The positions of some tokens, for finding the nearest."""

    def __init__(self, flags: np.ndarray) -> None:
        self._at = np.concatenate([[-1], np.flatnonzero(flags), [len(flags)]])

    def before(self, positions: np.ndarray) -> np.ndarray:
        """The last one before each of `positions`, or -1."""
        return self._at[np.maximum(np.searchsorted(self._at, positions) - 1, 0)]

    def after(self, positions: np.ndarray) -> np.ndarray:
        """The first one after each of `positions`, or the number of tokens."""
        return self._at.take(np.searchsorted(self._at, positions, side="right"), mode="clip")


class Syntax:
    """Facts about every token of a batch. `own_words` add to the lexicon or overrule it.

    Attributes:
        object_of: for a pivot or a choice, the position of the mark that it leads to, or -1.
        pivot_of: for a mark that is a standard, the position of its pivot, or -1.
        direct: for such a mark, whether nothing on the way from the pivot casts doubt on that.
    """

    def __init__(
        self,
        word: np.ndarray,
        vocabulary: Vocabulary,
        own_words: Mapping[str, float],
        settings: ComparisonSettings,
    ) -> None:
        self.word, self.vocabulary, self.settings = word, vocabulary, settings
        own = list(map(vocabulary.number, own_words))
        roles = vocabulary.table(word_role).astype(np.int32)
        polarities = vocabulary.table(word_polarity).astype(np.float32)
        roles[own] = list(map(_own_role, own_words))
        polarities[own] = list(own_words.values())
        self.roles, self.polarity = roles[word], polarities[word]
        self._places: dict[Role, Places] = {}
        self.in_phrase = self._read_phrases()
        self.negated = self._negated()
        self.object_of, self.pivot_of = np.full((2, len(word) + 1), -1, np.int32)
        self.direct = np.zeros(len(word) + 1, bool)
        self._link_pivots()
        self._link_choices()

    def has(self, role: Role, positions: np.ndarray | None = None) -> np.ndarray:
        """Whether each token, or each at `positions`, has any of these roles."""
        roles = self.roles if positions is None else self.roles.take(positions, mode="wrap")
        return (roles & int(role)) != 0

    def is_in(self, choices: str, positions: np.ndarray) -> np.ndarray:
        """Whether the token at each of `positions` is one of some words."""
        among = self.vocabulary.among(words.word_set(choices))
        return among[self.word.take(positions, mode="wrap")]

    def places(self, role: Role) -> Places:
        """Where the tokens with any of these roles are."""
        if role not in self._places:
            self._places[role] = Places(self.has(role))
        return self._places[role]

    def unreal(self, positions: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Whether each of `positions` is only supposed ("if", "should"), and whether only wished.

        A wish is supposed too. So is all that comes before "but I was wrong".
        """
        since = self.places(BREAK).before(positions).clip(positions - self.settings.wish_reach - 1)
        condition, wish = (self.places(r).before(positions) for r in (Role.CONDITION, Role.WISH))
        retraction, end = (self.places(r).after(positions) for r in (Role.RETRACTION, Role.END))
        wished = (wish > since) | (retraction < end)
        return wished | (condition > since), wished

    def conceded_until(self, positions: np.ndarray) -> np.ndarray:
        """Where the concession ends that each of `positions` stands in; past the end if in none.

        Both "it is quicker, but" and "although it is quicker," concede.
        """
        stops, never = self.places(Role.STOP), len(self.word)
        opener, turn = stops.before(positions), stops.after(positions)
        pause = self.places(BREAK).after(opener)
        grants = self.is_in("although though while", opener) & self.has(Role.STOP, opener - 1)
        closes = self.is_in("but however yet", turn)
        return np.select([grants & (positions < pause), closes], [pause, turn], never)

    def _read_phrases(self) -> np.ndarray:
        in_phrase = np.zeros(len(self.word), bool)
        start, stop, kinds, polarity = find_phrases(self.word, self.vocabulary)
        for back in range(1, (stop - start).max(initial=0) + 1):
            covered = np.maximum(stop - back, start)
            in_phrase[covered] = True
            self.roles[covered] &= int(_KEPT_IN_PHRASES)
        for kind in np.unique(kinds).tolist():
            role = _PHRASE_ROLES[kind] if kind in _PHRASE_ROLES else Role[kind.upper()]
            self.roles[stop[kinds == kind] - 1] |= int(role)
        self.polarity[stop - 1] = polarity
        return in_phrase

    def _negated(self) -> np.ndarray:
        """Which tokens are in the scope of a negator. It ends with its clause, marked or not."""
        negated = np.zeros(len(self.word), bool)
        at = np.flatnonzero(self.has(Role.NEGATOR))
        is_no, left = self.is_in("no without", at), np.full(len(at), self.settings.negation_reach)
        while len(at):
            reports = self.has(Role.REPORTING, at)
            said = self.has(Role.CONTENT | Role.PLAIN, at) & ~self.has(Role.NEGATOR, at) & ~reports
            # "Don't hesitate | it's faster", "no leaks | much quieter", "not bad | better than".
            ends = said & (is_no | self.has(Role.SUBJECT | Role.MARK, at + 1))
            ends |= self.has(Role.PLAIN, at) & self.has(Role.NEGATOR, at - 1) & ~reports
            ends &= ~self.is_in("or nor as then like", at + 1)
            ends |= self.has(BREAK, at + 1) | self.is_in("than", at + 1)
            left = np.where(reports, self.settings.negation_reach + 2, left)
            going = ~ends & (left > 0)
            at, is_no, left = at[going] + 1, (is_no & ~reports)[going], left[going] - 1
            negated[at] = True
        return negated

    def _weak_pivots(self) -> np.ndarray:
        """Where "then", "to", "as" and the like are pivots: only after a word that compares."""
        at = np.flatnonzero(self.has(Role.WEAK_PIVOT))
        mark, since = self.places(Role.MARK | Role.END).after(at), self.places(BREAK).before(at)
        near = (mark - at <= 7) & self.has(Role.MARK, mark)
        at, since, distance = at[near], since[near], (mark - at)[near]

        def follows(role: Role, reach: int) -> np.ndarray:
            opener = self.places(role).before(at)
            return (opener > since) & (at - opener <= reach)

        opener = self.places(Role.AS).before(at)
        paired = (opener > since) & (at - opener <= 6)
        denied = follows(Role.NEGATOR, 8)
        chosen = follows(Role.CHOICE | Role.VERDICT, 8) | self.has(Role.MARK, at - 1)
        graded = Role.COMPARATIVE | Role.VERDICT
        rules = {
            "as": (paired & (at - opener > 1)) | (denied & follows(JUDGING, 2)),
            "like": denied & ~self.has(Role.NEGATOR, at - 1) & follows(JUDGING, 5),
            "then den": follows(graded, 6) & ~self.has(Role.JOINT, at - 1)
            | (denied & follows(Role.PLAIN, 1)),
            "that": follows(graded, 1) | (follows(graded, 3) & (distance < 3)),
            "from": follows(graded | Role.SUPERLATIVE, 1),
            "over": chosen | follows(graded, 4) | (distance < 4) & self.is_in("it this", at - 1),
            "to": self.is_in("superior preferable", at - 1)
            | follows(Role.CHOICE, 4) & self.has(Role.MARK, at - 1),
        }
        is_pivot = np.any([self.is_in(word, at) & rule for word, rule in rules.items()], axis=0)
        ahead = self.places(BREAK | Role.PIVOT).after(at)  # "quicker from the # than from the #"
        is_pivot &= ~self.is_in("that from", at) | ~self.is_in("than", ahead)
        return at[is_pivot & ((distance <= 4) | self.is_in("as", at))]

    def _link_pivots(self) -> None:
        self.roles[self._weak_pivots()] |= int(Role.PIVOT)
        pivot = np.flatnonzero(self.has(Role.PIVOT))
        mark = self.places(Role.MARK | Role.STOP).after(pivot)
        linked = self.has(Role.MARK, mark) & (mark - pivot <= self.settings.pivot_reach)
        direct = self._is_direct(pivot, mark) & (mark - pivot <= self.settings.direct_reach)
        pivot, mark, direct = pivot[linked], mark[linked], direct[linked]
        self.object_of[pivot] = mark
        self.pivot_of[mark], self.direct[mark] = pivot, direct  # of several, the nearest

    def _link_choices(self) -> None:
        choice = np.flatnonzero(self.has(Role.CHOICE))
        barrier = Role.MARK | Role.STOP | Role.SUBJECT | Role.VERB | Role.PREPOSITION | Role.PIVOT
        mark = self.places(barrier).after(choice)
        linked = self.has(Role.MARK, mark) & (mark - choice < self.settings.direct_reach)
        linked &= self._is_direct(choice, mark)
        self.object_of[choice[linked]] = mark[linked]

    def _is_direct(self, start: np.ndarray, mark: np.ndarray) -> np.ndarray:
        """False for "than I expected after the #", and for "than most, and the # is"."""
        parted = self.places(Role.PAUSE | Role.JOINT).after(start + 1) < mark
        ends_clause = parted & self.has(Role.VERB, mark + 1)
        return (self.places(Role.NO_STANDARD).after(start) > mark) & ~ends_clause
