"""A point's name: the short phrase in which its own clauses most often make it."""

from collections import Counter
from collections.abc import Iterator

import numpy as np
import pandas as pd

from compare_ppl.language.languages import ENGLISH
from compare_ppl.readers.points.clauses import COMPLAINT, STRONG_TONE, Clauses
from compare_ppl.readers.points.rules import EVENT, THING
from compare_ppl.readers.points.terms import Terms

_MOST_MEMBERS = 150
_GRADED = 0.25  # the share of a thing's uses that say only how good it is, from which it is "poor"
_LENGTH_WORTH = (1, 4, 6, 7, 5, 3)  # of a use, for each number of tokens from 1


class Namer:
    """Names points in one language. `term` is that of each token of the `clauses`."""

    def __init__(self, clauses: Clauses, terms: Terms, term: np.ndarray) -> None:
        after, among, negator = clauses.after, clauses.among, clauses.is_negator
        self.text, self.is_concrete = clauses.text, term >= 0
        self.is_compound, self.lean = term >= len(terms.words), clauses.lean
        self.opens = clauses.judges | negator | among("too keeps ca wo do does did could would")
        self.is_cut = among("n't") | clauses.is_negated  # from its "not"
        self.is_cut |= negator & after(among("do does did could would will"))
        self.closes = ~clauses.is_small & (clauses.judges | after(among("to the")))
        is_complaint = (clauses.side == COMPLAINT)[self.text.clauses.of_token]
        self.closes |= among("down off apart up out") & after(self.is_concrete) & is_complaint
        self.barred = clauses.is_name | ~self.text.is_word & ~among("-")
        self.barred |= self.text.vocabulary.table(str.isdigit).take(self.text.word)
        self.barred |= among("i we you it this that and but or so my our also just really very")

    def name(self, rule: pd.Series, members: pd.DataFrame) -> str:
        """For a row of the rules, from the uses that match it."""
        if has_noun := bool((members["about"] == rule["about"]).any()):
            members = members[members["about"] == rule["about"]]
        if rule["kind"] == THING:
            members = members[members["is_noun"] == members["is_noun"].max()]
        elif rule["kind"] > EVENT:
            members = members[members["part"] == members["part"].max()]
            size = members.groupby("term")["term"].transform("size")
            members = members[size > size.max() / 2]
        members = members.head(_MOST_MEMBERS)
        forms = Counter(map(self._spelled, members["first"], members["last"]))
        usual, uses = forms.most_common(1)[0]
        has_verdict, is_english = rule["kind"] > EVENT or has_noun, self.text.language == ENGLISH
        if has_verdict or rule["side"] != COMPLAINT or not is_english:
            fewest = max(2, len(members) / (50 if has_verdict or is_english else 6))
            if phrase := self._phrase(members, has_verdict, has_noun, fewest):
                return phrase
            if has_verdict and members["is_denied"].mean() > 0.5:
                return self._phrase(members, has_verdict, has_noun, 1) or f"not {usual}"
            if has_noun:
                return f"{usual} {self._spelled(*members['noun'].iloc[[0, 0]])}"
            return f"good {usual}" if is_english and not has_verdict else usual

        # No one phrase is true of all that is said against a thing.
        if rule["kind"] == EVENT or usual.endswith("ed"):
            gerunds = [form for form, _ in forms.most_common() if form.endswith("ing")]
            is_whole = usual.endswith(("ed", "s")) and uses > len(members) / 2
            return usual if is_whole or not gerunds else f"problems {gerunds[0]}"
        if members["is_graded"].mean() > _GRADED:
            return f"poor {usual}"
        return f"{singular if (singular := usual.removesuffix('s')) in forms else usual} problems"

    def _phrase(
        self, members: pd.DataFrame, has_verdict: bool, has_noun: bool, fewest: float
    ) -> str:
        """The best of those that at least the `fewest` `members` use; "" if there is none."""
        worth, uses = dict[str, float](), Counter[str]()
        for first, last, judge, noun in members[["first", "last", "judge", "noun"]].to_numpy():
            if has_verdict or (judge != last and not self.is_concrete[judge]):
                ends = [first, last, *[judge] * int(judge < first or not has_verdict)]
                ends += [noun, noun - self.is_compound[noun]] * has_noun
                for start, end in self._runs(min(ends), max(ends)):
                    uses[phrase := self._spelled(start, end)] += 1
                    is_mild = end == start and self.lean[start] < STRONG_TONE  # "replaced"
                    worth[phrase] = _LENGTH_WORTH[end - start] / (1 + 3 * is_mild)
        common = (phrase for phrase in uses if uses[phrase] >= fewest)
        best = max(common, key=lambda phrase: uses[phrase] * worth[phrase], default="")
        return best + " it" * best.endswith("worth")  # the one adjective that needs an object

    def _runs(self, first: int, last: int) -> Iterator[tuple[int, int]]:
        """The runs of tokens around these that can stand alone and add no other term."""
        spans = self.text.clauses
        low, high = spans.bounds[spans.of_token[first] :][:2]
        for start in range(first, max(first - 3, low - 1), -1):
            if (start < first and self.is_concrete[start]) or self.barred[start : last + 1].any():
                return
            if self.is_cut[start] or not (start == first or self.opens[start]):
                continue
            for end in range(last, min(last + 3, high, start + len(_LENGTH_WORTH))):
                if end > last and (self.is_concrete[end] or self.barred[end]):
                    break
                if end == last or self.closes[end]:
                    yield start, end

    def _spelled(self, first: int, last: int) -> str:
        """These tokens as their review has them, in lower case."""
        text = self.text
        review = text.reviews[text.clauses.review[text.clauses.of_token[first]]]
        return " ".join(review[text.start[first] : text.end[last]].lower().split())
