"""Teaching a finished opinion reader with the user's labels, and checking it against an audit."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

from compare_ppl.errors import InputError, warn
from compare_ppl.language.text import Text, split_text
from compare_ppl.readers.audit.clauses import ClauseLesson, Labels, text_codes
from compare_ppl.readers.audit.lesson import Features, TeachingSettings
from compare_ppl.readers.audit.result import Audit
from compare_ppl.readers.audit.reviews import SIDES, Reading, ReviewLesson
from compare_ppl.readers.audit.sheets import named_aspects, on_aspects
from compare_ppl.readers.guidance import OVERALL
from compare_ppl.readers.opinions.by_review import sides
from compare_ppl.readers.opinions.reader import LanguageReader, OpinionReader
from compare_ppl.readers.opinions.result import Opinions
from compare_ppl.readers.opinions.sample import Part, Sample
from compare_ppl.readers.opinions.wording import Wording

_UNLIKE = 3.5  # standard errors, from which an audit is no random sample of the corpus
_LEAST_AGREEMENT = 0.2


def _with_words(text: Text) -> np.ndarray:
    """The reviews whose clauses a reader keeps."""
    return np.unique(text.clauses.review[text.clauses.total(text.is_word) > 0])


def _read(reader: LanguageReader, text: Text, products: Sequence[str]) -> tuple[Opinions, Wording]:
    opinions = reader.read(names := reader.names.find(text, products))
    return opinions, reader.wording(text, opinions.p_aspect, names)


def _cut(reader: LanguageReader, labels: pd.DataFrame, language: str) -> tuple[pd.DataFrame, Text]:
    text = split_text(labels["text"].tolist(), reader.vocabulary, language)
    return labels.iloc[rows := _with_words(text)], text.take(rows)


def _with_lessons(reader: LanguageReader, *lessons: Any) -> LanguageReader:
    return replace(reader, lessons=(*reader.lessons, *lessons), known_words=len(reader.vocabulary))


def _corpus(
    reader: LanguageReader, part: Part, settings: TeachingSettings
) -> tuple[Text, list[str]]:
    rows = _with_words(part.text)[: settings.most_reviews]
    return part.text.take(rows), [part.products[row] for row in rows]


def _with_labels(
    reader: LanguageReader,
    part: Part,
    labels: pd.DataFrame,
    aspects: list[str],
    settings: TeachingSettings,
) -> LanguageReader:
    """Labels teach in their own language, and override in any: a short one may fit several."""
    language = part.text.language
    own, text = _cut(reader, labels[labels["language"] == language], language)
    if len(own):
        corpus = _corpus(reader, part, settings)[0]
        usual = reader.wording(corpus, reader.terms.named(corpus))
        read = _read(reader, text, [""] * len(own))
        lesson = ClauseLesson.learn(Labels.of(own, text, aspects), *read, usual, settings)
        reader = _with_lessons(reader, lesson)
    labels, text = _cut(reader, labels, language)
    return _with_lessons(reader, Labels.of(labels, text, aspects)) if len(labels) else reader


def _votes(audit: pd.DataFrame, aspects: list[str]) -> np.ndarray:
    """``[row, 1 + aspect, side]``: what each row says. "Overall" is for an audit with no aspects.

    A review that "judges no aspect" may well judge the product, so no other audit tells of that.
    """
    is_overall = np.full(len(audit), not aspects or not named_aspects(audit))
    about = np.column_stack([is_overall, on_aspects(audit, aspects)])
    return about[..., None] & (audit["side"].to_numpy()[:, None, None] == SIDES)


def _check_sample(audited: np.ndarray, corpus: np.ndarray, says: np.ndarray) -> None:
    """Compare how often the untaught reader finds nothing in the `audited` reviews and in all."""
    silent, usual = (1 - found.any(axis=1).mean() for found in (audited, corpus))
    error = np.sqrt((usual * (1 - usual) + 0.01) * (1 / len(audited) + 1 / len(corpus)))
    if usual - silent > _UNLIKE * error and says.any(axis=1).all():
        raise InputError(
            "Every review in the audit judges an aspect, though many in the file do not, so the "
            "audit would inflate every count. Write none as the opinion of each audited review "
            "that judges no aspect. Labels on chosen sentences belong under --labels."
        )
    if abs(usual - silent) > _UNLIKE * error:
        warn(
            f"The audit does not look like a random sample: the reader finds no aspect in "
            f"{silent:.0%} of its reviews, and in {usual:.0%} of all. Its precision and recall "
            "may not hold for the rest. --to-audit draws a random one."
        )


def _with_audit(
    reader: LanguageReader,
    part: Part,
    audit: pd.DataFrame,
    votes: np.ndarray,
    checked: np.ndarray,
    settings: TeachingSettings,
) -> tuple[LanguageReader, list[np.ndarray]]:
    """The taught reader; and each review's label, held-out reading, and whether a model did it."""
    audit, text = _cut(reader, audit, part.text.language)
    codes, first, review = np.unique(text_codes(text), return_index=True, return_inverse=True)
    order = np.argsort(first)
    tally = np.zeros((len(codes), *checked.shape), int)
    np.add.at(tally, review, votes[audit.index])
    codes, tally, rows = codes[order], tally[order], audit.iloc[first[order]]

    own = _read(reader, text.take(first[order]), rows["product"].tolist())
    rest = _read(reader, *_corpus(reader, part, settings))
    features = Features.learn(own[1], rest[1])
    audited, corpus = Reading.of(*own, features), Reading.of(*rest, features)
    lesson = ReviewLesson(settings, features, checked, codes, tally[:, checked] > 0)
    _check_sample(audited.says(checked), corpus.says(checked), lesson.says)

    found, fold = sides(own[0]), codes[own[0].review] % settings.folds
    for hidden in np.unique(fold) if len(set(fold)) > 1 else ():
        unseen = audited.take(fold == hidden)
        trial = lesson.learned(audited.take(fold != hidden), corpus)
        read = trial.revise(unseen, np.full(len(unseen.opinions), -1))
        found[read.review] = sides(read)[read.review]
    labelled = np.sign(tally @ SIDES).astype(np.int8)
    taught = _with_lessons(reader, lesson.learned(audited, corpus))
    return taught, [labelled, found, rows["by_model"].to_numpy(bool)]


def taught(
    reader: OpinionReader,
    sample: Sample,
    labels: pd.DataFrame,
    audit: pd.DataFrame | None = None,
    settings: TeachingSettings | None = None,
) -> OpinionReader:
    """`reader`, which was learned from `sample`, with the lessons of two tables from `latest`.

    Args:
        labels: On clauses.
        audit: On whole reviews, with the `product` of each.
    """
    audit = labels[:0] if audit is None else audit
    settings, readers, results = settings or TeachingSettings(), dict(reader.readers), []
    labels, audit = (t.assign(language=reader.languages.detect(t["text"])) for t in (labels, audit))
    votes = _votes(audit, reader.aspects)
    checked = votes.any(axis=(0, 2))[:, None] & votes.any(axis=(0, 1))
    for code, part in sample.parts.items():
        if readers[code].polarity is None or not len(_with_words(part.text)):
            continue
        with threadpool_limits(1):
            if len(labels):
                readers[code] = _with_labels(readers[code], part, labels, reader.aspects, settings)
            if len(own := audit[(audit["language"] == code) & audit["text"].str.contains(r"\w")]):
                readers[code], result = _with_audit(
                    readers[code], part, own, votes, checked, settings
                )
                results.append(result)
    if not len(audit):
        return replace(reader, readers=readers)
    if not results:
        raise InputError("None of the audit's reviews is in a language of the file that is read.")
    labelled, found, by_model = map(np.concatenate, zip(*results, strict=True))
    outcome = Audit([OVERALL, *reader.aspects], checked, labelled, found, int(by_model.sum()))
    if outcome.agreement < _LEAST_AGREEMENT:
        warn(
            "Even when taught by the audit, the reader agrees with it little more than by chance. "
            "The labels are too few, or wrong: check them before you trust these counts."
        )
    return replace(reader, readers=readers, audit=outcome)
