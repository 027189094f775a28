"""`rank` and `prepare`: a table goes in."""

import dataclasses
import warnings
from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from compare_ppl.errors import DataWarning, InputError, recorded_warnings
from compare_ppl.files import Source, rereadable, with_columns
from compare_ppl.files.storage import FilePath
from compare_ppl.files.votes import WinnerValues
from compare_ppl.inference.posterior import Effort
from compare_ppl.modelling.corpus import Corpus
from compare_ppl.ranking.convergence import warn_if_poor
from compare_ppl.ranking.corpus import corpus_of
from compare_ppl.ranking.engines import Method, run_engine
from compare_ppl.ranking.fitted import Fit
from compare_ppl.ranking.inputs import index_of, labelled
from compare_ppl.ranking.over_time import study_of, with_effects, with_shift, with_trends
from compare_ppl.ranking.pointwise import review_rows
from compare_ppl.ranking.reading import read_evidence
from compare_ppl.ranking.replays import with_own_terms
from compare_ppl.ranking.request import EncoderSpec, EvidenceSpec, Request
from compare_ppl.ranking.result import Ranking, fit_of, load
from compare_ppl.ranking.review_reading import review_frame
from compare_ppl.readers.comparisons.aspects import distinct_names
from compare_ppl.readers.comparisons.telling import NOTHING
from compare_ppl.readers.evidence import Evidence
from compare_ppl.readers.guidance import OVERALL, AspectSpec, WordSpec
from compare_ppl.summaries.news import news_of

_NOT_OF_READING = ("source", "effort", "model", "guide", "optimiser", "nuts")


class _Arrays(NamedTuple):
    corpus: Corpus
    entities: tuple[str, ...]
    aspects: tuple[str, ...]


class ModelInput(_Arrays):
    """What `compare_ppl.model` takes, with the names along its `score` site's two axes.

    It unpacks as those three.

    Attributes:
        comparisons: the input's rows that are used, indexed as `Ranking.sentences` is. The added
            column `corpus_row` is each one's row in the corpus, which votes on one pair share.
            `swapped` marks those whose `second` is mentioned first, and so is the corpus's `first`.
        reviews: for reviews, every row of the input, with its `corpus_entity`, and its
            `stars_row` and `opinions_row` in the terms of those names; -1 stands for none.
    """

    comparisons: pd.DataFrame
    reviews: pd.DataFrame | None = None


def _renamed(
    evidence: Evidence, telling: pd.DataFrame, count: int
) -> tuple[Evidence, pd.DataFrame]:
    """Name the last `count` aspects by the words that they ended up with."""
    marks = telling[telling["kind"] == "aspect"]
    names = list(evidence.aspects)
    for number in range(len(names) - count, len(names)):
        top = marks.loc[marks["aspect"] == names[number], "feature"].head(2)
        names[number] = " / ".join(top) or "unnamed"
    pooled = names[: names[0] == OVERALL]
    new = dict(zip(evidence.aspects, pooled + distinct_names(names[len(pooled) :]), strict=True))
    evidence = dataclasses.replace(evidence, aspects=list(new.values()))
    return evidence, telling.assign(aspect=telling["aspect"].map(new))


def rank(
    source: Source,
    *,
    engine: str = "svi",
    preset: str = "default",
    evidence: EvidenceSpec = None,
    aspects: AspectSpec = None,
    words: WordSpec = None,
    labels: Source | Sequence[Source] | None = None,
    audit: Source | Sequence[Source] | None = None,
    like: Ranking | FilePath | None = None,
    language: str | None = None,
    encoder: EncoderSpec = None,
    owner_bias: bool = True,
    priors: Mapping[str, Any] | None = None,
    effort: Effort | None = None,
    columns: Mapping[str, str] | None = None,
    winner_values: WinnerValues = None,
    reviews: Mapping[str, Any] | None = None,
    model: Callable[[Corpus], Any] | None = None,
    guide: Any = None,
    optimiser: Any = None,
    nuts: Mapping[str, Any] | None = None,
    seed: int | None = 0,
    progress: bool = False,
) -> Ranking:
    """Rank the products that `source` reviews, or the things that it compares.

    Args:
        source: Reviews, comparisons or votes, as a path, a list of paths, or a pandas or polars
            DataFrame.
        engine: "svi", "nuts", "cavi" or "gibbs".
        preset: "default", or "paper" for the paper's features and model exactly.
        evidence: For reviews, any of "comparisons", "opinions" and "stars". By default, all that
            they have.
        aspects: A number (1 pools them), "auto", a list of names, a mapping of names to seed
            words, or a TOML file of those. By default the `aspect` column names them, and for
            reviews they are discovered.
        words: Additions to the lexicon: a mapping or TOML file with the lists "good", "bad"
            and "neutral", and with a table of those for any aspect.
        labels: One or more tables from `Ranking.to_label`, filled in.
        audit: One or more tables from `Ranking.to_audit`, filled in. They teach the reader,
            measure its `Ranking.accuracy` and correct the shares.
        like: A ranking, or its saved file. The reviews are read with its aspects, points and
            reader, and `Ranking.news` says what is new since then.
        language: That of all the reviews, such as "fr". By default each one's is detected.
        encoder: A pretrained model's name or folder, or an `Encoder`.
        owner_bias: Correct for owners favouring their own product, where the owner is known.
        priors: Changes to the preset's hyperparameters, by the names of `Priors`: numbers, or
            NumPyro distributions to learn them from.
        effort: Steps, draws and chains.
        columns: Your names for the columns sentence, first, second, winner, aspect and count.
        winner_values: Your codes for the winner, such as "first=H,second=A,tie=D".
        reviews: Options for reviews: those of `extract`, such as `catalog` and `text_column`, and
            `pros_column`, `cons_column`, `stars_column`, `scales`, `zero_is_unrated`,
            `date_column`, `day_first`, `since`, `until`, `period`, `by_column`, `adjust`,
            `reviewer_column` and `id_column`.
            Any table takes `encoding`, and `where`, as in {"country": ["UK"]}.
        model: A NumPyro model of your own, ``model(corpus)``, with a site `score`. It usually
            calls `compare_ppl.model`. For "svi" and "nuts".
        guide: For "svi", a NumPyro guide ``guide(corpus)``, or a class such as `AutoNormal`.
        optimiser: For "svi", an optax optimiser.
        nuts: For "nuts", options of NumPyro's, such as `target_accept_prob` and `dense_mass`.
        seed: The same input and seed give the same result. None takes a new one each time.
        progress: Show progress bars on standard error.

    Raises:
        InputError: For a mistake in the input or the options.
    """
    options: dict[str, Any] = dict(locals(), like=_evidence_of(like))
    method = Method(engine, effort or Effort(), model, guide, optimiser, nuts)
    with recorded_warnings() as warned:
        request = Request(**{k: v for k, v in options.items() if k not in _NOT_OF_READING})
        fit = _fitted(read_evidence(source, request), request, method)
    return Ranking(dataclasses.replace(fit, warnings=tuple(warned)))


def _evidence_of(like: Ranking | FilePath | None) -> Evidence | None:
    """What the ranking `like` read, with the readers that read it."""
    if like is None:
        return None
    fit = fit_of(like if isinstance(like, Ranking) else load(like))
    if fit.from_release:
        raise InputError(
            "The ranking for --like was saved by an earlier version, which read reviews "
            "differently. Rank its file again with --save, and give that ranking."
        )
    if not fit.evidence.has_opinions:
        raise InputError("The ranking for --like read no opinions, so it has no reader to lend.")
    return fit.evidence


def _fitted(evidence: Evidence, request: Request, method: Method) -> Fit:
    """From the evidence to a corpus, to draws, and to all that is made of those."""
    study = study_of(evidence, request.options)
    corpus, row_of, start = corpus_of(evidence, request)
    corpus, priors = with_shift(corpus, study), request.priors
    posterior = run_engine(corpus, start, method, request.seed, request.progress, priors.levels)
    telling, reading = NOTHING, evidence.comparisons.reading
    if reading is not None and (use := reading.use) is not None:
        telling = use.telling(evidence.aspects, posterior.responsibility[row_of[use.rows]])
        if reading.discovered and (request.style == "paper" or evidence.aspects[0] == "unnamed"):
            evidence, telling = _renamed(evidence, telling, reading.discovered)
    fit = Fit(
        evidence=evidence,
        corpus=corpus,
        row_of=row_of,
        priors=priors,
        posterior=posterior,
        engine=method.engine,
        preset=request.preset,
        telling=telling,
        model=method.model,
        own_model=bool(method.model),
        extras={"news": news_of(evidence, request.like)} if request.like else {},
    )
    warn_if_poor(fit)
    return with_trends(with_own_terms(fit), study)


def prepare(
    source: Source, *, like: Ranking | FilePath | None = None, **options: Any
) -> ModelInput:
    """Read `source` as `rank` does, and stop before the fit, to run `model` with NumPyro itself.

    It takes the arguments of `rank` that bear on reading: all but `engine`, `effort`, `model`,
    `guide`, `optimiser` and `nuts`.

    With `period`, `by_column` or `adjust` among the options for `reviews`, the model has those
    effects themselves, and the scores' paths. Otherwise it has their shift, as in `rank`.
    """
    request = Request(like=_evidence_of(like), **options)
    source = rereadable(source, request.options.get("encoding"))
    read = read_evidence(source, request)
    (corpus, row_of, _), table = corpus_of(read, request), read.comparisons
    corpus = with_effects(corpus, read, request.options)
    prepared = ModelInput(corpus.for_jax(), tuple(read.entities), tuple(read.aspects))
    places = {"corpus_row": row_of, "swapped": table.swapped}
    used = with_columns(table.frame.iloc[table.rows], places).set_axis(table.rows)
    prepared.comparisons = labelled(used, table.index)
    if read.reviews:
        places, positions = {"corpus_entity": read.reviews.product}, np.arange(len(read.reviews))
        for name, rows in review_rows(read.reviews, corpus).items():
            places[f"{name}_row"] = pd.Index(rows).get_indexer(positions)
        with warnings.catch_warnings(action="ignore", category=DataWarning):  # given already
            given = review_frame(source, request.options).iloc[read.reviews.positions]
        listed = with_columns(given, places).set_axis(positions)
        prepared.reviews = labelled(listed, index_of(source, len(listed), read.reviews.positions))
    return prepared
