"""From raw reviews to a table of comparisons."""

from compare_ppl.reviews.extraction import Extraction, extract

__all__ = ["Extraction", "extract"]
