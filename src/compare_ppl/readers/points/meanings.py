"""What a clause is about, as a vector in which verdicts and filling count for nothing."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
from scipy import sparse

from compare_ppl.files.records import Record
from compare_ppl.language.languages import ENGLISH, stop_words
from compare_ppl.language.negators import negators
from compare_ppl.language.text import Text
from compare_ppl.language.vectors import embed, unit
from compare_ppl.language.words import FUNCTION_WORDS, PREPOSITIONS, word_set
from compare_ppl.readers.points.clauses import COMPLAINT, Clauses
from compare_ppl.readers.points.settings import PointSettings

type Embedder = Callable[[Sequence[str]], np.ndarray]

# Verdicts, talk of buying and reviewing, and filling. Words that mean much the same go with them.
_EMPTY = """
good great nice fine ok decent average super best better awesome amazing excellent fantastic
wonderful superb perfect bad poor worse worst terrible horrible awful pathetic useless rubbish suck
ridiculous unacceptable stupid joke junk garbage crap waste shame wrong mistake fail avoid love like
hate enjoy happy satisfied pleased impressed disappointed annoying frustrating sad unfortunately
regret wow thanks please sorry recommend suggest buy purchase money brand star mark rating review
product item thing experience problem issue trouble complaint drawback downside negative positive
pro con overall definitely absolutely highly extremely totally huge major quite pretty much many lot
bit little few less enough ever never again far even well always almost already actually finally
else sure real same such every think say tell ask know see seem feel find expect hope guess mean
want wish need try get go come give take make put let keep use happen improve lack unable able
people guy anyone way kind type reason own new old first last next day night week month year time
today ago there here now then once what how why more most some other one two three four five up down
out off back away within
""".split()
_THIS = word_set("""this these ce cet cette ces dieser diese dieses diesen diesem este esta estos
    estas esse essa questo questa questi deze dit aquest aquesta""")
_FEW_USES = 20  # which tell half of what many would


@dataclass(frozen=True, eq=False)
class Meanings(Record):
    """The concrete lemmas of one language's corpus.

    Attributes:
        senses: ``[word, width]``, pretrained unit vectors, which tell "cancel" from "subscribe".
        vectors: those, moved so that the corpus's words for one matter, "mpg" and "mileage", meet.
            Their lengths are their weights.
        complains: whether each word, like "rattle", seldom comes up but in a complaint.
    """

    kind = "point meanings"

    words: list[str]
    senses: np.ndarray
    vectors: np.ndarray
    complains: np.ndarray

    @classmethod
    def fit(
        cls,
        clauses: Clauses,
        settings: PointSettings,
        wanted: Sequence[str] = (),
        embedder: Embedder | None = None,
    ) -> Self:
        """The `wanted` lemmas are candidates even if the `clauses` lack them."""
        text, lemma, spelling = clauses.text, clauses.text.lemma, clauses.text.vocabulary.words
        small = FUNCTION_WORDS if text.language == ENGLISH else stop_words(text.language)
        small |= negators(text.language)
        uses = np.bincount(lemma[~text.is_in(small) & ~clauses.is_name])
        common = np.argsort(-uses, kind="stable")[: min(settings.words, np.count_nonzero(uses))]
        words = dict.fromkeys([*(spelling[number] for number in common), *wanted])
        words = [word for word in words if len(word) > 1 and word.isalpha() and word not in small]
        word = places(clauses, words)

        used, form = np.unique(text.word[word >= 0], return_inverse=True)
        forms = counts(word[word >= 0], form, (len(words), len(used)))
        uses = forms.sum(axis=1)
        vectors = forms @ embed([spelling[number] for number in used]) + embed(words)
        vectors = vectors[:, : settings.width] / (uses[:, None] + 1)
        likeness = unit(vectors) @ unit(embed(_EMPTY)[:, : settings.width]).T
        is_empty = likeness.max(axis=1) > settings.empty_likeness
        kept = np.flatnonzero(~is_empty & ~_is_empty_by_use(clauses, word, words))

        words, uses = [words[number] for number in kept], uses[kept]
        weight = np.linalg.norm(vectors[kept], axis=1)
        own = embedder(words) if embedder else unit(vectors[kept])
        own = unit(own - (uses * weight) @ own / (uses @ weight + _FEW_USES**2))
        presence = in_clauses(text, places(clauses, words), len(words))
        faults = presence.T @ (clauses.side == COMPLAINT)
        complains = faults > settings.one_sided * (presence.sum(axis=0) + 2)
        context = _context(presence, own)
        moved = own + settings.context * context * (uses / (uses + _FEW_USES))[:, None]
        vectors = unit(moved) * weight[:, None]
        return cls(words, own.astype(np.float16), vectors.astype(np.float16), complains)

    @cached_property
    def directions(self) -> np.ndarray:
        """The `vectors` at length 1."""
        return unit(self.vectors.astype(np.float32))

    def of(self, presence: sparse.csr_array) -> np.ndarray:
        """A unit vector for each row of ``[row, word]``; zero where nothing concrete is said."""
        return unit(presence @ self.vectors.astype(np.float32))


def places(clauses: Clauses, words: list[str]) -> np.ndarray:
    """The place of each token's lemma in `words`; -1 for others, and for names."""
    lemma, vocabulary = clauses.text.lemma, clauses.text.vocabulary  # lemmas may add to it
    place = np.full(len(vocabulary) + 1, -1, np.int32)
    place[list(map(vocabulary.find, words))] = np.arange(len(words))
    return np.where(clauses.is_name, -1, place[lemma])


def counts(row: np.ndarray, column: np.ndarray, shape: tuple[int, int]) -> sparse.csr_array:
    """How often each pair of `row` and `column` occurs. A pair with a -1 is passed over."""
    kept = (row >= 0) & (column >= 0)
    return sparse.csr_array((np.ones(kept.sum(), np.float32), (row[kept], column[kept])), shape)


def in_clauses(text: Text, word: np.ndarray, words: int) -> sparse.csr_array:
    """``[clause, word]``: 1 where the clause has the word, given each token's."""
    return counts(text.clauses.of_token, word, (len(text.clauses), words)).sign()


def _is_empty_by_use(clauses: Clauses, word: np.ndarray, words: list[str]) -> np.ndarray:
    """Whether each word is a unit, a verdict, the product ("this app") or its use ("never fly")."""
    text = clauses.text

    def share(per_token: np.ndarray) -> np.ndarray:
        total, uses = (np.bincount(word + 1, w, len(words) + 1)[1:] for w in (per_token, None))
        return total / (uses + _FEW_USES)

    def after(listed: frozenset[str], steps: int = 1) -> np.ndarray:
        return np.roll(text.is_in(listed), steps)

    is_unit = share(np.roll(text.vocabulary.table(_is_number).take(text.word), 1)) > 0.45
    is_product = share(after(_THIS) & ~after(PREPOSITIONS, 2)) > 0.08  # not "at this price"
    if text.language != ENGLISH:
        return is_unit | is_product | (np.abs(share(clauses.word_tone)) > 1.5)
    place = clauses.room[0]
    is_advice = after(word_set("never dont")) & (place == 1)
    is_advice |= after(word_set("do"), 2) & after(negators(ENGLISH)) & (place == 2)
    again = text.clauses.total(text.is_in(word_set("again")))[text.clauses.of_token] > 0
    is_advice |= again & after(word_set("would will never definitely ever"))
    is_advice &= text.word == text.lemma
    return is_unit | np.isin(words, _EMPTY) | is_product | (share(is_advice) > 0.02)


def _is_number(word: str) -> bool:
    return word[:1].isdigit()


def _context(presence: sparse.csr_array, vectors: np.ndarray) -> np.ndarray:
    """For each word, the direction of the words that share a clause with it unusually often."""
    presence = presence * (presence.sum(axis=1)[:, None] + 1) ** -0.5
    pairs = (presence.T @ presence).tocoo()
    kept = pairs.row != pairs.col
    row, column, count = pairs.row[kept], pairs.col[kept], pairs.data[kept]
    total = np.bincount(row, count, len(vectors))
    information = np.log(count * total.sum() / total[row] / total[column]).clip(0)
    strength = sparse.csr_array((information * np.sqrt(count), (row, column)), shape=pairs.shape)
    context = unit(strength @ vectors)
    return unit(context - np.sqrt(total) @ context / (np.sqrt(total).sum() + 1))
