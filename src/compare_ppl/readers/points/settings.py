"""The tuned numbers of the point reader."""

from dataclasses import dataclass

from compare_ppl.files.records import Record


@dataclass(frozen=True)
class PointSettings(Record):
    """A likeness is the cosine of two vectors. A term's weight is its vector's length.

    Attributes:
        words: how many of the corpus's commonest words get a vector.
        width: of the pretrained vectors, the part that is used.
        empty_likeness: to a word such as "terrible", from which a word says nothing concrete.
        compound_share: of the rarer word's uses, from which two neighbours are one term.
        noun_share: of a term's uses, that must look like a noun's.
        same_likeness: of both senses and contexts, from which two terms are one concept.
        twin_likeness: from which two concepts make one point.
        plain_tone: from which a clause takes a side by itself.
        reach: the most tokens between a noun and the word that judges it, in English.
        one_sided: the share of a term's uses in complaints from which it implies one.
        often_faulted: the same for a noun in a review of at most `brief_review` clauses, in a
            clause of at most `brief_clause` terms.
        least_weight: of a term that can be a point with no verdict: "brakes", but not "side".
        telling_weight: of a verdict that needs no noun: "rattles", but not "rough".
        usual_share: of a verdict's nouns, from which its name has the commonest.
        pair_share: of what is said of a noun, from which one verdict on it is a point of its own.
        many: the uses from which that is so at any share, as is a denial such as "can't cancel".
        setting_share: the uses for each review from which a thing may be only the setting.
        setting_graded: it is, if a smaller share of them say that it is good or bad.
        aspect_likeness: from which concepts share an aspect.
        aspect_share: of the opinions on all aspects, which each needs.
        fewest_reviews: that make a point.
        least_merit: of a point, for each unit of the root of the reviews that make any.
    """

    kind = "point settings"

    words: int = 4000
    width: int = 128
    empty_likeness: float = 0.68
    compound_share: float = 0.2
    noun_share: float = 0.15
    same_likeness: float = 0.5
    twin_likeness: float = 0.48
    plain_tone: float = 0.8
    reach: int = 4
    one_sided: float = 0.75
    often_faulted: float = 0.35
    brief_review: int = 7
    brief_clause: int = 3
    least_weight: float = 7.5
    telling_weight: float = 11.0
    usual_share: float = 0.6
    pair_share: float = 0.2
    many: int = 60
    setting_share: float = 0.2
    setting_graded: float = 0.15
    aspect_likeness: float = 0.45
    aspect_share: float = 0.012
    fewest_reviews: int = 3
    least_merit: float = 0.25
    most_complaints: int = 60
    most_praise: int = 30
    most_aspects: int = 18
