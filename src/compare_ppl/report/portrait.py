"""One product's findings: where it stands, where it is strong and weak, and what to fix first."""

import numpy as np

from compare_ppl.diagnostics.trust import unit_of
from compare_ppl.report.figures import Figures
from compare_ppl.report.fixes import Fix
from compare_ppl.report.sentences import Sentence, ordinal
from compare_ppl.wording import counted, listed, share

_SIDES = {1: "clearly above", 0: "not clearly above or below", -1: "clearly below"}
_NAMED = 3


def _standing(figures: Figures, entity: int) -> Sentence:
    rank, size = figures.rank[0, entity], figures.size[0, entity]
    if figures.thin[0, entity]:
        unit = unit_of(figures.fit) if figures.reviews[entity] else "comparison"
        basis = counted(figures.mentions[0, entity], unit)
        return [entity, f" ranks {ordinal(rank)} of {size:,} overall, but {basis} cannot place it."]
    side = _SIDES[figures.side[0, entity]]
    return [entity, f" ranks {ordinal(rank)} of {size:,} overall, and is {side} average."]


def _grounds(figures: Figures, scale: int, entity: int, side: int) -> str:
    """The count that best shows a strength or a weakness, beside the rivals', if any does."""
    own, rivals = figures.reviews[entity], figures.reviews.sum() - figures.reviews[entity]
    if not (figures.has_opinions and own and rivals):
        return ""
    cases = []
    for verb, counts, sign in (("praise", figures.praise, 1), ("fault", figures.complaints, -1)):
        count, theirs = counts[scale, entity], counts[scale].sum() - counts[scale, entity]
        shares = share(count, own), share(theirs, rivals)
        gap = side * sign * (count / own - theirs / rivals) * (shares[0] != shares[1])
        only = "only " * (side * sign < 0)
        cases.append((gap, f"{only}{shares[0]} of its reviews {verb} that, against {shares[1]}"))
    gap, words = max(cases)
    return f": {words} for its rivals" if gap > 0 else ""


def _traits(figures: Figures, entity: int, side: int) -> Sentence:
    one, several = ("strength", "strengths") if side > 0 else ("weakness", "weaknesses")
    scales = np.flatnonzero(figures.trait[:, entity] == side)
    if not len(scales):
        return [f"It has no clear {one}."]
    first, *others = scales[np.argsort(-side * figures.interval[scales, entity, 0], kind="stable")]
    place = f"{ordinal(figures.rank[first, entity])} of {figures.size[first, entity]:,}"
    text = f"Its {'main' if others else 'one clear'} {one} is {figures.aspects[first]} ({place})"
    text += f"{_grounds(figures, first, entity, side)}."
    if others:
        names = listed([figures.aspects[scale] for scale in others], _NAMED)
        text += f" Other clear {several}: {names}." if others[1:] else f" Another is {names}."
    return [text]


def _fix_first(figures: Figures, fix: Fix) -> Sentence:
    lift = f" goes with an overall score {fix.lift:.2f} higher ({fix.low:.2f} to {fix.high:.2f})."
    start = f"Look at {figures.aspects[fix.scale]} first: "
    if fix.rival is None:
        return [start, "having no complaints there", lift]
    return [start, "matching ", fix.rival, " there", lift]


def most_said(figures: Figures, counts: np.ndarray, total: int, verb: str) -> list[Sentence]:
    """The aspects with the most `counts`, ``[scale]``, as shares of `total` reviews."""
    scales = [
        scale for scale in np.argsort(-counts[1:], kind="stable")[:_NAMED] + 1 if counts[scale]
    ]
    cases = [
        f"{figures.aspects[scale]} ({share(counts[scale], total)}{' of reviews' * (not place)})"
        for place, scale in enumerate(scales)
    ]
    return [[f"Reviews most often {verb} {listed(cases)}."]] if cases else []


def _alone(figures: Figures) -> list[Sentence]:
    """With no rival there is no rank, and only the shares speak."""
    total, stars = int(figures.reviews[0]), figures.stars[0]
    text = "." if np.isnan(stars) else f", with {stars:.2f} stars on average."
    if figures.has_opinions:
        praise, complaints = (share(n[0, 0], total) for n in (figures.praise, figures.complaints))
        text += f" On balance {praise} praise it and {complaints} complain."
    return [
        [f"There {'is' if total == 1 else 'are'} {counted(total, 'review')}{text}"],
        *most_said(figures, figures.praise[:, 0], total, "praise"),
        *most_said(figures, figures.complaints[:, 0], total, "fault"),
    ]


def portrait(figures: Figures, entity: int, fixes: list[Fix]) -> list[Sentence]:
    """Up to four sentences on `entity`, whose `fixes` these are."""
    first = [_fix_first(figures, fixes[0])] if fixes and fixes[0].low > 0 else []
    if len(figures.names) == 1:
        return [*_alone(figures), *first]
    if len(figures.aspects) == 1:
        return [_standing(figures, entity)]
    traits = [_traits(figures, entity, side) for side in (1, -1)]
    return [_standing(figures, entity), *traits, *first]
