"""`evaluate`: hide some of a table's labels, and see who recovers them."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from compare_ppl import limits
from compare_ppl.errors import InputError
from compare_ppl.evaluation.baselines import baseline_methods
from compare_ppl.evaluation.models import model_method
from compare_ppl.evaluation.pairs import comparable_pairs
from compare_ppl.evaluation.protocol import run_trials
from compare_ppl.evaluation.result import Evaluation
from compare_ppl.evaluation.trial import make_trials
from compare_ppl.files import Source, rereadable
from compare_ppl.files.columns import source_of
from compare_ppl.files.votes import WinnerValues
from compare_ppl.language.names import name_key
from compare_ppl.outcomes import has_winner
from compare_ppl.progress import progress_bar
from compare_ppl.ranking.inputs import Pairs, has_reviews, read_compared
from compare_ppl.ranking.label_sheets import split_labels, with_labels
from compare_ppl.ranking.presets import choose_seed
from compare_ppl.readers.comparisons.table import (
    Comparisons,
    find_roles,
    read_comparisons,
    report_unused,
)
from compare_ppl.readers.evidence import COMPARISONS
from compare_ppl.readers.guidance import OVERALL, read_guidance
from compare_ppl.reviews import extract


def read_labelled(
    source: Source,
    *,
    labels: Source | Sequence[Source] | None = None,
    columns: Mapping[str, str] | None = None,
    winner_values: WinnerValues = None,
    reviews: Mapping[str, Any] | None = None,
    need_labels: bool = True,
    progress: bool = False,
) -> Comparisons:
    """Read the comparisons in `source` as `rank` does."""
    columns, options = columns or {}, reviews or {}
    if has_reviews(source := rereadable(source, options.get("encoding")), columns, options):
        found = extract(source, progress=progress, **options).comparisons
        pairs = Pairs(found, find_roles(found, {}))
    else:
        pairs = read_compared(source, columns, winner_values, options, frozenset([COMPARISONS]))
    sheets, _ = split_labels(labels)
    frame, roles = with_labels(pairs.frame, pairs.roles, sheets)
    if pairs.counts is not None:  # each vote is then shown or hidden on its own
        limits.check_memory(1000 * pairs.counts.sum(), "A row for each count")
        frame = frame.iloc[np.arange(len(frame)).repeat(pairs.counts)]
    table = read_comparisons(frame, roles)
    report_unused(table, need_one=True)
    if need_labels and not np.any(has_winner(table.outcome)):
        raise InputError(
            f"There is no labelled winner in {source_of(table.frame)}. Fill in a winner "
            "column, add --labels from `rank --to-label`, or give outside facts with --facts."
        )
    return table


def evaluate(
    source: Source,
    *,
    models: Mapping[str, Mapping[str, Any]] | None = None,
    baselines: Sequence[str] | None = None,
    shown: float = 0.5,
    splits: int = 10,
    known_aspects: bool = False,
    pairs: Source | None = None,
    labels: Source | Sequence[Source] | None = None,
    columns: Mapping[str, str] | None = None,
    winner_values: WinnerValues = None,
    reviews: Mapping[str, Any] | None = None,
    seed: int | None = 0,
    progress: bool = False,
) -> Evaluation:
    """Measure models and baselines on the same shuffled splits of the labels in `source`.

    Every method sees all the sentences, and the labels of some.

    Args:
        source: As for `rank`, with winners filled in here or in `labels`.
        models: A name for each model, with its options of `rank`: engine, preset, aspects, words,
            encoder, owner_bias, priors or effort. By default, ``{"compare-ppl": {}}``.
        baselines: Any of "svm", "svm-bigrams", "svm-pagerank", "naive-bayes", "nb-em" and
            "majority". By default, all that can run.
        shown: The share of labels to show, or from 1 up their number. 0 is unsupervised.
        splits: How many times to shuffle.
        known_aspects: Show every aspect label. By default a row's is hidden with its winner.
        pairs: Pairs in a known order, as from `fact_pairs`, for the measure "specification".
        labels, columns, winner_values, reviews, seed, progress: As for `rank`.

    Raises:
        InputError: For a mistake in the input or the options.
    """
    models = {"compare-ppl": {}} if models is None else models
    table = read_labelled(
        source,
        labels=labels,
        columns=columns,
        winner_values=winner_values,
        reviews=reviews,
        need_labels=pairs is None,
        progress=progress,
    )
    trials = make_trials(
        table, shown=shown, splits=splits, known_aspects=known_aspects, seed=choose_seed(seed)
    )
    methods = {name: model_method(table, options) for name, options in models.items()}
    pipelines = baseline_methods(table, baselines, labelled=bool(trials[0].decisive.any()))
    if clashes := methods.keys() & pipelines.keys():
        raise InputError(f"{min(clashes)!r} is the name of a baseline. Rename that model.")
    if not (methods := methods | pipelines):
        raise InputError("There is nothing to evaluate. Give a model or a baseline.")
    facts = None
    if pairs is not None:
        seeded = [read_guidance(options.get("aspects"), None).seeds for options in models.values()]
        scales = [OVERALL, *table.aspect_names, *(name for names in seeded for name in names)]
        facts = comparable_pairs(pairs, table, dict.fromkeys(map(name_key, scales)))
    with progress_bar("evaluating", len(trials) * len(methods), show=progress) as advance:
        return run_trials(table, methods, trials, facts, advance)
