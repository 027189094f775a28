"""Tuned ridge regression and mord, the outside baselines for rating.

Both get TF-IDF over the same terms as the default rater. Each aspect's penalty is chosen on the
development part, and the model is then fitted again on the training and development parts together.
"""

import mord
import numpy as np
from sklearn.feature_extraction.text import TfidfTransformer
from sklearn.linear_model import Ridge

from compare_ppl.language.ngrams import Ngrams


def _ridge(penalty, features, stars, new):
    guess = Ridge(alpha=penalty).fit(features, stars).predict(new)
    return np.clip(np.round(guess), stars.min(), stars.max())


def _mord(penalty, features, stars, new):
    levels, ranks = np.unique(stars, return_inverse=True)
    return levels[mord.LogisticAT(alpha=penalty, max_iter=100).fit(features, ranks).predict(new)]


PEERS = {
    "ridge": (_ridge, (0.1, 0.25, 0.5, 1, 2, 4)),
    "mord": (_mord, (0.03, 0.1, 0.3, 1, 3)),
}


def predict_with_peer(name, data, test_part):
    """Stars ``[test review, aspect]`` from the peer called `name`."""
    predict, penalties = PEERS[name]
    train, development, test = data.split(test_part)
    known = np.concatenate([train, development])
    features = data.reviews
    if isinstance(features, np.ndarray):
        features = Ngrams.learn(features[known], rich=True)[0].transform(features)
    features = TfidfTransformer().fit(features[known]).transform(features.astype(float))

    def guess(penalty, stars, rows, new):
        rows = rows[~np.isnan(stars[rows])]
        return predict(penalty, features[rows], stars[rows], features[new])

    columns = []
    for stars in data.stars.to_numpy().T:
        losses = [
            np.nanmean(np.abs(guess(penalty, stars, train, development) - stars[development]))
            for penalty in penalties
        ]
        columns.append(guess(penalties[np.argmin(losses)], stars, known, test))
    return np.column_stack(columns)
