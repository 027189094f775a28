"""What an audit teaches, and whether the corrected shares cover people's counts.

    python benchmarks/audit.py

People's labels on a random sample stand in for the audit. Every measure is on the other reviews.
"""

from itertools import product
from operator import itemgetter

import labelled_data
import numpy as np
import pandas as pd
from common import show
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression

from compare_ppl.language.vectors import embed, unit
from compare_ppl.modelling.shares import Shares
from compare_ppl.readers.audit.reviews import SIDES
from compare_ppl.readers.audit.sheets import read_audit, with_products
from compare_ppl.readers.audit.teaching import taught
from compare_ppl.readers.guidance import Guidance
from compare_ppl.readers.opinions.by_review import sides
from compare_ppl.readers.opinions.learning import learn_from
from compare_ppl.readers.opinions.sample import Sample

SEEDS = range(100, 103)  # settings were chosen on other draws, from the same reviews
DRAWS = {0: 1, 200: 3, 600: 3, 2000: 1}  # for each size of audit
OPINIONS = {side: name for name, side in labelled_data.SIDES.items()}


def split(reviews, size, seed):
    return np.split(np.random.default_rng(seed).permutation(reviews), [size])


class Trial:
    """One labelled set, and the reader that its text and its aspects' names give."""

    def __init__(self, name):
        self.data = labelled_data.load(name)
        self.texts, self.products = (self.data.reviews[c].tolist() for c in ("text", "product"))
        self.sample = Sample.of(self.texts, self.products)
        self.reader = learn_from(self.sample, Guidance(seeds={a: [] for a in self.data.aspects}))

    def sheet(self, rows):
        labels = []
        for row in rows:
            pairs = zip(self.data.aspects, self.data.side[row], strict=True)
            said = [(aspect, OPINIONS[side]) for aspect, side in pairs if side]
            labels += [(self.texts[row], *label) for label in said or [("", "none")]]
        return pd.DataFrame(labels, columns=["text", "aspect", "opinion"])

    def run(self, size, seed):
        """The other reviews, the taught reader's sides on them, and what the audit found."""
        audited, rest = split(len(self.texts), size, seed)
        audit = read_audit(self.sheet(audited) if size else None)
        audit = with_products(audit, self.texts, self.products)
        reader = taught(self.reader, self.sample, audit[:0], audit)
        ours = sides(reader.read(self.texts, self.products))[rest, 1:]
        return self.data.take(rest), ours, reader.audit


def measures(data, ours, audit):
    true, found = (labelled_data.counts(side, data).to_numpy() for side in (data.side, ours))
    shares = Shares.of(found, data.reviews.groupby("product").size())
    result = {"F1": labelled_data.f1(ours, data)}
    if audit:
        labelled, seen, both = audit.counts[:, audit.checked].sum(axis=1)
        result["F1 as reported"] = 2 * both / (labelled + seen)
        counts = np.hstack(
            [audit.counts[:, 1:, side == SIDES][..., 0] for side in data.labelled_sides]
        )
        shares = shares.corrected(*counts)
    (low, high), share, large = shares.interval(), true / shares.reviews, true >= 10
    return result | {
        "counts right": labelled_data.counts_right(ours, data),
        "shares right": 1 - np.abs(shares.count - true).sum() / true.sum(),
        "covered": ((low <= share) & (share <= high))[large].mean(),
        "high over low": np.median(high[large] / np.maximum(low[large], 1e-9)),
    }


def regression(data, size, seed):
    """The baseline: logistic regression for each aspect and side, on tf-idf and word vectors.

    It counts the audit's share of the reviews, and gets the best of its penalties.
    """
    audited, rest = split(len(data.side), size, seed)
    texts = data.reviews["text"].str.lower().tolist()
    words = TfidfVectorizer(min_df=2, sublinear_tf=True).fit_transform(texts)
    known = np.flatnonzero(words[audited].sum(axis=0))
    features = np.hstack([words[:, known].toarray(), unit(embed(texts))], dtype="f4")
    results = []
    for penalty in (1, 0.1):
        found = np.zeros_like(data.side[rest])
        for aspect, side in product(range(len(data.aspects)), data.labelled_sides):
            if (says := data.side[audited, aspect] == side).any():
                model = LogisticRegression(alpha=penalty).fit(features[audited], says)
                odds = model.decision_function(features)[rest]
                found[odds > np.quantile(odds, 1 - says.mean()), aspect] = side
        results.append(measures(data.take(rest), found, None))
    return max(results, key=itemgetter("F1"))


def main():
    rows = {}
    for name in labelled_data.SETS:
        trial = Trial(name)
        for size, draws in DRAWS.items():
            runs = [measures(*trial.run(size, seed)) for seed in SEEDS[:draws]]
            rows[name, size, "reader"] = pd.DataFrame(runs).mean()
        runs = [regression(trial.data, 600, seed) for seed in SEEDS]
        rows[name, 600, "regression"] = pd.DataFrame(runs).mean()
    show("audit", pd.DataFrame(rows).T)


if __name__ == "__main__":
    main()
