"""Made-up reviews of made-up kettles, some in made-up words, so that the truth is known."""

import numpy as np
import pandas as pd
import pytest

from compare_ppl.readers.guidance import read_guidance
from compare_ppl.readers.opinions.learning import learn_opinions

WORDS = {
    "en": {
        "clause": "The {} is {}.",
        "nouns": ["lid", "handle", "price", "spout"],
        "good": ["great", "good", "excellent", "zorpy"],
        "bad": ["awful", "bad", "poor", "glumpish"],
        "opening": "I bought this kettle from {} in the spring.",
    },
    "de": {
        "clause": "Der {} ist {}.",
        "nouns": ["Deckel", "Griff", "Preis", "Schalter"],
        "good": ["hervorragend", "prima", "wunderbar", "nicht schlecht"],
        "bad": ["furchtbar", "schlecht", "miserabel", "nicht prima"],
        "opening": "Ich habe diesen Wasserkocher von {} im Frühling für meine Küche gekauft.",
    },
}


@pytest.fixture(scope="session")
def kettles():
    def make(language="en", count=400, seed=0):
        rng, words, rows = np.random.default_rng(seed), WORDS[language], []
        for _ in range(count):
            product = str(rng.choice(["Zorax", "Tavo"]))
            stars = rng.choice([1, 2, 4, 5], p=[0.1, 0.1, 0.4, 0.4] if product == "Zorax" else None)
            clauses = [
                words["clause"].format(
                    noun, rng.choice(words["good" if rng.random() < stars / 5 - 0.1 else "bad"])
                )
                for noun in rng.permutation(words["nouns"])[:3]
            ]
            rows.append((product, " ".join([words["opening"].format(product), *clauses]), stars))
        return pd.DataFrame(rows, columns=["product", "text", "stars"]).astype({"stars": float})

    return make


@pytest.fixture(scope="session")
def read():
    """Learn from some texts and read them: a table with a row for each clause, by its text."""

    def table(texts, aspects=1, words=None, products=None, **options):
        reader = learn_opinions(texts, products, guidance=read_guidance(aspects, words), **options)
        opinions = reader.read(texts, products)
        names = ("tone", "p_praise", "p_opinion", "quotable", "about_rival")
        columns = {name: getattr(opinions, name) for name in names}
        columns["aspects"] = [
            {name for name, p in zip(reader.aspects, row, strict=True) if p >= 0.5}
            for row in opinions.p_aspect
        ]
        return pd.DataFrame(columns, opinions.texts(texts))

    return table
