"""An opinion reader as JSON and arrays, and back."""

from collections import Counter
from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from compare_ppl.errors import InputError
from compare_ppl.language.detection import Languages
from compare_ppl.language.vocabulary import Vocabulary
from compare_ppl.readers.aspects.reader import AspectTerms
from compare_ppl.readers.opinions.labels import Labels
from compare_ppl.readers.opinions.polarity import Polarity
from compare_ppl.readers.opinions.reader import LanguageReader, OpinionReader
from compare_ppl.readers.opinions.rivals import Names
from compare_ppl.readers.opinions.stars import StarReader

VERSION = 1
_SCALARS = ("offset", "mean_tone", "usual_odds")
_STAR_ARRAYS = ("rarity", "review_weights", "blend")
_LABEL_ARRAYS = ("code", "side", "aspect")


def reader_state(reader: OpinionReader) -> tuple[dict[str, Any], dict[str, np.ndarray]]:
    """All that `reader` knows. The arrays' names begin with "opinion_reader."."""
    states, arrays = [], dict[str, np.ndarray]()
    for code, own in reader.readers.items():
        polarity = own.polarity
        tables = {"chance": own.terms.chance}
        tables |= {name: getattr(own.labels, name) for name in _LABEL_ARRAYS}
        if polarity:
            tables |= {"features": polarity.features.to_numpy(), "weights": polarity.weights}
            tables |= {n: getattr(polarity.stars, n) for n in _STAR_ARRAYS if polarity.stars}
        arrays |= {f"opinion_reader.{code}.{name}": table for name, table in tables.items()}
        states.append(
            {
                "language": code,
                "vocabulary": own.vocabulary.words[: own.known_words],
                "names": [sorted(own.names.words), sorted(own.names.ordinary)],
                "terms": own.terms.terms,
                "seen": own.terms.seen,
                "polarity": polarity and {name: getattr(polarity, name) for name in _SCALARS},
                "words": own.words,
                "aspect_words": own.aspect_words,
            }
        )
    languages = reader.languages
    meta = {
        "version": VERSION,
        "aspects": reader.aspects,
        "discovered": reader.discovered,
        "notes": reader.notes,
        "languages": [languages.main, languages.is_given, languages.word_counts],
        "readers": states,
    }
    return meta, arrays


def _language_reader(state: Mapping[str, Any], arrays: Mapping[str, np.ndarray]) -> LanguageReader:
    def table(name: str) -> np.ndarray:
        return arrays[f"opinion_reader.{state['language']}.{name}"]

    polarity = None
    if state["polarity"]:
        has_stars = table("weights").shape[1] > 1
        stars = StarReader(*map(table, _STAR_ARRAYS)) if has_stars else None
        features = pd.Index(table("features"))
        polarity = Polarity(features, table("weights"), **state["polarity"], stars=stars)
    return LanguageReader(
        Vocabulary(state["vocabulary"]),
        len(state["vocabulary"]),
        Names(*map(frozenset, state["names"])),
        AspectTerms(state["terms"], table("chance"), state["seen"]),
        polarity,
        Labels(*map(table, _LABEL_ARRAYS)),
        state["words"],
        state["aspect_words"],
    )


def restore_reader(meta: Mapping[str, Any], arrays: Mapping[str, np.ndarray]) -> OpinionReader:
    """The reader whose `reader_state` this is."""
    if meta["version"] > VERSION:
        raise InputError("The opinion reader was saved by a newer compare-ppl. Upgrade to open it.")
    main, is_given, counts = meta["languages"]
    return OpinionReader(
        meta["aspects"],
        meta["discovered"],
        meta["notes"],
        Languages(tuple(main), is_given, tuple(map(Counter, counts))),
        {state["language"]: _language_reader(state, arrays) for state in meta["readers"]},
    )
