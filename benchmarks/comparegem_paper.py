"""The paper's experiments (§6.2 to 6.5), on the paper's model."""

from dataclasses import replace

import numpy as np
import pandas as pd
from common import show
from comparegem_data import DATA_SETS, PAPER, comparisons, stacked

import compare_ppl as cp
from compare_ppl.arrays import normalise
from compare_ppl.comparegem import cavi
from compare_ppl.evaluation import evaluate, grid_search
from compare_ppl.evaluation.api import read_labelled
from compare_ppl.evaluation.baselines import baseline_methods
from compare_ppl.evaluation.models import answer_of, model_method, visible_table
from compare_ppl.evaluation.protocol import run_trials
from compare_ppl.evaluation.trial import make_trials
from compare_ppl.progress import silent
from compare_ppl.ranking.result import fit_of

NO_RANKING = {"priors": {"sensitivity": 0}}


def with_aspects(name):
    """As in the paper, every sentence has an aspect, or none has."""
    table = comparisons(name)
    return table[table["aspect"] != ""] if "aspect" in table else table


def search(args):
    """The grid search behind `--preset paper`, on rows outside the test split."""
    compsent, camera = (comparisons(name).query("split != 'test'") for name in DATA_SETS)
    show("comparegem_search_free", grid_search(compsent).table)
    # The smaller α is, the more firmly rare words hold a sampler in place.
    found = grid_search(compsent, grid={"word_concentration": (0.3, 1, 3)})
    show("comparegem_search", found.table)
    # compsent has one aspect, so β is left to camera.
    rest = grid_search(camera, grid={name: [value] for name, value in found.priors.items()})
    show("comparegem_search_aspects", rest.table)
    print(f"The winner: {rest.priors}")


def discrete(cooling):
    effort = cp.Effort(chains=1, draws=100, cooling=cooling)
    return PAPER | {"engine": "gibbs", "effort": effort}


def joint_model(args):
    """With and without ranking, continuous against discrete (Tables 6 to 8)."""
    models = {}
    for name, options in (("continuous", PAPER), ("discrete", discrete("linear")), ("default", {})):
        models |= {name: options, f"{name}, no ranking": options | NO_RANKING}
    models["discrete, exponential"] = discrete("exponential")
    for name in DATA_SETS:
        evaluation = evaluate(
            with_aspects(name),
            models=models,
            baselines=["svm", "naive-bayes"],
            known_aspects=True,
            splits=args.splits,
        )
        table = evaluation.summary
        table.loc[table.index.str.endswith("no ranking"), table.filter(like="rank").columns] = None
        for method in ("continuous", "discrete", "default"):
            p_values = evaluation.significance(method)
            table[f"p_direction_{method}"] = p_values["direction"]
            table[f"p_ranking_{method}"] = p_values["ranking"].where(table["ranking"].notna())
        show(f"comparegem_joint_{name}", table, 4)
        if name == "camera":
            show(
                "comparegem_joint_by_aspect", evaluation.by_aspect["direction"].unstack(sort=False)
            )


def known_and_latent_aspects(args):
    """Aspects known, against aspects hidden with the winner (Table 10)."""
    options = {"models": {"paper": PAPER, "default": {}}, "baselines": ["svm"]}
    tables = {
        kind: evaluate(
            with_aspects("camera"), known_aspects=kind == "known", splits=args.splits, **options
        ).summary
        for kind in ("known", "latent")
    }
    show("comparegem_aspects", stacked(tables, "aspects"), 4)


def from_random_start(table):
    """The paper's model without the lexicon's hint, which `rank` starts it from."""

    def method(trial):
        fit = fit_of(cp.rank(visible_table(table, trial), **PAPER))
        corpus, rng = fit.corpus, np.random.default_rng(trial.seed)
        guess = normalise(
            corpus.comparisons.evidence + rng.gumbel(size=corpus.comparisons.evidence.shape)
        )
        posterior = cavi.fit(corpus, guess, cp.Effort(), trial.seed, silent)
        return answer_of(cp.Ranking(replace(fit, posterior=posterior)), table)

    return method


def unsupervised(args):
    """Clustering with no winner shown (Table 11)."""
    tables = {}
    for name in DATA_SETS:
        table = read_labelled(with_aspects(name))
        methods = {
            "paper, random start": from_random_start(table),
            **baseline_methods(table, None, labelled=False),
            "paper, lexicon start": model_method(table, PAPER),
            "default": model_method(table, {}),
        }
        trials = make_trials(table, shown=0, splits=args.splits, known_aspects=True, seed=0)
        found = run_trials(table, methods, trials).splits
        # Clusters have no names, so §6.4 takes the better of the two ways to read them.
        found["ranking"] = np.maximum(found["ranking"], 1 - found["ranking"])
        tables[name] = found[["purity", "ranking"]].groupby("method", sort=False).mean()
    show("comparegem_unsupervised", stacked(tables, "data"), 4)


def top_features(args):
    """The features that tell most, with every label shown (Tables 12 and 13)."""
    found = {name: cp.rank(with_aspects(name), **PAPER).telling_words(top=5) for name in DATA_SETS}
    groups = pd.concat(found, names=["data"]).groupby(["data", "aspect", "kind"], sort=False)
    show("comparegem_features", groups["feature"].agg(", ".join).to_frame())
