"""Simulation-based calibration: do 90% intervals of score differences hold the truth that often?

True scores are drawn from the prior, a corpus is made to follow them, half its labels are hidden,
and `rank` is run. The paper's model gets corpora from its own generative process. The default
model does not generate text, so it gets real sentences with the names replaced (§6.3.3).
"""

import argparse
import re
import time
import warnings
from functools import cache, partial

import numpy as np
import pandas as pd
from common import read, show
from scipy.special import expit

import compare_ppl as cp
from compare_ppl.modelling.priors import Priors

SENTENCES = 320
REPLICATES = {"svi": 60, "nuts": 24, "cavi": 24, "gibbs": 12}
EFFORTS = {
    "svi": cp.Effort(draws=1000),
    "nuts": cp.Effort(chains=1, steps=150, draws=300),
    "cavi": cp.Effort(draws=1000),
    "gibbs": cp.Effort(chains=1, steps=150, draws=300),
}


@cache
def real_sentences():
    """CompSent-19's comparisons, shuffled, each as the pieces of text around its two names."""
    table = read("comparisons/compsent.csv.gz").query("winner != 'none'")

    def pieces(row):
        names = "|".join(map(re.escape, sorted([row.first, row.second], key=len, reverse=True)))
        parts = re.split(rf"(?<!\w)({names})(?!\w)", row.sentence, flags=re.IGNORECASE)
        parts[1::2] = [int(name.lower() != row.first.lower()) for name in parts[1::2]]
        return parts

    table["pieces"] = [pieces(row) for row in table.itertuples()]
    table = table[[set(parts[1::2]) == {0, 1} for parts in table["pieces"]]]
    return table.sample(frac=1, random_state=0)


def recast(seed, labelled, *, entities, by_domain=False):
    """Real sentences about made-up entities. The winner of each contest takes the winning place.

    The replicates take turns over a few disjoint sets of sentences, so that little recompiles.
    """
    rng, prior = np.random.default_rng(seed), Priors()
    start = seed % (len(real_sentences()) // SENTENCES) * SENTENCES
    rows = real_sentences().iloc[start : start + SENTENCES]
    aspect, titles = pd.factorize(
        rows["domain"] if by_domain else pd.Series(["overall"] * len(rows))
    )
    shared = prior.aspect_correlation
    score = prior.score_scale * (
        shared**0.5 * rng.normal(size=(entities, 1))
        + (1 - shared) ** 0.5 * rng.normal(size=(entities, len(titles)))
    )
    one = rng.integers(entities, size=len(rows))
    other = (one + rng.integers(1, entities, size=len(rows))) % entities
    lead = prior.sensitivity * (score[one, aspect] - score[other, aspect])
    one_is_first = (rng.random(len(rows)) < expit(lead)) == (rows["winner"] == "first")
    names = np.array([f"Brand{number:03}" for number in range(entities)])
    pairs = names[np.where(one_is_first, [one, other], [other, one]).T]
    shown = rng.permutation(len(rows)) < labelled * len(rows)
    table = pd.DataFrame(pairs, columns=["first", "second"]).assign(
        sentence=[
            "".join(part if isinstance(part, str) else pair[part] for part in parts)
            for parts, pair in zip(rows["pieces"], pairs, strict=True)
        ],
        winner=np.where(shown, rows["winner"], ""),
        aspect=np.where(shown, titles[aspect], ""),
    )
    return table, pd.DataFrame(score, names, titles), "default"


def simulated(seed, labelled, *, entities):
    corpus = cp.simulate(
        sentences=SENTENCES, entities=entities, aspects=2, features=30, labelled=labelled, seed=seed
    )
    return corpus.comparisons, corpus.scores, "paper"


SETTINGS = {
    "real, sparse": partial(recast, entities=80),
    "real, dense": partial(recast, entities=12),
    "real, three aspects": partial(recast, entities=16, by_domain=True),
    "simulated, sparse": partial(simulated, entities=48),
    "simulated, dense": partial(simulated, entities=8),
}


def coverage(ranking, truth):
    """The share of true differences inside their 50% and 90% intervals, and the latter's width."""
    found = []
    for aspect in truth.columns.intersection(ranking.aspects):
        group = ranking.rankings.query("aspect == @aspect").set_index("entity")["group"]
        draws = ranking.scores(aspect)[group.index].to_numpy()
        true = truth.loc[group.index, aspect].to_numpy()
        one, other = np.nonzero(np.triu(group.to_numpy() == group.to_numpy()[:, None], 1))
        # Weibull's quantiles hold their share of a further draw however short the chain is.
        low, lower, upper, high = np.quantile(
            draws[:, one] - draws[:, other], [0.05, 0.25, 0.75, 0.95], axis=0, method="weibull"
        )
        lead = true[one] - true[other]
        found.append(
            [(lower <= lead) & (lead <= upper), (low <= lead) & (lead <= high), high - low]
        )
    return np.concatenate(found, axis=1).mean(axis=1)


def measure(setting, engine, seeds, labelled):
    results, began = [], time.process_time()
    for seed in seeds:
        table, truth, preset = SETTINGS[setting](seed, labelled)
        with warnings.catch_warnings():
            warnings.simplefilter("ignore", cp.FitWarning)  # short chains; no replicate is dropped
            ranking = cp.rank(
                table, engine=engine, preset=preset, effort=EFFORTS[engine], seed=seed
            )
        results.append(coverage(ranking, truth))
    half, most, width = np.transpose(results)
    return {
        "replicates": len(seeds),
        "covered_90": 100 * most.mean(),
        "error_90": 100 * most.std(ddof=1) / len(seeds) ** 0.5,  # pairs of one corpus move together
        "covered_50": 100 * half.mean(),
        "width_90": width.mean(),
        "cpu_seconds": time.process_time() - began,
    }


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--engines", nargs="+", choices=EFFORTS, default=list(EFFORTS))
    parser.add_argument("--settings", nargs="+", choices=SETTINGS, default=list(SETTINGS))
    parser.add_argument("--replicates", type=int, help="default: 60 for svi, fewer for the rest")
    parser.add_argument("--first-seed", type=int, default=1000)
    parser.add_argument("--labelled", type=float, default=0.5, help="the share of labels shown")
    args = parser.parse_args()
    results = {}
    for engine in args.engines:
        seeds = range(args.first_seed, args.first_seed + (args.replicates or REPLICATES[engine]))
        for setting in args.settings:
            results[engine, setting] = found = measure(setting, engine, seeds, args.labelled)
            print(engine, setting, {k: round(float(v), 2) for k, v in found.items()}, flush=True)
    table = pd.DataFrame(results).T.rename_axis(["engine", "setting"])
    show("_".join(["calibration", *args.engines, f"{args.labelled:g}"]), table, 2)


if __name__ == "__main__":
    main()
