"""What an earlier run of ``rank`` left in the folder that this one writes to."""

import os
import sys
from collections.abc import Collection, Iterable
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    import pandas as pd

SHEET = "to_label.csv"
OPTIONAL = ("opinions.csv", "trends.csv", "changes.csv", "segments.csv", "segment_differences.csv")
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


def find_leftovers(folder: str, written: Collection[Path]) -> list[Path]:
    """The results in `folder` that a run which writes `written` would leave as they are."""
    from compare_ppl.files.storage import is_archive

    path = Path(folder).expanduser()
    if not (path / "rankings.csv").is_file():
        return []
    names, new = (*OPTIONAL, SHEET, "diagnosis.txt"), {p.expanduser().resolve() for p in written}
    ours = (file for file in sorted(path.iterdir()) if file.name in names or is_archive(file))
    return [file for file in ours if file.is_file() and file.resolve() not in new]


def clear_leftovers(leftovers: list[Path], inputs: Iterable[object]) -> None:
    """Remove tables that would pass for this run's. Name the rest, which hold the user's work."""
    read = {
        Path(one).expanduser().resolve() for one in inputs if isinstance(one, str | os.PathLike)
    }
    for file in leftovers:
        if file.name in OPTIONAL and file.resolve() not in read:
            file.unlink()
            print(f"Removed {file}, which was from an earlier run.", file=sys.stderr)
        elif file.resolve() not in read:
            print(f"{file} is from an earlier run, and was left as it is.", file=sys.stderr)
