"""Read reviews; say which product is better at what, and how sure that is."""

from compare_ppl.errors import DataWarning, FitWarning, InputError

__version__ = "0.1.0"
__all__ = ["DataWarning", "FitWarning", "InputError"]
