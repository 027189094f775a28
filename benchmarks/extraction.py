"""How many of the comparisons in real reviews `extract` finds, and how well `rank` reads them.

    python benchmarks/extraction.py

extraction_labels.csv holds a model-labelled random sample (see extraction_sample.py): a row number,
a place, a digest and a label, and none of the reviews' text. A label is "none", "outside" for a
comparison with a model that the file lacks, or results such as "this>Civic|Honda;this=Fit".
"""

import re
import warnings
from itertools import product
from pathlib import Path

import pandas as pd
from common import read, show
from extraction_sample import FILES, reviews, sample

import compare_ppl as cp

LABELS = Path(__file__).with_name("extraction_labels.csv")
SURE = 0.9


def results(label, owner, products):
    """The (winner, loser) pairs and the tied pairs that a label allows."""

    def named(side):
        words = set(side.split("|"))
        return [p for p in products if (p == owner and "this" in words) or words & set(p.split())]

    wins, ties = set(), set()
    for one, sign, other in re.findall(r"([^;>=]+)([>=])([^;]+)", label):
        (wins if sign == ">" else ties).update(product(named(one), named(other)))
    return wins, ties | {pair[::-1] for pair in ties}


def letters(text):
    return re.sub(r"\W", "", text).lower()


def judge(name, table, comparisons):
    """A row for each pair of mentions found in a sentence of the sample, and the sample."""
    found = cp.rank(comparisons, aspects=1).sentences
    labels = pd.read_csv(LABELS).query("data == @name")
    labelled = sample(name).merge(labels, validate="1:1")
    assert len(labelled) == len(labels), "the sample is not the one that was labelled"
    by_review, judged = found.groupby(found["review_row"].astype(int)), []
    for at in labelled[labelled["review_row"].isin(by_review.groups)].itertuples():
        wins, ties = results(at.label, at.owner, set(table["product"]))
        rows = by_review.get_group(at.review_row)
        for row in rows.drop_duplicates(
            ["sentence", "clause", "first_mention", "second_mention"]
        ).itertuples():
            ours, theirs = letters(row.sentence), letters(at.sentence)
            rival = row.second_mention if row.first == at.owner else row.first_mention
            if (ours in theirs or theirs in ours) and letters(rival) in theirs:
                pair = (row.first, row.second)[:: 1 if row.p_first > 0.5 else -1]
                judged.append(
                    {
                        "sentence": at.Index,
                        "real": bool(wins or ties),
                        "pair": bool({pair, pair[::-1]} & (wins | ties)),
                        "winner": pair in (ties if row.winner == "tie" else wins),
                        "sure": row.winner != "tie" and max(row.p_first, 1 - row.p_first) >= SURE,
                    }
                )
    return pd.DataFrame(judged), labelled


def finding(name):
    whole = cp.extract(table := reviews(name))
    judged, labelled = judge(name, table, whole.comparisons)
    real = judged[judged["real"]]
    comparisons = (~labelled["label"].isin(["none", "outside"])).sum()
    print(f"{name}: unknown rivals {list(whole.unknown_rivals)[:15]}")
    return {
        "reviews": whole.reviews,
        "rows found": len(whole.comparisons),
        "in distinct sentences": whole.comparisons["sentence"].nunique(),
        "sentences in the sample": len(labelled),
        "real comparisons": comparisons,
        "recall": real["sentence"].nunique() / comparisons,
        "pairs found in them": len(real),
        "right two products": real["pair"].mean(),
        "right winner": real["winner"].mean(),
        "read as sure": real["sure"].sum(),
        "right when sure": real.loc[real["sure"], "winner"].mean(),
        "found, and labelled a comparison": judged["real"].mean(),
    }


def direction(name):
    """With no label shown and no encoder, on the test rows."""
    table = read(f"comparisons/{name}.csv.gz").query("winner != 'none'")
    p_first = cp.rank(table[["sentence", "first", "second"]]).sentences["p_first"].to_numpy()
    table = table.assign(
        right=(p_first > 0.5) == (table["winner"] == "first"), sure=abs(p_first - 0.5) >= SURE - 0.5
    )
    test = table.query("split == 'test'")
    return {
        "development rows": table.query("split != 'test'")["right"].mean(),
        "test rows": test["right"].mean(),
        "read as sure": test["sure"].mean(),
        "right when sure": test.query("sure")["right"].mean(),
    }


if __name__ == "__main__":
    warnings.simplefilter("ignore", cp.DataWarning)
    show("extraction", pd.DataFrame({name: finding(name) for name in FILES}))
    show("direction", pd.DataFrame({name: direction(name) for name in ("compsent", "camera")}))
