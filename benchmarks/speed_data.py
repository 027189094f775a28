"""Large inputs for the speed benchmark."""

import re
from collections import Counter

import numpy as np
import pandas as pd
from common import read
from scipy.special import expit

from compare_ppl.language.mentions import find_mentions, fold


def _contests(rng, rows, entities):
    """Pairs in which some entities are far more popular than others, winner first."""
    popularity = 1 / np.sqrt(np.arange(1, entities + 1))
    one = rng.choice(entities, rows, p=popularity / popularity.sum())
    other = (one + rng.integers(1, entities, rows)) % entities
    score = rng.normal(size=entities)
    wins = rng.random(rows) < expit(score[one] - score[other])
    names = np.array([f"Model {chr(65 + n % 26)}{n}" for n in range(entities)], object)
    truth = pd.Series(score, names, name="score")
    return names[np.where(wins, one, other)], names[np.where(wins, other, one)], truth


def sentences(rows, entities=10_000, labelled=0.1):
    """compsent's sentences about new entities (the paper's §6.3.3), and the true scores.

    Each gets three more words from the camera reviews, so that the vocabulary grows as it would.
    """
    rng = np.random.default_rng(0)
    templates = []
    for row in read("comparisons/compsent.csv.gz").query("winner != 'none'").itertuples():
        (a, b), (c, d) = find_mentions(fold(row.sentence), fold(row.first), fold(row.second))
        if b <= c:
            templates.append((row.sentence[:a], row.sentence[b:c], row.sentence[d:], row.winner))
    words = Counter(re.findall(r"[a-z]+", " ".join(read("reviews/cameras.csv.gz")["text"]).lower()))
    weight = np.sqrt(list(words.values()))
    extra = np.array(list(words), object)[
        rng.choice(len(words), (3, rows), p=weight / weight.sum())
    ]
    before, between, after, winner = np.array(templates, object)[
        rng.integers(len(templates), size=rows)
    ].T
    won, lost, truth = _contests(rng, rows, entities)
    first, second = np.where(winner == "first", won, lost), np.where(winner == "first", lost, won)
    text = before + first + between + second + after + " (" + (extra + " ").sum(axis=0) + ")"
    winner = np.where(rng.random(rows) < labelled, winner, "")
    return pd.DataFrame(
        {"sentence": text, "first": first, "second": second, "winner": winner}
    ), truth


def votes(rows, entities=100):
    """Votes as a leaderboard has them, a tenth of them ties, and the true scores."""
    rng = np.random.default_rng(0)
    won, lost, truth = _contests(rng, rows, entities)
    ahead = rng.random(rows) < 0.5
    winner = np.where(rng.random(rows) < 0.1, "tie", np.where(ahead, "first", "second"))
    first, second = np.where(ahead, won, lost), np.where(ahead, lost, won)
    return pd.DataFrame({"first": first, "second": second, "winner": winner}), truth


def car_reviews(count):
    """Distinct reviews: sedan reviews with each sentence redrawn from those of the same car.

    One in five ends in a made-up word, so that the vocabulary grows as it would.
    """
    rng = np.random.default_rng(0)
    real = read("reviews/sedans.csv.gz").sort_values("product", kind="stable", ignore_index=True)
    parts = real["text"].str.split(r"(?<=[.!?])\s+").explode()
    pool, car = parts.to_numpy(object), real["product"][parts.index].to_numpy(object)
    model = rng.integers(len(real), size=count)
    product = real["product"].to_numpy(object)[model]
    sizes = np.maximum(np.bincount(parts.index)[model], 3)
    low, high = (
        np.repeat(np.searchsorted(car, real["product"], side)[model], sizes)
        for side in ("left", "right")
    )
    drawn, ends = pool[rng.integers(low, high)].tolist(), np.cumsum(sizes).tolist()
    texts = [" ".join(drawn[end - size : end]) for end, size in zip(ends, sizes, strict=True)]
    letters = rng.integers(ord("a"), ord("z") + 1, (len(texts[::5]), 7), np.uint8)
    for row, word in enumerate(letters.view("S7").ravel().tolist()):
        texts[5 * row] += f" {word.decode()}"
    return pd.DataFrame({"product": product, "text": texts}, dtype=object).drop_duplicates()


def shop_reviews(count, products=20_000):
    """Those texts as a shop's reviews of made-up products, with stars and dates, and the truth.

    The stars follow the true scores. The texts are dealt out at random.
    """
    rng = np.random.default_rng(0)
    texts = car_reviews(count)["text"].to_numpy()
    product, _, truth = _contests(rng, len(texts), products)
    stars = np.clip(np.round(3.8 + 0.6 * truth[product] + rng.normal(size=len(texts))), 1, 5)
    date = np.datetime64("2020-01-01") + rng.integers(5 * 365, size=len(texts))
    columns = {"product": product, "text": texts, "stars": stars.to_numpy(int), "date": date}
    return pd.DataFrame(columns), truth


def compsent_by_domain():
    """compsent's comparisons with `domain` as the aspect, and half of all labels hidden."""
    rows = read("comparisons/compsent.csv.gz").query("winner != 'none'")
    rows = rows.rename(columns={"domain": "aspect"}).reset_index(drop=True)
    rows.loc[np.random.default_rng(0).random(len(rows)) < 0.5, ["winner", "aspect"]] = ""
    return rows
