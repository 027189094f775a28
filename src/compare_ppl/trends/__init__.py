"""When and by whom reviews were written: the shift to like-with-like scores, trends and segments.

`design` turns reviews into the model's `EffectsTerm`, which `solver` fits before the main fit.
`timeline` and `segments` then add those effects to the fitted scores, and search for differences.
"""

from compare_ppl.trends.search import ALL_PRODUCTS
from compare_ppl.trends.segments import Segments
from compare_ppl.trends.timeline import Trends

__all__ = ["ALL_PRODUCTS", "Segments", "Trends"]
