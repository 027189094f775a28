"""Do the 90% intervals of a ranking from reviews hold a planted truth that often?

    python benchmarks/reviews_calibration.py [--cells 300] [--nuts 1]

Each made-up review has stars, and calls some aspects great or awful. A writer's mood moves both.
The truth follows from the planted chances of praise by the definition of a score, and never passes
through our reader or model.
"""

import argparse
import itertools
import warnings

import numpy as np
import pandas as pd
from common import show
from scipy import stats

import compare_ppl

# How each aspect follows the overall score, and how far products differ beside that.
ASPECTS = {"battery": (-0.6, 0.3), "screen": (0.0, 0.4), "sound": (0.7, 0.25), "price": (0.0, 0.0)}
EQUAL = "price"
REVIEWS, MOOD = 400, 0.6  # for each product; the correlation of a mention with the stars


def plant(products, mentioned, rng):
    """Reviews, and the true scores with a row for each product."""
    overall = 0.5 * rng.standard_normal(products)
    product = np.arange(products).repeat(REVIEWS)
    mood = rng.standard_normal(len(product))
    liking = 1.5 * overall[product] + stats.logistic.ppf(stats.norm.cdf(mood))
    text, truth = pd.Series([f"Order {n}." for n in range(len(product))]), {"overall": overall}
    for name, (slope, spread) in ASPECTS.items():
        quality = 0.3 + slope * overall + spread * rng.standard_normal(products)
        own = rng.standard_normal(len(product))
        praises = quality[product] + MOOD * mood + (1 - MOOD**2) ** 0.5 * own > 0
        clause = np.where(praises, f" The {name} is great.", f" The {name} is awful.")
        text += np.where(rng.random(len(product)) < mentioned, clause, "")
        chance = stats.norm.cdf(quality)
        truth[name] = 2 / np.pi**0.5 * chance / np.mean(chance * (1 - chance)) ** 0.5
    names = np.array([f"Gadget {number:02}" for number in range(products)])
    stars = 1 + np.digitize(liking, [-2.5, -1.5, -0.5, 1])
    reviews = pd.DataFrame({"product": names[product], "text": text, "stars": stars})
    return reviews, pd.DataFrame(truth, names)


def ranked_draws(ranking):
    """The draws of the ranked products, on each aspect that has two or more."""
    rows = ranking.rankings.query("basis == 'mentions'").groupby("aspect")["entity"]
    return {name: ranking.scores(name)[sorted(own)] for name, own in rows if len(own) > 1}


def replicate(products, mentioned, seed, with_nuts):
    """Lists of outcomes, by the name of their measure."""
    reviews, truth = plant(products, mentioned, np.random.default_rng([products, seed]))
    options = {"aspects": list(ASPECTS), "evidence": "opinions,stars"}
    draws = ranked_draws(compare_ppl.rank(reviews, **options))
    for name, table in draws.items():
        if name == EQUAL:
            leads = (table[a] - table[b] for a, b in itertools.combinations(table, 2))
            yield "equal, called", [abs(lead.mean()) > 1.96 * lead.std() for lead in leads]
        else:
            true = truth.loc[table.columns, name]
            held = (true - true.mean()).between(table.quantile(0.05), table.quantile(0.95))
            yield "overall covered" if name == "overall" else "aspects covered", held
    if with_nuts:
        for name, exact in ranked_draws(
            compare_ppl.rank(reviews, engine="nuts", **options)
        ).items():
            yield "gap from nuts", (draws[name].mean() - exact.mean()).abs() / exact.std()
            yield "width against nuts", draws[name].std() / exact.std()


def main():
    parser = argparse.ArgumentParser()
    parser.add_argument("--cells", type=int, default=300, help="products to plant in each setting")
    parser.add_argument("--nuts", type=int, default=1, help="replicates that nuts fits too")
    args = parser.parse_args()
    warnings.simplefilter("ignore", compare_ppl.DataWarning)
    rows = {}
    for products, mentioned in itertools.product((2, 5, 30), (0.02, 0.3)):
        found = {}
        for seed in range(args.cells // products):
            for measure, values in replicate(products, mentioned, seed, seed < args.nuts):
                found.setdefault(measure, []).extend(values)
        rows[products, mentioned] = {measure: np.mean(values) for measure, values in found.items()}
    show("reviews_calibration", pd.DataFrame(rows).T.rename_axis(["products", "mentioned"]))


if __name__ == "__main__":
    main()
