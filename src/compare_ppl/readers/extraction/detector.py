"""A detector of comparative sentences that learns from a user's labels."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Literal

import numpy as np
import pandas as pd
from scipy import sparse

from compare_ppl.errors import InputError
from compare_ppl.files import Source
from compare_ppl.readers.extraction.detector_features import Sides, between_sides, features
from compare_ppl.readers.extraction.labels import read_labels, read_sentences
from compare_ppl.regression import logistic

if TYPE_CHECKING:
    from compare_ppl.readers.encoder import Encoder

_SMOOTHING = 3.0  # sightings of a feature that are assumed to tell nothing
_SCALES = (2.0, 3.0, 10.0)  # of the prior: for rows of unit length, an encoder's, the intercept


class Detector:
    """Says which sentences compare two things. Made by `train_detector`."""

    def __init__(
        self,
        sentences: Sequence[str],
        sides: Sides | None,
        label: np.ndarray,
        bag: bool,
        encoder: "Encoder | None",
    ) -> None:
        from sklearn.feature_extraction.text import CountVectorizer

        self._bag, self._uses_sides, self._encoder = bag, sides is not None, encoder
        self._counter = CountVectorizer(analyzer=list, dtype=np.float32)
        counts = sparse.csr_array(self._counter.fit_transform(features(sentences, sides, bag=bag)))
        yes, no = counts[label].sum(axis=0), counts[~label].sum(axis=0)
        if bag:  # multinomial naive Bayes
            ratio = np.log((yes + 1) / (yes + 1).sum()) - np.log((no + 1) / (no + 1).sum())
            self._weights = [ratio, np.zeros(0), np.log([label.sum() / (~label).sum()])]
            return
        # Each feature is scaled by how well it tells the classes apart, and they weigh the same.
        share = yes.sum() / (yes + no).sum()
        self._scale = abs(np.log(yes / share + _SMOOTHING) - np.log(no / (1 - share) + _SMOOTHING))
        weight = 0.5 / np.where(label, label.mean(), 1 - label.mean())
        blocks, _ = self._blocks(counts, sentences, sides or ())
        self._weights = logistic(blocks, label, _SCALES, weight=weight)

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
        seen = features(sentences, sides if self._uses_sides else None, bag=self._bag)
        blocks, lean = self._blocks(
            sparse.csr_array(self._counter.transform(seen)), sentences, sides
        )
        return np.sum([x @ w for x, w in zip(blocks, self._weights, strict=True)], axis=0), lean

    def _blocks(
        self, counts: sparse.csr_array, sentences: Sequence[str], sides: Sides
    ) -> tuple[list[np.ndarray], np.ndarray]:
        """Words, what an encoder reads whichever side is first, and ones. Also its lean."""
        from sklearn.preprocessing import normalize

        words = counts if self._bag else normalize(counts @ sparse.diags_array(self._scale))
        dense, lean = np.zeros((len(sentences), 0)), np.zeros(len(sentences))
        if self._encoder is not None:
            first, second = zip(*sides, strict=True)
            vectors, lean = self._encoder.read(sentences, first, second)
            signed, unsigned = np.split(vectors, 2, axis=1)
            dense = np.c_[unsigned, signed * np.sign(lean)[:, None], np.abs(lean) / 3]
        return [words, dense, np.ones((len(sentences), 1))], lean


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
            ``"logistic"`` also sees phrases, classes of words, and what joins the two sides.
        encoder: A pretrained encoder whose reading joins the features of ``"logistic"``. The
            labels then need their two sides.
    """
    if method not in ("logistic", "naive-bayes"):
        raise InputError(f"{method!r} is not a detector. Choose 'logistic' or 'naive-bayes'.")
    if method == "naive-bayes" and encoder is not None:
        raise InputError("Naive Bayes counts words, and takes no encoder. Choose 'logistic'.")
    sentences, sides, label = read_labels(labels)
    # Sides that only the comparisons have would give the answer away.
    has_sides = [
        between_sides(s, *pair) is not None for s, pair in zip(sentences, sides, strict=True)
    ]
    use_sides = (np.bincount(label, has_sides) > 0.8 * np.bincount(label)).all()
    if encoder is not None and not use_sides:
        raise InputError(
            "The encoder reads a sentence against its two sides. Give every labelled sentence its "
            "'first' and 'second', also where it is no comparison, or train without the encoder."
        )
    return Detector(sentences, sides if use_sides else None, label, method != "logistic", encoder)
