"""From raw reviews to a table of comparisons."""

from compare_ppl.readers.extraction.detector import Detector, train_detector
from compare_ppl.readers.extraction.extraction import Extraction, extract

__all__ = ["Detector", "Extraction", "extract", "train_detector"]
