"""Running every reader over a table of reviews."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from compare_ppl.errors import InputError, warn
from compare_ppl.files import Source, read_table
from compare_ppl.files.columns import files_of, source_of
from compare_ppl.files.review_columns import expected_names
from compare_ppl.files.reviews import ReviewTable
from compare_ppl.files.reviews import read_reviews as read_columns
from compare_ppl.language.names import name_key
from compare_ppl.outcomes import UNKNOWN
from compare_ppl.progress import progress_bar
from compare_ppl.ranking.channels import channels_of
from compare_ppl.ranking.label_sheets import with_earlier_labels, with_labels
from compare_ppl.ranking.request import COLUMN_OPTIONS, TABLE_OPTIONS, Request
from compare_ppl.readers.audit.sheets import with_products
from compare_ppl.readers.audit.teaching import taught
from compare_ppl.readers.batches import weigh
from compare_ppl.readers.comparisons.table import Comparisons, find_roles, number_names
from compare_ppl.readers.copies import later_copies
from compare_ppl.readers.evidence import (
    COMPARISONS,
    KINDS,
    OPINIONS,
    STAR_RATINGS,
    Evidence,
    Reviews,
    Status,
    no_opinions,
)
from compare_ppl.readers.extraction.finder import Finder, Found
from compare_ppl.readers.extraction.tables import account, comparisons_of, exported
from compare_ppl.readers.guidance import OVERALL
from compare_ppl.readers.opinions.learning import learn_from
from compare_ppl.readers.opinions.reader import OpinionReader
from compare_ppl.readers.opinions.result import Unread
from compare_ppl.readers.opinions.sample import Sample
from compare_ppl.readers.products.catalog import Catalog, catalog_of
from compare_ppl.readers.review_pass import BatchReader, read_all
from compare_ppl.readers.rough_tone import rough_tone
from compare_ppl.readers.workers import Workers
from compare_ppl.wording import listed

_NOTABLE = 0.02  # the share of texts in other languages that draws a warning
_MOST_BATCHES = 5  # that a warning names


def review_frame(source: Source, options: Mapping[str, Any]) -> pd.DataFrame:
    """Every row and column of a table of reviews."""
    return read_table(source, expect=expected_names(*map(options.get, COLUMN_OPTIONS)))


def open_reviews(
    source: Source, options: Mapping[str, Any], aspects: Sequence[str], language: str | None = None
) -> ReviewTable:
    """Read the table, and settle which column is which.

    As for `extract`, a `product_column` of "product" stands for any usual name, and None for none.
    """
    given = {name: value for name, value in options.items() if name in TABLE_OPTIONS}
    if (product := given.get("product_column", "product")) == "product":
        given["product_column"] = None
    tone = partial(rough_tone, language=language)
    table = read_columns(review_frame(source, options), aspects=aspects, tone=tone, **given)
    frame = table.frame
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


def _status(
    table: ReviewTable, product: np.ndarray, stars: np.ndarray, outside: np.ndarray
) -> np.ndarray:
    order = [stars] if table.dates is None else [table.dates, stars]
    within = np.where(outside | table.repeated, UNKNOWN, product)
    is_copy = table.repeated | later_copies(table.texts, within, *order)
    reasons = [Status.OUTSIDE_DATES, Status.NO_PRODUCT, Status.COPY]
    return np.select([outside, product == UNKNOWN, is_copy], reasons).astype(np.int8)


def _learn(sample: Sample, texts: list[str], owners: list[str], job: Request) -> OpinionReader:
    labels, audit = job.opinion_labels, with_products(job.audit, texts, owners)
    reader = learn_from(sample, job.guidance, pd.concat([labels, audit]))
    if job.encoder is not None and OPINIONS in job.kinds:
        from compare_ppl.readers.encoder.opinions import with_encoder
        from compare_ppl.readers.encoder.points import with_encoded_points

        reader = with_encoder(reader, job.encoder, sample, job.guidance, progress=job.progress)
        reader = with_encoded_points(reader, job.encoder, sample, job.guidance.points)
    return taught(reader, sample, labels, audit)


def _warn_of_losses(evidence: Evidence, job: Request, products: list[str]) -> None:
    """Say what the user may not expect to be missing. `left_out` has the whole account."""
    reviews = evidence.reviews
    lost = [*reviews.doubts]
    if copies := np.count_nonzero(reviews.status == Status.COPY):
        lost.append(
            f"{copies:,} of {len(reviews):,} reviews are copies of another review of the "
            "same product. Each counts once."
        )
    if products and (nameless := np.count_nonzero(reviews.status == Status.NO_PRODUCT)):
        lost.append(f"{nameless:,} reviews name no product, so only their comparisons count.")
    for batch in reviews.batches[:_MOST_BATCHES]:
        names = [products[number] for number in reviews.product[batch.rows]]
        lost.append(batch.in_words(names, reviews.texts, reviews.dates))
    foreign = evidence.unread()[evidence.opinions.unread == Unread.LANGUAGE].value_counts()
    if foreign.sum() >= _NOTABLE * len(reviews):
        account = "; ".join(f"{why}: {count:,}" for why, count in foreign.head(5).items())
        lost.append(f"{foreign.sum():,} of {len(reviews):,} texts are unread ({account}).")
    has = {OPINIONS: reviews.has_tone, STAR_RATINGS: reviews.has_stars or reviews.rated_aspects}
    if job.kinds != set(KINDS):
        lost += [f"No {kind} were found." for kind in has if kind in job.kinds and not has[kind]]
    for message in lost if reviews.counted.any() else ():
        warn(f"{source_of(reviews.frame)}: {message}")


def _comparisons(
    found: Found, table: ReviewTable, owners: list[str], job: Request, keeps_left_out: bool
) -> Comparisons:
    if not keeps_left_out:
        found = replace(found, rows=found.rows.query("left_out == ''"))
    frame = exported(found.rows, table.frame.drop(columns=list(table.columns.text)), owners)
    frame = frame if keeps_left_out else frame.drop(columns="left_out")
    if job.like:
        frame = with_earlier_labels(frame, job.like.comparisons)
    frame, _ = with_labels(frame, find_roles(frame, {}), job.comparison_labels)
    return comparisons_of(found, frame)


def _with_products(evidence: Evidence, products: list[str]) -> Evidence:
    """`evidence` with the reviewed `products` among its entities, after those that are compared."""
    table, reviews = evidence.comparisons, evidence.reviews
    keys = set(map(name_key, table.entities))
    heard = np.unique(reviews.product[reviews.counted])
    entities = table.entities + [name for n in heard if name_key(name := products[n]) not in keys]
    numbers = pd.Index(list(map(name_key, entities))).get_indexer(list(map(name_key, products)))
    lost = [name for name, number in zip(products, numbers, strict=True) if number == UNKNOWN]
    if lost and len(heard):
        warn(
            f"{len(lost):,} of {len(numbers):,} products are not ranked, since nothing could be "
            f"read about them: {listed(lost, 5)}."
        )
    reviews = replace(reviews, product=np.append(numbers, UNKNOWN)[reviews.product])
    return replace(evidence, reviews=reviews, comparisons=replace(table, entities=entities))


def known_products(evidence: Evidence) -> Catalog:
    """The products that were looked for in the reviews of `evidence`."""
    assert evidence.opinion_reader is not None
    names = [own.names for own in evidence.opinion_reader.readers.values()]
    return Catalog(dict(names[0].aliases), dict(names[0].brands)) if names else Catalog()


def read_reviews(
    source: Source, job: Request, workers: Workers, *, keeps_left_out: bool = False
) -> Evidence:
    """The evidence in reviews, with their comparisons found and parsed, but not yet weighed."""
    options = dict(job.options)
    # Comparisons alone have the aspects of a default run, which the stars help to find.
    if STAR_RATINGS not in job.kinds and job.kinds != {COMPARISONS}:
        options["stars_column"] = ""
    like = job.like
    named = list(like.reviews.rated_aspects if like else job.guidance.seeds)
    named *= STAR_RATINGS in job.kinds
    table = open_reviews(source, options, named, job.language)
    job.say(table.notes)
    outside, doubts = _outside_dates(table, options), []
    known = known_products(like) if like else options.get("catalog")
    catalog, names, popularity = catalog_of(known, Counter(table.products))
    owners = [names[value] for value in table.products]
    product, products = number_names(pd.Series(owners, dtype="str"))
    stars = np.full(len(product), np.nan) if table.stars is None else table.stars.stars
    status = _status(table, product, stars, outside)
    kept = status == Status.KEPT
    product, stars = np.where(kept, product, UNKNOWN), np.where(kept, stars, np.nan)
    if len(levels := np.unique(stars[~np.isnan(stars)])) == 1:
        doubts.append(f"Every review has {levels[0]:g} stars, so the stars are not used.")
        stars = np.full(len(product), np.nan)

    rated = list(table.aspect_stars)
    reader, finder, sample, aspects = None, None, None, rated
    if like:
        reader, aspects = like.opinion_reader, like.named_aspects
        finder = like.finder if COMPARISONS in job.kinds else None
    elif job.kinds != {STAR_RATINGS} and any(table.texts):
        sample = Sample.of(table.texts, owners, stars, job.language, job.seed, catalog=catalog)
        reader = _learn(sample, table.texts, owners, job)
        aspects = reader.aspects
        doubts += reader.notes
        if COMPARISONS in job.kinds:
            finder = Finder(dict(popularity), job.guidance.words, options.get("detector"))
    elif unrated := [name for name in job.guidance.seeds if name not in rated]:
        doubts.append(f"No column has stars for {', '.join(unrated)}, and no text is read.")
    rated = [name for name in rated if name in aspects]
    if STAR_RATINGS not in job.kinds:
        stars = np.full(len(product), np.nan)
    read, found, skipped = None, Found.of(), outside | table.repeated
    if reader:
        task = BatchReader(reader, finder, OPINIONS in job.kinds)
        texts = np.where(skipped, "", np.array(table.texts, object)).tolist()
        with progress_bar("reading reviews", len(texts), show=job.progress) as advance:
            read, found = read_all(task, texts, owners, workers, sample, advance)
    found = replace(found, rows=found.rows[~skipped[found.rows["review"]]])
    search = account(found, int(np.sum(~skipped))) if finder else None
    opinions = no_opinions(len(product), len(aspects)) if read is None else read
    ratings = {aspects.index(name): table.aspect_stars[name] for name in rated}
    channels, precision, of_scales = channels_of(product, stars, opinions, ratings)
    reviews = Reviews(
        frame=table.frame,
        product=product,
        status=status,
        stars=stars,
        channels=channels,
        precision=precision,
        weight=np.ones(len(product), np.float32),
        files=None if (files := files_of(table.frame)) is None else files.tolist(),
        positions=table.positions,
        text_columns=table.columns.text,
        headings=dict(table.columns.headings),
        dates=table.dates,
        by_column=table.by_column,
        segments=table.segments,
        writers=table.writers,
        traits=dict(table.traits),
        adjusted=table.adjusted,
        rated_aspects=tuple(rated),
        doubts=(*doubts, *of_scales),
    )
    weight, batches = weigh(table.texts, product, reviews.signal[:, 0], table.dates, table.writers)
    reviews = replace(reviews, weight=weight, batches=batches)
    evidence = Evidence(
        [OVERALL, *aspects],
        reviews,
        opinions,
        replace(_comparisons(found, table, owners, job, keeps_left_out), search=search),
        has_opinions=read is not None,
        opinion_reader=reader,
        finder=finder,
    )
    _warn_of_losses(evidence, job, products)
    return _with_products(evidence, products)
