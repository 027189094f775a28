"""The opinion reader's tuned numbers."""

from dataclasses import dataclass, field

from compare_ppl.files.records import Record
from compare_ppl.language.english.valence import Rules
from compare_ppl.readers.aspects.settings import AspectSettings

type Curve = tuple[tuple[float, ...], tuple[float, ...]]
"""Some values and what each becomes, for `np.interp`."""


@dataclass(frozen=True)
class ReaderSettings(Record):
    """They are saved with a reader, so that it goes on reading as it did.

    A tone is 0 for neutral, 1 for "good", 3 for "superb" and -3 for "bad".
    """

    kind = "reader settings"

    aspects: AspectSettings = field(default_factory=AspectSettings)
    rules: Rules = field(default_factory=Rules)

    # The sample that it learns from
    most_reviews: int = 30_000
    most_characters: int = 6_000_000

    # A clause's tone before anything is learned
    user_strength: float = 2.4  # of a word that the user calls good or bad
    blame_weight: float = 1.3  # people praise lightly, and complain when they mean it
    # From the lexicon's scale to tones, for "clear", "good", "great": faint praise counts little.
    praise_grades: Curve = (0, 1.3, 1.9, 2.5, 4.3), (0, 0.3, 1.05, 2.1, 4.8)
    marks: Curve = (0.1, 0.6, 1), (-2.5, 0, 3.3)  # from "1/10" to "10/10"
    heading_tone: float = 1.5  # the least that a clause has under "Pros:" or "Cons:"
    plainly_otherwise: float = 1.8  # the tone at which its own words outweigh its heading
    short_clause: int = 6  # words; a longer one needs a stronger tone for that

    # What the corpus teaches
    fewest_uses: int = 3  # of a word or pair that is learned from
    pair_weight: float = 0.7  # of a pair of words, beside a word
    penalty: float = 4.0  # of the ridge regression
    gain: float = 2.3  # tone for each standard deviation of mood
    lexicon_explains: float = 0.6  # the share of the lexicon's slope on the mood not relearned
    half_trust: int = 50  # reviews at which what the corpus adds to the lexicon counts half
    trusted_stars: float = 0.4  # their correlation with the text from which stars teach in full
    neutral_shift: float = 0.2  # with no lexicon: from the usual review's stars to the middling

    # A review's tone
    narrative_weight: float = 0.6  # of a clause with no tone, beside 1 for each unit of tone
    usual_clauses: float = 4.0  # of the corpus's mean tone, which steady a short review's

    # The log odds of praise
    side_weight: float = 1.25  # of the clause's tone
    side_weight_unlisted: float = 1.7  # the same, in a language with no lexicon
    context_weight: float = 2.7  # of the tone of the rest of its review
    after_contrast: float = -0.1  # the factor on that, in a clause that opens with "but"
    context_fades: float = 1.2  # the clause's tone at which that counts half

    # The log odds that a clause judges
    opinion_bias: float = -1.8
    opinion_weight: float = 1.1  # of the strength of its tone and of its words
    opinion_weight_unlisted: float = 2.4  # of its tone's, in a language with no lexicon
    aspect_weight: float = 1.5  # of its being about an aspect
    question_weight: float = -1.0

    # The factors that make a clause less safe to quote
    quote_lengths: Curve = (1, 3, 9, 16, 30), (0.5, 1, 1, 0.7, 0.3)  # words
    quote_distances: Curve = (3, 8), (1, 0.4)  # from verdict to aspect
    quote_chances: Curve = (0.5, 0.8, 0.85, 0.97), (0.2, 0.5, 0.75, 1)
    quote_mixed: float = 0.5  # for each word of the other side
    quote_hedged: float = 0.45
    quote_negated: float = 0.8
