"""The Good Grief slides' experiments on every rating set, with the default rater and two peers.

    python benchmarks/rating.py [--sets NAME ...] [--reuse]

Every method gets the same eight ninths of a set, makes its choices on a part of those, and
predicts the last ninth. That is done three times, with three test parts that do not overlap, and
the figures pool them. Predictions are kept in results/; --reuse takes those that are there.
"""

import argparse
import sys
import warnings

import numpy as np
import pandas as pd
import rating_tables
from common import result_path, show
from rating_data import ASPECTS, TEST_PARTS, load
from rating_peers import PEERS, predict_with_peer
from sklearn.base import clone

from compare_ppl.rating import GoodGriefRater, MajorityRater, OrdinalRater, PRankRater

RATERS = {
    "majority": MajorityRater(),
    "prank": PRankRater(),
    "sim": PRankRater(similarity=True),
    "gg-decode": GoodGriefRater(joint_training=False),
    "gg": GoodGriefRater(),
    "gg-printed-rule": GoodGriefRater(rule="printed"),
    "prank-averaged": PRankRater(average=True),
    "gg-averaged": GoodGriefRater(average=True),
    "pairwise-averaged": GoodGriefRater(average=True, meta_model="pairwise"),
    "order-averaged": GoodGriefRater(average=True, meta_model="order"),
    "ordinal": OrdinalRater(),
}


def predict(method, data, test_part):
    """Arrays over the test part: `stars`, and what else the method has to say."""
    if method in PEERS:
        return {"stars": predict_with_peer(method, data, test_part)}
    known = data.part != test_part
    rater = clone(RATERS[method]).fit(data.reviews[known], data.stars[known])
    reviews = data.reviews[~known]
    found = {"stars": rater.predict(reviews)}
    if method == "gg":
        features = rater._features_of(list(reviews) if reviews.ndim == 1 else reviews)
        found["agreement"] = rater._model.meta_scores(features)[:, 0] / rater.agreement_scale_
    if method == "ordinal":
        found["p_agreement"] = rater.predict_agreement(reviews)
        found |= dict(zip(rater.aspects_, rater.predict_proba(reviews), strict=True))
    return found


def pooled_predictions(method, data, *, reuse):
    """`predict` over all the test parts, one after the other."""
    parts = []
    for test_part in TEST_PARTS:
        path = result_path(f"rating-{data.name}-{method}-{test_part}.npz")
        if not (reuse and path.exists()):
            print(f"{data.name}: {method}, test part {test_part}", file=sys.stderr, flush=True)
            np.savez(path, **predict(method, data, test_part))
        parts.append(np.load(path))
    return {name: np.concatenate([part[name] for part in parts]) for name in parts[0]}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sets", nargs="+", choices=ASPECTS, default=list(ASPECTS))
    parser.add_argument("--reuse", action="store_true")
    args = parser.parse_args()
    warnings.filterwarnings("ignore", "Unknown solver options")  # from mord

    results = {}
    for name in args.sets:
        data = load(name)
        truth = pd.concat([data.stars[data.part == part] for part in TEST_PARTS])
        found = {each: pooled_predictions(each, data, reuse=args.reuse) for each in RATERS | PEERS}
        results[name] = rating_tables.Results(truth, found)
        show(f"rating-aspects-{name}", results[name].by_aspect())
    for title, table in rating_tables.summaries(results).items():
        show(f"rating-{title}", table)
    rating_tables.plot(results).savefig(result_path("rating-agreement.png"), dpi=110)


if __name__ == "__main__":
    main()
