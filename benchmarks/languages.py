"""The speed of cleaning, cutting and detection, and how often detection is right.

python benchmarks/languages.py
"""

import re
import time

import numpy as np
import pandas as pd
import py3langid
from common import read

from compare_ppl.language.detection import Languages
from compare_ppl.language.text import split_text
from compare_ppl.language.vocabulary import Vocabulary

BATCH = 2_000
SETS = {
    "en": ("reviews/sedans.csv.gz", "text"),
    "fr": ("reviews/insurers_fr.csv.gz", "text"),
    "es": ("opinions/restaurants_es.csv.gz", "sentence"),
}


def texts_of(code):
    file, column = SETS[code]
    return read(file)[column].drop_duplicates().sample(frac=1, random_state=0).tolist()


def speed():
    """Reviews of 100 words a CPU second, on the sedans."""
    texts, vocabulary, numbers = texts_of("en"), Vocabulary(), {}
    hundreds = sum(len(text.split()) for text in texts) / 100
    batches = [texts[start : start + BATCH] for start in range(0, len(texts), BATCH)]
    languages = Languages.of(texts)

    def plain(batch):
        clauses = (c for text in batch for c in re.split(r"[.!?;\n]+|\bbut\b", text.lower()))
        return [
            [numbers.setdefault(w, len(numbers)) for w in re.findall(r"\w+", c)] for c in clauses
        ]

    steps = {
        "two regular expressions and a dictionary": plain,
        "clean and cut, while the words are new": lambda batch: split_text(batch, vocabulary),
        "clean and cut, once they are known": lambda batch: split_text(batch, vocabulary),
        "detect the language": languages.detect,
    }
    rates = {}
    for name, step in steps.items():
        start = time.process_time()
        for batch in batches:
            step(batch)
        rates[name] = round(hundreds / (time.process_time() - start), -2)
    return pd.Series(rates, name="reviews a second")


def detection():
    """The share that get their set's language, in an even mix of the sets, cut to a few words."""
    sets = {code: texts_of(code) for code in SETS}
    languages = Languages.of([text for texts in sets.values() for text in texts[:1000]])
    truth, rows = np.repeat(list(sets), 1000), {}
    for words in (2, 4, 8, None):
        cut = [" ".join(text.split()[:words]) for own in sets.values() for text in own[1000:2000]]
        rows[words or "all"] = {
            "langid alone": (np.array([py3langid.classify(t)[0] for t in cut]) == truth).mean(),
            "compare-ppl": (languages.detect(cut) == truth).mean(),
        }
    return pd.DataFrame(rows).T.rename_axis("words").round(3)


if __name__ == "__main__":
    print(speed().to_string(), detection().to_string(), sep="\n\n")
