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


def write_reviews(path, count):
    """The sedan reviews, repeated as often as needed."""
    reviews = read("reviews/sedans.csv.gz")
    with path.open("w", encoding="utf-8", newline="") as file:
        for start in range(0, count, len(reviews)):
            reviews.head(count - start).to_csv(file, header=not start, index=False)


def compsent_by_domain():
    """compsent's comparisons with `domain` as the aspect, and half of all labels hidden."""
    rows = read("comparisons/compsent.csv.gz").query("winner != 'none'")
    rows = rows.rename(columns={"domain": "aspect"}).reset_index(drop=True)
    rows.loc[np.random.default_rng(0).random(len(rows)) < 0.5, ["winner", "aspect"]] = ""
    return rows
