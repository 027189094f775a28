"""Reading and writing Parquet, with the optional pyarrow."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import pandas as pd

from compare_ppl.errors import InputError
from compare_ppl.files.cells import Piece, as_text, column_as_text
from compare_ppl.files.opening import InputFile


def _pyarrow() -> Any:
    try:
        import pyarrow
        import pyarrow.parquet
    except ImportError:
        raise InputError(
            "Parquet files need the 'parquet' extra. Run `pip install pyarrow`, or use CSV."
        ) from None
    return pyarrow


def read_parquet(file: InputFile, rows: int) -> Iterator[Piece]:
    """Yield the rows of a Parquet file, numbered from 1."""
    arrow = _pyarrow()

    def texts(column: Any) -> list[str]:
        if arrow.types.is_floating(column.type):
            return column_as_text(column.to_pandas())
        return [as_text(value) for value in column.to_pylist()]

    with file.binary() as stream:
        try:
            table = arrow.parquet.ParquetFile(stream)
            # pandas stores a frame's unnamed row labels as columns.
            names = [n for n in table.schema_arrow.names if not n.startswith("__index_level_")]
            yield Piece(names, [[] for _ in names], [])
            first = 1
            for batch in table.iter_batches(batch_size=rows, columns=names):
                columns = [texts(column) for column in batch.columns]
                yield Piece(names, columns, range(first, first + len(batch)))
                first += len(batch)
        except (arrow.ArrowException, OSError) as error:
            raise InputError(
                f"{file.name} is a Parquet file that is cut short or damaged. Copy it again."
            ) from error


def write_parquet(pieces: Iterator[pd.DataFrame], path: Path) -> None:
    """Write the pieces, which all have the column types of the first."""
    arrow = _pyarrow()
    first = arrow.Table.from_pandas(next(pieces), preserve_index=False)
    with arrow.parquet.ParquetWriter(path, first.schema) as writer:
        writer.write_table(first)
        for piece in pieces:
            writer.write_table(arrow.Table.from_pandas(piece, first.schema, preserve_index=False))
