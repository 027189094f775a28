"""Learning to read a corpus's opinions from a sample of it."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

from compare_ppl import limits
from compare_ppl.errors import InputError
from compare_ppl.files import read_table
from compare_ppl.language.detection import Languages
from compare_ppl.language.languages import ENGLISH, UNSPACED, language_name
from compare_ppl.language.names import name_key
from compare_ppl.readers.aspects.names import Description
from compare_ppl.readers.aspects.reader import GENERAL
from compare_ppl.readers.aspects.widening import learn_terms
from compare_ppl.readers.audit.sheets import labels_in, latest, named_aspects
from compare_ppl.readers.audit.teaching import taught
from compare_ppl.readers.guidance import OVERALL, Guidance
from compare_ppl.readers.opinions.polarity import (
    FEWEST_STARRED,
    Polarity,
    can_teach,
    learn_polarity,
)
from compare_ppl.readers.opinions.reader import LanguageReader, OpinionReader
from compare_ppl.readers.opinions.sample import Part, Sample
from compare_ppl.readers.opinions.settings import ReaderSettings
from compare_ppl.readers.opinions.wording import Wording, given_polarities
from compare_ppl.readers.points.clauses import Clauses
from compare_ppl.readers.points.edits import Edits
from compare_ppl.readers.points.learning import PointLearner
from compare_ppl.readers.points.teaching import with_points

_FEWEST_LABELS = 20


@dataclass(frozen=True, eq=False)
class _Corpus:
    """The sample's reviews in one language."""

    part: Part
    wording: Wording
    polarity: Polarity
    is_taught: bool

    @classmethod
    def of(cls, part: Part, guidance: Guidance, settings: ReaderSettings) -> "_Corpus":
        text, is_name = part.text, part.mentions.is_name
        wording = Wording(text, is_name, given_polarities(text, guidance.words), settings)
        is_taught = text.language == ENGLISH or can_teach(part.stars) or wording.is_form
        return cls(part, wording, learn_polarity(wording, part.stars), is_taught)

    def point_learner(self, edits: Edits) -> PointLearner:
        """What finds the points of these reviews, and their aspects."""
        clauses = Clauses.of(self.wording, self.polarity, self.part.mentions.about_rival)
        return PointLearner.of([(clauses, self.part.products)], edits)


def _settle_aspects(
    guidance: Guidance, labelled: list[str], learner: PointLearner | None
) -> tuple[dict[str, list[str]], int]:
    """The aspects with their seed words, and how many of them were discovered."""
    if guidance.count == 1:
        return {}, 0
    seeds = {n: own for n, own in guidance.seeds.items() if name_key(n) not in (GENERAL, OVERALL)}
    wanted = guidance.count - len(seeds) if isinstance(guidance.count, int) else None
    found: dict[str, list[str]] = {}
    if learner and (guidance.count or not guidance.seeds) and (wanted is None or wanted > 0):
        language = learner.languages[0].clauses.text.language
        taken = {
            w for name, own in seeds.items() for w in Description.of(name, own, language).listed
        }
        found = learner.aspects(wanted, taken)
    known = {name_key(name) for name in (*seeds, *found)}
    for name in labelled:
        if name_key(name) not in known:
            if guidance.seeds and not guidance.count:
                raise InputError(
                    f"The labels have the aspect {name!r}, which is not among those given "
                    f"({', '.join(guidance.seeds)}). Add it there, or write {GENERAL}."
                )
            seeds[name] = []
    limits.check_count("aspects", len(seeds | found), limits.MAX_ASPECTS)
    return seeds | found, len(found.keys() - seeds.keys())


def _language_reader(
    corpus: _Corpus, seeds: dict[str, list[str]], guidance: Guidance, labels: int
) -> LanguageReader:
    wording, vocabulary = corpus.wording, corpus.part.text.vocabulary
    terms = learn_terms(wording.text, wording.is_name, seeds, wording.settings.aspects)
    own_words = {name_key(name): words for name, words in guidance.aspect_words.items()}
    knows_words = sum(vocabulary.find(word) >= 0 for word in guidance.words) >= 2
    readable = corpus.is_taught or labels >= _FEWEST_LABELS or knows_words
    return LanguageReader(
        settings=wording.settings,
        vocabulary=vocabulary,
        known_words=len(vocabulary),
        names=corpus.part.names,
        terms=terms,
        polarity=corpus.polarity if readable else None,
        words=guidance.words,
        aspect_words=[own_words.get(name_key(name), {}) for name in seeds],
    )


def notes_on(reader: OpinionReader, guidance: Guidance) -> list[str]:
    """What the user should know of how `reader` has learned."""
    notes = []
    for code in reader.languages.main:
        if code in UNSPACED:
            notes.append(f"{language_name(code)} puts no spaces between words, and is not read.")
        elif code in reader.readers and reader.readers[code].polarity is None:
            notes.append(
                f"Reviews in {language_name(code)} are not read: it takes {FEWEST_STARRED} of them "
                "with stars, both high and low, to learn its words for good and bad, or --encoder."
            )
    read = {
        code: own
        for code, own in reader.readers.items()
        if own.polarity and code in reader.languages.main
    }
    for code, own in read.items():
        if missing := [a for n, a in enumerate(reader.aspects) if not own.terms.leading(n, 1)]:
            where = f" in {language_name(code)}" if len(read) > 1 or code != ENGLISH else ""
            notes.append(
                f"No review{where} has a word for {', '.join(missing)}. Give seed words{where}."
            )
    if isinstance(guidance.count, int) and len(reader.aspects) < guidance.count > 1:
        notes.append(
            f"The text shows {len(reader.aspects)} of the {guidance.count} aspects asked for."
        )
    return notes


def learn_opinions(
    texts: Sequence[str],
    products: Sequence[str] | None = None,
    stars: Sequence[float] | np.ndarray | None = None,
    guidance: Guidance | None = None,
    labels: pd.DataFrame | None = None,
    language: str | Languages | None = None,
    seed: int = 0,
    settings: ReaderSettings | None = None,
) -> OpinionReader:
    """Learn a reader from reviews. Their order changes nothing.

    Args:
        products: Each review's product. Only the names are used, to know them in the text.
        stars: On any scale where more is better; NaN where a review has none.
        guidance: The aspects and the user's words. With no names, aspects are discovered.
        labels: A table of `text`, `aspect` and `opinion` (praise, complaint or none).
        language: The language of all the reviews, or None to detect each one's.
        seed: Chooses the sample of a large corpus.
    """
    sample = Sample.of(texts, products, stars, language, seed, settings)
    table = latest([] if labels is None else [labels_in(read_table(labels))])
    return taught(learn_from(sample, guidance, table), sample, table)


def learn_from(
    sample: Sample, guidance: Guidance | None = None, labels: pd.DataFrame | None = None
) -> OpinionReader:
    """`learn_opinions`, from a `sample` whose text the caller wants to use again.

    Here `labels`, from `labels_in`, only name aspects and open a language. `taught` does the rest.
    """
    guidance, languages = guidance or Guidance(), sample.languages
    table = latest([]) if labels is None else labels
    labelled = Counter(languages.detect(table["text"][table["side"].notna()]).tolist())
    with threadpool_limits(1):
        corpora = {
            code: _Corpus.of(part, guidance, sample.settings) for code, part in sample.parts.items()
        }
        with_tones = (corpus for corpus in corpora.values() if corpus.is_taught)
        main = next(with_tones, next(iter(corpora.values()), None))
        learner = main.point_learner(guidance.points) if main else None
        seeds, discovered = _settle_aspects(guidance, named_aspects(table), learner)
        readers = {
            code: _language_reader(corpus, seeds, guidance, labelled[code])
            for code, corpus in corpora.items()
        }
        reader = OpinionReader(list(seeds), discovered, [], languages, readers)
        reader = replace(reader, notes=notes_on(reader, guidance))
        return with_points(reader, learner) if learner else reader
