"""The paper's two-step grid search for its hyperparameters (§6.2)."""

import itertools
import math
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import pandas as pd
from scipy.stats import hmean

from compare_ppl.errors import InputError
from compare_ppl.evaluation.api import read_labelled
from compare_ppl.evaluation.models import model_method
from compare_ppl.evaluation.protocol import run_trials
from compare_ppl.evaluation.trial import make_trials
from compare_ppl.files import Source
from compare_ppl.inference.posterior import Effort
from compare_ppl.progress import progress_bar
from compare_ppl.ranking.presets import choose_priors, choose_seed

_WORD_GRID = {
    "word_concentration": (0.1, 0.3, 1.0, 3.0),
    "aspect_concentration": (0.1, 1.0, 10.0),
    "background_share": (0.55, 0.7, 0.85),
}
# Only the product of v and σ matters, so σ alone is searched.
_RANKING_GRID = {"score_scale": (0.5, 1.0, 2.0, 4.0), "levels": (5, 11, 21)}


class GridSearch(NamedTuple):
    """The winning `priors`, as `rank` takes them, and a `table` of every setting's measures."""

    priors: dict[str, float]
    table: pd.DataFrame


def grid_search(
    source: Source,
    *,
    engine: str = "cavi",
    preset: str = "paper",
    grid: Mapping[str, Sequence[float]] | None = None,
    effort: Effort | None = None,
    shown: float = 0.5,
    splits: int = 3,
    columns: Mapping[str, str] | None = None,
    seed: int | None = 0,
    progress: bool = False,
) -> GridSearch:
    """Choose hyperparameters by the harmonic mean of the accuracies on hidden labels.

    Step 1 chooses α, β and γ with the ranking switched off, by direction and aspect. Step 2
    keeps those and chooses the rest, by ranking too. The winner's figures are flattered by the
    choice, so measure it on other rows.

    Args:
        grid: The values to try for any prior, in place of the standard ones.
        engine, preset, effort: As for `rank`.
        source, shown, splits, columns, seed, progress: As for `evaluate`.
    """
    table = read_labelled(source, columns=columns, progress=progress)
    trials = make_trials(
        table, shown=shown, splits=splits, known_aspects=False, seed=choose_seed(seed)
    )
    values: dict[str, Sequence[float]] = {**_WORD_GRID, **_RANKING_GRID}
    if len(table.aspect_names) < 2:
        del values["aspect_concentration"]
    if engine != "gibbs":
        del values["levels"]
    values |= grid or {}
    for name, options in values.items():
        if not len(options):
            raise InputError(f"The grid has no value for {name}. Give one or more.")
        for value in options:
            choose_priors(preset, engine, {name: value})
    steps = [{k: v for k, v in values.items() if (k in _WORD_GRID) == on} for on in (True, False)]

    best: dict[str, float] = {}
    tables = []
    fits = splits * sum(math.prod(map(len, step.values())) for step in steps)
    with progress_bar("searching", fits, show=progress) as advance:
        for number, step in enumerate(steps, 1):
            points = itertools.product(*step.values())
            settings = [best | dict(zip(step, point, strict=True)) for point in points]
            switch = {"sensitivity": 0} if number == 1 else {}
            fixed = {"engine": engine, "preset": preset, "effort": effort}
            methods = {
                str(setting): model_method(table, fixed | {"priors": setting | switch})
                for setting in settings
            }
            summary = run_trials(table, methods, trials, advance=advance).summary
            wanted = ["direction", "aspect_f"] + ["ranking"] * (number == 2)
            found = summary.loc[map(str, settings)].filter(wanted).reset_index(drop=True)
            found["harmonic_mean"] = hmean(found, axis=1)  # H(M)
            best = settings[found["harmonic_mean"].argmax()]
            tables.append(pd.DataFrame(settings).join(found).assign(step=number))
    results = pd.concat(tables, ignore_index=True)
    order = ["step", *values, "direction", "aspect_f", "ranking", "harmonic_mean"]
    return GridSearch(best, results.filter(order))
