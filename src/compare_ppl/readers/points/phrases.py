"""The phrases of a group's own clauses that could name it."""

import numpy as np
import pandas as pd
from scipy import sparse

from compare_ppl.language.languages import ENGLISH, contrasts
from compare_ppl.language.words import CONJUNCTIONS, FUNCTION_WORDS, PERSONS, PREPOSITIONS, word_set
from compare_ppl.readers.points.clauses import JUDGING_TONE
from compare_ppl.readers.points.grouping import totals
from compare_ppl.readers.points.groups import Statements
from compare_ppl.readers.points.meanings import counts, in_clauses

_LENGTH_SCORE = np.array([-2.6, -0.4, 0.2, 0.4, 0.4, 0.4])  # for each number of tokens
_MOST_MEMBERS = 500
_OPENERS = word_set("too keeps ne n")
_BEFORE_NOT = word_set("ca wo do does did could would will")
_BARRED = CONJUNCTIONS | PERSONS | word_set("this these that it my our me us also just really")
_TO = word_set("to")
_COPULAS = word_set("is was are were")
_DEFINITE = word_set("the my our your their")
_OF_PLACE = PREPOSITIONS - word_set("with of about")


class Phrases:
    """Finds the phrases of the clauses in each `group` of one language's `statements`."""

    def __init__(self, statements: Statements, centres: np.ndarray, group: np.ndarray) -> None:
        self.statements, self.centres, self.word = statements, centres, statements.word
        self.clauses, self.text = statements.clauses, statements.clauses.text
        self.group = np.where(pd.Series(group).groupby(group).cumcount() < _MOST_MEMBERS, group, -1)
        self.size = np.bincount(self.group + 1, None, len(centres) + 1)[1:]
        self.of_token = self.group[self.text.clauses.of_token]
        self.is_english = self.text.language == ENGLISH

    def verdicts(self) -> pd.DataFrame:
        """Each group's best phrase that takes its side, if it has one: "rooms are small".

        A good one is often used, is near the centre, and says nothing that few members say.

        Returns:
            By group: `name`; `matter` and `said`, the places in the meanings of such words as
            "rooms" and "small", or -1; `support`, the share of members that say the like; and
            `is_vague`, whether it has a verdict such as "poor".
        """
        clauses, text, settings = self.clauses, self.text, self.statements.settings
        (first, last, weight), complains = self._runs(), self.statements.complains
        tokens = first[:, None] + np.arange(len(_LENGTH_SCORE))
        inside, tokens = tokens <= last[:, None], tokens.clip(0, len(self.word) - 1)
        spelling = _numbered(self.of_token[first], np.where(inside, text.word[tokens], -1))
        one, as_written = np.unique(spelling, return_index=True)[1], np.bincount(spelling, weight)
        is_said = clauses.is_said | clauses.after(text.is_in(_COPULAS), 1, 2) & complains
        lean, mostly_said = (
            totals(spelling, values[tokens] * inside, len(one)) / np.bincount(spelling)[:, None]
            for values in (clauses.lean, is_said)
        )
        first, last, tokens, inside = first[one], last[one], tokens[one], inside[one]

        own, words = self.of_token[first], np.where(inside, self.word[tokens], -1)
        negator, verdict = inside & clauses.is_negator[tokens], lean > JUDGING_TONE
        takes_side = lean.sum(axis=1) > JUDGING_TONE
        is_idiom = (complains[tokens] & inside).any(axis=1) & self.is_english
        is_idiom &= (inside & (words < 0)).any(axis=1)  # "have to pay"
        gist = np.where(negator, -2, np.where(verdict | (words >= 0), text.lemma[tokens], -1))
        gist = _numbered(own, np.sort(gist))
        uses = np.bincount(gist, as_written)[gist]

        # What a word governs is what is said: not "stopped" in "stopped working", nor "hard to".
        governs = clauses.after(is_said & clauses.is_gerund | text.is_in(_TO), -1)[tokens]
        claimed = np.where(governs & verdict & (tokens < last[:, None]), -1, words)
        said = _first(np.where(mostly_said > 0.5, claimed, -1))
        fitting = self._share(self.word >= 0, own, claimed.T).T
        matters = np.where(mostly_said > 0.5, -1, claimed)
        matter = matters[np.arange(len(own)), (fitting * (matters >= 0)).argmax(axis=1)]
        is_denial = negator.any(axis=1) & ~(verdict & ~negator).any(axis=1) & self.is_english
        denied = self._share(clauses.after(clauses.is_negator, 1, 2, 3), own, said) * (said >= 0)
        support = np.where(is_denial, denied, self._share(is_said | complains, own, said))

        vague = (verdict & (words < 0) & ~text.is_in(FUNCTION_WORDS)[tokens]).sum(axis=1)
        likeness = self._likeness(own, words)
        score = 0.3 * np.log(uses) + 0.7 * np.log(as_written) + takes_side
        score += (
            4 * likeness
            + 2 * np.log(fitting.min(axis=1).clip(0.01, 0.7))
            + np.log(support.clip(0.01, 0.5))
        )
        score += _LENGTH_SCORE[last - first] - 0.8 * vague
        kept = (likeness >= settings.name_likeness) & (support >= settings.least_support)
        enough = np.minimum(settings.name_uses, self.size[own] / 10) * np.where(takes_side, 1, 2)
        kept &= (takes_side | is_idiom) & (uses >= enough) & (as_written >= enough / 2)
        about = {
            "said": said,
            "matter": matter,
            "support": support,
            "is_vague": vague > 0,
            "is_denial": is_denial,
        }
        return self._best(first, last, score, kept, about)

    def matters(self) -> pd.DataFrame:
        """The thing that each group speaks of most, if enough do of any: "front desk".

        In English it is a noun, and not one that only tells where or when, as "on the highway".

        Returns:
            By group: `name`, and the places in the meanings of its `first` and `last` word.
        """
        clauses, text, settings = self.clauses, self.text, self.statements.settings
        is_thing = (self.word >= 0) & (np.abs(clauses.word_tone) < 1)
        opens = is_thing & (self.of_token >= 0) & ~clauses.after(is_thing, 1)
        if self.is_english:
            is_subject = clauses.after(text.is_in(_COPULAS), -1, -2)
            opens &= (
                is_subject
                | clauses.after(text.is_in(_DEFINITE), 1)
                | self.statements.complains & ((text.word == text.lemma) | clauses.is_gerund)
            )
            opens &= ~clauses.after(text.is_in(_OF_PLACE), 2)
        first = np.flatnonzero(opens)
        tokens = np.column_stack([first, first + clauses.after(is_thing, -1)[first]])
        own, words = self.of_token[first], self.word[tokens]
        likeness = self._likeness(own, words)
        kept = likeness >= settings.name_likeness
        kept &= np.bincount(own, kept)[own] >= settings.least_matter * self.size[own]
        spelling = _numbered(own, text.word[tokens])
        uses = np.bincount(spelling, likeness**2)[spelling]
        return self._best(*tokens.T, uses, kept, {"first": words[:, 0], "last": words[:, 1]})

    def _runs(self) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """The first and last token of each run that can stand alone, and 1 if it says it all."""
        clauses, text, is_concrete = self.clauses, self.text, self.word >= 0
        clause, negator, after = text.clauses.of_token, clauses.is_negator, clauses.after

        def among(words: str) -> np.ndarray:
            return text.is_in(word_set(words))

        barred = clauses.is_name | ~text.is_word & ~among("-")
        barred |= text.is_in(_BARRED if self.is_english else contrasts(text.language))
        barred |= text.vocabulary.table(str.isdigit).take(text.word)
        barred |= after(among("too"), 1) & clauses.is_judging & ~is_concrete  # "too far"
        telling = is_concrete | clauses.is_judging | negator
        opener = text.is_in(_OPENERS) | text.is_in(_BEFORE_NOT) & after(negator, -1)
        opener |= among("have had") & after(among("to"), -1)
        opens = (telling | opener) & (self.of_token >= 0) & ~among("n't")
        opens &= ~after(is_concrete | opener, 1) & ~after(negator, 1, 2)
        closes = telling & ~after(is_concrete | negator, -1)
        closes &= (
            ~text.is_in(FUNCTION_WORDS) if self.is_english else ~negator | after(negator, 2, 3)
        )

        first = np.repeat(np.flatnonzero(opens), len(_LENGTH_SCORE))
        last = first + np.tile(np.arange(len(_LENGTH_SCORE)), opens.sum())
        first, last = (
            ends[last < text.clauses.bounds[clause[first] + 1]] for ends in (first, last)
        )
        bars, tells = (np.append(0, np.cumsum(marked)) for marked in (barred, telling))
        kept = closes[last] & (bars[last + 1] == bars[first])
        first, last = first[kept], last[kept]
        is_whole = tells[last + 1] - tells[first] == text.clauses.total(telling)[clause[first]]
        return first, last, np.where(is_whole, 1, 0.3)

    def _likeness(self, group: np.ndarray, words: np.ndarray) -> np.ndarray:
        """Of each row of `words` to the centre of its `group`."""
        meanings, rows = self.statements.meanings, np.indices(words.shape)[0]
        vectors = meanings.of(counts(rows, words, (len(words), len(meanings.words))))
        return np.einsum("ij,ij->i", vectors, self.centres[group])

    def _share(self, counted: np.ndarray, group: np.ndarray, word: np.ndarray) -> np.ndarray:
        """The share of each `group` with a `counted` token like each `word`; 1 for word -1."""
        senses, asked = self.statements.meanings.senses.astype(np.float32), np.unique(word)
        alike = sparse.csr_array(
            self.statements.alike(senses[asked], self.statements.settings.sense_likeness).T
        )
        used = np.where(counted & (self.of_token >= 0), self.word, -1)
        saying = (in_clauses(self.text, used, len(senses)) @ alike).astype(bool)
        members = totals(self.group, saying, len(self.centres)).toarray()
        return np.where(
            word < 0, 1, members[group, np.searchsorted(asked, word)] / self.size[group]
        )

    def _best(
        self,
        first: np.ndarray,
        last: np.ndarray,
        score: np.ndarray,
        kept: np.ndarray,
        about: dict[str, np.ndarray],
    ) -> pd.DataFrame:
        """What is known `about` each group's best `kept` run of tokens, and its text."""
        order = np.flatnonzero(kept)[np.argsort(-score[kept], kind="stable")]
        groups, place = np.unique(self.of_token[first[order]], return_index=True)
        text, best = self.text, order[place]
        review = text.clauses.review[text.clauses.of_token[first[best]]]
        spans = zip(review, text.start[first[best]], text.end[last[best]], strict=True)
        names = [" ".join(text.reviews[row][a:b].lower().split()) for row, a, b in spans]
        return pd.DataFrame({"name": names} | {k: v[best] for k, v in about.items()}, groups)


def _numbered(group: np.ndarray, codes: np.ndarray) -> np.ndarray:
    """A number for each row, the same for those in one `group` that have the same `codes`."""
    return pd.Series(group).groupby([group, *codes.T], sort=False).ngroup().to_numpy()


def _first(words: np.ndarray) -> np.ndarray:
    """The first of each row that is not -1, or -1."""
    return words[np.arange(len(words)), (words >= 0).argmax(axis=1)]
