"""The tuned numbers of the comparisons' reader."""

from dataclasses import dataclass

from compare_ppl.files.records import Record


@dataclass(frozen=True)
class ComparisonSettings(Record):
    """A fit keeps its own, since what it learns is added to them.

    Attributes:
        lexicon: the log odds that one clear comparative is worth.
        first_mention: the lean towards the earlier mention, in comparatives.
        habit: the log odds that the earlier mention wins, whatever the words.
        turn: the lean away from the earlier mention after a comma, and again after "but".
        by_reach: a judgement's weight for each `Reach`.
        plain: the weight of praise that does not compare.
        conceded: the weight of what is granted before the real comparison: "it is quicker, but".
        with_encoder: the shares of the lexicon and of an encoder, which mostly agree.
        scales: the prior standard deviations of what labels teach: of the sentence's structure,
            its wording, and an encoder's vectors.
        far_word: how much a word far from the comparing word counts towards the aspect.
        stray: the chance that a comparison is about an aspect of which it has no word.
        unlabelled: the sentences' worth of belief that a word has no aspect, against labels.
        trusted: the same of belief that an aspect's own words find all its sentences.
        denial: the polarity of a negator that denies no judgement: "cannot fold".
        negation_reach: how many words a negator covers at most.
        wish_reach: the same for a wish or a condition.
        pivot_reach: how far a standard may stand from its pivot.
        direct_reach: how far, for the link to be beyond doubt.
    """

    kind = "comparison settings"

    lexicon: float = 3.2
    first_mention: float = 0.25
    habit: float = 0.7
    turn: float = 0.18
    by_reach: tuple[float, ...] = (1.0, 0.6, 0.3, 0.03)
    plain: float = 0.35
    conceded: float = 0.4
    with_encoder: tuple[float, ...] = (0.25, 0.95)
    scales: tuple[float, ...] = (0.5, 0.15, 2.0)
    far_word: float = 0.35
    stray: float = 0.002
    unlabelled: float = 0.5
    trusted: float = 75.0
    denial: float = -0.5
    negation_reach: int = 6
    wish_reach: int = 12
    pivot_reach: int = 12
    direct_reach: int = 9
