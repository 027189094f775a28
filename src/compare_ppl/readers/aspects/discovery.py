"""Finding the aspects of a corpus: the nouns that its opinions are about, in groups."""

from collections.abc import Collection
from dataclasses import dataclass

import numpy as np

from compare_ppl.language.english.themes import VAGUE_NOUNS, themes
from compare_ppl.language.languages import ENGLISH
from compare_ppl.readers.aspects.nouns import common_nouns
from compare_ppl.readers.aspects.terms import Terms, presence, unit

_MOST_CANDIDATES = 80
_MOST_ASPECTS = 8
_FEWEST_REVIEWS = 2
_LEAST_SHARE = 0.08  # of the leading aspect's opinions
_ALIKE = 0.55  # the cosine of two nouns for one aspect
_COMPOUND = 0.3  # the share of a noun's uses beside another, as in "battery life"


@dataclass
class _Group:
    members: list[int]
    theme: int | None

    @property
    def leader(self) -> int:
        return self.members[0]


def theme_words(language: str) -> set[str]:
    """The words that discovery knows beforehand."""
    known = themes() if language == ENGLISH else []
    return {word for theme in known for word in theme.names + theme.words}


def _theme_of(terms: Terms, weight: np.ndarray) -> dict[int, int]:
    """The theme that each term names. Where it names several, the corpus decides."""
    if terms.text.language != ENGLISH:
        return {}
    best: dict[int, tuple[float, int]] = {}
    for number, theme in enumerate(themes()):
        places = [terms.position[w] for w in theme.names + theme.words if w in terms.position]
        for name in theme.names:
            for form in {name, name.removesuffix("s")} & terms.position.keys():
                claim = (name == theme.names[0]) + weight[places].sum() / weight.sum(), number
                best[terms.position[form]] = max(claim, best.get(terms.position[form], claim))
    return {term: number for term, (_, number) in best.items()}


def _beside(terms: Terms, candidates: np.ndarray) -> np.ndarray:
    """``[first, second]``: how often one candidate comes straight before another."""
    index = np.full(len(terms.words) + 1, -1)
    index[candidates] = np.arange(len(candidates))
    token = index[terms.of_token]
    both = (token[:-1] >= 0) & (token[1:] >= 0) & (token[:-1] != token[1:])
    counts = np.zeros((len(candidates), len(candidates)))
    np.add.at(counts, (token[:-1][both], token[1:][both]), 1)
    return counts


def _groups(
    terms: Terms, candidates: np.ndarray, theme_of: dict[int, int], beside: np.ndarray
) -> list[_Group]:
    """Each candidate in turn joins the group that it is most like, or starts one."""
    groups: list[_Group] = []
    vectors, counts = terms.vectors[candidates], terms.counts[candidates]
    for new, term in enumerate(candidates.tolist()):
        theme, word = theme_of.get(term), terms.words[term]

        def likeness(
            group: _Group, new: int = new, theme: int | None = theme, word: str = word
        ) -> float:
            together = beside[new, group.members].sum() + beside[group.members, new].sum()
            if together >= max(_COMPOUND * counts[new], _FEWEST_REVIEWS):
                return 3
            if group.theme is not None and theme == group.theme:
                return 2
            if group.theme is not None and word in themes()[group.theme].words:
                return 1
            cosine = float(vectors[new] @ unit(counts[group.members] @ vectors[group.members]))
            return cosine - 0.15 * (theme is not None and group.theme is not None)

        nearest = max(groups, key=likeness, default=None)
        if nearest and likeness(nearest) >= _ALIKE:
            nearest.members.append(new)
            nearest.theme = theme if nearest.theme is None else nearest.theme
        elif word not in VAGUE_NOUNS or terms.text.language != ENGLISH:
            groups.append(_Group([new], theme))
    return groups


def discover(
    terms: Terms, opinion: np.ndarray, taken: Collection[int], wanted: int | None
) -> dict[str, list[str]]:
    """Aspects by name, the most discussed first, each with its seed words.

    Args:
        opinion: How strongly each clause judges.
        taken: Terms that belong to aspects already named.
        wanted: How many to find, if the corpus has that many; None for as many as stand out.
    """
    text, size = terms.text, len(terms.words)
    review = text.clauses.review[text.clauses.of_token]
    reviews = presence(review, terms.of_token, (len(text.reviews), size)).sum(axis=0)
    weight = terms.in_clause.T @ opinion + 1e-9
    theme_of = _theme_of(terms, weight)
    eligible = common_nouns(terms, list(theme_of)) & (reviews >= _FEWEST_REVIEWS)
    eligible[list(taken)] = False
    promise = (
        weight * reviews / np.maximum(terms.counts, 1) * (weight / np.maximum(terms.counts, 1))
    )
    promise[list(theme_of)] *= 2
    order = np.argsort(-promise, kind="stable")
    candidates = order[eligible[order]][: max(_MOST_CANDIDATES, 5 * (wanted or 0))]
    beside = _beside(terms, candidates)
    groups = _groups(terms, candidates, theme_of, beside)

    def strength(group: _Group) -> float:
        return promise[candidates[group.members]].sum()

    groups.sort(key=strength, reverse=True)
    if wanted is None:
        groups = [g for g in groups if strength(g) >= _LEAST_SHARE * strength(groups[0])]
    found = {}
    for group in groups[: wanted or _MOST_ASPECTS]:
        words = [terms.words[term] for term in candidates[group.members]]
        name = _name(terms, candidates, group, beside)
        found[name] = [w for w in words if w not in VAGUE_NOUNS or text.language != ENGLISH]
    return found


def _name(terms: Terms, candidates: np.ndarray, group: _Group, beside: np.ndarray) -> str:
    """The group's theme, or else its leading noun, with the noun that mostly goes with it."""
    if group.theme is not None:
        return themes()[group.theme].names[0]
    leader, after, before = group.leader, beside[group.leader], beside[:, group.leader]
    pair = [leader, after.argmax()] if after.max() > before.max() else [before.argmax(), leader]
    is_compound = max(after.max(), before.max()) >= _COMPOUND * terms.counts[candidates[leader]]
    return " ".join(terms.words[candidates[n]] for n in (pair if is_compound else [leader]))
