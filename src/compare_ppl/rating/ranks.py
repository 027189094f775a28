"""From a table of stars to the ranks that the raters learn, and the aspects that can agree."""

import numpy as np
import pandas as pd

from compare_ppl.errors import warn
from compare_ppl.files.columns import source_of
from compare_ppl.files.scales import Declared, RatingScale, declared_scales, read_ratings
from compare_ppl.goodgrief.meta_models import Group
from compare_ppl.limits import MAX_ASPECTS, check_count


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
    table: pd.DataFrame, declared: Declared, *, zero_is_unrated: bool
) -> tuple[np.ndarray, list[RatingScale]]:
    """Ranks ``[review, aspect]`` for the `aspect_columns` of a table, and their scales."""
    columns = aspect_columns(table)
    check_count(f"aspects in {source_of(table)}", len(columns), MAX_ASPECTS)
    given = declared_scales(table, declared, columns)
    aspects = [
        read_ratings(table, column, given.get(column), zero_is_unrated=zero_is_unrated)
        for column in columns
    ]
    for ratings in aspects:
        if (lowest := np.nanmin(ratings.stars)) == np.nanmax(ratings.stars):
            warn(
                f"{source_of(table)}, column {ratings.column!r}: every rating is {lowest:g}, "
                "so the text cannot tell the levels apart."
            )
    return np.column_stack([each.levels for each in aspects]), [each.scale for each in aspects]
