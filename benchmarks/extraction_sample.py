"""The random sample on which extraction is scored: sentences that name a rival.

    python benchmarks/extraction_sample.py sedans     the sample, to label, in results/

It is drawn with a plain search and a plain sentence splitter, so that it owes nothing to the code
that it measures. It comes from odd rows, and the rules are developed on even ones.
"""

import argparse
import hashlib
import re

import pandas as pd
from common import read, result_path

FILES = {"sedans": "reviews/sedans.csv.gz", "earphones": "as-saved/earphones.csv.gz"}
SIZES = {"sedans": 260, "earphones": 170}

_SENTENCE = re.compile(r"(?:[^.!?\n]|\.(?=\d))+[.!?]*")
_ALSO_WORDS = "fit focus vibe accent legacy charger rabbit matrix aura caliber wave boom beat"


def reviews(name):
    """The columns text and product, numbered by spreadsheet row, without repeated texts."""
    table = read(FILES[name])
    if name == "earphones":
        text = table["ReviewTitle"].str.strip() + "\n" + table["ReviewBody"].str.strip()
        table = pd.DataFrame({"text": text, "product": table["Product"]})
    return table[["text", "product"]].set_axis(table.index + 2).drop_duplicates("text")


def _rival_pattern(owner, products):
    """Any other product's brand or model. One that is also a word needs its capital."""
    words = {word for product in products for word in product.split()} - set(owner.split())
    forms = (
        word if word.lower() in _ALSO_WORDS.split() else f"(?i:{re.escape(word)})"
        for word in sorted(words)
    )
    return re.compile(rf"\b(?:{'|'.join(forms)})s?\b")


def naming_a_rival(name):
    """Every sentence that names a rival, with its place in its review."""
    table = reviews(name)
    products = set(table["product"])
    patterns = {owner: _rival_pattern(owner, products) for owner in products}
    rows = [
        (row, found.start(), found.end(), owner, found[0].strip())
        for row, text, owner in table.itertuples()
        for found in _SENTENCE.finditer(text)
        if patterns[owner].search(found[0])
    ]
    return pd.DataFrame(rows, columns=["review_row", "start", "end", "owner", "sentence"])


def sample(name):
    """The sentences to label, each with a digest of its text."""
    table = naming_a_rival(name).query("review_row % 2 == 1")
    table = table.sample(min(SIZES[name], len(table)), random_state=13).reset_index(drop=True)
    digests = [hashlib.sha256(text.encode()).hexdigest()[:10] for text in table["sentence"]]
    return table.assign(digest=digests)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("data", choices=FILES)
    data = parser.parse_args().data
    sample(data).to_csv(path := result_path(f"extraction_sample_{data}.csv"), index=False)
    print(f"Wrote {path}")
