"""A detector of comparative sentences that learns from a user's labels."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Literal

import numpy as np
import pandas as pd

from compare_ppl.errors import InputError
from compare_ppl.files import Source
from compare_ppl.readers.extraction.detector_features import Features, has_sides
from compare_ppl.readers.extraction.labels import read_labels, read_sentences

if TYPE_CHECKING:
    from scipy.sparse import csr_array

    from compare_ppl.readers.encoder import Encoder

type Sides = Sequence[tuple[str, str]]

_FOLDS = 5
_SMOOTHING = 3.0  # sightings of a feature that are assumed to tell nothing
_STRENGTH = 4.0  # the inverse of the L2 penalty, for rows of unit length


@dataclass(frozen=True)
class _Linear:
    """Log odds that are linear in the features, once each is scaled."""

    weights: np.ndarray
    intercept: float
    scales: np.ndarray | None = None  # None for raw counts

    def log_odds(self, words: "csr_array", dense: np.ndarray) -> np.ndarray:
        rows = words if self.scales is None else _design(words, self.scales, dense)
        return rows @ self.weights + self.intercept


class Detector:
    """Says which sentences compare two things. Made by `train_detector`."""

    def __init__(
        self, features: Features, model: _Linear, threshold: float, encoder: "Encoder | None"
    ) -> None:
        self._features, self._model, self._threshold = features, model, threshold
        self._encoder = encoder

    @property
    def uses_encoder(self) -> bool:
        """Whether it reads with a pretrained encoder."""
        return self._encoder is not None

    def predict(self, source: Source) -> pd.DataFrame:
        """Judge each row of a table with the column ``sentence``, and perhaps its two sides.

        Returns ``comparative``, true or false, and ``score``, which is positive for a comparison.
        With an encoder, ``winner`` is ``first``, ``second`` or ``none``.
        """
        _, sentences, sides = read_sentences(source)
        score, lean = self._read(sentences, sides)
        verdicts = pd.DataFrame({"comparative": score > 0, "score": score})
        if self.uses_encoder:
            verdicts["winner"] = np.where(score > 0, np.where(lean < 0, "second", "first"), "none")
        return verdicts

    def detect(self, sentences: Sequence[str], sides: Sides) -> list[bool]:
        """Whether each sentence compares its two `sides`, given as the sentence has them."""
        return (self._read(sentences, sides)[0] > 0).tolist()

    def _read(self, sentences: Sequence[str], sides: Sides) -> tuple[np.ndarray, np.ndarray]:
        if not sentences:
            return np.zeros(0), np.zeros(0)
        dense, lean = _encode(self._encoder, sentences, sides)
        words = self._features.transform(sentences, sides)
        return self._model.log_odds(words, dense) - self._threshold, lean


def train_detector(
    labels: Source,
    *,
    method: Literal["logistic", "naive-bayes"] = "logistic",
    encoder: "Encoder | None" = None,
) -> Detector:
    """Learn which sentences are comparisons.

    Args:
        labels: A table with ``sentence``, and either ``comparative`` (yes or no) or ``winner``
            (``none`` for no comparison). A corrected table from `extract` will do.
        method: ``"naive-bayes"`` on a bag of words is the CompareGem paper's step (§6.1).
            ``"logistic"`` also sees phrases and grammar, and picks the threshold that gives the
            best F1 in cross-validation on `labels`.
        encoder: A pretrained encoder whose reading joins the features of ``"logistic"``. The
            labels then need their two sides.
    """
    if method not in ("logistic", "naive-bayes"):
        raise InputError(f"{method!r} is not a detector. Choose 'logistic' or 'naive-bayes'.")
    if method == "naive-bayes" and encoder is not None:
        raise InputError("Naive Bayes counts words, and takes no encoder. Choose 'logistic'.")
    sentences, sides, is_comparison = read_labels(labels)
    # Sides that only the comparisons have would give the answer away.
    use_sides = all(
        np.mean([has_sides(sentences[at], *sides[at]) for at in np.flatnonzero(rows)]) > 0.8
        for rows in (is_comparison, ~is_comparison)
    )
    if encoder is not None and not use_sides:
        raise InputError(
            "The encoder reads a sentence against its two sides. Give every labelled sentence its "
            "'first' and 'second', also where it is no comparison, or train without the encoder."
        )
    features = Features(bag_of_words=method == "naive-bayes", use_sides=use_sides)
    words = features.fit(sentences, sides)
    if method == "naive-bayes":
        return Detector(features, _naive_bayes(words, is_comparison), 0.0, None)
    dense, _ = _encode(encoder, sentences, sides)
    threshold = _best_threshold(words, dense, is_comparison, sentences)
    return Detector(features, _logistic(words, dense, is_comparison), threshold, encoder)


def _encode(
    encoder: "Encoder | None", sentences: Sequence[str], sides: Sides
) -> tuple[np.ndarray, np.ndarray]:
    """Features that do not change when the sides swap, and the lean towards the first side."""
    if encoder is None:
        return np.zeros((len(sentences), 0)), np.zeros(len(sentences))
    vectors, lean = encoder.read(sentences, [s[0] for s in sides], [s[1] for s in sides])
    signed, unsigned = np.split(vectors, 2, axis=1)
    towards_winner = signed * np.sign(lean)[:, None]
    return np.c_[1.5 * unsigned, 1.5 * towards_winner, np.abs(lean) / 2], lean


def _naive_bayes(counts: "csr_array", is_comparison: np.ndarray) -> _Linear:
    from sklearn.naive_bayes import MultinomialNB

    model = MultinomialNB().fit(counts, is_comparison)
    weights = model.feature_log_prob_[1] - model.feature_log_prob_[0]
    return _Linear(weights, model.class_log_prior_[1] - model.class_log_prior_[0])


def _design(words: "csr_array", scales: np.ndarray, dense: np.ndarray) -> "csr_array":
    from scipy import sparse
    from sklearn.preprocessing import normalize

    rows = sparse.hstack([normalize(words @ sparse.diags_array(scales)), dense], format="csr")
    return np.sqrt(_STRENGTH) * rows


def _logistic(words: "csr_array", dense: np.ndarray, is_comparison: np.ndarray) -> _Linear:
    """Logistic regression, with each feature scaled by how well it tells the classes apart."""
    from sklearn.linear_model import LogisticRegression

    yes, no = ((words[rows] > 0).sum(axis=0) for rows in (is_comparison, ~is_comparison))
    share = yes.sum() / (yes.sum() + no.sum())
    scales = np.abs(np.log(yes / share + _SMOOTHING) - np.log(no / (1 - share) + _SMOOTHING))
    scales[yes + no == 0] = 0
    model = LogisticRegression(class_weight="balanced", max_iter=1_000)
    model.fit(_design(words, scales, dense), is_comparison)
    return _Linear(model.coef_[0], model.intercept_[0], scales)


def _best_threshold(
    words: "csr_array", dense: np.ndarray, is_comparison: np.ndarray, sentences: Sequence[str]
) -> float:
    """The cut in log odds with the best F1 on held-out sentences."""
    # Sentences are dealt out class by class, so that every fold trains on both.
    by_class = np.array(sentences, object)[np.argsort(is_comparison, kind="stable")]
    fold_of = {sentence: at % _FOLDS for at, sentence in enumerate(dict.fromkeys(by_class))}
    folds = np.array([fold_of[sentence] for sentence in sentences])
    held_out = np.zeros(len(sentences))
    for fold in np.unique(folds):
        test = folds == fold
        if len(set(is_comparison[~test])) == 2:
            model = _logistic(words[~test], dense[~test], is_comparison[~test])
            held_out[test] = model.log_odds(words[test], dense[test])
    cuts = np.linspace(-3, 3, 61)
    taken = held_out > cuts[:, None]
    f1 = 2 * taken[:, is_comparison].sum(axis=1) / (taken.sum(axis=1) + is_comparison.sum())
    # The curve's sharp peaks are noise. Of equally good cuts, the one nearest zero is taken.
    smooth = np.convolve(f1, np.hanning(9) / 4, "same") - 1e-4 * np.abs(cuts)
    return float(cuts[smooth.argmax()])
