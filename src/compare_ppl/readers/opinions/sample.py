"""The reviews that the readers learn from, cut into words."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from compare_ppl.language.detection import Languages
from compare_ppl.language.languages import ENGLISH, UNSPACED
from compare_ppl.language.text import Text
from compare_ppl.language.vocabulary import Vocabulary
from compare_ppl.readers.opinions.polarity import content_hash
from compare_ppl.readers.opinions.settings import ReaderSettings
from compare_ppl.readers.products.catalog import Catalog
from compare_ppl.readers.products.mentions import Mentions
from compare_ppl.readers.products.names import Names

_LONG_REVIEW = 10_000  # characters; a longer one is read, but not learned from if others are there
_OWN_WORDS = 80  # characters from which the same text twice is a copy


class Part(NamedTuple):
    """A sample's reviews in one language. Its vocabulary becomes that of the language's reader."""

    rows: np.ndarray  # their positions among all the reviews
    text: Text
    products: list[str]
    stars: np.ndarray
    names: Names
    mentions: Mentions


@dataclass(frozen=True, eq=False)
class Sample:
    """Reviews chosen and ordered by their content, so that the order of rows changes nothing."""

    languages: Languages
    parts: dict[str, Part]  # by language, the main one first
    settings: ReaderSettings

    @classmethod
    def of(
        cls,
        texts: Sequence[str],
        products: Sequence[str] | None = None,
        stars: Sequence[float] | np.ndarray | None = None,
        language: str | Languages | None = None,
        seed: int = 0,
        settings: ReaderSettings | None = None,
        catalog: Catalog | None = None,
    ) -> "Sample":
        """Choose among `texts`, those with stars first. The arguments are `learn_opinions`'s."""
        texts, settings = list(texts), settings or ReaderSettings()
        rating = np.full(len(texts), np.nan) if stars is None else np.asarray(stars, float)
        names = [""] * len(texts) if products is None else list(products)
        languages = language if isinstance(language, Languages) else Languages.of(texts, language)
        rows = _chosen(texts, names, rating, seed, settings)
        fresh = {code: Vocabulary() for code in (*languages.main, ENGLISH) if code not in UNSPACED}
        parts = {}
        for places, text in languages.split([texts[row] for row in rows], fresh)[1]:
            if len(own := rows[places]) or text.language in languages.main:
                owners = [names[row] for row in own]
                known = Names.learn(text, owners, catalog)
                found = known.find(text, owners)
                parts[text.language] = Part(own, text, owners, rating[own], known, found)
        return cls(languages, parts, settings)


def _chosen(
    texts: list[str], products: list[str], stars: np.ndarray, seed: int, settings: ReaderSettings
) -> np.ndarray:
    lengths = np.fromiter(map(len, texts), np.int64, len(texts))
    key = (content_hash(texts) ^ seed % 2**32) * 0x2545F491 % 2**32
    key += (np.isnan(stars) + 2 * (lengths > _LONG_REVIEW)) << 32
    rows = np.flatnonzero(lengths > 0)
    rows = rows[key[rows] <= np.unique(key[rows])[: settings.most_reviews].max(initial=0)]
    rating = np.nan_to_num(stars, nan=np.inf)  # which, unlike NaN, equals itself
    distinct = {(key[n], texts[n], products[n], rating[n]): n for n in rows[::-1]}
    chosen, size = list[int](), 0
    for (_, text, *_), row in sorted(distinct.items()):
        if size >= settings.most_characters or len(chosen) >= settings.most_reviews:
            break
        if not (chosen and len(text) >= _OWN_WORDS and text == texts[chosen[-1]]):
            chosen.append(row)
            size += len(text)
    return np.array(chosen, int)
