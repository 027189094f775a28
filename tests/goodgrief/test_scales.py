import numpy as np
import pandas as pd
import pytest

from compare_ppl import DataWarning, InputError
from compare_ppl.files import read_table
from compare_ppl.files.scales import RatingScale
from compare_ppl.goodgrief.meta_models import Group
from compare_ppl.rating.ranks import groups_of, read_ranks

pytestmark = pytest.mark.filterwarnings("error")


def read(cells, declared=None, zero_is_unrated=False):
    table = read_table(pd.DataFrame({"food": cells}, index=range(2, len(cells) + 2)))
    ranks, scales = read_ranks(table, declared, zero_is_unrated=zero_is_unrated)
    return ranks[:, 0].tolist(), str(scales[0])


@pytest.mark.parametrize(
    ("cells", "scale"),
    [
        ([2, 3, 4] * 20, "1-5"),
        ([1, 2, 3], "1-5"),
        ([1, 2, 3] * 10, "1-3"),
        ([1, 7] * 10, "1-7"),
        ([3, 8], "1-10"),
        ([1, 4.5], "1-5:0.5"),
        ([0.5, 4], "0.5-5:0.5"),
        ([3.7, 4.1], "1-5:0.1"),
        ([-2, 0, 2], "-2-2"),
        ([-2, -1], "-2-1"),
        ([0, 1], "0-1"),
        ([40, 85], "1-100"),
    ],
)
def test_inferred_scales(cells, scale):
    assert read(cells)[1] == scale
    assert str(RatingScale.parse(scale)) == scale


def test_missing_levels_keep_their_place_and_blanks_are_skipped():
    assert read(["5.0", "", "2", " 4 "]) == ([4, -1, 1, 3], "1-5")
    assert read(["4,5", "1"], "0.5-5:0.5") == ([8, 1], "0.5-5:0.5")
    assert read([1, 3], {" Food": "1 to 10"}) == ([0, 2], "1-10")


def test_zeros():
    assert read([0, 1, 5], zero_is_unrated=True) == ([-1, 0, 4], "1-5")
    assert read([0, 1, 5], "0-5") == ([0, 1, 5], "0-5")
    with pytest.warns(DataWarning, match=r"row 3, column 'food': '0' .*1 of 3.*--zero-is-unrated"):
        assert read([1, 0, 5]) == ([1, 0, 5], "0-5")


def test_a_few_ratings_from_another_scale_draw_a_warning():
    with pytest.warns(
        DataWarning, match="row 42, column 'food': '44': only 1 of 41 ratings are above 5"
    ):
        read([1, 5] * 20 + [44])


@pytest.mark.parametrize(
    ("cells", "declared", "message"),
    [
        ([1, "good"], None, "row 3, column 'food': 'good' is not a number"),
        ([1, 6], "1-5", "row 3, column 'food': '6' is not on the scale 1-5"),
        ([2.5, 1], "1-5", "row 2, column 'food': '2.5' is not on the scale 1-5. .* half stars"),
        ([1, 0], "1-5", "row 3, .* --zero-is-unrated"),
        ([1, 3.333], None, "row 3, column 'food': '3.333' .* Round"),
        ([1, 2019], None, "row 3, column 'food': '2019' .* limit"),
        ([np.nan, np.nan], None, "column 'food' holds no rating"),
        ([1, 2], "5-1", "'5-1' is not a scale"),
        ([1, 2], "1-5:0", "not a scale"),
        ([1, 2], "1-5:3", "not a scale"),
        ([1, 2], (1, 5), "not a scale"),
        ([1, 2], "1-1000", "1,000 levels"),
        ([1, 2], {"fod": "1-5"}, "no column 'fod'"),
    ],
)
def test_mistakes_are_named(cells, declared, message):
    with pytest.raises(InputError, match=message):
        read(cells, declared)


def test_aspects_are_grouped_by_scale():
    scales = [RatingScale.parse(text) for text in ("1-5", "1-10", "0-4", "1-5")]
    assert groups_of(scales) == (Group((0, 3), 5),)
