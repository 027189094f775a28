"""What a form says about its text: headings, questions, placeholders and tick boxes.

Pros:                      a heading, which is no opinion itself
The battery                praise, from its heading
Cons:
Nothing at all             a placeholder
+ Light                    with a line that opens with "-", a list of both
---{ Audio }---            a heading that says what the next lines are about
☐ Good ☑ Awful             only what is ticked is the writer's
"""

import re
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from compare_ppl.language.stream import LINE, PARAGRAPH, Stream
from compare_ppl.language.words import FUNCTION_WORDS, word_set

if TYPE_CHECKING:
    from compare_ppl.language.text import Text

_FOR = word_set("pros positives advantages likes pluses strengths vorteile avantages ventajas")
_AGAINST = word_set("""cons negatives disadvantages dislikes minuses drawbacks weaknesses downsides
    nachteile inconvénients desventajas""")
# These head a list only before a colon: alone on a line, "Good" is a verdict.
_MAY_BE_FOR = word_set("pro positive liked like plus good upside")
_MAY_BE_AGAINST = word_set("con negative disliked dislike minus bad downside")
_ASKS_FOR = re.compile(r"what\b.* (you|i|we) (\w+ )?(like|love|enjoy)")
_ASKS_AGAINST = re.compile(
    r"what\b(.* (you|i|we) .*(dislike|hate|(not|n't) like|like.* least)|.* improve|.* do better)"
)
_SUMMING_UP = word_set("overall conclusion verdict summary")
_COLON, _DASHES, _FRAMES = word_set(":"), word_set("- —"), word_set("{ = #")
_UNTICKED, _TICKED = word_set("☐ □ ◻ ⬜ 🔲"), word_set("☑ ☒ ✅ ✔ ✓ 🔳")
_NOTHING = word_set("nothing none nil rien nichts nada niente niets")
_DENIALS = _NOTHING | word_set("no na n non nope think above ras aucun keine ninguno geen")
_FILLERS = _DENIALS | word_set("""negative negatives positive positives cons pros comment comments
    complaint complaints complain dislike disliked like liked fault report say see add mention much
    lot far there thing applicable particular honest à signaler""")
_LONGEST_TOPIC = 4  # words
_INLINE_REACH = 60  # tokens that a heading governs when it has no line of its own


class Form(NamedTuple):
    """What surrounds the writer's own words."""

    is_printed: np.ndarray  # [token]: part of a heading, a placeholder or an unticked option
    heading: np.ndarray  # [clause]: the clause that it stands under, or -1
    side: np.ndarray  # [clause]: 1 under "Pros:", -1 under "Cons:", otherwise 0


def openings(tokens: Stream) -> np.ndarray:
    """Where sentences begin within a line: at each box, and on both sides of "Cons:"."""
    word = np.flatnonzero(tokens.is_in(_FOR | _AGAINST))
    before = tokens.at(word, -1)
    heads = tokens.at(word, 1).is_in(_COLON | _DASHES) & ~before.is_in(word_set("and & / no"))
    first = word - (before.is_in(word_set("the")) & (tokens.at(word).gap < LINE))
    return np.concatenate([first[heads], word[heads] + 2, np.flatnonzero(tokens.is_in(_UNTICKED))])


def read_form(text: "Text") -> Form:
    """The form in `text`. Free text has none, and costs little."""
    sentences, clauses, sentence = text.sentences, text.clauses, text.sentence_of_clause
    first, after = sentences.bounds[:-1], sentences.bounds[1:]
    is_heading, side = _headings(text)

    # A section runs to the next heading. A review's last one ends with its paragraph.
    headings = np.cumsum(is_heading)
    is_last = headings == headings[np.searchsorted(sentences.review, sentences.review, "right") - 1]
    ends = (text.gap[first] >= PARAGRAPH) & is_last & ~np.roll(is_heading, 1)
    ends |= (np.diff(sentences.review, prepend=-1) > 0) | text.at(first).is_in(_SUMMING_UP)
    latest = np.maximum.accumulate(np.arange(len(first)) * (is_heading | ends))
    has_line = text.at(after[latest]).gap >= LINE
    is_under = is_heading[latest] & ~is_heading
    is_under &= has_line | (first - after[latest] < _INLINE_REACH)
    side = (side[latest] * is_under)[sentence]

    side = np.where(side, side, _signs(text)[sentence])

    opening = text.at(clauses.bounds[:-1])
    is_empty = clauses.total(text.is_word & ~text.is_in(FUNCTION_WORDS | _FILLERS)) == 0
    denies = (clauses.total(text.is_in(_DENIALS)) > 0) | opening.is_in(word_set("not"))
    is_printed = (is_heading[sentence] | (side != 0) & is_empty & denies)[clauses.of_token]
    side[opening.is_in(_NOTHING)] = 0  # "Nothing it was all lovely" speaks for itself
    heading = np.where(is_under[sentence], np.searchsorted(sentence, latest)[sentence], -1)
    return Form(is_printed | _unticked(text), heading, side)


def _headings(text: "Text") -> tuple[np.ndarray, np.ndarray]:
    """Whether each sentence is a heading or a form's question, and the side that it asks for."""
    sentences = text.sentences
    first, after = sentences.bounds[:-1], sentences.bounds[1:]
    last, words = text.at(after - 1), sentences.total(text.is_word)
    is_line = (text.gap[first] >= LINE) & np.isin(text.at(after).gap, (LINE, PARAGRAPH))
    has_colon, asks = last.is_in(_COLON), last.is_in(word_set("?"))

    def sides(positive: frozenset[str], negative: frozenset[str]) -> np.ndarray:
        rest = text.is_word & ~text.is_in(positive | negative | word_set("the some points things"))
        counts = sentences.total(text.is_in(positive)) - sentences.total(text.is_in(negative))
        return np.sign(counts) * (sentences.total(rest) == 0)

    side = sides(_FOR, _AGAINST) * (is_line | has_colon | last.is_in(_DASHES))
    side = np.where(side, side, sides(_MAY_BE_FOR, _MAY_BE_AGAINST) * has_colon)
    prompts = np.flatnonzero((has_colon | asks) & text.at(first).is_in(word_set("what")))
    for row, prompt in zip(prompts, map(str.lower, sentences.texts(prompts)), strict=True):
        side[row] = -1 if _ASKS_AGAINST.match(prompt) else bool(_ASKS_FOR.match(prompt))
    is_framed = sentences.total(text.is_in(_FRAMES)) > 0
    may_head = (side != 0) | is_line & (asks | (has_colon | is_framed) & (words <= _LONGEST_TOPIC))
    # One such line may be the writer's own: "Why so dear?"
    has_several = np.bincount(sentences.review, may_head)[sentences.review] > 1
    return (side != 0) | may_head & has_several, side


def _signs(text: "Text") -> np.ndarray:
    """The side of each sentence that opens a line with + or -, in reviews that have both kinds."""
    opening, review = text.at(text.sentences.bounds[:-1]), text.sentences.review
    plus, minus = (opening.is_in(word_set(sign)) & (opening.gap >= LINE) for sign in "+-")
    return (1 * plus - minus) * np.isin(review, np.intersect1d(review[plus], review[minus]))


def _unticked(text: "Text") -> np.ndarray:
    """In reviews with both kinds of box: the boxes, and the options that are not ticked."""
    empty, ticked = text.is_in(_UNTICKED), text.is_in(_TICKED)
    if not empty.any():
        return empty
    review = text.clauses.review[text.clauses.of_token]
    has_both = np.isin(review, np.intersect1d(review[empty], review[ticked]))
    latest = np.maximum.accumulate(np.arange(len(empty)) * (empty | ticked | (text.gap >= LINE)))
    return has_both & (empty[latest] | ticked)
