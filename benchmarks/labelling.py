"""Labels chosen by `Ranking.to_label`, against as many chosen at random.

    python benchmarks/labelling.py

Each repeat takes a random 70% of compsent's comparisons, hides every label, and reveals them in
rounds. Score error is the root mean square distance from the fit that sees all the labels.
"""

import numpy as np
import pandas as pd
from common import show
from comparegem_data import comparisons

import compare_ppl

REPEATS, ROUNDS, PER_ROUND = 10, 4, 50


def measure(ranking, rows, target):
    right = (ranking.sentences["p_first"] > 0.5) == (rows["winner"] == "first")
    error = np.sqrt(((ranking.scores().mean() - target) ** 2).mean())
    return {"score_error": error, "direction": right.mean()}


def main():
    records = []
    for repeat in range(REPEATS):
        rows = comparisons("compsent").sample(frac=0.7, random_state=repeat, ignore_index=True)
        target = compare_ppl.rank(rows).scores().mean()
        unlabelled = compare_ppl.rank(rows.assign(winner=""))
        for method in ("loop", "random"):
            ranking, shown = unlabelled, pd.Series(False, rows.index)
            for done in range(1, ROUNDS + 1):
                if method == "loop":
                    shown[ranking.to_label(PER_ROUND).index] = True
                else:
                    shown[rows[~shown].sample(PER_ROUND, random_state=repeat).index] = True
                ranking = compare_ppl.rank(rows.assign(winner=rows["winner"].where(shown, "")))
                key = {"labels": done * PER_ROUND, "method": method, "repeat": repeat}
                records.append(key | measure(ranking, rows, target))
    table = pd.DataFrame(records).set_index(["labels", "repeat", "method"]).unstack()
    means = table.groupby("labels").mean()
    ahead = table["score_error", "loop"] < table["score_error", "random"]
    means["repeats won", "loop"] = ahead.groupby("labels").sum()
    show("labelling", means)


if __name__ == "__main__":
    main()
