"""Reviews to rank, each with ratings from elsewhere to judge the ranking by."""

import tomllib
from typing import NamedTuple

import numpy as np
import pandas as pd
from common import data_path

ASPECTS = {
    "hotels": ["value", "rooms", "location", "cleanliness", "service"],
    "lounges": [
        "comfort",
        "cleanliness",
        "bar_beverages",
        "catering",
        "washrooms",
        "wifi_connectivity",
        "staff_service",
    ],
}


class Task(NamedTuple):
    reviews: pd.DataFrame  # product, text, and any stars, overall and per aspect
    aspects: dict[str, list[str]]  # each with its seed words
    truth: pd.DataFrame  # a row per product; "overall", then a column per aspect


def rated_reviews(name):
    table = pd.read_csv(data_path(f"reviews/{name}.csv.gz"), keep_default_na=False, na_values="")
    return table.assign(text=table["text"].fillna(""))


def mean_ratings(reviews, aspects):
    means = reviews.groupby("product")[["stars", *aspects]].mean()
    return means.rename(columns={"stars": "overall"})


def split_half(name, seed):
    """Each product's reviews dealt into two piles, each of which judges the other."""
    aspects = ASPECTS[name]
    table = rated_reviews(name)[["product", "text", "stars", *aspects]]
    table = table.iloc[np.random.default_rng(seed).permutation(len(table))]
    pile = table.groupby("product").cumcount() % 2
    return [
        Task(
            table[pile == number],
            {aspect: [] for aspect in aspects},
            mean_ratings(table[pile != number], aspects),
        )
        for number in (0, 1)
    ]


def sedans():
    """All the text, judged by the owners' mean scores."""
    years = pd.read_csv(data_path("reviews/sedans_owner_scores.csv"), index_col="product")
    weight = years.pop("num_reviews")
    totals = years.drop(columns="model_year").mul(weight, axis=0).groupby("product").sum()
    means = totals.div(weight.groupby("product").sum(), axis=0)
    aspects = tomllib.loads(data_path("reviews/car_aspects.toml").read_text(encoding="utf-8"))
    truth = means.rename(columns={"overall_rating": "overall"})[["overall", *aspects]]
    return Task(rated_reviews("sedans")[["product", "text"]], aspects, truth)
