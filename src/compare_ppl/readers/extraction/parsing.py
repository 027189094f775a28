"""Running the grammar of comparisons over many outlines at once."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain, pairwise
from typing import NamedTuple

import numpy as np

from compare_ppl.language.vocabulary import MARKS, Vocabulary
from compare_ppl.readers.comparisons.judgements import Form, find_judgements
from compare_ppl.readers.comparisons.syntax import Syntax


class Judgement(NamedTuple):
    """One of `Judgements`, with positions in its own sentence."""

    position: int
    mark: int
    form: int
    against: bool
    reach: int
    praise: float
    negated: bool
    wished: bool


@dataclass(frozen=True, slots=True)
class Parse:
    """What the grammar finds in one sentence."""

    roles: list[int]
    standards: dict[int, int]  # the position of each standard's pivot
    judgements: list[Judgement]


def parse(sentences: Sequence[Sequence[str]], vocabulary: Vocabulary) -> list[Parse]:
    """Parse sentences given as words, in which a mark stands for each side."""
    if not sentences:
        return []
    words = list(chain.from_iterable((*sentence, MARKS[2]) for sentence in sentences))
    numbered = {word: vocabulary.number(word) for word in dict.fromkeys(words)}
    syntax = Syntax(np.fromiter(map(numbered.__getitem__, words), np.int32), vocabulary, {})
    found = find_judgements(syntax)
    starts = np.cumsum([0, *(len(sentence) + 1 for sentence in sentences)])
    roles, bounds = syntax.roles.tolist(), starts.tolist()
    parses = [Parse(roles[a:b], {}, []) for a, b in pairwise(bounds)]

    marks = np.flatnonzero(syntax.direct)
    numbers = np.searchsorted(starts, marks, side="right") - 1
    places = marks - starts[numbers], syntax.pivot_of[marks] - starts[numbers]
    for number, mark, pivot in zip(numbers.tolist(), *(p.tolist() for p in places), strict=True):
        parses[number].standards[mark] = pivot

    numbers = np.searchsorted(starts, found.position, side="right") - 1
    # A choice is made whatever its condition, and wanting it to be like a rival is a verdict.
    holds = (found.form == Form.CHOICE) | (syntax.in_phrase[found.position] & (found.sign < 0))
    columns = (
        *(found.position - starts[numbers], found.mark - starts[numbers]),
        *(found.form, found.against, found.reach, found.polarity * found.sign),
        *(syntax.negated[found.position], syntax.wished(found.position) & ~holds),
    )
    for number, *fields in zip(numbers.tolist(), *(c.tolist() for c in columns), strict=True):
        parses[number].judgements.append(Judgement(*fields))
    return parses
