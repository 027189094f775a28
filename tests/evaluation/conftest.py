import numpy as np
import pandas as pd
import pytest

NAMES = ["Alder", "Birch", "Cedar", "Damson", "Elm"]  # best first on speed, worst first on noise
WORDS = {"speed": ("faster", "slower", "motor"), "noise": ("quieter", "louder", "sound")}


@pytest.fixture(scope="session")
def labelled():
    """Made-up comparisons that are all true and all labelled. A third have the columns swapped."""
    rng, rows = np.random.default_rng(0), []
    for number in range(120):
        one, other = rng.choice(5, 2, replace=False)
        aspect = "noise" if number % 4 == 0 else "speed"
        wins = (one < other) == (aspect == "speed")
        good, bad, noun = WORDS[aspect]
        sentence = (
            f"On day {number} the {NAMES[one]} {noun} was {good if wins else bad} "
            f"than the {NAMES[other]}."
        )
        if number % 3 == 0:
            one, other, wins = other, one, not wins
        rows.append((sentence, NAMES[one], NAMES[other], "first" if wins else "second", aspect))
    return pd.DataFrame(rows, columns=["sentence", "first", "second", "winner", "aspect"])


@pytest.fixture(scope="session")
def facts():
    """The truth behind `labelled`. Decibels are better when lower."""
    return pd.DataFrame({"name": NAMES, "speed": [9, 7, 5, 3, 1], "noise": [80, 70, 60, 50, 40]})
