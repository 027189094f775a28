"""What the page's script reads. Entities are in the page's order, the most wanted first.

The first are *offered*: they have a full view, and can be compared. More are *listed*, with their
rows of ``rankings.csv`` only. The rest are left to that file.
"""

import base64
from collections import defaultdict
from typing import Any

import numpy as np

from compare_ppl.diagnostics.trust import unit_of
from compare_ppl.report import over_time, pairs
from compare_ppl.report.certainty import CLEAR, LIKELY, percent_above
from compare_ppl.report.excerpts import complaints_of, quotes_of
from compare_ppl.report.figures import Figures
from compare_ppl.report.findings import changes_of, product_findings
from compare_ppl.report.fixes import Fixes
from compare_ppl.report.sentences import Sentence
from compare_ppl.report.standings import Standing, at_a_glance, by_interest
from compare_ppl.trends.periods import in_words
from compare_ppl.wording import shorten

_MOST_LISTED = 24_000  # entities times scales
_MOST_QUOTED, _FEWEST_QUOTED = 1600, 20  # the same where reviews are quoted, and its least entities
_RIVALS, _CHANGES = 3, 4
_LONGEST_KEY = 400


def key_of(figures: Figures, entity: int) -> str:
    """What the page's address calls an entity: its name, unless that is absurdly long."""
    return shorten(figures.fit.entities[entity], _LONGEST_KEY)


def _rounded(scores: np.ndarray) -> list[float]:
    return [round(score, 2) for score in scores.tolist()]


def _beaten_by(
    figures: Figures, scale: int, entity: int, rivals: np.ndarray, percents: np.ndarray
) -> list[int]:
    """The `rivals` that are clearly better, the best first. `percents` are their chances of it."""
    linked = figures.group[scale, rivals] == figures.group[scale, entity]
    solid = ~figures.thin[scale, rivals] & ~figures.thin[scale, entity]
    better = rivals[linked & solid & (percents >= CLEAR)]
    return better[np.argsort(figures.rank[scale, better], kind="stable")].tolist()


def _beaten_by_any(figures: Figures, entity: int) -> list[list[int]]:
    everyone = np.arange(len(figures.names))
    chances = (percent_above(s.draws.T, s.draws[:, entity]) for s in figures.fit.scales.values())
    return [_beaten_by(figures, n, entity, everyone, each) for n, each in enumerate(chances)]


def _scale(
    figures: Figures, scale: int, listed: np.ndarray, percents: np.ndarray, records: np.ndarray
) -> dict[str, Any]:
    names = ["rank", "size", "group", "mentions", "side", "trait"]
    names += ["praise", "complaints"] * figures.has_opinions
    scores = map(_rounded, figures.interval[scale, listed].T)
    return {
        "name": figures.aspects[scale],
        "isAspect": bool(figures.is_aspect[scale]),
        **{name: getattr(figures, name)[scale, listed].tolist() for name in names},
        **dict(zip(("score", "low", "high"), scores, strict=True)),
        **dict(
            zip(("won", "lost"), records[:, scale, listed[: len(percents)]].tolist(), strict=True)
        ),
        "all": {
            "praise": int(figures.praise[scale].sum()),
            "complaints": int(figures.complaints[scale].sum()),
        },
        "percents": base64.b64encode(percents[np.tril_indices(len(percents), -1)]).decode(),
    }


def _views(
    figures: Figures, offered: np.ndarray, losses: list[list[list[int]]], focus: int | None
) -> list[dict[str, Any]]:
    """What the view of each offered entity adds to its figures. A name is a list of one."""
    fit, fixes = figures.fit, Fixes(figures)

    def linked(sentences: list[Sentence]) -> list[list[Any]]:
        return [[p if isinstance(p, str) else [key_of(figures, p)] for p in s] for s in sentences]

    quotes, complaints, segments = {}, {}, defaultdict(list)
    if fit.reviews and figures.has_opinions:
        quotes = quotes_of(fit.evidence, offered)
        complaints = complaints_of(fit.evidence, offered, focus)
    paths = over_time.paths(fit.trends, offered) if fit.trends else [None] * len(offered)
    if fit.segments is not None:
        for row in over_time.segment_ranks(fit, fit.segments, offered).itertuples():
            scores = _rounded(np.round([row.score, row.score_low, row.score_high], 4))
            segments[row.entity].append(
                [shorten(row.segment), row.rank, row.size, row.reviews, scores]
            )
    views = []
    for entity, beaten, path in zip(offered.tolist(), losses, paths, strict=True):
        own, stars = fixes.of(entity), fixes.stars_per_score
        view = {
            "findings": linked(product_findings(figures, entity, own)),
            "fixes": [
                [
                    fix.scale,
                    None if fix.rival is None else key_of(figures, fix.rival),
                    _rounded(np.array([fix.lift, fix.low, fix.high])),
                    stars and round(stars * fix.lift, 2),
                ]
                for fix in own
            ],
            "losses": [[len(by), [key_of(figures, one) for one in by[:_RIVALS]]] for by in beaten],
            "quotes": quotes.get(entity, []),
            "complaints": complaints.get(entity),
            "path": path,
            "changes": linked(changes_of(figures, entity, _CHANGES)),
            "segments": segments[entity],
        }
        views.append(view)
    return views


def page_data(figures: Figures, standings: list[Standing], focus: int | None) -> dict[str, Any]:
    """Everything for the views that the script draws. The `focus` is first, and is never cut."""
    fit, scales, wanted = figures.fit, len(figures.aspects), []
    if focus is not None:
        of_focus = _beaten_by_any(figures, focus)
        rivals = [fix.rival for fix in Fixes(figures).of(focus) if fix.rival is not None]
        wanted = [focus, *rivals, *(one for beaten in of_focus for one in beaten[:_RIVALS])]
    order = by_interest(figures, standings, [*wanted, *at_a_glance(figures, focus)])
    count = pairs.most_offered(fit)
    if fit.reviews:
        count = min(count, max(_MOST_QUOTED // scales, _FEWEST_QUOTED))
    direct = pairs.direct_comparisons(fit, order, count)
    offered, listed = order[: direct.offered], order[: max(_MOST_LISTED // scales, count)]
    percents = [pairs.pair_percents(scale, offered) for scale in fit.scales.values()]
    losses = [
        [
            _beaten_by(figures, n, entity, offered, table[:, place])
            for n, table in enumerate(percents)
        ]
        for place, entity in enumerate(offered.tolist())
    ]
    if focus is not None:
        losses[0] = of_focus
    records, trends = pairs.records(fit), fit.trends
    return {
        "rule": {"clear": CLEAR, "likely": LIKELY, "fewest": figures.fewest},
        "unit": unit_of(fit),
        "hasText": fit.comparisons.spans is not None,
        "hasOpinions": figures.has_opinions,
        "hasFocus": focus is not None,
        "products": len(figures.names),
        "names": [key_of(figures, entity) for entity in listed.tolist()],
        "reviews": figures.reviews[listed].tolist(),
        "allReviews": int(figures.reviews.sum()),
        "stars": [None if np.isnan(mean) else mean for mean in _rounded(figures.stars[listed])],
        "scales": [_scale(figures, n, listed, table, records) for n, table in enumerate(percents)],
        "views": _views(figures, offered, losses, focus),
        "periods": [in_words(start, trends.period) for start in trends.starts] if trends else [],
        "by": fit.segments and shorten(fit.segments.column),
        "tallies": direct.tallies,
        "comparisons": direct.quotes,
    }
