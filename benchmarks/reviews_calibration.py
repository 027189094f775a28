"""Do the 90% intervals of a ranking from reviews hold the truth that often?

    python benchmarks/reviews_calibration.py [--replicates 20] [--nuts 2]

Reviews are written clause by clause, which is not how the model describes them. The truth comes
from 30 times as many reviews of the same products, in two ways: read by the fit's own reader, and
ranked anew. The second also learns the reader anew, which the intervals do not allow for.
"""

import argparse
import warnings

import numpy as np
import pandas as pd
from common import show

import compare_ppl
from compare_ppl.modelling.opinions import in_score_units
from compare_ppl.ranking.result import fit_of
from compare_ppl.readers.voices import USUAL_SPREAD, voices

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


def fit(reviews, evidence, **options):
    aspects = None if evidence == "stars" else ASPECTS
    return compare_ppl.rank(reviews, evidence=evidence, aspects=aspects, **options)


def draws_of(ranking):
    """``[draw, product, aspect]``."""
    return np.stack([ranking.scores(name).sort_index(axis=1) for name in ranking.aspects], axis=2)


def mean_voices(ranking, reviews):
    """Each product's mean voices in `reviews`, as the reader of `ranking` hears them."""
    product = pd.factorize(reviews["product"], sort=True)[0]
    raw = voices(fit_of(ranking).reviews.reader.read(reviews["text"]), product)
    means = pd.DataFrame(in_score_units(product, raw, USUAL_SPREAD)).groupby(product).mean()
    return np.array(means - means.mean())


def replicate(seed, mood_spread, evidence, with_nuts):
    rng = np.random.default_rng(seed)
    overall = 0.5 * rng.standard_normal((PRODUCTS, 1))
    own = 0.5 * rng.standard_normal((PRODUCTS, len(ASPECTS)))
    quality = np.hstack([overall, overall * [1, 0.6, 0] + own])
    many, reviews = (write_reviews(quality, n * REVIEWS, mood_spread, rng) for n in (MORE, 1))
    ranking = fit(reviews, evidence)
    draws, anew = draws_of(ranking), draws_of(fit(many, evidence)).mean(axis=0)
    same = anew if evidence == "stars" else mean_voices(ranking, many)
    if "stars" in evidence:
        same[:, 0] = anew[:, 0]
    low, high = np.quantile(draws, [0.05, 0.95], axis=0)
    truths = {"covered": same, "covered, read anew": anew}
    found = {name: 100 * np.mean((low <= one) & (one <= high)) for name, one in truths.items()}
    if with_nuts:
        exact = draws_of(
            fit(reviews, evidence, engine="nuts", effort=compare_ppl.Effort(draws=500))
        )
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
