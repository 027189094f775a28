"""A file's aspects: its groups of clauses, merged where they are about one thing."""

from collections.abc import Collection
from typing import NamedTuple

import numpy as np

from compare_ppl.language.languages import ENGLISH
from compare_ppl.language.text import Text
from compare_ppl.language.vectors import unit
from compare_ppl.readers.points.clauses import SIDES
from compare_ppl.readers.points.grouping import nearest, totals
from compare_ppl.readers.points.groups import Groups, Statements
from compare_ppl.readers.points.phrases import Members

# Things name themselves. These are qualities of anything, which people seldom call by name. The
# words after a bar show that a quality is discussed, but have too many senses to be its seeds.
_QUALITIES = {
    "price": "price cost expensive overpriced affordable afford worth bargain | cheap value",
    "payment": "pay payment subscription subscribe paywall fee refund | premium trial free",
    "reliability": "reliable reliability durable durability defective | break broke stop work",
    "ease of use": "easy ease difficult difficulty confusing complicated intuitive | simple",
    "comfort": "comfort comfortable uncomfortable comfy | fit pain hurt",
    "service": "service staff rude polite courteous | friendly customer",
    "cleanliness": "clean cleanliness dirty spotless stain |",
    "noise": "noise noisy quiet | loud",
    "speed": "fast slow | speed quick",
    "size": "size roomy spacious tiny | small large big",
    "weight": "weight lightweight | heavy lighter",
    "design": "design style stylish ugly | look",
    "location": "location locate |",
}
_OFTEN, _MOSTLY = 0.3, 0.5
_SEEDS, _SEED_SHARE = 6, 0.08  # the most of a thing, and their least share of its commonest's uses


class _Aspect(NamedTuple):
    name: str
    seeds: list[str]
    clauses: np.ndarray  # a mask


def _has(text: Text, words: list[str]) -> np.ndarray:
    """Whether each clause has one of the `words`, or a form of one."""
    lemma, is_listed = text.lemma, text.vocabulary.among(frozenset(words))
    return text.clauses.total(is_listed[text.word] | is_listed[lemma]) > 0


def _candidates(statements: Statements, groups: Groups, weight: np.ndarray) -> list[_Aspect]:
    """A group is about its commonest word, if that is a thing, or else about any quality that it
    often speaks of. Things that are alike are one, and a group that is neither may join them.
    """
    text, meanings = statements.clauses.text, statements.meanings
    group = np.full(len(weight), -1)
    for side in SIDES:
        own, rows = np.flatnonzero(groups.side == side), statements.clauses.side == side
        vectors = meanings.of(statements.presence[rows])
        near = nearest(vectors, groups.centres[own], statements.settings.core_likeness)
        group[rows] = np.append(own, -1)[near]
    qualities = _QUALITIES if text.language == ENGLISH else {}
    listed = [words.replace("|", "").split() for words in qualities.values()]
    is_listed = np.isin(meanings.words, [word for words in listed for word in words])
    size = totals(group, weight, len(groups))
    uses = totals(group, statements.presence * weight[:, None], len(groups)).toarray()
    uses *= statements.near(groups.centres)
    members = Members(statements, groups.centres, group)
    nouns = {n: noun for n, noun in members.nouns().items() if not is_listed[noun.matter]}
    said = [np.full(len(weight), _OFTEN), *(_has(text, words) for words in listed)]
    quality = totals(group, np.column_stack(said) * weight[:, None], len(groups)).argmax(axis=1) - 1
    for number, noun in members.nouns(own=False).items():  # "the room", but not "my ears"
        if number in nouns and uses[number].argmax() == noun.matter:
            quality[number] = -1

    thing, sums = np.full(len(groups), -1), np.zeros_like(groups.centres)
    for number in sorted(np.flatnonzero(quality < 0), key=lambda n: (n not in nouns, -size[n])):
        likeness = unit(sums) @ groups.centres[number]
        is_near = likeness.max() > statements.settings.aspect_likeness
        if is_near or number in nouns:
            thing[number] = likeness.argmax() if is_near else number
            sums[thing[number]] += size[number] * groups.centres[number]

    uses, found = totals(thing, uses * ~is_listed, len(groups)), []
    for number in np.unique(thing[thing >= 0]):
        own = uses[number] * (uses.argmax(axis=0) == number)
        common = np.argsort(-own, kind="stable")[:_SEEDS]
        seeds = [meanings.words[n] for n in common if own[n] > _SEED_SHARE * own.max()]
        noun = max((nouns[n] for n in nouns if thing[n] == number), key=lambda n: own[n.matter])
        name = noun.text if own[noun.matter] >= _OFTEN * own.max() else seeds[0]
        found.append(_Aspect(name, seeds, np.append(thing, -1)[group] == number))
    for number, (name, words) in enumerate(qualities.items()):
        seeds = [word for word in words.split("|")[0].split() if text.vocabulary.find(word) >= 0]
        clauses = _has(text, seeds) | (np.append(quality, -1)[group] == number)
        within = (other.clauses for other in found if name in other.name.split())
        # "Noise" may be little but "noise cancellation".
        if all(weight @ (clauses & other) <= _MOSTLY * weight @ clauses for other in within):
            found.append(_Aspect(name, seeds, clauses))
    return found


def discover_aspects(
    statements: Statements, groups: Groups, wanted: int | None, taken: Collection[str] = ()
) -> dict[str, list[str]]:
    """Aspects by name, the most discussed first, each with its seed words.

    Args:
        wanted: How many to find, if the corpus has that many; None for as many as stand out.
        taken: The words of aspects that are named already.
    """
    clauses, settings = statements.clauses, statements.settings
    weight = np.clip(np.abs(clauses.tone) / 2, 0.1, 1) * (clauses.side != 0)
    for side in SIDES:  # so that a few complaints are not lost beside much praise
        weight[clauses.side == side] /= weight[clauses.side == side].sum() ** 0.7 + 1
    aspects = [
        aspect
        for aspect in _candidates(statements, groups, weight)
        if len(np.unique(clauses.text.clauses.review[aspect.clauses])) > 1
        and not {aspect.name, *aspect.seeds[:1]} & {*taken}
    ]
    sizes = np.array([weight @ aspect.clauses for aspect in aspects])
    least = 0 if wanted else settings.aspect_share * sizes.max(initial=0)
    found: dict[str, list[str]] = {}
    for number in np.argsort(-sizes, kind="stable"):
        if sizes[number] > least and len(found) < (wanted or settings.most_aspects):
            found.setdefault(aspects[number].name, aspects[number].seeds)
    return found
