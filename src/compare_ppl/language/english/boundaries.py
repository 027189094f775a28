"""What English words say about where a sentence or a clause begins."""

import numpy as np

from compare_ppl.language.english.lexicon import COMPARATIVES
from compare_ppl.language.stream import SPACE, Stream
from compare_ppl.language.tokeniser import LOWER, TITLE
from compare_ppl.language.words import (
    AUXILIARIES,
    CONJUNCTIONS,
    DETERMINERS,
    PREPOSITIONS,
    word_set,
)

SUBJECTS = word_set("i we they he she")

_NEVER_LAST = word_set("vs v e.g eg i.e ie cf mr mrs ms dr prof st mt approx appx esp incl")
_SHORT_FORMS = word_set("""
    in ft yd mi cm mm km oz lb lbs kg gal qt sq cu sec min mins hr hrs mo mos yr yrs etc no
    max avg est inc co corp ltd jr sr jan feb aug sept oct nov dec
""")
_OPENERS = SUBJECTS | word_set("""
    it its the this that these those you my our there a an but and so if when
    after also however overall very not no what then now great good
""")
_CONTINUERS = word_set("than is was are were has had which with of")
_DEGREES = word_set("much far way lot slightly even")
_VERBS = AUXILIARIES - word_set("be been being") | word_set("ca wo")
_LINKS = CONJUNCTIONS | PREPOSITIONS | DETERMINERS | AUXILIARIES
# After these a subject goes on with the same thought: "I think it is", "the best car I have had".
_LEADS_ON = _LINKS | word_set("""
    what why how whether once then now also all only n't not
    think thought say said says know knew feel felt feels hope hoped wish guess believe find found
    sure glad mean means seems seem realize realized noticed told heard admit expect expected
    maybe sometimes overall actually unfortunately otherwise plus here cause
""")
_NO_CONTRAST_AFTER = word_set("nothing anything everything all none")


def is_abbreviation(before: Stream, initial: np.ndarray, after: Stream) -> np.ndarray:
    """Whether each dot between a token `before` and one `after` leaves the sentence open."""
    opens = (after.shape == TITLE) & after.is_in(_OPENERS)
    return (
        (before.is_in(_NEVER_LAST) & ~(initial & (before.shape == TITLE)))  # "Mark V." may end one
        | ((initial | before.is_in(_SHORT_FORMS)) & ~opens)
        # Any other short word may be one too, if the sentence plainly goes on.
        | (
            before.vocabulary.table(_is_short)[before.word]
            & after.is_in(_CONTINUERS)
            & (after.shape == LOWER)
        )
    )


def is_unfinished(before: Stream, after: Stream) -> np.ndarray:
    """Whether the words `before` and `after` each line end belong to one sentence."""
    needs_more = _LINKS - word_set("this that") | SUBJECTS | _DEGREES | word_set("very more less")
    return before.is_in(needs_more) | (before.is_word & after.is_in(_CONTINUERS | PREPOSITIONS))


def true_contrasts(tokens: Stream, contrast: np.ndarray) -> np.ndarray:
    """The positions of `contrast` but for "nothing but trouble", and of "however" after a word."""
    however = np.flatnonzero(tokens.is_in(word_set("however though yet while")))
    opens = tokens.at(however, 1).is_in(SUBJECTS | word_set("it the this my there"))
    return np.append(contrast[~tokens.at(contrast, -1).is_in(_NO_CONTRAST_AFTER)], however[opens])


def unmarked_clauses(tokens: Stream, clauses: np.ndarray) -> np.ndarray:
    """The positions inside `clauses` where another begins, with no punctuation to show it."""
    return np.append(_after_and(tokens, clauses), _run_ons(tokens))


def opening_capitals(tokens: Stream, bare: np.ndarray) -> np.ndarray:
    """Among `bare` tokens, whose review has no punctuation: "too hot | Breakfast was poor"."""
    capital = bare[tokens.shape[bare] == TITLE]
    before, here, after = (tokens.at(capital, step) for step in (-1, 0, 1))
    is_alone = (before.shape == LOWER) & (after.shape == LOWER) & ~here.is_in(word_set("i"))
    is_free = before.is_word & (here.gap == SPACE) & ~before.is_in(_LEADS_ON | SUBJECTS)
    return capital[is_alone & is_free]


def _after_and(tokens: Stream, clauses: np.ndarray) -> np.ndarray:
    """As in "the lid is stiff | and the spout is hot", but not "the lid and the spout are"."""
    joint = np.flatnonzero(tokens.is_in(word_set("and")))
    verbs = np.append(np.flatnonzero(tokens.is_in(_VERBS)), len(tokens.word))
    clause = np.searchsorted(clauses, joint, side="right")
    start, end = clauses[clause - 1], np.append(clauses, len(tokens.word))[clause]
    following = np.searchsorted(verbs, joint)
    verb_before = following > np.searchsorted(verbs, start)
    verb_soon = (verbs[following] < np.minimum(joint + 5, end)) & (verbs[following] > joint + 1)
    after = tokens.at(joint, 1)
    pronoun = after.is_in(SUBJECTS | word_set("it")) & (joint > start + 1) & (joint < end - 2)
    return joint[(verb_before & verb_soon) | (pronoun & ~tokens.at(joint, -2).is_in(DETERMINERS))]


def _run_ons(tokens: Stream) -> np.ndarray:
    """As in "don't hesitate | it's faster", and "great kettle | The lid is stiff"."""
    subject = np.flatnonzero(tokens.is_in(word_set("it its this the they we my there")))
    before, here, after = (tokens.at(subject, step) for step in (-1, 0, 1))
    capital = (here.shape == TITLE) & (before.shape == LOWER) & (after.shape == LOWER)
    with_verb = here.is_in(word_set("it this there")) & after.is_in(_VERBS)
    graded = _DEGREES | frozenset(COMPARATIVES) | word_set("a not very so too really just")
    its = here.is_in(word_set("its")) & after.is_in(graded)
    # The pronoun is an object in "the best thing about it is" and "charging it is slow".
    free = before.is_word & ~before.is_in(_LEADS_ON) & (here.gap == SPACE)
    free &= ~tokens.vocabulary.table(_is_gerund)[before.word] | capital
    return subject[free & (capital | with_verb | its)]


def _is_short(word: str) -> bool:
    return len(word) <= 3 and word.isalpha() and word != "it"


def _is_gerund(word: str) -> bool:
    return word.endswith("ing")
