"""What a clause's words say before anything is learned, and the features that are learned from."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
from scipy import sparse

from compare_ppl.language.english.past import about_the_writer
from compare_ppl.language.english.valence import Valence, valence
from compare_ppl.language.languages import ENGLISH, lemmatiser
from compare_ppl.language.negators import negators
from compare_ppl.language.text import Text
from compare_ppl.language.words import FUNCTION_WORDS, word_set
from compare_ppl.readers.aspects.terms import presence
from compare_ppl.readers.opinions.settings import ReaderSettings

_MOST_FEATURES = 150_000
_NEGATION_REACH = 3
_EMOJI = {
    emoji: value
    for value, emojis in {
        3.0: "😍 🥰 🤩 ❤ ♥ 💖 💕 💗 💙 💚 💜 🧡 💛 😘 💯 🔥 🏆 <3",
        2.0: "👍 👌 👏 🙌 😀 😃 😄 😁 😊 ☺ 😎 😋 🤗 😇 🥳 🎉 ✅ :)",
        1.0: "🙂 🙏 😌 ✨",
        -0.7: "😐 😑 🤷 🤔",
        -2.0: "👎 🙁 ☹ 😕 😞 😟 😔 😒 😢 😩 😫 😣 😖 🙄 🤦 💔 ❌ :(",
        -3.0: "😡 😠 🤬 😤 🤮 🤢 💩 🗑",
    }.items()
    for emoji in emojis.split()
}


def _emoji_value(word: str) -> float:
    return _EMOJI.get(word, np.nan)


def _number(word: str) -> float:
    return float(word) if re.fullmatch(r"[0-9]{1,3}(\.[0-9])?", word) else np.nan


def _marks(text: Text) -> tuple[np.ndarray, np.ndarray]:
    """The places of marks such as "9/10", and their shares of the top. "3/10/2020" is a date."""
    slash, number = word_set("/"), text.vocabulary.table(_number)
    at = np.flatnonzero(text.is_in(slash))
    mark, scale = number[text.at(at, -1).word], number[text.at(at, 1).word]
    is_date = text.at(at, -2).is_in(slash) | text.at(at, 2).is_in(slash)
    kept = np.isin(scale, (5, 10, 100)) & (mark <= scale) & ~is_date
    return at[kept], mark[kept] / scale[kept]


def _after(text: Text, negator: np.ndarray) -> np.ndarray:
    """Whether each token closely follows a `negator` in its clause."""
    clause = text.clauses.of_token
    negated = np.zeros(len(clause), bool)
    for step in range(1, _NEGATION_REACH + 1):
        negated[step:] |= negator[:-step] & (clause[step:] == clause[:-step])
    return negated & ~negator


@dataclass(frozen=True, eq=False)
class Wording:
    """A batch of text with the meanings that are given.

    Attributes:
        is_name: ``[token]``. A name says nothing, so that no product is judged by its name.
        given: ``[token]``, the polarity that the user gives a token, or NaN.
    """

    text: Text
    is_name: np.ndarray
    given: np.ndarray
    settings: ReaderSettings

    @property
    def has_lexicon(self) -> bool:
        """Whether the language's words for good and bad are known beforehand."""
        return self.text.language == ENGLISH

    @cached_property
    def is_negator(self) -> np.ndarray:
        """Whether each token is a word for "not", in a language that has no rules of its own."""
        return self.text.is_in(negators(self.text.language))

    @cached_property
    def valence(self) -> Valence:
        """What the lexicon, emoji and the user's words make of each token."""
        fixed = self.text.vocabulary.table(_emoji_value).astype(np.float32).take(self.text.word)
        fixed[self.is_name] = 0
        places, marks = _marks(self.text)
        fixed[places] = np.interp(marks, *self.settings.marks)
        fixed = np.where(np.isnan(self.given), fixed, self.settings.user_strength * self.given)
        fixed[self.text.form.is_printed] = 0
        if self.has_lexicon:
            return valence(self.text, fixed, self.settings.rules)
        negated = _after(self.text, self.is_negator)
        value = np.nan_to_num(fixed) * np.where(negated & ~np.isnan(self.given), -0.6, 1).astype(
            "f4"
        )
        return Valence(value, negated, np.zeros(len(fixed), bool))

    @cached_property
    def is_aside(self) -> np.ndarray:
        """Whether each clause is only the form's words, or the troubles of the writer's past."""
        text = self.text
        aside = text.clauses.total(text.is_word & ~text.form.is_printed) == 0
        if self.has_lexicon:
            aside |= about_the_writer(text) & (self.plain < 1) & (text.form.side == 0)
        return aside

    @cached_property
    def form_side(self) -> np.ndarray:
        """The side that each clause gets from its heading, unless it plainly says otherwise."""
        side, words = self.text.form.side, self.text.clauses.total(self.text.is_word)
        plainly = self.settings.plainly_otherwise * np.sqrt(
            np.maximum(words / self.settings.short_clause, 1)
        )
        return side * (side * self.plain > -plainly) * ~self.is_aside

    @property
    def is_form(self) -> bool:
        """Whether headings give so many clauses their side that they can teach the rest."""
        return bool(3 * np.count_nonzero(self.form_side) > np.count_nonzero(~self.is_aside))

    def settled(self, tone: np.ndarray) -> np.ndarray:
        """Each clause's `tone`, on the side that its heading gives, or 0 if it is an aside."""
        side = self.form_side
        headed = side * np.maximum(side * tone, np.float32(self.settings.heading_tone))
        return np.where(side, headed, tone) * ~self.is_aside

    @cached_property
    def plain(self) -> np.ndarray:
        """Each clause's tone by the lexicon. It tells best which side the clause takes."""
        return self._of_clauses(self.valence.value)

    @cached_property
    def graded(self) -> np.ndarray:
        """The same, with faint praise counting little. It tells best how good the product is."""
        value = self.valence.value.copy()
        value[value > 0] = np.interp(value[value > 0], *self.settings.praise_grades)
        return self._of_clauses(value)

    def _of_clauses(self, value: np.ndarray) -> np.ndarray:
        """Several words that judge add up, but not in full."""
        total = self.text.clauses.total
        judging = np.maximum(total(np.abs(self.valence.value) > 0.9), 1)
        weighted = np.where(value < 0, np.float32(self.settings.blame_weight) * value, value)
        return total(weighted) / np.sqrt(judging, dtype=np.float32)

    @cached_property
    def word_codes(self) -> np.ndarray:
        """Each token's feature: its word, and whether it is negated. Below 2 for none.

        Other languages inflect more than English does, and have more to learn, so they use lemmas.
        """
        form = self.text.word if self.has_lexicon else self.text.lemma
        word = np.where(self.is_name | self.text.form.is_printed | ~np.isnan(self.given), 0, form)
        return 2 * word.astype(np.int64) + self.valence.negated

    @cached_property
    def entries(self) -> tuple[np.ndarray, np.ndarray]:
        """The clause and code of each word, pair of neighbours, and pair of content words.

        Content words pair in either order, so "the wait was long" is "a long wait".
        """
        text, clause, code = self.text, self.text.clauses.of_token, self.word_codes
        joined = clause[1:] == clause[:-1]
        neighbours = ((code[:-1] + 1) << 30 | code[1:])[joined]
        small = text.is_in(FUNCTION_WORDS) if text.language == ENGLISH else text.is_stop
        at = np.flatnonzero(text.is_word & ~small & (code > 1))
        content = 2 * text.lemma[at].astype(np.int64) + self.valence.negated[at]
        near = clause[at[1:]] == clause[at[:-1]]
        low, high = np.minimum(content[1:], content[:-1]), np.maximum(content[1:], content[:-1])
        pairs = (1 << 61 | low << 30 | high)[near]
        rows = np.concatenate([clause[code > 1], clause[1:][joined], clause[at[1:]][near]])
        return rows, np.concatenate([code[code > 1], neighbours, pairs])

    def common_features(self) -> pd.Index:
        """The codes that occur often enough to learn from."""
        number, codes = pd.factorize(self.entries[1])
        uses = np.bincount(number)
        most = np.argsort(-uses, kind="stable")[:_MOST_FEATURES]
        return pd.Index(codes[most[uses[most] >= self.settings.fewest_uses]])

    def matrix(self, features: pd.Index) -> sparse.csr_array:
        """``[clause, feature]``, with long clauses scaled down."""
        rows, codes = self.entries
        matrix = presence(
            rows, features.get_indexer(codes), (len(self.text.clauses), len(features))
        )
        weight = np.where(features.to_numpy() < 1 << 30, 1, self.settings.pair_weight).astype(
            np.float32
        )
        length = (matrix @ weight**2 + 1) ** -0.25
        matrix.data = weight[matrix.indices] * np.repeat(length, np.diff(matrix.indptr))
        return matrix


def given_polarities(text: Text, words: Mapping[str, float]) -> np.ndarray:
    """For each token, its polarity in `words` as it stands or by its lemma, or NaN."""
    lemma, number = lemmatiser(text.language), text.vocabulary.number
    if not words:
        return np.full(len(text.word), np.nan, np.float32)
    lemmas = text.lemma
    entries = {number(lemma(word)): value for word, value in words.items()}
    entries |= {number(word): value for word, value in words.items()}
    table = np.full(len(text.vocabulary), np.nan, np.float32)
    table[list(entries)] = list(entries.values())
    return np.where(np.isnan(table[text.word]), table[lemmas], table[text.word])
