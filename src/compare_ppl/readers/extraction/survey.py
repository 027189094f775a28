"""A first pass over the reviews, for what must be known before any of them is read."""

from collections import Counter
from dataclasses import dataclass, field

from compare_ppl import limits
from compare_ppl.errors import InputError
from compare_ppl.files import Source, find_column, iter_table, require_column
from compare_ppl.files.columns import check_text_length

_SAMPLE_SIZE = 16_000
_SAMPLE_CHARACTERS = 1_000


@dataclass
class Survey:
    """The shape of a table of reviews."""

    name: str
    text_column: str
    product_column: str | None
    reviews: int = 0
    characters: int = 0
    products: Counter[str] = field(default_factory=Counter)
    sample: list[tuple[str, str]] = field(default_factory=list)  # evenly spaced (text, product)


def survey_reviews(source: Source, text_column: str, product_column: str | None) -> Survey:
    """Check the table, count its reviews and products, and keep a sample of bounded size."""
    survey, stride = None, 1
    for frame in iter_table(source, expect=expected_columns(text_column, product_column)):
        if survey is None:
            text = require_column(frame, text_column, flag="--text-column")
            if product_column in (None, "product"):
                product = product_column and find_column(frame, product_column)
            else:
                product = require_column(frame, str(product_column), flag="--product-column")
            survey = Survey(frame.attrs["source"], text, product)
            if text == product:
                raise InputError(
                    f"{survey.name}: the column {text!r} cannot be both the text and the product. "
                    "Check --text-column and --product-column."
                )
        check_text_length(frame, text)
        values = frame[product].tolist() if product else [""] * len(frame)
        survey.products.update(values)
        limits.check_count(f"products in {survey.name}", len(survey.products), limits.MAX_ENTITIES)

        picked = slice(-survey.reviews % stride, None, stride)
        texts = frame[text].iloc[picked].str[:_SAMPLE_CHARACTERS].tolist()
        survey.sample += zip(texts, values[picked], strict=True)
        while len(survey.sample) > _SAMPLE_SIZE:
            survey.sample, stride = survey.sample[::2], 2 * stride
        survey.reviews += len(frame)
        survey.characters += int(frame[text].str.len().sum())
    if survey is None or not survey.reviews:
        raise InputError(f"{survey.name if survey else source} has a header, but no reviews.")
    return survey


def expected_columns(text_column: str, product_column: str | None) -> tuple[str, ...]:
    """The hint with which both passes find the same header."""
    return (text_column, product_column) if product_column else (text_column,)
