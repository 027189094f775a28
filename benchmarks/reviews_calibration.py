"""Do the 90% intervals of a ranking from reviews hold the truth that often?

    python benchmarks/reviews_calibration.py [--replicates 20] [--nuts 2]

Reviews are written clause by clause, which is not how the model describes them. The truth is the
answer that `rank` gives on 30 times as many reviews of the same products.
"""

import argparse
import warnings

import numpy as np
import pandas as pd
from common import show

import compare_ppl

ASPECTS = ["battery", "screen", "price"]
WORDS = np.array(["awful", "bad", "mediocre", "okay", "good", "great", "superb"])
PRODUCTS, REVIEWS, MORE = 24, 40, 30
SCENARIOS = {  # the standard deviation of a review's mood, and the evidence
    "stars": (1.0, "stars"),
    "text, no shared mood": (0.0, "opinions"),
    "text, a shared mood": (1.0, "opinions"),
    "text and stars, a shared mood": (1.0, "opinions,stars"),
}


def write_reviews(quality, each, mood_spread, rng):
    """`each` reviews of every product, whose `quality` is ``[product, 1 + aspect]``."""
    product = np.arange(len(quality)).repeat(each)
    mood = mood_spread * rng.standard_normal(len(product))
    review = np.arange(len(product)).repeat(1 + rng.poisson(3, len(product)))
    topic = rng.choice(4, len(review), p=[0.35, 0.3, 0.2, 0.15])
    feeling = (
        0.5 + quality[product[review], topic] + mood[review] + rng.logistic(0, 0.6, len(review))
    )
    word = WORDS[np.digitize(feeling, [-2, -1, -0.3, 0.3, 1.2, 2.2])]
    subject = np.array(["It", *(f"The {name}" for name in ASPECTS)])[topic]
    text = pd.Series(subject + " is " + word + ". ").groupby(review).sum()
    liking = quality[product, 0] + mood + rng.logistic(0, 0.4, len(product))
    return pd.DataFrame(
        {
            "product": [f"Gadget {number:02}" for number in product],
            "text": text + [f"Order {number}." for number in range(len(product))],
            "stars": 1 + np.digitize(liking, [-1.8, -1, -0.3, 0.6]),
        }
    )


def draws_of(reviews, evidence, **options):
    """``[draw, product, aspect]``."""
    aspects = None if evidence == "stars" else ASPECTS
    ranking = compare_ppl.rank(reviews, evidence=evidence, aspects=aspects, **options)
    return np.stack([ranking.scores(name).sort_index(axis=1) for name in ranking.aspects], axis=2)


def replicate(seed, mood_spread, evidence, with_nuts):
    rng = np.random.default_rng(seed)
    overall = 0.5 * rng.standard_normal((PRODUCTS, 1))
    own = 0.5 * rng.standard_normal((PRODUCTS, len(ASPECTS)))
    quality = np.hstack([overall, overall * [1, 0.6, 0] + own])
    truth = draws_of(write_reviews(quality, MORE * REVIEWS, mood_spread, rng), evidence).mean(
        axis=0
    )
    reviews = write_reviews(quality, REVIEWS, mood_spread, rng)
    draws = draws_of(reviews, evidence)
    low, high = np.quantile(draws, [0.05, 0.95], axis=0)
    covered = (low <= truth) & (truth <= high)
    found = {"covered": 100 * covered.mean(), "covered, overall": 100 * covered[:, 0].mean()}
    if with_nuts:
        exact = draws_of(reviews, evidence, engine="nuts", effort=compare_ppl.Effort(draws=500))
        gap = np.abs(draws.mean(axis=0) - exact.mean(axis=0)) / exact.std(axis=0)
        ratio = draws.std(axis=0) / exact.std(axis=0)
        found |= {"widest gap": gap.max(), "least width": ratio.min(), "most width": ratio.max()}
    return found


def main():
    parser = argparse.ArgumentParser()
    parser.add_argument("--replicates", type=int, default=20)
    parser.add_argument("--nuts", type=int, default=2, help="replicates that nuts fits too")
    args = parser.parse_args()
    warnings.simplefilter("ignore", compare_ppl.DataWarning)
    rows = {}
    for name, scenario in SCENARIOS.items():
        runs = pd.DataFrame(replicate(n, *scenario, n < args.nuts) for n in range(args.replicates))
        rows[name] = {**runs.mean(), "se of covered": runs["covered"].sem()}
    show("reviews_calibration", pd.DataFrame(rows).T, digits=2)


if __name__ == "__main__":
    main()
