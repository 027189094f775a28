"""What sentence vectors add to praise and blame."""

from dataclasses import replace

import numpy as np
import pandas as pd

from compare_ppl.language.phrases import span_codes
from compare_ppl.readers.encoder.model import Model
from compare_ppl.readers.opinions.polarity import Polarity
from compare_ppl.readers.opinions.wording import Wording
from compare_ppl.regression import ridge

# The mean difference within these pairs is the direction of praise. A multilingual model finds
# the same direction in any language, so it reads files that have no stars.
_OPPOSITES = {
    "It is excellent.": "It is terrible.",
    "I love it.": "I hate it.",
    "Very good.": "Very bad.",
    "I recommend it.": "I do not recommend it.",
    "It works well.": "It does not work.",
    "We were very satisfied.": "We were disappointed.",
    "No problems at all.": "There were many problems.",
    "Well worth the money.": "Too expensive, a waste of money.",
    "They were kind and helpful.": "They were rude and unhelpful.",
    "Quick and easy.": "Slow and difficult.",
    "Pleasant and comfortable.": "Unpleasant and uncomfortable.",
    "High quality.": "Poor quality.",
    "Better than I expected.": "Worse than I expected.",
    "I will come back.": "Never again.",
    "It is just right.": "It could be better.",
    "Everything is there.": "Something is missing.",
}
_PLAIN_TONE = 2.0  # of the praise above
_USUAL_SHARE = 0.4  # neutral lies this far from the opposites' middle to the corpus's usual clause
_OPPOSITES_SHARE = 0.25  # of what is learned from, where the fast reader has a view too
_ENCODER_SHARE = 0.45  # of a clause's tone, when both have read it
_PENALTY = 6.0  # in clauses' worth of variance
_STUDENT_PENALTY = 2.0
_FEW_CLAUSES = 100  # at which the regression counts for as much as the opposites


def encoded_tones(model: Model, vectors: np.ndarray, tone: np.ndarray | None) -> np.ndarray:
    """Each clause's tone by its vector, on a scale fitted to any `tone` of the fast reader's.

    The regression keeps what the fast reader gets right on the whole, as its slips have no
    direction among the vectors.
    """
    praise, blame = (model.embed([*side]).mean(0) for side in (_OPPOSITES, _OPPOSITES.values()))
    weights = 2 * _PLAIN_TONE * (praise - blame) / max(np.sum((praise - blame) ** 2), 1e-12)
    neutral = (1 - _USUAL_SHARE) * (praise + blame) / 2 + _USUAL_SHARE * vectors.mean(axis=0)
    plain = (vectors - neutral) @ weights
    if tone is None:
        return plain
    target = _OPPOSITES_SHARE * plain + (1 - _OPPOSITES_SHARE) * 4 * np.tanh(tone / 4)
    centred = (vectors - vectors.mean(axis=0)).astype(float)
    gram = centred.T @ centred
    penalty = (_PENALTY * np.trace(gram) / len(vectors) + 1e-9) * np.eye(len(gram))
    learned = centred @ np.linalg.solve(gram + penalty, centred.T @ target)
    learned *= min(target.std() / max(learned.std(), 1e-9), 2)
    trust = len(vectors) / (len(vectors) + _FEW_CLAUSES)
    return trust * (target.mean() + learned) + (1 - trust) * plain


def taught(polarity: Polarity, wording: Wording, encoded: np.ndarray, *, alone: bool) -> Polarity:
    """`polarity`, moved towards the `encoded` tones, or all the way if they stand `alone`.

    Its weights learn what carries over to other clauses. The rest is kept clause by clause, but
    not where a form or a word of the user's fixes the side.
    """
    is_given = wording.text.clauses.total(~np.isnan(wording.given)) > 0
    is_free = ~(is_given | (wording.form_side != 0) | wording.is_aside)
    error = (encoded - polarity.read(wording)[0]) * is_free * (1 if alone else _ENCODER_SHARE)
    matrix, offset = wording.matrix(polarity.features), float(error.mean())
    change = ridge(matrix, error[:, None] - offset, np.ones((len(error), 1)), _STUDENT_PENALTY)
    polarity = replace(
        polarity,
        weights=polarity.weights + change,
        offset=polarity.offset + offset,
        mean_tone=polarity.mean_tone + offset,
    )
    codes = span_codes(wording.text, wording.text.clauses.bounds)
    rest = pd.Series(_ENCODER_SHARE * (encoded - polarity.read(wording)[0]), codes)
    rest = rest[is_free].groupby(level=0).mean()
    return replace(polarity, clauses=rest.index, corrections=rest.to_numpy(np.float32))
