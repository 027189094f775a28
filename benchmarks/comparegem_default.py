"""The experiments on the default model."""

import numpy as np
import pandas as pd
from common import data_path, read, result_path, show
from comparegem_data import DATA_SETS, PAPER, comparisons, plot_curves, stacked

import compare_ppl as cp
from compare_ppl.evaluation import evaluate, fact_pairs
from compare_ppl.evaluation.api import read_labelled
from compare_ppl.evaluation.pairs import concordance, crowd_pairs
from compare_ppl.plots import plot_calibration

SVMS = ["svm", "svm-bigrams"]
LABEL_COUNTS = {"compsent": (20, 100, 500, 979), "camera": (20, 100, 323, 500)}  # with half
SEDAN_ASPECTS = {
    "fuel": ["mileage", "mpg", "gas", "economy"],
    "interior": ["cabin", "dash", "room", "space"],
    "exterior": ["look", "styling", "design"],
    "build": ["quality", "finish", "solid"],
    "performance": ["power", "engine", "acceleration", "handling"],
    "comfort": ["ride", "seat", "quiet"],
    "reliability": ["reliable", "problem", "repair"],
    "fun": ["sporty", "enjoy"],
}
SEDAN_MARGIN = 0.2  # on the owners' scale of 1 to 10


def default_models(args):
    models = {"default": {}}
    if not args.no_encoder:
        try:
            encoder = cp.Encoder(cache=args.encoder_cache or result_path("encoder_cache"))
            models["encoder"] = {"encoder": encoder}
        except cp.InputError as error:
            print(f"Leaving the encoder out. {error}")
    return models


def with_test_rows(name, evaluation):
    """The summary, with direction on the rows that played no part in designing the default."""
    found = evaluation.predictions
    found = found[comparisons(name)["split"].to_numpy()[found["row"]] == "test"]
    right = (np.sign(found["p_first"] - 0.5) * np.where(found["winner"] == "first", 1, -1) + 1) / 2
    return evaluation.summary.assign(direction_test=right.groupby(found["method"]).mean())


def peer_rankers(name, evaluation):
    """Ranking accuracy when the SVM's winners go to choix and evalica."""
    try:
        import choix
        import evalica
    except ImportError:
        print("Leaving choix and evalica out. Install the baselines extra for them.")
        return
    table = read_labelled(comparisons(name))
    pairs, entities, results = crowd_pairs(table), len(table.entities), []
    for _, found in evaluation.predictions.query("method == 'svm'").groupby("split"):
        first_won = table.outcome == 0
        rows = np.searchsorted(table.rows, found["row"])
        first_won[rows] = (found["p_first"] >= 0.5) != table.swapped[rows]
        winner = np.where(first_won, table.first, table.second)
        loser = table.first + table.second - winner
        wins = list(zip(winner.tolist(), loser.tolist(), strict=True))
        votes = winner.tolist(), loser.tolist(), [evalica.Winner.X] * len(wins)
        scores = {
            "choix Bradley-Terry": choix.ilsr_pairwise(entities, wins, alpha=0.01, max_iter=1000),
            "evalica PageRank": evalica.pagerank(*votes).scores.sort_index().to_numpy(),
        }
        results.append({k: concordance(pairs, {"overall": v}).mean() for k, v in scores.items()})
    show(f"comparegem_{name}_peers", pd.DataFrame(results).mean().to_frame("ranking"))


def against_baselines(args):
    """Every method, with half the labels hidden."""
    models = default_models(args) | {"cavi": {"engine": "cavi"}, "paper": PAPER}
    for name in DATA_SETS:
        evaluation = evaluate(comparisons(name), models=models, splits=args.splits)
        show(f"comparegem_{name}", with_test_rows(name, evaluation), 4)
        show(f"comparegem_{name}_p_values", evaluation.significance(), 4)
        if name == "compsent":
            peer_rankers(name, evaluation)
        for method in ("default", "paper"):
            own = evaluation.predictions.query("method == @method").drop_duplicates("row")
            figure = plot_calibration(own["p_first"], own["winner"] == "first")
            figure.savefig(result_path(f"comparegem_{name}_calibration_{method}.png"), dpi=110)


def _at(name, shown, models, args):
    table = comparisons(name)
    return evaluate(table, models=models, baselines=SVMS, shown=shown, splits=args.splits).summary


def proportions(args):
    """40% and 60% of the labels shown."""
    tables = {
        (name, shown): _at(name, shown, {"default": {}}, args)
        for name in DATA_SETS
        for shown in (0.4, 0.6)
    }
    show("comparegem_proportions", stacked(tables, "data", "shown"), 4)


def label_counts(args):
    """Accuracy against the number of labels."""
    models = default_models(args) | {"paper": PAPER}
    tables = {
        (name, count): _at(name, count, models, args)
        for name, counts in LABEL_COUNTS.items()
        for count in counts
    }
    table = stacked(tables, "data", "labels")
    show("comparegem_labels", table, 4)
    panels = [("compsent", "direction"), ("compsent", "ranking"), ("camera", "direction")]
    plot_curves(table, "labels", panels, "comparegem_labels", "labels shown")


def no_labels(args):
    """The default with no label at all."""
    options = {"models": default_models(args), "baselines": ["majority"], "shown": 0, "splits": 1}
    tables = {
        name: with_test_rows(name, evaluate(comparisons(name), **options)) for name in DATA_SETS
    }
    show("comparegem_no_labels", stacked(tables, "data"), 4)


def sedans(args):
    """The specification benchmark: rankings from raw reviews against the owners' scores."""
    years = read("reviews/sedans_owner_scores.csv").set_index("product").astype(float)
    weight = years.pop("num_reviews")
    owners = years.mul(weight, axis=0).groupby("product").sum()
    owners = owners.div(weight.groupby("product").sum(), axis=0)
    owners = owners.rename(columns={"overall_rating": "overall"})[["overall", *SEDAN_ASPECTS]]
    pairs = fact_pairs(owners.reset_index(), margins=dict.fromkeys(owners, SEDAN_MARGIN))
    found = cp.extract(data_path("reviews/sedans.csv.gz")).comparisons
    named = {"aspects": SEDAN_ASPECTS}
    models = {
        "default": named,
        "default, owners uncorrected": named | {"owner_bias": False},
        "paper": named | PAPER,
    }
    evaluation = evaluate(found, models=models, pairs=pairs, shown=0, splits=min(args.splits, 3))
    show("comparegem_sedans", evaluation.summary, 4)
    by_aspect = evaluation.by_aspect["aspect_specification"].unstack("method", sort=False)
    show("comparegem_sedans_aspects", by_aspect.assign(pairs=pairs["aspect"].value_counts()))
    print(f"{len(found):,} comparisons; {(pairs['aspect'] == 'overall').sum()} overall pairs")
