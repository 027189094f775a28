"""How much each English word praises or blames where it stands, before any corpus is seen."""

import re
import tomllib
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from importlib import resources
from typing import NamedTuple

import numpy as np

from compare_ppl.files.records import Record
from compare_ppl.language.languages import ENGLISH, is_known, lemmatiser
from compare_ppl.language.negators import negators
from compare_ppl.language.phrases import find_phrases
from compare_ppl.language.text import Text
from compare_ppl.language.tokeniser import is_emoji
from compare_ppl.language.vocabulary import Vocabulary
from compare_ppl.language.words import FUNCTION_WORDS, word_set

_VADER_WEIGHT = 0.5  # its words were rated out of context, and mislead in reviews more than ours
_FAR = 1000
_REPEATED, _STRETCHED = re.compile(r"(.)\1+"), re.compile(r"(.)\1\1")

_SHORT_NEGATORS = word_set("less least zero lack lacks lacked lacking")
_RELIEF = word_set("""help helps helped helping reduce reduces reduced relieve relieves relieved
    relief eliminate eliminates eliminated cure cures cured prevent prevents ease eases eased rid
    overcome cope manage calms cleared solved fixed""")
_DEMANDS = word_set("wish wished should needs")
_WISHES = _DEMANDS | word_set("hope hoped hoping expect expected expecting supposed if unless")
_PLEAS = word_set("please pls plz kindly")
_ORDERS = word_set("add fix improve allow")
_SOMETHING = word_set("a an the some more better your")
_TO_READERS = word_set("go buy get try believe trust note read keep be enjoy see do say imagine")
_REMEDIES = word_set("improve improvement fix")
_PAUSES = word_set(", ; : . ... ! ? ( ) —")
_JOINS = _PAUSES | word_set("and but so because though however yet while which since just")
_STRONGER = word_set("""very really so extremely super incredibly absolutely totally highly truly
    most completely utterly exceptionally especially seriously such""")
_COMPARATIVES = word_set("""better more nicer happier easier faster quieter cleaner friendlier
    bigger larger smoother improved longer louder stronger cheaper""")


@dataclass(frozen=True)
class Rules(Record):
    """What the rules make of a word, on the lexicon's scale, and how many tokens they reach."""

    kind = "lexicon rules"

    negation_reach: int = 4
    wish_reach: int = 8
    stronger: float = 1.3  # the factor after "very"
    amount: float = 1.4  # "long life", "long wait", "no ads"
    excess: float = -1.6  # "too short"
    relief: float = 0.5  # "it eases my pain"
    denied_praise: float = -1.8  # the harshest that "not superb" is
    denied_blame: float = 1.0  # the kindest that "not terrible" is
    supposed: float = 0.6  # the factor on blame after "if"; praise counts nothing there
    wanting: float = -1.3  # "could be better", "please add"
    unbeaten: float = 3.0  # "couldn't be better"
    missing: float = -0.9  # "it does not charge"
    demand: float = -0.7  # "should"


class Valence(NamedTuple):
    """For each token: praise above 0 and blame below, from about -4 to 4; and what surrounds it."""

    value: np.ndarray
    negated: np.ndarray
    unreal: np.ndarray  # wished for or supposed


@cache
def _tables() -> dict[str, dict[str, float]]:
    source = resources.files(__package__).joinpath("valence.toml").read_text("utf-8")
    return {
        name: {word: float(value) for value, words in table.items() for word in words.split()}
        for name, table in tomllib.loads(source).items()
    }


@cache
def _vader() -> dict[str, float]:
    source = resources.files("vaderSentiment").joinpath("vader_lexicon.txt").read_text("utf-8")
    rows = (line.split("\t") for line in source.splitlines())
    return {
        word: _VADER_WEIGHT * float(mean)
        for word, mean, *_ in rows
        if word.isalpha() and len(word) > 2
    }


@cache
def _phrases() -> tuple[list[tuple[str, ...]], np.ndarray]:
    entries = {phrase: value for phrase, value in _tables()["words"].items() if "_" in phrase}
    vocabulary = Vocabulary()
    cut = vocabulary.cut(" | ".join(entries).replace("_", " "))
    spelled = " ".join(vocabulary.words[number] for number in cut.word).split(" | ")
    return [tuple(phrase.split()) for phrase in spelled], np.array([*entries.values(), 0], "f4")


def word_valence(word: str) -> float:
    """What a word says by itself."""
    ours, lemma = _tables()["words"], lemmatiser(ENGLISH)(word)
    for form in (word, lemma):
        if form in ours:
            return ours[form]
    if word in _vader():
        return _vader()[word]
    if word.startswith("un") and (opposite := ours.get(word[2:], 0)) > 1:
        return -min(opposite, 2)
    meant = (len(word) > 6 or _STRETCHED.search(word)) and _by_skeleton().get(_skeleton(word))
    if meant and not is_known(word, ENGLISH):
        return meant
    return ours.get(word.removesuffix("ly"), 0.0)


def _skeleton(word: str) -> str:
    """What "dissapointed" shares with "disappointed", and "goooood" with "good"."""
    return _REPEATED.sub(r"\1", word)


@cache
def _by_skeleton() -> dict[str, float]:
    return {_skeleton(word): value for word, value in _tables()["words"].items() if value}


def word_amount(word: str) -> float:
    """1 for a word that says there is much of something, -1 for little, and 0 for any other."""
    return _tables()["amounts"].get(word, 0.0)


def word_measure(word: str) -> float:
    """1 for something that one wants more of, -1 for less, and 0 for any other word."""
    measures = _tables()["measures"]
    return measures.get(word, measures.get(lemmatiser(ENGLISH)(word), 0.0))


def _of_tokens(text: Text, describe: Callable[[str], float]) -> np.ndarray:
    return text.vocabulary.table(describe).astype(np.float32).take(text.word)


def _since(marked: np.ndarray, barrier: np.ndarray) -> np.ndarray:
    """How far back the last marked token is; `_FAR` if a barrier has come since."""
    events = np.flatnonzero(marked | barrier).astype(np.int32)
    origins = np.where(marked[events], events, events - _FAR)
    return np.arange(len(marked), dtype=np.int32) - np.repeat(
        origins, np.diff(events, append=len(marked))
    )


def _amounts(text: Text, amount: np.ndarray, plain: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Where amounts judge the measure beside them, as in "long wait", and which way."""
    at, clause = np.flatnonzero(amount), text.clauses.of_token
    measure, wanted = _of_tokens(text, word_measure), np.zeros(len(at), np.float32)
    for step in (1, 2, -1, -2, -3):
        beside = np.clip(at + step, 0, len(clause) - 1)
        reached = (clause[beside] == clause[at]) & (beside == at + step)
        if abs(step) > 1:  # only across words such as "of" and "is very"
            reached &= plain.take(at + np.sign(step), mode="clip")
        wanted = np.where((wanted == 0) & reached, measure[beside], wanted)
    return at[wanted != 0], (amount[at] * wanted)[wanted != 0]


def _requests(text: Text, opens: np.ndarray) -> np.ndarray:
    """The words that ask the maker for something."""
    at = np.flatnonzero(text.is_in(_PLEAS | _ORDERS | word_set("need you love like")))
    earlier, before, here, following, later = (text.at(at, step) for step in range(-2, 3))
    is_told = here.is_in(word_set("kindly")) & (following.word != following.lemma)
    pleads = here.is_in(_PLEAS) & ~following.is_in(_TO_READERS) & ~is_told  # "please add"
    wanted = _COMPARATIVES | _REMEDIES
    needs = here.is_in(word_set("need")) & (following.is_in(wanted) | later.is_in(wanted))
    asks = (pleads | needs) & (opens[at] | ~before.is_in(word_set("to n't not no you if")))

    starts = np.isin(at, text.sentences.bounds)
    asks |= here.is_in(_ORDERS) & starts & following.is_in(_SOMETHING)  # "Add a timer"
    is_question = before.is_in(word_set("can could")) & opens[at - 1]
    asks |= here.is_in(word_set("you")) & is_question & ~following.is_in(_TO_READERS)
    would = before.is_in(word_set("would 'd")) & (opens[at - 1] | earlier.is_in(word_set("i we")))
    to_have = following.is_in(word_set("to")) & later.is_in(word_set("see have"))
    asks |= here.is_in(word_set("love like")) & would & (following.is_in(_SOMETHING) | to_have)
    request = np.zeros(len(opens), bool)
    request[at] = asks
    return request


def valence(text: Text, fixed: np.ndarray, rules: Rules | None = None) -> Valence:
    """Read English `text`. `fixed` has a value for each token whose meaning is known, else NaN."""
    rules = rules or Rules()
    clause, opens = text.clauses.of_token, np.zeros(len(text.word), bool)
    opens[text.clauses.bounds[:-1]] = True

    def after(marked: np.ndarray) -> np.ndarray:
        return np.roll(marked, 1) & ~opens

    phrases, phrase_values = _phrases()
    phrase = find_phrases(text, phrases)
    free = phrase < 0
    value = np.where(free, _of_tokens(text, word_valence), 0).astype(np.float32)
    within = np.flatnonzero(~free)
    is_apart = (np.diff(within, prepend=-9) > 2) | (np.diff(clause[within], prepend=-1) > 0)
    first = within[is_apart | (np.diff(phrase[within], prepend=-1) != 0)]
    value[first] = phrase_values[phrase[first]]

    amount, plain = _of_tokens(text, word_amount) * free, text.is_in(FUNCTION_WORDS)
    places, sides = _amounts(text, amount, plain)
    value[places] = rules.amount * sides
    excess = after(text.is_in(word_set("too overly"))) & text.is_word & ~plain & (value < 1.8)
    value[excess] = np.minimum(value[excess], rules.excess)
    value = np.where(np.isnan(fixed), value, fixed)
    lacking = after(text.is_in(word_set("no without zero")) & free)
    lacking |= after(lacking & (amount > 0))
    spared = lacking & free & (value == 0) & (_of_tokens(text, word_measure) < 0)
    value[spared] = -rules.amount  # so that "no ads" and "no extra cost" praise
    value[after(text.is_in(_STRONGER))] *= rules.stronger

    negator = text.is_in(negators(ENGLISH)) & free
    for first_word, second in (("anything", "but"), ("far", "from")):
        negator |= after(text.is_in(word_set(first_word))) & text.is_in(word_set(second))
    barrier = opens | text.is_in(_JOINS) & ~after(negator)
    negated = (_since(negator, barrier) <= rules.negation_reach) & ~negator
    negated |= after(text.is_in(_SHORT_NEGATORS) & free)
    negated &= ~text.vocabulary.table(is_emoji).take(text.word)
    request = _requests(text, opens)
    wishes = text.is_in(_WISHES) & free | request
    unreal = _since(wishes, opens | text.is_in(_PAUSES)) <= rules.wish_reach
    used_to = after(text.is_in(word_set("used"))) & text.is_in(word_set("to"))
    unreal |= _since(used_to, barrier) <= 3
    comparative = text.is_in(_COMPARATIVES)
    could = _since(text.is_in(word_set("could ca cannot never")), barrier) <= 5
    unbeaten = negated & could & (comparative | after(comparative)) & (value > 0)
    wanting = (comparative | text.is_in(_REMEDIES)) & ~negated & (unreal | could) | request
    denies = np.bincount(clause[negated & (np.abs(value) > 0.9)], minlength=len(text.clauses)) > 0

    relieved = _since(text.is_in(_RELIEF) & ~negated, opens) <= rules.wish_reach
    value[relieved & ~negated & (value < 0) & (value > -2)] = rules.relief
    denied = value[negated]
    value[negated] = np.where(
        denied > 0.55,
        np.clip(-denied, rules.denied_praise, -1),
        np.clip(-denied / 2, 0, rules.denied_blame),
    )
    value[unreal & ~negated] = rules.supposed * np.minimum(value[unreal & ~negated], 0)
    value[wanting], value[unbeaten] = rules.wanting, rules.unbeaten
    bare = negator & ~denies[clause] & ~text.is_in(word_set("without nothing none"))
    value[bare] = rules.missing
    value[text.is_in(_DEMANDS) & free] = rules.demand
    return Valence(value, negated, unreal)
