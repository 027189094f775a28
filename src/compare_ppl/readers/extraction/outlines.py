"""Sentences reduced to outlines, where each pronoun or list of names is one side, and parsed."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from itertools import chain
from typing import NamedTuple

import numpy as np

from compare_ppl.language.english import lexicon
from compare_ppl.language.stream import JOINED
from compare_ppl.language.vocabulary import MARKS, Vocabulary
from compare_ppl.language.words import AUXILIARIES, FUNCTION_WORDS, PREPOSITIONS, is_verb, word_set
from compare_ppl.readers.comparisons.judgements import Judgements, find_judgements
from compare_ppl.readers.comparisons.passages import is_read
from compare_ppl.readers.comparisons.settings import ComparisonSettings
from compare_ppl.readers.comparisons.syntax import Syntax, word_polarity
from compare_ppl.readers.products.mentions import FORMER, LINKS, Kind, Mention, Mentions

type Side = list[Mention]
type _Words = Mapping[int, str]
"""A sentence's words by their positions in the text; "" for one that is not read, or is outside."""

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

    review: int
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


def outlines_of(names: Mentions, sentences: np.ndarray) -> Iterator[Outline]:
    """The outlines of some `sentences` of the text in which `names` were found."""
    text, vocabulary = names.text, names.text.vocabulary
    spelled = np.where(vocabulary.table(is_read), np.array(vocabulary.words, object), "")[text.word]
    spelled[text.is_in(word_set("/ &"))] = "/"
    spelled[text.is_in(word_set("-")) & (text.gap != JOINED)] = "—"
    bounds = text.sentences.bounds[[sentences, sentences + 1]]
    places = (
        text.sentences.review[sentences],
        sentences,
        *bounds,
        *np.searchsorted(names.start, bounds),
    )
    for review, sentence, first, stop, low, high in np.transpose(places).tolist():
        words = defaultdict(str, enumerate(spelled[first:stop].tolist(), first))
        found, at = Outline(review, sentence, [], [], {}), first
        for side in _sides(words, names.all[low:high]):
            if (start := side[0].start) >= at:
                found.tokens += filter(words.get, range(at, start))
                found.sides[len(found.tokens)], at, words[start] = side, side[-1].end, SIDE
                found.tokens.append(start)
        found.tokens += filter(words.get, range(at, stop))
        found.words = list(map(words.__getitem__, found.tokens))
        found.tokens.append(stop)
        yield found


def _sides(words: _Words, names: Side) -> list[Side]:
    """The lists of `names` in a sentence, and its pronouns, in order."""
    pronouns = [at for at, word in words.items() if word in _PRONOUNS]
    sides, starts = list[Side](), {name.start for name in names}
    for name in names:
        if sides and _goes_on(words, sides[-1], name):
            sides[-1].append(name)
        else:
            sides.append([name])
    sides += ([found] for at in pronouns if (found := _pronoun(words, at, starts)))
    return sorted(sides, key=lambda side: side[0].start)


def parse(
    outlines: list[Outline], own_words: Mapping[str, float], settings: ComparisonSettings
) -> tuple[Syntax, Judgements]:
    """Run the grammar over all `outlines` at once, and tell each what was found in it."""
    words = list(chain.from_iterable((*one.words, MARKS[2]) for one in outlines))
    vocabulary = Vocabulary(list(dict.fromkeys([*MARKS, *words])))
    word = np.fromiter(map(vocabulary.find, words), np.int32)
    syntax = Syntax(word, vocabulary, own_words, settings)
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
    """What the pronoun at `at` stands for, if for a product. Names begin at `starts`."""
    word, before, after = words[at], words[at - 1], words[at + 1]
    is_standard, stop, kind = before in ("than", "then", "as", "over"), at + 1, Kind.OWN
    if before in ("does", "did", "do") and after in ("better", "worse", "best", "for", "much"):
        return None  # "the Titan does it better"
    if word in ("it", "they", "its"):
        is_part = word == "its" and before in PREPOSITIONS  # "for its size"
        kind, holds = Kind.IT, not is_part and not (is_standard and is_verb(after))
    elif word in _YOU:  # "better than you guys", not "than you think"
        ends = not after.isalpha() or after in ("guys", "people", "all", "are", "do", "in", "and")
        holds = is_standard and (ends or word.startswith("your")) and before != "as"
    elif word in _THEM:
        kind, holds = (
            Kind.THEM,
            after not in ("the", "of", "my", "in", "like") and stop not in starts,
        )
    elif not (holds := word == "mine"):  # "this", "this little kettle"
        head = stop + (after in _SIZES or word_polarity(after) > 0 or after.isdigit())
        holds = starts.isdisjoint((stop, head)) and _NOT_PRODUCTS.isdisjoint((after, words[head]))
        is_noun = _is_content(noun := words[head]) or noun in ("one", "thing", "model", "product")
        if is_noun and (words[head + 1] in AUXILIARIES or not is_verb(noun)):
            stop = head + 1
    return Mention(at, stop, stop, kind) if holds else None


def _goes_on(words: _Words, side: Side, following: Mention) -> bool:
    """Whether a name goes on with a list: "the Accord, Civic hybrid and my old Camry"."""
    between = [words[at] for at in range(side[-1].end, following.start)]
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
    is_closed = any(words[n] in ("and", "or") for n in range(side[0].end, side[-1].start))
    return not (is_object or is_closed or links == {","})


def _is_content(word: str) -> bool:
    is_plain = word not in FUNCTION_WORDS and word not in lexicon.STOP_WORDS
    return word.isalpha() and is_plain and not word_polarity(word)
