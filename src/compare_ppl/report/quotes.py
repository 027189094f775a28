"""Comparative sentences as the head-to-head view quotes them."""

from typing import NamedTuple

import numpy as np
import pandas as pd
from jinja2.utils import htmlsafe_json_dumps

from compare_ppl.files import find_column
from compare_ppl.language.cleaning import clean
from compare_ppl.language.english import lexicon
from compare_ppl.outcomes import UNKNOWN
from compare_ppl.ranking.fitted import Fit
from compare_ppl.ranking.quotes import unlike_each_other, words_of
from compare_ppl.readers.comparisons.table import TIE
from compare_ppl.readers.evidence import Evidence
from compare_ppl.report.excerpts import Origin, origins
from compare_ppl.wording import shorten

_MOST_QUOTES, _IN_A_SLOT = 6000, 8
_SURE = 0.85  # of the side and the aspect together
_MOST_WORDS = 24
_CUES = frozenset([*lexicon.COMPARATIVES, *lexicon.VERDICTS, *lexicon.SUPERLATIVES, "than"])
_MOST_BYTES = 1_200_000
_CONTEXT = 200  # characters kept on each side of a mention


class Quote(NamedTuple):
    """A sentence, and where it is from.

    Attributes:
        parts: the text before, of, between, of and after the two mentions. They are cut here
            because JavaScript counts characters differently. An implicit mention is empty.
        reviewed: the product under review, or "" if that is not known.
        stars, date, row: as in `Origin`.
    """

    parts: list[str]
    reviewed: str
    stars: str
    date: str
    row: str


def split_at_mentions(sentence: str, span: list[int]) -> list[str]:
    """`Quote.parts`, with text far from both mentions left out."""
    one, one_end, other, other_end = span
    before, after = sentence[:one], sentence[other_end:]
    return [
        before if len(before) <= _CONTEXT else "…" + before[-_CONTEXT:],
        shorten(sentence[one:one_end]),
        shorten(sentence[one_end:other], 2 * _CONTEXT),
        shorten(sentence[other:other_end]),
        after if len(after) <= _CONTEXT else after[:_CONTEXT] + "…",
    ]


def _origins(fit: Fit, frame: pd.DataFrame) -> list[Origin]:
    column = find_column(frame, "review_row")
    rows = [str(row) for row in (frame[column] if column else frame.index).tolist()]
    if not (reviews := fit.reviews) or column is None:
        return [Origin("", "", shorten(row)) for row in rows]
    known, asked = [reviews.frame.index], [pd.to_numeric(frame[column], errors="coerce")]
    if reviews.files is not None and (file_column := reviews.frame.columns[-1]) in frame:
        known, asked = [*known, reviews.files], [*asked, frame[file_column]]
    place = pd.Series(np.arange(len(reviews.frame)), pd.MultiIndex.from_arrays(known))
    place = place[~place.index.duplicated(keep=False)]
    found = place.reindex(pd.MultiIndex.from_arrays(asked), fill_value=UNKNOWN).to_numpy()
    return [
        Origin("", "", shorten(row)) if review == UNKNOWN else origin
        for row, review, origin in zip(rows, found, origins(reviews, found), strict=True)
    ]


def _is_plain(fit: Fit, evidence: Evidence, rows: np.ndarray) -> np.ndarray:
    """Whether each row is short, has a winner and a word for it, and shows its aspect.

    It must name a product, and not a brand that has several.
    """
    table = fit.comparisons
    plain = (table.outcome[rows] != TIE) & (table.share is None or table.share[rows] == 1)
    words = map(words_of, table.sentences_at(rows[plain]))
    plain[plain] = [len(own) <= _MOST_WORDS and not own.isdisjoint(_CUES) for own in words]
    if evidence.opinion_reader is not None and evidence.named_aspects and plain.any():
        chance = evidence.opinion_reader.aspects_of(table.sentences_at(rows[plain]))
        chance = np.column_stack([1 - chance.max(axis=1), chance])
        aspect = fit.aspect_probability[rows[plain]].argmax(axis=1)
        plain[plain] = chance[np.arange(len(chance)), aspect] >= _SURE
    return plain


def _as_written(sentence: str, read: str, span: list[int]) -> list[str]:
    """`Quote.parts` of a `sentence`, of which a part or a rewording was `read`."""
    if (start := sentence.find(read)) >= 0:
        return split_at_mentions(sentence, [start + place for place in span])
    found: list[int] = []
    for mention in (read[span[0] : span[1]], read[span[2] : span[3]]):
        after = found[-1] if found else 0
        start = sentence.find(mention, after)
        found += [after, after] if start < 0 else [start, start + len(mention)]
    return split_at_mentions(sentence, found)


def _shortlist(fit: Fit, rows: np.ndarray, slot: np.ndarray) -> np.ndarray:
    """Places in `rows`: the surest sentence of each slot, then the next of each, and so on."""
    table = fit.comparisons
    assert table.spans is not None
    sure = np.maximum(fit.first_wins[rows], 1 - fit.first_wins[rows])
    sure = np.where(table.outcome[rows] == UNKNOWN, sure, 1)
    sure *= fit.aspect_probability[rows].max(axis=1)
    order = np.argsort(-sure, kind="stable")
    if fit.reviews:  # the reviews' own words are quoted too, so none need be doubtful
        order = order[sure[order] >= _SURE][: 2 * _MOST_QUOTES]
        order = order[_is_plain(fit, fit.evidence, rows[order])]
    turn = pd.Series(order).groupby(slot[order], sort=False).cumcount().to_numpy()
    return order[np.lexsort((slot[order], turn))[: min(_MOST_QUOTES, np.sum(turn < _IN_A_SLOT))]]


def comparison_quotes(fit: Fit, rows: np.ndarray, slot: np.ndarray) -> dict[int, Quote]:
    """Quotes of the usable `rows`, by place among them, as far as the page has room.

    Rows of one `slot` are shown together, so they come surest first and without near copies.
    """
    table = fit.comparisons
    if table.spans is None or not len(rows):
        return {}
    places = _shortlist(fit, rows, slot)
    rows, owner = rows[places], table.roles.get("owner")
    frame, sentences = table.frame.iloc[table.rows[rows]], table.sentences_at(rows)
    reviewed, sources = frame[owner].tolist() if owner else [""] * len(rows), _origins(fit, frame)
    written = frame[table.roles["sentence"]].tolist()
    kept: list[int] = []
    for own in pd.Series(places).groupby(slot[places]).indices.values():
        words = [words_of(sentences[number]) for number in own]
        kept += own[unlike_each_other(words, [sources[n].row for n in own], len(own))].tolist()
    quotes = [
        Quote(
            _as_written(clean(written[n]), sentences[n], table.spans[rows[n]].tolist()),
            shorten(reviewed[n]),
            *sources[n],
        )
        for n in sorted(kept)
    ]
    while (size := len(htmlsafe_json_dumps(quotes))) > _MOST_BYTES:
        quotes = quotes[: int(0.98 * len(quotes) * _MOST_BYTES / size)]
    return dict(zip(places[sorted(kept)].tolist(), quotes, strict=False))
