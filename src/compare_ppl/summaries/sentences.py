"""Sentences whose names and numbers a page can link, and that a terminal prints as they are."""

from collections.abc import Sequence
from typing import NamedTuple

from compare_ppl.summaries.figures import SIDES, Figures
from compare_ppl.trends.periods import in_words
from compare_ppl.wording import as_percent, counted, shorten


class Link(NamedTuple):
    """Words that lead to a view of the page, by the `fields` of its address.

    A link to reviews has their number as `reviews`.
    """

    text: str
    fields: dict[str, str]
    reviews: int | None = None


type Sentence = list[str | Link]


def plain(sentence: Sentence) -> str:
    """`sentence` as text."""
    return "".join(part if isinstance(part, str) else part.text for part in sentence)


def joined(parts: Sequence[Sentence], joint: str = ", ", last: str = " and ") -> Sentence:
    """The `parts` as a list in prose."""
    sentence: Sentence = []
    for place, part in enumerate(parts):
        sentence += [last if place == len(parts) - 1 else joint] * (place > 0) + part
    return sentence


def ordinal(rank: int) -> str:
    """Such as "1st" and "112th"."""
    endings = {} if rank % 100 in (11, 12, 13) else {1: "st", 2: "nd", 3: "rd"}
    return f"{rank:,}{endings.get(int(rank) % 10, 'th')}"


def named(figures: Figures, entity: int, scale: int = 0) -> Link:
    """An entity's name, which leads to its view."""
    fields = {"product": figures.names[entity]}
    if scale:
        fields["aspect"] = figures.aspects[scale]
    return Link(shorten(figures.names[entity]), fields)


def to_reviews(text: str, reviews: int, **filters: str | None) -> Link:
    """`text`, which leads to the `reviews` that pass the filters."""
    fields = {name: value for name, value in filters.items() if value is not None}
    return Link(text, {"view": "reviews", **fields}, int(reviews))


def review_count(figures: Figures, entity: int, text: str = "") -> Link:
    """How many reviews an entity has, or a `text` for them."""
    count, name = figures.reviews[entity], figures.names[entity]
    return to_reviews(text or counted(count, "review"), count, product=name, **figures.window)


def span_in_words(figures: Figures) -> str:
    """The time that the ranking speaks for."""
    assert figures.fit.trends is not None
    ends = (in_words(day, figures.fit.trends.period) for day in figures.fit.trends.span)
    return " to ".join(dict.fromkeys(ends))


def side_count(figures: Figures, entity: int, scale: int, side: int, text: str = "") -> Link:
    """How many of an entity's reviews take a side on a scale, or a `text` for them."""
    count = figures.counts[side][entity, scale]
    filters = {"product": figures.names[entity], "aspect": figures.aspects[scale]}
    return to_reviews(text or f"{count:,}", count, **filters, side=SIDES[side], **figures.window)


def side_share(figures: Figures, entity: int, scale: int, side: int) -> Link:
    """`side_count` as a share."""
    share = as_percent(figures.shares[side][entity, scale].share)
    return side_count(figures, entity, scale, side, share)


def rivals_share(figures: Figures, entity: int, scale: int, side: int) -> Link:
    """`side_share` among the reviews of all other entities."""
    counts = figures.counts[side][:, scale]
    filters = {"rivals_of": figures.names[entity], "aspect": figures.aspects[scale]}
    share = as_percent(figures.rivals[side][entity, scale].share)
    return to_reviews(
        share, counts.sum() - counts[entity], **filters, side=SIDES[side], **figures.window
    )


def point_total(figures: Figures, point: int, text: str = "") -> Link:
    """How many reviews of the whole file make a point, or a `text` for them."""
    count = figures.fit.points.count[:, point].sum()
    return to_reviews(text or counted(count, "review"), count, point=figures.point_names[point])


def point_count(figures: Figures, entity: int, point: int, text: str = "") -> Link:
    """The same for one entity."""
    count = figures.points.count[entity, point]
    filters = {"product": figures.names[entity], "point": figures.point_names[point]}
    return to_reviews(text or counted(count, "review"), count, **filters, **figures.points_window)


def point_shares(figures: Figures, entity: int, point: int) -> tuple[Link, Link]:
    """The share of an entity's reviews that make a point, and the share of its rivals'."""
    points = figures.points
    others = points.count[:, point].sum() - points.count[entity, point]
    filters = {"rivals_of": figures.names[entity], "point": figures.point_names[point]}
    theirs = as_percent(points.rivals_share[entity, point])
    return (
        point_count(figures, entity, point, as_percent(points.shares[entity, point].share)),
        to_reviews(theirs, others, **filters, **figures.points_window),
    )


def quoted(figures: Figures, point: int) -> str:
    """A point's name, in quotation marks."""
    return f"“{figures.point_names[point]}”"
