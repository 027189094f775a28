"""The short phrases that sum up a set of complaints, or of praise."""

from collections.abc import Sequence
from hashlib import blake2b

import numpy as np
import pandas as pd

from compare_ppl.language.text import split_text
from compare_ppl.language.words import word_set
from compare_ppl.readers.aspects.terms import LISTING
from compare_ppl.readers.opinions.reader import OpinionReader
from compare_ppl.readers.opinions.wording import Wording

_LENGTHS = (2, 3, 4, 5)
_OPENERS = word_set("no not too never")
_FILLERS = word_set("bit little lot quite rather somewhat pretty extremely kind")
_DENIAL = word_set("n't")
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
            term = own.terms.find(text)
            wording = own.wording(text, own.terms.named(text, term))
            value = own.polarity.word_tones(wording) * (1 if praise else -1)
            table = _candidates(wording, value, own.terms.strongest(term) > 0.5)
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


def _candidates(wording: Wording, value: np.ndarray, is_term: np.ndarray) -> pd.DataFrame:
    """Each short run of words that takes the side, and starts and ends on a word of content.

    `value` is each token's tone on the side wanted, and `is_term` whether it shows an aspect.
    """
    text, negated, clause = wording.text, wording.valence.negated, wording.text.clauses.of_token
    judges, denial, negator = np.abs(value) > 0.5, text.is_in(_DENIAL), wording.is_negator
    opener = text.is_in(_OPENERS) if wording.has_lexicon else negator
    small = text.is_stop | text.is_in(_FILLERS) & wording.has_lexicon
    content = text.is_word & (judges & wording.has_lexicon | is_term | ~small) & ~opener & ~denial
    topical = content & (is_term | ~judges)
    # No phrase parts "gas" from "mileage", or "ne répond" from "pas".
    joined = (topical & np.roll(topical, -1) | np.roll(negator, -1)) & (
        np.roll(clause, -1) == clause
    )
    opens = (content & ~negated & ~np.roll(joined, 1)) | opener | np.roll(denial, -1)
    closes = (content | negator) & ~joined
    start = np.tile(np.flatnonzero(opens), len(_LENGTHS))
    stop = start + np.repeat(_LENGTHS, opens.sum())
    start, stop = start[stop <= len(value)], stop[stop <= len(value)]

    def total(values: np.ndarray) -> np.ndarray:
        sums = np.cumsum(np.concatenate([np.zeros(1, values.dtype), values]))
        return sums[stop] - sums[start]

    barred = wording.is_name | text.is_in(LISTING) | ~text.is_word & ~text.is_in(frozenset("-"))
    words = total(content | opener | denial)
    kept = (clause[start] == clause[stop - 1]) & closes[stop - 1] & (total(barred) == 0)
    kept &= (total(value) > 0.8) & (words >= 2) & (words <= 3) & (total(content) > 0)
    lemma = text.lemma  # which may add to the vocabulary
    spelling = text.vocabulary.table(_spelling_code).take(lemma)
    meaning = total(spelling * (1 + 2 * (negated & judges)).astype(np.uint64) * content)
    worth = np.where(total(is_term) > 0, 1, np.where(total(topical) > 0, 0.7, 0.3))
    table = pd.DataFrame({"meaning": meaning, "worth": worth * np.where(words > 2, 1.2, 1)})[kept]
    start, stop = start[kept], stop[kept]
    table["clause"] = text.clauses.review[clause[start]]
    spans = zip(table["clause"], text.start[start], text.end[stop - 1], strict=True)
    return table.assign(phrase=[text.reviews[row][a:b].lower() for row, a, b in spans])


def _spelling_code(word: str) -> np.uint64:
    """A hash whose sums tell sets of words apart, in any order."""
    return np.frombuffer(blake2b(word.encode(errors="replace"), digest_size=8).digest(), "<u8")[0]
