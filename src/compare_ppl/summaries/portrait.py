"""The verdicts on one product, in words."""

from collections.abc import Iterator

import numpy as np

from compare_ppl.summaries import sentences as say
from compare_ppl.summaries.figures import COMPLAINT, PRAISE, Figures
from compare_ppl.summaries.sentences import Sentence, joined, worded
from compare_ppl.summaries.verdicts import Verdicts
from compare_ppl.wording import counted, shorten

_STANDINGS = {1: "clearly above", 0: "not clearly above or below", -1: "clearly below"}
_WITH_GROUNDS = 2  # aspects in a sentence


def cost_in_words(verdicts: Verdicts, entity: int, point: int) -> str:
    """What a point costs an entity in stars, if it clearly costs anything."""
    if (cost := verdicts.cost(entity, point)) is None:
        return ""
    cause = "That" if len(verdicts.figures.names) == 1 else "The gap"
    return f" {cause} goes with a mean rating {{:.2f}} stars lower ({{:.2f}} to {{:.2f}}).".format(
        *cost
    )


def fix_first(verdicts: Verdicts, entity: int) -> Iterator[Sentence]:
    """The one thing to fix: how many say so, what it costs, and whether it is growing."""
    figures = verdicts.figures
    for point in verdicts.points(entity, COMPLAINT)[:1]:
        own, theirs = say.point_shares(figures, entity, point)
        growth = verdicts.growth.get((entity, point))
        yield worded(
            "Fix first: {}, in {} of {} ({}).{}",
            say.quoted(figures, point),
            say.point_count(figures, entity, point),
            say.named(figures, entity),
            worded("{}, against {} for its rivals", own, theirs) if figures.names[1:] else own,
            cost_in_words(verdicts, entity, point)
            + (" It has been {} since {}.".format(*growth) if growth else ""),
        )


def _standing(verdicts: Verdicts, entity: int) -> Sentence:
    figures = verdicts.figures
    name, stars = say.named(figures, entity), figures.stars[entity]
    when = figures.span and f" over {figures.span}"
    if len(figures.names) == 1:
        mean = "" if np.isnan(stars) else f", with {stars:.2f} stars"
        return worded("{} has {}{}.", name, say.review_count(figures, entity), mean)
    if not verdicts.judged[entity, 0]:
        unit = figures.unit if figures.reviews[entity] or when else figures.row_unit
        return [name, f" cannot be placed by {counted(figures.mentions[entity, 0], unit)}{when}."]
    place = f"{say.ordinal(figures.rank[entity, 0])} of {figures.size[entity, 0]:,}"
    standing = _STANDINGS[verdicts.standing[entity, 0]]
    return [name, f" ranks {place}{when or ' overall'}, and is {standing} average."]


def _beside_rivals(figures: Figures, entity: int, scale: int, side: int) -> Sentence:
    return worded("{} of its reviews, against {}", *say.side_shares(figures, entity, scale, side))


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
    return say.tally(figures, entity, scale)


def _traits(verdicts: Verdicts, entity: int, side: int) -> Iterator[Sentence]:
    scales = verdicts.traits(entity, side)
    names = [shorten(verdicts.figures.aspects[scale]) for scale in scales]
    if cases := [
        worded("{} ({})", name, _grounds(verdicts, entity, scale, side))
        for name, scale in zip(names[:_WITH_GROUNDS], scales, strict=False)
    ]:
        opening = f"Among its rivals it is {_STANDINGS[side]} average on "
        rest = say.some_aspects(names[_WITH_GROUNDS:])
        yield worded("{}{}{}.", opening, joined(cases), rest and ["; also on ", *rest])


def _among_rivals(verdicts: Verdicts, entity: int) -> list[Sentence]:
    """Its strengths, and then its two kinds of weakness, with the more often faulted first."""
    figures, below = verdicts.figures, verdicts.traits(entity, COMPLAINT)
    strong, weak = (list(_traits(verdicts, entity, side)) for side in (PRAISE, COMPLAINT))
    complaints = figures.counts[COMPLAINT][entity]
    faulted = np.flatnonzero(verdicts.faulted[entity] & figures.is_aspect).tolist()
    faulted = sorted(set(faulted) - set(below), key=lambda scale: (-complaints[scale], scale))
    if cases := [
        worded(
            "{} ({})", shorten(figures.aspects[n]), _beside_rivals(figures, entity, n, COMPLAINT)
        )
        for n in faulted[:_WITH_GROUNDS]
    ]:
        place = int(complaints[faulted[0]] <= complaints[below].max(initial=0))
        weak.insert(place, ["It draws more complaints than its rivals about ", *joined(cases), "."])
    if figures.is_aspect.any() and not strong + weak:
        return [["On no aspect is it clearly above or below its rivals."]]
    return strong + weak


def portrait(verdicts: Verdicts, entity: int) -> Iterator[Sentence]:
    """Where an entity stands among its rivals, and which aspects are its own best and worst."""
    figures = verdicts.figures
    yield _standing(verdicts, entity)
    if len(figures.names) > 1:
        yield from _among_rivals(verdicts, entity)
    if cases := [
        worded("{} is {} ({})", word, shorten(figures.aspects[n]), say.tally(figures, entity, n))
        for side, word in ((PRAISE, "best"), (COMPLAINT, "worst"))
        for n in np.flatnonzero(verdicts.own[entity] == side).tolist()
    ]:
        yield worded("Of its own aspects, the {}.", joined(cases, last=", and the "))
