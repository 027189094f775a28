"""What is kept of a pair: its text to show, and its part of the parse to read."""

from itertools import accumulate, compress

import numpy as np

from compare_ppl.language.text import Text
from compare_ppl.language.vocabulary import MARKS, Vocabulary
from compare_ppl.readers.comparisons.attachment import Reach
from compare_ppl.readers.comparisons.cues import Bearing, weigh
from compare_ppl.readers.comparisons.judgements import Form, Judgements
from compare_ppl.readers.comparisons.passages import Passages
from compare_ppl.readers.comparisons.settings import ComparisonSettings
from compare_ppl.readers.comparisons.syntax import Syntax
from compare_ppl.readers.extraction.pairing import IMPLICIT
from compare_ppl.readers.extraction.rows import Pair, identity
from compare_ppl.readers.extraction.sides import Outline
from compare_ppl.readers.products.mentions import Kind, Mention

_EDGE = MARKS[0]  # put on both sides of a mention, to find it again in the tidied text


def typed(text: Text, mention: Mention) -> str:
    """The text of `mention`, on one line."""
    if mention is IMPLICIT:
        return ""
    review = text.reviews[text.sentences.review[text.sentences.of_token[mention.start]]]
    return " ".join(review[text.start[mention.start] : text.end[mention.stop - 1]].split())


def _read_order(pair: Pair) -> tuple[list[Mention], list[bool]]:
    """The two mentions in the order in which they are read, and whether each stands outside.

    A clause borrows a subject from outside it in front, and anything else at its end.
    """
    outline, clause, sides = pair.outline, pair.clause, (pair.subject, pair.other)
    start, stop = (
        (outline.tokens[n] for n in (clause.start, clause.stop)) if clause else (0, np.inf)
    )

    def place(mention: Mention) -> float:
        if mention is IMPLICIT or start <= mention.start < stop:
            return mention.start
        return start - 0.5 if mention is pair.subject else stop

    ordered = sorted(sides, key=place)
    return ordered, [mention is IMPLICIT or place(mention) != mention.start for mention in ordered]


def _pivot(pair: Pair) -> str:
    return "over" if pair.claims[0].judgement.form == Form.CHOICE else "than"


def quote(text: Text, pair: Pair) -> tuple[str, str, str, str, int, int, int, int]:
    """The sentence, any clause, the two mentions in order, and their spans in what is read.

    A clause has in brackets what it borrows from the rest: "more expensive [than Titan]".
    """
    outline, sentences, (ordered, outside) = pair.outline, text.sentences, _read_order(pair)
    review, number = text.reviews[sentences.review[outline.sentence]], outline.sentence
    looks_back = any(0 <= mention.start < sentences.bounds[number] for mention in ordered)
    start, end = sentences.start[number - looks_back], sentences.end[number]
    sentence = " ".join(review[start:end].split())
    if pair.clause:
        start = text.start[outline.tokens[pair.clause.start]]
        end = text.end[outline.tokens[pair.clause.stop] - 1]
    inside = (m for m, is_outside in zip(ordered, outside, strict=True) if not is_outside)
    cuts = [start, *(at for m in inside for at in (text.start[m.start], text.end[m.stop - 1])), end]
    marked = " ".join(_EDGE.join(map(review.__getitem__, map(slice, cuts, cuts[1:]))).split())
    marked = marked.strip(",; ") if pair.clause else marked
    earlier, later = (f"{_EDGE}{typed(text, mention)}{_EDGE}" for mention in ordered)
    if outside[0]:
        marked = earlier + marked if ordered[0] is IMPLICIT else f"[{earlier}] {marked}"
    if outside[1] and ordered[1] is IMPLICIT:
        marked += later
    elif outside[1]:
        marked = f"{marked.rstrip('.!')} [{_pivot(pair)} {later}]"
    pieces = marked.split(_EDGE)
    a, b, c, d, _ = accumulate(map(len, pieces))
    clause = "".join(pieces) if pair.clause else ""
    if ordered[0] <= ordered[1]:
        return sentence, clause, pieces[1], pieces[3], a, b, c, d
    return sentence, clause, pieces[3], pieces[1], c, d, a, b


def _sides_of_marks(pair: Pair, earlier: Mention, later: Mention) -> dict[int, int]:
    """+1 for each side of the outline that stands for the `earlier` mention, -1 for the `later`."""
    signs = {identity(earlier): 1, identity(later): -1}
    return {
        at: signs[identity(mention)]
        for at, side in pair.outline.sides.items()
        for mention in side
        if identity(mention) in signs and (mention.kind != Kind.IT or mention in (earlier, later))
    }


def _cues(pair: Pair, ordered: list[Mention], tokens: list[int]) -> list[tuple[int, int, int, int]]:
    """Each judgement that bears on `pair`, with its side, its reach and its place in `tokens`."""
    sides, claimed = _sides_of_marks(pair, *ordered), {}
    for claim in pair.claims:
        judgement, subjects = claim.judgement, map(identity, claim.subject or [IMPLICIT])
        side = 1 if identity(ordered[0]) in subjects else -1
        closest = Reach.DIRECT if claim.has_standard and pair.clause else Reach.PHRASE
        claimed[judgement] = side, min(judgement.reach, closest)
        sides.setdefault(judgement.mark, -side if judgement.against else side)
    cues = []
    for one in pair.outline.judgements:
        if (token := pair.outline.tokens[one.position]) in tokens and one.mark in sides:
            bearing = claimed.get(one) or (sides[one.mark] * (-1 if one.against else 1), one.reach)
            cues.append((one.number, *bearing, tokens.index(token)))
    return cues


def passages_of(
    pairs: list[Pair],
    outlines: list[Outline],
    words: list[str],
    syntax: Syntax,
    judgements: Judgements,
    settings: ComparisonSettings,
) -> Passages:
    """The `pairs` as they would be read from a table, but from the parse of the `outlines`."""
    position = {m.start: o.offset + at for o in outlines for at in o.sides for m in o.sides[at]}
    opening = {outline.sentence: outline.tokens[0] for outline in outlines}
    all_tokens, all_words, marks, cues = [], [], [], []
    for row, pair in enumerate(pairs):
        outline, (ordered, outside) = pair.outline, _read_order(pair)
        clause = pair.clause or range(len(outline.words))
        start, stop = outline.tokens[clause.start], outline.tokens[clause.stop]
        if not pair.clause and any(0 <= mention.start < start for mention in ordered):
            start = opening[outline.sentence - 1]
        tokens, read, places = [], [], []
        edges = outline.offset + clause.start - 1, outline.offset + clause.stop
        for mention, is_outside, mark, edge in zip(ordered, outside, MARKS, edges, strict=False):
            until = mention.start if not is_outside else start if mark == MARKS[0] else stop
            tokens += (*compress(range(start, until), words[start:until]), -1)
            read += (*filter(None, words[start:until]), mark)
            places.append(edge if is_outside else position[mention.start])
            start = until if is_outside else mention.stop
        if outside[1]:
            tokens[-1:], read[-1:] = (-1, -1), (_pivot(pair), MARKS[1])
        tokens += (*compress(range(start, stop), words[start:stop]), -1)
        all_words += (*read, *filter(None, words[start:stop]), MARKS[2])
        all_tokens += tokens
        marks.append(places)
        cues += ((row, *cue) for cue in _cues(pair, ordered, tokens))

    bearing = Bearing(*np.array(cues, int).reshape(-1, len(Bearing._fields)).T)
    weighed, facts = weigh(
        syntax, judgements, bearing, np.reshape(marks, (-1, 2)).astype(int), settings
    )
    parsed = np.concatenate([outline.tokens for outline in outlines])
    negated = np.isin(all_tokens, parsed[syntax.negated])
    vocabulary = Vocabulary(list(dict.fromkeys([*MARKS, *all_words])))
    word = np.fromiter(map(vocabulary.find, all_words), np.int32)
    return Passages(vocabulary, word, negated, weighed, facts)
