"""How far the evidence in a file bears a ranking, in plain words."""

import re
from collections.abc import Iterator
from pathlib import PurePath
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.special import expit

from compare_ppl.language.languages import ENGLISH, language_name
from compare_ppl.outcomes import UNKNOWN, has_winner
from compare_ppl.ranking.fitted import FEWEST_MENTIONS
from compare_ppl.ranking.result import Ranking, verdicts_of
from compare_ppl.readers.evidence import Evidence
from compare_ppl.summaries.figures import Figures
from compare_ppl.summaries.verdicts import Verdicts
from compare_ppl.wording import as_percent, counted, listed, shorten

_ROUGH = 15
_GRADES = {  # from each percentage of pairs whose order is clear; chance alone gives 5
    65: "The overall ranking is firm",
    35: "The broad order holds, but close ranks could swap",
    _ROUGH: "The ranking is rough, so rely only on what is called clear",
    0: "The overall ranking is little better than chance",
}
_BATCHES = {
    "writer": "are by a writer of several",
    "burst": "came in a burst",
    "template": "have nearly the same wording",
    "shared": "are shared by several listings",
}
_OF_ENGINE = re.compile("--steps|--draws")  # the remedies for a fit that did not converge

WARNINGS, LIMITS = "Warnings", "Limits"


class Remark(NamedTuple):
    """Something to know about the evidence. A `caution` is a reason for doubt."""

    topic: str
    text: str
    caution: bool


class Trust(NamedTuple):
    """The verdict on the evidence. `is_weak` if the overall ranking should not be leaned on.

    The `caveats` are short, and go wherever the findings do.
    """

    headline: str
    is_weak: bool
    caveats: list[str]
    remarks: list[Remark]


def _headline(verdicts: Verdicts) -> tuple[str, bool]:
    figures, clear = verdicts.figures, verdicts.clear_pairs[0]
    is_thin = bool(figures.usual_mentions[0] < FEWEST_MENTIONS)
    if len(figures.names) == 1:
        return "There is one product, so nothing is ranked.", is_thin
    if is_thin or clear is None:
        few = f"Most products have under {FEWEST_MENTIONS} {figures.unit}s"
        return f"{few}, so the ranking is a first guess.", True
    if len(figures.names) == 2:
        return f"The order of the two products is {'clear' if clear else 'not clear'}.", not clear
    grade = next(words for least, words in _GRADES.items() if clear >= least)
    among = "products"
    if (count := len(verdicts.discussed)) < len(figures.names):
        among = f"the {count} most discussed products"
    return f"{grade}: the order is clear for {clear}% of pairs of {among}.", clear < _ROUGH


def _checking(evidence: Evidence) -> str:
    """Whether anyone has checked what the reader counted."""
    if not evidence.opinion_reader or (audit := evidence.opinion_reader.audit) is None:
        return "The counts are unchecked: nobody has compared them with a labelled sample."
    rest = "Points" if audit.checked[1:].all() else "Points, and what it did not cover,"
    return f"{audit.summary} The aspects' shares allow for that. {rest} are unchecked."


def _caveats(figures: Figures) -> Iterator[str]:
    reviews = figures.fit.reviews
    if span := figures.span:
        yield f"Products are set against each other over the time that they share: {span}."
    if adjusted := reviews.adjusted:
        yield f"Products are ranked at the same mix of {listed(adjusted)}; counts are as written."
    if batches := reviews.batches:
        kinds = listed(list(dict.fromkeys(_BATCHES[batch.why] for batch in batches)), 4)
        total = counted(len(np.unique(np.concatenate([batch.rows for batch in batches]))), "review")
        yield f"{total} {kinds}; each such batch is one piece of evidence."
    if figures.has_opinions:
        yield _checking(figures.fit.evidence)


def _warnings(figures: Figures) -> Iterator[Remark]:
    """What the terminal was warned of, but for the engine's faults. A release kept only doubts."""
    for text in figures.fit.warnings or figures.fit.reviews.doubts:
        if not _OF_ENGINE.search(text):
            text = text.removeprefix(f"{figures.source}: ")
            text = text.removeprefix(f"{PurePath(figures.source).name}: ")
            yield Remark(WARNINGS, text[:1].upper() + text[1:], True)


def _limits(figures: Figures) -> Iterator[str]:
    """The limits of the data, which no engine can mend."""
    fit, usual = figures.fit, figures.usual_mentions
    if (groups := figures.group[:, 0].max() + 1) > 1:
        yield (
            f"The products fall into {groups:,} groups that no comparison links, and ranks hold "
            "only within a group. Add comparisons across groups to join them."
        )
    if thin := np.count_nonzero(figures.mentions[:, 0] < FEWEST_MENTIONS):
        yield (
            f"{thin:,} of {len(figures.names):,} products {'has' if thin == 1 else 'have'} fewer "
            f"than {FEWEST_MENTIONS} {figures.unit}s. Go by the intervals there, not the ranks."
        )
    if rare := [shorten(figures.aspects[n]) for n in np.flatnonzero(usual < FEWEST_MENTIONS) if n]:
        yield (
            f"The evidence is thin on {listed(rare, 6)}: the usual product has fewer than "
            f"{FEWEST_MENTIONS} mentions there."
        )
    if figures.unit == "comparison" and not has_winner(fit.comparisons.outcome).any():
        yield (
            "No winner is labelled, so every outcome was read from its wording. Labels would "
            "check that: --to-label 50 picks the most useful sentences, and --labels reads them."
        )


def _stars_and_text(verdicts: Verdicts) -> Iterator[Remark]:
    if conflicts := verdicts.stars_against_text():
        names = verdicts.figures.names
        cases = listed([" above ".join(shorten(names[one]) for one in pair) for pair in conflicts])
        text = f"The stars clearly put {cases}, but the text clearly says the reverse."
        yield Remark("Stars and text", text, True)


def _languages(evidence: Evidence) -> Iterator[Remark]:
    """Those that could not be read are among the warnings."""
    codes = pd.Series(evidence.opinions.language[evidence.reviews.product != UNKNOWN])
    if set(sizes := codes[codes != ""].value_counts().to_dict()) - {ENGLISH}:
        found = listed([f"{language_name(code)} ({size:,})" for code, size in sizes.items()], 6)
        text = f"The reviews are in {found}. Comparisons of products are found only in English."
        yield Remark("Languages", text, False)


def owners_in_words(ranking: Ranking) -> str:
    """`Ranking.owner_advantage`, if it is clear."""
    if (owner := ranking.owner_advantage) is None or owner["low"] <= 0 <= owner["high"]:
        return ""
    low, high = (as_percent(expit(owner[end])) for end in ("low", "high"))
    return (
        f"Owners {'favour' if owner['low'] > 0 else 'are hard on'} what they bought: of two equal "
        f"products, the writer's own wins about {as_percent(owner['win_rate'])} of comparisons "
        f"({low} to {high}). The scores are corrected for it."
    )


def judge_evidence(ranking: Ranking) -> Trust:
    """All that a reader should know before leaning on `ranking`."""
    verdicts = verdicts_of(ranking)
    figures = verdicts.figures
    remarks = [*_warnings(figures), *(Remark(LIMITS, text, True) for text in _limits(figures))]
    if figures.has_opinions:
        remarks += [*_stars_and_text(verdicts), *_languages(figures.fit.evidence)]
    if owners := owners_in_words(ranking):
        remarks.append(Remark("Owners", owners, False))
    return Trust(*_headline(verdicts), list(_caveats(figures)), remarks)
