"""The short runs of a clause's words that can stand alone, as "rooms are small" can."""

from typing import NamedTuple

import numpy as np

from compare_ppl.language.languages import ENGLISH, contrasts
from compare_ppl.language.words import CONJUNCTIONS, FUNCTION_WORDS, PERSONS, word_set
from compare_ppl.readers.points.clauses import Clauses

LONGEST = 6
"""The most tokens in a run."""

_BARRED = (
    CONJUNCTIONS | PERSONS | word_set("this these that it my our me us also just really please")
)


class Runs(NamedTuple):
    first: np.ndarray  # [run], a token
    last: np.ndarray
    is_whole: np.ndarray  # whether it has all that its clause says


def runs_of(clauses: Clauses, is_concrete: np.ndarray, is_wanted: np.ndarray) -> Runs:
    """A run parts no compound, and no word from its "not". Both arguments are for each token."""
    text, negator, after = clauses.text, clauses.is_negator, clauses.after
    is_english = text.language == ENGLISH

    def among(words: str) -> np.ndarray:
        return text.is_in(word_set(words))

    barred = clauses.is_name | ~text.is_word & ~among("-")
    barred |= text.is_in(_BARRED if is_english else contrasts(text.language))
    barred |= text.vocabulary.table(str.isdigit).take(text.word)
    barred |= after(among("too"), 1) & clauses.is_judging & ~is_concrete  # "too far"

    telling, to = is_concrete | clauses.is_judging | negator, among("to") & is_english
    opener = among("too keeps") | among("have had") & after(to, -1)
    opener |= among("ca wo do does did could would will") & after(negator, -1)
    opens = (telling | opener & is_english) & is_wanted & ~among("n't")
    opens &= ~after(is_concrete | opener, 1) & ~after(negator, 1, 2)
    closes = telling | after(after(telling, 1) & to, 1) & ~after(text.is_word, -1)  # "easy to use"
    closes &= ~after(is_concrete | negator, -1)
    closes &= ~text.is_in(FUNCTION_WORDS) if is_english else ~negator | after(negator, 2, 3)

    start, steps = np.flatnonzero(opens), np.arange(LONGEST)
    run, step = np.nonzero(steps <= clauses.room[1][start, None])
    first, last = start[run], start[run] + step
    bars, tells = (np.append(0, np.cumsum(marked, dtype=np.int32)) for marked in (barred, telling))
    kept = closes[last] & (bars[last + 1] == bars[first])
    first, last = first[kept], last[kept]
    in_clause = np.diff(tells[text.clauses.bounds])[text.clauses.of_token[first]]
    return Runs(first, last, tells[last + 1] - tells[first] == in_clause)
