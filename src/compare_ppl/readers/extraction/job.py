"""Extraction as a stream, for output that need not fit in memory."""

from collections import Counter
from collections.abc import Generator, Iterable
from typing import TYPE_CHECKING

import pandas as pd

from compare_ppl import limits
from compare_ppl.files.columns import make_way
from compare_ppl.language.detection import Languages
from compare_ppl.language.text import split_text
from compare_ppl.language.vocabulary import Vocabulary
from compare_ppl.progress import progress_bar
from compare_ppl.readers.extraction.catalog import Catalog, CatalogSource, read_catalog
from compare_ppl.readers.extraction.forms import NameIndex
from compare_ppl.readers.extraction.linking import Linker
from compare_ppl.readers.extraction.reader import Batch, Reader
from compare_ppl.readers.extraction.rows import Row
from compare_ppl.readers.extraction.sentence import Page
from compare_ppl.readers.extraction.survey import Reviews, survey_reviews
from compare_ppl.readers.extraction.tally import Tally
from compare_ppl.readers.extraction.usage import Usage
from compare_ppl.readers.workers import Workers

if TYPE_CHECKING:
    from compare_ppl.readers.extraction.detector import Detector


class ExtractionJob:
    """Reads `batches` twice: once for the products and how they are named, then to find rows.

    Attributes:
        names: the catalogue's name for each value of the product column.
        sample: an even sample of the reviews.
    """

    def __init__(
        self,
        batches: Iterable[Reviews],
        *,
        catalog: CatalogSource | None,
        detector: "Detector | None",
        languages: Languages | None = None,
    ) -> None:
        self.catalog = Catalog() if catalog is None else read_catalog(catalog)
        self.survey = survey = survey_reviews(batches)
        self.names = self.catalog.add_reviewed(survey.products)
        limits.check_count("products", len(self.catalog.aliases), limits.MAX_ENTITIES)
        self.popularity: Counter[str] = Counter()
        for value, count in survey.products.items():
            self.popularity[self.names[value]] += count

        texts = [text for text, _ in survey.sample]
        self.languages = languages or Languages.of(texts)
        index, vocabulary = NameIndex(self.catalog.aliases, self.catalog.brands), Vocabulary()
        self.sample = split_text(texts, vocabulary)
        owners = [self.names[value] for _, value in survey.sample]
        usage = Usage(index, Page(self.sample, index), owners)
        linker = Linker(index, usage)
        self.reader = Reader(linker, self.popularity, self.languages, vocabulary, detector)
        self.has_encoder = detector is not None and detector.uses_encoder
        self._batches = batches
        self.tally = Tally(usage)

    def pieces(
        self, workers: Workers, *, keep_left_out: bool = False, progress: bool
    ) -> Generator[pd.DataFrame]:
        """Yield the table of comparisons, batch by batch."""
        tasks = (
            ((others, owners := [self.names[value] for value in products]), (texts, owners))
            for others, texts, products in self._batches
        )
        results = workers.map(
            self.reader, tasks, characters=self.survey.characters, is_threaded=self.has_encoder
        )
        with progress_bar("finding comparisons", self.survey.reviews, show=progress) as advance:
            for (others, owners), batch in results:
                yield self.table(others, owners, batch, keep_left_out)
                advance(len(owners))

    def table(
        self, others: pd.DataFrame, owners: list[str], batch: Batch, keep_left_out: bool = False
    ) -> pd.DataFrame:
        """The next `batch` as a table. What it leaves out is counted."""
        self.tally.add(batch)
        rows = [row for row in batch.rows if keep_left_out or not row.left_out]
        return _table(others, owners, rows, keep_left_out)


def _table(
    others: pd.DataFrame, owners: list[str], rows: list[Row], left_out: bool
) -> pd.DataFrame:
    reviews = others.iloc[[row.review for row in rows]]
    ours = {
        "sentence": [row.sentence for row in rows],
        "first": [row.first for row in rows],
        "second": [row.second for row in rows],
        "winner": ["none" if row.left_out else "tie" if row.tie else "" for row in rows],
        "aspect": [""] * len(rows),
        "first_mention": [row.first_mention for row in rows],
        "second_mention": [row.second_mention for row in rows],
        "owner": [owners[row.review] for row in rows],
        "review_row": [str(number) for number in reviews.index],
        "clause": [row.clause for row in rows],
        "brand_share": [f"{row.share:.3g}" for row in rows],
    }
    if left_out:
        ours["left_out"] = [str(row.left_out or "") for row in rows]
    # A column called "text" would make the table look like reviews again.
    rest = make_way(reviews, [*ours, "text"]).astype("str")
    table = pd.concat([pd.DataFrame(ours, reviews.index, dtype="str"), rest], axis=1)
    table.attrs = reviews.attrs
    return table
