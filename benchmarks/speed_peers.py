"""What a user would write in place of ``compare-ppl rank``. Each job reads a file and writes files.

python benchmarks/speed_peers.py pipeline|bootstrap FILE FOLDER
"""

import json
import sys
import time
from pathlib import Path

import numpy as np
import pandas as pd

BOOTSTRAP_ROUNDS, TIMED_ROUNDS = 1000, 20


def pipeline(rows, folder):
    """A linear SVM on words before, between and after the mentions, then Bradley-Terry.

    Bradley-Terry is a sparse logistic regression, which is quicker than choix or evalica at
    10,000 entities. Nothing is tuned, and there are no intervals and no report.
    """
    from scipy import sparse
    from sklearn.feature_extraction.text import CountVectorizer
    from sklearn.linear_model import LogisticRegression
    from sklearn.svm import LinearSVC

    parts = []
    for sentence, first, second in zip(*(rows[c].tolist() for c in rows.columns[:3]), strict=True):
        before, _, rest = sentence.partition(first)
        between, _, after = rest.partition(second)
        parts.append((before, between, after))
    known = (rows["winner"] != "").to_numpy()
    features = sparse.hstack(
        [CountVectorizer(min_df=2).fit_transform(texts) for texts in zip(*parts, strict=True)],
        format="csr",
    )
    wins = (rows["winner"] == "first").to_numpy(copy=True)
    wins[~known] = LinearSVC().fit(features[known], wins[known]).predict(features[~known])

    sides, names = pd.factorize(rows[["first", "second"]].to_numpy().ravel())
    signs, starts = np.tile([1.0, -1.0], len(rows)), np.arange(0, len(sides) + 1, 2)
    design = sparse.csr_matrix((signs, sides, starts))
    scores = LogisticRegression(fit_intercept=False, max_iter=1000).fit(design, wins).coef_[0]
    rows.assign(p_first=wins.astype(int)).to_csv(folder / "sentences.csv", index=False)
    return pd.DataFrame({"entity": names, "score": scores}), 0.0


def bootstrap(rows, folder):
    """evalica's Bradley-Terry with percentile intervals. Some rounds are run, the rest scaled."""
    import evalica

    sides, names = pd.factorize(rows[["first", "second"]].to_numpy().ravel())
    first, second = sides.reshape(-1, 2).T
    outcomes = {"first": evalica.Winner.X, "second": evalica.Winner.Y, "tie": evalica.Winner.Draw}
    winners, index = rows["winner"].map(outcomes).to_numpy(np.uint8), pd.Index(range(len(names)))

    def fit(chosen):
        found = evalica.bradley_terry(first[chosen], second[chosen], winners[chosen], index=index)
        return np.log(found.scores.sort_index())

    score, rng = fit(slice(None)), np.random.default_rng(0)
    start = time.perf_counter()
    draws = [fit(rng.integers(len(rows), size=len(rows))) for _ in range(TIMED_ROUNDS)]
    skipped = (time.perf_counter() - start) * (BOOTSTRAP_ROUNDS / TIMED_ROUNDS - 1)
    low, high = np.quantile(draws, [0.025, 0.975], axis=0)
    return pd.DataFrame({"entity": names, "score": score, "low": low, "high": high}), skipped


if __name__ == "__main__":
    job, path, folder = sys.argv[1], sys.argv[2], Path(sys.argv[3])
    folder.mkdir(exist_ok=True)
    table = pd.read_csv(path, dtype=str, keep_default_na=False)
    rankings, skipped = {"pipeline": pipeline, "bootstrap": bootstrap}[job](table, folder)
    rankings.to_csv(folder / "rankings.csv", index=False)
    print(json.dumps({"skipped_seconds": skipped}))
