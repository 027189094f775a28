"""The judgements in a sentence: which words pass one, which way, and on which product.

"# is not as quiet as #" has one, "quiet". It praises, it is negated, and it is made against the
second product, the standard. Finding comparisons and reading their direction both start here.
"""

from dataclasses import dataclass
from enum import IntEnum

import numpy as np

from compare_ppl.language.english import lexicon
from compare_ppl.readers.comparisons.attachment import attach
from compare_ppl.readers.comparisons.syntax import (
    BREAK,
    JUDGING,
    LATER,
    UNKNOWN_POLARITY,
    Role,
    Syntax,
    word_polarity,
)

# What a word of amount says when nothing tells of what: "more" is mostly good, "smaller" either.
_BARE_AMOUNT = {"smaller": 0.1, "shorter": -0.2, "most": 0.0, "least": 0.0}
_BARE_AMOUNT |= dict.fromkeys(("larger", "bigger", "longer", "extra"), 0.25)


class Form(IntEnum):
    """The kinds of judgement."""

    PLAIN = 0  # quiet
    COMPARATIVE = 1  # quieter; not as quiet
    SUPERLATIVE = 2  # quietest
    VERDICT = 3  # beats; a notch below
    CHOICE = 4  # going back to
    LEVEL = 5  # as quiet as; no difference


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
    supposed: np.ndarray  # as for `Syntax.unreal`
    wished: np.ndarray


def _bare_amount(word: str) -> float:
    return _BARE_AMOUNT.get(word, 0.5 * word_polarity(word) if word in lexicon.AMOUNTS else 0.0)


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
    is_near = (opinion > since) & (pivot - opinion <= 4)
    word = np.where(is_near, opinion, syntax.places(Role.CONTENT).before(pivot))
    word = np.where(word > since, word, pivot - 1)
    return word[(word > since) & (known <= since)]


def _unknown_verbs(syntax: Syntax, compares: np.ndarray) -> np.ndarray:
    """The same where a sentence is given as comparing two marked sides: "#1 outfoxes #2"."""
    later = np.flatnonzero(syntax.word == LATER)
    ends = syntax.places(Role.END)
    counts = np.searchsorted(compares, [ends.before(later), ends.after(later)])
    later = later[counts[0] == counts[1]]
    content, earlier = syntax.places(Role.CONTENT), syntax.places(Role.MARK).before(later)
    word = content.before(later)
    is_alone = (word > earlier) & (content.before(content.before(word)) < earlier)
    return word[is_alone & ~syntax.has(JUDGING | Role.PIVOT | Role.STOP | Role.NEGATOR, word)]


def _known_words(syntax: Syntax) -> np.ndarray:
    """The position, form, polarity and sign, ``[4, word]``, of known words and phrases."""
    at = np.flatnonzero(syntax.has(JUDGING | Role.AMOUNT))
    roles = (Role.LEVEL, Role.CHOICE, Role.VERDICT, Role.COMPARATIVE, Role.SUPERLATIVE)
    form = np.select([syntax.has(r, at) for r in roles], [Form[str(r.name)] for r in roles])
    form[(form == Form.PLAIN) & syntax.has(Role.AS, at - 1)] = Form.COMPARATIVE
    polarity, sign = syntax.polarity[at], np.ones(len(at))
    phrase = syntax.in_phrase[at]  # phrases share last words, whose meaning a fit adapts
    sign[phrase], polarity[phrase] = np.copysign(1, polarity[phrase]), abs(polarity[phrase])
    is_action = (form == Form.CHOICE) | (phrase & (form == Form.VERDICT) & (polarity < 1))
    keep = ~is_action | (syntax.object_of[at] >= 0)

    amount = np.flatnonzero(syntax.has(Role.AMOUNT, at))
    head = _amount_heads(syntax, at[amount])
    bare = syntax.vocabulary.table(_bare_amount)[syntax.word[at[amount]]]
    known = (head >= 0) & syntax.has(Role.PLAIN | Role.MEASURE, head)
    sign[amount] = np.where(head >= 0, polarity[amount], 1)
    polarity[amount] = np.where(known, syntax.polarity[head], bare * sign[amount])
    keep[amount] = (form[amount] != Form.PLAIN) | (known & syntax.has(Role.MEASURE, head))
    at[amount] = np.where(head >= 0, head, at[amount])
    return np.stack([at, form, polarity, sign])[:, keep]


def _denials(syntax: Syntax, judged: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Negators that deny no judgement, with a polarity: "cannot fold" blames, "no ads" praises."""
    negator = np.flatnonzero(syntax.has(Role.NEGATOR))
    following = np.append(judged, -1)[np.searchsorted(judged, negator)]
    is_used = syntax.negated[following] & (following < syntax.places(BREAK).after(negator))
    denial = negator[~is_used]
    lacking = syntax.places(Role.MEASURE).after(denial)
    is_measure = (lacking - denial <= 2) & syntax.negated.take(lacking, mode="clip")
    wanted = syntax.polarity.take(lacking, mode="clip")
    return denial, np.where(is_measure, -wanted, syntax.settings.denial)


def _judging_words(syntax: Syntax) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
    """Each judgement's position, form, polarity, and sign before negation."""
    known = _known_words(syntax)
    at = known[0].astype(int)
    compares = np.sort(at[known[1] != Form.PLAIN])
    unknown = _unknown_comparers(syntax, compares)
    unknown = np.append(unknown, _unknown_verbs(syntax, np.sort(np.append(compares, unknown))))
    guess = syntax.polarity[unknown] + UNKNOWN_POLARITY * (syntax.polarity[unknown] == 0)
    denial, lack = _denials(syntax, np.sort(np.append(at, unknown)))
    kinds = (unknown, Form.COMPARATIVE, guess, 1), known, (denial, Form.PLAIN, lack, 1)
    columns = np.concatenate([np.broadcast_arrays(*kind) for kind in kinds], axis=1)
    # Of two readings of one word the first stands: "less noisy", and not "noisy".
    position, first = np.unique(columns[0].astype(int), return_index=True)
    return position, columns[1, first].astype(int), columns[2, first], columns[3, first]


def find_judgements(syntax: Syntax) -> Judgements:
    """The judgements in the sentences of `syntax`."""
    at, form, polarity, sign = _judging_words(syntax)
    mark, against, reach = attach(syntax, at, form == Form.SUPERLATIVE)
    graded = form == Form.COMPARATIVE

    # "As quiet as" and "no quieter than" are ties; "not as quiet as" and "not on a par" are losses.
    opener = syntax.places(Role.AS).before(at + 1)
    since = syntax.places(BREAK | Role.JOINT).before(at)
    equal = graded & (opener > since) & (at - opener <= 2)
    equal &= ~syntax.has(Role.PIVOT, opener) & ~syntax.has(Role.COMPARATIVE, at)
    negated = syntax.negated[at]
    multiple = equal & syntax.is_in("twice times half", opener - 1)
    level = np.where(negated, graded & against & syntax.is_in("no any", at - 1), equal & ~multiple)
    form = np.where((form == Form.LEVEL) & negated & (polarity > 0), Form.VERDICT, form)
    turned = negated | (multiple & syntax.is_in("half", opener - 1))
    form, sign = np.where(level, Form.LEVEL, form), np.where(turned, -sign, sign)
    # A choice is made whatever its condition, and wanting it to be like a rival is a verdict.
    holds = (form == Form.CHOICE) | (syntax.in_phrase[at] & (sign < 0))
    supposed, wished = np.array(syntax.unreal(at)) & ~holds
    return Judgements(at, form, polarity, sign, mark, against, reach, supposed, wished)
