"""A file's aspects: the concepts that it judges, merged where they are about one thing."""

from collections import defaultdict
from collections.abc import Collection

import numpy as np

from compare_ppl.language.english.themes import VAGUE_NOUNS, Theme, themes
from compare_ppl.language.languages import ENGLISH
from compare_ppl.language.vectors import unit
from compare_ppl.readers.points.clauses import COMPLAINT, PRAISE, STRONG_TONE, Clauses
from compare_ppl.readers.points.settings import PointSettings
from compare_ppl.readers.points.terms import Terms
from compare_ppl.readers.points.uses import nearest

# The thesaurus has these under themes of their own, for clothes, courses, jobs and medicines.
_THEME_OF = {"fit": "comfort", "pay": "payment", "work": "reliability"}
_THEME_OF |= dict.fromkeys(("easy", "hard", "difficult"), "ease")
_MOST_TERMS = 250
_FEW_USES = 20
_SEEDS, _SEED_SHARE = 6, 0.08  # the most of an aspect, and their least share of the first's weight
_MOSTLY = 0.45  # of a group's weight, which gives it to a theme
_FEW_CLAUSES = 200  # with more, a theme whose names are not used is not discussed
_FAMILIAR = 0.08  # the power of the uses of a theme's names, which settles what a word speaks of
_UNJUDGED = 3  # what all other clauses count for together, which matters in a handful of reviews
_UNLISTED = 2  # how many times as large an aspect must be if its seeds do not name a theme
_OTHER_WORD = 0.45  # what a word counts for beside a noun
_BY_A_HINT = 0.7  # and one that speaks of a theme, beside one that names it


def discover_aspects(
    clauses: Clauses,
    terms: Terms,
    term: np.ndarray,
    vectors: np.ndarray,
    settings: PointSettings,
    wanted: int | None,
    taken: Collection[str],
) -> dict[str, list[str]]:
    """Aspects by name, the most discussed first, each with its seed words.

    In English they are the same whether or not the file's stars are read.

    Args:
        term: That of each token of the `clauses`.
        wanted: How many to find, if the corpus has that many; None for as many as stand out.
        taken: The words of aspects that are named already.
    """
    weights, names = _weights(clauses, terms, term, settings.reach), terms.names
    uses = dict(zip(names, np.bincount(term + 1, minlength=len(terms) + 1)[1:], strict=True))
    listed = themes() if clauses.text.language == ENGLISH else []
    named = {
        theme: sum(uses.get(name, uses.get(name.removesuffix("s"), 0)) for name in theme.names)
        for theme in listed
    }
    known = {
        t: (n + 1) ** _FAMILIAR
        for t, n in named.items()
        if n > 1 or len(clauses.tone) <= _FEW_CLAUSES
    }
    topics: dict[Theme | int, list[int]] = defaultdict(list)
    for group in _groups(weights, vectors, settings):
        is_thing = terms.is_noun[group[0]] and terms.weight[group[0]] > settings.least_weight
        own = {names[n]: weights[n] for n in group}
        if (first := names[group[0]]) in _THEME_OF and (first == "fit" or not is_thing):
            own = {_THEME_OF[first]: 1}
        theme = _theme_of(own, known)
        if theme or (is_thing and first not in VAGUE_NOUNS):
            topics[theme or group[0]] += group

    sizes = {topic: weights[own].sum() for topic, own in topics.items()}
    least = 0 if wanted else settings.aspect_share * sum(sizes.values())
    found: dict[str, list[str]] = {}
    for topic in sorted(sizes, key=sizes.__getitem__, reverse=True):
        group = sorted(topics[topic], key=weights.__getitem__, reverse=True)
        seeds = [names[n] for n in group if weights[n] > _SEED_SHARE * weights[group[0]]]
        name, is_named = seeds[0], False
        if isinstance(topic, Theme):
            name = _name(topic, [names[n] for n in group])
            # A noun speaks for itself: an earphone's "range" is no selection, whatever follows it.
            telling = seeds[: 1 if terms.is_noun[group[0]] else _SEEDS]
            is_named = any(_names(seed, topic) for seed in telling)
        is_repeated = sum(uses[names[n]] for n in group) > 1
        is_large = sizes[topic] > least * (1 if is_named else _UNLISTED)
        if is_repeated and is_large and not {name, seeds[0]} & {*taken}:
            found.setdefault(name, seeds[:_SEEDS])
    return dict(list(found.items())[: wanted or settings.most_aspects])


def _weights(clauses: Clauses, terms: Terms, term: np.ndarray, reach: int) -> np.ndarray:
    """How often each noun is the nearest to a word that judges, or another term is beside one."""
    spans, weights = clauses.text.clauses, np.zeros(len(terms))
    is_noun = np.append(terms.is_noun, False)[term]
    for side in (COMPLAINT, PRAISE):
        judges = side * clauses.word_tone > STRONG_TONE
        is_judged = (spans.total(judges) > 0)[spans.of_token]
        if clauses.text.language == ENGLISH:  # elsewhere the verdict may stand far from its noun
            is_judged = is_judged & ~is_noun | judges
            is_judged[nearest(is_noun, np.flatnonzero(judges), spans.of_token, reach)] = True
        weight = np.where(is_judged, 1, _UNJUDGED / (len(spans) + 1))
        count = np.bincount(term + 1, weight, len(terms) + 1)[1:]
        weights += count / (count.sum() + _FEW_USES)  # so that few complaints count beside praise
    return weights * np.where(terms.is_noun, 1, _OTHER_WORD)


def _groups(weights: np.ndarray, vectors: np.ndarray, settings: PointSettings) -> list[list[int]]:
    """The weightiest terms in turn join the group that they are most like, or else start one."""
    order = np.argsort(-weights, kind="stable")[: min(_MOST_TERMS, np.count_nonzero(weights))]
    sums, groups = np.zeros((len(order), vectors.shape[1])), defaultdict(list)
    for number, term in enumerate(order):
        group = np.append(unit(sums[:number]) @ vectors[term], settings.aspect_likeness).argmax()
        sums[group] += weights[term] * vectors[term]
        groups[group].append(term)
    return list(groups.values())


def _name(theme: Theme, terms: list[str]) -> str:
    """The first of the `terms` if it names the `theme`, as "gas mileage" does; else the usual."""
    if _names(terms[0], theme) and (" " in terms[0] or theme.names[0] not in terms[1:]):
        return f"{terms[0]}s" if f"{terms[0]}s" in theme.names else terms[0]
    return max((name for name in theme.names if name.split()[0] == theme.names[0]), key=len)


def _names(term: str, theme: Theme) -> bool:
    return any(name in theme.names for name in (term, f"{term}s", *term.split()))


def _theme_of(weights: dict[str, float], known: dict[Theme, float]) -> Theme | None:
    """The theme of the thesaurus that has most of these terms' `weights`, if one has."""

    def share(theme: Theme) -> float:
        named = sum(weights[term] for term in weights if _names(term, theme))
        hinted = sum(weights[term] for term in weights if term in theme.words)
        return (named + _BY_A_HINT * hinted) / sum(weights.values())

    best = max(known, key=lambda theme: share(theme) * known[theme], default=None)
    return best if best and share(best) > _MOSTLY else None
