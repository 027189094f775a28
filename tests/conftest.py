import os
from pathlib import Path

import pytest

DATA = Path(os.environ.get("COMPARE_PPL_DATA", Path(__file__).parents[2] / "shared" / "data"))


@pytest.fixture(scope="session")
def shared_data():
    """The folder of public data sets. Tests that need it skip without it."""
    if not DATA.is_dir():
        pytest.skip("the public data sets are not in ../shared/data or $COMPARE_PPL_DATA")
    return DATA
