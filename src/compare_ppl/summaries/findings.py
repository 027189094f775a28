"""The few sentences that lead the report and the terminal's summary."""

from collections import defaultdict
from collections.abc import Iterator

import numpy as np

from compare_ppl.summaries import sentences as say
from compare_ppl.summaries.figures import COMPLAINT, PRAISE, Figures
from compare_ppl.summaries.happenings import differences, events
from compare_ppl.summaries.news import news_in_words
from compare_ppl.summaries.portrait import cost_in_words, fix_first, portrait
from compare_ppl.summaries.sentences import Sentence, joined, worded
from compare_ppl.summaries.verdicts import Upset, Verdicts
from compare_ppl.wording import counted, percent, shorten

_NAMED = 3  # points or leaders in a sentence


def _largest_points(figures: Figures, entity: int | None) -> Iterator[Sentence]:
    points, whose = (figures.fit.points, "The") if entity is None else (figures.points, "Its")
    lists = {
        f"{whose} commonest complaints": points.largest(entity, COMPLAINT),
        f"{whose} commonest praise": points.largest(entity, PRAISE),
    }
    if entity is None:
        lists["Complaints outside the aspects that were asked about"] = points.unasked()
    for opening, largest in lists.items():
        if cases := [
            worded("{} ({})", say.quoted(figures, point), say.point_count(figures, entity, point))
            for point in largest[:_NAMED]
        ]:
            yield worded("{}: {}.", opening, joined(cases))


def _starkest(verdicts: Verdicts) -> Iterator[Sentence]:
    """The point on which a product is furthest behind, and the aspect if that is another's."""
    figures, by_point, by_aspect = verdicts.figures, *verdicts.starkest
    if by_point:
        yield worded(
            "{} stands out for {}: {} of its reviews say so, against {} of its rivals'.{}",
            say.named(figures, by_point[0]),
            say.quoted(figures, by_point[1]),
            *say.point_shares(figures, *by_point),
            cost_in_words(verdicts, *by_point),
        )
    if by_aspect and not (by_point and by_point[0] == by_aspect[0]):
        yield worded(
            "More of {}'s reviews fault {}: {}, against {} of its rivals'.",
            say.named(figures, *by_aspect),
            shorten(figures.aspects[by_aspect[1]]),
            *say.side_shares(figures, *by_aspect, COMPLAINT),
        )


def _leader(verdicts: Verdicts) -> Sentence:
    figures = verdicts.figures
    if (lead := verdicts.lead(0)) is None:
        return [f"There are too few {figures.unit}s to name the best product."]
    name, among = say.named(figures, lead.leader), f"{lead.among:,}"
    if figures.group[:, 0].any():
        among += " linked products"
    elif lead.among < len(figures.names):
        among += " that can be placed"
    if not lead.sureness:
        close = joined([[say.named(figures, one)] for one in lead.close], last=" or ")
        doubt = [*close, " could be"] if close else "no product stands out as"
        basis = worded(" ({})", say.review_count(figures, lead.leader))
        first = [name, *basis] if figures.reviews[lead.leader] else name
        return worded("{} ranks first of {} overall, but {} the best.", first, among, doubt)
    best = "the better of the two" if among == "2" else f"the best of the {among}"
    claim: Sentence = [name, f" is {lead.sureness} {best} overall ({percent(lead.chance)} sure)"]
    pair = [lead.leader, lead.second]
    if figures.span:  # the whole file's stars could suggest otherwise
        claim.append(f" over the time that they share, {figures.span}")
    if figures.span and not np.isnan(figures.stars[pair]).any():
        stars = (say.review_count(figures, one, f"{figures.stars[one]:.1f}") for one in pair)
        claim += worded(": {} stars then, against {} for {}", *stars, say.named(figures, pair[1]))
    return [*claim, "."]


def _aspect_leaders(verdicts: Verdicts) -> Iterator[Sentence]:
    """The settled leads; failing those, the first places that the counts bear out."""
    figures = verdicts.figures
    leads = {int(n): lead for n in np.where(figures.is_aspect)[0] if (lead := verdicts.lead(n))}
    settled = {n: lead for n, lead in leads.items() if lead.sureness}
    first = {n: lead for n, lead in leads.items() if verdicts.is_plainly_strong(lead.leader, n)}
    led: dict[int, dict[str, list[str]]] = defaultdict(lambda: defaultdict(list))
    for scale, lead in sorted((settled or first).items(), key=lambda each: each[1].sureness):
        verb = f"{lead.sureness} leads" if settled else "ranks first"
        led[lead.leader][verb].append(shorten(figures.aspects[scale]))
    cases: list[Sentence] = []
    for leader in sorted(led, key=lambda one: -sum(map(len, led[one].values())))[:_NAMED]:
        claims = [[f"{verb} on ", *say.some_aspects(names)] for verb, names in led[leader].items()]
        cases.append([say.named(figures, leader), " ", *joined(claims, last=", and ")])
    opening = "" if settled else f"No aspect has a settled leader{', but ' * bool(first)}"
    if figures.is_aspect.any():
        yield worded("{}{}.", opening, joined(cases, "; ", "; "))


def upset_in_words(figures: Figures, upset: Upset) -> Sentence:
    """An `Upset`, with both products' counts."""
    entity, rival, scale = upset

    def side(one: int) -> Sentence:
        name = say.named(figures, one, scale)
        has_counts = figures.has_opinions and figures.reviews[one]
        return worded("{} ({})", name, say.tally(figures, one, scale)) if has_counts else [name]

    pair = {"first": figures.names[entity], "second": figures.names[rival]}
    return worded(
        "On {}, {} {} {}, though overall they rank {} and {}.",
        shorten(figures.aspects[scale]),
        side(entity),
        say.Link("clearly beats", pair | {"aspect": figures.aspects[scale]}),
        side(rival),
        *map(say.ordinal, figures.rank[[entity, rival], 0]),
    )


def _spread(verdicts: Verdicts) -> Sentence:
    above, below = (int(np.sum(verdicts.standing[:, 0] == side)) for side in (1, -1))
    some = f"{counted(above, 'product')} {'is' if above == 1 else 'are'}" if above else "None is"
    return [f"{some} clearly above average overall, and {below or 'none'} clearly below."]


def findings(verdicts: Verdicts, focus: int | None) -> list[Sentence]:
    """What is found of the `focus`, or else of the whole field. The largest points come first."""
    figures, table = verdicts.figures, verdicts.figures.fit.extras.get("news")
    name = None if focus is None else figures.names[focus]
    news: list[Sentence] = [] if table is None else [[one] for one in news_in_words(table, name)]
    points = list(_largest_points(figures, focus))
    changes = [event.headline for event in events(figures, focus, 1, own=True)]
    if focus is not None:
        return [*news, *fix_first(verdicts, focus), *points, *portrait(verdicts, focus), *changes]
    return [
        *news,
        *points,
        _leader(verdicts),
        *([] if points or len(figures.names) == 2 else [_spread(verdicts)]),
        *_aspect_leaders(verdicts),
        *(upset_in_words(figures, upset) for upset in verdicts.upsets[:1]),
        *_starkest(verdicts),
        *changes,
        *differences(figures, 1),
    ]
