"""A corpus's concrete terms: its words and compounds, less verdicts and filling."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import pandas as pd
from scipy import sparse

from compare_ppl.files.records import Record
from compare_ppl.language.english.themes import VAGUE_NOUNS
from compare_ppl.language.languages import ENGLISH
from compare_ppl.language.vectors import embed, unit
from compare_ppl.language.words import PREPOSITIONS, word_set
from compare_ppl.readers.points.clauses import COMPLAINT, JUDGING_TONE, STRONG_TONE, Clauses
from compare_ppl.readers.points.settings import PointSettings

# Verdicts, talk of buying and reviewing, and filling. Words that mean much the same go with them.
_EMPTY = """
good great nice fine ok decent average super best better awesome amazing excellent fantastic
wonderful superb perfect bad poor worse worst terrible horrible awful pathetic useless rubbish suck
ridiculous unacceptable stupid joke junk garbage crap waste shame wrong mistake fail avoid love
like hate enjoy happy satisfied pleased impressed disappointed annoying frustrating sad
unfortunately regret wow thanks please sorry recommend suggest buy purchase money brand star mark
rating review product item thing experience problem issue trouble complaint drawback downside
negative positive pro con overall definitely absolutely highly extremely totally huge major quite
pretty much many lot bit little few less enough ever never again far even well always almost
already actually finally else sure real same such every think say tell ask know see seem feel find
expect hope guess mean want wish need try get go come give take make put let keep use happen
improve lack unable able people guy anyone way kind type reason own new old first last next day
night week month year time today ago there here now then once what how why more most some other one
two three four five up down out off back away within suppose start cause show glad grateful
appreciate favorite cool weird interesting right behind beware complain irritating limited instead
plenty anymore hour minute tomorrow tonight yesterday wife husband point comment plz pls thx haha
disgrace dreadful mediocre brilliant fabulous dissatisfied upset shocked appalling disgusting trash
choice crazy odd special warning apparently somewhere upto job win fix flaw pity letdown miserable
adore
""".split()
_THIS = word_set("""this these ce cet cette ces dieser diese dieses diesen diesem este esta estos
    estas esse essa questo questa questi deze dit aquest aquesta""")
_ARTICLES = word_set("""le la les l un une du des mon ma mes der die das den dem ein eine einen mein
    el los las una mi il lo gli i o os as um uma het een""")
_FEW_USES = 20  # which tell half of what many would
_FEWEST_COMPOUNDS = 4
_VAGUE = 0.2  # what "quality" counts for in "sound quality"
_ARTICLE_SHARE = 0.04  # of the tokens of a language that has some of those


@dataclass(frozen=True, eq=False)
class Terms(Record):
    """The concrete lemmas of one language, then its compounds, such as "front desk".

    Attributes:
        compounds: ``[compound, 2]``, places in `words`.
        weight: ``[term]``, how much each says. It is 0 for a word that only a compound needs.
        complaints: the share of its uses that are in complaints. For "rattle" it is near 1.
    """

    kind = "point terms"

    words: list[str]
    compounds: np.ndarray
    weight: np.ndarray
    is_noun: np.ndarray
    complaints: np.ndarray

    def __len__(self) -> int:
        return len(self.weight)

    @property
    def names(self) -> list[str]:
        return self.words + [f"{self.words[a]} {self.words[b]}" for a, b in self.compounds]

    def find(self, clauses: Clauses) -> np.ndarray:
        """The term that ends at each token, or -1."""
        term = _joined(clauses, _places(clauses, self.words), len(self.words), self.compounds)
        return np.where(np.r_[self.weight, 0][term] > 0, term, -1)

    @classmethod
    def fit(
        cls, clauses: Clauses, settings: PointSettings, wanted: Sequence[str] = ()
    ) -> tuple[Self, np.ndarray]:
        """Also gives the terms' vectors. The `wanted` lemmas count even if no clause has them."""
        text, lemma, spelling = clauses.text, clauses.text.lemma, clauses.text.vocabulary.words
        uses = np.bincount(lemma[~clauses.is_small])
        common = np.argsort(-uses, kind="stable")[: min(settings.words, np.count_nonzero(uses))]
        lemmas = dict.fromkeys([*(spelling[number] for number in common), *wanted])
        words = [word for word in lemmas if len(word) > 1 and word.isalpha()]
        word = _places(clauses, words)

        used, form = np.unique(text.word[word >= 0], return_inverse=True)
        forms = counts(word[word >= 0], form, (len(words), len(used)))
        vectors = forms @ embed([spelling[number] for number in used]) + embed(words)
        vectors = vectors[:, : settings.width] / (forms.sum(axis=1)[:, None] + 1)
        likeness = unit(vectors) @ unit(embed(_EMPTY)[:, : settings.width]).T
        is_empty = likeness.max(axis=1) > settings.empty_likeness
        vectors[is_empty | _is_empty_by_use(clauses, word, words)] = 0

        is_concrete = np.append(vectors.any(axis=1), False)
        like_noun = _like_nouns(clauses, is_concrete[word])
        own = np.where(is_concrete[word], word, -1)
        compounds = _compounds(clauses, own, len(words), like_noun, settings)
        telling = np.where(np.isin(words, list(VAGUE_NOUNS)), _VAGUE, 1)[:, None] * vectors
        vectors = np.vstack([vectors, telling[compounds].sum(axis=1)])
        term, size = _joined(clauses, word, len(words), compounds), len(vectors)
        is_noun = _share(term, like_noun, size, 1) > settings.noun_share
        complains = (clauses.side == COMPLAINT)[text.clauses.of_token]
        complaints = _share(term, complains, size, 2)
        weight = np.linalg.norm(vectors, axis=1)
        return cls(words, compounds, weight, is_noun, complaints), vectors


def counts(row: np.ndarray, column: np.ndarray, shape: tuple[int, int]) -> sparse.csr_array:
    """How often each pair of `row` and `column` occurs. A pair with a -1 is passed over."""
    kept = (row >= 0) & (column >= 0)
    return sparse.csr_array((np.ones(kept.sum(), np.float32), (row[kept], column[kept])), shape)


def totals(group: np.ndarray, rows: np.ndarray | sparse.csr_array, groups: int) -> Any:
    """The sum of the `rows` in each group. Group -1 is none."""
    return counts(group, np.arange(len(group)), (groups, len(group))) @ rows


def _share(term: np.ndarray, marked: np.ndarray, terms: int, doubt: float) -> np.ndarray:
    """The share of each term's tokens that are `marked`, as if `doubt` more were not."""
    total, uses = (np.bincount(term + 1, each, terms + 1)[1:] for each in (marked, None))
    return total / (uses + doubt)


def _places(clauses: Clauses, words: list[str]) -> np.ndarray:
    """The place of each token's lemma in `words`; -1 for others, and for names."""
    lemma, vocabulary = clauses.text.lemma, clauses.text.vocabulary  # lemmas may add to it
    place = np.full(len(vocabulary) + 1, -1, np.int32)
    place[list(map(vocabulary.find, words))] = np.arange(len(words))
    return np.where(clauses.is_small, -1, place[lemma])


def _neighbours(clauses: Clauses, word: np.ndarray, words: int) -> tuple[np.ndarray, np.ndarray]:
    """The tokens that end a pair of words in which neither judges, and a code for each pair."""
    is_plain = (word >= 0) & (np.abs(clauses.word_tone) < STRONG_TONE)
    at = np.flatnonzero(is_plain & clauses.after(is_plain))
    return at, word[at - 1].astype(int) * words + word[at]


def _joined(clauses: Clauses, word: np.ndarray, words: int, compounds: np.ndarray) -> np.ndarray:
    """Each token's `word`, but a compound's number at its second token, and -1 at its first."""
    at, code = _neighbours(clauses, word, words)
    compound = pd.Index(compounds @ [words, 1]).get_indexer(code)
    term, at = word.copy(), at[compound >= 0]
    term[at] = words + compound[compound >= 0]
    term[at - 1] = -1
    return term


def _compounds(
    clauses: Clauses, word: np.ndarray, words: int, like_noun: np.ndarray, settings: PointSettings
) -> np.ndarray:
    at, code = _neighbours(clauses, word, words)
    codes, pair, count = np.unique(code, return_inverse=True, return_counts=True)
    count *= _share(pair, like_noun[at], len(codes), 1) > settings.noun_share
    pairs = np.column_stack(np.divmod(codes, max(words, 1)))
    rarer = np.bincount(word + 1)[pairs + 1].min(axis=1)
    return pairs[count >= np.maximum(settings.compound_share * rarer, _FEWEST_COMPOUNDS)]


def _like_nouns(clauses: Clauses, is_concrete: np.ndarray) -> np.ndarray:
    """Whether each token ends a phrase such as "the stiff lid", or stands before "is"."""
    after, judges = clauses.after, np.abs(clauses.word_tone) > JUDGING_TONE
    if clauses.text.language != ENGLISH:
        opened = after(clauses.text.is_in(_ARTICLES))
        has_articles = opened.mean() > _ARTICLE_SHARE
        opened |= after(opened & is_concrete) | ~has_articles
        return opened & ~(judges & (after(is_concrete, -1) | ~has_articles))
    opened = after(clauses.among("the a an my our your their no"))
    for _ in range(3):
        opened |= after(opened & (is_concrete | judges))
    is_last = ~after(~clauses.is_small & ~judges | is_concrete, -1)
    return opened & is_last | after(clauses.among("is was are were"), -1)


def _is_empty_by_use(clauses: Clauses, word: np.ndarray, words: list[str]) -> np.ndarray:
    """Whether each word is a unit, a verdict, the product ("this app") or its use ("never fly")."""
    text, after = clauses.text, clauses.after

    def share(marked: np.ndarray) -> np.ndarray:
        return _share(word, marked, len(words), _FEW_USES)

    is_unit = share(after(text.vocabulary.table(_is_number).take(text.word))) > 0.45
    is_product = share(after(text.is_in(_THIS)) & ~after(text.is_in(PREPOSITIONS), 2)) > 0.08
    if text.language != ENGLISH:
        return is_unit | is_product | (np.abs(share(clauses.word_tone)) > 1.5)
    opens = ~after(np.ones(len(word), bool))
    is_advice = after(opens & clauses.among("never dont"))
    is_advice |= after(opens & clauses.among("do"), 2) & after(clauses.is_negator)
    again = text.clauses.total(clauses.among("again"))[text.clauses.of_token] > 0
    is_advice |= again & after(clauses.among("would will never definitely ever"))
    is_advice &= text.word == text.lemma
    return is_unit | np.isin(words, _EMPTY) | is_product | (share(is_advice) > 0.02)


def _is_number(word: str) -> bool:
    return word[:1].isdigit()
