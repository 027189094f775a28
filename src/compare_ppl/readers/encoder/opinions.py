"""The opinion reader with an encoder's help.

An encoder is a thousand times slower than the fast reader, so it reads a fixed amount however large
the file: the commonest terms, a sample that teaches the fast reader, and then the clauses that the
fast reader is least sure of or that would make good quotes.
"""

import zlib
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from compare_ppl.language.languages import ENGLISH, language_name
from compare_ppl.language.text import Text
from compare_ppl.progress import Advance, progress_bar
from compare_ppl.readers.aspects.names import Description
from compare_ppl.readers.encoder.aspects import widened
from compare_ppl.readers.encoder.encoder import Encoder, embedder_of
from compare_ppl.readers.encoder.model import Model
from compare_ppl.readers.encoder.tone import ToneScale, joint_tone, taught
from compare_ppl.readers.guidance import Guidance
from compare_ppl.readers.opinions.learning import notes_on
from compare_ppl.readers.opinions.polarity import learn_polarity
from compare_ppl.readers.opinions.reader import LanguageReader, OpinionReader
from compare_ppl.readers.opinions.sample import Sample
from compare_ppl.readers.opinions.wording import Wording

_SAMPLE_CHARACTERS = 700_000
_REREAD_CHARACTERS = 1_700_000
_OWN_WORD = 0.95  # the chance from which a term stands for its aspect in other languages
_NAME_WEIGHT = 3.0  # beside 1 for each of an aspect's other words
_QUOTE_SHARE = 0.25  # of the clauses that would make good quotes, those that go first
_UNCHECKED = 0.5  # the trust in a quote that the encoder has not read


@dataclass(frozen=True, eq=False)
class _Rereader(LanguageReader):
    """A taught reader that hands the encoder each clause whose priority reaches `threshold`."""

    model: Model
    scale: ToneScale
    threshold: float
    sample: dict[str, np.ndarray]  # the vectors of the clauses that taught it

    def second_look(
        self, wording: Wording, named: np.ndarray, tone: np.ndarray, skipped: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray]:
        clauses = wording.text.clauses
        chosen = np.flatnonzero((_priority(wording.text, named, tone) >= self.threshold) & ~skipped)
        revised, trust = tone.copy(), np.full(len(tone), _UNCHECKED, "f4")
        encoded = self.scale.read(self._vectors(clauses.texts(chosen)))
        revised[chosen] = joint_tone(tone[chosen], encoded)
        trust[chosen] = np.where(encoded * tone[chosen] > 0, 1, _UNCHECKED / 2)
        return np.where(_is_settled(wording), tone, revised), trust

    def _vectors(self, texts: list[str]) -> np.ndarray:
        new = [text for text in texts if text not in self.sample]
        known = self.sample | dict(zip(new, self.model.embed(new), strict=True))
        return np.array([known[text] for text in texts]).reshape(-1, len(self.scale.weights))


def _is_settled(wording: Wording) -> np.ndarray:
    """Whether each clause's side is fixed, by a form or by a word of the user's."""
    is_given = wording.text.clauses.total(~np.isnan(wording.given)) > 0
    return is_given | (wording.form_side != 0) | wording.is_aside


def _checksum(word: str) -> int:
    return zlib.crc32(word.encode())


def _priority(text: Text, named: np.ndarray, tone: np.ndarray) -> np.ndarray:
    """How much a second reading of each clause is worth, for its length. It depends on no other."""
    lot = text.clauses.total(text.vocabulary.table(_checksum)[text.word]) % 1009 / 1009
    topical = named.max(axis=1, initial=0)
    length = text.clauses.total(text.is_word)
    doubt = (0.3 + topical) / (1 + np.abs(tone) / 2) / (length + 10) ** 0.5
    quote = (np.abs(tone) > 1.5) & (length >= 4) & (length <= 15) & (lot < _QUOTE_SHARE)
    return np.where(quote & ((topical > 0.7) | (named.shape[1] == 0)), 1, doubt) + lot / 1000


def _threshold(text: Text, priority: np.ndarray, share: float) -> float:
    """The priority above which lies that `share` of the text."""
    order = np.argsort(-priority)
    size = np.cumsum((text.clauses.end - text.clauses.start)[order])
    return 0.0 if share >= 1 else float(priority[order[np.searchsorted(size, share * size[-1])]])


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
    share: float,
    model: Model,
    advance: Advance,
) -> _Rereader:
    """`fast`, widened and taught on a `sample`, to reread that `share` of a file."""
    clauses = sample.clauses.texts()
    vectors = model.embed(clauses, advance)
    wording = fast.wording(sample, fast.terms.named(sample))
    tone = fast.polarity.read(wording)[0] if fast.polarity else None
    scale = ToneScale.learn(model, vectors, tone)
    terms = widened(fast.terms, known, model, advance)
    polarity = fast.polarity or learn_polarity(wording, np.full(len(sample.reviews), np.nan))
    before, encoded = polarity.read(wording)[0], scale.read(vectors)
    error = (encoded if tone is None else joint_tone(before, encoded)) - before
    polarity = taught(polarity, wording, np.where(_is_settled(wording), 0, error))
    named = terms.named(sample)
    threshold = _threshold(sample, _priority(sample, named, polarity.read(wording)[0]), share)
    fast = replace(fast, terms=terms, polarity=polarity, known_words=len(fast.vocabulary))
    kept = dict(zip(clauses, vectors, strict=True))
    return _Rereader(**vars(fast), model=model, scale=scale, threshold=threshold, sample=kept)


def with_encoder(
    reader: OpinionReader,
    encoder: Encoder,
    texts: Sequence[str],
    guidance: Guidance | None = None,
    *,
    progress: bool = False,
) -> OpinionReader:
    """`reader`, which was learned from `texts` with `guidance`, improved by `encoder`.

    Saved, it keeps what the encoder has taught it, and rereads nothing.
    """
    texts = list(texts)
    parts = Sample.of(texts, language=reader.languages).parts
    size = sum(len(review) for part in parts.values() for review in part.text.reviews)
    share = _REREAD_CHARACTERS / max(sum(map(len, texts)), 1)
    known, readers, notes = _known_words(reader), dict(reader.readers), []
    with progress_bar("encoding", None, show=progress) as advance:
        for code in [code for code in reader.readers if code in parts]:
            fast = reader.readers[code]
            text = parts[code].text.into(fast.vocabulary)
            count = len(text.reviews) * min(_SAMPLE_CHARACTERS / max(size, 1), 1)
            sample = text.take(np.arange(np.ceil(count), dtype=int))
            if not len(sample.clauses):
                continue
            model = embedder_of(encoder, code)
            if code == ENGLISH or model.is_multilingual:
                readers[code] = _helped(fast, sample, known, share, model, advance)
            else:
                notes.append(
                    f"The encoder {model.name} is not multilingual, so it was not used on "
                    f"{language_name(code)}."
                )
    helped = replace(reader, readers=readers)
    return replace(helped, notes=notes_on(helped, guidance or Guidance()) + notes)
