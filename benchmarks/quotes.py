"""Draw quotes at random from reports, to be labelled for docs/results/quotes.md.

    python benchmarks/quotes.py --seed 2 sedans.zip hotels.zip earphones.zip

The files are from ``compare-ppl rank --save``. Each page gives an equal share of the quotes. What
the page claims of a quote comes first, and what it highlights is in brackets.
"""

import argparse
import random
from collections.abc import Iterator

import compare_ppl
from compare_ppl.ranking.result import fit_of
from compare_ppl.report.data import page_data
from compare_ppl.report.figures import Figures
from compare_ppl.report.over_time import changes
from compare_ppl.report.standings import find_standings


def quotes_on_page(path: str) -> Iterator[str]:
    """Every quote of an opinion, of a comparison and of a change."""
    fit = fit_of(compare_ppl.load(path))
    figures = Figures(fit)
    data, aspects = page_data(figures, find_standings(figures), None), figures.aspects
    for view in data["views"]:
        for scale, praise, before, clause, after, *_ in view["quotes"]:
            side = "praise" if praise else "complaint"
            yield f"{side}, {aspects[scale]}: {before}[{clause}]{after}"
    pairs = [(high, low) for high in range(len(data["views"])) for low in range(high)]
    for cell, side, _, parts, reviewed, *_ in data["comparisons"]:
        pair, scale = divmod(cell, len(aspects))
        winner = data["names"][pairs[pair][side]] if side < 2 else "neither"
        text = "{}[{}]{}[{}]{}".format(*parts)
        yield f"{winner} wins, {aspects[scale]}, in a review of {reviewed}: {text}"
    for change in changes(fit, fit.trends, None) if fit.trends else ():
        side = "praise" if change.row.change > 0 else "complaint"
        yield from (
            f"{side}, {change.row.aspect}, of a change: {text}" for text, _ in change.quotes
        )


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
