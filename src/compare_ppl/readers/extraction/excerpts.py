"""What is kept of a pair: its text to show, and its part of the parse to read."""

from itertools import accumulate

import numpy as np

from compare_ppl.language.text import Text
from compare_ppl.language.vocabulary import MARKS
from compare_ppl.readers.comparisons.attachment import Reach
from compare_ppl.readers.comparisons.cues import Bearing, weigh
from compare_ppl.readers.comparisons.judgements import Form, Judgements
from compare_ppl.readers.comparisons.passages import Passages
from compare_ppl.readers.comparisons.syntax import EARLIER, END, LATER, Syntax
from compare_ppl.readers.extraction.claims import IMPLICIT
from compare_ppl.readers.extraction.pairs import Pair, identity
from compare_ppl.readers.products.mentions import Kind, Mention

_EDGE = MARKS[0]  # put on both sides of a mention, to find it again in the tidied text


def typed(text: Text, mention: Mention) -> str:
    """The text of `mention`, on one line."""
    if mention is IMPLICIT:
        return ""
    review = text.reviews[text.sentences.review[text.sentences.of_token[mention.start]]]
    return " ".join(review[text.start[mention.start] : text.end[mention.stop - 1]].split())


def _read_order(pair: Pair) -> list[Mention]:
    """The two mentions. A clause borrows its subject in front, and the other side at its end."""
    sides = [pair.subject, pair.other]
    return sides if pair.other is not IMPLICIT and any(map(pair.borrows, sides)) else sorted(sides)


def excerpt(text: Text, pair: Pair) -> tuple[str, str, str, str, int, int, int, int]:
    """The sentence, any clause, the two mentions in order, and their spans in what is read.

    A clause has in brackets what it borrows from the rest: "more expensive [than Titan]".
    """
    outline, sentences, ordered = pair.outline, text.sentences, _read_order(pair)
    review, number = text.reviews[outline.review], outline.sentence
    looks_back = any(0 <= mention.start < outline.tokens[0] for mention in ordered)
    start, end = sentences.start[number - looks_back], sentences.end[number]
    sentence = " ".join(review[start:end].split())
    if pair.clause:
        start = text.start[outline.tokens[pair.clause.start]]
        end = text.end[outline.tokens[pair.clause.stop] - 1]
    inside = (m for m in ordered if m is not IMPLICIT and not pair.borrows(m))
    cuts = [start, *(at for m in inside for at in (text.start[m.start], text.end[m.stop - 1])), end]
    marked = " ".join(_EDGE.join(map(review.__getitem__, map(slice, cuts, cuts[1:]))).split())
    marked = marked.strip(",; ") if pair.clause else marked
    marked = 2 * _EDGE * ordered.count(IMPLICIT) + marked
    if pair.borrows(ordered[0]):
        marked = f"[{_EDGE}{typed(text, ordered[0])}{_EDGE}] {marked}"
    if pair.borrows(ordered[1]):
        pivot = "over" if pair.claims[0].judgement.form == Form.CHOICE else "than"
        marked = f"{marked.rstrip('.!')} [{pivot} {_EDGE}{typed(text, ordered[1])}{_EDGE}]"
    pieces = marked.split(_EDGE)
    a, b, c, d, _ = accumulate(map(len, pieces))
    clause = "".join(pieces) if pair.clause else ""
    if ordered[0] <= ordered[1]:
        return sentence, clause, pieces[1], pieces[3], a, b, c, d
    return sentence, clause, pieces[3], pieces[1], c, d, a, b


def _cues(pair: Pair, ordered: list[Mention], tokens: list[int]) -> list[tuple[int, int, int, int]]:
    """Each judgement that bears on `pair`, with its side, its reach and its place in `tokens`."""
    signs, claimed = {identity(ordered[0]): 1, identity(ordered[1]): -1}, {}
    sides = {
        at: signs[identity(mention)]
        for at, side in pair.outline.sides.items()
        for mention in side
        if identity(mention) in signs and (mention.kind != Kind.IT or mention in ordered)
    }
    for claim in pair.claims:
        judgement, subjects = claim.judgement, map(identity, claim.subject or [IMPLICIT])
        side = 1 if identity(ordered[0]) in subjects else -1
        closest = Reach.DIRECT if claim.has_standard and pair.clause else Reach.PHRASE
        claimed[judgement] = side, min(judgement.reach, closest)
        sides.setdefault(judgement.mark, -side if judgement.against else side)
    cues = []
    for one in pair.outline.judgements:
        if (token := pair.outline.offset + one.position) in tokens and one.mark in sides:
            bearing = claimed.get(one) or (sides[one.mark] * (-1 if one.against else 1), one.reach)
            cues.append((one.number, *bearing, tokens.index(token)))
    return cues


def passages_of(pairs: list[Pair], syntax: Syntax, judgements: Judgements) -> Passages:
    """The `pairs`, cut from the parse of their outlines. Any third side is left out."""
    word = np.append(syntax.word, np.array([EARLIER, LATER, END], np.int32))
    tokens, marks, cues = list[int](), [], list[tuple[int, ...]]()
    for row, pair in enumerate(pairs):
        outline, ordered = pair.outline, _read_order(pair)
        clause = pair.clause or range(len(outline.words))
        where = {m: at for at, side in outline.sides.items() if at in clause for m in side}
        earlier, later = where.get(ordered[0], clause.start - 1), where.get(ordered[1], clause.stop)
        placed = [(at, outline.offset + at) for at in clause if at not in outline.sides]
        placed += (earlier, len(word) - 3), (later, len(word) - 2), (clause.stop, len(word) - 1)
        tokens += (own := [token for _, token in sorted(placed)])
        marks.append([outline.offset + earlier, outline.offset + later])
        cues += ((row, *cue) for cue in _cues(pair, ordered, own))
    bearing = Bearing(*np.array(cues, np.intp).reshape(-1, len(Bearing._fields)).T)
    weighed = weigh(syntax, judgements, bearing, np.array(marks, int).reshape(-1, 2))
    negated = np.append(syntax.negated, [False] * 3)
    return Passages(syntax.vocabulary, word[tokens], negated[tokens], *weighed)
