"""The tables and the plot of the rating benchmark."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from scipy.stats import binomtest

SIGN_TESTS = (
    ("gg-decode", "prank"),
    ("gg", "prank"),
    ("gg", "sim"),
    ("gg", "gg-decode"),
    ("gg-averaged", "prank-averaged"),
    ("ordinal", "ridge"),
    ("ordinal", "mord"),
)


def calibration_error(probabilities, outcomes):
    """Expected calibration error over ten bins of equal width."""
    bins = np.minimum((probabilities * 10).astype(int), 9)
    return np.abs(np.bincount(bins, outcomes - probabilities)).sum() / len(outcomes)


def sign_test(losses, rival_losses):
    """The two-sided p-value of the sign test on paired losses, leaving out ties and blanks."""
    wins, defeats = int((losses < rival_losses).sum()), int((losses > rival_losses).sum())
    return binomtest(wins, wins + defeats).pvalue if wins + defeats else 1.0


@dataclass(frozen=True)
class Results:
    """One set's true stars, and each method's predictions for the same reviews."""

    truth: pd.DataFrame
    found: dict

    def errors(self, method):
        return (self.truth - self.found[method]["stars"]).abs()

    def loss(self, method, rows=slice(None)):
        return self.errors(method)[rows].mean().mean()

    def unanimity(self):
        """The reviews that rate two or more five-star aspects, and the unanimous among them."""
        stars = self.truth.loc[:, self.truth.max() == 5]
        judged = (stars.count(axis=1) > 1).to_numpy()
        return judged, judged & (stars.nunique(axis=1) == 1).to_numpy()

    def by_aspect(self):
        table = pd.DataFrame({method: self.errors(method).mean() for method in self.found}).T
        return table.assign(total=table.mean(axis=1))

    def totals(self):
        return {method: self.loss(method) for method in self.found}

    def gains(self):
        """Percent less rank loss than a rival, with the sign test over reviews."""
        row = {}
        for method, rival in (*SIGN_TESTS, ("ordinal", "prank")):
            row[f"{method} on {rival}", "%"] = 100 * (1 - self.loss(method) / self.loss(rival))
            by_review = (self.errors(each).sum(axis=1) for each in (method, rival))
            row[f"{method} on {rival}", "p"] = sign_test(*by_review)
        return row

    def significant_aspects(self):
        """The aspects on which a method beats a rival at p < 0.05."""
        row = {}
        for method, rival in SIGN_TESTS:
            ours, theirs = self.errors(method), self.errors(rival)
            row[f"{method} on {rival}"] = sum(
                sign_test(ours[aspect], theirs[aspect]) < 0.05
                and (ours[aspect] < theirs[aspect]).sum() > (ours[aspect] > theirs[aspect]).sum()
                for aspect in ours
            )
        return row | {"aspects": self.truth.shape[1]}

    def by_unanimity(self):
        judged, unanimous = self.unanimity()
        return {
            (kind, method): self.loss(method, rows)
            for kind, rows in (("unanimous", unanimous), ("other", judged & ~unanimous))
            for method in ("prank", "gg", "ordinal")
        }

    def agreement_curve(self, method):
        """The agreement model's accuracy on its 1, 2, 3, ... most confident reviews."""
        judged, unanimous = self.unanimity()
        found = self.found[method]
        scores = (found["agreement"] if method == "gg" else found["p_agreement"] - 0.5)[judged]
        right = ((scores > 0) == unanimous[judged])[np.argsort(-np.abs(scores))]
        return np.cumsum(right) / np.arange(1, len(right) + 1)

    def agreement(self):
        judged, unanimous = self.unanimity()
        curve = self.agreement_curve("gg")
        return {
            "unanimous": unanimous[judged].mean(),
            "majority guess": max(unanimous[judged].mean(), 1 - unanimous[judged].mean()),
            "accuracy": curve[-1],
            "surest third": curve[len(curve) // 3],
            "surest tenth": curve[len(curve) // 10],
            "ordinal's accuracy": self.agreement_curve("ordinal")[-1],
        }

    def level_probabilities(self):
        """For each aspect, the default's probabilities and the one-hot truth, where rated."""
        for aspect, stars in self.truth.items():
            probabilities = self.found["ordinal"][aspect][stars.notna()]
            levels = np.arange(1, probabilities.shape[1] + 1)
            yield probabilities, stars.dropna().to_numpy()[:, None] == levels

    def likeliest(self):
        """The probability of each rating's likeliest level, and whether that level was given."""
        pairs = list(self.level_probabilities())
        confidence = np.concatenate([p.max(axis=1) for p, _ in pairs])
        return confidence, np.concatenate([hit[np.arange(len(p)), p.argmax(1)] for p, hit in pairs])

    def calibration(self):
        every = (
            np.concatenate([a.ravel() for a in each])
            for each in zip(*self.level_probabilities(), strict=True)
        )
        judged, unanimous = self.unanimity()
        complete = judged & self.truth.loc[:, self.truth.max() == 5].notna().all(axis=1).to_numpy()
        return {
            "likeliest level": calibration_error(*self.likeliest()),
            "every level": calibration_error(*every),
            "unanimity": calibration_error(
                self.found["ordinal"]["p_agreement"][complete], unanimous[complete]
            ),
        }


def summaries(results):
    """Tables with one column per set."""

    def table(figures):
        return pd.DataFrame({name: figures(each) for name, each in results.items()})

    totals, gains = table(Results.totals), table(Results.gains)
    return {
        "loss": totals.assign(mean=totals.mean(axis=1)),
        "gains": gains.assign(
            mean=gains.mean(axis=1).where(gains.index.get_level_values(1) == "%")
        ),
        "significant-aspects": table(Results.significant_aspects),
        "by-unanimity": table(Results.by_unanimity),
        "agreement": table(Results.agreement),
        "calibration": table(Results.calibration),
    }


def plot(results):
    """Agreement accuracy against confidence, and the default's reliability."""
    figure = Figure(figsize=(10, 4.5), layout="constrained")
    left, right = figure.subplots(1, 2)
    for name, each in results.items():
        curve = each.agreement_curve("gg")
        share = 100 * np.arange(1, len(curve) + 1) / len(curve)
        (line,) = left.plot(share[share >= 5], 100 * curve[share >= 5], label=name)
        left.plot(102, 100 * each.agreement()["majority guess"], "<", color=line.get_color())
        confidence, hit = each.likeliest()
        points = pd.DataFrame({"p": confidence, "hit": hit}).groupby(pd.qcut(confidence, 10)).mean()
        right.plot(points["p"], points["hit"], marker=".")
    left.plot([10, 33, 100], [90, 80, 67], "k*", label="the slides")
    left.plot(102, 58, "k<", label="majority guess")
    left.set(
        title="Good Grief's agreement model",
        xlabel="most confident share of reviews (%)",
        ylabel="accuracy (%)",
    )
    right.axline((0.5, 0.5), slope=1, color="grey", linewidth=0.8, zorder=0)
    right.set(
        title="The ordinal rater's calibration",
        xlabel="probability of the likeliest level",
        ylabel="share given that level",
    )
    figure.legend(loc="outside lower center", ncols=4, frameon=False)
    return figure
