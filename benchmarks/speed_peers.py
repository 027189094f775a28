"""What a user would write in place of ``compare-ppl rank``. Each job reads a file and writes files.

python benchmarks/speed_peers.py pipeline|arena|vader FILE FOLDER [ASPECTS]
"""

import sys
import tomllib
from pathlib import Path

import numpy as np
import pandas as pd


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
    return pd.DataFrame({"entity": names, "score": scores})


def arena(rows, folder):
    """arena-rank's Bradley-Terry with its default intervals, which are in closed form."""
    from arena_rank.models.bradley_terry import BradleyTerry
    from arena_rank.utils.data_utils import PairDataset

    outcomes = {"first": 1.0, "second": 0.0, "tie": 0.5}
    votes = PairDataset.from_pandas(rows, ["first", "second"], outcome_map=outcomes.get)
    found = BradleyTerry(len(votes.competitors)).compute_ratings_and_cis(votes)
    return pd.DataFrame(found).rename(columns={"competitors": "entity", "ratings": "score"})


def vader(rows, folder, aspects):
    """The VADER script. It writes the products' means, and no clauses, intervals or report."""
    from reviews_measures import vader_script

    means = vader_script(rows, tomllib.loads(Path(aspects).read_text(encoding="utf-8")))
    return means.rename(columns={"overall": "score"}).rename_axis("entity").reset_index()


if __name__ == "__main__":
    job, path, folder, *more = sys.argv[1:]
    Path(folder).mkdir(exist_ok=True)
    table = pd.read_csv(path, dtype=str, keep_default_na=False)
    peer = {"pipeline": pipeline, "arena": arena, "vader": vader}[job]
    peer(table, Path(folder), *more).to_csv(Path(folder, "rankings.csv"), index=False)
