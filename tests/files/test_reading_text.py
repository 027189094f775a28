"""CSV and TSV files, as people and their programs save them."""

import csv
import gzip
import io
import os
import threading
import unicodedata

import pandas as pd
import pytest

from compare_ppl import DataWarning, InputError
from compare_ppl.files import iter_table, parse_numbers, read_table, rereadable

pytestmark = pytest.mark.filterwarnings("error::compare_ppl.DataWarning")

HEADER = ["sentence", "first", "second", "winner"]
ROWS = [
    ["The Zéphyr is quieter than the Bolt 5, by far.", "Zéphyr", "Bolt 5", "first"],
    ['The "007" beats null;\nno contest', "007", "null", ""],
    ["NA costs more than 1e3", "NA", "1e3", "second"],
]


def as_csv(rows=(HEADER, *ROWS), **dialect):
    text = io.StringIO()
    csv.writer(text, **{"lineterminator": "\n"} | dialect).writerows(rows)
    return text.getvalue()


CLEAN = as_csv()
SAME_AS_CLEAN = {
    "clean": CLEAN,
    "semicolons": as_csv(delimiter=";"),
    "tabs": as_csv(delimiter="\t"),
    "bars": as_csv(delimiter="|"),
    "all quoted": as_csv(quoting=csv.QUOTE_ALL),
    "spaces after commas": as_csv(quoting=csv.QUOTE_ALL).replace('","', '", "'),
    "CRLF": as_csv(lineterminator="\r\n"),
    "CR": as_csv(lineterminator="\r", quoting=csv.QUOTE_ALL),
    "no last line end": CLEAN.rstrip(),
    "BOM": CLEAN.encode("utf-8-sig"),
    "UTF-16": as_csv(delimiter="\t").encode("utf-16"),
    "UTF-16 LE without BOM": CLEAN.encode("utf-16-le"),
    "UTF-16 BE without BOM": CLEAN.encode("utf-16-be"),
    "UTF-32": CLEAN.encode("utf-32"),
    "gzip": gzip.compress(CLEAN.encode()),
    "sep line": "\ufeffsep=;\r\n" + as_csv(delimiter=";"),
    "empty rows": as_csv([[], HEADER, [""] * 4, ROWS[0], [], ["  "], *ROWS[1:], [""] * 4]),
    "empty columns": as_csv([["", *row, "", ""] for row in (HEADER, *ROWS)]),
    "trailing commas": as_csv([HEADER, *([*row, ""] for row in ROWS)]),
    "spaces in the header": as_csv([[f"{name} " for name in HEADER], *ROWS]),
    "decomposed accents": unicodedata.normalize("NFD", CLEAN),
    "non-breaking spaces": CLEAN.replace(" ", "\u00a0"),
    "a stray zero byte": CLEAN.replace("1e3,", "1e3\0,"),
    "a cell of spaces": CLEAN.replace("null,\n", "null,  \n"),
}


@pytest.mark.parametrize("expect", [(), HEADER], ids=["no hint", "hint"])
@pytest.mark.parametrize("form", SAME_AS_CLEAN)
def test_reads_as_the_clean_file(saved, form, expect):
    table = read_table(saved(SAME_AS_CLEAN[form]), expect=expect)
    assert list(table.columns) == HEADER
    assert table.to_numpy().tolist() == ROWS


@pytest.mark.parametrize("expect", [(), HEADER], ids=["no hint", "hint"])
@pytest.mark.parametrize("separator", ",;\t")
@pytest.mark.parametrize("title", ["Kettles\n\n", "Kettles, 2026\nBy:,me\n", "Kettles{0}{0}{0}\n"])
def test_a_title_is_skipped_with_a_warning(saved, title, separator, expect):
    path = saved(title.format(separator) + as_csv(delimiter=separator))
    with pytest.warns(DataWarning, match="the header is in row [23]"):
        assert read_table(path, expect=expect).to_numpy().tolist() == ROWS


def test_values_that_equal_expected_names_do_not_make_a_header(saved):
    table = read_table(saved("a,b,label\nAx,Bo,first\nBo,Cy,second\n"), expect=HEADER)
    assert list(table.columns) == ["a", "b", "label"]


def test_a_cell_under_no_name_does_not_make_its_row_the_header(saved):
    table = read_table(saved("a,b,\nAx,Bo,check\nBo,Cy,again\n"))
    assert list(table.columns) == ["a", "b", "column 3"]


def test_semicolons_with_decimal_commas(saved):
    table = read_table(saved("text;food;value\nGood, cheap, quick;4,5;3,0\nFine, really;2;1,5\n"))
    assert parse_numbers(table, "food").tolist() == [4.5, 2]


def test_windows_1252_is_noticed_in_the_last_row_of_a_long_file(saved):
    path = saved(("text,n\n" + "plain,1\n" * 150_000 + "café’s €5,2\n").encode("cp1252"))
    with pytest.warns(DataWarning, match="was read as Windows-125"):
        assert read_table(path)["text"].iloc[-1] == "café’s €5"


def test_a_stray_byte_early_in_utf_8_garbles_nothing(saved):
    path = saved("a,b\nÉcho Müller,1\n".encode() + "It’s fine,2\n".encode("cp1252"))
    with pytest.warns(DataWarning, match="is not all UTF-8"):
        assert read_table(path)["a"].tolist() == ["Écho Müller", "It’s fine"]


def test_a_stray_byte_late_in_utf_8_is_named(saved):
    path = saved(("a,b\n”,1\n" + "plain,1\n" * 10_000).encode() + "é,2\n".encode("cp1252"))
    with pytest.warns(DataWarning, match="row 10003, column 'a' is the first cell with a char"):
        assert read_table(path)["a"].iloc[[0, -1]].tolist() == ["”", "\ufffd"]


def test_a_named_encoding_is_used_and_checked(saved):
    path = saved("a,b\nΉχος,1\n".encode("cp1253"))
    assert read_table(rereadable(path, "windows-1253"))["a"].tolist() == ["Ήχος"]
    with pytest.warns(DataWarning, match="row 2.*cannot be read"):
        read_table(rereadable(path, "utf8"))
    for name in ("greekish", "rot13"):
        with pytest.raises(InputError, match=f"'{name}' is not known"):
            rereadable(path, name)


def test_one_column_keeps_its_commas_and_its_quoted_blanks(saved):
    table = read_table(saved('text\nQuiet, cheap\n""\n\n \n"Two\nlines"\nLoud; dear, too\n'))
    assert table["text"].tolist() == ["Quiet, cheap", "", "Two\nlines", "Loud; dear, too"]


def test_a_tsv_without_quoting_keeps_its_quotes(saved):
    table = read_table(saved('text\tn\n"Great" kettle\t1\n"Never again\t2\n'))
    assert table["text"].tolist() == ['"Great" kettle', '"Never again']


STRAY_QUOTES = 'product,text\nPika,"Quiet they said\nZorax,Fine\nTavo,The cord is 30"\nPika,Loud\n'


def test_two_stray_quotes_do_not_swallow_the_rows_between_them_in_silence(saved):
    table = read_table(saved(STRAY_QUOTES.replace(",", "\t")))
    assert table["text"].tolist() == ['"Quiet they said', "Fine", 'The cord is 30"', "Loud"]
    with pytest.warns(DataWarning, match="row 2: a cell opens with a double quote.*next 2 line"):
        read_table(saved(STRAY_QUOTES))


def test_prose_with_a_comma_on_its_second_line_is_no_stray_quote(saved):
    assert len(read_table(saved('product,text\nPika,"Quiet\nWell, mostly"\n'))) == 1


@pytest.mark.parametrize("quoting", [csv.QUOTE_MINIMAL, csv.QUOTE_ALL])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_header_repeated_by_joining_files_is_left_out(saved, encoding, quoting):
    path = saved(as_csv(quoting=quoting).encode(encoding) * 2)
    with pytest.warns(DataWarning, match="1 row.s. that repeat the header.*row 5"):
        assert read_table(path).to_numpy().tolist() == ROWS * 2


def test_a_long_cell_is_read_and_the_csv_module_is_left_as_it_was(saved):
    limit = csv.field_size_limit()
    text = "Loud, slow.\n" * 50_000
    assert read_table(saved(as_csv([["text", "n"], [text, "1"]])))["text"].tolist() == [text]
    assert csv.field_size_limit() == limit


def test_rows_are_numbered_as_a_spreadsheet_shows_them(saved):
    table = read_table(path := saved(as_csv([HEADER, ROWS[1], [], ROWS[0]])))
    assert table.index.tolist() == [2, 4]
    assert table.attrs["source"] == str(path)


@pytest.mark.parametrize("rows", [1, 7, 250, 1000])
def test_pieces_add_up_to_the_table(saved, rows):
    path = saved("n,m\n" + "".join(f"{n},x\n\n" for n in range(250)))
    pieces = list(iter_table(path, rows=rows))
    assert all(0 < len(piece) <= rows for piece in pieces)
    assert pd.concat(pieces)["n"].to_dict() == {2 + 2 * n: str(n) for n in range(250)}


def test_a_table_of_many_pieces_keeps_its_name(saved):
    path = saved("n,m\n" + "1,x\n" * 20_001)
    assert read_table(path).attrs["source"] == str(path)


def test_a_header_alone_gives_no_rows(saved):
    assert read_table(saved("a,b\n")).to_dict("list") == {"a": [], "b": []}


def test_a_row_of_totals_is_left_out(saved):
    with pytest.warns(DataWarning, match="row 4 sums up the other rows"):
        assert len(read_table(saved("text,food\nGood,4\nBad,1\nTotal,5\n"))) == 2


@pytest.mark.skipif(not hasattr(os, "mkfifo"), reason="needs named pipes")
def test_a_pipe(tmp_path):
    os.mkfifo(pipe := tmp_path / "pipe")
    threading.Thread(target=pipe.write_bytes, args=[CLEAN.encode()], daemon=True).start()
    assert read_table(pipe).to_numpy().tolist() == ROWS


MANY = "a,b\n" + "1,2\n" * 1500
REFUSED = {
    "too many cells": ("a,b\n1,2\nx, y,3\n4,5\n", "row 3 has 3 cell.s., but the header has 2"),
    "too many in every row": ("a,b\nx, y,3\nx, y,3\nx, y,3\n", "row 2 has 3 cell"),
    "too few cells": (MANY + "3\n", "row 1502 has 1 cell"),
    "a late value under no name": ("a,b,\n" + "1,2,\n" * 200 + "1,2,3\n", "row 202: a value"),
    "a quote never closed": (MANY + '"x,2\n3,4\n', "row 1502: a cell opens with a double quote"),
    "a quote closed by a later row": ('a,b\n"x,2\n3,4\n"y",5\n', "row 2: a cell opens"),
    "cut gzip": (gzip.compress(MANY.encode())[:-6], "gzip file that is cut short"),
    "a block of zeros": (MANY + "\0" * 4096 + "1,2\n", "binary data"),
    "joined in another order": ("text,stars\nOK,4\nstars,text\n2,Bad\n", "row 3 repeats the"),
    "empty": ("", "is empty"),
    "only blanks": ("\n,,\n \n", "is empty"),
    "binary": (b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR" + bytes(range(256)), "is a picture"),
    "xls": (b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1", "damaged or password-protected workbook"),
    "a web page": ("<!DOCTYPE html>\n<p>Sign in</p>", "is a web page"),
}


@pytest.mark.parametrize("form", REFUSED)
def test_refused_with_the_cause(saved, form):
    content, cause = REFUSED[form]
    with pytest.raises(InputError, match=f"table.csv.*{cause}"):
        read_table(saved(content))


def test_what_is_no_file_is_refused(tmp_path):
    for source, cause in [(tmp_path, "folder"), (tmp_path / "x", "no such file"), ([], "a list")]:
        with pytest.raises(InputError, match=cause):
            read_table(source)


@pytest.mark.parametrize("name", ["british_airways_300.csv", "skytrax_lounge_300.csv"])
def test_collectors_files_read_as_pandas_reads_them(shared_data, name):
    path = shared_data / "as-saved" / name
    table, peer = read_table(path), pd.read_csv(path, dtype=str, keep_default_na=False)
    assert list(table.columns) == list(peer.columns)
    for ours, theirs in zip(table.to_numpy().flat, peer.to_numpy().flat, strict=True):
        assert ours.split() == unicodedata.normalize("NFC", theirs).replace("\u200b", "").split()
