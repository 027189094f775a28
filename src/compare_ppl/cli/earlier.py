"""Carrying what was typed in an earlier run's sheet of labels into the new one."""

from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    import pandas as pd

_QUESTION = ("sentence", "text", "clause", "product", "first", "second")
_OURS = (
    "first_mention",
    "second_mention",
    "owner",
    "review_row",
    "predicted_aspect",
    "brand_share",
    "choices",
)


def typed_labels(path: Path) -> "pd.DataFrame | None":
    """The rows of an earlier sheet in which anything is filled in."""
    from compare_ppl.files import read_table

    if not (path := path.expanduser()).is_file() or not path.stat().st_size:
        return None
    sheet = read_table(path)
    answers = [c for c in sheet if c not in _QUESTION + _OURS and not c.startswith("p_")]
    return sheet[(sheet[answers].map(str.strip) != "").any(axis=1)]


def with_typed_labels(sheet: "pd.DataFrame", path: Path) -> "pd.DataFrame":
    """The rows typed at `path` as they are, then the rows of `sheet` that ask something else."""
    import pandas as pd

    if (typed := typed_labels(path)) is None or typed.empty:
        return sheet
    both = pd.concat([typed, sheet.astype(object)], ignore_index=True).fillna("")
    asked = both.duplicated([name for name in _QUESTION if name in both])
    return both[~asked | (both.index < len(typed))]
