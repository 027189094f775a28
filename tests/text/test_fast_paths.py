"""Work done on arrays equals the same done one string at a time."""

from hypothesis import given, settings
from hypothesis import strategies as st

from compare_ppl.language.mentions import evident_mentions, find_mentions
from compare_ppl.language.pieces import Pieces

seeded = settings(derandomize=True, deadline=None, max_examples=300)
NAMES = ["aro", "aro x", "x", "c++", "c", ".net", "é", "ar"]
PARTS = [*NAMES, " ", " ", " ", ",", "-", "s", "?", "#", "than", "ß", "'"]


@seeded
@given(st.lists(st.text("aaab é😀\t\n\x01", max_size=40), max_size=4))
def test_pieces_are_numbered_as_a_dictionary_would(texts):
    pieces, numbers = Pieces(), {}
    for text in texts:
        before = len(numbers)
        expected = [numbers.setdefault(piece, len(numbers)) for piece in text.split()]
        found, _, fresh = pieces.number(text)
        assert (found.tolist(), fresh) == (expected, list(numbers)[before:])


@seeded
@given(
    st.lists(
        st.tuples(st.lists(st.sampled_from(PARTS), max_size=8), st.permutations(NAMES)),
        min_size=1,
    ),
    st.sampled_from(["", " ", "-", "s "]),
    st.booleans(),
)
def test_evident_mentions_are_those_of_the_full_search(cases, gap, earliest):
    rows = [("so aro beats x.", "aro", "x")]
    for parts, (first, second, *_) in cases:
        rows.append((gap.join([*parts[:2], first, *parts[2:4], second, *parts[4:]]), first, second))
    spans, evident = evident_mentions(*zip(*rows, strict=True))
    assert evident[0]
    for row, span, is_evident in zip(rows, spans.tolist(), evident, strict=True):
        if is_evident:
            assert find_mentions(*row, earliest=earliest) == (tuple(span[:2]), tuple(span[2:]))
