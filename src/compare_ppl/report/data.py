"""What the page's script reads. Entities are in the page's order, the most wanted first.

The first are *offered*: they have a full view, and can be compared. More are *listed*, with their
rows of ``rankings.csv`` only. The rest are left to that file. The script draws what is here, and
decides nothing.
"""

import base64
import gzip
import json
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import product
from typing import Any
from urllib.parse import quote, urlencode

import numpy as np

from compare_ppl.report import comparisons, over_time, reviews, selection
from compare_ppl.summaries import sentences as say
from compare_ppl.summaries.figures import COMPLAINT, PRAISE, SIDES
from compare_ppl.summaries.happenings import Event, events
from compare_ppl.summaries.portrait import portrait
from compare_ppl.summaries.quotes import aspect_quotes, point_quotes
from compare_ppl.summaries.sentences import Link, Sentence
from compare_ppl.summaries.verdicts import Verdicts, sureness
from compare_ppl.wording import as_percent, shorten

_MOST_LISTED = 12_000  # entities times scales
_POINTS = {COMPLAINT: 30, PRAISE: 12}
_QUOTED_POINTS, _QUOTES = 6, 2
_EVENTS, _EVENTS_OF_A_PRODUCT = 40, 6


def _rounded(value: float) -> float | None:
    return None if np.isnan(value) else round(float(value), 2)


@dataclass(frozen=True, eq=False)
class Contents:
    """All that one page holds. The `focus` is first among its entities, and is never cut."""

    verdicts: Verdicts
    focus: int | None
    full_texts: bool

    @cached_property
    def boards(self) -> list[selection.Board]:
        return selection.boards(self.verdicts)

    @cached_property
    def glance(self) -> list[int]:
        return selection.at_a_glance(self.verdicts.figures, self.focus)

    @cached_property
    def _order(self) -> np.ndarray:
        wanted = [*([] if self.focus is None else [self.focus]), *self.glance]
        wanted += [cell[0] for cell in self.verdicts.starkest if cell]
        return selection.by_interest(self.verdicts.figures, self.boards, wanted)

    @property
    def offered(self) -> np.ndarray:
        return self._order[: selection.most_offered(self.verdicts.figures)]

    @cached_property
    def direct(self) -> comparisons.Direct:
        return comparisons.direct_comparisons(self.verdicts.figures.fit, self.offered)

    @property
    def listed(self) -> np.ndarray:
        most = _MOST_LISTED // len(self.verdicts.figures.aspects)
        return self._order[: max(most, len(self.offered))]

    @property
    def has_reviews(self) -> bool:
        return self.full_texts and bool(self.verdicts.figures.fit.reviews)

    @cached_property
    def all_reviews(self) -> int:
        return int(np.sum(self.verdicts.figures.fit.reviews.product >= 0))

    @property
    def is_sampled(self) -> bool:
        return self.all_reviews > reviews.MOST_REVIEWS

    @cached_property
    def quote(self) -> reviews.Quoter:
        return reviews.Quoter(self.verdicts.figures.fit.evidence)

    @cached_property
    def events(self) -> list[tuple[Event, list[reviews.Quote]]]:
        """The largest events, with their quotes."""
        found = events(self.verdicts.figures, None, _EVENTS)
        return [(event, self.quote(event.quotes)) for event in found]

    def address(self, link: Link) -> str | None:
        """Where a link leads, if the page has that. Of a sample, it keeps the true count."""
        fields = link.fields
        if link.reviews is not None:
            if not self.has_reviews:
                return None
            fields = fields | {"of": str(link.reviews)} if self.is_sampled else fields
        return f"#{urlencode(fields, quote_via=quote)}"

    def _linked(self, sentence: Sentence) -> list[Any]:
        return [p if isinstance(p, str) else [p.text, self.address(p), p.reviews] for p in sentence]

    def _scale(self, scale: int, percents: np.ndarray, records: np.ndarray) -> dict[str, Any]:
        verdicts, figures, cells = self.verdicts, self.verdicts.figures, (self.listed, scale)
        arrays = {name: getattr(figures, name) for name in ("rank", "size", "group", "mentions")}
        arrays |= {name: 1 * getattr(verdicts, name) for name in ("judged", "standing", "own")}
        won, lost = records[:, scale, self.offered].tolist()
        found = {
            "name": figures.aspects[scale],
            **{name: values[cells].tolist() for name, values in arrays.items()},
            "won": won,
            "lost": lost,
            "percents": base64.b64encode(percents[np.tril_indices(len(percents), -1)]).decode(),
        }
        for side, name in SIDES.items() if figures.has_opinions else ():
            found[name] = {
                "count": figures.counts[side][cells].tolist(),
                "total": int(figures.counts[side][:, scale].sum()),
                "share": list(map(as_percent, figures.shares[side][cells].share.tolist())),
                "rivals": list(map(as_percent, figures.rivals[side][cells].share.tolist())),
                "more": verdicts.more[side][cells].tolist(),
            }
        return found

    def _points(self, entity: int, side: int, quotes: dict[Any, list[int]]) -> Iterator[list[Any]]:
        """A point, its count and share, its rivals', its cost, its growth, and its quotes."""
        verdicts = self.verdicts
        for place, point in enumerate(verdicts.points(entity, side)[: _POINTS[side]]):
            own, theirs = say.point_shares(verdicts.figures, entity, point)
            cost = verdicts.cost(entity, point) if side == COMPLAINT else None
            shown = _QUOTES + 1 if (place, side) == (0, COMPLAINT) else 1
            said = self.quote(quotes.get((entity, point), [])[:shown])
            growth = verdicts.growth.get((entity, point))
            yield [point, own.reviews, own.text, theirs.reviews, theirs.text, cost, growth, said]

    def _quotes(self) -> tuple[dict[Any, list[int]], dict[Any, list[int]]]:
        """The clauses to quote for each offered entity's first points, and for its aspects."""
        figures = self.verdicts.figures
        if not figures.has_opinions:
            return {}, {}
        quoted = np.zeros(figures.points.count.shape, bool)
        for entity, side in product(self.offered, SIDES):
            quoted[entity, self.verdicts.points(entity, side)[:_QUOTED_POINTS]] = True
        of_points = point_quotes(figures.points.evidence, self.offered, _QUOTES + 1, quoted)
        return of_points, aspect_quotes(figures.evidence, self.offered, _QUOTES)

    @cached_property
    def _views(self) -> list[dict[str, Any]]:
        """What the view of each offered entity adds to its figures."""
        verdicts, figures, first = self.verdicts, self.verdicts.figures, {}
        views: dict[int, dict[str, Any]] = {}
        fit, (of_points, of_aspects) = figures.fit, self._quotes()
        for entity in self.offered.tolist():
            changes = sorted(events(figures, entity, _EVENTS_OF_A_PRODUCT), key=lambda e: e.day)
            views[entity] = {
                "findings": list(map(self._linked, portrait(verdicts, entity))),
                "events": [self._linked(event.headline) for event in changes],
                "words": [],
                "segments": [],
            }
            for side, name in SIDES.items():
                views[entity][name] = list(self._points(entity, side, of_points))
            first[entity] = next(iter(verdicts.points(entity, COMPLAINT)), None)
        for (entity, scale, praises), clauses in of_aspects.items():
            name = SIDES[PRAISE if praises else COMPLAINT]
            views[entity]["words"].append([scale, name, self.quote(clauses)])
        if fit.trends:
            for entity, series in over_time.series(fit, fit.trends, first).items():
                views[entity]["series"] = series
        if fit.segments:
            for row in over_time.segment_ranks(fit, fit.segments, self.offered).itertuples():
                cells = row.segment, int(row.rank), row.size, row.reviews, _rounded(row.stars)
                views[row.entity]["segments"].append(cells)
        return list(views.values())

    def data(self) -> dict[str, Any]:
        """What the script needs at once."""
        figures, listed = self.verdicts.figures, self.listed
        fit, records = figures.fit, comparisons.records(figures.fit)
        sizes = np.bincount(fit.reviews.product + 1, minlength=1 + len(fit.entities))
        percents = self.verdicts.pairs(self.offered)
        return {
            "sureness": list(map(sureness, range(101))),
            "unit": figures.unit,
            "hasText": fit.comparisons.spans is not None,
            "hasOpinions": figures.has_opinions,
            "hasReviews": self.has_reviews,
            "hasFocus": self.focus is not None,
            "isSampled": self.is_sampled,
            "products": len(figures.names),
            "names": [figures.names[entity] for entity in listed.tolist()],
            "reviews": figures.reviews[listed].tolist(),
            "window": figures.window,
            "pointsWindow": figures.points_window,
            "span": figures.span,
            "allReviews": sizes[listed + 1].tolist(),
            "stars": list(map(_rounded, figures.stars[listed])),
            "scales": [self._scale(n, table, records) for n, table in enumerate(percents)],
            "points": figures.point_names,
            "pointSides": [SIDES[side] for side in fit.evidence.points.side.tolist()],
            "pointScales": (fit.evidence.points.aspect + 1).tolist(),
            "views": self._views,
            "periods": over_time.periods(fit.trends) if fit.trends else [],
            "by": fit.segments and shorten(fit.segments.column),
            "tallies": self.direct.tallies,
        }

    def texts(self) -> str:
        """The reviews and the comparisons' sentences, as JSON in gzip in base64."""
        figures = self.verdicts.figures
        texts: dict[str, Any] = {"comparisons": self.direct.sentences}
        if self.has_reviews:
            _ = self._views, self.events  # their quotes' reviews must be in a sample
            tiers = [self.offered[: self.focus is not None], self.offered, self.listed]
            rows = reviews.held_reviews(figures.fit.reviews, list(self.quote.reviews), tiers)
            texts["reviews"] = reviews.review_columns(figures, rows)
        text = json.dumps(texts, ensure_ascii=False, separators=(",", ":"))
        packed = gzip.compress(text.encode(errors="replace"), compresslevel=5, mtime=0)
        return base64.b64encode(packed).decode()
