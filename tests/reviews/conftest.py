from dataclasses import replace
from importlib.resources import files

import pandas as pd
import pytest

from compare_ppl.reviews import extract

KETTLES = {
    "Arden Swift": [],
    "Arden Focus": [],
    "Borealis KT-9": [],
    "Corvo Nimbus 40D": [],
    "Delmar Zephyr": ["Big Z"],
    "Elkin3": [],
    "Fenwick Ovia": [],
}


@pytest.fixture(scope="session")
def example_path():
    return str(files("compare_ppl") / "examples" / "reviews.csv")


@pytest.fixture
def example(example_path):
    return pd.read_csv(example_path, dtype=str, keep_default_na=False)


@pytest.fixture
def read():
    """Extract from some reviews of one made-up kettle, without failing if nothing is found."""

    def run(*texts, owner="Fenwick Ovia", catalog=KETTLES, **options):
        anchor = pd.DataFrame({"text": ["Faster than the Yy2."], "product": ["Xx1"]})
        reviews = pd.concat([pd.DataFrame({"text": texts, "product": owner}), anchor])
        found = extract(reviews, catalog={**catalog, "Yy2": []}, **options)
        return replace(found, comparisons=found.comparisons[:-1])

    return run


@pytest.fixture
def pairs(read):
    """The (first, second) of each comparison found."""

    def run(*texts, **options):
        table = read(*texts, **options).comparisons
        return list(zip(table["first"], table["second"], strict=True))

    return run
