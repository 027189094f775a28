"""What a trained detector sees of a sentence."""

from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache
from itertools import combinations, pairwise
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from compare_ppl.language.cleaning import clean
from compare_ppl.language.mentions import find_mentions, fold
from compare_ppl.language.text import split_text
from compare_ppl.language.tokeniser import LOWER, is_word
from compare_ppl.language.vocabulary import Vocabulary
from compare_ppl.language.words import FUNCTION_WORDS, is_code, is_ordinary, lemma
from compare_ppl.readers.comparisons.syntax import END, JUDGING, Role, Syntax
from compare_ppl.readers.extraction.rows import is_question

if TYPE_CHECKING:
    from scipy.sparse import csr_array

_COMPARING = int(JUDGING & ~Role.PLAIN | Role.PIVOT | Role.WISH | Role.CONDITION)
_CONTEXT = 3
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


class _Sentence(NamedTuple):
    words: list[str]
    classes: list[str]
    cues: dict[int, str]  # the roles of the words that compare, by position
    between: slice | None  # the tokens between its two sides, if they are known


class Features:
    """Turns sentences into a sparse matrix, with the vocabulary of those it was fitted on."""

    def __init__(self, *, bag_of_words: bool, use_sides: bool) -> None:
        from sklearn.feature_extraction.text import CountVectorizer

        self._use_sides = use_sides
        families: dict[Callable[[_Sentence], list[str]], float] = {_plain_words: 1.0}
        if not bag_of_words:
            families = {_phrases: 1.0, _patterns: 0.7, _constructions: 1.5, _letter_runs: 0.3}
            families |= {_notions: 1.5}
            families |= {_between_sides: 1.5} if use_sides else {}
        self._families = [
            (CountVectorizer(analyzer=family, binary=not bag_of_words), weight)
            for family, weight in families.items()
        ]

    def fit(self, sentences: Sequence[str], sides: Sequence[tuple[str, str]]) -> "csr_array":
        """Learn the vocabulary, and return the matrix of these sentences."""
        return self._matrix(sentences, sides, "fit_transform")

    def transform(self, sentences: Sequence[str], sides: Sequence[tuple[str, str]]) -> "csr_array":
        """The matrix ``[sentence, feature]``."""
        return self._matrix(sentences, sides, "transform")

    def _matrix(
        self, sentences: Sequence[str], sides: Sequence[tuple[str, str]], step: str
    ) -> "csr_array":
        from scipy import sparse

        texts = [clean(sentence[:_LONGEST]) for sentence in sentences]
        parsed = list(_parse(texts, sides if self._use_sides else [("", "")] * len(texts)))
        blocks = [weight * getattr(counter, step)(parsed) for counter, weight in self._families]
        return sparse.csr_array(sparse.hstack(blocks))


def has_sides(sentence: str, first: str, second: str) -> bool:
    """Whether both sides are in `sentence`. One of them may be implicit."""
    found = find_mentions(fold(sentence), fold(first), fold(second))
    return bool(first or second) and not isinstance(found, str)


def _parse(texts: list[str], sides: Sequence[tuple[str, str]]) -> Iterator[_Sentence]:
    text = split_text(texts, vocabulary := Vocabulary())
    bounds = text.sentences.bounds[np.searchsorted(text.sentences.review, range(len(texts) + 1))]
    word = np.insert(text.word, bounds[1:], END)
    all_roles = Syntax(word, vocabulary, {}).roles[word != END]
    parts = (slice(*pair) for pair in pairwise(bounds.tolist()))
    for whole, pair, part in zip(texts, sides, parts, strict=True):
        words, roles = [vocabulary.words[n] for n in text.word[part]], all_roles[part].tolist()
        classes = list(map(_class, words, roles, [False, *(text.shape[part][1:] != LOWER)]))
        cues = {at: str(role & _COMPARING) for at, role in enumerate(roles) if role & _COMPARING}
        found = find_mentions(fold(whole), *map(fold, pair)) if any(pair) else "none"
        between = None
        if not isinstance(found, str):
            between = slice(*np.searchsorted(text.start[part], [min(found)[1], max(found)[0]]))
        yield _Sentence(words, classes, cues, between)


def _plain_words(sentence: _Sentence) -> list[str]:
    return sentence.words or [""]


def _phrases(sentence: _Sentence) -> list[str]:
    return [*_plain_words(sentence), *_runs(sentence.words, 2)]


def _letter_runs(sentence: _Sentence) -> list[str]:
    """Parts of words, which catch endings and misspellings."""
    return [run for word in _plain_words(sentence) for run in _parts_of(word)]


@lru_cache(maxsize=1 << 15)
def _parts_of(word: str) -> list[str]:
    padded = f"<{word or 'none'}>"
    return [padded[at : at + size] for size in (3, 4, 5) for at in range(len(padded) - size + 1)]


def _patterns(sentence: _Sentence) -> list[str]:
    """Runs of word classes, so that "quieter than the X2" teaches "faster than the Z5"."""
    classes = ["START", *sentence.classes]
    return [*classes, *_runs(classes, 2), *_runs(classes, 3)]


def _notions(sentence: _Sentence) -> list[str]:
    """Which notions of comparing occur, with each other and with how many names."""
    notions = {_NOTION_OF[word] for word in sentence.words if word in _NOTION_OF}
    found = sorted(notions | {"MORE", "MOST", "VERDICT"}.intersection(sentence.classes))
    names = _count_names(sentence)
    return [
        *found,
        *(f"{notion} names {names}" for notion in found),
        *map(" ".join, combinations(found, 2)),
        f"notions {min(3, len(found))}",
        f"length {len(sentence.classes).bit_length()}",
    ]


def _count_names(sentence: _Sentence) -> int:
    words = zip(sentence.words, sentence.classes, strict=True)
    return min(3, len({word for word, kind in words if kind == "NAME"}))


def _between_sides(sentence: _Sentence) -> list[str]:
    """What joins the two sides, which tells "A beats B" from "A and B beat C"."""
    if (between := sentence.between) is None:
        return ["no sides"]
    words, classes = sentence.words[between], sentence.classes[between]
    found = [*words, *classes, *_runs(words, 2), *_runs(classes, 2)]
    found += [f"ends {' '.join(classes[-size:])}" for size in (1, 2, 3)]
    found += [f"starts {' '.join(classes[:size])}" for size in (1, 2)]
    found += [
        f"cue {cue}" for at, cue in sentence.cues.items() if between.start <= at < between.stop
    ]
    return [*found, f"length {len(words).bit_length()}"]


def _constructions(sentence: _Sentence) -> list[str]:
    """What the untrained rules find, each with its surroundings."""
    words, classes = sentence.words, sentence.classes
    names = _count_names(sentence)
    cues = sentence.cues
    found = [f"names {names}", f"cues {min(3, len(cues))}", f"names {names} cues {bool(cues)}"]
    if words and is_question(words):
        found.append("question")
    for at, cue in cues.items():
        after = classes[at + 1 : at + _CONTEXT + 2]
        found += [cue, f"{cue} names {names}", f"{cue} {words[at]}", f"{cue} next {after[:1]}"]
        found += [f"{cue} then {kind}" for kind in after]
        found += [f"{cue} after {kind}" for kind in classes[max(0, at - _CONTEXT) : at]]
    return found


def _runs(words: Sequence[str], length: int) -> Iterator[str]:
    return (" ".join(words[at : at + length]) for at in range(len(words) - length + 1))


def _class(word: str, role: int, capital: bool) -> str:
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
