"""Draw quotes at random from reports, to be labelled for docs/results/quotes.md.

    python benchmarks/quotes.py --seed 2 sedans.zip hotels.zip earphones.zip

The files are from ``compare-ppl rank --save``. Each page gives an equal share of the quotes. What
the page claims of a quote comes first.
"""

import argparse
import random
from collections.abc import Iterator

import compare_ppl
from compare_ppl.ranking.result import verdicts_of
from compare_ppl.report.data import Contents


def quotes_on_page(path: str) -> Iterator[str]:
    """Every quote of an aspect, of a point and of a change."""
    contents = Contents(verdicts_of(compare_ppl.load(path)), None, full_texts=False)
    data = contents.data()
    for view in data["views"]:
        for scale, side, quotes in view["words"]:
            yield from (f"{side}, {data['scales'][scale]['name']}: {one.text}" for one in quotes)
        for side in ("praise", "complaint"):
            for point, *_, quotes in view[side]:
                yield from (f"{side}, “{data['points'][point]}”: {one.text}" for one in quotes)
    for event, quotes in contents.events:
        side = "praise" if event.rose else "complaint"
        yield from (f"{side}, of a change: {one.text}" for one in quotes)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("rankings", nargs="+")
    parser.add_argument("--count", type=int, default=100)
    parser.add_argument("--seed", type=int, default=0)
    args = parser.parse_args()
    rng = random.Random(args.seed)
    for place, path in enumerate(args.rankings):
        quotes = list(quotes_on_page(path))
        print(f"{path} has {len(quotes):,} quotes.")
        drawn = rng.sample(quotes, len(range(place, args.count, len(args.rankings))))
        for number, quote in enumerate(drawn, 1):
            print(f"{number:>3} {' '.join(quote.split())}")


if __name__ == "__main__":
    main()
