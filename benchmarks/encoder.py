"""What the encoder adds to opinions, rankings and ratings, and what it costs.

    python benchmarks/encoder.py [sentences] [rankings] [raters] [speed]

All but `speed` keep their vectors in results/encoder-cache. `--development` is as in opinions.py.
"""

import sys
import time
import warnings
from contextlib import nullcontext
from unittest import mock

import numpy as np
import pandas as pd
import rating_data
from common import result_path, show
from opinions import by_sentence, labelled, measures
from reviews_data import ASPECTS, rated_reviews, sedans, split_half
from reviews_measures import agreement

import compare_ppl
from compare_ppl.readers.encoder import DEFAULT_ENCODER
from compare_ppl.readers.encoder.opinions import with_encoder
from compare_ppl.readers.guidance import Guidance
from compare_ppl.readers.opinions.learning import learn_from
from compare_ppl.readers.opinions.sample import Sample

LIGHT = "Xenova/all-MiniLM-L6-v2"
MOST_RATED = 2_700


def encoder(name=DEFAULT_ENCODER):
    return compare_ppl.Encoder(name, cache=result_path("encoder-cache"))


def sentences():
    rows, models = {}, {"none": None, "default": encoder(), "light": encoder(LIGHT)}
    for name in ("restaurants", "laptops", "restaurants_es"):
        data = labelled(name)
        guidance = Guidance(seeds={aspect: [] for aspect in data.aspects})
        for thesaurus in ("with", "without"):
            for label, model in models.items():
                if name == "restaurants_es" and label != "default":
                    continue  # with no stars, nothing else reads it
                themes = "compare_ppl.readers.aspects.names.themes"
                with mock.patch(themes, list) if thesaurus == "without" else nullcontext():
                    reader = learn_from(sample := Sample.of(data.reviews), guidance)
                    if model:
                        reader = with_encoder(reader, model, sample, guidance)
                read = by_sentence(data, reader.read(data.reviews))
                rows[name, thesaurus, label] = measures(data, *read)
    show("encoder_sentences", pd.DataFrame(rows).T.rename_axis(["set", "thesaurus", "encoder"]))


def ranked(task, model):
    reviews = task.reviews[["product", "text"]]
    ranking = compare_ppl.rank(reviews, aspects=task.aspects, encoder=model, evidence=["opinions"])
    scores = ranking.rankings.pivot(index="entity", columns="aspect", values="score")
    return agreement(scores.set_axis(scores.index.astype(task.truth.index.dtype)), task.truth)


def rankings():
    """From opinions alone. The encoder's settings were chosen on the first pile of seed 0."""
    tasks = {name: split_half(name, seed=1) for name in ASPECTS}
    rows, models = {}, {"none": None, "default": encoder()}
    for name, own in (tasks | {"sedans": [sedans()]}).items():
        for label, model in models.items():
            rows[name, label] = pd.DataFrame([ranked(task, model) for task in own]).mean()
        show("encoder_rankings", pd.DataFrame(rows).T.rename_axis(["set", "encoder"]))


def raters():
    """The mean error in stars on the three test parts, learning from the other six."""
    rows, models = {}, {"none": None, "default": encoder()}
    for name in ("opentable", "skytrax_lounge", "british_airways", "tripadvisor"):
        data = rating_data.load(name)
        texts, stars = data.reviews[:MOST_RATED], data.stars[:MOST_RATED]
        test = np.isin(data.part[:MOST_RATED], rating_data.TEST_PARTS)
        rows[name] = {}
        for label, model in models.items():
            rater = compare_ppl.OrdinalRater(encoder=model).fit(list(texts[~test]), stars[~test])
            rows[name][label] = -rater.score(list(texts[test]), stars[test])
        table = pd.DataFrame(rows).T
        show("encoder_raters", table.assign(change=table["default"] / table["none"] - 1))


def speed():
    """All the hotels with stars, as `rank --encoder` reads them, with no cache."""
    reviews = rated_reviews("hotels")[["product", "text", "stars"]]
    start = np.array([time.process_time(), time.perf_counter()])
    compare_ppl.rank(reviews, aspects=ASPECTS["hotels"], encoder=DEFAULT_ENCODER)
    spent = [time.process_time(), time.perf_counter()] - start
    show("encoder_speed", pd.DataFrame({"hotels": spent}, ["CPU seconds", "seconds"]), digits=0)


if __name__ == "__main__":
    warnings.simplefilter("ignore", compare_ppl.DataWarning)
    parts = {part.__name__: part for part in (sentences, rankings, raters, speed)}
    for name in [word for word in sys.argv[1:] if word in parts] or parts:
        parts[name]()
