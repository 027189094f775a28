"""The baseline that ignores the text."""

from typing import NamedTuple

import numpy as np
from scipy import sparse

from compare_ppl.goodgrief import UNRATED
from compare_ppl.rating.base import Rater


class _Majority(NamedTuple):
    ranks: np.ndarray  # [aspect]


class MajorityRater(Rater):
    """Gives every review each aspect's commonest rating. The options are `OrdinalRater`'s."""

    _format_name = "majority"
    _model_type = _Majority

    def _fit(self, features: sparse.csr_array, ranks: np.ndarray) -> tuple[_Majority, np.ndarray]:
        commonest = [np.bincount(each[each != UNRATED]).argmax() for each in ranks.T]
        return _Majority(np.array(commonest)), np.full(len(commonest), np.nan)

    def _predict(self, features: sparse.csr_array, *, with_agreement: bool) -> np.ndarray:
        return np.tile(self._model.ranks, (features.shape[0], 1))

    def _phrase_weights(self) -> np.ndarray:
        return np.zeros((self._features, len(self.aspects_)))
