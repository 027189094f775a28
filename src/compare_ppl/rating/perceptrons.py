"""The slides' raters: PRank, SIM and Good Grief."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import sparse

from compare_ppl.errors import InputError
from compare_ppl.goodgrief import UNRATED
from compare_ppl.goodgrief.copies import split_units
from compare_ppl.goodgrief.decoding import INDEPENDENT, Decoder, relations_of
from compare_ppl.goodgrief.loss import aspect_losses, median_ranks
from compare_ppl.goodgrief.meta_models import MAX_VECTORS, META_MODELS
from compare_ppl.goodgrief.prank import Rule
from compare_ppl.goodgrief.training import Perceptrons, Trainer, similarity_mixing
from compare_ppl.limits import check_memory
from compare_ppl.progress import progress_bar
from compare_ppl.rating.base import Rater
from compare_ppl.rating.options import Seed, seed_from
from compare_ppl.rating.ranks import groups_of

_DEVELOPMENT_SHARE = 1 / 8  # the slides train on 3,500 reviews and tune on 500
_FEWEST_TO_TUNE = 40
_COPIES_OF_WEIGHTS = 8  # in training, their lag, the best so far, and those being scored


@dataclass(kw_only=True, eq=False, repr=False)
class _PerceptronRater(Rater):
    epochs: int | None = None
    average: bool = False
    rule: Rule | None = None
    random_state: Seed = 0
    verbose: bool = False

    _model_type = Perceptrons

    @property
    def epochs_(self) -> int:
        """The number of epochs that the rankers trained for."""
        return int(self._model.epochs)

    @property
    def _decoder(self) -> Decoder:
        return INDEPENDENT

    def _train(
        self, features: sparse.csr_array, ranks: np.ndarray, tune: bool, joint: bool, **options: Any
    ) -> tuple[Perceptrons, np.ndarray]:
        decoder = self._decoder
        outputs = ranks.shape[1] + relations_of(decoder, ranks[:1]).shape[1]
        check_memory(4 * _COPIES_OF_WEIGHTS * sum(features.shape) * outputs, "Training")
        seed, unit = seed_from(self.random_state), split_units(features)
        place = np.argsort(np.random.default_rng(seed).permutation(unit.max() + 1))[unit]
        rows = np.argsort(place, kind="stable")
        share = _DEVELOPMENT_SHARE * (tune and len(rows) >= _FEWEST_TO_TUNE)
        held_out = np.count_nonzero(place < int(share * (unit.max() + 1)))
        with progress_bar("epochs", None, show=self.verbose) as advance:
            trainer = Trainer(features, rows[held_out:], rows[:held_out], seed, advance)
            perceptrons = trainer.fit(
                ranks,
                self._sizes,
                decoder,
                rule=self.rule or ("between" if joint else "margin"),
                joint=joint,
                average=self.average,
                epochs=self.epochs,
                **options,
            )
        lowest = np.where(ranks == UNRATED, ranks.max(), ranks).min(axis=0)
        seen = np.stack([lowest, median_ranks(ranks), ranks.max(axis=0)])
        predicted = perceptrons.predict(decoder, features[trainer.development])
        return perceptrons._replace(seen=seen), aspect_losses(predicted, ranks[trainer.development])

    def _predict(self, features: sparse.csr_array, *, with_agreement: bool) -> np.ndarray:
        ranks = self._model.predict(self._decoder if with_agreement else INDEPENDENT, features)
        # A boundary that no example ever pushed on lies anywhere, and so does a score of 0.
        lowest, median, highest = self._model.seen
        return np.where(np.diff(features.indptr)[:, None], np.clip(ranks, lowest, highest), median)

    def _phrase_weights(self) -> np.ndarray:
        return self._model.weights


@dataclass(kw_only=True, eq=False, repr=False)
class PRankRater(_PerceptronRater):
    """One perceptron ranker per aspect (Crammer and Singer), each on its own.

    Args:
        similarity: Add the other rankers' scores, weighted by the aspects' cosine: the slides' SIM.
        epochs: Passes over the data. None holds out an eighth of the reviews and chooses on those.
        average: Predict with the mean of the weights over all steps, not with the last.
        rule: Which boundaries a mistake moves: "margin" (None means this), "between" or "printed".

    The other options are `OrdinalRater`'s.
    """

    similarity: bool = False

    _format_name = "prank"

    def _fit(self, features: sparse.csr_array, ranks: np.ndarray) -> tuple[Perceptrons, np.ndarray]:
        mixing = similarity_mixing(ranks) if self.similarity else None
        return self._train(features, ranks, tune=self.epochs is None, joint=False, mixing=mixing)


@dataclass(kw_only=True, eq=False, repr=False)
class GoodGriefRater(_PerceptronRater):
    """Rankers and a meta-model that predict together, with the least total grief.

    Args:
        meta_model: The relations between aspects on one scale: "unanimity", "pairwise" or "order".
        joint_training: Train the rankers through the joint decoding, not each on its own.
        agreement_scale: The meta-model's grief against the rankers'. None chooses it on an eighth
            of the reviews, as it does for `epochs`.
        rule: As for `PRankRater`. None is "between" in joint training, and otherwise "margin".

    The other options are `PRankRater`'s.
    """

    meta_model: str = "unanimity"
    joint_training: bool = True
    agreement_scale: float | None = None

    _format_name = "good-grief"

    @property
    def agreement_scale_(self) -> float:
        """The agreement scale in use."""
        return float(self._model.agreement_scale)

    @property
    def _decoder(self) -> Decoder:
        return Decoder(META_MODELS[self.meta_model], groups_of(self._scales))

    def _fit(self, features: sparse.csr_array, ranks: np.ndarray) -> tuple[Perceptrons, np.ndarray]:
        decoder = self._decoder
        for group in decoder.groups if decoder.meta_model.enumerates else ():
            if group.levels ** len(group.aspects) > MAX_VECTORS:
                raise InputError(
                    f"The {self.meta_model} meta-model tries every combination of ratings, up to "
                    f"{MAX_VECTORS:,}, and {len(group.aspects)} aspects of {group.levels} levels "
                    "have more. Use fewer aspects, or the unanimity meta-model."
                )
        scale = self.agreement_scale
        tune = self.epochs is None or scale is None
        return self._train(features, ranks, tune, self.joint_training, agreement_scale=scale)
