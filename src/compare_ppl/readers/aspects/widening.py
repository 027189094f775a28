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
    if text.language == ENGLISH:
        vectors = embed(terms.words)
        meaning = unit(vectors)
        company = _company(terms.in_sentence, vectors * rarity[:, None]) * np.sqrt(trust)
        size = np.linalg.norm(vectors, axis=1) * np.sqrt(rarity)
    else:
        vectors = meaning = company = terms.vectors
        size = np.sqrt(rarity)

    def marked(words: Iterable[Iterable[str]]) -> np.ndarray:
        return np.array([[word in own for word in terms.words] for own in map(set, words)]).T

    sure, theme = marked(one.sure for one in aspects), marked(one.theme for one in aspects)
    likely = theme | marked(one.relatives(terms.words) for one in aspects)
    cosine = meaning @ np.array([_direction(one, terms, vectors, rarity) for one in aspects]).T
    anchor = expit(settings.anchor_slope * (cosine - settings.anchor_cosine))
    anchor *= anchor > settings.faintest_anchor
    anchor = np.maximum(np.maximum(anchor, settings.theme_anchor * likely), sure)
    belonging = np.sqrt(_spread(anchor, meaning, uses, settings))
    likeness = company @ unit((anchor * np.sqrt(uses * rarity)[:, None]).T @ company).T
    likeness -= uses @ likeness / max(uses.sum(), 1)
    known = (sure | theme).sum(axis=0) - 1
    odds = (
        settings.bias
        + settings.known_weight * known / (known + settings.many_known)
        + settings.name_weight * cosine
        + settings.theme_weight * likely
        + settings.neighbour_weight * belonging
        + settings.rival_weight * (belonging.max(axis=1, keepdims=True) - belonging)
        + settings.stray_weight * np.maximum(settings.usual_company * np.sqrt(trust) - likeness, 0)
    )
    odds += likely * (1 - trust) * (logit(settings.theme_chance) - odds)
    chance = np.where(sure.any(axis=1, keepdims=True), settings.seed_chance * sure, expit(odds))
    if text.language != ENGLISH:  # an aspect with no word in this language is never mentioned
        chance *= (chance[:seen] > 0.5).any(axis=0)
    pull = settings.company_weight * likeness * (uses > 0)[:, None]
    tables = (np.minimum(chance, settings.seed_chance), pull, size / np.median(size))
    chance, pull, size = (table.astype(np.float32) for table in tables)
    return AspectTerms(terms.words, chance, pull, size, seen, settings)


def _direction(
    aspect: Description, terms: Terms, vectors: np.ndarray, rarity: np.ndarray
) -> np.ndarray:
    """An aspect's meaning. Among flights' reviews, "flight crew" means crew more than flight."""
    typed, lemmas, seeds = (
        np.array([terms.position[word] for word in words], int)
        for words in (aspect.parts, aspect.lemmas, aspect.seeds)
    )
    name = np.minimum(rarity[typed], rarity[lemmas]) @ vectors[typed]
    return unit(unit(name) + unit(vectors[seeds]).sum(axis=0) / 2)


def _spread(
    anchor: np.ndarray, vectors: np.ndarray, uses: np.ndarray, settings: AspectSettings
) -> np.ndarray:
    """``[word, aspect]``: how far each word's neighbours belong, if they too take after theirs."""
    cosine = vectors @ vectors[: settings.neighbours].T
    np.fill_diagonal(cosine, 0)
    word, neighbour = np.nonzero(cosine > settings.neighbour_cosine)
    weight = (cosine[word, neighbour] - settings.neighbour_cosine) ** 2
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
