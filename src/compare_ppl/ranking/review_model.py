"""Joining a table's stars and opinions to its comparisons, in one model."""

from dataclasses import replace

import numpy as np
import pandas as pd

from compare_ppl.errors import InputError, warn
from compare_ppl.language.names import name_key
from compare_ppl.modelling.comparisons import ComparisonTerm
from compare_ppl.modelling.priors import Priors
from compare_ppl.modelling.reviews import review_corpus
from compare_ppl.outcomes import UNKNOWN
from compare_ppl.ranking.problem import Problem
from compare_ppl.ranking.review_evidence import ReviewEvidence
from compare_ppl.readers.aspects.reader import GENERAL
from compare_ppl.readers.comparisons.aspects import Aspects, without_words
from compare_ppl.readers.comparisons.table import Comparisons
from compare_ppl.readers.copies import copy_groups
from compare_ppl.readers.guidance import OVERALL
from compare_ppl.wording import listed

_STRAY = 0.002  # the chance that a comparison is about an aspect of which it has no word


def comparison_aspects(table: Comparisons, reviews: ReviewEvidence, *, strict: bool) -> Aspects:
    """The comparisons' aspects, read as the opinions' are. One about none bears on the overall.

    A label that names some other aspect is an error if `strict`, and otherwise no label.
    """
    names = [OVERALL, *reviews.aspects]
    numbers = {GENERAL: 0} | {name_key(name): number for number, name in enumerate(names)}
    for name in table.aspect_names:
        if strict and reviews.aspects and name_key(name) not in numbers:
            raise InputError(
                f"A comparison is labelled with the aspect {name!r}, which is not among "
                f"{', '.join([*reviews.aspects, GENERAL])}. Add it with --aspects."
            )
    known = np.array([*(numbers.get(name_key(n), UNKNOWN) for n in table.aspect_names), UNKNOWN])
    aspects = without_words(names, known[table.aspect])
    if reviews.reader is None or table.spans is None:
        return aspects
    nameless = [
        f"{text[:a]} {text[b:c]} {text[d:]}"
        for text, (a, b, c, d) in zip(table.sentences, table.spans.tolist(), strict=True)
    ]
    chance = reviews.reader.aspects_of(nameless)
    chance = np.column_stack([np.prod(1 - chance, axis=1) ** 2, chance])
    return replace(aspects, evidence=np.log(chance + _STRAY).astype(np.float32))


def one_voice_each(problem: Problem) -> Problem:
    """`problem`, with the comparisons found in reviews weighted so that no writer counts twice.

    What one review says of one pair on one aspect shares a weight of 1. So does a long sentence
    that is listed again and again.
    """
    table, term = problem.table, problem.corpus.comparisons
    if "first_mention" not in table.roles or "review_row" not in table.frame:
        return problem
    rows = table.frame.iloc[table.rows]
    sides = np.sort([table.first, table.second], axis=0)
    pair = sides[0].astype(np.int64) * len(table.entities) + sides[1]
    pair = pair * term.aspects + term.evidence.max(axis=2).argmax(axis=1)
    # A row that was added by hand has no review, and speaks for itself.
    writer = rows[[name for name in ("review_row", "owner", "file") if name in rows]].assign(
        pair=pair, own=np.where(rows["review_row"] == "", np.arange(len(rows)), -1)
    )
    said = writer.groupby(list(writer), sort=False)["pair"].transform("size").to_numpy()
    group = copy_groups(rows[table.roles["sentence"]].tolist(), pair)
    listed = np.bincount(group)[group]
    if copies := round(np.sum((1 - 1 / listed)[listed > said])):
        warn(
            f"{copies:,} comparison{'s are copies' if copies > 1 else ' is a copy'} of another, "
            "word for word. Each such sentence counts once."
        )
    weight = term.weight / np.maximum(said, listed) * (1 if table.share is None else table.share)
    return replace(problem, corpus=problem.corpus.with_comparisons(weight=weight.astype("f4")))


def with_reviews(
    table: Comparisons,
    compared: Problem | None,
    reviews: ReviewEvidence,
    priors: Priors,
    given: frozenset[str],
) -> Problem:
    """The problem of all the evidence. `compared` is that of `table`, if it has a usable row.

    `given` names the priors that the user has set.
    """
    keys = set(map(name_key, table.entities))
    heard = np.unique(reviews.product[reviews.counted])
    more = [name for n in heard if name_key(name := reviews.products[n]) not in keys]
    table = replace(table, entities=[*table.entities, *more])
    numbers = pd.Index(list(map(name_key, table.entities))).get_indexer(
        list(map(name_key, reviews.products))
    )
    if lost := [name for name, n in zip(reviews.products, numbers, strict=True) if n == UNKNOWN]:
        warn(
            f"{len(lost):,} of {len(numbers):,} products are not ranked, since nothing could be "
            f"read about them: {listed(lost, 5)}."
        )
    product = np.append(numbers, UNKNOWN)[reviews.product]
    reviews = replace(reviews, products=table.entities, product=product)
    term: ComparisonTerm | None = None if compared is None else compared.corpus.comparisons
    rows = reviews.counted
    corpus = review_corpus(
        product[rows],
        reviews.stars[rows],
        reviews.channels[rows],
        len(table.entities),
        term,
        priors,
        given,
    )
    if compared is not None:
        return replace(compared, table=table, corpus=corpus, reviews=reviews)
    nothing = np.zeros(0, int)
    aspects = [OVERALL, *reviews.aspects]
    return Problem(table, aspects, nothing, priors, corpus, nothing, None, reviews=reviews)
