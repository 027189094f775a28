"""`rank` and `prepare`: a table goes in."""

import dataclasses
import os
import sys
from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from compare_ppl.errors import InputError
from compare_ppl.files import Source, with_columns
from compare_ppl.files.votes import WinnerValues
from compare_ppl.inference.posterior import Effort
from compare_ppl.modelling.corpus import Corpus
from compare_ppl.ranking.convergence import warn_if_poor
from compare_ppl.ranking.engines import CONJUGATE_ENGINES, ENGINES, Method, run_engine
from compare_ppl.ranking.fitted import Fit
from compare_ppl.ranking.inputs import (
    ReviewNotes,
    index_of,
    labelled,
    read_input,
    usable_rows,
    with_labels,
)
from compare_ppl.ranking.presets import check_choice, choose_priors, choose_seed
from compare_ppl.ranking.problem import Leftovers, Problem, build_problem, written_out
from compare_ppl.ranking.reading import Style
from compare_ppl.ranking.result import Ranking
from compare_ppl.ranking.telling import NOTHING, telling_features
from compare_ppl.readers.comparisons.aspects import distinct_names
from compare_ppl.readers.comparisons.table import report_unused
from compare_ppl.readers.encoder import Encoder
from compare_ppl.readers.guidance import AspectSpec, WordSpec, read_guidance

type EncoderSpec = Encoder | str | os.PathLike[str] | None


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
    """

    comparisons: pd.DataFrame


def build(
    source: Source,
    *,
    engine: str = "svi",
    preset: str = "default",
    aspects: AspectSpec = None,
    words: WordSpec = None,
    labels: Source | Sequence[Source] | None = None,
    encoder: EncoderSpec = None,
    owner_bias: bool = True,
    priors: Mapping[str, Any] | None = None,
    columns: Mapping[str, str] | None = None,
    winner_values: WinnerValues = None,
    reviews: Mapping[str, Any] | None = None,
    seed: int = 0,
    progress: bool = False,
) -> tuple[Problem, Leftovers, ReviewNotes | None]:
    """Check the options of `rank`, then read `source` up to the point of fitting."""
    check_choice("engine", engine, ENGINES)
    chosen = choose_priors(preset, engine, priors or {})
    style: Style = "conjugate" if engine in CONJUGATE_ENGINES else "cues"
    if preset == "paper":
        style = "paper"
    if encoder is not None and style != "cues":
        raise InputError("An encoder needs the default preset, and the svi or nuts engine.")
    guidance = read_guidance(aspects, words)
    if style == "paper" and (guidance.words or any(guidance.aspect_words.values())):
        raise InputError(
            "The paper's model has no lexicon to add words to. Use the default preset."
        )
    if isinstance(encoder, str | os.PathLike):
        encoder = Encoder(encoder)

    pairs, notes = read_input(source, columns or {}, winner_values, reviews or {}, progress)
    if progress:
        for note in pairs.notes:
            print(note, file=sys.stderr)
    sheets = labels if isinstance(labels, list | tuple) else [] if labels is None else [labels]
    frame, roles = with_labels(pairs.frame, pairs.roles, sheets)
    table = usable_rows(pairs._replace(frame=frame, roles=roles), earliest=style == "paper")
    report_unused(table, need_one=True)
    if aspects is None and "first_mention" in roles:
        guidance = dataclasses.replace(guidance, count="auto")
    if style == "paper" or not owner_bias:
        table = dataclasses.replace(table, owner=np.zeros_like(table.owner))
    problem, work = build_problem(
        table,
        guidance,
        style=style,
        priors=chosen,
        encoder=encoder,
        seed=seed,
        progress=progress,
        counts=None if pairs.counts is None else pairs.counts[table.rows],
    )
    if style != "cues":
        problem, work = written_out(problem, work)
    index = None if notes else index_of(source, len(frame))
    return dataclasses.replace(problem, index=index), work, notes


def _renamed(problem: Problem, telling: pd.DataFrame, count: int) -> tuple[Problem, pd.DataFrame]:
    """Name the last `count` aspects by the words that they ended up with."""
    marks = telling[telling["kind"] == "aspect"]
    names = list(problem.aspects)
    for number in range(len(names) - count, len(names)):
        top = marks.loc[marks["aspect"] == names[number], "feature"].head(2)
        names[number] = " / ".join(top) or "unnamed"
    new = dict(zip(problem.aspects, distinct_names(names), strict=True))
    problem = dataclasses.replace(problem, aspects=list(new.values()))
    return problem, telling.assign(aspect=telling["aspect"].map(new))


def rank(
    source: Source,
    *,
    engine: str = "svi",
    preset: str = "default",
    aspects: AspectSpec = None,
    words: WordSpec = None,
    labels: Source | Sequence[Source] | None = None,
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
    """Rank the things that `source` compares.

    Args:
        source: Reviews, comparisons or votes, as a path or a pandas or polars DataFrame.
        engine: "svi", "nuts", "cavi" or "gibbs".
        preset: "default", or "paper" for the paper's features and model exactly.
        aspects: A number (1 pools them), "auto", a list of names, a mapping of names to seed
            words, or a TOML file of those. By default the `aspect` column names them, and for
            reviews they are discovered.
        words: Additions to the lexicon: a mapping or TOML file with the lists "good", "bad"
            and "neutral", and with a table of those for any aspect.
        labels: One or more tables from `Ranking.to_label`, filled in.
        encoder: A pretrained model's name or folder, or an `Encoder`.
        owner_bias: Correct for owners favouring their own product, where the owner is known.
        priors: Changes to the preset's hyperparameters, by the names of `Priors`: numbers, or
            NumPyro distributions to learn them from.
        effort: Steps, draws and chains.
        columns: Your names for the columns sentence, first, second, winner, aspect and count.
        winner_values: Your codes for the winner, such as "first=H,second=A,tie=D".
        reviews: Options of `extract`, such as `catalog` and `text_column`.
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
    method = Method(engine, effort or Effort(), model, guide, optimiser, nuts)
    seed = choose_seed(seed)
    problem, work, notes = build(
        source,
        engine=engine,
        preset=preset,
        aspects=aspects,
        words=words,
        labels=labels,
        encoder=encoder,
        owner_bias=owner_bias,
        priors=priors,
        columns=columns,
        winner_values=winner_values,
        reviews=reviews,
        seed=seed,
        progress=progress,
    )
    posterior = run_engine(
        problem.corpus, work.reading, method, seed, progress, problem.priors.levels
    )
    telling = NOTHING
    if work.passages is not None:
        telling = telling_features(
            problem, work.passages, posterior.responsibility, negation=preset != "paper"
        )
    if preset == "paper" and work.discovered:
        problem, telling = _renamed(problem, telling, work.discovered)
    fit = Fit(
        problem, posterior, engine, preset, telling, notes, model=model, own_model=bool(model)
    )
    warn_if_poor(fit)
    return Ranking(fit)


def prepare(
    source: Source,
    *,
    preset: str = "default",
    aspects: AspectSpec = None,
    words: WordSpec = None,
    labels: Source | Sequence[Source] | None = None,
    encoder: EncoderSpec = None,
    owner_bias: bool = True,
    priors: Mapping[str, Any] | None = None,
    columns: Mapping[str, str] | None = None,
    winner_values: WinnerValues = None,
    reviews: Mapping[str, Any] | None = None,
    seed: int | None = 0,
    progress: bool = False,
) -> ModelInput:
    """Read `source` as `rank` does, and stop before the fit, to run `model` with NumPyro itself."""
    options: dict[str, Any] = locals() | {"seed": choose_seed(seed)}
    problem, _, _ = build(**options)
    table = problem.table
    prepared = ModelInput(problem.corpus.for_jax(), tuple(table.entities), tuple(problem.aspects))
    places = {"corpus_row": problem.row_of, "swapped": table.swapped}
    used = with_columns(table.frame.iloc[table.rows], places).set_axis(table.rows)
    prepared.comparisons = labelled(used, problem.index)
    return prepared
