"""Work done on arrays equals the same done one string at a time."""

from hypothesis import given, settings
from hypothesis import strategies as st

from compare_ppl.language.mentions import evident_mentions, find_mentions

seeded = settings(derandomize=True, deadline=None, max_examples=300)
NAMES = ["aro", "aro x", "x", "c++", "c", ".net", "é", "ar"]
PARTS = [*NAMES, " ", " ", " ", ",", "-", "s", "?", "#", "than", "ß", "'"]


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
