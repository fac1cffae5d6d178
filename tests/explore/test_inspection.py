import numpy as np
import pandas as pd
import pytest
from scipy import stats

from pyhoma import inspect_table, read_table

VALUES = np.exp(np.linspace(-3, 3, 20))


def test_each_column_is_described():
    table = pd.DataFrame(
        {
            "Sex": ["F", "M"] * 10,
            "HOMA-IR": VALUES,
            "No": range(20),
            "a": [-99, np.nan, *VALUES[2:]],
            "b": ["<LOD", *VALUES[1:]],
            "empty": np.nan,
            "c": VALUES,
            "d": ["failed", *VALUES[1:]],
        }
    )
    inspection = inspect_table(table)
    columns = inspection.tables()["columns"].set_index("column")
    assert columns["type"].tolist() == ["text", *["number"] * 4, "empty", "number", "mixed"]
    assert columns.loc["a", ["missing", "codes", "min"]].tolist() == [1, "-99", VALUES[2]]
    assert (columns.loc["b", "below_limit"], columns.loc["d", "text"]) == (1, "failed")
    assert columns.loc["c", "skew"] == pytest.approx(stats.skew(VALUES))
    assert (inspection.outcome, inspection.features) == ("HOMA-IR", ("a:c",))
    assert "Suspected codes (-99)" in inspection.summary()


@pytest.mark.parametrize("table", [pd.DataFrame(), pd.DataFrame({"a": []}), pd.DataFrame([["x"]])])
def test_a_table_with_nothing_to_suggest(table):
    inspection = inspect_table(table)
    assert (inspection.outcome, inspection.features) == (None, ())
    assert f"{len(table)} rows" in inspection.summary()


def test_a_join_shows_repeated_ids_and_keeps_features_within_one_file(tmp_path):
    lipids, clinic = tmp_path / "lipids.csv", tmp_path / "clinic.csv"
    lipids.write_text("ID,a,b\n" + "".join(f"S{n % 12},{3 * n}.5,{n * n}.5\n" for n in range(13)))
    clinic.write_text("ID,Insulin\n" + "".join(f"S{n},{n * n}.5\n" for n in range(12)))
    found = inspect_table(read_table(lipids, join=clinic))
    assert found.features == ("a:b",)
    assert "Repeated IDs, which need groups or where: 'S0'." in found.findings()
