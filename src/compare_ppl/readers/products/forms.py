"""Every way in which the catalogue's names may be written, each under its `name_key`."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from functools import lru_cache, reduce
from typing import NamedTuple

from compare_ppl.language.names import joined_key, name_key
from compare_ppl.language.vocabulary import LONGEST_WORD
from compare_ppl.language.words import FUNCTION_WORDS, is_code, is_ordinary, word_set

VARIANTS = word_set("pro max plus mini ultra lite air xl se neo mark mk ii iii iv gen")
"""Words that makers add to a name to mean another product."""

_PART = re.compile(r"\d+(?:[.,]\d+)+[^\W_]*|[^\s!-\"$-*,-/:-@\[-`{-~–—’]+#?")
_ATOM = re.compile(r"\d+(?:\.\d+)*|[^\d.]+")
_PREAMBLE = re.compile(r"^(?:(?:20\d\d|new|newest|all-new|upgraded|\[.*?\]|\(.*?\))\s+)+", re.I)
_DESCRIPTION = re.compile(r"\s[-–—|]\s|[,(\[]|\s(?:with|for)\s", re.IGNORECASE)
_MEASURE = re.compile(
    r"[\d.,]+(?:mp|[mgt]b|[ckm]?m|x|oz|lbs?|k?g|m?l|w|v|in|inch|ft|[kmg]?hz|mah|k|p|th|st|nd|rd"
    r"|hp|mph|mpg|h|hrs?|mins?|yrs?|rs|cyl|dr|spd)"
)
_NAME_WORDS, _TITLE_WORDS, _SHORTEST_MISSPELT = 6, 5, 5


class Form(NamedTuple):
    """One way to write a name."""

    key: str
    products: frozenset[str]
    whole: bool  # a full name or an alias, not a part of one
    lead: bool  # only the start of a name, as a brand or a product line is
    shared: bool  # by the products of several brands


def _is_measure(word: str) -> bool:
    """Whether a folded word is a quantity such as "64gb", though it looks like a model number."""
    unit = word.lstrip("0123456789.")
    is_spelt_out = unit != word and len(unit) > 3 and is_ordinary(unit)
    return is_spelt_out or _MEASURE.fullmatch(word.removesuffix("+")) is not None


def _parts(name: str) -> list[str]:
    return [name_key(part) for part in _PART.findall(name)]


def _key(parts: Sequence[str]) -> str:
    return reduce(joined_key, parts, "")


def is_model_number(word: str) -> bool:
    return is_code(word) and not _is_measure(word)


def _naming_words(name: str) -> list[list[str]]:
    """The words of `name` in parts, without the description that a shop listing goes on to give."""
    head = _DESCRIPTION.split(_PREAMBLE.sub("", name) if len(name.split()) > 2 else name)[0]
    words = [parts for word in head.split() if (parts := _parts(word))]
    numbered = [any(is_model_number(p) or p.isdigit() for p in word) for word in words]
    if any(numbered[1:]):
        stop = numbered.index(True, 1) + 1
        while stop < len(words) and (numbered[stop] or words[stop][0] in VARIANTS):
            stop += 1
        if len(words) - stop > 1:
            return words[: min(stop, _NAME_WORDS)]
    return words[:_NAME_WORDS]


def brand_of(name: str) -> str:
    """The first word of a longer name, as it is written there; else nothing."""
    words = _PREAMBLE.sub("", name).split()
    return words[0].strip(",:") if len(words) > 1 and _can_name(_parts(words[0])) else ""


def _short_forms(name: str) -> Iterator[tuple[list[str], bool]]:
    """The parts of `name` that may stand for it, and whether each is only its start."""
    words = _naming_words(name)
    is_title = len(name.split()) >= _TITLE_WORDS or _DESCRIPTION.search(name) is not None
    for start in range(len(words)):
        for stop in range(start + 1, len(words) + 1):
            run = [part for word in words[start:stop] for part in word]
            numbered = any(is_model_number(part) or part.isdigit() for part in run)
            is_tail = stop == len(words) or any(map(is_model_number, run))
            # Past its brand and its line, a listing's title describes: "Electric Kettle".
            describes = start > 1 or (stop > 2 and all(map(is_ordinary, run)))
            if numbered or not (is_title and describes):
                yield run, not is_tail
            if start > 1 and (numbered or not is_title):  # "Canon 40D" for "Canon EOS 40D"
                yield words[0] + run, not is_tail
        if len(words[start]) > 1:  # "RX100" for "DSC-RX100"
            yield from (([part], False) for part in words[start] if is_model_number(part))


def _can_name(parts: list[str]) -> bool:
    if all(part in FUNCTION_WORDS or _is_measure(part) for part in parts):
        return False
    return len("".join(parts)) > 1 and not {parts[0], parts[-1]} & {"the", "and", "of", "by"}


def _base(key: str, products: set[str]) -> set[str]:
    """Of "Galaxy S21" and "Galaxy S21 Ultra", "S21" means the one whose name ends there."""
    shortest = min(products, key=lambda name: len(name_key(name)))
    stem = name_key(shortest)
    is_base = stem.endswith(key) and all(name_key(p).startswith(stem) for p in products)
    return {shortest} if is_base else products


@lru_cache(maxsize=1 << 16)
def _halves(part: str) -> list[str]:
    """A name made of two words, which people also write apart: "Skullcandy", "OneLeaf"."""
    cuts = range(3, min(len(part) - 2, LONGEST_WORD)) if not is_ordinary(part) else ()
    pairs = ([part[:cut], part[cut:]] for cut in cuts)
    return next((pair for pair in pairs if all(map(is_ordinary, pair))), [part])


def _plurals(word: str) -> tuple[str, ...]:
    if word.endswith(("s", "x", "z", "ch", "sh")):
        return word + "s", word + "es"
    return (word + "s", word[:-1] + "ies") if word.endswith("y") else (word + "s",)


def _shortened(word: str) -> set[str]:
    """`word`, and it without each letter. Words that are one slip apart share one of these."""
    word = word[:LONGEST_WORD]
    return {word, *(word[:at] + word[at + 1 :] for at in range(1, len(word)))}


class NameIndex:
    """The forms of all names in a catalogue. `brands` gives some of the products a brand."""

    def __init__(self, aliases: Mapping[str, Sequence[str]], brands: Mapping[str, str]) -> None:
        whole: dict[str, set[str]] = defaultdict(set)
        partial: dict[str, set[str]] = defaultdict(set)
        spellings: set[tuple[str, ...]] = set()
        tails: set[str] = set()
        for name in aliases:
            for parts in filter(None, map(_parts, (name, *aliases[name]))):
                whole[_key(parts)].add(name)
                spellings.add(tuple(parts))
            for parts, lead in (*_short_forms(name), (_parts(brands.get(name, "")), True)):
                if parts and _can_name(parts):
                    partial[_key(parts)].add(name)
                    spellings.add(tuple(parts))
                    tails.update(() if lead else (_key(parts),))
        own_names = {_key(_parts(name)): {name} for name in aliases}
        makers = {name: name_key(brands.get(name) or brand_of(name)) for name in aliases}

        self.words = frozenset(part for name in aliases for part in _parts(name))
        self.brands = frozenset(makers.values())
        self.forms: dict[str, Form] = {}  # plurals too
        self.prefixes: set[str] = set()  # the starts of keys, where a space may follow
        self._near: dict[str, set[str]] = defaultdict(set)
        for spelling in sorted(spellings):
            key = _key(spelling)
            products = frozenset(own_names.get(key) or whole.get(key) or _base(key, partial[key]))
            shared = key not in whole and len({makers[name] for name in products}) > 1
            lead = key not in whole and key not in tails
            self.forms[key] = form = Form(key, products, key in whole, lead, shared)
            for plural in _plurals(key) if len(key) > 2 else ():
                self.forms.setdefault(plural, form)
            pieces = [piece for part in spelling for piece in _halves(part)]
            atoms = [atom for piece in pieces for atom in _ATOM.findall(piece)]
            self.prefixes.update(_key(atoms[:stop]) for stop in range(1, len(atoms)))
            if len(spelling) == 1 and key.isalpha() and len(key) >= _SHORTEST_MISSPELT:
                for near in _shortened(key):
                    self._near[near].add(key)
        self._initials = {near[:2] for near in self._near}

    def key(self, word: str) -> str:
        """The key of a word of text, or of the name that it misspells by one letter."""
        if not word[0].isalnum():
            return word.replace("'", "")
        word = name_key(word)
        may_slip = len(word) >= _SHORTEST_MISSPELT and word.isalpha() and word not in self.forms
        if not may_slip or self._initials.isdisjoint((word[:2], word[:3:2])):
            return word
        near = {key for short in _shortened(word) for key in self._near.get(short, ())}
        if len({self.forms[key].products for key in near}) != 1 or word in self.words:
            return word
        return word if is_ordinary(word) else min(near)

    def opens(self, word: str) -> bool:
        """Whether a name can start with a word of text."""
        return word[0].isalnum() and ((key := self.key(word)) in self.forms or key in self.prefixes)
