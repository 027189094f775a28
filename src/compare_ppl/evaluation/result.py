"""`Evaluation`, and the tables that it makes from its marks."""

from dataclasses import dataclass

import pandas as pd
from scipy.stats import hmean

from compare_ppl.evaluation import metrics
from compare_ppl.ranking.presets import check_choice

_MEASURES = """direction ranking aspect_ranking specification aspect_specification aspect_f purity
    log_loss calibration_error""".split()
_HARMONIC = "harmonic mean"


@dataclass(frozen=True, eq=False, repr=False)
class Evaluation:
    """How well each method recovered the hidden labels. Made by `evaluate`.

    A measure that the data cannot give has no column. One that a method does not give is blank.
    """

    # One row per method, split, measure and item; an item is a sentence, a pair or a split.
    _marks: pd.DataFrame
    _predictions: pd.DataFrame

    def __repr__(self) -> str:
        return self.summary.to_string(float_format="{:.3f}".format, na_rep="")

    @property
    def methods(self) -> tuple[str, ...]:
        """The models, then the baselines."""
        return tuple(self._marks["method"].unique())

    def _table(self, marks: pd.DataFrame, by: list[str]) -> pd.DataFrame:
        table = marks.groupby([*by, "measure"])["value"].mean().unstack()
        table = table[[name for name in _MEASURES if name in table]].rename_axis(columns=None)
        return table.loc[[name for name in self.methods if name in table.index]]

    @property
    def splits(self) -> pd.DataFrame:
        """Each measure by method and split."""
        return self._table(self._marks, ["method", "split"])

    @property
    def summary(self) -> pd.DataFrame:
        """Each measure by method: the mean over splits."""
        return self.splits.groupby("method", sort=False).mean()

    @property
    def by_aspect(self) -> pd.DataFrame:
        """The accuracies by method and aspect, each method closing with their harmonic mean."""
        marks = self._marks.query("aspect != '' and measure != 'log_loss'")
        if marks.empty:
            return pd.DataFrame(
                index=pd.MultiIndex.from_arrays([[], []], names=["method", "aspect"])
            )
        table = self._table(marks, ["method", "split", "aspect"])
        tables = {}
        for method, own in table.groupby("method", sort=False):
            means = tables[method] = own.groupby("aspect").mean()
            given = means.dropna(axis=1, how="all").items()
            means.loc[_HARMONIC] = {name: hmean(v.dropna()) for name, v in given}
        return pd.concat(tables, names=["method"])

    @property
    def predictions(self) -> pd.DataFrame:
        """Each method's answer for each hidden sentence. `row` counts the input's rows from 0."""
        return self._predictions.set_index(["method", "split"]).reset_index()

    def calibration(self, method: str | None = None) -> pd.DataFrame:
        """Forecasts of `method` (by default the first) in ten bins, against how often they held."""
        own = self._predictions[self._predictions["method"] == self._checked(method)]
        return metrics.calibration(own["p_first"].to_numpy(), (own["winner"] == "first").to_numpy())

    def significance(self, method: str | None = None) -> pd.DataFrame:
        """P-values of `randomization_test` between `method` (by default the first) and each other.

        Splits share their sentences, so the units that are swapped are the sentences or the pairs,
        each averaged over the splits. Only the measures of a whole split swap splits.
        """
        method = self._checked(method)
        units = self._marks.groupby(["measure", "item", "method"])["value"].mean().unstack()
        others = pd.Index([name for name in self.methods if name != method], name="method")
        table = pd.DataFrame(index=others, columns=self.summary.columns, dtype=float)
        for measure in table:
            for other in others:
                if len(both := units.loc[measure, [method, other]].dropna()):
                    table.loc[other, measure] = metrics.randomization_test(
                        both[method], both[other]
                    )
        return table

    def _checked(self, method: str | None) -> str:
        check_choice("method", method := method or self.methods[0], self.methods)
        return method
