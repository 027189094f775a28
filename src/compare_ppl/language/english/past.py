"""Clauses about the writer's own life and past, which are no verdict on the product."""

import numpy as np

from compare_ppl.language.phrases import find_phrases
from compare_ppl.language.text import Text
from compare_ppl.language.words import word_set

_CUES = [
    (*opening.split(), last)
    for opening, lasts in {
        "i": "suffer",
        "have": "suffered",
        "'ve": "suffered",
        "as someone": "who with",
        "diagnosed": "with",
        "always": "struggled suffered",
        "before": "this these using finding",
        "before i": "found bought",
        "until i": "found bought discovered",
        "i used to": "be get have own struggle suffer",
        "traded in": "my our",
        "in the past": "i we ,",
        "all my": "life",
    }.items()
    for last in lasts.split()
]
_POINTERS = word_set("it its this these they")


def about_the_writer(text: Text) -> np.ndarray:
    """Whether each clause has a cue, as in "I suffer from insomnia", and does not go on to "it"."""
    cue = find_phrases(text, _CUES) >= 0
    points = text.is_in(_POINTERS) & ~cue & ~text.follows(cue)  # "until I found this" is past
    return (text.clauses.total(cue) > 0) & (text.clauses.total(points) == 0)
