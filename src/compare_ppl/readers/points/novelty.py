"""The points of a new export that a saved reader does not have."""

from typing import NamedTuple

import numpy as np
from scipy.special import bdtrc

from compare_ppl.readers.opinions.reader import OpinionReader
from compare_ppl.readers.opinions.sample import Sample
from compare_ppl.readers.points.edits import Edits
from compare_ppl.readers.points.groups import Statements
from compare_ppl.readers.points.learning import PointLearner
from compare_ppl.readers.points.meanings import counts
from compare_ppl.readers.points.teaching import clauses_of

_BY_CHANCE = 0.05  # that any point is called new, if the reviews have not changed in kind


class NewPoint(NamedTuple):
    """How many `reviews` make it, `of` those of the new sample, and how many did `before`."""

    name: str
    side: int
    reviews: int
    of: int
    before: int
    of_before: int


def new_points(reader: OpinionReader, new: Sample, old: Sample) -> list[NewPoint]:
    """The points of the `new` reviews that `reader` lacks and the `old` ones seldom made.

    Most of such a point's clauses make no point of the reader's. The largest comes first.
    """
    code = next((code for code, own in reader.readers.items() if own.points), "")
    if code not in new.parts or code not in old.parts:
        return []
    own, parts = reader.readers[code], (new.parts[code], old.parts[code])
    assert own.points is not None
    now, then = (clauses_of(own, part.text.into(own.vocabulary), part.products) for part in parts)
    learner = PointLearner.of([(now, parts[0].products)], Edits(), own.points.settings)
    (groups, names), statements = learner.found, learner.samples[0].statements
    group = statements.join(groups)
    earlier = Statements(then, statements.meanings, statements.settings).join(groups)
    sizes = [len(part.rows) for part in parts]
    reviews, before = (
        counts(clauses.text.clauses.review, joined, (size, len(names))).sign().sum(axis=0)
        for clauses, joined, size in zip((now, then), (group, earlier), sizes, strict=True)
    )
    is_known = (
        Statements(now, own.points.meanings, own.points.settings).join(own.points.groups) >= 0
    )
    lacking = np.bincount(group + 1, np.where(is_known, -1, 1), len(names) + 1)[1:] > 0
    chance = bdtrc(reviews - 1, (reviews + before).astype(int), sizes[0] / sum(sizes))
    return [
        NewPoint(names[n], int(groups.side[n]), int(reviews[n]), sizes[0], int(before[n]), sizes[1])
        for n in np.flatnonzero(lacking & (chance * len(names) < _BY_CHANCE))
    ]
