"""Opening the opinion reader of a ranking in format 2, from before the reader was a `Record`."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from compare_ppl.readers.aspects.reader import AspectTerms
from compare_ppl.readers.audit.clauses import Labels
from compare_ppl.readers.opinions.polarity import Polarity
from compare_ppl.readers.opinions.reader import LanguageReader, OpinionReader
from compare_ppl.readers.opinions.settings import ReaderSettings
from compare_ppl.readers.products.names import Names


def _language_reader(state: Mapping[str, Any], arrays: Mapping[str, np.ndarray]) -> LanguageReader:
    def table(name: str) -> np.ndarray:
        return arrays[f"opinion_reader.{state['language']}.{name}"]

    polarity = None
    if state["polarity"]:
        polarity = Polarity(pd.Index(table("features")), table("weights"), **state["polarity"])
    labels = Labels(*map(table, ("code", "side", "aspect")))
    kept = {name: state[name] for name in ("vocabulary", "words", "aspect_words")}
    changed = {
        "names": Names({word: [] for word in state["names"][0]}),
        "terms": AspectTerms.without_company(state["terms"], table("chance"), state["seen"]),
        "polarity": polarity,
        "lessons": (labels,) if len(labels.code) else (),
        "settings": ReaderSettings(),
        "known_words": len(state["vocabulary"]),
    }
    return LanguageReader.from_state(kept | changed, 1)


def restore_reader(meta: Mapping[str, Any], arrays: Mapping[str, np.ndarray]) -> OpinionReader:
    """Today's reader, with what the saved one had learned."""
    state = {name: meta[name] for name in ("aspects", "discovered", "notes", "languages")}
    readers = {own["language"]: _language_reader(own, arrays) for own in meta["readers"]}
    return OpinionReader.from_state(state | {"readers": readers}, 1)
