"""Which product a judging word belongs to, and how closely."""

from enum import IntEnum
from typing import NamedTuple

import numpy as np

from compare_ppl.readers.comparisons.syntax import BREAK, Role, Syntax


class Reach(IntEnum):
    """How closely a judgement is bound to its product."""

    DIRECT = 0  # it leads straight to the standard, or to the thing chosen
    PHRASE = 1
    CLAUSE = 2
    FAR = 3


class Attachment(NamedTuple):
    """For each word: its product's position, or -1; whether that is the standard; and `Reach`."""

    mark: np.ndarray
    against: np.ndarray
    reach: np.ndarray


def attach(syntax: Syntax, at: np.ndarray, superlative: np.ndarray) -> Attachment:
    """Attach the words at `at`. As a rule each belongs to the nearest product."""
    marks = syntax.places(Role.MARK | Role.END)
    earlier, later = marks.before(at), marks.after(at)
    back, ahead = _reach(syntax, earlier, at, earlier), _reach(syntax, at, later, later)
    pivot = syntax.pivot_of[later]
    leads = _leads_to_pivot(syntax, at, pivot) | (syntax.object_of[at] >= 0)
    describes = _describes(syntax, at, later) & (ahead == Reach.PHRASE) & ~leads & ~superlative
    describes &= ~((back == Reach.PHRASE) & _is_predicate(syntax, earlier, at))
    in_standard = (pivot >= 0) & (pivot < at) & (later - at <= 2)  # "than the clumsy #"
    forward = leads | describes | in_standard | (ahead < back)

    own = describes | in_standard | syntax.has(Role.CHOICE, at)
    subject = marks.before(earlier)
    skips = ~own & _is_object(syntax, subject, earlier, at)
    mark = np.select([forward, skips], [later, subject], earlier)
    nearest = np.where(skips & ~forward, np.minimum(back, Reach.CLAUSE), np.minimum(back, ahead))
    reach = np.select([leads, in_standard], [Reach.DIRECT, Reach.CLAUSE], nearest)
    against = (syntax.pivot_of[mark] >= 0) & ~own
    return Attachment(np.where(reach > Reach.FAR, -1, mark), against, np.minimum(reach, Reach.FAR))


def _reach(syntax: Syntax, start: np.ndarray, stop: np.ndarray, mark: np.ndarray) -> np.ndarray:
    breaks = [syntax.places(role).after(start) < stop for role in (BREAK, Role.STOP)]
    return np.where(syntax.has(Role.MARK, mark), Reach.PHRASE + np.sum(breaks, 0), Reach.FAR + 1)


def _leads_to_pivot(syntax: Syntax, at: np.ndarray, pivot: np.ndarray) -> np.ndarray:
    leads = (at <= pivot) & (syntax.places(Role.STOP).after(at) > pivot)
    leads &= syntax.places(Role.PIVOT).after(at - 1) >= pivot - 1
    return leads & ((pivot - at <= 5) | ~syntax.is_in("as like", pivot))


def _describes(syntax: Syntax, at: np.ndarray, mark: np.ndarray) -> np.ndarray:
    """As in "the clumsy #", "easier in #" and "better sound from the #"."""
    link = syntax.places(Role.PREPOSITION).after(at)
    placed = syntax.is_in("in on with from at", link) & (link - at <= 4)
    placed &= (link < mark) & (mark - link <= 3) & (syntax.pivot_of[mark] < 0)
    return placed | (mark - at == 1)


def _is_predicate(syntax: Syntax, mark: np.ndarray, at: np.ndarray) -> np.ndarray:
    """As in "# is the better #". A mark that opens a sentence may stand for no word."""
    verb = syntax.places(Role.VERB).before(at)
    is_near = (verb > mark) & (verb - mark <= 3) & ~syntax.has(Role.END, mark - 1)
    return is_near | (verb == mark + 1)


def _is_object(syntax: Syntax, subject: np.ndarray, mark: np.ndarray, at: np.ndarray) -> np.ndarray:
    """As the second mark is in "# is like # but better"."""
    has_subject = syntax.has(Role.MARK, subject) & syntax.has(Role.VERB, subject + 1)
    has_subject &= syntax.places(BREAK | Role.SUBJECT | Role.JOINT).after(subject) > mark
    has_verb = syntax.places(Role.VERB).after(mark) <= np.minimum(mark + 2, at)
    return has_subject & ~has_verb & (syntax.pivot_of[mark] < 0) & (at > mark + 1)
