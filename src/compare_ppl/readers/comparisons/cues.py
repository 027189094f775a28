"""Weighing the judgements of a sentence about two products: which way does it lean?"""

from typing import NamedTuple

import numpy as np

from compare_ppl.readers.comparisons.attachment import Reach
from compare_ppl.readers.comparisons.judgements import Form, Judgements
from compare_ppl.readers.comparisons.syntax import BREAK, Role, Syntax

CUE = np.dtype(
    [
        ("offset", "i4"),  # from the start of its sentence
        ("form", "i1"),
        ("polarity", "f4"),  # what the lexicon makes of the word in its phrase, -1 to 1
        ("weight", "f4"),  # its share of the opinion: above 0 where praise would favour #1
        ("context", "i1"),  # a small number for its kind and place
    ]
)
SENTENCE = np.dtype(
    [
        ("cues", "i4"),  # how many it has
        ("frame", "i1"),  # which mentions are standards, and what parts them
        ("lean", "f4"),  # towards #1 by the lexicon alone, about -1 to 1
    ]
)


class Bearing(NamedTuple):
    """Which judgements bear on which comparison, in order. All arrays are ``[cue]``."""

    row: np.ndarray
    judgement: np.ndarray
    side: np.ndarray  # +1 if it is said of #1, -1 if of #2
    reach: np.ndarray
    offset: np.ndarray


def weigh(
    syntax: Syntax, found: Judgements, bearing: Bearing, marks: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Each `CUE` and each `SENTENCE`. `marks` has the positions of each row's #1 and #2."""
    row, rows, (earlier, later), settings = bearing.row, len(marks), marks.T, syntax.settings
    position, form, polarity, sign = (
        column[bearing.judgement]
        for column in (found.position, found.form, found.polarity, found.sign)
    )
    stops, breaks, compares = syntax.places(Role.STOP), syntax.places(BREAK), form != Form.PLAIN
    region = (position[:, None] > marks[row]).sum(axis=1)  # how many mentions come before it
    reach, standard = bearing.reach, syntax.pivot_of[marks] >= 0
    standard[:, 0] &= earlier - syntax.pivot_of[earlier] <= 6
    has_standard = standard.any(axis=1)[row]

    def per_row(values: np.ndarray) -> np.ndarray:
        return np.bincount(row, values, rows)

    # Plain praise does the comparing where nothing else does: "noisy compared to #2".
    direct, is_tie = reach == Reach.DIRECT, form == Form.LEVEL
    stands_in = direct & (per_row(compares & direct) == 0)[row]
    weight = np.array(settings.by_reach)[reach]
    weight[~compares & ~stands_in | is_tie] *= settings.plain
    weight[is_tie & (sign > 0)] = 0  # whereas "no better than" is a reproach
    # "Faster than #1, and far faster than #2": both lose, and the later is meant more.
    weight[standard.all(axis=1)[row] & (region == 0)] *= settings.conceded
    last = np.full(rows, -1)
    decides = compares & (reach <= Reach.PHRASE)
    last[row[decides]] = position[decides]
    weight[syntax.conceded_until(position) < last[row]] *= settings.conceded
    weight[wished := found.wished[bearing.judgement]] = 0
    weight /= np.maximum(per_row(weight), 1.0)[row]

    facts = region, reach, has_standard, compares, syntax.negated[position]
    context, weight = np.ravel_multi_index(facts, (3, 4, 2, 2, 2)), weight * bearing.side * sign
    # Writers favour what they hold up against a standard, else what they name first, unless a new
    # clause turns to the other: "#1 is fine, but #2 ...".
    parted = (breaks.after(earlier) < later).astype(int) + (stops.after(earlier) < later)
    is_standard = standard[:, 0] & ~standard[:, 1]
    habit = settings.first_mention * ~is_standard - settings.turn * np.where(
        is_standard, 0.5, parted
    )
    is_level = per_row((is_tie | wished) & direct) > 0
    lean = per_row(polarity * weight) + habit * ~is_level
    whole = np.bincount(row, minlength=rows), standard @ [1, 2] + 4 * parted, lean
    cues = np.rec.fromarrays([bearing.offset, form, polarity, weight, context], CUE)
    return np.asarray(cues), np.asarray(np.rec.fromarrays(whole, SENTENCE))
