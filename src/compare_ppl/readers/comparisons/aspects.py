"""Which aspects there are, what they are called, and what each sentence's words say of them."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np
from scipy import sparse

from compare_ppl import limits
from compare_ppl.errors import InputError, warn
from compare_ppl.language.english import lexicon
from compare_ppl.language.mentions import fold
from compare_ppl.language.names import name_key
from compare_ppl.outcomes import UNKNOWN
from compare_ppl.readers.comparisons.features import FeatureSet, topic_lemma, topic_words
from compare_ppl.readers.comparisons.passages import Passages
from compare_ppl.readers.comparisons.phrases import comparing_verbs
from compare_ppl.readers.comparisons.syntax import JUDGING, Role, word_role
from compare_ppl.readers.comparisons.table import Comparisons
from compare_ppl.readers.comparisons.topics import discover_seeds, fit_topics
from compare_ppl.readers.guidance import OVERALL, Guidance

GENERAL = "general"
"""The aspect of sentences that name no quality, when aspects are discovered."""

_MOST_ROWS = 30_000  # the aspects' words are learned from a sample of a larger corpus
_MOST_WORDS = 20_000
_MOST_CANDIDATES = 500


@dataclass(frozen=True)
class AspectWords:
    """What content words say of the aspect.

    Attributes:
        anchors: the columns of the seed words, if having none of them is a feature too.
        log_lift: ``[feature, aspect]``, with that feature last.
    """

    features: FeatureSet
    anchors: np.ndarray
    log_lift: np.ndarray

    def evidence(self, passages: Passages) -> np.ndarray:
        """Log evidence ``[sentence, aspect]``."""
        if not len(self.features):
            return np.zeros((len(passages), self.log_lift.shape[1]), np.float32)
        counts = passages.matrix(topic_words, self.features).minimum(1)
        return _with_absence(counts, self.anchors) @ self.log_lift


@dataclass(frozen=True)
class Aspects:
    """The aspects of one fit.

    Attributes:
        label: each row's known aspect, or `UNKNOWN`.
        evidence: what each row's words say, ``[row, aspect]``.
        discovered: how many of the last aspects were found in the text.
    """

    names: list[str]
    label: np.ndarray
    evidence: np.ndarray
    words: AspectWords
    discovered: int = 0


def _with_absence(counts: sparse.csr_array, anchors: np.ndarray) -> sparse.csr_array:
    if not len(anchors):
        return counts
    absent = (counts[:, anchors].sum(axis=1) == 0).astype(np.float32)
    return sparse.hstack([counts, sparse.csr_array(absent[:, None])], format="csr")


def without_words(names: list[str], label: np.ndarray) -> Aspects:
    evidence, nothing = np.zeros((len(label), len(names)), np.float32), np.zeros(0, int)
    return Aspects(names, label, evidence, AspectWords(FeatureSet(nothing), nothing, evidence[:0]))


def _lemmas(phrases: Iterable[str]) -> list[str]:
    words = (word for phrase in phrases for word in re.findall(r"[^\W_]+", fold(phrase)))
    return [lemma for word in words if (lemma := topic_lemma(word))]


def _named_aspects(table: Comparisons, guidance: Guidance) -> tuple[list[str], np.ndarray]:
    """The aspects that the user or the labels name, and each row's label among them."""
    names = list(guidance.seeds) or table.aspect_names
    numbers = {name_key(name): number for number, name in enumerate(names)}
    for name in table.aspect_names:
        if name_key(name) not in numbers:
            raise InputError(
                f"The column {table.roles['aspect']!r} has the aspect {name!r}, which is not among "
                f"those given ({', '.join(names)}). Add it there, or blank those cells."
            )
    if isinstance(guidance.count, int) and guidance.count < len(names):
        raise InputError(
            f"The column {table.roles['aspect']!r} names {len(names)} aspects, more than the "
            f"{guidance.count} asked for. Ask for {len(names)} or more, or for 1 to pool them."
        )
    limits.check_count("aspects", len(names), limits.MAX_ASPECTS)
    renumber = np.array([*(numbers[name_key(name)] for name in table.aspect_names), UNKNOWN])
    return list(names), renumber[table.aspect]


def _seed_lemmas(names: Sequence[str], guidance: Guidance) -> list[list[str]]:
    """Each aspect's own name and seed words, with the themes that only it touches."""
    seeds = [_lemmas([name, *guidance.seeds.get(name, [])]) for name in names]
    for theme in lexicon.THEMES:
        touching = [words for words in seeds if set(words) & set(theme)]
        if len(touching) == 1:
            touching[0].extend(theme)
    return seeds


def _candidates(words: Sequence[str], barred: set[str]) -> list[list[int]]:
    """Columns that could found an aspect: whole themes, and frequent words that do not judge."""
    column = {word: number for number, word in enumerate(words) if word not in barred}
    themes = [[column.pop(word) for word in theme if word in column] for theme in lexicon.THEMES]
    judging, verbs = int(JUDGING | Role.AMOUNT), comparing_verbs()
    single = [[n] for word, n in column.items() if not (word_role(word) & judging or word in verbs)]
    return [theme for theme in themes if theme] + single[:_MOST_CANDIDATES]


def _name(group: list[int], counts: sparse.csr_array, words: Sequence[str]) -> str:
    """A discovered aspect's leading word, and the most used of its others."""
    others = sorted(group[1:], key=lambda column: -counts[:, [column]].sum())
    return " / ".join(words[column] for column in group[:1] + others[:1])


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


def product_words(table: Comparisons, passages: Passages) -> set[str]:
    """The lemmas in the entities' names and mentions, which are no aspect's words."""
    return set(_lemmas({*table.entities, *(name for side in passages.mentions() for name in side)}))


def _training_rows(passages: Passages, label: np.ndarray) -> np.ndarray:
    """Labelled rows first, since they teach most. A sentence with several rivals counts once."""
    spread = np.random.default_rng(0).permutation(len(label))
    rows = spread[np.argsort(label[spread] == UNKNOWN, kind="stable")[:_MOST_ROWS]]
    distinct = {(passages.sentences[row], label[row]): row for row in rows[::-1]}
    return np.sort(list(distinct.values()))


def _word_counts(
    table: Comparisons, passages: Passages, seeds: list[list[str]], discover: bool
) -> tuple[FeatureSet, sparse.csr_array]:
    entries, vocabulary = passages.entries(topic_words), passages.vocabulary
    seeded = [word for words in seeds for word in words]
    if discover:  # else aspects would gather around brands
        brands = sorted(product_words(table, passages) - set(seeded))
        entries = entries.where(~np.isin(entries.code, [vocabulary.number(w) for w in brands]))
    kept = np.array([vocabulary.number(word) for word in seeded], int)
    features = FeatureSet.frequent(np.concatenate([entries.code, kept, kept]), most=_MOST_WORDS)
    return features, features.matrix(entries, len(passages)).minimum(1)


def _columns(groups: list[list[int]]) -> np.ndarray:
    return np.array([column for group in groups for column in group], int)


def find_aspects(table: Comparisons, passages: Passages | None, guidance: Guidance) -> Aspects:
    """Settle the aspects from the labels, the user's guidance and the sentences."""
    pooled = without_words([OVERALL], np.full(len(table.rows), UNKNOWN))
    if guidance.count == 1:
        return pooled
    names, label = _named_aspects(table, guidance)
    known = label != UNKNOWN
    wanted = guidance.count - len(names) if isinstance(guidance.count, int) else None
    discover = bool(wanted) or (guidance.count == "auto" and not known.all())
    if not discover and [name_key(name) for name in names] in ([], [OVERALL]):
        return pooled
    if passages is None:
        if discover or not known.any():
            raise InputError("Votes have no words to find aspects in. Add an aspect column.")
        return without_words(distinct_names(names), label)

    rows, seeds = _training_rows(passages, label), _seed_lemmas(names, guidance)
    features, counts = _word_counts(table, passages.take(rows), seeds, discover)
    words = [passages.vocabulary.words[code] for code in features.codes]
    groups = [[c for c, word in enumerate(words) if word in own] for own in map(set, seeds)]
    for number, (name, group) in enumerate(zip(names, groups, strict=True)):
        if not counts[:, group].nnz and number not in label:
            message = f"No sentence has a word of the aspect {name!r}. Give it seed words."
            warn(message)

    given, anchors = len(names), _columns([])
    if discover:
        taken = known[rows] | (counts[:, _columns(groups)].sum(axis=1) >= 1)
        barred = {words[column] for column in _columns(groups)}
        found = discover_seeds(counts, _candidates(words, barred), taken, wanted)
        found += [[] for _ in range((wanted or 0) - len(found))]
        if not names and len(found) < 2:
            return pooled
        names += [_name(group, counts, words) or "unnamed" for group in found]
        groups += found
        unclaimed = ~known[rows] & (counts[:, _columns(groups)].sum(axis=1) == 0)
        if wanted is None and unclaimed.mean() > 0.15:
            if GENERAL not in map(name_key, names):
                names, groups = [*names, GENERAL], [*groups, []]
            anchors = _columns(groups)
            groups[[name_key(name) for name in names].index(GENERAL)].append(len(features))

    counts = _with_absence(counts, anchors)
    seed_table = np.zeros((counts.shape[1], len(names)))
    for number, group in enumerate(groups):
        seed_table[group, number] = 1
    log_lift, held_out = fit_topics(counts, label[rows], seed_table, explore=bool(wanted))
    aspect_words = AspectWords(features, anchors, log_lift)
    evidence = aspect_words.evidence(passages)
    evidence[rows] = held_out
    return Aspects(distinct_names(names), label, evidence, aspect_words, len(names) - given)
