"""What each concrete term does in its clause."""

import numpy as np
import pandas as pd

from compare_ppl.language.languages import ENGLISH
from compare_ppl.readers.points.clauses import COMPLAINT, STRONG_TONE, Clauses
from compare_ppl.readers.points.settings import PointSettings
from compare_ppl.readers.points.terms import Terms

MENTIONED, TOPIC, JUDGED, IMPLIED, SAID = range(5)
"""A term's part in taking a side. In "the room was small, like the flight", "small" is said, "room"
is judged and "flight" only mentioned. "Refund" implies a complaint by itself. "Order" is the topic
of "Where is my order?", in a review too brief to be telling a story."""

NO_NOUN = -1
_WORDIER = 2  # tokens, for languages that put the verdict last


def uses_of(
    clauses: Clauses, terms: Terms, concept: np.ndarray, settings: PointSettings
) -> pd.DataFrame:
    """A row for each term in a clause that takes a side. `concept` is for each of the `terms`.

    Beside its `clause`, `side`, `term`, `concept` and `part`, a row has `about`, the concept of the
    nearest noun, and the positions of tokens: its own `first` and `last`, its `judge` and that
    `noun`. A judge or noun that is out of reach has the row's `last`.
    """
    after, judges, term = clauses.after, clauses.judges, terms.find(clauses)
    clause, to = clauses.text.clauses.of_token, clauses.among("to")
    is_noun = np.append(terms.is_noun, False)[term] & ~judges

    # In "hard to cancel" and "stopped working", the first word only leads to what is said.
    is_led = after(after(judges) & to) & ~clauses.among("use")
    is_led |= after(judges & ~clauses.is_small) & clauses.is_gerund & ~is_noun
    leads = after(is_led & clauses.is_gerund, -1) | after(after(is_led, -1) & to, -1)
    said = judges | is_led | after(judges & clauses.is_small)  # "on hold", "no bass"
    said |= after(after(judges & clauses.is_negator) & (term < 0))  # "not even charge"

    at = np.flatnonzero((term >= 0) & (clauses.side != 0)[clause] & ~(leads & judges))
    own, side, first = term[at], clauses.side[clause[at]], at - (term[at] >= len(terms.words))
    reach = settings.reach + _WORDIER * (clauses.text.language != ENGLISH)
    judge, noun = (nearest(marked, at, clause, reach) for marked in (judges, is_noun))
    is_plain = side * clauses.tone[clause[at]] >= settings.plain_tone
    distance = np.abs(judge - at)
    is_target = distance <= np.abs(judge - nearest(is_noun, judge, clause, reach))
    is_target &= is_noun[at] & (distance > 0)
    is_target &= (clauses.lean[judge] >= STRONG_TONE) | clauses.is_negator[judge] & (distance <= 2)

    review, faulted = clauses.text.clauses.review, terms.complaints[own] * (side == COMPLAINT)
    is_brief = (np.bincount(review)[review] <= settings.brief_review)[clause[at]]
    is_topic = is_brief & is_noun[at] & (faulted > settings.often_faulted)
    parts = {
        SAID: is_plain & (said[at] | said[first]),
        IMPLIED: (is_plain | is_brief) & (faulted > settings.one_sided),
        JUDGED: is_plain & is_target,
        TOPIC: is_topic & (np.bincount(clause[at])[clause[at]] <= settings.brief_clause),
    }
    columns = {
        "clause": clause[at],
        "side": side,
        "term": own,
        "concept": concept[own],
        "part": np.select(list(parts.values()), list(parts), MENTIONED),
        "is_target": is_plain & is_target,
        "about": np.where(noun != at, concept[term[noun]], NO_NOUN),
        "first": first,
        "last": at,
        "judge": np.where(judges[at], at, judge),
        "noun": noun,
    }
    return pd.DataFrame(columns)


def nearest(marked: np.ndarray, at: np.ndarray, clause: np.ndarray, reach: int) -> np.ndarray:
    """For the tokens `at`, the nearest other of their clause that is `marked`, or else itself."""
    others = np.concatenate([[-reach - 1], np.flatnonzero(marked), [len(marked) + reach]])
    both = others[[np.searchsorted(others, at) - 1, np.searchsorted(others, at, "right")]]
    distance = np.where(clause.take(both, mode="clip") == clause[at], np.abs(both - at), np.inf)
    nearest = np.where(distance[0] <= distance[1], *both)
    return np.where(distance.min(axis=0) <= reach, nearest, at)
