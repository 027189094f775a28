"""The one finder of products' names, for opinions and comparisons alike.

names = Names.learn(text, owners)  # `owners` has the product that each review is of
names.find(text, owners).about_rival
"""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from operator import itemgetter
from typing import Any, Self

import numpy as np

from compare_ppl.files.records import Record
from compare_ppl.language.english.lexicon import COMPARATIVES
from compare_ppl.language.languages import ENGLISH, is_known
from compare_ppl.language.names import name_key
from compare_ppl.language.text import Text
from compare_ppl.language.tokeniser import LOWER, UPPER
from compare_ppl.language.words import FUNCTION_WORDS, is_ordinary, is_verb, word_set
from compare_ppl.readers.products.catalog import Catalog
from compare_ppl.readers.products.forms import VARIANTS, NameIndex, is_model_number
from compare_ppl.readers.products.matches import Matches
from compare_ppl.readers.products.mentions import FORMER, LINKS, Kind, Mention, Mentions
from compare_ppl.readers.products.nearby import Nearby
from compare_ppl.readers.products.usage import NameSettings, Usage

_POINTERS = word_set("the my our his her this that a an new than 's") | FORMER
_THAN = word_set("than then vs versus unlike")
_TAKES_NAME = word_set("to for with from over like on prefer use using try buy get recommend")
_BEFORE_CAPITAL = frozenset(["", *".!?:*•(", "..."])


@dataclass(frozen=True, eq=False)
class Names(Record):
    """A catalogue's names, and how the reviews in one language use them."""

    kind = "product names"

    aliases: dict[str, list[str]]
    brands: dict[str, str] = field(default_factory=dict)
    usage: Usage = field(default_factory=Usage)
    settings: NameSettings = field(default_factory=NameSettings)

    @classmethod
    def learn(cls, text: Text, owners: Sequence[str], catalog: Catalog | None = None) -> Self:
        """Learn from a sample. Without a `catalog`, the products are the `owners`."""
        catalog = catalog or Catalog({owner: [] for owner in sorted(set(owners) - {""})})
        names = cls(catalog.aliases, catalog.brands)
        found = Matches.find(text, names.index)
        own = names._is_own(text, owners, found)
        learned = replace(names, usage=Usage.of(text, names.index, found, own, names.settings))
        vars(learned)["index"] = names.index
        return learned

    @cached_property
    def index(self) -> NameIndex:
        return NameIndex(self.aliases, self.brands)

    def find(self, text: Text, owners: Sequence[str]) -> Mentions:
        """The names in `text`, those outside the catalogue included."""
        found, capital = Matches.find(text, self.index), _meant_capitals(text)
        found = found.longest(
            self._is_name(text, found, self._is_own(text, owners, found), capital)
        )
        is_odd = self._looks_like_name(text, found, capital)
        return Mentions.joined(text, owners, self._pieces(text, owners, found, is_odd))

    def _is_own(self, text: Text, owners: Sequence[str], found: Matches) -> np.ndarray:
        """Whether each may name the product under review, which may be new to the catalogue."""
        reviews = text.sentences.review[text.sentences.of_token[found.start]].tolist()
        own = (
            owner in form.products if owner in self.aliases else form.key in name_key(owner)
            for form, owner in zip(found.forms, map(owners.__getitem__, reviews), strict=True)
        )
        return np.fromiter(own, bool, len(reviews))

    def _is_name(
        self, text: Text, found: Matches, own: np.ndarray, capitals: np.ndarray
    ) -> np.ndarray:
        """Whether each match means a product, and not a number or ordinary words.

        A dictionary word does if the corpus capitalises it often enough for its place.
        """
        ordinary = partial(_is_ordinary, text.language)
        first, last = Nearby(text, found.start), Nearby(text, found.stop - 1)
        function = first(FUNCTION_WORDS) | last(FUNCTION_WORDS)
        number = np.array([form.key.isdigit() for form in found.forms], bool)
        shares = (self.usage.shares.get(form.key, [0.5, 0.5]) for form in found.forms)
        share = np.array([*shares]).reshape(-1, 2)[np.arange(len(own)), own.astype(int)]
        before, after = Nearby(text, found.start, -1), Nearby(text, found.stop - 1, 1)
        whole, capital, pointed = found.flag("whole"), capitals[found.start], before(_POINTERS)
        bare = whole | found.flag("lead")  # these stand with no article, as a noun would not
        ends = ~after(str.isalnum) | after(FUNCTION_WORDS)
        inside = capital & ~before(_BEFORE_CAPITAL)
        compared = before(_THAN) | pointed & Nearby(text, found.start, -2)(_THAN)
        is_listed = before(LINKS) & np.isin(found.start - 1, found.stop[after(LINKS)])
        is_listed |= after(LINKS) & np.isin(found.stop + 1, found.start[before(LINKS)])
        dated = before(FORMER) | before(str.isdigit) & before(lambda word: len(word) in (2, 4))
        never, settings = np.inf, self.settings
        rules = (
            (number & whole, np.where(before(word_set("$")) | ~(ends | pointed), never, 0)),
            (number, np.where(before(word_set("the my this")) & ends & ~after(LINKS), 0, never)),
            (~(first(ordinary) & last(ordinary)), 0),
            (found.flag("shared"), never),  # what several brands call their products: "Kettle"
            ((found.stop - found.start > 1) & ~function, np.where(bare | capital, 0, never)),
            (
                inside,
                np.select([found.plural, pointed], [settings.possible, 0], settings.likely / 2),
            ),
            (
                function & (found.stop - found.start == 1)
                | after(word_set("of"))
                | before(word_set("this")) & ~own,
                never,
            ),
            (found.plural, np.where(capital | pointed | before(LINKS), settings.doubtful, never)),
            (bare & before(_THAN) & ends, 0),
            (bare & before(_THAN | _TAKES_NAME) | is_listed | compared & ends, settings.likely),
            (capital, np.where(after(is_verb), settings.likely, settings.doubtful)),
            (~(ends | after(is_verb) | bare) & (share <= settings.possible), never),
            (dated, settings.likely),
            (pointed | after(is_verb) & (bare | ~before(str.isalnum)), settings.possible),
        )
        return share >= _first_that_holds(rules, never)

    def _looks_like_name(self, text: Text, found: Matches, capitals: np.ndarray) -> np.ndarray:
        """Whether each token may be some other name: by its capital, digits or strangeness."""
        follows_than = text.follows(text.is_in(word_set("than")))
        follows_than |= text.follows(follows_than & text.is_in(_POINTERS))
        is_model = text.vocabulary.table(is_model_number)[text.word]
        after_brand = found.stop[found.flag("lead") & Nearby(text, found.stop - 1, 1)(bool)]
        is_model[after_brand] |= text.at(after_brand).is_in(frozenset(self.usage.models))
        is_plain = text.is_in(FUNCTION_WORDS.union(self.usage.common, COMPARATIVES))
        at = np.flatnonzero((capitals | follows_than) & ~is_plain)
        word = Nearby(text, at)
        stressed = (text.shape[at] == UPPER) & word(lambda word: len(word) > 3)
        is_sure = capitals[at] & ~stressed & ~Nearby(text, at, -1)(_BEFORE_CAPITAL)
        is_odd = is_sure | ~word(partial(_is_ordinary, text.language))
        is_model[at[is_odd & word(str.isalpha)]] = True
        return is_model

    def _kinds(self, text: Text, owners: Sequence[str], found: Matches) -> np.ndarray:
        """What each of the `found` stands for, if no other name touches it."""
        own, lead = self._is_own(text, owners, found), found.flag("lead")
        several = np.array([len(form.products) > 1 for form in found.forms], bool)
        is_brand = np.array([form.key in self.index.brands for form in found.forms], bool)
        is_another = found.plural | Nearby(text, found.start, -1)(word_set("a an"))
        for step in (-1, -2, -3):
            is_another |= Nearby(text, found.start, step)(FORMER)
        rules = (
            (own & (several | lead) & is_another, Kind.AMBIGUOUS),  # "my old Honda"
            (own, Kind.OWN),
            (lead & Nearby(text, found.stop - 1)(frozenset(self.usage.wider)), Kind.AMBIGUOUS),
            (lead & (several | is_brand), Kind.BRAND),
            (several, Kind.AMBIGUOUS),
        )
        return _first_that_holds(rules, Kind.PRODUCT)

    def _pieces(
        self, text: Text, owners: Sequence[str], found: Matches, is_odd: np.ndarray
    ) -> list[Mention]:
        """The `found`, and each odd token outside them, in order."""
        lead, after, then = found.flag("lead"), *(Nearby(text, found.stop - 1, n) for n in (1, 2))
        ends = (~then(str.isalnum) | then(FUNCTION_WORDS)) & ~then(word_set("-"))
        # The next word makes it another product: "Galaxy 22", "5D Mark II".
        differs = after(str.isdigit) & ends & (lead | after(lambda word: len(word) == 1))
        differs |= ~lead & after(VARIANTS - {"se"}) & (ends | is_odd.take(found.stop, mode="clip"))
        differs |= lead & after(lambda word: word.isdigit() and len(word) > 2)
        stop, kind = found.stop + differs, self._kinds(text, owners, found)
        products = (form.products for form in found.forms)
        columns = found.start, stop, stop, np.where(differs, Kind.UNKNOWN, kind), lead
        known = map(Mention, *(column.tolist() for column in columns), products)

        is_odd |= text.follows(is_odd) & text.vocabulary.table(str.isdigit)[text.word]  # "Saab 93"
        at = np.flatnonzero(is_odd)
        at = at[at >= np.append(0, stop)[np.searchsorted(found.start, at, "right")]]
        features = self.index.words.union(self.usage.features).difference(self.usage.models)
        word = Nearby(text, at)
        is_feature = word(features) & (word(str.isalpha) | ~np.isin(at, stop[lead & after(bool)]))
        kind = np.where(is_feature, Kind.FEATURE, Kind.UNKNOWN)
        odd = map(Mention, *(column.tolist() for column in (at, at + 1, at + 1, kind)))
        return sorted([*known, *odd], key=itemgetter(0))


def _first_that_holds(rules: Sequence[tuple[Any, Any]], otherwise: float) -> np.ndarray:
    return np.select([holds for holds, _ in rules], [value for _, value in rules], otherwise)


def _is_ordinary(language: str, word: str) -> bool:
    return is_ordinary(word) or (language != ENGLISH and is_known(word, language))


def _meant_capitals(text: Text) -> np.ndarray:
    """Whether each token has a capital, outside sentences where even "The" and "Is" have one."""
    sentences, capital = text.sentences, text.shape != LOWER
    small = text.is_in(FUNCTION_WORDS - {"i"})
    small[sentences.bounds[:-1]] = False
    is_cased = 2 * sentences.total(small & capital) <= sentences.total(small)
    return capital & is_cased[sentences.of_token]
