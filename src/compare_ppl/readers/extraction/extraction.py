"""From a table of reviews to a table of comparisons."""

from collections.abc import Generator, Iterable, Mapping
from dataclasses import dataclass, field
from types import MappingProxyType
from typing import TYPE_CHECKING

import pandas as pd

from compare_ppl.errors import InputError
from compare_ppl.files import Source
from compare_ppl.files.review_columns import TextColumns
from compare_ppl.language.detection import warn_unless_english
from compare_ppl.language.languages import ENGLISH
from compare_ppl.readers.extraction.catalog import CatalogSource
from compare_ppl.readers.extraction.job import ExtractionJob
from compare_ppl.readers.extraction.survey import ReviewFile
from compare_ppl.readers.workers import Scheduler, open_workers
from compare_ppl.wording import listed

if TYPE_CHECKING:
    from compare_ppl.readers.extraction.detector import Detector


@dataclass(frozen=True, eq=False)
class Extraction:
    """The comparisons in some reviews, and an account of the rest."""

    comparisons: pd.DataFrame = field(repr=False)
    """One row per comparison, every cell a string. `rank` takes it as it is."""
    reviews: int
    """How many reviews were read."""
    left_out: Mapping[str, int]
    """How many sentences, or empty reviews, were left out for each reason."""
    examples: Mapping[str, tuple[str, ...]] = field(repr=False)
    """A few of the sentences left out for each reason."""
    unknown_rivals: Mapping[str, int]
    """Names outside the catalogue that products are often compared with, most frequent first."""


def extract(
    source: Source,
    *,
    catalog: CatalogSource | None = None,
    text_column: TextColumns = None,
    product_column: str | None = "product",
    detector: "Detector | None" = None,
    keep_left_out: bool = False,
    workers: int | None = None,
    scheduler: Scheduler = None,
    progress: bool = False,
) -> Extraction:
    """Find the sentences of `source` that compare two products.

    Args:
        source: Reviews, as a path, several paths or a DataFrame.
        catalog: The products and their aliases: a table, a TOML file, a mapping or a list of
            names. The products in `product_column` are always looked for.
        text_column: The column of review text, or several, such as a title and a body. By default
            they are recognised by their names.
        product_column: The column that names the product under review. By default it is recognised
            by its name. It may be absent, or None, if there is a catalogue.
        detector: From `train_detector`. It decides what compares, in place of the rules.
        keep_left_out: Also give a row, with ``winner`` set to ``none``, to all that ``left_out``
            counts, so that it can be checked and labelled.
        workers: Processes to use. The default is every core, or none for a small input.
        scheduler: Read on a Dask cluster instead: a `distributed.Client`, or an address.
        progress: Show a progress bar on standard error.

    Raises:
        InputError: For a mistake in the input, and for reviews with no comparison in them.
    """
    reviews = ReviewFile(source, text_column, product_column)
    with open_workers(workers, scheduler) as chosen:
        job = start_job(reviews, catalog=catalog, detector=detector)
        pieces = job.pieces(chosen, keep_left_out=keep_left_out, progress=progress)
        return extraction_of(job, unless_empty(job, pieces))


def start_job(
    reviews: ReviewFile, *, catalog: CatalogSource | None, detector: "Detector | None"
) -> ExtractionJob:
    """Survey a file, and refuse one in which there is nothing to look for."""
    job = ExtractionJob(reviews, catalog=catalog, detector=detector)
    name = job.survey.name
    if not job.survey.reviews:
        raise InputError(f"{name} has a header, but no reviews.")
    if not job.catalog.aliases:
        has_column = reviews.columns and reviews.columns.product
        raise InputError(
            f"{name} {'names no product' if has_column else "has no column 'product'"}, and there "
            "is no catalogue, so there are no names to look for. Name the column of reviewed "
            "products with --product-column, or list the products in a file and pass it with "
            "--catalog."
        )
    if job.languages.main[0] != ENGLISH:
        warn_unless_english(job.sample.reviews, name)
    return job


def unless_empty(job: ExtractionJob, pieces: Iterable[pd.DataFrame]) -> Generator[pd.DataFrame]:
    """The `pieces` that have rows. If none has, an `InputError` says why."""
    any_rows = False
    for piece in filter(len, pieces):
        any_rows = True
        yield piece
    if any_rows:
        return
    survey, products = job.survey, list(job.catalog.aliases)
    names = listed(products)
    parts = [
        f"{survey.name}: no comparison was found in {survey.reviews:,} "
        f"review{'s' * (survey.reviews != 1)}. A comparison sets one known product ({names}) "
        'against another, as in "much quieter than my old X".'
    ]
    if counts := job.tally.left_out():
        parts.append(f"Left out: {'; '.join(f'{why} ({n:,})' for why, n in counts.items())}.")
    if rivals := list(job.tally.unknown_rivals(at_least=1))[:5]:
        parts.append(f"These names look like rivals: {', '.join(rivals)}.")
    if not any(survey.products):
        parts.append("With --product-column, sentences that name only the rival count too.")
    parts.append("List more products, or their short names, in a file for --catalog.")
    raise InputError(" ".join(parts))


def extraction_of(job: ExtractionJob, pieces: Iterable[pd.DataFrame]) -> Extraction:
    """All the `pieces` of `job`, with its account of the rest."""
    comparisons = pd.concat(pieces, ignore_index=True)
    comparisons.attrs = {"source": f"the comparisons found in {job.survey.name}"}
    tally = job.tally
    return Extraction(
        comparisons,
        job.survey.reviews,
        MappingProxyType(tally.left_out()),
        MappingProxyType({reason: tuple(tally.examples[reason]) for reason in tally.left_out()}),
        MappingProxyType(tally.unknown_rivals()),
    )
