"""How well comparative sentences are detected, untrained and trained.

    python benchmarks/detection.py                  cross-validation on camera_all and jindal_liu
    python benchmarks/detection.py --encoder [DIR]  three classes on compsent's own test split

DIR is a folder in which the encoder's readings are kept between runs.
"""

import argparse

import numpy as np
import pandas as pd
from common import read, show
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import f1_score, precision_recall_fscore_support
from sklearn.model_selection import StratifiedGroupKFold

from compare_ppl.language.vocabulary import Vocabulary
from compare_ppl.readers.comparisons.judgements import Form, find_judgements
from compare_ppl.readers.comparisons.settings import ComparisonSettings
from compare_ppl.readers.comparisons.syntax import END, Syntax
from compare_ppl.reviews import train_detector

FOLDS = 10


def untrained(_, test):
    """Any construction that the rules know. Both data sets count equality and superlatives."""
    vocabulary = Vocabulary()
    word = np.concatenate([np.append(vocabulary.cut(s).word, END) for s in test["sentence"]])
    found = find_judgements(Syntax(word, vocabulary, {}, ComparisonSettings()))
    sentence = np.searchsorted(np.flatnonzero(word == END), found.position)
    return np.bincount(sentence, found.form != Form.PLAIN, len(test)) > 0


def tfidf_baseline(train, test):
    """Logistic regression on words and word pairs, its penalty tuned on a fifth of `train`."""
    vectorizer = TfidfVectorizer(ngram_range=(1, 2), sublinear_tf=True, min_df=2)
    rows, labels = vectorizer.fit_transform(train["sentence"]), train["comparative"] == "1"
    held = np.arange(len(train)) % 5 == 0

    def fit(scale, chosen):  # scaling the rows by s is the same as dividing the penalty by s²
        model = LogisticRegression(class_weight="balanced", max_iter=1_000)
        return model.fit(scale * rows[chosen], labels[chosen])

    scale = max(
        (1, 2, 4, 8), key=lambda s: f1_score(labels[held], fit(s, ~held).predict(s * rows[held]))
    )
    return fit(scale, held | ~held).predict(scale * vectorizer.transform(test["sentence"]))


def trained(method):
    return lambda train, test: train_detector(train, method=method).predict(test)["comparative"]


METHODS = {
    "untrained rules": untrained,
    "naive Bayes": trained("naive-bayes"),
    "TF-IDF baseline": tfidf_baseline,
    "logistic (default)": trained("logistic"),
}


def cross_validate(name):
    data = read(f"comparisons/{name}.csv.gz").drop_duplicates("sentence_id")
    data = data.reset_index(drop=True)
    # The sentences that played no part in designing the features.
    developed_on = (
        data[data["split"] != "test"] if "split" in data else data.sample(frac=0.6, random_state=0)
    )
    unseen = ~data.index.isin(developed_on.index)
    data = data[["sentence", "comparative"]]  # the sides would give the label away
    truth = data["comparative"] == "1"
    splitter = StratifiedGroupKFold(FOLDS, shuffle=True, random_state=0)
    folds = list(splitter.split(data, truth, groups=data["sentence"]))  # repeats stay together
    scores = {}
    for label, method in METHODS.items():
        predicted = np.zeros(len(data), bool)
        for train, test in folds:
            predicted[test] = method(data.iloc[train], data.iloc[test][["sentence"]])
        overall = precision_recall_fscore_support(truth, predicted, average="binary")[:3]
        scores[label] = (*overall, f1_score(truth[unseen], predicted[unseen]))
    show(
        f"detection_{name}",
        pd.DataFrame(scores, index=["precision", "recall", "F1", "F1 unseen"]).T,
    )


def three_classes(cache):
    from compare_ppl.readers.encoder import Encoder

    data = read("comparisons/compsent.csv.gz")
    train, test = data[data["split"] == "train"], data[data["split"] == "test"]
    detector = train_detector(train, encoder=Encoder(cache=cache or None))
    predicted = detector.predict(test.drop(columns="winner"))["winner"]
    classes = ["first", "second", "none"]
    by_class = f1_score(test["winner"], predicted, labels=classes, average=None)
    scores = {"overall (weighted)": f1_score(test["winner"], predicted, average="weighted")}
    scores |= dict(zip(classes, by_class, strict=True))
    show("detection_compsent", pd.DataFrame(scores, index=["F1"]))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--encoder", nargs="?", const="", metavar="DIR")
    arguments = parser.parse_args()
    if arguments.encoder is None:
        for data_set in ("camera_all", "jindal_liu"):
            cross_validate(data_set)
    else:
        three_classes(arguments.encoder)
