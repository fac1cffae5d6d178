import bz2
import gzip
import lzma
import pickle
import re

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from pyhoma import DataError, read_table
from pyhoma.reading import delimited
from pyhoma.reading.cells import measurements
from pyhoma.reading.origin import locate, origin_of

CLEAN = "ID,Sex,Val,Cer 18:1\n007,F,1.5,20.25\n008,M,2.125,\n009,F,0.5,1234.5\n"
EXPECTED = pd.DataFrame(
    {
        "ID": ["007", "008", "009"],
        "Sex": ["F", "M", "F"],
        "Val": [1.5, 2.125, 0.5],
        "Cer 18:1": [20.25, np.nan, 1234.5],
    }
)
HEADER, BODY = CLEAN.split("\n", 1)
EUROPEAN = CLEAN.replace(",", ";").replace(".", ",")
SAME = {
    "clean": CLEAN,
    "tabs": CLEAN.replace(",", "\t"),
    "semicolons": CLEAN.replace(",", ";"),
    "decimal commas": EUROPEAN,
    "thousands points": EUROPEAN.replace("1234", "1.234"),
    "thousands spaces": EUROPEAN.replace("1234", "1\u00a0234"),
    "thousands commas": CLEAN.replace("1234.5", '"1,234.5"'),
    "byte-order mark": "\ufeff" + CLEAN,
    "unicode text": CLEAN.replace(",", "\t").encode("utf-16"),
    "windows line ends": CLEAN.replace("\n", "\r\n"),
    "mac line ends": CLEAN.replace("\n", "\r"),
    "no last line end": CLEAN.rstrip(),
    "spaces": CLEAN.replace(",", " , "),
    "sep line": "sep=|\n" + CLEAN.replace(",", "|"),
    "gzip": gzip.compress(CLEAN.encode(), mtime=0),
    "bzip2": bz2.compress(CLEAN.encode()),
    "xz": lzma.compress(CLEAN.encode()),
    "title": "Lipids, plate 2\n\n" + CLEAN,
    "padded title": "Lipids,,,\nSamples,3,,\n,,,\n" + CLEAN,
    "group names": "Person,,Lipids,Lipids\n" + CLEAN,
    "units": f"{HEADER}\n,,µM,µM\n{BODY}",
    "no units": f"{HEADER}\n,,-,-\n{BODY}",
    "limits": f"{HEADER}\nLOD (µM),,0.1,0.2\n{BODY}",
    "empty rows": CLEAN.replace("\n008", "\n,,,\n  \n008") + "\n,,,\n",
    "empty columns": "".join(f",{line},\n" for line in CLEAN.splitlines()),
    "separator after data": HEADER + "\n" + BODY.replace("\n", ",\n"),
    "separator after header": f"{HEADER},\n{BODY}",
    "totals": CLEAN + "Mean,,1.375,627.375\nSD,,0.8,858\n",
    "range": CLEAN + "Min,,0.5,20.25\nMax,,2.125,1234.5\n",
    "mean with a count": CLEAN + "Mean (n=3),,1.375,627.375\n",
    "limits last": CLEAN + "LOD,,0.1,0.2\n",
    "masses": f"{HEADER}\nExact mass,,117.08,565.54\nCV%,,3.1,4.2\n{BODY}",
    "footnote": CLEAN + "* fasting samples\n",
    "missing spelt out": CLEAN.replace("2.125,", "2.125,n/a"),
}


@pytest.mark.parametrize("content", SAME.values(), ids=SAME)
def test_a_file_as_people_save_it_equals_the_clean_one(read, content):
    pd.testing.assert_frame_equal(read(content), EXPECTED)


@pytest.mark.parametrize("form", ["title", "group names", "units", "limits", "totals", "footnote"])
def test_what_is_skipped_is_noted(read, form):
    note = origin_of(read(SAME[form])).notes[0]
    assert "skipped" in note or "read as describing the features" in note


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "is empty"),
        (HEADER, "no rows of data"),
        (BODY, r"row 1 \('007', ...\) looks like data.*header_row"),
        ("S1,1,2\nS2,3,4\nS3,5,6\n", "row 1 .* looks like data"),
        (CLEAN[:-11], "row 4 has 3 cells where 4"),
        (CLEAN.replace("2.125", "2,125"), "row 3 has 5 cells where 4"),
        (CLEAN.replace("20.25", '"20.25'), "row 2: a quote opens"),
        (CLEAN.replace("1234.5", '"1234.5'), "row 4: a quote opens"),
        (CLEAN.replace(",F", ',"F'), "row 2: a quote opens"),
        ("a;b\n1.234;0,5\n987;1,5\n", r"column 'a', row 2: the point in '1.234'.*decimal"),
        ("a;b\n1.234;5\n987;1\n", "the point in '1.234'"),
        ("µ,b\n1,2\n".encode("cp1252"), "not UTF-8 text. Set encoding"),
        (CLEAN.encode("utf-16-le"), "Set encoding"),
        (gzip.compress(CLEAN.encode(), mtime=0)[:-12], "damaged"),
    ],
)
def test_an_unclear_or_damaged_file_is_refused(read, content, message):
    with pytest.raises(DataError, match=message):
        read(content)


def test_notes_quote_no_cell(read):
    notes = origin_of(read(f"Ann Lee\n{HEADER}\nBo Li,,odd,odd\n{BODY}Cy Do,,,\n")).notes
    assert [note.split(" was")[0] for note in notes] == [f"t.csv: row {n}" for n in (1, 3, 7)]
    assert not re.search("Ann|Bo|Cy|odd", "".join(notes))


@pytest.mark.parametrize(
    "first",
    ["S1,ND,ND", "S1,,", ",5,6", ",NA,NA", "S1,<LOD,<LOD", "pool,5,failed", "Ann,n.d.,clot"],
)
def test_an_odd_first_sample_is_no_annotation(read, first):
    assert len(read(f"ID,a,b\n{first}\nS2,1,2\nS3,3,4\nS4,5,6\n", missing_codes="clot")) == 4


def test_a_first_sample_is_known_by_a_label_that_others_have(read):
    assert len(read("ID,Sex,a\nAnn,F,clotted\nBo,M,1\nCy,F,2\nDi,F,3\n")) == 4


def test_a_first_sample_is_no_header(read):
    assert list(read("ID,,b\nAnn,ND,nd\nS2,1,2\nS3,3,4\n")) == ["ID", "column_2", "b"]


def test_average_can_be_a_category(read):
    assert len(read("Fitness,a\n" + "Low,1\nAverage,2\nHigh,3\n" * 5)) == 15


@pytest.mark.parametrize("last", ["Max,5,6", "Subject 3,,", ",5,6"])
def test_an_odd_last_sample_is_no_footer(read, last):
    assert len(read(f"ID,a,b\nAnn,1,2\nSubject 2,3,4\n{last}\n")) == 3


def test_rows_can_be_stated(read):
    table = read("notes,on,this\n1,2,3\n0,0,0\n4,5,6\n", header_row=2, first_row=4)
    assert table.to_dict("list") == {"1": [4], "2": [5], "3": [6]}
    assert len(read(SAME["units"], first_row=2)) == 4


def test_names_can_be_numbers(read):
    assert list(read("Sample,0.02,0.06\nS1,1,2\nS2,3,4\n")) == ["Sample", "0.02", "0.06"]


def test_semicolons_in_names_are_no_separators(read):
    assert list(read("a;O2,b;O2,c;O2\n1,2,3\n4,5,6\n")) == ["a;O2", "b;O2", "c;O2"]


@pytest.mark.parametrize("content", ['"a" "b"\n"x" 1 2\n"y" 3 4\n', "a\tb\nx\t1\t2\ny\t3\t4\n"])
def test_row_names_from_write_table(read, content):
    assert read(content).to_dict("list") == {"row_name": ["x", "y"], "a": [1, 3], "b": [2, 4]}


def test_samples_in_columns(read):
    content = "Title\nSample,m/z,S1,S2\nClass,,case,control\nVal,118.1,1.5,oops\nLeu,132.1,3,4\n"
    table = read(content, samples_in="columns")
    assert table[["Sample", "Class", "Leu"]].to_numpy().tolist() == [
        ["S1", "case", 3],
        ["S2", "control", 4],
    ]
    assert locate(table, "Val", 1) == "t.csv, row 'Val', column 4"


def test_a_comma_before_three_digits_is_never_guessed(read):
    content = 'a,b\n"1,234",0.5\n987.5,1.5\n'
    with pytest.raises(DataError, match=r"row 2: '1,234'.*decimals or thousands"):
        measurements(read(content), ["a"])
    assert read(content, decimal=".")["a"].tolist() == [1234, 987.5]
    assert read(content, decimal=",")["a"].tolist() == [1.234, 987.5]
    assert read("a;b\n1.234;0,5\n987;1,5\n", decimal=",")["a"].tolist() == [1234, 987]


def test_limits_follow_the_decimal_comma(read):
    cells = measurements(read("a;b\n<0,05;1\n1,5;2\n< LOD;3\n"), ["a"])
    np.testing.assert_array_equal(cells.values[:, 0], [np.nan, 1.5, np.nan])
    np.testing.assert_array_equal(cells.limits[:, 0], [0.05, np.nan, np.nan])


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16"])
def test_a_stated_encoding(read, encoding):
    assert list(read("µ\tb\r\n1\t2\r\n".encode(encoding), encoding=encoding)) == ["µ", "b"]


def test_declared_codes(read):
    content = "ID,Sex,a,b\n-9,0,-9.0,0\n2,1,lost,ND\n3,0,2.5,1.5\n4,1,3.5,2.5\n"
    table = read(content, id="ID", missing_codes=[-9, "lost"], below_codes=[0, "nd"])
    assert table["ID"].tolist() == ["-9", "2", "3", "4"]
    assert table["Sex"].tolist() == [0, 1, 0, 1]
    np.testing.assert_array_equal(table["a"], [np.nan, np.nan, 2.5, 3.5])
    assert measurements(table, ["b"]).below[:, 0].tolist() == [True, True, False, False]
    assert "as missing, 2 times" in origin_of(table).notes[0]
    assert "not applied to the numbers in 'Sex'" in origin_of(table).notes[1]


def test_a_code_with_a_decimal_comma(read):
    assert read("a;b\n-9,9;1\n3,5;2\n", missing_codes="-9,9")["a"].isna().tolist() == [True, False]


def test_a_word_among_numbers_is_named_with_its_row(read):
    table = read("Title\n\nID,x,y\nA,10.5,1\n\nB,9.1,2\nC,failed,3\n")
    with pytest.raises(DataError, match=r"t\.csv, column 'x', row 7: 'failed'"):
        measurements(table, ["x"])


def test_two_columns_of_one_name_matter_only_if_used(read):
    table = read("a,a,b\n1,2,3\n4,5,6\n")
    assert list(table) == ["a", "a", "b"]
    assert measurements(table, ["b"]).values.tolist() == [[3], [6]]
    with pytest.raises(DataError, match=r"2 columns of t.csv are named 'a'"):
        measurements(table, ["a"])


def test_a_table_pickles_concatenates_and_goes_to_parquet(read, tmp_path):
    table = read(CLEAN, real_values=-9)
    assert b"pyhoma.prepare" not in pickle.dumps(table)
    assert len(pd.concat([table, table])) == 6
    table.to_parquet(tmp_path / "t.parquet")
    pd.testing.assert_frame_equal(read_table(tmp_path / "t.parquet"), EXPECTED)


@given(
    st.lists(st.floats(allow_nan=False, allow_infinity=False), min_size=1, max_size=8),
    st.sampled_from([",.", ";,", "\t.", "\t,"]),
)
def test_numbers_come_back_to_the_last_bit(tmp_path_factory, numbers, marks):
    path = tmp_path_factory.mktemp("numbers") / "t.csv"
    pd.DataFrame({"x": numbers, "half": 0.5}).to_csv(path, sep=marks[0], decimal=marks[1])
    assert read_table(path)["x"].tolist() == numbers


@pytest.mark.parametrize("block", range(2000, 2012))
def test_a_quoted_line_break_may_fall_at_the_end_of_a_block(tmp_path, monkeypatch, block):
    monkeypatch.setattr(delimited, "_BLOCK_BYTES", block)
    table = pd.DataFrame({"x": range(1000), "remark": ["on two\nlines", "one"] * 500})
    table.to_csv(tmp_path / "t.csv", index=False)
    assert read_table(tmp_path / "t.csv").to_dict("list") == table.to_dict("list")


def test_initials_are_no_retention_time(read):
    assert len(read("Who,a,b\nRT,1,2\nAB,3,4\nCD,5,6\nRI,7,8\n")) == 4
    assert len(read("Who,Sex,b\nRT,F,2\nAnn,F,4\nBob,M,6\n")) == 3
    assert len(read("Who,a,b\nRT,1,2\nAnn,3,4\nBob,5,6\n")) == 2
