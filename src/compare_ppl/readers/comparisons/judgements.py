"""The judgements in a sentence: which words pass one, which way, and on which product.

"# is not as quiet as #" has one, "quiet". It praises, it is negated, and it is made against the
second product, the standard. Finding comparisons and reading their direction both start here.
"""

from dataclasses import dataclass
from enum import IntEnum

import numpy as np

from compare_ppl.language.english import lexicon
from compare_ppl.readers.comparisons.syntax import BREAK, JUDGING, Role, Syntax

# What a word of amount says when nothing tells of what: "more" is mostly good, "smaller" either.
_BARE_AMOUNT = {"smaller": 0.1, "shorter": -0.2, "most": 0.0, "least": 0.0}
_BARE_AMOUNT |= dict.fromkeys(("larger", "bigger", "longer", "extra"), 0.25)
_UNKNOWN_WORD, _DENIAL = 0.25, -0.5


class Form(IntEnum):
    """The kinds of judgement."""

    PLAIN = 0  # quiet
    COMPARATIVE = 1  # quieter; not as quiet
    SUPERLATIVE = 2  # quietest
    VERDICT = 3  # beats; a notch below
    CHOICE = 4  # going back to
    LEVEL = 5  # as quiet as; no difference


class Reach(IntEnum):
    """How closely a judgement is bound to its product."""

    DIRECT = 0  # it leads straight to the standard, or to the thing chosen
    PHRASE = 1
    CLAUSE = 2
    FAR = 3


@dataclass(frozen=True)
class Judgements:
    """The judgements of a batch, in order. All arrays are ``[judgement]``."""

    position: np.ndarray
    form: np.ndarray
    polarity: np.ndarray  # what the lexicon makes of the word, -1 to 1
    sign: np.ndarray  # -1 where "less" or a negator turns it round
    mark: np.ndarray  # the position of the product that it belongs to
    against: np.ndarray  # whether that is the standard, so that it is said of the other side
    reach: np.ndarray


def _bare_amount(word: str) -> float:
    return _BARE_AMOUNT.get(word, 0.5 * lexicon.AMOUNTS.get(word, 0.0))


def _amount_heads(syntax: Syntax, amounts: np.ndarray) -> np.ndarray:
    """What each word of amount measures, or -1: "less noise", "the price is higher"."""
    closing = BREAK | Role.MARK | Role.PIVOT | Role.JOINT | Role.COMPARATIVE
    limit = syntax.places(closing | Role.AMOUNT).after(amounts)
    ahead = syntax.places(Role.PLAIN | Role.MEASURE).after(amounts)
    behind = syntax.places(Role.MEASURE).before(amounts)
    since = syntax.places(BREAK | Role.AMOUNT | Role.JOINT | Role.PIVOT).before(amounts)
    link = syntax.places(Role.PREPOSITION).after(amounts)
    return np.select(
        [
            (ahead < limit) & (ahead - amounts <= 3) & ((ahead < link) | syntax.is_in("in", link)),
            syntax.has(Role.CONTENT, amounts + 1) & (amounts + 1 < limit),
            (behind > since) & (amounts - behind <= 6),
        ],
        [ahead, amounts + 1, behind],
        -1,
    )


def _unknown_comparers(syntax: Syntax, compares: np.ndarray) -> np.ndarray:
    """Words that must do the comparing because no known word does: "pricey than", "as zippy as"."""
    pivot = np.flatnonzero(syntax.has(Role.PIVOT))
    pivot = pivot[syntax.is_in("than then as", pivot) & ~syntax.in_phrase[pivot]]
    since = syntax.places(BREAK | Role.MARK).before(pivot)
    known = np.append(-1, compares)[np.searchsorted(compares, pivot)]
    opinion = syntax.places(Role.PLAIN).before(pivot)
    word = np.where(
        (opinion > since) & (pivot - opinion <= 4),
        opinion,
        syntax.places(Role.CONTENT).before(pivot),
    )
    measured = syntax.is_in("much many", pivot - 1) & syntax.has(Role.MEASURE, pivot - 3)
    word = np.where(measured, pivot - 3, np.where(word > since, word, pivot - 1))
    return word[(word > since) & (known <= since)]


def _judging_words(syntax: Syntax) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
    """Each judgement's position, form, polarity, and sign before negation."""
    at = np.flatnonzero(syntax.has(JUDGING | Role.AMOUNT))
    roles = (Role.LEVEL, Role.CHOICE, Role.VERDICT, Role.COMPARATIVE, Role.SUPERLATIVE)
    form = np.select([syntax.has(r, at) for r in roles], [Form[str(r.name)] for r in roles])
    form[(form == Form.PLAIN) & syntax.is_in("as", at - 1)] = Form.COMPARATIVE
    polarity, sign = syntax.polarity[at], np.ones(len(at))
    phrase = syntax.in_phrase[at]  # phrases share last words, whose meaning a fit adapts
    sign[phrase], polarity[phrase] = np.copysign(1, polarity[phrase]), abs(polarity[phrase])

    amount = np.flatnonzero(syntax.has(Role.AMOUNT, at))
    head = _amount_heads(syntax, at[amount])
    bare = syntax.vocabulary.table(_bare_amount)[syntax.word[at[amount]]]
    known = (head >= 0) & syntax.has(Role.PLAIN | Role.MEASURE, head)
    sign[amount] = np.where(head >= 0, polarity[amount], 1)
    polarity[amount] = np.where(known, syntax.polarity[head], bare * sign[amount])
    keep = (form != Form.CHOICE) | (syntax.object_of[at] >= 0)
    keep &= ~(phrase & (form == Form.VERDICT) & (polarity < 1)) | (syntax.object_of[at] >= 0)
    keep &= (form != Form.PLAIN) | ~syntax.is_in("to", at - 1)  # "harder to clean"
    keep[amount] = (form[amount] != Form.PLAIN) | (known & syntax.has(Role.MEASURE, head))
    at[amount] = np.where(head >= 0, head, at[amount])

    unknown = _unknown_comparers(syntax, np.sort(at[keep & (form != Form.PLAIN)]))
    guess = syntax.polarity[unknown] + _UNKNOWN_WORD * (syntax.polarity[unknown] == 0)
    # A denial of nothing in particular is mostly a complaint: "it does not swivel".
    negator = np.flatnonzero(syntax.has(Role.NEGATOR))
    judged = np.append(np.sort(np.append(at[keep], unknown)), 0)
    judged = judged[np.searchsorted(judged[:-1], negator)]
    is_used = syntax.negated[judged] & (judged > negator)
    denial = negator[~is_used | (judged > syntax.places(BREAK).after(negator))]
    lacking = syntax.places(Role.MEASURE).after(denial)  # but not "no ads"
    is_measure = (lacking - denial <= 2) & syntax.negated.take(lacking, mode="wrap")
    lack = np.where(is_measure, -syntax.polarity.take(lacking, mode="wrap"), _DENIAL)
    kinds = [
        (unknown, Form.COMPARATIVE, guess, 1),
        (at[keep], form[keep], polarity[keep], sign[keep]),
        (denial, Form.PLAIN, lack, 1),
    ]
    columns = np.concatenate([np.broadcast_arrays(*kind) for kind in kinds], axis=1)
    # Of two readings of one word the first stands: "less noisy", and not "noisy".
    position, first = np.unique(columns[0].astype(int), return_index=True)
    return position, columns[1][first].astype(int), columns[2][first], columns[3][first]


def _products(
    syntax: Syntax, position: np.ndarray, form: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Each judgement's mark (-1 if its sentence has none), whether it is against it, and reach."""
    marks, breaks = syntax.places(Role.MARK | Role.END), syntax.places(BREAK)
    stops = syntax.places(Role.STOP)
    earlier, later = marks.before(position), marks.after(position)

    def reach_to(mark: np.ndarray) -> np.ndarray:
        low, high = np.minimum(position, mark), np.maximum(position, mark)
        reach = Reach.PHRASE + (breaks.after(low) < high) + (stops.after(low) < high)
        return np.where(syntax.has(Role.MARK, mark), reach, Reach.FAR + 1)

    back, ahead = reach_to(earlier), reach_to(later)
    pivot = syntax.pivot_of[later]
    leads = (position <= pivot) & (stops.after(position) > pivot)
    leads &= (breaks.after(position) >= np.minimum(pivot, position + 3)) | (form != Form.PLAIN)
    leads &= syntax.places(Role.PIVOT).after(position - 1) >= pivot - 1
    leads &= (pivot - position <= 5) | ~syntax.is_in("as like", pivot)
    leads |= syntax.object_of[position] >= 0
    # "The clumsy #", "easier in #", "better sound from the #".
    link = syntax.places(Role.PREPOSITION).after(position)
    placed = syntax.is_in("in on with from at", link) & (link - position <= 4) & (later - link <= 3)
    describes = (later - position == 1) | (placed & (link < later) & (pivot < 0))
    verb = syntax.places(Role.VERB).before(position)  # but not "# is the better #"
    is_predicate = (back == Reach.PHRASE) & (verb > earlier) & (verb - earlier <= 3)
    is_predicate &= syntax.places(Role.PREPOSITION | Role.SUBJECT).before(position) < verb
    is_predicate &= earlier - syntax.places(Role.END).before(position) > 1
    is_predicate |= (
        (back == Reach.PHRASE) & syntax.has(Role.VERB, earlier + 1) & (verb == earlier + 1)
    )
    describes &= (ahead == Reach.PHRASE) & ~leads & ~is_predicate & (form != Form.SUPERLATIVE)
    describes |= (pivot >= 0) & (pivot < position) & (later - position <= 2)

    forward = leads | describes | (ahead < back)
    mark = np.where(forward, later, earlier)
    reach = np.select([leads, describes & (pivot >= 0)], [Reach.DIRECT, Reach.CLAUSE], -1)
    reach = np.where(reach >= 0, reach, np.minimum(back, ahead))
    joint = earlier + 1 + syntax.has(Role.PAUSE, earlier + 1)
    relative = syntax.is_in("which who where", joint)
    relative &= ~syntax.is_in("make makes means", joint + 1) & ~syntax.is_in("make", joint + 2)
    own = describes | (form == Form.CHOICE) | (~forward & relative & (back <= Reach.CLAUSE))
    # "# is like # but better": the nearer product is only an object.
    subject = marks.before(earlier)
    is_object = syntax.has(Role.MARK, subject) & syntax.has(Role.VERB, subject + 1) & ~forward
    is_object &= syntax.places(BREAK | Role.SUBJECT | Role.JOINT).after(subject) > earlier
    is_object &= (syntax.pivot_of[earlier] < 0) & (position > earlier + 1) & ~own
    is_object &= syntax.places(Role.VERB).after(earlier) > np.minimum(earlier + 2, position)
    mark = np.where(is_object, subject, mark)
    against = (syntax.pivot_of[mark] >= 0) & ~own
    return np.where(reach > Reach.FAR, -1, mark), against, np.minimum(reach, Reach.FAR)


def find_judgements(syntax: Syntax) -> Judgements:
    """The judgements in the sentences of `syntax`."""
    position, form, polarity, sign = _judging_words(syntax)
    mark, against, reach = _products(syntax, position, form)
    negated = syntax.negated[position]

    # "As quiet as" and "no quieter than" are ties; "not as quiet as" and "not on a par" are losses.
    opener = syntax.places(Role.WEAK_PIVOT).before(position + 1)
    equal = syntax.is_in("as", opener) & (position - opener <= 2) & (form == Form.COMPARATIVE)
    equal &= ~syntax.has(Role.PIVOT, opener) & (
        syntax.places(BREAK | Role.JOINT).before(position) < opener
    )
    equal &= ~syntax.has(Role.COMPARATIVE, position)
    negator = syntax.places(Role.NEGATOR).before(position)  # "does not do A with B as well as"
    is_near = (negator > syntax.places(BREAK | Role.JOINT).before(position)) & syntax.has(
        Role.VERB, negator - 1
    )
    negated |= equal & is_near & (syntax.places(Role.SUBJECT).after(negator + 2) > position)
    multiple = syntax.is_in("twice times half", opener - 1) & equal
    level = (equal & ~negated & ~multiple) | (
        (form == Form.COMPARATIVE) & negated & syntax.is_in("no any", position - 1) & against
    )
    form = np.where((form == Form.LEVEL) & negated & (polarity > 0), Form.VERDICT, form)
    form = np.where(level, Form.LEVEL, form)
    sign = np.where(negated ^ (multiple & syntax.is_in("half", opener - 1) & ~negated), -sign, sign)
    return Judgements(position, form, polarity, sign, mark, against, reach)
