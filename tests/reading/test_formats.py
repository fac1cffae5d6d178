import gzip
import sys
import zipfile

import numpy as np
import openpyxl
import pandas as pd
import pyarrow as pa
import pyreadstat
import pytest
from pyarrow import parquet

from pyhoma import DataError, limits, read_table
from pyhoma.reading.cells import measurements
from pyhoma.reading.origin import origin_of
from r_bridge.rscript import run_script

TABLE = pd.DataFrame({"ID": ["007", "008", "009"], "x": [0.1 + 0.2, np.nan, 1.234]})
WRITERS = {
    "t.parquet": pd.DataFrame.to_parquet,
    "t.sav": pyreadstat.write_sav,
    "t.dta": pyreadstat.write_dta,
    "t.xpt": pyreadstat.write_xport,
}
ROWS = [["ID", "x"], ["007", 1.234], ["008", 2], ["009", 3.5]]


def workbook(path, **sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    book.save(path)
    return path


@pytest.mark.parametrize("name", WRITERS)
def test_typed_formats(tmp_path, name):
    WRITERS[name](TABLE, str(tmp_path / name))
    pd.testing.assert_frame_equal(read_table(tmp_path / name), TABLE, check_exact=True)


def test_a_parquet_index_becomes_a_column(tmp_path):
    TABLE.set_index("ID").to_parquet(tmp_path / "t.parquet")
    pd.testing.assert_frame_equal(read_table(tmp_path / "t.parquet"), TABLE)


def test_an_absent_extra_says_how_to_get_it(write, monkeypatch):
    monkeypatch.setitem(sys.modules, "pyreadstat", None)
    with pytest.raises(DataError, match=r"pip install '\.\[formats\]'"):
        read_table(write("x", "t.sav"))


def test_formulas_without_a_result_are_noted(tmp_path):
    table = read_table(workbook(tmp_path / "t.xlsx", data=[*ROWS, ["010", "=B2*2"]]))
    assert table["x"].isna().tolist() == [False, False, False, True]
    assert "formulas with no stored result" in origin_of(table).notes[0]


def test_numbered_rows_times_and_spss_codes_from_r(r, tmp_path, write):
    script = """
        d <- data.frame(t = as.POSIXct(c("2024-01-02", NA), tz = "UTC"), row.names = c(17L, 12L))
        d$x <- structure(c(8, 2), na_values = 8, class = c("haven_labelled_spss", "double"))
        saveRDS(d, "d.rds")
    """
    run_script(write(script, "write.R"), cwd=tmp_path)
    table = read_table(tmp_path / "d.rds")
    assert table["row_name"].tolist() == ["17", "12"]
    assert table["t"].tolist() == [pd.Timestamp("2024-01-02"), pd.NaT]
    np.testing.assert_array_equal(table["x"], [np.nan, 2])


def test_files_that_r_wrote(r, tmp_path, write):
    script = """
        d <- data.frame(a = c(1.5, NA), b = c(NA, 2L), f = factor(c("lo", NA)))
        names(d)[2] <- "a"
        m <- matrix(1:4 + 0.5, 2, dimnames = list(c("Val", "Leu"), c("S1", "S2")))
        fit <- lm(mpg ~ wt, mtcars)
        saveRDS(d, "d.rds", compress = "xz")
        save(d, m, fit, file = "all.RData")
        saveRDS(list2DF(list(x = 1:2e9)), "n.rds")
    """
    run_script(write(script, "write.R"), cwd=tmp_path)
    frame = read_table(tmp_path / "d.rds")
    assert list(frame) == ["a", "a", "f"]
    assert frame.astype(object).where(frame.notna(), None).to_numpy().tolist() == [
        [1.5, None, "lo"],
        [None, 2, None],
    ]
    matrix = read_table(tmp_path / "all.RData", sheet="m", samples_in="columns")
    assert matrix.to_dict("list") == {
        "row_name": ["S1", "S2"],
        "Val": [1.5, 3.5],
        "Leu": [2.5, 4.5],
    }
    with pytest.raises(DataError, match=r"holds 'd', 'm'. Set sheet"):
        read_table(tmp_path / "all.RData")
    with pytest.raises(DataError, match="2,000,000,000 is past the limit"):
        read_table(tmp_path / "n.rds")


def test_the_only_sheet_with_data_is_taken(tmp_path):
    table = read_table(workbook(tmp_path / "t.xlsx", Notes=[["Read me"]], Data=ROWS))
    assert table.to_dict("list") == {"ID": ["007", "008", "009"], "x": [1.234, 2, 3.5]}
    assert "sheet 'Data'" in origin_of(table).notes[0]


def test_a_choice_of_sheets_is_the_users(tmp_path):
    path = workbook(tmp_path / "t.xlsx", A=ROWS, B=[["ID", "y"], *ROWS[:0:-1]])
    with pytest.raises(DataError, match=r"'A', 'B'. Set sheet"):
        read_table(path)
    with pytest.raises(DataError, match="has no 'C'"):
        read_table(path, sheet="C")
    assert list(read_table(path, sheet=2)) == list(read_table(path, sheet="b")) == ["ID", "y"]
    both = read_table(path, sheet="A", join=f"{path}#B")
    assert both["x"].tolist() == both["y"].tolist()


def test_a_true_number_is_not_read_as_thousands(tmp_path):
    path = workbook(tmp_path / "t.xlsx", A=[["x"], [1.234], ["2.345,5"], ["1.234"]])
    assert read_table(path, decimal=",")["x"].tolist() == [1.234, 2345.5, 1234]


def test_an_error_cell_is_not_missing(tmp_path):
    table = read_table(workbook(tmp_path / "t.xlsx", A=[*ROWS, ["010", "#DIV/0!"]]))
    with pytest.raises(DataError, match="row 5: '#DIV/0!'"):
        measurements(table, ["x"])


def test_text_named_xls(write):
    assert read_table(write("a\tb\n1\t2\n", "t.xls")).shape == (1, 2)


@pytest.mark.parametrize(
    "suffix", ["xlsx", "parquet", "rds", "RData", "sav", "dta", "sas7bdat", "xpt"]
)
def test_a_damaged_file(write, suffix):
    with pytest.raises(DataError, match=f"Cannot read t.{suffix}"):
        read_table(write(b"PK\x03\x04" + bytes(range(256)), f"t.{suffix}"))


def test_an_absent_file(tmp_path):
    with pytest.raises(DataError, match=r"Cannot open .*gone.csv"):
        read_table(tmp_path / "gone.csv")


@pytest.mark.parametrize("name", ["t.csv.gz", "t.rds"])
def test_a_small_file_that_unpacks_hugely(write, name):
    with pytest.raises(DataError, match="past the limit"):
        read_table(write(gzip.compress(b"0," * 2**22) * 1000, name))


def test_a_workbook_that_unpacks_hugely(tmp_path):
    path = workbook(tmp_path / "t.xlsx", A=ROWS)
    with zipfile.ZipFile(path, "a", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("xl/worksheets/sheet2.xml", b" " * (2**26 + 1))
    with pytest.raises(DataError, match=r"Bytes in t.xlsx"):
        read_table(path)


def test_a_stray_cell_in_a_sheets_far_corner(tmp_path):
    book = openpyxl.Workbook()
    book.active["A1"] = book.active["XFD1048576"] = 1
    book.save(tmp_path / "t.xlsx")
    with pytest.raises(DataError, match="stray cell"):
        read_table(tmp_path / "t.xlsx")


def test_parquet_that_repeats_a_long_text(tmp_path):
    column = pa.DictionaryArray.from_arrays(np.zeros(100_000, dtype=np.int32), ["x" * 100_000])
    parquet.write_table(pa.table({"x": column}), tmp_path / "t.parquet", store_schema=False)
    with pytest.raises(DataError, match=r"Bytes in t.parquet"):
        read_table(tmp_path / "t.parquet")


def test_too_many_columns(read):
    with pytest.raises(DataError, match=r"Columns in t.csv"):
        read("a," * limits.MAX_COLUMNS + "a\n")


def test_rs_na_is_an_ordinary_nan(tmp_path, r):
    (tmp_path / "save.R").write_text('saveRDS(data.frame(x = c(1.5, NA)), "t.rds")')
    run_script(tmp_path / "save.R", cwd=tmp_path)
    assert np.isnan(read_table(tmp_path / "t.rds")["x"].to_numpy() * 2).tolist() == [False, True]


@pytest.mark.parametrize("name", ["t.parquet", "t.dta"])
def test_a_32_bit_number_meets_its_cut_off(tmp_path, name):
    frame = pd.DataFrame({"glucose": np.float32([5.5, 5.6, np.nan])})
    if name == "t.dta":
        frame.to_stata(tmp_path / name, write_index=False)
    else:
        frame.to_parquet(tmp_path / name)
    assert read_table(tmp_path / name, where="glucose >= 5.6")["glucose"].tolist() == [5.6]


def test_parquet_keeps_long_ids_and_local_dates(tmp_path):
    midnight = pd.Timestamp("2020-01-01", tz="Asia/Tokyo")
    parquet.write_table(pa.table({"id": [2**53 + 1, None], "t": [midnight] * 2}), tmp_path / "t.pq")
    assert read_table(tmp_path / "t.pq").iloc[0].tolist() == [
        "9007199254740993",
        pd.Timestamp("2020-01-01"),
    ]


def test_ids_dates_and_odd_columns_from_r(r, tmp_path, write):
    script = """
        d <- data.frame(id = as.character(c(100000L, NA)), f = addNA(factor(c("a", NA))))
        d$t <- as.POSIXct(c("2020-01-01", "2020-01-02"), tz = "Asia/Tokyo")
        d$nested <- list(1:2, 3)
        saveRDS(d, "d.rds", compress = FALSE)
    """
    run_script(write(script, "write.R"), cwd=tmp_path)
    packed = pa.compress((tmp_path / "d.rds").read_bytes(), "zstd", asbytes=True)
    table = read_table(write(packed, "z.rds"))
    assert table.iloc[0].tolist() == ["100000", "a", pd.Timestamp("2020-01-01")]
    assert table.iloc[1].isna().tolist() == [True, True, False]
    assert "'nested' holds lists" in origin_of(table).notes[0]
