"""Trends: dating a known fall, false alarms, power, and what dates do to a ranking.

python benchmarks/trends.py [youper] [shuffled] [planted] [halves]
"""

import sys
import warnings
from functools import cache

import numpy as np
import pandas as pd
from common import show
from reviews import judged
from reviews_data import ASPECTS, rated_reviews, split_half
from scipy.optimize import brentq
from scipy.special import softmax

import compare_ppl
from compare_ppl.ranking.result import fit_of
from compare_ppl.readers.evidence import Reviews
from compare_ppl.trends.design import design_of
from compare_ppl.trends.periods import calendar_for
from compare_ppl.trends.scores import Levels
from compare_ppl.trends.solver import solve
from compare_ppl.trends.timeline import trends_of

RUNS = 100
START = np.datetime64("2006-01-01")


@cache
def ranked(name):
    table = rated_reviews(name).filter(["product", "text", "date", "stars", "version"])
    return compare_ppl.rank(table, aspects=ASPECTS.get(name))


@cache
def read(name):
    """The signal, product, date and stars of each review. Dates play no part in the reading."""
    reviews = fit_of(ranked(name)).reviews
    rows = reviews.counted & ~np.isnan(reviews.stars)
    return reviews.signal[rows], reviews.product[rows], reviews.dates[rows], reviews.stars[rows]


def followed(signal, product, dates, period="auto"):
    """Changes do not depend on the whole-span scores, so these are left at 0."""
    shape, channels = (product.max() + 1, signal.shape[1]), np.insert(signal, 1, np.nan, axis=1)
    says, weight = np.isfinite(signal[:, 1:]).astype("f4"), np.ones(len(product), "f4")
    reviews = Reviews(
        pd.DataFrame(), product, 0 * product, signal[:, 0], channels, says, weight, dates=dates
    )
    names = tuple(map(str, range(shape[0]))), ("overall", *map(str, range(1, shape[1])))
    calendar = calendar_for(dates, product, period)
    design = design_of(reviews, shape[0], calendar, [])
    levels = Levels(*names, np.zeros(shape), np.zeros(shape))
    return trends_of(reviews, calendar, design, solve(design.term, design.teaches), levels, {})


def youper():
    ranking = ranked("apps")
    lead = ranking.scores()["Calm"] - ranking.scores()["Youper"]
    fall = ranking.changes.iloc[0][["entity", "date", "change", "aspects", "rising", "cause"]]
    fall["Calm's lead"] = f"{lead.mean():.2f} ± {lead.std():.2f}"
    show("trends_youper", fall.to_frame())


def halves():
    """The split-half agreement with held-out ratings, with the dates and without."""
    rows = []
    for name in ("hotels", "lounges"):
        for task in split_half(name, 0):
            undated = task.reviews[["product", "text", "stars"]]
            dated = undated.assign(date=rated_reviews(name)["date"])
            for dates, table in {"without": undated, "with": dated}.items():
                ranking = compare_ppl.rank(table, aspects=task.aspects, evidence="opinions,stars")
                rows.append({"data": name, "dates": dates} | judged(ranking, task))
    show("trends_halves", pd.DataFrame(rows).groupby(["data", "dates"]).mean())


def shuffled():
    alarms = {}
    for name in ("hotels", "apps"):
        signal, product, dates, _ = read(name)
        moved, order, alarms[name] = dates.copy(), np.argsort(product), 0
        for seed in range(1, RUNS + 1):
            moved[order] = dates[
                np.argsort(product + np.random.default_rng(seed).random(len(dates)))
            ]
            alarms[name] += len(followed(signal, product, moved).found) > 0
    show("trends_shuffled", pd.Series(alarms, name=f"of {RUNS} runs").to_frame())


def planted():
    """Products made of hotel reviews, drawn so that their expected stars are as wanted."""
    signal, _, _, stars = read("hotels")

    @cache
    def chances(mean):
        return softmax(stars * brentq(lambda tilt: softmax(tilt * stars) @ stars - mean, -3, 3))

    def run(seed, products, months, period):
        rng, half = np.random.default_rng(seed), months * 365 // 24
        steady = rng.choice([3.6, 3.8, 4.0, 4.2, 4.4], products - 1).repeat(2)
        rows = np.concatenate(
            [rng.choice(len(stars), 200, p=chances(m)) for m in (4.25, 3.75, *steady)]
        )
        days = rng.integers(0, half, len(rows)) + half * (np.arange(len(rows)) // 200 % 2)
        product = np.arange(len(rows)) // 400
        trends = followed(signal[rows], product, START + days.astype("m8[D]"), period)
        found = trends.found.query("entity == '0' and aspect == 'overall' and change < 0")
        true = str(START + np.timedelta64(half + 2, "D"))
        miss = np.searchsorted(trends.starts, [true, *found["date"]], "right")
        return len(found) > 0, (np.abs(miss[1:] - miss[0]) <= 1).any()

    settings = [(n, 24, "auto") for n in (1, 5, 20)]
    shares = [np.mean([run(seed, *each) for seed in range(RUNS)], axis=0) for each in settings]
    index = pd.MultiIndex.from_tuples(settings, names=["products", "months", "period"])
    show("trends_planted", pd.DataFrame(shares, index, ["found", "within one period"]))


JOBS = {"youper": youper, "shuffled": shuffled, "planted": planted, "halves": halves}

if __name__ == "__main__":
    warnings.simplefilter("ignore", compare_ppl.DataWarning)
    for name in sys.argv[1:] or JOBS:
        JOBS[name]()
