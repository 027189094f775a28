"""The error and the warnings that the package raises on purpose."""

import os
import warnings

PACKAGE = os.path.dirname(__file__) + os.sep


class InputError(ValueError):
    """A mistake in a file, a table or an option. The message names the cause and the way out."""


class DataWarning(UserWarning):
    """The input was usable, but some of it was left out or looks wrong."""


class FitWarning(UserWarning):
    """A fit finished, but its answer should not be trusted as it stands."""


def warn(message: str, category: type[Warning] = DataWarning) -> None:
    """Warn at the line that called the package, however deep in it the cause is found."""
    warnings.warn(message, category, skip_file_prefixes=(PACKAGE,))
