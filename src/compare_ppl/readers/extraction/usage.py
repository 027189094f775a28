"""What the reviews themselves show about names.

Writers capitalise "Accord" and not "fit", they put "Regal" after "Buick" and after no other brand,
and they never compare anything with "GPS". Counting that needs no list for any kind of product.
"""

from collections import Counter
from collections.abc import Sequence

import numpy as np

from compare_ppl.language.english.lexicon import NO_STANDARDS, STOP_WORDS
from compare_ppl.language.names import name_key
from compare_ppl.language.stream import SPACE
from compare_ppl.language.tokeniser import LOWER, UPPER
from compare_ppl.language.words import FUNCTION_WORDS, is_code, is_ordinary, is_verb, word_set
from compare_ppl.readers.extraction.forms import NameIndex
from compare_ppl.readers.extraction.sentence import Page

_BEFORE_STANDARD = word_set("the my our a an old previous")
_BEFORE_KINDS = word_set("any most many some other small large big full size sized compact")
_FREQUENT = 20
_RIVAL_SHARE = 0.02  # of a rival's mentions, at least this many follow "than"


def _is_content(word: str) -> bool:
    return word.isalpha() and word not in FUNCTION_WORDS and word not in STOP_WORDS


class Usage:
    """Counts over a sample of reviews, `page`, of the products `owners`.

    Attributes:
        models: a brand, and a word that names one of its models outside the catalogue.
        terms: frequent words that things are seldom compared with: features, not rivals.
        common: dictionary words that have a capital only now and then.
    """

    def __init__(self, index: NameIndex, page: Page, owners: Sequence[str]) -> None:
        text, spellings = page.text, page.spellings
        review, capital = text.sentences.review[text.sentences.of_token], text.shape != LOWER
        capitals, tokens = (np.bincount(review, w, len(owners)) for w in (capital, None))
        telling = ((capitals > 0) & (2 * capitals < tokens))[review]  # some write in one case
        telling[text.sentences.bounds[:-1]] = False

        self._seen: Counter[tuple[str, bool]] = Counter()
        self._capitalised: Counter[tuple[str, bool]] = Counter()
        self._makers: Counter[tuple[str, bool]] = Counter()
        self._other_models: Counter[str] = Counter()
        followers: Counter[tuple[str, str, bool]] = Counter()
        after_model = np.zeros(len(text.word), bool)
        is_form = np.array([word in index.forms for word in spellings], bool)
        for at in np.flatnonzero(is_form[text.word[:-1]]).tolist():
            key, after = spellings[text.word[at : at + 2]]
            form = index.forms[key]
            if telling[at]:
                self._seen[use := (key, owners[review[at]] in form.products)] += 1
                self._capitalised[use] += bool(capital[at])
            if not form.lead:
                after_model[at + 1] = text.gap[at + 1] == SPACE
            elif after in index.forms:
                self._makers[after, form.products.isdisjoint(index.forms[after].products)] += 1
            elif is_code(after) and after not in index.prefixes:
                self._other_models[key] += 1
            elif _is_content(after) and after not in index.words and text.gap[at + 1] == SPACE:
                followers[key, after, bool(capital[at + 1])] += 1
        self.models = _models(followers)

        def count(where: np.ndarray) -> np.ndarray:
            return np.bincount(text.word[where], minlength=len(spellings))

        standard = np.flatnonzero(text.is_in(word_set("than"))[:-3]) + 1
        filler = text.is_in(_BEFORE_STANDARD)
        for _ in range(2):
            standard += filler[standard]
        uses, marked = count(review >= 0), count(telling & capital)
        is_term = (uses >= _FREQUENT) & (count(standard) < _RIVAL_SHARE * uses)
        is_short = np.array([len(word) <= 3 and word.isalpha() for word in spellings], bool)
        is_term |= is_short & (count(text.shape == UPPER) > 0) & (count(standard) == 0)  # "the UI"
        self.terms = frozenset(spellings[is_term])
        is_edition = count(after_model & capital) >= 2 + 0.05 * uses  # "XL"
        is_common = (count(telling & ~capital) > marked) & (marked > 0)
        self.common = frozenset(filter(is_ordinary, spellings[is_common]))

        # "EPA figures" and "Japanese cars" qualify a noun, and "a small SUV" is a kind of thing.
        is_noun = np.array([_is_content(word) for word in spellings], bool)
        before_noun = np.flatnonzero((is_noun[text.word] & ~capital & (text.gap == SPACE))[1:])
        before_noun = before_noun[capital[before_noun]]
        kinds = count(np.roll(text.is_in(_BEFORE_KINDS), 1))
        qualifies = count(before_noun) >= 1 + 0.35 * count(capital)
        self._no_names = frozenset(spellings[qualifies | is_edition | (kinds >= 2 + 0.08 * uses)])

    def name_share(self, key: str, *, own: bool) -> float:
        """How often a word has a capital in mid-sentence; one half if it was never seen.

        `own` picks reviews of the product that the word names, where it is a name more often.
        """
        return (self._capitalised[key, own] + 1) / (self._seen[key, own] + 2)

    def is_ever_capitalised(self, key: str) -> bool:
        """Whether anybody gives a word a capital in mid-sentence."""
        return bool(self._capitalised[key, True] or self._capitalised[key, False])

    def has_other_maker(self, key: str) -> bool:
        """Whether a model name mostly follows a brand that the catalogue does not give it."""
        return self._makers[key, True] >= max(2, self._makers[key, False])

    def has_other_models(self, key: str) -> bool:
        """Whether a line of products is followed by model numbers that the catalogue lacks."""
        return self._other_models[key] >= 2

    def may_be_rival(self, name: str) -> bool:
        """Whether something that products are compared with is used as a name is."""
        key = name_key(name)
        is_word = not {key, key.removesuffix("s")}.isdisjoint(self._no_names)
        return len(key) > 2 and not is_word and key not in NO_STANDARDS | STOP_WORDS


def _models(followers: Counter[tuple[str, str, bool]]) -> frozenset[tuple[str, str]]:
    """Of the words that follow brands, with a capital or not, those that keep to one brand."""
    after_any = Counter(word for _, word, _ in followers.elements())
    many_brands = len({brand for brand, _, _ in followers}) >= 3
    models = set()
    for brand, word, _ in followers:
        named = followers[brand, word, True]
        count = named + followers[brand, word, False]
        is_name = 4 * named >= count or (many_brands and count >= 3 and not is_verb(word))
        if is_name and count >= max(2, 0.8 * after_any[word]):
            models.add((brand, word))
    return frozenset(models)
