"""Reading pandas and polars frames."""

from collections.abc import Iterator
from typing import Any

import pandas as pd

from compare_ppl.files.cells import Piece, as_text, column_as_text
from compare_ppl.files.columns import files_of


def read_pandas(frame: pd.DataFrame, rows: int) -> Iterator[Piece]:
    """Yield the rows under their own labels if those are distinct integers, else counted from 0."""
    names = [as_text(name) for name in frame.columns]
    are_distinct = frame.index.is_unique or files_of(frame) is not None  # within each file
    if frame.index.dtype.kind not in "iu" or not are_distinct:
        frame = frame.reset_index(drop=True)
    for start in range(0, max(len(frame), 1), rows):
        part = frame.iloc[start : start + rows]
        columns = [column_as_text(column) for _, column in part.items()]
        yield Piece(names, columns, part.index.tolist())


def read_polars(frame: Any, rows: int) -> Iterator[Piece]:
    """Yield the rows, counted from 0. Neither polars nor pyarrow is imported for this."""
    for start in range(0, max(len(frame), 1), rows):
        part = frame.slice(start, rows)
        columns = [
            [as_text(value) for value in (c.to_numpy() if c.dtype.is_float() else c.to_list())]
            for c in part.get_columns()
        ]
        yield Piece(part.columns, columns, range(start, start + len(part)))
