"""Rankings saved in format 1, as the contents of format 2."""

from typing import Any

import numpy as np

from compare_ppl.files.records import BUILDERS, decode

_PLAIN = ("fit", "problem", "comparisons", "priors", "corpus", "posterior", "latents", "reviews")
_OF_READER = ("direction", "aspect_words", "features")


def _record(kind: str, **state: Any) -> Any:
    return BUILDERS["record"](kind, 1, state)


def _reader(features: Any, direction: Any, topics: Any, **rest: Any) -> Any:
    return _record(
        "comparison_reader",
        features=features["codes"],
        direction=direction | {"features": direction["features"]["codes"]},
        topics=topics | {"features": topics["features"]["codes"]},
        **rest,
    )


def from_format_1(meta: dict[str, Any], arrays: dict[str, np.ndarray]) -> dict[str, Any]:
    """Format 1 mirrored the classes of its time, and held comparisons only."""
    builders = BUILDERS | dict.fromkeys(_PLAIN + _OF_READER, dict) | {"reader": _reader}
    builders["cue_model"] = lambda **state: _record("cue_model", **state)
    builders["word_model"] = lambda **state: _record("word_model", **state)
    fit = decode(meta["fit"], arrays, builders)
    problem, run = fit["problem"], fit["posterior"]
    term, priors, table = problem["corpus"], problem["priors"], problem["table"]
    scores = _record(
        "exchangeable_scores",
        entities=term.pop("entities"),
        columns=len(term.pop("score_covariance")),
        scale=priors["score_scale"],
        correlation=priors["aspect_correlation"],
    )
    return {
        "engine": fit["engine"],
        "preset": fit["preset"],
        "priors": priors,
        "model_is_lost": False,
        "own_model": False,
        "in_log_odds": False,  # its tables left the sensitivity out
        "entities": table.pop("entities"),
        "aspects": problem["aspects"],
        "draws": run.pop("draws"),
        "scores": scores,
        "terms": [_record("comparison", weight=term.pop("present"), **term)],
        "comparisons": {
            "table": table,
            "index": None,
            "known_aspect": problem["aspect"],
            "counts": None,
            "row_of": problem["row_of"],
            "responsibility": run.pop("responsibility"),
            "reader": problem["reader"],
            "telling": fit["telling"],
            "extraction": fit["reviews"],
        },
        "run": run,
        "extras": {},
    }
