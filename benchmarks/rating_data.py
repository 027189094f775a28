"""The public rating sets, and the splits that every rating benchmark uses."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from common import read
from scipy import sparse

ASPECTS = {
    "we8there": "food service value atmosphere overall",
    "tripadvisor": "overall value rooms cleanliness service",
    "skytrax_lounge": "comfort cleanliness bar_beverages catering washrooms wifi_connectivity "
    "staff_service",
    "opentable": "food service ambiance noise overall",
    "british_airways": "seat_comfort cabin_staff food_beverages entertainment ground_service "
    "value wifi overall",
}
PARTS = 9
TEST_PARTS = (0, 1, 2)  # the raters were designed on the other six parts alone


@dataclass(frozen=True)
class RatingSet:
    """Reviews in shuffled order, as texts or as phrase counts, and their stars (NaN: not rated)."""

    name: str
    reviews: np.ndarray | sparse.csr_array
    stars: pd.DataFrame

    @property
    def part(self):
        return np.arange(len(self.stars)) % PARTS

    def split(self, test_part):
        """Rows for training, development and test: 7 to 1 to 1, as on the slides."""
        test = self.part == test_part
        development = self.part == PARTS - 1 - test_part
        return tuple(np.flatnonzero(rows) for rows in (~test & ~development, development, test))


def load(name):
    if name == "we8there":
        table, counts = (
            read("ratings/we8there_ratings.csv.gz"),
            read("ratings/we8there_counts.csv.gz"),
        )
        row = pd.Index(table["review"]).get_indexer(counts["review"]).astype(np.int32)
        column, phrases = pd.factorize(counts["phrase"])
        reviews = sparse.csr_array(
            (counts["count"].astype(np.float32), (row, column.astype(np.int32))),
            shape=(len(table), len(phrases)),
        )
    else:
        table = read(f"ratings/{name}.csv.gz")
        reviews = table["text"].to_numpy(object)
    stars = table[ASPECTS[name].split()].replace("", np.nan).astype(float)
    order = np.random.default_rng(0).permutation(np.flatnonzero(stars.notna().any(axis=1)))
    return RatingSet(name, reviews[order], stars.iloc[order].reset_index(drop=True))
