"""Read the sentences that a detector learns from, or is asked about."""

import numpy as np
import pandas as pd

from compare_ppl.errors import InputError, warn
from compare_ppl.files import Source, find_column, locate, read_table, require_column
from compare_ppl.files.columns import check_text_length

_YES, _NO = ("1", "1.0", "1,0", "yes", "y", "true"), ("0", "0.0", "0,0", "no", "n", "false")
_FEWEST_OF_EACH = 5


def read_sentences(source: Source) -> tuple[pd.DataFrame, list[str], list[tuple[str, str]]]:
    """The table, its sentences, and the text of their two sides: blank where it has none."""
    frame = read_table(source, expect=("sentence", "comparative", "winner", "first", "second"))
    column = require_column(frame, "sentence")
    check_text_length(frame, column)
    sides = []
    for side in ("first", "second"):
        found = find_column(frame, f"{side}_mention") or find_column(frame, side)
        sides.append(frame[found].tolist() if found else [""] * len(frame))
    return frame, frame[column].tolist(), list(zip(*sides, strict=True))


def read_labels(source: Source) -> tuple[list[str], list[tuple[str, str]], np.ndarray]:
    """The labelled sentences, their sides, and whether each is a comparison."""
    frame, sentences, mentions = read_sentences(source)
    name = frame.attrs["source"]
    if not (column := find_column(frame, "comparative") or find_column(frame, "winner")):
        raise InputError(
            f"{name} has no labels. Add a column 'comparative' of yes and no, or a column 'winner' "
            "that says 'none' where a sentence is no comparison."
        )
    labels = _labels(frame, column)
    rows = [at for at, text in enumerate(sentences) if text.strip() and labels[at] is not None]
    if len(rows) < len(frame):
        warn(
            f"{name}: {len(frame) - len(rows):,} of {len(frame):,} rows lack a sentence or a "
            "label, and do not train the detector."
        )
    is_comparison = np.array([labels[at] for at in rows], bool)
    yes, no = (len({sentences[at] for at in rows if labels[at] == kind}) for kind in (True, False))
    if min(yes, no) < _FEWEST_OF_EACH:
        raise InputError(
            f"{name} has {yes:,} sentences that compare and {no:,} that do not. The detector needs "
            f"at least {_FEWEST_OF_EACH} of each. `compare-ppl extract --keep-left-out` writes "
            "both kinds for you to correct."
        )
    return [sentences[at] for at in rows], [mentions[at] for at in rows], is_comparison


def _labels(frame: pd.DataFrame, column: str) -> list[bool | None]:
    """Whether each row compares. A blank winner is a comparison, as it is for `rank`."""
    cells = frame[column].str.strip().str.casefold()
    meanings = {"": None, **dict.fromkeys(_YES, True), **dict.fromkeys(_NO, False)}
    advice = "label. Write yes or no (or 1 or 0)"
    if column == find_column(frame, "winner"):
        meanings = {"none": False, **dict.fromkeys(["", "first", "second", "tie"], True)}
        advice = "winner. Write first, second, tie, none or one of the two names"
        for side in filter(None, (find_column(frame, "first"), find_column(frame, "second"))):
            cells = cells.mask(cells == frame[side].str.strip().str.casefold(), "first")
    for row in np.flatnonzero(~cells.isin(meanings)).tolist():
        place, value = locate(frame, row, column), frame[column].iloc[row]
        raise InputError(f"{place}: {value!r} is not a {advice}, or leave it blank.")
    return [meanings[cell] for cell in cells]
