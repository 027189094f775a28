"""Giving each group a name, and narrowing it to the clauses of which that name is true."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from compare_ppl.language.languages import ENGLISH
from compare_ppl.language.vectors import unit
from compare_ppl.readers.points.clauses import COMPLAINT, IMPLIED, JUDGED, PRAISE, SAID
from compare_ppl.readers.points.grouping import Sample
from compare_ppl.readers.points.groups import Groups, Statements
from compare_ppl.readers.points.phrases import Phrases

_PLAIN_NAMES = {COMPLAINT: "{} problems", PRAISE: "good {}"}
_MOST_SAY = 0.6  # the share of a group from which its name leaves too few for a point of their own


def named_groups(samples: Sequence[Sample], groups: Groups) -> tuple[Groups, list[str]]:
    """The `groups` that can be named, in the first language that can, and their names."""
    named, names = groups.take(np.zeros(0, int)), list[str]()
    unnamed = np.ones(len(groups), bool)
    for statements, _ in samples:
        for number, name, group in _named(statements, groups, unnamed.copy()):
            named, unnamed[number] = named + group, False
            names.append(name)
    return named, names


def _named(
    statements: Statements, groups: Groups, wanted: np.ndarray
) -> list[tuple[int, str, Groups]]:
    """A group takes its best phrase, or else is named for its matter. With neither it is no point.

    Where a phrase such as "can't cancel" leaves out many complaints of a matter that is seldom
    praised, they make a second point: "subscription problems".
    """
    meanings, joined = statements.meanings, statements.join(groups)
    phrases = Phrases(
        statements, groups.centres, np.where(np.append(wanted, 0)[joined], joined, -1)
    )
    verdicts, matters = (
        table.to_dict("index") for table in (phrases.verdicts(), phrases.matters())
    )
    senses = np.pad(meanings.senses.astype(np.float32), ((0, 1), (0, 0)))  # so that -1 has none
    is_english, found = statements.clauses.text.language == ENGLISH, []
    for number in np.flatnonzero(wanted):
        verdict, matter, group = verdicts.get(number), matters.get(number), groups.take([number])
        words = [matter["first"], matter["last"]] if matter else []
        # A name such as "big mistake" judges no thing.
        if verdict and (
            verdict["said"] >= 0 or not verdict["is_vague"] or verdict["matter"] in words
        ):
            needs = JUDGED if verdict["said"] < 0 else SAID if verdict["is_denial"] else IMPLIED
            keys = senses[[verdict["matter"]]], senses[[verdict["said"]]]
            found.append(
                (
                    number,
                    verdict["name"],
                    Groups(group.side, group.centres, *keys, np.array([needs])),
                )
            )
            if verdict["support"] > _MOST_SAY or not meanings.complains[words].any():
                continue
        if matter and is_english:
            name, lemma = matter["name"], meanings.words[words[1]]
            is_plural = group.side[0] == COMPLAINT and name.endswith(lemma + "s")
            name = _PLAIN_NAMES[group.side[0]].format(name[:-1] if is_plural else name)
            sense = unit(senses[words].sum(axis=0, keepdims=True))
            found.append((number, name, replace(group, matters=sense)))
    return found
