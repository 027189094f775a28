"""From raw reviews to a table of comparisons, which a user can check and correct."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from types import MappingProxyType
from typing import Any

import pandas as pd

from compare_ppl.errors import InputError
from compare_ppl.files import Source, rereadable
from compare_ppl.files.columns import source_of
from compare_ppl.language.detection import warn_unless_english
from compare_ppl.ranking.request import Request
from compare_ppl.ranking.review_reading import known_products, read_reviews
from compare_ppl.readers.comparisons.aspects import likeliest
from compare_ppl.readers.comparisons.table import LIKELY_ASPECT
from compare_ppl.readers.evidence import COMPARISONS, Evidence
from compare_ppl.readers.extraction.detector import Detector, train_detector
from compare_ppl.readers.products.catalog import CatalogSource
from compare_ppl.readers.workers import open_workers
from compare_ppl.wording import listed

__all__ = ["Detector", "Extraction", "extract", "train_detector"]


@dataclass(frozen=True, eq=False)
class Extraction:
    """The comparisons in some reviews, and an account of the rest."""

    comparisons: pd.DataFrame = field(repr=False)
    """One row per comparison, every cell a string. `rank` takes it as it is."""
    reviews: int
    """How many reviews were read."""
    left_out: Mapping[str, int]
    """How many sentences, or whole reviews, were left out for each reason."""
    examples: Mapping[str, tuple[str, ...]] = field(repr=False)
    """A few of the sentences left out for each reason."""
    unknown_rivals: Mapping[str, int]
    """Names outside the catalogue that products are often compared with, most frequent first."""


def extract(
    source: Source,
    *,
    catalog: CatalogSource | None = None,
    detector: Detector | None = None,
    keep_left_out: bool = False,
    progress: bool = False,
    **options: Any,
) -> Extraction:
    """Find the sentences of `source` that compare two products.

    Args:
        source: Reviews, as a path, several paths or a DataFrame.
        catalog: The products and their aliases: a table, a TOML file, a mapping or a list of
            names. The reviewed products are always looked for.
        detector: From `train_detector`. It decides what compares, in place of the rules.
        keep_left_out: Also give a row, with ``winner`` set to ``none``, to all that ``left_out``
            counts, so that it can be checked and labelled.
        progress: Show a progress bar on standard error.
        options: As in `rank`'s `reviews`: `text_column`, `product_column`, `where`, `encoding`,
            `workers`, `scheduler` and the rest. With a catalogue, `product_column` may be None.

    Raises:
        InputError: For a mistake in the input, and for reviews with no comparison in them.
    """
    evidence = search(source, options | {"catalog": catalog, "detector": detector}, progress)
    return extraction_of(evidence, keep_left_out)


def search(source: Source, options: Mapping[str, Any], progress: bool) -> Evidence:
    """The evidence of comparisons, whose table also has a row for all that is left out."""
    if not any(options.get(name) for name in ("since", "until", "date_column")):
        options = {**options, "date_column": ""}  # so that a doubtful date cannot stop it
    request = Request(evidence=COMPARISONS, reviews=options, progress=progress)
    with open_workers(options.get("workers"), options.get("scheduler")) as workers:
        source = rereadable(source, options.get("encoding"))
        evidence = read_reviews(source, request, workers, keeps_left_out=True)
    if evidence.finder is None:
        raise InputError(f"{source_of(evidence.reviews.frame)} has no reviews with any text.")
    warn_unless_english(evidence.reviews.texts, source_of(evidence.reviews.frame))
    return evidence


def extraction_of(evidence: Evidence, keep_left_out: bool) -> Extraction:
    """The export of a `search`."""
    found, reader = evidence.comparisons, evidence.opinion_reader
    assert reader and found.search and found.passages is not None  # noqa: PT018
    table, notes = found.frame.copy(), found.search
    if reader.aspects:
        aspect = pd.Series(likeliest(reader, found.passages), found.rows, "str")
        place = list(table).index("left_out") + 1
        table.insert(place, LIKELY_ASPECT, aspect.reindex(table.index, fill_value=""))
    if not keep_left_out:
        table = table.iloc[found.rows].drop(columns="left_out").reset_index(drop=True)
    if table.empty:
        raise InputError(
            f"{source_of(evidence.reviews.frame)}: no comparison was found in {notes.reviews:,} "
            f"review{'s' * (notes.reviews != 1)}. A comparison sets one known product "
            f"({listed(list(known_products(evidence).aliases))}) against another, as in "
            f'"much quieter than my old X". {" ".join(notes.hints())} Name the reviewed products '
            "with --product-column, or list more products and their short names for --catalog."
        )
    examples = {reason: tuple(sentences) for reason, sentences in notes.examples.items()}
    left_out, rivals = MappingProxyType(notes.left_out), MappingProxyType(notes.unknown_rivals)
    return Extraction(table, notes.reviews, left_out, MappingProxyType(examples), rivals)
