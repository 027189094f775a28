"""The short phrases that sum up a set of complaints, or of praise."""

import zlib
from collections.abc import Sequence

import numpy as np
import pandas as pd

from compare_ppl.language.languages import ENGLISH
from compare_ppl.language.phrases import run_codes
from compare_ppl.language.text import Text, split_text
from compare_ppl.language.words import FUNCTION_WORDS, word_set
from compare_ppl.readers.opinions.reader import OpinionReader

_LENGTHS = (2, 3, 4, 5)
_OPENERS = word_set("no not too never")
_FILLERS = word_set("bit little lot quite rather somewhat pretty extremely kind n't")
_SHORTLIST = 30


def common_phrases(
    reader: OpinionReader,
    clauses: Sequence[str],
    review: Sequence[int] | np.ndarray,
    praise: bool,
    most: int = 5,
) -> list[tuple[str, int]]:
    """The commonest phrases of praise or complaint in `clauses`, with how many reviews use each.

    "Small rooms" and "the room was very small" count as one, which is shown in its commonest
    wording. A phrase needs two reviews. `review` tells which review each clause is from.
    """
    clauses, review = list(clauses), np.asarray(review)
    codes, tables = reader.languages.detect(clauses), []
    for code, own in reader.readers.items():
        if own.polarity and len(rows := np.flatnonzero(codes == code)):
            text = split_text([clauses[row] for row in rows], own.vocabulary, code)
            wording = own.wording(text, own.terms.named(text))
            value = own.polarity.word_tones(wording) * (1 if praise else -1)
            table = _candidates(text, value, wording.valence.negated, wording.is_name)
            tables.append(table.assign(clause=rows[table["clause"]]))
    if not tables:
        return []
    table = pd.concat(tables, ignore_index=True)
    table["review"] = review[table["clause"]]
    groups = table.groupby("meaning")
    counts = groups["review"].nunique()
    worth = (counts * groups["worth"].mean())[counts >= 2].nlargest(_SHORTLIST * most)
    found, used = list[tuple[str, int]](), set[int]()
    for meaning in worth.index:
        uses = groups.get_group(meaning)
        if uses["clause"].isin(used).mean() < 0.5 and len(found) < most:
            used.update(uses["clause"])
            found.append((min(uses["phrase"].mode(), key=len), int(counts[meaning])))
    return sorted(found, key=lambda entry: (-entry[1], entry[0]))


def _candidates(
    text: Text, value: np.ndarray, negated: np.ndarray, is_name: np.ndarray
) -> pd.DataFrame:
    """Each short run of words that takes the side, and starts and ends on a word of content."""
    small = text.is_in(FUNCTION_WORDS | _FILLERS) if text.language == ENGLISH else text.is_stop
    content = text.is_word & ~(small & (value < 0.5)) & ~text.is_in(frozenset(["n't"]))
    opener = text.is_in(_OPENERS if text.language == ENGLISH else frozenset())
    barred = is_name | ~text.is_word & ~text.is_in(frozenset("-"))
    lemma = text.vocabulary.table(_stable_code).take(text.lemma) * (content & ~opener)
    lemma = run_codes(lemma + negated * (lemma > 0), np.arange(len(lemma)), 1) * (lemma > 0)

    def running(values: np.ndarray) -> np.ndarray:
        return np.concatenate([np.zeros(1, values.dtype), np.cumsum(values)])

    opens = (content & ~negated) | opener | np.roll(text.is_in(frozenset(["n't"])), -1)
    start = np.tile(np.flatnonzero(opens), len(_LENGTHS))
    stop = start + np.repeat(_LENGTHS, opens.sum())
    start, stop = start[stop <= len(value)], stop[stop <= len(value)]

    def total(values: np.ndarray) -> np.ndarray:
        sums = running(values)
        return sums[stop] - sums[start]

    clause, words = text.clauses.of_token, total(1 * (content | opener))
    kept = (clause[start] == clause[stop - 1]) & (content & ~opener)[stop - 1]
    kept &= (total(1 * barred) == 0) & (total(value) > 0.8) & (words >= 2) & (words <= 3)
    kept &= total(1 * text.is_in(word_set("and but or"))) == 0
    topical = total(1 * (content & (np.abs(value) < 0.8) & ~text.is_stop)) > 0
    table = pd.DataFrame({"meaning": total(lemma), "worth": np.where(topical, 1, 0.4)})[kept]
    start, stop = start[kept], stop[kept]
    table["clause"] = text.clauses.review[clause[start]]
    spans = zip(table["clause"], text.start[start], text.end[stop - 1], strict=True)
    return table.assign(phrase=[text.reviews[row][a:b].lower() for row, a, b in spans])


def _stable_code(word: str) -> int:
    return 2 * zlib.crc32(word.encode(errors="replace")) ** 2 % 2**60 + 2
