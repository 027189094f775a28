"""A file's aspects: its groups of clauses, merged where they are about one thing."""

from collections.abc import Collection
from dataclasses import replace

import numpy as np

from compare_ppl.language.languages import ENGLISH
from compare_ppl.language.text import Text
from compare_ppl.language.vectors import unit
from compare_ppl.language.words import word_set
from compare_ppl.readers.points.clauses import MENTIONED, SIDES
from compare_ppl.readers.points.grouping import totals
from compare_ppl.readers.points.groups import Groups, Statements
from compare_ppl.readers.points.meanings import counts
from compare_ppl.readers.points.phrases import Phrases

# Things name themselves. These are qualities of anything, which people seldom call by name.
_QUALITIES = {
    "price": "price cost expensive cheap overpriced affordable afford worth value bargain",
    "payment": "pay payment subscription subscribe paywall premium free trial fee bill refund",
    "reliability": "reliable reliability durable durability break broke defective damage stop work",
    "ease of use": "easy ease simple difficult difficulty confusing complicated intuitive navigate",
    "comfort": "comfort comfortable uncomfortable comfy fit pain hurt",
    "service": "service staff customer rude polite friendly courteous",
    "cleanliness": "clean cleanliness dirty spotless stain",
    "noise": "noise noisy quiet loud",
    "speed": "speed fast slow quick quickly",
    "size": "size small large big tiny roomy spacious compact",
    "weight": "weight heavy lighter lightweight",
    "design": "design style look stylish beautiful ugly",
    "location": "location locate",
}
_OF_QUALITY = 0.5  # the share of a group's clauses with such a word, from which it is a quality
_SEEDS, _SEED_SHARE = 8, 0.05


def _has(text: Text, words: str) -> np.ndarray:
    """Whether each clause has one of the `words`, or a form of one."""
    lemma, is_listed = text.lemma, text.vocabulary.among(word_set(words))
    return text.clauses.total(is_listed[text.word] | is_listed[lemma]) > 0


def discover_aspects(
    statements: Statements, groups: Groups, wanted: int | None, taken: Collection[str] = ()
) -> dict[str, list[str]]:
    """Aspects by name, the most discussed first, each with its seed words.

    Args:
        wanted: How many to find, if the corpus has that many; None for as many as stand out.
        taken: The words of aspects that are named already.
    """
    clauses, meanings, settings = statements.clauses, statements.meanings, statements.settings
    group = statements.join(replace(groups, needs=np.full(len(groups), MENTIONED)))
    weight = np.clip(np.abs(clauses.tone) / 2, 0.1, 1) * (group >= 0)
    for side in SIDES:  # so that a few complaints are not lost beside much praise
        weight[clauses.side == side] /= np.sqrt(weight[clauses.side == side].sum() + 1)
    size = totals(group, weight, len(groups))
    uses = totals(group, statements.presence * weight[:, None], len(groups)).toarray()
    uses *= statements.near(groups.centres)
    text = clauses.text
    qualities = _QUALITIES if text.language == ENGLISH else {}
    said = [np.full(len(weight), _OF_QUALITY), *(_has(text, own) for own in qualities.values())]
    aspect = totals(group, np.column_stack(said) * weight[:, None], len(groups)).argmax(axis=1) - 1

    names = dict(enumerate(qualities))
    matters = Phrases(statements, groups.centres, group).matters()["name"].to_dict()
    sums = totals(aspect, groups.centres * size[:, None], len(qualities) + len(groups))
    for number in sorted(np.flatnonzero(aspect < 0), key=lambda n: (n not in matters, -size[n])):
        likeness = unit(sums) @ groups.centres[number]
        if likeness.max() > settings.aspect_likeness:
            aspect[number] = likeness.argmax()
        elif number in matters:
            aspect[number] = len(names)
            names[len(names)] = matters[number]
        else:
            continue
        sums[aspect[number]] += size[number] * groups.centres[number]

    size, uses = totals(aspect, size, len(names)), totals(aspect, uses, len(names))
    shape = len(names), len(clauses.text.reviews)
    made = counts(np.append(aspect, -1)[group], clauses.text.clauses.review, shape)
    size *= (np.diff(made.indptr) > 1) & (
        2 * uses @ np.isin(meanings.words, [*taken]) < uses.sum(axis=1)
    )
    least = 0 if wanted else settings.aspect_share * size.max(initial=0)
    ranked = np.argsort(-size, kind="stable")[: np.count_nonzero(size > least)]
    found: dict[str, list[str]] = {}
    for number in ranked[: wanted or settings.most_aspects]:
        own = uses[number] * (uses.argmax(axis=0) == number)
        common = np.argsort(-own, kind="stable")[:_SEEDS]
        seeds = [meanings.words[n] for n in common if own[n] > _SEED_SHARE * own.max()]
        found.setdefault(names[number], seeds)
    return found
