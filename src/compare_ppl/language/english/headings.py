"""Lists under "Pros:" and "Cons:", whose items judge with no word that does."""

import numpy as np

from compare_ppl.language.stream import LINE, PARAGRAPH, REVIEW
from compare_ppl.language.text import Text
from compare_ppl.language.words import word_set

_FOR = word_set("pros positives advantages likes pluses strengths")
_AGAINST = word_set("cons negatives disadvantages dislikes minuses drawbacks weaknesses")
_SUMMING_UP = word_set("overall conclusion verdict summary")
_EMPTY = word_set("none nothing nil")
_MARKS = word_set(": - —")
_REACH = 60  # tokens


def heading_side(text: Text) -> np.ndarray:
    """For each clause: 1 under a heading such as "Pros:", -1 under "Cons:", and otherwise 0."""
    side = text.is_in(_FOR).astype(np.int8) - text.is_in(_AGAINST)
    at = np.flatnonzero(side)
    before, following = text.at(at - 1), text.at(at + 1)
    at = at[
        (following.is_in(_MARKS) | np.isin(following.gap, (LINE, PARAGRAPH)))
        & ~before.is_in(word_set("and & /"))
    ]
    if not len(at):
        return np.zeros(len(text.clauses), np.int8)
    ends = text.is_in(_SUMMING_UP) | (text.gap >= PARAGRAPH)
    for step in (1, 2):  # a list may start after an empty line
        first = np.minimum(at + step, len(ends) - 1)
        ends[first] = text.gap[first] == REVIEW
    ends[at] = True
    events, last = np.flatnonzero(ends), text.clauses.bounds[1:] - 1
    latest = events[np.searchsorted(events, last, side="right") - 1]
    has_item = text.clauses.total(text.is_word & (side == 0)) > 0
    holds = np.isin(latest, at) & (last - latest <= _REACH) & has_item
    return side[latest] * (holds & (text.clauses.total(text.is_in(_EMPTY)) == 0))
