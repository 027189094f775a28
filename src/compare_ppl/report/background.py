"""What stands behind the rankings: the source, aspects' words, and what was left out."""

import re
from collections.abc import Iterator
from pathlib import PurePath

import numpy as np
import pandas as pd

from compare_ppl.files.columns import source_of
from compare_ppl.ranking.fitted import Fit
from compare_ppl.readers.comparisons.table import unused
from compare_ppl.summaries.masking import masked
from compare_ppl.wording import shorten

_WORDS = 10
_EXAMPLES = 3
_LONGEST_EXAMPLE = 300
_SENTENCE_END = re.compile(r"(?<=[.?]) +(?=[A-Z-])")
_FLAG = re.compile(r"(?<![\w-])--[a-z]")


type LeftOut = tuple[str, int, list[str]]
"""A reason for leaving something out, how often it held, and examples."""


def source_name(source: str) -> str:
    """The name of the input file without its folder; blank for a DataFrame."""
    name = PurePath(source.removeprefix("the comparisons found in ")).name
    return "" if name == source_of(pd.DataFrame()) else shorten(name)


def date_range(fit: Fit) -> str | None:
    """The first and the last day of the reviews that count."""
    if not fit.reviews or fit.reviews.dates is None:
        return None
    days = pd.Series(fit.reviews.dates[fit.reviews.counted]).agg(["min", "max"]).dropna().unique()
    return " to ".join(f"{day.day} {day.month_name()} {day.year}" for day in days)


def aspect_words(fit: Fit) -> dict[str, list[str]]:
    """The words that most clearly mark each aspect, but for parts of products' names."""
    if fit.reviews:
        reader = fit.evidence.opinion_reader
        return reader.words(_WORDS) if reader else {}
    names = set(re.findall(r"\w+", " ".join(fit.entities).lower()))
    names -= set(" ".join(fit.evidence.aspects).lower().split())
    words = fit.telling[(fit.telling["kind"] == "aspect") & ~fit.telling["feature"].isin(names)]
    return {
        str(aspect): own.tolist()[:_WORDS] for aspect, own in words.groupby("aspect")["feature"]
    }


def without_flags(text: str) -> str:
    """`text` without its later sentences that name a flag: a reader of the page has no command."""
    first, *later = _SENTENCE_END.split(text)
    return " ".join([first, *(sentence for sentence in later if not _FLAG.search(sentence))])


def left_out(fit: Fit) -> dict[str, list[LeftOut]]:
    """What has no bearing on the scores, or less than it might, under headings."""
    unread = fit.evidence.unread()[fit.reviews.counted].value_counts()
    sentences = []
    if search := fit.comparisons.search:
        for reason, times in search.left_out.items():
            texts = filter(str.strip, search.examples.get(reason, [])[:_EXAMPLES])
            sentences.append((reason, times, list(map(_example, texts))))
    found = {
        "Reviews that do not count": [(*each, []) for each in fit.evidence.left_out().items()],
        "Reviews that count by their stars alone": [(*each, []) for each in unread.items()],
        "Sentences not taken as comparisons": sentences,
        "Rows that were not used": _rows_left_out(fit),
    }
    return {heading: entries for heading, entries in found.items() if entries}


def _example(text: str) -> str:
    return shorten(masked(text.strip()), _LONGEST_EXAMPLE)


def _rows_left_out(fit: Fit) -> list[LeftOut]:
    """The rows of the table of comparisons that have no bearing on the scores."""
    table = fit.comparisons

    def examples(positions: np.ndarray) -> Iterator[str]:
        frame = table.frame.iloc[positions[:_EXAMPLES]]
        for row, cells in zip(frame.index, frame.to_numpy().tolist(), strict=True):
            cell = {role: cells[frame.columns.get_loc(name)] for role, name in table.roles.items()}
            names = (shorten(cell[side].strip()) or "(blank)" for side in ("first", "second"))
            place = ("" if fit.comparisons.search else f"Row {row}, ") + " and ".join(names)
            sentence = _example(cell.get("sentence", ""))
            yield f"{place}: {sentence}" if sentence else place

    positions = {reason: np.flatnonzero(table.status == reason) for reason in unused(table)}
    if not fit.counted.all():
        positions["votes with no winner"] = table.rows[~fit.counted]
    return [(reason, len(rows), list(examples(rows))) for reason, rows in positions.items()]
