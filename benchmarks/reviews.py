"""Rankings from reviews, with aspect names only, beside the VADER script and mean stars.

    python benchmarks/reviews.py [hotels] [lounges] [sedans] [services] [--seeds 0 1 2 3 4]

Settings were chosen on seeds from 100 up. The sedans have only one set of owners' scores, so their
seeds change the reader's sample and the fit, and nothing of them is held out.
"""

import argparse
import warnings

import numpy as np
import pandas as pd
from common import show
from labelled_data import HALVES, load
from reviews_data import ASPECTS, mean_ratings, rated_reviews, sedans, split_half
from reviews_measures import (
    agreement,
    calls,
    calls_against_labels,
    mean_stars,
    ranked,
    vader_script,
)

import compare_ppl


def fit(reviews, task, seed, evidence=None):
    return compare_ppl.rank(reviews, aspects=task.aspects, evidence=evidence, seed=seed)


def judged(ranking, task):
    names = task.truth.columns
    draws = {name: ranking.scores(name if name in ranking.aspects else "overall") for name in names}
    scores = pd.DataFrame({name: table.mean() for name, table in draws.items()})
    truth = task.truth.reindex(scores.index)
    draws = {name: table[ranked(ranking, name)] for name, table in draws.items()}
    return agreement(scores, task.truth) | calls(draws, truth)


def on_a_pile(task, seed):
    reviews, aspects = task.reviews, list(task.aspects)
    text, starred = reviews[["product", "text"]], reviews[["product", "text", "stars"]]
    fifth = reviews.copy()
    fifth.loc[np.random.default_rng(seed).random(len(fifth)) >= 0.2, aspects] = np.nan
    return {
        "VADER script": agreement(vader_script(text, task.aspects), task.truth),
        "ours, text": judged(fit(text, task, seed), task),
        "mean stars": agreement(mean_stars(reviews, aspects), task.truth),
        "ours, stars": judged(fit(starred, task, seed, "stars"), task),
        "ours, text and stars": judged(fit(starred, task, seed), task),
        "mean aspect stars on a fifth": agreement(mean_ratings(fifth, aspects), task.truth),
        "ours, and aspect stars on a fifth": judged(fit(fifth, task, seed), task),
        "ceiling": agreement(mean_ratings(reviews, aspects), task.truth),
    }


def on_sedans(seeds):
    task = sedans()
    script = {"VADER script": agreement(vader_script(task.reviews, task.aspects), task.truth)}
    kinds = ("comparisons", "opinions", "comparisons,opinions")
    runs = []
    for seed in seeds:
        fits = {kind: fit(task.reviews, task, seed, kind) for kind in kinds}
        runs.append(script | {f"ours, {k}": judged(one, task) for k, one in fits.items()})
    return runs


def on_services():
    rows = {}
    for half in (None, *HALVES):
        data = load("services", half)
        ranking = compare_ppl.rank(data.reviews, aspects=data.aspects)
        rows[half or "all"] = calls_against_labels(ranking, data)
    return pd.DataFrame(rows).T


def stars_alone():
    reviews = rated_reviews("hotels")[["product", "stars"]]
    scores = compare_ppl.rank(reviews).scores().mean()
    return scores.corr(reviews.groupby("product")["stars"].mean(), method="spearman")


def main():
    parser = argparse.ArgumentParser()
    parser.add_argument("sets", nargs="*", default=[*ASPECTS, "sedans", "services"])
    parser.add_argument("--seeds", nargs="+", type=int, default=range(5))
    args = parser.parse_args()
    warnings.simplefilter("ignore", compare_ppl.DataWarning)
    for name in args.sets:
        if name == "services":
            show("reviews_services", on_services())
            continue
        if name == "sedans":
            runs = on_sedans(args.seeds)
        else:
            runs = [on_a_pile(task, s) for s in args.seeds for task in split_half(name, s)]
        by_method = pd.concat(pd.DataFrame(run).T for run in runs).groupby(level=0, sort=False)
        show(
            f"reviews_{name}", by_method.mean().join(by_method.sem().iloc[:, :3].add_suffix(" se"))
        )
    if "hotels" in args.sets:
        print(f"All the hotels' stars, against their means: Spearman {stars_alone():.3f}")


if __name__ == "__main__":
    main()
