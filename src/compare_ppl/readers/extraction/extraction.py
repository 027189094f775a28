"""`extract`: the comparisons in a table of reviews, as a table to check and correct."""

import warnings
from collections import Counter
from collections.abc import Generator, Iterator, Mapping
from dataclasses import dataclass, field, replace
from itertools import islice
from types import MappingProxyType
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from compare_ppl.errors import DataWarning, InputError
from compare_ppl.files import Source, iter_table, rereadable
from compare_ppl.files.columns import files_of, source_of
from compare_ppl.files.review_columns import TextColumns, expected_names
from compare_ppl.files.reviews import ReviewTable, read_reviews
from compare_ppl.language.detection import warn_unless_english
from compare_ppl.language.languages import ENGLISH
from compare_ppl.progress import progress_bar
from compare_ppl.readers.comparisons.aspects import likeliest
from compare_ppl.readers.comparisons.table import LIKELY_ASPECT
from compare_ppl.readers.extraction.finder import Finder, Found
from compare_ppl.readers.extraction.search import Search, exported
from compare_ppl.readers.opinions.learning import learn_from
from compare_ppl.readers.opinions.sample import Sample
from compare_ppl.readers.products.catalog import CatalogSource, catalog_of
from compare_ppl.readers.review_pass import BatchReader, read_all
from compare_ppl.readers.workers import Scheduler, Workers, open_workers
from compare_ppl.wording import listed

if TYPE_CHECKING:
    from compare_ppl.readers.extraction.detector import Detector

PIECE = 100_000
"""How many reviews are held at a time. The readers learn from as many, evenly spaced."""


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
    columns = {"text_column": text_column, "product_column": product_column}
    with open_workers(workers, scheduler) as chosen:
        job = ExtractionJob(source, catalog, detector, keep_left_out, **columns)
        pieces = list(job.tables(chosen, progress))
    job.check_found()
    table, notes = pd.concat(pieces, ignore_index=True), job.search.notes()
    examples = {reason: tuple(sentences) for reason, sentences in notes.examples.items()}
    account = map(MappingProxyType, (notes.left_out, examples, notes.unknown_rivals))
    return Extraction(table, notes.reviews, *account)


class ExtractionJob:
    """Reads a large file twice, a piece at a time: for its products and a sample, then for rows."""

    def __init__(
        self,
        source: Source,
        catalog: CatalogSource | None,
        detector: "Detector | None",
        keep_left_out: bool = False,
        product_column: str | None = "product",
        **columns: Any,
    ) -> None:
        self._source, self._has_products = rereadable(source), product_column is not None
        self._columns = columns | {"product_column": product_column}
        if product_column == "product":  # which stands for any usual name
            self._columns["product_column"] = None
        reviewed, sample, stride = Counter[str](), list[tuple[str, str]](), 1
        self._only: tuple[pd.DataFrame, ReviewTable] | None = None
        for number, (frame, table) in enumerate(self._pieces()):
            self._only = None if number else (frame, table)
            self.name, self.notes = source_of(frame), table.notes
            pairs = zip(table.texts, table.products, strict=True)
            sample += islice(pairs, -reviewed.total() % stride, None, stride)
            reviewed.update(table.products)
            while len(sample) > PIECE:
                sample, stride = sample[::2], 2 * stride
        if not reviewed:
            raise InputError(f"{self.name} has a header, but no reviews.")
        known, self._names, popularity = catalog_of(catalog, reviewed)
        if not known.aliases:
            lack = "names no product" if table.columns.product else "has no column 'product'"
            raise InputError(
                f"{self.name} {lack}, and there is no catalogue, so there are no names to look "
                "for. Name the column of reviewed products with --product-column, or list the "
                "products in a file and pass it with --catalog."
            )
        texts, owners = [text for text, _ in sample], [self._names[value] for _, value in sample]
        self._sample = Sample.of(texts, owners, catalog=known)
        if self._sample.languages.main[0] != ENGLISH:
            warn_unless_english(texts, self.name)
        finder = Finder(popularity, detector=detector)
        uses_encoder = detector is not None and detector.uses_encoder
        self._task = BatchReader(learn_from(self._sample), finder, False, uses_encoder)
        self.search = Search(known, popularity, keep_left_out)

    def _pieces(self) -> Iterator[tuple[pd.DataFrame, ReviewTable]]:
        expect = expected_names(*self._columns.values())
        frames, is_repeat = (
            iter_table(self._source, expect=expect, rows=PIECE),
            hasattr(self, "name"),
        )
        while True:
            with warnings.catch_warnings():
                if is_repeat:  # the first pass has given them
                    warnings.simplefilter("ignore", DataWarning)
                if (frame := next(frames, None)) is None:
                    return
                table = read_reviews(frame, stars_column="", date_column="", **self._columns)
            if not self._has_products or not (table.columns.product or files_of(frame) is not None):
                notes = tuple(note for note in table.notes if not note.startswith("Product:"))
                table = replace(table, products=[""] * len(table.texts), notes=notes)
            yield frame, table

    def tables(self, workers: Workers, progress: bool) -> Generator[pd.DataFrame]:
        """Yield the table of comparisons, piece by piece."""
        total, sample = self.search.popularity.total(), self._sample if self._only else None
        with progress_bar("finding comparisons", total, show=progress) as advance:
            for frame, table in [self._only] if self._only else self._pieces():
                owners = [self._names[value] for value in table.products]
                texts = np.where(table.repeated, "", np.array(table.texts, object)).tolist()
                _, found = read_all(
                    self._task, texts, owners, workers, self.search, sample, advance
                )
                if len(found.rows):
                    others = frame.drop(columns=list(table.columns.text))
                    yield exported(found.rows, others, owners, **self._more_columns(found))

    def _more_columns(self, found: Found) -> dict[str, Any]:
        rows, reader = found.rows, self._task.reader
        more: dict[str, Any] = {"left_out": rows["left_out"]} if self.search.keeps else {}
        if reader.aspects:
            passage = np.where(rows["left_out"] == "", rows["passage"], -1)
            more[LIKELY_ASPECT] = np.append(likeliest(reader, found.passages), "")[passage]
        return more

    def check_found(self) -> None:
        """Say why, if there is no row to write."""
        search, notes = self.search, self.search.notes(at_least=1)
        if search.found or (search.keeps and notes.left_out):
            return
        parts = [
            f"{self.name}: no comparison was found in {notes.reviews:,} "
            f"review{'s' * (notes.reviews != 1)}. A comparison sets one known product "
            f"({listed(list(search.catalog.aliases))}) against another, as in "
            '"much quieter than my old X".',
            *notes.hints(),
        ]
        if not any(search.popularity):
            parts.append("With --product-column, sentences that name only the rival count too.")
        parts.append("List more products, or their short names, in a file for --catalog.")
        raise InputError(" ".join(parts))
