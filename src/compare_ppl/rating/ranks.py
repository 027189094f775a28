"""From a table of stars to the ranks that the raters learn, and the aspects that can agree."""

import numpy as np
import pandas as pd

from compare_ppl.errors import warn
from compare_ppl.files.columns import source_of
from compare_ppl.files.review_stars import without_marks
from compare_ppl.files.scales import Declared, RatingScale, declared_scales, ratings_of
from compare_ppl.files.stars import read_stars
from compare_ppl.goodgrief.meta_models import Group
from compare_ppl.limits import MAX_ASPECTS, check_count
from compare_ppl.readers.rough_tone import rough_tone


def groups_of(scales: list[RatingScale]) -> tuple[Group, ...]:
    """The sets of two or more aspects that share a scale."""
    members = {
        scale: tuple(aspect for aspect, each in enumerate(scales) if each == scale)
        for scale in scales
    }
    return tuple(Group(each, scale.size) for scale, each in members.items() if len(each) > 1)


def aspect_columns(table: pd.DataFrame) -> list[str]:
    """Every column but one that tells which of several files a row is from."""
    return [column for column in table.columns if column != table.attrs.get("file_column")]


def read_ranks(
    table: pd.DataFrame, declared: Declared, zero_is_unrated: bool, reviews: object = None
) -> tuple[np.ndarray, list[RatingScale]]:
    """Ranks ``[review, aspect]`` for the `aspect_columns` of a table, and their scales.

    Where the `reviews` are texts, they tell whether a 0 is a rating.
    """
    columns = aspect_columns(table)
    check_count(f"aspects in {source_of(table)}", len(columns), MAX_ASPECTS)
    given, aspects = declared_scales(table, declared, columns), []
    for column in columns:
        scale = given.get(column)
        stars, tops = read_stars(table, column, scale.words if scale else (), zero_is_unrated)
        if scale is None and isinstance(reviews, list):
            stars = without_marks(
                table, column, stars, lambda rows: rough_tone([reviews[row] for row in rows])
            )
        aspects.append(ratings_of(table, column, stars, tops, scale))
        if (lowest := np.nanmin(stars)) == np.nanmax(stars):
            warn(
                f"{source_of(table)}, column {column!r}: every rating is {lowest:g}, "
                "so the text cannot tell the levels apart."
            )
    return np.column_stack([each.levels for each in aspects]), [each.scale for each in aspects]
