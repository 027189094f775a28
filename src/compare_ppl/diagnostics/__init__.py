"""Checks of a fitted ranking. Importing them loads neither ArviZ nor Matplotlib."""

from compare_ppl.diagnostics.diagnosis import Diagnosis, diagnose
from compare_ppl.diagnostics.verdict import Verdict, verdict

__all__ = ["Diagnosis", "Verdict", "diagnose", "verdict"]
