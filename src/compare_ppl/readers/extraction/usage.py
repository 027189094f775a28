"""What the reviews themselves show about the catalogue's words.

Writers capitalise "Accord" and not "fit", and they write "Buick Regal" when Buick makes more than
the one Buick in the catalogue. Counting that needs no list of words for any kind of product.
"""

import re
import string
from collections import Counter
from collections.abc import Iterable

from compare_ppl.language.names import NameIndex, name_key
from compare_ppl.language.words import FUNCTION_WORDS

_PUNCTUATION = string.punctuation + "’‘“”"
_STANDARD = re.compile(r"(?:than|ompared to) (?:(?:the|my|our|an?|old|previous|\d+) )*(\w+)")
_FREQUENT = 20
_RIVAL_SHARE = 0.02  # of a rival's mentions, at least this many follow "than"


class Usage:
    """Counts over a sample of (text, reviewed product) pairs."""

    def __init__(self, index: NameIndex, reviews: Iterable[tuple[str, str]]) -> None:
        self._seen: Counter[tuple[str, bool]] = Counter()
        self._capitalised: Counter[tuple[str, bool]] = Counter()
        self._leads: Counter[str] = Counter()
        self._other_models: Counter[str] = Counter()
        self._makers: Counter[tuple[str, bool]] = Counter()
        watched = {key for key, form in index.forms.items() if form.ordinary or not form.whole}
        counts: Counter[str] = Counter()
        standards: Counter[str] = Counter()
        for text, owner in reviews:
            typed = text.split()
            words = [word.strip(_PUNCTUATION) for word in text.lower().split()]
            counts.update(words)
            standards.update(word.lower() for word in _STANDARD.findall(text))
            if not (text.islower() or text.isupper() or watched.isdisjoint(words)):
                for at, word in enumerate(words):
                    if word in watched:
                        self._count(index, typed, at, word, owner)
        self.terms = frozenset(
            word
            for word, count in counts.items()
            if count >= _FREQUENT and standards[word] < _RIVAL_SHARE * count
        )
        """Frequent words that things are seldom compared with: "GPS" is a feature, not a rival."""

    def _count(self, index: NameIndex, typed: list[str], at: int, key: str, owner: str) -> None:
        form = index.forms[key]
        if at and typed[at - 1][-1] not in ".!?:":
            use = key, owner in form.products
            self._seen[use] += 1
            self._capitalised[use] += not typed[at].islower()
        if at and (maker := index.forms.get(typed[at - 1].lower())) and maker.lead:
            self._makers[key, maker.products.isdisjoint(form.products)] += 1
        if form.lead:
            self._leads[key] += 1
            after = typed[at + 1] if at + 1 < len(typed) and typed[at][-1].isalnum() else ""
            model = name_key(after)
            is_name = after[:1].isupper() or any(map(str.isdigit, after))
            known = key + model in index.forms or key + model in index.prefixes
            self._other_models[key] += is_name and not known and model not in FUNCTION_WORDS

    def name_share(self, key: str, *, own: bool) -> float:
        """How often a word has a capital in mid-sentence; one half if it was never seen.

        `own` picks reviews of the product that the word names, where it is a name more often.
        """
        return (self._capitalised[key, own] + 1) / (self._seen[key, own] + 2)

    def has_other_maker(self, key: str) -> bool:
        """Whether a model name mostly follows a brand that the catalogue does not give it."""
        return self._makers[key, True] >= max(2, self._makers[key, False])

    def has_other_models(self, key: str) -> bool:
        """Whether a brand or product line is often followed by a model outside the catalogue."""
        return self._other_models[key] >= max(2, 0.05 * self._leads[key])
