"""What `extract` finds in real reviews, and how much of it is right.

    python benchmarks/extraction.py                 counts, and the precision of the judged samples
    python benchmarks/extraction.py --sample sedans a random sample to judge, in results/

The rules were developed on reviews with an even row number, so samples come from the odd ones.
extraction_verdicts.csv holds model-labelled verdicts: a row number, a digest of the comparison, and
whether the sentence really compares those two products. It holds none of the reviews' text.
"""

import argparse
import hashlib
from pathlib import Path

import pandas as pd
from common import data_path, result_path, show

from compare_ppl.reviews import extract

SAMPLE_SIZES = {"sedans": 100, "cameras": 40}
VERDICTS = Path(__file__).with_name("extraction_verdicts.csv")


def find(name):
    found = extract(data_path(f"reviews/{name}.csv.gz"))
    keys = found.comparisons[["review_row", "sentence", "first", "second"]].agg("\n".join, axis=1)
    digests = [hashlib.sha256(key.encode()).hexdigest()[:10] for key in keys]
    return found, found.comparisons.assign(digest=digests)


def write_sample(name):
    _, table = find(name)
    sample = table[table["review_row"].astype(int) % 2 == 1].sample(
        SAMPLE_SIZES[name], random_state=2024
    )
    path = result_path(f"extraction_sample_{name}.csv")
    sample[["review_row", "digest", "owner", "first", "second", "sentence"]].to_csv(
        path, index=False
    )
    print(f"Wrote {path}")


def report():
    verdicts = pd.read_csv(VERDICTS, dtype=str)
    columns = {}
    for name in SAMPLE_SIZES:
        found, table = find(name)
        judged = verdicts[verdicts["data"] == name]
        columns[name] = {
            "reviews": found.reviews,
            "comparisons": len(table),
            "judged": len(judged),
            "judged right": (judged["verdict"] == "right").sum(),
            "judged, and still found": judged["digest"].isin(table["digest"]).sum(),
            **{f"left out: {reason}": count for reason, count in found.left_out.items()},
        }
        print(f"{name}: unknown rivals {list(found.unknown_rivals)[:10]}")
    show("extraction", pd.DataFrame(columns).fillna(0).astype(int))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--sample", choices=SAMPLE_SIZES)
    if name := parser.parse_args().sample:
        write_sample(name)
    else:
        report()
