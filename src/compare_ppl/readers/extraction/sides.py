"""A sentence reduced to its outline, where each pronoun or list of names is a single side."""

from dataclasses import dataclass
from itertools import compress

from compare_ppl.language.english import lexicon
from compare_ppl.language.vocabulary import MARKS
from compare_ppl.language.words import (
    AUXILIARIES,
    FUNCTION_WORDS,
    PREPOSITIONS,
    is_code,
    is_verb,
    word_set,
)
from compare_ppl.readers.comparisons.syntax import word_polarity
from compare_ppl.readers.comparisons.tokens import is_read
from compare_ppl.readers.extraction.linking import FORMER, LINKS, Kind, Mention
from compare_ppl.readers.extraction.sentence import Sentence

type Side = list[Mention]

SIDE = MARKS[0]

_LIST_FILLERS = word_set("the a an my our even also new newer current both ( )") | FORMER
_IN_LISTS = LINKS | _LIST_FILLERS
_BEFORE_NAME = _LIST_FILLERS - {"("}
_BEFORE_SUBJECT = word_set("but and neither that think though although while however")
_SIZES = word_set("little small tiny big new particular")
_AFTER_DOING = word_set("better worse best for much way far so")
_THEM = word_set("them those both either rest competition others")
_PRONOUNS = _THEM | word_set("it its they you u your yours this these mine")
_NOT_PRODUCTS = word_set("""
    time year month week day days morning summer winter price point class category segment range
    size review reason way purpose area regard respect case type kind level problem issue feature
    much many far money market past last cost budget problems issues means scenario situation
    brands companies two
""")


@dataclass(frozen=True, slots=True)
class Outline:
    """The words that the grammar reads, with `SIDE` at each position in `sides`."""

    sentence: Sentence
    words: list[str]
    tokens: list[int]  # where each word starts on the page, and then the sentence's end
    sides: dict[int, Side]

    def word(self, position: int) -> str:
        """The word at `position`, or "" beyond either end."""
        return self.words[position] if 0 <= position < len(self.words) else ""


def outline(sentence: Sentence, names: list[Mention]) -> Outline:
    """Reduce a sentence, given the `names` in it."""
    found = Outline(sentence, [], [], {})
    starts = {mention.start: mention for mention in names}
    words, at, stop = sentence.words, sentence.first, sentence.stop
    pronouns = compress(range(at, stop), map(_PRONOUNS.__contains__, words[at:stop]))
    for start in sorted({*starts, *pronouns, *sentence.where(sentence.notable.is_unread)}):
        if start < at:
            continue
        found.words.extend(words[at:start])
        found.tokens.extend(range(at, start))
        word, at = words[start], start + 1
        if start in starts:
            side = _list_from(sentence, names, names.index(starts[start]))
            word, at = SIDE, _past_edition(sentence, side[-1].stop, starts)
        elif word in _PRONOUNS and (pronoun := _pronoun(sentence, start, starts)):
            side, word, at = [pronoun], SIDE, pronoun.stop
        elif word == "-" and not sentence.joins(start):
            word = "—"
        if word == SIDE:
            found.sides[len(found.words)] = side
        if is_read(word):
            found.words.append(word)
            found.tokens.append(start)
    found.words.extend(words[at:stop])
    found.tokens.extend((*range(at, stop), stop))
    return found


def _pronoun(sentence: Sentence, at: int, starts: dict[int, Mention]) -> Mention | None:
    word = sentence.words[at]
    before, after = sentence.word(at - 1), sentence.word(at + 1)
    is_standard = before in ("than", "then", "as", "over")
    if (
        word in ("it", "this")
        and before in ("does", "did", "do", "doing")
        and after in _AFTER_DOING
    ):
        return None  # "the Titan does it better"
    if word in ("it", "they") or (word == "its" and before not in PREPOSITIONS):
        return None if is_standard and is_verb(after) else Mention(at, at + 1, Kind.IT)
    if word in ("you", "u", "yours", "your"):  # "better than you guys", not "than you think"
        ends = not after.isalpha() or after in ("guys", "people", "all", "are", "do", "in", "and")
        is_owner = is_standard and (ends or word.startswith("your")) and before != "as"
        return Mention(at, at + 1, Kind.THIS) if is_owner else None
    if word in _THEM:
        heads_phrase = after not in ("the", "of", "my", "in", "like") and at + 1 not in starts
        return Mention(at, at + 1, Kind.THEM) if heads_phrase else None
    if word not in ("this", "these", "mine"):
        return None
    stop = at + 1
    if word != "mine":
        stop += after in _SIZES or word_polarity(after) > 0 or after.isdigit()
        noun = sentence.word(stop)
        if stop in starts or at + 1 in starts or not _NOT_PRODUCTS.isdisjoint((after, noun)):
            return None
        is_noun = noun.isalpha() and noun not in FUNCTION_WORDS and not word_polarity(noun)
        is_noun &= noun not in lexicon.STOP_WORDS or noun in ("one", "thing", "model", "product")
        takes_verb = sentence.word(stop + 1) in AUXILIARIES
        stop = stop + 1 if is_noun and (takes_verb or not is_verb(noun)) else at + 1
    return Mention(at, stop, Kind.THIS)


def _past_edition(sentence: Sentence, at: int, starts: dict[int, Mention]) -> int:
    """Skip what follows a name and belongs to it: "Accord EX-L V6"."""
    while at < sentence.stop and at not in starts:
        word = sentence.words[at]
        is_capital = sentence.has_capital(at) and word not in FUNCTION_WORDS
        if not (sentence.joins(at) or is_code(word) or (is_capital and not word_polarity(word))):
            break
        at += 1
    return at


def _list_from(sentence: Sentence, names: list[Mention], first: int) -> Side:
    """The names listed from `names[first]` on: "the Accord, Altima and my old Camry"."""
    side = [names[first]]
    closed = False
    for following in names[first + 1 :]:
        start = _past_edition(sentence, side[-1].stop, {following.start: following})
        between = sentence.between(start, following.start)
        links = LINKS.intersection(between)
        others = [w for w in between if w not in _IN_LISTS and not _is_detail(w)]
        if len(others) > len(links) + (not between[1:]) or not all(map(_is_descriptive, others)):
            break
        if not links and between != others:
            break
        # "than the Camry, the Sonata is" and "A and B, the C was" begin a new clause.
        after = sentence.word(_past_edition(sentence, following.stop, {}))
        starts_clause = links != {"/"} and is_verb(after) and after not in ("are", "were")
        if starts_clause and (closed or links == {","} or _is_object(sentence, side[0])):
            break
        closed = closed or bool(links & {"and", "or", "&"})
        side.append(following)
    return side


def _is_detail(word: str) -> bool:
    return word == "'s" or word[0].isdigit()


def _is_descriptive(word: str) -> bool:
    """Whether a stray word can sit inside a list: "the Civic hybrid and the Prius"."""
    is_plain = word not in FUNCTION_WORDS and word not in lexicon.STOP_WORDS
    return word.isalnum() and is_plain and not is_verb(word) and not word_polarity(word)


def _is_object(sentence: Sentence, mention: Mention) -> bool:
    """Whether a name follows a verb or preposition, so that it cannot start a subject."""
    at = mention.start - 1
    while sentence.word(at) in _BEFORE_NAME or sentence.word(at)[:1].isdigit():
        at -= 1
    return sentence.word(at).isalnum() and sentence.word(at) not in _BEFORE_SUBJECT
