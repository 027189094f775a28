"""What an audit teaches, and whether the corrected shares cover people's counts.

    python benchmarks/audit.py [sizes] [one_side]

People's labels on a random sample stand in for the audit. Every measure is on the other reviews.
"""

import sys

import labelled_data
import numpy as np
import pandas as pd
from common import show

from compare_ppl.modelling.shares import Shares
from compare_ppl.readers.audit.reviews import SIDES
from compare_ppl.readers.audit.sheets import read_audit, with_products
from compare_ppl.readers.audit.teaching import taught
from compare_ppl.readers.guidance import Guidance
from compare_ppl.readers.opinions.learning import learn_from
from compare_ppl.readers.opinions.sample import Sample
from compare_ppl.readers.voices import sides

SEEDS = range(100, 105)  # settings were chosen on other draws, from the same reviews
OPINIONS = {side: name for name, side in labelled_data.SIDES.items()}


class Trial:
    """One labelled set, and the reader that its text and its aspects' names give."""

    def __init__(self, name):
        self.data = labelled_data.load(name)
        self.texts, self.products = (self.data.reviews[c].tolist() for c in ("text", "product"))
        self.sample = Sample.of(self.texts, self.products)
        self.reader = learn_from(self.sample, Guidance(seeds={a: [] for a in self.data.aspects}))

    def sheet(self, rows, labelled_sides):
        labels = []
        for row in rows:
            pairs = zip(self.data.aspects, self.data.side[row], strict=True)
            said = [(aspect, OPINIONS[side]) for aspect, side in pairs if side in labelled_sides]
            labels += [(self.texts[row], *label) for label in said or [("", "none")]]
        return pd.DataFrame(labels, columns=["text", "aspect", "opinion"])

    def run(self, size, seed, labelled_sides=(1, -1)):
        """The other reviews, the taught reader's sides on them, and what the audit found."""
        audited, rest = np.split(np.random.default_rng(seed).permutation(len(self.texts)), [size])
        audit = read_audit(self.sheet(audited, labelled_sides) if size else None)
        audit = with_products(audit, self.texts, self.products)
        reader = taught(self.reader, self.sample, audit[:0], audit)
        ours = sides(reader.read(self.texts, self.products))[rest, 1:]
        return self.data.take(rest), ours, reader.audit


def measures(data, ours, audit):
    true, found = (labelled_data.counts(side, data).to_numpy() for side in (data.side, ours))
    shares = Shares.of(found, data.reviews.groupby("product").size())
    result = {"F1": labelled_data.f1(ours, data)}
    if audit:
        labelled, seen, both = audit.counts[:, audit.checked].sum(axis=1)
        result["F1 as reported"] = 2 * both / (labelled + seen)
        counts = np.hstack(
            [audit.counts[:, 1:, side == SIDES][..., 0] for side in data.labelled_sides]
        )
        shares = shares.corrected(*counts)
    (low, high), share, large = shares.interval(), true / shares.reviews, true >= 10
    return result | {
        "counts right": labelled_data.counts_right(ours, data),
        "shares right": 1 - np.abs(shares.count - true).sum() / true.sum(),
        "covered": ((low <= share) & (share <= high))[large].mean(),
        "high over low": np.median(high[large] / np.maximum(low[large], 1e-9)),
    }


def sizes():
    rows = {}
    for name in labelled_data.SETS:
        trial = Trial(name)
        for size in (0, 100, 300, 600, 2000):
            seeds = SEEDS if size == 600 else SEEDS[: 2 if size else 1]
            runs = pd.DataFrame([measures(*trial.run(size, seed)) for seed in seeds])
            rows[name, str(size)] = runs.mean()
            if size == 600:
                rows[name, "600, the lowest"] = runs.min()
    show("audit_sizes", pd.DataFrame(rows).T)


def one_side():
    """An audit of the services' complaints alone: what becomes of the praise?"""
    trial, rows = Trial("services"), {}
    for size in (0, 600):
        data, ours, _ = trial.run(size, SEEDS[0], labelled_sides=(-1,))
        for side, name in OPINIONS.items():
            found, true = ours == side, data.side == side
            rows[size, name] = {"F1": 2 * (found & true).sum() / (found.sum() + true.sum())}
            rows[size, name]["found over labelled"] = found.sum() / true.sum()
    show("audit_one_side", pd.DataFrame(rows).T)


if __name__ == "__main__":
    parts = {part.__name__: part for part in (sizes, one_side)}
    for name in sys.argv[1:] or parts:
        parts[name]()
