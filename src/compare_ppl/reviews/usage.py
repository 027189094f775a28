"""What the reviews themselves show about the catalogue's words.

Writers capitalise "Accord" and not "fit", and they write "Buick Regal" when Buick makes more than
the one Buick in the catalogue. Counting that needs no list of words for any kind of product.
"""

import string
from collections import Counter
from collections.abc import Iterable

from compare_ppl.reviews.names import NameIndex
from compare_ppl.reviews.words import FUNCTION_WORDS, fold

_PUNCTUATION = string.punctuation + "’‘“”"


class Usage:
    """Counts over a sample of (text, reviewed product) pairs."""

    def __init__(self, index: NameIndex, reviews: Iterable[tuple[str, str]]) -> None:
        self._seen: Counter[tuple[str, bool]] = Counter()
        self._capitalised: Counter[tuple[str, bool]] = Counter()
        self._leads: Counter[str] = Counter()
        self._other_models: Counter[str] = Counter()
        watched = {key for key, form in index.forms.items() if form.ordinary or form.lead}
        for text, owner in reviews:
            if text.islower() or text.isupper():
                continue
            typed = text.split()
            for at, word in enumerate(typed):
                key = word.strip(_PUNCTUATION).lower()
                if key in watched:
                    self._count(index, typed, at, key, owner)

    def _count(self, index: NameIndex, typed: list[str], at: int, key: str, owner: str) -> None:
        form = index.forms[key]
        if at and typed[at - 1][-1] not in ".!?:":
            use = key, owner in form.products
            self._seen[use] += 1
            self._capitalised[use] += not typed[at].islower()
        if form.lead:
            self._leads[key] += 1
            after = typed[at + 1] if at + 1 < len(typed) and typed[at][-1].isalnum() else ""
            model = fold(after.strip(_PUNCTUATION)).replace("-", "")
            is_name = after[:1].isupper() or any(map(str.isdigit, after))
            known = key + model in index.forms or key + model in index.prefixes
            self._other_models[key] += is_name and not known and model not in FUNCTION_WORDS

    def name_share(self, key: str, *, own: bool) -> float:
        """How often a word has a capital in mid-sentence; one half if it was never seen.

        `own` picks reviews of the product that the word names, where it is a name more often.
        """
        return (self._capitalised[key, own] + 1) / (self._seen[key, own] + 2)

    def has_other_models(self, key: str) -> bool:
        """Whether a brand or product line is often followed by a model outside the catalogue."""
        return self._other_models[key] >= max(2, 0.05 * self._leads[key])
