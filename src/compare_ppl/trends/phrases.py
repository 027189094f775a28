"""The phrases that reviews use more, or less, after a date than before it."""

from collections import Counter
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from scipy.special import xlogy

from compare_ppl.language.text import Text, split_text
from compare_ppl.language.vocabulary import Vocabulary

_LONGEST, _MOST = 3, 5
_FEWEST_REVIEWS = 3
_LEAST_SURPRISE = 3.0
_FULLER = 0.5  # a longer phrase replaces a word if it has this share of the word's reviews


class Phrase(NamedTuple):
    """A phrase in its commonest spelling, and how many reviews have it."""

    text: str
    before: int
    after: int
    clauses: np.ndarray


def surprise(before: Any, after: Any, read: tuple[int, int]) -> Any:
    """How far the share of reviews rose, in standard errors: the signed root of Dunning's G²."""

    def fit(count: Any, total: int) -> Any:
        return xlogy(count, count / total) + xlogy(total - count, 1 - count / total)

    gain = fit(before, read[0]) + fit(after, read[1]) - fit(before + after, sum(read))
    return np.sign(after / read[1] - before / read[0]) * np.sqrt(2 * np.maximum(gain, 0))


def shifted_phrases(
    clauses: pd.DataFrame, read: tuple[int, int], vocabulary: Vocabulary
) -> tuple[list[Phrase], list[Phrase]]:
    """The phrases that most clearly rose with a change, and those that fell.

    `clauses` has `text`, `review`, `language`, `after`; `sureness`, the probability that the
    clause is on the side that the change went to; and `leads`, whether it is about the aspect that
    moved most, whose phrases are preferred. `read` counts the reviews before and after.
    """
    text = split_text(clauses["text"].tolist(), vocabulary, clauses["language"].mode().iloc[0])
    clause = text.clauses.review[text.clauses.of_token]
    is_content = text.is_word & ~text.is_stop & text.vocabulary.table(_is_spelt)[text.word]
    code, first, last = _runs(text, clause, is_content)
    _, example, phrase = np.unique(code, return_index=True, return_inverse=True)

    review, later, sureness, leads = (
        clauses[name].to_numpy()[clause[first]] for name in ("review", "after", "sureness", "leads")
    )
    once = np.unique(review.astype(np.int64) * len(example) + phrase, return_index=True)[1]
    before, after = (np.bincount(phrase[once], w[once], len(example)) for w in (~later, later))
    # Complaints run longer than praise, which alone would make every common word rise.
    lengths = max(1, int((~later[once]).sum())), max(1, int(later[once].sum()))
    shift = np.array([surprise(before, after, read), surprise(before, after, lengths)])

    def words(number: int) -> set[int]:
        span = slice(first[example[number]], last[example[number]] + 1)
        return set(text.lemma[span][is_content[span]].tolist())

    def described(number: int) -> Phrase:
        uses = np.flatnonzero(phrase == number)
        spellings = Counter(
            text.reviews[clause[a]][text.start[a] : text.end[b]].lower()
            for a, b in zip(first[uses], last[uses], strict=True)
        )
        spelling = spellings.most_common(1)[0][0]
        return Phrase(spelling, int(before[number]), int(after[number]), clause[first[uses]])

    def leading(direction: int, count: np.ndarray, when: np.ndarray) -> list[Phrase]:
        merit = (direction * shift).min(axis=0)
        lean = direction * np.bincount(phrase, (sureness - 0.5) * when, len(example))
        clear = np.flatnonzero(
            (merit >= _LEAST_SURPRISE) & (count >= _FEWEST_REVIEWS) & (lean >= 0)
        )
        merit *= 1 + np.bincount(phrase, leads) / np.bincount(phrase)
        ordered = {number: words(number) for number in clear[np.argsort(-merit[clear])].tolist()}
        return list(map(described, _distinct(ordered, count)))

    return leading(1, after, later), leading(-1, before, ~later)


def _runs(text: Text, clause: np.ndarray, is_content: np.ndarray) -> np.ndarray:
    """A code, the first token and the last, of each short run that has content at both ends."""
    runs = []
    for length in range(1, _LONGEST + 1):
        starts = np.flatnonzero(is_content[: max(len(clause) - length + 1, 0)])
        tokens = starts[:, None] + np.arange(length)
        whole = (clause[tokens] == clause[tokens[:, :1]]) & text.is_word[tokens]
        tokens = tokens[whole.all(axis=1) & is_content[tokens[:, -1]]]
        code = (text.lemma[tokens] + 1) @ (len(text.vocabulary) + 1) ** np.arange(length)
        runs.append(np.column_stack([code, tokens[:, 0], tokens[:, -1]]))
    return np.concatenate(runs).T


def _distinct(words: dict[int, set[int]], count: np.ndarray) -> list[int]:
    """The first phrases of which no two share a word, each in its fuller form if that is usual."""
    found: list[int] = []
    while words and len(found) < _MOST:
        best = next(iter(words))
        fuller = (n for n in words if words[n] > words[best] and count[n] >= _FULLER * count[best])
        found.append(next(fuller, best))
        words = {number: used for number, used in words.items() if not used & words[found[-1]]}
    return found


def _is_spelt(word: str) -> bool:
    return any(map(str.isalpha, word)) and "'" not in word
