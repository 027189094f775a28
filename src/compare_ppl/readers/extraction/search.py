"""The search for comparisons in a file: its tables, and its account of what was left out."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import pandas as pd

from compare_ppl.files.columns import make_way
from compare_ppl.language.english.lexicon import NO_STANDARDS, STOP_WORDS
from compare_ppl.language.names import name_key
from compare_ppl.readers.comparisons.table import (
    LIKELY_ASPECT,
    Comparisons,
    SearchNotes,
    find_roles,
    number_names,
    usable,
)
from compare_ppl.readers.extraction.finder import SPANS, Found
from compare_ppl.readers.products.catalog import Catalog
from compare_ppl.readers.products.forms import brand_of

_EXAMPLES_KEPT = 5
_NAMES_COUNTED = 20_000
_RIVALS_LISTED = 50
_SPELLINGS_LISTED = 8


def exported(
    rows: pd.DataFrame, others: pd.DataFrame, owners: Sequence[str], **more: Any
) -> pd.DataFrame:
    """The `rows` of a `Found` as a table of strings, with their reviews' `others` columns."""
    reviews = others.iloc[rows["review"]]
    ours = rows.assign(
        winner=np.select([rows["left_out"] != "", rows["tie"]], ["none", "tie"], ""),
        aspect="",
        owner=[owners[review] for review in rows["review"].tolist()],
        review_row=[str(label) for label in reviews.index],
        brand_share=[f"{share:.3g}" for share in rows["share"].tolist()],
        **more,
    )
    names = "sentence first second winner aspect first_mention second_mention owner review_row"
    ours = (
        ours[[*names.split(), "clause", "brand_share", *more]].astype("str").set_axis(reviews.index)
    )
    # A column called "text" would make the table look like reviews again.
    rest = make_way(reviews, [*ours, "text", LIKELY_ASPECT]).astype("str")
    table = pd.concat([ours, rest], axis=1).reset_index(drop=True)
    table.attrs = {"source": f"the comparisons found in {others.attrs.get('source', 'the table')}"}
    return table


def comparisons_of(found: Found, frame: pd.DataFrame) -> Comparisons:
    """`found` as evidence. `frame` is its `exported` table, in which labels may be filled in."""
    rows = found.rows
    sides, names = number_names(pd.concat([rows["first"], rows["second"]]))
    table = usable(
        frame, find_roles(frame, {}), names, *sides.reshape(2, -1), rows[SPANS].to_numpy()
    )
    share, by_brand, review, passage = (
        rows[name].to_numpy()[table.rows] for name in ("share", "by_brand", "review", "passage")
    )
    passages = found.passages.take(passage)
    return replace(table, share=share, by_brand=by_brand, review=review, passages=passages)


@dataclass
class Search:
    """Totals over batches, in bounded memory. It `keeps` what is left out if the table needs it."""

    catalog: Catalog
    popularity: Counter[str]
    keeps: bool = False
    reviews: int = 0
    found: int = 0
    left_out: Counter[str] = field(default_factory=Counter)
    examples: dict[str, list[str]] = field(default_factory=dict)
    unknown: Counter[str] = field(default_factory=Counter)
    spellings: Counter[tuple[str, str]] = field(default_factory=Counter)

    def add(self, batch: Found, reviews: int) -> Found:
        """Count the next `batch`, and give back what is to be kept of it."""
        is_used = batch.rows["left_out"] == ""
        self.reviews, self.found = self.reviews + reviews, self.found + int(is_used.sum())
        for reason, sentences in batch.rows[~is_used].groupby("left_out")["sentence"]:
            self.left_out[str(reason)] += len(sentences)
            seen = dict.fromkeys([*self.examples.get(str(reason), ()), *filter(None, sentences)])
            self.examples[str(reason)] = list(seen)[:_EXAMPLES_KEPT]
        self.unknown = _trimmed(self.unknown + batch.unknown_names)
        self.spellings = _trimmed(self.spellings + batch.spellings)
        return Found(batch.rows[is_used | self.keeps], batch.passages)

    def notes(self, at_least: int = 2) -> SearchNotes:
        """The account. It lists the unknown names that are compared `at_least` so often."""
        left_out = dict(_commonest(self.left_out))
        examples = {reason: self.examples[reason] for reason in left_out}
        return SearchNotes(self.reviews, left_out, examples, self._unknown_rivals(at_least))

    def _unknown_rivals(self, at_least: int) -> dict[str, int]:
        """The most frequent names outside the catalogue, each in its most frequent spelling."""
        spellings: dict[str, str] = {}
        counts: Counter[str] = Counter()
        for name, count in sorted(_commonest(self.unknown), key=lambda n: n[0].islower()):
            key, singular = name_key(name), name_key(name).removesuffix("s")
            if len(key) > 2 and key not in STOP_WORDS | NO_STANDARDS:
                counts[spellings.setdefault(singular, name)] += count
        for name in list(counts):  # "Explorer" is the "Ford Explorer", and so is a "V6 Explorer"
            first, _, rest = name.partition(" ")
            short = spellings.get(name_key(rest).removesuffix("s"), "")
            if short in counts and name in counts:
                has_brand = first.isalpha() and not first.islower() and counts[name] > 1
                kept, merged = (name, short) if has_brand else (short, name)
                counts[kept] += counts.pop(merged)
        return {name: n for name, n in _commonest(counts)[:_RIVALS_LISTED] if n >= at_least}

    def draft_catalog(self) -> pd.DataFrame:
        """The products with their brands and spellings, then the likely rivals, for `--catalog`."""
        catalog, reviews = self.catalog.aliases, self.popularity
        forms = {name: {name_key(one): one for one in (name, *catalog[name])} for name in catalog}
        for (name, spelling), _ in _commonest(self.spellings):
            key, known = name_key(spelling), forms[name]
            is_new = known.keys().isdisjoint((key, key.removesuffix("s")))
            if is_new and len(known) <= _SPELLINGS_LISTED and not key.isdigit():
                known[key] = spelling
        rows = []
        for name, known in forms.items():
            brand = self.catalog.brands.get(name) or brand_of(name)
            rows.append((name, brand, "|".join(list(known.values())[1:]), reviews[name], ""))
        for name, count in self.notes().unknown_rivals.items():
            note = f"likely rival, compared with {count:,} times: delete the row if it is none"
            rows.append((name, "", "", 0, note))
        return pd.DataFrame(rows, columns=["name", "brand", "aliases", "reviews", "note"])


def _commonest[Key](counts: Counter[Key]) -> list[tuple[Key, int]]:
    """In an order that does not depend on that of the reviews."""
    return sorted(counts.items(), key=lambda item: (-item[1], str(item[0])))


def _trimmed[Key](counts: Counter[Key]) -> Counter[Key]:
    if len(counts) <= 2 * _NAMES_COUNTED:
        return counts
    return Counter(dict(_commonest(counts)[:_NAMES_COUNTED]))
