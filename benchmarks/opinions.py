"""The opinion reader on public data, beside a script of VADER and word vectors.

    python benchmarks/opinions.py [reviews] [sentences] [steadiness] [forms] [hidden_stars]

With --development, the labels are those of the half that the reader was tuned on.
"""

import re
import sys
import zlib
from contextlib import nullcontext
from functools import partial
from itertools import product
from operator import itemgetter
from typing import NamedTuple
from unittest import mock

import labelled_data
import numpy as np
import pandas as pd
from common import data_path, read, show
from reviews_data import rated_reviews
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import Ridge
from sklearn.metrics import balanced_accuracy_score, f1_score
from vaderSentiment.vaderSentiment import SentimentIntensityAnalyzer

from compare_ppl.files import read_table
from compare_ppl.files.reviews import read_reviews
from compare_ppl.language.cleaning import clean
from compare_ppl.language.vectors import embed, unit
from compare_ppl.readers.guidance import Guidance, read_guidance
from compare_ppl.readers.opinions.by_review import sides
from compare_ppl.readers.opinions.learning import learn_opinions

DEVELOPMENT = "--development" in sys.argv
CUTS = (0.15, 0.2, 0.25, 0.3, 0.35, 0.4, 0.5)  # the script gets its best on the judged half
SPANISH = {"food": "comida", "service": "servicio", "ambience": "ambiente", "price": "precio"}
SPANISH |= {"drinks": "bebidas", "location": "ubicación"}
NAMED = {
    "reviews/apps.csv.gz": "sleep,price,subscription,meditation,ease of use,support,ads",
    "as-saved/earphones.csv.gz": "sound,battery,comfort,price,connectivity,microphone,build",
}


class Labelled(NamedTuple):
    """One of the SemEval sets. `labels` has a row per label, with its sentence's number."""

    reviews: list[str]  # a sentence on each line
    sentences: pd.DataFrame  # text, review, start, judged
    labels: pd.DataFrame
    aspects: list[str]


def labelled(name):
    labels = read(f"opinions/{name}.csv.gz")
    table = labels[["review", "sentence"]].drop_duplicates().sort_values("review", kind="stable")
    table = table.reset_index(drop=True)
    text, review = table["sentence"].map(clean), pd.factorize(table["review"])[0]
    length = text.str.len() + 1
    half = table["review"].map(lambda number: zlib.crc32(number.encode()) % 2)
    sentences = pd.DataFrame({"text": text, "review": review, "judged": (half == 0) == DEVELOPMENT})
    sentences["start"] = length.groupby(review).cumsum() - length
    return Labelled(
        text.groupby(review).agg("\n".join).tolist(),
        sentences,
        labels.merge(table.reset_index(names="number")),
        sorted({*labels["aspect"]} - {"", "general"}),
    )


def by_sentence(data, opinions):
    """``[sentence, aspect]``: whether a clause has the aspect; and p_praise, with general last."""
    places = data.sentences["review"] * 10**6 + data.sentences["start"]
    clause_places = opinions.review.astype(int) * 10**6 + opinions.start
    sentence = np.searchsorted(places, clause_places, side="right") - 1
    chances = np.column_stack([opinions.p_aspect, opinions.p_general])
    weight = pd.DataFrame((chances + 0.01) * (opinions.p_opinion[:, None] + 0.01))
    praise = weight.mul(opinions.p_praise, axis=0).groupby(sentence).sum()
    praise /= weight.groupby(sentence).sum()
    found = pd.DataFrame(opinions.p_aspect > 0.5).groupby(sentence).any()
    everyone = data.sentences.index
    return found.reindex(everyone, fill_value=False).values, praise.reindex(everyone).fillna(
        0.5
    ).values


def measures(data, found, praise):
    """F1 of (sentence, aspect); balanced accuracy and calibration error on each label's side."""
    labels = data.labels[data.sentences["judged"].to_numpy()[data.labels["number"]]]
    aspect = pd.Index(data.aspects).get_indexer(labels["aspect"])
    truth = np.zeros_like(found)
    truth[labels["number"][aspect >= 0], aspect[aspect >= 0]] = True
    judged, sided = data.sentences["judged"], labels["polarity"].isin(["positive", "negative"])
    positive, p = (labels["polarity"] == "positive")[sided], praise[labels["number"], aspect][sided]
    gaps = (positive - p).groupby(np.minimum(p * 10, 9).astype(int)).sum()
    return {
        "aspect F1": f1_score(truth[judged].ravel(), found[judged].ravel()),
        "polarity": balanced_accuracy_score(positive, p > 0.5),
        "calibration error": gaps.abs().sum() / len(p),
    }


def ours(data, names, texts=None, **options):
    guidance = Guidance(seeds={name: [] for name in names})
    reader = learn_opinions(texts or data.reviews, guidance=guidance, **options)
    return measures(data, *by_sentence(data, reader.read(texts or data.reviews)))


def without_thesaurus():
    return mock.patch("compare_ppl.readers.aspects.names.themes", list)


def script(sentences, names):
    """The baseline: each sentence's cosine with each name, or 1 if it has it; and VADER's score."""
    stems = [re.compile(rf"\b{name.removesuffix('s')}", re.IGNORECASE) for name in names]
    has_name = np.column_stack([sentences.str.contains(stem) for stem in stems])
    cosine = unit(embed(sentences.str.lower().tolist())) @ unit(embed(names)).T
    score = SentimentIntensityAnalyzer().polarity_scores
    return np.maximum(cosine, has_name), sentences.map(lambda s: score(s)["compound"]).to_numpy()


def script_on_sentences(data):
    cosine, compound = script(data.sentences["text"], data.aspects)
    praise = np.tile((1 + compound[:, None]) / 2, len(data.aspects) + 1)
    best = max((measures(data, cosine > cut, praise) for cut in CUTS), key=itemgetter("aspect F1"))
    return best | {"calibration error": np.nan}


def script_on_reviews(data):
    """Its sides at each cut, with VADER's neutral sentences as praise or as complaints."""
    sentences = data.reviews["text"].str.split(r"[.!?\n]+|\bbut\b", regex=True).explode()
    cosine, compound = script(sentences, data.aspects)
    for cut, neutral in product(CUTS, (-0.01, 0.01)):
        votes = pd.DataFrame((cosine > cut) * (compound[:, None] + neutral), sentences.index)
        yield np.sign(votes.groupby(level=0).sum().to_numpy())


def sentences():
    rows = {}
    for name in ("restaurants", "laptops"):
        data = labelled(name)
        rows[name, "reader"] = ours(data, data.aspects)
        with without_thesaurus():
            rows[name, "reader, no thesaurus"] = ours(data, data.aspects)
        rows[name, "script"] = script_on_sentences(data)
    data = labelled("restaurants_es")
    points = data.labels["polarity"].map({"positive": 5, "neutral": 3, "negative": 1})
    review = data.sentences["review"].to_numpy()[data.labels["number"]]
    stars = points.groupby(review).mean().round().to_numpy()
    names = [SPANISH[name] for name in data.aspects]
    rows["restaurants_es", "reader, stars made from labels"] = ours(data, names, stars=stars)
    show("opinions_sentences", pd.DataFrame(rows).T)


def reviews():
    """Whole reviews against people's labels, from the aspects' names alone."""
    rows = {}
    for name in labelled_data.SETS:
        data = labelled_data.load(name)
        judged = labelled_data.in_half(data, "development") == DEVELOPMENT
        texts, products = data.reviews["text"], data.reviews["product"]
        readings = {}
        for method, setting in (("reader", nullcontext()), ("no thesaurus", without_thesaurus())):
            with setting:
                reader = learn_opinions(texts, products, guidance=read_guidance(data.aspects, None))
            readings[method] = sides(reader.read(texts, products))[judged, 1:]
        truth, tries = data.take(judged), (found[judged] for found in script_on_reviews(data))
        readings["script"] = max(tries, key=partial(labelled_data.f1, data=truth))
        for method, found in readings.items():
            rows[name, method] = {
                "F1": labelled_data.f1(found, truth),
                "counts right": labelled_data.counts_right(found, truth),
            }
    show("opinions_reviews", pd.DataFrame(rows).T)


def own_counts(table, kept, own, aspects):
    """The counts of praise and complaint in the `own` reviews, read as the `kept` ones teach."""
    texts, products = np.array(table.texts, object), np.array(table.products, object)
    guidance = read_guidance(aspects, None)
    reader = learn_opinions(texts[kept], products[kept], table.stars.stars[kept], guidance)
    side = pd.DataFrame(sides(reader.read(texts[own], products[own])))
    side.columns = ["overall", *reader.aspects]
    return pd.concat({s: (side == s).groupby(products[own]).sum().stack() for s in (1, -1)})


def steadiness(draws=2):
    """Each product's counts when 3% of its rivals' reviews go. A draw serves half the products."""
    rows = {}
    for (path, named), given in product(NAMED.items(), (True, False)):
        table, aspects = read_reviews(read_table(data_path(path))), named if given else None
        everyone, number = (
            np.ones(len(table.texts), bool),
            pd.factorize(pd.Series(table.products))[0],
        )
        before, moves = own_counts(table, everyone, everyone, aspects), []
        for draw in range(draws):
            own = number % 2 == draw % 2
            kept = own | (np.random.default_rng(draw).random(len(own)) >= 0.03)
            after = own_counts(table, kept, own, aspects)
            large = before[(before >= 30) & before.index.isin(after.index.levels[1], level=1)]
            moves.append((after.reindex(large.index, fill_value=0) / large - 1).abs())
        moves = pd.concat(moves)
        rows[path, "named" if given else "discovered"] = {
            "counts": len(moves),
            "over 5%": (moves > 0.05).sum(),
            "median move": moves.median(),
            "largest move": moves.max(),
        }
    show("opinions_steadiness", pd.DataFrame(rows).T)


def forms():
    """How many opinions take the side of their column."""
    table = read_reviews(read_table(data_path("as-saved/booking.csv.gz")))
    reader = learn_opinions(table.texts, table.products, table.stars.stars, Guidance(count=1))
    opinions = reader.read(table.texts, table.products)
    cons = np.array([clean(text + "Cons:\n.").find("Cons:\n") for text in table.texts])
    agrees = (opinions.p_praise > 0.5) == (opinions.start < cons[opinions.review])
    judges = opinions.p_opinion >= 0.5
    print(f"\n{agrees[judges].mean():.3f} of {judges.sum():,} opinions take their column's side.")
    others = np.random.default_rng(1).choice(np.flatnonzero(judges & ~agrees), 40, replace=False)
    for clause, text in zip(others, opinions.texts(table.texts, others), strict=True):
        print(f"  read as {'praise' if opinions.p_praise[clause] > 0.5 else 'complaint'}: {text}")


def hidden_stars():
    """Half of the products teach. The others are ordered by text, and judged by their stars."""
    table, rows = rated_reviews("insurers_fr"), {}
    for seed in range(100, 102) if DEVELOPMENT else range(2):
        products = np.random.default_rng(seed).permutation(np.unique(table["product"]))
        hidden = table["product"].isin(products[::2])
        shown, tested = table[~hidden], table[hidden]
        pooled = Guidance(count=1)
        reader = learn_opinions(
            table["text"], table["product"], table["stars"].mask(hidden), pooled
        )
        words = TfidfVectorizer(ngram_range=(1, 2), min_df=3, sublinear_tf=True)
        ridge = Ridge().fit(words.fit_transform(shown["text"]), shown["stars"])
        scores = pd.DataFrame(
            {
                "reader": reader.read(tested["text"], tested["product"]).review_tone,
                "ridge": ridge.predict(words.transform(tested["text"])),
            },
            tested.index,
        )
        means = tested["stars"].groupby(tested["product"]).mean()
        order = scores.groupby(tested["product"]).mean().corrwith(means, method="spearman")
        rows[seed] = pd.concat({"products": order, "reviews": scores.corrwith(tested["stars"])})
    results = pd.DataFrame(rows).T
    show("opinions_hidden_stars", pd.concat([results, results.mean().to_frame("mean").T]))


if __name__ == "__main__":
    parts = {part.__name__: part for part in (reviews, sentences, steadiness, forms, hidden_stars)}
    for name in [word for word in sys.argv[1:] if word in parts] or parts:
        parts[name]()
