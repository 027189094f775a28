"""Finding the aspects of a corpus: the nouns that its opinions are about, in groups."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from compare_ppl.language.english.themes import VAGUE_NOUNS, Theme, themes
from compare_ppl.language.languages import ENGLISH
from compare_ppl.readers.aspects.nouns import adjective_share, nouns
from compare_ppl.readers.aspects.terms import Terms, presence

_MOST_CANDIDATES = 60
_MOST_ASPECTS = 8
_FEWEST_REVIEWS = 2
_LEAST_SHARE = 0.08  # of the leading aspect's opinions
_ALIKE = 0.5  # the cosine of two nouns for one aspect
_LISTED = 0.015  # the share of a noun's uses in a list with another, which shows them to differ
_OTHER_THING = 0.25  # what that, or another theme, takes off the cosine
_ADJECTIVE = 0.25  # the share of a word's uses that show it to be one
_COMPOUND = 0.3  # the share of a noun's uses beside another, as in "battery life"


@dataclass
class _Group:
    """Terms for one aspect, the leading one first."""

    members: list[int]
    theme: Theme | None
    has_noun: bool = True


def theme_words(language: str) -> set[str]:
    """The words that discovery knows beforehand."""
    known = themes() if language == ENGLISH else []
    return {word for theme in known for word in theme.names + theme.words}


def _places(terms: Terms, words: Iterable[str]) -> list[int]:
    return [terms.position[word] for word in words if word in terms.position]


def _theme_of(terms: Terms) -> dict[int, Theme]:
    """The theme that each term names. Where it names several, the commonest in the corpus."""
    known = themes() if terms.text.language == ENGLISH else []
    known = sorted(known, key=lambda theme: terms.counts[_places(terms, theme.words)].sum())
    names = [(name, theme) for theme in known for name in theme.names[1:]]
    names += [(theme.names[0], theme) for theme in known]
    return {
        place: theme for name, theme in names for place in _places(terms, {name, name.rstrip("s")})
    }


class _Company:
    """Which terms stand next to each other, and which are listed together."""

    def __init__(self, terms: Terms) -> None:
        self.terms = terms
        self.beside = terms.followers(reach=1)
        listed = terms.followers(reach=4, listed=True)
        self.listed = listed + listed.T

    def likeness(self, term: int, theme: Theme | None, group: _Group) -> float:
        """How well `term` fits `group`: a cosine, or more where there is better proof."""
        terms, leader = self.terms, group.members[0]
        together = self.beside[term, leader] + self.beside[leader, term]
        if together >= max(_COMPOUND * terms.counts[term], _FEWEST_REVIEWS):
            return 3
        if group.theme and theme == group.theme:
            return 2
        if group.theme and terms.words[term] in group.theme.words:
            return 1
        is_other = (
            bool(theme and group.theme) or self.listed[term, leader] > _LISTED * terms.counts[term]
        )
        return float(terms.vectors[term] @ terms.vectors[leader]) - _OTHER_THING * is_other

    def groups(self, candidates: list[int], theme_of: dict[int, Theme]) -> list[_Group]:
        """Each candidate in turn joins the group that it is most like, or starts one."""
        groups: list[_Group] = []
        for term in candidates:
            theme = theme_of.get(term)
            fits = [self.likeness(term, theme, group) for group in groups]
            if max(fits, default=0) < _ALIKE:
                groups.append(_Group([term], theme))
            else:
                nearest = groups[int(np.argmax(fits))]
                nearest.members.append(term)
                if not nearest.theme and all(group.theme != theme for group in groups):
                    nearest.theme = theme
        return groups

    def seeds(self, group: _Group) -> list[str]:
        """The group's nouns. With a theme only its names: the others will be found as less sure."""
        words = [self.terms.words[term] for term in group.members]
        names = (
            {form for n in group.theme.names for form in (n, n.rstrip("s"))}
            if group.theme
            else {*words}
        )
        return words[: group.has_noun] + [word for word in words[1:] if word in names]

    def name(self, group: _Group, is_noun: np.ndarray) -> str:
        """The theme's plainest name, or else the leading noun or its usual compound."""
        terms, leader = self.terms, group.members[0]
        if group.theme:
            plainest = group.theme.names[0]
            is_used = bool(_places(terms, {plainest, plainest.rstrip("s")}))
            return plainest if is_used or not group.has_noun else terms.words[leader]
        after = self.beside[[leader]].toarray()[0] * is_noun
        if after.max() >= max(_COMPOUND / 2 * terms.counts[leader], _FEWEST_REVIEWS):
            return f"{self._as_written(leader)} {self._as_written(int(after.argmax()))}"
        return self._as_written(leader)

    def _as_written(self, term: int) -> str:
        """The lemma, unless nobody writes it: a dictionary may take a noun for a verb's form."""
        text, lemma = self.terms.text, self.terms.words[term]
        forms, uses = np.unique(text.word[self.terms.of_token == term], return_counts=True)
        is_used = uses[forms == text.vocabulary.find(lemma)].sum() >= 0.1 * uses.sum()
        return lemma if is_used else text.vocabulary.words[forms[uses.argmax()]]


def _by_adjectives(terms: Terms, promise: np.ndarray, groups: list[_Group]) -> list[_Group]:
    """Themes that no noun has founded, because people say "quiet" and "loud", never "noise"."""
    free = promise > 0
    for group in groups:
        free[group.members + _places(terms, group.theme.words if group.theme else ())] = False
    found: list[_Group] = []
    while True:
        own = [[n for n in _places(terms, theme.words) if free[n]] for theme in themes()]
        best = int(np.argmax([promise[places].sum() for places in own]))
        if not own[best]:
            return found
        free[own[best]] = False
        found.append(_Group(sorted(own[best], key=lambda n: -promise[n]), themes()[best], False))


def discover(
    terms: Terms, opinion: np.ndarray, judging: np.ndarray, taken: Iterable[str], wanted: int | None
) -> dict[str, list[str]]:
    """Aspects by name, the most discussed first, each with its seed words.

    Args:
        opinion: How strongly each clause judges, from 0 to 1.
        judging: Whether each term is itself praise or blame.
        taken: Words that belong to aspects already named.
        wanted: How many to find, if the corpus has that many; None for as many as stand out.
    """
    text, theme_of = terms.text, _theme_of(terms)
    review = text.clauses.review[text.clauses.of_token]
    in_review = presence(review, terms.of_token, (len(text.reviews), len(terms.words))).tocsc()
    reviews = in_review.sum(axis=0)
    promise = reviews * (terms.in_clause.T @ opinion / np.maximum(terms.counts, 1)) ** 2
    promise[list(theme_of)] *= 2
    promise[_places(terms, taken)] = 0
    is_noun, eligible = nouns(terms, list(theme_of), judging)
    fewest = np.full(len(reviews), _FEWEST_REVIEWS * (2 if text.language == ENGLISH else 1))
    fewest[list(theme_of)] = 1  # one review's "price" and another's "cost" make an aspect
    eligible = eligible & (reviews >= fewest) & (promise > 0)
    eligible[_places(terms, VAGUE_NOUNS if text.language == ENGLISH else ())] = False
    order = np.argsort(-promise, kind="stable")
    candidates = order[eligible[order]][: max(_MOST_CANDIDATES, 5 * (wanted or 0))]
    is_adjective = (adjective_share(terms) >= _ADJECTIVE) & (text.language == ENGLISH)
    company = _Company(terms)
    groups = company.groups(candidates.tolist(), theme_of)
    groups += _by_adjectives(terms, promise * is_adjective, groups)

    def strength(group: _Group) -> float:
        """The leader's, with some of the other nouns', and of words such as "comfortable"."""
        others = {*group.members, *_places(terms, group.theme.words if group.theme else ())}
        adjectives = [term for term in others if is_adjective[term]]
        leading = promise[group.members[0]] * group.has_noun
        rest = promise[sorted(others.difference(adjectives))].sum()
        return leading + min(rest, 4 * leading) + promise[sorted(adjectives)].sum()

    groups = [g for g in groups if len({*in_review[:, g.members].indices}) >= _FEWEST_REVIEWS]
    groups.sort(key=strength, reverse=True)
    leaders = [group.members[0] for group in groups[: wanted or _MOST_ASPECTS]]
    is_noun = is_noun & ~np.isin(np.arange(len(is_noun)), leaders)  # no noun is in two names
    if wanted is None:
        groups = [g for g in groups if strength(g) >= _LEAST_SHARE * strength(groups[0])]
    return {
        company.name(group, is_noun): company.seeds(group)
        for group in groups[: wanted or _MOST_ASPECTS]
    }
