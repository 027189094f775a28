"""From a table of reviews to a table of comparisons."""

import os
import warnings
from collections import Counter
from collections.abc import Generator, Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from types import MappingProxyType
from typing import TYPE_CHECKING

import pandas as pd

from compare_ppl import limits
from compare_ppl.errors import DataWarning, InputError
from compare_ppl.files import Source, iter_table, read_table, with_columns
from compare_ppl.language.detection import warn_unless_english
from compare_ppl.language.names import NameIndex, name_key
from compare_ppl.progress import progress_bar
from compare_ppl.readers.extraction.catalog import (
    CatalogSource,
    add_reviewed_products,
    read_catalog,
)
from compare_ppl.readers.extraction.linking import Linker
from compare_ppl.readers.extraction.pairing import Reason
from compare_ppl.readers.extraction.reader import Reader, Row, Tally
from compare_ppl.readers.extraction.survey import expected_columns, survey_reviews
from compare_ppl.readers.extraction.usage import Usage
from compare_ppl.readers.workers import map_in_order, usable_cores

if TYPE_CHECKING:
    from compare_ppl.readers.extraction.detector import Detector

_BATCH = 2_000  # reviews; fixed, so that the output does not depend on the number of workers
_CHARACTERS_PER_WORKER = 5_000_000  # less text than this is read before a process could start
_NAMES_COUNTED = 20_000
_RIVALS_LISTED = 50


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
    text_column: str = "text",
    product_column: str | None = "product",
    detector: "Detector | None" = None,
    keep_left_out: bool = False,
    workers: int | None = None,
    progress: bool = False,
) -> Extraction:
    """Find the sentences of `source` that compare two products.

    Args:
        source: Reviews, as a path or a DataFrame.
        catalog: The products and their aliases: a table, a TOML file, a mapping or a list of
            names. The products in `product_column` are always looked for.
        text_column: The column of review text.
        product_column: The column that names the product under review. It may be absent if
            there is a catalogue.
        detector: From `train_detector`. It decides what compares, in place of the rules.
        keep_left_out: Also give a row, with ``winner`` set to ``none``, to pairs of products
            that were not judged to be compared, so that they can be checked and labelled.
        workers: Processes to use. The default is every core, or none for a small input.
        progress: Show a progress bar on standard error.

    Raises:
        InputError: For a mistake in the input, and for reviews with no comparison in them.
    """
    job = ExtractionJob(
        source,
        catalog=catalog,
        text_column=text_column,
        product_column=product_column,
        detector=detector,
        keep_left_out=keep_left_out,
        workers=workers,
    )
    comparisons = pd.concat(job.pieces(progress=progress), ignore_index=True)
    comparisons.attrs["source"] = f"the comparisons found in {job.survey.name}"
    return Extraction(
        comparisons,
        job.survey.reviews,
        MappingProxyType(job.left_out()),
        MappingProxyType(job.examples()),
        MappingProxyType(job.unknown_rivals()),
    )


class ExtractionJob:
    """`extract` as a stream, for output that need not fit in memory. It has the same options."""

    def __init__(
        self,
        source: Source,
        *,
        catalog: CatalogSource | None,
        text_column: str,
        product_column: str | None,
        detector: "Detector | None",
        keep_left_out: bool = False,
        workers: int | None = None,
    ) -> None:
        if workers is not None and workers < 1:
            raise InputError(f"The number of workers must be 1 or more, not {workers}.")
        products = {} if catalog is None else read_catalog(catalog)
        if isinstance(source, str | os.PathLike) and Path(source).is_fifo():
            source = read_table(
                source, expect=expected_columns(text_column, product_column)
            )  # it reads only once
        self.survey = survey = survey_reviews(source, text_column, product_column)
        self._owners = add_reviewed_products(products, survey.products)
        if not products:
            lack = "has no column 'product'" if not survey.product_column else "names no product"
            raise InputError(
                f"{survey.name} {lack}, and there is no catalogue, so there are no names to look "
                "for. Name the column of reviewed products with --product-column, or list the "
                "products in a file and pass it with --catalog."
            )
        limits.check_count("products", len(products), limits.MAX_ENTITIES)
        warn_unless_english([text for text, _ in survey.sample], survey.name)
        index = NameIndex(products)
        usage = Usage(index, ((text, self._owners[value]) for text, value in survey.sample))
        self._reader = Reader(Linker(index, usage), detector)
        self._products = list(products)
        self._source, self._expect = source, expected_columns(text_column, product_column)
        self._keep_left_out = keep_left_out
        if detector is not None and detector.uses_encoder:
            workers = 1  # the encoder spreads its own work over the cores
        elif workers is None:
            enough_for = survey.characters // _CHARACTERS_PER_WORKER
            workers = min(usable_cores(), enough_for) if enough_for > 1 else 1
        self._workers = workers
        self._tally = Tally()
        self.found = 0

    def pieces(self, *, progress: bool) -> Generator[pd.DataFrame]:
        """Yield the table of comparisons, batch by batch, and count what is left out."""
        any_rows = False
        with progress_bar("reading reviews", self.survey.reviews, show=progress) as advance:
            for frame, (rows, tally) in map_in_order(self._reader, self._batches(), self._workers):
                self._tally.add(tally)
                if len(self._tally.unknown_names) > 2 * _NAMES_COUNTED:
                    frequent = self._tally.unknown_names.most_common(_NAMES_COUNTED)
                    self._tally.unknown_names = Counter(dict(frequent))
                self.found += sum(not row.left_out for row in rows)
                if kept := [row for row in rows if self._keep_left_out or not row.left_out]:
                    any_rows = True
                    yield self._table(frame, kept)
                advance(len(frame))
        if not any_rows:
            raise InputError(self._why_nothing())

    def left_out(self) -> dict[str, int]:
        """Counts by reason, largest first."""
        return {reason.value: count for reason, count in self._tally.left_out.most_common()}

    def examples(self) -> dict[str, tuple[str, ...]]:
        """A few sentences for each reason in `left_out`."""
        return {reason: tuple(self._tally.examples[Reason(reason)]) for reason in self.left_out()}

    def unknown_rivals(self, at_least: int = 2) -> dict[str, int]:
        """The most frequent unknown names, each in its most frequent spelling."""
        spellings: dict[str, str] = {}
        counts: Counter[str] = Counter()
        for name, count in self._tally.unknown_names.most_common():
            key = name_key(name)
            if len(key) > 1:
                singular = key.removesuffix("s") if key.removesuffix("s") in spellings else key
                counts[spellings.setdefault(singular, name)] += count
        return {name: n for name, n in counts.most_common(_RIVALS_LISTED) if n >= at_least}

    def _batches(self) -> Iterator[tuple[pd.DataFrame, tuple[list[str], list[str]]]]:
        frames = iter_table(self._source, expect=self._expect, rows=_BATCH)
        while True:
            with warnings.catch_warnings():
                warnings.simplefilter("ignore", DataWarning)  # the survey has given them
                frame = next(frames, None)
            if frame is None:
                return
            texts = frame.pop(self.survey.text_column).tolist()
            yield frame, (texts, self._owners_of(frame))

    def _owners_of(self, frame: pd.DataFrame) -> list[str]:
        column = self.survey.product_column
        values = frame[column].tolist() if column else [""] * len(frame)
        return [self._owners.get(value, "") for value in values]

    def _table(self, frame: pd.DataFrame, rows: list[Row]) -> pd.DataFrame:
        reviews = frame.iloc[[row.review for row in rows]]
        ours = {
            "sentence": [row.sentence for row in rows],
            "first": [row.first for row in rows],
            "second": [row.second for row in rows],
            "winner": ["none" if row.left_out else "" for row in rows],
            "aspect": [""] * len(rows),
            "first_mention": [row.first_mention for row in rows],
            "second_mention": [row.second_mention for row in rows],
            "owner": self._owners_of(reviews),
            "review_row": [str(number) for number in reviews.index],
        }
        if self._keep_left_out:
            ours["left_out"] = [str(row.left_out or "") for row in rows]
        # A column called "text" would make the table look like reviews again.
        table = with_columns(reviews, {**ours, "text": ""}).drop(columns="text")
        others = [column for column in table.columns if column not in ours]
        return table[[*ours, *others]].astype("str")

    def _why_nothing(self) -> str:
        names = ", ".join(self._products[:3]) + (", ..." if len(self._products) > 3 else "")
        reviews = f"{self.survey.reviews:,} review{'s' * (self.survey.reviews != 1)}"
        parts = [
            f"{self.survey.name}: no comparison was found in {reviews}, so there is nothing to "
            f"rank. A comparison sets one known product ({names}) against another, as in "
            '"much quieter than my old X".'
        ]
        if counts := self.left_out():
            parts.append(f"Left out: {'; '.join(f'{why} ({n:,})' for why, n in counts.items())}.")
        if rivals := list(self.unknown_rivals(at_least=1))[:5]:
            parts.append(f"These names look like rivals: {', '.join(rivals)}.")
        if not self.survey.product_column:
            parts.append("With --product-column, sentences that name only the rival count too.")
        parts.append("List more products, or their short names, in a file for --catalog.")
        return " ".join(parts)
