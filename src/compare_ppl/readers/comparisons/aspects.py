"""The aspects of comparisons. The reviews' aspect reader reads them, and labels add to that."""

from dataclasses import dataclass, replace
from typing import NamedTuple, Self

import numpy as np
from scipy import sparse

from compare_ppl import limits
from compare_ppl.errors import InputError, warn
from compare_ppl.files.records import Record
from compare_ppl.language.languages import ENGLISH
from compare_ppl.language.names import name_key
from compare_ppl.language.stream import SPACE
from compare_ppl.language.text import Spans, Text
from compare_ppl.language.vocabulary import Vocabulary
from compare_ppl.outcomes import UNKNOWN
from compare_ppl.readers.aspects.reader import GENERAL, AspectTerms
from compare_ppl.readers.comparisons.clusters import word_clusters
from compare_ppl.readers.comparisons.features import FeatureSet, nearness, topic_words
from compare_ppl.readers.comparisons.passages import Passages
from compare_ppl.readers.comparisons.settings import ComparisonSettings
from compare_ppl.readers.comparisons.table import LIKELY_ASPECT, Comparisons, number_names
from compare_ppl.readers.guidance import OVERALL, Guidance
from compare_ppl.readers.opinions.learning import learn_opinions
from compare_ppl.readers.opinions.reader import OpinionReader

_MOST_ROWS = 30_000  # the aspects' words are learned from a sample of a larger corpus
_MOST_WORDS = 20_000


def _is_general(name: str) -> bool:
    return name_key(name) in (GENERAL, OVERALL)


def _named(terms: AspectTerms, passages: Passages, far: float) -> np.ndarray:
    """``[sentence, aspect of the terms]``: the probability that its words name the aspect."""
    weight, zeros = nearness(passages, far), np.zeros(len(passages.word), np.int8)

    def spans(first: np.ndarray) -> Spans:
        return Spans([], np.append(first, len(zeros)), passages.sentence[first], first, first)

    # Each stretch that is near the comparing word, or far from it, is read as a clause.
    stretches = spans(np.union1d(passages.bounds[:-1], np.flatnonzero(np.diff(weight)) + 1))
    tokens = Vocabulary(passages.vocabulary.words), ENGLISH, passages.word, zeros, zeros + SPACE
    text = Text(*tokens, [], zeros, zeros, spans(passages.bounds[:-1]), stretches)
    missed = np.log1p(-terms.named(text).clip(max=0.999) * weight[stretches.start, None])
    return -np.expm1(
        np.add.reduceat(missed, np.searchsorted(stretches.start, passages.bounds[:-1]))
    )


def aspect_chances(terms: AspectTerms, passages: Passages, far: float) -> np.ndarray:
    """``[sentence, 1 + aspect of the terms]``: that it is about none of them, and about each."""
    named = np.concatenate(passages.each(lambda part: _named(terms, part, far)))
    return np.c_[np.prod(1 - named, axis=1) ** 2, named]


@dataclass(frozen=True)
class AspectWords(Record):
    """What words say of the aspects of one fit.

    Attributes:
        terms: those of the aspect reader.
        columns: each aspect's column in their `aspect_chances`, or `UNKNOWN`.
        log_lift: what labels teach, ``[feature, aspect]``, and last what holds for any sentence.
        missed: what labels add to the chance that a sentence is about an aspect without its words.
    """

    kind = "aspect words"

    terms: AspectTerms | None
    columns: np.ndarray
    features: FeatureSet
    log_lift: np.ndarray
    missed: float = 0.0

    @classmethod
    def of(cls, names: list[str], reader: OpinionReader | None = None) -> Self:
        terms, known = (terms_of(reader), reader.aspects) if reader else (None, [])
        columns = numbered(names, [OVERALL, *known])[:-1]
        return cls(terms, columns, FeatureSet(np.zeros(0, int)), np.zeros((1, len(names)), "f4"))

    def taught(self, passages: Passages, label: np.ndarray, settings: ComparisonSettings) -> Self:
        """With naive Bayes on the labelled rows. A word counts as far as it is seen to lean."""
        rows = np.random.default_rng(0).permutation(np.flatnonzero(label != UNKNOWN))[:_MOST_ROWS]
        if not len(rows):
            return self
        passages, shape = passages.take(rows), (len(rows), self.log_lift.shape[1])
        features = FeatureSet.frequent(topic_words(passages).code, least=1, most=_MOST_WORDS)
        labels = sparse.csr_array((np.ones(len(rows)), (np.arange(len(rows)), label[rows])), shape)
        seen = (features.matrix(passages, topic_words).minimum(1).T @ labels).toarray()
        share = (seen.sum(axis=0) + 1) / (seen.sum() + shape[1])
        prior = settings.unlabelled
        lift = (seen / share + prior) / (seen.sum(axis=1, keepdims=True) + prior)
        log_lift = np.r_[np.log(lift), self.log_lift].astype(np.float32)
        misses = np.sum(1 - self._chances(passages, settings)[labels.nonzero()])
        missed = float(misses) / (len(rows) + settings.trusted) / shape[1]
        return replace(self, features=features, log_lift=log_lift, missed=missed)

    def _chances(self, passages: Passages, settings: ComparisonSettings) -> np.ndarray:
        if self.terms is None or len(self.columns) == 1:
            return np.ones((len(passages), len(self.columns)), np.float32)
        chance = aspect_chances(self.terms, passages, settings.far_word)
        return chance[:, self.columns] * (self.columns != UNKNOWN)

    def evidence(self, passages: Passages, settings: ComparisonSettings) -> np.ndarray:
        """Log evidence ``[sentence, aspect]``."""
        named = np.log(self._chances(passages, settings) + settings.stray + self.missed)
        evidence = self.log_lift[-1] + named
        if len(self.features):
            evidence += self.features.matrix(passages, topic_words).minimum(1) @ self.log_lift[:-1]
        return evidence.astype(np.float32)


class Aspects(NamedTuple):
    """The aspects of one fit.

    Attributes:
        label: each row's known aspect, or `UNKNOWN`.
        discovered: how many of the last aspects were found in the text.
        likely: each row's aspect as `extract` has read it, if the table has that.
    """

    names: list[str]
    label: np.ndarray
    words: AspectWords
    discovered: int = 0
    likely: np.ndarray | None = None


def distinct_names(names: list[str]) -> list[str]:
    """`names` with none that repeats another or the pooled scale's."""
    taken, result = {OVERALL}, []
    for name in names:
        new, number = name, 1
        while name_key(new) in taken:
            number += 1
            new = f"{name} (as labelled)" if name_key(new) == OVERALL else f"{name} {number}"
        taken.add(name_key(new))
        result.append(new)
    return result


def numbered(given: list[str], names: list[str]) -> np.ndarray:
    """The place in `names` of each of the `given`, or `UNKNOWN`, and that again at the end."""
    places = {name_key(name): number for number, name in enumerate(names)}
    if OVERALL in places:
        places.setdefault(GENERAL, places[OVERALL])
    return np.array([*(places.get(name_key(name), UNKNOWN) for name in given), UNKNOWN])


def _labels(table: Comparisons, names: list[str]) -> np.ndarray:
    """Each row's known aspect among `names`."""
    places = numbered(table.aspect_names, names)
    for name in (n for n, place in zip(table.aspect_names, places, strict=False) if place < 0):
        raise InputError(
            f"The column {table.roles['aspect']!r} has the aspect {name!r}, which is not among "
            f"those given ({', '.join(names)}). Add it to --aspects, or blank those cells."
        )
    return places[table.aspect]


def terms_of(reader: OpinionReader) -> AspectTerms | None:
    return reader.readers[ENGLISH].terms if ENGLISH in reader.readers else None


def _aspects(
    table: Comparisons, names: list[str], reader: OpinionReader | None = None, discovered: int = 0
) -> Aspects:
    label = np.full(len(table.rows), UNKNOWN) if names == [OVERALL] else _labels(table, names)
    return Aspects(names, label, AspectWords.of(names, reader), discovered)


def _warn_of_wordless(reader: OpinionReader, labelled: list[str]) -> None:
    for name, words in reader.words(1).items():
        if not words and name_key(name) not in map(name_key, labelled):
            warn(f"No sentence has a word of the aspect {name!r}. Give it seed words.")


def aspects_of_reviews(table: Comparisons, reader: OpinionReader, *, alone: bool) -> Aspects:
    """The reviews' own aspects. A comparison about none of them bears on the overall score.

    Where comparisons stand `alone`, aspects that the user has named share out every sentence, and
    a discovered one is kept only if some comparison is about it.
    """
    names, given = [OVERALL, *reader.aspects], len(reader.aspects) - reader.discovered
    if not alone or not reader.aspects:
        return _aspects(table, names, reader)
    _warn_of_wordless(reader, table.aspect_names)
    if not reader.discovered:
        return _aspects(table, reader.aspects, reader)
    assert table.passages is not None
    used = {*likeliest(reader, table.passages), *table.aspect_names}
    found = [name for name in reader.aspects[given:] if name in used]
    return _aspects(table, names[: 1 + given] + found, reader, len(found))


def likeliest(reader: OpinionReader, passages: Passages) -> np.ndarray:
    """The name of each sentence's likeliest aspect."""
    best = np.zeros(len(passages), int)
    if len(passages) and (terms := terms_of(reader)):
        best = aspect_chances(terms, passages, ComparisonSettings.far_word).argmax(axis=1)
    return np.array([GENERAL, *reader.aspects], object)[best]


def aspects_of_table(table: Comparisons, passages: Passages | None, guidance: Guidance) -> Aspects:
    """Settle the aspects from the labels, the user's guidance and the sentences."""
    names, count = list(guidance.seeds) or table.aspect_names, guidance.count
    if count == 1:
        return _aspects(table, [OVERALL])
    if isinstance(count, int) and count < len(names):
        raise InputError(
            f"The column {table.roles['aspect']!r} names {len(names)} aspects, more than the "
            f"{count} asked for. Ask for {len(names)} or more, or for 1 to pool them."
        )
    limits.check_count("aspects", len(names), limits.MAX_ASPECTS)
    label, likely = _labels(table, names), None
    if count == "auto" and LIKELY_ASPECT in table.roles:
        codes, read = number_names(table.frame[table.roles[LIKELY_ASPECT]].iloc[table.rows])
        more = (name for name in sorted(read) if numbered([name], names)[0] == UNKNOWN)
        names = [OVERALL, *(name for name in (*names, *more) if not _is_general(name))]
        count, likely = None, numbered(read, names)[codes]
    if count == len(names) or (count == "auto" and (label != UNKNOWN).all()):
        count = None
    if not count and [name_key(name) for name in names] in ([], [OVERALL]):
        return _aspects(table, [OVERALL])
    if passages is None or table.spans is None:
        if count or (label == UNKNOWN).all():
            raise InputError("Votes have no words to find aspects in. Add an aspect column.")
        return _aspects(table, names)._replace(names=distinct_names(names))

    rows = passages.sample(_MOST_ROWS)
    places = zip(table.sentences_at(rows), table.spans[rows].tolist(), strict=True)
    nameless = dict.fromkeys(f"{s[:a]} {s[b:c]} {s[d:]}" for s, (a, b, c, d) in places)
    seeds = {name: guidance.seeds.get(name, []) for name in names if not _is_general(name)}
    wanted = count - len(names) + len(seeds) if isinstance(count, int) else count
    reader = learn_opinions(list(nameless), guidance=Guidance(wanted, seeds), language=ENGLISH)
    if likely is not None:
        return _aspects(table, names, reader)._replace(likely=likely)
    _warn_of_wordless(reader, table.aspect_names)
    found = reader.aspects[len(seeds) :]
    found += ["unnamed"] * (count - len(names) - len(found) if isinstance(count, int) else 0)
    if not names and len(found) < 2:
        return _aspects(table, [OVERALL])
    pool = [OVERALL] * (count == "auto" and bool(found) and len(seeds) == len(names))
    aspects = _aspects(table, pool + names + found, reader, len(found))
    likely = None if names or reader.aspects else word_clusters(passages, rows, len(found))
    return aspects._replace(names=pool + distinct_names(names + found), likely=likely)
