"""What an audit has found out about the reader."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from compare_ppl.files.records import Record
from compare_ppl.readers.audit.reviews import SIDES
from compare_ppl.wording import counted


@dataclass(frozen=True, eq=False)
class Audit(Record):
    """The audited reviews' labels, beside what a reader that had not learned from each one found.

    Attributes:
        aspects: "overall", then the reader's.
        checked: ``[1 + aspect, side]``: what the audit covers, with praise first.
        labelled: ``[review, 1 + aspect]``: 1 for praise on balance, -1 for a complaint, or 0.
        found: the same, by the reader.
        model_labelled: how many of the reviews a language model has labelled.
    """

    kind = "audit"

    aspects: list[str]
    checked: np.ndarray
    labelled: np.ndarray
    found: np.ndarray
    model_labelled: int

    @property
    def reviews(self) -> int:
        return len(self.labelled)

    @property
    def counts(self) -> np.ndarray:
        """The reviews that are labelled, found, and both: each ``[1 + aspect, side]``."""
        labelled, found = (sides[..., None] == SIDES for sides in (self.labelled, self.found))
        return np.sum([labelled, found, labelled & found], axis=1)

    @property
    def agreement(self) -> float:
        """Cohen's kappa of the labels and the reader: 1 if they agree, and 0 by chance."""
        labelled, found, both = self.counts[:, self.checked]
        by_chance = labelled @ found / self.reviews
        return float((both.sum() - by_chance) / max((labelled + found).sum() / 2 - by_chance, 1e-9))

    @property
    def table(self) -> pd.DataFrame:
        """See `Ranking.accuracy`."""
        (aspect, side), (labelled, found, both) = (
            np.nonzero(self.checked),
            self.counts[:, self.checked],
        )
        table = pd.DataFrame(
            {
                "aspect": np.array(self.aspects)[aspect],
                "side": np.array(["praise", "complaint"])[side],
                "labelled": labelled,
                "found": found,
            }
        )
        return table.assign(
            precision=both / table["found"],
            recall=both / table["labelled"],
            reviews=self.reviews,
            model_labelled=self.model_labelled,
        )

    @property
    def summary(self) -> str:
        """The whole audit in two sentences."""
        labelled, found, both = self.counts[:, self.checked].sum(axis=1)
        some = "all" if self.model_labelled == self.reviews else f"{self.model_labelled:,} of them"
        source = f", {some} model-labelled" if self.model_labelled else ""
        return (
            f"The reader was taught by an audit of {counted(self.reviews, 'review')}{source}. On "
            f"reviews that it had not learned from, it found {both / max(labelled, 1):.0%} of what "
            f"was labelled, and {both / max(found, 1):.0%} of what it found was labelled."
        )
