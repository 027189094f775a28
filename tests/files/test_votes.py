import pandas as pd
import pytest

from compare_ppl.errors import InputError
from compare_ppl.files import read_table
from compare_ppl.files.reviews import holds_reviews
from compare_ppl.files.votes import read_votes

pytestmark = pytest.mark.filterwarnings("error")

ONE, OTHER = ["Fig", "Plum", "Pear", "Fig"], ["Plum", "Pear", "Fig", "Pear"]
RESULTS = ["first", "second", "tie", "tie"]


def table(**columns):
    return read_table(pd.DataFrame(columns))


def read(frame, columns=None, **options):
    votes = read_votes(frame, columns or {}, **options)
    pd.testing.assert_frame_equal(votes.frame[frame.columns], frame)
    roles = ("first", "second", "winner")
    return [votes.frame[votes.roles.get(role, role)].tolist() for role in roles]


@pytest.mark.parametrize(
    "columns",
    [
        {
            "model_a": ONE,
            "model_b": OTHER,
            "winner": ["model_a", "model_b", "tie", "tie (bothbad)"],
        },
        {"model_a": ONE, "model_b": OTHER, "winner": ["A", "B", "both_bad", "Tie"]},
        {"left": ONE, "right": OTHER, "winner": ["left", "Right", "tie", "draw"]},
        {"home": ONE, "away": OTHER, "result": ["home", "away", "draw", "draw"]},
        {"model_a": ONE, "model_b": OTHER}
        | {
            "winner_model_a": [1, 0, 0, 0],
            "winner_model_b": [0, 1, 0, 0],
            "winner_tie": [0, 0, 1, 1],
        },
    ],
)
def test_other_tools_conventions_need_no_options(columns):
    frame = table(**columns)
    assert not holds_reviews(frame, {})
    first, second, winners = read(frame)
    assert [first, second, [winner.lower() for winner in winners]] == [ONE, OTHER, RESULTS]


def test_winner_and_loser():
    assert read(table(loser=OTHER, winner=ONE)) == [ONE, OTHER, ["first"] * 4]


def test_a_winner_may_name_a_column_that_the_user_named():
    frame = table(mine=ONE, yours=OTHER, winner=["mine", "yours", "tie", "tie"])
    assert read(frame, {"first": "mine", "second": "yours"})[2] == RESULTS


def test_a_products_name_is_not_taken_for_a_convention():
    frame = table(left=["B", "right"], right=["A", "Draw"], winner=["A", "right"])
    assert read(frame)[2] == ["A", "right"]


@pytest.mark.parametrize(
    "values", ["first=1,second=-1,tie=0,tie=X", {"first": 1, "second": -1.0, "tie": [0, "x"]}]
)
def test_winner_values_map_codes(values):
    frame = table(home=ONE, away=OTHER, result=["1.0", "-1", "0", "X"])
    assert read(frame, winner_values=values)[2] == RESULTS
    with pytest.raises(InputError, match=r"row 0, column 'result'.*--winner-values"):
        read(frame)


@pytest.mark.parametrize("values", ["H,A", "home=H", "first=H,second=h"])
def test_wrong_winner_values_are_refused(values):
    with pytest.raises(InputError, match="first=H,second=A,tie=D"):
        read(table(first=ONE, second=OTHER, winner=RESULTS), winner_values=values)


def test_counts():
    frame = table(first=ONE, second=OTHER, winner=RESULTS, count=["3", "1,250", "0", "2.0"], n=ONE)
    assert read_votes(frame, {}).counts.tolist() == [3, 1250, 0, 2]
    with pytest.raises(InputError, match="row 0, column 'n'"):
        read_votes(frame, {}, count_column="n")
    with pytest.raises(InputError, match="'-2' is not a whole number"):
        read_votes(frame.assign(count="-2"), {})
