"""Points found with an encoder's vectors, in all the languages that it can read."""

from threadpoolctl import threadpool_limits

from compare_ppl.language.languages import ENGLISH
from compare_ppl.readers.encoder.encoder import Encoder, embedder_of
from compare_ppl.readers.opinions.reader import OpinionReader
from compare_ppl.readers.opinions.sample import Sample
from compare_ppl.readers.points.edits import Edits
from compare_ppl.readers.points.learning import PointLearner
from compare_ppl.readers.points.teaching import clauses_of, with_points


def with_encoded_points(
    reader: OpinionReader, encoder: Encoder, sample: Sample, edits: Edits
) -> OpinionReader:
    """`reader`, which was learned from `sample`, with new points in place of its own.

    The encoder gives each of the commonest terms its vector, once. So reading is no slower, and a
    saved reader finds the same points without it.
    """
    parts = {code: part for code, part in sample.parts.items() if reader.readers[code].polarity}
    model = embedder_of(encoder, next((code for code in parts if code != ENGLISH), ENGLISH))
    languages = [
        (clauses_of(reader.readers[code], part.text, part.products), part.products)
        for code, part in parts.items()
        if code == ENGLISH or model.is_multilingual
    ]
    if not languages:
        return reader
    learner = PointLearner.of(languages, edits, embedder=model.embed)
    with threadpool_limits(1):
        return with_points(reader, learner)
