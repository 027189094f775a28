"""Running every reader over a table of reviews."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from compare_ppl.errors import InputError, warn
from compare_ppl.files import Source, read_table
from compare_ppl.files.columns import files_of, source_of
from compare_ppl.files.review_columns import expected_names
from compare_ppl.files.reviews import ReviewTable, read_reviews
from compare_ppl.language.detection import Languages
from compare_ppl.modelling.opinions import FIRST_ASPECT, STARS, TONE, in_score_units
from compare_ppl.outcomes import UNKNOWN
from compare_ppl.ranking.review_evidence import (
    COMPARISONS,
    KINDS,
    OPINIONS,
    STAR_RATINGS,
    ReviewEvidence,
    Status,
)
from compare_ppl.readers import voices
from compare_ppl.readers.comparisons.table import number_names
from compare_ppl.readers.copies import later_copies
from compare_ppl.readers.encoder import Encoder
from compare_ppl.readers.extraction.job import ExtractionJob
from compare_ppl.readers.extraction.survey import BATCH, Reviews
from compare_ppl.readers.guidance import Guidance
from compare_ppl.readers.opinions.learning import learn_opinions
from compare_ppl.readers.opinions.reader import OpinionReader
from compare_ppl.readers.opinions.result import Opinions, Unread
from compare_ppl.readers.review_pass import Findings, read_batches
from compare_ppl.readers.workers import Workers, open_workers

_OF_EXTRACTION = ("catalog", "detector", "workers", "scheduler")
_OF_COLUMNS = ("text_column", "product_column", "stars_column", "date_column")
_OF_TABLE = (*_OF_COLUMNS, "by_column", "scales", "zero_is_unrated", "day_first")
REVIEW_OPTIONS = (*_OF_TABLE, "since", "until", "period", *_OF_EXTRACTION)

_NOTABLE = 0.02  # the share of texts in other languages that draws a warning
_USUAL_SPREAD_OF_STARS = 0.3  # as a share of the scale's length


@dataclass(frozen=True)
class ReviewJob:
    """What `rank` was told that bears on reading reviews.

    Attributes:
        options: its argument `reviews`.
        labels: the user's labels on opinions.
    """

    kinds: frozenset[str]
    options: Mapping[str, Any]
    guidance: Guidance
    labels: pd.DataFrame | None
    language: str | None
    encoder: Encoder | None
    seed: int
    progress: bool


def open_reviews(source: Source, options: Mapping[str, Any], aspects: Sequence[str]) -> ReviewTable:
    """Read the table, and settle which column is which.

    As for `extract`, a `product_column` of "product" stands for any usual name, and None for none.
    """
    given = {name: value for name, value in options.items() if name in _OF_TABLE}
    if (product := given.get("product_column", "product")) == "product":
        given["product_column"] = None
    frame = read_table(source, expect=expected_names(*map(given.get, _OF_COLUMNS)))
    table = read_reviews(frame, aspects=aspects, **given)
    is_unnamed = not table.columns.product and files_of(frame) is None
    if options.get("catalog") is not None and (is_unnamed or product is None):
        # The reviews are then about the catalogue's products, and not about one unnamed thing.
        notes = tuple(note for note in table.notes if not note.startswith("Product:"))
        return replace(table, products=[""] * len(frame), notes=notes)
    return table


def _outside_dates(table: ReviewTable, options: Mapping[str, Any]) -> np.ndarray:
    """Whether each row is left out by `since` or `until`, both of which count as inside."""
    inside = np.ones(len(table.frame), bool)
    for name, is_within in (("since", np.greater_equal), ("until", np.less_equal)):
        if (given := options.get(name)) is None:
            continue
        if table.dates is None:
            raise InputError(f"--{name} needs dates. Name their column with --date-column.")
        try:
            day = np.datetime64(str(given)[:10])
        except ValueError:
            raise InputError(f"--{name} is {given!r}. Write 2024-05-31, 2024-05 or 2024.") from None
        inside &= is_within(table.dates.astype(day.dtype), day)
    return ~inside


def _batches(table: ReviewTable, wanted: np.ndarray) -> list[Reviews]:
    """The table in batches, with a blank for each text that is not `wanted`."""
    texts = [text if keep else "" for text, keep in zip(table.texts, wanted.tolist(), strict=True)]
    others = table.frame.drop(columns=list(table.columns.text))
    parts = (slice(start, start + BATCH) for start in range(0, max(len(texts), 1), BATCH))
    return [Reviews(others.iloc[part], texts[part], table.products[part]) for part in parts]


def _status(
    table: ReviewTable, product: np.ndarray, stars: np.ndarray, outside: np.ndarray
) -> np.ndarray:
    order = [stars] if table.dates is None else [table.dates, stars]
    is_copy = later_copies(table.texts, np.where(outside, UNKNOWN, product), *order)
    reasons = [Status.OUTSIDE_DATES, Status.NO_PRODUCT, Status.COPY]
    return np.select([outside, product == UNKNOWN, is_copy], reasons).astype(np.int8)


def _learn(
    texts: list[str], products: list[str], stars: np.ndarray, job: ReviewJob, languages: Languages
) -> OpinionReader:
    reader = learn_opinions(texts, products, stars, job.guidance, job.labels, languages, job.seed)
    if job.encoder is None or OPINIONS not in job.kinds:
        return reader
    from compare_ppl.readers.encoder.opinions import with_encoder

    return with_encoder(reader, job.encoder, texts, job.guidance, progress=job.progress)


def _channels(
    table: ReviewTable,
    product: np.ndarray,
    stars: np.ndarray,
    opinions: Opinions | None,
    aspects: list[str],
    rated: list[str],
    seed: int,
) -> np.ndarray:
    """Each row's stars and voices, in the units of the scores."""
    kept = product != UNKNOWN
    raw = np.full((len(product), FIRST_ASPECT + len(aspects)), np.nan)
    usual = np.full(raw.shape[1], voices.USUAL_SPREAD)
    if table.stars is not None:
        raw[:, STARS] = stars
        usual[STARS] = _USUAL_SPREAD_OF_STARS * (table.stars.scale.high - table.stars.scale.low)
    if opinions is not None:
        raw[:, TONE:] = voices.voices(opinions, product)
    if rated:
        columns = [FIRST_ASPECT + aspects.index(name) for name in rated]
        levels = np.column_stack([table.aspect_stars[name].levels for name in rated])
        levels[~kept] = UNKNOWN
        if np.isnan(raw[:, TONE]).all():
            raw[:, columns] = np.where(levels == UNKNOWN, np.nan, levels)
            usual[columns] = _USUAL_SPREAD_OF_STARS * np.maximum(levels.max(axis=0), 1)
        else:
            from compare_ppl.ranking.aspect_stars import rated_voices

            whole = raw[:, :FIRST_ASPECT]
            raw[:, columns] = rated_voices(table.texts, levels, raw[:, columns], whole, seed)
    raw[~kept] = np.nan
    return in_score_units(product, raw, usual)


def _warn_of_losses(reviews: ReviewEvidence, job: ReviewJob) -> None:
    """Say what the user may not expect to be missing. `left_out` has the whole account."""
    lost = [*reviews.doubts]
    if copies := np.count_nonzero(reviews.status == Status.COPY):
        lost.append(
            f"{copies:,} of {len(reviews.status):,} reviews are copies of another review of the "
            "same product. Each such text counts once."
        )
    nameless = np.count_nonzero(reviews.status == Status.NO_PRODUCT)
    if nameless and reviews.products:
        lost.append(f"{nameless:,} reviews name no product, so only their comparisons count.")
    if reviews.opinions is not None:
        foreign = reviews.unread()[reviews.opinions.unread == Unread.LANGUAGE].value_counts()
        if foreign.sum() >= _NOTABLE * len(reviews.status):
            account = "; ".join(f"{why}: {count:,}" for why, count in foreign.head(5).items())
            lost.append(
                f"{foreign.sum():,} of {len(reviews.status):,} texts are unread ({account})."
            )
    has = {OPINIONS: reviews.has_tone, STAR_RATINGS: reviews.has_stars or reviews.rated_aspects}
    if job.kinds != set(KINDS):
        lost += [f"No {kind} were found." for kind in has if kind in job.kinds and not has[kind]]
    for message in lost if reviews.counted.any() else ():
        warn(f"{source_of(reviews.frame)}: {message}")


def read_evidence(
    source: Source, job: ReviewJob, say: Callable[[Sequence[str]], None]
) -> tuple[ReviewEvidence, Findings]:
    """Read the kinds of evidence that `job` asks for. `say` is told which columns are taken."""
    with open_workers(job.options.get("workers"), job.options.get("scheduler")) as workers:
        evidence, found = _read(source, job, say, workers)
    _warn_of_losses(evidence, job)
    return evidence, found


def _read(
    source: Source, job: ReviewJob, say: Callable[[Sequence[str]], None], workers: Workers
) -> tuple[ReviewEvidence, Findings]:
    options = dict(job.options)
    if STAR_RATINGS not in job.kinds:
        options["stars_column"] = ""
    table = open_reviews(source, options, list(job.guidance.seeds) * (STAR_RATINGS in job.kinds))
    say(table.notes)
    languages, doubts = Languages.of(table.texts, job.language), []
    outside = _outside_dates(table, options)
    comparing = ExtractionJob(
        _batches(table, ~outside & (COMPARISONS in job.kinds)),
        catalog=options.get("catalog"),
        detector=options.get("detector"),
        languages=languages,
    )
    owners = [comparing.names[value] for value in table.products]
    product, products = number_names(pd.Series(owners, dtype="str"))
    stars = np.full(len(product), np.nan) if table.stars is None else table.stars.stars
    status = _status(table, product, stars, outside)
    kept = status == Status.KEPT
    product, stars = np.where(kept, product, UNKNOWN), np.where(kept, stars, np.nan)
    if len(levels := np.unique(stars[~np.isnan(stars)])) == 1:
        doubts.append(f"Every review has {levels[0]:g} stars, so the stars are not used.")
        stars = np.full(len(product), np.nan)

    rated = list(table.aspect_stars)
    reader, aspects = None, rated
    if (OPINIONS in job.kinds or len(job.kinds) > 1) and any(table.texts):
        reader = _learn(table.texts, owners, stars, job, languages)
        aspects = reader.aspects
        doubts += reader.notes
    elif unrated := [name for name in job.guidance.seeds if name not in rated]:
        doubts.append(f"No column has stars for {', '.join(unrated)}, and no text is read.")
    rated = [name for name in rated if name in aspects]
    found = read_batches(
        _batches(table, ~outside),
        comparing,
        reader if OPINIONS in job.kinds else None,
        workers,
        compare=COMPARISONS in job.kinds,
        has_encoder=job.encoder is not None and OPINIONS in job.kinds,
        progress=job.progress and any(table.texts),
    )
    evidence = ReviewEvidence(
        frame=table.frame,
        files=None if (files := files_of(table.frame)) is None else files.tolist(),
        text_columns=table.columns.text,
        products=products,
        product=product,
        status=status,
        stars=stars,
        star_scale=None if table.stars is None or np.isnan(stars).all() else str(table.stars.scale),
        dates=table.dates,
        by_column=table.by_column,
        segments=table.segments,
        aspects=aspects,
        rated_aspects=rated,
        reader=reader,
        opinions=found.opinions,
        channels=_channels(table, product, stars, found.opinions, aspects, rated, job.seed),
        notes=list(table.notes),
        doubts=doubts,
    )
    return evidence, found
