"""What the benchmark scripts share: where the data is, and how results are shown."""

import os
import sys
from pathlib import Path

import pandas as pd

DATA = Path(os.environ.get("COMPARE_PPL_DATA", Path(__file__).parents[2] / "shared" / "data"))
RESULTS = Path(__file__).parent / "results"


def data_path(name):
    """The path of a public data set, such as ``comparisons/compsent.csv.gz``."""
    path = DATA / name
    if not path.exists():
        sys.exit(f"{path} is missing. Set COMPARE_PPL_DATA to the folder of public data sets.")
    return path


def read(name):
    """A public data set with every cell as text."""
    return pd.read_csv(data_path(name), dtype=str, keep_default_na=False)


def result_path(name):
    """Where a table or plot called `name` is written."""
    RESULTS.mkdir(exist_ok=True)
    return RESULTS / name


def show(name, table, digits=3):
    """Print `table` and write it to ``results/<name>.csv``."""
    print(f"\n{name}\n{table.round(digits).to_string()}", flush=True)
    table.to_csv(result_path(f"{name}.csv"))
