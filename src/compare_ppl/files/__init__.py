"""Tables as people save them, in; tables that are safe to open in a spreadsheet, out."""

from compare_ppl.files.columns import find_column, locate, require_column, with_columns
from compare_ppl.files.numbers import parse_numbers
from compare_ppl.files.reading import Source, iter_table, read_table, rereadable
from compare_ppl.files.sources import paths_of
from compare_ppl.files.writing import write_table

__all__ = [
    "Source",
    "find_column",
    "iter_table",
    "locate",
    "parse_numbers",
    "paths_of",
    "read_table",
    "require_column",
    "rereadable",
    "with_columns",
    "write_table",
]
