"""Write the made-up earbud reviews that `compare-ppl demo` ranks.

    python docs/example_reviews/make.py

Each reviewer has an experience of every aspect, drawn around the product's hidden quality. The
stars follow all of them, and the text tells of a few. No sentence is used twice.
"""

import csv
import random
import re
import tomllib
from datetime import date, timedelta
from pathlib import Path

HERE = Path(__file__).parent
OUT = HERE.parents[1] / "src" / "compare_ppl" / "examples" / "earbuds.csv"
PHRASES = tomllib.loads((HERE / "phrases.toml").read_text(encoding="utf-8"))

ASPECTS = {"sound": 1.2, "battery": 1.1, "comfort": 1.0, "connection": 0.8, "price": 0.8}
"""How much each aspect is talked about, and counts towards the stars."""
PRODUCTS = {
    "Velora Aria": (150, [1.6, 0.5, 0.9, 0.8, -0.9]),
    "Kinetto Pulse": (220, [0.5, 1.3, 0.3, 0.6, 0.4]),
    "Ostrel Drift": (140, [-0.1, 0.0, 1.6, -0.2, 0.4]),
    "Brenwick Duo": (130, [0.6, 1.3, -0.9, 1.2, -0.1]),
    "Tamsel Go": (130, [-0.9, 0.3, 0.1, -0.4, 1.6]),
    "Zephrin Halo": (90, [0.0, -0.6, -0.2, -1.0, -0.6]),
}
"""The number of reviews, and the quality on each aspect."""
FIRST_DAY, DAYS = date(2024, 1, 1), 731
UPDATED, UPDATE_DAY, BATTERY_AFTER = "Kinetto Pulse", date(2025, 4, 1), -1.5
COUNTRIES = {"United Kingdom": 4, "United States": 4, "Canada": 2, "Australia": 2}
STAR_EDGES = (-0.6, -0.25, 0.1, 0.5)


class Writer:
    """Fills in phrases at random, and never gives the same one twice."""

    def __init__(self, rng: random.Random) -> None:
        self.rng, self.used = rng, set()

    def any_of(self, phrases: list[str]) -> str:
        return re.sub(
            r"\{(.*?)\}", lambda slot: self.rng.choice(slot[1].split("|")), self.rng.choice(phrases)
        )

    def fresh(self, phrases: list[str], rival: str = "") -> str:
        """A phrase not used before, or "" if none turns up."""
        for _ in range(200):
            phrase = self.any_of(phrases).replace("RIVAL", rival)
            if phrase not in self.used:
                self.used.add(phrase)
                return phrase
        return ""


def quality(product: str, day: date) -> dict[str, float]:
    levels = dict(zip(ASPECTS, PRODUCTS[product][1], strict=True))
    if product == UPDATED and day >= UPDATE_DAY:
        levels["battery"] = BATTERY_AFTER
    return levels


def opinions(writer: Writer, product: str, day: date, felt: dict[str, float]) -> list[str]:
    """Sentences on the few aspects that struck the reviewer most."""
    rng = writer.rng
    urge = {aspect: ASPECTS[aspect] * (0.6 + abs(felt[aspect])) * rng.random() for aspect in felt}
    told = sorted(urge, key=urge.get, reverse=True)[: rng.choice([1, 2, 2, 2, 3, 3, 4])]
    sentences, last_kind = [], None
    for aspect in told:
        kind = "praise" if felt[aspect] > 0 else "complaint"
        is_hit = (product, aspect, kind) == (UPDATED, "battery", "complaint") and day >= UPDATE_DAY
        blames_update = is_hit and rng.random() < 0.6
        clause = writer.fresh(PHRASES[aspect]["after_the_update" if blames_update else kind])
        if clause and last_kind not in (None, kind) and rng.random() < 0.5:
            sentences[-1] += f", but {clause}"
            last_kind = None
        elif clause:
            sentences.append(clause)
            last_kind = kind
    if rng.random() < 0.06:
        rival = rng.choice([other for other in PRODUCTS if other != product])
        lead = felt[told[0]] - quality(rival, day)[told[0]]
        sentences.append(writer.fresh(PHRASES[told[0]]["better" if lead > 0 else "worse"], rival))
    return sentences


def review(writer: Writer, product: str) -> dict[str, object]:
    rng, frame = writer.rng, PHRASES["frame"]
    day, mood = FIRST_DAY + timedelta(rng.randrange(DAYS)), rng.gauss(0, 0.4)
    felt = {aspect: rng.gauss(mean + mood, 0.8) for aspect, mean in quality(product, day).items()}
    overall = sum(ASPECTS[aspect] * felt[aspect] for aspect in felt) / sum(ASPECTS.values())
    overall += rng.gauss(0, 0.2)
    level = sum(overall > edge for edge in STAR_EDGES)
    sentences = [
        writer.fresh(frame["openings"]) if rng.random() < 0.3 else "",
        *opinions(writer, product, day, felt),
        writer.fresh(frame["closings"][level]) if rng.random() < 0.2 else "",
    ]
    stop = "!" if level in (0, 4) and rng.random() < 0.15 else "."
    text = ". ".join(each[0].upper() + each[1:] for each in sentences if each) + stop
    return {
        "product": product,
        "date": day,
        "country": rng.choices(list(COUNTRIES), list(COUNTRIES.values()))[0],
        "stars": level + 1,
        "title": writer.any_of(frame["titles"][level]) if rng.random() < 0.8 else "",
        "text": text if any(sentences) and rng.random() > 0.02 else "",
    }


def main() -> None:
    writer = Writer(random.Random(0))
    products = [product for product, (count, _) in PRODUCTS.items() for _ in range(count)]
    writer.rng.shuffle(products)
    rows = sorted((review(writer, product) for product in products), key=lambda row: row["date"])
    with OUT.open("w", encoding="utf-8", newline="") as file:
        table = csv.DictWriter(file, list(rows[0]), lineterminator="\n")
        table.writeheader()
        table.writerows(rows)


if __name__ == "__main__":
    main()
