"""Rankings saved in formats 1 and 2, as the contents of today's format."""

from dataclasses import replace
from typing import Any

import numpy as np

from compare_ppl.files.records import BUILDERS, decode
from compare_ppl.readers.comparisons.aspects import terms_of
from compare_ppl.readers.comparisons.table import Comparisons, SearchNotes
from compare_ppl.readers.evidence import FIRST_ASPECT, Evidence, Reviews, no_opinions
from compare_ppl.readers.opinions.saving import restore_reader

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


def _from_format_1(meta: dict[str, Any], arrays: dict[str, np.ndarray]) -> dict[str, Any]:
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


def _record_of_format_2(kind: str, version: int, state: dict[str, Any]) -> Any:
    return state if kind == "reviews" else BUILDERS["record"](kind, version, state)


def _evidence(saved: dict[str, Any]) -> Evidence:
    rows, aspects = saved["comparisons"], saved["aspects"]
    table = Comparisons(
        **rows["table"] | {"aspect_names": aspects, "aspect": rows["known_aspect"]},
        entities=saved["entities"],
        counts=rows["counts"],
        index=rows["index"],
        search=rows["extraction"] and SearchNotes(**rows["extraction"]),
    )
    if (old := saved.get("reviews")) is None:
        return Evidence.of_comparisons(table, rows["reader"])
    kept = ("frame", "product", "status", "stars", "channels", "files", "text_columns", "dates")
    reviews = Reviews(
        **{name: old[name] for name in (*kept, "by_column", "segments")},
        precision=(~np.isnan(old["channels"][:, FIRST_ASPECT:])).astype(np.float32),
        weight=np.ones(len(old["product"]), np.float32),
        rated_aspects=tuple(old["rated_aspects"]),
        doubts=tuple(old["doubts"]),
    )
    opinions = old["opinions"] or vars(no_opinions(len(reviews), len(aspects) - 1))
    opinion_reader, reader = old["reader"] and restore_reader(*old["reader"]), rows["reader"]
    if opinion_reader and reader:
        reader = replace(reader, topics=replace(reader.topics, terms=terms_of(opinion_reader)))
    state = {
        "aspects": aspects,
        "reviews": reviews,
        "opinions": opinions | {"point": np.full(len(opinions["review"]), -1, np.int16)},
        "comparisons": table,
        "has_opinions": old["opinions"] is not None,
        "opinion_reader": opinion_reader,
        "comparison_reader": reader,
    }
    return Evidence.from_state(state, 1)


def migrated(version: int, meta: dict[str, Any], arrays: dict[str, np.ndarray]) -> dict[str, Any]:
    """The contents of a file of an earlier `version`. Format 2 kept reviews beside comparisons."""
    if version == 1:
        saved = _from_format_1(meta, arrays)
    else:
        saved = decode(meta, arrays, BUILDERS | {"record": _record_of_format_2})
    rows = saved["comparisons"]
    kept = ("engine", "preset", "priors", "scores", "terms", "extras", "own_model", "in_log_odds")
    return {name: saved[name] for name in kept} | {
        # The model of reviews has changed since, so theirs cannot be run again.
        "model_is_lost": saved["model_is_lost"] or saved.get("reviews") is not None,
        "from_release": True,
        "evidence": _evidence(saved),
        "row_of": rows["row_of"],
        "telling": rows["telling"],
        "posterior": saved["run"]
        | {"draws": saved["draws"], "responsibility": rows["responsibility"]},
    }
