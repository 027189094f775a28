"""Entity linking: which words of a sentence name which product."""

import re
from dataclasses import dataclass, replace
from enum import Enum, auto

from compare_ppl.language.names import joined_key
from compare_ppl.language.tokeniser import UPPER
from compare_ppl.language.words import (
    AUXILIARIES,
    FUNCTION_WORDS,
    is_code,
    is_ordinary,
    is_verb,
    word_set,
)
from compare_ppl.readers.extraction.forms import VARIANTS, Form, NameIndex, is_measure
from compare_ppl.readers.extraction.sentence import Sentence
from compare_ppl.readers.extraction.usage import Usage

FORMER = word_set("old older previous prior former last earlier first other original")
"""Words that set a product apart from the one under review."""

LINKS = word_set(", / & and or nor")
_POINTERS = word_set("the my our his her this that a an new than 's") | FORMER
_BEFORE_PLURAL = _POINTERS | LINKS
_THAN = word_set("than then vs versus unlike")
_TAKES_NAME = word_set("to for with from over like on prefer use using try buy get recommend")
_INSIDE_NAME = word_set("- . / & : ! , ( ) —")
_YEAR = re.compile(r"(?:19|20)?\d\d")

# A dictionary word is taken as a name if the corpus capitalises it often enough. These are the
# shares needed, by how much its place in the sentence already suggests a name.
_PLAINLY, _LIKELY, _POSSIBLY, _DOUBTFULLY, _NEVER = 0.0, 0.2, 0.5, 0.75, 2.0


class Kind(Enum):
    """What a mention stands for."""

    PRODUCT = auto()
    BRAND = auto()  # or a line of products
    AMBIGUOUS = auto()  # a name that several products have
    UNKNOWN = auto()  # looks like a name, but is not in the catalogue
    THIS = auto()  # "this one": the product under review
    IT = auto()  # depends on what was named before
    THEM = auto()  # "both", "the others": the rivals named before


@dataclass(frozen=True, slots=True)
class Mention:
    """The tokens from `start` up to `stop`, and the products that they may stand for."""

    start: int
    stop: int
    kind: Kind
    products: frozenset[str] = frozenset()

    @property
    def is_known(self) -> bool:
        return self.kind in (Kind.PRODUCT, Kind.BRAND)


@dataclass(frozen=True, slots=True)
class _Match:
    start: int
    stop: int
    key: str
    form: Form
    plural: bool


class Linker:
    """Finds the names in a sentence."""

    def __init__(self, index: NameIndex, usage: Usage) -> None:
        self.index, self.usage = index, usage

    def mentions(self, sentence: Sentence, owner: str) -> list[Mention]:
        """Products, brands, ambiguous and unknown names, in order. `owner` is under review."""
        known: dict[int, Mention] = {}
        starts = sentence.where(sentence.notable.opens_name)
        matches = [match for at in starts for match in self._matches(sentence, at)]
        free = 0
        for match in matches:
            if match.start >= free and self._is_name(sentence, match, matches, owner):
                known[match.start] = self._resolve(sentence, match, owner)
                free = known[match.start].stop
        return [
            mention
            for mention in self._merged(sentence, known)
            if mention.start in known
            or mention.kind is not Kind.UNKNOWN
            or not self.usage.terms.issuperset(sentence.between(mention.start, mention.stop))
        ]

    def _matches(self, sentence: Sentence, start: int) -> list[_Match]:
        """The forms that start at a token, longest first."""
        key, stop = sentence.words[start], start + 1
        found: list[_Match] = []
        while True:
            if form := self.index.lookup(key):
                found.insert(0, _Match(start, stop, form[0], self.index.forms[form[0]], form[1]))
            following = sentence.word(stop)
            if key not in self.index.prefixes and (following != "-" or stop - start > 4):
                return found
            if following in _INSIDE_NAME:
                stop += 1
                following = sentence.word(stop)
            elif key in ("a", "i") and following.isdigit() and sentence.quote(start, stop) != "A":
                return found  # "a 620" is no A620
            elif key == "x" and sentence.word(start - 1).isdigit():
                return found  # nor "16 x 20" an X20
            key, stop = joined_key(key, following.replace("'", "")), stop + 1
            is_possessive = following == "'s" and key not in self.index.forms
            if not following or (is_possessive and key not in self.index.prefixes):
                return found

    def _is_name(self, sentence: Sentence, match: _Match, others: list[_Match], owner: str) -> bool:
        """Whether a match means a product, and not a number or ordinary words."""
        before, after = sentence.word(match.start - 1), sentence.word(match.stop)
        if match.key.isdigit():
            counts_something = after.isalnum() and after not in FUNCTION_WORDS
            if match.form.whole:
                return before != "$" and not (counts_something and before not in _POINTERS)
            return before in ("the", "my", "this") and not counts_something and after != "-"
        words = [word for word in sentence.between(match.start, match.stop) if word[0].isalnum()]
        if not all(map(is_ordinary, words)):
            return True
        if len(words) > 1 and FUNCTION_WORDS.isdisjoint(words):
            return match.form.whole or match.form.lead or sentence.has_capital(match.start)
        is_plain = not (match.form.whole or self.usage.is_ever_capitalised(match.key))
        is_noun = is_ordinary(after) and after not in FUNCTION_WORDS and not is_verb(after)
        if is_plain and is_noun and not sentence.has_capital(match.start):
            return False  # "my old glass kettle"
        own = owner in match.form.products
        share = self.usage.name_share(match.key, own=own)
        return share >= _share_needed(sentence, match, others, own=own)

    def _resolve(self, sentence: Sentence, match: _Match, owner: str) -> Mention:
        form, place = match.form, (match.start, match.stop)
        if self._names_other_model(sentence, match):
            return Mention(match.start, match.stop + 1, Kind.UNKNOWN, form.products)
        if match.key in VARIANTS and self._looks_like_name(sentence, match.start - 1):
            return Mention(*place, Kind.UNKNOWN)
        if owner in form.products and len(form.products) + form.lead > 1:
            before = sentence.between(match.start - 3, match.start)
            if match.plural or not FORMER.isdisjoint(before) or before[-1:] in (["a"], ["an"]):
                return Mention(*place, Kind.AMBIGUOUS, form.products)
            return Mention(*place, Kind.BRAND if form.lead else Kind.PRODUCT, frozenset([owner]))
        if form.lead:
            line = sentence.words[match.stop - 1]
            is_wider = line not in self.index.brands and self.usage.has_other_models(line)
            return Mention(*place, Kind.AMBIGUOUS if is_wider else Kind.BRAND, form.products)
        unsure = owner not in form.products and self.usage.has_other_maker(match.key)
        kind = Kind.AMBIGUOUS if unsure or len(form.products) > 1 else Kind.PRODUCT
        return Mention(*place, kind, form.products)

    def _looks_like_name(self, sentence: Sentence, at: int) -> bool:
        word = sentence.word(at)
        if not word[:1].isalnum() or word in FUNCTION_WORDS or word in self.usage.common:
            return False
        if not word.isalpha():
            return is_code(word) and not is_measure(word)
        if not sentence.has_capital(at):
            return _follows_than(sentence, at) and len(word) > 1 and not is_ordinary(word)
        stressed = sentence.shapes[at] == UPPER and len(word) > 3
        return not ((stressed or sentence.opens(at)) and is_ordinary(word))

    def _looks_like_model(self, sentence: Sentence, at: int) -> bool:
        """Whether a word goes on with a name, as in "Sunda Digital Rebel" and "Sunda SZ-12"."""
        at += sentence.joins(at)
        is_name = self._looks_like_name(sentence, at) and sentence.word(at) not in self.usage.terms
        return is_name or sentence.word(at).isdigit()

    def _names_other_model(self, sentence: Sentence, match: _Match) -> bool:
        """Whether the next word makes this another product: "Galaxy S22", "5D Mark II"."""
        after, then = sentence.word(match.stop), sentence.word(match.stop + 1)
        ends = not then[:1].isalnum()
        stands_alone = after.isdigit() and (ends or then in FUNCTION_WORDS) and then != "-"
        if match.form.lead:
            if after and self._matches(sentence, match.stop):
                return False
            is_term = after in self.usage.terms or after in self.index.words
            is_term &= after.isalpha() and not self._looks_like_model(sentence, match.stop + 1)
            return (
                (match.key, after) in self.usage.models
                or (self._looks_like_name(sentence, match.stop) and not is_term)
                or (after.isdigit() and (stands_alone or len(after) > 2))
            )
        if after in VARIANTS and after != "se":
            return sentence.has_capital(match.stop) or ends or then in AUXILIARIES
        return stands_alone and len(after) == 1

    def _merged(self, sentence: Sentence, known: dict[int, Mention]) -> list[Mention]:
        """Add the runs of capitals and model numbers outside `known`, and join names that touch."""
        found: list[Mention] = []
        reached = sentence.first
        for at in sorted({*known, *sentence.where(sentence.notable.is_odd)}):
            if at < reached or not (at in known or self._looks_like_name(sentence, at)):
                continue
            mention = known.get(at) or Mention(at, at + 1, Kind.UNKNOWN)
            if found and (at == reached or (at == reached + 1 and sentence.joins(reached))):
                found[-1:] = self._joined(sentence, found[-1], mention, hyphenated=at > reached)
            else:
                found.append(mention)
            reached = mention.stop
            is_numbered = sentence.word(reached).isdigit() and reached not in known
            if found[-1].kind is Kind.UNKNOWN and is_numbered:
                reached += 1
                found[-1] = replace(found[-1], stop=reached)
        return found

    def _joined(
        self, sentence: Sentence, left: Mention, right: Mention, *, hyphenated: bool
    ) -> list[Mention]:
        """What two names that touch stand for."""
        stranger = [Mention(left.start, right.stop, Kind.UNKNOWN, left.products)]
        if left.kind is Kind.UNKNOWN:
            # A word before a product is its maker's nickname or its line: "Chevy Malibu".
            is_maker = right.is_known and not (
                hyphenated and len(sentence.words[left.stop - 1]) <= 3
            )
            return [right] if is_maker else stranger
        if right.kind is Kind.UNKNOWN and not right.products:  # an edition: "Accord EX"
            return [left]
        brand = self.index.forms.get(sentence.words[left.stop - 1])
        if left.kind is Kind.PRODUCT or not (brand and brand.lead):
            return [left] if right.products == left.products else [left, right]
        if shared := brand.products & right.products:  # a brand, and its model
            kind = Kind.PRODUCT if right.kind is Kind.AMBIGUOUS and len(shared) == 1 else right.kind
            return [Mention(left.start, right.stop, kind, shared)]
        return [left, right] if right.kind is Kind.BRAND else stranger


def _follows_than(sentence: Sentence, at: int) -> bool:
    before = sentence.word(at - 1)
    return before == "than" or (before in _POINTERS and sentence.word(at - 2) == "than")


def _share_needed(sentence: Sentence, match: _Match, matches: list[_Match], *, own: bool) -> float:
    """How strongly the corpus must speak for a dictionary word before it is linked here."""
    before, after = sentence.word(match.start - 1), sentence.word(match.stop)
    others = [other for other in matches if not match.start <= other.start < match.stop]
    capital = any(map(sentence.has_capital, range(match.start, match.stop)))
    if capital and not sentence.opens(match.start):
        return _POSSIBLY if match.plural else _PLAINLY if before in _POINTERS else _LIKELY / 2
    if after == "of" or match.key in FUNCTION_WORDS or (before == "this" and not own):
        return _NEVER
    if match.plural:
        return _DOUBTFULLY if capital or before in _BEFORE_PLURAL else _NEVER
    ends_phrase = not after.isalnum() or after in FUNCTION_WORDS
    if match.form.whole or match.form.lead:  # these stand with no article, as a noun would not
        if before in _THAN:
            return _PLAINLY if ends_phrase else _LIKELY
        if before in _TAKES_NAME:
            return _LIKELY
    if any(_are_listed(sentence, match, other) for other in others):
        return _LIKELY
    if capital:  # but only because it opens the sentence
        return _LIKELY if after in AUXILIARIES else _DOUBTFULLY if after in LINKS else _POSSIBLY
    if _YEAR.fullmatch(before) or before in FORMER:
        return _LIKELY
    if ends_phrase and _follows_than(sentence, match.start):
        return _LIKELY
    if before in _POINTERS or (not before.isalnum() and is_verb(after)):
        writes_capitals = any(
            sentence.has_capital(m.start) and m.start > sentence.first for m in others
        )
        return _DOUBTFULLY if writes_capitals else _POSSIBLY
    return _POSSIBLY if after in AUXILIARIES and (match.form.whole or match.form.lead) else _NEVER


def _are_listed(sentence: Sentence, one: _Match, other: _Match) -> bool:
    between = sentence.between(min(one.stop, other.stop), max(one.start, other.start))
    return len(between) <= 3 and set(between) <= LINKS | {"the"} and not LINKS.isdisjoint(between)
