"""A fit in a file, format 3.

The file is one dict, whose keys are all written out in `_contents`. The evidence, terms, readers
and extras in it are `Record`s, each with a kind and a version of its own.
"""

from typing import Any

from compare_ppl.errors import InputError
from compare_ppl.files.records import decode, encode
from compare_ppl.files.storage import FilePath, load_archive, save_archive
from compare_ppl.inference.posterior import Posterior
from compare_ppl.modelling.corpus import Corpus
from compare_ppl.modelling.distributions import for_saving
from compare_ppl.modelling.priors import Priors
from compare_ppl.ranking.fitted import Fit
from compare_ppl.ranking.migration import migrated

KIND, VERSION = "ranking", 3

_AS_THEY_ARE = (
    *("evidence", "row_of", "engine", "preset", "telling", "extras", "own_model", "in_log_odds"),
    *("from_release", "warnings", "replaced"),
)


def _contents(fit: Fit) -> dict[str, Any]:
    (corpus, priors), whole = for_saving((fit.corpus, vars(fit.priors)))
    return {name: getattr(fit, name) for name in _AS_THEY_ARE} | {
        "priors": {name: value for name, value in priors.items() if value is not None},
        "model_is_lost": fit.model_is_lost or fit.model is not None or not whole,
        "posterior": vars(fit.posterior),
        "scores": corpus.scores,
        "terms": list(corpus.terms),
    }


def _fit(saved: dict[str, Any]) -> Fit:
    return Fit(
        corpus=Corpus(saved.pop("scores"), tuple(saved.pop("terms"))),
        priors=Priors(**saved.pop("priors")),
        posterior=Posterior(**saved.pop("posterior")),
        **saved,
    )


def save(fit: Fit, path: FilePath) -> None:
    arrays: dict[str, Any] = {}
    save_archive(path, KIND, VERSION, encode(_contents(fit), arrays), arrays)


def load(path: FilePath) -> Fit:
    version, meta, arrays = load_archive(path, KIND, VERSION)
    try:
        return _fit(decode(meta, arrays) if version == VERSION else migrated(version, meta, arrays))
    except InputError:
        raise
    except (AttributeError, KeyError, TypeError, ValueError) as error:
        raise InputError(
            f"{path} is damaged: parts of the ranking are missing. Fit it anew."
        ) from error
