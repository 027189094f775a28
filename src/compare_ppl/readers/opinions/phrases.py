"""The short phrases that sum up a set of complaints."""

from collections import Counter, defaultdict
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
_SHORTLIST = 10


def common_phrases(
    reader: OpinionReader, clauses: pd.DataFrame, most: int
) -> dict[int, list[tuple[str, int]]]:
    """Each group's `most` commonest phrases of complaint, with how many reviews use each.

    `clauses` has the columns `text`, `language`, `review` and `group`. "Small rooms" and "the room
    was very small" count as one, which is shown in its commonest wording. A phrase needs two
    reviews.
    """
    texts, tables = clauses["text"].tolist(), []
    for code, own in reader.readers.items():
        if own.polarity and len(rows := np.flatnonzero(clauses["language"] == code)):
            text = split_text([texts[row] for row in rows], own.vocabulary, code)
            term = own.terms.find(text)
            wording = own.wording(text, own.terms.named(text, term))
            value = -own.polarity.word_tones(wording)
            table = _candidates(wording, value, own.terms.strongest(term) > 0.5)
            tables.append(table.assign(clause=rows[table["clause"]]))
    if not tables:
        return {}
    table = pd.concat(tables, ignore_index=True)
    table = table.assign(**{k: clauses[k].to_numpy()[table["clause"]] for k in ("review", "group")})
    table = table[table.duplicated(["group", "meaning"], keep=False)].reset_index(drop=True)
    table["phrase"] = table.groupby(["group", "meaning"]).ngroup()
    phrases = table.groupby("phrase").agg(
        group=("group", "first"), reviews=("review", "nunique"), worth=("worth", "mean")
    )
    phrases = phrases.assign(worth=phrases["worth"] * phrases["reviews"]).query("reviews >= 2")
    phrases = phrases.sort_values("worth", ascending=False, kind="stable")
    uses, spans = table.groupby("phrase").indices, table[["clause", "start", "end"]].to_numpy()
    found, used = defaultdict[int, list[tuple[str, int]]](list), np.zeros(len(texts), bool)
    for phrase, group, reviews, _ in phrases.groupby("group").head(_SHORTLIST * most).itertuples():
        own_spans = spans[uses[phrase]]
        if len(found[group]) < most and used[own_spans[:, 0]].mean() < 0.5:
            used[own_spans[:, 0]] = True
            wordings = Counter(texts[row][a:b].lower() for row, a, b in own_spans.tolist())
            found[group].append((min(wordings, key=lambda w: (-wordings[w], len(w), w)), reviews))
    return {group: sorted(own, key=lambda e: (-e[1], e[0])) for group, own in found.items()}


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
    worth = np.where(total(is_term) > 0, 1, np.where(total(topical) > 0, 0.7, 0.15))
    table = pd.DataFrame({"meaning": meaning, "worth": worth * np.where(words > 2, 1.2, 1)})[kept]
    start, stop = start[kept], stop[kept]
    rows = text.clauses.review[clause[start]]
    return table.assign(clause=rows, start=text.start[start], end=text.end[stop - 1])


def _spelling_code(word: str) -> np.uint64:
    """A hash whose sums tell sets of words apart, in any order."""
    return np.frombuffer(blake2b(word.encode(errors="replace"), digest_size=8).digest(), "<u8")[0]
