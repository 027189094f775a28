"""The few sentences that lead the report and the terminal's summary."""

from collections import defaultdict
from collections.abc import Iterator

import numpy as np
from scipy.special import ndtr

from compare_ppl.diagnostics.trust import unit_of
from compare_ppl.report.certainty import CLEAR
from compare_ppl.report.figures import Figures
from compare_ppl.report.fixes import Fix, Fixes
from compare_ppl.report.portrait import most_said, portrait
from compare_ppl.report.sentences import Sentence, joined
from compare_ppl.report.standings import Answer, Standing
from compare_ppl.trends import ALL_PRODUCTS
from compare_ppl.trends.periods import in_words
from compare_ppl.wording import counted, listed, percent, share

_FEWEST, _MOST = 3, 5
_LEADERS = 3
_PRIOR_REVIEWS, _NOTABLE = 20, 0.02  # for a share of reviews to stand out
_ADVERBS = {"clear": "clearly", "likely": "probably"}


def _leader(figures: Figures, standing: Standing, answer: Answer) -> Sentence:
    among = f"{standing.size:,}{' linked products' if standing.group else ''}"
    if answer.strength == "unknown":
        return [f"There are too few {unit_of(figures.fit)}s to name the best product."]
    if answer.is_settled:
        best = "the better of the two" if among == "2" else f"the best of the {among}"
        claim = f" is {_ADVERBS[answer.strength]} {best} overall ({percent(answer.chance)} sure)."
        return [answer.leader, claim]
    sentence: Sentence = [answer.leader, f" ranks first of {among} overall, but "]
    if not answer.close:
        return [*sentence, "no product stands out as the best."]
    return [*sentence, *joined([[one] for one in answer.close], last=" or "), " could be the best."]


def _lately(figures: Figures, leader: int) -> Sentence:
    """A rival that is clearly ahead in the last period in which the `leader` was reviewed."""
    if (trends := figures.fit.trends) is None or not trends.covered[:, leader].any():
        return []
    last = np.flatnonzero(trends.covered[:, leader])[-1]
    score, spread = trends.score[0, last], trends.spread[0, last]
    chance = ndtr((score - score[leader]) / np.hypot(spread, spread[leader]))
    ahead = np.flatnonzero((np.rint(100 * chance) >= CLEAR) & trends.covered[last])
    if not len(ahead):
        return []
    when = in_words(trends.starts[last], trends.period)
    rival = int(ahead[score[ahead].argmax()])
    return [f" That is over the whole span: in {when}, ", rival, " was clearly ahead of it."]


def _is_borne_out(figures: Figures, scale: int, leader: int) -> bool:
    """Whether the praise and complaints themselves put the `leader` above the runner-up."""
    pair = figures.in_order(scale)[:2]
    if not figures.has_opinions or not figures.reviews[pair].all():
        return True
    net = (figures.praise - figures.complaints)[scale, pair] / figures.reviews[pair]
    return bool(net[0] > net[1] and figures.side[scale, leader] == figures.trait[scale, leader])


def _spread(figures: Figures, answer: Answer) -> Iterator[Sentence]:
    if len(figures.names) == 2:
        return
    above, below = (int(np.sum(figures.side[0] == side)) for side in (1, -1))
    if not above + below:
        yield ["No product is clearly above or below average overall."]
        return
    text = f"{counted(above, 'product')} {'is' if above == 1 else 'are'}" if above else "None is"
    text += (
        f" clearly above average overall, and {f'{below:,}' if below else 'none'} clearly below."
    )
    yield [text] if answer.last is None else [text, " ", answer.last, " ranks last."]


def _aspect_leaders(figures: Figures, answers: dict[int, Answer]) -> Iterator[Sentence]:
    led: dict[int, list[int]] = defaultdict(list)
    for scale, answer in answers.items():
        if (
            figures.is_aspect[scale]
            and answer.is_settled
            and _is_borne_out(figures, scale, answer.leader)
        ):
            led[answer.leader].append(scale)
    cases: list[Sentence] = []
    for leader in sorted(led, key=lambda one: -len(led[one]))[:_LEADERS]:
        claims: list[str] = []
        for strength, adverb in _ADVERBS.items():
            if own := [figures.aspects[n] for n in led[leader] if answers[n].strength == strength]:
                claims.append(f"{adverb} {'on' if claims else 'leads on'} {listed(own, 4)}")
        cases.append([leader, f" {', and '.join(claims)}"])
    if cases:
        yield [*joined(cases, "; ", "; "), "."]
    elif figures.has_opinions:
        yield from _most_said(figures, 1)
    elif len(answers) > 1:
        yield ["No aspect has a settled leader."]


def _most_said(figures: Figures, side: int) -> Iterator[Sentence]:
    """The most praised or most faulted aspects, and the product that stands out most on one."""
    counts, verb = (figures.praise, "praise") if side > 0 else (figures.complaints, "fault")
    total = figures.reviews.sum()
    for sentence in most_said(figures, counts.sum(axis=1), total, verb):
        usual = counts.sum(axis=1, keepdims=True) / total
        excess = (counts - usual * figures.reviews) / (figures.reviews + _PRIOR_REVIEWS)
        excess *= figures.trait == side
        scale, entity = map(int, np.unravel_index(excess.argmax(), excess.shape))
        if excess.max() > _NOTABLE:
            part = share(counts[scale, entity], figures.reviews[entity])
            aspect = figures.aspects[scale]
            sentence += [" ", entity, f" stands out: {part} of its reviews {verb} {aspect}."]
        yield sentence


def _most_compared(figures: Figures) -> Iterator[Sentence]:
    counts = figures.comparisons[0]
    if not figures.fit.reviews and (counts == counts.max()).sum() == 1:
        times = counted(counts.max(), unit_of(figures.fit))
        yield [int(counts.argmax()), f" is compared most, in {times}."]


def changes_of(figures: Figures, entity: int | None, most: int) -> list[Sentence]:
    """The main clear changes over time, of one entity or of any."""
    if (trends := figures.fit.trends) is None:
        return []
    name = None if entity is None else trends.entities[entity]
    whose = set(trends.found["entity"].tolist())
    if not (whose if name is None else whose & {name, ALL_PRODUCTS}):
        return []
    return [[sentence] for sentence in trends.findings(most, name)]


def product_findings(figures: Figures, entity: int, fixes: list[Fix]) -> list[Sentence]:
    """What leads the view of one product."""
    return [*portrait(figures, entity, fixes), *changes_of(figures, entity, 1)]


def findings(figures: Figures, standings: list[Standing], focus: int | None) -> list[Sentence]:
    """Up to five findings: those of the `focus` if there is one, or else of the whole field."""
    own = [] if focus is None else product_findings(figures, focus, Fixes(figures).of(focus))
    if len(figures.names) == 1 or len(own) >= _FEWEST:
        return own
    answers: dict[int, Answer] = {}
    for standing in standings:
        if standing.answer:
            answers.setdefault(standing.scale, standing.answer)
    segments = figures.fit.segments
    differs = segments is not None and len(segments.differences)
    leading = [
        *own,
        _leader(figures, standings[0], answers[0]) + _lately(figures, answers[0].leader),
    ]
    later = [
        *_aspect_leaders(figures, answers),
        *_most_said(figures, -1),
        *([] if own else changes_of(figures, None, 1)),
        *([[sentence] for sentence in segments.findings(1)] if segments and differs else []),
    ]
    found = [*leading, *(_spread(figures, answers[0]) if len(leading + later) < _MOST else ())]
    found += later
    return [*found, *(_most_compared(figures) if len(found) < _FEWEST else ())][:_MOST]
