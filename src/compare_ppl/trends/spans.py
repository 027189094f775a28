"""The warning for products that were reviewed at different times."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

_FEWEST_REVIEWS = 10
_SHORTEST_DISTANCE = np.timedelta64(60, "D")
_APART = 0.8  # how often one product's review must be the older, or the newer, of a pair


def span_warning(dates: np.ndarray, product: np.ndarray, entities: Sequence[str]) -> str | None:
    """Say so if some product's reviews are mostly older or newer than the others'."""
    count = np.bincount(product)
    kept = count[product] >= _FEWEST_REVIEWS
    dates, product = dates[kept], product[kept]
    listed = np.flatnonzero(count >= _FEWEST_REVIEWS)
    if len(listed) < 2:
        return None
    # The share of the other products' reviews that each review follows, with products alike.
    day = np.unique(dates, return_inverse=True)[1]
    mass = np.bincount(day, 1 / count[product])
    follows = np.bincount(product, (mass.cumsum() - mass / 2)[day])[listed] / count[listed]
    later = (follows - 0.5) / (len(listed) - 1)
    chance = 3 * np.sqrt(1 / (12 * count[listed]))
    apart = np.abs(later - 0.5) > np.maximum(_APART - 0.5, chance)
    if not apart.any():
        return None
    oldest, newest = listed[later.argmin()], listed[later.argmax()]
    old, new = (np.sort(dates[product == one]) for one in (oldest, newest))
    if new[len(new) // 2] - old[len(old) // 2] < _SHORTEST_DISTANCE:
        return None

    def span(days: np.ndarray) -> str:
        ends = pd.DatetimeIndex(days[[len(days) // 10, -1 - len(days) // 10]])
        return " to ".join(dict.fromkeys(f"{day.month_name()} {day.year}" for day in ends))

    return (
        f"The products' reviews cover very different spans: most of {entities[oldest]}'s are from "
        f"{span(old)}, and most of {entities[newest]}'s from {span(new)}. The ranking therefore "
        "compares different times. See the trends, or choose common dates with --since and --until."
    )
