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
from compare_ppl.readers.comparisons.aspects import Aspects, aspects_of_reviews
from compare_ppl.readers.comparisons.reader import ComparisonReader, learn_comparisons, read_like
from compare_ppl.readers.comparisons.table import Comparisons, SearchNotes, report_unused
from compare_ppl.readers.evidence import COMPARISONS, KINDS, Evidence
from compare_ppl.readers.guidance import Guidance
from compare_ppl.readers.workers import Workers, open_workers


def _read_comparisons(
    table: Comparisons,
    request: Request,
    guidance: Guidance,
    workers: Workers,
    aspects: Aspects | None = None,
) -> tuple[Comparisons, ComparisonReader | None]:
    if guidance.count is None and not guidance.seeds and "first_mention" in table.roles:
        guidance = replace(guidance, count="auto")
    if request.style == "paper" or not request.owner_bias:
        table = replace(table, owner=np.zeros_like(table.owner))
    if request.like and (reader := request.like.comparison_reader):
        return read_like(table, reader, request.like.aspects)
    return learn_comparisons(
        table,
        guidance,
        style=request.style,
        encoder=request.encoder,
        workers=workers,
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
    parts = [f"{source}: no {sought} was found, so there is nothing to rank.", *reviews.doubts]
    if not search or kinds != {COMPARISONS}:
        search = SearchNotes(0, evidence.left_out(), {}, search.unknown_rivals if search else {})
    return " ".join([*parts, *search.hints()])


def _of_reviews(source: Source, request: Request, workers: Workers) -> Evidence:
    if request.paper_option and not request.names_kinds:
        warn(
            f"{request.paper_option} keeps to the paper, so it uses the reviews' comparisons "
            "alone, and not their opinions or stars."
        )
    evidence = read_reviews(source, request, workers)
    table, alone = evidence.comparisons, not evidence.reviews.counted.any()
    if alone and (request.like or not len(table.rows)):
        raise InputError(_why_nothing(evidence, request.kinds))
    report_unused(table, need_one=alone)
    if not len(table.rows):
        return evidence
    assert evidence.opinion_reader is not None
    assert evidence.finder is not None
    guidance = replace(request.guidance, words=evidence.finder.own_words)
    aspects = aspects_of_reviews(table, evidence.opinion_reader, alone=alone)
    table, reader = _read_comparisons(table, request, guidance, workers, aspects)
    if alone:
        return Evidence.of_comparisons(table, reader)
    return replace(evidence, comparisons=table, comparison_reader=reader)


def _of_pairs(source: Source, request: Request, workers: Workers) -> Evidence:
    if request.like:
        raise InputError("--like is for reviews, but this table holds comparisons or votes.")
    pairs = inputs.read_compared(
        source, request.columns, request.winner_values, request.options, request.kinds
    )
    request.say(pairs.notes)
    frame, roles = with_labels(pairs.frame, pairs.roles, request.comparison_labels)
    table = inputs.usable_rows(frame, roles, pairs.counts, earliest=request.style == "paper")
    report_unused(table, need_one=True)
    table = replace(table, index=inputs.index_of(source, len(frame), pairs.positions))
    return Evidence.of_comparisons(*_read_comparisons(table, request, request.guidance, workers))


def read_evidence(source: Source, request: Request) -> Evidence:
    """Read `source` once, whether it holds reviews, comparisons or votes."""
    options = request.options
    source = rereadable(source, options.get("encoding"))
    read = _of_reviews if inputs.has_reviews(source, request.columns, options) else _of_pairs
    with open_workers(options.get("workers"), options.get("scheduler")) as workers:
        evidence = read(source, request, workers)
    if len(request.audit) and not evidence.has_opinions:
        raise InputError("An audit checks the opinions in reviews, and none are read here.")
    return evidence
