"""Entity linking: which words of a sentence name which product."""

import re
from dataclasses import dataclass, replace
from enum import Enum, auto

from compare_ppl.language.names import VARIANTS, Form, NameIndex, is_measure
from compare_ppl.language.words import (
    AUXILIARIES,
    FUNCTION_WORDS,
    Tokens,
    is_code,
    is_ordinary,
    is_verb,
    is_word,
    word_set,
)
from compare_ppl.readers.extraction.usage import Usage

FORMER = word_set("old older previous prior former last earlier first other original")
"""Words that set a product apart from the one under review."""

_POINTERS = word_set("the my our his her this that a an new than 's") | FORMER
_LINKS = word_set(", / & and or")
_INSIDE_NAME = word_set("- . / & + : ! , ( ) –")
_YEAR = re.compile(r"(?:19|20)?\d\d")

# A dictionary word is taken as a name if the corpus capitalises it often enough. These are the
# shares needed, by how much its place in the sentence already suggests a name.
_PLAINLY, _LIKELY, _POSSIBLY, _DOUBTFULLY, _NEVER = 0.0, 0.2, 0.5, 0.75, 2.0


class Kind(Enum):
    """What a mention stands for."""

    PRODUCT = auto()
    AMBIGUOUS = auto()  # fits several products, or a brand with products outside the catalogue
    UNKNOWN = auto()  # looks like a name, but is not in the catalogue
    THIS = auto()  # "this one": the product under review
    IT = auto()  # depends on what was named before


@dataclass(frozen=True, slots=True)
class Mention:
    """The tokens from `start` up to `stop`, and what they stand for."""

    start: int
    stop: int
    kind: Kind
    product: str = ""
    candidates: frozenset[str] = frozenset()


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
        self.index = index
        self._usage = usage

    def mentions(self, tokens: Tokens, owner: str) -> list[Mention]:
        """Products, ambiguous names and unknown names, in order. `owner` is under review."""
        cased = _capitals_mean_names(tokens)
        matches = self._matches(tokens)
        names = [match for match in matches if self._is_name(tokens, match, matches, owner, cased)]
        found = [self._resolve(tokens, match, owner, cased) for match in names]
        return [
            mention
            for mention in _merged(tokens, found, cased)
            if mention.kind is not Kind.UNKNOWN
            or not self._usage.terms.issuperset(tokens.words[mention.start : mention.stop])
            or tokens.words[mention.start] in self.index.forms
        ]

    def _matches(self, tokens: Tokens) -> list[_Match]:
        matches: list[_Match] = []
        prefixes, forms, hyphens = self.index.prefixes, self.index.forms, "-" in tokens.text
        for start, word in enumerate(tokens.words):
            if word in prefixes or word in forms or hyphens or word.endswith("s"):
                free = not matches or start >= matches[-1].stop
                if free and is_word(word) and (match := self._longest_match(tokens, start)):
                    matches.append(match)
        return matches

    def _longest_match(self, tokens: Tokens, start: int) -> _Match | None:
        key, stop, best = tokens.words[start], start + 1, None
        while True:
            if found := self.index.lookup(key):
                best = _Match(start, stop, found[0], self.index.forms[found[0]], found[1])
            following = tokens.word(stop)
            if key not in self.index.prefixes and (following != "-" or stop - start > 4):
                return best
            if following in _INSIDE_NAME:
                stop += 1
                following = tokens.word(stop)
            elif tokens.typed[start] in ("a", "I") and following.isdigit():
                return best  # "a 620" is no A620
            is_possessive = following == "'s" and best is not None and best.form.whole
            if is_possessive or not is_word(following.lstrip("'")):
                return best
            key, stop = key + following.lstrip("'"), stop + 1

    def _is_name(
        self, tokens: Tokens, match: _Match, matches: list[_Match], owner: str, cased: bool
    ) -> bool:
        """Whether a match means a product, and not a number or an ordinary word."""
        before, after = tokens.word(match.start - 1), tokens.word(match.stop)
        if match.key.isdigit():
            counts_something = is_word(after) and after not in FUNCTION_WORDS
            if match.form.whole:
                return before != "$" and not (counts_something and before not in _POINTERS)
            return before in ("the", "my", "this") and not counts_something and after != "-"
        if not match.form.ordinary:
            return True
        words = tokens.words[match.start : match.stop]
        if match.form.whole and len(words) > 1 and FUNCTION_WORDS.isdisjoint(words):
            return True
        own = owner in match.form.products
        needed = _share_needed(tokens, match, matches, cased, own=own)
        return self._usage.name_share(match.key, own=own) >= needed

    def _resolve(self, tokens: Tokens, match: _Match, owner: str, cased: bool) -> Mention:
        form = match.form
        if _names_other_model(tokens, match, cased):
            line = form.products if form.lead else frozenset()
            return Mention(match.start, match.stop + 1, Kind.UNKNOWN, "", line)
        if match.key in VARIANTS and _looks_like_name(tokens, match.start - 1, cased):
            return Mention(match.start, match.stop, Kind.UNKNOWN)
        if len(form.products) == 1 and not form.lead:
            if owner not in form.products and self._usage.has_other_maker(match.key):
                return Mention(match.start, match.stop, Kind.AMBIGUOUS)
            return Mention(match.start, match.stop, Kind.PRODUCT, min(form.products))
        before = tokens.words[max(0, match.start - 3) : match.start]
        has_others = any(
            map(self._usage.has_other_models, (match.key, tokens.words[match.stop - 1]))
        )
        some_other = match.plural or not FORMER.isdisjoint(before) or before[-1:] in (["a"], ["an"])
        if owner in form.products:
            if not some_other and before[-1:] in (["the"], ["this"], ["new"]):
                return Mention(match.start, match.stop, Kind.PRODUCT, owner, form.products)
        elif len(form.products) == 1 and not has_others:
            return Mention(match.start, match.stop, Kind.PRODUCT, min(form.products), form.products)
        return Mention(match.start, match.stop, Kind.AMBIGUOUS, "", form.products)


def _share_needed(
    tokens: Tokens, match: _Match, matches: list[_Match], cased: bool, *, own: bool
) -> float:
    """How strongly the corpus must speak for a dictionary word before it is linked here."""
    before, after = tokens.word(match.start - 1), tokens.word(match.stop)
    others = [other for other in matches if other is not match]
    capital = cased and not tokens.quote(match.start, match.stop).islower()
    if capital and not _opens(tokens, match.start):
        return _PLAINLY if before in _POINTERS else _LIKELY / 2
    if after == "of" or match.key in FUNCTION_WORDS or (before == "this" and not own):
        return _NEVER
    if match.plural:
        return _DOUBTFULLY if capital or before in _POINTERS | _LINKS else _NEVER
    if any(_are_listed(tokens, match, other) for other in others):
        return _LIKELY
    if capital:  # but only because it opens the sentence
        return _LIKELY if after in AUXILIARIES else _DOUBTFULLY if after in _LINKS else _POSSIBLY
    if match.form.lead:
        return _DOUBTFULLY if before in _POINTERS else _NEVER
    if _YEAR.fullmatch(before) or before in FORMER or _is_standard(tokens, match):
        return _LIKELY
    if before in _POINTERS or (not before and is_verb(after)):
        writes_capitals = cased and any(
            not tokens.typed[m.start].islower() and m.start for m in others
        )
        return _DOUBTFULLY if writes_capitals else _POSSIBLY
    return _NEVER


def _capitals_mean_names(tokens: Tokens) -> bool:
    """False for a sentence in capitals or in Title Case, where even "The" and "Is" have one."""
    small = [
        typed
        for typed, word in zip(tokens.typed[1:], tokens.words[1:], strict=True)
        if word in FUNCTION_WORDS and word != "i" and is_word(word)
    ]
    return 2 * sum(not typed.islower() for typed in small) <= len(small)


def _opens(tokens: Tokens, position: int) -> bool:
    after_stop = tokens.word(position - 1) in (".", "!", "?", ":", "*")
    return after_stop or not any(map(is_word, tokens.words[:position]))


def _are_listed(tokens: Tokens, one: _Match, other: _Match) -> bool:
    between = tokens.words[min(one.stop, other.stop) : max(one.start, other.start)]
    return len(between) <= 3 and set(between) <= _LINKS | {"the"} and not _LINKS.isdisjoint(between)


def _is_standard(tokens: Tokens, match: _Match) -> bool:
    """Whether the match is all of what follows "than": "... than the fit."."""
    after = tokens.word(match.stop)
    before = tokens.word(match.start - 1)
    follows_than = before == "than" or (
        tokens.word(match.start - 2) == "than" and before in _POINTERS
    )
    return follows_than and (not is_word(after) or after in FUNCTION_WORDS)


def _looks_like_name(tokens: Tokens, position: int, cased: bool) -> bool:
    word = tokens.word(position)
    if not is_word(word) or word in FUNCTION_WORDS or word.isdigit():
        return False
    if is_code(word):
        return not is_measure(word)
    typed = tokens.typed[position]
    if not cased or typed.islower() or not word[0].isalpha():
        return False
    stressed = typed.isupper() and len(word) > 3
    return not ((stressed or _opens(tokens, position)) and is_ordinary(word))


def _names_other_model(tokens: Tokens, match: _Match, cased: bool) -> bool:
    """Whether the next word makes this another product: "Galaxy S22", "Aria 2", "5D Mark II"."""
    after, then = tokens.word(match.stop), tokens.word(match.stop + 1)
    stands_alone = after.isdigit() and (not is_word(then) or then in FUNCTION_WORDS) and then != "-"
    if match.form.lead:
        return _looks_like_name(tokens, match.stop, cased) or (
            after.isdigit() and (stands_alone or len(after) > 2)
        )
    if after in VARIANTS - {"se"}:
        return (
            _looks_like_name(tokens, match.stop, cased) or not is_word(then) or then in AUXILIARIES
        )
    return stands_alone and len(after) == 1


def _merged(tokens: Tokens, known: list[Mention], cased: bool) -> list[Mention]:
    """Add the runs of capitals and model numbers outside `known`, and join the names that touch."""
    found: list[Mention] = []
    starts = {mention.start: mention for mention in known}
    at = reached = 0
    while at < len(tokens.words):
        mention = starts.get(at)
        is_plain = tokens.typed[at].islower() and tokens.typed[at].isalpha()
        if mention is None and not is_plain and _looks_like_name(tokens, at, cased):
            mention = Mention(at, at + 1, Kind.UNKNOWN)
        if mention is None:
            at += 1
            continue
        if found and (at == reached or (at == reached + 1 and tokens.joins(reached))):
            found[-1:] = _joined(found[-1], mention, hyphenated=at > reached)
        else:
            found.append(mention)
        at = reached = mention.stop
        if found[-1].kind is Kind.UNKNOWN and tokens.word(at).isdigit() and at not in starts:
            at = reached = at + 1
            found[-1] = replace(found[-1], stop=at)
    return found


def _joined(left: Mention, right: Mention, *, hyphenated: bool) -> list[Mention]:
    """What two names that touch stand for."""
    stranger = [Mention(left.start, right.stop, Kind.UNKNOWN, "", left.candidates)]
    if left.candidates and right.kind is not Kind.UNKNOWN:  # a brand, and a model
        fits = right.product in left.candidates or not left.candidates.isdisjoint(right.candidates)
        return [replace(right, start=left.start)] if fits else stranger
    if left.kind is Kind.UNKNOWN:
        # A word before a product is its maker's nickname or its line: "Chevy Malibu".
        is_maker = right.kind is Kind.PRODUCT and not (hyphenated and right.stop - left.start < 4)
        return [right] if is_maker else stranger
    if right.kind is Kind.UNKNOWN or right.product == left.product:  # an edition: "Accord EX"
        return [left]
    return [left, right]
