"""Sentences reduced to outlines, where each pronoun or list of names is one side, and parsed."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from itertools import chain, compress
from typing import NamedTuple

import numpy as np

from compare_ppl.language.english import lexicon
from compare_ppl.language.vocabulary import MARKS, Vocabulary
from compare_ppl.language.words import AUXILIARIES, FUNCTION_WORDS, PREPOSITIONS, is_verb, word_set
from compare_ppl.readers.comparisons.judgements import Judgements, find_judgements
from compare_ppl.readers.comparisons.syntax import Syntax, word_polarity
from compare_ppl.readers.products.mentions import FORMER, LINKS, Kind, Mention

type Side = list[Mention]

SIDE = MARKS[0]

_BEFORE_NAME = word_set("the a an my our even also new newer current both") | FORMER
_IN_LISTS = LINKS | _BEFORE_NAME | word_set("( ) 's") | {""}
_BEFORE_SUBJECT = word_set("but and neither that think though although while however")
_SIZES = word_set("little small tiny big new particular")
_THEM = word_set("them those both either rest competition others")
_YOU = word_set("you u your yours")
_PRONOUNS = _THEM | _YOU | word_set("it its they this these mine")
_NOT_PRODUCTS = word_set("""
    time year month week day days morning summer winter price point class category segment range
    size review reason way purpose area regard respect case type kind level problem issue feature
    much many far money market past last cost budget problems issues means scenario situation
    brands companies two
""")


class Judgement(NamedTuple):
    """One of `Judgements`, with positions in its own outline."""

    position: int
    mark: int
    number: int
    form: int
    against: bool
    reach: int
    praise: float
    negated: bool
    supposed: bool


@dataclass(slots=True)
class Outline:
    """The words that the grammar reads in a sentence, with `SIDE` at each position in `sides`."""

    sentence: int
    words: list[str]
    tokens: list[int]  # where each word starts in the text, and then the sentence's end
    sides: dict[int, Side]
    offset: int = 0  # of its first word in the parse of the whole batch
    roles: list[int] = field(default_factory=list)
    standards: dict[int, int] = field(default_factory=dict)  # the position of each one's pivot
    judgements: list[Judgement] = field(default_factory=list)

    def word(self, position: int) -> str:
        """The word at `position`, or "" beyond either end."""
        return self.words[position] if 0 <= position < len(self.words) else ""


class _Words:
    """The words of one sentence, by their positions in the whole text; "" outside it."""

    def __init__(self, words: list[str], first: int, stop: int) -> None:
        self.all, self.first, self.stop = words, first, stop

    def __getitem__(self, at: int) -> str:
        return self.all[at] if self.first <= at < self.stop else ""


def outline(sentence: int, words: list[str], first: int, stop: int, names: Side) -> Outline:
    """Reduce the `words` from `first` up to `stop`, of which those that are not read are blank."""
    own, sides = _Words(words, first, stop), list[Side]()
    for name in names:
        if sides and _goes_on(own, sides[-1], name):
            sides[-1].append(name)
        else:
            sides.append([name])
    starts = {name.start for name in names}
    for at in compress(range(first, stop), map(_PRONOUNS.__contains__, words[first:stop])):
        if pronoun := _pronoun(own, at, starts):
            sides.append([pronoun])
    found, at = Outline(sentence, [], [], {}), first
    for side in sorted(sides, key=lambda side: side[0].start):
        if (start := side[0].start) >= at:
            found.tokens += compress(range(at, start), words[at:start])
            found.sides[len(found.tokens)], at = side, side[-1].end
            found.tokens.append(start)
    found.tokens += compress(range(at, stop), words[at:stop])
    found.words = list(map(words.__getitem__, found.tokens))
    for position in found.sides:
        found.words[position] = SIDE
    found.tokens.append(stop)
    return found


def parse(outlines: list[Outline], own_words: Mapping[str, float]) -> tuple[Syntax, Judgements]:
    """Run the grammar over all `outlines` at once, and tell each what was found in it."""
    words = list(chain.from_iterable((*one.words, MARKS[2]) for one in outlines))
    vocabulary = Vocabulary(list(dict.fromkeys([*MARKS, *words])))
    syntax = Syntax(np.fromiter(map(vocabulary.find, words), np.int32), vocabulary, own_words)
    found, roles = find_judgements(syntax), syntax.roles.tolist()
    starts = np.cumsum([0, *(len(one.tokens) for one in outlines)])
    for one, start in zip(outlines, starts.tolist(), strict=False):
        one.offset, one.roles = start, roles[start : start + len(one.tokens)]

    marks = np.flatnonzero(syntax.direct)
    numbers = np.searchsorted(starts, marks, side="right") - 1
    places = numbers, marks - starts[numbers], syntax.pivot_of[marks] - starts[numbers]
    for number, mark, pivot in np.transpose(places).tolist():
        outlines[number].standards[mark] = pivot

    at = np.flatnonzero(found.mark >= 0)
    numbers = np.searchsorted(starts, found.position[at], side="right") - 1
    facts = found.form, found.against, found.reach, found.polarity * found.sign
    columns = (
        *(found.position[at] - starts[numbers], found.mark[at] - starts[numbers], at),
        *(column[at] for column in (*facts, syntax.negated[found.position], found.supposed)),
    )
    judgements = map(Judgement, *(column.tolist() for column in columns))
    for number, judgement in zip(numbers.tolist(), judgements, strict=True):
        outlines[number].judgements.append(judgement)
    return syntax, found


def _pronoun(words: _Words, at: int, starts: set[int]) -> Mention | None:
    word, before, after = words[at], words[at - 1], words[at + 1]
    is_standard, stop, kind = before in ("than", "then", "as", "over"), at + 1, Kind.OWN
    if before in ("does", "did", "do") and after in ("better", "worse", "best", "for", "much"):
        return None  # "the Titan does it better"
    if word in ("it", "they", "its"):
        holds = not (is_standard and is_verb(after)) and not (
            word == "its" and before in PREPOSITIONS
        )
        kind = Kind.IT
    elif word in _YOU:  # "better than you guys", not "than you think"
        ends = not after.isalpha() or after in ("guys", "people", "all", "are", "do", "in", "and")
        holds = is_standard and (ends or word.startswith("your")) and before != "as"
    elif word in _THEM:
        holds, kind = (
            after not in ("the", "of", "my", "in", "like") and stop not in starts,
            Kind.THEM,
        )
    elif holds := word == "mine":
        pass
    else:
        noun = words[
            head := stop + (after in _SIZES or word_polarity(after) > 0 or after.isdigit())
        ]
        holds = starts.isdisjoint((stop, head)) and _NOT_PRODUCTS.isdisjoint((after, noun))
        is_noun = _is_content(noun) or noun in ("one", "thing", "model", "product")
        if is_noun and (words[head + 1] in AUXILIARIES or not is_verb(noun)):
            stop = head + 1
    return Mention(at, stop, stop, kind) if holds else None


def _goes_on(words: _Words, side: Side, following: Mention) -> bool:
    """Whether a name goes on with a list: "the Accord, Civic hybrid and my old Camry"."""
    between = words.all[side[-1].end : following.start]
    links = LINKS.intersection(between)
    others = [word for word in between if word not in _IN_LISTS and not word[0].isdigit()]
    if len(others) > len(links) + (len(between) < 2) or (not links and between != others):
        return False
    if not all(_is_content(word) and not is_verb(word) for word in others):
        return False
    after = words[following.end]
    if links == {"/"} or not is_verb(after) or after in ("are", "were"):
        return True
    # "Than the Camry, the Sonata is" and "A and B, the C was" begin a new clause.
    at = side[0].start - 1
    while words[at] in _BEFORE_NAME or words[at][:1].isdigit():
        at -= 1
    is_object = words[at].isalnum() and words[at] not in _BEFORE_SUBJECT
    is_closed = not {"and", "or"}.isdisjoint(words.all[side[0].end : side[-1].start])
    return not (is_object or is_closed or links == {","})


def _is_content(word: str) -> bool:
    is_plain = word not in FUNCTION_WORDS and word not in lexicon.STOP_WORDS
    return word.isalpha() and is_plain and not word_polarity(word)
