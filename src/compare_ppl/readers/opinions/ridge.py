"""Moved to `compare_ppl.regression`."""

from compare_ppl.regression import ridge

__all__ = ["ridge"]
