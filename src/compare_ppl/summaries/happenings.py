"""Events in time and differences between segments, in stars and in shares of reviews."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from compare_ppl.outcomes import UNKNOWN
from compare_ppl.ranking.fitted import Fit
from compare_ppl.summaries import sentences as say
from compare_ppl.summaries.figures import COMPLAINT, PRAISE, SIDES, Figures
from compare_ppl.summaries.sentences import Link, Sentence, worded
from compare_ppl.trends import ALL_PRODUCTS, Trends
from compare_ppl.trends.design import BLANK, OTHERS
from compare_ppl.trends.periods import in_words
from compare_ppl.wording import share, shorten

_NOUNS = {PRAISE: "Praise for", COMPLAINT: "Complaints about"}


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
    filters: dict[str, str]

    def within(self, rows: np.ndarray, **filters: str) -> "_Some":
        return _Some(self.figures, self.rows[rows[self.rows]], self.filters | filters)

    def _share(self, count: int, **filters: str) -> Link:
        return say.to_reviews(share(count, len(self.rows)), count, **self.filters, **filters)

    def taking(self, scale: int, side: int) -> Link:
        count = np.sum(self.figures.fit.evidence.sides[self.rows, scale] == side)
        return self._share(count, aspect=self.figures.aspects[scale], side=SIDES[side])

    def making(self, point: int) -> Link:
        count = self.figures.fit.evidence.made[self.rows][:, [point]].count_nonzero()
        return self._share(count, point=self.figures.point_names[point])

    def stars(self) -> Link:
        mean = pd.Series(self.figures.fit.reviews.stars[self.rows]).mean()
        return say.to_reviews(f"{mean:.1f}", len(self.rows), **self.filters)


def segment_names(fit: Fit) -> np.ndarray:
    """Each review's segment, as ``segments.csv`` names it."""
    assert fit.segments is not None
    names = pd.Series(fit.reviews.segments, dtype=object).replace("", BLANK)
    return names.where(names.isin(fit.segments.table["segment"]), OTHERS).to_numpy()


def _whose(figures: Figures, name: str, scale: int) -> tuple[int | None, str | Link, _Some]:
    """The entity of a row of a table, how to name it, and its reviews."""
    product = figures.fit.reviews.product
    everyone = _Some(figures, np.flatnonzero(product != UNKNOWN), {})
    if name == ALL_PRODUCTS:
        return None, "The field as a whole", everyone
    entity = figures.fit.entity(name)
    own = everyone.within(product == entity, product=figures.names[entity])
    return entity, say.named(figures, entity, scale), own


def _measure(one: _Some, other: _Some, scale: int, better: bool) -> tuple[str, Link, Link] | None:
    """What best shows that the `other` reviews are `better` or worse, and its two figures."""
    stars = one.stars(), other.stars()
    if not scale and "nan" != stars[0].text != stars[1].text != "nan":
        return "mean stars", *stars
    if not one.figures.has_opinions:
        return None
    sides = one.figures.fit.evidence.sides[:, scale]

    def gain(side: int) -> float:
        first, second = (np.sum(sides[s.rows] == side) / max(len(s.rows), 1) for s in (one, other))
        return (second - first) * side * (1 if better else -1)

    side = max(SIDES, key=gain)
    what = f"reviews that {'praise' if side == PRAISE else 'fault'} it"
    return what, one.taking(scale, side), other.taking(scale, side)


def _on(figures: Figures, scale: int) -> str:
    return f" on {shorten(figures.aspects[scale])}" if scale else ""


def _shifts(account: pd.DataFrame, before: _Some, after: _Some) -> Iterator[tuple[str, Link, Link]]:
    """The points of an account, and then its aspects."""
    for part in account[account["kind"] == "point"].itertuples():
        point = part.number
        yield say.quoted(before.figures, point), before.making(point), after.making(point)
    for part in account[account["kind"] == "aspect"].itertuples():
        cell = (
            before.figures.fit.evidence.aspects.index(part.text),
            PRAISE if part.side == "praise" else COMPLAINT,
        )
        yield f"{_NOUNS[cell[1]]} {shorten(part.text)}", before.taking(*cell), after.taking(*cell)


def _shows(before: Link, after: Link) -> bool:
    """Whether two shares differ in whole percent."""
    return before.text != after.text and {before.text, after.text} != {"0%", "<1%"}


def _event(figures: Figures, trends: Trends, row: Any) -> Event:
    scale, rose, dates = trends.aspects.index(row.aspect), row.change > 0, figures.fit.reviews.dates
    assert dates is not None
    entity, subject, own = _whose(figures, row.entity, scale)
    since, until = row.since or str(trends.starts[0]), row.until or str(np.nanmax(dates))
    before, after = (
        own.within((dates >= first) & (dates <= last), **{"from": str(first), "to": str(last)})
        for first, last in np.array([[since, row.date], [row.date, until]], "M8[D]")
        - [[0, 1], [0, 0]]
    )
    account = trends.accounts[trends.accounts["change"] == row.Index]
    shifts = [shift for shift in _shifts(account, before, after) if _shows(*shift[1:])]

    period = in_words(row.date, trends.period)
    when = f"{'in' if row.earliest == row.latest else 'around'} {period}"
    when = f"gradually, around {period}" if row.pace == "gradual" else when
    headline: Sentence = [subject, f" {'rose' if rose else 'fell'}{_on(figures, scale)} {when}"]
    if measure := _measure(before, after, scale, rose):
        headline += worded(": {} went from {} to {}", *measure)
    headline.append(".")
    if row.explained_by:
        cause = f"A shift in the mix of {shorten(row.explained_by)} accounts for that"
        headline.append(f" {cause}, so it is no change of the product's own.")
    else:
        for shift in shifts[:1] if not scale or "point" in set(account["kind"]) else ():
            headline += worded(" {} went from {} of reviews to {}.", *shift)
        headline += [f" It came with {shorten(row.cause)}."] if row.cause else []
    quotes = account.query("kind == 'quote'").get("number", pd.Series()).tolist()
    return Event(entity, row.date, period, bool(rose), headline, shifts, quotes)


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
    return [_event(figures, trends, row) for row in table.head(most).itertuples()]


def differences(figures: Figures, most: int) -> list[Sentence]:
    """Where a product's reviews in one segment clearly differ from its others: one for each."""
    if (segments := figures.fit.segments) is None:
        return []
    names, found = segment_names(figures.fit), []
    for row in segments.differences.drop_duplicates("entity").head(most).itertuples():
        scale, segment = list(figures.fit.scales).index(str(row.aspect)), str(row.segment)
        _, subject, own = _whose(figures, str(row.entity), scale)
        inside = own.within(names == segment, segment=segment)
        rest, better = own.within(names != segment, outside=segment), row.difference > 0
        claim = f" does {'better' if better else 'worse'}{_on(figures, scale)}"
        sentence = [subject, f"{claim} where {shorten(segments.column)} is {shorten(segment)}"]
        if measure := _measure(rest, inside, scale, better):
            sentence += worded(": {} are {} elsewhere, and {} there", *measure)
        found.append([*sentence, "."])
    return found
