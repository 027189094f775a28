from importlib import resources

import pandas as pd
import pytest

import compare_ppl as cp


@pytest.fixture(scope="session")
def examples():
    return resources.files("compare_ppl") / "examples"


@pytest.fixture(scope="session")
def coffee(examples):
    return cp.rank(examples / "comparisons.csv")


@pytest.fixture
def table():
    """Build comparisons from (first, wording, second[, winner[, aspect]]) rows."""

    def build(*rows):
        records = [(f"{a} {says} {b}", a, b, *[*rest, "", ""][:2]) for a, says, b, *rest in rows]
        return pd.DataFrame(records, columns=["sentence", "first", "second", "winner", "aspect"])

    return build
