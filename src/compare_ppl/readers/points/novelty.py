"""The points of a new export that a saved reader does not have."""

from typing import NamedTuple

import numpy as np
from scipy.special import bdtrc

from compare_ppl.readers.opinions.reader import OpinionReader
from compare_ppl.readers.opinions.sample import Sample
from compare_ppl.readers.points.edits import Edits
from compare_ppl.readers.points.learning import PointLearner
from compare_ppl.readers.points.teaching import clauses_of
from compare_ppl.readers.points.terms import counts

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
    fresh = learner.readers(np.zeros((len(now.tone), 0)))[0]
    point, points, sizes = fresh.read(now), fresh.points, [len(part.rows) for part in parts]
    reviews, before = (
        counts(clauses.text.clauses.review, made, (size, len(points))).sign().sum(axis=0)
        for clauses, made, size in zip((now, then), (point, fresh.read(then)), sizes, strict=True)
    )
    balance = np.where(own.points.read(now) >= 0, -1, 1)
    lacking = np.bincount(point + 1, balance, len(points) + 1)[1:] > 0
    chance = bdtrc(reviews - 1, (reviews + before).astype(int), sizes[0] / sum(sizes))
    return [
        NewPoint(name, int(side), int(reviews[n]), sizes[0], int(before[n]), sizes[1])
        for n, (name, side) in enumerate(zip(points.names, points.side, strict=True))
        if lacking[n] and chance[n] * len(points) < _BY_CHANCE
    ]
