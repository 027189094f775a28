"""Sentences whose names and numbers a page can link, and that a terminal prints as they are."""

from collections.abc import Sequence
from typing import NamedTuple

from compare_ppl.summaries.figures import COMPLAINT, PRAISE, SIDES, Figures
from compare_ppl.wording import as_percent, counted, shorten


class Link(NamedTuple):
    """Words that lead to a view of the page, by the `fields` of its address.

    A link to reviews has their number as `reviews`.
    """

    text: str
    fields: dict[str, str]
    reviews: int | None = None


type Sentence = list[str | Link]


def worded(template: str, *parts: str | Link | Sentence) -> Sentence:
    """`template` with a part in place of each ``{}``. Users' text belongs in the parts."""
    sentence: Sentence = []
    for words, part in zip(template.split("{}"), (*parts, []), strict=True):
        sentence += [words, *(part if isinstance(part, list) else [part])]
    return list(filter(None, sentence))


def plain(sentence: Sentence) -> str:
    """`sentence` as text."""
    return "".join(part if isinstance(part, str) else part.text for part in sentence)


def joined(parts: Sequence[Sentence], joint: str = ", ", last: str = " and ") -> Sentence:
    """The `parts` as a list in prose."""
    return worded(last.join(joint.join(["{}"] * len(parts)).rsplit(joint, 1)), *parts)


def some_aspects(names: list[str], most: int = 4) -> Sentence:
    """The first of the `names`, and the number of the rest, which leads to the rankings."""
    parts: list[Sentence] = [[name] for name in names[:most]]
    if rest := names[most:]:
        parts.append([Link(f"{len(rest):,} more", {"view": "rankings"})])
    return joined(parts)


def ordinal(rank: int) -> str:
    """Such as "1st" and "112th"."""
    endings = {} if rank % 100 in (11, 12, 13) else {1: "st", 2: "nd", 3: "rd"}
    return f"{rank:,}{endings.get(int(rank) % 10, 'th')}"


def named(figures: Figures, entity: int, scale: int = 0) -> Link:
    """An entity's name, which leads to its view."""
    aspect = {"aspect": figures.aspects[scale]} if scale else {}
    return Link(shorten(figures.names[entity]), {"product": figures.names[entity]} | aspect)


def to_reviews(text: str, reviews: int, **filters: str) -> Link:
    """`text`, or else the number of the `reviews` that pass the filters, which leads to them."""
    return Link(text or counted(reviews, "review"), {"view": "reviews", **filters}, int(reviews))


def review_count(figures: Figures, entity: int, text: str = "") -> Link:
    """How many reviews an entity has, or a `text` for them."""
    count, name = figures.reviews[entity], figures.names[entity]
    return to_reviews(text, count, product=name, **figures.window)


def side_shares(figures: Figures, entity: int, scale: int, side: int) -> tuple[Link, Link]:
    """The share of an entity's reviews that take a side on a scale, and that of its rivals'."""
    name, counts = figures.names[entity], figures.counts[side][:, scale]
    filters = {"aspect": figures.aspects[scale], "side": SIDES[side], **figures.window}
    own, theirs = (each[side][entity, scale].share for each in (figures.shares, figures.rivals))
    return (
        to_reviews(as_percent(own), counts[entity], product=name, **filters),
        to_reviews(as_percent(theirs), counts.sum() - counts[entity], rivals_of=name, **filters),
    )


def point_shares(figures: Figures, entity: int, point: int) -> tuple[Link, Link]:
    """The same for the reviews that make a point."""
    name, counts = figures.names[entity], figures.points.count[:, point]
    filters = {"point": figures.point_names[point], **figures.points_window}
    own, theirs = (
        figures.points.shares[entity, point].share,
        figures.points.rivals_share[entity, point],
    )
    return (
        to_reviews(as_percent(own), counts[entity], product=name, **filters),
        to_reviews(as_percent(theirs), counts.sum() - counts[entity], rivals_of=name, **filters),
    )


def point_count(figures: Figures, entity: int | None, point: int, text: str = "") -> Link:
    """How many reviews make a point, of one entity or of the whole file; or a `text` for them."""
    name = figures.point_names[point]
    if entity is None:
        return to_reviews(text, figures.fit.points.count[:, point].sum(), point=name)
    count, product = figures.points.count[entity, point], figures.names[entity]
    return to_reviews(text, count, product=product, point=name, **figures.points_window)


def tally(figures: Figures, entity: int, scale: int) -> Sentence:
    """An entity's praise and complaints on a scale."""
    shares = (side_shares(figures, entity, scale, side)[0] for side in (PRAISE, COMPLAINT))
    praise, complaints = (link._replace(text=f"{link.reviews:,}") for link in shares)
    return worded("{} review{} for, {} against", praise, "s" * (praise.reviews != 1), complaints)


def quoted(figures: Figures, point: int) -> str:
    """A point's name, in quotation marks."""
    return f"“{figures.point_names[point]}”"
