"""How far the evidence in a file bears a ranking, in plain words."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import PurePath
from typing import NamedTuple

import numpy as np

from compare_ppl.diagnostics import disagreement
from compare_ppl.diagnostics.halves import halves_agree, halves_differ
from compare_ppl.files.columns import source_of
from compare_ppl.language.languages import ENGLISH, language_name
from compare_ppl.outcomes import UNKNOWN
from compare_ppl.ranking.fitted import FEWEST_MENTIONS, Fit
from compare_ppl.readers.evidence import Evidence
from compare_ppl.readers.guidance import OVERALL
from compare_ppl.readers.opinions.result import Unread
from compare_ppl.summaries.figures import Figures
from compare_ppl.summaries.sentences import span_in_words
from compare_ppl.wording import counted, listed, on_aspect, share, shorten

_FIRM, _BROAD, _ROUGH = 85, 72, 62
_GRADES = {
    _FIRM: "The overall ranking is firm",
    _BROAD: "The broad order holds, but close ranks could swap",
    _ROUGH: "The ranking is rough, so rely only on what is called clear",
    0: "The overall ranking is little better than chance",
}
_BATCHES = {
    "writer": "are by a writer of several",
    "burst": "came in a burst",
    "template": "have nearly the same wording",
    "shared": "are shared by several listings",
}
_EXAMPLES = 3

WARNINGS = "Warnings"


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
        return self.usual < FEWEST_MENTIONS or (
            self.agreement is not None and self.agreement < _ROUGH
        )


@dataclass(frozen=True)
class Trust:
    """The verdict on the evidence. `is_weak` if the overall ranking should not be leaned on.

    The `caveats` are short, and go wherever the findings do.
    """

    headline: str
    caveats: list[str]
    is_weak: bool
    scales: list[Support]
    remarks: list[Remark]


def _headline(fit: Fit, overall: Support) -> str:
    unit = Figures(fit).unit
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
    if overall.usual < FEWEST_MENTIONS:
        grade = f"Most products have under {FEWEST_MENTIONS} {unit}s, so this is a first guess"
    else:
        grade = next(words for least, words in _GRADES.items() if overall.agreement >= least)
    if len(fit.entities) == 2:
        agree = f"put the two products in the same order {overall.agreement}% of the time"
    else:
        agree = f"put {overall.agreement}% of pairs of products in the same order"
    return f"{grade}: two random halves of the {unit}s {agree}, where chance gives 50%."


def _thin(scales: list[Support]) -> Iterator[Remark]:
    thin = [scale for scale in scales[1:] if scale.is_thin]
    if rare := [shorten(scale.aspect) for scale in thin if scale.usual < FEWEST_MENTIONS]:
        cause = f"the usual product has fewer than {FEWEST_MENTIONS} mentions there"
        yield Remark("Thin aspects", f"The evidence is thin on {listed(rare, 6)}: {cause}.", True)
    if close := [shorten(scale.aspect) for scale in thin if scale.usual >= FEWEST_MENTIONS]:
        text = (
            f"On {listed(close, 6)} the products are too close for the halves to agree on an order."
        )
        yield Remark("Thin aspects", text, True)
    if scales[1:] and not thin:
        yield Remark("Thin aspects", "No aspect is thin.", False)


def _warnings(fit: Fit) -> Iterator[Remark]:
    """What the terminal was warned of. A release kept only doubts."""
    source = source_of(fit.reviews.frame if fit.reviews else fit.comparisons.frame)
    for text in fit.warnings or fit.reviews.doubts:
        text = text.removeprefix(f"{source}: ").removeprefix(f"{PurePath(source).name}: ")
        yield Remark(WARNINGS, text[:1].upper() + text[1:], True)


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


def _checking(evidence: Evidence) -> str:
    """Whether anyone has checked what the reader counted."""
    if (audit := evidence.opinion_reader and evidence.opinion_reader.audit) is None:
        return "The counts are unchecked: nobody has compared them with a labelled sample."
    text = f"The aspects' shares are corrected by an audit of {counted(audit.reviews, 'review')}"
    if by_model := audit.model_labelled:
        text += (
            f", {'all' if by_model == audit.reviews else f'{by_model:,}'} of them model-labelled"
        )
    rest = "Points" if audit.checked[1:].all() else "Points, and what it did not cover,"
    return f"{text}. {rest} are unchecked."


def _caveats(fit: Fit) -> Iterator[str]:
    figures = Figures(fit)
    if figures.window:
        span = span_in_words(figures)
        yield f"Products are set against each other over the time that they share: {span}."
    if adjusted := fit.reviews.adjusted:
        yield f"Products are ranked at the same mix of {listed(adjusted)}; counts are as written."
    if batches := fit.reviews.batches:
        kinds = listed(list(dict.fromkeys(_BATCHES[batch.why] for batch in batches)), 4)
        total = counted(len(np.unique(np.concatenate([batch.rows for batch in batches]))), "review")
        yield f"{total} {kinds}; each such batch is one piece of evidence."
    if fit.evidence.has_opinions:
        yield _checking(fit.evidence)


def judge_evidence(fit: Fit) -> Trust:
    """Check a fit's evidence against itself. The same fit gives the same verdict."""
    agreement = halves_agree(fit)
    scales = [
        Support(name, None if agree is None else round(100 * agree), int(np.median(scale.mentions)))
        for (name, agree), scale in zip(agreement.items(), fit.scales.values(), strict=True)
    ]
    remarks = [*_warnings(fit), *_thin(scales)]
    if fit.reviews:
        remarks += [*_kinds(fit, fit.evidence), *_languages(fit.evidence)]
    is_weak = scales[0].is_thin or (agreement[OVERALL] is None and len(fit.entities) > 1)
    return Trust(_headline(fit, scales[0]), list(_caveats(fit)), is_weak, scales, remarks)
