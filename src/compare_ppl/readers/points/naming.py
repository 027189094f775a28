"""Giving each group a name, and narrowing it to the clauses of which that name is true."""

from collections.abc import Iterator, Sequence

import numpy as np

from compare_ppl.language.languages import ENGLISH
from compare_ppl.readers.points.clauses import PRAISE
from compare_ppl.readers.points.grouping import Sample
from compare_ppl.readers.points.groups import Groups, Statements
from compare_ppl.readers.points.phrases import Members, Phrase

_MOST_SAY = 0.6  # the share of a group from which its name leaves too few for a point of their own


def named_groups(samples: Sequence[Sample], groups: Groups) -> tuple[Groups, list[str]]:
    """The `groups` that can be named, in the first language that can, and their names.

    Groups that are one point in other words have one name.
    """
    named, names = groups.take(np.zeros(0, int)), list[str]()
    unnamed = np.ones(len(groups), bool)
    for statements, _ in samples:
        joined = statements.join(groups)
        members = Members(
            statements, groups.centres, np.where(np.append(unnamed, 0)[joined], joined, -1)
        )
        if found := list(_phrases(members, groups.side)):
            numbers, phrases = zip(*found, strict=True)
            _, matter, said, needs, *_ = map(np.array, zip(*phrases, strict=True))
            senses = np.pad(statements.meanings.senses.astype("f4"), ((0, 1), (0, 0)))  # for -1
            own = groups.take(np.array(numbers))
            own = Groups(own.side, own.centres, senses[matter], senses[said], needs)
            named, unnamed[[*numbers]] = named + own, False
            names += _one_name_each(statements, own, phrases)
    return named, names


def _phrases(members: Members, side: np.ndarray) -> Iterator[tuple[int, Phrase]]:
    """A group takes its best phrase, or else is named for its noun. With neither it is no point.

    Where a phrase such as "can't cancel" leaves out many complaints of a matter that is seldom
    praised, they make a second point: "subscription problems".
    """
    verdicts, nouns, meanings = members.verdicts(), members.nouns(), members.statements.meanings
    for number in sorted(verdicts.keys() | nouns.keys()):
        verdict, noun = verdicts.get(number), nouns.get(number)
        # "Big mistake" finds fault with no thing.
        if verdict and (not verdict.is_vague or (noun and verdict.matter == noun.matter)):
            yield number, verdict
            if verdict.support > _MOST_SAY or not (noun and meanings.complains[noun.matter]):
                continue
        if noun and members.text.language == ENGLISH:
            is_plural = noun.text.endswith(meanings.words[noun.matter] + "s")
            faulted = f"{noun.text[:-1] if is_plural else noun.text} problems"
            yield (
                number,
                noun._replace(text=f"good {noun.text}" if side[number] == PRAISE else faulted),
            )


def _one_name_each(statements: Statements, groups: Groups, phrases: Sequence[Phrase]) -> list[str]:
    """The `phrases`, but where two mean the same, the earlier for both.

    "Mileage" and "economy" are alike and stand in for each other. "Cancel" and "refund" are as
    alike, but often share a clause, so they are two things.
    """
    settings, names = statements.settings, [phrase.text for phrase in phrases]
    matter, said = (np.array([getattr(p, part) for p in phrases]) for part in ("matter", "said"))
    word, is_single = np.maximum(matter, said), (matter < 0) | (said < 0)
    kind = np.where(is_single, 2 * groups.side + (said >= 0), np.nan)
    used, senses = statements.presence[:, word], groups.matters + groups.verdicts
    together = (used.T @ used).toarray()
    by_chance = np.outer(together.diagonal(), together.diagonal()) / used.shape[0]
    is_same = (kind[:, None] == kind) & (senses @ senses.T > settings.matter_likeness)
    is_same &= groups.centres @ groups.centres.T > settings.core_likeness
    is_same &= (together <= settings.most_together * by_chance) | (word[:, None] == word)
    letters = np.array(["".join(filter(str.isalnum, name)) for name in names])
    for later, earlier in enumerate((is_same | (letters[:, None] == letters)).argmax(axis=1)):
        names[later] = names[earlier]
    return names
