"""A sentence reduced to its outline, where each list of names is a single side."""

from dataclasses import dataclass

from compare_ppl.language.english.lexicon import PLAIN_WORDS
from compare_ppl.language.words import (
    FUNCTION_WORDS,
    SIDE,
    Tokens,
    is_code,
    is_verb,
    is_word,
    lemma,
    word_set,
)
from compare_ppl.readers.extraction.linking import FORMER, Kind, Mention

_LINKS = word_set(", / & and or nor")
_LIST_FILLERS = word_set("the a an my our even also new newer current both ( )") | FORMER
_BEFORE_SUBJECT = word_set("but and neither that think though although while however")
_SIZES = word_set("little small tiny big new particular")
_NOT_PRODUCTS = word_set("""
    time year month week day morning summer winter price point class category segment range size
    review reason way purpose area regard respect case type kind level problem issue feature much
    many far money market past last
""")


@dataclass(frozen=True, slots=True)
class Outline:
    """The words of a sentence, with `SIDE` at each position in `sides`."""

    tokens: Tokens
    words: list[str]
    sides: dict[int, list[Mention]]

    def word(self, position: int) -> str:
        """The word at `position`, or "" beyond either end."""
        return self.words[position] if 0 <= position < len(self.words) else ""


def outline(tokens: Tokens, names: list[Mention]) -> Outline:
    """Reduce `tokens`, given the `names` among them. "this one" and "it" become sides too."""
    words: list[str] = []
    sides: dict[int, list[Mention]] = {}
    starts = {mention.start: mention for mention in names}
    at = 0
    while at < len(tokens.words):
        if at in starts:
            side = _list_from(tokens, names, names.index(starts[at]))
        elif pronoun := _pronoun(tokens, at, starts):
            side = [pronoun]
        else:
            words.append("at" if tokens.words[at] == SIDE else tokens.words[at])
            at += 1
            continue
        sides[len(words)] = side
        words.append(SIDE)
        at = _past_edition(tokens, side[-1].stop, starts) if at in starts else side[-1].stop
    return Outline(tokens, words, sides)


def _pronoun(tokens: Tokens, at: int, starts: dict[int, Mention]) -> Mention | None:
    word = tokens.words[at]
    if word in ("it", "its"):
        return Mention(at, at + 1, Kind.IT)
    if word not in ("this", "mine"):
        return None
    stop = at + 1
    if word == "this":
        adjective = tokens.word(stop)
        stop += adjective in _SIZES or adjective in PLAIN_WORDS or adjective.isdigit()
        noun = tokens.word(stop)
        if stop in starts or at + 1 in starts or noun in _NOT_PRODUCTS:
            return None
        is_noun = noun.isalpha() and noun not in FUNCTION_WORDS and lemma(noun).lower() == noun
        stop += is_noun
    return Mention(at, stop, Kind.THIS)


def _past_edition(tokens: Tokens, at: int, starts: dict[int, Mention]) -> int:
    """Skip what follows a name and belongs to it: "Accord EX-L V6"."""
    while at < len(tokens.words) and at not in starts:
        word, typed = tokens.words[at], tokens.typed[at]
        is_capital = typed[0].isupper() and word not in FUNCTION_WORDS and not tokens.text.isupper()
        if not (tokens.joins(at) or is_code(word) or is_capital):
            break
        at += 1
    return at


def _list_from(tokens: Tokens, names: list[Mention], first: int) -> list[Mention]:
    """The names listed from `names[first]` on: "the Accord, Altima and my old Camry"."""
    side = [names[first]]
    closed = False
    for following in names[first + 1 :]:
        start = _past_edition(tokens, side[-1].stop, {following.start: following})
        between = tokens.words[start : following.start]
        links = _LINKS.intersection(between)
        others = [w for w in between if w not in _LINKS | _LIST_FILLERS and not _is_detail(w)]
        if len(others) > bool(links) or (others and not _is_descriptive(others[0])):
            break
        if not links and between:
            break
        # "than the Camry, the Sonata is" and "A and B, the C was" begin a new clause.
        starts_clause = links != {"/"} and _has_own_verb(tokens, following)
        if starts_clause and (closed or links == {","} or _is_object(tokens, side[0])):
            break
        closed = closed or bool(links & {"and", "or", "&"})
        side.append(following)
    return side


def _is_detail(word: str) -> bool:
    return word == "'s" or word[0].isdigit()


def _is_descriptive(word: str) -> bool:
    """Whether one stray word can sit inside a list: "the Civic hybrid and the Prius"."""
    return is_word(word) and word not in FUNCTION_WORDS and lemma(word).lower() == word


def _has_own_verb(tokens: Tokens, mention: Mention) -> bool:
    return is_verb(tokens.word(_past_edition(tokens, mention.stop, {})))


def _is_object(tokens: Tokens, mention: Mention) -> bool:
    """Whether a name follows a verb or preposition, so that it cannot start a subject."""
    at = mention.start - 1
    while tokens.word(at) in _LIST_FILLERS - {"("} or tokens.word(at)[:1].isdigit():
        at -= 1
    word = tokens.word(at)
    return is_word(word) and word not in _BEFORE_SUBJECT
