"""What was `Found` in reviews, as a table of strings, as evidence, and as an account."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from compare_ppl.files.columns import make_way, source_of
from compare_ppl.language.english.lexicon import NO_STANDARDS, STOP_WORDS
from compare_ppl.language.names import name_key
from compare_ppl.readers.comparisons.table import (
    LIKELY_ASPECT,
    Comparisons,
    SearchNotes,
    find_roles,
    read_comparisons,
)
from compare_ppl.readers.extraction.finder import Found
from compare_ppl.readers.products.catalog import Catalog
from compare_ppl.readers.products.forms import brand_of

_COLUMNS = """sentence first second winner aspect first_mention second_mention owner review_row
    clause brand_share left_out""".split()
_EXAMPLES_KEPT = 5
_RIVALS_LISTED = 50
_SPELLINGS_LISTED = 8


def exported(rows: pd.DataFrame, others: pd.DataFrame, owners: Sequence[str]) -> pd.DataFrame:
    """The `rows` of a `Found` as a table of strings, with their reviews' `others` columns."""
    reviews = others.iloc[rows["review"]]
    ours = rows.assign(
        winner=np.select([rows["left_out"] != "", rows["tie"]], ["none", "tie"], ""),
        aspect="",
        owner=[owners[review] for review in rows["review"].tolist()],
        review_row=[str(label) for label in reviews.index],
        brand_share=[f"{share:.3g}" for share in rows["share"].tolist()],
    )
    # A column called "text" would make the table look like reviews again.
    rest = make_way(reviews, [*_COLUMNS, "text", LIKELY_ASPECT])
    table = pd.concat([ours[_COLUMNS].set_axis(rest.index), rest], axis=1).astype("str")
    table.attrs = {"source": f"the comparisons found in {source_of(others)}"}
    return table.reset_index(drop=True)


def comparisons_of(found: Found, frame: pd.DataFrame) -> Comparisons:
    """`found` as evidence. `frame` is its `exported` table, in which labels may be filled in."""
    spans = found.rows[["first_start", "first_end", "second_start", "second_end"]].to_numpy()
    table = read_comparisons(frame, find_roles(frame, {}), spans=spans)
    review, passage = found.rows[["review", "passage"]].to_numpy()[table.rows].T
    return replace(table, review=review, passages=found.passages.take(passage))


def account(found: Found, reviews: int) -> SearchNotes:
    """What was left out, and the unknown names that things are compared with."""
    sentences = found.rows.query("left_out != ''").groupby("left_out")["sentence"]
    left_out = dict(_commonest(Counter(sentences.size().to_dict())))
    examples = {
        reason: [*filter(None, sentences.get_group(reason).unique()[:_EXAMPLES_KEPT])]
        for reason in left_out
    }
    rivals = _commonest(_merged(found.unknown_names))[:_RIVALS_LISTED]
    if (found.rows["left_out"] == "").any():  # else the user needs every hint
        rivals = [(name, count) for name, count in rivals if count > 1]
    return SearchNotes(reviews, left_out, examples, dict(rivals))


def draft_catalog(
    catalog: Catalog, popularity: Mapping[str, int], table: Comparisons
) -> pd.DataFrame:
    """The products with their brands and spellings, then the likely rivals, for `--catalog`."""
    assert table.search is not None
    frame = table.frame.query("brand_share == '1'")
    forms = {
        name: {name_key(one): one for one in (name, *rest)}
        for name, rest in catalog.aliases.items()
    }
    brands = {name: catalog.brands.get(name) or brand_of(name) for name in forms}
    written = Counter(
        pair
        for side in ("first", "second")
        for pair in frame.loc[frame[side] != frame["owner"], [side, f"{side}_mention"]].itertuples(
            False, None
        )
    )
    for (name, spelling), _ in _commonest(written):
        key, known = name_key(spelling), forms.get(name, {})
        is_new = {*known, name_key(brands.get(name, ""))}.isdisjoint((key, key.removesuffix("s")))
        if is_new and len(known) <= _SPELLINGS_LISTED and not key.isdigit():
            known[key] = spelling
    rows = [
        (name, brands[name], "|".join(list(known.values())[1:]), popularity.get(name, 0), "")
        for name, known in forms.items()
    ]
    for name, count in table.search.unknown_rivals.items():
        note = f"likely rival, compared with {count:,} times: delete the row if it is none"
        rows.append((name, "", "", 0, note))
    return pd.DataFrame(rows, columns=["name", "brand", "aliases", "reviews", "note"])


def _merged(names: Counter[str]) -> Counter[str]:
    """Each of the `names` once, in its most frequent spelling."""
    spellings: dict[str, str] = {}
    counts: Counter[str] = Counter()
    for name, count in sorted(_commonest(names), key=lambda n: n[0].islower()):
        if len(key := name_key(name)) > 2 and key not in STOP_WORDS and key not in NO_STANDARDS:
            counts[spellings.setdefault(key.removesuffix("s"), name)] += count
    for name in list(counts):  # "Explorer" is the "Ford Explorer", and so is a "V6 Explorer"
        first, _, rest = name.partition(" ")
        short = spellings.get(name_key(rest).removesuffix("s"), "")
        if short in counts and name in counts:
            has_brand = first.isalpha() and not first.islower() and counts[name] > 1
            kept, merged = (name, short) if has_brand else (short, name)
            counts[kept] += counts.pop(merged)
    return counts


def _commonest[Key](counts: Counter[Key]) -> list[tuple[Key, int]]:
    """In an order that does not depend on that of the reviews."""
    return sorted(counts.items(), key=lambda item: (-item[1], str(item[0])))
