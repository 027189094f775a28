import numpy as np
import pandas as pd
import pytest

from compare_ppl.errors import DataWarning, InputError
from compare_ppl.files import read_table
from compare_ppl.files.dates import read_dates

pytestmark = pytest.mark.filterwarnings("error")


def dates(*cells, **options):
    frame = read_table(pd.DataFrame({"date": cells}))
    return read_dates(frame, "date", **options).astype(str).tolist()


@pytest.mark.parametrize(
    "form",
    [
        "%Y-%m-%d",
        "%Y-%m-%dT%H:%M:%S.%f-08:00",
        "%Y-%m-%d %H:%M:%S UTC",
        "%Y/%m/%d",
        "%Y%m%d",
        "%d/%m/%Y",
        "%m/%d/%y %I:%M %p",
        "%d.%m.%Y, %H:%M",
        "%m %d, %Y",
        "%d-%b-%y",
        "%d%b%Y",
        "%B %d, %Y",
        "%a, %d %b %Y %H:%M:%S +0530",
        "%a %b %d %H:%M:%S +0000 %Y",
        "Reviewed in the United States on %B %d, %Y",
        "%Y年%m月%d日",
    ],
)
def test_what_strftime_writes_is_read_back(form):
    seconds = np.random.default_rng(0).integers(10**9, 18 * 10**8, 200)
    moments = pd.to_datetime(seconds, unit="s")
    assert dates(*moments.strftime(form)) == moments.strftime("%Y-%m-%d").tolist()


@pytest.mark.parametrize(
    "cell",
    [
        "1714731300",
        "1714731300123",
        "1.71473E+12",
        "45415",
        "45415,43",
        "3rd May 2024",
        "Reviewed in India 🇮🇳 on 3 May 2024",
        "Rezension aus Deutschland vom 3. Mai 2024",
        "3 de mayo de 2024",
    ],
)
def test_other_ways_to_write_a_day(cell):
    assert dates(cell, "") == ["2024-05-03", "NaT"]


def test_a_month_is_its_first_day():
    assert dates("Sept 2023", "2023-09", "09/2023") == ["2023-09-01"] * 3


def test_day_and_month_are_never_guessed_in_silence():
    with pytest.raises(InputError, match=r"row 0.*'03/05/2024'.*--day-first or --month-first"):
        dates("03/05/2024", "01/01/2024")
    with pytest.raises(InputError, match=r"row 0.*day first.*row 1.*month first"):
        dates("13/05/2024", "05/13/2024")
    with pytest.raises(InputError, match="could have the day or the month first"):
        dates("03.05.2024")
    assert dates("03/05/2024", day_first=True) == ["2024-05-03"]
    assert dates("03/05/2024", day_first=False) == ["2024-03-05"]


@pytest.mark.parametrize("cell", ["last week", "2024-02-30", "1970-01-01", "0", "12 apples 2024"])
def test_a_few_cells_that_are_no_date_are_undated_and_many_are_refused(cell):
    with pytest.warns(DataWarning, match="row 9.*1 of 10"):
        assert dates(*["2024-05-03"] * 9, cell)[-2:] == ["2024-05-03", "NaT"]
    with pytest.raises(InputError, match="2 of 3"):
        dates("2024-05-03", cell, cell)
