"""From aspects' names and seed words to all the words that speak of them, each by degree.

1. Words that mean much the same as a name first stand for its aspect.
2. That spreads to their neighbours among the corpus's words: "food", "chicken", "shrimp".
3. The corpus shows which words keep the same company as those. They tip a doubtful clause.

In English, meaning comes from the pretrained vectors; in other languages, from the corpus alone.
No step has a cut that a few reviews could tip, so a few more or fewer change little.
"""

from collections.abc import Iterable, Mapping, Sequence

import numpy as np
from scipy import sparse
from scipy.special import expit, logit

from compare_ppl.language.languages import ENGLISH
from compare_ppl.language.text import Text
from compare_ppl.language.vectors import embed, unit
from compare_ppl.readers.aspects.names import Description
from compare_ppl.readers.aspects.reader import AspectTerms
from compare_ppl.readers.aspects.settings import AspectSettings
from compare_ppl.readers.aspects.terms import Terms


def learn_terms(
    text: Text,
    is_name: np.ndarray,
    seeds: Mapping[str, Sequence[str]],
    settings: AspectSettings | None = None,
) -> AspectTerms:
    """The terms of the aspects in `seeds`, from a sample of `text` and its products' names."""
    settings = settings or AspectSettings()
    if not seeds:
        return AspectTerms.without_company([], np.zeros((0, 0), np.float32), 0)
    aspects = [Description.of(name, words, text.language) for name, words in seeds.items()]
    terms = Terms.of(text, sorted({word for one in aspects for word in one.listed}), is_name)
    uses, seen = terms.in_sentence.sum(axis=0), terms.seen
    rarity = 1 / (1 + uses / (settings.common_share * (len(text.sentences) + 100)))
    trust = (uses / (uses + settings.few_uses))[:, None]
    listed = sorted({terms.position[w] for one in aspects for w in one.listed})
    hubs = np.union1d(np.arange(min(settings.neighbours, seen)), listed)
    if text.language == ENGLISH:
        vectors = embed(terms.words)
        near = unit(vectors) @ unit(vectors[hubs]).T
        company = _company(terms.in_sentence, vectors * rarity[:, None]) * np.sqrt(trust)
        size = np.linalg.norm(vectors, axis=1) * np.sqrt(rarity)
    else:
        vectors = company = terms.vectors
        near = terms.likeness(hubs, settings.usual_cosine)
        size = np.sqrt(rarity)

    def marked(words: Iterable[Iterable[str]]) -> np.ndarray:
        return np.array([[word in own for word in terms.words] for own in map(set, words)]).T

    sure, theme = marked(one.sure for one in aspects), marked(one.theme for one in aspects)
    cosine = near @ np.array([_shares(one, terms, vectors, rarity)[hubs] for one in aspects]).T
    anchor = expit(settings.anchor_slope * (cosine - settings.anchor_cosine))
    anchor = np.maximum(np.maximum(anchor, settings.theme_anchor * theme), sure)
    belonging = np.sqrt(_spread(anchor, near, hubs, uses, settings))
    likeness = company @ unit((anchor * np.sqrt(uses * rarity)[:, None]).T @ company).T
    likeness -= uses @ likeness / max(uses.sum(), 1)
    known = (sure | theme).sum(axis=0) - 1
    odds = (
        settings.bias
        + settings.known_weight * known / (known + settings.many_known)
        + settings.name_weight * cosine
        + settings.theme_weight * theme
        + settings.fragment_weight * marked(" ".join(one.seeds).split() for one in aspects)
        + settings.neighbour_weight * belonging
        + settings.rival_weight * (belonging.max(axis=1, keepdims=True) - belonging)
        + settings.stray_weight * np.maximum(settings.usual_company * np.sqrt(trust) - likeness, 0)
    )
    odds += theme * (1 - trust) * (logit(settings.theme_chance) - odds)
    chance = np.where(sure.any(axis=1, keepdims=True), settings.seed_chance * sure, expit(odds))
    if text.language != ENGLISH:  # an aspect with no word in this language is never mentioned
        chance *= (chance[:seen] > 0.5).any(axis=0)
    pull = settings.company_weight * likeness * (uses > 0)[:, None]
    tables = (np.minimum(chance, settings.seed_chance), pull, size / np.median(size))
    chance, pull, size = (table.astype(np.float32) for table in tables)
    return AspectTerms(terms.words, chance, pull, size, seen, settings)


def _shares(
    aspect: Description, terms: Terms, vectors: np.ndarray, rarity: np.ndarray
) -> np.ndarray:
    """The sum of terms that is an aspect's meaning. Among flights, "flight crew" is mostly crew."""
    typed, lemmas, seeds = (
        np.array([terms.position[word] for word in words], int)
        for words in (aspect.parts, aspect.lemmas, aspect.seeds)
    )
    name, shares = np.zeros((2, len(vectors)), np.float32)
    name[typed] = np.minimum(rarity[typed], rarity[lemmas]) * np.linalg.norm(vectors[typed], axis=1)
    shares[seeds] = 0.5
    shares += name / max(np.linalg.norm(name[typed] @ unit(vectors[typed])), 1e-9)
    used = np.flatnonzero(shares)
    return shares / max(np.linalg.norm(shares[used] @ unit(vectors[used])), 1e-9)


def _spread(
    anchor: np.ndarray,
    near: np.ndarray,
    hubs: np.ndarray,
    uses: np.ndarray,
    settings: AspectSettings,
) -> np.ndarray:
    """``[word, aspect]``: how far each word's neighbours belong, if they too take after theirs."""
    word, hub = np.nonzero(near > settings.neighbour_cosine)
    neighbour = hubs[hub]
    weight = (near[word, hub] - settings.neighbour_cosine) ** 2 * (word != neighbour)
    weight *= (uses[neighbour] + 1) ** settings.neighbour_frequency
    weight /= np.bincount(word, weight)[word] + settings.no_neighbour
    graph = sparse.csr_array((weight, (word, neighbour)), shape=(len(uses), len(uses)))
    belonging = anchor
    for _ in range(settings.rounds):
        belonging = np.maximum(anchor, graph @ belonging)
    return graph @ belonging


def _company(sentences: sparse.csr_array, vectors: np.ndarray) -> np.ndarray:
    """A unit vector for each word: how the other words of its sentences differ from the usual."""
    squares = (vectors**2).sum(axis=1)
    scaled = sentences / np.sqrt(sentences @ squares + np.median(squares) / 2)[:, None]
    company = (sentences.T @ scaled) @ vectors - scaled.sum(axis=0)[:, None] * vectors
    uses = sentences.sum(axis=0)
    return unit(company - np.outer(uses, company.sum(axis=0) / max(uses.sum(), 1)))
