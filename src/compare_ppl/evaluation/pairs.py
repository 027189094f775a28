"""The ranking benchmarks (§6.1.1): pairs whose order is known from labels or outside facts."""

from collections.abc import Collection, Mapping, Sequence

import numpy as np
import pandas as pd

from compare_ppl import limits
from compare_ppl.errors import InputError, warn
from compare_ppl.evaluation.metrics import agreement
from compare_ppl.evaluation.models import scale_scores
from compare_ppl.files import Source, locate, parse_numbers, read_table, require_column
from compare_ppl.files.columns import source_of
from compare_ppl.language.names import name_key
from compare_ppl.outcomes import FIRST_WINS, SECOND_WINS, UNKNOWN
from compare_ppl.ranking.pooling import linked_groups
from compare_ppl.ranking.result import Ranking, fit_of
from compare_ppl.readers.comparisons.table import Comparisons
from compare_ppl.readers.guidance import OVERALL

COLUMNS = ["aspect", "better", "worse"]
"""Of every table of pairs. Here an aspect is a `name_key`, and an entity is a number."""

_LEAST_SUPPORT = 2


def crowd_pairs(table: Comparisons) -> pd.DataFrame:
    """The pairs in which the labels put one entity two or more votes ahead, on each scale."""
    vote = (table.outcome == FIRST_WINS).astype(int) - (table.outcome == SECOND_WINS)
    votes = pd.DataFrame(
        {
            "better": np.concatenate([table.first, table.second]),
            "worse": np.concatenate([table.second, table.first]),
            "lead": np.concatenate([vote, -vote]),
        }
    )
    names = np.array([*map(name_key, table.aspect_names), OVERALL])[np.tile(table.aspect, 2)]
    scales = [votes.assign(aspect=OVERALL), votes.assign(aspect=names)[names != OVERALL]]
    support = pd.concat(scales).groupby(COLUMNS, as_index=False).sum()
    return support.loc[support["lead"] >= _LEAST_SUPPORT, COLUMNS].reset_index(drop=True)


def concordance(pairs: pd.DataFrame, scores: Mapping[str, np.ndarray]) -> pd.Series:
    """For each pair on a scale that `scores` has, whether the scores order it rightly."""
    found = pd.Series(np.nan, pairs.index)
    for aspect in scores.keys() & set(pairs["aspect"].unique()):
        own, score = pairs[pairs["aspect"] == aspect], scores[aspect]
        found[own.index] = agreement(score[own["better"]] - score[own["worse"]])
    return found.dropna()


def fact_pairs(
    source: Source,
    *,
    aspects: Mapping[str, Sequence[str]] | None = None,
    lower_is_better: Sequence[str] = (),
    margins: Mapping[str, float] | None = None,
) -> pd.DataFrame:
    """The pairs that a table of facts puts in order, as columns `aspect`, `better` and `worse`.

    Args:
        source: One row per entity: its name in the first column, then numbers. A blank is unknown.
        aspects: The columns that decide each aspect; an entity must lead in all of them. By
            default each column decides the aspect of its name, which may be "overall".
        lower_is_better: Columns such as a price or a weight.
        margins: For any column, the difference that is too small to count.
    """
    frame = read_table(source)
    names, keys = frame.iloc[:, 0].to_numpy(object), frame.iloc[:, 0].map(name_key)
    if (wrong := keys.duplicated() | (keys == "")).any():
        place = locate(frame, int(wrong.argmax()), frame.columns[0])
        raise InputError(f"{place}: the name is blank or repeated. Give each entity one row.")
    if len(frame) < 2 or len(frame.columns) < 2:
        raise InputError(f"{source_of(frame)} needs two or more names, and a column of numbers.")
    aspects = aspects or {column: [column] for column in frame.columns[1:]}
    limits.check_memory(len(frame) ** 2 * 40 * len(aspects), f"Pairing {source_of(frame)}")
    lower = {require_column(frame, column) for column in _listed(lower_is_better)}
    least = {require_column(frame, column): margin for column, margin in (margins or {}).items()}
    if not all(0 <= margin < np.inf for margin in least.values()):
        raise InputError(f"The margins are {dict(margins or {})}; each must be 0 or more.")
    tables = []
    for aspect, columns in aspects.items():
        ahead = np.full((len(frame), len(frame)), len(columns) > 0)
        for column in (require_column(frame, column) for column in _listed(columns)):
            value = parse_numbers(frame, column) * (-1 if column in lower else 1)
            ahead &= np.round(value[:, None] - value, 9) > least.get(column, 0)
        better, worse = np.nonzero(ahead)
        tables.append(
            pd.DataFrame({"aspect": aspect, "better": names[better], "worse": names[worse]})
        )
    return pd.concat(tables, ignore_index=True)


def _listed(columns: Sequence[str]) -> Sequence[str]:
    return [columns] if isinstance(columns, str) else columns


def comparable_pairs(source: Source, table: Comparisons, scales: Collection[str]) -> pd.DataFrame:
    """The pairs of `source` that lie on one of `scales` and that a chain of comparisons links."""
    frame = read_table(source, expect=COLUMNS)
    aspect, *sides = (frame[require_column(frame, column)].map(name_key) for column in COLUMNS)
    numbers = {name_key(name): number for number, name in enumerate(table.entities)}
    better, worse = (side.map(numbers).fillna(UNKNOWN).to_numpy(int) for side in sides)
    group = linked_groups(table.first, table.second, len(table.entities))
    reasons = {
        f"the aspect is none of {', '.join(scales)}": ~aspect.isin(list(scales)).to_numpy(),
        "an entity is in no comparison": (better == UNKNOWN) | (worse == UNKNOWN),
        "no chain of comparisons links the two": group[better] != group[worse],
    }
    reason = pd.Series(np.select(list(reasons.values()), list(reasons), ""))
    kept = (reason == "").to_numpy()
    account = "; ".join(f"{why}: {n:,}" for why, n in reason[~kept].value_counts().items())
    if not kept.any():
        raise InputError(
            f"The facts order no pair that can be checked ({account or 'they order none'}). "
            "Name entities and aspects as the comparisons do."
        )
    if not kept.all():
        message = f"{np.sum(~kept):,} of the facts' {len(kept):,} pairs were not used ({account})."
        warn(message)
    pairs = pd.DataFrame({"aspect": aspect.to_numpy(), "better": better, "worse": worse})
    return pairs[kept].reset_index(drop=True)


def ranking_accuracy(ranking: Ranking, pairs: Source) -> pd.DataFrame:
    """By aspect, the share of `pairs` that `ranking` orders rightly, and their number (§6.1.2).

    `pairs` has the columns of `fact_pairs`. No labels are needed, so this serves for raw reviews.
    """
    scores = scale_scores(ranking, ranking.entities)
    known = comparable_pairs(pairs, fit_of(ranking).comparisons, scores)
    names = known["aspect"].map({name_key(name): name for name in ranking.aspects})
    return concordance(known, scores).groupby(names, sort=False).agg(accuracy="mean", pairs="size")
