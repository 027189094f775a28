"""How long report.html takes to build, and how large it is, on simulated sentences.

The time is CPU time for the first page of a process, with the report's imports. It leaves out the
fit and the two tables, which ``compare-ppl rank`` has made by then.
"""

import argparse
import time
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context

import pandas as pd
from common import show

import compare_ppl

SIZES = {"usual": (2_000, 150, 1), "aspects": (2_000, 50, 4), "large": (1_000_000, 10_000, 1)}


def measure(sentences, entities, aspects):
    table = compare_ppl.simulate(sentences=sentences, entities=entities, aspects=aspects)
    ranking = compare_ppl.rank(table.comparisons)
    _ = ranking.rankings, ranking.sentences
    start = time.process_time()
    from compare_ppl.report import render_report

    size = len(render_report(ranking).encode())
    return {
        "sentences": sentences,
        "entities": entities,
        "aspects": aspects,
        "seconds": time.process_time() - start,
        "megabytes": size / 1e6,
    }


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sizes", nargs="*", choices=SIZES, help="default: all")
    rows = {}
    for name in parser.parse_args().sizes or SIZES:
        with ProcessPoolExecutor(1, get_context("spawn")) as fresh:
            rows[name] = fresh.submit(measure, *SIZES[name]).result()
    show("speed_report", pd.DataFrame.from_dict(rows, orient="index"))


if __name__ == "__main__":
    main()
