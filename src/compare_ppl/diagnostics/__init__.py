"""Checks of a fitted ranking. Importing them loads neither ArviZ nor Matplotlib."""

from compare_ppl.diagnostics.verdict import Verdict, verdict

__all__ = ["Verdict", "verdict"]
