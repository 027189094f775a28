"""Writing a table, in the format that its file's suffix names."""

import gzip
import os
from collections.abc import Iterable, Iterator, Sequence
from contextlib import nullcontext
from pathlib import Path

import numpy as np
import pandas as pd

from compare_ppl.files.cells import column_as_text
from compare_ppl.files.formulas import guard
from compare_ppl.files.parquet import write_parquet
from compare_ppl.files.storage import atomic_file
from compare_ppl.files.workbooks import write_workbook

_ROWS_AT_A_TIME = 20_000
_NEED_QUOTES = ',"\n\r;\t'  # also separators that are not ours, since a spreadsheet may use any


def write_table(table: pd.DataFrame | Iterable[pd.DataFrame], path: str | os.PathLike[str]) -> None:
    """Write a frame, or pieces with the same columns, without the index: whole or not at all.

    The suffixes .tsv, .jsonl, .xlsx and .parquet choose those formats, and any other gives CSV.
    A further .gz compresses the text formats.
    """
    name = Path(path).name.lower()
    pieces = _in_pieces([table] if isinstance(table, pd.DataFrame) else table)
    suffix = Path(name.removesuffix(".gz")).suffix
    with atomic_file(path) as temporary:
        if name.endswith(".parquet"):
            write_parquet(pieces, temporary)
        elif name.endswith(".xlsx"):
            write_workbook(pd.concat(pieces), temporary)
        elif suffix in (".jsonl", ".ndjson"):
            _write_text(map(_json_lines, pieces), temporary)
        else:
            _write_text(_delimited(pieces, "\t" if suffix == ".tsv" else ","), temporary)


def _in_pieces(frames: Iterable[pd.DataFrame]) -> Iterator[pd.DataFrame]:
    for frame in frames:
        for start in range(0, max(len(frame), 1), _ROWS_AT_A_TIME):
            yield frame.iloc[start : start + _ROWS_AT_A_TIME]


def _write_text(blocks: Iterable[str], path: Path) -> None:
    compress = path.suffix.lower() == ".gz"
    with (
        path.open("wb") as raw,
        # With no name and no time in its header, equal content gives equal bytes.
        gzip.GzipFile("", "wb", 3, raw, mtime=0) if compress else nullcontext(raw) as stream,
    ):
        for block in blocks:
            stream.write(block.encode(errors="replace"))


def _json_lines(piece: pd.DataFrame) -> str:
    for name in piece.select_dtypes("float32"):  # widening by way of text adds no digits
        piece[name] = piece[name].to_numpy().astype(str).astype(float)
    options = {"force_ascii": False, "double_precision": 15, "date_format": "iso"}
    return piece.to_json(orient="records", lines=True, **options).lstrip()


def _delimited(pieces: Iterable[pd.DataFrame], separator: str) -> Iterator[str]:
    for count, piece in enumerate(pieces):
        if count == 0:
            yield separator.join(_quoted(guard([str(name) for name in piece.columns]))) + "\n"
        columns = [_cells(column) for _, column in piece.items()]
        if len(columns) == 1:  # a bare blank would be an empty line, which readers skip
            columns = [[cell or '""' for cell in columns[0]]]
        if len(piece):
            yield "\n".join(map(separator.join, zip(*columns, strict=True))) + "\n"


def _cells(column: pd.Series) -> Sequence[str]:
    """A column as it is written. Each different value is spelled out once."""
    if column.dtype == object:  # in which 1, 1.0 and True would count as one value
        return _quoted(guard(column_as_text(column)))
    code, values = pd.factorize(column, use_na_sentinel=False)
    return np.array(_quoted(guard(column_as_text(pd.Series(values)))), object)[code].tolist()


def _quoted(cells: Sequence[str]) -> Sequence[str]:
    """Quote a column at a time, which is several times faster than the csv module's writer."""
    together = "".join(cells)
    rows = {
        n for sign in _NEED_QUOTES if sign in together for n, c in enumerate(cells) if sign in c
    }
    quoted = list(cells)
    for row in rows:
        quoted[row] = '"' + cells[row].replace('"', '""') + '"'
    return quoted
