"""Points: against people's labels beside k-means, and the largest ones of four real files.

    python benchmarks/points.py [speed] [labels] [largest] [quotes] [--encoder NAME]

`largest` and `quotes` write what is to be judged to results/point_members.csv and quotes.csv.
"""

import argparse
import time
from collections import Counter
from functools import cache

import numpy as np
import pandas as pd
from common import read, result_path, show
from labelled_data import SETS, load
from sklearn.cluster import KMeans

import compare_ppl
from compare_ppl import Encoder
from compare_ppl.language.vectors import embed, unit
from compare_ppl.readers.encoder.points import with_encoded_points
from compare_ppl.readers.opinions.learning import learn_from
from compare_ppl.readers.opinions.sample import Sample
from compare_ppl.readers.points.edits import Edits
from compare_ppl.readers.points.learning import PointLearner
from compare_ppl.readers.points.reader import PointReader
from compare_ppl.readers.review_pass import BatchReader

FILES = ("earphones", "sedans", "hotels", "apps")
WATCHED = {"earphones": "JBL T110BT", "sedans": "Toyota Camry"}
MOST_POINTS, LEAST_SHARE = 60, 0.3


def real_reviews(name):
    """`product`, `text` and `stars`."""
    if name == "earphones":
        table = read("as-saved/earphones.csv.gz")
        text = table["ReviewTitle"].str.strip() + "\n" + table["ReviewBody"]
        table = pd.DataFrame(
            {"product": table["Product"], "text": text, "stars": table["ReviewStar"]}
        )
    else:
        table = read(f"reviews/{name}.csv.gz")
    return table.assign(stars=pd.to_numeric(table.get("stars", np.nan)))


def learned(reviews, encoder=None):
    """The sample, the reader that `rank` would learn from it, and all the reviews' opinions."""
    sample = Sample.of(reviews["text"], reviews["product"], reviews.get("stars"), "en")
    reader = learn_from(sample)
    if encoder:
        reader = with_encoded_points(reader, Encoder(encoder), sample, Edits())
    return sample, reader, reader.read(reviews["text"], reviews["product"])


@cache
def ranked(name):
    table = real_reviews(name)[["product", "text", "stars"]].dropna(axis=1, how="all")
    return compare_ppl.rank(table, reviews={"workers": 1})


def points_f1(review, point, data):
    """Even rows give each of the commonest points a label. F1 of (review, complaint) on the odd."""
    made, faults = np.zeros((len(data.side), point.max() + 1), bool), data.side < 0
    made[review, point] = True
    made = made[:, np.argsort(-made.sum(axis=0), kind="stable")[:MOST_POINTS]]
    share = made[::2].T.astype(int) @ faults[::2] / made[::2].sum(axis=0).clip(1)[:, None]
    label = np.eye(faults.shape[1])[share.argmax(axis=1)] * (share >= LEAST_SHARE)
    found, true = made[1::2] @ label > 0, faults[1::2]
    return 2 * (found & true).sum() / (found.sum() + true.sum())


def labels(encoder):
    """k-means gets the same complaints and the same pretrained vectors."""
    scores = {}
    for name in SETS:
        data = load(name)
        _, reader, opinions = learned(data.reviews, encoder)
        ours = np.flatnonzero(np.append(reader.points.side, 0)[opinions.point] < 0)
        scores[name] = {"points": points_f1(opinions.review[ours], opinions.point[ours], data)}
        for least in (0, 0.5):
            rows = np.flatnonzero((opinions.p_praise < 0.5) & (opinions.p_opinion > least))
            vectors = unit(embed(opinions.texts(data.reviews["text"].tolist(), rows)))
            for count in (30, 60, 100):
                fits = (KMeans(count, random_state=n).fit_predict(vectors) for n in range(3))
                f1 = np.mean([points_f1(opinions.review[rows], own, data) for own in fits])
                scores[name][f"k-means, {count} groups, p_opinion > {least}"] = f1
    show("points_f1", pd.DataFrame(scores))


def largest(encoder):
    """The ten largest complaints of each file and watched product, and ten members of each."""
    members, general = [], {}
    for name in FILES:
        reviews = real_reviews(name)
        _, reader, opinions = learned(reviews, encoder)
        faults = (opinions.p_opinion >= 0.5) & (opinions.p_praise < 0.5)
        general[name] = {
            "points": len(reader.points),
            "aspects": len(reader.aspects),
            "complaints on no aspect": (opinions.p_aspect[faults].max(axis=1) < 0.5).mean(),
        }
        rows = np.flatnonzero(np.append(reader.points.side, 0)[opinions.point] < 0)
        table = pd.DataFrame(
            {"review": opinions.review[rows], "point": reader.points.named(opinions.point[rows])},
            rows,
        )
        table["product"] = reviews["product"].to_numpy()[table["review"]]
        sizes = table.groupby("point")["review"].nunique().nlargest(10)
        print(f"\n{name}: {', '.join(reader.aspects)}\n{sizes.to_string()}")
        if product := WATCHED.get(name):
            own = table[table["product"] == product].groupby("point")["review"].nunique()
            print(f"\n{product}\n{own.nlargest(10).to_string()}")
        drawn = table[table["point"].isin(sizes.index)].groupby("point").sample(10, random_state=1)
        texts = opinions.texts(reviews["text"].tolist(), drawn.index.to_numpy())
        members.append(pd.DataFrame({"file": name, "point": drawn["point"], "text": texts}))
    show("point_counts", pd.DataFrame(general).T)
    pd.concat(members).to_csv(result_path("point_members.csv"), index=False)


def speed(_):
    """CPU seconds of one `rank` of the sedans. Only the reading grows with a larger file."""
    seconds = Counter()

    def time_calls(owner, name, label):
        work = getattr(owner, name)

        def timed(*arguments, **named):
            start = time.process_time()
            found = work(*arguments, **named)
            seconds[label] += time.process_time() - start
            return found

        setattr(owner, name, timed)

    for name in ("of", "aspects", "readers"):
        time_calls(PointLearner, name, "learning points and aspects")
    time_calls(PointReader, "read", "reading points")
    time_calls(BatchReader, "__call__", "all reading")
    time_calls(compare_ppl, "rank", "all of rank")
    ranked("sedans")
    show("point_speed", pd.Series(seconds, name="seconds").to_frame())


def quotes(_):
    """Quotes drawn at random from the best three of each large product, aspect and side."""
    drawn = []
    for name in ("sedans", "earphones"):
        ranking = ranked(name)
        cells = ranking.rankings.query("reviews > 200 and complaints > 20").sample(
            25, random_state=1
        )
        for entity, aspect in zip(cells["entity"], cells["aspect"], strict=True):
            own = ranking.quotes(entity, aspect, top=3).sample(1, random_state=len(drawn))
            drawn.append(own[["opinion", "point", "text"]].assign(file=name, aspect=aspect))
    pd.concat(drawn).to_csv(result_path("quotes.csv"), index=False)


if __name__ == "__main__":
    parts = {part.__name__: part for part in (speed, labels, largest, quotes)}
    parser = argparse.ArgumentParser()
    parser.add_argument("parts", nargs="*", choices=list(parts))
    parser.add_argument("--encoder")
    args = parser.parse_args()
    for name in args.parts or parts:
        parts[name](args.encoder)
