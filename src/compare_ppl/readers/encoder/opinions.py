"""The opinion reader with an encoder's help.

An encoder is a thousand times slower than the fast reader, so it reads a fixed amount however large
the file: the commonest terms, and a sample of clauses. The fast reader keeps what it learns.
"""

from dataclasses import replace

import numpy as np

from compare_ppl.language.languages import ENGLISH, language_name
from compare_ppl.language.text import Text
from compare_ppl.progress import Advance, progress_bar
from compare_ppl.readers.aspects.names import Description
from compare_ppl.readers.encoder.aspects import widened
from compare_ppl.readers.encoder.encoder import Encoder, embedder_of
from compare_ppl.readers.encoder.model import Model
from compare_ppl.readers.encoder.tone import encoded_tones, taught
from compare_ppl.readers.guidance import Guidance
from compare_ppl.readers.opinions.learning import notes_on
from compare_ppl.readers.opinions.polarity import learn_polarity
from compare_ppl.readers.opinions.reader import LanguageReader, OpinionReader
from compare_ppl.readers.opinions.sample import Sample

_SAMPLE_CHARACTERS = 700_000
_OWN_WORD = 0.95  # the chance from which a term stands for its aspect in other languages
_NAME_WEIGHT = 3.0  # beside 1 for each of an aspect's other words


def _known_words(reader: OpinionReader) -> list[dict[str, float]]:
    """Each aspect's words in any language: those that its name has in English, and its own."""
    known = []
    for number, name in enumerate(reader.aspects):
        english = Description.of(name, [], ENGLISH)
        words = dict.fromkeys(sorted(english.theme), 1.0)
        for own in reader.readers.values():
            sure = np.flatnonzero(own.terms.chance[:, number] >= _OWN_WORD)
            words |= {own.terms.terms[term]: 1.0 for term in sure}
        known.append(words | dict.fromkeys(sorted(english.sure) or [name], _NAME_WEIGHT))
    return known


def _helped(
    fast: LanguageReader,
    sample: Text,
    known: list[dict[str, float]],
    model: Model,
    advance: Advance,
) -> LanguageReader:
    """`fast`, with its aspects widened, and its tones taught on a `sample`."""
    vectors = model.embed(sample.clauses.texts(), advance)
    wording = fast.wording(sample, fast.terms.named(sample))
    tone = fast.polarity.read(wording)[0] if fast.polarity else None
    encoded = encoded_tones(model, vectors, tone)
    polarity = fast.polarity or learn_polarity(wording, np.full(len(sample.reviews), np.nan))
    return replace(
        fast,
        terms=widened(fast.terms, known, sample.language == ENGLISH, model, advance),
        polarity=taught(polarity, wording, encoded, alone=tone is None),
        known_words=len(fast.vocabulary),
    )


def with_encoder(
    reader: OpinionReader,
    encoder: Encoder,
    sample: Sample,
    guidance: Guidance,
    *,
    progress: bool = False,
) -> OpinionReader:
    """`reader`, which was learned from `sample` with `guidance`, improved by `encoder`."""
    size = sum(len(review) for part in sample.parts.values() for review in part.text.reviews)
    known, readers, notes = _known_words(reader), dict(reader.readers), []
    with progress_bar("encoding", None, show=progress) as advance:
        for code, part in sample.parts.items():
            count = len(part.rows) * min(_SAMPLE_CHARACTERS / max(size, 1), 1)
            text = part.text.take(np.arange(np.ceil(count), dtype=int))
            if not len(text.clauses):
                continue
            model = embedder_of(encoder, code)
            if code == ENGLISH or model.is_multilingual:
                readers[code] = _helped(readers[code], text, known, model, advance)
            else:
                notes.append(
                    f"The encoder {model.name} is not multilingual, so it was not used on "
                    f"{language_name(code)}."
                )
    helped = replace(reader, readers=readers)
    return replace(helped, notes=notes_on(helped, guidance) + notes)
