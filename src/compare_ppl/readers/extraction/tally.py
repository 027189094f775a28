"""An account of an extraction: what was left out, which rivals it lacks, and a draft catalogue."""

from collections import Counter

import pandas as pd

from compare_ppl.language.names import name_key
from compare_ppl.readers.extraction.catalog import Catalog
from compare_ppl.readers.extraction.forms import brand_of
from compare_ppl.readers.extraction.reader import Batch
from compare_ppl.readers.extraction.usage import Usage

_EXAMPLES_KEPT = 5
_NAMES_COUNTED = 20_000
_RIVALS_LISTED = 50
_SPELLINGS_LISTED = 8


class Tally:
    """Totals over batches, in bounded memory."""

    def __init__(self, usage: Usage) -> None:
        self.found = 0
        self.examples: dict[str, list[str]] = {}
        self._usage = usage
        self._left_out: Counter[str] = Counter()
        self._unknown: Counter[str] = Counter()
        self._spellings: Counter[tuple[str, str]] = Counter()

    def add(self, batch: Batch) -> None:
        """Take in the next batch."""
        for row in batch.rows:
            if row.left_out is None:
                self.found += 1
                continue
            self._left_out[row.left_out.value] += 1
            kept = self.examples.setdefault(row.left_out.value, [])
            if row.sentence and row.sentence not in kept and len(kept) < _EXAMPLES_KEPT:
                kept.append(row.sentence)
        self._unknown = _trimmed(self._unknown, batch.unknown_names)
        self._spellings = _trimmed(self._spellings, batch.spellings)

    def left_out(self) -> dict[str, int]:
        """Counts by reason, largest first."""
        return dict(self._left_out.most_common())

    def unknown_rivals(self, at_least: int = 2) -> dict[str, int]:
        """The most frequent names outside the catalogue, each in its most frequent spelling."""
        spellings: dict[str, str] = {}
        counts: Counter[str] = Counter()
        for name, count in sorted(self._unknown.most_common(), key=lambda n: n[0].islower()):
            key = name_key(name)
            if self._usage.may_be_rival(name):
                singular = key.removesuffix("s") if key.removesuffix("s") in spellings else key
                counts[spellings.setdefault(singular, name)] += count
        for name in list(counts):  # "Explorer" is the "Ford Explorer", and so is a "V6 Explorer"
            first, _, rest = name.partition(" ")
            short = spellings.get(name_key(rest), "")
            if short in counts and name in counts:
                has_brand = first.isalpha() and not first.islower() and counts[name] > 1
                kept, merged = (name, short) if has_brand else (short, name)
                counts[kept] += counts.pop(merged)
        return {name: n for name, n in counts.most_common(_RIVALS_LISTED) if n >= at_least}

    def draft_catalog(self, catalog: Catalog, reviews: Counter[str]) -> pd.DataFrame:
        """The products with their brands and spellings, then the likely rivals, for `--catalog`."""
        typed: dict[str, Counter[str]] = {name: Counter() for name in catalog.aliases}
        for (name, spelling), count in self._spellings.most_common():
            typed[name][spelling] = count
        rows = []
        for name, aliases in catalog.aliases.items():
            forms = {name_key(name): name} | {name_key(alias): alias for alias in aliases}
            for spelling in typed[name]:
                key = name_key(spelling)
                is_new = not {key, key.removesuffix("s")} & forms.keys()
                if is_new and len(forms) <= _SPELLINGS_LISTED and not key.isdigit():
                    forms[key] = spelling
            brand = catalog.brands.get(name) or brand_of(name)
            rows.append((name, brand, "|".join(list(forms.values())[1:]), reviews[name], ""))
        for name, count in self.unknown_rivals().items():
            note = f"likely rival, compared with {count:,} times: delete the row if it is none"
            rows.append((name, "", "", 0, note))
        return pd.DataFrame(rows, columns=["name", "brand", "aliases", "reviews", "note"])


def _trimmed[Key](counts: Counter[Key], more: Counter[Key]) -> Counter[Key]:
    counts.update(more)
    if len(counts) <= 2 * _NAMES_COUNTED:
        return counts
    return Counter(dict(counts.most_common(_NAMES_COUNTED)))
