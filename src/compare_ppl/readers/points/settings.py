"""The tuned numbers of the point reader."""

from dataclasses import dataclass

from compare_ppl.files.records import Record


@dataclass(frozen=True)
class PointSettings(Record):
    """A likeness is the cosine of two vectors.

    Attributes:
        words: how many of the corpus's commonest words get a vector.
        width: of the pretrained vectors, the part that is used.
        context: how far a word's vector moves towards those of the words that stand around it.
        empty_likeness: to a word such as "terrible", from which a word says nothing concrete.
        one_sided: the share of a word's uses on one side from which it takes that side by itself.
        plain_tone: from which a clause takes a side by itself.
        reach: the most tokens between a matter and the word that judges it.
        bare_words: up to which a clause needs no such word, if its side is known by its context.
        bare_chance: the probability from which it is.
        clauses: the most of each side that are grouped.
        seeds: how many groups each side starts with.
        seed_likeness: from which two words start only one group.
        core_likeness: from which a clause moves its group's centre.
        same_likeness: from which two groups are one.
        member_likeness: from which a clause may join a group.
        example_likeness: from which it joins a point that the user has added.
        key_likeness: from which a word stands for a group's matter.
        sense_likeness: from which a word says what another does, as "tiny" does for "small".
        matter_likeness: from which two words may be for one thing, as "rotor" and "brake" are.
        most_together: how many times as often as by chance two such words may share a clause.
        name_likeness: the least between a group and its name.
        name_uses: how often a large group's name must be used.
        least_support: the share of a group that must say what its name says.
        least_mentions: the share that must mention what it is said of.
        least_nouns: the share that must use a noun as one, for the group to be named for it.
        aspect_likeness: from which groups share an aspect.
        aspect_share: of the largest aspect's opinions, which another needs.
        fewest_reviews: that make a point.
    """

    kind = "point settings"

    words: int = 4000
    width: int = 128
    context: float = 0.7
    empty_likeness: float = 0.68
    one_sided: float = 0.75
    plain_tone: float = 1.0
    reach: int = 4
    bare_words: int = 10
    bare_chance: float = 0.9
    clauses: int = 15_000
    seeds: int = 100
    seed_likeness: float = 0.6
    core_likeness: float = 0.55
    same_likeness: float = 0.65
    member_likeness: float = 0.4
    example_likeness: float = 0.7
    key_likeness: float = 0.5
    sense_likeness: float = 0.4
    matter_likeness: float = 0.25
    most_together: float = 2.5
    name_likeness: float = 0.7
    name_uses: float = 2.5
    least_support: float = 0.2
    least_mentions: float = 0.35
    least_nouns: float = 0.15
    aspect_likeness: float = 0.55
    aspect_share: float = 0.1
    fewest_reviews: int = 3
    most_complaints: int = 60
    most_praise: int = 30
    most_aspects: int = 16
