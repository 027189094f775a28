"""Giving an opinion reader its points."""

from collections.abc import Sequence
from dataclasses import replace

from compare_ppl.language.text import Text, split_text
from compare_ppl.readers.opinions.reader import LanguageReader, OpinionReader
from compare_ppl.readers.points.clauses import Clauses
from compare_ppl.readers.points.learning import PointLearner


def clauses_of(reader: LanguageReader, text: Text, products: Sequence[str]) -> Clauses:
    """`text`, in the vocabulary of a `reader` that has a polarity, as that reads it."""
    assert reader.polarity is not None
    wording = reader.wording(text, reader.terms.named(text))
    return Clauses.of(wording, reader.polarity, reader.names.find(text, products).about_rival)


def with_points(reader: OpinionReader, learner: PointLearner) -> OpinionReader:
    """`reader`, with points in the languages of the `learner`, and in no other."""
    texts = [own.clauses.text for own in learner.languages]
    main = reader.readers[texts[0].language]
    if main.polarity is None:
        return reader

    def judge(examples: list[str]) -> Clauses:
        text = split_text(examples, main.vocabulary, texts[0].language)
        return clauses_of(main, text, [""] * len(examples))

    examples = {name: judge(own) for name, own in learner.edits.added.items()}
    found = learner.readers(main.terms.named(texts[0]), examples)
    points = {text.language: own for text, own in zip(texts, found, strict=True)}
    readers = {code: replace(own, points=points.get(code)) for code, own in reader.readers.items()}
    notes = reader.notes + learner.edits.notes(list(learner.found["name"].unique()))
    return replace(reader, readers=readers, notes=notes)
