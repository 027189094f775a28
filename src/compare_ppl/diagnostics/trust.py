"""How far the evidence in a file bears a ranking, in plain words."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from compare_ppl.diagnostics import disagreement
from compare_ppl.diagnostics.halves import halves_agree, halves_differ
from compare_ppl.language.languages import ENGLISH, language_name
from compare_ppl.outcomes import UNKNOWN
from compare_ppl.ranking.fitted import Fit
from compare_ppl.readers.evidence import Evidence, Reviews, Status
from compare_ppl.readers.guidance import OVERALL
from compare_ppl.readers.opinions.result import Unread
from compare_ppl.wording import counted, listed, on_aspect, share, shorten

FEW = 5
"""With fewer reviews or comparisons on a scale, an entity's score is mostly borrowed."""

_FIRM, _BROAD, _ROUGH = 85, 72, 62
_GRADES = {
    _FIRM: "The overall ranking is firm",
    _BROAD: "The broad order holds, but close ranks could swap",
    _ROUGH: "The ranking is rough, so rely only on what is called clear",
    0: "The overall ranking is little better than chance",
}
_EXAMPLES = 3


class Remark(NamedTuple):
    """Something to know about the evidence. A `caution` is a reason for doubt."""

    topic: str
    text: str
    caution: bool


class Support(NamedTuple):
    """What one scale rests on.

    Attributes:
        agreement: `halves_agree`, in whole percent.
        usual: the median of the entities' `mentions`.
    """

    aspect: str
    agreement: int | None
    usual: int

    @property
    def is_thin(self) -> bool:
        return self.usual < FEW or (self.agreement is not None and self.agreement < _ROUGH)


@dataclass(frozen=True)
class Trust:
    """The verdict on the evidence. `is_weak` if the overall ranking should not be leaned on."""

    headline: str
    is_weak: bool
    scales: list[Support]
    remarks: list[Remark]


def mentions(fit: Fit) -> np.ndarray:
    """``[scale, entity]``: the comparisons, and the reviews that rate, praise or fault it there."""
    total = np.array([scale.comparisons for scale in fit.scales.values()])
    if reviews := fit.reviews:
        rated = np.array(
            [True, *(name in reviews.rated_aspects for name in fit.evidence.named_aspects)]
        )
        speaks = (fit.evidence.sides != 0) | ~np.isnan(reviews.signal) & rated
        total += [np.bincount(reviews.product[rows], minlength=total.shape[1]) for rows in speaks.T]
    return total


def unit_of(fit: Fit) -> str:
    """What the rows of the input are."""
    return (
        "review"
        if fit.reviews
        else "vote"
        if fit.evidence.comparison_reader is None
        else "comparison"
    )


def _headline(fit: Fit, overall: Support) -> str:
    unit = unit_of(fit)
    if len(fit.entities) == 1:
        if not fit.reviews or (gap := halves_differ(fit.evidence)) is None:
            return "There is one product, so nothing is ranked."
        return (
            "There is one product, so nothing is ranked. Two random halves of its reviews give "
            "shares of praise and complaint within about "
            f"{counted(round(100 * gap) or 1, 'percentage point')} of each other."
        )
    if overall.agreement is None:
        return f"There are too few {unit}s to check the ranking against itself."
    if overall.usual < FEW:
        grade = f"Most products have fewer than {FEW} {unit}s, so the ranking is a first guess"
    else:
        grade = next(words for least, words in _GRADES.items() if overall.agreement >= least)
    if len(fit.entities) == 2:
        agree = f"put the two products in the same order {overall.agreement}% of the time"
    else:
        agree = f"put {overall.agreement}% of pairs of products in the same order"
    return f"{grade}: two random halves of the {unit}s {agree}, where chance gives 50%."


def _thin(scales: list[Support]) -> Iterator[Remark]:
    if thin := [shorten(scale.aspect) for scale in scales[1:] if scale.is_thin]:
        text = (
            f"The evidence is thin on {listed(thin, 6)}: the usual product has fewer than {FEW} "
            "mentions there, or the halves hardly agree."
        )
        yield Remark("Thin aspects", text, True)
    elif scales[1:]:
        yield Remark("Thin aspects", "No aspect is thin.", False)


def _copies(reviews: Reviews) -> Iterator[Remark]:
    copies = int(np.count_nonzero(reviews.status == Status.COPY))
    text = (
        f"{counted(copies, 'review')} of {len(reviews.status):,} repeat{'s' * (copies == 1)} "
        "another review of the same product, as copies do. Each such text counts once."
    )
    none = "No review is a copy of another."
    yield Remark("Copies", text if copies else none, copies > 0.02 * len(reviews.status))


def _conflicts(fit: Fit, agreement: disagreement.Agreement, one: str, other: str) -> str:
    if not agreement.conflicts:
        return "On no pair do they clearly disagree."
    names, aspects = fit.entities, list(fit.scales)
    cases = "; ".join(
        f"{shorten(names[ahead])} above {shorten(names[behind])} {on_aspect(aspects[column])}"
        for ahead, behind, column in agreement.conflicts[:_EXAMPLES]
    )
    return (
        f"They clearly disagree on {counted(len(agreement.conflicts), 'pair')}: {one} put {cases}, "
        f"and {other} the reverse."
    )


def _kinds(fit: Fit, evidence: Evidence) -> Iterator[Remark]:
    if found := disagreement.stars_and_text(evidence):
        text = f"Stars and text put {found.share:.0%} of pairs of products in the same order. "
        text += _conflicts(fit, found, "the stars", "the text says")
        yield Remark("Stars and text", text, bool(found.conflicts))
    if len(odd := disagreement.at_odds_with_their_stars(evidence)):
        rated = int(np.count_nonzero(~np.isnan(evidence.reviews.stars)))
        rows = [str(row) for row in evidence.reviews.frame.index[odd[:_EXAMPLES]]]
        text = (
            f"In {counted(len(odd), 'review')} ({share(len(odd), rated)}) the text says the "
            f"opposite of the stars, as in row{'s' * (len(rows) > 1)} {listed(rows)}."
        )
        yield Remark("Stars and text", text, len(odd) > 0.1 * rated)
    if found := disagreement.comparisons_and_reviews(fit, evidence):
        text = (
            "Where writers often compare two products, the comparisons and the two products' own "
            f"reviews pick the same one for {found.share:.0%} of pairs. "
        )
        text += _conflicts(fit, found, "the comparisons", "the reviews say")
        yield Remark("Comparisons", text, bool(found.conflicts))


def _languages(evidence: Evidence) -> Iterator[Remark]:
    opinions = evidence.opinions
    written = (evidence.reviews.product != UNKNOWN) & (opinions.language != "")
    codes, counts = np.unique(opinions.language[written], return_counts=True)
    if not len(codes):
        return
    order = np.argsort(-counts, kind="stable")
    found = [f"{language_name(codes[n])} ({counts[n]:,})" for n in order]
    text = f"The reviews are in {listed(found, 6)}."
    unread = written & (opinions.unread == Unread.LANGUAGE)
    if others := sorted(set(opinions.language[written & ~unread].tolist()) - {ENGLISH}):
        text += (
            f" Opinions were read in {listed(list(map(language_name, others)), 6)}, but "
            "comparisons between products are found only in English."
        )
    if unread.any():
        names = sorted(map(language_name, np.unique(opinions.language[unread])))
        text += (
            f" The text of {counted(int(unread.sum()), 'review')} in {listed(names, 6)} could not "
            f"be read, and is left out.{' The stars still count.' * evidence.reviews.has_stars}"
        )
    yield Remark("Languages", text, bool(unread.sum() > 0.02 * written.sum()))


def judge_evidence(fit: Fit) -> Trust:
    """Check a fit's evidence against itself. The same fit gives the same verdict."""
    agreement = halves_agree(fit)
    scales = [
        Support(name, None if agree is None else round(100 * agree), int(np.median(counts)))
        for (name, agree), counts in zip(agreement.items(), mentions(fit), strict=True)
    ]
    remarks = list(_thin(scales))
    if reviews := fit.reviews:
        remarks += [*_copies(reviews), *_kinds(fit, fit.evidence), *_languages(fit.evidence)]
        remarks += [Remark("Reading", doubt, True) for doubt in reviews.doubts]
    is_unchecked = agreement[OVERALL] is None and len(fit.entities) > 1
    return Trust(_headline(fit, scales[0]), scales[0].is_thin or is_unchecked, scales, remarks)
