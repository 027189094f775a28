"""A first pass over the reviews, for what must be known before any of them is read."""

import warnings
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

import pandas as pd

from compare_ppl import limits
from compare_ppl.errors import DataWarning
from compare_ppl.files import Source, iter_table, rereadable
from compare_ppl.files.review_columns import (
    ReviewColumns,
    TextColumns,
    expected_names,
    find_review_columns,
)

BATCH = 2_000  # reviews; fixed, so that the output does not depend on the number of workers

_SAMPLE_SIZE = 16_000
_SAMPLE_CHARACTERS = 1_000


class Reviews(NamedTuple):
    """A batch of reviews. `others` holds their other columns, under their row numbers."""

    others: pd.DataFrame
    texts: list[str]
    products: list[str]


class ReviewFile:
    """A table of reviews that can be gone through more than once, a batch at a time.

    A `product_column` of "product" stands for any usual name, and None for no such column.
    """

    def __init__(self, source: Source, text_column: TextColumns, product_column: str | None):
        self._source, self._has_products = rereadable(source), product_column is not None
        self._wanted = text_column, None if product_column == "product" else product_column
        self.columns: ReviewColumns | None = None

    def __iter__(self) -> Iterator[Reviews]:
        frames = iter_table(self._source, expect=expected_names(*self._wanted), rows=BATCH)
        is_repeat = self.columns is not None
        while True:
            with warnings.catch_warnings():
                if is_repeat:  # the first pass has given them
                    warnings.simplefilter("ignore", DataWarning)
                frame = next(frames, None)
            if frame is None:
                return
            self.columns = columns = self.columns or find_review_columns(frame, *self._wanted)
            products = columns.products(frame) if self._has_products else [""] * len(frame)
            yield Reviews(frame.drop(columns=list(columns.text)), columns.texts(frame), products)


@dataclass
class Survey:
    """The shape of a table of reviews."""

    name: str = "the table"
    reviews: int = 0
    characters: int = 0
    products: Counter[str] = field(default_factory=Counter)
    sample: list[tuple[str, str]] = field(default_factory=list)  # evenly spaced (text, product)


def survey_reviews(batches: Iterable[Reviews]) -> Survey:
    """Count the reviews and their products, and keep a sample of bounded size."""
    survey, stride = Survey(), 1
    for others, texts, products in batches:
        survey.name = others.attrs.get("source", survey.name)
        survey.products.update(products)
        limits.check_count(f"products in {survey.name}", len(survey.products), limits.MAX_ENTITIES)
        picked = slice(-survey.reviews % stride, None, stride)
        openings = (text[:_SAMPLE_CHARACTERS] for text in texts[picked])
        survey.sample += zip(openings, products[picked], strict=True)
        while len(survey.sample) > _SAMPLE_SIZE:
            survey.sample, stride = survey.sample[::2], 2 * stride
        survey.reviews += len(texts)
        survey.characters += sum(map(len, texts))
    return survey
