"""Reading and writing Parquet, with the optional pyarrow."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import pandas as pd

from compare_ppl.errors import InputError
from compare_ppl.files.cells import Row, Table, as_text, column_as_text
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


def read_parquet(file: InputFile) -> Table:
    """The table in a Parquet file, with its rows numbered from 1."""
    arrow = _pyarrow()

    @contextmanager
    def opened() -> Iterator[Any]:
        with file.binary() as stream:
            try:
                yield arrow.parquet.ParquetFile(stream)
            except (arrow.ArrowException, OSError) as error:
                raise InputError(
                    f"{file.name} is a Parquet file that is cut short or damaged. Copy it again."
                ) from error

    def texts(column: Any) -> list[str]:
        if arrow.types.is_floating(column.type):
            return column_as_text(column.to_pandas())
        return list(map(as_text, column.to_pylist()))

    def rows() -> Iterator[Row]:
        with opened() as table:
            for batch in table.iter_batches(columns=names):
                yield from zip(*map(texts, batch.columns), strict=True)

    with opened() as table:  # pandas stores a frame's unnamed row labels as columns
        names = [name for name in table.schema_arrow.names if not name.startswith("__index_level_")]
    return Table(file.name, names, enumerate(rows(), start=1))


def write_parquet(pieces: Iterator[pd.DataFrame], path: Path) -> None:
    """Write the pieces, which all have the column types of the first."""
    arrow = _pyarrow()
    first = arrow.Table.from_pandas(next(pieces), preserve_index=False)
    with arrow.parquet.ParquetWriter(path, first.schema) as writer:
        writer.write_table(first)
        for piece in pieces:
            writer.write_table(arrow.Table.from_pandas(piece, first.schema, preserve_index=False))
