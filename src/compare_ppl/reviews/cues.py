"""The constructions with which English compares, found in a list of folded words."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from enum import StrEnum

from compare_ppl.reviews.words import AUXILIARIES, PERSONS, is_word, lemma, word_set
from compare_ppl.text import lexicon


class Construction(StrEnum):
    """The kinds of cue."""

    THAN = "than"  # quieter than X
    NOT_AS = "not as"  # not as quiet as X; twice as fast as X
    VERDICT = "verdict"  # beats X; an improvement over X; chose it over X
    CONTRAST = "contrast"  # noisy compared to X; unlike X
    EQUAL = "equal"  # as quiet as X; similar to X
    BARE = "bare"  # X is quieter
    SUPERLATIVE = "superlative"  # X was the quietest


@dataclass(frozen=True, slots=True)
class Cue:
    """A construction. Its subject is before `start`; what it compares with begins at `stop`."""

    kind: Construction
    start: int
    stop: int


CLAUSE_BREAKS = lexicon.CONTRASTS | word_set("; . ! ? : because since so")
PAUSES = CLAUSE_BREAKS | word_set(", ( ) - – —")

_MULTIPLES = word_set("twice half times")
_OBJECT_VERBS = word_set("""
    beat beats beating bests bested crushes crushed destroys destroyed eclipses exceeds exceeded
    surpass surpasses surpassed tops topped trounces trounced trumps trumped smokes smoked trails
    trailed dwarfs
""")
_OUT_VERB = re.compile(
    r"out(?:perform|class|do|did|last|pace|r[au]n|scor|s[eh][lio]|sold|handl|match|strip|gun)\w*"
)
_CHOICES = word_set("""
    choose chose chosen choosing pick picked prefer prefers preferred prefered recommend take took
    select selected bought buy purchased went go decided opted favor favour
""")
_GAINS = word_set("""
    improvement improvements improved improves upgrade downgrade advantage advantages edge
    disadvantage win wins won winner leap
""")
# A word, and the prepositions with which it passes a verdict.
_VERDICT_PHRASES = {
    **dict.fromkeys(("superior", "inferior", "preferable", "loses", "lost"), ("to",)),
    **dict.fromkeys(("improvement", "upgrade", "downgrade"), ("from", "on", "over")),
    **dict.fromkeys(("ahead", "short"), ("of",)),
    **dict.fromkeys(("lags", "lagged", "falls", "far", "way"), ("behind", "below", "above")),
    **dict.fromkeys(("shoulders", "cut", "notch", "step", "class"), ("above", "below")),
    **dict.fromkeys(("circles", "rings"), ("around",)),
    "step up": ("from", "over"),
    "step down": ("from",),
    "step back": ("from",),
    "step backwards": ("from",),
    "no match": ("for",),
    "nothing": ("on",),
    "candle": ("to",),
}
_SPLIT_VERBS = {
    **dict.fromkeys(("blow", "blows", "blew"), ("away", "out")),
    **dict.fromkeys(("put", "puts"), ("shame",)),
    **dict.fromkeys(("leaves", "left"), ("dust",)),
}
_EQUAL_PHRASES = {
    **dict.fromkeys(("similar", "comparable", "identical", "equal", "equivalent"), ("to", "with")),
    **dict.fromkeys(("par", "tied"), ("with",)),
    "different": ("from", "than", "to"),
}
_SUPERLATIVES = {word[:-2] + "est" for word in lexicon.BASE_FORMS} | {"best", "worst"}
_NOT_COMPARING = word_set("older newer longer farther further increased reduced extra most least")
_DEGREES = frozenset((*lexicon.COMPARATIVES, *lexicon.AMOUNTS)) - {"extra", "most", "least"}

PIVOT_WORDS = (
    word_set("than compared comparison unlike versus vs superior inferior") | _OBJECT_VERBS
)
"""Words that make a sentence worth reading for the names of unknown rivals."""


def is_negator(word: str) -> bool:
    """Whether `word` negates what follows."""
    return word in lexicon.NEGATORS or word.endswith("n't")


def is_degree(word: str) -> bool:
    """Whether `word` is a comparative: "quieter", "more", or any adjective's -er form."""
    return word in _DEGREES


def find_cues(words: list[str]) -> list[Cue]:
    """Every comparing construction in `words`, in order."""
    cues = [cue for at in range(len(words)) for cue in _cues_at(words, at)]
    covered = {at for cue in cues for at in range(cue.start, cue.stop)}
    for at, word in enumerate(words):
        if at in covered:
            continue
        if is_degree(word) and word not in _NOT_COMPARING and not _is_idiom(words, at):
            cues.append(Cue(Construction.BARE, at, at + 1))
        elif word in _SUPERLATIVES or (word in ("most", "least") and words[at - 1] == "the"):
            cues.append(Cue(Construction.SUPERLATIVE, at, at + 1))
    return sorted(cues, key=lambda cue: cue.stop)


def _cues_at(words: list[str], at: int) -> Iterator[Cue]:
    word = words[at]
    before = words[at - 1] if at else ""
    after = words[at + 1] if at + 1 < len(words) else ""
    if word in ("than", "then"):
        yield from _than(words, at)
    elif word == "as":
        yield from _as(words, at)
    elif word in ("compared", "compare", "compares", "comparison", "comparing", "relative"):
        if after in ("to", "with", "against"):
            denied = word != "compared" and any(map(is_negator, words[max(0, at - 3) : at]))
            yield Cue(Construction.VERDICT if denied else Construction.CONTRAST, at, at + 2)
    elif word in ("unlike", "versus", "vs"):
        yield Cue(Construction.CONTRAST, at, at + 1 + (after == "."))
    elif (word in _OBJECT_VERBS or _OUT_VERB.fullmatch(word)) and before not in ("a", "the"):
        yield Cue(Construction.VERDICT, at, at + 1 + (after == "out"))
    elif before == "out" and _OUT_VERB.fullmatch(before + word):
        yield Cue(Construction.VERDICT, at - 1, at + 1)
    elif after in _VERDICT_PHRASES.get(word, _VERDICT_PHRASES.get(f"{before} {word}", ())):
        yield Cue(Construction.VERDICT, at, at + 2)
    elif word in _SPLIT_VERBS and not set(_SPLIT_VERBS[word]).isdisjoint(words[at : at + 8]):
        yield Cue(Construction.VERDICT, at, at + 1 + (after == "away"))
    elif word == "over" and _last(words, at, _CHOICES | _GAINS, 7) is not None:
        yield Cue(Construction.VERDICT, at, at + 1)
    elif after in _EQUAL_PHRASES.get(word, ()):
        yield Cue(Construction.EQUAL, at, at + 2)


def _last(words: list[str], at: int, wanted: frozenset[str], reach: int) -> int | None:
    """The nearest of `wanted` among the `reach` words before `at`, within the clause."""
    for position in range(at - 1, max(-1, at - 1 - reach), -1):
        if words[position] in wanted:
            return position
        if words[position] in CLAUSE_BREAKS:
            break
    return None


def _than(words: list[str], at: int) -> Iterator[Cue]:
    before = words[at - 1] if at else ""
    degree = _last(words, at, _DEGREES, 12 if words[at] == "than" else 2)
    if words[at] == "then" and (degree is None or before in ("and", ",")):
        return
    if before in ("other", "rather", "different", "older", "newer") and (degree or 0) >= at - 1:
        return
    if degree is None and (before in ("other", "rather", "different") or not before):
        return
    start = at - 1 if degree is None else degree
    if start and words[start - 1] in ("no", "any") and words[start] not in ("more", "less"):
        yield Cue(Construction.EQUAL, start, at + 1)  # "no better than"
    else:
        yield Cue(Construction.THAN, start, at + 1)


def _as(words: list[str], at: int) -> Iterator[Cue]:
    """The cue that the "as" at `at` closes."""
    if (same := _last(words, at, frozenset({"same"}), 4)) is not None:
        yield Cue(Construction.EQUAL, same, at + 1)
        return
    opener = _last(words, at, frozenset({"as"}), 6)
    if opener is None and at > 2 and words[at - 2] == "so" and is_negator(words[at - 3]):
        opener = at - 2
    if opener is None or opener == at - 1 or words[opener + 1] in ("far", "soon", "a", "i", "the"):
        return
    lead_in = []
    for word in reversed(words[max(0, opener - 6) : opener]):
        if word in PAUSES:
            break
        lead_in.append(word)
    unequal = any(map(is_negator, lead_in)) or not _MULTIPLES.isdisjoint(lead_in[:2])
    if (
        unequal
        or words[opener + 1 : at] != ["well"]
        or (opener and lemma(words[opener - 1]) != words[opener - 1])
    ):
        yield Cue(Construction.NOT_AS if unequal else Construction.EQUAL, opener, at + 1)


def _is_idiom(words: list[str], at: int) -> bool:
    """Whether a comparative compares no products: "couldn't be happier", "one more thing"."""
    before = words[max(0, at - 4) : at]
    if (
        before[-1:] in (["no"], ["any"], ["one"], ["once"], ["few"], ["some"], ["and"])
        and words[at] == "more"
    ):
        return not (before[-1] == "and" and at + 1 < len(words) and is_word(words[at + 1]))
    return "couldn't" in before or ("could" in before and "not" in before)


_WISHES = word_set("""
    wish wished wishing hope hoped hoping hopefully expect expected expecting want wanted wanting
    need needed needs wonder wondering whether if should supposed looking maybe
""")
_HEDGES = word_set("say think guess rate choose pick take prefer recommend rather have")
_ASKS = word_set("which why how what who anyone")


def is_wish(words: list[str], cue: Cue) -> bool:
    """Whether the cue stands in a wish, an expectation or a condition, and so states no fact."""
    for at in range(cue.start - 1, max(-1, cue.start - 13), -1):
        word = words[at]
        after = words[at + 1]
        if word in PAUSES:
            break
        if word == "if" and (after == "not" or after == "you"):
            continue
        if word == "looking" and after != "for":
            continue
        if word in _WISHES or (
            word in ("would", "'d", "could", "might") and after in ("be", "like")
        ):
            return True
        if word in ("would", "'d") and "thought" in words[:at] and after not in _HEDGES:
            return True
    return False


def is_question(words: list[str]) -> bool:
    """Whether a sentence asks, with or without its question mark."""
    tail = [word for word in words[-3:] if not is_word(word)]
    if "?" in tail and not is_word(words[-1]) and words[-1] != "@":
        return True
    inverted = words[0] in AUXILIARIES - {"have", "had", "has", "am", "'s"} and len(words) > 2
    subject_next = inverted and (
        words[1] in PERSONS | {"@", "anyone"} or words[1:3] == ["the", "@"]
    )
    return subject_next or (
        words[0] in _ASKS and words[1:2] in (["is"], ["one"], ["know"]) and words[-1] != "."
    )
