"""Read reviews; say which product is better at what, and how sure that is.

The names below are the public API. They load on first use, so that the command line can answer
``--help`` without importing JAX.
"""

import importlib
from typing import TYPE_CHECKING, Any

from compare_ppl.errors import DataWarning, FitWarning, InputError

if TYPE_CHECKING:
    from compare_ppl.diagnostics import Diagnosis, diagnose
    from compare_ppl.evaluation import Evaluation, evaluate
    from compare_ppl.inference.posterior import Effort
    from compare_ppl.modelling.model import model, summed_model
    from compare_ppl.ranking.api import prepare, rank
    from compare_ppl.ranking.result import Ranking, load
    from compare_ppl.ranking.simulation import simulate
    from compare_ppl.rating import (
        GoodGriefRater,
        MajorityRater,
        OrdinalRater,
        PRankRater,
        load_rater,
    )
    from compare_ppl.readers.audit.language_model import label
    from compare_ppl.readers.encoder import Encoder
    from compare_ppl.reviews import extract, train_detector

__version__ = "0.1.0"
__all__ = [
    "DataWarning",
    "Diagnosis",
    "Effort",
    "Encoder",
    "Evaluation",
    "FitWarning",
    "GoodGriefRater",
    "InputError",
    "MajorityRater",
    "OrdinalRater",
    "PRankRater",
    "Ranking",
    "diagnose",
    "evaluate",
    "extract",
    "label",
    "load",
    "load_rater",
    "model",
    "prepare",
    "rank",
    "simulate",
    "summed_model",
    "train_detector",
]

_HOMES = {
    "modelling.model": ["model", "summed_model"],
    "inference.posterior": ["Effort"],
    "diagnostics": ["Diagnosis", "diagnose"],
    "evaluation": ["Evaluation", "evaluate"],
    "ranking.api": ["prepare", "rank"],
    "ranking.result": ["Ranking", "load"],
    "ranking.simulation": ["simulate"],
    "rating": ["GoodGriefRater", "MajorityRater", "OrdinalRater", "PRankRater", "load_rater"],
    "reviews": ["extract", "train_detector"],
    "readers.audit.language_model": ["label"],
    "readers.encoder": ["Encoder"],
}


def __getattr__(name: str) -> Any:
    for module, names in _HOMES.items():
        if name in names:
            return getattr(importlib.import_module(f"{__name__}.{module}"), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


def __dir__() -> list[str]:
    return __all__
