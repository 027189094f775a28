"""From an aspect's name and seed words to all the words that speak of it."""

import re
from collections.abc import Mapping, Sequence
from itertools import takewhile

import numpy as np
from scipy.special import expit

from compare_ppl.language.english.themes import VAGUE_NOUNS, Theme, themes
from compare_ppl.language.languages import ENGLISH, lemmatiser, stop_words
from compare_ppl.language.phrases import spell
from compare_ppl.language.tokeniser import is_word
from compare_ppl.language.words import FUNCTION_WORDS
from compare_ppl.readers.aspects.terms import Terms, unit

# The chance that a clause with a word is about the aspect, by where the word comes from.
SEED, _RELATIVE, _THEME, _NEIGHBOUR = 0.97, 0.9, 0.85, 0.8
# The cosine at which a neighbour is as likely to belong as not. A theme leaves few to find.
_NEAR, _NEAR_WITH_THEME = 0.4, 0.5
_USES_TO_DOUBT = 30
_STRAY_GAP = 0.25
_STRAY = 0.1  # the cosine below which a theme's word must mean something else in this corpus
_FAINTEST = 0.1
_ADVERB_ENDINGS = ("ly", "mente", "aiment", "mement", "llement", "alement")  # "extremely" fits all


def _entry(phrase: str, language: str) -> list[str]:
    spaced = re.sub(r"(?<=[a-z]{2})(?=[A-Z][a-z]{2})", " ", phrase)  # "SeatComfort"
    return [word for word in spell(spaced, language) if is_word(word) or word in "$£€"]


def _telling_words(words: list[str], language: str) -> list[str]:
    """The words of a name that carry its meaning."""
    if language == ENGLISH:
        telling = [word for word in words if word not in FUNCTION_WORDS]
        return [word for word in telling if word not in VAGUE_NOUNS] or telling or words
    return [word for word in words if len(word) > 4 or word not in stop_words(language)] or words


def _themes_named(word: str) -> list[Theme]:
    """The themes that have `word` for a name; failing that another form of it, or a relative."""
    for forms in ({word}, {lemmatiser(ENGLISH)(word), word + "s"}):
        if found := [theme for theme in themes() if forms.intersection(theme.names)]:
            return found
    return [theme for theme in themes() if any(_related(word, name) for name in theme.names)][:1]


def starting_words(name: str, seeds: Sequence[str], language: str) -> dict[str, float]:
    """What is known of an aspect before reading: its own words, and its themes' in English."""
    lemma, words = lemmatiser(language), _entry(name, language)
    whole, parts = " ".join(words), _telling_words(words, language)
    known: dict[str, float] = {}
    if language == ENGLISH:
        if len(words) > 1 and any(whole in theme.names for theme in themes()):
            parts = []  # "cabin staff" is not about cabins
        for theme in (theme for part in (whole, *parts) for theme in _themes_named(part)):
            known |= dict.fromkeys(theme.names + theme.words, _THEME)
    for own in (whole, *parts, *(" ".join(_entry(seed, language)) for seed in seeds)):
        known[own] = SEED
        known.setdefault(lemma(own), SEED)
        if own.endswith("s"):  # "rooms" is "room", though "handling" may not be "handle"
            known[lemma(own)] = SEED
    known.pop("", None)
    return known


def _related(first: str, second: str) -> bool:
    """Whether two words look like forms of one stem, as "effective" and "effectiveness" do."""
    shared = len(list(takewhile(bool, map(str.__eq__, first, second))))
    shorter, longer = sorted(map(len, (first, second)))
    return shared >= max(5, shorter - 2) and longer - shared <= 6 and " " not in first + second


def _with_relatives(terms: Terms, known: Mapping[str, float], language: str) -> np.ndarray:
    chance = np.array([known.get(word, 0.0) for word in terms.words])
    seeds = [word for word, share in known.items() if share == SEED]
    stems = {seed[:5] for seed in seeds}
    for place, word in enumerate(terms.words):
        bare = re.sub("^(un|in|dis)", "", word) if language == ENGLISH else word
        for form in {word, bare}:
            if form[:5] in stems and any(_related(form, seed) for seed in seeds):
                chance[place] = max(chance[place], _RELATIVE)
    return chance


def _belonging(terms: Terms, own: np.ndarray, weight: np.ndarray, centre: np.ndarray) -> np.ndarray:
    """From 0 to 1, whether the corpus uses each of an aspect's `own` terms like the others.

    It takes a common term to show a second sense, and others that clearly hang together.
    """
    vectors, counts = terms.vectors[own], terms.counts[own]
    cosine = (unit(vectors) * unit(centre - weight[:, None] * vectors)).sum(axis=1)
    usual = cosine @ weight / (weight.sum() + 1e-9)
    doubt = expit(20 * (min(_STRAY, usual - _STRAY_GAP) - cosine)) * vectors.any(axis=1)
    return 1 - doubt * counts / (counts + _USES_TO_DOUBT)


def widen(terms: Terms, starts: Sequence[Mapping[str, float]], judging: np.ndarray) -> np.ndarray:
    """``[term, aspect]``: the chance that a clause with the term is about the aspect.

    `judging` marks terms that are plain praise or blame, which belong to no aspect unless listed.
    """
    language = terms.text.language
    chance = np.array([_with_relatives(terms, known, language) for known in starts]).T
    chance = chance.reshape(len(terms.words), len(starts))
    is_listed = np.array([[word in known for known in starts] for word in terms.words], bool)
    is_both = is_listed.reshape(chance.shape) & (chance == _RELATIVE)
    strongest = chance.max(axis=1, keepdims=True, initial=0)
    chance[chance < strongest] = 0  # one aspect's seed is no other's theme word
    claims = np.count_nonzero(chance, axis=1)[:, None]
    chance /= np.where(strongest < SEED, np.sqrt(np.maximum(claims, 1)), 1)

    weight = chance * np.where(chance == SEED, 3, 1) * terms.counts[:, None] ** 0.3
    centres = weight.T @ terms.vectors
    for aspect, centre in enumerate(centres):
        own = np.flatnonzero(chance[:, aspect])
        belonging = _belonging(terms, own, weight[own, aspect], centre)
        is_guess = (chance[own, aspect] < SEED) & ~is_both[own, aspect]
        chance[own, aspect] *= np.where(is_guess, belonging, 1)

    near = [_NEAR_WITH_THEME if _THEME in known.values() else _NEAR for known in starts]
    nearness = terms.vectors @ unit(centres).T
    nearest = nearness >= nearness.max(axis=1, keepdims=True, initial=0) - 0.03
    is_adverb = np.array([word.endswith(_ADVERB_ENDINGS) for word in terms.words], bool)
    guess = _NEIGHBOUR * expit(12 * (nearness - near)) * nearest * ~(judging | is_adverb)[:, None]
    return np.where(claims > 0, chance, guess * (guess > _FAINTEST))
