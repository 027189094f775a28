"""Events in time and differences between segments, in stars and in shares of reviews."""

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from compare_ppl.outcomes import UNKNOWN
from compare_ppl.ranking.fitted import Fit
from compare_ppl.summaries import sentences as say
from compare_ppl.summaries.figures import COMPLAINT, PRAISE, SIDES, Figures
from compare_ppl.summaries.sentences import Link, Sentence
from compare_ppl.trends import ALL_PRODUCTS
from compare_ppl.trends.design import BLANK, OTHERS
from compare_ppl.trends.periods import in_words
from compare_ppl.wording import as_percent, shorten

_NOUNS = {PRAISE: "praise for", COMPLAINT: "complaints about"}
_QUOTES = 3


class Event(NamedTuple):
    """One rise or fall, with all that moved in it.

    Attributes:
        entity: None for the products as a whole.
        shifts: what reviews say more or less often, with its share before and after.
        quotes: clauses from after it.
    """

    entity: int | None
    day: str
    when: str
    rose: bool
    headline: Sentence
    shifts: list[tuple[str, Link, Link]]
    quotes: list[int]


@dataclass(frozen=True, eq=False)
class _Some:
    """The reviews at `rows`, which are those that pass the `filters` of the page."""

    figures: Figures
    rows: np.ndarray
    filters: dict[str, str | None]

    def _share(self, count: int, **filters: str) -> Link:
        share = as_percent(count / max(len(self.rows), 1))
        return say.to_reviews(share, count, **self.filters, **filters)

    def taking(self, scale: int, side: int) -> Link:
        count = np.sum(self.figures.fit.evidence.sides[self.rows, scale] == side)
        return self._share(count, aspect=self.figures.aspects[scale], side=SIDES[side])

    def making(self, point: int) -> Link:
        count = self.figures.fit.evidence.made[self.rows][:, [point]].count_nonzero()
        return self._share(count, point=self.figures.point_names[point])

    @property
    def stars(self) -> Link | None:
        mean = pd.Series(self.figures.fit.reviews.stars[self.rows]).mean()
        return (
            None if pd.isna(mean) else say.to_reviews(f"{mean:.1f}", len(self.rows), **self.filters)
        )


def segment_names(fit: Fit) -> np.ndarray:
    """Each review's segment, as ``segments.csv`` names it."""
    assert fit.segments is not None
    names = pd.Series(fit.reviews.segments, dtype=object).replace("", BLANK)
    return names.where(names.isin(fit.segments.table["segment"]), OTHERS).to_numpy()


def _whose(figures: Figures, name: str) -> tuple[int | None, np.ndarray, dict[str, str | None]]:
    """The entity of a row of a table, a mask of its reviews, and the filter that gives them."""
    product = figures.fit.reviews.product
    if name == ALL_PRODUCTS:
        return None, product != UNKNOWN, {}
    entity = figures.fit.entity(name)
    return entity, product == entity, {"product": figures.names[entity]}


def _measure(one: _Some, other: _Some, scale: int, better: bool) -> tuple[Link, Link, str] | None:
    """What best shows that the `other` reviews are `better` or worse: two figures and a unit."""
    if not scale and one.stars and other.stars and one.stars.text != other.stars.text:
        return one.stars, other.stars, " stars"
    if not one.figures.has_opinions:
        return None
    sides = one.figures.fit.evidence.sides[:, scale]

    def gain(side: int) -> float:
        first, second = (np.sum(sides[s.rows] == side) / max(len(s.rows), 1) for s in (one, other))
        return (second - first) * side * (1 if better else -1)

    side = max(SIDES, key=gain)
    unit = f" of reviews {'praising' if side == PRAISE else 'faulting'} it"
    return one.taking(scale, side), other.taking(scale, side), unit


def _subject(figures: Figures, entity: int | None, scale: int) -> str | Link:
    return "The products as a whole" if entity is None else say.named(figures, entity, scale)


def _on(figures: Figures, scale: int) -> str:
    return f" on {shorten(figures.aspects[scale])}" if scale else ""


def _event(figures: Figures, row: Any) -> Event:
    trends, dates = figures.fit.trends, figures.fit.reviews.dates
    assert trends is not None
    assert dates is not None
    (entity, own, whose), day = _whose(figures, row.entity), np.datetime64(row.date)
    since, until = row.since or str(trends.starts[0]), row.until or str(np.nanmax(dates))
    before, after = (
        _Some(
            figures,
            np.flatnonzero(own & (dates >= np.datetime64(first)) & (dates <= np.datetime64(last))),
            whose | {"from": first, "to": last},
        )
        for first, last in ((since, str(day - np.timedelta64(1, "D"))), (row.date, until))
    )
    account = trends.accounts[trends.accounts["change"] == row.Index]
    shifts, said = [], []
    for part in account.itertuples():
        side = PRAISE if part.side == "praise" else COMPLAINT
        if part.kind == "aspect":
            scale = trends.aspects.index(part.text)
            label = f"{_NOUNS[side]} {shorten(part.text)}".capitalize()
            shifts.append((label, before.taking(scale, side), after.taking(scale, side)))
        elif part.kind == "point":
            said.append(
                (
                    say.quoted(figures, part.number),
                    before.making(part.number),
                    after.making(part.number),
                )
            )

    scale, rose = trends.aspects.index(row.aspect), bool(row.change > 0)
    period = in_words(row.date, trends.period)
    when = f"{'in' if row.earliest == row.latest else 'around'} {period}"
    when = f"gradually, around {period}" if row.pace == "gradual" else when
    move: Sentence = [f"{'rose' if rose else 'fell'}{_on(figures, scale)} {when}"]
    if measure := _measure(before, after, scale, rose):
        move += [", from ", measure[0], " to ", *measure[1:]]
    subject = _subject(figures, entity, scale)
    if row.explained_by:
        cause = (
            f"A shift in the mix of {shorten(row.explained_by)} accounts for how the reviews of "
        )
        headline = [cause, "all products" if entity is None else subject, " ", *move, "."]
        headline.append(" It is no change of the product's own.")
    else:
        headline = [subject, " ", *move, "."]
        for label, first, second in (said or shifts * (not scale))[:1]:
            headline += [f" {label} went from ", first, " of reviews to ", second, "."]
        headline += [f" It came with {shorten(row.cause)}."] if row.cause else []
    quotes = account.query("kind == 'quote'").get("number", pd.Series()).tolist()[:_QUOTES]
    return Event(entity, row.date, period, rose, headline, [*said, *shifts], quotes)


def events(figures: Figures, entity: int | None, most: int, *, own: bool = False) -> list[Event]:
    """The `most` important events: those that bear on `entity`, or any. Overall ones come first.

    With `own`, those that a shift in the mix of reviewers accounts for are left out.
    """
    if (trends := figures.fit.trends) is None:
        return []
    table = trends.events.sort_index()
    if entity is not None:
        table = table[table["entity"].isin([trends.entities[entity], ALL_PRODUCTS])]
    if own:
        table = table[~table["explained_by"].astype(bool)]
    return [_event(figures, row) for row in table.head(most).itertuples()]


def differences(figures: Figures, most: int) -> list[Sentence]:
    """Where a product's reviews in one segment clearly differ from its others: one for each."""
    if (segments := figures.fit.segments) is None:
        return []
    names, found = segment_names(figures.fit), []
    for row in segments.differences.drop_duplicates("entity").head(most).itertuples():
        entity, own, whose = _whose(figures, str(row.entity))
        scale, segment = list(figures.fit.scales).index(str(row.aspect)), str(row.segment)
        inside = _Some(
            figures, np.flatnonzero(own & (names == segment)), whose | {"segment": segment}
        )
        rest = _Some(
            figures, np.flatnonzero(own & (names != segment)), whose | {"outside": segment}
        )
        better = bool(row.difference > 0)
        sentence: Sentence = [
            _subject(figures, entity, scale),
            f" {'do' if entity is None else 'does'} {'better' if better else 'worse'}",
            f"{_on(figures, scale)} where {shorten(segments.column)} is {shorten(segment)}",
        ]
        if measure := _measure(rest, inside, scale, better):
            sentence += [": ", *measure[1:], ", against ", measure[0], " elsewhere"]
        found.append([*sentence, "."])
    return found
