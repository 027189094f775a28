"""The slides' raters: PRank, SIM and Good Grief."""

from typing import Any, NamedTuple

import numpy as np
from scipy import sparse

from compare_ppl.errors import InputError
from compare_ppl.files.scales import Declared
from compare_ppl.goodgrief import UNRATED
from compare_ppl.goodgrief.copies import split_units
from compare_ppl.goodgrief.decoding import INDEPENDENT, Decoder, relations_of
from compare_ppl.goodgrief.loss import aspect_losses, median_ranks
from compare_ppl.goodgrief.meta_models import MAX_VECTORS, META_MODELS
from compare_ppl.goodgrief.prank import RULES, Rule
from compare_ppl.goodgrief.training import Perceptrons, Trainer, similarity_mixing
from compare_ppl.limits import check_memory
from compare_ppl.progress import progress_bar
from compare_ppl.rating.base import Rater
from compare_ppl.rating.options import (
    Seed,
    check_choice,
    check_integer,
    check_number,
    check_random_state,
    seed_from,
)
from compare_ppl.rating.ranks import groups_of

_DEVELOPMENT_SHARE = 1 / 8  # the slides train on 3,500 reviews and tune on 500
_FEWEST_TO_TUNE = 40
_COPIES_OF_WEIGHTS = 8  # in training, their lag, the best so far, and those being scored


class _Model(NamedTuple):
    """`Perceptrons`, and the lowest, median and highest rank that each aspect had in training."""

    weights: np.ndarray
    boundaries: np.ndarray
    meta_weights: np.ndarray
    meta_thresholds: np.ndarray
    agreement_scale: float
    epochs: int
    seen: np.ndarray  # [3, aspect]


class _PerceptronRater(Rater):
    _model_type = _Model

    epochs: int | None
    average: bool
    rule: Rule | None
    random_state: Seed
    verbose: bool

    @property
    def epochs_(self) -> int:
        """The number of epochs that the rankers trained for."""
        return int(self._model.epochs)

    @property
    def _decoder(self) -> Decoder:
        return INDEPENDENT

    @property
    def _perceptrons(self) -> Perceptrons:
        return Perceptrons._make(self._model[:-1])

    def _check_options(self) -> None:
        if self.rule is not None:
            check_choice("rule", self.rule, RULES)
        check_random_state(self.random_state)
        if self.epochs is not None:
            check_integer("epochs", self.epochs, 1)

    def _train(
        self,
        features: sparse.csr_array,
        ranks: np.ndarray,
        *,
        tune: bool,
        joint: bool,
        **options: Any,
    ) -> tuple[_Model, np.ndarray]:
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
        return _Model(*perceptrons, seen), aspect_losses(predicted, ranks[trainer.development])

    def _predict(self, features: sparse.csr_array, *, with_agreement: bool) -> np.ndarray:
        ranks = self._perceptrons.predict(
            self._decoder if with_agreement else INDEPENDENT, features
        )
        # A boundary that no example ever pushed on lies anywhere, and so does a score of 0.
        lowest, median, highest = self._model.seen
        return np.where(np.diff(features.indptr)[:, None], np.clip(ranks, lowest, highest), median)

    def _phrase_weights(self) -> np.ndarray:
        return self._model.weights


class PRankRater(_PerceptronRater):
    """One perceptron ranker per aspect (Crammer and Singer), each on its own.

    Args:
        similarity: Add the other rankers' scores, weighted by the aspects' cosine: the slides' SIM.
        epochs: Passes over the data. None holds out an eighth of the reviews and chooses on those.
        average: Predict with the mean of the weights over all steps, not with the last.
        rule: Which boundaries a mistake moves: "margin" (None means this), "between" or "printed".

    The other options are `OrdinalRater`'s.
    """

    _format_name = "prank"

    def __init__(
        self,
        *,
        similarity: bool = False,
        epochs: int | None = None,
        average: bool = False,
        rule: Rule | None = None,
        scales: Declared = None,
        zero_is_unrated: bool = False,
        random_state: Seed = 0,
        verbose: bool = False,
    ) -> None:
        self.similarity = similarity
        self.epochs = epochs
        self.average = average
        self.rule = rule
        self.scales = scales
        self.zero_is_unrated = zero_is_unrated
        self.random_state = random_state
        self.verbose = verbose

    def _fit(self, features: sparse.csr_array, ranks: np.ndarray) -> tuple[_Model, np.ndarray]:
        mixing = similarity_mixing(ranks) if self.similarity else None
        return self._train(features, ranks, tune=self.epochs is None, joint=False, mixing=mixing)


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

    _format_name = "good-grief"

    def __init__(
        self,
        *,
        meta_model: str = "unanimity",
        joint_training: bool = True,
        agreement_scale: float | None = None,
        epochs: int | None = None,
        average: bool = False,
        rule: Rule | None = None,
        scales: Declared = None,
        zero_is_unrated: bool = False,
        random_state: Seed = 0,
        verbose: bool = False,
    ) -> None:
        self.meta_model = meta_model
        self.joint_training = joint_training
        self.agreement_scale = agreement_scale
        self.epochs = epochs
        self.average = average
        self.rule = rule
        self.scales = scales
        self.zero_is_unrated = zero_is_unrated
        self.random_state = random_state
        self.verbose = verbose

    @property
    def agreement_scale_(self) -> float:
        """The agreement scale in use."""
        return float(self._model.agreement_scale)

    @property
    def _decoder(self) -> Decoder:
        return Decoder(META_MODELS[self.meta_model], groups_of(self._scales))

    def _check_options(self) -> None:
        super()._check_options()
        check_choice("meta_model", self.meta_model, META_MODELS)
        if self.agreement_scale is not None:
            check_number("agreement_scale", self.agreement_scale, 1_000_000)

    def _fit(self, features: sparse.csr_array, ranks: np.ndarray) -> tuple[_Model, np.ndarray]:
        decoder = self._decoder
        for group in decoder.groups if decoder.meta_model.enumerates else ():
            if group.levels ** len(group.aspects) > MAX_VECTORS:
                raise InputError(
                    f"The {self.meta_model} meta-model tries every combination of ratings, up to "
                    f"{MAX_VECTORS:,}, and {len(group.aspects)} aspects of {group.levels} levels "
                    "have more. Use fewer aspects, or the unanimity meta-model."
                )
        return self._train(
            features,
            ranks,
            tune=self.epochs is None or self.agreement_scale is None,
            joint=self.joint_training,
            agreement_scale=self.agreement_scale,
        )
