"""What an aspect's name, its seed words and the thesaurus say of it, before any review is read."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from compare_ppl.language.english.themes import themes
from compare_ppl.language.languages import ENGLISH, lemmatiser, stop_words
from compare_ppl.language.phrases import spell
from compare_ppl.language.tokeniser import is_word
from compare_ppl.language.words import FUNCTION_WORDS


class Description(NamedTuple):
    """An aspect in one language. Entries are spelled as the tokeniser does, with spaces."""

    parts: list[str]  # the words of its name that carry meaning
    lemmas: list[str]  # of those
    seeds: list[str]  # the user's
    sure: set[str]  # the name and the seeds, as typed and as lemmas
    theme: set[str]  # what the thesaurus adds

    @classmethod
    def of(cls, name: str, seeds: Sequence[str], language: str) -> "Description":
        """From an aspect's `name`, which may be like "seat_comfort" or "SeatComfort"."""
        lemma, words = lemmatiser(language), _words(name, language)
        small = FUNCTION_WORDS if language == ENGLISH else stop_words(language)
        parts = [word for word in words if word not in small or len(word) > 4] or words
        spelled = [entry for seed in seeds if (entry := " ".join(_words(seed, language)))]
        sure = {" ".join(words), " ".join(parts), *spelled} - {""}
        theme = _theme(" ".join(words), parts) if language == ENGLISH else set()
        return cls(parts, [*map(lemma, parts)], spelled, sure | set(map(lemma, sure)), theme)

    @property
    def listed(self) -> set[str]:
        """All its words."""
        return {*self.parts, *self.lemmas, *self.sure, *self.theme}


def _words(phrase: str, language: str) -> list[str]:
    spaced = re.sub(r"(?<=[a-z]{2})(?=[A-Z][a-z]{2})", " ", phrase)
    return [word for word in spell(spaced, language) if is_word(word) or word in "$£€"]


def _theme(whole: str, parts: list[str]) -> set[str]:
    """The words of the themes with the `whole` name. Failing that, of those named by its parts."""

    def named(word: str) -> set[str]:
        for forms in ({word}, {lemmatiser(ENGLISH)(word), word + "s"}):
            if found := [theme for theme in themes() if forms.intersection(theme.names)]:
                return {entry for theme in found for entry in theme.names + theme.words}
        return set()

    return named(whole) or set().union(*map(named, parts))
