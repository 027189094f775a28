"""The few sentences that lead the report and the terminal's summary."""

from collections import defaultdict
from collections.abc import Iterator

import numpy as np

from compare_ppl.summaries import sentences as say
from compare_ppl.summaries.figures import COMPLAINT, PRAISE, Figures
from compare_ppl.summaries.happenings import differences, events
from compare_ppl.summaries.news import news_in_words
from compare_ppl.summaries.portrait import cost_in_words, fix_first, portrait, tally
from compare_ppl.summaries.sentences import Sentence, joined
from compare_ppl.summaries.verdicts import Lead, Upset, Verdicts
from compare_ppl.wording import counted, listed, percent, shorten

_NAMED = 3  # points or leaders in a sentence


def _largest_points(figures: Figures, entity: int | None) -> Iterator[Sentence]:
    points, whose = (figures.fit.points, "The") if entity is None else (figures.points, "Its")

    def count(point: int) -> say.Link:
        if entity is None:
            return say.point_total(figures, point)
        return say.point_count(figures, entity, point)

    lists = {
        f"{whose} commonest complaints": points.largest(entity, COMPLAINT),
        f"{whose} commonest praise": points.largest(entity, PRAISE),
    }
    if entity is None:
        lists["Complaints outside the aspects that were asked about"] = points.unasked()
    for opening, largest in lists.items():
        if cases := [
            [say.quoted(figures, point), " (", count(point), ")"] for point in largest[:_NAMED]
        ]:
            yield [f"{opening}: ", *joined(cases), "."]


def _starkest_point(verdicts: Verdicts) -> Iterator[Sentence]:
    if (cell := verdicts.starkest_point()) is not None:
        figures, (entity, point) = verdicts.figures, cell
        own, theirs = say.point_shares(figures, entity, point)
        yield [
            *(say.named(figures, entity), " stands out for ", say.quoted(figures, point), ": "),
            *(own, " of its reviews say so, against ", theirs, " of its rivals'."),
            *cost_in_words(verdicts, entity, point),
        ]


def _over_the_span(figures: Figures, lead: Lead) -> Sentence:
    """The time that a lead speaks for, where the whole file's stars could suggest otherwise."""
    if not figures.window:
        return []
    sentence: Sentence = [f" over the time that they share, {say.span_in_words(figures)}"]
    pair = [lead.leader, int(figures.in_order(0)[1])]
    if np.isnan(figures.stars[pair]).any():
        return sentence
    own, next_best = (say.review_count(figures, one, f"{figures.stars[one]:.1f}") for one in pair)
    return [
        *sentence,
        ": ",
        own,
        " stars then, against ",
        next_best,
        " for ",
        say.named(figures, pair[1]),
    ]


def _leader(verdicts: Verdicts) -> Sentence:
    figures = verdicts.figures
    if (lead := verdicts.leads[0]) is None:
        return [f"There are too few {figures.unit}s to name the best product."]
    name, among = say.named(figures, lead.leader), f"{lead.among:,}"
    if figures.group[:, 0].any():
        among += " linked products"
    elif lead.among < len(figures.names):
        among += " that can be placed"
    if lead.sureness:
        best = "the better of the two" if among == "2" else f"the best of the {among}"
        claim = f" is {lead.sureness} {best} overall ({percent(lead.chance)} sure)"
        return [name, claim, *_over_the_span(figures, lead), "."]
    sentence: Sentence = [name, f" ranks first of {among} overall, but "]
    if not lead.close:
        return [*sentence, "no product stands out as the best."]
    close = joined([[say.named(figures, one)] for one in lead.close], last=" or ")
    return [*sentence, *close, " could be the best."]


def _aspect_leaders(verdicts: Verdicts) -> Iterator[Sentence]:
    figures = verdicts.figures
    led: dict[int, dict[str, list[str]]] = defaultdict(lambda: {"clearly": [], "probably": []})
    for scale, lead in enumerate(verdicts.leads):
        if figures.is_aspect[scale] and lead and lead.sureness:
            led[lead.leader][lead.sureness].append(shorten(figures.aspects[scale]))
    cases: list[Sentence] = []
    for leader in sorted(led, key=lambda one: -sum(map(len, led[one].values())))[:_NAMED]:
        first, *rest = ((word, listed(own, 4)) for word, own in led[leader].items() if own)
        claims = [" leads on ".join(first), *map(" on ".join, rest)]
        cases.append([say.named(figures, leader), f" {', and '.join(claims)}"])
    if cases:
        yield [*joined(cases, "; ", "; "), "."]
    elif figures.is_aspect.any():
        yield ["No aspect has a settled leader."]


def upset_in_words(figures: Figures, upset: Upset) -> Sentence:
    """An `Upset`, with both products' counts."""
    entity, rival, scale = upset

    def side(one: int) -> Sentence:
        has_counts = figures.has_opinions and figures.reviews[one]
        counts = [" (", *tally(figures, one, scale), ")"] if has_counts else []
        return [say.named(figures, one, scale), *counts]

    pair = {"first": figures.names[entity], "second": figures.names[rival]}
    beats = say.Link("clearly beats", pair | {"aspect": figures.aspects[scale]})
    own, theirs = map(say.ordinal, figures.rank[[entity, rival], 0])
    return [
        *(f"On {shorten(figures.aspects[scale])}, ", *side(entity), " ", beats, " ", *side(rival)),
        f", though overall they rank {own} and {theirs}.",
    ]


def _starkest_share(verdicts: Verdicts) -> Iterator[Sentence]:
    if (cell := verdicts.starkest_aspect()) is not None:
        figures, (entity, scale) = verdicts.figures, cell
        yield [
            *("More of ", say.named(figures, entity, scale), "'s reviews fault "),
            *(
                shorten(figures.aspects[scale]),
                ": ",
                say.side_share(figures, entity, scale, COMPLAINT),
            ),
            *(
                ", against ",
                say.rivals_share(figures, entity, scale, COMPLAINT),
                " of its rivals'.",
            ),
        ]


def _spread(verdicts: Verdicts) -> Iterator[Sentence]:
    figures, lead = verdicts.figures, verdicts.leads[0]
    if len(figures.names) == 2:
        return
    above, below = (int(np.sum(verdicts.standing[:, 0] == side)) for side in (1, -1))
    if not above + below:
        yield ["No product is clearly above or below average overall."]
        return
    some = f"{counted(above, 'product')} {'is' if above == 1 else 'are'}" if above else "None is"
    text = f"{some} clearly above average overall, and {below or 'none'} clearly below."
    last = [] if lead is None or lead.last is None else [say.named(figures, lead.last)]
    yield [text, *[" ", *last, " ranks last."] * len(last)]


def findings(verdicts: Verdicts, focus: int | None) -> list[Sentence]:
    """What is found of the `focus`, or else of the whole field. The largest points come first."""
    figures = verdicts.figures
    changes = [event.headline for event in events(figures, focus, 1, own=True)]
    news: list[Sentence] = []
    if (table := figures.fit.extras.get("news")) is not None:
        news = [
            [one] for one in news_in_words(table, None if focus is None else figures.names[focus])
        ]
    if focus is not None:
        own = [*news, *fix_first(verdicts, focus), *_largest_points(figures, focus)]
        return [*own, *portrait(verdicts, focus), *changes]
    points = [*_largest_points(figures, None), *_starkest_point(verdicts)]
    return [
        *news,
        *points,
        _leader(verdicts),
        *([] if points else _spread(verdicts)),
        *_aspect_leaders(verdicts),
        *(upset_in_words(figures, upset) for upset in verdicts.upsets[:1]),
        *_starkest_share(verdicts),
        *changes,
        *differences(figures, 1),
    ]
