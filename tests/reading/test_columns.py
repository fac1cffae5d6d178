import pandas as pd
import pytest

from pyhoma import DataError
from pyhoma.reading.columns import check_roles, select

NAMES = ["Age", "GLU", "Glu", "PC 16:0", "PC 18:1", "C0 [µM]", "a", "b", "a:b", "x*", "x1", 5]
TABLE = pd.DataFrame(columns=[*NAMES, "twice", "twice"])


@pytest.mark.parametrize(
    ("specs", "expected"),
    [
        ("a:b", ["a:b"]),
        ("x*", ["x*"]),
        ("Glu", ["Glu"]),
        ([" age ", "pc16:0", "c0 [μm]"], ["Age", "PC 16:0", "C0 [µM]"]),
        ("PC 16:0:C0 [µM]", ["PC 16:0", "PC 18:1", "C0 [µM]"]),
        (["PC 18:1", "PC*"], ["PC 18:1", "PC 16:0"]),
        ("* [µM]", ["C0 [µM]"]),
        ("Gl?", ["Glu"]),
        ([5], ["5"]),
    ],
)
def test_specs(specs, expected):
    assert select(TABLE, specs, role="features") == tuple(expected)


def test_a_list_file_with_exclusions(tmp_path):
    (tmp_path / "list.txt").write_bytes("\ufeffAge\r\n\r\nPC*\r\ntwice\r\n".encode())
    chosen = select(TABLE, f"@{tmp_path}/list.txt", role="features", exclude=["PC 16:0", "twice"])
    assert chosen == ("Age", "PC 18:1")


@pytest.mark.parametrize(
    ("spec", "message"),
    [
        ("glu", "fits 'GLU', 'Glu'"),
        ("Agee", "no column 'Agee' in the table. Did you mean 'Age'"),
        ("Age:PC 18:2", "no column 'PC 18:2'.*'PC 18:1'"),
        ("b:Age", "Write 'Age:b'"),
        ("Age,Glu", "one by one"),
        ("TG*", "no column of the table fits"),
        ("tw*", "2 columns of the table are named 'twice'"),
        ("@absent.txt", "cannot read the list"),
    ],
)
def test_wrong_specs(spec, message):
    with pytest.raises(DataError, match=message):
        select(TABLE, spec, role="features")


def test_a_path_is_not_a_table():
    with pytest.raises(DataError, match="read_table"):
        select("data.csv", "Age", role="outcome")


def test_one_column_in_two_roles():
    with pytest.raises(DataError, match="'Age' is in both features and covariates"):
        check_roles({"features": ["Age", "Age"], "covariates": ["Age"]})
