"""From raw reviews to a table of comparisons."""

from compare_ppl.reviews.detector import Detector, train_detector
from compare_ppl.reviews.extraction import Extraction, extract

__all__ = ["Detector", "Extraction", "extract", "train_detector"]
