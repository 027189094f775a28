"""Every way in which the catalogue's names may be written.

Names are compared by key: letters and digits only, folded. "CR-V", "crv" and "CR V" share one.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

from compare_ppl.language.words import (
    FUNCTION_WORDS,
    is_code,
    is_ordinary,
    is_word,
    strip_accents,
    tokenize,
    word_set,
)

VARIANTS = word_set("pro max plus mini ultra lite air xl se neo mark mk ii iii iv gen")
"""Words that makers add to a name to mean another product."""

_ATOM = re.compile(r"\d+|[^\W\d_]+")
_HUMP = re.compile(r"(?<=[a-z])(?=[A-Z][a-z])")  # "One Plus" for "OnePlus"
_DESCRIPTION = re.compile(r"\s[-–—|]\s|[,(\[]|\s(?:with|for)\s", re.IGNORECASE)
_MEASURE = re.compile(r"[\d.,]+(?:mp|[mgt]b|[cm]m|x|oz|lbs?|k?g|m?l|w|in|inch|[kmg]?hz|mah|k|p|th)")
_SEPARATORS = str.maketrans(dict.fromkeys([*map(chr, range(128)), *"’‘“”–—…™®©•"], " ")) | {
    code: chr(code) for code in range(128) if chr(code).isalnum()
}
_NAME_WORDS = 6


@dataclass(frozen=True, slots=True)
class Form:
    """One way to write a name."""

    products: frozenset[str]  # more than one makes it ambiguous
    whole: bool  # a full name or an alias, not a part of one
    ordinary: bool  # made of dictionary words only
    lead: bool  # only the start of a name, as a brand or a product line is


def name_key(name: str) -> str:
    """`name` without case, accents, spaces or punctuation."""
    return "".join(_parts(name))


def is_measure(word: str) -> bool:
    """Whether a folded word is a quantity such as "64gb", though it looks like a model number."""
    return _MEASURE.fullmatch(word) is not None


def loose_words(text: str) -> set[str]:
    """The folded words of `text`, hyphenated ones both apart and joined. Quicker than tokens."""
    text = strip_accents(text.casefold())
    words = set(text.translate(_SEPARATORS).split())
    if "-" in text:
        words.update(text.replace("-", "").translate(_SEPARATORS).split())
    return words


def _parts(name: str) -> list[str]:
    return [word.lstrip("'") for word in tokenize(name).words if is_word(word.lstrip("'"))]


def _naming_words(name: str) -> list[list[str]]:
    """The words of `name` in parts, without the description that a shop listing goes on to give."""
    words = [parts for word in _DESCRIPTION.split(name)[0].split() if (parts := _parts(word))]
    numbered = [any(_is_model_number(p) or p.isdigit() for p in word) for word in words]
    if any(numbered[1:]):
        stop = numbered.index(True, 1) + 1
        while stop < len(words) and (numbered[stop] or words[stop][0] in VARIANTS):
            stop += 1
        if len(words) - stop > 1:
            return words[: min(stop, _NAME_WORDS)]
    return words[:_NAME_WORDS]


def _short_forms(name: str) -> Iterator[tuple[list[str], bool]]:
    """The parts of `name` that may stand for it, and whether each is only its start."""
    words = _naming_words(name)
    for start in range(len(words)):
        for stop in range(start + 1, len(words) + 1):
            run = [part for word in words[start:stop] for part in word]
            is_tail = stop == len(words) or any(map(_is_model_number, run))
            if start < 3 or not all(map(is_ordinary, run)):
                yield run, not is_tail
            if start > 1:  # "Canon 40D" for "Canon EOS 40D"
                yield words[0] + run, not is_tail
        if len(words[start]) > 1:  # "RX100" for "DSC-RX100"
            yield from (([part], False) for part in words[start] if _is_model_number(part))


def _is_model_number(word: str) -> bool:
    return is_code(word) and not is_measure(word)


def _can_name(parts: list[str]) -> bool:
    if all(part in FUNCTION_WORDS or is_measure(part) for part in parts):
        return False
    return len("".join(parts)) > 1 and not {parts[0], parts[-1]} & {"the", "and", "of", "by"}


def _base(key: str, products: set[str], keys: Mapping[str, str]) -> set[str]:
    """Of "Galaxy S21" and "Galaxy S21 Ultra", "S21" means the one whose name ends there."""
    shortest = min(products, key=lambda name: len(keys[name]))
    is_base = keys[shortest].endswith(key) and all(
        keys[p].startswith(keys[shortest]) for p in products
    )
    return {shortest} if is_base else products


class NameIndex:
    """The forms of all names in a catalogue, by key."""

    def __init__(self, catalog: Mapping[str, Sequence[str]]) -> None:
        whole: dict[str, set[str]] = defaultdict(set)
        partial: dict[str, set[str]] = defaultdict(set)
        spellings: dict[str, list[str]] = {}
        tails: set[str] = set()
        for name, aliases in catalog.items():
            for parts in filter(None, map(_parts, (name, *aliases))):
                whole["".join(parts)].add(name)
                spellings["".join(parts)] = parts
            for parts, lead in _short_forms(name):
                if _can_name(parts):
                    key = "".join(parts)
                    partial[key].add(name)
                    spellings.setdefault(key, parts)
                    tails.update(() if lead else (key,))
        keys = {name: name_key(name) for name in catalog}
        own_names = {key: {name} for name, key in keys.items()}
        uses = Counter(atom for name in catalog for atom in set(_ATOM.findall(name.casefold())))
        humps = {
            word.casefold(): pieces
            for name, aliases in catalog.items()
            for word in " ".join((name, *aliases)).split()
            if word.isascii()
            and word.isalnum()
            and len(pieces := _HUMP.sub(" ", word).lower().split()) > 1
        }

        self.forms: dict[str, Form] = {}
        self.prefixes: set[str] = set()  # the starts of keys, where a space may follow
        self._triggers: dict[str, frozenset[str]] = {}
        for key, parts in spellings.items():
            products = frozenset(
                own_names.get(key) or whole.get(key) or _base(key, partial[key], keys)
            )
            ordinary = all(map(is_ordinary, parts)) and not key.isdigit()
            lead = key not in whole and key not in tails
            self.forms[key] = Form(products, key in whole, ordinary, lead)
            pieces = [piece for part in parts for piece in humps.get(part, [part])]
            self._add_breaks(pieces)
            if len(products) == 1:
                self._add_triggers(pieces, products, uses)

    def _add_breaks(self, parts: list[str]) -> None:
        key = "".join(parts)
        self.prefixes.update("".join(parts[:stop]) for stop in range(1, len(parts)))
        self.prefixes.update(key[: atom.end()] for atom in _ATOM.finditer(key))

    def _add_triggers(self, parts: list[str], products: frozenset[str], uses: Counter[str]) -> None:
        """Note the words of which any spelling of a form must contain one."""
        atoms = _ATOM.findall(" ".join(parts))
        rarest = min(atoms, key=lambda atom: (len(atom) < 3, uses[atom], -len(atom)))
        anchor = atoms.index(rarest)
        for start in range(max(0, anchor - _NAME_WORDS), anchor + 1):
            for stop in range(anchor + 1, min(len(atoms), anchor + _NAME_WORDS) + 1):
                word = "".join(atoms[start:stop])
                for trigger in (word, *_plurals(word)):
                    known = self._triggers.get(trigger, products)
                    # Two products are enough to tell that a word may name a rival.
                    self._triggers[trigger] = known if len(known) > 1 else known | products

    def lookup(self, key: str) -> tuple[str, bool] | None:
        """The key of the form that `key` spells, and whether it is in the plural."""
        if key in self.forms:
            return key, False
        if key.endswith("s") and len(key) > 3:
            for singular in (key[:-1], key[:-2], key[:-3] + "y"):
                if singular in self.forms and key in _plurals(singular):
                    return singular, True
        return None

    def may_name_rival(self, words: set[str], owner: str) -> bool:
        """False if a text with these `loose_words` can be linked to no product but `owner`."""
        triggers = self._triggers
        return any(triggers[word] != {owner} for word in triggers.keys() & words)


def _plurals(word: str) -> tuple[str, ...]:
    if word.endswith(("s", "x", "z", "ch", "sh")):
        return word + "s", word + "es"
    return (word + "s", word[:-1] + "ies") if word.endswith("y") else (word + "s",)
