"""Made-up reviews of made-up kettles, which say known things at known rates."""

import numpy as np
import pandas as pd
import pytest

import compare_ppl as cp
from compare_ppl.readers.guidance import read_guidance
from compare_ppl.readers.opinions.learning import learn_opinions

SAYINGS = {
    "leak": [
        "It leaks.",
        "It leaks from the base.",
        "The kettle leaks badly.",
        "It started leaking.",
    ],
    "lid": ["The lid is flimsy.", "Flimsy lid.", "The lid is very flimsy.", "Such a flimsy lid."],
    "noise": ["It is too noisy.", "Very noisy.", "It is far too loud.", "It is loud and noisy."],
    "rust": ["It has nasty rust inside.", "Horrible rust spots.", "The rust is awful."],
    "handle": ["The handle is comfortable.", "A comfortable handle.", "Very comfortable handle."],
    "look": ["The design is beautiful.", "Beautiful design.", "I love the design."],
    "verdict": ["Worst product ever.", "One star.", "Do not buy this kettle.", "Terrible."],
    "cheer": ["Great product.", "Five stars.", "I love this kettle.", "Highly recommended."],
}
EFFECTS = {"leak": -2.5, "lid": -1.0, "noise": -0.3, "rust": -1.5, "handle": 0.5, "look": 0.8}
USUAL = {"leak": 0.05, "lid": 0.1, "noise": 0.1, "rust": 0, "handle": 0.3, "look": 0.3}
RATES = {
    "Zorax": USUAL | {"leak": 0.25, "noise": 0.4},
    "Tavo": USUAL,
    "Quillo": USUAL | {"rust": 0.2},
}
THRESHOLDS = np.array([-3.0, -2.0, -1.0, 0.5])


def _kettles(count=900, seed=0, rates=RATES):
    rng, rows = np.random.default_rng(seed), []
    for number in range(count):
        product = list(rates)[number % len(rates)]
        said = {name: rng.random() < rate for name, rate in rates[product].items()}
        mood = sum(EFFECTS[name] for name in said if said[name]) + rng.logistic()
        stars = 1 + int((mood > THRESHOLDS).sum())
        kinds = [*filter(said.get, said), "cheer" if stars > 3 else "verdict"]
        text = " ".join([f"Order {number}.", *(rng.choice(SAYINGS[kind]) for kind in kinds)])
        rows.append({"product": product, "text": text, "stars": stars, **said})
    return pd.DataFrame(rows)


@pytest.fixture(scope="session")
def kettles():
    """Makes a table with a column for each thing said, beside `product`, `text` and `stars`."""
    return _kettles


@pytest.fixture(scope="session")
def table():
    return _kettles()


@pytest.fixture(scope="session")
def ranking(table):
    return cp.rank(table[["product", "text", "stars"]], aspects="handle,noise")


@pytest.fixture(scope="session")
def learn(table):
    def reader(aspects=None, reviews=table):
        columns = (reviews[name] for name in ("text", "product", "stars"))
        return learn_opinions(*columns, guidance=read_guidance(aspects, None), language="en")

    return reader
