"""From a source and the options of `rank` to the problem that an engine fits."""

import os
import sys
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from compare_ppl.errors import InputError, warn
from compare_ppl.files import Source, rereadable
from compare_ppl.files.columns import source_of
from compare_ppl.files.votes import WinnerValues
from compare_ppl.modelling.priors import Priors
from compare_ppl.ranking import inputs
from compare_ppl.ranking.engines import CONJUGATE_ENGINES, ENGINES
from compare_ppl.ranking.inputs import Pairs, ReviewNotes
from compare_ppl.ranking.label_sheets import split_labels, with_labels
from compare_ppl.ranking.presets import check_choice, choose_priors
from compare_ppl.ranking.problem import Leftovers, Problem, build_problem, written_out
from compare_ppl.ranking.reading import Style
from compare_ppl.ranking.review_evidence import COMPARISONS, KINDS, ReviewEvidence
from compare_ppl.ranking.review_model import comparison_aspects, one_voice_each, with_reviews
from compare_ppl.ranking.review_reading import REVIEW_OPTIONS, ReviewJob, read_evidence
from compare_ppl.readers.comparisons.table import find_roles, report_unused
from compare_ppl.readers.encoder import Encoder
from compare_ppl.readers.guidance import AspectSpec, Guidance, WordSpec, read_guidance

type EncoderSpec = Encoder | str | os.PathLike[str] | None
type EvidenceSpec = str | Sequence[str] | None


@dataclass(frozen=True, kw_only=True)
class Request:
    """The options of `rank` that bear on reading, as the user gave them."""

    engine: str = "svi"
    preset: str = "default"
    evidence: EvidenceSpec = None
    aspects: AspectSpec = None
    words: WordSpec = None
    labels: Source | Sequence[Source] | None = None
    language: str | None = None
    encoder: EncoderSpec = None
    owner_bias: bool = True
    priors: Mapping[str, Any] | None = None
    columns: Mapping[str, str] | None = None
    winner_values: WinnerValues = None
    reviews: Mapping[str, Any] | None = None
    seed: int = 0
    progress: bool = False

    @property
    def style(self) -> Style:
        if self.preset == "paper":
            return "paper"
        return "conjugate" if self.engine in CONJUGATE_ENGINES else "cues"

    @property
    def paper_option(self) -> str:
        """What keeps a fit to the paper, if its `style` is not the default."""
        return "--preset paper" if self.preset == "paper" else f"--engine {self.engine}"


def _kinds(request: Request) -> frozenset[str]:
    if (spec := request.evidence) is None:
        return frozenset(KINDS if request.style == "cues" else [COMPARISONS])
    names = spec.split(",") if isinstance(spec, str) else spec
    kinds = frozenset(str(name).strip().lower() for name in names)
    for name in sorted(kinds) or [""]:
        check_choice("kind of evidence", name, KINDS)
    if request.style != "cues" and kinds != {COMPARISONS}:
        raise InputError(
            f"{request.paper_option} keeps to the paper, whose only evidence is comparisons. "
            "Leave out --evidence, or use the default preset with svi or nuts."
        )
    return kinds


def _checked(request: Request) -> tuple[Priors, Guidance, Encoder | None]:
    check_choice("engine", request.engine, ENGINES)
    for name in request.reviews or {}:
        check_choice("option for reviews", name, REVIEW_OPTIONS)
    priors = choose_priors(request.preset, request.engine, request.priors or {})
    if (encoder := request.encoder) is not None and request.style != "cues":
        raise InputError("An encoder needs the default preset, and the svi or nuts engine.")
    guidance = read_guidance(request.aspects, request.words)
    if request.style == "paper" and (guidance.words or any(guidance.aspect_words.values())):
        raise InputError(
            "The paper's model has no lexicon to add words to. Use the default preset."
        )
    return priors, guidance, Encoder(encoder) if isinstance(encoder, str | os.PathLike) else encoder


def _say(notes: Iterable[str], request: Request) -> None:
    for note in notes if request.progress else ():
        print(note, file=sys.stderr)


def _why_nothing(reviews: ReviewEvidence, notes: ReviewNotes | None, kinds: frozenset[str]) -> str:
    source = source_of(reviews.frame)
    if not len(reviews.frame):
        return f"{source} has a header, but no reviews."
    sought = " or ".join(kind.removesuffix("s") for kind in KINDS if kind in kinds)
    left_out = notes.left_out if notes and kinds == {COMPARISONS} else reviews.left_out()
    parts = [f"{source}: no {sought} was found, so there is nothing to rank.", *reviews.doubts]
    if left_out:
        parts.append(f"Left out: {'; '.join(f'{why} ({n:,})' for why, n in left_out.items())}.")
    if notes and notes.unknown_rivals:
        rivals = ", ".join(list(notes.unknown_rivals)[:5])
        parts.append(f"These look like rivals, which --catalog could list: {rivals}.")
    return " ".join(parts)


def build(source: Source, request: Request) -> tuple[Problem, Leftovers, ReviewNotes | None]:
    """Check the options, then read `source` up to the point of fitting."""
    (priors, guidance, encoder), kinds = _checked(request), _kinds(request)
    style, options, columns = request.style, request.reviews or {}, request.columns or {}
    source, (sheets, on_opinions) = rereadable(source), split_labels(request.labels)
    job = ReviewJob(
        kinds,
        options,
        guidance,
        on_opinions,
        request.language,
        encoder,
        request.seed,
        request.progress,
    )
    reviews = notes = None
    if not inputs.has_reviews(source, columns, options):
        pairs = inputs.read_compared(source, columns, request.winner_values, options, kinds)
        _say(pairs.notes, request)
    else:
        if request.evidence is None and style != "cues":
            warn(
                f"{request.paper_option} keeps to the paper, so it uses the reviews' comparisons "
                "alone, and not their opinions or stars."
            )
        reviews, found = read_evidence(source, job, lambda notes: _say(notes, request))
        extraction = found.extraction
        pairs = Pairs(extraction.comparisons, find_roles(extraction.comparisons, {}))
        notes = ReviewNotes.of(extraction) if COMPARISONS in kinds else None
        guidance = replace(guidance, words=found.words | guidance.words if style != "paper" else {})

    frame, roles = with_labels(pairs.frame, pairs.roles, sheets)
    table = inputs.usable_rows(pairs._replace(frame=frame, roles=roles), earliest=style == "paper")
    if reviews is not None and not reviews.counted.any():
        if not len(table.rows):
            raise InputError(_why_nothing(reviews, notes, kinds))
        reviews = None
    report_unused(table, need_one=reviews is None)
    if request.aspects is None and "first_mention" in roles:
        guidance = replace(guidance, count="auto")
    if style == "paper" or not request.owner_bias:
        table = replace(table, owner=np.zeros_like(table.owner))

    problem, work = None, Leftovers()
    if len(table.rows):
        problem, work = build_problem(
            table,
            guidance,
            style=style,
            priors=priors,
            encoder=encoder,
            seed=request.seed,
            progress=request.progress,
            counts=None if pairs.counts is None else pairs.counts[table.rows],
            aspects=comparison_aspects(table, reviews, strict=True) if reviews else None,
        )
        problem, work = (
            (one_voice_each(problem), work) if style == "cues" else written_out(problem, work)
        )
    if reviews is not None:
        problem = with_reviews(table, problem, reviews, priors, frozenset(request.priors or ()))
    assert problem is not None
    index = None if notes or reviews else inputs.index_of(source, len(frame))
    return replace(problem, index=index), work, notes
