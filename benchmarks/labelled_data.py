"""Whole reviews with what people labelled them as saying, and the measures against those labels.

    data = load("services", "development")
    ours = sides(opinions.review, opinions.aspect, opinions.side, data)
    f1(ours, data), counts_right(ours, data)

Tune on the development half only. The halves are fixed, by a hash of each review's text.
"""

import zlib
from dataclasses import dataclass

import numpy as np
import pandas as pd
from common import read

SETS = ("services", "airlines")
HALVES = ("development", "held out")
SIDES = {"praise": 1, "complaint": -1}


@dataclass(frozen=True)
class Labelled:
    """Reviews and their labels."""

    reviews: pd.DataFrame  # `product` and `text`
    aspects: list[str]
    side: np.ndarray  # [review, aspect]: 1 for praise, -1 for a complaint, 0 for neither
    labelled_sides: tuple[int, ...]  # the airlines have no praise labelled

    def take(self, rows):
        """The reviews at `rows`, which are positions or a mask."""
        reviews = self.reviews.iloc[rows].reset_index(drop=True)
        return Labelled(reviews, self.aspects, self.side[rows], self.labelled_sides)


def load(name, half=None):
    """The set `name`, whole or one of its `HALVES`."""
    table = read(f"labelled/{name}.csv.gz")
    labels = table["labels"].str.split(";").explode().str.strip()
    labels = labels[labels != ""].str.rsplit(":", n=1, expand=True)
    aspect, aspects = pd.factorize(labels[0], sort=True)
    side = labels[1].map(SIDES).to_numpy()
    balance = np.zeros((len(table), len(aspects)), int)
    np.add.at(balance, (labels.index, aspect), side)
    data = Labelled(table[["product", "text"]], list(aspects), np.sign(balance), tuple(set(side)))
    return data if half is None else data.take(in_half(data, half))


def in_half(data, half):
    """Whether each review is in this one of the `HALVES`."""
    hashes = np.array([zlib.crc32(text.encode()) for text in data.reviews["text"]])
    return hashes % 2 == HALVES.index(half)


def sides(review, aspect, side, data):
    """[review, aspect]: the balance of opinions, each given by positions in `data` and a sign."""
    balance = np.zeros(data.side.shape)
    on_aspect = np.asarray(aspect) >= 0
    review, aspect, side = (np.asarray(column)[on_aspect] for column in (review, aspect, side))
    np.add.at(balance, (review, aspect), side)
    return np.sign(balance).astype(int)


def f1(ours, data):
    """F1 of (review, aspect, side), on the sides that the set labels."""
    found, true = np.isin(ours, data.labelled_sides), data.side != 0
    return 2 * (true & (ours == data.side)).sum() / (found.sum() + true.sum())


def counts(side, data):
    """The number of reviews for each product (rows), and side and aspect (columns)."""
    flags = {s: pd.DataFrame(side == s, columns=data.aspects) for s in data.labelled_sides}
    return pd.concat(flags, axis=1).groupby(data.reviews["product"]).sum()


def counts_right(ours, data):
    """1 - Σ |our count - true count| / Σ true count, over products, aspects and sides."""
    true = counts(data.side, data).to_numpy()
    return 1 - np.abs(counts(ours, data).to_numpy() - true).sum() / true.sum()
