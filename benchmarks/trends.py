"""Trends: dating a known fall, false alarms, power, prediction and time.

python benchmarks/trends.py [youper] [shuffled] [planted] [same]
                            [halves] [next] [time] [million]
"""

import resource
import sys
import time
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
from compare_ppl.modelling.stars import log_chances
from compare_ppl.ranking.over_time import study_of, with_trends
from compare_ppl.ranking.result import fit_of
from compare_ppl.readers.evidence import Reviews
from compare_ppl.trends.design import design_of
from compare_ppl.trends.periods import calendar_for
from compare_ppl.trends.scores import Levels
from compare_ppl.trends.solver import solve
from compare_ppl.trends.timeline import trends_of

RUNS = 100
START = np.datetime64("2006-01-01")


def ranked(name, stars=True):
    columns = ["product", "text", "date", *["stars"] * stars]
    return compare_ppl.rank(rated_reviews(name)[columns], aspects=ASPECTS.get(name))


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
    rows = {}
    for name, ranking in {"text": ranked("apps", False), "text and stars": ranked("apps")}.items():
        lead = ranking.scores()["Calm"] - ranking.scores()["Youper"]
        rows[name] = ranking.changes.iloc[0][["entity", "date", "change", "aspects", "rising"]]
        rows[name]["Calm's lead"] = f"{lead.mean():.2f} ± {lead.std():.2f}"
    show("trends_youper", pd.DataFrame(rows))


def same_time():
    """Two equal products of Calm's reviews, one of which also gets Youper's good years."""
    table, leads = rated_reviews("apps")[["product", "date", "stars"]], []
    early = table.query("product == 'Youper' and date < '2020-10'")
    for seed in range(20):
        late = table.query("product == 'Calm'").sample(2000, random_state=seed)
        late.iloc[:600, 0] = "Youper"
        both = pd.concat([early.sample(3000, random_state=seed), late])
        for name, reviews in {"without dates": both.drop(columns="date"), "dated": both}.items():
            scores = compare_ppl.rank(reviews).scores()
            lead = scores["Youper"] - scores["Calm"]
            leads.append((name, lead.mean(), lead.std(), abs(lead.mean()) > 1.96 * lead.std()))
    leads = pd.DataFrame(leads, columns=["", "lead", "its spread", "called clear"])
    show("trends_same_time", leads.groupby("").mean())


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

    settings = [(n, 24, "auto") for n in (1, 2, 5, 20)] + [(1, 12, "auto"), (1, 24, "month")]
    shares = [np.mean([run(seed, *each) for seed in range(RUNS)], axis=0) for each in settings]
    index = pd.MultiIndex.from_tuples(settings, names=["products", "months", "period"])
    show("trends_planted", pd.DataFrame(shares, index, ["found", "within one period"]))


def _forecasts(past):
    """Each product's next stars, from the reviews so far."""
    ranking = compare_ppl.rank(past[["product", "date", "stars"]], reviews={"period": "quarter"})
    fit, path = fit_of(ranking), ranking.trends.set_index(["entity", "period"])["score"]
    latest = path.groupby("entity").last()
    # A path is linear in stars, and averages to the product's own reviews.
    stars, signal = (v[fit.reviews.counted] for v in (fit.reviews.stars, fit.reviews.signal[:, 0]))
    sites = {name: draws.mean(axis=(0, 1)) for name, draws in fit.posterior.draws.items()}
    usual = np.exp(log_chances(sites)) @ np.unique(past["stars"])
    then = path[pd.MultiIndex.from_frame(past[["product", "quarter"]])]
    deviation = (latest - then.groupby(level=0).mean()) * stars.std() / signal.std()
    slope, intercept = np.polyfit(then, past["stars"], 1)
    quarters = past.groupby(["product", "quarter"])["stars"].mean()
    return pd.DataFrame(
        {
            "latest score": pd.Series(usual, ranking.entities) + deviation,
            "by a straight line": intercept + slope * latest,
            "all-time mean": past.groupby("product")["stars"].mean(),
            "last period's mean": quarters.groupby("product").last(),
        }
    )


def next_period():
    """Rank the reviews before each of the last twelve quarters, and predict that quarter."""
    errors = {}
    for name in ("hotels", "apps"):
        table, rounds = rated_reviews(name).dropna(subset="stars"), []
        table["quarter"] = pd.PeriodIndex(table["date"], freq="Q").start_time.strftime("%Y-%m-%d")
        for quarter in sorted(table["quarter"].unique())[-12:]:
            truth = table[table["quarter"] == quarter].groupby("product")["stars"]
            forecasts = _forecasts(table[table["quarter"] < quarter])
            rounds.append(forecasts.sub(truth.mean(), axis=0).assign(n=truth.size()).dropna())
        misses = pd.concat(rounds)
        reviews = misses.pop("n")
        errors[name, "by product"] = (misses**2).mean() ** 0.5
        errors[name, "by review"] = ((misses**2).T @ reviews.to_numpy() / reviews.sum()) ** 0.5
    show("trends_next", pd.DataFrame(errors).T)


def _seconds(job):
    start = time.process_time()
    return job(), time.process_time() - start


def timing():
    read("hotels")  # so that nothing is left to compile
    undated = rated_reviews("hotels")[["product", "text", "stars"]]
    _, without = _seconds(lambda: compare_ppl.rank(undated, aspects=ASPECTS["hotels"]))
    ranking, dated = _seconds(lambda: ranked("hotels"))
    fit = fit_of(ranking)
    _, alone = _seconds(lambda: with_trends(fit, study_of(fit, {})))
    seconds = {"rank without dates": without, "rank with dates": dated, "the trends alone": alone}
    show("trends_time", pd.Series(seconds, name="CPU seconds").to_frame(), 1)


def million():
    """20,000 products and seven columns, with a season and a break in every fiftieth product."""
    rng, size = np.random.default_rng(0), 1_000_000
    product, days = (20_000 * rng.random(size) ** 2).astype(int), rng.integers(0, 2190, size)
    truth = 0.3 * np.sin(days * 2 * np.pi / 365) + (product % 50 == 0) * (days > 900)
    signal = rng.standard_normal((size, 7), np.float32) + truth[:, None].astype(np.float32)
    _, seconds = _seconds(lambda: followed(signal, product, START + days.astype("m8[D]")))
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 2**20
    show("trends_million", pd.DataFrame({"CPU seconds": [seconds], "peak GiB": [peak]}), 1)


JOBS = {"million": million, "youper": youper, "shuffled": shuffled, "planted": planted}
JOBS |= {"same": same_time, "halves": halves, "next": next_period, "time": timing}

if __name__ == "__main__":
    warnings.simplefilter("ignore", compare_ppl.DataWarning)
    for name in sys.argv[1:] or JOBS:
        JOBS[name]()
