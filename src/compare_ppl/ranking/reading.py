"""From a source of any kind to its `Evidence`."""

from dataclasses import replace

import numpy as np

from compare_ppl.errors import InputError, warn
from compare_ppl.files import Source, rereadable
from compare_ppl.files.columns import source_of
from compare_ppl.ranking import inputs
from compare_ppl.ranking.label_sheets import with_labels
from compare_ppl.ranking.request import Request
from compare_ppl.ranking.review_reading import read_reviews
from compare_ppl.readers.comparisons.aspects import Aspects
from compare_ppl.readers.comparisons.reader import (
    ComparisonReader,
    learn_comparisons,
    shared_aspects,
)
from compare_ppl.readers.comparisons.table import Comparisons, report_unused
from compare_ppl.readers.evidence import COMPARISONS, KINDS, Evidence
from compare_ppl.readers.guidance import Guidance


def _read_comparisons(
    table: Comparisons, request: Request, guidance: Guidance, aspects: Aspects | None = None
) -> tuple[Comparisons, ComparisonReader | None]:
    if guidance.count is None and not guidance.seeds and "first_mention" in table.roles:
        guidance = replace(guidance, count="auto")
    if request.style == "paper" or not request.owner_bias:
        table = replace(table, owner=np.zeros_like(table.owner))
    return learn_comparisons(
        table,
        guidance,
        style=request.style,
        encoder=request.encoder,
        seed=request.seed,
        progress=request.progress,
        aspects=aspects,
    )


def _why_nothing(evidence: Evidence, kinds: frozenset[str]) -> str:
    reviews, search = evidence.reviews, evidence.comparisons.search
    source = source_of(reviews.frame)
    if not reviews:
        return f"{source} has a header, but no reviews."
    sought = " or ".join(kind.removesuffix("s") for kind in KINDS if kind in kinds)
    left_out = search.left_out if search and kinds == {COMPARISONS} else evidence.left_out()
    parts = [f"{source}: no {sought} was found, so there is nothing to rank.", *reviews.doubts]
    if left_out:
        parts.append(f"Left out: {'; '.join(f'{why} ({n:,})' for why, n in left_out.items())}.")
    if search and search.unknown_rivals:
        rivals = ", ".join(list(search.unknown_rivals)[:5])
        parts.append(f"These look like rivals, which --catalog could list: {rivals}.")
    return " ".join(parts)


def _of_reviews(source: Source, request: Request) -> Evidence:
    if request.paper_option and not request.names_kinds:
        warn(
            f"{request.paper_option} keeps to the paper, so it uses the reviews' comparisons "
            "alone, and not their opinions or stars."
        )
    evidence, wanted = read_reviews(source, request)
    table, guidance = evidence.comparisons, request.guidance
    if request.style != "paper":
        guidance = replace(guidance, words=wanted | guidance.words)
    counts = evidence.reviews.counted.any()
    if not counts and not len(table.rows):
        raise InputError(_why_nothing(evidence, request.kinds))
    report_unused(table, need_one=not counts)
    if not counts:
        return Evidence.of_comparisons(*_read_comparisons(table, request, guidance))
    if not len(table.rows):
        return evidence
    aspects = shared_aspects(table, evidence.named_aspects, evidence.opinion_reader, strict=True)
    table, reader = _read_comparisons(table, request, guidance, aspects)
    return replace(evidence, comparisons=table, comparison_reader=reader)


def read_evidence(source: Source, request: Request) -> Evidence:
    """Read `source` once, whether it holds reviews, comparisons or votes."""
    columns, options = request.columns, request.options
    source = rereadable(source, options.get("encoding"))
    if inputs.has_reviews(source, columns, options):
        return _of_reviews(source, request)
    pairs = inputs.read_compared(source, columns, request.winner_values, options, request.kinds)
    request.say(pairs.notes)
    frame, roles = with_labels(pairs.frame, pairs.roles, request.comparison_labels)
    table = inputs.usable_rows(
        pairs._replace(frame=frame, roles=roles), earliest=request.style == "paper"
    )
    report_unused(table, need_one=True)
    table = replace(table, index=inputs.index_of(source, len(frame), pairs.positions))
    return Evidence.of_comparisons(*_read_comparisons(table, request, request.guidance))
