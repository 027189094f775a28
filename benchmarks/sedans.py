"""Rankings from the text of raw car reviews, against the scores that the owners gave.

    python benchmarks/sedans.py

No label is used. The seed words only line our aspects up with the owners' columns.
"""

import pandas as pd
from common import data_path, show

import compare_ppl

SEEDS = {
    "fuel": ["mpg", "mileage", "gas", "economy"],
    "interior": ["room", "space", "cabin", "dash", "trunk"],
    "exterior": ["looks", "styling", "stylish"],
    "build": ["quality", "solid", "materials"],
    "performance": ["power", "engine", "acceleration", "handling", "handles"],
    "comfort": ["ride", "quiet", "seats", "smooth"],
    "reliability": ["reliable", "problems", "warranty"],
    "fun": ["sporty"],
    "price": ["value", "features"],
}
WELL_COMPARED = 40


def owner_scores():
    years = pd.read_csv(data_path("reviews/sedans_owner_scores.csv"), index_col="product")
    weight = years.pop("num_reviews")
    totals = years.drop(columns="model_year").mul(weight, axis=0).groupby("product").sum()
    means = totals.div(weight.groupby("product").sum(), axis=0)
    return means.rename(columns={"overall_rating": "overall"})


def correlations(ranking, owners, least=0):
    table = ranking.rankings.query("group == 1 and comparisons >= @least")
    scores = table.pivot(index="entity", columns="aspect", values="score")
    shared = [aspect for aspect in owners if aspect in scores]
    return scores[shared].corrwith(owners[shared], method="spearman")


def main():
    owners = owner_scores()
    found = compare_ppl.extract(data_path("reviews/sedans.csv.gz")).comparisons
    columns = {}
    for name, bias in (("corrected", True), ("uncorrected", False)):
        plain = compare_ppl.rank(found, owner_bias=bias)
        seeded = correlations(compare_ppl.rank(found, owner_bias=bias, aspects=SEEDS), owners)
        seeded = seeded.drop("overall")
        columns[name] = {
            "overall": correlations(plain, owners)["overall"],
            "overall, well compared": correlations(plain, owners, WELL_COMPARED)["overall"],
            **seeded,
            "mean of the aspects": seeded.mean(),
        }
        if bias:
            overall = plain.rankings.query("aspect == 'overall'")
            print(plain, plain.owner_advantage.round(2).to_string(), sep="\n")
            print(f"{(overall['comparisons'] >= WELL_COMPARED).sum()} cars are well compared")
    show("sedans", pd.DataFrame(columns), digits=2)
    print(compare_ppl.rank(data_path("reviews/cameras.csv.gz")))


if __name__ == "__main__":
    main()
