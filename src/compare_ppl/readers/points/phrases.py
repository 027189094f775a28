"""The phrase of a group's own clauses that names it best."""

from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy import sparse

from compare_ppl.language.languages import ENGLISH
from compare_ppl.language.tokeniser import LOWER
from compare_ppl.language.words import FUNCTION_WORDS, PREPOSITIONS, word_set
from compare_ppl.readers.points.clauses import IMPLIED, JUDGED, JUDGING_TONE, SAID
from compare_ppl.readers.points.grouping import totals
from compare_ppl.readers.points.groups import Statements
from compare_ppl.readers.points.meanings import counts
from compare_ppl.readers.points.runs import LONGEST, runs_of

_MOST_MEMBERS = 500
_LENGTH_SCORE = np.array([-2.6, -0.4, 0.2, 0.4, 0.4, 0.4])  # for each number of tokens
_IN_PART = 0.3  # what a use counts for where its clause says more
_COPULAS = word_set("is was are were")
_OF_PLACE = PREPOSITIONS - word_set("with of about")


class Phrase(NamedTuple):
    """Words are places in the meanings, or -1.

    Attributes:
        matter: "rooms" in "rooms are small".
        said: "small" there.
        needs: the part that a word like that, or else like the matter, must have in a member.
        support: the share of the group that says the like.
        is_vague: whether it has only a verdict such as "poor" to say of its matter.
    """

    text: str
    matter: int
    said: int = -1
    needs: int = JUDGED
    support: float = 1.0
    is_vague: bool = False


class Members:
    """The clauses in each `group` of one language's `statements`."""

    def __init__(self, statements: Statements, centres: np.ndarray, group: np.ndarray) -> None:
        self.statements, self.centres, self.word = statements, centres, statements.word
        self.clauses, self.text = statements.clauses, statements.clauses.text
        self.group = np.where(pd.Series(group).groupby(group).cumcount() < _MOST_MEMBERS, group, -1)
        self.size = np.bincount(self.group + 1, None, len(centres) + 1)[1:]
        self.of_token = self.group.astype(np.int16)[self.text.clauses.of_token]
        self.is_english = self.text.language == ENGLISH

    def verdicts(self) -> dict[int, Phrase]:
        """The best phrase that takes its group's side, for the groups that have one.

        A good one is often used, is near the centre, and says nothing that few members say.
        """
        clauses, text, settings = self.clauses, self.text, self.statements.settings
        complains = self.statements.complains
        is_said = clauses.is_said | clauses.after(text.is_in(_COPULAS), 1, 2) & complains
        first, last, is_whole = runs_of(clauses, self.word >= 0, self.of_token >= 0)
        tokens = first[:, None] + np.arange(LONGEST)
        inside, tokens = tokens <= last[:, None], tokens.clip(0, len(self.word) - 1)

        # One row for each spelling, with what its words do in most of its uses.
        spelling = _numbered(self.of_token[first], np.where(inside, text.word[tokens], -1))
        one = np.unique(spelling, return_index=True)[1]
        as_written = np.bincount(spelling, np.where(is_whole, 1, _IN_PART))
        lean, says = (
            totals(spelling, values[tokens] * inside, len(one)) / np.bincount(spelling)[:, None]
            for values in (clauses.lean, is_said)
        )
        first, last, tokens, inside = first[one], last[one], tokens[one], inside[one]
        group, words = self.of_token[first], np.where(inside, self.word[tokens], -1)
        negator, judges = inside & clauses.is_negator[tokens], lean > JUDGING_TONE
        gist = np.where(negator, -2, np.where(judges | (words >= 0), text.lemma[tokens], -1))
        gist = _numbered(group, np.sort(gist))
        uses = np.bincount(gist, as_written)[gist]

        # What it claims. "Stopped" in "stopped working" only leads to that, as does "hard to".
        leads = clauses.after(is_said & clauses.is_gerund | text.is_in(word_set("to")), -1)[tokens]
        claimed = np.where(leads & judges & (tokens < last[:, None]), -1, words)
        mentions = self._share(self.word >= 0, group, claimed.T).T
        said = _best_of(claimed, says > 0.5)
        is_matter = (claimed >= 0) & (says <= 0.5)
        matter = _best_of(claimed, mentions * is_matter)
        is_denial = negator.any(axis=1) & (said >= 0)
        stated, implied = (
            self._share(o, group, said) for o in (clauses.is_said, is_said | complains)
        )
        support, likeness = np.where(is_denial, stated, implied), self._likeness(group, words)
        vague = judges & (words < 0) & ~negator & ~text.is_in(FUNCTION_WORDS)[tokens]

        takes_side = lean.sum(axis=1) > JUDGING_TONE
        is_idiom = (complains[tokens] & inside).any(axis=1) & (inside & (words < 0)).any(axis=1)
        enough = np.minimum(settings.name_uses, self.size[group] / 10) * np.where(takes_side, 1, 2)
        kept = (uses >= enough) & (as_written >= enough / 2) & (support >= settings.least_support)
        kept &= likeness >= settings.name_likeness
        kept &= ~(is_matter & (mentions < settings.least_mentions)).any(axis=1)
        if self.is_english:
            kept &= takes_side | is_idiom  # "have to pay"
            kept &= ~(vague & (lean < 1)).any(axis=1)  # "told the front desk"
            kept &= ~negator.any(axis=1) | is_denial | (judges & ~negator).any(axis=1)
            kept &= (np.diff(is_matter, prepend=False) & is_matter).sum(axis=1) < 2
        else:
            kept &= takes_side

        score = 0.3 * np.log(uses) + 0.7 * np.log(as_written) + _LENGTH_SCORE[last - first]
        score += 4 * likeness + takes_side - 0.8 * vague.sum(axis=1)
        score += 2 * np.log(mentions.min(axis=1).clip(0.01, 0.7)) + np.log(support.clip(0.01, 0.5))
        needs = np.select([is_denial, said >= 0], [SAID, IMPLIED], JUDGED)
        facts = matter, said, needs, support, vague.any(axis=1) & (said < 0)
        return self._best(first, last, score, kept, facts)

    def nouns(self, *, own: bool = True) -> dict[int, Phrase]:
        """The thing that each group speaks of most, if enough do of any: "front desk".

        In English it is a noun, and not one that only tells where or when, as "on the highway".
        With `own` it may be the writer's, as "my bag" is, any one, or a doing such as "paying".
        """
        clauses, text, settings = self.clauses, self.text, self.statements.settings
        is_thing = (self.word >= 0) & (np.abs(clauses.word_tone) < 1)
        is_doing = self.statements.complains & clauses.is_gerund & own
        opens = is_thing & (self.of_token >= 0) & ~clauses.after(is_thing, 1)
        if self.is_english:
            definite = text.is_in(word_set("the their your my our" if own else "the their"))
            is_subject = clauses.after(text.is_in(_COPULAS), -1, -2)
            is_last = ~clauses.after(text.is_word & ~text.is_in(FUNCTION_WORDS), -1)
            is_one = clauses.after(text.is_in(word_set("a an no")), 1) & is_last & own
            is_alone = (clauses.room[0] == 0) & ~clauses.after(text.is_word, -1)  # in a list
            opens &= is_subject | clauses.after(definite, 1) | is_one | is_doing | is_alone
            opens &= (text.shape == LOWER) | (clauses.room[0] == 0)
            opens &= ~clauses.after(text.is_in(_OF_PLACE), 2)
        first = np.flatnonzero(opens)
        tokens = np.column_stack([first, first + clauses.after(is_thing, -1)[first]])
        group, words = self.of_token[first], self.word[tokens]
        likeness = self._likeness(group, words)
        kept = likeness >= settings.name_likeness
        uses = kept * np.where(is_doing[first], 3, 1)  # a verb has other forms too
        kept &= np.bincount(group, uses)[group] >= settings.least_nouns * self.size[group]
        spelling = _numbered(group, text.word[tokens])
        matter = _best_of(words[:, ::-1], self._share(self.word >= 0, group, words.T).T[:, ::-1])
        return self._best(*tokens.T, np.bincount(spelling, likeness**2)[spelling], kept, (matter,))

    def _likeness(self, group: np.ndarray, words: np.ndarray) -> np.ndarray:
        """Of each row of `words` to the centre of its `group`."""
        meanings, rows = self.statements.meanings, np.indices(words.shape)[0]
        vectors = meanings.of(counts(rows, words, (len(words), len(meanings.words))))
        return np.einsum("ij,ij->i", vectors, self.centres[group])

    def _share(self, counted: np.ndarray, group: np.ndarray, word: np.ndarray) -> np.ndarray:
        """The share of each `group` with a `counted` token like each `word`; 1 for word -1."""
        statements, asked = self.statements, np.unique(word)
        senses, spans = statements.meanings.senses, self.text.clauses
        alike = statements.alike(senses[asked].astype("f4"), statements.settings.sense_likeness)
        at = np.flatnonzero(counted & (self.of_token >= 0))
        used = counts(spans.of_token[at], self.word[at], (len(spans), len(senses)))
        saying = (used @ sparse.csr_array(alike.T)).astype(bool)
        members = totals(self.group, saying, len(self.centres)).toarray()
        share = members[group, np.searchsorted(asked, word)] / self.size[group]
        return np.where(word < 0, 1, share)

    def _best(
        self,
        first: np.ndarray,
        last: np.ndarray,
        score: np.ndarray,
        kept: np.ndarray,
        facts: tuple[np.ndarray, ...],
    ) -> dict[int, Phrase]:
        """Each group's best `kept` run of tokens, with the other `facts` of a `Phrase`."""
        order = np.flatnonzero(kept)[np.argsort(-score[kept], kind="stable")]
        groups, place = np.unique(self.of_token[first[order]], return_index=True)
        text, found = self.text, {}
        for group, run in zip(groups.tolist(), order[place], strict=True):
            review = text.reviews[text.clauses.review[text.clauses.of_token[first[run]]]]
            words = review[text.start[first[run]] : text.end[last[run]]].lower().split()
            found[group] = Phrase(" ".join(words), *(fact[run] for fact in facts))
        return found


def _numbered(group: np.ndarray, codes: np.ndarray) -> np.ndarray:
    """A number for each row, the same for those in one `group` that have the same `codes`."""
    return pd.Series(group).groupby([group, *codes.T], sort=False).ngroup().to_numpy()


def _best_of(words: np.ndarray, worth: np.ndarray) -> np.ndarray:
    """The first of each row's `words` that is worth the most; -1 if none is worth anything."""
    worth = worth * (words >= 0)
    return np.where(worth.any(axis=1), words[np.arange(len(words)), worth.argmax(axis=1)], -1)
