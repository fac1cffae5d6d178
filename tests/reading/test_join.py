import pytest

from pyhoma import DataError, read_table
from pyhoma.reading.origin import is_as_read, locate, origin_of

LIPIDS = "ID,Sex,x\n007,F,1.5\n008,M,2.5\n009,F,3.5\nQC,,9\nQC,,9\n"


@pytest.fixture
def join(write):
    def join(other, first=LIPIDS, **options):
        return read_table(write(first, "a.csv"), join=write(other, "b.csv"), **options)

    return join


def test_rows_are_matched_by_id_and_the_rest_reported(join):
    table = join("y,ID,Sex\n30,009,F\n99,010,M\n10,007,F\n", id="id")
    assert table.to_dict("list") == {
        "ID": ["007", "009"],
        "Sex": ["F", "F"],
        "x": [1.5, 3.5],
        "y": [10, 30],
    }
    left_out = origin_of(table).left_out
    assert [o.names for o in left_out] == [("QC", "QC"), ("008",), ("010",)]
    assert ["QC sample" in o.reason for o in left_out] == [True, False, False]
    assert locate(table, "x", 0) == "a.csv, column 'x', row 2"
    assert locate(table, "y", 0) == "b.csv, column 'y', row 4"
    assert is_as_read(table)


def test_ids_under_other_names(join):
    assert join("Code,y\n008,2\n", id=["ID", "Code"])["x"].tolist() == [2.5]
    assert join(",y\nQ1,2\nS8,3\n", "x,ID\n1,S8\n2,S9\n", id="ID")["y"].tolist() == [3]


def test_columns_that_disagree_are_both_kept(join):
    table = join("ID,Sex\n007,F\n008,F\n")
    assert list(table) == ["ID", "Sex (a.csv)", "x", "Sex (b.csv)"]


def test_the_first_file_may_hold_visits(join):
    assert join("ID,y\nB,2\nA,1\n", "ID,x\nA,1\nB,2\nA,3\n")["y"].tolist() == [1, 2, 1]


@pytest.mark.parametrize(
    ("other", "message"),
    [
        ("ID,y\n007,1\n008,2\n007,3\n", r"repeats the IDs '007' \(first in rows 2 and 4\)"),
        ("ID,y\n7,1\n008,2\n", "'007' in a.csv is written '7' in b.csv"),
        ("ID,y\nA,1\nB,2\n", "share no ID"),
        ("Code,y\n007,1\n", "Set id"),
    ],
)
def test_doubtful_ids_are_refused(join, other, message):
    with pytest.raises(DataError, match=message):
        join(other)


@pytest.mark.parametrize("name", ["", "No"])
def test_row_numbers_are_not_taken_for_ids(join, name):
    with pytest.raises(DataError, match="may only count"):
        join(f"{name},y\n1,5\n2,6\n", f"{name},x\n1,7\n2,8\n")


def test_a_filter_sees_both_files(join):
    table = join("ID,y\n009,30\n008,20\n007,10\n", where=["y > 10", "Sex == F"])
    assert table["ID"].tolist() == ["009"]
    assert locate(table, "x", 0) == "a.csv, column 'x', row 4"
    assert is_as_read(table)
