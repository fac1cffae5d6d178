import numpy as np
import pandas as pd
import pytest

from pyhoma import read_table
from pyhoma.reading.origin import is_as_read, locate, origin_of, take_rows

CHANGES = {
    "sorted": lambda t: t.sort_values("x"),
    "sorted and renumbered": lambda t: t.sort_values("x", ignore_index=True),
    "sliced": lambda t: t.iloc[1:].reset_index(drop=True),
    "doubled": lambda t: pd.concat([t, t]),
    "edited": lambda t: t.assign(x=t["x"] + 1),
    "renamed": lambda t: t.rename(columns={"x": "y", "y": "x"}),
}


@pytest.fixture
def table(tmp_path):
    (tmp_path / "t.csv").write_text("Title\nID,x,y\nA,3.5,1\nB,1.5,2\nC,2.5,3\n")
    return read_table(tmp_path / "t.csv")


def test_a_table_as_read_names_the_files_row(table):
    assert is_as_read(table)
    assert is_as_read(table.copy())
    assert locate(table[["x"]], "x", 1) == "t.csv, column 'x', row 4"
    assert not is_as_read(table[["x"]])


@pytest.mark.parametrize("change", CHANGES.values(), ids=CHANGES)
def test_a_changed_table_names_its_own_index(table, change):
    changed = change(table)
    assert not is_as_read(changed)
    for candidate in (changed, take_rows(changed, np.arange(len(changed)) > 0)):
        assert locate(candidate, "x", 0).endswith(f"row with index {candidate.index[0]}")


def test_an_edit_in_place_is_seen(table):
    table.loc[0, "ID"] = "Z"
    assert not is_as_read(table)


def test_rows_that_are_taken_stay_traceable(table):
    part = take_rows(take_rows(table, np.array([False, True, True])), np.array([False, True]))
    assert locate(part, "x", 0) == "t.csv, column 'x', row 5"
    assert not is_as_read(part)
    assert is_as_read(table)


def test_a_plain_frame_has_no_origin():
    frame = pd.DataFrame({"x": [1]})
    assert (origin_of(frame), is_as_read(frame), locate(frame, "x")) == (None, False, "Column 'x'")
