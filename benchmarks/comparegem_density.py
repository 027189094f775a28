"""The effect of density (§6.3.3, Fig. 3): real sentences about made-up entities of known order."""

import numpy as np
import pandas as pd
from common import show
from comparegem_data import DATA_SETS, PAPER, comparisons, plot_curves, stacked

from compare_ppl.evaluation import evaluate, fact_pairs
from compare_ppl.evaluation.api import read_labelled
from compare_ppl.outcomes import FIRST_WINS

SENTENCES = 600
ENTITIES = (8, 16, 32, 64, 128)
MOST_CORPORA = 5


def renamed(table, entities, rng):
    """A sample of `table`, each row with two random entities, the better in the winner's place."""
    sentences, rows = table.sentences, []
    for row in rng.permutation(len(sentences))[:SENTENCES]:
        first_won = table.outcome[row] == FIRST_WINS
        pair = sorted(rng.choice(entities, 2, replace=False), reverse=bool(first_won))
        first, second = (f"Item{number}" for number in pair)
        text, (start, stop, later, end) = sentences[row], table.spans[row]
        text = text[:start] + first + text[stop:later] + second + text[end:]
        rows.append((text, first, second, "first" if first_won else "second"))
    return pd.DataFrame(rows, columns=["sentence", "first", "second", "winner"])


def measured(table, entities, seed):
    corpus = renamed(table, entities, np.random.default_rng([entities, seed]))
    names = pd.unique(corpus[["first", "second"]].to_numpy().ravel())
    truth = pd.DataFrame(
        {"entity": names, "overall": [name.removeprefix("Item") for name in names]}
    )
    evaluation = evaluate(
        corpus,
        models={"default": {}, "paper": PAPER},
        baselines=["svm"],
        pairs=fact_pairs(truth),
        splits=1,
        seed=seed,
    )
    return evaluation.summary[["direction", "specification"]].set_axis(
        ["direction", "ranking"], axis=1
    )


def density(args):
    """Accuracy against the number of sentences per pair of entities (Fig. 3)."""
    tables = {}
    for name in DATA_SETS:
        table = read_labelled(comparisons(name))
        for entities in ENTITIES:
            runs = [measured(table, entities, s) for s in range(min(args.splits, MOST_CORPORA))]
            per_pair = SENTENCES / (entities * (entities - 1) / 2)  # eq. 33
            tables[name, round(per_pair, 2)] = sum(runs) / len(runs)
    table = stacked(tables, "data", "density")
    show("comparegem_density", table, 4)
    panels = [(name, measure) for name in DATA_SETS for measure in ("direction", "ranking")]
    plot_curves(table, "density", panels, "comparegem_density", "sentences per pair of entities")
