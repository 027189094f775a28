"""The verdicts on one product, in words."""

from collections.abc import Iterator

import numpy as np

from compare_ppl.summaries import sentences as say
from compare_ppl.summaries.figures import COMPLAINT, PRAISE, Figures
from compare_ppl.summaries.sentences import Sentence, joined
from compare_ppl.summaries.verdicts import Verdicts
from compare_ppl.wording import counted, listed, shorten

_STANDINGS = {1: "clearly above", 0: "not clearly above or below", -1: "clearly below"}
_WITH_GROUNDS, _NAMED = 2, 4  # aspects in a sentence


def cost_in_words(verdicts: Verdicts, entity: int, point: int) -> Sentence:
    """What a point costs an entity in stars, if it clearly costs anything."""
    if not verdicts.is_costly(entity, point):
        return []
    mean, low, high = (f"{each[entity, point]:.2f}" for each in verdicts.figures.points.cost)
    step = "Being rid of it" if len(verdicts.figures.names) == 1 else "Matching them"
    return [f" {step} goes with a mean {mean} stars higher ({low} to {high})."]


def fix_first(verdicts: Verdicts, entity: int) -> Iterator[Sentence]:
    """The one thing to fix: how many say so, what it costs, and whether it is growing."""
    if (point := verdicts.fix_first(entity)) is None:
        return
    figures = verdicts.figures
    own, theirs = say.point_shares(figures, entity, point)
    sentence: Sentence = ["Fix first: ", say.quoted(figures, point), ", in "]
    sentence += [say.point_count(figures, entity, point), " of ", say.named(figures, entity)]
    sentence += [" (", own, *[", against ", theirs, " for its rivals"] * (len(figures.names) > 1)]
    growth = verdicts.growth(entity, point)
    yield [
        *sentence,
        ").",
        *cost_in_words(verdicts, entity, point),
        *[f" It is {growth}."] * bool(growth),
    ]


def _standing(verdicts: Verdicts, entity: int) -> Sentence:
    figures = verdicts.figures
    name, rank, size = say.named(figures, entity), figures.rank[entity, 0], figures.size[entity, 0]
    if len(figures.names) == 1:
        stars = figures.stars[entity]
        total = say.review_count(figures, entity)
        return [name, " has ", total, "." if np.isnan(stars) else f", with {stars:.2f} stars."]
    if not verdicts.judged[entity, 0]:
        unit = "comparison" if figures.fit.reviews and not figures.reviews[entity] else figures.unit
        return [name, f" cannot be placed by {counted(figures.mentions[entity, 0], unit)}."]
    standing = _STANDINGS[verdicts.standing[entity, 0]]
    when = f" over {say.span_in_words(figures)}" if figures.window else ""
    return [
        name,
        f" ranks {say.ordinal(rank)} of {size:,}{when or ' overall'}, and is {standing} average.",
    ]


def tally(figures: Figures, entity: int, scale: int) -> Sentence:
    """An entity's praise and complaints on a scale."""
    praise, complaints = (say.side_count(figures, entity, scale, s) for s in (PRAISE, COMPLAINT))
    return [praise, f" review{'s' * (praise.reviews != 1)} for, ", complaints, " against"]


def _beside_rivals(figures: Figures, entity: int, scale: int, side: int) -> Sentence:
    cell = figures, entity, scale, side
    return [say.side_share(*cell), " of its reviews, against ", say.rivals_share(*cell)]


def _grounds(verdicts: Verdicts, entity: int, scale: int, side: int) -> Sentence:
    """The counts behind a strength or a weakness. Few complaints are not called praise."""
    figures = verdicts.figures
    if not figures.has_opinions or not figures.reviews[entity]:
        return [f"{say.ordinal(figures.rank[entity, scale])} of {figures.size[entity, scale]:,}"]
    if verdicts.more[side][entity, scale] > 0:
        verb = "praised in " if side == PRAISE else "faulted in "
        return [verb, *_beside_rivals(figures, entity, scale, side)]
    if verdicts.more[-side][entity, scale] < 0:
        lack = "few complaints: " if side == PRAISE else "little praise: "
        return [lack, *_beside_rivals(figures, entity, scale, -side)]
    return tally(figures, entity, scale)


def _traits(verdicts: Verdicts, entity: int, side: int) -> Iterator[Sentence]:
    scales = verdicts.traits(entity, side)
    names = [shorten(verdicts.figures.aspects[scale]) for scale in scales]
    if cases := [
        [f"{name} (", *_grounds(verdicts, entity, scale, side), ")"]
        for name, scale in zip(names[:_WITH_GROUNDS], scales, strict=False)
    ]:
        opening = f"Among its rivals it is {_STANDINGS[side]} average on "
        rest = listed(names[_WITH_GROUNDS:], _NAMED)
        yield [opening, *joined(cases), f"; also on {rest}." if rest else "."]


def _among_rivals(verdicts: Verdicts, entity: int) -> list[Sentence]:
    """Its strengths, and then its two kinds of weakness, with the more often faulted first."""
    figures, below = verdicts.figures, verdicts.traits(entity, COMPLAINT)
    strong, weak = (list(_traits(verdicts, entity, side)) for side in (PRAISE, COMPLAINT))
    complaints = figures.counts[COMPLAINT][entity] * figures.is_aspect
    faulted = np.flatnonzero((verdicts.more[COMPLAINT][entity] > 0) & figures.is_aspect).tolist()
    faulted = sorted(set(faulted) - set(below), key=lambda scale: (-complaints[scale], scale))
    if cases := [
        [f"{shorten(figures.aspects[n])} (", *_beside_rivals(figures, entity, n, COMPLAINT), ")"]
        for n in faulted[:_WITH_GROUNDS]
    ]:
        place = int(complaints[faulted[0]] <= complaints[below].max(initial=0))
        weak.insert(place, ["It draws more complaints than its rivals about ", *joined(cases), "."])
    if figures.is_aspect.any() and not strong + weak:
        return [["On no aspect is it clearly above or below its rivals."]]
    return strong + weak


def _by_its_own_reviews(verdicts: Verdicts, entity: int) -> Iterator[Sentence]:
    figures = verdicts.figures
    if cases := [
        [f"{word} is {shorten(figures.aspects[scale])} (", *tally(figures, entity, scale), ")"]
        for side, word in ((PRAISE, "best"), (COMPLAINT, "worst"))
        for scale in np.flatnonzero(verdicts.own[entity] == side).tolist()
    ]:
        yield ["Of its own aspects, the ", *joined(cases, last=", and the "), "."]


def portrait(verdicts: Verdicts, entity: int) -> list[Sentence]:
    """Where an entity stands among its rivals, and which aspects are its own best and worst."""
    has_rivals = len(verdicts.figures.names) > 1
    return [
        _standing(verdicts, entity),
        *(_among_rivals(verdicts, entity) if has_rivals else ()),
        *_by_its_own_reviews(verdicts, entity),
    ]
