"""One shuffled split of the labels (§6.3), and what a method answers to it."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pandas as pd

from compare_ppl.errors import InputError
from compare_ppl.files.columns import source_of
from compare_ppl.language.names import text_key
from compare_ppl.outcomes import UNKNOWN, has_winner
from compare_ppl.readers.comparisons.table import Comparisons


@dataclass(frozen=True, eq=False)
class Trial:
    """What a method may see of a table's usable rows. Hidden labels are `UNKNOWN`."""

    outcome: np.ndarray
    aspect: np.ndarray
    seed: int

    @property
    def decisive(self) -> np.ndarray:
        """The rows whose winner is shown."""
        return has_winner(self.outcome)


class Answer(NamedTuple):
    """A method's results on a `Trial`.

    Attributes:
        first_wins: each usable row's probability that the earlier mention wins.
        aspect: each usable row's aspect, numbered as in the table; None if it names none.
        scores: the entities' scores on each scale, by the `name_key` of its name.
    """

    first_wins: np.ndarray
    aspect: np.ndarray | None
    scores: Mapping[str, np.ndarray]


type Method = Callable[[Trial], Answer]


def _shown_count(table: Comparisons, labelled: int, shown: float) -> int:
    if not (0 <= shown < 1 or (shown >= 1 and float(shown).is_integer())):
        raise InputError(f"shown is {shown}; give a share below 1, such as 0.5, or a count.")
    count = int(shown if shown >= 1 else np.ceil(shown * labelled - 1e-9))
    if labelled and count >= labelled:
        raise InputError(
            f"{source_of(table.frame)} has {labelled:,} labelled comparisons, so showing "
            f"{count:,} leaves none to test on. Show fewer, or label more."
        )
    return count


def make_trials(
    table: Comparisons, *, shown: float, splits: int, known_aspects: bool, seed: int
) -> list[Trial]:
    """Shuffle the labelled rows `splits` times, and each time hide all but the first `shown`.

    Rows with the same sentence are shown or hidden together. For one seed, the labels shown at
    a smaller `shown` are among those shown at a larger one.
    """
    if splits < 1 or seed < 0:
        raise InputError(f"splits is {splits} and seed is {seed}; the least are 1 and 0.")
    labelled = np.flatnonzero((table.outcome != UNKNOWN) & has_winner(table.outcome).any())
    count, group = _shown_count(table, len(labelled), shown), np.arange(len(labelled))
    if table.spans is not None:
        group = pd.factorize(pd.Series(table.sentences).iloc[labelled].map(text_key))[0]
    trials = []
    for split, rng in enumerate(np.random.default_rng(seed).spawn(splits)):
        place = rng.random(len(labelled))[group]
        hidden = np.zeros(len(table.rows), bool)
        hidden[labelled] = place > np.sort(place)[:count].max(initial=-1)
        if len(labelled) and not has_winner(table.outcome[hidden]).any():
            raise InputError(
                f"Split {split + 1} of {source_of(table.frame)} hides no comparison with a "
                "winner. Show fewer labels, or label more distinct sentences."
            )
        aspect = table.aspect if known_aspects else np.where(hidden, UNKNOWN, table.aspect)
        trials.append(Trial(np.where(hidden, UNKNOWN, table.outcome), aspect, seed + split))
    return trials
