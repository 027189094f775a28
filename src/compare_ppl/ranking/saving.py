"""A fit in a file, format 2.

The file is one dict, whose keys are all written out in `_contents`. Terms, readers and extras in
it are `Record`s, each with a kind and a version of its own, so a new one needs no new format.
"""

from dataclasses import asdict
from typing import Any

from compare_ppl.errors import InputError
from compare_ppl.files.records import decode, encode
from compare_ppl.files.storage import FilePath, load_archive, save_archive
from compare_ppl.inference.posterior import Posterior
from compare_ppl.modelling.corpus import Corpus
from compare_ppl.modelling.distributions import for_saving
from compare_ppl.modelling.priors import Priors
from compare_ppl.ranking.fitted import Fit
from compare_ppl.ranking.format_1 import from_format_1
from compare_ppl.ranking.inputs import ReviewNotes
from compare_ppl.ranking.problem import Problem
from compare_ppl.readers.comparisons.table import Comparisons

KIND, VERSION = "ranking", 2

_OF_TABLE = (
    *("frame", "roles", "status", "rows", "first", "second", "swapped", "outcome"),
    *("aspect_names", "aspect", "owner", "spans", "share"),
)
_OF_RUN = ("objective", "converged", "stride", "sample_stats")


def _contents(fit: Fit) -> dict[str, Any]:
    problem = fit.problem
    (corpus, priors), whole = for_saving((problem.corpus, vars(problem.priors)))
    return {
        "engine": fit.engine,
        "preset": fit.preset,
        "priors": {name: value for name, value in priors.items() if value is not None},
        "model_is_lost": fit.model_is_lost or fit.model is not None or not whole,
        "own_model": fit.own_model,
        "in_log_odds": fit.in_log_odds,
        "entities": problem.table.entities,
        "aspects": problem.aspects,
        "draws": fit.posterior.draws,
        "run": {name: getattr(fit.posterior, name) for name in _OF_RUN},
        "scores": corpus.scores,
        "terms": list(corpus.terms),
        "comparisons": {
            "table": {name: getattr(problem.table, name) for name in _OF_TABLE},
            "index": problem.index,
            "known_aspect": problem.aspect,
            "counts": problem.counts,
            "row_of": problem.row_of,
            "responsibility": fit.posterior.responsibility,
            "reader": problem.reader,
            "telling": fit.telling,
            "extraction": fit.extraction and asdict(fit.extraction),
        },
        "reviews": problem.reviews,
        "extras": fit.extras,
    }


def _fit(saved: dict[str, Any]) -> Fit:
    rows = saved["comparisons"]
    problem = Problem(
        table=Comparisons(entities=saved["entities"], **rows["table"]),
        aspects=saved["aspects"],
        aspect=rows["known_aspect"],
        priors=Priors(**saved["priors"]),
        corpus=Corpus(saved["scores"], tuple(saved["terms"])),
        row_of=rows["row_of"],
        reader=rows["reader"],
        counts=rows["counts"],
        index=rows["index"],
        reviews=saved.get("reviews"),
    )
    return Fit(
        problem=problem,
        posterior=Posterior(saved["draws"], responsibility=rows["responsibility"], **saved["run"]),
        engine=saved["engine"],
        preset=saved["preset"],
        telling=rows["telling"],
        extraction=rows["extraction"] and ReviewNotes(**rows["extraction"]),
        extras=saved["extras"],
        own_model=saved["own_model"],
        model_is_lost=saved["model_is_lost"],
        in_log_odds=saved["in_log_odds"],
    )


def save(fit: Fit, path: FilePath) -> None:
    arrays: dict[str, Any] = {}
    save_archive(path, KIND, VERSION, encode(_contents(fit), arrays), arrays)


def load(path: FilePath) -> Fit:
    version, meta, arrays = load_archive(path, KIND, VERSION)
    try:
        return _fit(from_format_1(meta, arrays) if version == 1 else decode(meta, arrays))
    except InputError:
        raise
    except (AttributeError, KeyError, TypeError, ValueError) as error:
        raise InputError(
            f"{path} is damaged: parts of the ranking are missing. Fit it anew."
        ) from error
