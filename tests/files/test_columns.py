import numpy as np
import pandas as pd
import pytest

from compare_ppl import InputError
from compare_ppl.files import find_column, parse_numbers, read_table, require_column, with_columns


def numbers(*cells):
    return parse_numbers(read_table(pd.DataFrame({"x": cells})), "x")


def test_case_and_spaces_are_ignored_but_an_exact_match_wins(saved):
    table = read_table(saved("Seat Comfort,Text,text\n1,a,b\n"))
    assert find_column(table, "seat_comfort") == "Seat Comfort"
    assert find_column(table, "text") == "text"
    assert find_column(table, "seat") is None
    with pytest.raises(InputError, match="more than one column called 'TEXT'"):
        find_column(table, "TEXT")


def test_a_repeated_name_is_an_error_only_for_a_column_in_use(saved):
    table = read_table(saved("text,note,note\na,b,c\n"))
    assert table.to_dict("records") == [{"text": "a", "note": "b", "note (2)": "c"}]
    assert require_column(table, "text") == "text"
    with pytest.raises(InputError, match="more than one column called 'note'"):
        require_column(table, "note")


def test_a_missing_column_is_named_with_the_way_out(saved):
    table = read_table(saved("sentance,first\na,b\n"))
    with pytest.raises(InputError, match=r"csv has no column 'sentence'.*mean 'sentance'.*--text"):
        require_column(table, "sentence", flag="--text")


def test_new_columns_go_by_position_and_lose_no_old_one(saved):
    table = read_table(saved("Status,input_status\na,b\nc,d\n"))
    result = with_columns(table, {"status": pd.Series(["x", "y"])})
    assert result.to_dict("list") == {
        "input_input_Status": ["a", "c"],
        "input_status": ["b", "d"],
        "status": ["x", "y"],
    }
    assert list(table.columns) == ["Status", "input_status"]


def test_numbers_in_their_spellings():
    found = numbers("4", " 4.0 ", "4,5", "", "'3", "\u22121", "1e1", "\uff14\uff0e\uff15", "1,250")
    np.testing.assert_array_equal(found, [4, 4, 4.5, np.nan, 3, -1, 10, 4.5, 1.25])


@pytest.mark.parametrize("cell", ["good", "n/a", "nan", "inf", "1e999", "1_0", "4/5", "1,2,3"])
def test_what_is_no_number_is_refused_with_its_place(saved, cell):
    table = read_table(saved(f'text,x\na,1\n\nb,"{cell}"\n'))
    with pytest.raises(InputError, match=rf"table\.csv, row 4, column 'x': '{cell}' is not a"):
        parse_numbers(table, "x")


def test_a_comma_that_may_mark_thousands_is_not_guessed():
    with pytest.raises(InputError, match=r"could mean 1\.250 or 1250"):
        numbers("3", "1,250")
