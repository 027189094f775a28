"""What a trained detector sees of a sentence."""

from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import combinations, pairwise

import numpy as np

from compare_ppl.language.mentions import find_mentions, fold
from compare_ppl.language.text import split_text
from compare_ppl.language.tokeniser import LOWER, is_word
from compare_ppl.language.vocabulary import Vocabulary
from compare_ppl.language.words import FUNCTION_WORDS, is_code, is_ordinary, lemma
from compare_ppl.readers.comparisons.syntax import Role, word_role

type Sides = Sequence[Sequence[str]]

_LONGEST = 2_000  # characters read of one sentence
_NOTIONS = {
    "sameness": """same similar identical equal equally equivalent alike comparable match matches
        matched like resembles common share shares""",
    "difference": """different difference differences differ differs unlike contrast distinction gap
        whereas while versus vs""",
    "several": "both either neither each all respectively",
    "top": "top leading leader first only number unique unmatched unbeatable unrivaled favorite",
    "contest": """ahead behind lead leads edge beat beats win wins won outperforms outperform rival
        rivals competitor competitors competition""",
    "others": "other others previous predecessor older old earlier competing most any average",
    "comparing": "compare compared compares comparing comparison comparisons relative",
}
_NOTION_OF = {word: notion for notion, words in _NOTIONS.items() for word in words.split()}


def between_sides(sentence: str, first: str, second: str) -> tuple[int, int] | None:
    """The characters between two sides, if both are there. One of them may be implicit."""
    found = find_mentions(fold(sentence), fold(first), fold(second))
    return None if isinstance(found, str) or not first + second else (min(found)[1], max(found)[0])


def features(sentences: Sequence[str], sides: Sides | None, *, bag: bool) -> Iterator[list[str]]:
    """Each sentence's features. A `bag` has only its words, as often as they occur."""
    text = split_text((sentence[:_LONGEST] for sentence in sentences), vocabulary := Vocabulary())
    bounds = text.sentences.bounds[
        np.searchsorted(text.sentences.review, range(len(sentences) + 1))
    ]
    for number, (start, stop) in enumerate(pairwise(bounds.tolist())):
        words = [vocabulary.words[n] for n in text.word[start:stop]]
        if bag:
            yield words or [""]
            continue
        # Classes of words let "quieter than the X2" teach "faster than the Z5".
        classes = list(map(_class, words, [False, *(text.shape[start + 1 : stop] != LOWER)]))
        found = [*_runs("word", words, 2), *_runs("class", ["START", *classes], 3)]
        found += [*_notions(words, classes), *(part for word in words for part in _parts(word))]
        if sides and (span := between_sides(text.reviews[number], *sides[number])):
            # What joins the two sides tells "A beats B" from "A and B beat C".
            between = slice(*np.searchsorted(text.start[start:stop], span))
            found += _runs("between", ["START", *words[between], "END"], 2)
            found += _runs("class between", ["START", *classes[between], "END"], 3)
            found.append(f"distance {len(words[between]).bit_length()}")
        yield sorted(set(found))


def _runs(kind: str, words: Sequence[str], longest: int) -> Iterator[str]:
    for size in range(1, longest + 1):
        yield from (" ".join([kind, *words[at : at + size]]) for at in range(len(words) - size + 1))


@lru_cache(maxsize=1 << 15)
def _parts(word: str) -> list[str]:
    """Runs of letters, which catch endings and misspellings."""
    padded = f"<{word}>"
    return [padded[at : at + size] for size in (3, 4, 5) for at in range(len(padded) - size + 1)]


def _notions(words: list[str], classes: list[str]) -> list[str]:
    """Which notions of comparing occur, with each other and with how many names."""
    notions = {_NOTION_OF[word] for word in words if word in _NOTION_OF}
    found = sorted(notions | {"MORE", "MOST", "VERDICT"}.intersection(classes))
    names = min(3, len({w for w, kind in zip(words, classes, strict=True) if kind == "NAME"}))
    counts = f"notions {min(3, len(found))}", f"length {len(words).bit_length()}"
    pairs = map(" ".join, combinations([*found, f"names {names}"], 2))
    return [*(f"notion {notion}" for notion in found), *pairs, *counts]


@lru_cache(maxsize=1 << 16)
def _class(word: str, capital: bool) -> str:
    role = word_role(word)
    if role & Role.NEGATOR:
        return "NOT"
    if word in FUNCTION_WORDS or not is_word(word):
        return word
    if role & Role.COMPARATIVE or (word.endswith("er") and lemma(word) != word):
        return "MORE"
    if role & Role.SUPERLATIVE or (word.endswith("est") and lemma(word) != word):
        return "MOST"
    if role & Role.VERDICT:
        return "VERDICT"
    if is_code(word) or capital or not is_ordinary(word):
        return "NAME" if any(map(str.isalpha, word)) else "NUMBER"
    return "GOOD" if role & Role.PLAIN else "WORD"
