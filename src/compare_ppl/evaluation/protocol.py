"""Running methods on trials, and marking their answers against the hidden labels."""

import warnings
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager

import numpy as np
import pandas as pd
from sklearn.metrics import f1_score

from compare_ppl.errors import InputError, warn
from compare_ppl.evaluation import metrics
from compare_ppl.evaluation.pairs import concordance, crowd_pairs
from compare_ppl.evaluation.result import Evaluation
from compare_ppl.evaluation.trial import Answer, Method, Trial
from compare_ppl.language.names import name_key
from compare_ppl.outcomes import FIRST_WINS, UNKNOWN, has_winner
from compare_ppl.progress import Advance, silent
from compare_ppl.readers.comparisons.table import Comparisons
from compare_ppl.readers.guidance import OVERALL


def _marks(measure: str, item: object, aspect: object, value: object) -> pd.DataFrame:
    """Rows of `Evaluation`'s marks. An `item` is a sentence, a pair, or else the split itself."""
    columns = {"item": item, "aspect": aspect, "value": np.atleast_1d(np.asarray(value, float))}
    return pd.DataFrame({"measure": measure, **columns})


def _predictions(table: Comparisons, trial: Trial, answer: Answer) -> pd.DataFrame:
    """The rows whose winner was hidden, with sides as the table's columns have them."""
    names = np.array([*table.aspect_names, ""], object)
    first_won = (table.outcome == FIRST_WINS) != table.swapped
    columns = {
        "row": table.rows,
        "winner": np.where(first_won, "first", "second"),
        "p_first": np.where(table.swapped, 1 - answer.first_wins, answer.first_wins),
        "aspect": names[table.aspect],
        "predicted_aspect": "" if answer.aspect is None else names[answer.aspect],
    }
    return pd.DataFrame(columns)[has_winner(table.outcome) & ~trial.decisive]


def _sentence_marks(
    table: Comparisons, trial: Trial, answer: Answer, predicted: pd.DataFrame, split: int
) -> Iterator[pd.DataFrame]:
    if len(rows := predicted.index.to_numpy()):
        p_first, first_won = (
            predicted["p_first"].to_numpy(),
            predicted["winner"].to_numpy() == "first",
        )
        right, aspect = np.where(first_won, p_first, 1 - p_first), predicted["aspect"].to_numpy()
        yield _marks("direction", rows, aspect, metrics.agreement(right - 0.5))
        yield _marks("log_loss", rows, aspect, metrics.log_losses(right))
        yield _marks("calibration_error", split, "", metrics.calibration_error(p_first, first_won))
        if not trial.decisive.any():
            # Where aspects are shown, each has two clusters of its own.
            cluster = 2 * trial.aspect[rows] + (answer.first_wins[rows] >= 0.5)
            yield _marks("purity", split, "", metrics.purity(table.outcome[rows], cluster))
    asked = (table.aspect != UNKNOWN) & (trial.aspect == UNKNOWN)
    if answer.aspect is not None and asked.any() and len(table.aspect_names) > 1:
        classes = np.unique(truth := table.aspect[asked])
        found = f1_score(truth, answer.aspect[asked], labels=classes, average=None)
        yield _marks("aspect_f", split, np.take(table.aspect_names, classes), found)


def _pair_marks(
    table: Comparisons, measure: str, pairs: pd.DataFrame, answer: Answer
) -> pd.DataFrame:
    found = concordance(pairs, answer.scores)
    names = {name_key(name): name for name in table.aspect_names} | {OVERALL: ""}
    keys = pairs.loc[found.index, "aspect"]
    return _marks(measure, found.index, keys.map(names).fillna(keys).to_numpy(), found)


@contextmanager
def _warning_once(name: str, warned: set[tuple[str, type]]) -> Iterator[None]:
    """Pass on a method's first warning of each kind, since every split would repeat it."""
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        yield
    for warning in caught:
        if (name, warning.category) not in warned:
            warned.add((name, warning.category))
            warn(f"{name}: {warning.message}", warning.category)


def run_trials(
    table: Comparisons,
    methods: Mapping[str, Method],
    trials: Sequence[Trial],
    facts: pd.DataFrame | None = None,
    advance: Advance = silent,
) -> Evaluation:
    """Mark every method on every trial. `facts` are pairs from `comparable_pairs`."""
    benchmarks: dict[str, pd.DataFrame] = {}
    for measure, pairs in (("ranking", crowd_pairs(table)), ("specification", facts)):
        if pairs is not None:
            pooled = pairs["aspect"] == OVERALL
            benchmarks |= {measure: pairs[pooled], f"aspect_{measure}": pairs[~pooled]}
    marks, predictions, warned = [], [], set[tuple[str, type]]()
    for split, trial in enumerate(trials, 1):
        for name, method in methods.items():
            with _warning_once(name, warned):
                answer = method(trial)
            predictions.append(_predictions(table, trial, answer).assign(method=name, split=split))
            found = list(_sentence_marks(table, trial, answer, predictions[-1], split))
            found += [_pair_marks(table, *benchmark, answer) for benchmark in benchmarks.items()]
            marks += [part.assign(method=name, split=split) for part in found if len(part)]
            advance(1)
    if not marks:
        raise InputError("No method ranks on an aspect that the facts have. Add a model that does.")
    return Evaluation(
        pd.concat(marks, ignore_index=True), pd.concat(predictions, ignore_index=True)
    )
