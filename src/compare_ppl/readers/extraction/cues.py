"""The constructions with which English compares, found in a list of folded words."""

import re
from dataclasses import dataclass
from enum import StrEnum
from functools import lru_cache

from compare_ppl.language.english import lexicon
from compare_ppl.language.words import SIDE, is_verb, is_word, word_set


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


CLAUSE_BREAKS = lexicon.CONTRASTS | word_set("; . ! ? : because since")
PAUSES = CLAUSE_BREAKS | word_set(", ( ) - – —")

_MULTIPLES = word_set("twice half times")
_OBJECT_VERBS = word_set("""
    beat beats beating bests bested besting crushes crushed destroys destroyed eclipses exceeds
    exceeded surpass surpasses surpassed tops topped trounces trounced trumps trumped smokes smoked
    trails trailed dwarfs
""")
_OUT_VERB = re.compile(
    r"out(?:perform|class|do|did|last|pace|r[au]n|scor|shin|shon|handl|strip)\w*"
)
_PREFER = word_set("prefer prefers preferred prefered")
_BEFORE_OVER = _PREFER | word_set("""
    choose chose chosen choosing pick picked recommend select
    selected bought buy purchased decided opted favor favour glad improvement improvements improved
    improves upgrade downgrade advantage advantages edge disadvantage win wins won winner leap
""")
# A word or two, and the prepositions with which they pass a verdict.
_VERDICT_PHRASES = {
    **dict.fromkeys(("superior", "inferior", "preferable", "loses", "candle"), ("to",)),
    **dict.fromkeys(("improvement", "upgrade", "downgrade", "step up"), ("from", "on", "over")),
    **dict.fromkeys(("step down", "step back", "step backwards"), ("from",)),
    **dict.fromkeys(("ahead", "falls short", "fell short"), ("of",)),
    **dict.fromkeys(("lags", "lagged", "falls", "far", "way"), ("behind", "below", "above")),
    **dict.fromkeys(("shoulders", "cut", "notch", "step", "class"), ("above", "below")),
    **dict.fromkeys(("circles", "rings"), ("around",)),
    "no match": ("for",),
    "has nothing": ("on",),
}
_SPLIT_VERBS = {
    **dict.fromkeys(("blow", "blows", "blew"), word_set("away water doors")),
    **dict.fromkeys(("put", "puts"), word_set("shame")),
    **dict.fromkeys(("leaves", "left"), word_set("dust")),
}
_EQUAL_PHRASES = {
    **dict.fromkeys(("similar", "comparable", "identical", "equal", "equivalent"), ("to", "with")),
    **dict.fromkeys(("par", "tied"), ("with",)),
    "different": ("from", "to"),
}
_COMPARE = word_set("compared compare compares comparison comparing relative")
_SUPERLATIVES = {word[:-2] + "est" for word in lexicon.BASE_FORMS} | {"best", "worst"}
_DEGREES = frozenset((*lexicon.COMPARATIVES, *lexicon.AMOUNTS)) - word_set(
    "extra most least increased reduced"
)
_NO_MERIT = word_set("older newer earlier later other rather different")
_ARTICLES = word_set("the my a an our old")
_CUE_WORDS = word_set("than then that as unlike versus vs over to") | {
    phrase.rpartition(" ")[2]
    for phrase in (*_VERDICT_PHRASES, *_EQUAL_PHRASES, *_SPLIT_VERBS, *_OBJECT_VERBS, *_COMPARE)
}

PIVOT_WORDS = word_set("than compared unlike superior inferior beats outperforms")
"""Words that make a sentence worth reading for the names of unknown rivals."""


def is_negator(word: str) -> bool:
    """Whether `word` negates what follows."""
    return word in lexicon.NEGATORS or word.endswith("n't")


def is_degree(word: str) -> bool:
    """Whether `word` is a comparative that can carry a judgement: "quieter", "more"."""
    return word in _DEGREES and word not in _NO_MERIT


def find_cues(words: list[str]) -> list[Cue]:
    """Every comparing construction in `words`, in order."""
    starts = (at for at, word in enumerate(words) if _may_start_cue(word))
    cues = [cue for at in starts if (cue := _cue_at(words, at))]
    covered = {at for cue in cues for at in range(cue.start, cue.stop)}
    for at, word in enumerate(words):
        if at in covered:
            continue
        is_result = word in ("wins", "loses") and words[at - 1 : at] == [SIDE]
        if is_result or (is_degree(word) and not _is_idiom(words, at)):
            cues.append(Cue(Construction.BARE, at, at + 1))
        elif word in _SUPERLATIVES or (word in ("most", "least") and words[at - 1] == "the"):
            cues.append(Cue(Construction.SUPERLATIVE, at, at + 1))
    return sorted(cues, key=lambda cue: cue.stop)


@lru_cache(maxsize=1 << 16)
def _may_start_cue(word: str) -> bool:
    return word in _CUE_WORDS or _OUT_VERB.fullmatch("out" + word.removeprefix("out")) is not None


def _cue_at(words: list[str], at: int) -> Cue | None:
    word = words[at]
    before = words[at - 1] if at else ""
    after = words[at + 1] if at + 1 < len(words) else ""
    if word == "than":
        return _than(words, at)
    if word in ("then", "that"):
        return _than(words, at) if _is_misspelt_than(words, at) else None
    if word == "as":
        return _as(words, at)
    if word in _COMPARE and after in ("to", "with", "against"):
        denied = word != "compared" and any(map(is_negator, words[max(0, at - 3) : at]))
        denied &= before != "to"  # "does not compare to", but not "was not able to compare to"
        return Cue(Construction.VERDICT if denied else Construction.CONTRAST, at, at + 2)
    if word in ("unlike", "versus", "vs"):
        return Cue(Construction.CONTRAST, at, at + 1 + (after == "."))
    if (word in _OBJECT_VERBS or _OUT_VERB.fullmatch(word)) and before not in ("a", "the"):
        return Cue(Construction.VERDICT, at, at + 1 + (after == "out"))
    if before == "out" and _OUT_VERB.fullmatch(before + word):
        return Cue(Construction.VERDICT, at - 1, at + 1)
    if after in _VERDICT_PHRASES.get(f"{before} {word}", _VERDICT_PHRASES.get(word, ())):
        return None if before == "to" else Cue(Construction.VERDICT, at, at + 2)
    if word in _SPLIT_VERBS and not _SPLIT_VERBS[word].isdisjoint(words[at : at + 14]):
        return Cue(Construction.VERDICT, at, at + 1 + (after == "away"))
    if word == "over" and _last(words, at, _BEFORE_OVER, 8) is not None:
        return None if after[:1].isdigit() else Cue(Construction.VERDICT, at, at + 1)
    if word == "to" and SIDE in words[at + 1 : at + 4] and _last(words, at, _PREFER, 5) is not None:
        return Cue(Construction.VERDICT, at, at + 1) if after in _ARTICLES | {SIDE} else None
    if after in _EQUAL_PHRASES.get(word, ()):
        return Cue(Construction.EQUAL, at, at + 2)
    return None


def _last(words: list[str], at: int, wanted: frozenset[str], reach: int) -> int | None:
    """The nearest of `wanted` among the `reach` words before `at`, within the clause."""
    for position in range(at - 1, max(-1, at - 1 - reach), -1):
        if words[position] in wanted:
            return position
        if words[position] in CLAUSE_BREAKS:
            break
    return None


def _is_misspelt_than(words: list[str], at: int) -> bool:
    """Whether "then" or "that" stands for "than": "less noise then my old X"."""
    degree = _last(words, at, _DEGREES, 7 if words[at] == "then" else 3)
    if degree is None or words[at - 1] in ("and", ",") or "than" in words[degree:at]:
        return False
    if words[at] == "then" and degree == at - 1:
        return True
    rest = [word for word in words[at + 1 : at + 6] if word not in _ARTICLES] + ["", ""]
    return rest[0] == SIDE and (words[at] == "then" or not is_verb(rest[1]))


def _than(words: list[str], at: int) -> Cue | None:
    if not at:
        return None
    degree = _last(words, at, _DEGREES - _NO_MERIT, 12)
    if words[at - 1] in _NO_MERIT and (degree is None or words[at - 1] in ("other", "rather")):
        return Cue(Construction.EQUAL, at - 1, at + 1) if words[at - 1] == "different" else None
    start = at - 1 if degree is None else degree
    levels = words[max(0, start - 1) : start] in (["no"], ["any"])  # "no better than"
    levels |= words[max(0, start - 3) : start] in (["no", "more", "or"], ["no", "better", "or"])
    return Cue(Construction.EQUAL if levels else Construction.THAN, start, at + 1)


def _as(words: list[str], at: int) -> Cue | None:
    """The cue that the "as" at `at` closes."""
    if (same := _last(words, at, frozenset({"same"}), 4)) is not None:
        return Cue(Construction.EQUAL, same, at + 1)
    opener = _last(words, at, frozenset({"as"}), 6)
    if opener is None and at > 2 and words[at - 2] == "so" and is_negator(words[at - 3]):
        opener = at - 2
    if opener is None or words[opener + 1] in ("as", "far", "soon", "a", "i", "the", SIDE):
        return None
    lead_in: list[str] = []
    for word in reversed(words[max(0, opener - 7) : opener]):
        if word in PAUSES or word == "just" or (word == "and" and len(lead_in) < 3):
            break
        lead_in.append(word)
    if any(map(is_negator, lead_in)) or not _MULTIPLES.isdisjoint(lead_in[:2]):
        return Cue(Construction.NOT_AS, opener, at + 1)
    means_and = words[opener + 1] == "well" and not (opener and is_verb(words[opener - 1]))
    return None if means_and else Cue(Construction.EQUAL, opener, at + 1)


def _is_idiom(words: list[str], at: int) -> bool:
    """Whether a comparative compares no products: "couldn't be happier", "one more thing"."""
    before = words[max(0, at - 4) : at]
    after = words[at + 1] if at + 1 < len(words) else ""
    if before[-1:] in (["no"], ["any"], ["one"], ["once"], ["few"], ["some"], ["to"]):
        return True
    if before[-2:] == ["like", "a"] or after == "version":
        return True
    if words[at] in ("more", "less") and (after in ("like", "or") or "or" in before[-1:]):
        return True
    if words[at] == "more" and before[-1:] == ["and"] and not is_word(after):
        return True
    return "couldn't" in before or ("could" in before and "not" in before)
