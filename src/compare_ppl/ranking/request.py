"""The options of `rank` that bear on reading, checked before any table is read."""

import os
import sys
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from compare_ppl.errors import InputError
from compare_ppl.files import Source
from compare_ppl.files.votes import WinnerValues
from compare_ppl.ranking.engines import CONJUGATE_ENGINES
from compare_ppl.ranking.label_sheets import split_labels
from compare_ppl.ranking.presets import check_choice, choose_priors, choose_seed
from compare_ppl.readers.audit.sheets import read_audit
from compare_ppl.readers.comparisons.reader import Style
from compare_ppl.readers.encoder import Encoder
from compare_ppl.readers.evidence import COMPARISONS, KINDS, OPINIONS, Evidence
from compare_ppl.readers.guidance import AspectSpec, WordSpec, read_guidance

type EncoderSpec = Encoder | str | os.PathLike[str] | None
type EvidenceSpec = str | Sequence[str] | None

_ROLES = ("text", "product", "pros", "cons", "stars", "date", "reviewer", "id")
COLUMN_OPTIONS = tuple(f"{role}_column" for role in _ROLES)
_OF_ROWS = ("by_column", "adjust", "where")
TABLE_OPTIONS = (*COLUMN_OPTIONS, *_OF_ROWS, "scales", "zero_is_unrated", "day_first")
_OF_EXTRACTION = ("catalog", "detector", "workers", "scheduler")
_OF_READERS = ("aspects", "words", "labels", "audit", "language", "encoder", "catalog")
REVIEW_OPTIONS = (*TABLE_OPTIONS, "encoding", "since", "until", "period", *_OF_EXTRACTION)


def _kinds(spec: EvidenceSpec, paper_option: str | None) -> frozenset[str]:
    if spec is None:
        return frozenset([COMPARISONS] if paper_option else KINDS)
    names = spec.split(",") if isinstance(spec, str) else spec
    kinds = frozenset(str(name).strip().lower() for name in names)
    for name in sorted(kinds) or [""]:
        check_choice("kind of evidence", name, KINDS)
    if paper_option and kinds != {COMPARISONS}:
        raise InputError(
            f"{paper_option} keeps to the paper, whose only evidence is comparisons. "
            "Leave out --evidence, or use the default preset with svi or nuts."
        )
    return kinds


def _check_like(kinds: frozenset[str], options: Mapping[str, Any]) -> None:
    if OPINIONS not in kinds:
        raise InputError("--like reads opinions, which this --evidence or engine leaves out.")
    for name in _OF_READERS:
        if options.get(name) is not None:
            raise InputError(
                f"--like reads as the saved ranking did, so --{name} cannot change the reader. "
                "Leave out one of the two."
            )


class Request:
    """What to read, and how. It checks the arguments of `rank`, and reads the small files named.

    Attributes:
        paper_option: the flag that keeps the fit to the paper, if one does.
        kinds: of evidence; `names_kinds` if the user chose them.
        options: the argument `reviews`.
        given_priors: the names of the `priors` that the user has set.
        like: what a saved ranking read. Its readers then read, and none is learned.
    """

    def __init__(
        self,
        *,
        engine: str = "svi",
        preset: str = "default",
        evidence: EvidenceSpec = None,
        aspects: AspectSpec = None,
        words: WordSpec = None,
        labels: Source | Sequence[Source] | None = None,
        audit: Source | Sequence[Source] | None = None,
        like: Evidence | None = None,
        language: str | None = None,
        encoder: EncoderSpec = None,
        owner_bias: bool = True,
        priors: Mapping[str, Any] | None = None,
        columns: Mapping[str, str] | None = None,
        winner_values: WinnerValues = None,
        reviews: Mapping[str, Any] | None = None,
        seed: int | None = 0,
        progress: bool = False,
    ) -> None:
        self.options, self.columns, self.winner_values = reviews or {}, columns or {}, winner_values
        self.like, self.language, self.owner_bias = like, language, owner_bias
        self.preset, self.seed, self.progress = preset, choose_seed(seed), progress
        for name in self.options:
            check_choice("option for reviews", name, REVIEW_OPTIONS)
        self.priors = choose_priors(preset, engine, priors or {})
        self.given_priors = frozenset(priors or ())
        self.style: Style = "conjugate" if engine in CONJUGATE_ENGINES else "cues"
        self.paper_option = f"--engine {engine}" if self.style == "conjugate" else None
        if preset == "paper":
            self.style, self.paper_option = "paper", "--preset paper"
        if encoder is not None and self.paper_option:
            raise InputError("An encoder needs the default preset, and the svi or nuts engine.")
        self.guidance = guidance = read_guidance(aspects, words)
        if preset == "paper" and (guidance.words or any(guidance.aspect_words.values())):
            raise InputError(
                "The paper's model has no lexicon to add words to. Use the default preset."
            )
        self.kinds, self.names_kinds = _kinds(evidence, self.paper_option), evidence is not None
        if like is not None:
            _check_like(self.kinds, {**locals(), **self.options})
        self.comparison_labels, self.opinion_labels = split_labels(labels)
        self.audit = read_audit(audit)
        self.encoder = Encoder(encoder) if isinstance(encoder, str | os.PathLike) else encoder

    def say(self, notes: Iterable[str]) -> None:
        """Tell the user which columns were taken, if progress is shown."""
        for note in notes if self.progress else ():
            print(note, file=sys.stderr)
