"""The aspect reader's tuned numbers."""

from dataclasses import dataclass

from compare_ppl.files.records import Record


@dataclass(frozen=True)
class AspectSettings(Record):
    """The weights are log odds, chosen on the development halves of four labelled sets."""

    kind = "aspect settings"

    # Which words first stand for an aspect
    anchor_cosine: float = 0.4  # with the name, at which a word half stands for it
    anchor_slope: float = 9.0
    theme_anchor: float = 0.8
    common_share: float = 0.02  # of sentences; a word in so many counts half in a name or sentence

    # How that spreads between words of like meaning
    neighbours: int = 1500  # the commonest words, which can pass it on
    neighbour_cosine: float = 0.2  # below which words are not neighbours
    neighbour_frequency: float = 0.6  # the power of its uses by which a neighbour counts
    no_neighbour: float = 0.04  # the weight of belonging nowhere, so a faint neighbour says little
    rounds: int = 12
    usual_cosine: float = 0.045  # between common words, by vectors made from the corpus

    # A word's odds
    bias: float = -4.5
    known_weight: float = -6.0  # of the aspect's having many words already, which leave few to find
    many_known: float = 6.0  # words at which that counts half
    name_weight: float = 3.2  # of its cosine with the name
    theme_weight: float = 5.1  # of being in the thesaurus
    fragment_weight: float = -3.0  # of being only a part of a seed, like "air" in "air con"
    neighbour_weight: float = 5.2  # of its neighbours' belonging
    rival_weight: float = -7.0  # of their belonging more to another aspect
    stray_weight: float = -6.0  # of its falling short of the `usual_company`
    usual_company: float = 0.2  # the least cosine of a word's company with the aspect's
    few_uses: float = 8.0  # at which what the corpus shows of a word counts half
    seed_chance: float = 0.97  # for the name, and the user's seeds
    theme_chance: float = 0.85  # for a word of the thesaurus that the corpus does not have

    # A clause's odds
    company_weight: float = 3.6  # of its words' keeping the same company as the aspect's
    carried: float = 0.5  # what a clause with no aspect gets from the one before it
